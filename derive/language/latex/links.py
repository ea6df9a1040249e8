"""The links of a display: one for each relation that it writes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from derive.language.binding import binds, ungrouped
from derive.language.formulas import Binary, Call, Comparison, Formula, Name
from derive.language.latex.grammar.logic import Logic
from derive.language.latex.grammar.reader import Declares, Inexact, Unread
from derive.language.latex.guesses import Guess
from derive.language.latex.naming.names import not_a_family
from derive.language.latex.operators.ranges import conjuncts
from derive.language.latex.tokens import DEFINING, INEXACT, Token, Tokens, find, span_of, spelled
from derive.language.latex.typography.layout import Statement, statements
from derive.language.latex.typography.macros import expand
from derive.language.latex.typography.notes import Note
from derive.language.latex.typography.patterns import Notions
from derive.language.latex.typography.spelling import normalize
from derive.language.latex.typography.transposes import with_transposes
from derive.language.latex.typography.vocabulary import PHRASES, SET_FONTS
from derive.language.walk import depth, descendants
from derive.limits import MAX_FORMULA_DEPTH
from derive.source import InputError, Span

Role = Literal["claim", "definition", "condition", "declaration", "expression", "approximation", "unread"]

_DEDUCING = frozenset(f"prose {words}" for words, symbol in PHRASES.items() if symbol == ",")


@dataclass(frozen=True)
class Link:
    span: Span
    role: Role
    formula: Formula | None = None
    error: InputError | None = None
    chain: int = 0  # the links of one chain share it
    relation: str = ""  # `where` or `since` for a condition
    guesses: tuple[Guess, ...] = ()
    cites: tuple[str, ...] = ()  # the labels that its reason refers to
    subscript: str = ""  # the `E_S` that is read as the plain `E`


def statements_in(tokens: Tokens, notions: Notions) -> list[Statement]:
    return statements(with_transposes(normalize(expand(tokens))), notions.phrases)


def read_statement(reader: Logic, statement: Statement) -> Formula:
    """A reader that may not choose refuses every note that is not known to be harmless."""
    span = span_of(statement.tokens)
    for note in statement.notes:
        is_tolerated = reader.lenient or (note.is_a_tag and reader.scope.names)
        if refusal := note.error or (note.guess.refusal if note.guess and not is_tolerated else None):
            inexact = reader.lenient and find(statement.tokens, INEXACT)
            raise Inexact(refusal.message, refusal.span) if inexact else refusal
    if spelled(statement.tokens) == r"\dots":
        raise Inexact("dots stand for rows that are left out", span)
    if statement.kind == "problem":
        raise Declares("this states a problem, not a relation", span)
    if statement.kind == "unread":
        raise InputError("cannot read the relation among these words", span, "give it a row of its own")
    try:
        formula = reader.statement(statement.tokens)
    except RecursionError:
        raise InputError("the formula nests too deeply", span) from None
    if depth(formula) > MAX_FORMULA_DEPTH:
        raise InputError(f"the formula is more than {MAX_FORMULA_DEPTH} operations deep", formula.span)
    bound = {name for node in descendants(formula) for name in binds(node)} if reader.labels else ()
    for letter, name in reader.labels:
        if letter in bound:  # `a_i` was read as one name, but varies with `i`
            raise not_a_family(name.name.rpartition("_")[0] or name.name, name.span)
    for mark in {token.font for token in statement.tokens if token.symbol == r"\top"} - {""}:
        reader.assume(f"a raised `{mark}` marks a transpose", span, r"write `^\top`")
    if len(reader.logarithms) > 1:
        reader.assume("`log` is the natural logarithm, like `ln`", span, "write one of them, or give a base")
    if "" in reader.norms and len(reader.norms) > 1 and reader.scope.names:
        reader.assume("the norm without a subscript is the Euclidean one", span)
    for sign in _written_in_two_ways(statement.tokens) if reader.scope.names else ():
        reader.assume(f"`{sign}` means the same in each of its fonts", span)
    if len(reader.identities) > 1:
        reader.assume("the identity matrices have one size", span)
    if any(token.font in _DEDUCING for token in statement.tokens) and not reader.lenient:
        reader.doubt("what it deduces from may be meant as a hypothesis")
    return formula


def _written_in_two_ways(tokens: Tokens) -> list[str]:
    """`f^*` beside `f^\\star`, and `\\mathbb{P}(X \\in A)` beside `P(A)`."""
    fonts: dict[str, set[str]] = {"*": set(), "P": set(), "E": set()}
    for token, following in pairwise([*tokens, Token("")]):
        if token.symbol == "*":
            fonts["*"].add("star" * (token.font == "star"))
        elif token.text in fonts and following.symbol in ("(", "[") and token.font not in SET_FONTS:
            fonts[token.text].add(token.font)
    return [sign for sign, found in fonts.items() if len(found) > 1]


def failed(error: InputError, span: Span, chain: int = 0) -> Link:
    if isinstance(error, Inexact | Declares):
        return Link(span, "approximation" if isinstance(error, Inexact) else "declaration", chain=chain)
    return Link(span, "unread", error=error, chain=chain)


def links_of(reader: Logic, statement: Statement, first_chain: int) -> list[Link]:
    try:
        formula = read_statement(reader, statement)
    except InputError as error:
        return [failed(error, span_of(statement.tokens), first_chain)]
    links: list[Link] = []
    for chain, part in enumerate(_parts(formula), first_chain):
        for piece, relation in _cut(part):
            inside = {id(node): node for node in descendants(piece)}
            span = piece.span if piece.span.line else span_of(statement.tokens)
            if unread := [node.error for node in inside.values() if isinstance(node, Unread)]:
                links.append(failed(max(unread, key=lambda error: isinstance(error, Inexact)), span, chain))
                continue
            # A side that was rebuilt is not found by its identity, so its guesses count for all links.
            elsewhere = {id(node) for node in descendants(formula)} - inside.keys()
            own = [guess for side, guesses in reader.sides if id(side) not in elsewhere for guess in guesses]
            role = _role(reader, statement, piece, relation)
            guesses = (*reader.guesses, *own)
            links.append(Link(span, role, piece, None, chain, statement.kind or relation, guesses))
    return _with_notes(links, statement.notes)


def _role(reader: Logic, statement: Statement, formula: Formula, relation: str) -> Role:
    if relation in DEFINING:
        return "definition"
    built_in = (
        isinstance(formula, Call) and not reader.scope.entry(formula) and not reader.scope.is_number(formula)
    )
    if reader.scope.shape(formula) != "truth" and not built_in:
        return "expression"
    if statement.kind:
        return "condition"
    return "declaration" if _gives_a_sort(formula) else "claim"


def _gives_a_sort(formula: Formula) -> bool:
    """`x \\in \\mathbb{R}^m` holds by the sort that it gives to `x`."""
    match ungrouped(formula):
        case Call(Name("all"), (body,)) | Binary("implies", _, body):
            return _gives_a_sort(body)
        case Binary("in", _, Name("real" | "vector" | "matrix")):
            return True
    return False


def _parts(formula: Formula) -> list[Formula]:
    """The conjuncts, also from under `for all` and `if`."""
    match formula:
        case Binary("and"):
            return [part for conjunct in conjuncts(formula) for part in _parts(conjunct)]
        case Call(Name("all"), (body,)):
            return [replace(formula, arguments=(part,)) for part in _parts(body)]
        case Binary("implies", _, conclusion):
            return [replace(formula, right=part) for part in _parts(conclusion)]
    return [formula]


def _cut(formula: Formula) -> Iterator[tuple[Formula, str]]:
    """Each link of a chain, placed at its right side, with its relation."""
    match ungrouped(formula):
        case Comparison(operands, relations):
            for left, relation, right in zip(operands, relations, operands[1:], strict=False):
                sides = (right, left) if relation == "=:" else (left, right)
                is_one_row = len(relations) == 1 and 0 < formula.span.line == right.span.line
                span = formula.span if is_one_row else right.span
                yield Comparison(sides, ("=" if relation in DEFINING else relation,), span=span), relation
        case Call(Name("all"), (body,)) as quantified:
            for link, relation in _cut(body):
                yield replace(quantified, arguments=(link,), span=link.span), relation
        case Binary("implies", _, conclusion) as implication:
            for link, relation in _cut(conclusion):
                yield replace(implication, right=link, span=link.span), relation
        case _:
            yield formula, ""


def _with_notes(links: list[Link], notes: list[Note]) -> list[Link]:
    """A reason belongs to the link beside it. Other words may bear on the whole statement."""
    for note in notes:
        place = note.span.line, note.span.column
        before = sum((link.span.line, link.span.column) < place for link in links)
        own = min(before, len(links) - 1) if note.leads else max(before - 1, 0)
        for position, link in enumerate(links):
            applies = note.guess and (position == own or note.covers_all)
            guesses = (*link.guesses, note.guess) if applies and note.guess else link.guesses
            links[position] = replace(
                link, guesses=guesses, cites=link.cites + note.cites * (position == own)
            )
    return links
