"""Notes what a piece of work looks up in the sorts of the whole document, which many edits change."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from hashlib import blake2b
from typing import Any

from derive.language.latex.sorts.symbols import Sorts

Seen = dict[bytes, object]

_EVERYTHING = "all of it"


def _plain(key: object) -> object:
    """Keys that are equal, as `False` and 0 are, must be spelled alike."""
    return [*map(_plain, key)] if isinstance(key, tuple) else int(key) if isinstance(key, int) else key


def _name(table: str, key: Hashable) -> bytes:
    return blake2b(repr((table, _plain(key))).encode(errors="surrogatepass"), digest_size=10).digest()


class Watched:
    """Sorts that no longer change."""

    def __init__(self, sorts: Sorts) -> None:
        self.tables: dict[str, dict[Hashable, object]] = {
            name: dict(table) if isinstance(table, dict) else dict.fromkeys(table, True)
            for name, table in vars(sorts).items()
            if table is not None
        }

    @cached_property
    def entries(self) -> Seen:
        return {
            _name(name, key): value for name, table in self.tables.items() for key, value in table.items()
        }

    def watch(self) -> Watch:
        return Watch(self)


class Watch:
    def __init__(self, watched: Watched) -> None:
        self._watched = watched
        self._tables: dict[str, Any] = {name: _Table(table) for name, table in watched.tables.items()}

    @cached_property
    def sorts(self) -> Sorts:
        return Sorts(**self._tables)

    def seen(self) -> Seen:
        """Work that went through a whole table is never taken to hold."""
        return {
            _name(name, key): key == _EVERYTHING or table.entries.get(key)
            for name, table in self._tables.items()
            for key in table.asked
        }

    def would_see(self, seen: Seen) -> bool:
        return [*map(self._watched.entries.get, seen)] == [*seen.values()]


class _Table(Mapping[Hashable, object]):
    """Stands for a dictionary or a set, and cannot be changed."""

    def __init__(self, entries: dict[Hashable, object]) -> None:
        self.entries = entries
        self.asked: set[Hashable] = set()

    def __contains__(self, key: object) -> bool:
        self.asked.add(key)
        return key in self.entries

    def __getitem__(self, key: Hashable) -> object:
        self.asked.add(key)
        return self.entries[key]

    def __iter__(self) -> Iterator[Hashable]:
        self.asked.add(_EVERYTHING)
        return iter(self.entries)

    def __len__(self) -> int:
        self.asked.add(_EVERYTHING)
        return len(self.entries)
