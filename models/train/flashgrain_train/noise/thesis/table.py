# SPDX-License-Identifier: GPL-3.0-or-later
"""Trains the thesis's models, and prints their NLL and KL on the test set beside ours."""

from pathlib import Path

import torch
from torch import Tensor, nn

from ...core import CHECKOUT
from ..data import Patches, load
from ..fitting import fit, training_parser
from ..flow import Flow, StoredFlow
from .conditions import ISOS, Condition, cell_of
from .models import MODELS, PUBLISHED, Chain

BATCH = 32
TRAINING_SIZE = 16
HISTOGRAM_BINS = 130


def at_known_isos(data: Patches) -> Patches:
    return data[torch.isin(data.iso, ISOS)]


def dequantised(data: Patches) -> tuple[Tensor, Condition]:
    clean, noisy = (codes + torch.rand(codes.shape) for codes in (data.clean, data.noisy))
    return noisy - clean, Condition(clean / 256, cell_of(data.camera, data.iso))


def train(model: Chain, data: Patches, steps: int, checkpoint: Path) -> None:
    def loss() -> Tensor:
        noise, condition = dequantised(data.draw(BATCH))
        return -model(noise, condition)[1].sum() / noise.numel()

    fit(model, loss, steps, 1e-2, checkpoint)


def divergences(data: Patches, noise: Tensor) -> Tensor:
    """Each patch's KL(real || sampled) between histograms of 8-bit noise, four codes to a bin."""
    shares = []
    for noisy in (data.noisy, (data.clean + noise).round().clamp(0, 255)):
        bins = (noisy.long() - data.clean + 2 * HISTOGRAM_BINS).flatten(1) // 4
        counts = torch.ones(len(bins), HISTOGRAM_BINS).scatter_add(1, bins, torch.ones(bins.shape))
        shares.append(counts / counts.sum(1, keepdim=True))
    return (shares[0] * (shares[0] / shares[1]).log()).sum(1)


def likelihood_and_sample(model: Chain | Flow, data: Patches) -> tuple[Tensor, Tensor]:
    if isinstance(model, Chain):
        noise, condition = dequantised(data)
        return model(noise, condition)[1], model.inverse(torch.randn_like(noise), condition)
    noisy, clean = (codes.permute(0, 2, 3, 1).float() for codes in (data.noisy, data.clean))
    given = clean / 255, data.camera, data.iso
    sample = 255 * model(torch.randn_like(clean), *given).permute(0, 3, 1, 2)
    return model.log_probability(noisy, *given), sample


@torch.no_grad()
def row(name: str, model: Chain | Flow, test: Patches) -> str:
    nll = divergence = 0.0
    for batch in torch.arange(len(test)).split(BATCH):
        likelihood, sample = likelihood_and_sample(model, test[batch])
        nll -= likelihood.sum().item() / test.noisy.numel()
        divergence += divergences(test[batch], sample).sum().item() / len(test)
    size = len(nn.utils.parameters_to_vector(model.parameters()))
    return f"| {name} | {size} | {nll:.3f} | {divergence:.3f} |"


def main() -> None:
    parser = training_parser(__doc__, steps=2000)
    parser.add_argument("data", type=Path, help="the folder that holds train and test")
    parser.add_argument("output", type=Path, help="the four-block model's weights file to write")
    options = parser.parse_args()
    data = at_known_isos(load(options.data / "train", TRAINING_SIZE))
    test = at_known_isos(load(options.data / "test"))
    print("| Model | Parameters | NLL | KL |\n|---|---|---|---|")
    for index, (name, make) in enumerate(MODELS.items()):
        torch.manual_seed(options.seed)
        model = make()
        train(model, data, options.steps, options.runs / f"thesis-{index}.pt")
        print(row(name, model, test), flush=True)
        if name == PUBLISHED:
            model.save(options.output)
    print(row("Flashgrain", StoredFlow(CHECKOUT / "models" / "noise.safetensors"), test))


if __name__ == "__main__":
    main()
