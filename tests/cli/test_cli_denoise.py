# SPDX-License-Identifier: GPL-3.0-or-later
"""flashgrain denoise: the flash frame and each control reach the result."""

import numpy as np
import pytest
from cli_profiles import convert, profile
from cli_support import (
    NOISE,
    TURNS,
    exif,
    filtered,
    flash_of,
    psnr,
    read,
    read_upright,
    run,
    scene,
    with_noise,
    write,
)

GUIDED = ["--flash", "flash.png"]


def denoised(*options, source="noisy.png", says=""):
    run("denoise", source, *options, "-o", "out.png", says=says)
    return read_upright("out.png")


@pytest.mark.installed
def test_it_denoises_and_the_flash_frame_helps(pair):
    alone = psnr(denoised(), pair)
    assert alone > psnr(read("noisy.png"), pair) + 5
    assert psnr(denoised(*GUIDED), pair) > alone + 1


def test_strength_fades_the_result(pair):
    assert np.array_equal(denoised(*GUIDED, "--strength", "0"), read("noisy.png"))
    half, full = (psnr(denoised(*GUIDED, "--strength", value), pair) for value in (0.5, 1))
    assert psnr(read("noisy.png"), pair) + 2 < half < full - 2


def test_luma_and_chroma_are_separate(pair):
    grey_change = denoised("--chroma", "0") - read("noisy.png")
    assert grey_change.std(axis=2).mean() < 0.1 * grey_change.std()
    colour_change = denoised("--luma", "0") - read("noisy.png")
    assert (colour_change @ [0.3, 0.55, 0.15]).std() < 0.4 * colour_change.std()


def test_flash_detail_can_be_turned_down(pair):
    assert psnr(denoised(*GUIDED, "--flash-detail", "0"), pair) < psnr(denoised(*GUIDED), pair)


def test_a_moved_flash_frame_is_aligned_unless_told_not_to(pair):
    def score(*options):
        overlap = np.s_[16:-16, 16:-16]
        return psnr(denoised(*GUIDED, *options)[overlap], pair[overlap])

    still = score()
    write("flash.png", np.roll(flash_of(pair), (5, -7), (0, 1)))
    assert score() > max(still - 0.7, score("--no-align") + 0.5)


def test_the_trust_view_is_darker_where_the_frames_disagree(pair):
    flash = flash_of(pair)
    flash[:, 128:] = scene(64, 160, seed=5)
    write("flash.png", flash)
    trust = denoised(*GUIDED, "--show-trust")
    assert trust[:, 140:].mean() < 0.7 * trust[:, :116].mean()


def test_another_scene_is_ignored_and_the_user_is_told(pair):
    write("flash.png", scene(192, 160, seed=5))
    assert np.array_equal(denoised(*GUIDED, says="noisy.png: "), denoised())


@pytest.mark.parametrize("orientation", TURNS)
def test_the_two_frames_may_be_turned_differently(pair, orientation):
    expected, other = denoised(*GUIDED), (orientation + 4) % 8 + 1
    write("noisy.png", TURNS[orientation](read("noisy.png")), exif=exif(orientation))
    write("flash.png", TURNS[other](read("flash.png")), exif=exif(other))
    assert np.array_equal(denoised(*GUIDED), expected)


def test_the_flash_frame_has_its_own_colour_space(pair):
    stored = convert(read("flash.png"), "srgb", "linear-rec2020")
    wide = write("flash.tif", stored, iccprofile=profile("linear-rec2020"))
    assert psnr(denoised("--flash", wide), denoised(*GUIDED)) > 55


def test_a_flat_sky_shows_no_seam():
    result = filtered(["denoise"], with_noise(np.full((700, 1100, 3), 0.6), 0.05))
    for axis in 0, 1:
        steps = abs(np.diff(result[8:-8, 8:-8], axis=axis)).mean(axis=(1 - axis, 2))
        assert steps.max() < 2 * np.median(steps)


def local_means(pixels):
    return pixels.reshape(-1, 32, pixels.shape[1] // 32, 32, 3).mean(axis=(1, 3))


def test_a_very_dark_frame_keeps_its_tones():
    clean = read(write("dark.png", scene(192, 160) / 8))
    assert abs(local_means(denoised(source="dark.png") - clean)).max() < 0.5 / 255
    run(*NOISE, "dark.png", "--iso", "3200", "-o", "noisy.png")

    def brightness_and_colour_errors(image):
        error = local_means(image - clean)
        brightness = error.mean(axis=2, keepdims=True)
        return abs(brightness).mean(), abs(error - brightness).mean()

    before, after = map(brightness_and_colour_errors, (read("noisy.png"), denoised()))
    assert after[0] <= before[0] and after[1] <= before[1]
