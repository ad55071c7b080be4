# SPDX-License-Identifier: GPL-3.0-or-later
"""What both filters promise for any depth, size, value, thread count and processor."""

import platform
from pathlib import Path

import numpy as np
import pytest
from cli_support import (
    COPY,
    NOISE,
    attempt,
    filtered,
    flash_of,
    normalised,
    psnr,
    quantised,
    read,
    run,
    samples_of,
    scene,
    with_noise,
    write,
)

both_filters = pytest.mark.parametrize("command", [NOISE, ["denoise"]], ids=["noise", "denoise"])


@both_filters
@pytest.mark.parametrize("bands", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_depth_bands_and_alpha_are_kept(command, bands, dtype):
    colours = 1 if bands < 3 else 3
    alpha = np.random.default_rng(1).uniform(0.1, 1, (40, 56, bands - colours))
    pixels = np.dstack([with_noise(scene(56, 40))[..., :colours], alpha])
    filtered(command, pixels, dtype)
    before, after = samples_of("in.tif"), samples_of("out.tif")
    assert (after.dtype, after.shape) == (before.dtype, before.shape)
    assert (after[..., colours:] == before[..., colours:]).all()
    assert 12 < psnr(normalised(after), normalised(before)) < 50


@both_filters
def test_every_depth_gives_one_result(command):
    pixels = normalised(quantised(with_noise(scene(), 0.03), np.uint8))
    exact = filtered(command, pixels).clip(0, 1)
    assert psnr(filtered(command, pixels, np.uint16), exact) > 70
    assert psnr(filtered(command, pixels, np.uint8), exact) > 55


@pytest.mark.parametrize("seed", range(12))
def test_any_lossless_file_passes_through_unchanged(seed):
    random = np.random.default_rng(seed)
    pixels = random.random((*random.integers(2, 300, 2), random.integers(1, 5)))
    dtype = [np.uint8, np.uint16][random.integers(2)]
    source, target = (f"{name}.{random.choice(['png', 'tif'])}" for name in ("in", "out"))
    run(*COPY, write(source, pixels, dtype), "-o", target)
    assert np.array_equal(samples_of(target), quantised(pixels, dtype))


def test_floats_pass_through_unclipped():
    pixels = (scene() * 8 - 2).astype(np.float32)
    assert np.array_equal(filtered(COPY, pixels), pixels)


def test_32_bit_integers_become_floats():
    assert psnr(filtered(COPY, scene(), np.uint32), scene()) > 100


@both_filters
@pytest.mark.parametrize("value", [-0.3, 3.0])
def test_values_outside_black_and_white_survive(command, value):
    result = filtered(command, np.full((64, 64, 3), value))
    assert result.mean() == pytest.approx(value, abs=0.06)


@both_filters
def test_nan_and_infinity_harm_no_other_pixel(command):
    pixels = with_noise(scene(), 0.03)
    expected = filtered(command, pixels)
    is_good = np.ones(pixels.shape[:2], bool)
    for y, x, value in [(0, 0, np.nan), (20, 30, np.inf), (40, 70, -np.inf)]:
        pixels[y, x, 1], is_good[y, x] = value, False
    result = filtered(command, pixels)[is_good]
    assert np.isfinite(result).all()
    assert psnr(result, expected[is_good]) > 45


@both_filters
def test_colour_under_transparency_changes_no_visible_pixel(command):
    pixels = np.dstack([with_noise(scene()), np.ones((64, 96))])
    results = []
    for hidden in [0, 0, 0, 0], [1, 0, 1, 0]:
        pixels[:, 50:] = hidden
        results.append(filtered(command, pixels)[:, :50])
    assert np.array_equal(*results)


@pytest.mark.parametrize("size", [(1, 1), (1, 300), (300, 1), (5, 3)])
def test_the_smallest_images(size):
    path = write("in.png", np.full((*size, 3), 0.5))
    for command in NOISE, ["denoise"], ["denoise", "--flash", path]:
        assert attempt(*command, path, "-o", "out.png").returncode == 0
        assert psnr(read("out.png"), read(path)) > 15


@pytest.mark.threads
@pytest.mark.parametrize(
    ("command", "output"),
    [(NOISE, "o.png"), (["denoise", "--flash", "flash.png"], "o.tif"), (["match"], "o.profile")],
)
def test_any_thread_count_gives_the_same_bytes(command, output):
    clean = scene(420, 300)
    write("noisy.png", with_noise(clean, 0.04))
    write("flash.png", flash_of(clean))
    results = set()
    for threads in 1, 2, 7, 64:
        run(*command, "noisy.png", "-o", output, "--threads", threads)
        results.add(Path(output).read_bytes())
    assert len(results) == 1


@pytest.mark.release
@pytest.mark.skipif(platform.machine() != "x86_64", reason="emulates older x86 processors")
@pytest.mark.parametrize(
    "processor",
    ["Opteron_G1,-pni,+3dnow,+3dnowext", "SandyBridge,-x2apic,-tsc-deadline"],
    ids=["sse2", "avx"],
)
def test_older_processors_give_the_same_result(pair, processor):
    # Some machines name their own processor to OpenBLAS, which then does not look.
    emulator = ["env", "-u", "OPENBLAS_CORETYPE", "qemu-x86_64", "-cpu", processor]
    run("match", "noisy.png", "-o", "native.profile")
    run("match", "noisy.png", "-o", "emulated.profile", under=emulator)
    for command in NOISE, ["denoise", "--flash", "flash.png"], ["noise", "--profile", "{}.profile"]:
        for name, under in ("native", []), ("emulated", emulator):
            words = [word.format(name) for word in command]
            run(*words, "noisy.png", "-o", f"{name}.png", under=under)
        assert psnr(read("emulated.png"), read("native.png")) > 50
