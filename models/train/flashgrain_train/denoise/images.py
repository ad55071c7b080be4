# SPDX-License-Identifier: GPL-3.0-or-later
"""The training images, and the part of them that is held out for validation."""

import csv
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]

SCENE = 256
HELD_OUT_EVERY = 12
PHOTO_SCALES = (1.0, 0.8, 0.62, 0.45)
PAIR_SCALES = (0.9, 0.68, 0.5, 0.36)


@dataclass
class Images:
    """Pairs are stacked as six channels: the target, then its flash frame or noisy version."""

    photos: list[Pixels]
    flash_pairs: list[Pixels]
    noisy_pairs: list[Pixels]
    held_out: bool


def _read(paths: list[Path], scales: tuple[float, ...]) -> list[Pixels]:
    frames = [Image.open(path).convert("RGB") for path in paths]
    width, height = frames[0].size
    sizes = [(round(width * scale), round(height * scale)) for scale in scales]
    return [
        np.dstack([np.asarray(frame.resize(size, Image.Resampling.LANCZOS)) for frame in frames])
        for size in sizes
        if min(size) >= SCENE
    ]


def _manifest(folder: Path, *columns: str) -> list[list[Path]]:
    with (folder / "manifest.csv").open(newline="") as manifest:
        return [[folder / row[column] for column in columns] for row in csv.DictReader(manifest)]


def load(data: Path, validation: bool) -> Images:
    def part(items: list[list[Path]], scales: tuple[float, ...]) -> list[Pixels]:
        chosen = [item for i, item in enumerate(items) if (i % HELD_OUT_EVERY == 5) == validation]
        with ThreadPoolExecutor() as threads:
            return list(chain.from_iterable(threads.map(partial(_read, scales=scales), chosen)))

    return Images(
        photos=part([[path] for path in sorted(data.glob("photos/*/*"))], PHOTO_SCALES),
        flash_pairs=part(_manifest(data / "flash/train", "no_flash", "flash"), PAIR_SCALES),
        noisy_pairs=part(_manifest(data / "noise/train", "clean", "noisy"), (1.0,)),
        held_out=validation,
    )
