"""Name a sweep's jobs after what varies."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf

from respell.runs.folder import fingerprint

LONGEST_VALUE, LONGEST_NAME = 40, 120


def swept_keys(arguments: Sequence[str]) -> list[str]:
    """The keys that the command line gives several values."""
    parser, keys = OverridesParser.create(), []
    for argument in arguments:
        try:
            override = parser.parse_override(argument)
        except HydraException:
            continue  # a flag, or a mistake that Hydra will report
        if override.is_sweep_override():
            keys.append(override.get_key_element().lstrip("+"))
    return keys


def job_name(swept: Sequence[str], always: Sequence[str], config: DictConfig) -> str:
    """The running job's name: the settings in `always`, then those that vary."""
    hydra = HydraConfig.get()
    given = {
        override.get_key_element().lstrip("+"): override.value()
        for override in OverridesParser.create().parse_overrides(list(hydra.overrides.task))
    }
    varied = {*swept, *(key.lstrip("+") for key in hydra.sweeper.get("params") or ())}
    values = {key: OmegaConf.select(config, key) for key in always}
    values |= {key: given[key] for key in sorted(varied) if key in given and key not in values}
    return folder_name(values) or str(hydra.job.num)


def folder_name(values: Mapping[str, object]) -> str:
    """One short file name. Different values never give the same one."""
    ends = {key: key.rpartition(".")[2] for key in values}
    counts = Counter(ends.values())
    name = ",".join(
        f"{_safe(ends[key] if counts[ends[key]] == 1 else key)}={_safe('null' if value is None else str(value))}"
        for key, value in values.items()
    )
    return (
        name if len(name.encode()) <= LONGEST_NAME else f"{_cut(name, LONGEST_NAME)}-{fingerprint(name)[:8]}"
    )


def _safe(text: str) -> str:
    short = _cut(re.sub(r"[^\w.+@-]+", "_", text.rstrip("/").rpartition("/")[2]), LONGEST_VALUE)
    return text if short == text else f"{short}-{fingerprint(text)[:8]}"


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
