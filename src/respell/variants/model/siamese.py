"""The pair classifier's network."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor, nn
from torch.nn import functional

from respell.variants.arrays import Floats
from respell.variants.candidates.pairs import unpack
from respell.variants.features.edits import BUCKETS
from respell.variants.features.measures import Described


class Inputs(NamedTuple):
    dense: Tensor
    """(pairs, measures + comparisons of the two vectors)"""
    edit_pair: Tensor
    """(edits,)"""
    edit_slots: Tensor
    """(edits, views): where each view's weight stands; 0 for one that training never saw."""


class Siamese(nn.Module):
    """One linear layer over a pair's measures, its edits, and its two vectors from the same encoder.

    The weights are offsets from a prior, so a few labels refine a model that already works.
    """

    prior: Tensor
    centre: Tensor
    slots: Tensor
    scale: Tensor
    calibration: Tensor
    edits: Tensor

    def __init__(self, centre: Floats, keys: np.ndarray, edits: bool, measures: Collection[float]) -> None:
        """`centre` is the mean vector, `keys` are the edit keys to learn weights for, `measures` the prior's."""
        super().__init__()
        prior = torch.zeros(len(measures) + 2 * len(centre) + 1)
        prior[: len(measures)] = torch.tensor(list(measures)) * edits
        known = np.bincount(keys.ravel(), minlength=BUCKETS) > 0
        known[0] = False
        size = len(prior) + 1 + int(known.sum())
        self.offsets = nn.Parameter(torch.zeros(size))
        self.register_buffer("prior", prior)
        self.register_buffer("centre", torch.tensor(centre, dtype=torch.float32))
        self.register_buffer("slots", torch.from_numpy(np.cumsum(known, dtype=np.int32) * known))
        self.register_buffer("edits", torch.tensor(edits))
        # Each offset's unit. The right units let the optimizer converge in few steps; zero freezes a weight.
        self.register_buffer("scale", torch.zeros(size))
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Siamese:
        measures = arrays["prior"][: -2 * len(arrays["centre"]) - 1]
        network = cls(arrays["centre"], np.flatnonzero(arrays["slots"]), bool(arrays["edits"]), measures)
        network.load_state_dict({name: torch.from_numpy(arrays[name]) for name in network.state_dict()})
        return network

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: value.numpy() for name, value in self.state_dict().items()}

    def compare(self, described: Described, first: Tensor, second: Tensor) -> Inputs:
        """`first` and `second` are (pairs, dimension); swapping them changes nothing."""
        first, second = (functional.normalize(side - self.centre) for side in (first, second))
        product = first * second
        measures = torch.from_numpy(described.measures)
        if not self.edits:
            measures = measures * torch.tensor([name == "bias" for name in described.prior])
        dense = torch.cat(
            [measures, 4 * product.sum(1, keepdim=True) - 3, product, (first - second).abs()], 1
        )
        slots = torch.from_numpy(self.slots.numpy()[described.edit_keys])
        return Inputs(dense, torch.from_numpy(described.edit_pair), slots)

    def look_up(self, described: Described, vectors: Floats) -> Inputs:
        """`compare` for a frozen encoder."""
        return self.compare(described, *(torch.from_numpy(vectors[side]) for side in unpack(described.pairs)))

    def weights(self) -> Tensor:
        return self.offsets * self.scale

    def forward(self, inputs: Inputs) -> Tensor:
        """Logits before calibration: (pairs,)."""
        dense, edits = self.weights().tensor_split([len(self.prior)])
        costs = edits.index_select(0, inputs.edit_slots.ravel()).view(inputs.edit_slots.shape).sum(1)
        return (inputs.dense @ (self.prior + dense)).index_add(0, inputs.edit_pair, costs)

    @torch.no_grad()
    def logits(self, described: Described, vectors: Floats) -> Floats:
        """After calibration."""
        slope, shift = self.calibration
        return (slope * self(self.look_up(described, vectors)) + shift).numpy()

    def probabilities(self, described: Described, vectors: Floats) -> Floats:
        return expit(self.logits(described, vectors))
