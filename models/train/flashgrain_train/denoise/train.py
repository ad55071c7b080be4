# SPDX-License-Identifier: GPL-3.0-or-later
"""Trains one of the denoiser's two networks. Run it again to resume."""

import argparse
import copy
import ctypes
import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn

from flashgrain_train import core
from flashgrain_train.denoise import images, model, objective, scenes
from flashgrain_train.denoise.batches import Batches
from flashgrain_train.denoise.muon import Optimiser
from flashgrain_train.denoise.validation import Validation

WARM_UP = 200
# Long steps learn fastest at first, but soon their jitter is all that they add.
EARLY_STEPS, EARLY_BOOST = 9000, 2.6
DECAYING_SHARE = 0.8
LARGE_PATCH_SHARE = 0.5
STEPS_PER_SCENE = 3
BATCH_PIXELS = 65536
SAVE_EVERY = 250
SCORE_EVERY = 2000
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8


def pace(step: int, steps: int) -> float:
    return min((step + 1) / WARM_UP, 1, (steps - step) / (steps * DECAYING_SHARE))


def side(step: int, steps: int, from_scratch: bool) -> int:
    """Of the patches."""
    if not from_scratch:
        return 128
    return 96 if step > steps * (1 - LARGE_PATCH_SHARE) else 64


def boost(step: int, from_scratch: bool) -> float:
    return EARLY_BOOST ** max(0, 1 - step / EARLY_STEPS) if from_scratch else 1


def set_up(seed: int) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    # glibc would otherwise map and fault in every large tensor afresh.
    ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 1 << 30)
    ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 1 << 25)
    ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def train(
    data: Path,
    role: str,
    runs: Path,
    steps: int,
    seed: int,
    start_from: Path | None = None,
    threads: int = 1,
) -> None:
    set_up(seed)
    run, guided, fresh = runs / f"denoise-{role}", role == "guided", start_from is None
    make = partial(scenes.random_scene, images=images.load(data, validation=False), guided=guided)
    sources = [Batches(seed + i, make, STEPS_PER_SCENE, BATCH_PIXELS) for i in range(threads)]
    validation = Validation(images.load(data, validation=True), guided)
    network = model.Denoiser(role)
    checkpoint, first = run / "checkpoint.pt", 0
    if not checkpoint.exists():
        if start_from:
            network.load_exported(start_from)
        samples = torch.cat([sources[0].at(step, 32)[0] for step in range(3)])
        network.unet.whiten(network.padded(samples), keep_function=not fresh)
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
    workers = ThreadPoolExecutor(threads, initializer=set_up, initargs=(seed,))

    def cut(step: int) -> list[Future[objective.Batch]]:
        return [workers.submit(each.at, step, side(step, steps, fresh)) for each in sources]

    batches = cut(first)
    for step in range(first, steps):
        cast = objective.cast_weight(step / steps)
        learn = partial(objective.gradients, network, cast_weight=cast)
        results = workers.map(learn, [batch.result() for batch in batches])
        # Whichever thread finishes first goes on to these.
        batches = cut(step + 1)
        losses, gradients = zip(*results, strict=True)
        objective.set_gradients(network, gradients)
        optimiser.step(boost(step, fresh) * pace(step, steps))
        total += sum(losses) / threads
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
    parser.add_argument("--threads", type=int, default=1, help="each adds a batch to a step")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--start-from", type=Path, help="a weights file to train further")
    train(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
