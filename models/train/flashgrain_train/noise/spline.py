# SPDX-License-Identifier: GPL-3.0-or-later
"""The rising curve that takes one channel's unit Gaussian to its noise."""

from dataclasses import dataclass

import torch
from torch import Tensor

KNOTS = 6
FIRST_KNOT = -2.5  # the others follow one apart


@dataclass(frozen=True)
class Spline:
    """Its slope is linear between the knots and constant beyond. slopes has them as last axis."""

    median: Tensor
    slopes: Tensor

    def __call__(self, score: Tensor) -> Tensor:
        return self.median + self._rise(score) - self._rise(torch.zeros(()))

    def _rise(self, score: Tensor) -> Tensor:
        """The curve's height above the first knot."""
        past = score[..., None] - FIRST_KNOT - torch.arange(KNOTS - 1)
        inside = past.clamp(0, 1)
        bends = (self.slopes.diff() * inside * (past - inside / 2)).sum(-1)
        return self.slopes[..., 0] * (score - FIRST_KNOT) + bends

    def inverse(self, noise: Tensor) -> tuple[Tensor, Tensor]:
        """The Gaussian score of the noise, and the curve's slope there."""
        rise = (noise - self.median + self._rise(torch.zeros(())))[..., None]
        steps = (self.slopes[..., 1:] + self.slopes[..., :-1]) / 2
        heights = torch.nn.functional.pad(steps.cumsum(-1), (1, 0))
        knot = (rise >= heights[..., 1:]).sum(-1, keepdim=True)
        left = rise - heights.gather(-1, knot)
        start = self.slopes.gather(-1, knot)
        bend = torch.nn.functional.pad(self.slopes.diff(), (0, 1)).gather(-1, knot) * (left > 0)
        slope = (start**2 + 2 * bend * left).clamp_min(1e-16).sqrt()
        return (FIRST_KNOT + knot + 2 * left / (start + slope))[..., 0], slope[..., 0]

    def code_interval(self, clean: Tensor, code: Tensor) -> tuple[Tensor, Tensor]:
        """The scores that round to an 8-bit code. Black and white own their whole tails."""
        low, high = (self.inverse((code + side) / 255 - clean)[0] for side in (-0.5, 0.5))
        return low.masked_fill(code == 0, -30), high.masked_fill(code == 255, 30)


def gaussian_mass(low: Tensor, high: Tensor) -> Tensor:
    """A unit Gaussian's probability of the interval, taken on the side where floats keep it."""
    side = torch.where(low + high > 0, 1.0, -1.0) / 2**0.5
    return (torch.erfc(side * low) - torch.erfc(side * high)).abs() / 2
