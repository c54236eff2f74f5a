# SPDX-License-Identifier: MIT
"""Waiting for a state that sends no word of its coming."""

import time

PATIENCE = 30  # seconds; only a failing test waits this long


def until(look, wanted=bool):
    """Watches some state until it is as wanted, and returns it."""
    deadline = time.monotonic() + PATIENCE
    while not wanted(state := look()):
        assert time.monotonic() < deadline, f"gave up waiting; last saw {state}"
        time.sleep(0.005)
    return state
