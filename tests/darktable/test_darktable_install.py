# SPDX-License-Identifier: GPL-3.0-or-later
"""darktable's part of scripts/install."""

import re
import subprocess

import darktable_edits as edits
import pytest
from darktable_edits import write_sidecar
from darktable_host import PROGRAM, install_hook
from darktable_pictures import psnr, read, scene, write_photo
from gi.repository import Gio, GLib

MENU_ENTRY = ".local/share/applications/org.darktable.darktable.desktop"


@pytest.fixture
def home(tmp_path):
    folder = tmp_path / 'José\'s "home" $HOME'
    folder.mkdir()
    return folder


def files(home):
    return {
        path: path.is_symlink() or path.read_bytes()
        for path in home.rglob("*")
        if not path.is_dir()
    }


def is_applied(darktable, home, photo):
    [result] = darktable.export(photo, program=[home / ".local/bin/darktable-cli"])
    return psnr(result, read(photo)) < 35


def test_it_installs_a_launcher_and_removes_all_of_it(darktable, home, tmp_path):
    assert "Installed the modules" in install_hook(home, "install")
    photo = write_sidecar(write_photo(tmp_path / "photo.jpg", scene()), [edits.noise()])
    assert is_applied(darktable, home, photo)
    command = Gio.DesktopAppInfo.new_from_filename(str(home / MENU_ENTRY)).get_commandline()
    assert GLib.shell_parse_argv(command)[1] == [str(home / ".local/bin/darktable"), "%U"]
    install_hook(home, "uninstall")
    assert files(home) == {}


def test_another_version_of_darktable_skips_the_modules(darktable, home, tmp_path):
    install_hook(home, "install")
    about = subprocess.run([PROGRAM, "--version"], capture_output=True).stdout
    version = re.search(rb"darktable (\d\S*)", about)[1]
    for name in ("cameranoise", "flashdenoise"):
        [module] = home.rglob(f"lib{name}.so")
        module.write_bytes(module.read_bytes().replace(version + b"\0", b"0" + version[1:] + b"\0"))
    photo = write_sidecar(write_photo(tmp_path / "photo.jpg", scene()), [edits.noise()])
    assert not is_applied(darktable, home, photo)
    assert darktable.log.count("compiled for another version") == 2


def test_it_leaves_the_users_own_files_alone(home):
    own = [".local/bin/darktable", ".config/darktable/luarc", MENU_ENTRY]
    for path in map(home.joinpath, own):
        path.parent.mkdir(parents=True)
        path.write_text("-- mine\n")
    before = files(home)
    for _ in range(2):
        assert "is in their way" in install_hook(home, "install")
    assert (home / own[1]).read_text().count("flashgrain.lua") == 1
    install_hook(home, "uninstall")
    assert files(home) == before
