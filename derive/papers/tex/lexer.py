"""Turns the lines of a file into tokens, under the categories and the encoding that hold at each moment."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from derive.papers.tex import tokens as t
from derive.papers.tex.tokens import TexToken
from derive.source import Span

_DIRECTIVE = re.compile(r"%+\s*derive\s*:\s*(.*?)\s*$", re.IGNORECASE)
_CARETS = re.compile(r"\^\^(?:([0-9a-f]{2})|([?-_]))")
_NEW_LINE, _MIDDLE, _SKIPPING = range(3)


class Input:
    """A file that is being read, and the tokens that stand before its next character."""

    def __init__(self, path: str, lines: Sequence[bytes], values: Mapping[str, Any]) -> None:
        self.path, self.lines, self.values = path, lines, values
        self.pending: list[TexToken] = []  # last first
        self.is_package = False
        self.on_end: Callable[[], None] | None = None
        self.number, self.line, self.column, self.mode = 0, "", 0, _NEW_LINE
        self.origin = (0, 0)  # lines and columns before the text, if it is a piece of a file

    def stop(self) -> None:
        """The rest of the present line is still read, as after `\\endinput`."""
        self.lines = self.lines[: self.number]

    def abandon(self) -> None:
        self.stop()
        self.column = len(self.line)
        self.pending.clear()

    def _next_line(self) -> bool:
        if self.number >= len(self.lines):
            return False
        line = self.lines[self.number].decode(self.values["encoding"], "replace").rstrip(" ") + "\r"
        self.number, self.line, self.column, self.mode = self.number + 1, line, 0, _NEW_LINE
        return True

    def _span(self, start: int, end: int) -> Span:
        line, shift = self.number + self.origin[0], self.origin[1] + 1
        return Span(self.path, line, start + shift, line, end + shift)

    def _character(self, start: int) -> tuple[str, int]:
        """`^^M` and `^^0d` are one character."""
        if self.line[start] == "^" and (found := _CARETS.match(self.line, start)):
            return chr(int(found[1], 16) if found[1] else ord(found[2]) ^ 64), found.end()
        return self.line[start], start + 1

    def token(self) -> TexToken | None:
        categories = self.values["categories"]
        while self.column < len(self.line) or self._next_line():
            start, mode = self.column, self.mode
            text, self.column = self.line[start], start + 1
            if text == "^":
                text, self.column = self._character(start)
            category = categories.table.get(text, t.OTHER)
            if category == t.COMMAND:
                text = self._name(categories)
            elif category == t.SPACE:
                if mode != _MIDDLE:
                    continue
                text, self.mode = " ", _SKIPPING
            elif category == t.END_OF_LINE:
                self.column = len(self.line)
                if mode == _SKIPPING:
                    continue
                text, category = (" ", t.SPACE) if mode == _MIDDLE else (r"\par", t.COMMAND)
                return TexToken(text, category, self._span(start, start))
            elif category == t.COMMENT:
                self.column = len(self.line)
                if found := _DIRECTIVE.match(self.line, start):
                    return TexToken(found[1], t.DIRECTIVE, self._span(*found.span(1)))
                continue
            elif category in (t.IGNORED, t.INVALID):
                continue
            else:
                category, self.mode = t.COMMAND if category == t.ACTIVE else category, _MIDDLE
            return TexToken(text, category, self._span(start, self.column))
        return None

    def _name(self, categories: t.Categories) -> str:
        if word := categories.letters.match(self.line, self.column):
            self.column, self.mode = word.end(), _SKIPPING
            return "\\" + word[0]
        if self.column >= len(self.line):
            return "\\ "
        at_the_end = self.column == len(self.line) - 1
        name, self.column = self._character(self.column)
        blank = at_the_end or categories.table.get(name) == t.SPACE
        self.mode = _SKIPPING if blank else _MIDDLE
        return "\\ " if blank else "\\" + name

    def prose(self) -> str:
        """A run of ordinary characters at once, since most of a document is one."""
        found = self.values["categories"].prose.match(self.line, self.column)
        if not found or found[0].isspace():
            return ""
        self.column, self.mode = found.end(), _SKIPPING if found[0][-1].isspace() else _MIDDLE
        run: str = found[0]
        return run

    def span_of_last(self, text: str) -> Span:
        return self._span(self.column - len(text), self.column)

    def skip_raw(self, pattern: re.Pattern[str]) -> str | None:
        """Passes over what matches here, on this line, whatever its categories."""
        if found := pattern.match(self.line, self.column):
            self.column, self.mode = found.end(), _MIDDLE
        return found[0] if found else None

    def skip_raw_to(self, pattern: re.Pattern[str]) -> bool:
        """Passes over all that comes before the next match."""
        while not (found := pattern.search(self.line, self.column)):
            self.column = len(self.line)
            if not self._next_line():
                return False
        self.column, self.mode = found.start(), _MIDDLE
        return True
