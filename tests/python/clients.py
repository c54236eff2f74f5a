# SPDX-License-Identifier: MIT
"""Each adapter's client behind one blocking face, for a test's own process or for others.

Usage: clients.py KIND OPTIONS URL... fetches the URLs all at once, and prints for each its status
or the name of its error. OPTIONS, the adapter's, and the result are JSON.
"""

import asyncio
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from subprocess import PIPE

import domlock

PATIENCE = 60
KINDS = "requests", "httpx", "httpx-async", "aiohttp"


class Requests:
    def __init__(self, headers, **options):
        import requests

        self.library, self.error = requests, requests.RequestException
        self.connect_error = requests.ConnectionError
        self.session = domlock.requests.Session(**options)
        self.session.headers.update(headers)
        self.close = self.session.close

    def get(self, url, digest=None, timeout=PATIENCE):
        auth = digest and self.library.auth.HTTPDigestAuth(*digest)
        response = self.session.get(url, auth=auth, timeout=timeout)
        return response.status_code, response.content

    def open(self, url):
        """Returns once the head has come: a call that reads the body, and one that closes it."""
        response = self.session.get(url, stream=True)
        return lambda: response.content, response.close


class Httpx:
    def __init__(self, headers, **options):
        import httpx

        self.library, self.error, self.connect_error = httpx, httpx.HTTPError, httpx.ConnectError
        self.client = self.make(options, headers=headers, follow_redirects=True, timeout=PATIENCE)

    def make(self, options, **settings):
        return self.library.Client(transport=domlock.httpx.Transport(**options), **settings)

    def run(self, result):
        return result

    def get(self, url, digest=None, timeout=PATIENCE):
        auth = digest and self.library.DigestAuth(*digest)
        response = self.run(self.client.get(url, auth=auth, timeout=timeout))
        return response.status_code, response.content

    def open(self, url):
        response = self.client.send(self.client.build_request("GET", url), stream=True)
        return response.read, response.close

    def close(self):
        self.client.close()


class OnALoop:
    def start_loop(self):
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()

    def start(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop)

    def run(self, coroutine):
        return self.start(coroutine).result(PATIENCE)

    def close(self):
        self.run(self.aclose())
        self.run(self.loop.shutdown_asyncgens())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()


class AsyncHttpx(OnALoop, Httpx):
    def make(self, options, **settings):
        transport = domlock.httpx.AsyncTransport(**options)
        self.start_loop()
        return self.library.AsyncClient(transport=transport, **settings)

    async def fetch(self, url):
        await self.client.get(url)

    def open(self, url):
        response = self.run(self.client.send(self.client.build_request("GET", url), stream=True))
        return lambda: self.run(response.aread()), lambda: self.run(response.aclose())

    async def aclose(self):
        await self.client.aclose()


class Aiohttp(OnALoop):
    def __init__(self, headers, **options):
        import aiohttp

        async def make():
            return aiohttp.ClientSession(headers=headers, middlewares=[self.middleware])

        self.library, self.error = aiohttp, (aiohttp.ClientError, asyncio.TimeoutError)
        self.connect_error = aiohttp.ClientConnectorError
        self.middleware = domlock.aiohttp.Middleware(**options)
        self.start_loop()
        self.session = self.run(make())

    async def fetch(self, url, **settings):
        async with self.session.get(url, **settings) as response:
            return response.status, await response.read()

    def get(self, url, digest=None, timeout=PATIENCE):
        auth = [self.library.DigestAuthMiddleware(*digest)] if digest else []
        return self.run(self.fetch(url, middlewares=[*auth, self.middleware],
                                   timeout=self.library.ClientTimeout(sock_read=timeout)))

    def open(self, url):
        async def begin():
            return await self.session.get(url)

        response = self.run(begin())
        return (lambda: self.run(response.read()),
                lambda: self.run(response.__aexit__(None, None, None)))

    async def aclose(self):
        await self.session.close()


def connect(kind, headers=None, **options):
    made = dict(zip(KINDS, (Requests, Httpx, AsyncHttpx, Aiohttp)))[kind]
    return closing(made(headers or {}, **options))


class Fleet:
    """Processes that each fetch their URLs all at once. Their agents are "0", "1" and so on."""

    def __init__(self, spawn, kind, *lists, **options):
        self.processes = [
            spawn(sys.executable, __file__, kind,
                  json.dumps({"headers": {"User-Agent": str(number)}, **options}), *urls,
                  stdout=PIPE) for number, urls in enumerate(lists)]

    def outcomes(self):
        return [outcome for process in self.processes
                for outcome in json.loads(process.communicate(timeout=PATIENCE)[0])]


def main(kind, options, *urls):
    def outcome(url):
        try:
            return client.get(url, digest)[0]
        except Exception as error:
            return type(error).__name__

    options = json.loads(options)
    digest = options.pop("digest", None)
    with connect(kind, **options) as client, ThreadPoolExecutor(len(urls)) as threads:
        print(json.dumps(list(threads.map(outcome, urls))))


if __name__ == "__main__":
    main(*sys.argv[1:])
