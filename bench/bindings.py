# SPDX-License-Identifier: MIT
"""Times an uncontended acquire and release by name from Python: domlock beside redis-py.

Prints {"domlock": [...], "redis-py": [...]}, in nanoseconds a pair, one figure for each round.
The two take turns, so that a change in the machine's speed falls on both.
"""

from __future__ import annotations

import argparse
import itertools
import sys

import redis
from duel import SITE, Side, domlock, read_arguments, take_turns

LIMIT = 2
LEASE_MS = 1000

# A sorted set of holders, scored by when their leases end.
ACQUIRE = """
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[1]) then
    return 0
end
return redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[3])
"""


def domlock_side(table: domlock.Table) -> Side:
    def pair() -> None:
        with table.acquire(SITE, timeout=1):
            pass

    return Side(pair)


def redis_side(client: redis.Redis[bytes]) -> Side:
    acquire = client.register_script(ACQUIRE)
    holders = itertools.count()

    def pair() -> None:
        holder = next(holders)
        if not acquire([SITE], [LIMIT, LEASE_MS, holder]):
            raise RuntimeError(f"Redis refused a permit: something else is using the key {SITE}")
        client.zrem(SITE, holder)

    return Side(pair)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--redis-socket", required=True, metavar="PATH")
    parser.add_argument("--table", required=True, metavar="PATH", help="created if it is missing")
    arguments = read_arguments(parser)

    # One connection, not a pool: the fastest way to use redis-py.
    with domlock.open(arguments.table) as table, redis.Redis(
            unix_socket_path=arguments.redis_socket, single_connection_client=True) as client:
        take_turns({"domlock": domlock_side(table), "redis-py": redis_side(client)}, arguments)


if __name__ == "__main__":
    try:
        main()
    except (ImportError, domlock.Error, redis.RedisError) as error:
        sys.exit(f"bindings.py: {error}")
