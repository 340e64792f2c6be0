"""A whole training job without pairs: read and check the corpus, learn the channel, save and evaluate."""

import logging
import zlib
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from respell.normalization.answers.forms import DEPENDS
from respell.normalization.answers.history import History
from respell.normalization.answers.sheets import said
from respell.normalization.cards import About
from respell.normalization.channel.corpus import Corpus
from respell.normalization.channel.state import Labels, State, to_arrays
from respell.normalization.data.findings import report_findings
from respell.normalization.data.splits import DataSettings, paths
from respell.normalization.evaluation.results import evaluate, seen_words
from respell.normalization.locations import CONFIG, run_folder
from respell.normalization.models.channel import Channel, ChannelSettings
from respell.normalization.models.profile import Profile
from respell.normalization.normalizer import Normalizer
from respell.normalization.storage import save_model
from respell.normalization.training.corrections import learn_corrections
from respell.normalization.training.languages import own_languages
from respell.normalization.training.parts import Parts
from respell.normalization.training.provenance import card_of, publish
from respell.normalization.training.settings import Hardware
from respell.normalization.unpaired.examples import Examples
from respell.normalization.unpaired.guarding import guards_of
from respell.normalization.unpaired.material import Material, read_material
from respell.normalization.unpaired.module import ChannelModule, fit
from respell.normalization.unpaired.oracle import Oracle
from respell.normalization.unpaired.question_sheets import write_sheets
from respell.normalization.unpaired.questions import Questions
from respell.normalization.unpaired.start import first_state, labels_of
from respell.runs import products
from respell.runs.folder import METRICS, fingerprint
from respell.runs.lifecycle import Plan, open_run
from respell.runs.tracking import Tracker, Tracking, track, without
from respell.text.files import read_json
from respell.text.frequencies import language_code
from respell.text.pairs import Pair

SAMPLE_WORDS = 30_000
_UNREAD = {
    "overwrite",
    "show",
    "backnormalize",
    "reverse",
    "reverse_seed",
    "reverse_vocab_ratio",
    "teacher",
    "tokenizer",
    "optimizer",
    "scheduler",
}
log = logging.getLogger(__name__)


@dataclass
class UnpairedJob:
    folder: Path
    data: DataSettings
    settings: ChannelSettings
    hardware: Hardware
    parts: Parts
    tracking: Tracking
    seed: int = 0
    card: About = field(default_factory=About)
    init: Path | None = None
    overwrite: bool = False
    reuse: bool = False
    config: dict[str, Any] = field(default_factory=dict)


def run_unpaired(job: UnpairedJob, start: Normalizer | None) -> dict[str, Any]:
    """`start` is the model that `job.init` names. Returns what metrics.json holds."""
    parent = start.model if start else None
    assert parent is None or isinstance(parent, Channel)
    inherited = parent.vocabulary["language"] if parent else None
    language = language_code(job.data.language) if job.data.language else inherited
    earlier = run_folder(job.init) if job.init else None
    material = read_material(job.data, job.folder, earlier)
    labels = labels_of(material, parent)
    state = first_state(material, labels, job.data, language, job.settings.most_words, parent)
    with open_run(job.folder, _plan(job, material, state, labels), job.overwrite, job.reuse) as work:
        if work.metrics is not None:
            log.info("%s is finished already", job.folder)
            return work.metrics
        report_findings(material.splits.findings, work.folder, job.folder)
        unread = _UNREAD | ({"model", "model_config"} if start else set())
        with track(job.tracking, job.folder, "train", without(job.config, unread), work.folder) as tracker:
            oracle = Oracle(material.oracle, job.data.budget or 0, job.data.oracle_errors, job.seed)
            module = ChannelModule(state, labels, job.settings, oracle)
            fit(module, job.hardware, job.parts, tracker)
            final = _normalizer(channel_of(module, language), material, start)
            save_model(final, tracker.folder / "model")
            _keep_examples(tracker.folder, job.data, material, module.state, earlier)
            work.metrics = _scores(final, module, material, tracker)
            about = replace(job.card, language=job.card.language or language)
            card = card_of(about, final.model, job.data, material.splits, job.init, work.metrics)
            publish(final, card, work.metrics, job.tracking, tracker)
    _ask(Questions(job.folder, final), job.data, earlier)
    return read_json(job.folder / METRICS)


def _keep_examples(
    folder: Path, data: DataSettings, material: Material, state: State, earlier: Path | None
) -> None:
    lines = material.lines if data.corpus or earlier else [pair.source for pair in material.splits.train]
    listed = material.corpus if data.corpus else Corpus.of_counts({})
    Examples(folder).write(lines, listed, state.corpus.words, Examples(earlier) if earlier else None)


def _ask(questions: Questions, data: DataSettings, earlier: Path | None) -> None:
    """Keep the answers that came with the job, and write the next questions. The parent's model brought its own."""
    if earlier:
        questions.history.inherit(History(earlier))
        others = {
            key: answer
            for key, answer in said(earlier).items()
            if answer == DEPENDS or key in questions.sample
        }
        questions.sheets.take_folder(earlier / "model", others)
    questions.sheets.take_all(paths(data.answers), data.encoding)
    write_sheets(questions)
    questions.record()


def _plan(job: UnpairedJob, material: Material, state: State, labels: Labels) -> Plan:
    splits, data = material.splits, job.data
    identity = fingerprint(
        [asdict(job.settings), job.hardware.max_epochs, job.parts.changes],
        [zlib.crc32(array.tobytes()) for array in to_arrays(state).values()],
        [asdict(labels), splits.train, splits.valid, splits.test],
        [material.oracle, data.budget, data.oracle_errors, job.seed],
    )
    written = products.of_training(part for part in products.PARTS if getattr(splits, part))
    written.add(Path(products.EXAMPLES))
    parents = [job.init / CONFIG, job.init / "model" / CONFIG] if job.init else []
    return Plan("train", job.config, identity, written, [*data.files(), *parents])


def channel_of(module: ChannelModule, language: str | None) -> Channel:
    state = module.state
    profile = Profile(alphabet="", carries_case=True, guards=guards_of(state, module.labels), capitals=2)
    model = Channel(module.settings, profile, {"language": language, **asdict(module.labels)})
    model.state = state
    return model


def _normalizer(model: Channel, material: Material, start: Normalizer | None) -> Normalizer:
    """The model's own reading of a sample stands in for the pairs that teach the language test."""
    final = Normalizer(model, languages=start.languages if start else ())
    if material.lines or not start:
        sample = material.sample(SAMPLE_WORDS)
        pairs = list(map(Pair, sample, Normalizer(model).normalize(sample), strict=True))
        held = len(pairs) // 10
        final.languages = own_languages(
            pairs[held:], pairs[:held], material.splits.mono, start.languages if start else None
        )
    if start and (material.splits.given or start.corrections):
        final.corrections = learn_corrections(material.splits.given, start, final)
    return final


def _scores(final: Normalizer, module: ChannelModule, material: Material, tracker: Tracker) -> dict[str, Any]:
    corpus, splits = module.state.corpus, material.splits
    facts = {"tokens": int(corpus.counts.sum()), "words": len(corpus.words), "rounds": module.current_epoch}
    metrics = {
        "corpus": facts | {name.removeprefix("train/"): value for name, value in module.scores.items()}
    }
    for part in products.PARTS:
        if pairs := getattr(splits, part):
            metrics[part] = evaluate([final], part, pairs, seen_words(splits.train), tracker)
    return metrics
