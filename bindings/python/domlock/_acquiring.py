# SPDX-License-Identifier: MIT
"""A table's ways of asking for a permit: for one target, any or all; waiting, trying or async."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Optional

from . import _errors, _native
from ._asyncio import PendingPermit
from ._claim import Claim
from ._convert import Priority, to_tuple
from ._member import Membership
from ._permit import Permit
from ._request import make_request
from ._targets import IPAddress, Target

_Addresses = Optional[Iterable[Optional[IPAddress]]]
_SECONDS = int, float


def _with_addresses(targets: Iterable[Target], addresses: _Addresses
                    ) -> tuple[Sequence[Target], Sequence[IPAddress | None] | None]:
    return (to_tuple(targets, "targets"),
            None if addresses is None else to_tuple(addresses, "addresses"))


class Acquiring:
    """A base of Table, which provides the member."""

    def _member(self) -> Membership:
        raise NotImplementedError

    def acquire(self, target: Target, timeout: float | None = None, *, ttl: float | None = None,
                token: bool = False, priority: Priority | None = None, wait_for_room: bool = False,
                cost: int = 1, address: IPAddress | None = None) -> Permit:
        """Waits for a permit. Raises Timeout after `timeout`, or Refused at once if that is 0.

        The permit expires `ttl` after the grant, and `token` asks for a fencing token. `priority`
        overrides the one given to open(). With `wait_for_room`, it waits where it would raise Full.
        `cost` counts against each quota that it needs. `address` is where the site will be
        reached, for `ip:` rules.
        """
        member, tried = self._member(), None
        # Whatever would need converting or refusing is left to make_request() and Claim.
        if (member.extension and not member.closing
                and ttl is None and not token and priority is None and address is None
                and type(cost) is int and cost == 1
                and (timeout is None or type(timeout) in _SECONDS and timeout >= 0)):
            quick = member.extension.claim(member, target)
            try:
                if quick.take():
                    return Permit(quick)
            except BaseException:
                quick.abandon()
                raise
            tried = quick.copy_result()
        targets, addresses = (target,), None if address is None else (address,)
        return self._take(targets, timeout, make_request(
            targets, ttl, token, priority, wait_for_room, cost, addresses), tried)

    def acquire_any(self, targets: Iterable[Target], timeout: float | None = None, *,
                    ttl: float | None = None, token: bool = False, priority: Priority | None = None,
                    wait_for_room: bool = False, cost: int = 1,
                    addresses: _Addresses = None) -> Permit:
        """One permit, for whichever target can be had first. Each has its address, or None."""
        listed, at = _with_addresses(targets, addresses)
        return self._take(listed, timeout, make_request(
            listed, ttl, token, priority, wait_for_room, cost, at))

    def acquire_all(self, targets: Iterable[Target], timeout: float | None = None, *,
                    ttl: float | None = None, token: bool = False, priority: Priority | None = None,
                    wait_for_room: bool = False, cost: int = 1,
                    addresses: _Addresses = None) -> Permit:
        """One permit for all of up to eight targets. It holds none of them while it waits."""
        listed, at = _with_addresses(targets, addresses)
        return self._take(listed, timeout, make_request(
            listed, ttl, token, priority, wait_for_room, cost, at, all_of=True))

    def try_acquire(self, target: Target, *, ttl: float | None = None, token: bool = False,
                    priority: Priority | None = None, cost: int = 1,
                    address: IPAddress | None = None) -> Permit | None:
        """A permit if one can be had now, else None.

        Waiters go first, so on a busy key it may never succeed. Use acquire() with a timeout there.
        """
        try:
            return self.acquire(
                target, 0, ttl=ttl, token=token, priority=priority, cost=cost, address=address)
        except _errors.Refused:
            return None

    def try_acquire_all(self, targets: Iterable[Target], *, ttl: float | None = None,
                        token: bool = False, priority: Priority | None = None, cost: int = 1,
                        addresses: _Addresses = None) -> Permit | None:
        """A permit for all of the targets if it can be had now, else None."""
        try:
            return self.acquire_all(
                targets, 0, ttl=ttl, token=token, priority=priority, cost=cost, addresses=addresses)
        except _errors.Refused:
            return None

    def acquire_async(self, target: Target, timeout: float | None = None, *,
                      ttl: float | None = None, token: bool = False,
                      priority: Priority | None = None, wait_for_room: bool = False, cost: int = 1,
                      address: IPAddress | None = None) -> PendingPermit:
        """acquire() for asyncio: await it, or use it in `async with`."""
        return self.acquire_any_async(
            (target,), timeout, ttl=ttl, token=token, priority=priority,
            wait_for_room=wait_for_room, cost=cost,
            addresses=None if address is None else (address,))

    def acquire_any_async(self, targets: Iterable[Target], timeout: float | None = None, *,
                          ttl: float | None = None, token: bool = False,
                          priority: Priority | None = None, wait_for_room: bool = False,
                          cost: int = 1, addresses: _Addresses = None) -> PendingPermit:
        """acquire_any() for asyncio."""
        listed, at = _with_addresses(targets, addresses)
        return PendingPermit(lambda: Claim(self._member(), listed, timeout, make_request(
            listed, ttl, token, priority, wait_for_room, cost, at)))

    def acquire_all_async(self, targets: Iterable[Target], timeout: float | None = None, *,
                          ttl: float | None = None, token: bool = False,
                          priority: Priority | None = None, wait_for_room: bool = False,
                          cost: int = 1, addresses: _Addresses = None) -> PendingPermit:
        """acquire_all() for asyncio."""
        listed, at = _with_addresses(targets, addresses)
        return PendingPermit(lambda: Claim(self._member(), listed, timeout, make_request(
            listed, ttl, token, priority, wait_for_room, cost, at, all_of=True)))

    def _take(self, targets: Sequence[Target], timeout: float | None,
              request: _native.Request, tried: bytes | None = None) -> Permit:
        claim = Claim(self._member(), targets, timeout, request)
        permit = Permit(claim)
        claim.record(permit)
        try:
            claim.take(tried)
            return permit
        except BaseException:
            claim.abandon()
            raise
