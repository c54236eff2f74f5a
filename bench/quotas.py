# SPDX-License-Identifier: MIT
"""Times a grant under a quota from Python: domlock beside PyrateLimiter's cross-process buckets.

Prints {"domlock": [...], "multiprocess": [...], "sqlite": [...], "sqlite-emptied": [...]}, in
nanoseconds a grant, one figure for each round. They take turns, and none is ever refused.
"""

from __future__ import annotations

import argparse
import importlib
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from duel import SITE, Side, domlock, read_arguments, take_turns

COUNT = 1_000_000  # a second: more than Python can ask for


def domlock_side(table: domlock.Table) -> Side:
    def pair() -> None:
        with table.acquire(SITE):
            pass

    return Side(pair)


def pyrate_pair(limiter: Any) -> Callable[[], None]:
    def pair() -> None:
        if not limiter.try_acquire(SITE):
            raise RuntimeError("PyrateLimiter refused a grant")

    return pair


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", required=True, type=Path, metavar="PATH",
                        help="a new one; SQLite's files go beside it")
    arguments = read_arguments(parser)
    # By name, so that the types can be checked where it is not installed.
    pyrate = importlib.import_module("pyrate_limiter")
    rates = [pyrate.Rate(COUNT, pyrate.Duration.SECOND)]
    # Only an orderly exit ends the process that keeps the multiprocess bucket's log.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    buckets = {
        "multiprocess": pyrate.MultiprocessBucket.init(rates),  # forks, so before any thread
        **{name: pyrate.SQLiteBucket.init_from_file(
            rates, db_path=f"{arguments.table}.{name}", use_file_lock=True)
           for name in ("sqlite", "sqlite-emptied")},
    }
    with ExitStack() as cleanup:
        sides = {"domlock": domlock_side(cleanup.enter_context(
            domlock.open(arguments.table, exclusive=True, rules=f"{SITE} rate={COUNT}/1s")))}
        for name, bucket in buckets.items():
            pair = pyrate_pair(cleanup.enter_context(pyrate.Limiter(bucket)))
            # SQLite counts the window's grants at every call, so an empty log is its best case.
            sides[name] = Side(pair, bucket.flush) if name == "sqlite-emptied" else Side(pair)
        take_turns(sides, arguments)


if __name__ == "__main__":
    try:
        main()
    except (ImportError, domlock.Error) as error:
        sys.exit(f"quotas.py: {error}")
