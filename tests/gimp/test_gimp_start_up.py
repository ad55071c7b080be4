# SPDX-License-Identifier: GPL-3.0-or-later
"""What loading the operation costs a host. The probe is this file, run in a process of its own."""

import ctypes
import json
import os
import subprocess
import sys
from pathlib import Path


def probe():
    import gi

    gi.require_version("Gegl", "0.4")
    from gi.repository import Gegl

    gobject = ctypes.CDLL("libgobject-2.0.so.0")
    gegl = ctypes.CDLL("libgegl-0.4.so.0")
    gegl.gegl_module_new.restype = gobject.g_type_from_name.restype = ctypes.c_void_p

    def state():
        return {
            "threads": len(list(Path("/proc/self/task").iterdir())),
            # A weights file starts with JSON, and GLib registers this type at its first use.
            "weights": bool(gobject.g_type_from_name(b"JsonParser")),
            "blas": "openblas" in Path("/proc/self/maps").read_text(),
        }

    Gegl.init(None)
    Gegl.list_operations()
    states = {"before": state()}
    path = Path(sys.argv[1])
    module = ctypes.c_void_p(gegl.gegl_module_new(bytes(path), False, False))
    for _ in range(100):
        assert gobject.g_type_module_use(module)
        gobject.g_type_module_unuse(module)
    assert Gegl.Operation.list_properties("flashgrain:camera-noise")
    graph = Gegl.Node()
    node = graph.create_child("flashgrain:camera-noise")
    states["loaded"] = state()

    node.set_property("profile", "makes it plan")
    node.get_property("problem")
    states["used"] = state()
    print(json.dumps(states))


def test_loading_100_times_starts_no_thread_and_reads_no_weights(tmp_path):
    module = Path.home() / ".local/share/gegl-0.4/plug-ins/flashgrain-camera-noise.so"
    output = subprocess.check_output(
        [sys.executable, __file__, module], env=os.environ | {"GEGL_PATH": str(tmp_path)}
    )
    states = json.loads(output)
    assert states["loaded"] == states["before"]
    assert states["used"]["weights"] and not states["loaded"]["weights"]


if __name__ == "__main__":
    probe()
