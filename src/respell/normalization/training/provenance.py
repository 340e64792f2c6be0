"""What a model's card says of its making. The user's files are counted, never named."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from respell.normalization.cards import PARTS, About, Card, write_card
from respell.normalization.data.named import Splits
from respell.normalization.data.splits import DataSettings
from respell.normalization.locations import is_name
from respell.normalization.models.base import BaseModel
from respell.normalization.normalizer import Normalizer
from respell.runs.products import CARD, is_users_card
from respell.runs.tracking import FINAL, Tracker, Tracking

NAMED = {
    "ligurian": About("cc-by-4.0", "lij", "1846–1909", "Lusito, Ferrante and Maillard 2023"),
    "freemnorm": About("cc-by-4.0", "fr", "17th century", "FreEMnorm (Gabay and Gambette 2022)"),
    "german/german-anselm": About("cc-by-sa-3.0", "de", "14th–16th century", "the Anselm corpus (Bochum)"),
    "german/german-ridges": About("cc-by-3.0", "de", "1482–1652", "RIDGES (Lüdeling et al.)"),
    "kjv-1611": About("cc0-1.0", "en", "1611", "the King James Bible of 1611 and 1769"),
    "icelandic/icelandic-icepahc": About("lgpl-3.0", "is", "15th century", "IcePaHC (Wallenberg et al.)"),
    "slovene/slovene-goo300k-bohoric": About(
        "cc-by-sa-4.0", "sl", "18th–19th century", "goo300k (Ljubešić et al.)"
    ),
}
"""By `data.part`, or else `data.name`."""


def card_of(
    given: About,
    model: BaseModel,
    data: DataSettings,
    splits: Splits,
    init: Path | None,
    metrics: Mapping[str, Any],
) -> Card:
    """A named set gives the model its licence only if nothing else went into the model."""
    known = About() if data.train else NAMED.get(data.part or data.name or "", About())
    is_taught = data.corpus and "corpus" not in metrics
    unchecked = ["valid"] if splits.valid_is_taught else []
    facts = {
        "Licence of the pairs": known.license,
        "Training pairs": splits.train and f"{len(splits.train):,}",
        "Lines of text in the standard spelling": splits.mono and f"{len(splits.mono):,}",
        "Words of the corpus": "corpus" in metrics and f"{metrics['corpus']['tokens']:,}",
        "Model-labelled pairs": is_taught
        and "a channel model's reading of a corpus, among the training pairs",
        "Modern words": data.language and "from the wordfreq package (Speer 2022), under CC BY-SA 4.0",
        "Fine-tuned from": init
        and f"{f'`{init.as_posix()}`' if is_name(init) else 'another model'}, under its own licence",
    }
    if data.mono or data.corpus or data.language or data.synthetic or init or model.base_model:
        known = replace(known, license=None)
    return Card(
        replace(known, **{key: value for key, value in asdict(given).items() if value}),
        {label: text for label, text in facts.items() if text},
        {part: metrics[part] for part in PARTS if getattr(splits, part) and part not in unchecked},
    )


def publish(
    final: Normalizer, card: Card, metrics: Mapping[str, Any], tracking: Tracking, tracker: Tracker
) -> None:
    """Give the saved model its card, and W&B the final scores and, on request, the model."""
    tracker.summarize({FINAL: metrics})
    if not is_users_card(tracker.home / "model" / CARD):  # a replacement is made elsewhere
        write_card(tracker.folder / "model", final, card)
    if tracking.log_model:
        tracker.model(tracker.folder / "model")
