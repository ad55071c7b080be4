# SPDX-License-Identifier: GPL-3.0-or-later
"""flashgrain noise: each control does its job, and seeds follow their rule."""

import csv
from pathlib import Path

import numpy as np
import pytest
from cli_support import NOISE, exif, filtered, read, run, scene, write

GREY = np.full((128, 128, 3), 0.5)
BANDS = np.repeat([0.1, 0.5, 0.9], 64)[:, None, None] * np.ones((1, 128, 3))


def noise_of(pixels, *options, dtype=None):
    return filtered([*NOISE, *options], pixels, dtype) - pixels


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def test_amount_scales_the_noise():
    assert noise_of(GREY, "--amount", "2").std() == pytest.approx(2 * noise_of(GREY).std(), 0.05)
    assert abs(noise_of(GREY, "--amount", "0")).max() < 1e-6


@pytest.mark.installed
def test_noise_rises_with_iso():
    spreads = [noise_of(GREY, "--iso", iso).std() for iso in (100, 750, 3200, 12800)]
    assert 0 < spreads[0] < spreads[1] < spreads[2] < spreads[3]


def test_luma_and_chroma_are_separate():
    grey_noise = noise_of(GREY, "--chroma", "0", "--keep-tones")
    assert grey_noise.std(axis=2).mean() < 0.1 * grey_noise.std()
    colour_noise = noise_of(GREY, "--luma", "0", "--keep-tones")
    assert (colour_noise @ [0.25, 0.65, 0.1]).std() < 0.25 * colour_noise.std()


def test_larger_grain_is_smoother():
    fine, coarse = (noise_of(GREY, "--grain-size", size)[..., 1] for size in (1, 3))
    assert correlation(coarse[2:], coarse[:-2]) > correlation(fine[2:], fine[:-2]) + 0.2


@pytest.mark.parametrize(("band", "name"), list(enumerate(["shadows", "midtones", "highlights"])))
def test_a_tone_control_acts_most_on_its_tones(band, name):
    plain, lowered = (noise_of(BANDS, f"--{name}", value).reshape(3, -1) for value in (1, 0))
    ratios = lowered.std(axis=1) / plain.std(axis=1)
    assert ratios.argmin() == band and ratios[band] < 0.5


def test_tones_shift_as_in_the_camera_unless_kept():
    dark = np.full((256, 256, 3), 0.25)
    faithful, kept = (
        abs(noise_of(dark, "--iso", "6400", *flag).mean(axis=(0, 1))).max()
        for flag in ([], ["--keep-tones"])
    )
    assert kept < 1 / 255 < faithful


def test_noise_only_merges_into_the_noisy_image():
    clean = scene()
    layer = filtered([*NOISE, "--noise-only"], clean)
    assert abs(layer - 0.5 - noise_of(clean)).max() < 1e-5


@pytest.mark.parametrize("flag", [[], ["--keep-tones"]])
@pytest.mark.parametrize("tone", [0, 128 / 255, 1])
def test_black_grey_and_white_all_get_noise(tone, flag):
    noise = noise_of(np.full((96, 96, 3), tone), *flag, dtype=np.uint8)
    assert noise.std() > 0.5 / 255
    assert abs(noise.mean()) < 12 / 255


def test_seeds_repeat_and_neighbours_are_unrelated():
    assert (noise_of(GREY) == noise_of(GREY)).all()
    first, second = (noise_of(GREY, "--keep-tones", "--seed", seed) for seed in (1, 2))
    assert abs(correlation(first, second)) < 0.05


def test_grain_does_not_repeat():
    noise = noise_of(np.full((600, 600, 3), 0.5))[..., 1]
    noise -= noise.mean()
    echo = np.fft.irfft2(abs(np.fft.rfft2(noise, (1200, 1200))) ** 2) / (noise**2).sum()
    echo = np.roll(echo, (16, 16), (0, 1))
    echo[:33, :33] = 0
    assert abs(echo).max() < 0.03


def test_each_image_gets_its_own_noise():
    first, second = write("a.tif", GREY), write("b.tif", GREY)
    run(*NOISE, "--keep-tones", first, second, "-o", "batch")
    assert abs(correlation(read("batch/a.tif"), read("batch/b.tif"))) < 0.05
    for path in first, second:
        run("noise", "--keep-tones", path, "-o", f"alone-{path}")
    assert abs(correlation(read("alone-a.tif"), read("alone-b.tif"))) < 0.05


@pytest.mark.parametrize(
    ("tags", "options", "expected"),
    [
        ({"camera": ("Apple", "iPhone 13"), "iso": 640}, [], ("iphone-7", "640")),
        ({"camera": ("Apple", "iPhone 13"), "iso": 640}, ["--camera", "LG-G4"], ("lg-g4", "640")),
        ({"camera": ("Apple", "iPhone 13"), "iso": 640}, ["--iso", "200"], ("iphone-7", "200")),
        ({"camera": ("Canon", "Canon EOS R5"), "iso": 50}, [], ("generic-full-frame", "100")),
        ({}, [], ("pixel", "800")),
    ],
)
def test_exif_chooses_what_the_user_did_not(tags, options, expected):
    run("noise", write("in.jpg", scene(), exif=exif(**tags)), *options, "-o", "o.png", "--csv", "c")
    (row,) = csv.DictReader(Path("c").read_text().splitlines())
    assert (row["camera"], row["iso"]) == expected
