"""Digests of parts of a document that stay the same when lines are added above them or between them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, NamedTuple

from derive.checking.store.versions import digest_of
from derive.language.latex.tokens import Token, Tokens
from derive.papers.text.facts import Fact
from derive.papers.text.structure import Region, Sentence
from derive.source import InputError, Span

NOT_PRINTED = {"printed": False}  # for a field that is no part of the fingerprint

# Only `Reach` looks at these. With them, each part would lead to the whole document.
_LEFT_OUT: dict[type, tuple[str, ...]] = {
    Fact: ("position",),
    Region: ("sentences",),
    Sentence: ("formulas", "events"),
}


class Lines(NamedTuple):
    path: str
    first: int
    last: int


class Fingerprint(NamedTuple):
    digest: str
    lines: list[Lines]  # where its parts stand now, in an order that the digest determines
    facts: list[Fact]  # all that it holds


@cache
def _fields(kind: type) -> tuple[str, ...]:
    printed = (each.name for each in fields(kind) if each.metadata != NOT_PRINTED)
    return tuple(name for name in printed if name not in _LEFT_OUT.get(kind, ()))


class Fingerprints:
    """Looks at each object once, so none may change after it has been part of one."""

    def __init__(self) -> None:
        # By identity. The object is kept, so that no other takes that.
        self._outlines: dict[int, tuple[object, str, list[Any]]] = {}
        self._tokens: dict[int, tuple[Tokens, str, Lines]] = {}

    def of(self, whole: object) -> Fingerprint:
        """Parts are numbered as they are met, so that it shows which of them are one and the same."""
        parts, numbers, pattern = [whole], {id(whole): 0}, []
        lines: dict[Lines, int] = {}
        for part in parts:
            _, digest, inner = self._outlines.get(id(part)) or self._outline(part)
            pattern.append(digest)
            for each in inner:
                if type(each) is Lines:
                    pattern.append(str(lines.setdefault(each, len(lines))))
                    continue
                if id(each) not in numbers:
                    numbers[id(each)] = len(parts)
                    parts.append(each)
                pattern.append(str(numbers[id(each)]))
        return Fingerprint(digest_of(" ".join(pattern)), [*lines], [p for p in parts if type(p) is Fact])

    def of_tokens(self, tokens: Tokens) -> str:
        """Wherever they start."""
        return self._token_entry(tokens)[1] if tokens else ""

    def _token_entry(self, tokens: Tokens) -> tuple[Tokens, str, Lines]:
        if id(tokens) not in self._tokens:
            start, rows = tokens[0].span, []
            for token in tokens:
                at = token.span
                shift = start.column if at.line == at.end_line == start.line else 0
                rows.append(
                    f"{token.text}\0{token.kind}{token.font}{token.gap} {at.path != start.path and at} "
                    f"{at.line - start.line} {at.end_line - at.line} "
                    f"{at.column - shift} {at.end_column - shift}"
                )
            own = [token.span for token in tokens if token.span.path == start.path]
            lines = Lines(start.path, min([at.line for at in own]), max([at.end_line for at in own]))
            self._tokens[id(tokens)] = tokens, digest_of("\n".join(rows)), lines
        return self._tokens[id(tokens)]

    def _outline(self, part: Any) -> tuple[object, str, list[Any]]:
        inner: list[Any] = []
        kind: Any = type(part)
        plain = [self._plain(getattr(part, name), inner) for name in _fields(kind)]
        digest = digest_of(kind.__name__, plain, isinstance(part, Sentence) and part.quote())
        self._outlines[id(part)] = part, digest, inner
        return self._outlines[id(part)]

    def _plain(self, value: Any, inner: list[Any]) -> object:
        """Its places and the objects in it go to `inner`."""
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, tuple | list):
            if value and isinstance(value[0], Token):
                _, digest, lines = self._token_entry(value)
                inner.append(lines)
                return digest, lines.path, value[0].span.column
            return [self._plain(each, inner) for each in value]
        if isinstance(value, frozenset | set):
            return sorted(value)
        if isinstance(value, Span):
            inner.append(Lines(value.path, value.line, value.end_line))
            return value.path, value.column, value.end_line - value.line, value.end_column
        if isinstance(value, Mapping):
            return self._plain(list(value.items()), inner)
        if isinstance(value, InputError):
            return self._plain((value.message, value.advice, value.span), inner)
        if not is_dataclass(value):
            raise TypeError(f"{type(value).__name__} has no fingerprint")
        inner.append(value)
        return ...
