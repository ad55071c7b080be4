# SPDX-License-Identifier: GPL-3.0-or-later
"""Loads the built C core, so that training and the product share one implementation."""

import ctypes
import functools
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

CHECKOUT = Path(__file__).resolve().parents[3]

Floats = NDArray[np.float32]


class Rect(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ("x", "y", "width", "height")]


class Buffer(ctypes.Structure):
    _fields_ = [("pixels", ctypes.c_void_p), ("stride", ctypes.c_size_t), ("rect", Rect)]


class Port(ctypes.Structure):
    """A FlashgrainSource or a FlashgrainSink, which are laid out alike."""

    _fields_ = [("rect", Rect), ("function", ctypes.c_void_p), ("data", ctypes.c_void_p)]


@functools.cache
def library() -> ctypes.CDLL:
    """The public interface and bridge.c, from the folder in FLASHGRAIN_BUILD or from build/."""
    build = Path(os.environ.get("FLASHGRAIN_BUILD", CHECKOUT / "build"))
    core = ctypes.CDLL(str(build / "core" / "libflashgrain-train.so"))
    core.flashgrain_buffer_source.restype = Port
    core.flashgrain_buffer_sink.restype = Port
    return core


class Error(ctypes.Structure):
    _fields_ = [("domain", ctypes.c_uint32), ("code", ctypes.c_int), ("message", ctypes.c_char_p)]


def call(name: str, *arguments: Any) -> ctypes.c_void_p:
    """Calls a function whose last parameter is a GError, and raises that error."""
    function = getattr(library(), name)
    function.restype = ctypes.c_void_p
    error = ctypes.POINTER(Error)()
    result = function(*arguments, ctypes.byref(error))
    if error:
        raise ValueError(error.contents.message.decode())
    return ctypes.c_void_p(result)


def opaque(rgb: Floats) -> Floats:
    """(height, width, 3) -> a new contiguous (height, width, 4)."""
    rgba = np.ones((*rgb.shape[:2], 4), np.float32)
    rgba[..., :3] = rgb
    return rgba


def buffer(rgba: Floats) -> Buffer:
    """Borrows a contiguous (height, width, 4) array, which must outlive the result."""
    height, width, _ = rgba.shape
    return Buffer(rgba.ctypes.data, 4 * width, Rect(0, 0, width, height))
