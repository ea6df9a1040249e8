"""What Z3 is told about integers: they are closed under the ring operations, and 1 apart.

Z3's own `is_int` fails on `i + k < n` implying `i + k + 1 <= n`, and nlsat has no integers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from derive.terms.build import ONE, TRUE, ZERO, add, conj, disj, eq, implies, le
from derive.terms.sorts import REAL
from derive.terms.term import Term, op


@cache
def _leaves(term: Term) -> tuple[Term, ...] | None:
    """Terms whose being integers makes this one an integer."""
    match term.op, term.args:
        case "num", _:
            return () if term.data.denominator == 1 else None
        case "add" | "mul" | "abs" | "max2" | "min2", parts:
            pass
        case "ite", (_, *branches):
            parts = tuple(branches)
        case "pow", (base, k) if k.op == "num" and k.data.denominator == 1 and k.data >= 0:
            parts = (base,)
        case _:
            return (term,)
    each = [_leaves(part) for part in parts]
    return None if None in each else tuple(dict.fromkeys(leaf for some in each for leaf in some or ()))


@cache
def _tests(term: Term) -> tuple[Term, ...]:
    """The comparisons and `integer` tests outside binders."""
    if term.op == "lam":
        return ()
    is_test = term.op in ("le", "lt", "eq", "integer") and term.args[0].sort is REAL
    return tuple(dict.fromkeys([term] * is_test + [test for arg in term.args for test in _tests(arg)]))


@cache
def _fact(test: Term) -> tuple[tuple[Term, ...], Term]:
    leaves = _leaves(add(*test.args))
    if leaves is None:
        return (), TRUE
    consequence = test
    if test.op != "integer":
        left, right = test.args
        consequence = disj(le(add(left, ONE), right), eq(left, right), le(add(right, ONE), left))
    return leaves, implies(conj(*(op("integer", leaf) for leaf in leaves)), consequence)


def integer_facts(formulas: Sequence[Term]) -> Iterator[Term]:
    tests = dict.fromkeys(test for formula in formulas for test in _tests(formula))
    named = dict.fromkeys(leaf for test in tests if test.op == "integer" for leaf in _fact(test)[0])
    for test in (*tests, *(le(ZERO, leaf) for leaf in named)):
        leaves, fact = _fact(test)
        if fact is not TRUE and all(leaf in named for leaf in leaves):
            yield fact
