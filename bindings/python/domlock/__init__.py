# SPDX-License-Identifier: MIT
"""Per-site limits shared by the processes of one host.

For HTTP, use the adapter for your client: domlock.requests, domlock.httpx, domlock.aiohttp or
domlock.scrapy. For other work, take a permit:

    with domlock.open() as table, table.acquire(domlock.Raw("db"), timeout=30):
        ...
"""

import importlib
from typing import TYPE_CHECKING

from ._answer import Headers
from ._asyncio import PendingPermit
from ._convert import Priority
from ._errors import (
    Closed, Conflict, Disallowed, Error, Full, Invalid, NotFound, Reason, Refused, Removed, Scope,
    Stale, Timeout,
)
from ._open import open, remove, retry_after, shard
from ._permit import Ending, Permit
from ._status import (
    Description, Holder, Incident, KeyStatus, LabelCounts, Member, Rate, Readiness, Value,
)
from ._table import Table
from ._targets import Address, Group, Host, Raw, Target, Total
from ._terms import request_options

__version__ = "1.1.0"

__all__ = [
    "Address", "Closed", "Conflict", "Description", "Disallowed", "Ending", "Error", "Full",
    "Group", "Headers", "Holder", "Host", "Incident", "Invalid", "KeyStatus", "LabelCounts",
    "Member", "NotFound", "PendingPermit", "Permit", "Priority", "Rate", "Raw", "Readiness",
    "Reason", "Refused", "Removed", "Scope", "Stale", "Table", "Target", "Timeout", "Total",
    "Value", "open", "remove", "request_options", "retry_after", "shard",
]

if not TYPE_CHECKING:  # a checker would take every misspelt name for a module
    def __getattr__(name: str) -> object:
        """An adapter is imported on first use, so only its users need its client."""
        if name in ("aiohttp", "httpx", "requests"):
            return importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
