"""Faults as people read them: the cause, the place, the source line, and what to try."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from derive.checking.describing import REORDERING
from derive.checking.project.sources import read_text
from derive.report import Diagnostic
from derive.source import InputError, Span

_COLOURS = {"proved": 32, "refuted": 31, "error": 31}
_YELLOW = 33
_WIDEST_EXCERPT = 160
# A file must not steer the terminal.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160), *REORDERING], " ")


def printable(text: str) -> str:
    return text.translate(_CONTROLS)


def coloured(word: str, width: int = 0) -> str:
    padding = " " * (width - len(word))
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return word + padding
    return f"\x1b[1;{_COLOURS.get(word, _YELLOW)}m{word}\x1b[0m{padding}"


class Excerpts:
    """Quotes source lines. `typed` holds the texts that came from no file, by their spans' paths."""

    def __init__(self, typed: Mapping[str, str] | None = None) -> None:
        self._lines = {path: text.split("\n") for path, text in (typed or {}).items()}

    def describe(self, word: str, message: str, span: Span, notes: Iterable[str] = ()) -> str:
        margin = " " * len(str(span.line))
        lines = [f"{coloured(word)}: {printable(message)}"]
        if span.path:
            lines.append(f"{margin}--> {span.path}" + (f":{span.line}:{span.column}" if span.line else ""))
        if (source := self._line(span)) is not None:
            start = max(span.column - 1, 0)
            end = span.end_column - 1 if span.end_line == span.line else len(source)
            skipped = max(0, start - _WIDEST_EXCERPT // 2) if len(source) > _WIDEST_EXCERPT else 0
            shown = source[skipped : skipped + _WIDEST_EXCERPT]
            carets = "^" * max(1, min(end - skipped, len(shown)) - (start - skipped))
            lines += [f"{span.line} | {shown}", f"{margin} | {' ' * (start - skipped)}{carets}"]
        for note in notes:
            lines.append(f"{margin} = " + note.replace("\n", f"\n{margin}     "))
        return "\n".join(lines)

    def diagnostic(self, diagnostic: Diagnostic) -> str:
        advice = [f"help: {diagnostic.advice}"] if diagnostic.advice else []
        return self.describe(diagnostic.severity, diagnostic.message, diagnostic.span, advice)

    def _line(self, span: Span) -> str | None:
        if span.line and span.path not in self._lines:
            self._lines[span.path] = []
            with suppress(InputError):
                self._lines[span.path] = read_text(Path(span.path)).split("\n")
        lines = self._lines.get(span.path, [])
        return printable(lines[span.line - 1]).rstrip() if 0 < span.line <= len(lines) else None
