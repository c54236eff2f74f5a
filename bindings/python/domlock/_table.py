# SPDX-License-Identifier: MIT
"""The table: every call that needs a handle."""

from __future__ import annotations

import ctypes
import errno
import functools
import os
import warnings
from collections.abc import Iterable
from typing import Any

from . import _claim, _errors, _library, _native, _status
from ._acquiring import Acquiring
from ._answer import Headers, make_answer
from ._convert import Path, to_bytes, to_ns, to_path, to_string, to_text, to_tuple, to_unsigned
from ._errors import Reason, check
from ._member import Membership, process
from ._permit import Permit
from ._status import Description, KeyStatus, LabelCounts, Member, Readiness, Value
from ._targets import IPAddress, Target, to_address, to_target


class Table(Acquiring):
    """A table that this process has joined, from domlock.open(). Times are in seconds.

    Threads and event loops may share it. In a forked child, or once unpickled, it joins again on
    first use, as a new member that holds nothing.
    """

    def __init__(self, name: bytes | None, flags: int, label: bytes | None,
                 priority: int = _native.PRIORITY_DEFAULT, slot_timeout_ns: int = 0,
                 member: Membership | None = None) -> None:
        self._name = name
        self._flags = flags
        self._label = label
        self._priority = priority
        self._slot_timeout_ns = slot_timeout_ns
        self._closed = False
        self._origin = os.getpid(), os.urandom(16)  # which its copies keep
        # By process. Threads that race to join agree through setdefault(), where a lock could
        # be left held by a fork.
        self._members = {process(): member} if member else {}

    def _member(self) -> Membership:
        return self._members.get(process()) or self._rejoin()

    def _rejoin(self) -> Membership:
        if self._closed:
            raise _errors.closed()
        options = _native.Options(
            ctypes.sizeof(_native.Options), self._flags, self._label, priority=self._priority,
            slot_timeout_ns=self._slot_timeout_ns)
        member = self._members.setdefault(process(), Membership(self._name, options))
        for other in self._members.copy().values():
            if other.inherited or self._closed:
                _claim.close(other)
        return member

    def _call(self, name: str, *arguments: object) -> None:
        member = self._member()
        check(getattr(member.lib, name)(member.handle, *arguments))

    def _text_from(self, name: str, *arguments: object) -> str:
        text = ctypes.c_char_p()
        try:
            self._call(name, *arguments, text)
            return to_text(text.value or b"")
        finally:
            _library.load().domlock_free(text)

    def close(self) -> None:
        """Gives back all permits, and ends other threads' and tasks' waits with Closed."""
        self._closed = True
        for member in self._members.copy().values():
            _claim.close(member)

    def __enter__(self) -> Table:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._closed:
            raise _errors.closed()
        settings = self._name, self._flags, self._label, self._priority, self._slot_timeout_ns
        return _unpickle, (settings, self._origin)

    def __repr__(self) -> str:
        return f"<domlock.Table {to_text(self._name or b'')!r}{' (closed)' * self._closed}>"

    def save(self, path: Path, *, same_table: bool = False) -> None:
        """Writes all that should outlast the table to a file, for open(saved_state=path).

        With `same_table`, it raises Conflict rather than replace what another table saved.
        """
        self._call("domlock_save", to_path(path, "path"), same_table * _native.SAME_TABLE)

    def peek(self, target: Target) -> Readiness:
        """Could a try succeed now? Changes nothing."""
        member, result = self._member(), _native.Result(ctypes.sizeof(_native.Result))
        code = member.lib.domlock_peek(member.handle, to_target(target), result)
        if code == -errno.EAGAIN:
            return Readiness(*_status.refusal(result))
        check(code)
        return Readiness(Reason.READY, 0.0)

    # Pacing

    def pause(self, target: Target, seconds: float) -> None:
        """Holds every process off the target's key, or off every site for "*".

        It never shortens a pause.
        """
        self._call("domlock_pause", to_target(target), to_ns(seconds, "a pause"))

    def resume(self, target: Target) -> None:
        self._call("domlock_resume", to_target(target))

    def learn_delay(self, target: Target, delay: float, *, keep: float = 86400) -> None:
        """Raises the key's interval to `delay` for the next `keep`, as Crawl-delay asks.

        Given a Host, it binds that host alone, with or without a rule for it.
        """
        self._call(
            "domlock_learn_delay", to_target(target), to_ns(delay, "delay"), to_ns(keep, "keep"))

    def report(self, target: Target, status: int | None = None, headers: Headers | None = None, *,
               error: BaseException | None = None) -> None:
        """Permit.report(), for an answer that came with no permit at hand."""
        self._call("domlock_report", 0, make_answer(target, status, headers, error))

    def forget(self, target: Target) -> None:
        """Forgets what reports and learn_delay() taught of its key and its host.

        That ends the pause of a dead site or of a used-up announced quota; any other stays.
        """
        self._call("domlock_forget", to_target(target))

    # Rules and keys

    def load_rules(self, text: str | bytes, *, origin: str = "rules") -> None:
        """Replaces all rules with a rule file's contents. `origin` names it in errors."""
        data = to_bytes(text)
        self._call("domlock_rules_load", data, len(data), to_string(origin, "origin"))
        self._warn_of(data, to_string(origin, "origin"))

    def set_rule(self, line: str) -> None:
        """Adds "PATTERN SETTING...", keeping the pattern's other settings."""
        self._call("domlock_rules_set", to_string(line, "the rule"))
        self._warn_of(to_bytes(line), None)

    def _warn_of(self, rules: bytes, origin: bytes | None) -> None:
        """Of rules that probably do not mean what was typed, at the caller's caller."""
        lines = self._text_from("domlock_rules_warnings", rules, len(rules), origin)
        for line in lines.split("\n")[:-1]:
            warnings.warn(line, stacklevel=3)

    def remove_rule(self, pattern: str) -> None:
        self._call("domlock_rules_remove", to_string(pattern, "the pattern"))

    def dump_rules(self) -> str:
        """The rules as text that loads back the same."""
        return self._text_from("domlock_rules_dump")

    def describe(self, target: Target) -> Description:
        found = _native.Description(ctypes.sizeof(_native.Description))
        self._call("domlock_describe", to_target(target), found)
        return _status.read_description(target, ctypes.addressof(found))

    def needs(self, target: Target, *, address: IPAddress | None = None) -> list[Description]:
        """The keys that a permit for the target takes: its own, then any host, address, total."""
        wanted, at = to_target(target), to_address(address)
        return _status.listing(
            lambda visit: self._call("domlock_list_needs", wanted, at, visit, None),
            functools.partial(_status.read_description, target))

    def needs_addresses(self) -> bool:
        """Whether there is an `ip:` rule, without which addresses need not be looked up."""
        member = self._member()
        return bool(check(member.quick_needs_addresses(member.handle)))

    def shard(self, target: Target, nodes: Iterable[str]) -> str:
        """The node that owns the target's key, or its rule group if it has one."""
        names, index = to_tuple(nodes, "nodes"), ctypes.c_size_t()
        array = (ctypes.c_char_p * len(names))(*(to_string(name, "a node") for name in names))
        self._call("domlock_shard", to_target(target), array, len(names), index)
        return names[index.value]

    # Values

    def get_value(self, name: str) -> Value | None:
        data = ctypes.create_string_buffer(_native.VALUE_MAX)
        length, version = ctypes.c_size_t(len(data)), ctypes.c_uint64()
        member, key = self._member(), to_string(name, "the name")
        code = member.lib.domlock_value_get(member.handle, key, data, length, version)
        if code == -errno.ENOENT:
            return None
        check(code)
        return Value(data.raw[:length.value], version.value)

    def set_value(self, name: str, data: str | bytes, *, ephemeral: bool = False,
                  if_version: int | None = None, fence: Permit | None = None) -> int:
        """Returns the new version. An ephemeral value goes when this member does.

        Raises Conflict unless the value is at `if_version` (0: absent), and Stale unless `fence`
        is still held.
        """
        content, version = to_bytes(data), ctypes.c_uint64()
        how = self._write(_native.EPHEMERAL if ephemeral else 0, if_version, fence)
        self._call(
            "domlock_value_set", to_string(name, "the name"), content, len(content), how, version)
        return version.value

    def delete_value(self, name: str, *, if_version: int | None = None,
                     fence: Permit | None = None) -> None:
        how = self._write(0, if_version, fence)
        self._call("domlock_value_delete", to_string(name, "the name"), how)

    def _write(self, flags: int, if_version: int | None, fence: Permit | None) -> _native.Write:
        how = _native.Write(ctypes.sizeof(_native.Write), flags)
        if if_version is not None:
            how.flags |= _native.IF_VERSION
            how.version = to_unsigned(if_version, 64, "if_version")
        if fence:
            how.fence = fence._id()
            # Another table's permit could have the same number as one of ours.
            if fence._claim.member is not self._member():
                raise _errors.invalid("the fence is a permit from another Table")
        return how

    def values(self) -> dict[str, Value]:
        return dict(_status.listing(
            lambda visit: self._call("domlock_list_values", visit, None), _status.read_value))

    # Inspection

    def status(self, target: Target | None = None, *, scopes: bool = False) -> list[KeyStatus]:
        """The keys in use, or just the target's, in use or not.

        Hosts, addresses and the total are among those in use only with `scopes`.
        """
        only = None if target is None else to_target(target)
        flags = _native.SCOPES_TOO if scopes else 0
        return _status.listing(
            lambda visit: self._call("domlock_list_keys", only, flags, visit, None),
            _status.read_key)

    def members(self) -> list[Member]:
        return _status.listing(
            lambda visit: self._call("domlock_list_members", visit, None), _status.read_member)

    def labels(self) -> list[LabelCounts]:
        """The counts of each label, in order, those of members that have left too."""
        return _status.listing(
            lambda visit: self._call("domlock_list_labels", visit, None), _status.read_label)


# By their settings: the origin and the members of the latest copy to be dropped while open.
_left_open: dict[tuple[Any, ...], tuple[object, dict[int, Membership]]] = {}


class _Copy(Table):
    """A table from another process. A pool's worker is sent one with each task.

    Each hands its member on to the next, and copies that are alive together stay separate.
    """

    _settings: tuple[Any, ...]

    def _rejoin(self) -> Membership:
        if not self._closed:
            origin, members = _left_open.pop(self._settings, (None, {}))
            if origin == self._origin and (member := members.get(process())):
                return self._members.setdefault(process(), member)
        return super()._rejoin()

    def __del__(self, left_open: Any = _left_open) -> None:  # at exit, globals may be gone
        if self._members and not self._closed:
            left_open[self._settings] = self._origin, self._members


def _unpickle(settings: tuple[Any, ...], origin: tuple[int, bytes]) -> Table:
    if origin[0] == os.getpid():
        return Table(*settings)
    table = _Copy(*settings)
    table._settings, table._origin = settings, origin
    return table
