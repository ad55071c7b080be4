# SPDX-License-Identifier: GPL-3.0-or-later
"""darktable's window, on a display and a message bus of its own, worked through its Lua API."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import tifffile
from gi.repository import Gio, GLib
from PIL import ImageGrab
from waiting import wait_for

SETTINGS = {
    "ui/show_welcome_screen": "FALSE",
    "show_splash_screen": "FALSE",
    "lua/_scripts_install/dont_show": "TRUE",
    "ui_last/display_profile_source": "xatom",
    # In a configuration that darktable-cli made, a filter hides every developed image.
    "plugins/lighttable/filtering/off0": 1,
    "plugins/lighttable/export/high_quality_processing": "TRUE",
    "ui_last/window_w": 1400,
    "ui_last/window_h": 1000,
}


def lua_text(value):
    return f"[==[{value}]==]"


class Window(contextlib.ExitStack):
    def __init__(self, darktable, *options, program="darktable", display=None, **env):
        super().__init__()
        self.log_file = darktable.folder / "window.log"
        words = [program, *darktable.options(), "-d", "control", *options]
        words += [word for item in SETTINGS.items() for word in ("--conf", "{}={}".format(*item))]
        with contextlib.ExitStack() as undo:
            undo.push(self)
            self.display = display or ":" + self._serve("Xvfb -displayfd 1 -screen 0 1400x1000x24")
            address = self._serve("dbus-daemon --session --print-address")
            env |= {"DISPLAY": self.display, "DBUS_SESSION_BUS_ADDRESS": address}
            self.process = self._start(
                ["stdbuf", "-oL", *words],
                env=darktable.environment() | env | {"NO_AT_BRIDGE": "1", "GIO_USE_VFS": "local"},
                stdout=self.enter_context(self.log_file.open("w")),
                stderr=subprocess.STDOUT,
            )
            self.callback(self.process.kill)
            flags = Gio.DBusConnectionFlags
            self.bus = Gio.DBusConnection.new_for_address_sync(
                address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION
            )
            wait_for(self._is_ready)
            undo.pop_all()

    def _start(self, words, **options):
        process = self.enter_context(subprocess.Popen(words, text=True, **options))
        self.callback(process.terminate)
        return process

    def _serve(self, command):
        server = self._start(command.split(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        return server.stdout.readline().strip()

    def _call(self, method, arguments=None):
        place = ("org.darktable.service", "/darktable", "org.darktable.service.Remote")
        return self.bus.call_sync(*place, method, arguments, None, 0, 60_000).unpack()

    def _is_ready(self):
        assert self.process.poll() is None, self.log[-2000:]
        return "startup took" in self.log

    @property
    def log(self):
        return self.log_file.read_text(errors="replace")

    def lua(self, code):
        """Its result, as text. dt is the API, and images holds what open() imported."""
        chunk = f"local dt = require 'darktable' return tostring(((function() {code} end)()))"
        return self._call("Lua", GLib.Variant("(s)", [chunk]))[0]

    def open(self, **files):
        self.lua("images = images or {}")
        for name, file in files.items():
            self.lua(f"images.{name} = dt.database.import({lua_text(file)})")

    def select(self, *names):
        self.lua("dt.gui.selection {" + ", ".join(f"images.{name}" for name in names) + "}")

    def view(self, name):
        self.lua(f"dt.gui.current_view(dt.gui.views.{name})")
        wait_for(lambda: self.lua("return dt.gui.current_view().id") == name)

    def edit(self, name):
        self.select(name)
        self.view("darkroom")
        shown = f"return dt.gui.views.darkroom.display_image() == images.{name}"
        if self.lua(shown) != "true":
            self.lua(f"dt.gui.views.darkroom.display_image(images.{name})")
            wait_for(lambda: self.lua(shown) == "true")
        self.settle()

    def settle(self):
        """Waits until darktable is asleep, and has used no processor time for a while."""
        process = Path(f"/proc/{self.process.pid}")

        def ticks():
            return (process / "stat").read_text().split()[13:15]

        def is_idle():
            before = ticks()
            time.sleep(0.5)
            with contextlib.suppress(OSError):  # a thread has just ended
                threads = [file.read_text() for file in process.glob("task/*/stat")]
                return ticks() == before and all(") S " in thread for thread in threads)

        wait_for(is_idle)

    def act(self, action, effect="activate", size=1, element="", instance=0):
        """What a shortcut would do."""
        words = [lua_text(action), instance, lua_text(element), lua_text(effect), size]
        self.lua(f"dt.gui.action({', '.join(map(str, words))})")
        self.settle()
        assert "[dt_action_process]" not in self.log

    def export(self, name, width=0):
        file = self.log_file.with_name("window.tif")
        self.lua(
            f"local format = dt.new_format('tiff') format.max_width, format.max_height = {width}, 0"
            f" format:write_image(images.{name}, {lua_text(file)}, false)"
        )
        return tifffile.imread(file)

    def press(self, key):
        environment = os.environ | {"DISPLAY": self.display}
        subprocess.run(["xdotool", "key", key], env=environment, check=True)

    def screen(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display))

    def quit(self):
        """As a user would, so that edits are saved."""
        self.view("lighttable")
        self.settle()
        self._call("Quit")
        assert self.process.wait(120) == 0, self.log[-2000:]
