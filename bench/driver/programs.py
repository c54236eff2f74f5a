# SPDX-License-Identifier: MIT
"""Runs other programs, for a bounded time, and leaves none of them behind."""

from __future__ import annotations

import ctypes
import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from .results import Failed, Round, Skipped

HUNG_SECONDS = 150
STOP_SECONDS = 10
PR_SET_PDEATHSIG = 1

_libc = ctypes.CDLL(None)


def need(program: str, package: str) -> str:
    if not shutil.which(program):
        raise Skipped(f"{program} is not installed (Debian: {package})")
    return program


def _end_with_parent() -> None:
    _libc.prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


class Program:
    def __init__(self, name: str, process: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
        self.name = name
        self.process = process
        self._errors = errors

    def ending(self) -> Exception:
        """What it means that the program ended, in its own last words if it had any."""
        status = self.process.wait(STOP_SECONDS)
        self._errors.seek(0)
        words = self._errors.read().decode(errors="replace").strip().splitlines()
        if status == os.EX_UNAVAILABLE and words:
            return Skipped(words[-1].partition(": ")[2])
        if status == -signal.SIGALRM:
            return Failed(f"{self.name} hung")
        return Failed("; ".join(words[:3]) or f"{self.name} ended with status {status}")

    def hear(self) -> Round:
        """The next line of a probe, which writes each line at once."""
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], HUNG_SECONDS)[0]:
            raise Failed(f"{self.name} hung")
        line = self.process.stdout.readline()
        if not line.endswith(b"}\n"):
            raise self.ending()
        return dict(json.loads(line))

    def ask(self) -> Round:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # hear() tells why
            self.process.stdin.write(b"\n")
        return self.hear()


@contextmanager
def started(
    command: Sequence[object], variables: Mapping[str, str] | None = None
) -> Iterator[Program]:
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as errors, subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, bufsize=0,
        env={**os.environ, **(variables or {})}, preexec_fn=_end_with_parent,
    ) as process:
        try:
            yield Program(os.path.basename(words[0]), process, errors)
        finally:
            process.terminate()  # first, so that a probe can remove its SysV semaphores
            with suppress(subprocess.TimeoutExpired):
                process.wait(STOP_SECONDS)
            process.kill()


def output_of(command: Sequence[object], variables: Mapping[str, str] | None = None) -> str:
    with started(command, variables) as program:
        try:
            output = program.process.communicate(timeout=HUNG_SECONDS)[0]
        except subprocess.TimeoutExpired:
            raise Failed(f"{program.name} hung") from None
        if program.process.returncode != 0:
            raise program.ending()
        return output.decode(errors="replace")
