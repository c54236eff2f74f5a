# SPDX-License-Identifier: MIT
"""What the programs that time the Python binding share: their options, and taking turns."""

from __future__ import annotations

import argparse
import json
import os
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

# The tree's own binding, whatever is installed. $DOMLOCK_LIBRARY names the library, which is
# BUILD/.libs/libdomlock.so, and the extension is that build's.
if library := os.environ.get("DOMLOCK_LIBRARY"):
    sys.path.insert(0, str(Path(library).parent.parent / "bindings" / "python"))
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "bindings" / "python"))
import domlock  # noqa: E402

__all__ = ["SITE", "Side", "domlock", "read_arguments", "take_turns"]

SITE = "example.com"
BATCH = 100  # pairs between looks at the clock


@dataclass(frozen=True)
class Side:
    pair: Callable[[], None]
    reset: Callable[[], None] = lambda: None  # before each batch, and not timed

    def ns_per_pair(self, seconds: float) -> float:
        pair = self.pair
        pairs = elapsed = 0
        while not pairs or elapsed < seconds * 1e9:
            self.reset()
            start = time.perf_counter_ns()
            for _ in range(BATCH):
                pair()
            elapsed += time.perf_counter_ns() - start
            pairs += BATCH
        return round(elapsed / pairs, 1)


def read_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    parser.add_argument("--rounds", type=int, default=5, metavar="N")
    parser.add_argument("--seconds", type=float, default=0.5, metavar="S",
                        help="for each side, in each round")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not 0 < arguments.seconds <= 3600:
        parser.error("--rounds must be 1 or more, and --seconds above 0 and at most 3600")
    return arguments


def take_turns(sides: Mapping[str, Side], arguments: argparse.Namespace) -> None:
    """Prints each side's nanoseconds a pair as JSON, one figure for each round."""
    figures: dict[str, list[float]] = {name: [] for name in sides}
    for side in sides.values():
        side.ns_per_pair(0)  # warm up
    for _ in range(arguments.rounds):
        for name, side in sides.items():
            figures[name].append(side.ns_per_pair(arguments.seconds))
    print(json.dumps(figures))
