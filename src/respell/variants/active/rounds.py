"""Whether more labels still help, judged without gold: how often did new answers correct the clusters?"""

from typing import NamedTuple

FEWEST_ANSWERS = 20
FEWEST_CORRECTIONS = 0.05


class Round(NamedTuple):
    labels: int
    new_labels: int
    corrections: int
    """New labels that the clusters of the round before had wrong."""
    clusters: int
    queued: int
    """Open pairs above the cut-off."""

    @property
    def helps(self) -> bool | None:
        """None when the round brought too few labels to tell."""
        if self.new_labels < FEWEST_ANSWERS:
            return None
        return self.corrections >= FEWEST_CORRECTIONS * self.new_labels

    def verdict(self) -> str:
        advice = {
            True: "more labels still help",
            False: "more labels help little",
            None: "too few to tell whether more will help",
        }
        return (
            f"{self.corrections} of {self.new_labels} new labels corrected the clusters: {advice[self.helps]}"
        )
