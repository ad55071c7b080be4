# SPDX-License-Identifier: GPL-3.0-or-later
"""Scores a model on fixed scenes made from the held-out part of the training data."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from flashgrain_train.denoise import batches, optics, scenes
from flashgrain_train.denoise.images import Images

SCENES = 16


def white(sigma: float, rng: Generator, clean: Tensor) -> Tensor:
    return clean + optics.normal(rng, *clean.shape) * (sigma / 255)


def psnr(result: Tensor, target: Tensor) -> Tensor:
    """Of each packed patch."""
    error = result.clamp(-0.5, 0.5) - target.clamp(-0.5, 0.5)
    return -10 * error.square().mean((1, 2, 3)).clamp(1e-6).log10()


class Validation:
    def __init__(self, images: Images, guided: bool) -> None:
        simulated = partial(scenes.simulated_scene, images=images, guided=guided)
        makers: dict[str, Callable[[Generator], scenes.Scene]] = {
            **{
                f"gauss{sigma}": partial(simulated, kind="gaussian", noise=partial(white, sigma))
                for sigma in (25, 50, 75)
            },
            **{kind: partial(simulated, kind=kind) for kind in ("processed", "raw", "none")},
            "real": partial(scenes.real_scene, images=images, guided=guided),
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
