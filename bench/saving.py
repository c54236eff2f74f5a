# SPDX-License-Identifier: MIT
"""Times saving and restoring a table full of paused keys, each beside what it cannot beat.

A save is compared with writing and syncing as many bytes, and a restore with creating the same
table empty. Prints a table of medians in Markdown.
"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from duel import domlock

WEEK = 7 * 86400


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def write_and_sync(path: Path, contents: bytes) -> None:
    with path.open("xb") as file:
        file.write(contents)
        file.flush()
        os.fsync(file.fileno())


def one_round(keys: int, table: Path, disk: Path) -> tuple[float, ...]:
    """Takes the saved table, and leaves the restored one in its place."""
    state, copy = disk / "state", disk / "copy"
    with domlock.open(table, read_only=True) as reader:
        save = seconds(lambda: reader.save(state))
    contents = state.read_bytes()
    write = seconds(lambda: write_and_sync(copy, contents))
    copy.unlink()
    domlock.remove(table)
    create = seconds(lambda: domlock.open(table, max_keys=keys).close())
    domlock.remove(table)
    restore = seconds(lambda: domlock.open(table, saved_state=state).close())
    state.unlink()
    return len(contents), save, write, restore, create


def measure(keys: int, rounds: int, table: Path, disk: Path) -> str:
    sites = [f"site-{number}.example" for number in range(keys)]
    with domlock.open(table, max_keys=keys) as member:
        for site in sites:
            member.pause(site, WEEK)
    columns: list[tuple[float, ...]] = list(
        zip(*(one_round(keys, table, disk) for _ in range(rounds))))
    size, save, write, restore, create = (statistics.median(column) for column in columns)
    with domlock.open(table, read_only=True) as reader:
        if any(reader.peek(site).reason != domlock.Reason.PAUSED for site in sites):
            sys.exit("saving.py: a pause was lost")
    domlock.remove(table)
    return (f"| {keys:,} | {size / 1e6:.1f} MB | {save * 1e3:.0f} ms | {save / write:.1f} "
            f"| {restore * 1e3:.0f} ms | {restore / create:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, nargs="+", default=[100_000, 1_000_000], metavar="N")
    parser.add_argument("--rounds", type=int, default=9, metavar="N")
    arguments = parser.parse_args()
    print("| Paused keys | File | Save | Times a bare write | Restore | Times an empty create |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="domlock-bench.", dir="/dev/shm") as memory:
        with tempfile.TemporaryDirectory(prefix="domlock-bench.", dir=".") as disk:
            for keys in arguments.keys:
                print(measure(keys, arguments.rounds, Path(memory, "table"), Path(disk)))


if __name__ == "__main__":
    main()
