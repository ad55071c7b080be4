# SPDX-License-Identifier: GPL-3.0-or-later
"""The shipped flow: white noise, a spatial filter, a colour mixing, then a curve per channel.

Images are (count, height, width, 3) in 0..1. camera and iso hold one value an image.
"""

import math
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from .data import CAMERAS
from .spline import KNOTS, Spline, gaussian_mass

LAYERS = ("spatial_filter", "colour_mixing", "channel_spline", "toe")
STOPS = 8  # ISO 100 to 12800
BLACK_OFFSET = 0.03
FEATURES = 12
WIDTH = 32
RADIUS = 3
CURVE_LIMIT = 2.0
# No data shows what lies below black. A flatter curve there keeps float images near integer ones.
TOE_SLOPE = 0.25
# How fast the log variances of shot and read noise rise with log ISO: in theory, and at least.
NOMINAL_RISE = torch.tensor([1.0, 2.0])
LEAST_RISE = 0.2
# The kind of each term in a channel's variance: light in the three channels, then read noise.
SHOT_OR_READ = [0, 0, 0, 1]


def stop_weights(iso: Tensor) -> Tensor:
    """Each whole stop's share in a value at this ISO."""
    return (1 - (torch.log2(iso / 100)[..., None] - torch.arange(STOPS)).abs()).clamp_min(0)


def by_offset(taps: Tensor) -> Tensor:
    """Spreads (count, distance, distance, 3, 3) over every signed offset."""
    distance = torch.arange(-RADIUS, RADIUS + 1).abs()
    return taps[:, distance][:, :, distance]


class Flow(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        cameras = len(CAMERAS)
        self.level = nn.Parameter(torch.tensor([-8.5, -12.0]).repeat(cameras, 1))
        self.rise = nn.Parameter(torch.zeros(cameras, STOPS - 1, 2))
        self.log_colour = nn.Parameter(torch.cat([torch.eye(3) - 1.5, torch.zeros(3, 1)], 1))
        self.camera_colour = nn.Parameter(torch.zeros(cameras, 3, 4))
        self.camera_bias = nn.Parameter(torch.zeros(cameras, WIDTH))
        self.first = nn.Linear(FEATURES, WIDTH)
        self.second = nn.Linear(WIDTH, WIDTH)
        self.curve = nn.Linear(WIDTH, 3 * (1 + KNOTS))
        self.mixing = nn.Linear(WIDTH, 9)
        for head in (self.curve, self.mixing):
            nn.init.zeros_(head.weight)
            nn.init.zeros_(head.bias)
        taps = torch.zeros(RADIUS + 1, RADIUS + 1, 3, 3)
        self.shared_taps = nn.Parameter(taps)
        # Each camera's own filter at ISO 1600, and its change with ISO.
        self.camera_taps = nn.Parameter(torch.zeros(cameras, 2, *taps.shape))

    def log_variances(self) -> Tensor:
        """(camera, stop, shot or read). Rises with ISO whatever the parameters are."""
        rise = math.log(2) * (LEAST_RISE + (NOMINAL_RISE - LEAST_RISE) * self.rise.exp())
        total = nn.functional.pad(rise.cumsum(1), (0, 0, 1, 0))
        return self.level[:, None] + total - total[:, STOPS // 2, None]

    def colour(self) -> Tensor:
        return (self.log_colour + self.camera_colour).exp()

    def stop_taps(self) -> Tensor:
        """(camera, stop, distance, distance, 3, 3), symmetric in the distances and channels."""
        place = (torch.arange(STOPS) / (STOPS // 2) - 1).view(-1, 1, 1, 1, 1)
        taps = self.shared_taps + self.camera_taps[:, :1] + place * self.camera_taps[:, 1:]
        # Far taps are many and small, so they take smaller steps.
        falloff = 0.3 ** torch.arange(RADIUS + 1)
        blur = nn.functional.pad(torch.tensor([1.0, 0.15]), (0, RADIUS - 1))
        taps = taps * torch.outer(falloff, falloff).clamp_min(0.03)[..., None, None]
        taps = taps + torch.outer(blur, blur)[..., None, None] * torch.eye(3)
        taps = (taps + taps.transpose(2, 3)) / 2
        return (taps + taps.transpose(4, 5)) / 2

    def kernel(self, camera: Tensor, iso: Tensor) -> Tensor:
        taps = torch.einsum("ns,nsyxij->nyxij", stop_weights(iso), self.stop_taps()[camera])
        return by_offset(taps)

    def log_terms(self, camera: Tensor, iso: Tensor) -> Tensor:
        """(count, channel, term) of the sensor's variance."""
        levels = torch.einsum("ns,nsk->nk", stop_weights(iso), self.log_variances()[camera])
        return self.colour()[camera].log() + levels[:, None, SHOT_OR_READ]

    def condition(
        self, clean: Tensor, camera: Tensor, iso: Tensor, log_gain: Tensor | float = 0.0
    ) -> tuple[Spline, Tensor]:
        """Each pixel's curves and unnormalised mixing. log_gain scales the variances' terms."""
        terms = (self.log_terms(camera, iso) + log_gain).exp()
        root = clean + BLACK_OFFSET
        variance = root.square() @ terms[:, None, :, :3].mT + terms[:, None, None, :, 3]
        # How far one deviation of the sensor's noise moves a square-root encoding.
        spread = variance.sqrt() / ((root.square() + variance.sqrt()).sqrt() + root)
        features = [4 * clean - 2, 4 * clean.sqrt() - 2, 6 * spread / (spread + root), 8 * spread]
        hidden = self.first(torch.cat(features, -1)) + self.camera_bias[camera, None, None]
        hidden = nn.functional.silu(self.second(nn.functional.silu(hidden)))
        curve = self.curve(hidden).unflatten(-1, (3, 1 + KNOTS))
        curve = CURVE_LIMIT * torch.tanh(curve / CURVE_LIMIT)
        spline = Spline(spread * curve[..., 0], spread[..., None] * curve[..., 1:].exp())
        return spline, torch.eye(3) + self.mixing(hidden).unflatten(-1, (3, 3))

    def layers(self, clean: Tensor, camera: Tensor, iso: Tensor) -> tuple[Tensor, Tensor, Spline]:
        """The filter's matrix at each frequency of the image taken as periodic, and the rest."""
        kernel = self.kernel(camera, iso)
        response = frequency_response(kernel, *map(torch.fft.fftfreq, clean.shape[1:3]))
        spline, mixing = self.condition(clean, camera, iso)
        covariance = torch.einsum("nyxij,nyxkj->nik", kernel, kernel)[:, None, None]
        return response, unit_rows(mixing, covariance), spline

    def forward(self, white: Tensor, clean: Tensor, camera: Tensor, iso: Tensor) -> Tensor:
        """Unclipped noise from white noise."""
        response, mixing, spline = self.layers(clean, camera, iso)
        noisy = clean + spline((mixing @ filtered(response, white)[..., None])[..., 0])
        return nn.functional.leaky_relu(noisy, TOE_SLOPE) - clean

    def inverse(
        self, noise: Tensor, clean: Tensor, camera: Tensor, iso: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The white noise behind unclipped noise, and each image's exact log likelihood."""
        response, mixing, spline = self.layers(clean, camera, iso)
        toe = torch.where(clean + noise < 0, TOE_SLOPE, 1.0)
        score, slope = spline.inverse((clean + noise) / toe - clean)
        white, log_density = whiten(score, response, mixing)
        return white, log_density - (slope * toe).log().sum((1, 2, 3))

    def log_probability(self, codes: Tensor, clean: Tensor, camera: Tensor, iso: Tensor) -> Tensor:
        """A one-sample lower bound for 8-bit images, where a clipped code is the whole tail."""
        response, mixing, spline = self.layers(clean, camera, iso)
        low, high = spline.code_interval(clean, codes)
        side = torch.where(low + high > 0, -1.0, 1.0)
        ends = (torch.erfc(-side * end.double() / 2**0.5) / 2 for end in (low, high))
        share = torch.lerp(next(ends), next(ends), torch.rand_like(low).double())
        score = side * torch.special.ndtri(share.clamp_min(1e-300)).float()
        mass = gaussian_mass(low.double(), high.double()).clamp_min(1e-300).log().float()
        return whiten(score, response, mixing)[1] + (mass - log_gaussian(score)).sum((1, 2, 3))

    def tensors(self) -> dict[str, Tensor]:
        """What the C core reads."""
        derived = {
            "log_variances": self.log_variances(),
            "colour": self.colour(),
            "taps": self.stop_taps(),
            "camera_bias": self.camera_bias,
        }
        return derived | {name: value for name, value in self.named_parameters() if "." in name}


class StoredFlow(Flow):
    """The flow in a weights file, which holds its tables and not what they were made from."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.stored = {name: value.to(self.level) for name, value in load_file(path).items()}
        self.load_state_dict(self.stored, strict=False)

    def log_variances(self) -> Tensor:
        return self.stored["log_variances"]

    def colour(self) -> Tensor:
        return self.stored["colour"]

    def stop_taps(self) -> Tensor:
        return self.stored["taps"]


def unit_rows(mixing: Tensor, covariance: Tensor) -> Tensor:
    """Scales the mixing so that each channel comes out with unit variance."""
    return mixing * ((mixing @ covariance) * mixing).sum(-1, keepdim=True).rsqrt()


def frequency_response(kernel: Tensor, down: Tensor, across: Tensor) -> Tensor:
    """The filter's matrices on a grid of frequencies, given in cycles a pixel."""
    phases = 2 * math.pi * torch.arange(-RADIUS, RADIUS + 1)
    rows, columns = (torch.outer(cycles, phases).cos() for cycles in (down, across))
    return torch.einsum("vy,ux,nyxij->nvuij", rows, columns, kernel)


def filtered(response: Tensor, image: Tensor) -> Tensor:
    spectrum = torch.fft.fft2(image, dim=(1, 2))
    product = (response * spectrum[..., None, :]).sum(-1)
    return torch.fft.ifft2(product, dim=(1, 2)).real


def log_gaussian(value: Tensor) -> Tensor:
    return -(value.square() + math.log(2 * math.pi)) / 2


def whiten(score: Tensor, response: Tensor, mixing: Tensor) -> tuple[Tensor, Tensor]:
    """Undoes the two linear layers. Also gives the log density of the scores."""
    white = filtered(response.inverse(), (mixing.inverse() @ score[..., None])[..., 0])
    log_volume = (response.det().abs().log() + mixing.det().abs().log()).sum((1, 2))
    return white, log_gaussian(white).sum((1, 2, 3)) - log_volume
