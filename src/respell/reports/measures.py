"""The scores that a report can be about, and the parts of a run that have them."""

from typing import NamedTuple


class Measure(NamedTuple):
    title: str
    sign: int
    """1 if less is better, -1 if more is, and 0 for a mere count."""
    unit: str = ""

    @property
    def decimals(self) -> int:
        return 3 if self.sign and not self.unit else 2


MEASURES = {
    "cer_bytes": Measure("byte CER", 1, " (%)"),
    "cer": Measure("CER", 1, " (%)"),
    "wer": Measure("WER", 1, " (%)"),
    "word_accuracy": Measure("word accuracy", -1, " (%)"),
    "token_accuracy": Measure("token accuracy", -1, " (%)"),
    "pair_f1": Measure("pair F1", -1),
    "pair_precision": Measure("pair precision", -1),
    "pair_recall": Measure("pair recall", -1),
    "bcubed_f1": Measure("B-cubed F1", -1),
    "bcubed_precision": Measure("B-cubed precision", -1),
    "bcubed_recall": Measure("B-cubed recall", -1),
    "clusters": Measure("clusters", 0),
    "known": Measure("words in the lexicon", 0, " (%)"),
    "respelled": Measure("words respelled", 0, " (%)"),
}
"""A job's default is the first that it has."""
ERROR_RATES = ("cer_bytes", "cer", "wer")
RESULT = "result"
"""The one part of a `cluster` run."""
PART_NAMES = {"corpus": "corpus", "valid": "validation", "test": "test", RESULT: "result"}
