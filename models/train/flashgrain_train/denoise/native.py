# SPDX-License-Identifier: GPL-3.0-or-later
"""The C core's denoiser, on (height, width, 3) arrays in 0..1."""

import ctypes
from pathlib import Path

import numpy as np

from flashgrain_train.core import Floats, buffer, call, library, opaque


class Setup(ctypes.Structure):
    _fields_ = [
        ("weights", ctypes.c_char_p),
        ("model_version", ctypes.c_int),
        ("align", ctypes.c_int),
    ]


class Settings(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_double) for name in ("strength", "luma", "chroma", "flash_detail")),
        ("show_trust", ctypes.c_int),
    ]


def denoise(
    photo: Floats,
    flash: Floats | None,
    weights: Path | None = None,
    align: bool = True,
    **settings: float,
) -> tuple[Floats, bool]:
    """The result, and whether the core had a notice. settings are FlashgrainDenoiseSettings."""
    core = library()
    core.flashgrain_denoise_setup_defaults.restype = Setup
    core.flashgrain_denoise_defaults.restype = Settings
    setup, chosen = core.flashgrain_denoise_setup_defaults(), core.flashgrain_denoise_defaults()
    setup.weights, setup.align = weights and bytes(weights), align
    for name, value in settings.items():
        setattr(chosen, name, value)
    frames = [opaque(frame) for frame in (photo, flash) if frame is not None]
    frames.append(np.empty_like(frames[0]))
    buffers = [ctypes.byref(buffer(frame)) for frame in frames]
    sources = [*(ctypes.byref(core.flashgrain_buffer_source(each)) for each in buffers[:-1]), None][
        :2
    ]
    sink = ctypes.byref(core.flashgrain_buffer_sink(buffers[-1]))
    plan = call("flashgrain_denoise_analyse", ctypes.byref(setup), *sources, None)
    try:
        scale = ctypes.c_double(1)
        call("flashgrain_denoise_render", plan, ctypes.byref(chosen), *sources, scale, sink, None)
        return frames[-1][..., :3], bool(core.flashgrain_denoise_notice(plan))
    finally:
        core.flashgrain_denoise_plan_unref(plan)
