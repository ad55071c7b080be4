# SPDX-License-Identifier: GPL-3.0-or-later
"""The flash denoise module."""

import darktable_edits as edits
import numpy as np
import pytest
from darktable_edits import RAW_ORDER, write_sidecar
from darktable_host import Darktable, flashgrain
from darktable_pictures import (
    AWKWARD_NAME,
    flash_pair,
    linear,
    psnr,
    read,
    scene,
    write_pair,
    write_photo,
    write_raw,
)


def guided(photo, flash, *more, **settings):
    return write_sidecar(photo, [edits.denoise(photo, flash, **settings), *more])


def copy(photo, name):
    other = photo.with_name(name)
    other.write_bytes(photo.read_bytes())
    return other


def by_command(photo, **options):
    return read(flashgrain("denoise", photo, photo.with_name("result.png"), **options))


@pytest.mark.installed
def test_equals_the_command(darktable, tmp_path):
    photo, flash = write_pair(tmp_path)
    sliders = {"strength": 0.9, "luma": 0.7, "chroma": 0.8, "flash_detail": 0.5}
    plain, moved, alone = darktable.export(
        guided(photo, flash),
        guided(copy(photo, "moved.jpg"), flash, align=False, **sliders),
        guided(copy(photo, "alone.jpg"), None),
    )
    assert psnr(plain, alone) < 45 and psnr(alone, read(photo)) < 35
    assert psnr(plain, by_command(photo, flash=flash)) > 50
    assert psnr(moved, by_command(photo, flash=flash, no_align=True, **sliders)) > 50
    assert psnr(alone, by_command(photo)) > 50


def test_a_region_equals_that_crop_of_the_whole(darktable, tmp_path):
    """A crop makes darktable ask for a region, as the 100% view does."""
    photo, flash = write_pair(tmp_path, 1000, 200)
    part = guided(copy(photo, "part.jpg"), flash, edits.crop(0.4375, 0.25, 0.5625, 0.75))
    whole, region = darktable.export(guided(photo, flash), part)
    height, width, _ = region.shape
    assert np.abs(region - whole[50 : 50 + height, 437 : 437 + width]).max() < 1e-5


def test_threads_change_nothing(darktable, tmp_path):
    photo = guided(*write_pair(tmp_path, 400, 200), edits.noise())
    [one], [two] = (Darktable(darktable.folder, threads=n).export(photo) for n in (1, 2))
    assert np.array_equal(one, two)


def test_a_flash_frame_turned_differently_is_used(darktable, tmp_path):
    dim, bright = flash_pair()
    photo = write_photo(tmp_path / "photo.jpg", dim, orientation=6)
    upright = write_photo(tmp_path / "upright.png", bright)
    tagged = write_photo(tmp_path / "tagged.png", bright, orientation=8)
    turned = write_photo(tmp_path / "turned.png", np.rot90(bright, -1))
    expected, *results = darktable.export(
        *(guided(copy(photo, f"{each.stem}.jpg"), each) for each in (upright, tagged, turned))
    )
    assert "Trouble" not in darktable.log
    assert expected.shape == (192, 160, 3)
    assert min(psnr(result, expected) for result in results) > 45


def test_a_flash_frame_that_cannot_be_used_is_named(darktable, tmp_path):
    photo, flash = write_pair(tmp_path)
    damaged = tmp_path / "damaged.jpg"
    damaged.write_bytes(flash.read_bytes()[:100])
    elsewhere = write_photo(tmp_path / "elsewhere.jpg", scene(seed=5))
    cases = {
        "chosen for another photo": edits.denoise(elsewhere, flash),
        "is missing": edits.denoise(photo, tmp_path / "gone.jpg"),
        "cannot read the flash frame": edits.denoise(photo, damaged),
        "does not match": edits.denoise(photo, elsewhere),
    }
    alone, *results = darktable.export(
        guided(photo, None),
        *(write_sidecar(copy(photo, f"{i}.jpg"), [s]) for i, s in enumerate(cases.values())),
    )
    for message, result in zip(cases, results, strict=True):
        assert np.array_equal(result, alone), message
        assert message in darktable.log


def test_a_pair_can_be_moved_and_have_any_name(darktable, tmp_path):
    photo, flash = write_pair(tmp_path)
    folder = tmp_path / "Bücher 写真 'a b'"
    folder.mkdir()
    moved_flash = copy(flash, AWKWARD_NAME + ".JPG").rename(folder / (AWKWARD_NAME + ".JPG"))
    moved = copy(photo, "renamed.jpg").rename(folder / "renamed.jpg")
    write_sidecar(moved, [edits.denoise(photo, moved_flash)])
    assert np.array_equal(*darktable.export(guided(photo, flash), moved))


def test_raws_gain_at_any_exposure_and_keep_their_tones(darktable, tmp_path):
    light = linear(scene(256, 192))
    flash = write_raw(tmp_path / "flash.dng", 0.8 * light)
    raws = []
    for stops in (1, 6):
        dim = light * [0.9, 0.7, 0.5] / 2**stops
        noise = {"shot_noise": 0.004 / 2**stops, "read_noise": 0.01 / 2**stops}
        clean, noisy, denoised = (
            write_raw(tmp_path / f"{stops}{name}.dng", dim, **options)
            for name, options in {"clean": {}, "noisy": noise, "denoised": noise}.items()
        )
        lift = edits.exposure(stops)
        raws += [write_sidecar(raw, [lift], RAW_ORDER) for raw in (clean, noisy)]
        raws += [write_sidecar(denoised, [edits.denoise(denoised, flash), lift], RAW_ORDER)]
    for clean, noisy, denoised in np.reshape(darktable.export(*raws), (2, 3, 192, 256, 3)):
        assert psnr(denoised, clean) > psnr(noisy, clean) + 4
        assert np.abs((denoised - clean).mean(axis=(0, 1))).max() < 0.01


def test_real_raws(darktable, tmp_path, shared):
    raws = sorted((shared / "data/camera-files").glob("*.CRW"))
    assert len(raws) == 2
    patch, images = edits.crop(0.45, 0.45, 0.55, 0.55), []
    for raw in raws:
        for name, steps in enumerate([[], [edits.denoise()], [edits.noise()]]):
            link = tmp_path / f"{name}{raw.name}"
            link.write_bytes(raw.read_bytes())
            images.append(write_sidecar(link, [*steps, patch], RAW_ORDER))
    results = darktable.export(*images)
    for plain, denoised, noisy in (results[:3], results[3:]):
        roughness = [np.abs(np.diff(each, 2, axis=1)).mean() for each in (denoised, plain, noisy)]
        assert roughness == sorted(set(roughness))
        for result in (denoised, noisy):
            assert np.abs((result.clip(0, 1) - plain.clip(0, 1)).mean(axis=(0, 1))).max() < 0.015
