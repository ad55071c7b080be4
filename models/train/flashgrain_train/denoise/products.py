# SPDX-License-Identifier: GPL-3.0-or-later
"""The gate, sums of shifted planes and transposing, with their gradients from products.c."""

import ctypes
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from flashgrain_train.denoise import bridge

GATE_SLOPE = 2 / 3


class Term(NamedTuple):
    """One plane of the result gains a plane of weights times a shifted plane of the input."""

    out: int
    weight: int
    source: int
    down: int
    right: int


def reference_gate(x: Tensor, z: Tensor) -> Tensor:
    """z decides how much of itself passes, and how much of the block's input x, with what sign."""
    return z / 2 + (x + z / 2) * F.hardtanh(GATE_SLOPE * z)


class _Gate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, z: Tensor) -> Tensor:
        ctx.save_for_backward(x, z)
        out = torch.empty(z.shape)
        bridge.call("bridge_gate", ctypes.c_size_t(z.numel()), x, z, out)
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, ...]:
        dx, dz = (torch.empty(each.shape) for each in ctx.saved_tensors)
        count = ctypes.c_size_t(dz.numel())
        bridge.call("bridge_gate_gradient", count, *ctx.saved_tensors, gradients[0], dx, dz)
        return dx, dz


class _Filter(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, planes: Tensor, weights: Tensor, terms: list[Term]) -> Tensor:
        patches, sources, *size = planes.shape
        out = torch.zeros(patches, max(terms).out + 1, *size)
        counts = out.shape[1], weights.shape[1], sources, len(terms)
        ctx.shape = (ctypes.c_int * 7)(patches, *size, *counts)
        ctx.inputs = torch.tensor(terms, dtype=torch.int32), planes, weights.contiguous()
        bridge.call("bridge_filter", ctx.shape, *ctx.inputs, out)
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        dplanes, dweights = (torch.zeros(each.shape) for each in ctx.inputs[1:])
        bridge.call(
            "bridge_filter_gradient", ctx.shape, *ctx.inputs, gradients[0], dplanes, dweights
        )
        return dplanes, dweights, None


class _Transpose(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, matrices: Tensor) -> Tensor:
        out = torch.empty(matrices.mT.shape)
        bridge.call("bridge_transpose", (ctypes.c_size_t * 3)(*matrices.shape), matrices, out)
        return out

    @staticmethod
    def backward(_: Any, *gradients: Tensor) -> Tensor:
        return _Transpose.forward(None, gradients[0])


def as_planes(x: Tensor) -> Tensor:
    """(patch, row, column, channel) -> (patch, channel, row, column)."""
    matrices = x.flatten(1, 2)
    planes: Tensor = matrices.mT.contiguous() if x.is_cuda else _Transpose.apply(matrices)
    return planes.unflatten(2, x.shape[1:3])


def gate(x: Tensor, z: Tensor) -> Tensor:
    result: Tensor = reference_gate(x, z) if x.is_cuda else _Gate.apply(x, z)
    return result


def filtered(planes: Tensor, weights: Tensor, terms: list[Term]) -> Tensor:
    """On the CPU only. The planes are zero past their edges."""
    result: Tensor = _Filter.apply(planes, weights, terms)
    return result
