"""Integrals over a set, against a measure or without ends.

Every sigma-finite measure is a law with a weight, so such an integral is read as a mean under an unknown law.
"""

from __future__ import annotations

from derive.language.formulas import Binary, Clause, Formula, Group, Moment, Name
from derive.language.latex.grammar.reader import Reader, call
from derive.language.latex.grammar.scope import mentions
from derive.language.latex.naming.names import read_plain_name
from derive.language.latex.naming.unknowns import applied, names_of, text_of, varying_letters
from derive.language.latex.operators.ranges import REAL, space_of
from derive.language.latex.sorts.symbols import FUNCTION_LETTERS, Entry, Look, Shape, Slot, Symbol
from derive.language.latex.tokens import Token, Tokens, outermost, span_of, spelled
from derive.source import InputError

_CURVES = frozenset({"C", "gamma", "Gamma", r"\partial"})  # along one, a differential has either sign
_MEASURES = frozenset("mu nu pi lambda rho P Q F G m".split())


def is_d(token: Token) -> bool:
    return token.text == "d" and token.kind in ("letter", "word")


def _differential(term: Tokens) -> tuple[int, Token] | None:
    """Where `dx`, `d\\mu(x)` or `\\mu(dx)` starts at the end of the term, and its variable."""
    if len(term) > 2 and is_d(term[-2]) and term[-1].text not in _MEASURES:
        return len(term) - 2, term[-1]
    if len(term) > 4 and term[-1].symbol == ")" and term[-4].symbol == "(" and is_d(term[-3]):
        return (len(term) - 5, term[-2]) if term[-5].text in _MEASURES and term[-5].kind != "symbol" else None
    starts = [place for place in outermost(term[:-1]) if is_d(term[place])]
    if starts and len(term) > 5 and (term[-3].symbol, term[-1].symbol) == ("(", ")"):
        measure = term[starts[-1] + 1 : -3]
        is_one_symbol = len(measure) == 1 or (measure[1:2] and measure[1].symbol == "_")
        return (starts[-1], term[-2]) if is_one_symbol and measure[0].text in _MEASURES else None
    return None


def read_weighted_mean(reader: Reader, scripts: Tokens, term: Tokens, has_ends: bool) -> Formula:
    """The `scripts` are those of the integral sign, and the `term` runs through its differential."""
    scope, span = reader.scope, span_of(term)
    start, letter = _differential(term) or (0, reader.end)
    measure = term[start:]
    if not start or term[start - 1].symbol in ("_", "^") or letter.kind not in ("letter", "word"):
        raise InputError("cannot read this integral", span)
    if scope.knows("d") or (reader.means and len(measure) > 2):  # under `E` the measure may be random
        raise InputError("cannot tell which measure this is", span)
    name = reader.within([letter], lambda: read_plain_name(reader))
    is_signed = has_ends or any(token.text in ("F", "G") for token in measure)
    is_signed |= any(token.text in _CURVES for token in scripts)
    written = [*scripts, *measure]
    hidden = [part for part in varying_letters(reader, written) if part not in (Name(name), Name("d"))]

    def part(stem: str, shape: Shape, *arguments: Formula) -> Formula:
        symbol = Symbol(Look(stem, label=text_of(written)), unknown=True)
        sorts = names_of(reader, term).sorts
        sorts.chances[symbol] = "constant"
        if not scope.surveying:
            sorts.shapes[Slot(symbol, -1)] = scope.shape(Name(name))
        entry = Entry(symbol, shape, shown=f"the {stem} of \\int{spelled(written)}")
        return applied(reader, entry, span, hidden=[*arguments, *hidden])

    with scope.binding(Clause(name, space_of(reader, name) or REAL)):
        body = reader.value(term[:start])
        if (
            not mentions(body, name)
            or scope.shape(body) not in ("number", "vector")
            or _hides_it(term[:start])
        ):
            raise InputError("cannot tell what varies in this integral", span)
        if scope.surveying:
            return call("alike", body, body)
        weight = part("weight", "number", Name(name))
    reader.excuse("more may be known of the measure, such as its sign or its mass")
    body = Group(body) if isinstance(body, Binary) and body.operator in "+-" else body
    weighted = Binary("*", body, weight if is_signed else call("abs", weight), span=span)
    return Moment("E", weighted, (), (Clause(name, part("measure", "law"), drawn=True, span=span),))


def _hides_it(body: Tokens) -> bool:
    """A function that stands without its argument."""
    followers = [*(token.symbol for token in body[1:]), ""]
    return any(
        token.text in FUNCTION_LETTERS and after not in ("(", "_", "^", "'", "}")
        for token, after in zip(body, followers, strict=True)
    )
