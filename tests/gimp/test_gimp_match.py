# SPDX-License-Identifier: GPL-3.0-or-later
"""Match Camera Noise, without its dialog."""

import numpy as np
import pytest
from gimp_pictures import assert_changed, assert_same, scene, stored, with_noise
from gimp_session import GimpError

CLEAN = stored(scene())
NOISY = stored(with_noise(scene(384, 320, seed=2), 0.03))
GREY = np.full((96, 96, 3), 128, np.uint8)


def with_filters(gimp, layer):
    layer.merge_filters()
    return gimp.read(layer)


def half_noisy():
    """Grey, with a spread of 3 codes on the left and 12 on the right."""
    half = np.full((256, 256, 3), 0.5)
    return stored(np.hstack([with_noise(half, 3 / 255), with_noise(half, 12 / 255)]))


@pytest.mark.installed
def test_it_adds_an_editable_filter_that_holds_the_commands_profile(gimp, command):
    layer = gimp.new_image(CLEAN)
    gimp.run("match", layer, reference=gimp.new_image(NOISY))
    assert np.array_equal(gimp.read(layer), CLEAN)
    [settings] = gimp.filter_settings(layer)
    assert 0 < len(settings["profile"]) < 4096
    options = {"profile": command.match(NOISY), "seed": settings["seed"], "keep_tones": True}
    assert_same(with_filters(gimp, layer), command.noise(CLEAN, **options))


def test_the_reference_is_the_largest_visible_layer_below(gimp):
    photo = gimp.new_image(NOISY)
    image = photo.get_image()
    gimp.add_layer(image, stored(scene(400, 400)), "hidden").set_visible(False)
    gimp.add_layer(image, CLEAN, "another element")
    layer = gimp.add_layer(image, GREY, "element")
    gimp.run("match", layer)
    gimp.run("match", layer, reference=photo)
    guessed, given = gimp.filter_settings(layer)
    assert guessed["profile"] == given["profile"]


@pytest.mark.parametrize(("left", "spread"), [(20, 3), (276, 12)])
def test_a_selection_marks_what_to_measure_and_stays(gimp, left, spread):
    reference = gimp.new_image(half_noisy(), offset=(20, 100), size=(600, 400))
    image = reference.get_image()
    layer = gimp.add_layer(image, GREY, "element")
    gimp.select(image, left + 10, 110, 236, 236, feather=4)
    selection = gimp.read_selection(image)
    gimp.run("match", layer, reference=reference)

    assert np.allclose(gimp.read_selection(image), selection, atol=1e-6)
    assert not image.get_channels() and image.get_selected_layers() == [layer]
    assert with_filters(gimp, layer).std() == pytest.approx(spread, rel=0.2)


def test_a_selection_can_mark_where_to_add_noise_instead(gimp):
    reference = gimp.new_image(NOISY)
    layer = gimp.add_layer(reference.get_image(), GREY, "element")
    gimp.select(reference.get_image(), 0, 0, 10, 96)
    gimp.run("match", layer, reference=reference, measure_selection=False)
    result = with_filters(gimp, layer)
    assert_changed(result[:, :10], GREY[:, :10])
    assert np.array_equal(result[:, 10:], GREY[:, 10:])


def test_too_little_to_measure_is_said_and_changes_nothing(gimp):
    layer = gimp.new_image(CLEAN)
    layer.get_image().clean_all()
    with pytest.raises(GimpError, match="measure"):
        gimp.run("match", layer, reference=gimp.new_image(NOISY[:4, :4].copy()))
    assert not layer.get_filters() and not layer.get_image().is_dirty()


def test_a_lone_layer_needs_a_reference(gimp):
    with pytest.raises(GimpError, match="Choose a reference"):
        gimp.run("match", gimp.new_image(CLEAN))


def test_a_mask_is_refused(gimp):
    layer = gimp.new_image(NOISY)
    with pytest.raises(GimpError, match="Select a layer"):
        gimp.run("match", gimp.add_mask(layer), reference=layer)
