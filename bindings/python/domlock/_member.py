# SPDX-License-Identifier: MIT
"""One open handle, and when it may be freed.

domlock_close() must not overlap another call. A lock or a count of calls would see to that, but
either can be stranded by a KeyboardInterrupt or a fork, and deadlocks when a signal handler or a
finalizer comes in. So the interpreter does the counting: a running call has a reference to the
handle, closing drops the member's own, and whoever drops the last one frees it.

Write `member.handle` in a call's arguments and never keep it in a variable, where a traceback
would put the freeing off.
"""

from __future__ import annotations

import ctypes
import errno
import os
import threading
import time

from . import _errors, _extension, _library, _native

# Python runs signal handlers only between calls, so its main thread waits in slices this long.
_SLICE_NS = 50_000_000

_forks = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


os.register_at_fork(after_in_child=_count_fork)


def process() -> int:
    """Differs between a process and each of its ancestors, which a PID may not."""
    return _forks


def longest_call_ns() -> int:
    """How long this thread may block in the library."""
    return _SLICE_NS if threading.current_thread() is threading.main_thread() else _native.FOREVER


class _Handle(ctypes.c_void_p):
    def __init__(self, lib: ctypes.CDLL) -> None:
        super().__init__()
        self._close = lib.domlock_close  # module globals may be gone by the time it is needed

    def __del__(self) -> None:
        # Other finalizers of the same garbage can still reach this object.
        address, self.value = self.value, None
        self._close(address)


class Membership:
    """This process's place in a table."""

    def __init__(self, table: bytes | None, options: _native.Options) -> None:
        self.lib = _library.load()
        quick = _library.quick_calls()
        self.quick_try, self.quick_release = quick.domlock_acquire_any, quick.domlock_release
        self.quick_report = quick.domlock_report
        self.quick_needs_addresses = quick.domlock_needs_addresses
        self.extension = _extension.load()
        self.closing = False
        self._process = process()
        # For the quick calls and the extension. The library refuses None, so they need no check.
        self.handle_or_none: _Handle | None = _Handle(self.lib)
        try:
            self._join(table, options)
        except _errors.Timeout as error:
            error.reason = _errors.Reason.FULL
            raise

    def _join(self, table: bytes | None, options: _native.Options) -> None:
        """Waits for up to options.slot_timeout_ns, in as many calls as this thread needs."""
        timeout_ns, longest_ns = options.slot_timeout_ns, longest_call_ns()
        deadline_ns = time.monotonic_ns() + timeout_ns
        is_sliced = longest_ns != _native.FOREVER and not 0 <= timeout_ns <= longest_ns
        if is_sliced:
            options.slot_timeout_ns = longest_ns
        code = self.lib.domlock_open(table, options, self.handle_or_none)
        while is_sliced and code == -errno.ETIMEDOUT:
            if timeout_ns != _native.FOREVER:
                left_ns = deadline_ns - time.monotonic_ns()
                if left_ns <= 0:
                    break
                options.slot_timeout_ns = min(left_ns, longest_ns)
            # A new table in place of a removed one would lack the rules that it waited under.
            options.flags |= _native.EXISTING
            code = self.lib.domlock_open(table, options, self.handle_or_none)
            if code == -errno.ENOENT:
                raise _errors.Removed(errno.EIDRM, "the table was removed; open it again")
        _errors.check(code)

    @property
    def handle(self) -> _Handle:
        handle = self.handle_or_none
        if not handle:
            raise _errors.closed()
        return handle

    @property
    def inherited(self) -> bool:
        return self._process != _forks

    def drop_handle(self) -> None:
        self.handle_or_none = None
