"""Refuse the settings that would have no effect, before any job starts."""

from typing import Any

from hydra.errors import HydraException
from hydra.experimental.callback import Callback
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from respell.commands.hydra_support.idle import refuse_idle
from respell.commands.hydra_support.mistakes import Refusal
from respell.commands.hydra_support.request import Request
from respell.commands.hydra_support.strays import refuse_strays
from respell.errors import RespellError


class Checks(Callback):
    def __init__(self, command: str) -> None:
        self.command = command

    def on_run_start(self, config: DictConfig, **kwargs: Any) -> None:
        request = Request(config)
        try:
            refuse_strays(request)
            refuse_idle(request, self.command)
        except RespellError as error:
            raise Refusal(error) from None
        except (HydraException, OmegaConfBaseException):
            return  # a job's config is broken, or is whole only inside the job, which will tell

    on_multirun_start = on_run_start
