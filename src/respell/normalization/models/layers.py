"""Layers that more than one model can use."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Dropout(nn.Dropout):
    """Dropout that takes eight mask entries from each random number: drawing them is what costs on a CPU."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or self.p == 0 or input.device.type != "cpu":
            return functional.dropout(input, self.p, self.training)
        dropped = min(round(256 * self.p), 255)
        noise = torch.empty(-(-input.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
        kept = noise.view(torch.uint8)[: input.numel()].view(input.shape).ge_(dropped)
        return input * kept.to(input.dtype).mul_(256 / (256 - dropped))


def tied_weights(module: nn.Module) -> dict[str, str]:
    """For each further name of a shared parameter, its first name."""
    first = {weights: name for name, weights in module.named_parameters()}
    named = module.named_parameters(remove_duplicate=False)
    return {name: first[weights] for name, weights in named if name != first[weights]}
