# SPDX-License-Identifier: MIT
"""The proxy's own exit statuses, which are those of `domlockctl run`, and its messages."""

from __future__ import annotations

import contextlib
import sys

USAGE = 64
TRY_AGAIN = 75
FAILED = 125
CANNOT_RUN = 126
NOT_FOUND = 127
SIGNAL_BASE = 128


class Failure(Exception):
    """Ends the proxy, with one line that gives the cause and any cure."""

    def __init__(self, message: str, status: int = FAILED) -> None:
        super().__init__(message)
        self.status = status


def say(message: str) -> None:
    """On standard error, since standard output is the command's. It never raises."""
    text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in message)
    if sys.stderr:
        with contextlib.suppress(OSError):
            print(f"domlock.proxy: {text}", file=sys.stderr, flush=True)
