"""Step 5: train the pair classifier, and keep it."""

import logging
from pathlib import Path

from respell.runs.tracking import Tracker
from respell.text.files import write_json
from respell.variants.active.cycle import LearningCycle
from respell.variants.arrays import Floats, load_arrays, save_arrays
from respell.variants.labels.constraints import Constraints
from respell.variants.model.prediction import Model
from respell.variants.model.siamese import Siamese
from respell.variants.workspace.files import CLASSIFIER, TUNING

log = logging.getLogger(__name__)


def train_classifier(folder: Path, cycle: LearningCycle, constraints: Constraints, tracker: Tracker) -> None:
    model = cycle.train(constraints, tracker=tracker)
    arrays = model.network.arrays() if model else {}
    if model and cycle.settings.classifier.finetune:
        arrays["vectors"] = model.vectors
    save_arrays(folder / CLASSIFIER, arrays)
    tuning = cycle.tuning
    write_json(folder / TUNING, tuning._asdict() if tuning else None)
    if not tuning:
        log.info("classifier: not trained yet, so the corpus's own alternations decide")
    elif tuning.accuracy is not None:
        log.info(f"classifier: penalty {tuning.penalty:g}; right on {tuning.accuracy:.0%} of held-out labels")


def load_classifier(folder: Path, frozen_vectors: Floats) -> Model | None:
    arrays = load_arrays(folder / CLASSIFIER)
    return Model(Siamese.from_arrays(arrays), arrays.get("vectors", frozen_vectors)) if arrays else None
