# SPDX-License-Identifier: GPL-3.0-or-later
"""Trains the shipped flow: first each channel's curve, then the correlations."""

from pathlib import Path

import torch
from torch import Tensor, nn

from .data import CAMERAS, PATCH, Patches, load
from .fitting import fit, save_weights, training_parser
from .flow import LAYERS, RADIUS, SHOT_OR_READ, Flow, frequency_response, unit_rows
from .spline import Spline, gaussian_mass

LAGS = RADIUS + 1
# The filter passes at least this much at every frequency, which keeps it invertible.
LEAST_RESPONSE = 0.1


def capture_balance(data: Patches) -> Tensor:
    """Patch weights. Captures differ more than their crops do, so small ones count for more."""
    return data.capture.bincount()[data.capture].float().rsqrt()


def cauchy(value: Tensor, scale: float) -> Tensor:
    """A square near zero that lets a few values stray, such as one odd capture's."""
    return scale**2 * (value / scale).square().log1p()


def clipped_quantiles(spline: Spline, clean: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Evenly likely scores of unit variance along a new first axis, and the values they give."""
    scores = torch.special.ndtri((torch.arange(count) + 0.5) / count)
    scores = (scores / scores.square().mean().sqrt()).view(-1, 1, 1, 1, 1)
    return scores, (clean + spline(scores)).clamp(0, 1)


def missing_rise(flow: Flow, count: int = 128) -> Tensor:
    """How far noise fails to rise with the sensor's, at colours and ISOs that data may lack."""
    clean = torch.rand(count, 1, 1, 3) * torch.rand(count, 1, 1, 1)
    given = clean, torch.randint(len(CAMERAS), (count,)), 12800 / 2 ** (3 * torch.rand(count))
    lower, higher = (
        clipped_quantiles(flow.condition(*given, log_gain)[0], clean, 8)[1].var(0) + 1e-6
        for log_gain in (0.0, 0.2)
    )
    return (0.04 - (higher / lower).log()).relu().mean()


def fit_curves(flow: Flow, data: Patches, steps: int, checkpoint: Path | None) -> Tensor:
    """Maximum likelihood of single 8-bit values, with black and white as whole tails.

    Returns each capture's own log gains on the terms of the variance.
    """
    # White balance changes each capture's gains and is unknown in use. Free gains, held near
    # zero, take that up, so the network gains nothing from recognising a scene by its colours.
    gains = nn.Embedding(int(data.capture.max()) + 1, 6)
    nn.init.zeros_(gains.weight)
    order = torch.multinomial(capture_balance(data), 1 << 20, replacement=True)
    clean_pixels, noisy_pixels = (x.flatten(2).mT.contiguous() for x in (data.clean, data.noisy))

    def loss() -> Tensor:
        patch = order[torch.randint(len(order), (256,))]
        where = patch[:, None, None], torch.randint(PATCH * PATCH, (len(patch), 1, 16))
        clean = clean_pixels[where] / 255
        gain = gains(data.capture[patch]).view(-1, 3, 2)
        spline, _ = flow.condition(
            clean, data.camera[patch], data.iso[patch], gain[..., SHOT_OR_READ]
        )
        mass = gaussian_mass(*spline.code_interval(clean, noisy_pixels[where].float()))
        return (
            -(mass + 1e-7).log().mean()
            + 0.02 * cauchy(gain, 0.5).mean()
            + 0.3 * missing_rise(flow)
            # No data shapes a clipped tail, which float images show.
            + 0.002 * spline.slopes.log().diff().square().mean()
            + 1e-4 * (flow.rise.square().sum() + 2 * flow.rise.diff(dim=1).square().sum())
            + 1e-4 * (flow.camera_colour.square().sum() + 10 * flow.camera_bias.square().sum())
            + 1e-5 * sum(layer.weight.square().sum() for layer in (flow.first, flow.second))
        )

    fit(nn.ModuleList([flow, gains]), loss, steps, 1e-2, checkpoint)
    return gains.weight.detach().view(-1, 3, 2)[..., SHOT_OR_READ]


def fit_levels(flow: Flow, data: Patches, gains: Tensor) -> None:
    """Fits each camera's rise with ISO to its captures, which the curves' batches barely move."""
    captures = data[data.capture.diff(prepend=torch.tensor([-1])) != 0]
    wanted = flow.log_terms(captures.camera, captures.iso).detach() + gains[captures.capture]
    start = flow.camera_colour.detach().clone()

    def loss() -> Tensor:
        error = flow.log_terms(captures.camera, captures.iso) - wanted
        return (
            cauchy(error, 0.4).mean((1, 2)).sum()
            + 0.02 * (cauchy(flow.rise, 0.5).sum() + cauchy(flow.rise.diff(dim=1), 0.5).sum())
            + 0.1 * (flow.camera_colour - start).square().sum()
        )

    fit(flow, loss, 1000, 3e-2, parameters=[flow.level, flow.rise, flow.camera_colour])


def correlations(noise: Tensor) -> Tensor:
    """(count, lag, lag, 3, 3) of each (3, size, size) patch, averaged over flips and turns."""
    noise = noise - noise.mean((2, 3), keepdim=True)
    noise = noise / (noise.std((2, 3), keepdim=True) + 1e-3)
    result = torch.zeros(len(noise), LAGS, LAGS, 3, 3)
    for view in (noise, noise.flip(3)):
        for dy in range(LAGS):
            for dx in range(LAGS):
                here = view[:, :, dy:, dx:].flatten(2)
                there = view[:, :, : PATCH - dy, : PATCH - dx].flatten(2)
                result[:, dy, dx] += here @ there.mT / here.shape[2]
    result = result + result.transpose(1, 2)
    return (result + result.mT) / 8


def linearity(spline: Spline, clean: Tensor) -> Tensor:
    """How well clipped noise correlates with its score, which scales every other correlation."""
    scores, noisy = clipped_quantiles(spline, clean, 64)
    return (noisy * scores).mean(0) / (noisy.std(0, correction=0) + 1e-6)


def fit_correlations(flow: Flow, data: Patches, steps: int, checkpoint: Path | None) -> None:
    """Matches each patch's correlations. Likelihood alone cares most for the weakest frequencies,
    which nobody sees, so it has only a small weight."""
    colour = data.clean.float().mean((2, 3))[:, None, None] / 255
    chunks = torch.arange(len(data)).split(256)
    measured = torch.cat([correlations(data.noisy[i].float() - data.clean[i]) for i in chunks])
    with torch.no_grad():
        damping = linearity(flow.condition(colour, data.camera, data.iso)[0], colour)
    damping = damping[..., None] * damping[..., None, :]
    balance = capture_balance(data)
    # The same pixel of the same channel always correlates fully.
    lag_weight = torch.ones(LAGS, LAGS, 3, 3)
    lag_weight[:2, :2] = 4
    lag_weight[0, 0].fill_diagonal_(0)

    def loss() -> Tensor:
        patch = torch.multinomial(balance, 128, replacement=True)
        camera, iso = data.camera[patch], data.iso[patch]
        kernel = flow.kernel(camera, iso)
        padded = nn.functional.pad(kernel, (0, 0, 0, 0, 0, LAGS - 1, 0, LAGS - 1))
        shifted = padded.unfold(1, kernel.shape[1], 1).unfold(2, kernel.shape[2], 1)
        covariance = torch.einsum("nyxij,nvukjyx->nvuik", kernel, shifted)
        mixing = unit_rows(flow.condition(colour[patch], camera, iso)[1], covariance[:, :1, :1])
        error = damping[patch] * (mixing @ covariance @ mixing.mT) - measured[patch]
        few = data[patch[:4]]
        codes, clean = (x[..., :16, :16].permute(0, 2, 3, 1) for x in (few.noisy, few.clean))
        nll = -flow.log_probability(codes.float(), clean / 255, few.camera, few.iso).sum()
        cycles = torch.linspace(0, 0.5, 9)
        ends = flow.kernel(camera[:4], torch.tensor([100.0, 12800.0]).repeat(2))
        weakest = torch.linalg.eigvalsh(frequency_response(ends, cycles, cycles))[..., 0]
        return (
            10 * (LEAST_RESPONSE - weakest).relu().square().sum((1, 2)).mean()
            + 100 * (lag_weight * error.square()).mean()
            + 0.03 * nll / codes.numel()
            + 0.002 * (flow.camera_taps.square().sum() + flow.mixing.weight.square().sum())
        )

    trained = [flow.shared_taps, flow.camera_taps, *flow.mixing.parameters()]
    flow.requires_grad_(False)
    for parameter in trained:
        parameter.requires_grad_(True)
    fit(flow, loss, steps, 1e-2, checkpoint, trained)


def main() -> None:
    parser = training_parser(__doc__, steps=8000)
    parser.add_argument("data", type=Path, help="the noise/train folder")
    parser.add_argument("output", type=Path, help="the weights file to write")
    parser.add_argument("--hold-out", type=int, default=0, help="a scene to keep for validation")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    data = load(options.data)
    data = data[data.scene != options.hold_out]
    flow = Flow()
    fit_levels(flow, data, fit_curves(flow, data, options.steps, options.runs / "curves.pt"))
    fit_correlations(flow, data, options.steps // 8, options.runs / "flow.pt")
    save_weights(flow.tensors(), LAYERS, options.output)


if __name__ == "__main__":
    main()
