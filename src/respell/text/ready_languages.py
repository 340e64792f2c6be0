"""Which ready models read some text, by their language classifiers alone."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from respell.bundled import ready_models
from respell.text.files import read_json
from respell.text.languages import FEWEST_WORDS, LANGUAGES, Language, primary_language, stored_languages

CLAIM = 0.2
"""The evidence for a model, from the passages that it reads best, for each word of all passages."""


@cache
def _languages_of(model: Path) -> list[Language]:
    settings = read_json(model / "config.json")["languages"]
    return stored_languages((model / LANGUAGES).read_bytes(), settings) if settings else []


def models_of(code: str) -> list[str]:
    """Those of a language, by any of its codes."""
    return [
        name
        for name, model in ready_models().items()
        if primary_language(code) in (language.code for language in _languages_of(model))
    ]


def fitting_models(passages: Sequence[str], besides: Sequence[Language] = ()) -> list[str]:
    """The model that reads the passages, or else those that each read a good share, the best first.

    None is of the languages `besides`.
    """
    known = {language.code for language in besides} - {None}
    rivals = [
        (name, language)
        for name, model in ready_models().items()
        for language in _languages_of(model)
        if language.code not in known
    ]
    if not (rivals and passages):
        return []
    evidence = np.array([language.evidence(passages) for _, language in rivals])  # [rivals, passages]
    if (totals := evidence.sum(1)).min() < 0:
        return [rivals[totals.argmin()][0]]
    sizes = np.array([len(passage.split()) for passage in passages])
    gains = -evidence.min(0).clip(max=0) * (sizes >= FEWEST_WORDS)
    claims, needed = np.bincount(evidence.argmin(0), gains, len(rivals)), CLAIM * sizes.sum()
    return list(dict.fromkeys(rivals[each][0] for each in np.argsort(-claims) if claims[each] > needed))
