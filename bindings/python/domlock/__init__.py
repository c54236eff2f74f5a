# SPDX-License-Identifier: MIT
"""Per-site limits shared by the processes of one host.

    with domlock.open() as table:
        with table.acquire(url, timeout=30):
            ...
"""

from ._asyncio import PendingPermit
from ._convert import Group, Priority, Raw, Target
from ._errors import (
    Closed, Conflict, Error, Full, Invalid, NotFound, Reason, Refused, Removed, Stale, Timeout,
)
from ._open import open, remove, retry_after, shard
from ._permit import Ending, Permit
from ._status import Description, Holder, KeyStatus, Member, Readiness, Value
from ._table import Table

__all__ = [
    "Closed", "Conflict", "Description", "Ending", "Error", "Full", "Group", "Holder", "Invalid",
    "KeyStatus", "Member", "NotFound", "PendingPermit", "Permit", "Priority", "Raw", "Readiness",
    "Reason", "Refused", "Removed", "Stale", "Table", "Target", "Timeout", "Value",
    "open", "remove", "retry_after", "shard",
]
