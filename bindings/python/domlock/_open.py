# SPDX-License-Identifier: MIT
"""The calls that need no open table."""

from __future__ import annotations

import ctypes
import os
import warnings
from collections.abc import Iterable, Iterator

from . import _library, _native
from ._convert import (
    Path, Priority, to_bytes, to_ns, to_path, to_priority, to_string, to_text, to_timeout,
    to_unsigned,
)
from ._errors import check, failure
from ._member import Membership
from ._table import Table
from ._targets import Target

_no_table = Table(None, _native.NO_TABLE, None)


def locate(table: str | os.PathLike[str] | None) -> bytes:
    """A name or an absolute path: the same table after a child changes directory or variables."""
    if table is None:
        table = os.environ.get("DOMLOCK_TABLE") or "default"
    name = os.fspath(table)
    is_path = isinstance(table, os.PathLike) or "/" in name
    if is_path and not os.path.isabs(name):
        name = os.path.join(os.getcwd(), name)
    return to_string(name, "the table's name")


def _ignored(table: Table, rules: str | bytes | None, exact_host: bool | None) -> Iterator[str]:
    """What was asked of a new table, and is not true of this one."""
    host = "www.example.com"
    if exact_host is not None and bool(exact_host) != (table.describe(host).key == host):
        yield f"exact_host={exact_host} is ignored; remove the table to change that"
    if rules is not None:
        member, text = table._member(), to_bytes(rules)
        code = member.lib.domlock_rules_differ(member.handle, text, len(text), b"rules")
        if code < 0:
            yield f"rules= is ignored, and would not load: {failure(code).strerror}"
        elif code:
            yield "rules= is ignored, and its own rules differ; load_rules() replaces them"


def open(table: str | os.PathLike[str] | None = None, *, label: str | None = None,
         priority: Priority | None = None, slot_timeout: float | None = 0, existing: bool = False,
         exclusive: bool = False, read_only: bool = False, any_owner: bool = False,
         rules: str | bytes | None = None, exact_host: bool | None = None, mode: int = 0,
         group: int | None = None, max_keys: int = 0, max_members: int = 0, max_leases: int = 0,
         max_places: int = 0, max_rules: int = 0, max_values: int = 0, format: int = 0,
         suffix_list: Path | None = None, saved_state: Path | None = None) -> Table:
    """Joins a table by name or path (default: $DOMLOCK_TABLE, else "default").

    `priority` is for the requests that name none; the default is "normal". If every member slot is
    taken, it raises Full, or waits for `slot_timeout` (None: for ever) and then raises Timeout.

    A missing table is created, unless `existing` or `read_only`. The arguments from `rules` on
    apply only then, and 0 stands for the library's default. `format=1` makes a table that release
    1.0 can share, which has no scopes, quotas or permits for several keys. `saved_state` is a file
    from Table.save(), which the other arguments override. It warns if the table was there already,
    and its rules or `exact_host` are not those given.
    """
    name, slot_timeout_ns = locate(table), to_timeout(slot_timeout, "slot_timeout")
    flags = read_only * _native.READ_ONLY | any_owner * _native.ANY_OWNER
    options = _native.Options(
        ctypes.sizeof(_native.Options),
        flags | existing * _native.EXISTING | exclusive * _native.EXCLUSIVE
        | bool(exact_host) * _native.EXACT_HOST | (group is not None) * _native.SET_GROUP,
        None if label is None else to_string(label, "label"), priority=to_priority(priority),
        slot_timeout_ns=slot_timeout_ns)
    if rules is not None:
        options.rules = text = to_bytes(rules)
        options.rules_length = len(text)
    for field, path in dict(suffix_list=suffix_list, saved_state=saved_state).items():
        setattr(options, field, None if path is None else to_path(path, field))
    for field, number in dict(
            mode=mode, group=group or 0, max_keys=max_keys, max_members=max_members,
            max_leases=max_leases, max_places=max_places, max_rules=max_rules,
            max_values=max_values, format=format).items():
        setattr(options, field, to_unsigned(number, 32, field))
    # A child that made a new table would have limits of its own, so it may only join.
    opened = Table(name, flags | _native.EXISTING, options.label, options.priority, slot_timeout_ns,
                   Membership(name, options))
    ignored = list(_ignored(opened, rules, exact_host))
    for each in ignored:
        warnings.warn(f"the table {to_text(name)!r} exists already, so {each}", stacklevel=2)
    if rules is not None and not ignored:
        opened._warn_of(text, b"rules")
    return opened


def remove(table: str | os.PathLike[str] | None = None, *, force: bool = False,
           any_owner: bool = False) -> None:
    """Deletes a table. One that has members is refused, unless `force`."""
    flags = force * _native.FORCE | any_owner * _native.ANY_OWNER
    check(_library.load().domlock_remove(locate(table), flags))


def shard(target: Target, nodes: Iterable[str]) -> str:
    """The node that owns the target's key. Its only rule groups are those of $DOMLOCK_RULES."""
    return _no_table.shard(target, nodes)


def retry_after(header: str | bytes | None, *, default: float = 60, cap: float = 3600) -> float:
    """The seconds that a Retry-After header asks for, or else `default`; at most `cap`."""
    value = None if header is None else to_bytes(header)
    pause_ns: int = _library.load().domlock_retry_after(
        None if value is None or b"\0" in value else value,
        to_ns(default, "default"), to_ns(cap, "cap"))
    return pause_ns / 1e9
