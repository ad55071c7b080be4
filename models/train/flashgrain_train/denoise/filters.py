# SPDX-License-Identifier: GPL-3.0-or-later
"""The two filters whose weights the network predicts: through products.c, and as plain PyTorch.

Planes are (patch, channel, row, column) at half size, and zero past their edges.
"""

from itertools import product

import torch
import torch.nn.functional as F
from torch import Tensor

from flashgrain_train.denoise.products import Term, filtered

NEIGHBOURS = list(product((-1, 0, 1), repeat=2))
# Half of a 5x5 kernel that is symmetric about its centre.
LUMA_TAPS = [(y, x) for y in range(3) for x in range(-2, 3) if (y, x) > (0, 0)]

_LUMA_TERMS = [
    Term(2 * row + column, tap, 2 * (y % 2) + x % 2, y // 2, x // 2)
    for row, column in product(range(2), repeat=2)
    for tap, (down, right) in enumerate(LUMA_TAPS)
    for y, x in ((row + down, column + right), (row - down, column - right))
]


def _shifted(planes: Tensor, down: int, right: int) -> Tensor:
    return F.pad(planes, [-right, right, -down, down])


def reference_neighbours(planes: Tensor, weights: Tensor, dilation: int) -> Tensor:
    total = torch.zeros_like(planes)
    for (y, x), weight in zip(NEIGHBOURS, weights.split(1, 1), strict=True):
        total = total + weight * _shifted(planes, y * dilation, x * dilation)
    return total


def reference_luma(luma: Tensor, weights: Tensor) -> Tensor:
    full, total = F.pixel_shuffle(luma, 2), torch.zeros_like(luma)
    for (y, x), weight in zip(LUMA_TAPS, weights.split(1, 1), strict=True):
        total = total + weight * F.pixel_unshuffle(_shifted(full, y, x) + _shifted(full, -y, -x), 2)
    return total


def sum_neighbours(planes: Tensor, weights: Tensor, dilation: int) -> Tensor:
    """Every plane through the same 3x3 weights."""
    if planes.is_cuda:
        return reference_neighbours(planes, weights, dilation)
    terms = [
        Term(plane, tap, plane, y * dilation, x * dilation)
        for plane in range(planes.shape[1])
        for tap, (y, x) in enumerate(NEIGHBOURS)
    ]
    return filtered(planes, weights, terms)


def filter_luma(luma: Tensor, weights: Tensor) -> Tensor:
    """The four planes are 2x2 pixels, which share their weights."""
    return reference_luma(luma, weights) if luma.is_cuda else filtered(luma, weights, _LUMA_TERMS)
