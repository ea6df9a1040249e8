"""The position in the tokens, and what the parts of the grammar ask of each other."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from derive.language.formulas import Binary, Call, Clause, Formula, Index, Name, Node
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.guesses import Ambiguous, Guess, ambiguous
from derive.language.latex.sorts.symbols import FUNCTION_LETTERS
from derive.language.latex.tokens import Token, Tokens, argument_at, closing, covering, find, span_of, split
from derive.language.latex.typography.patterns import Match
from derive.language.latex.typography.vocabulary import ACCENTS, GRADED, OF_FUNCTIONS, READ_BY_SORT
from derive.source import InputError, Span

MAX_NESTING = 40
_WORK_PER_TOKEN = 100  # tokens looked at; a few constructs read their parts twice

_T = TypeVar("_T")
_N = TypeVar("_N", bound=Node)

_WITH_ARGUMENTS = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1, **dict.fromkeys(ACCENTS, 1)}
_UNSUPPORTED = {
    r"\dots": "write the terms as a sum, a product or a range",
    "=d": "equality in law is not a relation of the language",
    r"\approx": "only = != < <= > >= can be checked",
    r"\lesssim": "write the constant out",
    r"\pm": "write the two cases apart",
    r"\to": r"write a limit with `\lim`",
    ":": "state a definition as a hypothesis with `=`",
}


class Inexact(InputError):
    """What is written gives no value, or no exact relation."""


class Declares(InputError):
    """What is written only says what kind of thing a symbol is."""


@dataclass(frozen=True)
class Unread(Formula):
    """Stands for a side or a relation that could not be read, so that the rest of its chain can be."""

    error: InputError = field(compare=False)


@dataclass(frozen=True)
class Dotted(Binary):
    """In the first reading, a product with `\\cdot`, which may be one of two vectors."""


@dataclass(frozen=True)
class Factor:
    """One factor of a term, and what joins it to the one before: `/`, `\\cdot`, `\\times` or nothing."""

    formula: Formula
    join: str = ""
    transposed: bool = False
    start: int = 0  # where its join is, or else its first token


def call(name: str, *arguments: Formula, clauses: tuple[Clause, ...] = ()) -> Call:
    return Call(Name(name), arguments, clauses)


def joined(operator: str, left: Formula, right: Formula) -> Formula:
    return Binary(operator, left, right, span=covering(left.span, right.span))


class Reader(ABC):
    def __init__(
        self, scope: Scope, whole: Tokens, spellings: dict[object, str], lenient: bool = False
    ) -> None:
        self.scope = scope
        self.spellings = spellings  # how each name was written
        self.lenient = (
            lenient  # it may choose between two readings, and go on after a side that it cannot read
        )
        self.assumed = False  # the formula is a hypothesis
        self.guesses: list[Guess] = []
        self.sides: list[
            tuple[Formula, list[Guess]]
        ] = []  # the guesses that concern one side of a chain only
        self.whole = whole
        self.norms: set[str] = set()  # the subscripts of the norms of vectors
        self.identities: set[Formula] = set()  # the sizes that inferred identity matrices show
        self.logarithms: set[str] = set()  # which of `log` and `ln` stand without a base
        self.evidence: list[Formula] = []  # formulas that only show how symbols are used
        self.events = 0  # how many `P` and indicators are open
        self.is_among_events = False  # the innermost of them holds no relation
        self.means = 0  # how many `E`, `P` and their kin are open
        self.level = 0  # how many `within` are open
        self.tokens: Tokens = ()
        self.position = 0
        self.end = Token("", span_of(whole))  # stands after the last token
        self.depth = 0
        self.work_left = min(200_000, 5000 + _WORK_PER_TOKEN * len(whole))
        self.open_bar = ""  # the `|` or `\|` that the next one closes
        self.integrals = 0  # how many wait for their differential
        self.labels: list[tuple[str, Name]] = []  # letters read as part of a name, as in `a_n`
        self.unbracketed: dict[int, Formula] = {}  # by id: operators whose body has no closing bracket

    @abstractmethod
    def statement(self, tokens: Tokens) -> Formula:
        """All the tokens as one formula, in which commas mean `and`."""

    @abstractmethod
    def expression(self) -> Formula:
        """A sum of terms."""

    @abstractmethod
    def factors(self) -> list[Factor]:
        """Up to the next `+`, `-` or relation."""

    @abstractmethod
    def factor(self) -> Factor: ...

    @abstractmethod
    def at_factor(self) -> bool: ...

    @abstractmethod
    def product(self, factors: list[Factor]) -> Formula: ...

    def choose(self, chosen: str, other: str, span: Span, advice: str = "add brackets") -> None:
        """Takes the first of two readings that the author could have told apart."""
        if not self.lenient:
            raise ambiguous(chosen, other, span, advice)
        self.guesses.append(Guess("choice", f"at {span.place}, column {span.column}, {chosen}"))

    def assume(self, text: str, span: Span, advice: str = "") -> None:
        """Settles what use leaves open."""
        if self.scope.names is None:
            raise ambiguous(text, "not", span, advice)
        self.guesses.append(Guess("condition", text))

    def doubt(self, text: str) -> None:
        self.guesses.append(Guess("doubt", text))

    def excuse(self, text: str) -> None:
        self.guesses.append(Guess("excuse", text))

    def gap(self, text: str) -> None:
        self.guesses.append(Guess("gap", text))

    def attempt(self, parse: Callable[[], _T]) -> _T | None:
        """None, with nothing taken, if what comes next cannot be read so but may be unknown notation."""
        before = self.tokens, self.position, self.open_bar, self.integrals
        count = len(self.guesses)
        try:
            return parse()
        except InputError as error:
            final = isinstance(error, Inexact) or (isinstance(error, Ambiguous) and not self.lenient)
            if self.scope.names is None or final or self.work_left < 0:
                raise
            self.tokens, self.position, self.open_bar, self.integrals = before
            del self.guesses[count:]
            return None

    def notion(self, match: Match | None, is_a_phrase: bool = False) -> Formula | None:
        """Undeclared symbols are numbers to a look, so on them the look of any other notion stays unknown."""
        if match is None or (self.scope.names and match.word in READ_BY_SORT and not is_a_phrase):
            return None
        letters = [
            token for argument in match.arguments for token in argument if token.kind in ("letter", "word")
        ]
        undeclared = (
            self.scope.names and letters and not any(token.text in self.scope.declared for token in letters)
        )
        if undeclared and match.word not in self.scope.notions.of_numbers and not is_a_phrase:
            self.doubt(f"nothing is known of what would be `{match.word}` if its arguments were declared")
            return None
        arguments = tuple(self.statement(argument) for argument in match.arguments)
        return self.said(match.word, *arguments) if arguments else Name(match.word)

    def said(self, word: str, *arguments: Formula) -> Formula:
        """A notion of these arguments. A letter that is said to be convex or smooth names a function."""
        names = self.scope.names
        if names and word in OF_FUNCTIONS and (entry := self.scope.entry(arguments[0])):
            if entry.symbol.look.stem in FUNCTION_LETTERS or word in GRADED.values():
                names.record("called", entry.symbol)
                names.record("described", entry.symbol)
            if not names.surveying:
                arguments = (names.function_for(arguments[0]), *arguments[1:])
        if names and word.endswith("martingale"):  # `M` and `M_n` both name the whole process
            families = (
                part.base if isinstance(part, Index) else names.family_for(part) for part in arguments
            )
            arguments = tuple(families)
        return call(word, *arguments)

    def mark(self) -> tuple[Tokens, int]:
        return self.tokens, self.position

    def taken(self, mark: tuple[Tokens, int]) -> Tokens:
        """The tokens since the mark, as they were then."""
        tokens, start = mark
        return tokens[start : len(tokens) - max(0, len(self.tokens) - self.position)]

    def peek(self, ahead: int = 0) -> Token:
        position = self.position + ahead
        return self.tokens[position] if position < len(self.tokens) else self.end

    def at(self, *symbols: str) -> bool:
        return self.peek().symbol in symbols

    def take(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def accept(self, *symbols: str) -> bool:
        found = self.at(*symbols)
        self.position += found
        return found

    def splice(self, start: int, end: int, tokens: Tokens) -> None:
        """Puts the tokens in place of those from `start` to `end`, and goes back to read them."""
        self.tokens, self.position = [*self.tokens[:start], *tokens, *self.tokens[end:]], start

    def unexpected(self, wanted: str = "") -> InputError:
        token = self.peek()
        if token is self.end:
            return InputError(f"{wanted or 'something'} is missing here", token.span)
        expected = f": expected {wanted}" if wanted and token.text not in _UNSUPPORTED else ""
        return InputError(
            f"cannot read `{token.shown}` here{expected}", token.span, _UNSUPPORTED.get(token.text, "")
        )

    def since(self, start: Token) -> Span:
        return covering(start.span, self.tokens[min(self.position, len(self.tokens)) - 1].span)

    def placed(self, node: _N, start: Token) -> _N:
        return replace(node, span=self.since(start))

    def argument(self) -> Tokens:
        """As in TeX: a group in braces, or one token."""
        start = self.position
        if self.peek() is self.end:
            raise self.unexpected("an argument")
        tokens, self.position = argument_at(self.tokens, start)
        for _ in range(_WITH_ARGUMENTS.get(self.tokens[start].symbol, 0)):
            self.position = argument_at(self.tokens, self.position)[1]
            tokens = self.tokens[start : self.position]
        return tokens

    def script(self) -> Tokens:
        """The argument of the `^` or `_` that comes next."""
        mark = self.take()
        unbraced_digit = self.peek().kind == "digit"
        tokens = self.argument()
        if unbraced_digit and self.peek().kind == "digit" and not self.peek().gap:
            first, second = tokens[0].text, self.peek().text
            readings = f"`{mark.text}{{{first}{second}}}`", f"`{mark.text}{{{first}}}` times {second}"
            raise ambiguous(*readings, covering(mark.span, self.peek().span), "add braces")
        return tokens

    def scripts(self) -> tuple[Tokens | None, Tokens | None]:
        """The subscript and the superscript that come next, in either order."""
        found: dict[str, Tokens] = {}
        while self.at("_", "^") and (mark := self.peek().text) not in found:
            found[mark] = self.script()
        return found.get("_"), found.get("^")

    def bracketed(self) -> Tokens:
        """What the bracket that comes next holds. Its closer must be the matching one."""
        start = self.position
        end = closing(self.tokens, start)
        opener, closer = self.tokens[start].text, self.tokens[end].text
        matching = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", r"\begin": r"\end"}
        if closer != matching.get(opener, opener.replace("\\l", "\\r", 1)):
            raise InputError(f"`{opener}` is closed by `{closer}`", self.tokens[end].span)
        self.position = end + 1
        return self.tokens[start + 1 : end]

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self.depth >= MAX_NESTING:
            raise InputError(f"the formula nests more than {MAX_NESTING} deep", self.peek().span)
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1

    def within(self, tokens: Tokens, parse: Callable[[], _T]) -> _T:
        """Reads exactly these tokens, then goes on where it was."""
        self.work_left -= len(tokens) + 20
        if self.work_left < 0:
            raise InputError("the formula is too intricate to read", span_of(tokens))
        outer = self.tokens, self.position, self.end, self.open_bar, self.integrals
        self.end = Token(
            "", tokens[-1].span if tokens else span_of(self.tokens) if self.tokens else self.end.span
        )
        self.tokens, self.position, self.open_bar, self.integrals = tokens, 0, "", 0
        self.level += 1
        try:
            result = parse()
            if self.position < len(self.tokens):
                raise self.unexpected()
        finally:
            self.tokens, self.position, self.end, self.open_bar, self.integrals = outer
            self.level -= 1
        return result

    def value(self, tokens: Tokens) -> Formula:
        """All the tokens as one formula without a comma."""
        first, *others = self.values(tokens)
        if others:
            raise InputError(
                "a comma is not expected here",
                span_of(tokens),
                "a name takes arguments only if it is declared a function, as in `f: real, real -> real`",
            )
        return first

    def values(self, tokens: Tokens) -> tuple[Formula, ...]:
        if semicolons := find(tokens, {";"}):
            raise InputError("cannot read `;` here", tokens[semicolons[0]].span)
        return tuple(self.statement(part) for part in split(tokens, {","}))
