# SPDX-License-Identifier: GPL-3.0-or-later
"""The Camera Noise filter."""

import subprocess

import numpy as np
import pytest
from gimp_pictures import assert_changed, assert_same, difference, scene, stored
from gimp_session import GimpError
from PIL import ExifTags, Image

SETTINGS = {"camera": "lg-g4", "iso": 1600.0, "seed": 7}


def merged(gimp, pixels, **settings):
    layer = gimp.new_image(pixels)
    gimp.merge_filter(layer, **settings)
    return gimp.read(layer, pixels.dtype)


@pytest.mark.installed
def test_defaults_are_the_commands_but_keep_tones(gimp, command):
    clean = stored(scene())
    assert_same(merged(gimp, clean, seed=3), command.noise(clean, seed=3, keep_tones=True))


def test_every_camera_agrees_with_the_command(gimp, command):
    clean = stored(scene(64, 48))
    for camera in command.cameras():
        settings = {"camera": camera, "iso": 800.0, "seed": 2**32 - 1}
        noisy = merged(gimp, clean, keep_tones=False, **settings)
        assert_same(noisy, command.noise(clean, **settings))


def test_every_slider_acts_as_in_the_command(gimp, command):
    clean = stored(scene(64, 48))
    sliders = gimp.filter_ranges(gimp.new_image(clean))
    assert {"iso", "amount", "grain-size"} <= set(sliders)
    plain = merged(gimp, clean, **SETTINGS)
    for name, (_, low, high) in sliders.items():
        settings = SETTINGS | {name: low + 0.9 * (high - low), "keep_tones": True}
        noisy = merged(gimp, clean, **settings)
        assert (noisy != plain).any(), name
        assert_same(noisy, command.noise(clean, **settings))


def test_noise_only_agrees_with_the_command(gimp, command):
    clean = stored(scene())
    settings = SETTINGS | {"noise_only": True, "keep_tones": True}
    assert_same(merged(gimp, clean, **settings), command.noise(clean, **settings))


def test_noise_only_in_grain_merge_mode_equals_the_filter(gimp):
    clean = stored(scene())
    image = gimp.new_image(clean).get_image()
    grain = gimp.add_layer(image, clean)
    gimp.append_filter(grain, noise_only=True, **SETTINGS)
    gimp.set_mode(grain, "GRAIN_MERGE")
    assert_same(gimp.read_visible(image), merged(gimp, clean, **SETTINGS))


def test_a_profile_from_the_command_agrees_with_it(gimp, command):
    clean = stored(scene())
    profile = command.match(command.noise(stored(scene(384, 320)), **SETTINGS))
    expected = command.noise(clean, profile=profile, seed=5, keep_tones=True)
    assert_same(merged(gimp, clean, profile=profile.read_text(), seed=5), expected)


def test_the_gegl_command_runs_it_without_gimp(command, tmp_path):
    clean, output = stored(scene()), tmp_path / "gegl.png"
    operation = ["flashgrain:camera-noise", *(f"{key}={value}" for key, value in SETTINGS.items())]
    subprocess.run(
        ["gegl", command.write("clean", clean), "-o", output, "--", *operation], check=True
    )
    noisy = np.asarray(Image.open(output).convert("RGB"))
    assert difference(noisy, command.noise(clean, keep_tones=True, **SETTINGS)).max() <= 1


def test_an_editable_filter_shows_what_a_merged_one_stores(gimp):
    clean = stored(scene())
    layer = gimp.new_image(clean)
    gimp.append_filter(layer, **SETTINGS)
    assert np.array_equal(gimp.read(layer), clean)
    assert_same(gimp.read_visible(layer.get_image()), merged(gimp, clean, **SETTINGS))


@pytest.mark.parametrize("level", [0, 128, 255])
def test_noise_shows_on_black_grey_and_white(gimp, level):
    noisy = merged(gimp, np.full((128, 128, 3), level, np.uint8), **SETTINGS)
    assert noisy.std(axis=(0, 1)).min() > 0.5
    assert abs(noisy.mean() - level) < (0.5 if level == 128 else noisy.std() * 1.5)


def test_a_zoomed_out_view_has_the_spread_of_the_shrunk_result(gimp):
    grey = np.full((256, 256, 3), 0.5, np.float32)
    shrunk = merged(gimp, grey, iso=1600.0).reshape(64, 4, 64, 4, 3).mean(axis=(1, 3))
    view = gimp.render_mipmap(gimp.new_image(grey), 2, iso=1600.0)
    assert view.std() == pytest.approx(shrunk.std(), rel=0.15)


def test_an_offset_layer_keeps_its_grain(gimp):
    clean = stored(scene())
    layer = gimp.new_image(clean, offset=(-30, 21), size=(100, 100))
    gimp.merge_filter(layer, **SETTINGS)
    assert np.array_equal(gimp.read(layer), merged(gimp, clean, **SETTINGS))


def test_a_selection_limits_the_noise(gimp):
    clean = stored(scene())
    layer = gimp.new_image(clean)
    gimp.select(layer.get_image(), 50, 40, 80, 70, feather=10)
    selection = gimp.read_selection(layer.get_image())
    gimp.merge_filter(layer, **SETTINGS)
    noisy = gimp.read(layer)
    assert np.array_equal(noisy[selection == 0], clean[selection == 0])
    assert_changed(noisy[selection > 0.9], clean[selection > 0.9])


@pytest.mark.parametrize("stacked", [False, True])
def test_a_selection_does_not_move_the_grain(gimp, stacked):
    clean = stored(scene())
    layer = gimp.new_image(clean, offset=(10, 5), size=(220, 200))
    if stacked:
        gimp.append_filter(layer, amount=0.0)
    gimp.select(layer.get_image(), 60, 45, 80, 70)
    gimp.append_filter(layer, **SETTINGS)
    gimp.select_none(layer.get_image())
    expected = clean.copy()
    expected[40:110, 50:130] = merged(gimp, clean, **SETTINGS)[40:110, 50:130]
    assert_same(gimp.read_visible(layer.get_image())[5:165, 10:202], expected)


def test_white_gets_the_same_noise_after_another_filter(gimp):
    white = np.full((64, 64, 3), 255, np.uint8)
    layer = gimp.new_image(white)
    gimp.append_filter(layer, "gegl:exposure")
    gimp.append_filter(layer, **SETTINGS)
    assert_same(gimp.read_visible(layer.get_image()), merged(gimp, white, **SETTINGS))


@pytest.mark.parametrize("refused", [{"profile": "not a profile"}, {"model_version": 1000}])
def test_refused_settings_leave_the_layer_and_say_why(gimp, refused):
    clean = stored(scene(64, 48))
    layer = gimp.new_image(clean)
    gimp.append_filter(layer, **refused)
    assert np.array_equal(gimp.read_visible(layer.get_image()), clean)
    assert gimp.filter_problem(**refused)


def test_exif_supplies_camera_and_iso(gimp):
    clean = stored(scene())
    layer = gimp.new_image(clean)
    tags = {"Image.Make": "Google", "Image.Model": "Pixel", "Photo.ISOSpeedRatings": "2500"}
    gimp.set_exif(layer.get_image(), tags)
    gimp.run("exif-noise", layer)
    [settings] = gimp.filter_settings(layer)
    assert (settings["camera"], settings["iso"]) == ("pixel", 2500)


def test_exif_is_read_from_a_cameras_own_file(gimp, shared):
    path = shared / "data/camera-files/Canon_Rebel_XT_350D__MG_9381.JPG"
    [layer] = gimp.load(path).get_layers()
    gimp.run("exif-noise", layer)
    [settings] = gimp.filter_settings(layer)
    iso = Image.open(path).getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.ISOSpeedRatings]
    assert (settings["camera"], settings["iso"]) == ("generic-aps-c", iso)


def test_each_layer_gets_its_own_grain_from_the_plug_in(gimp):
    first = gimp.new_image(stored(scene(16, 16)))
    second = gimp.add_layer(first.get_image(), stored(scene(16, 16)))
    gimp.set_exif(first.get_image(), {"Photo.ISOSpeedRatings": "1600"})
    for layer in (first, second):
        gimp.run("exif-noise", layer)
    assert gimp.filter_settings(first)[0]["seed"] != gimp.filter_settings(second)[0]["seed"]


def test_an_image_without_exif_is_told_so(gimp):
    layer = gimp.new_image(stored(scene(16, 16)))
    with pytest.raises(GimpError, match="no camera or ISO"):
        gimp.run("exif-noise", layer)
    assert not layer.get_filters()
