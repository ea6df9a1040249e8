"""What a display says under its braces, which may name a term or bound it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from derive.language.latex.tokens import Token, Tokens, argument_at
from derive.papers.text.symbols import letters_of, spelling
from derive.source import InputError

_BRACES = {r"\underbrace": "_", r"\overbrace": "^"}
_RELATIONS = frozenset(r"= < > <= >= \le \leq \ge \geq".split())
_NAMING = frozenset(r"= : \triangleq \eqqcolon \coloneqq \equiv".split())
# A small Latin letter by itself, or one of a few capitals, is often a count of terms, or a size.
_SYMBOL = re.compile(
    r"\(?(\\(?!text|mbox)[A-Za-z]+ ?)?"
    r"((?![DKMNT]$)[A-Z]+|[a-z](?=_)|\\(?!text|mbox)[A-Za-z]+)(_\w|_\{\w+\})?\)?"
)
_BINDING = re.compile(r"\\(sum|prod|i*nt|max|min|sup|inf|lim|arg\w*|big\w+|forall|exists|Pr)|E|P")


class Braced(NamedTuple):
    tokens: Tokens  # as a formula of its own
    name: Tokens  # none, if it is a bound


def said_under_braces(tokens: Tokens) -> Iterator[Braced]:
    """Under a sum or a mean, a term has no value of its own."""
    depth, is_bound = 0, False
    for place, token in enumerate(tokens):
        depth += (token.text in ("(", "[", "{", r"\{")) - (token.text in (")", "]", "}", r"\}"))
        is_bound &= bool(depth) or token.text not in _RELATIONS | {"+", "-"}
        is_bound |= bool(_BINDING.fullmatch(token.text))
        if token.text in _BRACES and not is_bound:
            with suppress(InputError):
                yield from _at(tokens, place)


def _at(tokens: Tokens, place: int) -> Iterator[Braced]:
    term, end = argument_at(tokens, place + 1)
    if spelling(tokens[end : end + 1]) != _BRACES[tokens[place].text] or "dots" in spelling(term):
        return
    label, _ = argument_at(tokens, end + 1)
    signs = next((at for at, token in enumerate(label) if token.text not in _NAMING), 0)
    if _SYMBOL.fullmatch(spelling(label[signs:]).strip()) and letters_of(label).isdisjoint(letters_of(term)):
        yield Braced([*label[signs:], Token("=", label[0].span), *term], label[signs:])
    elif label and label[0].text in _RELATIONS:
        yield Braced([*term, *label], ())
