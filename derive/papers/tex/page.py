"""What a document prints, in order: prose, formulas, and the bounds of its parts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

from derive.language.latex.tokens import Kind, Token, Tokens
from derive.papers.tex import tokens as t
from derive.papers.tex.tokens import TexToken
from derive.source import InputError, Span

T = TypeVar("T")


@dataclass
class Words:
    text: str
    span: Span


class Finished(list[Token]):
    """The tokens of a whole formula. They no longer change, so what is found of them can be kept."""

    def __init__(self, tokens: Tokens = ()) -> None:
        super().__init__(tokens)
        self.found: dict[str, Any] = {}


def once_for_each_formula(look: Callable[[Tokens], T]) -> Callable[[Tokens], T]:
    name = look.__qualname__

    @wraps(look)
    def remembering(tokens: Tokens) -> T:
        found = tokens.found if type(tokens) is Finished else {}
        if name not in found:
            found[name] = look(tokens)
        value: T = found[name]
        return value

    return remembering


@dataclass(eq=False)
class Maths:
    """A formula with its macros expanded. A display stands in `\\[ \\]` or an amsmath environment."""

    tokens: Tokens
    span: Span
    is_display: bool
    fault: InputError | None = None  # why its tokens, or that it is printed, cannot be relied on
    labels: list[tuple[str, int]] = field(default_factory=list)  # each with the number of tokens before it


@dataclass
class Mark:
    """The kinds: begin, end, heading, paragraph, item, label, reference, input and end of input."""

    kind: str
    name: str  # of the environment, the sectioning command, the label or the file
    span: Span
    title: str = ""  # what `\newtheorem` calls the environment, or the words of a heading


@dataclass
class Directive:
    """What follows `% derive:`, and the formula in it if that is LaTeX."""

    text: str
    span: Span
    formula: Maths | None = None


Item = Words | Maths | Mark | Directive | InputError


@dataclass
class OpenFormula:
    kind: str  # inline, display, or directive
    span: Span
    depth: int  # of the groups outside it
    mark: int  # of the doubts before it
    outer: OpenFormula | None
    tokens: list[Token] = field(default_factory=list)
    labels: list[tuple[str, int]] = field(default_factory=list)
    fault: InputError | None = None
    after_blank: bool = False

    def add(self, token: TexToken) -> None:
        text, category, span = token
        if category == t.SPACE:
            self.after_blank = True
            return
        previous = self.tokens[-1] if self.tokens else None
        if previous and previous.text[0] == "\\" and previous.text[-1].isalpha():
            # TeX drops the space after a name.
            self.after_blank |= (
                text.isalpha() if previous.span == span else previous.span.end_column != span.column
            )
        elif previous and text == "=" and previous.text in "<>" and not self.after_blank:
            self.tokens[-1] = Token(previous.text + "=", t.reaching(previous.span, span), gap=previous.gap)
            return
        kind: Kind = "symbol"
        if text.isascii() and text.isalnum():
            kind = "digit" if text.isdigit() else "letter"
        self.tokens.append(Token(text, span, kind, gap="blank" if self.after_blank else ""))
        self.after_blank = False


class Page:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self.formula: OpenFormula | None = None
        self._words: list[str] = []
        self._start: Span | None = None

    def write(self, text: str, span: Span) -> None:
        if self._start and (span.line != self._start.line or span.path != self._start.path):
            self.flush()
        self._start = self._start or span
        self._words.append(text)

    def flush(self) -> None:
        if self._start:
            self.items.append(Words("".join(self._words), self._start))
        self._words, self._start = [], None

    def add(self, item: Item) -> None:
        self.flush()
        self.items.append(item)

    def mark(self, kind: str, name: str, span: Span, title: str = "") -> None:
        if not self.formula:
            self.add(Mark(kind, name, span, title))

    def fault(self, error: InputError) -> None:
        if self.formula:
            self.formula.fault = self.formula.fault or error
        else:
            self.add(error)
