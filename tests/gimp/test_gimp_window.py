# SPDX-License-Identifier: GPL-3.0-or-later
"""A GIMP window, in German, worked with keys and the mouse."""

import contextlib
import os
import subprocess

import numpy as np
import pytest
from gimp_pictures import assert_changed, assert_same, flash_pair, scene, stored, with_noise
from gimp_session import Session
from PIL import ImageGrab
from waiting import wait_for

PHOTO, FLASH = map(stored, flash_pair(640, 480))
MIDDLE, CORNER = np.s_[240:243, 300:340], np.s_[5:8, 0:40]
PREFERENCES = """
(show-welcome-dialog no)
(config-version "3.999.0")
(check-updates no)
(num-processors 7)
(plug-in-path "${gimp_dir}/plug-ins")
(save-session-info no)
"""


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Desktop:
    def __init__(self, display):
        self.display = display

    def do(self, *words):
        environment = os.environ | {"DISPLAY": self.display}
        done = subprocess.run(
            ["xdotool", *map(str, words)], env=environment, capture_output=True, text=True
        )
        return done.stdout.strip()

    def find(self, program):
        return self.do("search", "--onlyvisible", "--classname", f"^{program}$").split()[-1:]

    def focus(self, program):
        [window] = wait_for(lambda: self.find(program))
        self.do("windowactivate", "--sync", window)

    def locate(self, rows):
        """Where one of these rows is on the screen at 100%, or None. Rounding may spoil a row."""
        screen = ImageGrab.grab(xdisplay=self.display)
        data = screen.tobytes()
        index = max(data.find(row.tobytes()) for row in rows)
        return None if index < 0 else divmod(index // 3, screen.width)[::-1]

    def drag(self, x, y, by_x, by_y):
        self.do("mousemove", x, y, "mousedown", 1, "mousemove", x + by_x, y + by_y, "mouseup", 1)


@pytest.fixture(scope="module")
def desktop():
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp"]
    with running(server, stdout=subprocess.PIPE, text=True) as xvfb:
        display = f":{xvfb.stdout.readline().strip()}"
        with running(["openbox"], env=os.environ | {"DISPLAY": display}):
            yield Desktop(display)


@pytest.fixture(scope="module")
def window(desktop, console, tmp_path_factory):
    """It has a settings folder of its own, since GIMP stores the labels of one language."""
    folder = tmp_path_factory.mktemp("settings") / "Jürgen's 設定"
    folder.mkdir()
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"], check=True)
    (folder / "gimprc").write_text(PREFERENCES)
    (folder / "plug-ins").mkdir()
    for name in ("flashgrain", "python-eval"):  # scanning all of GIMP's takes long
        (folder / "plug-ins" / name).symlink_to(console.plug_in_folder(name))
    with Session(
        ["gimp", "--new-instance", "--no-splash"],
        DISPLAY=desktop.display,
        GIMP3_DIRECTORY=str(folder),
        LOCPATH=str(folder),
        LC_ALL="de_DE.UTF-8",
        LANGUAGE="de",
        NO_AT_BRIDGE="1",
    ) as session:
        yield session


def open_pair(window):
    photo = window.new_image(PHOTO)
    image = photo.get_image()
    flash = window.add_layer(image, FLASH, "second")
    image.set_selected_layers([photo])
    window.show(image)
    return photo, flash


def scripted_result(window, **settings):
    photo, flash = open_pair(window)
    window.run("denoise", photo, flash=flash, **settings)
    return window.read(photo)


def test_labels_are_translated(window):
    assert "rauschen" in window.menu_label("denoise").lower()
    assert "rauschen" in window.operation_key("gimp:menu-label").lower()
    assert window.filter_ranges(window.new_image(PHOTO))["amount"][0] != "Amount"


def test_the_preview_shows_the_result_pans_and_can_be_cancelled(window, desktop):
    result = scripted_result(window)
    photo, _ = open_pair(window)
    window.send("run", "denoise", photo, "INTERACTIVE")

    x, y = wait_for(lambda: desktop.locate(result[MIDDLE]))
    assert desktop.locate(PHOTO[MIDDLE]) and not desktop.locate(result[CORNER])
    desktop.drag(x, y, 150, 150)
    wait_for(lambda: desktop.locate(result[CORNER]))

    desktop.focus("flashgrain")
    desktop.do("key", "Escape")
    assert window.receive() == "cancel"
    assert not photo.get_image().is_dirty()


def test_a_typed_value_is_previewed_applied_undone_and_repeated(window, desktop, command):
    expected = scripted_result(window, strength=0.5)
    assert_same(expected, command.denoise(PHOTO, flash=FLASH, strength=0.5))
    photo, flash = open_pair(window)
    window.send("run", "denoise", photo, "INTERACTIVE")
    desktop.focus("flashgrain")
    desktop.do("key", *["Tab"] * 6, "ctrl+a", "0", "comma", "5", "Tab")
    wait_for(lambda: desktop.locate(expected[MIDDLE]))
    desktop.do("key", "alt+o")
    assert window.receive() == "success"
    assert_same(window.read_visible(photo.get_image()), expected)

    desktop.focus("gimp")
    desktop.do("key", "ctrl+z")
    wait_for(lambda: not photo.get_image().is_dirty())
    assert np.array_equal(window.read(photo), PHOTO) and flash.get_visible()

    other, _ = open_pair(window)
    window.run("denoise", other, "WITH_LAST_VALS")
    assert_same(window.read(other), expected)


def test_swap_denoises_the_other_layer(window, desktop):
    photo, flash = open_pair(window)
    window.send("run", "denoise", flash, "INTERACTIVE")
    desktop.focus("flashgrain")
    desktop.do("key", "Tab", "space")
    wait_for(lambda: desktop.locate(PHOTO[MIDDLE]))
    desktop.do("key", "alt+o")
    assert window.receive() == "success"
    assert np.array_equal(window.read(flash), FLASH)
    assert_changed(window.read(photo), PHOTO)
    assert photo.get_image().get_selected_layers() == [photo]


def test_the_match_dialog_adds_a_filter_in_one_undo_step(window, desktop):
    image = window.new_image(stored(with_noise(scene(384, 320), 0.03))).get_image()
    element = window.add_layer(image, stored(scene(64, 64)), "element")
    window.select(image, 20, 20, 340, 280)
    window.show(image)
    window.send("run", "match", element, "INTERACTIVE")
    desktop.focus("flashgrain")
    desktop.do("key", "alt+o")
    assert window.receive() == "success"
    assert window.filter_settings(element)[0]["profile"]

    desktop.focus("gimp")
    desktop.do("key", "ctrl+z")
    wait_for(lambda: not image.is_dirty())
    assert not element.get_filters() and not image.get_channels()
