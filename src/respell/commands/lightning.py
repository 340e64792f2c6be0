"""Turn the groups `trainer`, `optimizer`, `scheduler`, `callbacks` and `logger` into what training takes."""

from collections.abc import Collection
from dataclasses import fields, replace
from difflib import get_close_matches
from typing import Any

import torch
from hydra.errors import InstantiationException
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf
from pytorch_lightning import Trainer
from pytorch_lightning.loggers import WandbLogger

from respell.commands.hydra_support.launch import plain, typed
from respell.commands.hydra_support.mistakes import choices_with
from respell.errors import RespellError, require
from respell.normalization.training.parts import Factory, Optimization, Parts, parameters_of, warmup_decay
from respell.normalization.training.settings import Hardware
from respell.runs.tracking import Tracking

_HARDWARE = [each.name for each in fields(Hardware)]
_ELSEWHERE = {
    "trainer.logger": "logger=csv, logger=tensorboard or logger=none",
    "trainer.callbacks": "callbacks=NAME or +callbacks.NAME._target_=CLASS",
    "trainer.enable_checkpointing": "callbacks=model_checkpoint",
    "trainer.limit_predict_batches": "trainer.limit_test_batches",
    "trainer.barebones": "logger=none trainer.progress=false",
    "trainer.epochs": "model.schedule.epochs",
    "optimizer.rate": "optimizer.lr",
    "optimizer.learning_rate": "optimizer.lr",
    "logger.log_model": "logger.wandb.log_model",
    "logger.wandb.offline": "tracking.mode",
    "logger.wandb.save_dir": "the variable WANDB_DIR",
    **{f"logger.wandb.{each.name}": f"tracking.{each.name}" for each in fields(Tracking)[:6]},
}
_HARMLESS = (
    "benchmark default_root_dir detect_anomaly deterministic devices enable_model_summary enable_progress_bar "
    "log_every_n_steps profiler"
)
"""Trainer arguments that may change between a kill and its resume."""
_DEFAULT = {
    "optimizer": {"_target_": "torch.optim.AdamW"},
    "scheduler": {"_target_": f"{warmup_decay.__module__}.{warmup_decay.__name__}", "interval": "step"},
    "callbacks": {},
    "trainer": {},
}


def hardware_of(config: DictConfig) -> Hardware:
    settings = {key: value for key, value in plain(config.trainer).items() if key in _HARDWARE}
    if isinstance(devices := settings.get("devices"), list):
        settings["devices"] = len(devices)
    elif devices in ("auto", -1):
        settings["devices"] = 1 if settings["accelerator"] == "cpu" else torch.cuda.device_count() or 1
    if settings.get("max_epochs") == -1:  # as Lightning says "no limit"
        settings["max_epochs"] = None
    return typed(Hardware, OmegaConf.create(settings))


def parts_of(config: DictConfig, groups: Collection[str]) -> Parts:
    """`groups` are those that apply to this model; the others keep their defaults."""
    chosen: dict[str, Any] = _DEFAULT | {"logger": {}}
    chosen |= {group: _given(plain(config[group])) for group in groups if config.get(group) is not None}
    arguments = _trainer_arguments(chosen["trainer"])
    chosen["trainer"] = {key: value for key, value in arguments.items() if key not in _HARMLESS.split()}
    scheduler = dict(chosen["scheduler"])
    interval = scheduler.pop("interval", "epoch")
    return Parts(
        Optimization(
            _factory("optimizer", chosen["optimizer"]),
            _factory("scheduler", scheduler) if scheduler else None,
            interval,
        ),
        _instantiate("trainer", arguments),
        [_factory(f"callbacks.{name}", each) for name, each in chosen["callbacks"].items()],
        [_factory(f"logger.{name}", each) for name, each in chosen["logger"].items()],
        {group: chosen[group] for group, default in _DEFAULT.items() if chosen[group] != default},
    )


def with_loggers(tracking: Tracking, parts: Parts) -> Tracking:
    """A job has a W&B run only if W&B is among its loggers."""
    for logger in parts.loggers:
        if _is_wandb(logger):
            return replace(tracking, log_model=bool(getattr(logger, "keywords", {}).get("log_model")))
    return replace(tracking, mode="disabled")


def _is_wandb(factory: Factory) -> bool:
    target = getattr(factory, "func", None)
    return isinstance(target, type) and issubclass(target, WandbLogger)


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    """Null leaves an argument to respell or to the library."""
    return {
        key: _given(value) if isinstance(value, dict) else value
        for key, value in settings.items()
        if value is not None
    }


def _trainer_arguments(settings: dict[str, Any]) -> dict[str, Any]:
    """Those that `Hardware` does not cover."""
    known = parameters_of(Trainer)
    _require_known("trainer", settings, [*known, *_HARDWARE])
    # Lightning fails on these without naming them.
    batches, time = settings.get("accumulate_grad_batches", 1), settings.get("max_time", "")
    require(
        type(batches) is int and batches > 0, "trainer.accumulate_grad_batches must be a whole number above 0"
    )
    require(isinstance(time, str | dict), "trainer.max_time has the form DD:HH:MM:SS, such as 00:01:30:00")
    limit = settings.get("limit_test_batches", 0)
    require(
        (type(limit) is int and limit >= 0) or (type(limit) is float and 0 <= limit <= 1),
        "trainer.limit_test_batches must be a number of batches, or a share from 0.0 to 1.0",
    )
    defaults = {key: known[key].default for key in ("fast_dev_run", "accumulate_grad_batches")}
    return {
        key: value
        for key, value in settings.items()
        if (key not in _HARDWARE or isinstance(value, list)) and value != defaults.get(key)
    }


def _factory(name: str, settings: Any) -> Factory:
    if not isinstance(settings, dict) or "_target_" not in settings:
        files = choices_with(name) or f"a file of conf/{name.partition('.')[0]}/"
        remedy = _ELSEWHERE.get(name, f"{files}, or +{name}._target_=CLASS")
        raise RespellError(f"{name} names nothing to build; use {remedy}")
    factory = _instantiate(name, settings | {"_partial_": True})
    parameters = parameters_of(factory.func)
    if _is_wandb(factory):  # it joins the run that `tracking` has opened
        _require_known(name, factory.keywords, ["log_model", "prefix", "checkpoint_name"])
    elif all(each.kind != each.VAR_KEYWORD for each in parameters.values()):
        _require_known(name, factory.keywords, list(parameters))
    return factory


def _instantiate(name: str, settings: dict[str, Any]) -> Any:
    try:
        return instantiate(settings, _convert_="all")
    except InstantiationException as error:
        cause = str(error.__cause__ or error).splitlines()[0]
        raise RespellError(f"{name}: {cause}") from None


def _require_known(name: str, given: Collection[str], known: list[str]) -> None:
    for key in given:
        remedy = _ELSEWHERE.get(f"{name}.{key}")
        require(not remedy, f"{name}.{key} would have no effect; use {remedy}")
        near = get_close_matches(key, known, 1)
        hint = f"did you mean {name}.{near[0]}?" if near else f"it takes {', '.join(known)}"
        require(key in known, f"{name} has no setting {key}; {hint}")
