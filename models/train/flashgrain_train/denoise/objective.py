# SPDX-License-Identifier: GPL-3.0-or-later
"""The denoiser's loss, and its gradients."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

Batch = tuple[Tensor, Tensor]
Gradients = list[Tensor]

# A shift of a whole patch's colour shows more than its share of the error. Weighing it more
# makes the gradient noisy, so the weight rises only as the last steps get short.
CAST_WEIGHT, CAST_SHARE = 7, 0.18
CAST_CELLS = 32
LONGEST_GRADIENT = 3


def cast_weight(share_done: float) -> float:
    return CAST_WEIGHT * max(0, 1 - (1 - share_done) / CAST_SHARE)


def loss(inputs: Tensor, result: Tensor, target: Tensor, cast_weight: float | Tensor) -> Tensor:
    """Each patch's error against what is usual at its noise level, in 8-bit codes."""
    noise = 255 * (inputs[..., :12] - target).square().mean((1, 2, 3)).sqrt()
    patches, cells = result.shape[:2]
    across = max(1, cells // CAST_CELLS)
    squares = (result - target).view(patches, across, cells // across, across, -1, 4, 3)
    cast = squares.mean((2, 4, 5)).square().mean((1, 2, 3))
    error = 255**2 * ((result - target).square().mean((1, 2, 3)) + cast_weight * cast)
    return (error / (8 + 0.65 * noise) + 0.05).sqrt().mean()


def gradients(network: nn.Module, batch: Batch, cast_weight: float = 0) -> tuple[float, Gradients]:
    """The loss, and its gradients. They are zero where they are not finite."""
    inputs, target = batch
    value = loss(inputs, network(inputs), target, cast_weight)
    parts = torch.autograd.grad(value, list(network.parameters()))
    length = float(nn.utils.get_total_norm(parts, foreach=True))
    scale = LONGEST_GRADIENT / max(length, LONGEST_GRADIENT)
    return value.item(), [
        part * scale if math.isfinite(length) else torch.zeros_like(part) for part in parts
    ]


def set_gradients(network: nn.Module, of_batches: Sequence[Gradients]) -> None:
    for weight, *parts in zip(network.parameters(), *of_batches, strict=True):
        weight.grad = torch.stack(parts).mean(0)
