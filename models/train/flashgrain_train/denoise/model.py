# SPDX-License-Identifier: GPL-3.0-or-later
"""The denoiser: the U-Net, and the combination of Oh et al. that it steers.

core/kernels/combine.c does the same arithmetic. Planes are (patch, channel, row, column) at half
size, and a group of 12 channels holds the red, green and blue of each of 2x2 pixels.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from flashgrain_train.denoise import convolution
from flashgrain_train.denoise.unet import Convolve, UNet, fold, unfold

INPUTS = 48
DILATIONS = (4, 2, 1)
OUTPUTS = (3, 1, 9 * len(DILATIONS), 4, 1, 12)
RESIDUAL_SCALE = 0.12
KEEP_SCALE = 0.5


def pack(features: Tensor) -> Tensor:
    """(patch, 12, row, column) -> the network's input, with the photo about grey."""
    packed = torch.cat([fold(part.permute(0, 2, 3, 1)) for part in features.split(3, 1)], 3)
    packed[..., :12] -= 0.5
    return packed


def _average(
    planes: Tensor, weights: Sequence[Tensor | float], offsets: list[tuple[int, int]]
) -> Tensor:
    """A weighted mean of those neighbours that lie inside the image."""
    height, width = planes.shape[2:]
    reach = max(abs(step) for offset in offsets for step in offset)
    padded = F.pad(torch.cat([planes, torch.ones_like(planes[:, :1])], 1), [reach] * 4)
    parts = [padded.narrow(2, reach + y, height).narrow(3, reach + x, width) for y, x in offsets]
    total = parts[0] * weights[0]
    for part, weight in zip(parts[1:], weights[1:], strict=True):
        total = total + part * weight
    return total[:, :3] / total[:, 3:]


def combine(inputs: Tensor, outputs: Tensor) -> Tensor:
    photo, _, wide, near = inputs.unflatten(1, (4, 4, 3)).unbind(1)
    wide_gain, near_gain, logits, luma_keep, chroma_keep, residual = outputs.split(OUTPUTS, 1)
    detail = (1 + wide_gain[:, None]) * wide + (1 + near_gain[:, None]) * near
    rest = photo - detail
    smooth = rest.mean(1)
    for dilation, weights in zip(DILATIONS, logits.clamp(-20, 20).exp().split(9, 1), strict=True):
        offsets = [(y * dilation, x * dilation) for y in (-1, 0, 1) for x in (-1, 0, 1)]
        smooth = _average(smooth, weights.split(1, 1), offsets)
    corners = [[(0, 0), (0, x), (y, 0), (y, x)] for y in (-1, 1) for x in (-1, 1)]
    base = torch.stack([_average(smooth, [9.0, 3.0, 3.0, 1.0], offsets) for offsets in corners], 1)
    removed = rest - base
    luma = removed.mean(2, keepdim=True)
    kept = luma_keep[:, :, None] * luma + chroma_keep[:, None] * (removed - luma)
    return (detail + base + KEEP_SCALE * kept).flatten(1, 2) + RESIDUAL_SCALE * residual


class Denoiser(nn.Module):
    def __init__(self, convolve: Convolve = convolution.fastest) -> None:
        super().__init__()
        self.unet = UNet(INPUTS, sum(OUTPUTS))
        self.convolve = convolve

    def forward(self, packed: Tensor) -> Tensor:
        """The denoised photo, packed like the input's first 12 channels."""
        outputs = self.unet(packed, self.convolve)
        planes = [part.permute(0, 3, 1, 2).contiguous() for part in (packed, outputs)]
        return combine(*planes).permute(0, 2, 3, 1)

    def denoise(self, features: Tensor) -> Tensor:
        return unfold(self(pack(features)) + 0.5).permute(0, 3, 1, 2)

    def export(self, path: Path) -> None:
        tensors = self.unet.state_dict() | {"stem.weight": self.unet.stem_taps().detach()}
        del tensors["whitening"]
        save_file(tensors, path, {"kind": "denoise", "version": "1"})

    def load_exported(self, path: Path) -> None:
        self.unet.load_state_dict(load_file(path) | {"whitening": torch.eye(INPUTS)})
