# SPDX-License-Identifier: MIT
"""Runs `wget -r` on one site of each server. With domlock, all this runs inside the proxy."""

from __future__ import annotations

import os
import signal
import sys
from contextlib import ExitStack

from driver.programs import started

from .job import Job, await_start
from .scenario import ANSWER_SECONDS, SERVERS, Server, crawlers_spacing

NAME = "wget"


def command(job: Job, server: Server) -> list[object]:
    # --wait counts from the end of a request.
    wait = 0 if job.has_domlock else max(0, crawlers_spacing(server) - ANSWER_SECONDS)
    return ["wget", "--recursive", "--level=inf", f"--wait={wait:.3f}", "--tries=inf",
            "--retry-on-http-error=429,503", f"--user-agent={NAME}", "--quiet", "--delete-after",
            f"--directory-prefix={job.folder}/mirror", job.url(server.sites[0], "/page/1")]


def main() -> None:
    job = Job.given()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    await_start()
    with ExitStack() as cleanup:
        wgets = [cleanup.enter_context(started(command(job, server))) for server in SERVERS]
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)  # none should end
        sys.exit(str(next(wget for wget in wgets if wget.process.poll() is not None).ending()))


if __name__ == "__main__":
    main()
