# SPDX-License-Identifier: MIT
"""The optional C module _domlock, which takes and gives back a free permit faster than ctypes."""

from __future__ import annotations

import ctypes
import functools
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from . import _library
from ._targets import encode

if TYPE_CHECKING:
    from _domlock import QuickClaim

    from ._member import Membership


class Extension(NamedTuple):
    claim: type[QuickClaim]
    abandon_all: Callable[[Membership], None]


@functools.cache
def load() -> Extension | None:
    """None if it is not installed, or belongs to another installation's release."""
    from . import __version__
    try:
        import _domlock
    except ImportError:
        return None
    if _domlock.VERSION != __version__:
        return None
    os.register_at_fork(after_in_child=_domlock.forget_all)
    lib = _library.load()
    claim = _domlock.bind(_address(lib.domlock_acquire_any), _address(lib.domlock_release), encode)
    return Extension(claim, _domlock.abandon_all)


def _address(function: ctypes._FuncPointer) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0
