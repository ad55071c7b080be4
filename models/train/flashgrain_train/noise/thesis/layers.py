# SPDX-License-Identifier: GPL-3.0-or-later
"""Invertible layers. Forward goes from noise towards a unit Gaussian."""

import math

import torch
from torch import Tensor, nn

from .conditions import CELLS, CellFactor, Condition, ImageNetwork
from .rational_spline import PARAMETERS, rational_spline

TYPICAL_DEVIATION = 15.0


class Layer(nn.Module):
    kind = ""  # its name in a weights file, where the C core can sample it

    def forward(self, x: Tensor, condition: Condition) -> tuple[Tensor, Tensor]:
        """The result, and each image's log determinant."""
        raise NotImplementedError

    def inverse(self, y: Tensor, condition: Condition) -> Tensor:
        raise NotImplementedError

    def tensors(self) -> dict[str, Tensor]:
        """What the C core needs to run the inverse."""
        raise NotImplementedError


class Affine(Layer):
    """Scales and shifts each value by amounts that depend on the condition alone."""

    def terms(self, condition: Condition) -> tuple[Tensor, Tensor]:
        """The log scale and the shift."""
        raise NotImplementedError

    def forward(self, x: Tensor, condition: Condition) -> tuple[Tensor, Tensor]:
        log_scale, shift = self.terms(condition)
        return x * log_scale.exp() + shift, log_scale.expand_as(x).sum((1, 2, 3))

    def inverse(self, y: Tensor, condition: Condition) -> Tensor:
        log_scale, shift = self.terms(condition)
        return (y - shift) / log_scale.exp()


class CellAffine(Affine):
    """The thesis's CA(c, g)."""

    kind = "cell_affine"

    def __init__(self, channels: int = 3, deviation: float = 1.0) -> None:
        super().__init__()
        self.log_scale = nn.Parameter(torch.full((CELLS, channels), -math.log(deviation)))
        self.shift = nn.Parameter(torch.zeros(CELLS, channels))

    def terms(self, condition: Condition) -> tuple[Tensor, Tensor]:
        index = condition.cell, slice(None), None, None
        return self.log_scale[index], self.shift[index]

    def tensors(self) -> dict[str, Tensor]:
        scale = (-self.log_scale).exp()
        return {"scale": scale, "offset": -self.shift * scale}


class CleanAffine(Affine):
    """The thesis's CA(I, c, g)."""

    def __init__(self) -> None:
        super().__init__()
        self.network = ImageNetwork(3, 6)
        self.factor = CellFactor()

    def terms(self, condition: Condition) -> tuple[Tensor, Tensor]:
        shift, log_scale = self.network(condition.clean).chunk(2, 1)
        return log_scale.tanh() * self.factor()[condition.cell, :, None, None], shift


class SignalDependent(Affine):
    """A variance that is linear in the clean value: the noise level function."""

    def __init__(self) -> None:
        super().__init__()
        self.log_terms = nn.Parameter(torch.full((CELLS, 2), 2 * math.log(TYPICAL_DEVIATION)))

    def terms(self, condition: Condition) -> tuple[Tensor, Tensor]:
        slope, floor = self.log_terms.exp()[condition.cell, :, None, None].chunk(2, 1)
        return -(slope * condition.clean + floor).log() / 2, torch.zeros(())


class Mixing(Layer):
    """An invertible 1x1 convolution as its LU factors: one for all cells, or one for each."""

    kind = "mixing"

    def __init__(self, per_cell: bool = False) -> None:
        super().__init__()
        count = CELLS if per_cell else 1
        start = torch.eye(3) if per_cell else torch.linalg.qr(torch.randn(3, 3))[0]
        permutation, lower, upper = torch.linalg.lu(start)
        self.permutation = nn.Buffer(permutation)
        self.sign = nn.Buffer(upper.diag().sign())
        self.lower, self.upper = (nn.Parameter(x.repeat(count, 1, 1)) for x in (lower, upper))
        self.log_diagonal = nn.Parameter(upper.diag().abs().log().repeat(count, 1))

    def matrices(self) -> Tensor:
        upper = self.upper.triu(1) + (self.sign * self.log_diagonal.exp()).diag_embed()
        return self.permutation @ (self.lower.tril(-1) + torch.eye(3)) @ upper

    def forward(self, x: Tensor, condition: Condition) -> tuple[Tensor, Tensor]:
        which = condition.cell % len(self.lower)
        y = (self.matrices()[which] @ x.flatten(2)).view_as(x)
        return y, self.log_diagonal.sum(1)[which] * x[0, 0].numel()

    def inverse(self, y: Tensor, condition: Condition) -> Tensor:
        which = condition.cell % len(self.lower)
        return (self.matrices().inverse()[which] @ y.flatten(2)).view_as(y)

    def tensors(self) -> dict[str, Tensor]:
        return {"matrix": self.matrices().squeeze(0).inverse()}


class AffineCoupling(Layer):
    """The thesis's CAC or, without conditions, Noise Flow's coupling. Red passes through."""

    kind = "affine_coupling"

    def __init__(self, conditional: bool = True) -> None:
        super().__init__()
        self.network = ImageNetwork(4 if conditional else 1, 4)
        self.limit = nn.Parameter(torch.ones(()))
        self.factor = CellFactor() if conditional else None

    def limits(self) -> Tensor:
        return self.limit * (self.factor() if self.factor else torch.ones(CELLS, 1))

    def terms(self, kept: Tensor, condition: Condition) -> tuple[Tensor, Tensor]:
        seen = torch.cat([kept, condition.clean], 1) if self.factor else kept
        shift, log_scale = self.network(seen).chunk(2, 1)
        return log_scale.tanh() * self.limits()[condition.cell, :, None, None], shift

    def forward(self, x: Tensor, condition: Condition) -> tuple[Tensor, Tensor]:
        kept, changed = x.split([1, 2], 1)
        log_scale, shift = self.terms(kept, condition)
        return torch.cat([kept, changed * log_scale.exp() + shift], 1), log_scale.sum((1, 2, 3))

    def inverse(self, y: Tensor, condition: Condition) -> Tensor:
        kept, changed = y.split([1, 2], 1)
        log_scale, shift = self.terms(kept, condition)
        return torch.cat([kept, (changed - shift) / log_scale.exp()], 1)

    def tensors(self) -> dict[str, Tensor]:
        return self.network.tensors() | {"scale_limit": self.limits()}


class SplineCoupling(Layer):
    """The thesis's CSC. Red passes through."""

    def __init__(self) -> None:
        super().__init__()
        self.network = ImageNetwork(4, 2 * PARAMETERS)
        self.factor = CellFactor()

    def _run(self, x: Tensor, condition: Condition, inverse: bool) -> tuple[Tensor, Tensor]:
        kept, changed = x.split([1, 2], 1)
        shape = self.network(torch.cat([kept, condition.clean], 1)).unflatten(1, (PARAMETERS, 2))
        factor = self.factor()[condition.cell, :, None, None, None]
        changed, log_slope = rational_spline(changed, shape, factor, inverse)
        return torch.cat([kept, changed], 1), log_slope.sum((1, 2, 3))

    def forward(self, x: Tensor, condition: Condition) -> tuple[Tensor, Tensor]:
        return self._run(x, condition, inverse=False)

    def inverse(self, y: Tensor, condition: Condition) -> Tensor:
        return self._run(y, condition, inverse=True)[0]
