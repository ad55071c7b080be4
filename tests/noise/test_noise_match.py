# SPDX-License-Identifier: GPL-3.0-or-later
"""The matcher on real photographs, and profiles in a locale with a decimal comma."""

import locale
import subprocess

import numpy as np
import pytest
from PIL import Image

from flashgrain_train.noise.sampler import add_noise, camera_noise, match
from flashgrain_train.noise.survey import codes_added

# The most detailed of their sets: rapids, a brick wall, house fronts, a face and a van.
DETAILED = ["kodak/13", "kodak/1", "kodak/8", "clic/14", "clic/03"]


def read_photo(shared, name):
    return np.asarray(Image.open(next((shared / "data/photos").glob(f"{name}.*")))) / np.float32(
        255
    )


@pytest.mark.parametrize("name", DETAILED)
def test_a_clean_photo_gives_almost_no_noise(shared, name):
    photo = read_photo(shared, name)
    assert codes_added(photo, photo) < 2.5


@pytest.mark.parametrize("name", DETAILED)
def test_known_noise_is_recovered_within_a_tenth(shared, name):
    photo = read_photo(shared, name)
    noisy = camera_noise(photo, "pixel", 3200, seed=1)
    assert codes_added(photo, noisy) == pytest.approx(255 * (noisy - photo).std(), rel=0.1)


def test_more_photos_than_the_matcher_keeps_all_count():
    greys = [np.full((520, 520, 3), grey, np.float32) for grey in np.linspace(0.1, 0.9, 7)]
    photos = [camera_noise(grey, "lg-g4", 800, seed) for seed, grey in enumerate(greys)]
    profile = match(photos)
    for grey, photo in zip(greys, photos, strict=True):
        assert add_noise(grey[:128], profile=profile).clip(0, 1).std() == pytest.approx(
            photo.std(), rel=0.05
        )


def test_a_decimal_comma_changes_nothing(tmp_path, monkeypatch):
    grey = np.full((64, 64, 3), 0.5, np.float32)
    photo = camera_noise(grey, "pixel", 800, seed=0)
    profile = match([photo])
    expected = add_noise(grey, profile=profile)
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "comma"], check=True)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    locale.setlocale(locale.LC_NUMERIC, "comma")
    try:
        assert locale.str(0.5) == "0,5"
        assert match([photo]) == profile
        assert np.array_equal(add_noise(grey, profile=profile), expected)
    finally:
        locale.setlocale(locale.LC_NUMERIC, "C")
