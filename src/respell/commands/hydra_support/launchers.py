"""Make Hydra's launcher and sweeper plugins ready to use."""

import importlib.metadata
import importlib.util
import os
import sys

from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, open_dict, read_write

from respell.errors import require
from respell.runs.machine import cores, keep_ray_local

EXTRAS = {"joblib": "joblib", "submitit_local": "submitit", "submitit_slurm": "submitit", "ray": "ray"}
"""The launchers that have a config in conf/hydra/launcher/, and the extra that installs each."""


def ready_config(argument: str) -> str:
    """Let `hydra/launcher=NAME` pick our config for it; Hydra warns about one that has the plugin's name."""
    key, _, value = argument.partition("=")
    if key == "hydra/launcher" and value in EXTRAS:
        _require_plugin(EXTRAS[value], "launcher")
        return f"{key}=respell_{value}"
    if (key, value) == ("hydra/sweeper", "optuna") or (key == "hparams_search" and value != "null"):
        _require_plugin("optuna", "sweeper")
    return argument


def _require_plugin(extra: str, kind: str) -> None:
    modules = ("hydra_plugins", f"hydra_plugins.hydra_{extra}_{kind}")
    installed = all(importlib.util.find_spec(name) for name in modules)
    require(
        installed,
        f"the {extra} {kind} is not installed; in respell's checkout, run: pip install '.[{extra}]'",
    )


def prepare_launcher(config: DictConfig) -> None:
    """Set what a launcher's own settings cannot, before it starts."""
    launcher, sweeper = config.hydra.launcher, config.hydra.sweeper
    mend_submitit(launcher)
    if "submitit" in launcher._target_ and launcher.cpus_per_task:
        os.environ["OMP_NUM_THREADS"] = str(launcher.cpus_per_task)
        # submitit's local executor starts a whole batch at once.
        if launcher._target_.endswith(".LocalLauncher") and sweeper.get("max_batch_size", 0) is None:
            with read_write(sweeper):
                sweeper.max_batch_size = max(cores() // launcher.cpus_per_task, 1)
    if launcher._target_.endswith(".RayLauncher") and not _prepare_ray(launcher.ray.init):
        print(
            "this version of Ray cannot start without its API server, so the jobs run one after another; "
            "install the version in requirements.txt, or add hydra.launcher.ray.init.include_dashboard=true",
            file=sys.stderr,
        )
        with read_write(config.hydra):
            config.hydra.launcher = ConfigStore.instance().load("hydra/launcher/basic.yaml").node


def mend_submitit(launcher: DictConfig) -> None:
    """The Ray launcher holds cloudpickle at version 2, which fails on this Python. Ray has a newer copy."""
    if "submitit" in launcher._target_ and importlib.metadata.version("cloudpickle").startswith("2."):
        from ray import cloudpickle
        from submitit.core import utils

        utils.cloudpickle = cloudpickle


def _prepare_ray(init: DictConfig) -> bool:
    """Whether Ray can run as its settings ask."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if init.address != "local":
        with read_write(init), open_dict(init):
            init.setdefault("object_store_memory", None)  # the plugin's default is refused by a cluster
        return True
    return keep_ray_local(bool(init.get("include_dashboard")))
