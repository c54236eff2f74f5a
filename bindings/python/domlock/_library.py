# SPDX-License-Identifier: MIT
"""Finding and loading libdomlock."""

import ctypes
import functools
import os

from ._native import PROTOTYPES

SONAME = "libdomlock.so.0"
BUNDLED = os.path.join(os.path.dirname(os.path.abspath(__file__)), SONAME)


def _locate() -> str:
    """The user's choice, or the copy that the wheel carries, or the system's."""
    return os.environ.get("DOMLOCK_LIBRARY") or (BUNDLED if os.path.exists(BUNDLED) else SONAME)


@functools.cache
def load() -> ctypes.CDLL:
    """Loads libdomlock on first use. Calls made through it release the GIL."""
    try:
        lib = ctypes.CDLL(_locate())
        for name, (returns, *arguments) in PROTOTYPES.items():
            function = getattr(lib, name)
            function.restype = returns
            function.argtypes = arguments
    except (OSError, AttributeError) as cause:
        raise ImportError(
            f"cannot load the C library libdomlock ({cause}). In domlock's source tree, "
            "`pip install .` installs this package with the library inside; or configure, then "
            "`make && sudo make install && sudo ldconfig` (see docs/install.md). "
            f"DOMLOCK_LIBRARY, if set, overrides both, and must be the path of {SONAME}."
        ) from None
    return lib


@functools.cache
def quick_calls() -> ctypes.PyDLL:
    """The library again, for calls that each request makes and that never block, such as a try.

    They keep the GIL and convert nothing, so pass them only ctypes objects.
    """
    return ctypes.PyDLL(load()._name)
