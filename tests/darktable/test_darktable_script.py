# SPDX-License-Identifier: GPL-3.0-or-later
"""The Lua script, as scripts/install sets it up for a darktable that cannot take the modules."""

import os
import shutil
import subprocess

import pytest
import tifffile
from darktable_host import PROGRAM, Darktable, flashgrain, install_hook
from darktable_pictures import AWKWARD_NAME, psnr, read, write_pair
from darktable_window import Window
from waiting import wait_for

KEYS = {"denoise": "F8", "noise": "F9"}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("José's home")


@pytest.fixture(scope="module")
def window(home, darktable_home):
    """In German, where a half is written 0,5."""
    wrapper = home / "darktable"
    wrapper.write_text(f'#!/bin/sh\nexec {PROGRAM} "$@"\n')
    wrapper.chmod(0o755)
    said = install_hook(home, "install", f"{home}:{os.defpath}")
    assert "is a bundle or a wrapper" in said and "Installed the Lua script" in said
    (home / ".local/bin").mkdir()
    (home / ".local/bin/flashgrain").symlink_to(os.environ["FLASHGRAIN"])
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", home / "de_DE.UTF-8"], check=True)
    shutil.copytree(darktable_home, home / "profile")
    (home / "profile/config").mkdir(exist_ok=True)
    shutil.copy(home / ".config/darktable/luarc", home / "profile/config")
    shortcuts = [f"{key}=lua/flashgrain {action}\n" for action, key in KEYS.items()]
    (home / "profile/config/shortcutsrc").write_text("".join(shortcuts))
    darktable = Darktable(home / "profile", home / "library.db")
    with Window(darktable, program=wrapper, LOCPATH=str(home), LC_ALL="de_DE.UTF-8") as window:
        yield window


def run(window, action, *images):
    """The path of the image that the action adds to the first one's group."""
    count = int(window.lua("return #dt.database"))
    window.select(*images)
    window.settle()
    window.press(KEYS[action])
    newest = f"local new = dt.database[{count + 1}] return new and "
    wait_for(lambda: window.lua(f"{newest} new.group_leader == images.{images[0]}") == "true")
    return window.lua(f"{newest} new.path .. '/' .. new.filename")


def test_it_denoises_a_pair_and_adds_noise(window, home):
    folder = home / AWKWARD_NAME
    folder.mkdir()
    photo, flash = write_pair(folder, names=(AWKWARD_NAME, "-flash"))
    taken = folder / f"{AWKWARD_NAME}_denoised.tif"
    taken.write_text("mine")
    window.open(photo=photo, flash=flash)

    denoised = run(window, "denoise", "photo", "flash")
    assert denoised == f"{folder}/{AWKWARD_NAME}_denoised_2.tif" and taken.read_text() == "mine"
    expected = read(flashgrain("denoise", photo, home / "expected.png", flash=flash))
    assert psnr(tifffile.imread(denoised) / 65535, expected) > 45

    assert 20 < psnr(tifffile.imread(run(window, "noise", "flash")) / 65535, read(flash)) < 40
    assert not [*home.rglob("hit"), *(home / "profile/tmp").glob("flashgrain*")]
    assert not os.path.lexists("hit")
