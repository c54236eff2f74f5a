# SPDX-License-Identifier: MIT
"""Running the command, and passing signals on to it as `domlockctl run` does.

Signals are blocked and waited for, since a Python handler is not told who sent one. That matters
for Ctrl-C, which the terminal has given to the command already.
"""

from __future__ import annotations

import os
import signal
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ._exit import CANNOT_RUN, NOT_FOUND, SIGNAL_BASE, Failure

_PASSED_ON = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1,
              signal.SIGUSR2, signal.SIGALRM)
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)
_SI_KERNEL = 0x80


class Ending(NamedTuple):
    status: int
    is_interrupt: bool = False  # by Ctrl-C, so that a calling script should end too


def _is_typed(info: signal.struct_siginfo) -> bool:
    """A hang-up comes from the kernel too, but goes to the session's leader."""
    return info.si_code == _SI_KERNEL and info.si_signo in (signal.SIGINT, signal.SIGQUIT)


def _ended_by(info: signal.struct_siginfo) -> Ending:
    return Ending(SIGNAL_BASE + info.si_signo, _is_typed(info) and info.si_signo == signal.SIGINT)


class Signals:
    """Make it while Python has one thread, so that the later ones have them blocked too."""

    def __init__(self) -> None:
        self._numbers = {each for each in _PASSED_ON if signal.getsignal(each) != signal.SIG_IGN}
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # or the kernel may discard the status
        self._mask = signal.pthread_sigmask(signal.SIG_BLOCK, {*self._numbers, signal.SIGCHLD})

    def wait(self) -> Ending:
        """Blocks until one comes."""
        return _ended_by(signal.sigwaitinfo(self._numbers))

    def run(self, command: Sequence[str], environment: Mapping[str, str]) -> Ending:
        """Blocks until the command has ended. If a signal came earlier, it is never started."""
        if early := signal.sigtimedwait(self._numbers, 0):
            return _ended_by(early)
        pid, interrupt = self._spawn(command, environment), None
        while True:
            # Linux gives the lowest number first, so a Ctrl-C is seen before the death it causes.
            info = signal.sigwaitinfo({*self._numbers, signal.SIGCHLD})
            if _is_typed(info):
                interrupt = _ended_by(info)
            elif info.si_signo != signal.SIGCHLD:
                try:
                    os.kill(pid, info.si_signo)
                except PermissionError:  # it has become another user, and still needs the proxy
                    pass
            elif (end := os.waitpid(pid, os.WNOHANG))[0]:
                code = os.waitstatus_to_exitcode(end[1])
                status = code if code >= 0 else SIGNAL_BASE - code
                return interrupt if interrupt and interrupt.status == status else Ending(status)

    def _spawn(self, command: Sequence[str], environment: Mapping[str, str]) -> int:
        try:
            return os.posix_spawnp(command[0], list(command), environment, setsigmask=self._mask,
                                   setsigdef=_IGNORED_BY_PYTHON)
        except OSError as error:
            status = NOT_FOUND if isinstance(error, FileNotFoundError) else CANNOT_RUN
            raise Failure(f"cannot run {command[0]!r}: {error.strerror}", status) from None


def leave(ending: Ending) -> None:
    """Skips Python's teardown, which would wait for name look-ups that nobody needs any more."""
    if ending.is_interrupt:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
        signal.raise_signal(signal.SIGINT)
    os._exit(ending.status)
