# SPDX-License-Identifier: MIT
# mypy: disable-error-code=import
"""The answers that the proxy gives in place of a site's. Proxy-Status (RFC 9209) marks them."""

from __future__ import annotations

import math
import socket

from mitmproxy.http import Response

from .._errors import Disallowed, Error, Invalid, Refused

_REASON_CHARACTERS = 200


def _refusal(status: int, kind: str, cause: str) -> Response:
    """The cause is the reason phrase too, since wget shows no body."""
    line = f"domlock: {cause}".encode("unicode_escape").decode()
    response = Response.make(status, f"{line}\n", {
        "Proxy-Status": f"domlock; error={kind}", "Content-Type": "text/plain",
        "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store", "Connection": "close"})
    response.reason = line[:_REASON_CHARACTERS]
    return response


def stranger() -> Response:
    response = _refusal(407, "http_request_denied", "this proxy serves only the command it runs")
    response.headers["Proxy-Authenticate"] = 'Basic realm="domlock"'
    return response


def broken() -> Response:
    return _refusal(500, "proxy_internal_error", "the proxy failed, and did not send the request")


def interim(status: int) -> Response:
    return _refusal(502, "http_protocol_error", f"cannot pass on the site's interim {status}")


def unknown_host(host: str, error: socket.gaierror) -> Response:
    return _refusal(502, "dns_error", f"cannot look up {host}: {error.strerror}")


def no_permit(error: Error) -> Response:
    cause = str(error).removeprefix(f"[Errno {error.errno}] ")
    if isinstance(error, Invalid):
        return _refusal(400, "http_request_error", cause)
    if not isinstance(error, (Disallowed, Refused)):
        return _refusal(503, "proxy_internal_error", cause)
    is_final = isinstance(error, Disallowed) and error.retry_after is None
    response = _refusal(403 if is_final else 503, "http_request_denied", cause)
    if error.retry_after:
        response.headers["Retry-After"] = str(math.ceil(error.retry_after))
    return response
