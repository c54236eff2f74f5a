# SPDX-License-Identifier: MIT
"""What _domlock.c provides."""

from __future__ import annotations

from collections.abc import Callable

from domlock._member import Membership
from domlock._targets import Target

VERSION: str


class QuickClaim:
    """As a Claim, but it only tries. If it is dropped while live, it releases and warns."""

    member: Membership
    targets: tuple[Target]
    request: None
    result: QuickClaim
    live: bool

    permit: int
    token: int
    waited_ns: int
    index: int
    previous: int

    def __init__(self, member: Membership, target: Target, /) -> None: ...

    def take(self) -> bool:
        """Tries for the target. Call it once."""

    def copy_result(self) -> bytes:
        """The whole struct domlock_result."""

    def release(self) -> int: ...
    def forget(self) -> None: ...
    def abandon(self) -> None: ...


def bind(acquire_any: int, release: int, encode: Callable[[Target], tuple[bytes, int]], /
         ) -> type[QuickClaim]:
    """Takes the addresses of those two calls of the library, and the package's encode()."""


def abandon_all(member: Membership, /) -> None:
    """Gives back the permits of the member's claims."""


def forget_all() -> None:
    """For a forked child, which holds none of its parent's permits."""
