# SPDX-License-Identifier: GPL-3.0-or-later
"""The kinds of noise that the denoiser learns to remove."""

import torch
from numpy.random import Generator
from torch import Tensor

from flashgrain_train.denoise import optics
from flashgrain_train.noise.data import CAMERAS
from flashgrain_train.noise.sampler import add_noise


def nothing(_: Generator, clean: Tensor) -> Tensor:
    return clean


def gaussian(usual_sigma: float, rng: Generator, clean: Tensor) -> Tensor:
    sigma = rng.triangular(12, usual_sigma, 92) if rng.random() < 0.86 else rng.uniform(3, 25)
    noisy = clean + optics.normal(rng, *clean.shape) * (sigma / 255)
    return optics.quantise(noisy) if rng.random() < 0.06 else noisy


def camera(rng: Generator, clean: Tensor) -> Tensor:
    """Our own noise model, with the shift of tone that real noise brings."""
    noisy = add_noise(
        clean.permute(1, 2, 0).numpy(),
        camera=CAMERAS[rng.integers(len(CAMERAS))],
        iso=min(optics.log_uniform(rng, 200, 12800), optics.log_uniform(rng, 1600, 12800)),
        seed=int(rng.integers(1 << 32)),
        grain_size=rng.uniform(1, 1.6) if rng.random() < 0.15 else 1,
        clipped=True,
    )
    noisy_planes = torch.from_numpy(noisy).permute(2, 0, 1).contiguous()
    return (
        optics.jpeg(rng, noisy_planes, 70) if rng.random() < 0.2 else optics.quantise(noisy_planes)
    )


def _grain(rng: Generator, size: int, channels: int, fine: float, coarse: float) -> Tensor:
    grain = optics.gaussian_blur(optics.normal(rng, channels, size, size), fine)
    grain /= grain.std()
    cells = size // int(rng.choice([2, 3, 4, 6]))
    grain += coarse * optics.resize(optics.normal(rng, channels, cells, cells), size, "bicubic")
    return grain / grain.std()


def _tone_dependence(rng: Generator, clean: Tensor) -> Tensor:
    tone = torch.lerp(clean, clean.mean(0, keepdim=True), rng.random())
    spread = (tone + 0.02).sqrt() * (tone * -rng.uniform(0.8, 4)).exp() + rng.uniform(0, 0.1)
    return spread / spread.square().mean().sqrt()


def processed(rng: Generator, clean: Tensor) -> Tensor:
    """A camera's JPEG: demosaiced grain, chroma smoothed into blotches, then compressed."""
    size = clean.shape[-1]
    luma = _grain(rng, size, 1, optics.log_uniform(rng, 0.4, 1.2), rng.uniform(0, 0.5))
    if rng.random() < 0.3:
        luma = luma * (luma.abs() + 0.3) ** rng.uniform(0, 0.6)
    chroma = _grain(rng, size, 3, optics.log_uniform(rng, 0.5, 2.2), rng.uniform(0, 1.5))
    chroma *= torch.tensor([1.0, rng.uniform(0.4, 0.9), rng.uniform(0.9, 1.4)])[:, None, None]
    grain = luma + chroma * optics.log_uniform(rng, 0.25, 1.5)
    pushed = rng.random() < 0.3
    level = optics.log_uniform(rng, *((12, 36) if pushed else (1.3, 15))) / 255 / grain.std()
    noisy = clean + grain * level * _tone_dependence(rng, clean)
    return optics.jpeg(rng, noisy, 60) if rng.random() < 0.75 else optics.quantise(noisy)


def hot_pixels(rng: Generator, image: Tensor) -> Tensor:
    image = image.clone()
    for _ in range(int(rng.integers(10, 120))):
        y, x = (int(at) for at in rng.integers(1, image.shape[-1] - 1, 2))
        channel = slice(None) if rng.random() < 0.4 else int(rng.integers(3))
        halo = rng.uniform(0, 0.5) * (rng.random() < 0.5)
        taps = torch.tensor([halo, 1, halo], dtype=torch.float32)
        around = image[channel, y - 1 : y + 2, x - 1 : x + 2]
        around += (1 - around).relu() * taps * taps[:, None] * min(rng.uniform(0.5, 1.3), 1)
    return image
