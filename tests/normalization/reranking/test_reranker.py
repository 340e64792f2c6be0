import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from respell import load
from respell.normalization.models.guards import Guards
from respell.normalization.reranking.lexicon import Lexicon
from respell.normalization.reranking.neighbours import Neighbours
from respell.normalization.reranking.priors import fit_weights
from respell.normalization.reranking.reranker import Reranker
from respell.text.folding import skeleton
from respell.text.pairs import Pair


def tune(reranker, pairs, decoded, by_word=False):
    words = sum(sum(counts.values()) for counts in reranker.seen.words.values())
    reranker.weights = fit_weights(reranker.judge(pairs, decoded), words, False, by_word)


def test_monolingual_text_and_seen_words_overrule_a_doubtful_model():
    mono = Lexicon.learn(["the fat cat sat", "a fat hen"] * 5)
    reranker = Reranker.learn([Pair("ye olde", "the old")], mono)
    segment_candidates = [[("ye ", -0.1), ("yee ", -2.4)], [("phat", -0.6), ("fat", -0.8)]]
    ((first, second),) = reranker.rerank(["ye phat"], [segment_candidates])
    assert second[0][0] == "fat"
    assert "the " in dict(first)
    assert sum(math.exp(score) for _, score in second) == pytest.approx(1)


def test_validation_data_can_turn_misleading_knowledge_off():
    reranker = Reranker.learn([Pair("x", "x")], Lexicon.learn(["fat"] * 5))

    def decoded(count):
        return [[[("phat", -0.6), ("fat", -0.8)]] for _ in range(count)]

    assert reranker.rerank(["vat"], decoded(1))[0][0][0][0] == "fat"
    tune(reranker, [Pair("vat", "phat")] * 200, decoded(200))
    assert reranker.rerank(["vat"], decoded(1))[0][0][0][0] == "phat"


def test_single_tokens_lean_to_their_usual_spelling_even_with_nothing_to_tune_on():
    def usual(by_word):
        reranker = Reranker.learn([Pair("dat", "that")] * 9 + [Pair("dat", "dad")], None)
        tune(reranker, [], [], by_word=by_word)
        return dict(reranker.rerank(["dat"], [[[("dad", -0.01), ("that", -9.0)]]])[0][0])["that"]

    assert usual(by_word=True) > usual(by_word=False) + 0.5


@pytest.mark.parametrize(("others", "judged"), [([], False), ([Pair("dat", "dad")], True)])
def test_a_certain_candidate_is_judged_only_if_training_had_another(others, judged):
    reranker = Reranker.learn([Pair("dat", "that"), *others], None)
    candidates = [("that", -0.001), ("dat", -8.0)]
    assert (reranker.rerank(["dat"], [[list(candidates)]])[0][0] != candidates) == judged


def test_the_lexicon_offers_words_that_the_model_did_not():
    reranker = Reranker.learn([Pair("x", "x")], Lexicon.learn(["schwer"]))
    ((candidates,),) = reranker.rerank(["(schwehr),"], [[[("(schwehr),", 0.0)]]])
    assert set(dict(candidates)) == {"(schwehr),", "(schwer),"}


def test_a_new_word_borrows_from_one_with_other_accents_and_doubled_letters():
    reranker = Reranker.learn([Pair("ſèlle", "saol"), Pair("vnd", "und")], None)
    ((candidates,),) = reranker.rerank(["sele"], [[[("sele", -0.5)]]])
    assert set(dict(candidates)) == {"sele", "saol"}


@pytest.mark.parametrize("numeral", ["iii", "viii", "xvi.", "xij", "mdccxi"])
def test_a_roman_numeral_does_not_become_one_that_the_training_data_has(numeral):
    known = "ii i vii vi xv. xi xj mdcxi mdccx"
    reranker = Reranker.learn([Pair(known, known)], Lexicon.learn([known]))
    ((candidates,),) = reranker.rerank([numeral], [[[(numeral, -0.5), (numeral[1:], -1.0)]]])
    assert candidates[0][0] == numeral


@pytest.mark.parametrize(("training_words", "chosen"), [(1_000, "fat"), (3_000, "phat")])
def test_a_few_validation_words_do_not_make_a_barely_trained_network_trusted(training_words, chosen):
    reranker = Reranker.learn([Pair("x", "x")] * training_words, Lexicon.learn(["fat"] * 5))

    def decoded(count):
        return [[[("phat", -0.1), ("fat", -3.0)]] for _ in range(count)]

    tune(reranker, [Pair("vat", "phat")] * 10, decoded(10))
    assert reranker.rerank(["vat"], decoded(1))[0][0][0][0] == chosen


words = st.text("abéEd\0", min_size=1, max_size=6).filter(
    lambda word: skeleton(word) == skeleton(skeleton(word))
)


@given(st.lists(words, max_size=30), st.lists(words, max_size=5), st.booleans())
def test_neighbours_are_the_words_within_one_edit_of_the_skeleton(known, wanted, with_edits):
    def is_near(word, other):
        most = with_edits and len(skeleton(word)) > 2
        return Levenshtein.distance(skeleton(word), skeleton(other)) <= most

    expected = [sorted({other for other in known if is_near(word, other)}) for word in wanted]
    assert Neighbours(known).near(wanted, with_edits) == expected


def test_a_reranker_that_trusts_its_model_searches_less():
    reranker = Reranker.learn([Pair("x", "x")], Lexicon.learn(["schwer"]))
    assert reranker.search_margin()("schwer") == 0
    wide = reranker.search_margin()("schwehr")
    reranker.weights |= {"model": 0.9, "unproposed": -3.0}
    assert 0 < reranker.search_margin()("schwehr") < wide
    ((candidates,),) = reranker.rerank(["schwehr"], [[[("schwehr", 0.0)]]])
    assert candidates == [("schwehr", 0.0)]


def test_a_stored_reranker_gives_the_same_scores_whatever_else_it_judges():
    mono = Lexicon.learn(["the fat cat sat", "a fat hen", "that vat is flat"] * 2)
    reranker = Reranker.learn([Pair("ye olde", "the old")], mono)
    decoded = [
        [[("ye ", -0.3), ("a ", -1.4)], [("phat", -0.6), ("fat", -0.8)]],
        [[("hem", -0.4), ("-", -2.0)]],
    ]
    together = reranker.rerank(["ye phat", "henn"], decoded)
    stored = Reranker.from_bytes(reranker.to_bytes(), reranker.weights)
    assert stored.rerank(["ye phat"], decoded[:1]) + stored.rerank(["henn"], decoded[1:]) == together


@pytest.mark.parametrize("wrong", [2, 100])
def test_the_confidence_follows_the_share_that_is_right_in_validation(wrong):
    reranker = Reranker.learn([Pair("dat", "that")], None)
    decoded = [[[("that", -0.1), ("dat", -2.4)]]]
    pairs = [Pair("dat", "dad")] * wrong + [Pair("dat", "that")] * (400 - wrong)
    reranker.calibrate(pairs, decoded * 400, Guards())
    stored = Reranker.from_bytes(reranker.to_bytes(), reranker.weights)
    ((confidence,),) = stored.confidences(["dat"], decoded, decoded, Guards())
    assert math.exp(confidence) == pytest.approx(1 - wrong / 400, abs=0.03)


def test_confidence_and_alternatives_are_probabilities_of_the_same_text(toy_model):
    normalizer, lines = load(toy_model), ["vnder phvrie qvixotic ladie", "Phar zie, vvphie"]
    analyses = normalizer.analyze(lines)
    assert [each.target for each in analyses] == normalizer.normalize(lines)
    for word in (word for each in analyses for word in each.words):
        others = [each.probability for each in word.alternatives]
        assert max(others, default=0) <= word.confidence <= 1 - sum(others) + 1e-9
