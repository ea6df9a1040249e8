"""Takes reports along when the lines that they speak of have moved."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import is_dataclass, replace
from typing import Any, NamedTuple, TypeVar

from derive.papers.memory.fingerprints import Lines
from derive.source import Span

T = TypeVar("T")

_PLACE = re.compile(r"\S+:\d+")  # with the last word of the file's name


class _Lost(Exception):
    """It is not known where a line has gone."""


class Position(NamedTuple):
    """Where the parts of some work stood, and the texts that it took over from other work."""

    lines: Sequence[Lines]
    inherited: Sequence[str]


def moved(reports: T, old: Position, new: Position) -> T | None:
    """None if more than lines have changed."""
    if old == new:
        return reports
    try:
        result: T = _Move(old, new).of(reports)
    except _Lost:
        return None
    return result


class _Move:
    def __init__(self, old: Position, new: Position) -> None:
        self._lines: dict[tuple[str, int], int] = {}
        places: set[tuple[str, str]] = set()
        for before, after in zip(old.lines, new.lines, strict=True):
            name = Span(before.path, 0, 0, 0, 0).place[:-1].split()[-1]
            for to, line in enumerate(range(before.first, before.last + 1), after.first):
                self._lines[before.path, line] = to
                places.add((f"{name}{line}", f"{name}{to}"))
        for was, text in zip(old.inherited, new.inherited, strict=False):
            places.update(zip(_PLACE.findall(was), _PLACE.findall(text), strict=False))
        self._places = dict(places)
        is_one_to_one = len(places) == len(self._places) == len({*self._places.values()})
        if not is_one_to_one or self.of(old.inherited) != new.inherited:
            raise _Lost

    def of(self, value: Any) -> Any:
        if isinstance(value, str):
            return _PLACE.sub(lambda at: self._places.get(at[0], at[0]), value) if ":" in value else value
        if isinstance(value, list | tuple):
            return type(value)(map(self.of, value))
        if isinstance(value, Span):
            line, end_line = (self._lines.get((value.path, each)) for each in (value.line, value.end_line))
            if not value.line:
                return value
            if not line or not end_line:
                raise _Lost
            return Span(value.path, line, value.column, end_line, value.end_column)
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{name: self.of(part) for name, part in vars(value).items()})
        return value
