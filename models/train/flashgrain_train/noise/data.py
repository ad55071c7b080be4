# SPDX-License-Identifier: GPL-3.0-or-later
"""Real noisy and clean pairs, cut into patches."""

import csv
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

CAMERAS = ("iphone-7", "pixel", "galaxy-s6", "nexus-6", "lg-g4")
PATCH = 32


@dataclass(frozen=True)
class Patches:
    """Images are (count, 3, size, size) 8-bit codes; the other fields hold one value a patch."""

    clean: Tensor
    noisy: Tensor
    camera: Tensor
    iso: Tensor
    capture: Tensor
    scene: Tensor

    def __len__(self) -> int:
        return len(self.clean)

    def __getitem__(self, index: Tensor | slice) -> "Patches":
        return Patches(*(getattr(self, field.name)[index] for field in fields(self)))

    def draw(self, count: int) -> "Patches":
        return self[torch.randint(len(self), (count,))]


def read_codes(path: Path) -> Tensor:
    return torch.from_numpy(np.array(Image.open(path).convert("RGB"))).permute(2, 0, 1)


def cut(image: Tensor, size: int) -> Tensor:
    return image.unfold(1, size, size).unfold(2, size, size).flatten(1, 2).transpose(0, 1)


def load(folder: Path, size: int = PATCH) -> Patches:
    """Reads a folder whose manifest.csv names SIDD pairs with their camera, ISO and instance."""
    with (folder / "manifest.csv").open(newline="", encoding="utf-8") as manifest:
        rows = list(csv.DictReader(manifest))
    captures = sorted({row["instance"] for row in rows})
    parts = []
    for row in rows:
        clean, noisy = (cut(read_codes(folder / row[key]), size) for key in ("clean", "noisy"))
        labels = (
            CAMERAS.index(row["camera"]),
            float(row["iso"]),
            captures.index(row["instance"]),
            int(row["instance"].split("_")[1]),
        )
        parts.append([clean, noisy, *(torch.full((len(clean),), label) for label in labels)])
    return Patches(*(torch.cat(column) for column in zip(*parts, strict=True)))
