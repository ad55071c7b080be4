# SPDX-License-Identifier: GPL-3.0-or-later
"""For tests that work a host's window."""

import time


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.2)
    return result
