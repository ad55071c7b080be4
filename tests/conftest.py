# SPDX-License-Identifier: GPL-3.0-or-later
import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data and scorers."""
    folder = os.environ.get("FLASHGRAIN_SHARED")
    if not folder or not Path(folder, "data").is_dir():
        pytest.skip("needs the shared test data: set FLASHGRAIN_SHARED to its folder")
    return Path(folder).resolve()
