# SPDX-License-Identifier: GPL-3.0-or-later
"""Joins the two trained networks into one weights file."""

import argparse
from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import Tensor

from flashgrain_train import core
from flashgrain_train.denoise.model import SHAPES


def save(tensors: dict[str, Tensor], path: Path) -> None:
    save_file(tensors, path, {"kind": "denoise", "version": "1"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, default=core.CHECKOUT / "models/train/runs")
    parser.add_argument("--output", type=Path, default=core.CHECKOUT / "models/denoise.safetensors")
    arguments = parser.parse_args()
    tensors: dict[str, Tensor] = {}
    for role in SHAPES:
        tensors |= load_file(arguments.runs / f"denoise-{role}/network.safetensors")
    save(tensors, arguments.output)


if __name__ == "__main__":
    main()
