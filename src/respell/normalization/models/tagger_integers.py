"""The tagger's networks with 8-bit products. An LSTM's states lie between -1 and 1, so one scale fits them all."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from respell.normalization.models.integers import LEVELS, ZERO, IntegerLinear

STEP = 1 / LEVELS


class Direction:
    """One direction of an LSTM layer. It reads the states of `depth` layers, whose sum is its input.

    The first layer reads rows of `embeddings`, and looks their share of the gates up in a table.
    """

    def __init__(self, layer: nn.LSTM, backward: bool, depth: int, embeddings: Tensor) -> None:
        self.backward, self.width = backward, layer.hidden_size
        # tanh(x) is 2 sigmoid(2 x) - 1, so one call of the quicker function serves all four gates.
        factors = torch.tensor([1.0, 1.0, 2.0, 1.0]).repeat_interleave(self.width)
        *weights, input_bias, state_bias = layer.all_weights[backward]
        of_input, of_state = (weight * factors[:, None] for weight in weights)
        bias = (input_bias + state_bias) * factors
        self.table = None if depth else embeddings @ of_input.T
        self.linear = IntegerLinear(torch.cat([*[of_input] * depth, of_state], 1), bias, STEP)

    def gates(self, input: Tensor, state: Tensor) -> Tensor:
        if self.table is None:
            return self.linear.forward(torch.cat([input, state], 1)).sigmoid_()
        return self.linear.forward(state).add_(self.table.index_select(0, input)).sigmoid_()

    def run(self, inputs: Tensor, states: Tensor, batch_sizes: list[int]) -> None:
        """Write [positions, width] states. They and the inputs are laid out as in a `PackedSequence`."""
        cells = torch.zeros(batch_sizes[0], self.width)  # twice the LSTM's own
        latest = torch.full_like(cells, ZERO, dtype=torch.uint8)
        half, middle = torch.tensor(0.5), torch.tensor(ZERO + 0.5)
        steps = list(zip(batch_sizes, inputs.split(batch_sizes), states.split(batch_sizes), strict=True))
        for rows, stretch in groupby(reversed(steps) if self.backward else steps, itemgetter(0)):
            cell, state = cells[:rows], latest[:rows]
            for _, input, output in stretch:
                admit, keep, new, show = self.gates(input, state).chunk(4, 1)
                cell.mul_(keep).addcmul_(admit, new.sub_(half), value=4)
                shown = torch.addcmul(middle, show, cell.sigmoid().sub_(half), value=2 * LEVELS)
                output.copy_(state.copy_(shown.short()))  # three times as fast as from floats


class IntegerEnsemble:
    """All members of a tagger. `output` turns the states that `read` gives into their mean logits."""

    def __init__(self, members: Sequence[Any], features: Tensor) -> None:
        self.characters = len(features)
        self.members = [self._layers(member, features) for member in members]
        weight = torch.cat([member.output.weight.repeat(1, len(member.layers)) for member in members], 1)
        bias = torch.stack([member.output.bias for member in members]).mean(0)
        self.output = IntegerLinear(weight / len(members), bias, STEP)

    @staticmethod
    def _layers(member: Any, features: Tensor) -> list[list[Direction]]:
        embeddings = (member.tags.weight[:, None] + member.features(features).sum(1)).flatten(0, 1)
        return [
            [Direction(layer, backward, depth, embeddings) for backward in (False, True)]
            for depth, layer in enumerate(member.layers)
        ]

    @torch.inference_mode()
    def read(self, source: Tensor, lengths: list[int], tag: int) -> tuple[Tensor, Tensor]:
        """The states of [batch, length] characters, one in each row, and [batch, length] indices of those rows.

        Each row of characters ends at its length, the longest first.
        """
        characters, sizes, *_ = pack_padded_sequence(
            source + tag * self.characters, lengths, batch_first=True
        )
        shape = len(self.members), len(self.members[0]), 2, self.members[0][0][0].width
        states = torch.empty(len(characters), *shape, dtype=torch.uint8)
        for layers, own in zip(self.members, states.unbind(1), strict=True):
            for depth, directions in enumerate(layers):
                inputs = own[:, :depth].flatten(1) if depth else characters
                for direction, written in zip(directions, own[:, depth].unbind(1), strict=True):
                    direction.run(inputs, written, sizes.tolist())
        return states.flatten(1), sizes.cumsum(0) - sizes + torch.arange(len(source))[:, None]
