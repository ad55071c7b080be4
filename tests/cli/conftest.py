# SPDX-License-Identifier: GPL-3.0-or-later
import subprocess

import pytest
from cli_support import flash_of, scene, with_noise, write


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def photo():
    return write("photo.png", scene())


@pytest.fixture
def pair():
    """Writes noisy.png and flash.png, and returns the clean picture."""
    clean = scene(192, 160)
    write("noisy.png", with_noise(clean))
    write("flash.png", flash_of(clean))
    return clean


@pytest.fixture(scope="session")
def german(tmp_path_factory):
    """The environment of a user whose numbers have a decimal comma."""
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"], check=True)
    env = {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["/usr/bin/locale", "decimal_point"], env=env) == b",\n"
    return env
