# SPDX-License-Identifier: GPL-3.0-or-later
"""Holds the command in FLASHGRAIN to thresholds.toml, as the shared scorers measure it."""

import functools
import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

THRESHOLDS = tomllib.loads(Path(__file__).with_name("thresholds.toml").read_text())


def rows(table):
    """Each row's keys and value."""
    return [(outer, inner, value) for outer in table for inner, value in table[outer].items()]


@functools.cache
def score(shared, scorer, images, condition):
    """The scorer's last line, less its label."""
    command = [sys.executable, shared / "tools" / scorer, shared / "data" / images, condition]
    last_line = subprocess.check_output(command, text=True).splitlines()[-1]
    print(images, last_line)
    return json.loads(last_line.split(maxsplit=1)[1])


@pytest.mark.parametrize(
    ("images", "source", "figure", "most"),
    [
        (images, source, *limit)
        for images, source, limits in rows(THRESHOLDS["noise"])
        for limit in limits.items()
    ],
)
def test_noise(shared, images, source, figure, most):
    assert score(shared, "score_noise.py", images, source)[figure] <= most


@pytest.mark.parametrize(("images", "condition", "least"), rows(THRESHOLDS["denoise"]))
def test_denoise(shared, images, condition, least):
    if isinstance(least, dict):
        least = round(score(shared, "score_denoise.py", images, least["above"]) + least["by"], 2)
    assert score(shared, "score_denoise.py", images, condition) >= least
