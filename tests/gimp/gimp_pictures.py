# SPDX-License-Identifier: GPL-3.0-or-later
"""Seeded test pictures, as float sRGB arrays, and ways to compare them."""

import ctypes

import numpy as np
from PIL import Image, ImageDraw

DEPTHS = [np.uint8, np.uint16, np.float32]


def scene(width=192, height=160, seed=0):
    """Overlapping coloured shapes."""
    random = np.random.default_rng(seed)
    image = Image.new("RGB", (width * 2, height * 2), "grey")
    draw = ImageDraw.Draw(image)
    for _ in range(width * height // 250):
        corner = random.uniform(-20, image.size)
        shape = draw.ellipse if random.random() < 0.5 else draw.rectangle
        colour = tuple(random.integers(50, 230, 3))
        shape([*corner, *(corner + random.uniform(8, 70, 2))], fill=colour)
    return np.asarray(image.reduce(2), np.float32) / 255


def with_noise(picture, sigma=0.06, seed=1):
    noise = np.random.default_rng(seed).normal(0, sigma, picture.shape)
    return np.clip(picture + noise, 0, 1).astype(np.float32)


def flash_pair(width=192, height=160, seed=0):
    """A noisy frame in warm, dim light, and the flash frame."""
    flash = scene(width, height, seed)
    return with_noise(flash * [0.8, 0.65, 0.5]), flash


def stored(picture, dtype=np.uint8, channels=3):
    """The picture in a depth, as grey (1, 2) or colour (3, 4); even counts add an alpha ramp."""
    if channels < 3:
        picture = picture[..., 1:2]
    if channels % 2 == 0:
        alpha = np.broadcast_to(np.linspace(0.2, 1, picture.shape[1]), picture.shape[:2])
        picture = np.dstack([picture, alpha])
    if dtype == np.float32:
        return np.array(picture, dtype, order="C")
    return np.rint(picture * np.iinfo(dtype).max).astype(dtype)


def difference(first, second):
    """In codes of an 8-bit image."""
    assert first.shape == second.shape and first.dtype == second.dtype
    white = 1 if first.dtype == np.float32 else np.iinfo(first.dtype).max
    return np.abs(first.astype(float) - second) * 255 / white


def assert_same(first, second):
    """Equal but for rounding: one code at a few 8-bit samples, and far less at other depths."""
    error = difference(first, second)
    assert error.max() <= (1 if first.dtype == np.uint8 else 0.25)
    assert error.mean() < 0.02


def assert_changed(first, second):
    assert difference(first, second).mean() > 0.3


def icc_profile(primaries):
    """A profile with sRGB's curve and white, and these (x, y) primaries."""
    babl = ctypes.CDLL("libbabl-0.1.so.0")
    babl.babl_init()
    for function in (babl.babl_trc, babl.babl_space_from_chromaticities, babl.babl_space_get_icc):
        function.restype = ctypes.c_void_p
    curve = ctypes.c_void_p(babl.babl_trc(b"sRGB"))
    numbers = map(ctypes.c_double, (0.3127, 0.329, *np.ravel(primaries)))
    space = babl.babl_space_from_chromaticities(None, *numbers, curve, curve, curve, 1)
    size = ctypes.c_int()
    data = babl.babl_space_get_icc(ctypes.c_void_p(space), ctypes.byref(size))
    return ctypes.string_at(data, size.value)
