# SPDX-License-Identifier: GPL-3.0-or-later
"""Measures how far the matcher takes texture for noise, on clean photos with and without noise."""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from ..core import Floats
from .data import CAMERAS
from .sampler import add_noise, camera_noise, match

ISOS = (400, 1600, 800)


def codes_added(clean: Floats, reference: Floats) -> float:
    """The deviation of what a profile matched to the reference adds to the clean photo."""
    return 255 * float((add_noise(clean, profile=match([reference])).clip(0, 1) - clean).std())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+")
    rows = []
    print("photo,codes added to clean,error in known level")
    for index, path in enumerate(parser.parse_args().photos):
        clean = np.asarray(Image.open(path).convert("RGB"), np.float32) / np.float32(255)
        noisy = camera_noise(
            clean, CAMERAS[index % len(CAMERAS)], ISOS[index % len(ISOS)], index + 1
        )
        try:
            added, found = codes_added(clean, clean), codes_added(clean, noisy)
        except ValueError as error:
            print(f"{path},{error}")
            continue
        rows.append((added, found / (255 * (noisy - clean).std()) - 1))
        print(f"{path},{added:.2f},{rows[-1][1]:+.3f}")
    for percent in (50, 90, 100):
        codes, level = np.percentile(np.abs(rows), percent, axis=0)
        print(f"percentile {percent},{codes:.2f},{level:.3f}")


if __name__ == "__main__":
    main()
