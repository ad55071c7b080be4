# SPDX-License-Identifier: GPL-3.0-or-later
"""Flash-Guided Denoise, without its dialog."""

import numpy as np
import pytest
from gimp_pictures import assert_changed, assert_same, difference, flash_pair, scene, stored
from gimp_session import GimpError
from PIL import Image

PHOTO, FLASH = map(stored, flash_pair(256, 200))


def open_pair(gimp, offset=(0, 0), size=None):
    photo = gimp.new_image(PHOTO, offset=offset, size=size)
    return photo, gimp.add_layer(photo.get_image(), FLASH, "second", offset)


@pytest.fixture(scope="module")
def guided(console):
    """Another run may round otherwise: babl picks its conversions by timing them."""
    photo, flash = open_pair(console)
    console.run("denoise", photo, flash=flash)
    result = console.read(photo)
    console.close_images()
    return result


@pytest.mark.installed
def test_it_agrees_with_the_command(guided, command):
    assert_same(guided, command.denoise(PHOTO, flash=FLASH))


def test_without_a_flash_a_script_gets_the_photo_alone(gimp, command, guided):
    photo, _ = open_pair(gimp)
    gimp.run("denoise", photo)
    assert_same(gimp.read(photo), command.denoise(PHOTO))
    assert_changed(gimp.read(photo), guided)


@pytest.mark.parametrize("slider", ["strength", "luma", "chroma", "flash_detail"])
def test_each_slider_acts_as_in_the_command(gimp, command, guided, slider):
    photo, flash = open_pair(gimp)
    gimp.run("denoise", photo, flash=flash, **{slider: 0.25})
    assert_changed(gimp.read(photo), guided)
    assert_same(gimp.read(photo), command.denoise(PHOTO, flash=FLASH, **{slider: 0.25}))


def test_the_trust_map_agrees_with_the_command(gimp, command):
    photo, flash = open_pair(gimp)
    gimp.run("denoise", photo, flash=flash, show_trust=True)
    assert_same(gimp.read(photo), command.denoise(PHOTO, flash=FLASH, show_trust=True))


def test_layers_that_overhang_the_canvas_give_the_same_result(gimp, guided):
    photo, flash = open_pair(gimp, offset=(-37, 55), size=(120, 100))
    gimp.run("denoise", photo, flash=flash)
    assert_same(gimp.read(photo), guided)
    assert np.array_equal(gimp.read(flash), FLASH) and flash.get_visible()


@pytest.mark.parametrize("align", [False, True])
def test_a_flash_layer_at_another_offset_guides_where_it_lies(gimp, command, align):
    """The photo was cropped, and the flash layer was not."""
    crop = np.s_[60:180, 90:240]
    photo = gimp.new_image(PHOTO[crop].copy(), offset=(10, 20))
    flash = gimp.add_layer(photo.get_image(), FLASH, "flash", offset=(-80, -40))
    gimp.run("denoise", photo, flash=flash, align=align)
    expected = command.denoise(PHOTO[crop], flash=FLASH[crop], no_align=True)
    alone = command.denoise(PHOTO[crop])
    assert difference(gimp.read(photo), expected).mean() < difference(alone, expected).mean() / 2


def test_a_feathered_selection_blends_the_full_result_in(gimp, guided):
    photo, flash = open_pair(gimp, offset=(15, 10), size=(300, 250))
    gimp.select(photo.get_image(), 90, 70, 100, 80, feather=12)
    selection = gimp.read_selection(photo.get_image())[10:210, 15:271]
    gimp.run("denoise", photo, flash=flash)
    result = gimp.read(photo)
    assert np.array_equal(result[selection == 0], PHOTO[selection == 0])
    assert_same(result[selection > 0.9999], guided[selection > 0.9999])
    edge = abs(selection - 0.5) < 0.2
    assert_changed(result[edge], PHOTO[edge])
    assert_changed(result[edge], guided[edge])


def test_the_result_can_go_on_a_new_layer(gimp, guided):
    photo, flash = open_pair(gimp, offset=(7, -3))
    photo.set_lock_content(True)
    gimp.run("denoise", photo, flash=flash, new_layer=True)
    top, result, bottom = photo.get_image().get_layers()
    assert (top, bottom) == (flash, photo)
    assert np.array_equal(gimp.read(photo), PHOTO)
    assert_same(gimp.read(result), guided)
    assert result.get_name() == "photo denoised"
    assert gimp.offsets(result) == (7, -3)


def test_a_new_layer_keeps_the_photos_mask_and_filters(gimp):
    photo, flash = open_pair(gimp)
    gimp.add_mask(photo)
    gimp.append_filter(photo, seed=5)
    gimp.run("denoise", photo, flash=flash, new_layer=True)
    result = photo.get_image().get_layers()[1]
    assert result.get_mask() and gimp.filter_settings(result) == gimp.filter_settings(photo)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_flash_file_in_any_orientation_guides_as_a_layer_does(
    gimp, guided, tmp_path, orientation
):
    turns = Image.Transpose
    inverse = [None, turns.FLIP_LEFT_RIGHT, turns.ROTATE_180, turns.FLIP_TOP_BOTTOM]
    inverse += [turns.TRANSPOSE, turns.ROTATE_90, turns.TRANSVERSE, turns.ROTATE_270]
    picture = Image.fromarray(FLASH)
    exif = Image.Exif()
    exif[0x112] = orientation
    path = tmp_path / 'éclair 閃光 "it\'s" 100%s.PNG'
    turn = inverse[orientation - 1]
    (picture if turn is None else picture.transpose(turn)).save(path, exif=exif)

    photo = gimp.new_image(PHOTO)
    gimp.run("denoise", photo, flash_file=path)
    assert_same(gimp.read(photo), guided)
    assert gimp.count_images() == 1


def test_a_flash_of_another_scene_is_ignored_and_the_user_is_told(gimp, command):
    photo = gimp.new_image(PHOTO)
    start = len(gimp.log.read_text())
    gimp.run("denoise", photo, flash=gimp.new_image(stored(scene(256, 200, seed=9))))
    assert_same(gimp.read(photo), command.denoise(PHOTO))
    assert "does not match this photo" in gimp.log.read_text()[start:]


def test_repeating_picks_the_flash_among_copies_and_other_scenes(gimp, guided):
    photo, flash = open_pair(gimp)
    image = photo.get_image()
    gimp.add_layer(image, PHOTO, "backup")
    gimp.add_layer(image, guided, "retouched")
    gimp.add_layer(image, stored(scene(256, 200, seed=9)), "another flash shot")
    gimp.run("denoise", photo, "WITH_LAST_VALS")
    assert_same(gimp.read(photo), guided)
    assert not flash.get_visible()


def test_repeating_finds_the_flash_in_another_image_by_its_exif(gimp, guided):
    photo = gimp.new_image(PHOTO)
    for pixels, fired in [(FLASH // 3, "16"), (FLASH, "25"), (FLASH // 3, "16")]:
        gimp.set_exif(gimp.new_image(pixels, "shot").get_image(), {"Photo.Flash": fired})
    gimp.run("denoise", photo, "WITH_LAST_VALS")
    assert_same(gimp.read(photo), guided)


def test_repeating_keeps_the_photos_own_choice_of_flash(gimp, command):
    photo, _ = open_pair(gimp)
    gimp.run("denoise", photo, strength=0.0)
    gimp.run("denoise", photo, "WITH_LAST_VALS")
    assert_same(gimp.read(photo), command.denoise(PHOTO))


def indexed(gimp, photo, _):
    gimp.make_indexed(photo.get_image())
    return photo, {}, "Mode > RGB"


def group(gimp, photo, _):
    return gimp.add_group(photo.get_image()), {}, "layer group"


def locked(_gimp, photo, _):
    photo.set_lock_content(True)
    return photo, {}, "locked"


def selection_elsewhere(gimp, photo, _):
    photo.set_offsets(100, 100)
    gimp.select(photo.get_image(), 0, 0, 20, 20)
    return photo, {}, "selection lies outside"


def its_own_flash(_gimp, photo, _):
    return photo, {"flash": photo}, "its own flash"


def deleted_flash(gimp, photo, _):
    flash = gimp.add_layer(photo.get_image(), FLASH)
    photo.get_image().remove_layer(flash)
    return photo, {"flash": flash}, "argument 'flash'"


def missing_file(_gimp, photo, folder):
    return photo, {"flash_file": folder / "gone.jpg"}, "argument 'flash-file'"


def not_an_image(_gimp, photo, folder):
    (folder / "notes.jpg").write_text("not a picture")
    return photo, {"flash_file": folder / "notes.jpg"}, "notes.jpg"


FAULTS = [
    *(indexed, group, locked, selection_elsewhere),
    *(its_own_flash, deleted_flash, missing_file, not_an_image),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_bad_input_is_named_and_changes_nothing(gimp, tmp_path, fault):
    photo = gimp.new_image(PHOTO)
    target, arguments, message = fault(gimp, photo, tmp_path)
    photo.get_image().clean_all()
    with pytest.raises(GimpError, match=message):
        gimp.run("denoise", target, **arguments)
    assert not photo.get_image().is_dirty()
