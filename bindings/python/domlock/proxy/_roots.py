# SPDX-License-Identifier: MIT
"""The certificates by which sites are verified, for the command's requests and for robots.txt."""

from __future__ import annotations

import ssl
from pathlib import Path

from ._exit import Failure


class Roots:
    """`file` and `folder` are as OpenSSL takes them, and `context` has both loaded."""

    def __init__(self, file: str | None, folder: str | None) -> None:
        self.file = file
        self.folder = folder
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.context.hostname_checks_common_name = False  # nor does mitmproxy
        self.context.load_verify_locations(file, folder)


def of_system() -> Roots:
    paths = ssl.get_default_verify_paths()
    if not paths.cafile and not paths.capath:
        raise Failure("the system has no CA certificates; install them, or give --upstream-ca")
    try:
        return Roots(paths.cafile, paths.capath)
    except OSError as error:
        raise Failure(f"cannot load the CA certificates in {paths.cafile!r}: {error}") from None


def from_file(path: Path, folder: Path) -> Roots:
    """Keeps a copy in `folder`, since mitmproxy reads it later, when a pipe would be empty."""
    copy = folder / "upstream-ca.pem"
    try:
        text = path.read_bytes()
    except OSError as error:
        raise Failure(f"cannot read --upstream-ca {str(path)!r}: {error.strerror}") from None
    copy.touch(0o600)
    copy.write_bytes(text)
    try:
        return Roots(str(copy), None)
    except ssl.SSLError:
        raise Failure(f"--upstream-ca {str(path)!r} is not a file of PEM certificates; it needs at "
                      "least one -----BEGIN CERTIFICATE----- block, whole and unindented, in ASCII "
                      "lines that end in LF or CRLF") from None
