# SPDX-License-Identifier: MIT
"""A caller's arguments as the library's request. An option that is not used costs one test."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Sequence

from . import _native
from ._convert import Priority, to_cost, to_ns, to_priority
from ._errors import invalid
from ._targets import IPAddress, Target, encode, to_address, to_target

_SIZE = ctypes.sizeof(_native.Request)
# A request's size, targets and count; and past the rest of it and a pointer, a length and a kind.
_fill = struct.Struct(f"NPN{_SIZE - struct.calcsize('NPN') + struct.calcsize('P')}xNI").pack_into


class _RequestForOne(_native.Request):
    """Has its target right behind it. Three linked ctypes objects take twice as long to make."""

    _fields_ = [*_native.Target._fields_]


def make_request(targets: Sequence[Target], ttl: float | None = None, token: bool = False,
                 priority: Priority | None = None, wait_for_room: bool = False, cost: int = 1,
                 addresses: Sequence[IPAddress | None] | None = None,
                 all_of: bool = False) -> _native.Request:
    count = len(targets)
    request: _native.Request
    if count == 1:
        request = _RequestForOne()
        data, kind = encode(targets[0])
        _fill(request, 0, _SIZE, ctypes.addressof(request) + _SIZE, 1, len(data), kind)
        request.data = data
    else:
        request = _native.Request(_SIZE, (_native.Target * count)(*map(to_target, targets)), count)
    if ttl is not None:
        if ttl == 0:
            raise invalid("ttl must be more than 0 seconds, or None for no expiry")
        request.ttl_ns = to_ns(ttl, "ttl")
    if token:
        request.flags |= _native.TOKEN
    if priority is not None:
        request.priority = to_priority(priority)
    if wait_for_room:
        request.flags |= _native.WAIT_FOR_ROOM
    if cost != 1 or type(cost) is not int:  # True and 1.0 are equal to 1
        request.cost = to_cost(cost, least=1)
    if addresses is not None:
        if len(addresses) != count:
            raise invalid(f"addresses must have an address or None for each of the {count} "
                          f"targets, not {len(addresses)}")
        request.addresses = (ctypes.c_char_p * count)(*map(to_address, addresses))
    if all_of:
        request.flags |= _native.ALL
    return request


def granted_part(request: _native.Request, index: int) -> _native.Request:
    """The targets and addresses that a permit is for, good for as long as `request` is."""
    if request.count == 1 or request.flags & _native.ALL:
        return request
    part = _native.Request(_SIZE, ctypes.pointer(request.targets[index]), 1)
    if request.addresses:
        part.addresses = (ctypes.c_char_p * 1)(request.addresses[index])
    return part
