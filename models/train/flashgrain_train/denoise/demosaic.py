# SPDX-License-Identifier: GPL-3.0-or-later
"""Two ways to demosaic a Bayer plane. Each leaves its own pattern in the noise.

masks is (3, height, width), and 1 where the sensor has that colour. Planes wrap around.
"""

import torch
from torch import Tensor

Step = tuple[int, int]

AXES: tuple[Step, Step] = ((1, 0), (0, 1))
DIAGONALS: tuple[Step, Step] = ((1, 1), (1, -1))
SIDES = (1, -1)
TINY = 1e-5


def _at(plane: Tensor, step: Step, times: int) -> Tensor:
    return plane.roll((times * step[0], times * step[1]), (-2, -1))


def _around(plane: Tensor, step: Step, times: int = 1) -> Tensor:
    return _at(plane, step, times) + _at(plane, step, -times)


def _slope(plane: Tensor, step: Step) -> Tensor:
    return (_at(plane, step, 1) - _at(plane, step, -1)).abs()


def _spread(plane: Tensor) -> Tensor:
    for axis in AXES:
        plane = plane + _around(plane, axis) / 2
    return plane


def by_gradient(mosaic: Tensor, masks: Tensor) -> Tensor:
    """Green along the smoother axis, then red and blue as differences from it."""
    guesses, roughness = [], []
    for axis in AXES:
        bend = 2 * mosaic - _around(mosaic, axis, 2)
        guesses.append(_around(mosaic, axis) / 2 + bend / 4)
        roughness.append(_spread(bend**2 + _slope(mosaic, axis) ** 2) + 1e-12)
    guess = torch.lerp(guesses[0], guesses[1], roughness[0] / (roughness[0] + roughness[1]))
    green = torch.lerp(guess, mosaic, masks[1])
    red, blue = green + _spread((mosaic - green) * masks[::2])
    return torch.stack([red, green, blue])


def _leaning(mosaic: Tensor, steps: tuple[Step, Step]) -> Tensor:
    """How much to prefer the second of two directions."""
    roughness = []
    for step in steps:
        odd = _around(mosaic, step, 3) - _around(mosaic, step)
        energy = (odd - 3 * _around(mosaic, step, 2) + 6 * mosaic) ** 2
        roughness.append(energy + _around(energy, step) + TINY**2)
    here = roughness[0] / (roughness[0] + roughness[1])
    nearby = (_around(here, DIAGONALS[0]) + _around(here, DIAGONALS[1])) / 4
    return torch.where((here - 0.5).abs() < (nearby - 0.5).abs(), nearby, here)


def _between(guesses: list[Tensor], slope: Tensor, beside: list[Tensor], step: Step) -> Tensor:
    """Mixes the guesses from a pixel's two sides, trusting the side whose slopes are gentler."""
    doubts = [TINY + slope + _at(slope, step, 2 * side) + beside[i] for i, side in enumerate(SIDES)]
    return torch.lerp(guesses[0], guesses[1], doubts[0] / (doubts[0] + doubts[1]))


def _green(mosaic: Tensor, step: Step) -> Tensor:
    level, slope = _spread(mosaic), _slope(mosaic, step)
    guesses = [
        _at(mosaic, step, side) * 2 * level / (TINY + level + _at(level, step, 2 * side))
        for side in SIDES
    ]
    beside = [_at(slope, step, side) + _at(slope, step, 3 * side) for side in SIDES]
    return _between(guesses, slope, beside, step)


def _colour(known: Tensor, green: Tensor, steps: tuple[Step, Step], leaning: Tensor) -> Tensor:
    first, second = (
        _between(
            [_at(known - green, step, side) for side in SIDES],
            _slope(known, step),
            [(green - _at(green, step, 2 * side)).abs() for side in SIDES],
            step,
        )
        for step in steps
    )
    return green + torch.lerp(first, second, leaning)


def by_ratio(mosaic: Tensor, masks: Tensor) -> Tensor:
    """Luis Sanz Rodriguez's ratio corrected demosaicing, darktable's default."""
    mosaic = mosaic.relu()
    leaning = _leaning(mosaic, AXES)
    guess = torch.lerp(_green(mosaic, AXES[0]), _green(mosaic, AXES[1]), leaning)
    green = torch.lerp(guess, mosaic, masks[1])
    opposite = _colour(mosaic, green, DIAGONALS, _leaning(mosaic, DIAGONALS))
    known = torch.lerp(opposite, mosaic, masks[::2])
    red, blue = torch.lerp(known, _colour(known, green, AXES, leaning), masks[1])
    return torch.stack([red, green, blue]).relu()
