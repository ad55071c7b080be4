# SPDX-License-Identifier: GPL-3.0-or-later
"""Trains one of the denoiser's networks on a CUDA GPU, for a given time. Run it again to resume."""

import argparse
import os
import time
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file

from flashgrain_train import core
from flashgrain_train.denoise import images, model, objective, scenes, train
from flashgrain_train.denoise.gpu_step import GpuStep
from flashgrain_train.denoise.muon import Optimiser
from flashgrain_train.denoise.scene_pool import TARGETS, Maker, ScenePool
from flashgrain_train.denoise.validation import Validation

POOL, FIRST_SCENES = 12000, 200
STEPS_AT_ONCE = 20
WARM_UP_SHARE = 0.02
SECONDS_BETWEEN_SAVES = 30
CHANNELS = {"guided": 48 + TARGETS, "alone": 12 + TARGETS}


def start_makers(data: Path, role: str, seed: list[int], count: int) -> list[Maker]:
    """They are forked, so this must come before any use of CUDA."""
    pictures = images.load(data, validation=False)
    make = partial(scenes.random_scene, images=pictures, guided=role == "guided")
    return [Maker([*seed, number], make, CHANNELS[role]) for number in range(count)]


def first_pool(makers: list[Maker]) -> ScenePool:
    pool = ScenePool(makers, POOL, "cuda")
    while pool.added < FIRST_SCENES:
        time.sleep(0.1)
        pool.add(pool.take_fresh())
    return pool


def learn(step: GpuStep, share_done: float, peak: float) -> float:
    pace = min(0.02 + share_done / WARM_UP_SHARE, 1, (1 - share_done) / train.DECAYING_SHARE)
    return step.run(STEPS_AT_ONCE, peak * pace, objective.cast_weight(share_done))


def run(options: argparse.Namespace) -> None:
    role, folder = options.role, options.runs / f"denoise-{options.role}"
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "gpu-checkpoint.pt"
    state: dict[str, Any] = {"seconds": 0, "steps": 0}
    if checkpoint.exists():
        state = torch.load(checkpoint, "cpu")
    train.set_up(options.seed + state["steps"])
    makers = start_makers(options.data, role, [options.seed, state["steps"]], options.makers)
    pool, network = first_pool(makers), model.Denoiser(role)
    if options.start_from:
        network.load_exported(options.start_from)
    network.unet.whiten(network.padded(pool.draw(64)[0]).float().cpu(), bool(options.start_from))
    optimiser = Optimiser(network.cuda())
    if "network" in state:
        network.load_state_dict(state["network"])
    step = GpuStep(network, optimiser, pool, options.scenes)
    started, steps, whole = time.monotonic() - state["seconds"], state["steps"], options.seconds

    def share() -> float:
        return float((time.monotonic() - started) / whole)

    while share() < 1:
        losses, until = [], min(1, share() + SECONDS_BETWEEN_SAVES / whole)
        while (done := share()) < until:
            losses.append(learn(step, done, options.pace))
        steps += STEPS_AT_ONCE * len(losses)
        state = {"network": network.state_dict(), "seconds": share() * whole, "steps": steps}
        torch.save(state, folder / "partial.pt")
        (folder / "partial.pt").replace(checkpoint)
        save_file(network.exported(), folder / "network.safetensors")
        print(
            f"{steps} steps, {pool.added} scenes, loss {sum(losses) / len(losses):.4f}", flush=True
        )
    # The compiled blocks cannot call the C core, which validation on the CPU does.
    network = model.Denoiser(role)
    network.load_exported(folder / "network.safetensors")
    validation = Validation(images.load(options.data, validation=True), role == "guided")
    print(*(f"{name} {psnr:.2f}" for name, psnr in validation.score(network).items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds photos, flash/train and noise/train")
    parser.add_argument("role", choices=model.INPUTS, help="with a flash frame, or without")
    parser.add_argument("--runs", type=Path, default=core.CHECKOUT / "models/train/runs")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--scenes", type=int, default=16, help="in each step")
    parser.add_argument("--pace", type=float, default=1, help="scales the learning rates")
    parser.add_argument("--makers", type=int, default=os.cpu_count(), help="processes for scenes")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--start-from", type=Path, help="a weights file to train further")
    run(parser.parse_args())


if __name__ == "__main__":
    main()
