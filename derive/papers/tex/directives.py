"""Cuts a `% derive:` comment into its commands, and finds the LaTeX in one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.papers.tex import tokens as t
from derive.papers.tex.tokens import TexToken

COMMANDS = ("let", "given", "confirm", "assume", "skip", "begin", "end", "reset")

_BEFORE_LATEX = re.compile(r"given\s+(?:\w+\s*:(?!=)\s*)?(?=.*[$\\])|let\s+(?=.*\$)")
_PIECE = re.compile(r"\\.|.")


def first_and_rest(comment: TexToken) -> tuple[TexToken, list[TexToken]]:
    """A `;` outside formulas and brackets ends a command. What follows may leave out the same word."""
    text, span = comment.text, comment.span
    command = next(iter(text.split()), "")
    cut = next(_semicolons(text), None) if command != "skip" else None
    if cut is None:
        return comment, []
    first, rest = text[:cut].rstrip(), text[cut + 1 :].lstrip()
    head = comment._replace(
        text=first, span=replace(span, end_column=span.end_column - len(text) + len(first))
    )
    if not rest:
        return head, []
    whole = rest if re.split(r"[\s;]", rest)[0] in COMMANDS else f"{command} {rest}"
    return head, [comment._replace(text=whole, span=replace(span, column=span.end_column - len(rest)))]


def _semicolons(text: str) -> Iterator[int]:
    depth, in_formula = 0, False
    for piece in _PIECE.finditer(text):
        in_formula ^= piece[0] == "$"
        if not in_formula:
            depth += (piece[0] in "([{") - (piece[0] in ")]}")
            yield from [piece.start()] * (piece[0] == ";" and depth <= 0)


def latex_in(comment: TexToken) -> str:
    found = _BEFORE_LATEX.match(comment.text)
    return comment.text[found.end() :] if found else ""


def with_dollars_printed(tokens: list[TexToken]) -> Iterator[TexToken]:
    """They set the words of a comment apart from its formulas, which are all expanded as one."""
    depth = 0
    for token in tokens:
        depth += (token.category == t.OPEN) - (token.category == t.CLOSE)
        yield token._replace(category=t.OTHER) if token.category == t.SHIFT and not depth else token
