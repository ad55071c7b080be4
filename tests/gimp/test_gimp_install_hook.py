# SPDX-License-Identifier: GPL-3.0-or-later
"""GIMP's part of scripts/install, beside a stand-in for each version of GIMP."""

import os
import subprocess
from pathlib import Path

import pytest

HOOK = Path(__file__).parents[2] / "plugin-gimp/install-hook"
OPERATION = ".local/share/gegl-0.4/plug-ins/flashgrain-camera-noise.so"


@pytest.mark.parametrize(
    ("version", "said", "installed"),
    [
        ("", "Skipped GIMP:", []),
        ("2.10.34", "need GIMP 3", [OPERATION]),
        ("3.2.6", "in GIMP 3.2", [OPERATION, ".config/GIMP/3.2/plug-ins/flashgrain/flashgrain"]),
    ],
)
def test_it_installs_what_the_version_takes_and_removes_only_that(
    tmp_path, version, said, installed
):
    home, build, gimp = tmp_path / "José's home", tmp_path / "build", tmp_path / "gimp-console"
    other = home / ".config/GIMP/3.2/plug-ins/other/other"
    for file in (
        other,
        build / "plugin-gimp/flashgrain",
        build / "plugin-gimp" / Path(OPERATION).name,
    ):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    gimp.write_text(f"#!/bin/sh\necho GNU Image Manipulation Program version {version}\n")
    gimp.chmod(0o755)

    def hook(*words):
        environment = {"HOME": home, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
        output = subprocess.check_output([HOOK, *words], env=environment, text=True)
        return output, {file for file in home.rglob("*") if file.is_file()}

    output, files = hook("install", build)
    assert said in output
    assert files == {other, *(home / name for name in installed)}
    assert hook("uninstall")[1] == {other}
