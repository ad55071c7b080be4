# SPDX-License-Identifier: GPL-3.0-or-later
"""Noise filters in saved images."""

from pathlib import Path

import numpy as np
import pytest
from gimp_pictures import assert_same, scene, stored, with_noise

FIXTURES = Path(__file__).parent / "fixtures"
CAMERA_FILTER = {
    **{"camera": "nexus-6", "iso": 2500.0, "seed": 4_000_000_000, "amount": 1.3},
    **{"luma": 0.9, "chroma": 0.7, "grain_size": 1.6},
    **{"shadows": 1.2, "midtones": 0.8, "highlights": 0.4},
}


def edited_image(gimp, dtype):
    """A layer with a camera filter, under one with a matched filter that a selection limits.

    release-1.0.xcf is this image in 8 bits, as that release saved it. Never save it again.
    """
    layer = gimp.new_image(stored(scene(96, 64), dtype))
    image = layer.get_image()
    gimp.append_filter(layer, keep_tones=False, **CAMERA_FILTER)

    element = gimp.add_layer(image, stored(scene(40, 40, seed=1), dtype), "element", (50, 12))
    gimp.select(image, 56, 20, 30, 26)
    gimp.run("match", element, reference=gimp.new_image(stored(with_noise(scene(384, 320), 0.03))))
    gimp.select_none(image)
    return image


def all_settings(gimp, image):
    return [settings for layer in image.get_layers() for settings in gimp.filter_settings(layer)]


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_filters_survive_saving_with_the_same_pixels(gimp, tmp_path, dtype):
    image = edited_image(gimp, dtype)
    before = gimp.read_visible(image, dtype)
    gimp.save(image, tmp_path / "saved.xcf")
    reopened = gimp.load(tmp_path / "saved.xcf")
    assert all_settings(gimp, reopened) == [pytest.approx(s) for s in all_settings(gimp, image)]
    assert np.array_equal(gimp.read_visible(reopened, dtype), before)


def test_both_ends_of_every_slider_survive_saving(gimp, tmp_path):
    layer = gimp.new_image(stored(scene(16, 16)))
    for end in (1, 2):
        gimp.append_filter(layer, **{k: v[end] for k, v in gimp.filter_ranges(layer).items()})
    gimp.save(layer.get_image(), tmp_path / "ends.xcf")
    reopened = all_settings(gimp, gimp.load(tmp_path / "ends.xcf"))
    assert reopened == [pytest.approx(s) for s in gimp.filter_settings(layer)]


def test_an_image_saved_by_release_1_0_still_renders_as_the_command_does(gimp, command, tmp_path):
    """The core's tests pin the pixels of each model version."""
    element, photo = gimp.load(FIXTURES / "release-1.0.xcf").get_layers()
    [matched] = gimp.filter_settings(element)
    profile = tmp_path / "stored.profile"
    profile.write_text(matched["profile"])
    expected_photo = command.noise(gimp.read(photo), **CAMERA_FILTER)
    expected_element = gimp.read(element).copy()
    noisy = command.noise(expected_element, profile=profile, seed=matched["seed"], keep_tones=True)
    expected_element[8:34, 6:36] = noisy[8:34, 6:36]

    for layer, expected in [(photo, expected_photo), (element, expected_element)]:
        layer.merge_filters()
        assert_same(gimp.read(layer), expected)
