"""Say what is wrong with a command's overrides, where Hydra's own words would mislead."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any, cast

from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf

from respell.runs.tracking import flatten


def explain(error: Exception, primary: Path) -> str:
    """One line. `primary` is the command's config file, without `.yaml`."""
    message = " ".join(str(error).split("Config search path")[0].split())
    # Hydra would suggest adding the key with `+`, after which nothing reads it.
    if unknown := re.match(r"Could not override '(?!hydra)([^']+)'", message):
        return _no_such_setting(unknown[1], primary)
    if "missing EQUAL" in message:
        return "each argument has the form SETTING=VALUE; --help lists the settings"
    if (wrong := re.search(r"Could not find 'data/([^']+)'", message)) and Path(wrong[1]).is_file():
        return f"data= takes a named set; give a file as data.train={wrong[1]} or data.test={wrong[1]}"
    return message


def _no_such_setting(key: str, primary: Path) -> str:
    with initialize_config_dir(str(primary.parent), version_base="1.3"):
        config = compose(primary.name)
    keys = [
        each
        for each in flatten(cast(dict[str, Any], OmegaConf.to_container(config)), separator=".")
        if each != key
    ]
    last = key.rpartition(".")[2]
    near = [each for each in keys if each.rpartition(".")[2] == last] or get_close_matches(
        key, keys, cutoff=0.8
    )
    hint = f"did you mean {' or '.join(near[:3])}?" if near else f"there are {', '.join(map(str, config))}"
    return f"this job has no setting {key}; {hint}"
