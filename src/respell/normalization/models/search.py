"""Find the likeliest outputs: beam search for decoders, and the best edit combinations for taggers."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby, islice, pairwise
from typing import NamedTuple, Protocol

import numpy as np
import torch
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from torch import Tensor

from respell.normalization.models.base import Candidate, Request, SegmentCandidates
from respell.normalization.models.edit_search import MARGIN, combined, doubts_in
from respell.text.align import spaced_words, word_pieces
from respell.text.folding import tidy

DRAFT = 5
"""How many tokens of the source are checked at once, as a guess at what comes next."""
DRIFT = 8  # how far the source and the output may differ in length for the guess to be a good one


class Decoder(Protocol):
    """A decoder with its cached keys and values; it starts with one row for each source."""

    def step(self, tokens: list[list[int]], firsts: list[int]) -> Tensor:
        """Put each row's tokens at the positions from its first on.

        Returns the log-probabilities of the token after each, [rows, tokens, vocabulary].
        """

    def rearrange(self, rows: int, copies: list[int], originals: list[int]) -> None:
        """Make the rows `copies` equal to the rows `originals`, and keep the first `rows` rows."""


class Hypothesis(NamedTuple):
    source: int
    score: float
    tokens: tuple[int, ...] = ()
    steps: tuple[float, ...] = ()
    """Each token's log-probability."""

    def followed_by(self, tokens: Sequence[int], steps: Sequence[float]) -> Hypothesis:
        return Hypothesis(self.source, sum(steps, self.score), (*self.tokens, *tokens), (*self.steps, *steps))


Seated = list[tuple[int, Hypothesis]]
"""Hypotheses, each with the decoder's row that holds its beginning."""


def sample(scores: Tensor, request: Request) -> Tensor:
    """Draw one id from each row of [..., ids] log-probabilities, as [..., 1]."""
    cumulative = (scores / request.temperature).softmax(-1).cumsum(-1)
    draws = torch.rand(*scores.shape[:-1], 1, generator=request.generator, device=scores.device)
    chosen = torch.searchsorted(cumulative, draws * cumulative[..., -1:], right=True)
    return chosen.clamp_(max=scores.shape[-1] - 1)


def beam_search(
    decoder: Decoder,
    sources: Sequence[Sequence[int]],
    limits: Sequence[int],
    ends: tuple[int, int],
    beam: int,
    margin: float,
    request: Request,
    draft: int = DRAFT,
) -> list[list[Hypothesis]]:
    """Return each source's hypotheses, the best first. A beam of 1 is greedy search, or sampling.

    Most of the output repeats the source, so each call of the decoder also reads the source's next tokens as a
    draft, and a source's search moves on for as long as its hypotheses follow their drafts. That saves calls and
    finds what one token at a time would.

    Rows exist only for live hypotheses: finished ones leave the batch, and so do those more than `margin`
    in log-probability behind their source's best. `limits` caps each source's output in tokens.
    """
    start, end = ends
    beam = request.beam(beam)
    drafters = [Drafter(source, end, draft) for source in sources]
    live = [Hypothesis(source, 0.0) for source in range(len(sources))]
    finished: list[list[Hypothesis]] = [[] for _ in sources]
    while live:
        inputs = [[h.tokens[-1] if h.tokens else start, *drafters[h.source].after(h.tokens)] for h in live]
        scores = decoder.step(inputs, [len(h.tokens) for h in live])
        chosen = (
            sample(scores, request) if request.temperature else scores.topk(min(beam, scores.shape[2]))[1]
        )
        # Both are [rows, draft + 1, choices], the best first.
        ids, steps = chosen.cpu().numpy(), scores.gather(2, chosen).cpu().numpy()
        drafts = np.array(inputs)[:, 1:]
        unrivalled = (steps[:, :-1, 1:] < steps[:, :-1, :1] - margin).all(2)
        sure = (unrivalled & (ids[:, :-1, 0] == drafts) & (drafts != end)).cumprod(1).sum(1).tolist()
        beams: dict[int, Seated] = {}
        for row, hypothesis in enumerate(live):
            beams.setdefault(hypothesis.source, []).append((row, hypothesis))
        children: Seated = []
        for source, own in beams.items():
            # As far as a lone hypothesis has just one way to go on, there is nothing to choose.
            (row, lone), known = own[0], 0
            if len(own) == 1 and (known := min(sure[row], limits[source] - len(lone.tokens) - 1)):
                own = [(row, lone.followed_by(inputs[row][1 : known + 1], steps[row, :known, 0].tolist()))]
            for ahead in range(known, draft + 1):
                options = [
                    (parent.score + step, parent, token, step, row)
                    for row, parent in own
                    for choices in [steps[row, ahead].tolist()]
                    for token, step in zip(ids[row, ahead].tolist(), choices, strict=True)
                    if step >= choices[0] - margin
                ]
                own = _extend(options, finished[source], beam, margin, end, limits[source])
                if not own or ahead == draft or any(h.tokens[-1] != inputs[row][ahead + 1] for row, h in own):
                    break
            children += own
        live = _seat(children, decoder)
    return [sorted(done, key=lambda h: -h.score / len(h.tokens)) for done in finished]


class Drafter:
    """Guesses how the output for one source goes on. Tokens are held as characters, to compare them quickly."""

    def __init__(self, source: Sequence[int], end: int, size: int) -> None:
        text = "".join(map(chr, source))
        self.tokens, self.size = [*source, *[end] * size], size
        self.beginnings = [text[:place] for place in range(len(text) + 1)]

    def after(self, written: Sequence[int]) -> list[int]:
        """The source's tokens after its beginning that is most like what has been written; of equals, the longest."""
        middle = min(len(written), len(self.beginnings) - 1)
        near = self.beginnings[max(middle - DRIFT, 0) : middle + DRIFT + 1]
        found = process.extractOne("".join(map(chr, written)), near[::-1], scorer=Levenshtein.distance)
        assert found
        return self.tokens[len(found[0]) : len(found[0]) + self.size]


def _extend(
    options: list[tuple[float, Hypothesis, int, float, int]],
    done: list[Hypothesis],
    beam: int,
    margin: float,
    end: int,
    limit: int,
) -> Seated:
    """One source's next beam, from (score, parent, token, its log-probability, row). What ends is added to `done`."""
    if len(options) > 1:
        # Ties go by text, not by row: rows depend on the rest of the batch.
        options.sort(key=lambda option: (-option[0], option[1].tokens, option[2]))
    floor = (max(options[0][0], *(h.score for h in done)) if done else options[0][0]) - margin
    children = []
    for score, parent, token, step, row in options[: beam - len(done)]:
        if score < floor:
            break
        child = parent.followed_by([token], [step])
        if token == end or len(child.tokens) >= limit:
            done.append(child)
        else:
            children.append((row, child))
    return children


def _seat(children: Seated, decoder: Decoder) -> list[Hypothesis]:
    """Give each child a row, its parent's where that is free, so that few cached rows are copied."""
    seated: dict[int, Hypothesis] = {}
    moving = []
    for row, child in children:
        if row < len(children) and row not in seated:
            seated[row] = child
        else:
            moving.append((row, child))
    free = [row for row in range(len(children)) if row not in seated]
    seated.update(zip(free, (child for _, child in moving), strict=True))
    decoder.rearrange(len(children), free, [row for row, _ in moving])
    return [seated[row] for row in range(len(children))]


def word_candidates(segment: str, outputs: Iterable[Sequence[Candidate]]) -> SegmentCandidates:
    """Share outputs out among the source's words. Each comes as its scored parts, and the best comes first."""
    words: list[dict[str, float]] = [{} for _ in range(segment.count(" ") + 1)]
    for parts in outputs:
        text = "".join(part for part, _ in parts)
        by_character = [score / len(part) for part, score in parts for _ in part]
        totals, start = [0.0, *accumulate(by_character)], len(text) - len(text.lstrip())
        for candidates, piece in zip(words, word_pieces(segment, tidy(text)), strict=True):
            end = min(start + len(piece), len(by_character))
            best = next(iter(candidates.values()), 0.0)
            candidates.setdefault(piece, min(totals[end] - totals[start], best))
            start = end
    return [sorted(candidates.items(), key=lambda candidate: -candidate[1]) for candidates in words]


def likeliest_edits(
    segments: list[str], scores: Tensor, edits: Sequence[str | None], wide: Callable[[str], float] | None
) -> list[SegmentCandidates]:
    """Each word's best candidates from [characters of all segments, labels] log-probabilities.

    An edit of None keeps the character. Only words with a character in doubt are searched.
    """
    text, table = "".join(segments), scores.cpu().numpy()
    labels = table.argmax(1)
    best = table[np.arange(len(table)), labels]
    written = list(text)
    changed = np.flatnonzero(np.array([edit is not None for edit in edits])[labels])
    for place, label in zip(changed.tolist(), labels[changed].tolist(), strict=True):
        written[place] = edits[label] or ""
    words = [spaced_words(segment) for segment in segments]
    sizes = np.array([len(word) for own in words for word in own])
    bounds = [0, *sizes.cumsum().tolist()]
    firsts = ["".join(written[start:end]) for start, end in pairwise(bounds)]
    found = [[each] for each in zip(firsts, np.add.reduceat(best, bounds[:-1]).tolist(), strict=True)]
    margins = np.maximum(list(map(wide, firsts)) if wide else np.zeros(len(firsts)), MARGIN)
    owners, own_margins = np.arange(len(firsts)).repeat(sizes).tolist(), margins.tolist()
    doubts = doubts_in(text, table, best, margins.repeat(sizes), edits)
    for word, own in groupby(doubts, lambda doubt: owners[doubt[0]]):
        found[word] = combined(
            written, bounds[word], bounds[word + 1], found[word][0][1], own, own_margins[word]
        )
    each = iter(found)
    return [list(islice(each, len(own))) for own in words]
