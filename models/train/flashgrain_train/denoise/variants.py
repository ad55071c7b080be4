# SPDX-License-Identifier: GPL-3.0-or-later
"""The estimators that Oh et al. compare, as other heads on our U-Net.

They see the two frames but no fitted flash. The 15x15 weights are three 3x3 passes, and each
pixel's flash value goes through its own kernel, not the centre's: the factoring that we ship.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from flashgrain_train.denoise import convolution
from flashgrain_train.denoise.model import DILATIONS, INPUTS, SHAPES
from flashgrain_train.denoise.unet import UNet, fold, unfold

WEIGHTS = 4 * 9 * len(DILATIONS)
GAUSSIAN_SIDE = 7


def _filter(image: Tensor, logits: Tensor, dilation: int = 1) -> Tensor:
    side = round(logits.shape[1] ** 0.5)
    height, width = image.shape[2:]
    padded = F.pad(image, [side // 2 * dilation] * 4, mode="replicate")
    rows = [padded.narrow(2, y * dilation, height) for y in range(side)]
    taps = [row.narrow(3, x * dilation, width) for row in rows for x in range(side)]
    total = torch.zeros_like(image)
    for tap, weight in zip(taps, logits.softmax(1).split(1, 1), strict=True):
        total = total.addcmul(tap, weight)
    return total


def _squared_radii(side: int) -> Tensor:
    axis = (torch.arange(side) - side // 2) ** 2
    return (axis[:, None] + axis).view(1, -1, 1, 1)


def _planes(packed: Tensor) -> Tensor:
    return unfold(packed).permute(0, 3, 1, 2).contiguous()


class Variant(nn.Module):
    """kind is "none" (kernel prediction alone), "gaussian", "direct" or "kernel"."""

    def __init__(self, kind: str, side: int = 1) -> None:
        super().__init__()
        self.kind, self.side = kind, side
        self.extra = {"none": 0, "gaussian": 1, "direct": 12, "kernel": side * side}[kind]
        self.unet = UNet(INPUTS["guided"], -(-(WEIGHTS + self.extra) // 16) * 16, SHAPES["guided"])

    def _consistent(self, flash: Tensor, steering: Tensor) -> Tensor:
        if self.kind == "none":
            return torch.zeros_like(flash)
        if self.kind == "direct":
            return 0.1 * _planes(steering)
        logits = F.interpolate(steering.permute(0, 3, 1, 2).contiguous(), scale_factor=2)
        if self.kind == "gaussian":
            return _filter(flash, -0.5 * logits.exp() * _squared_radii(GAUSSIAN_SIDE))
        return _filter(flash, logits - 0.5 * _squared_radii(self.side))

    def forward(self, packed: Tensor) -> Tensor:
        frames = F.pad(packed[..., :24], [0, INPUTS["guided"] - 24])
        outputs = self.unet(frames, convolution.fastest)
        steering = outputs[..., WEIGHTS : WEIGHTS + self.extra]
        flash = self._consistent(_planes(packed[..., 12:24]), steering)
        rest = _planes(packed[..., :12]) - flash
        passes = _planes(outputs[..., :WEIGHTS]).split(9, 1)
        for dilation, logits in zip(DILATIONS, passes, strict=True):
            rest = _filter(rest, logits, dilation)
        return fold((rest + flash).permute(0, 2, 3, 1))
