# SPDX-License-Identifier: MIT
"""What a table tells about itself, copied out of the library's structs. Times are in seconds."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import TypeVar

from . import _native
from ._convert import to_seconds, to_text
from ._errors import Reason, Scope
from ._targets import Group, Raw, Target, from_key

T = TypeVar("T")

_SCOPES = {scope.value: scope for scope in Scope}


@dataclass(frozen=True)
class Readiness:
    """What a try would have been told. True if it would have been granted."""

    reason: Reason
    retry_after: float | None
    scope: Scope | None = None  # as in Refused
    window: float | None = None

    def __bool__(self) -> bool:
        return self.reason is Reason.READY


@dataclass(frozen=True)
class Rate:
    """One window of a quota: the costs granted in any span of `window` add up to at most `max`."""

    max: int
    window: float
    used: int = 0  # what counts against it now; 0 in a Description


@dataclass(frozen=True)
class Description:
    """A target's key, and the settings that the rules give it."""

    key: Target
    group: str | None
    limit: int | None  # None for a scope whose rules state none
    gap: float
    interval: float
    rates: tuple[Rate, ...] = ()  # shortest first
    gap_factor: float = 0  # a permit rests this many times as long as it was held
    max_pause: float = 3600  # the longest pause that a site's answer can cause


@dataclass(frozen=True)
class Member:
    id: int
    pid: int
    label: str
    started: float  # since the epoch
    is_self: bool


@dataclass(frozen=True)
class Holder:
    member: Member
    held_for: float
    time_left: float | None
    token: int | None


@dataclass(frozen=True)
class Incident:
    """A refusal that slowed a key, or a failure that paused it."""

    time: float  # since the epoch
    status: int | None  # None if no answer came
    pid: int | None  # of the member that had asked, if known
    label: str  # empty if the table has forgotten it


@dataclass(frozen=True)
class KeyStatus:
    key: Target
    truncated: bool  # a listing knows only the start of a long key
    reason: Reason
    limit: int | None  # None for a scope whose rules state none
    holders: tuple[Holder, ...]  # oldest first
    waiting: int
    gap: float
    interval: float
    delay: float  # from learn_delay()
    pause_left: float
    rest_left: float
    rates: tuple[Rate, ...] = ()  # shortest first
    gap_factor: float = 0
    learnt_interval: float = 0  # from the site's refusals
    allowance: int | None = None  # grants left of a quota that the site announced
    allowance_left: float = 0  # until that is reset
    failures: int = 0  # in a row
    incident: Incident | None = None  # the latest
    is_cached: bool = False  # it is kept only for what was learnt, and gives way to new keys


@dataclass(frozen=True)
class LabelCounts:
    """Of all the members that have had one label."""

    label: str
    grants: int
    refusals: int  # by sites, as they reported
    failures: int


@dataclass(frozen=True)
class Value:
    data: bytes
    version: int


def _member(info: _native.MemberInfo) -> Member:
    return Member(
        info.id, info.pid, to_text(info.label), info.started_unix_ns / 1e9, bool(info.is_self))


def _holder(info: _native.HolderInfo) -> Holder:
    return Holder(_member(info.member.contents), info.held_ns / 1e9, to_seconds(info.left_ns),
                  info.token or None)


def _incident(info: _native.Incident) -> Incident:
    return Incident(info.unix_ns / 1e9, info.status or None, info.pid or None, to_text(info.label))


def _limit(limit: int) -> int | None:
    return None if limit == _native.NO_LIMIT else limit


def _rates(windows: Iterable[_native.Window]) -> tuple[Rate, ...]:
    return tuple(Rate(each.max, each.span_ns / 1e9, each.used) for each in windows if each.span_ns)


def refusal(result: _native.Result) -> tuple[Reason, float | None, Scope | None, float | None]:
    """Its reason, retry_after, scope and window."""
    return (Reason(result.reason), to_seconds(result.retry_ns), _SCOPES.get(result.scope),
            result.window_ns / 1e9 or None)


def read_description(target: Target, address: int) -> Description:
    """Of one of the keys that `target` needs."""
    found = _native.Description.from_address(address)
    return Description(
        key=target if isinstance(target, (Raw, Group)) else from_key(found.key, found.kind),
        group=to_text(found.group) or None,
        limit=_limit(found.limit),
        gap=found.gap_ns / 1e9,
        interval=found.interval_ns / 1e9,
        rates=_rates(found.rate),
        gap_factor=found.gap_factor,
        max_pause=found.max_pause_ns / 1e9,
    )


def read_member(address: int) -> Member:
    return _member(_native.MemberInfo.from_address(address))


def read_key(address: int) -> KeyStatus:
    info = _native.KeyInfo.from_address(address)
    return KeyStatus(
        key=from_key(ctypes.string_at(info.name, info.name_length), info.kind),
        truncated=info.name_length < info.full_length,
        reason=Reason(info.reason),
        limit=_limit(info.limit),
        holders=tuple(_holder(info.holders[i].contents) for i in range(info.holder_count)),
        waiting=info.waiting,
        gap=info.gap_ns / 1e9,
        interval=info.interval_ns / 1e9,
        delay=info.delay_ns / 1e9,
        pause_left=info.pause_left_ns / 1e9,
        rest_left=info.rest_left_ns / 1e9,
        rates=_rates(info.rate),
        gap_factor=info.gap_factor,
        learnt_interval=info.learnt_interval_ns / 1e9,
        allowance=info.allowance if info.allowance >= 0 else None,
        allowance_left=info.allowance_left_ns / 1e9,
        failures=info.failures,
        incident=_incident(info.incident.contents) if info.incident else None,
        is_cached=bool(info.is_cached),
    )


def read_label(address: int) -> LabelCounts:
    info = _native.LabelInfo.from_address(address)
    return LabelCounts(to_text(info.label), info.grants, info.refusals, info.failures)


def read_value(address: int) -> tuple[str, Value]:
    info = _native.ValueInfo.from_address(address)
    return to_text(info.name), Value(ctypes.string_at(info.data, info.length), info.version)


def listing(call: Callable[[object], None], read: Callable[[int], T]) -> list[T]:
    """Makes a domlock_list_*() call with a visitor that reads each item."""
    items: list[T] = []
    raised: list[BaseException] = []

    # ctypes discards what a callback raises, and a pending Ctrl-C is raised on entry to a
    # function, ahead of any `try` in it. A generator resumes with its `try` already in force.
    def visit() -> Generator[int, int, None]:
        try:
            while True:
                items.append(read((yield 0)))
        except GeneratorExit:
            return
        except BaseException as error:
            raised.append(error)
        yield 1

    visitor = visit()
    next(visitor)
    call(_native.Visitor(visitor.send))
    visitor.close()
    if raised:
        raise raised.pop()
    return items
