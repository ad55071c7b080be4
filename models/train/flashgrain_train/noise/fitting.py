# SPDX-License-Identifier: GPL-3.0-or-later
"""The options, the optimisation loop and the weights file that the noise experiments share."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

CHECKPOINT_STEPS = 250


def training_parser(description: str | None, steps: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--runs", type=Path, required=True, help="a folder for checkpoints")
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--seed", type=int, default=0)
    return parser


def fit(
    model: nn.Module,
    loss: Callable[[], Tensor],
    steps: int,
    rate: float,
    checkpoint: Path | None = None,
    parameters: Iterable[Tensor] | None = None,
) -> None:
    """Adam with a warm-up and a linear decay. Resumes from the checkpoint where it exists."""
    trained = list(model.parameters() if parameters is None else parameters)
    optimiser = torch.optim.Adam(trained, rate, betas=(0.9, 0.99), fused=True)
    done = 0
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        torch.set_rng_state(saved["random"])
        done = saved["done"]
    model.train()
    for step in range(done + 1, steps + 1):
        optimiser.param_groups[0]["lr"] = rate * min(step / 50, 1) * (1 - (step - 1) / steps)
        model.zero_grad()
        loss().backward()
        nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        if checkpoint and (step % CHECKPOINT_STEPS == 0 or step == steps):
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            partial = checkpoint.with_suffix(".partial")
            torch.save(state | {"random": torch.get_rng_state(), "done": step}, partial)
            partial.replace(checkpoint)
    model.eval()


def save_weights(tensors: dict[str, Tensor], layers: Iterable[str], path: Path) -> None:
    metadata = {"kind": "noise", "version": "1", "layers": ",".join(layers)}
    plain = {name: value.detach().float().contiguous() for name, value in tensors.items()}
    save_file(plain, path, metadata)
