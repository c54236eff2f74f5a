# SPDX-License-Identifier: MIT
"""python3 -m domlock.proxy"""

from __future__ import annotations

import signal
import sys

from .._errors import Error, Timeout
from . import _arguments, _environment
from ._command import Ending, leave
from ._exit import FAILED, TRY_AGAIN, Failure, say

_NEEDS = {"mitmproxy": "mitmproxy 8.1 or later (Debian: mitmproxy)",
          "protego": "Protego for --robots (Debian: python3-protego)"}


def _run() -> Ending:
    try:
        arguments = _arguments.parse(sys.argv[1:])
        _environment.refuse_other_proxies(arguments.listen)
        from ._serve import serve  # only now, since mitmproxy is slow to load, or missing

        return serve(arguments)
    except ModuleNotFoundError as error:
        need = _NEEDS.get((error.name or "").partition(".")[0], f"the module {error.name}")
        raise Failure(f"{sys.executable} needs {need}; pip's extra is domlock[proxy]") from None
    except Error as error:
        status = TRY_AGAIN if isinstance(error, Timeout) else FAILED
        raise Failure(str(error.strerror), status) from None
    except (ImportError, OSError) as error:
        raise Failure(str(error)) from None


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        ending = _run()
    except Failure as failure:
        say(str(failure))
        ending = Ending(failure.status)
    leave(ending)


if __name__ == "__main__":
    main()
