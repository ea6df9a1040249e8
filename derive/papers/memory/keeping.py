"""One entry of the cache that holds all that was worked out for a document."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Hashable
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from derive.checking.store import cache
from derive.papers.memory.watching import Watch

T = TypeVar("T")


class Memory:
    """Without a key, it keeps nothing. A value may depend on its key, and on what a `Watch` saw."""

    def __init__(self, key: str = "", on_miss: Callable[[], None] = lambda: None) -> None:
        self._key, self._on_miss = key, on_miss
        self._old: dict[Hashable, bytes] = (key and cache.load(key)) or {}
        self._used: dict[Hashable, bytes] = {}
        self._has_changed = False

    def find(self, key: Hashable, watch: Watch | None = None) -> Any:
        """None if there is nothing that still holds."""
        if pickled := self._used.get(key) or self._old.get(key):
            seen, value = pickle.loads(pickled)
            if not watch or watch.would_see(seen):
                self._used[key] = pickled
                return value
        self._on_miss()
        return None

    def keep(self, key: Hashable, value: object, watch: Watch | None = None) -> None:
        if self._key:
            with suppress(RecursionError):
                self._used[key] = pickle.dumps((watch and watch.seen(), value), pickle.HIGHEST_PROTOCOL)
                self._has_changed = True

    def recall(self, key: Hashable, work: Callable[[], T], watch: Watch | None = None) -> T:
        value: T | None = self.find(key, watch)
        if value is None:
            self.keep(key, value := work(), watch)
        return value

    def save(self) -> None:
        """The latest of what was not used is kept too: a check may be stopped early, or an edit undone."""
        if self._has_changed:
            unused = ((key, value) for key, value in self._old.items() if key not in self._used)
            room = max(len(self._used) // 2, len(self._old) - len(self._used))
            cache.store(self._key, self._used | dict(islice(unused, room)))
