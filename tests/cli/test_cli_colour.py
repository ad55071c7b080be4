# SPDX-License-Identifier: GPL-3.0-or-later
"""One picture gives one result, whatever colour space or model it is stored in."""

import numpy as np
import pytest
import tifffile
from cli_profiles import SPACES, convert, profile
from cli_support import (
    COPY,
    NOISE,
    filtered,
    psnr,
    read,
    run,
    samples_of,
    scene,
    set_tags,
    vips,
    with_noise,
    write,
)
from PIL import Image

PICTURE = with_noise(scene(), 0.03).clip(0, 1)


def result_in(space, command, pixels, icc, dtype=None):
    source = write("in.tif", convert(pixels, "srgb", space), dtype, iccprofile=icc)
    run(*command, source, "-o", "out.tif")
    with tifffile.TiffFile("out.tif") as result:
        assert result.pages[0].tags[34675].value == icc
    return convert(read("out.tif"), space, "srgb")


@pytest.mark.parametrize("command", [NOISE, ["denoise"]], ids=["noise", "denoise"])
@pytest.mark.parametrize("space", SPACES)
def test_colour_spaces_give_one_result(command, space):
    assert psnr(result_in(space, command, PICTURE, profile(space)), filtered(command, PICTURE)) > 60


@pytest.mark.parametrize("space", ["srgb", "display-p3", "adobe-rgb"])
def test_curves_stored_as_tables(space):
    result = result_in(space, NOISE, PICTURE, profile(space, as_table=True), np.uint16)
    assert psnr(result.clip(0, 1), filtered(NOISE, PICTURE, np.uint16)) > 50


@pytest.mark.parametrize("as_table", [False, True])
@pytest.mark.parametrize("space", SPACES)
def test_values_outside_the_gamut_survive(space, as_table):
    pixels = np.random.default_rng(0).uniform(-0.5, 3, (32, 32, 3))
    run(*COPY, write("in.tif", pixels, iccprofile=profile(space, as_table)), "-o", "out.tif")
    assert psnr(read("out.tif"), pixels) > 55


@pytest.mark.parametrize("space", ["display-p3", "adobe-rgb"])
def test_a_wide_gamut_costs_no_code_value(space):
    pixels = np.random.default_rng(0).random((200, 200, 3))
    run(*COPY, write("in.png", pixels, icc_profile=profile(space)), "-o", "out.png")
    assert np.array_equal(samples_of("out.png"), samples_of("in.png"))


@pytest.mark.parametrize("space", ["srgb", "linear"])
def test_grey_gets_the_noise_of_a_neutral_picture(space):
    grey = PICTURE[..., 1:2].repeat(3, axis=2)
    stored = convert(grey, "srgb", space)[..., :1]
    run(*NOISE, write("g.tif", stored, iccprofile=profile(space, grey=True)), "-o", "grey.tif")
    result = convert(read("grey.tif").repeat(3, axis=2), space, "srgb")
    luminance = convert(filtered(NOISE, grey), "srgb", "linear") @ [0.2225, 0.7169, 0.0606]
    assert psnr(result, convert(np.dstack([luminance] * 3), "linear", "srgb")) > 60


@pytest.mark.parametrize("extension", ["jpg", "png", "tif"])
def test_adobe_rgb_declared_in_exif_alone(extension):
    pixels = scene() * [0.6, 1, 0.6]
    set_tags(write("exif.jpg", pixels), "-ColorSpace=65535", "-InteropIndex=R03")
    write("icc.jpg", pixels, icc_profile=profile("adobe-rgb"))
    write("none.jpg", pixels)
    run(*NOISE, "exif.jpg", "-o", f"out.{extension}")
    for name in "icc", "none":
        run(*NOISE, f"{name}.jpg", "-o", f"out-{name}.{extension}")
    result = read(f"out.{extension}")
    assert psnr(result, read(f"out-icc.{extension}")) > 48
    assert psnr(result, read(f"out-none.{extension}")) < 42
    assert extension == "jpg" or Image.open(f"out.{extension}").info["icc_profile"]


def test_linear_light_is_not_squeezed_into_8_bits():
    dark = scene() / 4
    source = write("in.tif", convert(dark, "srgb", "linear"), iccprofile=profile("linear"))
    run(*COPY, source, "-o", "out.webp")
    assert "icc_profile" not in Image.open("out.webp").info
    assert psnr(read("out.webp"), dark) > 55


@pytest.mark.parametrize("extension", ["tif", "jpg"])
def test_cmyk_stays_cmyk_or_becomes_its_srgb_look(extension):
    source = f"cmyk.{extension}"
    vips("icc_transform", write("rgb.png", scene()), source, "cmyk")
    run(*COPY, source, "-o", "copy.tif")
    assert psnr(read("copy.tif"), read(source)) > 50
    run(*NOISE, source, "-o", f"noisy.{extension}")
    assert Image.open(f"noisy.{extension}").mode == "CMYK"
    assert 15 < psnr(read(f"noisy.{extension}"), read(source)) < 40
    run(*COPY, source, "-o", "look.png")
    assert psnr(read("look.png"), read("rgb.png")) > 22


def test_cmyk_without_a_profile():
    inks = np.dstack([1 - scene(), np.zeros((64, 96))])
    run(*COPY, write("in.tif", inks, np.uint8, photometric="separated"), "-o", "out.png")
    assert np.corrcoef(read("out.png").ravel(), scene().ravel())[0, 1] > 0.9


@pytest.mark.parametrize(
    ("name", "mode"),
    [("in.png", "P"), ("in.tif", "P"), ("in.gif", "P"), ("in.png", "1"), ("in.tif", "1")],
)
def test_palettes_and_single_bits_become_full_colour(name, mode):
    stored = Image.open(write("rgb.png", scene())).convert(mode)
    stored.save(name)
    stored.convert("L" if mode == "1" else "RGB").save("full.png")
    run(*NOISE, name, "-o", "out.png")
    run(*NOISE, "full.png", "-o", "expected.png")
    assert np.array_equal(samples_of("out.png")[..., :3], samples_of("expected.png"))
