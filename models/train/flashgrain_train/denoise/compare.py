# SPDX-License-Identifier: GPL-3.0-or-later
"""Trains the estimators that Oh et al. compare, and ours, on the same batches, and scores them.

The scores are on flash/test at sigma 50. They choose nothing that is shipped.
"""

import argparse
import csv
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from flashgrain_train.denoise import (
    batches,
    images,
    model,
    objective,
    scenes,
    train,
    unet,
    validation,
)
from flashgrain_train.denoise.muon import Optimiser
from flashgrain_train.denoise.variants import Variant

SIGMA = 50
GRAIN = 32
SIDE = 64
PIXELS = 6 * SIDE * SIDE
ESTIMATORS: dict[str, Callable[[], Variant | model.Denoiser]] = {
    "Kernel prediction alone": partial(Variant, "none"),
    "Deep Combiner (1x1 kernel)": partial(Variant, "kernel", 1),
    "Gaussian": partial(Variant, "gaussian"),
    "Direct": partial(Variant, "direct"),
    **{f"{side}x{side} kernel": partial(Variant, "kernel", side) for side in (3, 5, 7, 9)},
    "Fitted kernels (shipped)": partial(model.Denoiser, "guided"),
}


def test_scenes(folder: Path) -> Iterator[tuple[Tensor, Tensor]]:
    def read(name: str) -> Tensor:
        codes = np.array(Image.open(folder / name).convert("RGB"))
        height, width = (extent // GRAIN * GRAIN for extent in codes.shape[:2])
        return torch.from_numpy(codes[:height, :width]).permute(2, 0, 1) / 255

    with (folder / "manifest.csv").open(newline="") as manifest:
        for seed, row in enumerate(csv.DictReader(manifest)):
            clean = read(row["no_flash"])
            noisy = validation.white(SIGMA, np.random.default_rng(seed), clean)
            yield batches.packed(scenes.Scene(clean, noisy, read(row["flash"])))


def ssim(result: Tensor, target: Tensor) -> float:
    """Wang et al.'s, with their 11x11 Gaussian window, over red, green and blue."""
    a, b = ((unet.unfold(x)[0].permute(2, 0, 1) + 0.5).clamp(0, 1) for x in (result, target))
    taps = torch.softmax(-0.5 * (torch.arange(-5, 6) / 1.5) ** 2, 0)
    moments = torch.stack([a, b, a * a + b * b, a * b])
    for axis in (2, 3):
        length = moments.shape[axis] - 10
        moments = torch.stack(
            [tap * moments.narrow(axis, i, length) for i, tap in enumerate(taps)]
        ).sum(0)
    mean_a, mean_b, squares, product = moments
    means, cross = mean_a**2 + mean_b**2, mean_a * mean_b
    likeness = (2 * cross + 0.01**2) * (2 * (product - cross) + 0.03**2)
    return float((likeness / ((means + 0.01**2) * (squares - means + 0.03**2))).mean())


@torch.no_grad()
def score(network: nn.Module, pairs: list[tuple[Tensor, Tensor]]) -> str:
    results = ((network(inputs[None]), target[None]) for inputs, target in pairs)
    psnr, likeness = np.mean([(float(validation.psnr(*pair)), ssim(*pair)) for pair in results], 0)
    return f"{psnr:.2f} | {likeness:.3f}"


def compare(data: Path, steps: int, seed: int) -> None:
    train.set_up(seed)
    pictures = images.load(data, validation=False)
    make = partial(scenes.simulated_scene, images=pictures, kind="gaussian", guided=True)
    source = batches.Batches(seed, make, reuse=steps, pixels=PIXELS)
    pairs = list(test_scenes(data / "flash/test"))
    print("| Estimator | PSNR | SSIM |\n|---|---|---|")
    for name, build in ESTIMATORS.items():
        torch.manual_seed(seed)
        network = build()
        network.unet.whiten(source.at(0, 16)[0])
        optimiser = Optimiser(network)
        for step in range(steps):
            _, gradients = objective.gradients(network, source.at(step, SIDE))
            objective.set_gradients(network, [gradients])
            optimiser.step(train.EARLY_BOOST * train.pace(step, steps))
        print(f"| {name} | {score(network, pairs)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds photos, flash and noise")
    parser.add_argument("--steps", type=int, default=600)
    parser.add_argument("--seed", type=int, default=1)
    compare(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
