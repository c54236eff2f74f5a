# SPDX-License-Identifier: MIT
"""How an adapter's requests ask for their permits: the client's terms, and a block's over them."""

from __future__ import annotations

import contextlib
import contextvars
from collections.abc import Iterator
from typing import NamedTuple

from ._convert import Priority, to_cost, to_priority, to_timeout


class Terms(NamedTuple):
    """None leaves the matter open."""

    priority: Priority | None = None
    cost: int | None = None
    wait_timeout: float | None = None

    def checked(self) -> Terms:
        to_priority(self.priority)
        to_timeout(self.wait_timeout, "wait_timeout")
        if self.cost is not None:
            to_cost(self.cost, least=1)
        return self

    def here(self) -> Terms:
        """With what the enclosing request_options() blocks say in place of its own."""
        inner = overriding.get()
        return self if inner is None else self.under(inner)

    def under(self, inner: Terms) -> Terms:
        return Terms(inner.priority or self.priority, inner.cost or self.cost,
                     self.wait_timeout if inner.wait_timeout is None else inner.wait_timeout)


overriding: contextvars.ContextVar[Terms | None] = contextvars.ContextVar("terms", default=None)


@contextlib.contextmanager
def request_options(*, priority: Priority | None = None, cost: int | None = None,
                    wait_timeout: float | None = None) -> Iterator[None]:
    """Overrides the adapters' options for what this thread or task sends within the block."""
    token = overriding.set(Terms().here().under(Terms(priority, cost, wait_timeout).checked()))
    try:
        yield
    finally:
        overriding.reset(token)
