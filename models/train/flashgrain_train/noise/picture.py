# SPDX-License-Identifier: GPL-3.0-or-later
"""Draws the manual's picture of real noise, ours and GIMP's RGB Noise. Needs the gegl command."""

import argparse
import csv
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ..core import Floats
from .sampler import camera_noise

CROPS = ("0124_01", "0158_01")
SIDE = 144
ZOOM = 2
CAPTION = 24
GAP = 6


def read(path: Path) -> Floats:
    return np.asarray(Image.open(path).convert("RGB"), np.float32)[:SIDE, :SIDE] / np.float32(255)


def to_image(pixels: Floats) -> Image.Image:
    return Image.fromarray((255 * pixels).round().astype(np.uint8))


def rgb_noise(clean: Floats, amounts: Floats) -> Floats:
    names = ("red", "green", "blue")
    settings = [f"{name}={value}" for name, value in zip(names, amounts, strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "clean.png"), Path(folder, "noisy.png")
        to_image(clean).save(source)
        operation = ["gegl:noise-rgb", "linear=false", "alpha=0", *settings]
        subprocess.run(["gegl", str(source), "-o", str(result), "--", *operation], check=True)
        return read(result)


def matched_rgb_noise(clean: Floats, real: Floats) -> Floats:
    """GIMP's filter, as strong in each channel as the real noise."""
    amounts = wanted = (real - clean).std((0, 1))
    for _ in range(3):
        amounts = amounts * wanted / (rgb_noise(clean, amounts) - clean).std((0, 1))
    return rgb_noise(clean, amounts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the noise/train folder")
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    with (options.data / "manifest.csv").open(newline="", encoding="utf-8") as manifest:
        rows = [row for row in csv.DictReader(manifest) if Path(row["clean"]).stem in CROPS]
    across, down = SIDE * ZOOM + GAP, SIDE * ZOOM + CAPTION
    picture = Image.new("RGB", (3 * across - GAP, len(rows) * down), "white")
    for y, row in enumerate(rows):
        clean, real = (read(options.data / row[key]) for key in ("clean", "noisy"))
        panels = {
            f"Real: {row['camera']}, ISO {row['iso']}": real,
            "Flashgrain": camera_noise(clean, row["camera"], float(row["iso"]), seed=0),
            "GIMP's RGB Noise": matched_rgb_noise(clean, real),
        }
        for x, (caption, pixels) in enumerate(panels.items()):
            picture.paste(
                to_image(pixels.repeat(ZOOM, 0).repeat(ZOOM, 1)), (x * across, y * down + CAPTION)
            )
            ImageDraw.Draw(picture).text((x * across, y * down + 4), caption, "black", font_size=15)
    picture.save(options.output, lossless=True)


if __name__ == "__main__":
    main()
