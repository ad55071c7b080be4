# SPDX-License-Identifier: GPL-3.0-or-later
"""One synthetic scene for each way in which a flash denoiser can spoil a photo."""

import numpy as np
import pytest
from scipy import ndimage

from flashgrain_train.denoise.native import denoise

SIDE = 256
CODE = 1 / 255
WARM = np.array([1.0, 0.75, 0.45])
Y, X = np.mgrid[:SIDE, :SIDE]


def texture(seed, sigma):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(SIDE, SIDE)), sigma)
    return field / field.std()


FINE = 0.02 * texture(1, 0.8)
SURFACE = 0.55 + FINE + 0.03 * texture(2, 3) + 0.05 * texture(3, 10)
AMBIENT = (SURFACE[..., None] * WARM).astype(np.float32)
FLASH = np.dstack([SURFACE] * 3).astype(np.float32)


def noisy(image, sigma=20):
    return image + np.random.default_rng(0).normal(0, sigma * CODE, image.shape).astype(np.float32)


def guided(photo, flash, **settings):
    result, ignored = denoise(photo, flash, **settings)
    assert not ignored
    return result


def rms(error):
    return np.sqrt(np.mean(np.square(error)))


def copied(result, pattern):
    """The share of a pattern's edges that shows in the result."""
    edges = pattern - ndimage.gaussian_filter(pattern, 3)
    return ((result - AMBIENT).mean(2) * edges).sum() / np.square(edges).sum()


INTRUDERS = {
    "shadow": -0.3 * (np.hypot(X - 120, Y - 130) < 60),
    "thin shadow": -0.3 * ((abs(X - 0.3 * Y - 90) < 3) & (abs(Y - 128) < 90)),
    "glint": 0.45 * (np.hypot(X % 80 - 40, Y % 80 - 40) < 3),
    "moved object": 0.25 * np.sign(np.sin(X / 2)) * (abs(X - 100) < 30) * (abs(Y - 140) < 30),
}


@pytest.mark.parametrize("name", INTRUDERS)
def test_what_only_the_flash_frame_shows_is_not_copied(name):
    pattern = ndimage.gaussian_filter(INTRUDERS[name], 0.6)
    result = guided(noisy(AMBIENT), FLASH + pattern[..., None])
    assert abs(copied(result, pattern)) < 0.03


def test_an_edge_that_moved_leaves_no_ghost():
    def with_post(image, x):
        return np.where(((abs(X - x) < 20) & (abs(Y - 128) < 40))[..., None], 0.3 * image, image)

    truth = with_post(AMBIENT, 100)
    result = guided(noisy(truth), with_post(FLASH, 130))
    across_the_ghost = (result - truth)[95:160, 140:160].mean((0, 2))
    assert np.ptp(across_the_ghost) < 5 * CODE


def test_the_ambient_colour_stays():
    blue_corner = np.dstack([0.5 + X / 512, np.full_like(SURFACE, 0.9), 1.3 - X / 512])
    error = guided(noisy(AMBIENT), (FLASH * blue_corner).astype(np.float32)) - AMBIENT
    assert abs(error.reshape(4, 64, 4, 64, 3).mean((1, 3))).max() < 1.2 * CODE


def test_texture_below_the_noise_comes_back():
    def kept(result):
        return 1 + copied(result, FINE) / WARM.mean()

    photo = noisy(AMBIENT)
    assert kept(guided(photo, FLASH)) > 0.75
    assert kept(denoise(photo, None)[0]) < 0.5


@pytest.mark.parametrize("flash", [FLASH, None], ids=["guided", "alone"])
def test_the_coarse_grain_of_a_pushed_photo_is_not_taken_for_texture(flash):
    colour = np.dstack([texture(seed, 1.1) for seed in (5, 6, 7)])
    grain = CODE * (20 * texture(4, 0.6)[..., None] + 16 * colour)
    result, _ = denoise((AMBIENT + grain).clip(0, 1).astype(np.float32), flash)
    assert rms(result - AMBIENT) < 0.33 * rms(grain)


def test_a_flat_sky_has_no_seam():
    sky = np.broadcast_to(np.float32([0.35, 0.5, 0.8]), (200, 400, 3))
    result, _ = denoise(noisy(sky), sky, align=False)
    steps = np.abs(np.diff(result[:, 8:-8], axis=1)).mean((0, 2))
    assert steps.max() < 2 * np.median(steps)


@pytest.mark.parametrize("frame", ["photo", "photo alone", "flash"])
def test_hot_pixels_leave_no_trace(frame):
    photo, flash = noisy(0.5 * AMBIENT, 8), FLASH.copy()
    hot = (slice(20, None, 31), slice(20, None, 37))
    (flash if frame == "flash" else photo)[*hot, 0] = 1
    (flash if frame == "flash" else photo)[20, 20::37] = 1
    result, _ = denoise(photo, None if frame == "photo alone" else flash)
    assert rms((result - 0.5 * AMBIENT)[hot]) < 8 * CODE


def test_the_trust_view_is_dark_in_a_region_that_disagrees():
    flash = np.where((X < 128)[..., None], FLASH, FLASH[::-1])
    trust = guided(noisy(AMBIENT), flash, show_trust=True)
    assert trust[:, :100].mean() > 0.7
    assert trust[:, 180:].mean() < 0.35
