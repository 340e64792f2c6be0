"""Let a run's model learn from the answers so far, in place."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path

from respell.normalization.answers.sheets import of_words
from respell.normalization.channel.learning import one_round, with_candidates
from respell.normalization.channel.state import Labels, State
from respell.normalization.models.channel import Channel
from respell.normalization.normalizer import Normalizer
from respell.normalization.storage import save_model
from respell.normalization.unpaired.guarding import guards_of
from respell.normalization.unpaired.questions import Questions, model_lock
from respell.runs.folder import hold
from respell.runs.swap import STAGING, finish_swap, swap


def retrain(folder: Path) -> Questions:
    """The old model stays in use until the new one is whole. Answers given meanwhile hold in both."""
    with hold(folder):
        finish_swap(folder)
        questions = Questions(folder)
        questions.update()
        if questions.model.unlearned():
            questions = _replace(questions, _learned(questions.model))
    return questions


def _learned(model: Channel) -> Channel:
    labels = model.labels
    state = _rounds(model.state, labels, model.settings.weights)
    profile = replace(model.profile, guards=guards_of(state, labels))
    learned = Channel(model.settings, profile, model.vocabulary | asdict(labels) | {"unlearned": {}})
    learned.state = state
    return learned


def _rounds(state: State, labels: Labels, weights: dict[str, float]) -> State:
    """The answers change the habits, these lead to new candidates, and all words are read again."""
    state = one_round(state, labels, weights)
    state = replace(state, candidates=with_candidates(state, labels, widely=False))
    return one_round(state, labels, weights)


def _replace(questions: Questions, model: Channel) -> Questions:
    folder, before = questions.folder, questions.normalizer
    normalizer = Normalizer(model, languages=before.languages, corrections=before.corrections)
    staged = folder / STAGING / "answers"
    shutil.rmtree(staged, ignore_errors=True)
    with model_lock(folder):
        model.follow(of_words(questions.history.current()))
        save_model(normalizer, staged / "model")
        swap(folder, staged, [path.relative_to(staged) for path in staged.glob("model/*")])
    return Questions(folder, normalizer)
