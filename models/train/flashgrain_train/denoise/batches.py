# SPDX-License-Identifier: GPL-3.0-or-later
"""Cuts training patches from a pool of scenes that is renewed a little at each step."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from flashgrain_train.denoise import model, optics, scenes, unet

POOL = 800
PATCH_CANDIDATES = 3
TURNS = 8


def packed(scene: scenes.Scene) -> tuple[Tensor, Tensor]:
    """The network's input and its target."""
    inputs = model.pack(scenes.features(scene.noisy, scene.flash)[None])
    return inputs[0], unet.fold(scene.clean.permute(1, 2, 0)[None] - 0.5)[0]


def turn(patches: Tensor, way: int) -> Tensor:
    """One of the eight turns and mirrorings, of packed patches."""
    split = patches.unflatten(3, (-1, 2, 2, 3))
    split = split.flip([1, 4] * (way & 1) + [2, 5] * (way >> 1 & 1))
    return (split.permute(0, 2, 1, 3, 5, 4, 6) if way & 4 else split).flatten(3).contiguous()


class Batches:
    """A step's batch depends on the seed and the step alone, so a run resumes exactly."""

    def __init__(
        self, seed: int, make: Callable[[Generator], scenes.Scene], reuse: int, pixels: int
    ) -> None:
        self.seed, self.make, self.reuse, self.pixels = seed, make, reuse, pixels
        self.pool: dict[int, tuple[Tensor, Tensor]] = {}

    def _scene(self, number: int) -> tuple[Tensor, Tensor]:
        if number not in self.pool:
            self.pool.pop(number - POOL, None)
            inputs, target = packed(self.make(np.random.default_rng([self.seed, 0, number])))
            self.pool[number] = inputs.half(), target.half()
        return self.pool[number]

    def at(self, step: int, side: int) -> tuple[Tensor, Tensor]:
        rng = np.random.default_rng([self.seed, 1, step])
        cells = side // 2
        patches = []
        self._scene(step // self.reuse + POOL - 1)
        for number in rng.choice(POOL, round(self.pixels / side**2), replace=False):
            parts = self._scene(step // self.reuse + int(number))
            corners = rng.integers(len(parts[0]) - cells + 1, size=(PATCH_CANDIDATES, 2))
            views = [parts[1][y : y + cells, x : x + cells, :3] for y, x in corners]
            y, x = corners[optics.favour_detail(rng, [view.permute(2, 0, 1) for view in views])]
            patches.append([part[y : y + cells, x : x + cells] for part in parts])
        inputs, targets = zip(*patches, strict=True)
        return turn(torch.stack(inputs), step).float(), turn(torch.stack(targets), step).float()
