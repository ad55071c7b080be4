# SPDX-License-Identifier: GPL-3.0-or-later
"""flashgrain match, and its profiles on their way through editors and locales."""

from pathlib import Path

import numpy as np
import pytest
from cli_support import NOISE, filtered, refused, run, scene, write

GREY = np.full((128, 128, 3), 0.5)


@pytest.fixture
def noisy():
    clean = np.kron(scene(24, 16), np.ones((16, 16, 1)))
    run(*NOISE, write("clean.png", clean), "-o", "noisy.png")
    return "noisy.png"


def noise_from(profile, **options):
    return filtered(["noise", "--profile", profile, "--seed", "2"], GREY, **options) - GREY


@pytest.mark.parametrize("more", [[], ["--clean", "clean.png"], ["noisy.png"]])
def test_a_profile_gives_noise_of_the_photos_level(noisy, more):
    run("match", noisy, *more, "-o", "p")
    assert Path("p").stat().st_size < 4096
    assert noise_from("p").std() == pytest.approx((filtered(NOISE, GREY) - GREY).std(), 0.15)


def test_a_profile_reads_the_same_after_a_windows_editor_and_in_any_locale(noisy, german):
    run("match", noisy, "-o", "p")
    run("match", noisy, "-o", "german", env=german)
    text, expected = Path("p").read_text(), noise_from("p")
    assert Path("german").read_text() == text
    for encoding, line_end in ("utf-8", "\r"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"):
        Path("saved").write_text(text.rstrip() + " ", encoding, newline=line_end)
        assert np.array_equal(noise_from("saved", env=german), expected)


def test_too_little_to_measure_is_said_and_harms_nothing():
    Path("p").write_text("old")
    assert "tiny.png: " in refused("match", write("tiny.png", scene(6, 6)), "-o", "p")
    assert Path("p").read_text() == "old"


def test_clean_versions_must_fit_the_photos(noisy, photo):
    assert "once for each" in refused("match", noisy, photo, "--clean", "clean.png", "-o", "p")
    assert "96 x 64" in refused("match", noisy, "--clean", photo, "-o", "p")
