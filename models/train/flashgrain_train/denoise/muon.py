# SPDX-License-Identifier: GPL-3.0-or-later
"""Muon (Jordan et al., 2024) on whitened gradients for the weights, and Adam for the biases."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

MUON_RATE = 0.0028
ADAM_RATE = 0.0008
DECAY = 0.03
MOMENTUM = 0.95
STEPS_PER_SAMPLE = 6
FIRST_WHITENING, SAMPLES_PER_WHITENING, REMEMBERED_SAMPLES = 16, 64, 100
WHITENING_FLOOR = 1e-3


def _unit(matrices: Tensor) -> Tensor:
    result: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-30)
    return result


def _orthogonaliser(gram: Tensor) -> Tensor:
    """What four Newton-Schulz steps multiply matrices by, given their Gram matrices."""
    bound = (gram @ gram).norm(dim=(1, 2), keepdim=True).sqrt() + 1e-30
    gram = gram / bound
    identity = torch.eye(gram.shape[1], device=gram.device)
    total = identity * bound.rsqrt()
    for _ in range(4):
        step = torch.baddbmm(3.4445 * identity - 4.775 * gram, gram, gram, alpha=2.0315)
        total, gram = total @ step, step @ gram @ step
    return total


class _Group:
    """Weights of one shape, as matrices with a row for each tap and input.

    Neighbouring taps see nearly the same values, so a few rows' combinations hold nearly all of
    a gradient. Muon evens out the columns alone. Whitening lets the other combinations learn.
    """

    def __init__(self, weights: list[Tensor]) -> None:
        self.weights = weights
        self.momentum = torch.zeros_like(torch.stack(weights).detach()).flatten(1, 3)
        identity = torch.eye(self.momentum.shape[1], device=self.momentum.device)
        self.whitening = identity.repeat(len(weights), 1, 1)
        self.covariance = torch.zeros_like(self.whitening)

    def state(self) -> list[Tensor]:
        return [self.momentum, self.whitening, self.covariance]

    def _gradients(self) -> Tensor:
        gradients = [weight.grad for weight in self.weights if weight.grad is not None]
        return torch.stack(gradients).flatten(1, 3)

    def sample(self, share: float) -> None:
        unit = _unit(self._gradients())
        self.covariance.baddbmm_(unit, unit.mT, beta=1 - share, alpha=share * unit.shape[1])

    def renew_whitening(self) -> None:
        powers, axes = torch.linalg.eigh(self.covariance)
        self.whitening.copy_(axes * (powers.relu() + WHITENING_FLOOR).rsqrt()[:, None] @ axes.mT)

    @torch.no_grad()
    def update(self, pace: Tensor) -> None:
        gradients = self._gradients()
        self.momentum.lerp_(gradients, 1 - MOMENTUM)
        ahead = _unit(gradients.lerp_(self.momentum, MOMENTUM))
        whitened = self.whitening @ ahead
        # The steps are a polynomial, so they can be taken on the smaller of the two products.
        if ahead.shape[1] >= ahead.shape[2]:
            updates = _unit(whitened @ _orthogonaliser(ahead.mT @ whitened))
        else:
            updates = _unit(_orthogonaliser(whitened @ ahead.mT) @ whitened)
        for weight, update in zip(self.weights, updates * min(ahead.shape[1:]) ** 0.5, strict=True):
            weight.sub_(MUON_RATE * pace * (update.view_as(weight) + DECAY * weight))


class Optimiser:
    def __init__(self, model: nn.Module) -> None:
        by_shape: dict[torch.Size, list[Tensor]] = {}
        others = []
        for parameter in model.parameters():
            if parameter.dim() == 4:
                by_shape.setdefault(parameter.shape, []).append(parameter)
            else:
                others.append(parameter)
        self.groups = [_Group(weights) for weights in by_shape.values()]
        self.steps = self.samples = 0
        rate = torch.tensor(ADAM_RATE, device=others[0].device)
        self.adam = torch.optim.AdamW(
            others, rate, (0.9, 0.99), weight_decay=0, capturable=rate.is_cuda, fused=True
        )

    def _update_biases(self, pace: Tensor) -> None:
        self.adam.param_groups[0]["lr"].copy_(ADAM_RATE * pace)
        self.adam.step()

    def updates(self, pace: Tensor) -> list[Callable[[], None]]:
        """The parts of a step, which may run at the same time."""
        weights = (partial(group.update, pace) for group in self.groups)
        return [*weights, partial(self._update_biases, pace)]

    def sample_gradients(self) -> None:
        self.samples += 1
        for group in self.groups:
            group.sample(1 / min(self.samples, REMEMBERED_SAMPLES))
            if self.samples % SAMPLES_PER_WHITENING == FIRST_WHITENING:
                group.renew_whitening()

    def step(self, pace: float) -> None:
        for update in self.updates(torch.tensor(pace)):
            update()
        self.steps += 1
        if self.steps % STEPS_PER_SAMPLE == 0:
            self.sample_gradients()

    def state_dict(self) -> dict[str, Any]:
        return {
            "groups": [group.state() for group in self.groups],
            "counts": (self.steps, self.samples),
            "adam": self.adam.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for group, saved in zip(self.groups, state["groups"], strict=True):
            for tensor, value in zip(group.state(), saved, strict=True):
                tensor.copy_(value)
        self.steps, self.samples = state["counts"]
        self.adam.load_state_dict(state["adam"])
