"""Refuse the settings that exist, but that the job's other settings leave without effect."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from respell.commands.hydra_support.overrides import CHANNEL
from respell.commands.hydra_support.request import Request
from respell.errors import RespellError
from respell.normalization.locations import CONFIG, model_folder
from respell.text.files import read_json

_RATIOS = {"tokenizer.vocab_ratio", "reverse_vocab_ratio", "ratios"}
_FOR_SYNTHETIC = ("synthetic_epochs", "upsample", "closing_epochs")
_DECIDING = (
    *("experiment", "model", "model@reverse", "backnormalize", "backnormalize.passes", "init"),
    *("optimizer", "optimizer.lr", "scheduler", "logger", "debug"),
    *(
        "data",
        "data.corpus",
        "data.synthetic",
        "model.rerank",
        "data.valid",
        "data.oracle",
        "model.schedule.batch_size",
        "encoder.name",
        "classifier.finetune",
    ),
)
"""The keys that the rules read. Where they are swept, each of their values is tried."""


class Idle(NamedTuple):
    keys: str
    """Patterns, with spaces between them."""
    why: str
    holds: Callable[[Any], bool] = lambda value: False
    """Whether a value says what the job does anyway."""


def refuse_idle(request: Request, command: str) -> None:
    """A fixed setting must count in some job. A swept one must count in all, or equal jobs would be run."""
    sets = [_RULES[command]]
    if command in _RATIO_RULES and request.given.keys() & _RATIOS:  # they load the models' classes, and torch
        sets.append(_RATIO_RULES[command])
    jobs = [
        [*_of_launching(request.config), *(rule for rules in sets for rule in rules(job))]
        for job in request.jobs(_DECIDING)
    ]
    for key in sorted(request.given.keys() - set(request.interpolated())):
        override = request.given[key]
        swept = override.is_sweep_override()
        causes = [
            next(
                (
                    rule.why
                    for rule in rules
                    if _names(rule, key) and (swept or not rule.holds(override.value()))
                ),
                "",
            )
            for rules in jobs
        ]
        if all(causes):
            raise RespellError(f"{key} has no effect: {causes[0]}")
        if swept and any(causes):
            raise RespellError(f"{key} has no effect in some jobs, so run those apart: {max(causes)}")


def _names(rule: Idle, key: str) -> bool:
    return any(fnmatchcase(key, pattern) for pattern in rule.keys.split())


def _of_launching(config: DictConfig) -> Iterator[Idle]:
    if config.hydra.mode != RunMode.MULTIRUN:
        yield Idle("hydra[./]launcher* hydra[./]sweeper*", "only a sweep uses it; add -m")


def _of_training(job: DictConfig) -> Iterator[Idle]:
    parent = _parent(job)
    if parent:
        yield from _of_fine_tuning(job, *parent)
    elif not job.init:
        yield Idle("trust_code", "it is for the model that init= names", lambda value: not value)
    if "wandb" not in job.logger:
        yield Idle(
            "tracking.*", "this job does not log to W&B; add logger=wandb", lambda value: value == "disabled"
        )
    if not job.data.oracle:
        yield Idle("data.oracle_errors", "nobody answers; add data.oracle=PAIRS data.budget=N")
    yield from _of_channel(job) if (parent[0] if parent else job.model.name) == CHANNEL else _of_pairs(job)


def _of_channel(job: DictConfig) -> Iterator[Idle]:
    if job.model.name == CHANNEL and "schedule" in job.model:
        yield Idle("experiment", "it is a recipe for a network, and a channel model has none; leave it out")
    if "model_checkpoint" in job.callbacks:
        yield Idle("callbacks", "a channel model has no weights for a checkpoint; leave out model_checkpoint")
    yield Idle("trainer", "a channel model runs in one process", lambda value: value == "default")
    yield Idle("debug", "a channel model has no batches", lambda value: value not in ("limit", "overfit"))
    yield Idle(
        "optimizer* scheduler* model.schedule.* model.rerank trainer.precision "
        "trainer.strategy trainer.num_nodes trainer.devices trainer.accumulate* trainer.gradient* trainer.*val_* "
        "trainer.*_batches trainer.max_steps",
        "a channel model learns by counting, in rounds on the CPU; give model.network.rounds or trainer.max_epochs",
    )
    yield Idle(
        "trainer.accelerator", "a channel model runs on the CPU", lambda value: value in ("auto", "cpu")
    )
    yield Idle(
        "backnormalize* reverse* model@reverse data.synthetic", "a channel model takes no synthetic pairs"
    )
    yield Idle(
        "teacher* model@teacher data.most_uses data.also_spelled*", "it is for a network; add model=tagger"
    )
    yield Idle(
        "data.valid_share data.split_seed data.learn_valid",
        "a channel model holds no pairs out; data.valid is only scored",
    )


def _of_pairs(job: DictConfig) -> Iterator[Idle]:
    backward = job.backnormalize.passes != 0
    if not backward:
        keys = "reverse* model@reverse " + " ".join(
            f"backnormalize.{key}" for key in job.backnormalize if key != "passes"
        )
        yield Idle(keys, "this job does not back-normalize; add backnormalize=sample")
    yield from _of_reversing("reverse")
    if not job.data.corpus:
        yield Idle("teacher* model@teacher", "no corpus is read; add data.corpus=PATH")
    if backward or job.data.synthetic:
        yield Idle("model.schedule.epochs", "with synthetic pairs, give model.schedule.synthetic_epochs")
    else:
        yield Idle(
            " ".join(f"model.schedule.{key}" for key in _FOR_SYNTHETIC),
            "this job has no synthetic pairs; give model.schedule.epochs, or add backnormalize=sample",
        )
    yield from _of_fitting(job)


def _parent(job: DictConfig) -> tuple[str, dict[str, Any]] | None:
    """The name and the settings of the model to fine-tune."""
    try:
        parent = read_json(model_folder(Path(job.init)) / CONFIG)
        return parent["model"], dict(parent["settings"])
    except OSError, RespellError, KeyError, TypeError, ValueError:
        return None  # there is none, or the job says what is wrong with the folder


def _of_fine_tuning(job: DictConfig, name: str, network: dict[str, Any]) -> Iterator[Idle]:
    why = "init= brings its own network"
    # The ready search serves any job, and its trials differ in their other settings.
    searched = {"dropout"} if job.hydra.runtime.choices.get("hparams_search") == "optuna" else set()
    for key in job.model.network.keys() - searched:
        kept = network.get(key)
        yield Idle(
            f"model.network.{key} model.network.{key}.*",
            f"{why}{f', with {key}={kept}' * (key in network)}; keep that, or train without init=",
            lambda value, kept=kept: value == kept,  # type: ignore[misc]
        )
    if name.isidentifier() and name != job.model.name:
        yield Idle("model model.name", f"{why}, a {name}; leave it out, or train without init=")


def _of_both_tokenizers(job: DictConfig) -> Iterator[Idle]:
    backward = job.backnormalize.passes != 0
    reverse_has_tokenizer = backward and _learns_tokenizer(job.reverse)
    if backward and not reverse_has_tokenizer:
        yield _without_tokenizer("reverse_vocab_ratio", "the reverse model has no tokenizer")
    if not (reverse_has_tokenizer and OmegaConf.is_interpolation(job, "reverse_vocab_ratio")):
        if job.init:
            yield _without_tokenizer("tokenizer.vocab_ratio", "init= brings its own vocabulary")
        yield from _of_tokenizer(job)


def _of_tokenizer(job: DictConfig) -> Iterator[Idle]:
    if not _learns_tokenizer(job.model):
        why = f"the {job.model.name} has no tokenizer to learn; leave it out, or add model=transformer_small"
        yield _without_tokenizer("tokenizer.vocab_ratio ratios", why)


def _learns_tokenizer(model: DictConfig) -> bool:
    from respell.normalization.models import model_class

    return model_class(model.name).learns_tokenizer


def _without_tokenizer(keys: str, why: str) -> Idle:
    """A ratio of 1 is character level, and the job itself refuses a lower one."""
    return Idle(keys, why, lambda value: value is None or (isinstance(value, int | float) and value <= 1))


def _of_reversing(key: str) -> Iterator[Idle]:
    yield Idle(
        f"{key}.rerank " + " ".join(f"{key}.schedule.{name}" for name in ("identity", *_FOR_SYNTHETIC)),
        "a reverse model learns from the real pairs alone, and has no reranker",
        lambda value: not value,
    )


def _of_optimizing(job: DictConfig) -> Iterator[Idle]:
    for name, key in (
        ("learning_rate", "optimizer.lr"),
        ("betas", "optimizer.betas"),
        ("weight_decay", "optimizer.weight_decay"),
        ("clip", "trainer.gradient_clip_val"),
    ):
        group, leaf = key.split(".")
        if not OmegaConf.is_interpolation(job[group], leaf) and job[group].get(leaf) is not None:
            yield Idle(f"model.schedule.{name}", f"{key} takes its place; give that")
    if job.optimizer.get("_target_") == "torch.optim.SGD":
        yield Idle("model.schedule.betas", "SGD has none; give optimizer.momentum")
    if job.scheduler.get("_target_", "torch.").startswith("torch."):
        yield Idle("model.schedule.warmup_steps model.schedule.decay", "only scheduler=warmup reads it")


def _of_fitting(job: DictConfig) -> Iterator[Idle]:
    yield from _of_optimizing(job)
    if job.model.schedule.batch_size:
        yield Idle(
            "model.schedule.batch_characters model.schedule.most_batches",
            "batches are counted in lines; give model.schedule.batch_size, or set it to null",
        )
    if job.model.rerank in (False, "language"):
        yield Idle("data.learn_valid", "only a reranker learns them; add model.rerank=true")
    if job.data.valid:
        yield Idle("data.valid_share data.split_seed", "no pairs are held out when data.valid is given")


def _of_backnormalizing(job: DictConfig) -> Iterator[Idle]:
    yield Idle(
        "data.synthetic", "a reverse model learns from the real pairs alone; give it to `respell train`"
    )
    yield Idle(
        "data.corpus data.language data.answers data.oracle* data.budget data.learn_valid",
        "only `respell train` uses it",
    )
    yield from _of_reversing("model")
    yield from _of_fitting(job)


def _of_evaluating(job: DictConfig) -> Iterator[Idle]:
    yield Idle(
        "seed data.mono data.synthetic data.corpus data.language data.answers data.oracle* data.budget "
        "data.learn_valid data.most_uses data.also_spelled*",
        "only training uses it",
    )
    if job.checkpoint and not job.predictions:
        yield Idle("references sources", "a model is scored on pairs; give data.test=FILE")
    if job.predictions and not job.checkpoint:
        yield Idle("device trust_code", "no model runs when predictions= is given")
        if not job.references:
            yield Idle("sources", "the originals come from the data's test part; add references=FILE")


def _of_clustering(job: DictConfig) -> Iterator[Idle]:
    if not (job.corpus or job.wordlist):
        return  # the run folder has the other settings
    if job.encoder.name == "characters":
        yield Idle("encoder.pooling", "it is for a Hugging Face encoder; add encoder.name=NAME")
    else:
        yield Idle("encoder.dimension", "a Hugging Face encoder has its own")
    if not job.classifier.finetune:
        yield Idle("classifier.finetune_*", "the encoder is not trained; add classifier.finetune=true")


_RULES = {
    "train": _of_training,
    "backnormalize": _of_backnormalizing,
    "evaluate": _of_evaluating,
    "cluster": _of_clustering,
}
_RATIO_RULES = {"train": _of_both_tokenizers, "backnormalize": _of_tokenizer}
