# SPDX-License-Identifier: GPL-3.0-or-later
"""Files as cameras and editors write them: formats, orientation and metadata."""

import numpy as np
import pytest
from cli_profiles import profile
from cli_support import (
    COPY,
    NOISE,
    TURNS,
    exif,
    psnr,
    read,
    read_upright,
    refused,
    run,
    samples_of,
    scene,
    set_tags,
    tags_of,
    vips,
    write,
)
from PIL import Image

TAGS = {
    "IFD0:Make": "Canon",
    "IFD0:Copyright": "Somebody",
    "ExifIFD:LensModel": "EF50mm f/1.8",
    "ExifIFD:ISO": 1600,
    "ExifIFD:DateTimeOriginal": "2020:01:02 03:04:05",
    "GPS:GPSLatitude": 12.5,
    "XMP-dc:Title": "Dämmerung",
    "XMP-xmp:Rating": 4,
}
FORMATS = ["jpg", "png", "tif", "webp"]


@pytest.mark.parametrize("source", FORMATS)
def test_metadata_is_kept_between_any_two_formats(source):
    icc = profile("display-p3")
    option = {"iccprofile" if source == "tif" else "icc_profile": icc}
    path = write(f"in.{source}", scene(), np.uint8, **option)
    set_tags(path, *(f"-{name}={value}" for name, value in TAGS.items()))
    for target in FORMATS:
        run(*NOISE, path, "-o", f"out.{target}")
        tags = tags_of(f"out.{target}")
        assert {name: tags.get(name) for name in TAGS} == TAGS, target
        assert Image.open(f"out.{target}").info["icc_profile"] == icc
        assert psnr(read(f"out.{target}"), read(path)) > 20


@pytest.mark.parametrize("orientation", TURNS)
def test_every_orientation_gives_the_upright_result(photo, orientation):
    run(*NOISE, photo, "-o", "expected.png")
    turned = write("turned.png", TURNS[orientation](scene()), exif=exif(orientation))
    run(*NOISE, turned, "-o", "out.png")
    assert Image.open("out.png").getexif()[0x112] == orientation
    assert np.array_equal(read_upright("out.png"), read("expected.png"))


@pytest.mark.parametrize("target", [*FORMATS, "avif"])
@pytest.mark.parametrize("source", ["jpg", "tif", "webp"])
def test_a_turned_photo_stays_upright_in_any_format(source, target):
    turned = write(f"in.{source}", TURNS[6](scene()), np.uint8)
    set_tags(turned, "-IFD0:Orientation=6", "-Make=Canon")
    run(*COPY, turned, "-o", f"out.{target}")
    vips("autorot", f"out.{target}", "seen.tif")
    assert psnr(read("seen.tif"), scene()) > 26
    run(*COPY, f"out.{target}", "-o", "again.png")
    assert psnr(read_upright("again.png"), scene()) > 26


def test_an_exif_orientation_does_not_turn_a_heif_file_twice(photo):
    vips("copy", photo, "in.avif[Q=90]")
    set_tags("in.avif", "-IFD0:Orientation=6")
    run(*COPY, "in.avif", "-o", "out.png")
    assert psnr(read_upright("out.png"), scene()) > 26


@pytest.mark.parametrize("extension", ["heic", "avif"])
def test_heic_and_avif_keep_noise_and_tags(extension):
    source = write("in.png", scene(), exif=exif(camera=("Apple", "iPhone"), lens="wide"))
    run(*NOISE, source, "-o", "lossless.png")
    run(*NOISE, source, "-o", f"out.{extension}")
    run(*COPY, f"out.{extension}", "-o", "back.png")
    assert psnr(read("back.png"), read("lossless.png")) > 36
    assert tags_of("back.png")["ExifIFD:LensModel"] == "wide"


@pytest.mark.parametrize("command", [NOISE, ["denoise"]], ids=["noise", "denoise"])
@pytest.mark.parametrize("quality", [60, 97, 100])
def test_a_jpeg_is_written_no_coarser_than_it_came(command, quality):
    run(*command, write("in.jpg", scene(), quality=quality), "-o", "out.jpg")
    before, after = (Image.open(name).quantization for name in ("in.jpg", "out.jpg"))
    assert all(np.all(np.array(after[table]) <= before[table]) for table in before)
    assert tags_of("out.jpg")["File:YCbCrSubSampling"] == "1 1"


def test_noise_survives_jpeg_unless_a_low_quality_is_asked_for():
    flat = write("in.jpg", np.full((96, 96, 3), 0.5), quality=50)
    spreads = []
    for output, options in ("o.png", []), ("o.jpg", []), ("low.jpg", ["--jpeg-quality", "20"]):
        run(*NOISE, flat, "--iso", "200", "-o", output, *options)
        spreads.append(read(output).std())
    assert spreads[1] == pytest.approx(spreads[0], 0.1)
    assert spreads[2] < 0.7 * spreads[0]


@pytest.mark.parametrize(
    "name",
    [
        "interlaced.png[interlace]",
        "progressive.jpg[interlace]",
        "tiled.tif[tile,tile-width=32,tile-height=32]",
        "lzw.tif[compression=lzw]",
        "jpeg.tif[compression=jpeg]",
        "big.tif[bigtiff]",
        "lossy.webp",
    ],
)
def test_ways_of_storing_pixels(photo, name):
    vips("copy", photo, name)
    vips("copy", name.split("[")[0], "expected.png")
    run(*COPY, name.split("[")[0], "-o", "out.png")
    assert np.array_equal(samples_of("out.png"), samples_of("expected.png"))


def test_the_content_decides_the_format_and_not_the_name(photo):
    run(*COPY, photo.rename("wrong.jpg"), "-o", "out.png")
    assert psnr(read("out.png"), scene()) > 100


def test_resolution_is_kept():
    run(*NOISE, write("in.jpg", scene(), dpi=(300, 300)), "-o", "out.png")
    assert Image.open("out.png").info["dpi"] == pytest.approx((300, 300), 0.001)


def test_the_user_is_told_what_a_format_loses():
    clear = write("clear.png", np.dstack([scene(), np.zeros((64, 96))]))
    run(*COPY, clear, "-o", "out.jpg", says="transparency")
    assert read("out.jpg").min() == 1
    page = Image.open(write("page.png", scene()))
    page.save("pages.tif", save_all=True, append_images=[page])
    run(*COPY, "pages.tif", "-o", "out.tif", says="first of its pages")
    assert np.array_equal(read("out.tif"), scene())


@pytest.mark.parametrize("extras", [["unspecified"], ["unassalpha", "unspecified"]])
def test_a_saved_selection_is_not_taken_for_transparency(extras):
    pixels = np.dstack([scene(), *[np.ones((64, 96))] * (len(extras) - 1)])
    masked = np.dstack([pixels, np.zeros((64, 96))])
    run(*NOISE, write("plain.tif", pixels, np.uint8), "-o", "expected.tif")
    source = write("in.tif", masked, np.uint8, extrasamples=extras, planarconfig="contig")
    run(*NOISE, source, "-o", "out.tif", says="extra channels")
    assert np.array_equal(samples_of("out.tif"), samples_of("expected.tif"))


def describes_the_shot(name):
    group, _, tag = name.partition(":")
    stored = tag.startswith(("Thumbnail", "YCbCr", "WhitePoint", "PrimaryChromaticities"))
    return group.startswith(("IFD0", "Exif", "GPS", "XMP", "ICC", "Canon", "Apple")) and not stored


@pytest.mark.release
@pytest.mark.parametrize("extension", ["jpg", "tif"])
def test_files_from_real_cameras(shared, extension):
    files = sorted((shared / "data/camera-files").iterdir())
    assert {path.suffix for path in files} == {".CRW", ".JPG"}
    for path in files:
        if path.suffix == ".CRW":
            assert "darktable" in refused("denoise", path, "-o", "out.jpg")
            continue
        run("noise", path, "-o", f"out.{extension}")
        before, after = tags_of(path), tags_of(f"out.{extension}")
        names = set(filter(describes_the_shot, before))
        assert {name: after.get(name) for name in names} == {name: before[name] for name in names}
        assert 25 < psnr(read(f"out.{extension}")[::4, ::4], read(path)[::4, ::4]) < 55
