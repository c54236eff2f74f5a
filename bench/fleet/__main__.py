# SPDX-License-Identifier: MIT
"""Runs the fleet one way, and prints the figures as JSON. bench/driver/fleet.py starts it."""

from __future__ import annotations

import argparse
import json
import os
import signal
import sys
import time
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path

import domlock
from driver.programs import Program, started
from driver.results import Failed
from site_server import Request, SiteServer

from . import judge
from .job import VARIABLE, Job
from .scenario import FEEDS, SERVER_OF, SERVERS, VICTIM, WAYS, rules
from .servers import Servers

MODULES = {"scrapy": "spider", "httpx": "bulk", "wget": "mirror", FEEDS: "feeds"}
LAST_ANSWERS_SECONDS = 0.25  # for the requests that are in progress at the end


def confine(job: Job, resolver: str) -> None:
    """The programs find the sites on loopback, and use no proxy, table or file of the user's."""
    hosts, wgetrc = Path(job.folder, "hosts"), Path(job.folder, "wgetrc")
    wgetrc.touch()
    hosts.write_text("".join(f"{server.ip} {site}\n" for site, server in SERVER_OF.items()))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    os.environ.update({
        VARIABLE: json.dumps(asdict(job)),
        "LD_PRELOAD": resolver,
        "NSS_WRAPPER_HOSTS": str(hosts),
        "DOMLOCK_TABLE": f"{job.folder}/table",
        "DOMLOCK_CACHE": f"{job.folder}/robots",
        "WGETRC": str(wgetrc),
        "SYSTEM_WGETRC": str(wgetrc),
    })


def command(job: Job, program: str) -> list[object]:
    python: list[object] = [sys.executable, "-B", "-m"]
    plain = [*python, f"fleet.{MODULES[program]}"]
    if job.has_domlock and program == "wget":
        return [*python, "domlock.proxy", "--robots", program, "--label", program,
                "--priority", "low", "--", *plain]
    return plain


def sleep_until(moment: float) -> None:
    time.sleep(max(0, moment - time.monotonic()))


def require_running(programs: dict[str, Program]) -> None:
    for name, program in programs.items():
        if program.process.poll() is not None:
            raise Failed(f"{name} ended early: {program.ending()}")


def await_pages(server: SiteServer) -> None:
    """Until each program has been served, which only a very short trial has to wait for."""
    def idle() -> set[str]:
        return MODULES.keys() - {request.agent for request in judge.served(server.requests())}

    try:
        server.wait_until(lambda: not idle())
    except TimeoutError:
        raise Failed(f"{' and '.join(sorted(idle()))} fetched nothing") from None


def trial(way: str, seconds: float, folder: Path, resolver: str) -> list[Request]:
    """Returns the log, with its times counted from the start."""
    server = SiteServer(Servers().answer, [each.ip for each in SERVERS])
    job = Job(way, seconds, str(folder), server.ports)
    confine(job, resolver)
    if job.has_domlock:
        domlock.open(exclusive=True, rules=rules()).close()
    with ExitStack() as cleanup:
        # Before the server has threads, which a fork must not meet.
        programs = {name: cleanup.enter_context(started(command(job, name))) for name in MODULES}
        for program in programs.values():
            program.hear()
        cleanup.enter_context(server)
        start = time.monotonic()
        for program in programs.values():
            assert program.process.stdin
            program.process.stdin.write(f"{start}\n".encode())
        sleep_until(start + seconds / 2)
        require_running(programs)
        await_pages(server)
        server.kill(programs.pop(VICTIM).process, VICTIM)
        sleep_until(start + seconds + LAST_ANSWERS_SECONDS)
        require_running(programs)
        log = [replace(request, start=request.start - start, end=request.end - start)
               for request in server.requests()]
    return log


def main() -> None:
    parser = argparse.ArgumentParser(prog="fleet", description=__doc__)
    parser.add_argument("way", choices=WAYS)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--folder", type=Path, required=True, help="an empty one")
    parser.add_argument("--resolver", required=True, metavar="LIBRARY", help="nss_wrapper's")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log = trial(**vars(arguments))
    print(json.dumps(judge.figures(log, arguments.seconds)))


if __name__ == "__main__":
    try:
        main()
    except (Failed, OSError) as error:
        sys.exit(f"fleet: {error}")
