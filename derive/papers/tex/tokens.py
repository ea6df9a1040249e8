"""TeX's tokens and category codes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from string import ascii_letters
from typing import NamedTuple

from derive.source import NOWHERE, Span

# As in TeX. A token of the category COMMAND is a control sequence or an active character.
COMMAND, OPEN, CLOSE, SHIFT, TAB, END_OF_LINE, PARAMETER, SUPERSCRIPT = range(8)
SUBSCRIPT, IGNORED, SPACE, LETTER, OTHER, ACTIVE, COMMENT, INVALID = range(8, 16)
UNEXPANDED = 16  # a command after `\noexpand`
ARGUMENT = 17  # `#1` in the body of a macro
DIRECTIVE = 18  # a `% derive:` comment. It travels as a token, so that it is dropped with the text round it.


class TexToken(NamedTuple):
    text: str  # with the backslash of a control sequence
    category: int
    span: Span = NOWHERE

    def spelled(self, text: str) -> TexToken:
        return self if text == self.text else self._replace(text=text)


class Categories:
    """The category of each character. Characters that are not listed are OTHER."""

    def __init__(self, table: Mapping[str, int]) -> None:
        self.table = table

    def changed(self, characters: str, category: int) -> Categories:
        return Categories({**self.table, **dict.fromkeys(characters, category)})

    def _characters(self, wanted: Iterable[int]) -> str:
        return "".join(re.escape(character) for character, code in self.table.items() if code in wanted)

    @cached_property
    def letters(self) -> re.Pattern[str]:
        return re.compile(f"[{self._characters({LETTER}) or 'a'}]+")

    @cached_property
    def prose(self) -> re.Pattern[str]:
        return re.compile(f"[^\r{self._characters(set(range(16)) - {SPACE, LETTER, OTHER})}]+")


def latex_categories() -> Categories:
    special = {"\\": COMMAND, "{": OPEN, "}": CLOSE, "$": SHIFT, "&": TAB, "\r": END_OF_LINE, "#": PARAMETER}
    special |= {"^": SUPERSCRIPT, "_": SUBSCRIPT, "~": ACTIVE, "%": COMMENT}
    blank = dict.fromkeys(" \t\f\N{NO-BREAK SPACE}", SPACE) | dict.fromkeys("\0\x1a\ufeff", IGNORED)
    return Categories(special | blank | dict.fromkeys(ascii_letters, LETTER))


def command(name: str, span: Span) -> TexToken:
    return TexToken(name, COMMAND, span)


def characters(text: str, span: Span) -> list[TexToken]:
    """What `\\string` and `\\number` give."""
    return [TexToken(character, SPACE if character == " " else OTHER, span) for character in text]


def braced(tokens: Iterable[TexToken], span: Span) -> list[TexToken]:
    return [TexToken("{", OPEN, span), *tokens, TexToken("}", CLOSE, span)]


def text_of(tokens: Iterable[TexToken]) -> str:
    return "".join(token.text for token in tokens if token.category != DIRECTIVE)


def is_character(token: TexToken | None, text: str) -> bool:
    return token is not None and token.text == text and token.category in (LETTER, OTHER)


def reaching(first: Span, last: Span) -> Span:
    """From the start of one place to the end of another, if that lies further on in the same file."""
    if last.path != first.path or (last.end_line, last.end_column) <= (first.end_line, first.end_column):
        return first
    return Span(first.path, first.line, first.column, last.end_line, last.end_column)
