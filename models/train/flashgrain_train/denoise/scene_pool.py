# SPDX-License-Identifier: GPL-3.0-or-later
"""Scenes for a GPU, which learns from them many times faster than other processes make them."""

import itertools
import mmap
import multiprocessing
import time
from collections.abc import Callable

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from flashgrain_train.denoise import batches, scenes
from flashgrain_train.denoise.images import SCENE

CELLS = SCENE // 2
TARGETS = 12
SLOTS_PER_MAKER = 192


def _shared(dtype: torch.dtype, *shape: int) -> Tensor:
    """Anonymous memory, since /dev/shm is often small."""
    memory = mmap.mmap(-1, dtype.itemsize * int(np.prod(shape)))
    return torch.frombuffer(memory, dtype=dtype).view(shape)


class Maker:
    """A process that fills a ring of scenes, each with its inputs and then its target."""

    def __init__(
        self, seed: list[int], make: Callable[[Generator], scenes.Scene], channels: int
    ) -> None:
        self.ring = _shared(torch.half, SLOTS_PER_MAKER, CELLS, CELLS, channels)
        self.made, self.taken = _shared(torch.long, 2)
        fork = multiprocessing.get_context("fork")
        self.process = fork.Process(target=self._work, args=(seed, make), daemon=True)
        self.process.start()

    def _work(self, seed: list[int], make: Callable[[Generator], scenes.Scene]) -> None:
        for number in itertools.count():
            scene = torch.cat(batches.packed(make(np.random.default_rng([*seed, number]))), 2)
            while number - self.taken >= len(self.ring):
                time.sleep(0.01)
            self.ring[number % len(self.ring)] = scene
            self.made += 1

    def take(self, device: str) -> Tensor:
        if not self.process.is_alive():
            raise ChildProcessError("a process that makes scenes has stopped")
        first = int(self.taken) % len(self.ring)
        fresh = self.ring[first : first + int(self.made - self.taken)].to(device, copy=True)
        self.taken += len(fresh)
        return fresh


class ScenePool:
    """The newest scenes of its makers."""

    def __init__(self, makers: list[Maker], capacity: int, device: str) -> None:
        self.makers, self.device, self.added = makers, device, 0
        channels = makers[0].ring.shape[3]
        self.scenes = torch.empty(capacity, CELLS**2, channels, dtype=torch.half, device=device)
        self.filled = torch.zeros((), device=device)
        places = torch.arange(CELLS**2).view(1, CELLS, CELLS, 1).expand(-1, -1, -1, TARGETS)
        order = torch.arange(channels).view(1, 1, 1, -1)
        ways = range(batches.TURNS)
        self.places = torch.cat([batches.turn(places, way)[..., 0] for way in ways]).to(device)
        self.orders = torch.cat([batches.turn(order, way) for way in ways]).to(device)

    def take_fresh(self) -> Tensor:
        return torch.cat([maker.take(self.device) for maker in self.makers]).flatten(1, 2)

    def add(self, fresh: Tensor) -> None:
        numbers = torch.arange(self.added, self.added + len(fresh), device=self.device)
        self.scenes[numbers % len(self.scenes)] = fresh
        self.added += len(fresh)
        self.filled.fill_(min(self.added, len(self.scenes)))

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        """Inputs and targets, each turned at random. It never waits for the device."""
        numbers = (torch.rand(count, device=self.device) * (self.filled - 0.01)).long()
        ways = torch.randint(batches.TURNS, (count,), device=self.device)
        cells = self.scenes[numbers[:, None, None], self.places[ways]]
        turned = cells.gather(3, self.orders[ways].expand_as(cells))
        return turned[..., :-TARGETS].contiguous(), turned[..., -TARGETS:]
