# SPDX-License-Identifier: MIT
"""The variables that send the command's requests to the proxy, and make it trust the proxy."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ._arguments import Address
from ._exit import Failure

# The proxy does not speak FTP, so those requests fail where they would have gone out unlimited.
_PROXY_VARIABLES = "http_proxy", "https_proxy", "ftp_proxy"
_CA_VARIABLES = ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS",
                 "REQUESTS_CA_BUNDLE")
_NO_CHAIN = "and domlock.proxy cannot go through another proxy"


def refuse_other_proxies(listen: Address | None) -> None:
    """Going straight to the site would undo what the user set them for.

    The value is not shown, since it may hold a password.
    """
    ours = ("", str(listen)) if listen else ("",)
    for name, value in os.environ.items():
        if (name.lower() in (*_PROXY_VARIABLES, "all_proxy")
                and value.removeprefix("http://").rstrip("/") not in ours):
            raise Failure(f"{name} is set, {_NO_CHAIN}; unset it to reach sites directly")


def _users_wgetrc() -> bytes:
    path = os.environ.get("WGETRC") or os.path.expanduser("~/.wgetrc")
    try:
        text = Path(path).read_bytes()
    except OSError:  # the command may have nothing to do with wget
        return b""
    if re.search(rb"(?im)^[ \t]*(https?|ftp)[-_]?proxy[ \t]*=[ \t]*\S", text):
        raise Failure(f"{path!r} names a proxy, {_NO_CHAIN}; "
                      "set WGETRC=/dev/null to reach sites directly")
    return text


def _write_wgetrc(folder: Path, url: str, certificate: Path) -> Path:
    """wget with GnuTLS has no variable for a CA. Ours come last, and so override the user's."""
    settings = {"ca_certificate": certificate, "use_proxy": "on", "no_proxy": "",
                **dict.fromkeys(_PROXY_VARIABLES, url)}
    ours = "".join(f"\n{name} = {value}" for name, value in settings.items())
    path = folder / "wgetrc"
    path.touch(0o600)
    path.write_bytes(_users_wgetrc() + os.fsencode(f"{ours}\n"))
    return path


def for_command(url: str, certificate: Path, folder: Path) -> dict[str, str]:
    """`url` may hold the credential, so `folder` must be private."""
    return {
        **{name: value for name, value in os.environ.items() if name.lower() != "no_proxy"},
        **{spelling: url for name in _PROXY_VARIABLES for spelling in (name, name.upper())},
        **dict.fromkeys(_CA_VARIABLES, str(certificate)),
        "NODE_USE_ENV_PROXY": "1",
        "WGETRC": str(_write_wgetrc(folder, url, certificate)),
    }
