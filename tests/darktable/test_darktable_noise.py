# SPDX-License-Identifier: GPL-3.0-or-later
"""The camera noise module."""

import darktable_edits as edits
import numpy as np
import pytest
from darktable_edits import write_sidecar
from darktable_host import flashgrain
from darktable_pictures import psnr, read, scene, with_noise, write_photo

AS_EDITS = {"camera": "pixel", "iso": 3200, "seed": 7, "keep_tones": True}


def noisy(path, *steps, picture=None, **options):
    photo = write_photo(path, scene() if picture is None else picture, **options)
    return write_sidecar(photo, steps or [edits.noise()])


def by_command(photo, **changes):
    options = {name: value for name, value in (AS_EDITS | changes).items() if value is not None}
    return read(flashgrain("noise", photo, photo.with_suffix(".png"), **options))


@pytest.mark.installed
def test_equals_the_command(darktable, tmp_path):
    sliders = {"iso": 640, "amount": 1.5, "luma": 0.8, "chroma": 1.3, "grain_size": 1.5}
    sliders |= {"shadows": 0.5, "midtones": 1.2, "highlights": 1.6}
    plain = noisy(tmp_path / "plain.jpg")
    moved = noisy(tmp_path / "moved.jpg", edits.noise(2, 99, keep_tones=False, **sliders))
    results = darktable.export(plain, moved)
    assert psnr(results[0], read(plain)) < 35
    assert psnr(results[0], by_command(plain)) > 50
    expected = by_command(moved, camera="galaxy-s6", seed=99, keep_tones=None, **sliders)
    assert psnr(results[1], expected) > 50


def test_a_stored_profile_equals_the_command(darktable, tmp_path):
    reference = write_photo(tmp_path / "reference.png", with_noise(np.full((256, 256, 3), 0.5)))
    profile = flashgrain("match", reference, tmp_path / "profile")
    photo = noisy(tmp_path / "photo.jpg", edits.noise(profile=profile.read_text()))
    [result] = darktable.export(photo)
    assert psnr(result, by_command(photo, camera=None, iso=None, profile=profile)) > 50


def test_every_orientation_equals_the_command(darktable, tmp_path):
    photos = [noisy(tmp_path / f"{turn}.jpg", orientation=turn) for turn in range(1, 9)]
    for photo, result in zip(photos, darktable.export(*photos), strict=True):
        assert psnr(result, by_command(photo)) > 50, photo


def test_each_image_gets_its_own_noise(darktable, tmp_path):
    step = edits.noise(seed=0, fixed_seed=False)
    photos = [noisy(tmp_path / name, step) for name in ("1.jpg", "2.jpg")]
    first, second = (result - read(photos[0]) for result in darktable.export(*photos))
    assert abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]) < 0.1
    assert psnr(first + read(photos[0]), by_command(photos[0], seed=None)) > 50


@pytest.mark.parametrize("width", [512, 320, 128])
def test_a_small_view_has_the_spread_of_the_shrunk_export(darktable, tmp_path, width):
    """Without high quality, darktable shrinks before the module, as it does for the screen."""
    photo = noisy(tmp_path / "grey.jpg", picture=np.full((480, 640, 3), 0.4))
    view, shrunk = (
        darktable.export(photo, options=["--width", str(width), "--hq", quality])[0]
        for quality in ("false", "true")
    )
    assert view.std(axis=(0, 1)) == pytest.approx(shrunk.std(axis=(0, 1)), rel=0.15)


def test_masks_opacity_and_instances(darktable, tmp_path):
    step = edits.noise(iso=800)
    photos = [
        noisy(tmp_path / "whole.jpg", step),
        noisy(tmp_path / "half.jpg", step.blended(opacity=50)),
        noisy(tmp_path / "masked.jpg", step.blended(masked=True)),
        noisy(tmp_path / "twice.jpg", step, edits.noise(iso=800, seed=8).but(instance=1)),
    ]
    whole, half, masked, twice = (each - read(photos[0]) for each in darktable.export(*photos))
    assert half.std() == pytest.approx(whole.std() / 2, rel=0.1)
    assert np.abs(masked - whole)[65:95, 80:110].max() < 1e-3
    assert np.abs(masked[:25]).max() < 0.01
    assert twice.std() == pytest.approx(whole.std() * 2**0.5, rel=0.1)


def test_an_edit_from_a_later_release_says_so(darktable, tmp_path):
    photo = noisy(tmp_path / "photo.jpg", edits.noise(model=99))
    [result] = darktable.export(photo)
    assert psnr(result, read(photo)) > 60
    assert "[camera noise]" in darktable.log and "version 99" in darktable.log
