# SPDX-License-Identifier: GPL-3.0-or-later
"""What the layers are conditioned on, and the small networks that read it."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..data import CAMERAS

ISOS = torch.tensor([100.0, 400.0, 800.0, 1600.0, 3200.0])
CELLS = len(CAMERAS) * len(ISOS)
WIDTH = 4


@dataclass(frozen=True)
class Condition:
    clean: Tensor  # in 0..1
    cell: Tensor  # each image's camera and ISO, as one index


def cell_of(camera: Tensor, iso: Tensor) -> Tensor:
    return camera * len(ISOS) + (iso[:, None] / ISOS).log().abs().argmin(1)


class CellFactor(nn.Module):
    """A residual network from the camera's and the ISO's one-hots to one number for each cell."""

    def __init__(self, width: int = 5) -> None:
        super().__init__()
        self.first = nn.Linear(len(CAMERAS) + len(ISOS), width)
        self.blocks = nn.ModuleList(self._block(width) for _ in range(3))
        self.last = nn.Linear(width, 1)
        nn.init.zeros_(self.last.weight)
        nn.init.ones_(self.last.bias)

    @staticmethod
    def _block(width: int) -> nn.Module:
        # The batch is always every cell, so its statistics need no running mean.
        norms = (nn.BatchNorm1d(width, track_running_stats=False) for _ in range(2))
        return nn.Sequential(*(x for n in norms for x in (n, nn.ReLU(), nn.Linear(width, width))))

    def forward(self) -> Tensor:
        cameras, isos = torch.eye(len(CAMERAS)), torch.eye(len(ISOS))
        codes = [cameras.repeat_interleave(len(ISOS), 0), isos.repeat(len(CAMERAS), 1)]
        hidden = self.first(torch.cat(codes, 1))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.last(hidden)


class ImageNetwork(nn.Module):
    """3x3, 1x1 and 3x3 convolutions. The last starts at zero, and is told where the border is."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.hidden = [nn.Conv2d(inputs, WIDTH, 3, padding=1), nn.Conv2d(WIDTH, WIDTH, 1)]
        self.norms = [nn.BatchNorm2d(WIDTH) for _ in self.hidden]
        pairs = zip(self.hidden, self.norms, strict=True)
        self.body = nn.Sequential(*(layer for pair in pairs for layer in (*pair, nn.ReLU())))
        self.last = nn.Parameter(torch.zeros(outputs, WIDTH + 1, 3, 3))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.log_gain = nn.Parameter(torch.zeros(outputs))

    def _last(self) -> tuple[Tensor, Tensor]:
        gain = self.log_gain.exp()
        return self.last * gain.view(-1, 1, 1, 1), self.bias * gain

    def forward(self, image: Tensor) -> Tensor:
        weight, bias = self._last()
        border = nn.functional.pad(torch.zeros_like(image[:1, :1]), (1, 1, 1, 1), value=1.0)
        inside = nn.functional.conv2d(self.body(image), weight[:, :WIDTH], bias, padding=1)
        return inside + nn.functional.conv2d(border, weight[:, WIDTH:])

    def tensors(self) -> dict[str, Tensor]:
        """Plain convolutions for an image without borders, as the C core reads them."""
        weight, bias = self._last()
        result = {"weight2": weight[:, :WIDTH], "bias2": bias}
        for index, (layer, norm) in enumerate(zip(self.hidden, self.norms, strict=True)):
            fused = nn.utils.fuse_conv_bn_eval(layer, norm)
            result |= {f"{name}{index}": value for name, value in fused.named_parameters()}
        return result
