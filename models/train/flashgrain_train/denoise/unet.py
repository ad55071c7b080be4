# SPDX-License-Identifier: GPL-3.0-or-later
"""The U-Net, on (patch, row, column, channel) tensors at half the image's size."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from flashgrain_train.denoise.products import gate

Convolve = Callable[[Tensor, Tensor, Tensor, Tensor | None], Tensor]

WHITENING_FLOOR = 0.12


class Shape(NamedTuple):
    """For each level from the finest: its width, and its blocks on the way down and up."""

    widths: tuple[int, ...]
    encoder: tuple[int, ...]
    decoder: tuple[int, ...]


def fold(x: Tensor) -> Tensor:
    """Moves each 2x2 group of pixels into the channels of one."""
    return x.unflatten(2, (-1, 2)).unflatten(1, (-1, 2)).transpose(2, 3).flatten(3)


def unfold(x: Tensor) -> Tensor:
    return x.unflatten(3, (2, 2, -1)).transpose(2, 3).flatten(3, 4).flatten(1, 2)


class Layer(nn.Module):
    def __init__(self, side: int, inputs: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(
            torch.randn(side, side, inputs, outputs) * gain / (side * inputs**0.5)
        )
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        """Of a 1x1 layer."""
        bias, weight = self.bias.to(x.dtype), self.weight[0, 0].to(x.dtype)
        return torch.addmm(bias, x.flatten(0, 2), weight).unflatten(0, x.shape[:3])


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = Layer(3, width, width, 1.2)
        self.second = Layer(3, width, width, 0.4)

    def forward(self, x: Tensor, convolve: Convolve) -> Tensor:
        hidden = gate(x, convolve(x, self.first.weight, self.first.bias, None))
        return convolve(hidden, self.second.weight, self.second.bias, x)


class UNet(nn.Module):
    whitening: Tensor

    def __init__(self, inputs: int, outputs: int, shape: Shape) -> None:
        super().__init__()
        widths = shape.widths

        def levels(counts: tuple[int, ...]) -> nn.ModuleList:
            return nn.ModuleList(
                nn.ModuleList(Block(width) for _ in range(count))
                for width, count in zip(widths, counts, strict=False)
            )

        self.register_buffer("whitening", torch.eye(inputs))
        self.stem = Layer(3, inputs, widths[0], 1)
        self.encoder = levels(shape.encoder)
        self.down = nn.ModuleList(Layer(1, 4 * a, b, 1) for a, b in pairwise(widths))
        self.up = nn.ModuleList(Layer(1, b, 4 * a, 0.5) for a, b in pairwise(widths))
        self.decoder = levels(shape.decoder)
        self.head = Layer(3, widths[0], outputs, 0)

    def whiten(self, samples: Tensor, keep_function: bool = False) -> None:
        """Fine detail is faint beside brightness, and is learned late unless it is lifted."""
        taps = self.stem_taps().detach()
        rows = samples.flatten(0, -2)
        powers, axes = torch.linalg.eigh(rows.T @ rows / len(rows))
        gains = (powers + WHITENING_FLOOR**2).rsqrt()
        self.whitening.copy_(axes * gains @ axes.T * (0.8 / (gains**2 * powers).mean().sqrt()))
        if keep_function:
            self.stem.weight.data = self.whitening.inverse() @ taps

    def stem_taps(self) -> Tensor:
        return self.whitening @ self.stem.weight

    def _level(self, x: Tensor, level: int, convolve: Convolve) -> Tensor:
        for block in self.encoder[level].children():
            x = block(x, convolve)
        if level < len(self.down):
            deeper = self._level(self.down[level](fold(x)), level + 1, convolve)
            x = x + unfold(self.up[level](deeper))
            for block in self.decoder[level].children():
                x = block(x, convolve)
        return x

    def forward(self, x: Tensor, convolve: Convolve) -> Tensor:
        x = self._level(convolve(x, self.stem_taps(), self.stem.bias, None), 0, convolve)
        return convolve(x, self.head.weight, self.head.bias, None)
