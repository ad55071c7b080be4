# SPDX-License-Identifier: GPL-3.0-or-later
"""A raw file's noise, as a raw developer's pipeline has it after demosaicing."""

import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor

from flashgrain_train.denoise import optics

# Typical of cameras, from white-balanced sensor colours to sRGB, less the identity.
CROSSTALK = torch.tensor([[0, -0.6, -0.1], [-0.2, 0, -0.35], [0, -0.5, 0]])


def _linear(image: Tensor) -> Tensor:
    power = (((image.clamp(min=0) + 0.055) / 1.055).log() * 2.4).exp()
    return torch.where(image > 0.04045, power, image / 12.92)


def _encoded(light: Tensor) -> Tensor:
    curve = 1.055 * (light.clamp(min=1e-3).log() / 2.4).exp() - 0.055
    return torch.where(light > 0.0031308, curve, 12.92 * light)


def _around(plane: Tensor, step: int, axis: int) -> Tensor:
    return plane.roll(step, axis) + plane.roll(-step, axis)


def _spread(plane: Tensor) -> Tensor:
    plane = plane + _around(plane, 1, -1) / 2
    return plane + _around(plane, 1, -2) / 2


def _demosaic(mosaic: Tensor, masks: Tensor) -> Tensor:
    """Green along the smoother axis, then red and blue as differences from it."""
    guesses, roughness = [], []
    for axis in (-1, -2):
        bend = 2 * mosaic - _around(mosaic, 2, axis)
        guesses.append(_around(mosaic, 1, axis) / 2 + bend / 4)
        slope = mosaic.roll(1, axis) - mosaic.roll(-1, axis)
        roughness.append(_spread(bend**2 + slope**2) + 1e-12)
    guess = torch.lerp(guesses[0], guesses[1], roughness[0] / (roughness[0] + roughness[1]))
    green = torch.where(masks[1] > 0, mosaic, guess)
    red, blue = green + _spread((mosaic - green) * masks[::2])
    return torch.stack([red, green, blue])


def _camera(rng: Generator, size: int) -> tuple[Tensor, Tensor]:
    """Where the sensor has each colour, and its matrix."""
    rows, columns = ((torch.arange(size) + int(rng.integers(2))) % 2 for _ in range(2))
    masks = F.one_hot(rows[:, None] + columns).permute(2, 0, 1).float()
    matrix = CROSSTALK * rng.uniform(0.3, 1.3) * (0.25 * optics.normal(rng, 3, 3)).exp()
    matrix += torch.diag(1 - matrix.sum(1))
    return masks, matrix


def developed(rng: Generator, image: Tensor) -> Tensor:
    """With the false colour that demosaicing leaves on fine detail, and a low ISO's noise."""
    masks, matrix = _camera(rng, image.shape[-1])
    mosaic = (torch.tensordot(matrix.inverse(), _linear(image), 1) * masks).sum(0)
    spread = (mosaic.abs() * optics.log_uniform(rng, 1e-5, 2e-4)).sqrt()
    mosaic += spread * optics.normal(rng, *mosaic.shape)
    return _encoded(torch.tensordot(matrix, _demosaic(mosaic, masks), 1)).clamp(-0.2, 1.5)


def sensor(rng: Generator, clean: Tensor) -> Tensor:
    size = clean.shape[-1]
    masks, matrix = _camera(rng, size)
    light = _linear(clean)
    mosaic = (torch.tensordot(matrix.inverse(), light, 1) * masks).sum(0)
    balance = torch.tensor([rng.uniform(1.2, 2.5), 1, rng.uniform(1.2, 2.5)])
    gains = torch.tensordot(balance, masks, 1)
    shot = optics.log_uniform(rng, 1e-4, 1e-2) * float(light.mean().clamp(0.01, 0.2) / 0.2) ** 0.7
    read = shot * optics.log_uniform(rng, 0.4, 7)
    spread = (shot * gains * mosaic.abs() + (min(read, 0.015) * gains) ** 2).sqrt()
    noisy = mosaic + spread * optics.normal(rng, size, size)
    if rng.random() < 0.6:
        noisy, mosaic = noisy.relu(), mosaic.relu()
    error = torch.tensordot(matrix, _demosaic(noisy, masks) - _demosaic(mosaic, masks), 1)
    return _encoded(light + error).clamp(min=-1.8)
