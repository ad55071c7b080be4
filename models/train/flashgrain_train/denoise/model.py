# SPDX-License-Identifier: GPL-3.0-or-later
"""The denoiser: the U-Net, and the combination of Oh et al. that it steers.

core/kernels/combine.c does the same arithmetic. Planes are (patch, channel, row, column) at half
size, and a group of 12 channels holds the red, green and blue of each of 2x2 pixels.
"""

from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor, nn

from flashgrain_train.denoise import convolution
from flashgrain_train.denoise.filters import LUMA_TAPS, filter_luma, sum_neighbours
from flashgrain_train.denoise.products import as_planes
from flashgrain_train.denoise.unet import Convolve, Shape, UNet, fold, unfold

# The core's layers are multiples of 16 wide, so four of the 16 inputs for a photo alone are zero.
INPUTS = {"guided": 48, "alone": 16}
# With no flash frame to align and fit, there is time for a larger network.
SHAPES = {
    "guided": Shape((32, 64, 96), (1, 2, 2), (3, 2)),
    "alone": Shape((48, 64, 96), (1, 2, 2), (3, 2)),
}
DILATIONS = (4, 2, 1)
OUTPUTS = (3, 4, 9 * len(DILATIONS), 4, 1, len(LUMA_TAPS), 12, 1)
RESIDUAL_SCALE = 0.12
KEEP_SCALE = 0.5
TAP_SCALE = 0.15


def pack(features: Tensor) -> Tensor:
    """(patch, plane, row, column) -> the network's input, with the photo about grey."""
    packed = torch.cat([fold(part.permute(0, 2, 3, 1)) for part in features.split(3, 1)], 3)
    packed[..., :12] -= 0.5
    return packed


def _smooth(planes: Tensor, logits: Tensor) -> Tensor:
    """Weighted means of the neighbours that lie inside the image, for each of 2x2 pixels."""
    for dilation, weights in zip(DILATIONS, logits.split(9, 1), strict=True):
        counted = torch.cat([planes, torch.ones_like(planes[:, :1])], 1)
        total, weight = sum_neighbours(counted, weights.clamp(-20, 20).exp(), dilation).split(3, 1)
        planes = total / weight
    full = F.interpolate(planes, scale_factor=2, mode="bilinear")
    return F.pixel_unshuffle(full, 2).unflatten(1, (3, 4)).transpose(1, 2)


def combine(inputs: Tensor, outputs: Tensor) -> Tensor:
    photo, *from_flash = inputs.unflatten(1, (-1, 4, 3)).unbind(1)
    wide_gain, pixel_gain, logits, luma_keep, chroma_keep, taps, residual, near_gain = (
        outputs.split(OUTPUTS, 1)
    )
    rest = photo
    if from_flash:
        _, wide, near = from_flash
        gain = (1 + wide_gain[:, None]) + KEEP_SCALE * pixel_gain[:, :, None]
        rest = photo - gain * wide - (1 + near_gain[:, None]) * near
    removed = rest - _smooth(rest.mean(1), logits)
    luma = removed.mean(2)
    kept = KEEP_SCALE * (luma_keep - chroma_keep) * luma
    kept = kept + TAP_SCALE * filter_luma(luma, taps)
    result = photo + (KEEP_SCALE * chroma_keep[:, None] - 1) * removed + kept[:, :, None]
    return result.flatten(1, 2) + RESIDUAL_SCALE * residual


class Denoiser(nn.Module):
    def __init__(self, role: str, convolve: Convolve = convolution.fastest) -> None:
        super().__init__()
        self.role = role
        self.unet = UNet(INPUTS[role], sum(OUTPUTS), SHAPES[role])
        self.convolve = convolve

    def padded(self, packed: Tensor) -> Tensor:
        missing = INPUTS[self.role] - packed.shape[3]
        return F.pad(packed, [0, missing]) if missing else packed

    def forward(self, packed: Tensor) -> Tensor:
        """The denoised photo, packed like the input's first 12 channels."""
        outputs = self.unet(self.padded(packed), self.convolve)
        return combine(as_planes(packed), as_planes(outputs)).permute(0, 2, 3, 1)

    def denoise(self, features: Tensor) -> Tensor:
        return unfold(self(pack(features)) + 0.5).permute(0, 3, 1, 2)

    def exported(self) -> dict[str, Tensor]:
        """Its part of a weights file."""
        tensors = self.unet.state_dict() | {"stem.weight": self.unet.stem_taps().detach()}
        del tensors["whitening"]
        return {f"{self.role}.{name}": tensor for name, tensor in tensors.items()}

    def load_exported(self, path: Path) -> None:
        tensors = load_file(path)
        state = {name.partition(".")[2]: tensors[name] for name in self.exported()}
        self.unet.load_state_dict(state | {"whitening": torch.eye(INPUTS[self.role])})
