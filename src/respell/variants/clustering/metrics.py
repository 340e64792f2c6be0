"""How well groups match the gold."""

import numpy as np

from respell.variants.arrays import Ints


def score_groups(found: Ints, gold: Ints) -> dict[str, float]:
    """Pair and B-cubed scores, from 0 to 1."""

    def sizes(groups: Ints) -> Ints:
        _, inverse, counts = np.unique(groups, return_inverse=True, return_counts=True)
        return counts[inverse]

    both, own, true = sizes(found << 32 | gold), sizes(found), sizes(gold)
    hits = (both - 1).sum()
    measures: dict[str, list[float]] = {
        "pair": [hits / total if total else 1.0 for total in ((own - 1).sum(), (true - 1).sum())],
        "bcubed": [(both / own).mean(), (both / true).mean()],
    }
    scores: dict[str, float] = {}
    for name, (precision, recall) in measures.items():
        f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0
        scores |= {f"{name}_precision": precision, f"{name}_recall": recall, f"{name}_f1": f1}
    return {name: round(float(value), 4) for name, value in scores.items()}
