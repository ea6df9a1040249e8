"""Splits LaTeX into tokens, and finds brackets and separators in lists of them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final, Literal

from derive.limits import MAX_FORMULA_CHARACTERS
from derive.source import NOWHERE, InputError, Span

Kind = Literal["symbol", "letter", "digit", "word", "text", "note"]

OPENERS = frozenset(
    {"(", "[", "{", r"\{", r"\langle", r"\lvert", r"\lVert", r"\lfloor", r"\lceil", r"\begin"}
)
CLOSERS = frozenset({")", "]", "}", r"\}", r"\rangle", r"\rvert", r"\rVert", r"\rfloor", r"\rceil", r"\end"})
ORDERS = frozenset({"<", "<=", ">", ">="})
COMPARISONS = ORDERS | {"=", "!="}
DEFINING = frozenset({":=", "=:"})
INEXACT = frozenset({r"\approx", r"\lesssim", r"\gtrsim", r"\propto", r"\ll", r"\gg", r"\to", r"\leftarrow"})
UNKNOWN_RELATIONS = frozenset(
    {r"\subseteq", r"\subset", r"\supseteq", r"\supset", r"\preceq", r"\prec", r"\succeq", r"\succ", "=d"}
)
RELATIONS = COMPARISONS | DEFINING | INEXACT | UNKNOWN_RELATIONS | {r"\in", r"\notin", r"\sim", r"\perp"}
CONNECTIVES = frozenset({r"\land", r"\lor", r"\implies", r"\iff"})
OPERATORS = frozenset({"+", "-", "*", "/", r"\cdot", r"\cup", r"\cap", r"\setminus"})

_TOKEN = re.compile(r"(?P<blank>\s+|%[^\n]*\n?)|\\(?:[A-Za-z]+|.)|[<>]=|.", re.DOTALL)


@dataclass(slots=True, unsafe_hash=True)  # a frozen one takes four times as long to make
class Token:
    """A `word` is a named operator or a name set in a `font`; `text` is prose; a `note` is prose set apart.

    The font of a symbol says which of its spellings was used, where the grammar needs to know.
    """

    text: Final[str]
    span: Final[Span] = NOWHERE
    kind: Final[Kind] = "symbol"
    font: Final[str] = ""
    gap: Final[Literal["", "blank", "thin"]] = ""  # the space before it
    symbol: str = field(init=False, repr=False, compare=False)  # its text, if it is of that kind

    def __post_init__(self) -> None:
        self.symbol = self.text if self.kind == "symbol" else ""

    @property
    def shown(self) -> str:
        return f"\\text{{{self.text.strip()}}}" if self.kind == "text" else self.text


Tokens = Sequence[Token]


def tokenize(text: str, path: str = "", line: int = 1, column: int = 1) -> list[Token]:
    """`line` and `column` say where the text starts in its file."""
    if len(text) > MAX_FORMULA_CHARACTERS:
        message = f"a formula may have at most {MAX_FORMULA_CHARACTERS:,} characters"
        raise InputError(message, Span(path, line, column, line, column + 1))
    tokens = []
    after_blank = False
    for match in _TOKEN.finditer(text):
        piece = match[0]
        if not match["blank"]:
            kind: Kind = "symbol"
            if piece.isascii() and piece.isalnum():
                kind = "digit" if piece.isdigit() else "letter"
            span = Span(path, line, column, line, column + len(piece))
            name = "\\ " if piece[1:].isspace() else piece
            tokens.append(Token(name, span, kind, gap="blank" if after_blank else ""))
        after_blank = bool(match["blank"])
        if "\n" in piece:
            line, column = line + piece.count("\n"), len(piece) - piece.rindex("\n")
        else:
            column += len(piece)
    return tokens


def covering(first: Span, last: Span) -> Span:
    return Span(first.path, first.line, first.column, last.end_line, last.end_column)


def span_of(tokens: Tokens) -> Span:
    return covering(tokens[0].span, tokens[-1].span) if tokens else NOWHERE


def spelled(tokens: Tokens) -> str:
    return "".join(token.text for token in tokens)


def trimmed(tokens: Tokens, symbols: Collection[str]) -> list[Token]:
    """Without these symbols at the end."""
    end = len(tokens)
    while end and tokens[end - 1].symbol in symbols:
        end -= 1
    return list(tokens[:end])


def unbraced(tokens: Tokens) -> Tokens:
    while tokens and tokens[0].symbol == "{" and closing(tokens, 0) == len(tokens) - 1:
        tokens = tokens[1:-1]
    return tokens


def closing(tokens: Tokens, start: int) -> int:
    """Where the bracket at `start` closes. Any closer fits any bracket but a brace, as in `[0, 1)`."""
    openers, closers = ({"{"}, {"}"}) if tokens[start].symbol == "{" else (OPENERS, CLOSERS)
    depth = 0
    for position in range(start, len(tokens)):
        symbol = tokens[position].symbol
        depth += (symbol in openers) - (symbol in closers)
        if depth == 0:
            return position
    raise InputError(f"this `{tokens[start].text}` is never closed", tokens[start].span)


def argument_at(tokens: Tokens, position: int) -> tuple[Tokens, int]:
    """A command's argument, which is a group in braces or one token, and the position after it."""
    if position >= len(tokens) or tokens[position].symbol == "}":
        owner = tokens[min(position, len(tokens)) - 1]
        raise InputError(f"an argument is missing after `{owner.text}`", owner.span)
    if tokens[position].symbol != "{":
        return tokens[position : position + 1], position + 1
    end = closing(tokens, position)
    return tokens[position + 1 : end], end + 1


def outermost(tokens: Tokens) -> Iterator[int]:
    """The positions that lie in no bracket."""
    depth = 0
    for position, token in enumerate(tokens):
        depth += token.symbol in OPENERS
        if depth <= 0:
            yield position
        depth -= token.symbol in CLOSERS


def find(tokens: Tokens, symbols: Collection[str]) -> list[int]:
    """The positions of these symbols outside all brackets."""
    return [position for position in outermost(tokens) if tokens[position].symbol in symbols]


def split(tokens: Tokens, symbols: Collection[str]) -> list[Tokens]:
    cuts = [-1, *find(tokens, symbols), len(tokens)]
    return [tokens[start + 1 : end] for start, end in zip(cuts, cuts[1:], strict=False)]


def enclosed(tokens: Tokens) -> str:
    """The two brackets, if one pair holds all the tokens."""
    if tokens and tokens[0].symbol in OPENERS and closing(tokens, 0) == len(tokens) - 1:
        return tokens[0].text + tokens[-1].text
    return ""
