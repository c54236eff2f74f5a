# SPDX-License-Identifier: MIT
"""Usage: fetcher.py AGENT. Fetches, each under a permit, what its standard input asks for.

A line is a JSON array of a host, an address, a port, a path and a cost. It is answered with
"granted" or, if the fetch has to wait, with the seconds until it could go, 0 if unknown.
"""

import json
import sys
from contextlib import closing
from http.client import HTTPConnection
from threading import Thread

import domlock


def fetch(table, permit, host, address, port, path, cost):
    with permit or table.acquire(host, cost=cost, address=address):
        with closing(HTTPConnection(address, port)) as connection:
            connection.request("GET", path, headers={"Host": host, "User-Agent": sys.argv[1]})
            connection.getresponse().read()


def main():
    with domlock.open(existing=True) as table:
        for line in sys.stdin:
            host, address, _, _, cost = order = json.loads(line)
            try:
                permit, answer = table.acquire(host, 0, cost=cost, address=address), "granted"
            except domlock.Refused as refusal:
                permit, answer = None, refusal.retry_after or 0
            Thread(target=fetch, args=[table, permit, *order], daemon=True).start()
            print(answer, flush=True)


if __name__ == "__main__":
    main()
