"""Arb's enclosures: that a term is positive on a box, shown by cutting the box into pieces.

A ball is NaN unless every operator below it is inside its domain throughout, and only a comparison
that Arb calls true counts.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from math import prod

from flint import arb, ctx, fmpq

from derive.kernel.oracles.derivatives import differentiate
from derive.terms.term import Term

Box = Mapping[Term, tuple[Fraction, Fraction]]  # closed intervals, by variable

_NAN = arb("nan")


def ball(number: Fraction) -> arb:
    return arb(fmpq(number.numerator, number.denominator))


def enclose(term: Term, known: dict[Term, arb]) -> arb:
    """A ball around the term's values. `known` gives those of the variables, and gains the others."""
    if term not in known:
        parts = [enclose(arg, known) for arg in term.args]
        value = _apply(term, parts) if all(part.is_finite() for part in parts) else _NAN
        known[term] = value if value.is_finite() else _NAN
    return known[term]


def _apply(term: Term, parts: list[arb]) -> arb:
    match term.op, parts:
        case "num", _:
            return ball(term.data)
        case "pi", _:
            return arb.pi()
        case "add", _:
            return sum(parts[1:], parts[0])
        case "mul", _:
            return prod(parts[1:], start=parts[0])
        case "inv", [x] if x > 0 or x < 0:
            return 1 / x
        case "pow", [x, _] if term.args[1].op == "num" and term.args[1].data.denominator == 1:
            return _whole_power(x, int(term.args[1].data))
        case "pow", [x, y] if x > 0:
            return (y * x.log()).exp()
        case "log", [x] if x > 0:
            return x.log()
        case "sqrt", [x] if x >= 0:
            return x.sqrt()
        case "exp" | "sin" | "cos" | "floor", [x]:
            result: arb = getattr(x, term.op)()
            return result
        case "abs", [x]:
            return abs(x)
        case "max2" | "min2", [x, y]:
            return x.max(y) if term.op == "max2" else x.min(y)
    return _NAN


def _whole_power(x: arb, exponent: int) -> arb:
    if exponent < 0:
        return _whole_power(1 / x, -exponent) if x > 0 or x < 0 else _NAN
    result = arb(1)
    for digit in bin(exponent)[2:]:
        result = result * result * (x if digit == "1" else 1)
    return result


def _positive_at_once(term: Term, box: Box) -> bool:
    whole = {x: ball(low).union(ball(high)) for x, (low, high) in box.items()}
    value = enclose(term, whole)
    if value > 0 or not value.is_finite():
        return bool(value > 0)
    # The mean value form. Where a term and its derivative are both finite, the derivative's condition holds.
    middle = {x: ball((low + high) / 2) for x, (low, high) in box.items()}
    spread = [enclose(differentiate(term, x)[0], whole) * (whole[x] - middle[x]) for x in box]
    return bool(sum(spread, enclose(term, middle)) > 0)


def is_positive(term: Term, box: Box, pieces: int, bits: int) -> bool:
    """Whether the term was shown to be positive throughout, within so many pieces."""
    pending = [box]
    with ctx.workprec(bits):
        for _ in range(pieces):
            piece = pending.pop()
            if not _positive_at_once(term, piece):
                if not piece:
                    return False
                x, (low, high) = max(piece.items(), key=lambda item: item[1][1] - item[1][0])
                pending += [{**piece, x: (low, (low + high) / 2)}, {**piece, x: ((low + high) / 2, high)}]
            if not pending:
                return True
    return False
