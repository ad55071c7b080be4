# SPDX-License-Identifier: GPL-3.0-or-later
"""Both filters, on every kind of layer."""

import numpy as np
import pytest
from gimp_pictures import (
    DEPTHS,
    assert_changed,
    assert_same,
    difference,
    flash_pair,
    icc_profile,
    stored,
)

NOISE = {"camera": "pixel", "iso": 3200.0, "seed": 11, "keep_tones": True}
PHOTO, FLASH = flash_pair(128, 96)
SPACES = {
    "Display P3": [(0.68, 0.32), (0.265, 0.69), (0.15, 0.06)],
    "Rec. 2020": [(0.708, 0.292), (0.17, 0.797), (0.131, 0.046)],
}

both_filters = pytest.mark.parametrize("name", ["noise", "denoise"])


def apply(gimp, name, layer, dtype):
    if name == "noise":
        gimp.merge_filter(layer, **NOISE)
    else:
        gimp.run("denoise", layer, flash=gimp.new_image(stored(FLASH), "flash"))
    return gimp.read(layer, dtype)


def filtered(gimp, name, pixels):
    return apply(gimp, name, gimp.new_image(pixels), pixels.dtype)


@both_filters
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", DEPTHS)
def test_every_format_agrees_with_the_command(gimp, command, name, channels, dtype):
    pixels = stored(PHOTO, dtype, channels)
    result = filtered(gimp, name, pixels)
    assert_changed(result, pixels)
    options = NOISE if name == "noise" else {"flash": stored(FLASH)}
    assert_same(result, command.filter(name, pixels, **options))
    if channels % 2 == 0:
        assert difference(result[..., -1], pixels[..., -1]).max() < 1e-3


@both_filters
@pytest.mark.parametrize("space", ["linear", *SPACES])
def test_the_colour_space_does_not_change_the_result(gimp, name, space):
    pixels = stored(PHOTO, np.float32)
    layer = gimp.new_image(pixels)
    if space == "linear":
        gimp.make_linear(layer.get_image())
    else:
        gimp.convert_profile(layer.get_image(), icc_profile(SPACES[space]))
    error = difference(apply(gimp, name, layer, np.float32), filtered(gimp, name, pixels))
    assert error.mean() < 0.1


@both_filters
def test_values_below_zero_and_above_one_survive(gimp, name):
    pixels = stored(PHOTO, np.float32)
    pixels[:40, :40], pixels[-40:, -40:] = 2.5, -0.3
    result = filtered(gimp, name, pixels)
    assert result[:30, :30].mean() == pytest.approx(2.5, abs=0.05)
    assert result[-30:, -30:].mean() == pytest.approx(-0.3, abs=0.05)


@both_filters
def test_a_pixel_that_is_not_finite_harms_no_other(gimp, name):
    pixels = stored(PHOTO, np.float32)
    expected = filtered(gimp, name, pixels)
    pixels[20, 30], pixels[60, 90] = np.nan, np.inf
    others = np.isfinite(pixels)
    error = difference(filtered(gimp, name, pixels)[others], expected[others])
    assert error.mean() < 0.1


@both_filters
def test_colour_under_transparency_changes_no_visible_pixel(gimp, name):
    results = []
    for hidden_colour in [(255, 0, 255, 0), (0, 0, 0, 0)]:
        pixels = stored(PHOTO, channels=4)
        pixels[30:60, 40:80] = hidden_colour
        results.append(filtered(gimp, name, pixels))
    visible = pixels[..., 3] > 0
    assert np.array_equal(results[0][visible], results[1][visible])
    assert not results[0][~visible][:, 3].any()


@both_filters
@pytest.mark.parametrize(("width", "height"), [(1, 1), (1, 70), (70, 1), (5, 7)])
def test_tiny_layers_agree_with_the_command(gimp, command, name, width, height):
    pixels = stored(PHOTO[:height, :width], np.uint16)
    options = NOISE if name == "noise" else {"flash": stored(FLASH)}
    assert_same(filtered(gimp, name, pixels), command.filter(name, pixels, **options))


def test_noise_works_on_an_indexed_image(gimp):
    layer = gimp.new_image(stored(FLASH))
    gimp.make_indexed(layer.get_image())
    before = gimp.read(layer)
    assert_changed(apply(gimp, "noise", layer, np.uint8), before)
