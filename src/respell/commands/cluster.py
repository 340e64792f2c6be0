"""`respell cluster`."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from respell.commands.hydra_support.launch import from_conf, launch, plain, recorded, tracking_of, typed
from respell.errors import require
from respell.runs import folder as run_folder
from respell.runs.tracking import track
from respell.text.files import write_json
from respell.variants.settings import FILE, Settings

if TYPE_CHECKING:
    from respell.normalization.unpaired.forms import Modernizer

_OF_THE_SOURCE = {"corpus", "wordlist", "column", "encoding", "skip", "include", "language", "mono"}
"""An experiment leaves these as the folder has them."""


def settings_of(config: DictConfig, folder: Path) -> Settings:
    """A command that names no source goes on with the folder's settings, changed where it names one."""
    values = plain(config)
    named = {override.partition("=")[0].lstrip("+~") for override in HydraConfig.get().overrides.task}
    corpus, wordlist = values["corpus"] or [], values["wordlist"]
    if wordlist and "corpus" not in named:
        corpus = []  # an experiment's sample gives way
    for key, paths in (("corpus", corpus), ("mono", values["mono"] or [])):
        values[key] = [
            str(Path(str(path)).absolute()) for path in (paths if isinstance(paths, list) else [paths])
        ]
    values["wordlist"] = wordlist and str(Path(wordlist).absolute())
    for group, key in ((values["words"], "drop_languages"), (values, "skip"), (values, "include")):
        if isinstance(group[key], str):
            group[key] = group[key].replace(",", " ").split()
    given = OmegaConf.create({field.name: values[field.name] for field in fields(Settings)})
    if corpus or wordlist:
        return typed(Settings, given)
    require(
        (folder / FILE).exists(), f"{folder} holds no run to go on with; give corpus=PATH or wordlist=FILE"
    )
    stored = OmegaConf.create(asdict(Settings.load(folder)))
    if "experiment" in named:
        named |= set(map(str, given)) - _OF_THE_SOURCE
    for key in named:
        if key.partition(".")[0] in given:
            OmegaConf.update(stored, key, OmegaConf.select(given, key), merge=False)
    return typed(Settings, stored)


def modernizer_of(settings: Settings) -> Modernizer | None:
    """With the channel that `respell train` has by default."""
    if not (settings.language or settings.mono):
        return None
    from respell.normalization.data.splits import DataSettings
    from respell.normalization.models.channel import ChannelSettings
    from respell.normalization.unpaired.forms import Modernizer

    data = replace(
        from_conf(DataSettings, "data"),
        corpus=settings.wordlist or settings.corpus,
        language=settings.language,
        mono=settings.mono,
        encoding=settings.encoding,
    )
    return Modernizer(data, from_conf(ChannelSettings, "model.network", "model=channel"))


def summary(folder: Path, settings: Settings, metrics: dict[str, Any]) -> str:
    """What a run found, and what to do next."""
    again = f"respell cluster {shlex.quote(f'out={folder}')}"
    if not metrics:
        return f"The results so far are in {folder}. To go on: {again}"
    lines = [
        f"{metrics['clusters']:,} clusters among {metrics['words']:,} words, from {metrics['labels']:,} labels "
        f"({metrics['status']}): {folder / 'clusters.json'}"
    ]
    if "pair_f1" in metrics:
        for key, name in (("pair", "Pairs"), ("bcubed", "B-cubed")):
            scores = (
                f"{kind} {metrics[f'{key}_{kind.lower()}']:.3f}" for kind in ("precision", "recall", "F1")
            )
            lines.append(f"{name + ':':<9}{', '.join(scores)}")
    elif metrics["queued"]:
        lines += [
            f"Next, label some pairs: respell review {shlex.quote(str(folder))}",
            f"or fill in the label column of {folder / f'to_label.{settings.sheets}'} "
            "(ORT for variants, UNREL for others),",
            f"and then run: {again}",
        ]
    else:
        pairs = shlex.quote(f"data.train={folder / 'pairs.tsv'}")
        lines.append(f"No pair is left to label. To train a normalizer: respell train {pairs}")
    return "\n".join(lines)


def run(config: DictConfig) -> tuple[Settings, dict[str, Any]]:
    """One job, for the command and for `respell.cluster`. It has metrics if it ran the last step."""
    folder = Path(config.out)
    settings = settings_of(config, folder)
    require(isinstance(config.budget, int), f"budget must be a whole number, not {config.budget!r}")

    from respell.variants.pipeline import Request, Run
    from respell.variants.workspace.files import products
    from respell.variants.workspace.folder import check_folder, check_for_oracle, claim, hold

    labels, oracle = (Path(path) if path else None for path in (config.labels, config.oracle))
    request = Request(
        config.step, labels, oracle, config.budget, read_source=True, modernizer=modernizer_of(settings)
    )
    record = recorded(config) | asdict(settings)
    check_folder(folder, settings, oracle)
    if request.budget:
        check_for_oracle(folder, settings.encoding)
    with (
        hold(folder),
        claim(folder, products(settings.sheets)),
        track(tracking_of(config), folder, "cluster", record) as tracker,
    ):
        write_json(
            folder / run_folder.RECORD, {"format": run_folder.FORMAT, "job": "cluster", "config": record}
        )
        tracker.replay()
        metrics = Run(folder, settings, request, tracker).go()
        tracker.summarize(metrics)
    return settings, metrics


def cluster(config: DictConfig) -> float | None:
    """Run one job. With an oracle, return the pair F1, for sweepers."""
    settings, metrics = run(config)
    print(summary(Path(config.out), settings, metrics))
    return metrics.get("pair_f1")


def main(arguments: Sequence[str]) -> None:
    launch(cluster, "variants/cluster", arguments)
