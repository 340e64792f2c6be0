"""Find the likeliest outputs: beam search for decoders, and the best edit combinations for taggers."""

import math
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from respell.normalization.models.base import Reading, Request, Spelling
from respell.text.align import spaced_words


class Decoder(Protocol):
    """A decoder with its cached keys and values; it starts with one row for each source."""

    def step(self, tokens: Tensor) -> Tensor:
        """Take each row's last token, [rows], and return the next one's log-probabilities, [rows, vocabulary]."""

    def rearrange(self, rows: int, copies: Tensor, originals: Tensor) -> None:
        """Make the rows `copies` equal to the rows `originals`, and keep the first `rows` rows."""


class Hypothesis(NamedTuple):
    source: int
    score: float
    tokens: tuple[int, ...] = ()
    steps: tuple[float, ...] = ()
    """Each token's log-probability."""


def sample(scores: Tensor, request: Request) -> Tensor:
    """Draw one id from each row of [rows, ids] log-probabilities, as [rows, 1]."""
    cumulative = (scores / request.temperature).softmax(-1).cumsum(-1)
    draws = torch.rand(len(scores), 1, generator=request.generator, device=scores.device)
    return torch.searchsorted(cumulative, draws * cumulative[:, -1:], right=True).clamp_(
        max=scores.shape[1] - 1
    )


def beam_search(
    decoder: Decoder,
    limits: Sequence[int],
    ends: tuple[int, int],
    beam: int,
    margin: float,
    request: Request,
    device: torch.device,
) -> list[list[Hypothesis]]:
    """Return each source's hypotheses, the best first. A beam of 1 is greedy search, or sampling.

    Rows exist only for live hypotheses: finished ones leave the batch, and so do those more than `margin`
    in log-probability behind their source's best. `limits` caps each source's output in tokens.
    """
    start, end = ends
    beam = 1 if request.temperature else beam
    live = [Hypothesis(source, 0.0) for source in range(len(limits))]
    finished: list[list[Hypothesis]] = [[] for _ in limits]
    while live:
        scores = decoder.step(
            torch.tensor([h.tokens[-1] if h.tokens else start for h in live], device=device)
        )
        ids = (
            sample(scores, request)
            if request.temperature
            else scores.topk(min(beam, scores.shape[1])).indices
        )
        options: dict[int, list[tuple[float, int, int, float]]] = {}
        for row, (parent, tokens, steps) in enumerate(
            zip(live, ids.tolist(), scores.gather(1, ids).tolist(), strict=True)
        ):
            own = options.setdefault(parent.source, [])
            for token, step in zip(tokens, steps, strict=True):
                if step < steps[0] - margin:
                    break
                own.append((parent.score + step, row, token, step))
        children = []
        for source, own in options.items():
            done = finished[source]
            if len(own) > 1:
                # Ties go by text, not by row: rows depend on the rest of the batch.
                own.sort(key=lambda option: (-option[0], live[option[1]].tokens, option[2]))
            floor = max([own[0][0], *(h.score for h in done)]) - margin
            for score, row, token, step in own[: beam - len(done)]:
                parent = live[row]
                child = Hypothesis(source, score, (*parent.tokens, token), (*parent.steps, step))
                if score < floor:
                    break
                if token == end or len(child.tokens) >= limits[source]:
                    done.append(child)
                else:
                    children.append((row, child))
        live = _seat(children, decoder, device)
    return [sorted(done, key=lambda h: -h.score / len(h.tokens)) for done in finished]


def _seat(children: list[tuple[int, Hypothesis]], decoder: Decoder, device: torch.device) -> list[Hypothesis]:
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
    moves = torch.tensor([free, [row for row, _ in moving]], dtype=torch.long, device=device)
    decoder.rearrange(len(children), moves[0], moves[1])
    return [seated[row] for row in range(len(children))]


def likeliest_edits(
    segments: list[str], scores: Tensor, edits: Sequence[str | None], wide: bool
) -> list[Spelling]:
    """Each word's best readings from [characters of all segments, labels] log-probabilities.

    An edit of None keeps the character. Only words with a character in doubt are searched.
    """
    margin, most = (9.0, 24) if wide else (4.5, 5)
    text = "".join(segments)
    best, labels = scores.max(-1)
    written = [
        c if edits[label] is None else edits[label] or ""
        for c, label in zip(text, labels.tolist(), strict=True)
    ]
    doubtful = (best < -math.log1p(math.exp(-margin))).nonzero()[:, 0]
    top = scores[doubtful].topk(min(8 if wide else 4, scores.shape[1]))
    doubts = [
        (
            place,
            [
                (text[place] if edits[i] is None else edits[i] or "", s)
                for i, s in zip(ids, row, strict=True)
                if s > row[0] - margin
            ],
        )
        for place, ids, row in zip(doubtful.tolist(), top.indices.tolist(), top.values.tolist(), strict=True)
    ]
    doubts.append((len(text), []))
    words = [spaced_words(segment) for segment in segments]
    bounds = np.cumsum([0, *(len(word) for own in words for word in own)])
    totals = iter(np.add.reduceat(best.cpu().numpy(), bounds[:-1]).tolist())
    spellings, start, waiting = [], 0, 0
    for own in words:
        spelling = []
        for word in own:
            end = start + len(word)
            readings: list[Reading] = [("", next(totals))]
            while doubts[waiting][0] < end:
                place, options = doubts[waiting]
                before, lead = "".join(written[start:place]), options[0][1]
                grown = [
                    (t + before + edit, s + score - lead) for t, s in readings for edit, score in options
                ]
                grown.sort(key=itemgetter(1), reverse=True)
                readings = [each for each in grown[:most] if each[1] > grown[0][1] - 1.5 * margin]
                start, waiting = place + 1, waiting + 1
            rest = "".join(written[start:end])
            spelling.append(
                _merged(readings, rest) if len(readings) > 1 else [(readings[0][0] + rest, readings[0][1])]
            )
            start = end
        spellings.append(spelling)
    return spellings


def _merged(readings: list[Reading], rest: str) -> list[Reading]:
    """Different edits can spell the same word; their probabilities add up."""
    merged: dict[str, float] = {}
    for text, score in readings:
        text += rest
        merged[text] = (
            score if text not in merged else merged[text] + math.log1p(math.exp(score - merged[text]))
        )
    return sorted(merged.items(), key=itemgetter(1), reverse=True)
