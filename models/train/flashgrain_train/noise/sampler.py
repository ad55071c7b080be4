# SPDX-License-Identifier: GPL-3.0-or-later
"""The C core's noise filter and matcher, on (height, width, 3) arrays in 0..1."""

import ctypes
from collections.abc import Sequence

from ..core import Floats, buffer, call, library, opaque

AMOUNTS = ("iso", "amount", "luma", "chroma", "grain_size", "shadows", "midtones", "highlights")


class Settings(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_char_p) for name in ("camera", "profile", "weights")),
        ("model_version", ctypes.c_int),
        ("seed", ctypes.c_uint32),
        *((name, ctypes.c_double) for name in AMOUNTS),
        *((name, ctypes.c_int) for name in ("keep_tones", "noise_only", "clipped")),
    ]


def add_noise(clean: Floats, scale: float = 1.0, **settings: str | float) -> Floats:
    """settings are fields of FlashgrainNoiseSettings. The result is not clipped."""
    core = library()
    core.flashgrain_noise_defaults.restype = Settings
    chosen = core.flashgrain_noise_defaults()
    for name, value in settings.items():
        setattr(chosen, name, value.encode() if isinstance(value, str) else value)
    plan = call("flashgrain_noise_plan", ctypes.byref(chosen))
    rgba = opaque(clean)
    pixels = ctypes.byref(buffer(rgba))
    source, sink = core.flashgrain_buffer_source(pixels), core.flashgrain_buffer_sink(pixels)
    try:
        arguments = ctypes.byref(source), ctypes.c_double(scale), ctypes.byref(sink)
        call("flashgrain_noise_render", plan, *arguments, None)
    finally:
        core.flashgrain_noise_plan_unref(plan)
    return rgba[..., :3]


def camera_noise(clean: Floats, camera: str, iso: float, seed: int) -> Floats:
    """What the camera would have recorded of this clean image, clipped as it would be."""
    return add_noise(clean, camera=camera, iso=iso, seed=seed, clipped=True).clip(0, 1)


def match(photos: Sequence[Floats], cleans: Sequence[Floats] = ()) -> str:
    """The profile of the photos' noise. cleans are their clean versions, if known."""
    core = library()
    core.flashgrain_matcher_new.restype = ctypes.c_void_p
    matcher = ctypes.c_void_p(core.flashgrain_matcher_new())
    try:
        for index, photo in enumerate(photos):
            images = [opaque(image) for image in (photo, *cleans[index : index + 1])]
            buffers = [ctypes.byref(buffer(image)) for image in images]
            sources = [ctypes.byref(core.flashgrain_buffer_source(each)) for each in buffers]
            call("flashgrain_matcher_add", matcher, *[*sources, None][:2], None)
        text = call("flashgrain_matcher_profile", matcher, None)
    finally:
        core.flashgrain_matcher_free(matcher)
    profile = ctypes.string_at(text).decode()
    core.g_free(text)
    return profile
