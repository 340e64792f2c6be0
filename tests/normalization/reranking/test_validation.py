import respell
from respell import load
from respell.normalization.data.named import Splits
from respell.normalization.training.reranking import train_reranker


def test_no_validation_line_is_scored_with_weights_that_were_fitted_to_it(toy_model, toy_pairs):
    model = load(toy_model).model
    train, valid = toy_pairs[:100], toy_pairs[100:200]
    # The references of the first fold become copies, which pulls at any weights that see them.
    spoiled = [pair._replace(target=pair.source) if n % 5 == 0 else pair for n, pair in enumerate(valid)]
    one, other = (train_reranker(model, Splits(train, pairs), None) for pairs in (valid, spoiled))
    assert one.folds[0].weights == other.folds[0].weights
    assert one.folds[1].weights != other.folds[1].weights
    assert one.final.weights != other.final.weights


def test_given_validation_pairs_are_learned_on_request_and_only_after_they_are_scored(toy_pairs, tmp_path):
    pairs, valid = [pair[:2] for pair in toy_pairs[:60]], [("the dvn", "the done")]
    tiny = "model.network.width=8", "model.network.members=1", "trainer.max_epochs=1"
    for learns in (False, True):
        model = respell.train(
            pairs, *tiny, valid=valid, data={"learn_valid": learns}, out=tmp_path / str(learns)
        )
        assert ("dvn" in model.reranker.seen.words) == learns
    assert len({file.read_text() for file in tmp_path.glob("*/metrics.json")}) == 1
