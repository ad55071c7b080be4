# SPDX-License-Identifier: GPL-3.0-or-later
"""3x3 convolution on (patch, row, column, channel) tensors, through the C core where it can."""

import ctypes
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from flashgrain_train.denoise import bridge

TILE = 4
_SPREAD = (
    torch.tensor([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
)
_POINTS_TO_TAPS = torch.einsum("yi,xj->ijxy", _SPREAD, _SPREAD).reshape(9, 36)


def reference(x: Tensor, taps: Tensor, bias: Tensor, add: Tensor | None) -> Tensor:
    """taps is (3, 3, inputs, outputs). The result has the type of x."""
    taps = taps.permute(3, 2, 0, 1).to(x.dtype, memory_format=torch.channels_last)
    y = F.conv2d(x.permute(0, 3, 1, 2), taps, bias.to(x.dtype), padding=1)
    y = y.permute(0, 2, 3, 1)
    return y if add is None else y + add


def _call(function: str, x: Tensor, outputs: int, *arguments: Tensor | None) -> None:
    shape = (ctypes.c_int * 5)(*x.shape, outputs)
    if not bridge.call(function, shape, x, *arguments):
        raise MemoryError


def _native(x: Tensor, taps: Tensor, bias: Tensor, add: Tensor | None) -> Tensor:
    y, points = torch.empty(*x.shape[:3], len(bias)), torch.empty(36, *taps.shape[2:])
    _call("bridge_convolve", x, len(bias), taps, points, bias, add, y)
    return y


class _Winograd(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, taps: Tensor, bias: Tensor, add: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, taps)
        return _native(x, taps, bias, add)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        x, taps = ctx.saved_tensors
        dy = gradients[0].contiguous()
        points = torch.zeros(36, *taps.shape[2:])
        _call("bridge_weight_gradient", x, dy.shape[-1], dy, points)
        dtaps = (_POINTS_TO_TAPS @ points.flatten(1)).view_as(taps)
        dx = None
        if ctx.needs_input_grad[0]:
            dx = _native(dy, taps.flip(0, 1).mT, torch.zeros(x.shape[-1]), None)
        return dx, dtaps, dy.flatten(0, 2).sum(0), dy if ctx.needs_input_grad[3] else None


def fastest(x: Tensor, taps: Tensor, bias: Tensor, add: Tensor | None) -> Tensor:
    if not x.is_cuda and x.shape[1] % TILE == 0 and x.shape[2] % TILE == 0:
        result: Tensor = _Winograd.apply(x, taps, bias, add)
        return result
    return reference(x, taps, bias, add)
