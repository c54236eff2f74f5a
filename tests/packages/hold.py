# SPDX-License-Identifier: MIT
"""Usage: hold.py TARGET. Prints "held" and holds on until its input ends, or exits with 75."""

import sys

import domlock

with domlock.open() as table:
    permit = table.try_acquire(sys.argv[1])
    if permit is None:
        sys.exit(75)
    with permit:
        print("held", flush=True)
        sys.stdin.read()
