# SPDX-License-Identifier: GPL-3.0-or-later
"""Passes tensors to the trainer's C functions."""

import ctypes
from typing import Any

from torch import Tensor

from flashgrain_train import core


def call(function: str, *arguments: Any) -> Any:
    """Tensors that the function writes must be contiguous already."""
    dense = [item.contiguous() if isinstance(item, Tensor) else item for item in arguments]
    raw = [ctypes.c_void_p(item.data_ptr()) if isinstance(item, Tensor) else item for item in dense]
    return getattr(core.library(), function)(*raw)
