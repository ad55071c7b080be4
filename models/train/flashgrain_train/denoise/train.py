# SPDX-License-Identifier: GPL-3.0-or-later
"""Trains one of the denoiser's two networks. Run it again to resume."""

import argparse
import copy
import ctypes
import time
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from flashgrain_train import core
from flashgrain_train.denoise import images, model, scenes
from flashgrain_train.denoise.batches import Batches
from flashgrain_train.denoise.muon import Optimiser
from flashgrain_train.denoise.validation import Validation

WARM_UP = 200
# Long steps learn fastest at first, but soon their jitter is all that they add.
EARLY_STEPS, EARLY_BOOST = 9000, 2.6
DECAYING_SHARE = 0.8
LARGE_PATCH_SHARE = 0.5
# A shift of a whole patch's colour shows more than its share of the error. Weighing it more
# makes the gradient noisy, so the weight rises only as the last steps get short.
CAST_WEIGHT, CAST_SHARE = 7, 0.18
CAST_CELLS = 32
LONGEST_GRADIENT = 3
STEPS_PER_SCENE = 4
BATCH_PIXELS = 65536
SAVE_EVERY = 250
SCORE_EVERY = 2000
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def pace(step: int, steps: int) -> float:
    return min((step + 1) / WARM_UP, 1, (steps - step) / (steps * DECAYING_SHARE))


def cast_weight(share_done: float) -> float:
    return CAST_WEIGHT * max(0, 1 - (1 - share_done) / CAST_SHARE)


def loss(inputs: Tensor, result: Tensor, target: Tensor, cast_weight: float | Tensor) -> Tensor:
    """Each patch's error against what is usual at its noise level, in 8-bit codes."""
    noise = 255 * (inputs[..., :12] - target).square().mean((1, 2, 3)).sqrt()
    patches, cells = result.shape[:2]
    across = max(1, cells // CAST_CELLS)
    squares = (result - target).view(patches, across, cells // across, across, -1, 4, 3)
    cast = squares.mean((2, 4, 5)).square().mean((1, 2, 3))
    error = 255**2 * ((result - target).square().mean((1, 2, 3)) + cast_weight * cast)
    return (error / (8 + 0.65 * noise) + 0.05).sqrt().mean()


def learn(
    network: nn.Module,
    optimiser: Optimiser,
    batch: tuple[Tensor, Tensor],
    at_pace: float,
    cast_weight: float = 0,
) -> float:
    inputs, target = batch
    network.zero_grad()
    value = loss(inputs, network(inputs), target, cast_weight)
    value.backward()
    if nn.utils.clip_grad_norm_(network.parameters(), LONGEST_GRADIENT, foreach=True).isfinite():
        optimiser.step(at_pace)
    return value.item()


def set_up(seed: int) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    # glibc would otherwise map and fault in every large tensor afresh.
    ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 1 << 30)
    ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 1 << 25)


def train(
    data: Path, role: str, runs: Path, steps: int, seed: int, start_from: Path | None = None
) -> None:
    set_up(seed)
    run, guided = runs / f"denoise-{role}", role == "guided"
    make = partial(scenes.random_scene, images=images.load(data, validation=False), guided=guided)
    batches = Batches(seed, make, STEPS_PER_SCENE, BATCH_PIXELS)
    validation = Validation(images.load(data, validation=True), guided)
    network = model.Denoiser(role)
    checkpoint, first = run / "checkpoint.pt", 0
    if not checkpoint.exists():
        if start_from:
            network.load_exported(start_from)
        samples = torch.cat([batches.at(step, 32)[0] for step in range(3)])
        network.unet.whiten(network.padded(samples), keep_function=start_from is not None)
    average, optimiser = copy.deepcopy(network), Optimiser(network)
    parts: dict[str, nn.Module | Optimiser] = {
        "network": network,
        "average": average,
        "optimiser": optimiser,
    }
    if checkpoint.exists():
        state = torch.load(checkpoint)
        first = state["step"]
        for name, part in parts.items():
            part.load_state_dict(state[name])
    run.mkdir(parents=True, exist_ok=True)
    total, started = 0.0, time.monotonic()
    for step in range(first, steps):
        side = 128 if start_from else 96 if step > steps * (1 - LARGE_PATCH_SHARE) else 64
        boost = 1 if start_from else EARLY_BOOST ** max(0, 1 - step / EARLY_STEPS)
        batch, at_pace = batches.at(step, side), boost * pace(step, steps)
        total += learn(network, optimiser, batch, at_pace, cast_weight(step / steps))
        for mean, weight in zip(average.parameters(), network.parameters(), strict=True):
            mean.data.lerp_(weight.data, max(0.004, 10 / (step + 10)))
        done = step + 1
        if done % SAVE_EVERY == 0 or done == steps:
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save(state | {"step": done}, run / "partial.pt")
            (run / "partial.pt").replace(checkpoint)
            save_file(average.exported(), run / "network.safetensors")
            line = f"{done} loss {total / SAVE_EVERY:.4f} {time.monotonic() - started:.0f} s"
            if done % SCORE_EVERY == 0 or done == steps:
                line += "".join(f" {k} {v:.2f}" for k, v in validation.score(average).items())
            print(line, flush=True)
            total, started = 0.0, time.monotonic()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds photos, flash/train and noise/train")
    parser.add_argument("role", choices=model.INPUTS, help="with a flash frame, or without")
    parser.add_argument("--runs", type=Path, default=core.CHECKOUT / "models/train/runs")
    parser.add_argument("--steps", type=int, default=73000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--start-from", type=Path, help="a weights file to train further")
    train(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
