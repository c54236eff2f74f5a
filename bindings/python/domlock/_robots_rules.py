# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import
"""What a robots.txt says to one crawler.

Protego parses the file into groups, but does not match its paths. It would make each wildcard part
of a backtracking expression, so that one line could stop the process for hours, and it escapes a
query differently in a rule and in a URL, so that `Disallow: /*&sort=` forbids nothing.
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from protego import Protego

_RULE = re.compile(r"\s*([a-z]*l[oa]w)\b\s*:?([^#]*)", re.IGNORECASE)  # also as it is misspelt
_ESCAPE = re.compile("%([0-9A-Fa-f]{2})")


def _canonical(path: str) -> str:
    """One spelling for those that RFC 9309 holds equal. It has no bare * or $."""
    def respell(escape: re.Match[str]) -> str:
        return quote(bytes.fromhex(escape[1]), safe="")

    return _ESCAPE.sub(respell, quote(path, safe="%/:?@!&'()+,;=", errors="replace"))


class _Rule(NamedTuple):
    length: int
    allows: bool
    pieces: list[str]  # between its wildcards

    @classmethod
    def of(cls, allows: bool, pattern: str) -> _Rule:
        if not pattern.startswith(("/", "*")):
            pattern = f"/{pattern}"
        pieces = [_canonical(piece) for piece in pattern.removesuffix("$").split("*")]
        pieces[-1] += "$" * pattern.endswith("$")
        return cls(len("*".join(pieces)), allows, pieces)

    def matches(self, path: str) -> bool:
        """`path` ends in a $. To take each piece where it first fits never misses a match."""
        if not path.startswith(self.pieces[0]):
            return False
        position = 0
        for piece in self.pieces:
            position = path.find(piece, position)
            if position < 0:
                return False
            position += len(piece)
        return True


def _armoured(line: str) -> str:
    """A rule's path in hexadecimal, which Protego hands back unchanged."""
    rule = _RULE.match(line)
    if not rule:
        return line
    path = rule[2].strip()
    return f"{rule[1]}: {path and '/' + path.encode().hex()}"


def _groups_for(agent: str, text: str) -> list[Any]:
    """Those of the longest name that the agent has as a whole word, or else those for all."""
    parser = Protego.parse("\n".join(map(_armoured, text.splitlines())))
    by_name: dict[str, list[Any]] = {}
    for name, group in parser._user_agents.items():
        by_name.setdefault(name.partition("/")[0].strip(), []).append(group)
    agent = agent.lower()
    ours = [name for name in by_name if name and name in agent
            and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", agent)]
    return by_name.get(max(ours, key=len, default="*"), [])


class Rules:
    def __init__(self, agent: str, text: str) -> None:
        groups = _groups_for(agent, text)
        self.crawl_delay: float = max((group.crawl_delay or 0 for group in groups), default=0)
        # The longest decides, and Allow wins a tie.
        self._rules = sorted(
            (_Rule.of(rule.field == "allow", bytes.fromhex(rule.value._pattern[1:]).decode())
             for group in groups for rule in group._rules), reverse=True)

    def allow(self, url: str) -> bool:
        page = url.partition("#")[0]
        _, mark, query = page.partition("?")
        path = _canonical((urlsplit(page).path or "/") + mark + query) + "$"
        return next((rule.allows for rule in self._rules if rule.matches(path)), True)
