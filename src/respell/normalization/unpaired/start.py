"""The state that training starts from, once the corpus is known to be fit for it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from respell.errors import RespellError, require
from respell.normalization.channel.candidates import Candidates
from respell.normalization.channel.corpus import Corpus, is_word
from respell.normalization.channel.edits import Edits
from respell.normalization.channel.lexicon import Lexicon
from respell.normalization.channel.state import Labels, State
from respell.normalization.data.splits import DataSettings
from respell.normalization.models.channel import Channel
from respell.normalization.unpaired.material import Material
from respell.text.folding import base, plain
from respell.text.frequencies import common_words, native_words

FEWEST_TOKENS, FEWEST_WORDS, FEWEST_MODERN_WORDS = 1_000, 300, 1_000
MOST_LANGUAGE_WORDS, COMMON_WORDS = 200_000, 3_000
OLD_LETTER = 20
"""A letter that is this many times as common in the corpus as in modern text is no modern one."""
LEAST_SHARED, RIVAL_LEAD = 0.03, 1.5
"""The corpus must share this much running text with the lexicon, and no language this many times as much."""


def labels_of(material: Material, parent: Channel | None) -> Labels:
    """A later answer replaces an earlier one, and an empty one takes it back.

    Pairs that disagree with an answer, or with the parent's reading, are weighed against it.
    """
    own, earlier = material.labels, parent.labels if parent else Labels()
    standing = {
        word: form
        for word, form in earlier.answers.items()
        if own.pairs.get(word, {}).keys() <= {plain(form)}
    }
    pairs = {
        word: dict(Counter(forms) + (parent.certainty.uses(word) if parent else Counter()))
        for word, forms in sorted(own.pairs.items())
    }
    return Labels(
        earlier.pairs | pairs, {word: form for word, form in (standing | own.answers).items() if form}
    )


def first_state(
    material: Material,
    labels: Labels,
    data: DataSettings,
    language: str | None,
    most_words: int,
    parent: Channel | None,
) -> State:
    before = parent.state if parent else None
    labelled = Corpus.of_counts(dict.fromkeys(sorted(labels.words()), 0))
    corpus = Corpus.merged([*([before.corpus] if before else []), material.corpus, labelled])
    _require_enough(corpus, data)
    mono = Corpus.merged([before.mono, material.mono]) if before else material.mono
    lexicon = (
        before.lexicon if before and not (data.language or data.mono) else _lexicon(language, mono, data)
    )
    _require_same_language(material.corpus if data.corpus else corpus, lexicon, data)
    corpus = corpus.commonest(most_words, labels.words())
    known = dict(zip(before.corpus.words, before.candidates.by_word(), strict=True)) if before else {}
    candidates = Candidates.of(known.get(word, [word]) for word in corpus.words)
    edits = before.edits if before else Edits.untrained(_old_letters(corpus, lexicon))
    return State(corpus, candidates, edits, lexicon, mono)


def _old_letters(corpus: Corpus, lexicon: Lexicon) -> list[str]:
    old, modern = (
        _letter_shares(corpus.words, corpus.counts),
        _letter_shares(lexicon.words, lexicon.frequencies),
    )
    return [letter for letter, share in old.items() if share > OLD_LETTER * modern.get(letter, 0)]


def _letter_shares(words: Sequence[str], counts: np.ndarray) -> dict[str, float]:
    shares = np.bincount(
        list(map(ord, "".join(words))), np.repeat(counts / counts.sum(), list(map(len, words)))
    )
    return {chr(code): shares[code] for code in np.flatnonzero(shares)}


def _lexicon(language: str | None, mono: Corpus, data: DataSettings) -> Lexicon:
    require(
        language or data.mono,
        "the modern words are missing: give data.language=CODE, such as nl, or modern text as data.mono=FILE",
    )
    require(
        language or len(mono.words) >= FEWEST_MODERN_WORDS,
        f"{data.origin('mono')}: {len(mono.words):,} different words are too few to stand alone; "
        f"it takes {FEWEST_MODERN_WORDS:,}, or data.language=CODE",
    )
    listed = native_words(language, MOST_LANGUAGE_WORDS).items() if language else ()
    return Lexicon.build({word: frequency for word, frequency in listed if is_word(word)}, mono)


def _require_enough(corpus: Corpus, data: DataSettings) -> None:
    tokens, words = int(corpus.counts.sum()), np.count_nonzero(corpus.counts)
    require(
        tokens >= FEWEST_TOKENS and words >= FEWEST_WORDS,
        f"{data.origin('corpus' if data.corpus else 'train')}: {tokens:,} words, {words:,} of them different, are too "
        f"few to show a spelling's habits; it takes {FEWEST_TOKENS:,}, and {FEWEST_WORDS} different ones",
    )


def _require_same_language(corpus: Corpus, lexicon: Lexicon, data: DataSettings) -> None:
    ours = _shares(zip(corpus.words, (corpus.counts / max(corpus.counts.sum(), 1)).tolist(), strict=True))
    own = (ours & _shares(zip(lexicon.words, lexicon.frequencies.tolist(), strict=True))).total()
    shared = {code: (ours & _shares(words.items())).total() for code, words in common_words()}
    rival = max(shared, key=shared.__getitem__)
    # Without frequencies, a list shares little running text even with its own language.
    leads = shared[rival] > RIVAL_LEAD * own and lexicon.frequencies[0] > 0.01
    if leads or own < LEAST_SHARED:
        modern = f"data.language={data.language}" if data.language else "the modern words"
        hint = f"; it looks like data.language={rival}" if shared[rival] > 5 * LEAST_SHARED else ""
        raise RespellError(
            f"{data.origin('corpus' if data.corpus else 'train')} is not in the language of {modern}{hint}"
        )


def _shares(frequencies: Iterable[tuple[str, float]]) -> Counter[str]:
    """Of the commonest words, without their accents."""
    shares: Counter[str] = Counter()
    for word, share in islice(frequencies, COMMON_WORDS):
        shares.update({base(word): share})
    return shares
