# SPDX-License-Identifier: GPL-3.0-or-later
"""Heaps of shapes and letters under two lights: the dead-leaves model, with shading.

A hundred photos hold few coloured edges, and a photo relit as a whole keeps its shadows.
"""

import string

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

from flashgrain_train.denoise import optics

OVERSAMPLING = 2
MOST_LEAVES = 900


def _heap(rng: Generator, size: int) -> tuple[Tensor, Tensor, Tensor]:
    """The number of the top leaf at each pixel, and each leaf's centre and radius."""
    least = optics.log_uniform(rng, 6, 40)
    count = min(MOST_LEAVES, int(0.3 * (size / least) ** 2))
    radii = (least / np.sqrt(rng.uniform(0.004, 1, count))).clip(max=size / 2)
    centres = rng.uniform(0, size, (count, 2))
    corners, slimness = int(rng.choice([3, 4, 6, 24, 24, 24])), optics.log_uniform(rng, 0.12, 1)
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False) + np.pi / corners
    turns = np.exp(1j * rng.normal(rng.uniform(0, np.pi), optics.log_uniform(rng, 0.1, 4), count))
    shape = np.cos(angles) / slimness**0.5 + 1j * np.sin(angles) * slimness**0.5
    outlines = (radii * turns)[:, None] * shape + (centres @ [1, 1j])[:, None]
    lettered, hollow = rng.choice([0, 0, 0.04]), rng.choice([0, 0, 0.3])
    image = Image.new("I", (size, size))
    draw = ImageDraw.Draw(image)
    for number, outline in enumerate(outlines):
        points = outline.view(float).tolist()
        if rng.random() < lettered:
            word = "".join(rng.choice(list(string.ascii_letters), 6))
            font = ImageFont.load_default(min(2.5 * radii[number], 120))
            draw.text(tuple(centres[number]), word, number, font, "mm")
        elif rng.random() < hollow:
            draw.line(points + points[:2], number, int(rng.integers(2, 7)))
        else:
            draw.polygon(points, number)
    top = torch.from_numpy(np.array(image)).long()
    return top, torch.from_numpy(centres).float(), torch.from_numpy(radii).float()


def _light(rng: Generator, top: Tensor, offsets: Tensor, relief: float, throw: float) -> Tensor:
    """The logarithm of what falls on each pixel: leaves tilt, bulge and shade those below."""
    tilt = optics.normal(rng, int(top.max()) + 1)[top]
    bulge = (offsets @ optics.normal(rng, 2)).tanh()
    above = top.roll([round(step) for step in rng.normal(0, throw, 2)], (0, 1)) > top
    shadow = optics.gaussian_blur(F.avg_pool2d(above[None].float(), OVERSAMPLING), 0.3 + throw / 5)
    return relief * (0.5 * tilt + bulge - 2 * optics.resize(shadow, len(top))[0])


def lit_pair(rng: Generator, palette: Tensor, texture: Tensor) -> tuple[Tensor, Tensor]:
    """The ambient and the flash frame. Leaves take their colours and grain from two photos."""
    size = OVERSAMPLING * palette.shape[-1]
    top, centres, radii = _heap(rng, size)
    colours = palette.flatten(1)[:, rng.integers(palette[0].numel(), size=len(radii))]
    colours = colours[:, rng.integers(int(optics.log_uniform(rng, 3, len(radii))), size=len(radii))]
    grain = texture.mean(0, keepdim=True)
    grain = optics.resize(grain - optics.gaussian_blur(grain, 3), size)[0]
    grain *= (optics.normal(rng, len(radii)) * rng.uniform(0, 2.5))[top]
    axis = torch.arange(size, dtype=torch.float32)
    places = torch.stack(torch.meshgrid(axis, axis, indexing="xy"), -1)
    offsets = (places - centres[top]) / radii[top, None]
    relief = rng.uniform(0, 0.25)
    grain += _light(rng, top, offsets, rng.uniform(0, 0.3), 0)
    surface, softness = colours[:, top], rng.uniform(0.3, 0.8)
    ambient, flash = (
        F.avg_pool2d(surface * (grain + light).exp(), OVERSAMPLING).clamp(0, 1)
        for light in (
            _light(rng, top, offsets, relief, optics.log_uniform(rng, 2, 14)),
            _light(rng, top, offsets, relief / 2, 2),
        )
    )
    return optics.gaussian_blur(ambient, softness), optics.gaussian_blur(flash, softness)
