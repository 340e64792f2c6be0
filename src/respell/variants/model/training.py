"""From labels to a calibrated classifier: cross-validate, fit, and fine-tune on request."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import log_expit

from respell.runs.tracking import Tracker
from respell.variants.arrays import Floats, blocks
from respell.variants.features.measures import Features
from respell.variants.model.encoders import Encoder
from respell.variants.model.examples import Examples, word_disjoint_folds
from respell.variants.model.module import Batch, finetune, fit_frozen
from respell.variants.model.siamese import Inputs, Siamese
from respell.variants.progress import progress
from respell.variants.settings import ClassifierSettings

_FEWEST_TO_TUNE = 50
_FINETUNE_BATCH = 32
_CALIBRATION_PENALTY = 20


class Tuning(NamedTuple):
    penalty: float
    calibration: tuple[float, float] = (1.0, 0.0)
    """A slope and a shift for the logits."""
    log_loss: float | None = None
    """On held-out labels, as is `accuracy`; None when there were too few to cross-validate."""
    accuracy: float | None = None


def train(
    examples: Examples,
    features: Features,
    vectors: Floats,
    settings: ClassifierSettings,
    tuning: Tuning | None,
    tracker: Tracker | None = None,
) -> tuple[Siamese, Tuning]:
    """Without a `tuning` from an earlier round, cross-validation finds one."""
    described = features.describe(examples.pairs)
    keys = described.edit_keys[: None if settings.edits else 0]
    network = Siamese(vectors.mean(0), keys, settings.edits, described.prior.values())
    inputs = network.look_up(described, vectors)
    tuning = tuning or _cross_validate(network, inputs, examples, settings)
    fit_frozen(network, Batch(inputs, *_tensors(examples.targets, examples.weights)), tuning.penalty, tracker)
    if tracker and tuning.log_loss is not None:
        tracker.summarize({"classifier-valid": {"loss": tuning.log_loss, "accuracy": tuning.accuracy}})
    network.calibration = torch.tensor(tuning.calibration)
    return network, tuning


def train_encoder(
    network: Siamese,
    encoder: Encoder,
    examples: Examples,
    features: Features,
    tuning: Tuning,
    settings: ClassifierSettings,
    tracker: Tracker | None = None,
) -> Floats:
    """Fine-tune the encoder and the network together on the labelled pairs, and return the new vectors."""
    order = torch.randperm(int(examples.labelled.sum())).numpy()
    batches = [
        Batch(
            features.describe(examples.pairs[rows]), *_tensors(examples.targets[rows], examples.weights[rows])
        )
        for rows in (order[block] for block in blocks(len(order), _FINETUNE_BATCH))
    ]
    finetune(network, encoder, batches, tuning.penalty, settings, tracker)
    return encoder.embed()


def _tensors(targets: Floats, weights: Floats) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.from_numpy(targets), torch.from_numpy(weights)


def _cross_validate(
    network: Siamese, inputs: Inputs, examples: Examples, settings: ClassifierSettings
) -> Tuning:
    """Inferred pairs are held out too: the labelled ones alone were picked for being hard. Anchors never are."""
    folds = word_disjoint_folds(examples.pairs[~examples.anchors], settings.folds)
    last = 0, int(examples.anchors.sum())
    folds = [
        (np.pad(seen, last, constant_values=True), np.pad(held, last))
        for seen, held in folds
        if seen.any() and held.any()
    ]
    if sum(examples.labelled[held].sum() for _, held in folds) < _FEWEST_TO_TUNE:
        return Tuning(settings.penalties[0])
    rows = np.concatenate([np.flatnonzero(held) for _, held in folds])
    signs, weights = np.where(examples.targets[rows], 1, -1), examples.weights[rows]
    tunings, errors = [], []
    for penalty in progress(settings.penalties, "cross-validation"):
        parts = []
        for seen, held in folds:
            fit_frozen(network, Batch(inputs, *_tensors(examples.targets, examples.weights * seen)), penalty)
            parts.append(network(inputs).detach().numpy()[held])
        logits = np.concatenate(parts).astype(float)
        slope, shift = calibrate(logits, signs, weights)
        # Judged after scaling: on pairs picked for being hard, a timid model would always win.
        losses = -log_expit(signs * (slope * logits + shift)) * weights / weights.mean()
        accuracy = (signs * logits > 0)[examples.labelled[rows]].mean()
        calibration = (slope, shift) if settings.platt else (1.0, 0.0)
        tunings.append(Tuning(penalty, calibration, float(losses.mean()), float(accuracy)))
        errors.append(losses.std() / len(rows) ** 0.5)
    # The first penalty stays unless another beats it by two standard errors.
    margins = [0, *[2 * errors[0]] * (len(tunings) - 1)]
    return tunings[np.argmin(np.add([tuning.log_loss or 0 for tuning in tunings], margins))]


def calibrate(logits: Floats, signs: np.ndarray, weights: Floats) -> tuple[float, float]:
    """Platt scaling of held-out logits, held towards no change so that a few labels cannot upset it."""

    def loss(line: Floats) -> float:
        penalty = _CALIBRATION_PENALTY * ((line[0] - 1) ** 2 + line[1] ** 2) / 2
        return float(penalty - weights @ log_expit(signs * (line[0] * logits + line[1])))

    slope, shift = minimize(loss, [1.0, 0.0], bounds=[(0.2, 5), (-5, 5)]).x
    return float(slope), float(shift)
