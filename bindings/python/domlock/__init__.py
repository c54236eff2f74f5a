# SPDX-License-Identifier: MIT
"""Per-site limits shared by the processes of one host.

    with domlock.open() as table:
        with table.acquire(url, timeout=30) as permit:
            response = requests.get(url)
            permit.report(response.status_code, response.headers)
"""

from ._answer import Headers
from ._asyncio import PendingPermit
from ._convert import Priority
from ._errors import (
    Closed, Conflict, Error, Full, Invalid, NotFound, Reason, Refused, Removed, Scope, Stale,
    Timeout,
)
from ._open import open, remove, retry_after, shard
from ._permit import Ending, Permit
from ._status import (
    Description, Holder, Incident, KeyStatus, LabelCounts, Member, Rate, Readiness, Value,
)
from ._table import Table
from ._targets import Address, Group, Host, Raw, Target, Total

__all__ = [
    "Address", "Closed", "Conflict", "Description", "Ending", "Error", "Full", "Group", "Headers",
    "Holder", "Host", "Incident", "Invalid", "KeyStatus", "LabelCounts", "Member", "NotFound",
    "PendingPermit", "Permit", "Priority", "Rate", "Raw", "Readiness", "Reason", "Refused",
    "Removed", "Scope", "Stale", "Table", "Target", "Timeout", "Total", "Value",
    "open", "remove", "retry_after", "shard",
]
