# SPDX-License-Identifier: GPL-3.0-or-later
"""Run these tests under scripts/with-hosts."""

import pytest
from darktable_host import Darktable


@pytest.fixture(scope="session")
def darktable_home(tmp_path_factory):
    """Shared, since darktable's first start in a folder is slow."""
    return tmp_path_factory.mktemp("darktable")


@pytest.fixture
def darktable(darktable_home):
    return Darktable(darktable_home)


@pytest.fixture
def with_library(darktable_home, tmp_path):
    """A darktable that keeps edits, in a library and in sidecars."""
    return Darktable(darktable_home, tmp_path / "library.db", {"write_sidecar_files": "on import"})
