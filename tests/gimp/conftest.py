# SPDX-License-Identifier: GPL-3.0-or-later
"""Run these tests under scripts/with-hosts."""

import os
import re
import subprocess

import numpy as np
import pytest
import tifffile
from gimp_session import Session
from PIL import Image


@pytest.fixture(scope="session")
def console():
    with Session() as session:
        yield session


@pytest.fixture
def gimp(console):
    """The one headless GIMP, with no image open. A critical warning fails the test."""
    start = console.log.stat().st_size
    yield console
    console.close_images()
    log = console.log.read_bytes()[start:].decode(errors="replace")
    assert not re.search("CRITICAL|fatal error", log), log


class Command:
    """The flashgrain command, on arrays."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, pixels):
        """8-bit pixels go in a PNG file, and the rest in a TIFF file."""
        channels = pixels.shape[2]
        samples = pixels[..., 0] if channels == 1 else pixels
        path = self.folder / f"{name}.{'png' if pixels.dtype == np.uint8 else 'tif'}"
        if pixels.dtype == np.uint8:
            Image.fromarray(samples).save(path)
        else:
            tifffile.imwrite(
                path,
                samples,
                photometric="minisblack" if channels < 3 else "rgb",
                extrasamples=None if channels % 2 else ["unassalpha"],
            )
        return path

    def run(self, verb, source, output, **options):
        words = [os.environ["FLASHGRAIN"], verb, source, "-o", output]
        for name, value in options.items():
            if isinstance(value, np.ndarray):
                value = self.write(name, value)
            words.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}"))
        subprocess.run(words, check=True)

    def filter(self, verb, pixels, **options):
        source = self.write("input", pixels)
        output = source.with_stem("output")
        self.run(verb, source, output, **options)
        read = Image.open if pixels.dtype == np.uint8 else tifffile.imread
        return np.asarray(read(output)).reshape(pixels.shape)

    def noise(self, pixels, **options):
        return self.filter("noise", pixels, **options)

    def denoise(self, pixels, **options):
        return self.filter("denoise", pixels, **options)

    def cameras(self):
        listing = subprocess.check_output([os.environ["FLASHGRAIN"], "cameras"], text=True)
        return [line.split()[0] for line in listing.splitlines()]

    def match(self, pixels):
        profile = self.folder / "matched.profile"
        self.run("match", self.write("input", pixels), profile)
        return profile


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path)
