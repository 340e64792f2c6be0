"""What a command asks for, before any job runs: the settings that it gives, and the jobs that they make."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product

from hydra import compose
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from omegaconf import DictConfig, OmegaConf

from respell.commands.hydra_support.mistakes import settings_in

_REFERENCE = re.compile(r"\$\{\s*(?:oc\.(?:select|dict\.\w+):\s*)?(\.*)([\w.-]+)\s*[,}\[$]")


class Request:
    """`config` is the one that Hydra starts a run or a sweep with. It lacks the values that are swept."""

    def __init__(self, config: DictConfig) -> None:
        self.config = config
        self._loader = GlobalHydra.instance().config_loader()

    @cached_property
    def given(self) -> dict[str, Override]:
        """The overrides of the command line and of the sweeper's `params`, by key."""
        hydra = OmegaConf.masked_copy(self.config.hydra, ["sweeper", "overrides"])
        raw = OmegaConf.to_container(hydra)
        assert isinstance(raw, dict)
        params = raw["sweeper"].get("params") or {}
        lines = [f"{key}={value}" for key, value in params.items()]
        lines += [*raw["overrides"]["hydra"], *raw["overrides"]["task"]]
        overrides = OverridesParser.create(self._loader).parse_overrides(lines)
        return {each.get_key_element().lstrip("+"): each for each in overrides if not each.is_delete()}

    @cached_property
    def groups(self) -> list[str]:
        """The given keys that choose a file."""
        return [
            key
            for key, each in self.given.items()
            if not isinstance(each.value(), dict) and self._loader.get_group_options(each.key_or_group)
        ]

    def interpolated(self, configs: Iterable[DictConfig] = ()) -> Iterator[str]:
        """The keys that `${...}` names, in the overrides or in these configs."""
        settings = [(key, each.input_line) for key, each in self.given.items()]
        settings += [item for config in configs for item in settings_in(config, hydra=True).items()]
        for key, value in settings:
            for dots, name in _REFERENCE.findall(str(value)):
                yield ".".join([*key.split(".")[: -len(dots)], name.rstrip(".")])

    def jobs(self, deciding: Iterable[str]) -> list[DictConfig]:
        """One config for each combination of those of these keys that are swept."""
        swept = [key for key in deciding if key in self.given and self.given[key].is_discrete_sweep()]
        fixed = [key for key, each in self.given.items() if not each.is_sweep_override()]
        return self.composed([*fixed, *swept]) if swept else [self.config]

    def composed(self, keys: Sequence[str]) -> list[DictConfig]:
        """The configs that the overrides of these keys make, without the others."""
        keys = [*self.given.keys() & {"hydra.searchpath"} - {*keys}, *keys]
        choices = product(*(_lines(self.given[key]) for key in keys))
        return [compose(self.config.hydra.job.config_name, list(lines), True) for lines in choices]


def _lines(override: Override) -> list[str]:
    if override.is_sweep_override():
        return [f"{override.get_key_element()}={value}" for value in override.sweep_string_iterator()]
    return [str(override.input_line)]
