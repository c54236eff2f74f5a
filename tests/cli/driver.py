# SPDX-License-Identifier: MIT
"""Drives domlockctl for the tests."""

import json
import os
import re
import select
import shutil
import subprocess
from subprocess import PIPE

import pytest
from polling import until

PATIENCE = 20  # seconds; only a failing test waits this long

HOSTILE = [
    b"new\nline", b"\x1b[2J\x1b]0;title\x07", b"del\x7f", "c1\u009b2J".encode(),
    "bidi\u202egpj.exe".encode(), "line\u2028separator".encode(), b"invalid\xff\xc0\xaf",
    b"surrogate\xed\xa0\x80", b'quote"},x="', b"%s%n", b"back\\slash",
]


def read_line(process):
    line = b""
    while not line.endswith(b"\n"):
        assert select.select([process.stdout], [], [], PATIENCE)[0], "no output came"
        byte = process.stdout.read(1)
        assert byte, f"the output ended: {process.stderr.read()}"
        line += byte
    return line.decode().rstrip("\n")


def state_of(pid):
    """The letter that ps would show, or None once the process is dead."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            state = file.read().rpartition(b")")[2].split()[0].decode()
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if state in "ZX" else state


def assert_is_text(output):
    assert all(line.isprintable() for line in output.decode().split("\n")), output


def series(text):
    """The samples of `metrics`, by name and labels but for the table's."""
    samples = [line.rpartition(" ") for line in text.splitlines() if not line.startswith("#")]
    found = {re.sub(r'table="[^"]*",?', "", name): float(value) for name, _, value in samples}
    assert len(found) == len(samples), "a series is repeated"
    return found


def assert_promtool_accepts(text):
    if not shutil.which("promtool"):
        pytest.skip("promtool is not installed")
    subprocess.run(["promtool", "check", "metrics"], input=text.encode(), check=True)


def head(status, *fields):
    return "\r\n".join([f"HTTP/1.1 {status} Words", *fields, "", ""]).encode()


def watch(ctl, *options):
    """A watcher that is known to be listening, and a function that gives its next line."""
    process = ctl.start("watch", *options)
    os.set_blocking(process.stdout.fileno(), False)
    until(lambda: ctl("value", "set", "ping", "") or process.stdout.read(1))
    os.set_blocking(process.stdout.fileno(), True)
    ctl("value", "set", "last-ping", "")
    until(lambda: "last-ping" in read_line(process))
    return process


class Driver:
    def __init__(self, program, member):
        self.program = str(program)
        self.member_program = member
        self.processes = []

    def run(self, *words, input=b"", **options):
        options = {"stdout": PIPE, "stderr": PIPE, **options}
        return subprocess.run([self.program, *words], input=input, timeout=PATIENCE, **options)

    def __call__(self, *words, **options):
        """Standard output of a command that must succeed."""
        result = self.run(*words, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout.decode()

    def json(self, *words):
        return json.loads(self(*words, "--json"))

    def says(self, status, *words, **options):
        """The one line on standard error of a command that must exit with this status."""
        result = self.run(*words, **options)
        assert result.returncode == status, result.stderr
        assert_is_text(result.stderr)
        (line,) = result.stderr.decode().splitlines()
        assert line.startswith("domlockctl: ")
        return line

    fails = says

    def create(self, rules="* limit=1"):
        self("create", "--keys", "200", "--leases", "200", "--places", "200", "--values", "20",
             "--max-rules", "20", "--rules", "-", input=rules.encode())

    def spawn(self, *command, **options):
        options = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "bufsize": 0, **options}
        self.processes.append(subprocess.Popen(command, **options))
        return self.processes[-1]

    def start(self, *words, **options):
        return self.spawn(self.program, *words, **options)

    def hold(self, *words):
        """A `run` that holds its permit until its standard input is closed."""
        process = self.start("run", *words, "--", "sh", "-c", "echo held; exec cat")
        assert read_line(process) == "held"
        return process

    def queue(self, *words, **options):
        """A `run` that is waiting, and will print "granted"."""
        before = self.json("status")["waiting"]
        process = self.start("run", *words, "--", "echo", "granted", **options)
        until(lambda: self.json("status")["waiting"] > before)
        return process

    def start_without_room(self, *words, **options):
        """A command that has found the table full."""
        before = self.counter("full")
        process = self.start(*words, **options)
        until(lambda: self.counter("full") > before)
        return process

    def job(self, label, target, answer):
        """The PID of a `run` that has reported this answer, and left."""
        process = self.start("run", "--label", label, target, "--", self.program, "report", target)
        assert process.communicate(answer, timeout=PATIENCE) == (b"", b"")
        return process.pid

    def member(self, label, *orders):
        process = self.spawn(self.member_program, label)
        assert read_line(process) == "ok"
        self.order(process, *orders)
        return process

    def order(self, member, *orders):
        for order in orders:
            member.stdin.write(order.encode() + b"\n")
            assert read_line(member) == "ok"

    def key(self, *words):
        (key,) = self.json("status", *words)["keys"]
        return key

    def outcome(self, target):
        """What a key has been told of, where a refusal is one that asks for a long wait."""
        key = self.key(target)
        if key["pause_left_seconds"] > PATIENCE:
            return "refusal"
        assert key["incident"] is None
        return "failure" if key["failures"] else "success"

    def counter(self, name):
        return self.json("status")["counters"][name]

    def close(self):
        for process in self.processes:
            process.kill()
            with process:
                pass


def unwrapped(path):
    """The program behind libtool's script, which is slow and resets signals."""
    real = path.parent / ".libs" / path.name
    return real if os.access(real, os.X_OK) else path
