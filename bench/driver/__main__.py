# SPDX-License-Identifier: MIT
"""The command line."""

from __future__ import annotations

import argparse
import datetime
import io
import json
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

from . import machine, report, targets, workload
from .contest import Pace, Progress
from .plan import PARTS, PEERS
from .publish import publish
from .results import FORMAT, Failed, Run, troubles
from .rig import SOURCE, Rig


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench", description="Measures domlock beside its alternatives.",
        epilog=f"Parts: {', '.join(PARTS)}. Peers: {', '.join(PEERS)}.")
    parser.add_argument("--urls", type=Path, metavar="FILE",
                        help="the workload, one URL a line (default: a made-up list)")
    parser.add_argument("--only", nargs="+", action="extend", default=[], metavar="NAME",
                        choices=[*PARTS, *PEERS], help="just these parts, or just these peers")
    parser.add_argument("--quick", action="store_true", help="one short round of each")
    parser.add_argument("--json", type=Path, metavar="FILE",
                        help="where the run is kept (default: BUILD/bench/results.json)")
    parser.add_argument("--build", type=Path, default=SOURCE / "build", help="the build directory")
    parser.add_argument("--publish", type=Path, metavar="DOCS",
                        help="measure nothing; write the kept run into the pages in DOCS")
    arguments = parser.parse_args()
    arguments.json = arguments.json or arguments.build / "bench" / "results.json"
    return arguments


def say(message: object) -> None:
    print(f"bench: {report.printable(str(message))}", file=sys.stderr)


def measure(arguments: argparse.Namespace) -> Run:
    parts = [name for name in PARTS if name in arguments.only] or list(PARTS)
    pace = Pace(arguments.quick, [name for name in PEERS if name in arguments.only] or PEERS)
    progress = Progress(len(parts))
    hardware = machine.hardware()
    with ExitStack() as cleanup:
        cleanup.callback(progress.clear)
        rig = Rig(arguments.build.resolve(), cleanup)
        urls, complaints = workload.prepare(rig, arguments.urls)
        for complaint in complaints:
            say(f"leaving out {arguments.urls}, {complaint}")
        arguments.json.open("a").close()  # better to learn now that it cannot be written
        run = Run(format=FORMAT, date=datetime.date.today().isoformat(), quick=pace.quick,
                  seconds=0, machine=hardware, versions=machine.versions(rig), workload=urls,
                  parts={})
        for name in parts:
            progress.begin(name)
            run["parts"][name] = PARTS[name](rig, pace, progress)
    run["seconds"] = round(progress.elapsed(), 1)
    return run


def main() -> int:
    arguments = read_arguments()
    if arguments.publish:
        publish(arguments.json, arguments.publish)
        return 0
    # As for Ctrl-C, so that the servers are stopped and the tables removed.
    for ending in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(ending, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every locale has "µs"
    run = measure(arguments)
    arguments.json.write_text(json.dumps({**run, "targets": targets.as_json(run)}, indent=1) + "\n")
    print(report.as_text(run))
    print(f"\nThe run is kept in {report.printable(str(arguments.json))}.")
    return 1 if troubles(run, "failed") else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failed, OSError) as error:
        say(error)
        sys.exit(1)
    except KeyboardInterrupt:
        say("interrupted")
        sys.exit(128 + signal.SIGINT)
