# SPDX-License-Identifier: GPL-3.0-or-later
"""The published model, two of its variants, and its baselines."""

from collections.abc import Callable
from pathlib import Path

from torch import Tensor, nn

from ..fitting import save_weights
from ..flow import log_gaussian
from .conditions import Condition
from .layers import (
    TYPICAL_DEVIATION,
    AffineCoupling,
    CellAffine,
    CleanAffine,
    Layer,
    Mixing,
    SignalDependent,
    SplineCoupling,
)


class Chain(nn.Module):
    def __init__(self, *layers: Layer) -> None:
        super().__init__()
        self.layers = layers
        self.registered = nn.ModuleList(layers)

    def forward(self, noise: Tensor, condition: Condition) -> tuple[Tensor, Tensor]:
        """The white noise behind the noise, and each image's log likelihood."""
        log_volumes = []
        for layer in self.layers:
            noise, log_volume = layer(noise, condition)
            log_volumes.append(log_volume)
        return noise, log_gaussian(noise).sum((1, 2, 3)) + sum(log_volumes)

    def inverse(self, white: Tensor, condition: Condition) -> Tensor:
        for layer in reversed(self.layers):
            white = layer.inverse(white, condition)
        return white

    def save(self, path: Path) -> None:
        """A weights file, which lists the layers in the order that sampling runs them."""
        layers = self.layers[::-1]
        tensors = {
            f"{index}.{name}": value
            for index, layer in enumerate(layers)
            for name, value in layer.tensors().items()
        }
        save_weights(tensors, (layer.kind for layer in layers), path)


def couplings(count: int, coupling: Callable[[], Layer]) -> list[Layer]:
    return [layer for _ in range(count) for layer in (Mixing(), coupling())]


def first_affine(channels: int = 3) -> Layer:
    return CellAffine(channels, TYPICAL_DEVIATION)


def four_blocks() -> Chain:
    affines = (first_affine(), CellAffine(), CellAffine(), CellAffine())
    return Chain(*(layer for first in affines for layer in (first, *couplings(2, AffineCoupling))))


def noise_flow() -> Chain:
    """Abdelhamed et al. (2019), for three channels. The affine layer stands for its gain layer."""
    before, after = (couplings(4, lambda: AffineCoupling(conditional=False)) for _ in range(2))
    return Chain(SignalDependent(), *before, CellAffine(1), *after)


PUBLISHED = "Four blocks"
MODELS: dict[str, Callable[[], Chain]] = {
    "Isotropic Gaussian": lambda: Chain(first_affine(1)),
    "Diagonal Gaussian": lambda: Chain(first_affine()),
    "Full-covariance Gaussian": lambda: Chain(first_affine(), Mixing(per_cell=True)),
    "Heteroscedastic Gaussian": lambda: Chain(SignalDependent()),
    "Noise Flow": noise_flow,
    "One block, conditional affine": lambda: Chain(first_affine(), CleanAffine()),
    "One block, spline couplings": lambda: Chain(first_affine(), *couplings(2, SplineCoupling)),
    PUBLISHED: four_blocks,
}
