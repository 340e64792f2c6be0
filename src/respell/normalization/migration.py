"""Bring the config of an older model folder up to the current format."""

from dataclasses import asdict, replace
from itertools import product
from typing import Any

from safetensors.numpy import load

from respell.normalization.models.guards import Guards
from respell.normalization.reranking.files import SEEN, stored_words
from respell.text.marks import ENDS_SENTENCE, ROMAN_NUMERAL


def from_format_2(config: dict[str, Any], reranker: bytes | None) -> dict[str, Any]:
    """Format 2 has no languages, and knows less of what its data changes. Its models read capitals as they did."""
    profile, weights = dict(config["profile"]), config["reranker"]
    guards = Guards(
        loose=ENDS_SENTENCE.sub("", profile.pop("loose")),
        symbols=profile.pop("symbols"),
        opening_apostrophes=True,
    )
    if reranker:
        guards = guards.widened(_word_pairs(stored_words(load(reranker))[SEEN]), set())
        weights = weights | {"same_skeleton": weights["akin"]}
    else:
        guards = replace(guards, added="…", homographs=_possible_homographs())
    guards = replace(guards, max_distance=profile.pop("reach"))
    profile |= {"guards": asdict(guards), "capitals": 2}
    return config | {"profile": profile, "reranker": weights, "languages": []}


def _word_pairs(seen: dict[str, dict[str, int]]) -> dict[tuple[str, str], int]:
    """The seen words with marks or the look of a numeral. The rest, which would take long, count as one word."""
    pairs = {("a", "a"): sum(sum(pieces.values()) for pieces in seen.values())}
    for word, pieces in seen.items():
        if not word.isalpha() or ROMAN_NUMERAL.fullmatch(word):
            pairs |= {(word, piece.strip()): count for piece, count in pieces.items()}
            pairs["a", "a"] -= sum(pieces.values())
    return pairs


def _possible_homographs() -> list[str]:
    """Without the training words, a short numeral may be a word unless it is one of the common, small numbers."""
    forms = ("".join(letters) for size in (1, 2, 3) for letters in product("mdclxvij", repeat=size))
    return sorted(
        form for form in forms if ROMAN_NUMERAL.fullmatch(form) and (form == "i" or form[0] in "mdcl")
    )
