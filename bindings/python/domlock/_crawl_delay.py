# SPDX-License-Identifier: MIT
"""Teaching the table a host's Crawl-delay."""

from __future__ import annotations

from ._errors import Invalid, invalid
from ._table import Table
from ._targets import Host, Target

DEFAULT_CAP = 30.0
_DAY = 86400.0


def checked_cap(seconds: float, what: str) -> float:
    if not 0 <= seconds <= _DAY:
        raise invalid(f"{what} must be from 0 to {_DAY:.0f} seconds, not {seconds}")
    return seconds


def capped(stated: float | None, cap: float) -> float:
    """0 unless the file states a usable delay. A stranger's number may be negative, or NaN."""
    return min(stated, cap) if stated and stated > 0 else 0


def teach(table: Table, url: str, delay: float, keep: float = _DAY) -> None:
    """Call it before each request, since a table that is short of room forgets. May raise Full.

    It never shortens a delay: another crawler on the table may have been given a longer one.
    """
    target: Target = Host(url)
    try:
        [key] = table.status(target)
    except Invalid:  # a table of format 1 has no hosts, so the whole site is slowed
        [key] = table.status(target := url)
    if key.delay < round(delay, 9):
        table.learn_delay(target, delay, keep=keep)
