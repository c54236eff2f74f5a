# SPDX-License-Identifier: MIT
"""The command line. Options that `domlockctl run` also has are spelt as they are there."""

from __future__ import annotations

import argparse
import ctypes
import ipaddress
import os
from pathlib import Path
from typing import NamedTuple, NoReturn

from .. import _library
from .._convert import to_cost
from .._crawl_delay import DEFAULT_CAP, checked_cap
from .._errors import Invalid, failure
from ._exit import USAGE, Failure

_LABEL_BYTES = 63


class Address(NamedTuple):
    ip: str
    port: int

    def __str__(self) -> str:
        return f"[{self.ip}]:{self.port}" if ":" in self.ip else f"{self.ip}:{self.port}"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Failure(f"{message}; see --help", USAGE)


def _duration(text: str) -> float:
    ns = ctypes.c_int64()
    if code := _library.load().domlock_parse_duration(os.fsencode(text), ns):
        raise argparse.ArgumentTypeError(failure(code).strerror)
    return ns.value / 1e9


def _loopback(text: str) -> Address:
    host, _, port = text.rpartition(":")
    try:
        ip = ipaddress.ip_address(host.removeprefix("[").removesuffix("]"))
        if ip.is_loopback and 0 <= int(port) <= 65535:
            return Address(str(ip), int(port))
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"{text!r} is not a loopback address and a port, such as 127.0.0.1:8080")


def _parser() -> _Parser:
    parser = _Parser(
        prog="python3 -m domlock.proxy", allow_abbrev=False,
        usage="%(prog)s [OPTION...] -- COMMAND...\n       %(prog)s [OPTION...] --listen IP:PORT",
        description="Run a program with a permit for each of its HTTP and HTTPS requests.")
    add = parser.add_argument
    add("--listen", metavar="IP:PORT", type=_loopback,
        help="serve every local program and user at this loopback address")
    add("--robots", metavar="AGENT", help="obey robots.txt, as the crawler of this name")
    add("--max-crawl-delay", metavar="DURATION", type=_duration, default=DEFAULT_CAP,
        help="the longest Crawl-delay to learn (default: %(default).0fs)")
    add("--upstream-ca", metavar="FILE", type=Path,
        help="verify sites by these PEM certificates, in place of the system's")
    add("-t", "--table", help="a name or a path (default: $DOMLOCK_TABLE, or else default)")
    add("--existing", action="store_true", help="fail if the table does not exist")
    add("-l", "--label", help="the member's label (default: the file name of COMMAND)")
    add("--priority", choices=("low", "normal", "high"), help="of each request")
    add("--cost", metavar="N", type=int, default=1, help="of each request, against quotas")
    add("-w", "--wait", "--timeout", metavar="DURATION", type=_duration,
        help="refuse a request that has waited this long (default: never)")
    return parser


def _label_for(command: list[str]) -> str:
    name = os.path.basename(command[0]) if command else "proxy"
    return os.fsencode(name)[:_LABEL_BYTES].decode(errors="ignore")


def parse(words: list[str]) -> argparse.Namespace:
    """`command` is all that follows the first `--`, and may be empty only with `listen`."""
    end = words.index("--") if "--" in words else len(words)
    parser = _parser()
    arguments, unknown = parser.parse_known_args(words[:end])
    arguments.command = words[end + 1:]
    if unknown:
        parser.error(f"{unknown[0]!r} is not an option, and a command goes after --")
    if not arguments.command and not arguments.listen:
        parser.error("give -- and a command, or --listen")
    if arguments.command[:1] == [""]:
        parser.error("the command's name is empty")
    try:
        to_cost(arguments.cost, least=1)
        checked_cap(arguments.max_crawl_delay, "--max-crawl-delay")
    except Invalid as error:
        parser.error(str(error.strerror))
    arguments.label = arguments.label or _label_for(arguments.command)
    return arguments
