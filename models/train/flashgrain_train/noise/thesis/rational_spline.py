# SPDX-License-Identifier: GPL-3.0-or-later
"""The monotonic rational-quadratic spline of Durkan et al., "Neural Spline Flows" (2019)."""

import torch
from torch import Tensor

BINS = 4
BOUND = 4.0  # beyond it the spline is the identity
PARAMETERS = 3 * BINS - 1


def knots(logits: Tensor) -> Tensor:
    shares = 0.99 * logits.softmax(1) + 0.01 / BINS
    return BOUND * (2 * torch.cat([torch.zeros_like(shares[:, :1]), shares.cumsum(1)], 1) - 1)


def rational_spline(
    value: Tensor, shape: Tensor, factor: Tensor, inverse: bool
) -> tuple[Tensor, Tensor]:
    """The mapped value, and the forward map's log slope there.

    shape has PARAMETERS along axis 1. factor scales those for the bins' widths and heights.
    """
    widths, heights, log_slopes = shape.split(BINS, 1)
    xs, ys = knots(widths * factor), knots(heights * factor)
    end = torch.ones_like(log_slopes[:, :1])
    slopes = torch.cat([end, log_slopes.exp(), end], 1)
    inside = value.clamp(-BOUND, BOUND)[:, None]
    index = (inside >= (ys if inverse else xs)[:, 1:-1]).sum(1, keepdim=True)
    (x0, x1), (y0, y1), (d0, d1) = (
        (points.gather(1, index), points.gather(1, index + 1)) for points in (xs, ys, slopes)
    )
    mean = (y1 - y0) / (x1 - x0)
    bend = d0 + d1 - 2 * mean
    if inverse:
        share = (inside - y0) / (y1 - y0)
        a, b, c = mean - d0 + share * bend, d0 - share * bend, share * mean
        t = 2 * c / (b + (b * b + 4 * a * c).clamp_min(0).sqrt())
    else:
        t = (inside - x0) / (x1 - x0)
    middle = t * (1 - t)
    divisor = mean + bend * middle
    rise = (mean * t * t + d0 * middle) / divisor
    mapped = torch.lerp(x0, x1, t) if inverse else torch.lerp(y0, y1, rise)
    slope = (mean / divisor).square() * (d1 * t * t + 2 * mean * middle + d0 * (1 - t).square())
    return value + (mapped - inside)[:, 0], slope.log()[:, 0]
