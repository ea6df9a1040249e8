"""`1 + q + \\dots + q^n`: a pattern is guessed from one term, and must give all those that are shown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import factorial
from operator import add, mul, sub, truediv
from typing import TypeGuard
from zlib import crc32

from derive.language.binding import binds, free_names, ungrouped
from derive.language.formulas import Binary, Call, Formula, Index, Name, Node, Number, Range, Unary
from derive.language.walk import descendants, rewritten

_OPERATIONS = {"+": add, "-": sub, "*": mul, "/": truediv}
_LARGEST = 12  # of exponents and factorials
_LARGEST_SIZE = 60  # of a term


def progression(first: Sequence[Formula], last: Formula | None, name: str) -> tuple[Formula, Range] | None:
    """Two terms before the dots fix the step. Without a last term, three must."""
    model = last or first[-1]
    nodes = [node for term in (*first, model) for node in descendants(term)]
    if len(first) < (2 if last else 3) or len(nodes) > _LARGEST_SIZE * len(first) or any(map(binds, nodes)):
        return None
    counters = list(_counters(model, is_last=last is not None))
    # In `1 + 1/2 + \dots + 1/2^n` the divisor may double, or count up to `2^n`.
    wider = [node for node in descendants(model) if last and _grows_fast(node, counters)]
    if any(_start(first, _with(model, part, Name(name)), name) for part in wider):
        return None
    for part in counters:
        pattern = _with(model, part, Name(name))
        if low := _start(first, pattern, name):
            return ungrouped(pattern), Range(low, part if last else Name("oo"))
    return None


def _grows_fast(node: Node, counters: Sequence[Formula]) -> TypeGuard[Formula]:
    is_steep = getattr(node, "operator", "") == "^" or getattr(node, "function", None) == Name("factorial")
    return is_steep and any(part in counters for part in descendants(node))


def _start(first: Sequence[Formula], pattern: Formula, name: str) -> Number | None:
    """From where the pattern gives the terms that are shown."""
    for low in (0, 1, 2):
        values = (_with(pattern, Name(name), Number(str(low + step))) for step in range(len(first)))
        if all(map(_agree, values, first)):
            return Number(str(low))
    return None


def _counters(term: Formula, is_last: bool) -> Iterator[Formula]:
    """The `n` or `n - 1` of a last term, and the numerals of any other."""
    for node in descendants(term):
        match node:
            case Number() if not is_last:
                yield node
            case Name(name) | Binary("+" | "-", Name(name), Number()) if is_last and name in "kmnrtdKMNT":
                if len(name) == 1 and name in free_names([term]):
                    yield node


def _with(formula: Formula, old: Formula, new: Formula) -> Formula:
    def put(node: Node) -> Node:
        return new if node == old else node

    changed: Formula = rewritten(formula, put)
    return changed


def _agree(left: Formula, right: Formula) -> bool:
    try:
        return all(_sample(left, seed) == _sample(right, seed) for seed in (1, 2))
    except (ArithmeticError, ValueError):
        return False


def _sample(formula: Formula, seed: int) -> Fraction:
    """Its exact value, where each name and each value of a function is some large number."""
    match ungrouped(formula):
        case Number(text):
            return Fraction(text)
        case Unary("-", inner):
            return -_sample(inner, seed)
        case Binary(sign, left, right) if sign in _OPERATIONS:
            return Fraction(_OPERATIONS[sign](_sample(left, seed), _sample(right, seed)))
        case Binary("^", base, exponent):
            size, power = _sample(base, seed), _sample(exponent, seed)
            is_small = power.denominator == 1 and abs(power) <= _LARGEST and size.numerator.bit_length() < 999
            return size ** int(power) if is_small else _scrambled(seed, "^", size, power)
        case Call(Name("factorial"), (inner,)) if (count := _sample(inner, seed)) in range(_LARGEST):
            return Fraction(factorial(int(count)))
        case Call(head, parts) | Index(head, parts):
            return _scrambled(seed, *(_sample(part, seed) for part in (head, *parts)))
        case Name(name):
            return _scrambled(seed, name)
    raise ValueError("this is no term of a progression")


def _scrambled(*parts: object) -> Fraction:
    return Fraction(crc32(repr(parts).encode()) + _LARGEST + 1)
