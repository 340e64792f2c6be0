import copy
import itertools
import math
import random

import numpy as np
import pytest
import torch

from respell.normalization.models import search
from respell.normalization.models.base import Request
from respell.normalization.models.batches import pad
from respell.normalization.models.profile import Profile
from respell.normalization.models.search import beam_search, likeliest_edits
from respell.normalization.models.tokenizer import END, START
from respell.normalization.models.transformer import Transformer, TransformerSettings
from respell.normalization.models.transformer_cache import CachedDecoder
from respell.text.ngrams import NgramModel


@pytest.mark.parametrize("aids", [False, True])
def test_cached_beam_search_scores_as_the_whole_decoder_does(aids):
    torch.manual_seed(0)
    settings = TransformerSettings(
        width=16,
        feed_forward=16,
        encoder_layers=4,
        decoder_layers=4,
        heads=4,
        dropout=0.0,
        beam_margin=5.0,
        label_smoothing=0.0,
        in_order=aids,
        copy_gate=aids,
        beam=3,
        max_length=8,
    )
    model = Transformer(settings, Profile("abc", True), {"tokens": list("abc"), "merges": []}).eval()
    sources = [[3, 4, 5, END], [5, END], [4, 4, END]]
    source = pad(sources, 4)
    with torch.inference_mode():
        decoder = CachedDecoder(model, source, 0)
        found = beam_search(decoder, sources, [26, 3, 5], (START, END), 3, 50.0, Request())
        for row, hypotheses in zip(source[:, None], found, strict=True):
            assert len({hypothesis.tokens for hypothesis in hypotheses}) == 3
            for hypothesis in hypotheses:
                previous = torch.tensor([[START, *hypothesis.tokens[:-1]]])
                scores = model.write(previous, row, *model.read(row, torch.tensor([0])))[
                    0, :, END:
                ].log_softmax(-1)
                expected = [
                    float(scores[place, token - END]) for place, token in enumerate(hypothesis.tokens)
                ]
                assert hypothesis.steps == pytest.approx(expected, abs=1e-4)


class Respeller:
    """A decoder that mostly copies its source, and turns each 5 into 3 3 or, less often, into nothing."""

    def __init__(self, sources):
        self.rows = [(source, []) for source in sources]
        self.calls = 0

    def step(self, tokens, firsts):
        self.calls += 1
        scores = torch.full((len(tokens), len(tokens[0]), 6), -30.0)
        for row, (new, first) in enumerate(zip(tokens, firsts, strict=True)):
            source, seen = self.rows[row]
            seen[first:] = new
            for ahead in range(len(new)):
                written = seen[1 : first + ahead + 1]
                for fives in itertools.product([[3, 3], []], repeat=source.count(5)):
                    edits = iter(fives)
                    target = [each for token in source for each in (next(edits) if token == 5 else [token])]
                    if target[: len(written)] == written and len(target) > len(written):
                        place = row, ahead, target[len(written)]
                        scores[place] = max(scores[place], -0.7 * fives.count([]))
        return scores.log_softmax(-1)

    def rearrange(self, rows, copies, originals):
        moved = {to: copy.deepcopy(self.rows[of]) for to, of in zip(copies, originals, strict=True)}
        self.rows = [moved.get(row) or self.rows[row] for row in range(rows)]


@pytest.mark.parametrize("beam", [1, 4])
def test_drafts_save_calls_and_change_nothing(beam):
    generator = random.Random(0)
    sources = [[*generator.choices([3, 4], k=n), END] for n in (0, 5, 20, 30, 30)]
    for source in sources[1:]:
        source[2] = source[-3] = 5

    def run(draft):
        decoder = Respeller(sources)
        return beam_search(
            decoder, sources, [50] * 5, (START, END), beam, 5.0, Request(), draft
        ), decoder.calls

    found, calls = run(search.DRAFT)
    expected, single_calls = run(0)
    assert found == expected
    assert len(found[-1]) == beam
    assert calls < single_calls / 2


@pytest.mark.parametrize("limit", range(1, 9))
def test_a_sure_draft_is_not_followed_past_the_limit(limit):
    source = [3, 4] * 6 + [END]
    ((found,),) = beam_search(Respeller([source]), [source], [limit], (START, END), 1, 5.0, Request())
    assert list(found.tokens) == source[:limit]


def test_edit_search_finds_what_enumeration_finds():
    edits = [None, "x", ""]
    scores = torch.tensor([[0.5, 0.3, 0.2], [0.1, 0.6, 0.3]]).log()
    expected = {}
    for labels in itertools.product(range(3), repeat=2):
        text = "".join(
            c if edits[label] is None else edits[label] for c, label in zip("ab", labels, strict=True)
        )
        expected[text] = expected.get(text, 0) + math.exp(scores[0, labels[0]] + scores[1, labels[1]])
    ((candidates,),) = likeliest_edits(["ab"], scores, edits, wide=lambda _: 9.0)
    assert {text: math.exp(score) for text, score in candidates} == pytest.approx(expected)
    assert candidates[0][0] == "ax"


@pytest.mark.parametrize("context", ["", "the s", "zzz", "and the s", "a lady a"])
def test_ngram_probabilities_add_up_to_one(context):
    lines = ["the sun and the sea", "under the salt sea sand", "a lady and the sun"] * 2 + ["the sand"]
    alphabet = sorted(set("".join(lines)) | {"\n"})
    total = np.exp(NgramModel.train(lines).score([context] * len(alphabet), alphabet)).sum()
    assert total == pytest.approx(1, abs=0.005)
