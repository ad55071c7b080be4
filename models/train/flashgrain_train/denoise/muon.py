# SPDX-License-Identifier: GPL-3.0-or-later
"""Muon (Jordan et al., 2024) for the weights, and Adam for the biases."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

MUON_RATE = 0.0018
ADAM_RATE = 0.0008
DECAY = 0.03
MOMENTUM = 0.95


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Four Newton-Schulz steps, on a batch of tall matrices."""
    gram = matrices.mT @ matrices
    bound = (gram @ gram).norm(dim=(1, 2), keepdim=True).sqrt() + 1e-30
    gram = gram / bound
    identity = torch.eye(gram.shape[1], device=gram.device)
    total = identity * bound.rsqrt()
    # The steps are polynomials in the small Gram matrix, so the tall one is multiplied once.
    for _ in range(4):
        step = torch.baddbmm(3.4445 * identity - 4.775 * gram, gram, gram, alpha=2.0315)
        total, gram = total @ step, step @ gram @ step
    return matrices @ total


class Optimiser:
    def __init__(self, model: nn.Module) -> None:
        self.groups: dict[torch.Size, list[Tensor]] = {}
        others = []
        for parameter in model.parameters():
            if parameter.dim() == 4:
                self.groups.setdefault(parameter.shape, []).append(parameter)
            else:
                others.append(parameter)
        self.momenta = [
            torch.zeros_like(torch.stack(group).detach()) for group in self.groups.values()
        ]
        rate = torch.tensor(ADAM_RATE, device=others[0].device)
        self.adam = torch.optim.AdamW(
            others, rate, (0.9, 0.99), weight_decay=0, capturable=rate.is_cuda, fused=True
        )

    def _update_biases(self, pace: Tensor) -> None:
        self.adam.param_groups[0]["lr"].copy_(ADAM_RATE * pace)
        self.adam.step()

    @staticmethod
    @torch.no_grad()
    def _update_weights(group: list[Tensor], momentum: Tensor, pace: Tensor) -> None:
        gradients = torch.stack([weight.grad for weight in group if weight.grad is not None])
        momentum.lerp_(gradients, 1 - MOMENTUM)
        ahead = gradients.lerp_(momentum, MOMENTUM).flatten(1, 3)
        ahead /= ahead.norm(dim=(1, 2), keepdim=True) + 1e-30
        tall = ahead.shape[1] >= ahead.shape[2]
        updates = _orthogonalise(ahead) if tall else _orthogonalise(ahead.mT).mT
        changes = MUON_RATE * pace * (updates.reshape_as(momentum) + DECAY * torch.stack(group))
        for weight, change in zip(group, changes, strict=True):
            weight.sub_(change)

    def updates(self, pace: Tensor) -> list[Callable[[], None]]:
        """The parts of a step, which may run at the same time."""
        pairs = zip(self.groups.values(), self.momenta, strict=True)
        weights = (partial(self._update_weights, *pair, pace) for pair in pairs)
        return [*weights, partial(self._update_biases, pace)]

    def step(self, pace: float) -> None:
        for update in self.updates(torch.tensor(pace)):
            update()

    def state_dict(self) -> dict[str, Any]:
        return {"momenta": self.momenta, "adam": self.adam.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.momenta = state["momenta"]
        self.adam.load_state_dict(state["adam"])
