# SPDX-License-Identifier: GPL-3.0-or-later
"""Random light, blur and motion, on (channels, height, width) tensors."""

import io
import math

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from PIL import Image
from torch import Tensor


def normal(rng: Generator, *shape: int) -> Tensor:
    return torch.randn(shape, generator=torch.Generator().manual_seed(int(rng.integers(1 << 62))))


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def resize(image: Tensor, size: int, mode: str = "bilinear") -> Tensor:
    return F.interpolate(image[None], (size, size), mode=mode)[0]


def smooth_field(rng: Generator, size: int, cells: int, channels: int = 1) -> Tensor:
    return resize(resize(normal(rng, channels, cells, cells), size // 4, "bicubic"), size)


def convolve(image: Tensor, kernel: Tensor) -> Tensor:
    rows, columns = kernel.shape
    padded = F.pad(image[None], [columns // 2] * 2 + [rows // 2] * 2, mode="reflect")
    return F.conv2d(padded.transpose(0, 1).contiguous(), kernel[None, None])[:, 0]


def gaussian_blur(image: Tensor, sigma: float) -> Tensor:
    radius = math.ceil(2.5 * sigma)
    taps = torch.softmax(-0.5 * (torch.arange(-radius, radius + 1) / sigma) ** 2, 0).tolist()
    size = image.shape[-1]
    image = F.pad(image[None], [radius] * 4, mode="reflect")[0]
    for axis in (1, 2):
        total = image.narrow(axis, 0, size) * taps[0]
        for offset, tap in enumerate(taps[1:], 1):
            total.add_(image.narrow(axis, offset, size), alpha=tap)
        image = total
    return image


def shake(rng: Generator, image: Tensor) -> Tensor:
    """Blurs along a short, bent path, through a slightly soft lens."""
    angle, length = rng.uniform(0, math.pi), rng.exponential(1.5)
    time = np.linspace(-0.5, 0.5, 9)
    along, across = min(length, 6) * time, rng.normal(0, 0.5) * min(length, 4) * (time**2 - 0.1)
    x = along * math.cos(angle) - across * math.sin(angle)
    y = along * math.sin(angle) + across * math.cos(angle)
    grid = np.arange(-3, 4)
    distance = (grid[:, None, None] - y) ** 2 + (grid[None, :, None] - x) ** 2
    kernel = np.exp(-0.5 * distance / log_uniform(rng, 0.35, 1.0) ** 2).sum(2)
    return convolve(image, torch.from_numpy(kernel / kernel.sum()).float())


def sharpen(rng: Generator, image: Tensor) -> Tensor:
    return torch.lerp(gaussian_blur(image, rng.uniform(0.6, 1.2)), image, rng.uniform(1.2, 1.9))


def displace(rng: Generator, image: Tensor) -> Tensor:
    """What alignment leaves: a small shift, and parallax that changes across the frame."""
    size = image.shape[-1]
    flow = normal(rng, 2, 1, 1) * rng.uniform(0.1, 0.7)
    flow = flow + smooth_field(rng, size, int(rng.integers(2, 5)), 2) * log_uniform(rng, 0.03, 0.5)
    if rng.random() < 0.12:
        flow += (smooth_field(rng, size, 3) > 0.4) * normal(rng, 2, 1, 1) * 3
    axis = torch.arange(size, dtype=torch.float32)
    grid = torch.stack([axis + flow[0], axis[:, None] + flow[1]], -1) * (2 / (size - 1)) - 1
    return F.grid_sample(image[None], grid[None], "bicubic", "reflection", align_corners=True)[0]


def turn_and_squeeze(rng: Generator, image: Tensor) -> Tensor:
    angle = rng.uniform(0, 2 * math.pi) if rng.random() < 0.5 else rng.normal(0, 0.12)
    cos, sin = math.cos(angle), math.sin(angle)
    matrix = np.exp(rng.uniform(0, 0.3, (2, 1))) * [[cos, -sin, 0], [sin, cos, 0]]
    grid = F.affine_grid(torch.from_numpy(matrix).float()[None], [1, *image.shape], False)
    return F.grid_sample(image[None], grid, "bicubic", "reflection", align_corners=False)[0]


def shadows(rng: Generator, size: int, hardness: float) -> Tensor:
    edge = (smooth_field(rng, size, int(rng.integers(3, 10))) - rng.uniform(0.2, 1.2)) * hardness
    return 1 - rng.uniform(0.15, 0.75) * torch.sigmoid(edge)


def rim_shadows(rng: Generator, image: Tensor) -> Tensor:
    """The thin shadow that a flash beside the lens throws along an object's outline."""
    tone = gaussian_blur(image[int(rng.integers(3))][None], 1.5)
    objects = (tone > tone.mean() + rng.normal(0, 0.7) * tone.std()).float()
    thrown = objects.roll([int(step) for step in rng.integers(-7, 8, 2)], (1, 2))
    return 1 - rng.uniform(0.2, 0.8) * gaussian_blur(thrown, rng.uniform(0.5, 1.5)) * (1 - objects)


def glints(rng: Generator, size: int) -> Tensor:
    spots = (smooth_field(rng, size, int(rng.integers(6, 48))) - rng.uniform(1.2, 2.2)).relu()
    return spots * (smooth_field(rng, size, 3) > 0) * log_uniform(rng, 0.5, 6)


def relight(rng: Generator, image: Tensor, unevenness: float, cast: float) -> Tensor:
    light = smooth_field(rng, image.shape[-1], int(rng.integers(2, 6))) * rng.uniform(0, unevenness)
    return image * light.exp() * (normal(rng, 3, 1, 1) * cast).exp()


def recolour(rng: Generator, image: Tensor) -> Tensor:
    """Another hue and saturation, alike for each RGB frame in the stack."""
    angle = rng.uniform(0, 2 * math.pi) if rng.random() < 0.4 else 0
    grey = torch.full((3, 3), 1 / 3)
    quarter_turn = (torch.eye(3).roll(1, 0) - torch.eye(3).roll(1, 1)) / math.sqrt(3)
    turn = math.cos(angle) * (torch.eye(3) - grey) + math.sin(angle) * quarter_turn
    matrix = grey + log_uniform(rng, 0.9, 2.2) * turn
    return (matrix @ image.reshape(-1, 3, image[0].numel())).view(image.shape)


def favour_detail(rng: Generator, images: list[Tensor]) -> int:
    """Draws the index of one image. Flat ones teach little, but must not be forgotten."""
    coarse = torch.stack([image[:, ::3, ::3] for image in images]).float()
    spreads = (coarse[..., 1:, 1:] - coarse[..., :-1, :-1]).abs().mean((1, 2, 3))
    weights = (spreads.double().numpy() + 0.004) ** 1.3
    return int(rng.choice(len(images), p=weights / weights.sum()))


def tone_curve(image: Tensor, gamma: float) -> Tensor:
    return (image.clamp(1e-4, 1).log() * gamma).exp()


def quantise(image: Tensor) -> Tensor:
    return (image.clamp(0, 1) * 255).round() / 255


def jpeg(rng: Generator, image: Tensor, least_quality: int) -> Tensor:
    codes = (image.clamp(0, 1) * 255).round().byte().permute(1, 2, 0).contiguous().numpy()
    file = io.BytesIO()
    quality = round(99 - (99 - least_quality) * rng.random() ** 2)
    Image.fromarray(codes).save(file, "JPEG", quality=quality, subsampling=int(rng.integers(3)))
    return torch.from_numpy(np.array(Image.open(file))).permute(2, 0, 1).contiguous() / 255
