# SPDX-License-Identifier: MIT
"""The two ends of the tests' line protocol: member.c and CuratorPeer.java."""

from __future__ import annotations

import itertools
import subprocess
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Callable, NamedTuple, Sequence

from polling import until  # noqa: F401
from zookeeper_server import die_with_parent

HUNG_SECONDS = 30
FOREVER = -1
SITE, RAW, GROUP = range(3)
HOST, ADDRESS, TOTAL = range(4, 7)
PREPARE_FIRST = 1 << 4
CONNECTING, CONNECTED, IN_DOUBT, LOST = range(4)


class Answer(NamedTuple):
    errno: int
    number: int
    text: str


class Call:
    def __init__(self) -> None:
        self.future: Future[Answer] = Future()

    def answer(self) -> Answer:
        return self.future.result(HUNG_SECONDS)

    def value(self) -> int:
        answer = self.answer()
        assert answer.errno == 0, answer.text
        return answer.number

    def errno(self) -> int:
        return self.answer().errno

    def is_waiting(self) -> bool:
        return not self.future.done()


class Peer:
    def __init__(self, command: Sequence[str]) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            text=True, bufsize=1, preexec_fn=die_with_parent,
        )
        self._calls: dict[str, Call] = {}
        self._tags = itertools.count()
        self._writing = threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            tag, code, number, text = line.rstrip("\n").split(" ", 3)
            self._calls.pop(tag).future.set_result(Answer(-int(code), int(number), text))

    def call(self, verb: str, number: int = 0, *words: object) -> Call:
        assert self.process.stdin
        with self._writing:
            tag = str(next(self._tags))
            call = self._calls[tag] = Call()
            self.process.stdin.write(" ".join(map(str, [tag, verb, number, *words])) + "\n")
        return call

    def release(self, permit: int) -> None:
        self.call("release", permit).value()

    def close(self) -> str:
        """Ends the process, and returns what it wrote to standard error."""
        assert self.process.stdin and self.process.stdout and self.process.stderr
        self.process.stdin.close()
        try:
            self.process.wait(HUNG_SECONDS)
        finally:
            self.process.kill()
        self._reader.join()
        with self.process.stdout, self.process.stderr:
            return str(self.process.stderr.read())


class Member(Peer):
    def about(self, verb: str, target: str | bytes, number: int = 0, kind: int = SITE) -> Call:
        data = target.encode() if isinstance(target, str) else target
        return self.call(verb, number, kind, data.hex())

    def acquire(self, target: str | bytes, seconds: float = FOREVER, kind: int = SITE) -> Call:
        return self.about("acquire", target, max(int(seconds * 1e9), FOREVER), kind)

    def await_state(self, state: int) -> int:
        """Returns the number of sessions lost."""
        return self.call("await", state).value()

    def local_holders(self, target: str) -> int:
        return self.about("holders", target).value()


class Curator(Peer):
    def acquire(self, path: str, limit: int, seconds: float = HUNG_SECONDS) -> Call:
        """The call's value is 0 if the wait ran out."""
        return self.call("acquire", int(seconds * 1e9), path, limit)


def most_holders(takers: Sequence[tuple[Callable[[], Call], Callable[[int], None]]],
                 limit: int, rounds: int) -> int:
    """Has every taker acquire and release in a thread, and returns the most that held at once."""
    changed = threading.Condition()
    holders = most = 0

    def work(acquire: Callable[[], Call], release: Callable[[int], None]) -> None:
        nonlocal holders, most
        for _ in range(rounds):
            permit = acquire().value()
            with changed:
                holders += 1
                most = max(most, holders)
                changed.notify_all()
                assert changed.wait_for(lambda: most >= limit, HUNG_SECONDS)
                # A moment for one holder too many to show up.
                changed.wait_for(lambda: holders > limit, 0.005)
                holders -= 1
            release(permit)

    with ThreadPoolExecutor(len(takers)) as pool:
        for future in [pool.submit(work, *taker) for taker in takers]:
            future.result()
    return most
