# SPDX-License-Identifier: GPL-3.0-or-later
"""Scores a model on fixed scenes made from the held-out part of the training data."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from flashgrain_train.denoise import batches, degrade, optics, scenes
from flashgrain_train.denoise.images import Images

SCENES = 12


def white(sigma: float, rng: Generator, clean: Tensor) -> Tensor:
    return clean + optics.normal(rng, *clean.shape) * (sigma / 255)


def psnr(result: Tensor, target: Tensor) -> Tensor:
    """Of each packed patch."""
    return -10 * (result.clamp(-0.5, 0.5) - target).square().mean((1, 2, 3)).clamp(1e-6).log10()


class Validation:
    def __init__(self, images: Images) -> None:
        def simulated(noise: scenes.Noise, guided: bool) -> Callable[[Generator], scenes.Scene]:
            return partial(scenes.simulated_scene, images=images, noise=noise, guided=guided)

        makers: dict[str, Callable[[Generator], scenes.Scene]] = {
            "gauss25": simulated(partial(white, 25), True),
            "gauss50": simulated(partial(white, 50), True),
            "alone": simulated(partial(white, 50), False),
            "processed": simulated(degrade.processed, False),
            "real": partial(scenes.real_scene, images=images, guided=False),
            "clean": simulated(partial(white, 0), False),
        }
        self.sets = {
            name: [batches.packed(make(np.random.default_rng(i))) for i in range(SCENES)]
            for name, make in makers.items()
        }

    @torch.no_grad()
    def score(self, denoise: Callable[[Tensor], Tensor]) -> dict[str, float]:
        return {
            name: float(torch.cat([psnr(denoise(x[None]), y[None]) for x, y in pairs]).mean())
            for name, pairs in self.sets.items()
        }
