# SPDX-License-Identifier: GPL-3.0-or-later
"""darktable-cli and the flashgrain command, on files."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import tifffile

SETTINGS = {
    "plugins/darkroom/workflow": "none",
    "plugins/imageio/format/tiff/bpp": 32,
    "plugins/imageio/format/tiff/compress": 0,
    "write_sidecar_files": "never",
}
PROGRAM = Path(shutil.which("darktable", path=os.defpath) or "darktable")
HOOK = Path(__file__).parents[2] / "plugin-darktable/install-hook"


def install_hook(home, action, path=os.defpath):
    """What the hook says, for a user with this home."""
    environment = {"HOME": home, "PATH": path, "FLASHGRAIN_CACHE": os.environ["FLASHGRAIN_CACHE"]}
    words = [HOOK, action, os.environ["FLASHGRAIN_BUILD"]]
    return subprocess.check_output(words, env=environment, text=True)


def flashgrain(verb, source, output, **options):
    words = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]
    subprocess.run([os.environ["FLASHGRAIN"], verb, source, "-o", output, *words], check=True)
    return output


class Darktable:
    """One user's darktable. library is a file, for edits that must outlast a run."""

    def __init__(self, folder, library=":memory:", settings=None, threads=1):
        self.folder, self.library, self.threads = folder, library, threads
        self.settings = SETTINGS | (settings or {})
        self.log = ""

    def options(self):
        words = ["--disable-opencl", "--library", self.library, "-t", str(self.threads)]
        for kind in ("config", "cache", "tmp"):
            (self.folder / kind).mkdir(parents=True, exist_ok=True)
            words += [f"--{kind}dir", self.folder / kind]
        for name, value in self.settings.items():
            words += ["--conf", f"{name}={value}"]
        return words

    def environment(self):
        """darktable leaves rows unwritten if OpenMP gives it fewer threads than it expects."""
        return os.environ | {"OMP_NUM_THREADS": str(self.threads)}

    def export(self, *images, program=("darktable-cli",), space="SRGB", options=(), core=(), **env):
        """Each image's pixels, as floats. One start of darktable does them all."""
        with tempfile.TemporaryDirectory(dir=self.folder) as output:
            words = [*program, *(word for image in images[::-1] for word in ("--import", image))]
            words += [f"{output}/$(SEQUENCE)", "--out-ext", "tif", "--icc-type", space, *options]
            done = subprocess.run(
                [*words, "--core", *self.options(), *core],
                env=self.environment() | env,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                timeout=600,
            )
            self.log = done.stdout
            assert done.returncode == 0 and "[flashgrain]" not in self.log, self.log
            results = [tifffile.imread(file) for file in sorted(Path(output).iterdir())]
        assert len(results) == len(images), self.log
        return results

    def export_without_modules(self, *images, **arguments):
        return self.export(*images, program=[PROGRAM.with_name("darktable-cli")], **arguments)

    def query(self, sql, *values):
        with contextlib.closing(sqlite3.connect(self.library)) as database:
            return database.execute(sql, values).fetchall()
