"""The exchangeable parts of a training run: optimizer, scheduler, callbacks, loggers and Trainer arguments."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from torch.optim import AdamW, Optimizer
from torch.optim.lr_scheduler import LambdaLR

from respell.errors import RespellError, require

Factory = Callable[..., Any]
"""A class or a function, or a `partial` of one that holds the user's arguments."""


def _as_partial(factory: Factory) -> partial[Any]:
    return factory if isinstance(factory, partial) else partial(factory)


def parameters_of(factory: Factory) -> Mapping[str, inspect.Parameter]:
    """Their annotations may name what only type checkers import."""
    return inspect.signature(factory, annotation_format=Format.FORWARDREF).parameters


def left_open(factory: Factory) -> set[str]:
    """The arguments that a factory takes, and that its user has not given."""
    given = _as_partial(factory)
    return parameters_of(given.func).keys() - given.keywords.keys()


def build(factory: Factory, *arguments: Any, **offers: Any) -> Any:
    """Call a factory with those of the offers that it takes and that its user has left open."""
    given = _as_partial(factory)
    try:
        return given(*arguments, **{name: offers[name] for name in left_open(given) & offers.keys()})
    except Exception as error:  # each library refuses arguments with errors of its own
        name = getattr(given.func, "__name__", given.func)
        raise RespellError(f"{name}: {' '.join(str(error).split())}") from error


def warmup_decay(
    optimizer: Optimizer, warmup_steps: int, decay: str, progress: Callable[[], float]
) -> LambdaLR:
    """A linear rise, then a decay. `progress` gives the share of all training text that has been read."""
    require(decay in ("linear", "inverse_sqrt"), "decay must be linear or inverse_sqrt")

    def factor(step: int) -> float:
        warm = (step + 1) / warmup_steps
        return min(warm, warm**-0.5 if decay == "inverse_sqrt" else 1 - progress())

    return LambdaLR(optimizer, factor)


@dataclass
class Optimization:
    optimizer: Factory = AdamW
    scheduler: Factory | None = warmup_decay
    interval: str = "step"

    def __post_init__(self) -> None:
        require(self.interval in ("step", "epoch"), "scheduler.interval must be step or epoch")


@dataclass
class Parts:
    optimization: Optimization = field(default_factory=Optimization)
    trainer: dict[str, Any] = field(default_factory=dict)
    """Arguments of Lightning's Trainer, beyond those in `Hardware`."""
    callbacks: list[Factory] = field(default_factory=list)
    loggers: list[Factory] = field(default_factory=list)
    changes: dict[str, Any] = field(default_factory=dict)
    """As plain values, how these parts differ from the default ones in ways that may change the result."""
