"""What follows a factor: scripts, transposes, factorials, primes and updates."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from derive.language.binding import ungrouped
from derive.language.formulas import (
    Call,
    Formula,
    Function,
    Group,
    Index,
    Name,
    Number,
    Prime,
    Unary,
    Update,
)
from derive.language.latex.grammar import functions
from derive.language.latex.grammar.reader import Factor, Reader, call
from derive.language.latex.guesses import ambiguous
from derive.language.latex.naming import names
from derive.language.latex.naming.unknowns import unknown
from derive.language.latex.operators import (
    calculus,
    evaluation,
    probability,
)
from derive.language.latex.sorts.superscripts import counter_of, is_likely_no_power, may_be_no_power
from derive.language.latex.sorts.symbols import COUNTERS, Look, Symbol
from derive.language.latex.tokens import (
    RELATIONS,
    Token,
    Tokens,
    closing,
    enclosed,
    find,
    span_of,
    spelled,
    split,
    unbraced,
)
from derive.source import InputError

EVENT_LETTERS = frozenset("A B E F G Omega".split())


def read_suffixes(reader: Reader, formula: Formula, start: Token, mark: tuple[Tokens, int]) -> Factor:
    while True:
        if reader.at("_", "^"):
            before = reader.taken(mark)
            below, above = reader.scripts()
            if isinstance(formula, Group) and "+" in (spelled(below or ()), spelled(above or ())):
                if reader.scope.surveying and above and _is_a_gram_matrix(before):
                    above = None
                    reader.evidence.append(call("matrix norm", formula))
                elif reader.scope.shape(formula) == "number":
                    formula = reader.placed(call("max", formula.inner, Number("0")), start)
                    below, above = (None, above) if spelled(below or ()) == "+" else (below, None)
            elif spelled(below or ()) == "+" and before[0].symbol in (r"\lceil", r"\lfloor"):
                formula, below = reader.placed(call("max", formula, Number("0")), start), None
            if below and above and reader.scope.names and isinstance(formula, Group) and _is_an_end(below):
                return Factor(
                    _between_ends(reader, formula, below, above) or unknown(reader, reader.taken(mark))
                )
            if below is not None:
                formula = reader.placed(_subscripted(reader, formula, below, before), start)
            if above is None:
                continue
            if transposed := _transposed(reader, formula, above):
                return transposed
            power = reader.attempt(partial(_raised, reader, formula, above))
            formula = power or unknown(reader, reader.taken(mark))
            if reader.at("^"):
                raise ambiguous("a power of a power", "a tower", reader.peek().span, "add braces")
        elif reader.accept("!"):
            if reader.at("!"):
                raise ambiguous("a factorial of a factorial", "a double factorial", reader.peek().span)
            formula = call("factorial", ungrouped(formula))
        elif reader.at("[") and len(sides := _update_sides(reader)) == 2:
            reader.bracketed()
            formula = Update(formula, reader.value(sides[0]), reader.value(sides[1]))
        elif reader.at("(") and isinstance(ungrouped(formula), Function):
            formula = Call(formula, reader.values(reader.bracketed()))
        elif reader.at("'") and isinstance(ungrouped(formula), Function | Prime):
            reader.take()
            formula = Prime(formula)
            if reader.at("("):
                formula = Call(formula, reader.values(reader.bracketed()))
        elif reader.scope.names and reader.at(*probability.BRACKETS) and _holds_event(reader):  # a measure
            reader.bracketed()
            formula = unknown(reader, reader.taken(mark), "number")
        elif reader.scope.names and reader.accept("'"):
            formula = unknown(reader, reader.taken(mark))
        else:
            return Factor(formula)
        formula = replace(formula, span=reader.since(start))


def _is_an_end(below: Tokens) -> bool:
    """`[F(x)]_0^2` is a difference of two values, but `[Ax]_i^2` a square."""
    return not any(token.text in COUNTERS for token in below)


def _between_ends(reader: Reader, formula: Formula, below: Tokens, above: Tokens) -> Formula | None:
    """Without an integral nearby, `(x_t)_{t=1}^T` is a sequence."""
    if not any(token.symbol in calculus.INTEGRALS for token in reader.whole):
        return None
    return reader.attempt(partial(evaluation.between_ends, reader, formula, below, above))


def _is_a_gram_matrix(tokens: Tokens) -> bool:
    """`(X^\\top X)`, on which a raised plus is the pseudo-inverse and not the positive part."""
    letters = [token.text for token in tokens if token.kind in ("letter", "word") and token.text != "T"]
    half = letters[: len(letters) // 2]
    return bool(half) and half * 2 == letters and half[0].isupper() and not find(tokens[1:-1], {"+", "-"})


def _holds_event(reader: Reader) -> bool:
    return bool(find(reader.tokens[reader.position + 1 : closing(reader.tokens, reader.position)], RELATIONS))


def _subscripted(reader: Reader, formula: Formula, below: Tokens, before: Tokens) -> Formula:
    inner = ungrouped(formula)
    if reader.scope.names and not (isinstance(inner, Update) or reader.scope.declaration(inner)):
        return unknown(reader, [*before, Token("_", below[0].span if below else before[-1].span), *below])
    if not isinstance(formula, Group | Update | Call):
        raise InputError("cannot read this subscript", span_of(below))
    return Index(formula, names.read_indices(reader, below))


def _transposed(reader: Reader, formula: Formula, above: Tokens) -> Factor | None:
    """`^T` is a power on a number. On an undeclared symbol it shows a vector, if nothing else decides."""
    scope, above = reader.scope, unbraced(above)
    if spelled(above) in (r"-\top", "-T") and scope.shape(formula) == "matrix":
        return Factor(functions.power(reader, formula, Unary("-", Number("1"))), transposed=True)
    if spelled(above) not in (r"\top", "T") or isinstance(formula, Number):
        return None
    if above[0].kind != "letter":
        return Factor(formula, transposed=True)
    entry = scope.entry(ungrouped(formula))
    if scope.names is None:
        return Factor(formula, transposed=True) if scope.shape(formula) in ("vector", "matrix") else None
    horizon = scope.knows("T") or scope.names.sorts.has("written", Symbol(Look("T")))
    if scope.surveying:
        return Factor(call("transpose or power", formula))
    linear = scope.shape(formula) in ("vector", "matrix")
    if entry and scope.names.sorts.sure_shape(entry.symbol) is None and (horizon or not linear):
        reader.assume(f"`^T` is a {'transpose' if linear else 'power'}", span_of(above))
    return Factor(formula, transposed=True) if linear else None


def _raised(reader: Reader, formula: Formula, above: Tokens) -> Formula:
    scope = reader.scope
    if spelled(above) == r"\infty":
        raise InputError("cannot read an infinite power", span_of(above))
    if isinstance(formula, Name | Index) and len(above) == 3 and enclosed(above) == "()":
        raise ambiguous("a power", "an index", span_of(above), "drop the brackets, or declare a family")
    if spelled(above) in ("c", "C", r"\complement"):
        entry = scope.entry(formula)
        lettered = entry is not None and (
            entry.symbol.look.stem in EVENT_LETTERS or entry.symbol.look.font == "cal"
        )
        if scope.shape(formula) == "truth" or (scope.surveying and lettered):
            return Unary("not", formula)
    exponent = reader.value(above)
    base, letter = scope.entry(formula), scope.entry(counter_of(exponent) or Number("1"))
    if reader.lenient and scope.names and not scope.surveying and base and letter and letter.symbol.is_plain:
        if may_be_no_power(base.symbol, letter.symbol, scope.names.sorts):
            if is_likely_no_power(base.symbol, letter.symbol, scope.names.sorts):
                raise InputError("this superscript is a label or an index", span_of(above))
            reader.assume(f"the superscript of `{base.symbol.look.identifier}` is a power", span_of(above))
    return functions.power(reader, formula, exponent)


def _update_sides(reader: Reader) -> list[Tokens]:
    return split(
        reader.tokens[reader.position + 1 : closing(reader.tokens, reader.position)], {r"\leftarrow"}
    )
