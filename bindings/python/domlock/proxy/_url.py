# SPDX-License-Identifier: MIT
"""The parts of a URL in ASCII, as they go on the wire."""

from __future__ import annotations

import string
from urllib.parse import quote


def authority(host: str, port: int | None) -> str:
    name = f"[{host}]" if ":" in host else host.encode("idna").decode()
    return name if port is None else f"{name}:{port}"


def escaped(text: str | bytes, also: str = "") -> str:
    """Percent-encodes all but visible ASCII and `also`. Bytes that are not UTF-8 are kept."""
    data = text.encode(errors="surrogateescape") if isinstance(text, str) else text
    return quote(data, safe=string.punctuation + also)
