"""Takes reports along when the lines that they speak of have moved."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

from derive.papers.memory.fingerprints import Lines
from derive.source import Span

T = TypeVar("T")


class _Lost(Exception):
    """It is not known where a line has gone."""


def moved(reports: T, old: Sequence[Lines], new: Sequence[Lines]) -> T | None:
    if old == new:
        return reports
    try:
        result: T = _Move(old, new).of(reports)
    except _Lost:
        return None
    return result


class _Move:
    def __init__(self, old: Sequence[Lines], new: Sequence[Lines]) -> None:
        self._lines: dict[tuple[str, int], int] = {}
        self._places: dict[str, str] = {}
        for before, after in zip(old, new, strict=True):
            name = Span(before.path, 0, 0, 0, 0).place[:-1]
            for to, line in enumerate(range(before.first, before.last + 1), after.first):
                self._lines[before.path, line] = to
                if self._places.setdefault(f"{name}{line}", f"{name}{to}") != f"{name}{to}":
                    raise _Lost
        names = sorted({place.rpartition(":")[0] for place in self._places if place[0] != ":"})
        self._place = re.compile(rf"(?<![^ ])(?:{'|'.join(map(re.escape, names))}):\d+")

    def of(self, value: Any) -> Any:
        if isinstance(value, str):
            if "at line " in value:
                raise _Lost
            # A place that is not among the lines is inherited, from a link that is checked to be the same.
            return (
                self._place.sub(lambda found: self._places.get(found[0], found[0]), value)
                if ":" in value
                else value
            )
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
