# SPDX-License-Identifier: MIT
"""A bounded memory of what was used lately. It has no lock, which a fork could leave held."""

from __future__ import annotations

from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Recent(Generic[K, V]):
    """Two generations, each of up to `capacity` in weight. A race can only forget an item."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._weight = 0
        self._new: dict[K, tuple[V, int]] = {}
        self._old: dict[K, tuple[V, int]] = {}

    def get(self, key: K) -> V | None:
        item = self._new.get(key)
        if not item and (item := self._old.get(key)):
            self.put(key, *item)
        return item[0] if item else None

    def put(self, key: K, value: V, weight: int = 1) -> None:
        if self._weight + weight > self._capacity:
            self._old, self._new, self._weight = self._new, {}, 0
        self._new[key] = value, weight
        self._weight += weight
