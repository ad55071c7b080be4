# SPDX-License-Identifier: GPL-3.0-or-later
"""A raw file's noise, as a raw developer's pipeline has it after demosaicing."""

import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor

from flashgrain_train.denoise import demosaic, optics

# Typical of cameras, from white-balanced sensor colours to sRGB, less the identity.
CROSSTALK = torch.tensor([[0, -0.6, -0.1], [-0.2, 0, -0.35], [0, -0.5, 0]])
# The darktable module sees a raw before that matrix, and the other hosts after it.
SENSOR_RGB_SHARE = 0.7


def _linear(image: Tensor) -> Tensor:
    power = (((image.clamp(min=0) + 0.055) / 1.055).log() * 2.4).exp()
    return torch.where(image > 0.04045, power, image / 12.92)


def _encoded(light: Tensor) -> Tensor:
    curve = 1.055 * (light.clamp(min=1e-3).log() / 2.4).exp() - 0.055
    return torch.where(light > 0.0031308, curve, 12.92 * light)


class Camera:
    """A random sensor, and the way that its files are developed."""

    def __init__(self, rng: Generator, size: int) -> None:
        parity = torch.arange(size) % 2
        self.masks = F.one_hot(parity[:, None] + parity).permute(2, 0, 1).float().contiguous()
        self.move(rng)
        self.keeps_sensor_rgb = rng.random() < SENSOR_RGB_SHARE
        self.matrix = CROSSTALK * rng.uniform(0.3, 1.4) * (0.25 * optics.normal(rng, 3, 3)).exp()
        self.matrix += torch.diag(1 - self.matrix.sum(1))
        self.balance = torch.tensor([rng.uniform(1.2, 2.5), 1, rng.uniform(1.2, 2.5)])
        self.demosaic = demosaic.by_ratio if rng.random() < 0.8 else demosaic.by_gradient

    def move(self, rng: Generator) -> None:
        """Between shots, so that the same detail gets other false colours."""
        self.masks = self.masks.roll([int(step) for step in rng.integers(2, size=2)], (1, 2))

    def shoot(self, rng: Generator, image: Tensor, shot: float = 0, read: float = 0) -> Tensor:
        """With this shot and read noise, and the false colour that fine detail gets."""
        mosaic = (torch.tensordot(self.matrix.inverse(), _linear(image), 1) * self.masks).sum(0)
        gains = torch.tensordot(self.balance, self.masks, 1)
        spread = (shot * gains * mosaic.abs() + (read * gains) ** 2).sqrt()
        mosaic += spread * optics.normal(rng, *mosaic.shape)
        light = self.demosaic(mosaic, self.masks)
        if not self.keeps_sensor_rgb:
            light = torch.tensordot(self.matrix, light, 1)
        return _encoded(light).clamp(min=-1.8)

    def at_low_iso(self, rng: Generator, image: Tensor) -> Tensor:
        self.move(rng)
        return self.shoot(rng, image, optics.log_uniform(rng, 1e-5, 2e-4)).clamp(-0.2, 1.5)

    def at_high_iso(self, rng: Generator, image: Tensor) -> Tensor:
        exposure = float(_linear(image).mean().clamp(0.01, 0.2) / 0.2)
        shot = optics.log_uniform(rng, 1.5e-4, 1e-2) * exposure**0.7
        return self.shoot(rng, image, shot, min(shot * optics.log_uniform(rng, 0.6, 8), 0.025))
