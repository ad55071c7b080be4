# SPDX-License-Identifier: GPL-3.0-or-later
"""Both modules in the darkroom."""

import re
from pathlib import Path

import numpy as np
import pytest
from darktable_host import Darktable, flashgrain
from darktable_pictures import AWKWARD_NAME, psnr, read, with_noise, write_pair, write_photo
from darktable_window import Window
from numpy.lib.stride_tricks import sliding_window_view

GREY = np.full((400, 1500, 3), 0.45)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("photos")


@pytest.fixture(scope="module")
def darktable(darktable_home, folder):
    return Darktable(darktable_home, folder / "library.db")


@pytest.fixture(scope="module")
def window(darktable):
    with Window(darktable, "-d", "perf") as window:
        yield window
        window.quit()
    assert not re.search(r"\[flashgrain\]|CRITICAL|markup", window.log), window.log[-2000:]


def centre(screen, width, height):
    """A part of the darkroom's image area."""
    return screen[460 - height // 2 :][:height, 700 - width // 2 :][:, :width] / 255


def find(part, image):
    """The crop of image that looks most like part."""
    corners = sliding_window_view(image[..., 1], (4, 4))
    misfit = np.abs(corners - part[:4, :4, 1]).sum(axis=(2, 3))
    y, x = np.unravel_index(misfit.argmin(), misfit.shape)
    return image[y:, x:][: part.shape[0], : part.shape[1]]


def test_starting_runs_no_thread_and_reads_no_weights(window):
    process = Path(f"/proc/{window.process.pid}")
    assert "flashgrain\n" not in {name.read_text() for name in process.glob("task/*/comm")}
    maps = re.findall(r"(?s)libflashdenoise\.so\n.*?Rss: *(\d+)", (process / "smaps").read_text())
    weights = Path(__file__).parents[2] / "models/denoise.safetensors"
    assert 0 < sum(map(int, maps)) * 1024 < weights.stat().st_size / 2


def test_the_default_tabs_hold_both_modules(window, darktable):
    presets = Darktable(darktable.folder, darktable.folder / "config/data.db")
    [(layout,)] = presets.query(
        "SELECT op_params FROM presets WHERE operation = 'modulegroups' AND name LIKE '%scene%'"
    )
    tabs = [set(tab.split("|")) for tab in layout.decode().split("ꬹ")[2:]]
    for modules in ({"correct", "flashdenoise"}, {"effect", "cameranoise"}):
        assert any(modules <= tab for tab in tabs)


@pytest.fixture(scope="module")
def pair(window, folder):
    """In the darkroom, with the suggested flash frame accepted."""
    photo, flash = write_pair(folder, 1500, 300, names=("photo", AWKWARD_NAME))
    nearer = write_photo(folder / "nearer.jpg", GREY, flash=False, second=1)
    window.open(photo=photo, flash=flash, nearer=nearer)
    window.edit("photo")
    window.act("iop/flashdenoise", "on", element="show")
    window.act("iop/flashdenoise/use suggestion")
    return photo, flash


def test_a_slider_keeps_the_alignment_and_full_zoom_equals_the_export(window, pair):
    window.act("iop/flashdenoise/strength", "set", 0.8)
    window.act("iop/cameranoise/ISO", "set", 400)
    window.act("views/darkroom/zoom", "item:100%", element="selection")
    assert window.log.count("aligned it") == 1
    seen = centre(window.screen(), 600, 250)
    window.view("lighttable")
    assert np.abs(seen - find(seen, window.export("photo")).clip(0, 1)).max() < 1.1 / 255


def test_a_style_does_not_bring_its_flash_frame_to_another_photo(window, pair, folder):
    other = write_photo(folder / "other.jpg", read(pair[0]), flash=False, second=5)
    window.view("lighttable")
    window.open(other=other)
    window.lua("dt.styles.apply(dt.styles.create(images.photo, 'ours', ''), images.other)")
    assert psnr(window.export("other"), read(other)) < 35
    assert "chosen for another photo" in window.log


def test_matching_equals_the_command_and_half_zoom_has_the_right_spread(window, folder):
    clean = write_photo(folder / "clean.png", GREY)
    reference = write_photo(folder / f"{AWKWARD_NAME}.png", with_noise(GREY[:, :400], 0.04))
    window.open(clean=clean, reference=reference)
    window.edit("clean")
    window.select("clean", "reference")
    window.settle()
    window.act("iop/cameranoise/use suggestion")
    window.act("views/darkroom/zoom", "item:50%", element="selection")
    zoomed_out = centre(window.screen(), 600, 120)
    window.view("lighttable")

    profile = flashgrain("match", reference, folder / "profile")
    noisy = flashgrain("noise", clean, folder / "noisy.png", profile=profile, keep_tones=True)
    result = window.export("clean")
    assert psnr(result, read(noisy)) > 45
    assert result.std() == pytest.approx(0.04, rel=0.15)
    assert zoomed_out.std() == pytest.approx(window.export("clean", 750).std(), rel=0.15)
