# SPDX-License-Identifier: GPL-3.0-or-later
"""darktable's window, on a display and a message bus of its own, worked through its Lua API."""

import contextlib
import subprocess
import time

import numpy as np
from gi.repository import Gio, GLib
from PIL import ImageGrab

SETTINGS = {
    "ui/show_welcome_screen": "FALSE",
    "show_splash_screen": "FALSE",
    "lua/_scripts_install/dont_show": "TRUE",
    "ui_last/display_profile_source": "xatom",
    # In a configuration that darktable-cli made, a filter hides every developed image.
    "plugins/lighttable/filtering/off0": 1,
    "ui_last/window_w": 1400,
    "ui_last/window_h": 1000,
}


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return result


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
        assert self.process.poll() is None, self.log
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
        self.view("lighttable")
        self.select(name)
        self.view("darkroom")

    def act(self, action, effect="", size=1, element=""):
        """What a shortcut would do. Without an effect it only reads the control."""
        words = ", ".join(map(lua_text, (element, effect)))
        size = size if effect else "0/0"
        return float(self.lua(f"return dt.gui.action({lua_text(action)}, 0, {words}, {size})"))

    def screen(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display))

    def quit(self):
        """As a user would, so that edits are saved."""
        self.view("lighttable")
        self._call("Quit")
        assert self.process.wait(120) == 0, self.log
