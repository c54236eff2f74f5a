# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import
"""The certificate authority by which the proxy stands in for sites. It is a private folder."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from mitmproxy.certs import CertStore
from mitmproxy.options import CONF_BASENAME

from ._exit import Failure

_KEY_BITS = 2048


def certificate(authority: Path) -> Path:
    """What a client must trust."""
    return authority / f"{CONF_BASENAME}-ca-cert.pem"


def create(parent: Path) -> Path:
    authority = parent / "proxy-ca"
    authority.mkdir(0o700)
    CertStore.create_store(authority, CONF_BASENAME, _KEY_BITS, "domlock", "domlock proxy")
    for path in authority.iterdir():
        path.chmod(0o600)
    return authority


def lasting() -> Path:
    """The user's own, for clients that must go on trusting it when the proxy is started again."""
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    authority = Path(state, "domlock", "proxy-ca").absolute()
    if not authority.exists():
        authority.parent.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=authority.parent) as draft:
            try:
                create(Path(draft)).rename(authority)
            except OSError:
                if not authority.exists():  # else another proxy was first, and its own is whole
                    raise
    status = authority.stat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise Failure(f"others may have read the key in {str(authority)!r}; "
                      "remove that folder to get a new one")
    return authority
