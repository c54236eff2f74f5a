# SPDX-License-Identifier: MIT
import asyncio
import functools
import os
import time
import traceback
from concurrent.futures import Future
from threading import Thread

import manual
from polling import until  # noqa: F401

SITE = "example.com"
PATIENCE = 30  # seconds; only a failure waits this long


def on_a_loop(test):
    @functools.wraps(test)
    def run(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), PATIENCE), debug=True)

    return run


async def until_async(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.001)


def waiting(table, target=SITE):
    return table.status(target)[0].waiting


def holders(table, target=SITE):
    return [holder.member.label for holder in table.status(target)[0].holders]


def used(table, target=SITE):
    """Of the shortest window of its quota."""
    return table.status(target)[0].rates[0].used


def in_thread(function, *arguments):
    future = Future()

    def run():
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def in_fork(function):
    """Runs `function` in a forked child, and fails if it does."""
    child = os.fork()
    if child == 0:
        try:
            function()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0


def without(*names):
    """The environment, less these variables."""
    return {name: value for name, value in os.environ.items() if name not in names}


def python_examples():
    return [block for page in manual.pages() for block in manual.blocks(page)
            if block.language == "python" and not block.marks.keys() & {"from", "tested-by"}]
