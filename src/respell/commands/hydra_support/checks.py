"""Refuse the settings that would have no effect, before any job starts."""

from contextlib import suppress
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


def check(config: DictConfig, command: str) -> None:
    request = Request(config)
    # A job's config may be broken, or whole only inside the job, which will tell.
    with suppress(HydraException, OmegaConfBaseException):
        refuse_strays(request)
        refuse_idle(request, command)


class Checks(Callback):
    def __init__(self, command: str) -> None:
        self.command = command

    def on_run_start(self, config: DictConfig, **kwargs: Any) -> None:
        try:
            check(config, self.command)
        except RespellError as error:
            raise Refusal(error) from None

    on_multirun_start = on_run_start
