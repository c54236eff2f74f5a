# SPDX-License-Identifier: MIT
"""How a program of the fleet learns what to do, and when to start."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import dataclass

from .scenario import SERVER_OF

VARIABLE = "FLEET_JOB"


@dataclass(frozen=True)
class Job:
    way: str
    seconds: float
    folder: str  # for the trial's files
    ports: dict[str, int]  # by address

    @classmethod
    def given(cls) -> Job:
        return cls(**json.loads(os.environ[VARIABLE]))

    @property
    def has_domlock(self) -> bool:
        return self.way == "domlock"

    def url(self, site: str, path: str) -> str:
        return f"http://{site}:{self.ports[SERVER_OF[site].ip]}{path}"


def await_start() -> float:
    """Says that the program is ready. Returns the time.monotonic() at which the trial started."""
    print("{}", flush=True)
    return float(sys.stdin.readline())
