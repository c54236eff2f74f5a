# SPDX-License-Identifier: MIT
"""The copies of robots.txt that a user's processes share, and whose turn it is to fetch one.

Each copy is a gzip file, renamed into place, so one that a crash has damaged reads as missing.
The hash of its origin picks one of many folders. Each has an equal share of the room, so that
making room means listing one small folder, however large the crawl.
"""

from __future__ import annotations

import contextlib
import dataclasses
import errno
import fcntl
import functools
import gzip
import hashlib
import json
import os
import zlib
from pathlib import Path

from ._errors import Error

FOLDERS = 1024
FOLDER_BYTES = 1 << 20
_BLOCK = 4096  # the least that a file takes


@dataclasses.dataclass(frozen=True)
class Copy:
    origin: str
    fetched: float  # since the epoch
    text: str = ""
    trouble: str = ""  # why it could not be had, in which case it allows nothing


def _number(origin: str) -> int:
    """62 bits, which leaves it usable as an offset in a file."""
    return int.from_bytes(hashlib.sha256(origin.encode()).digest()[:8], "big") >> 2


def _make_room(folder: Path, needed: int) -> None:
    """Drops the oldest files, which in time takes in any that a killed writer left."""
    files = []
    for path in folder.iterdir():
        with contextlib.suppress(FileNotFoundError):
            status = path.stat()
            files.append((status.st_mtime_ns, status.st_size, path))
    for _, size, path in sorted(files, reverse=True):
        needed += (size // _BLOCK + 1) * _BLOCK
        if needed > FOLDER_BYTES:
            path.unlink(missing_ok=True)


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        # Never closed, which would drop all of this process's locks on the file.
        self._locks = os.open(root / "locks", os.O_RDWR | os.O_CREAT, 0o666)

    def path(self, origin: str) -> Path:
        number = _number(origin)
        return self.root / f"{number % FOLDERS:03x}" / f"{number:016x}.json.gz"

    def load(self, origin: str) -> Copy | None:
        try:
            copy = Copy(**json.loads(gzip.decompress(self.path(origin).read_bytes())))
        except (OSError, EOFError, ValueError, zlib.error):
            return None
        return copy if copy.origin == origin else None

    def save(self, copy: Copy) -> None:
        path = self.path(copy.origin)
        data = gzip.compress(json.dumps(vars(copy), ensure_ascii=False).encode(), 6)
        path.parent.mkdir(parents=True, exist_ok=True)
        _make_room(path.parent, len(data) + _BLOCK)
        draft = path.with_suffix(f".{os.urandom(8).hex()}")
        draft.write_bytes(data)
        draft.replace(path)

    def try_lock(self, origin: str) -> bool:
        """Tries for this process's turn to fetch. The kernel takes it back from one that dies.

        A permit would not do: its holder must go on to wait for the site's, and a table that
        filled up with such holders would have no room for any of those.
        """
        try:
            fcntl.lockf(self._locks, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, _number(origin))
        except (BlockingIOError, PermissionError):
            return False
        return True

    def unlock(self, origin: str) -> None:
        """Does nothing unless this process has the turn."""
        fcntl.lockf(self._locks, fcntl.LOCK_UN, 1, _number(origin))


def default_root() -> Path:
    base = os.environ.get("DOMLOCK_CACHE") or os.path.join(
        os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "domlock")
    return Path(base, "robots-1").resolve()


@functools.cache
def store_at(root: Path) -> Store:
    try:
        return Store(root)
    except OSError as cause:
        raise Error(cause.errno or errno.EIO,
                    f"cannot keep copies of robots.txt in {str(root)!r}: {cause.strerror}; "
                    "set DOMLOCK_CACHE to a folder that this user can write") from None
