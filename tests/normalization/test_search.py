import itertools
import math

import numpy as np
import pytest
import torch

from respell.normalization.knowledge import Corpus
from respell.normalization.models.base import Request
from respell.normalization.models.transformer import CachedDecoder, Transformer, TransformerSettings
from respell.normalization.ngrams import NgramModel
from respell.normalization.profile import Profile
from respell.normalization.reranker import Reranker
from respell.normalization.search import beam_search, likeliest_edits
from respell.normalization.tokenizer import END, START
from respell.text.pairs import Pair


@pytest.mark.parametrize("aids", [False, True])
def test_cached_beam_search_scores_as_the_whole_decoder_does(aids):
    torch.manual_seed(0)
    settings = TransformerSettings(
        width=16, feed_forward=16, label_smoothing=0.0, in_order=aids, copy_gate=aids, beam=3, max_length=8
    )
    model = Transformer(settings, Profile("abc", True, 2), {"tokens": list("abc"), "merges": []}).eval()
    source = torch.tensor([[3, 4, 5, END], [5, END, 0, 0], [4, 4, END, 0]])
    with torch.inference_mode():
        decoder = CachedDecoder(model, source, 0, 6)
        found = beam_search(decoder, [6, 3, 5], (START, END), 3, 50.0, Request(), model.device)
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


def test_edit_search_finds_what_enumeration_finds():
    edits = [None, "x", ""]
    scores = torch.tensor([[0.5, 0.3, 0.2], [0.1, 0.6, 0.3]]).log()
    expected = {}
    for labels in itertools.product(range(3), repeat=2):
        text = "".join(
            c if edits[label] is None else edits[label] for c, label in zip("ab", labels, strict=True)
        )
        expected[text] = expected.get(text, 0) + math.exp(scores[0, labels[0]] + scores[1, labels[1]])
    ((readings,),) = likeliest_edits(["ab"], scores, edits, wide=True)
    assert {text: math.exp(score) for text, score in readings} == pytest.approx(expected)
    assert readings[0][0] == "ax"


@pytest.mark.parametrize("context", ["", "the s", "zzz", "and the s", "a lady a"])
def test_ngram_probabilities_add_up_to_one(context):
    lines = ["the sun and the sea", "under the salt sea sand", "a lady and the sun"] * 2 + ["the sand"]
    alphabet = sorted(set("".join(lines)) | {"\n"})
    total = np.exp(NgramModel.train(lines).score([context] * len(alphabet), alphabet)).sum()
    assert total == pytest.approx(1, abs=0.005)


def test_monolingual_text_and_seen_words_overrule_a_doubtful_model():
    mono = Corpus.learn(["the fat cat sat", "a fat hen"] * 5)
    reranker = Reranker.learn([Pair("ye olde", "the old")], mono)
    spelling = [[("ye ", -0.1), ("yee ", -2.4)], [("phat", -0.6), ("fat", -0.8)]]
    ((first, second),) = reranker.rerank(["ye phat"], [spelling])
    assert second[0][0] == "fat"
    assert "the " in dict(first)
    assert sum(math.exp(score) for _, score in second) == pytest.approx(1)


def test_validation_data_can_turn_misleading_knowledge_off():
    reranker = Reranker.learn([Pair("x", "x")], Corpus.learn(["fat"] * 5))

    def spellings(count):
        return [[[("phat", -0.6), ("fat", -0.8)]] for _ in range(count)]

    assert reranker.rerank(["vat"], spellings(1))[0][0][0][0] == "fat"
    reranker.tune([Pair("vat", "phat")] * 200, spellings(200))
    assert reranker.rerank(["vat"], spellings(1))[0][0][0][0] == "phat"


def test_the_lexicon_offers_words_that_the_model_did_not():
    reranker = Reranker.learn([Pair("x", "x")], Corpus.learn(["schwer"]))
    ((readings,),) = reranker.rerank(["(schwehr),"], [[[("(schwehr),", 0.0)]]])
    assert set(dict(readings)) == {"(schwehr),", "(schwer),"}
