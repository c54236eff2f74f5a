# SPDX-License-Identifier: MIT
"""Shows turns, a learnt rate, a quota and a kill, without and with domlock, from a server's log.

Each scene is played twice by the example crawler. What it checks holds however busy the machine is.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from site_server import Reply, Request, SiteServer, peak

SECONDS = 15  # which the times below add up to; --seconds scales them
COLUMNS = 48
CRAWLERS = ["crawler-1", "crawler-2", "crawler-3"]
STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
PATIENCE_SECONDS = 60
POLL_SECONDS = 0.01

Crawler = subprocess.Popen[bytes]


def digit(count: int) -> str:
    return ".123456789+"[min(count, 10)]


def timeline(log: list[Request], span: float, count: Callable[[float, float], int]) -> str:
    """A digit for each slice of the span that begins with the log."""
    edges = [log[0].start + span * number / COLUMNS for number in range(COLUMNS + 1)]
    return "".join(digit(count(since, until)) for since, until in zip(edges, edges[1:]))


def arrivals(log: list[Request], since: float, until: float) -> int:
    return sum(since <= request.start < until for request in log)


class Stage:
    """A table of its own, and crawlers that end with the demo."""

    def __init__(self, build: Path, cleanup: ExitStack) -> None:
        self._build = build
        self._cleanup = cleanup
        self._folder = Path(
            cleanup.enter_context(tempfile.TemporaryDirectory("", "domlock-demo.", "/dev/shm")))
        self._environment = {**os.environ, "DOMLOCK_TABLE": str(self._folder / "table")}

    def create_table(self, rules: Sequence[str]) -> None:
        (self._folder / "rules").write_text("".join(f"{rule}\n" for rule in rules))
        self._domlockctl("create", "--keys", "1000", "--rules", str(self._folder / "rules"))

    def status(self, site: str) -> Any:
        [key] = json.loads(self._domlockctl("status", "--json", site))["keys"]
        return key

    def _domlockctl(self, *words: str) -> str:
        command = [str(self._build / "tools/domlockctl"), *words]
        return subprocess.check_output(command, env=self._environment, text=True)

    def start(self, name: str, urls: Sequence[str], flags: Sequence[str]) -> Crawler:
        (self._folder / name).write_text("".join(f"{url}\n" for url in urls))
        crawler = subprocess.Popen(
            [self._build / "examples/crawler", *flags, "-l", name, self._folder / name],
            env=self._environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        self._cleanup.enter_context(crawler)
        self._cleanup.callback(crawler.kill)
        return crawler


class Scene:
    """One playing of a scene, with a server of its own."""

    site: str
    settings: str  # of the site's rule; a time in them is {second}
    title: str
    story: str  # likewise
    legend: str

    def __init__(self, stage: Stage, second: float, has_domlock: bool) -> None:
        self.stage = stage
        self.second = second  # how long one second of the demo's lasts
        self.has_domlock = has_domlock
        self.server = SiteServer(self.answer)

    def answer(self, request: Request) -> Reply:
        raise NotImplementedError

    def play(self) -> tuple[str, str]:
        """Returns a picture of the log, and what it comes to."""
        raise NotImplementedError

    def holds(self, log: list[Request]) -> bool:
        """Whether the log bears out what the scene claims for domlock."""
        raise NotImplementedError

    def start(self, name: str, pages: int) -> Crawler:
        return self.stage.start(name, [f"http://{self.site}/{page}" for page in range(pages)],
                                ["-c", self.server.address, *([] if self.has_domlock else ["-n"])])

    def await_asking(self, count: int) -> None:
        """Until so many requests have reached either the server or the table's line."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while len(self.server.requests()) + self.stage.status(self.site)["waiting"] < count:
            if time.monotonic() > deadline:
                raise TimeoutError(f"the crawlers did not line up for {self.site}")
            time.sleep(POLL_SECONDS)

    def finish(self, *crawlers: Crawler, excused: bytes | None = None) -> list[Request]:
        """Returns the log. A crawler may complain of nothing but what is excused."""
        for crawler in crawlers:
            complaints = crawler.communicate(timeout=PATIENCE_SECONDS)[1].splitlines()
            grave = [line for line in complaints if not (excused and line.endswith(excused))]
            if grave or (crawler.returncode and not complaints):
                cause = grave[0].decode(errors="replace") if grave else crawler.returncode
                raise ChildProcessError(f"a crawler failed: {cause}")
        return self.server.requests()


class Turns(Scene):
    site, settings = "news.example", "limit=1"
    title = "Turns"
    story = ("The site answers one request at a time. A bulk crawler has asked for "
             f"{COLUMNS - 1} pages when a feed fetcher asks for one.")
    legend = "the answers in order; F is the feed"

    def __init__(self, stage: Stage, second: float, has_domlock: bool) -> None:
        super().__init__(stage, second, has_domlock)
        self._all_have_asked = threading.Event()

    def answer(self, request: Request) -> Reply:
        self._all_have_asked.wait()
        log = self.server.requests()
        earlier = log[:log.index(request)]
        self.server.wait_until(lambda: all(each.end < math.inf for each in earlier),
                               PATIENCE_SECONDS)
        return Reply(delay=0.025 * self.second)

    def play(self) -> tuple[str, str]:
        bulk = self.start("bulk", COLUMNS - 1)
        self.await_asking(COLUMNS - 1)
        feed = self.start("feed", 1)
        self.await_asking(COLUMNS)
        self._all_have_asked.set()
        order = "".join("F" if each.agent == "feed" else "." for each in self.finish(bulk, feed))
        return order, f"{order.index('F')} before the feed"

    def holds(self, log: list[Request]) -> bool:
        # Before it go the request in progress, and the bulk crawler's turn.
        return any(request.agent == "feed" for request in log[:3])


class LearntRate(Scene):
    site, settings = "shop.example", "limit=2"
    title = "A learnt rate"
    story = ("The site allows 25 requests in {second}, tells nobody, and refuses the rest. "
             "Three crawlers want 32 pages each.")
    legend = "the requests in order; x where any was refused"
    RATE, BURST, PAGES = 25, 5, 32

    def __init__(self, stage: Stage, second: float, has_domlock: bool) -> None:
        super().__init__(stage, second, has_domlock)
        self._lock = threading.Lock()
        self._full_at = -math.inf  # when the site's token bucket will be

    def answer(self, request: Request) -> Reply:
        spacing = self.second / self.RATE
        with self._lock:
            is_allowed = self._full_at - request.start <= (self.BURST - 1) * spacing
            if is_allowed:
                self._full_at = max(self._full_at, request.start) + spacing
        return Reply(200 if is_allowed else 429, delay=0.02 * self.second)

    def play(self) -> tuple[str, str]:
        log = self.finish(*[self.start(name, self.PAGES) for name in CRAWLERS],
                          excused=b"the site keeps asking for a pause")
        refused = [number for number, request in enumerate(log) if request.status == 429]
        marked = {number * COLUMNS // len(log) for number in refused}
        picture = "".join("x" if column in marked else "." for column in range(COLUMNS))
        learnt = self.stage.status(self.site).get("learnt_interval_seconds")
        verdict = f"{len(refused)} of {len(log)} refused"
        if learnt:
            verdict += f"\nThe table has learnt to keep requests {1000 * learnt:.0f} ms apart."
        return picture, verdict

    def holds(self, log: list[Request]) -> bool:
        """At most a fifth were refused."""
        return 5 * sum(request.status == 429 for request in log) <= len(log)


class Quota(Scene):
    # A request can reach the server long after its grant. Under limit=1, only one can.
    site, settings = "api.example", "limit=1 rate=9/{second}"
    title = "A quota"
    story = "The site's terms allow 10 requests in {second}. Three crawlers want 12 pages each."
    legend = "requests that arrive, over time; + is 10 or more"
    COUNT, PAGES = 10, 12

    def answer(self, request: Request) -> Reply:
        return Reply(delay=0.03 * self.second)

    def play(self) -> tuple[str, str]:
        log = self.finish(*[self.start(name, self.PAGES) for name in CRAWLERS])
        span = max(4 * self.second, log[-1].end - log[0].start)
        return (timeline(log, span, lambda since, until: arrivals(log, since, until)),
                f"{self._most(log)} in {self.second:g}s")

    def holds(self, log: list[Request]) -> bool:
        return self._most(log) <= self.COUNT

    def _most(self, log: list[Request]) -> int:
        return max(arrivals(log, each.start, each.start + self.second) for each in log)


class Kill(Scene):
    site, settings = "archive.example", "limit=2"
    title = "A kill"
    story = ("The site allows two requests at once. A crawler hangs with both, three "
             "more want 8 pages each, and the first gets SIGKILL.")
    legend = "requests in progress, over time; K is the kill"
    LIMIT, PAGES = 2, 8

    def answer(self, request: Request) -> Reply:
        return Reply(delay=math.inf if request.agent == "victim" else 0.12 * self.second)

    def play(self) -> tuple[str, str]:
        victim = self.start("victim", self.LIMIT)
        self.server.wait_until(lambda: len(self.server.requests()) == self.LIMIT)
        survivors = [self.start(name, self.PAGES) for name in CRAWLERS]
        self.await_asking(self.LIMIT + len(CRAWLERS) * self.PAGES)
        time.sleep(0.7 * self.second)  # for the picture
        killed_at = self.server.kill(victim, "victim")
        log = self.finish(*survivors)

        span = max(2.2 * self.second, killed_at - log[0].start, log[-1].end - log[0].start)
        picture = timeline(log, span, lambda since, until: peak(
            [each for each in log if each.start < until and each.end > since]))
        column = min(int((killed_at - log[0].start) / span * COLUMNS), COLUMNS - 1)
        verdict = f"{peak(log)} at once"
        if self.holds(log):
            heir = log[self.LIMIT]
            verdict += (f"\nThe next request reached the server "
                        f"{1000 * (heir.start - killed_at):.1f} ms after the kill.")
        return f"{picture[:column]}K{picture[column + 1:]}", verdict

    def holds(self, log: list[Request]) -> bool:
        return peak(log) <= self.LIMIT


SCENES = [Turns, LearntRate, Quota, Kill]


def say(label: str, text: str) -> None:
    print(f"   {label:9}{text}".replace("\n", f"\n{'':12}"), flush=True)


def show(stage: Stage, second: float) -> list[str]:
    """Returns the titles of the scenes in which domlock failed."""
    def timed(text: str) -> str:
        return text.format(second=f"{second:g}s")

    rules = [timed(f"{kind.site} {kind.settings}") for kind in SCENES]
    stage.create_table(rules)
    print("Crawler processes without and with domlock, as a server on loopback logs them.")
    failed = []
    for number, (kind, rule) in enumerate(zip(SCENES, rules), 1):
        heading = f"{number}. {kind.title}"
        print(f"\n\033[1m{heading}\033[0m" if sys.stdout.isatty() else f"\n{heading}")
        print(textwrap.fill(timed(kind.story), 80, initial_indent="   ", subsequent_indent="   "),
              end="\n\n")
        say("rule", rule)
        say("", f"({kind.legend})")
        for has_domlock in False, True:
            scene = kind(stage, second, has_domlock)
            with scene.server:
                say("with" if has_domlock else "without", "  ".join(scene.play()))
        if not scene.holds(scene.server.requests()):
            failed.append(kind.title)
    return failed


def stop(number: int, _: object) -> None:
    for each in STOP_SIGNALS:  # a second Ctrl-C must not cut the cleaning short
        signal.signal(each, signal.SIG_IGN)
    sys.exit(128 + number)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="roughly how long to take")
    arguments = parser.parse_args()
    if not 1 <= arguments.seconds <= 60:
        parser.error("--seconds must be from 1 to 60")
    for number in STOP_SIGNALS:
        signal.signal(number, stop)
    try:
        with ExitStack() as cleanup:
            failed = show(Stage(arguments.build, cleanup), round(arguments.seconds / SECONDS, 3))
    except (OSError, subprocess.SubprocessError) as error:
        sys.exit(f"demo: {error}")
    if failed:
        sys.exit("\n".join(f'demo: domlock failed in "{title}"' for title in failed))
    print("\nThe log bears out all four. docs/fleet.md does this with Scrapy, httpx and wget.\n"
          f"To crawl real sites: {arguments.build / 'examples/crawler'} FILE_OF_URLS")


if __name__ == "__main__":
    main()
