"""Say what is wrong with a command's overrides, where Hydra's own words would mislead."""

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, cast

from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf import OmegaConf

from respell.runs.tracking import flatten


def explain(error: Exception, primary: Path, overrides: Sequence[str]) -> str:
    """One line. `primary` is the command's config file, without `.yaml`."""
    message = " ".join(str(error).split("Config search path")[0].split())
    # Hydra would suggest adding the key with `+`, after which nothing reads it.
    if unknown := re.match(r"Could not override '(?!hydra)([^']+)'", message):
        return _no_such_setting(unknown[1], primary, overrides)
    if "missing EQUAL" in message:
        return "each argument has the form SETTING=VALUE; --help lists the settings"
    if (wrong := re.search(r"Could not find 'data/([^']+)'", message)) and Path(wrong[1]).is_file():
        return f"data= takes a named set; give a file as data.train={wrong[1]} or data.test={wrong[1]}"
    return message


def _no_such_setting(key: str, primary: Path, overrides: Sequence[str]) -> str:
    # The settings depend on the files that the command chose.
    chosen = [each for each in overrides if (primary.parent / f"{each.replace('=', '/')}.yaml").is_file()]
    with initialize_config_dir(str(primary.parent), version_base="1.3"):
        config = compose(primary.name)
        with suppress(HydraException):  # the mistake may be among them
            config = compose(primary.name, chosen)
    settings = flatten(cast(dict[str, Any], OmegaConf.to_container(config)), separator=".")
    keys = [each for each in settings if each.startswith("reverse") == key.startswith("reverse")]
    namesakes = [each for each in keys if each.rpartition(".")[2] == key.rpartition(".")[2]]
    near = namesakes or get_close_matches(key, keys, cutoff=0.8)
    hint = f"did you mean {' or '.join(near[:3])}?" if near else f"there are {', '.join(map(str, config))}"
    return f"this job has no setting {key}; {hint}"
