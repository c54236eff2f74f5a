# SPDX-License-Identifier: MIT
# mypy: disable-error-code="import, call-arg, attr-defined"
"""Times what an adapter adds to a request, against the same client without it.

Prints a list with an object for each round, of nanoseconds: `bare_ns` for a request, and what the
adapter adds as `added_ns`, or as `robots_ns` when it obeys a robots.txt that it has already.
The three take turns request by request, each on its own connection to a server on loopback.
"""

from __future__ import annotations

import argparse
import asyncio
import contextlib
import json
import multiprocessing
import os
import socketserver
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Awaitable, Callable
from typing import Any

from duel import domlock, read_arguments

HEADERS = {
    "Date": "Thu, 01 Jan 2026 00:00:00 GMT", "Content-Type": "text/html; charset=utf-8",
    "Server": "nginx", "Connection": "keep-alive", "Vary": "Accept-Encoding",
    "Cache-Control": "public, max-age=600", "ETag": '"5f3a-62b1c0de7a940"',
    "Last-Modified": "Wed, 31 Dec 2025 12:00:00 GMT", "X-Content-Type-Options": "nosniff",
    "Strict-Transport-Security": "max-age=31536000", "Accept-Ranges": "bytes",
}
# It serves as the page too.
ROBOTS = "User-agent: *\n" + "".join(f"Disallow: /private-{n}/\n" for n in range(20))
ANSWER = "\r\n".join(["HTTP/1.1 200 OK", *map(": ".join, HEADERS.items()),
                      f"Content-Length: {len(ROBOTS)}", "", ROBOTS]).encode()
WARM_UP = 50  # turns

Get = Callable[[str], Awaitable[object]]
Options = dict[str, Any]  # the adapter's; none stands for no adapter


class Handler(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        while self.request.recv(65536):
            self.request.sendall(ANSWER)


def serve(listener: socketserver.TCPServer) -> None:
    """For as long as the parent lives, however that ends."""
    parent = multiprocessing.parent_process()
    assert parent
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    parent.join()
    os._exit(0)


def blocking(get: Callable[[str], object]) -> Get:
    async def call(url: str) -> object:
        return get(url)

    return call


def with_requests(options: Options, stack: contextlib.AsyncExitStack) -> Get:
    import requests

    session = domlock.requests.Session(**options) if options else requests.Session()
    session.trust_env = False  # or most of a request's time goes on reading the environment
    return blocking(stack.enter_context(session).get)


def with_httpx(options: Options, stack: contextlib.AsyncExitStack) -> Get:
    import httpx

    transport = domlock.httpx.Transport(**options) if options else httpx.HTTPTransport()
    return blocking(stack.enter_context(httpx.Client(transport=transport)).get)


def with_async_httpx(options: Options, stack: contextlib.AsyncExitStack) -> Get:
    import httpx

    transport = domlock.httpx.AsyncTransport(**options) if options else httpx.AsyncHTTPTransport()
    client = httpx.AsyncClient(transport=transport)
    stack.push_async_callback(client.aclose)
    get: Get = client.get
    return get


def with_aiohttp(options: Options, stack: contextlib.AsyncExitStack) -> Get:
    import aiohttp

    session = aiohttp.ClientSession(
        middlewares=[domlock.aiohttp.Middleware(**options)] if options else [])
    stack.push_async_callback(session.close)

    async def get(url: str) -> object:
        async with session.get(url) as response:
            return await response.read()

    return get


CLIENTS = {"requests": with_requests, "httpx": with_httpx, "httpx-async": with_async_httpx,
           "aiohttp": with_aiohttp}


async def take_turn(sides: list[Get], url: str, first: int) -> list[int]:
    times = [0] * len(sides)
    for step in range(len(sides)):
        index = (first + step) % len(sides)
        start = time.perf_counter_ns()
        await sides[index](url)
        times[index] = time.perf_counter_ns() - start
    return times


async def measure(arguments: argparse.Namespace, table: domlock.Table,
                  url: str) -> list[dict[str, float]]:
    rounds = []
    async with contextlib.AsyncExitStack() as stack:
        choices: list[Options] = [{}, {"table": table}, {"table": table, "robots": "bench"}]
        sides = [CLIENTS[arguments.client](options, stack) for options in choices]
        for turn in range(WARM_UP):
            await take_turn(sides, url, turn)
        for _ in range(arguments.rounds):
            turns: list[list[int]] = []
            end = time.monotonic() + arguments.seconds * len(sides)
            while not turns or time.monotonic() < end:
                turns.append(await take_turn(sides, url, len(turns)))
            rounds.append({
                "bare_ns": statistics.median(bare for bare, _, _ in turns),
                "added_ns": statistics.median(ours - bare for bare, ours, _ in turns),
                "robots_ns": statistics.median(robots - bare for bare, _, robots in turns)})
    return rounds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("client", choices=CLIENTS)
    parser.add_argument("--table", required=True, metavar="PATH", help="created if it is missing")
    arguments = read_arguments(parser)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        multiprocessing.get_context("fork").Process(
            target=serve, args=[listener], daemon=True).start()
        url = f"http://127.0.0.1:{listener.server_address[1]}/articles/2026/a-page"
    with tempfile.TemporaryDirectory() as cache, domlock.open(arguments.table) as table:
        os.environ["DOMLOCK_CACHE"] = cache
        print(json.dumps(asyncio.run(measure(arguments, table, url))))


if __name__ == "__main__":
    try:
        main()
    except (ImportError, domlock.Error) as error:
        sys.exit(f"adapters.py: {error}")
