"""Terms as SymPy expressions, and back. SymPy simplifies as it builds, so nothing here is trusted."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from derive.terms.build import add, everything, mul, power, spine, unbind
from derive.terms.sorts import BOOL, REAL
from derive.terms.term import Term, apply, num, op

_LARGEST_NUMBER = 10_000  # as an exponent or under a factorial, which SymPy would work out

_FUNCTIONS: dict[str, Any] = {
    **{name: getattr(sympy, name) for name in ("exp", "log", "sin", "cos", "sinh", "cosh", "tanh")},
    **{"abs": sympy.Abs, "floor": sympy.floor, "ceil": sympy.ceiling, "max2": sympy.Max, "min2": sympy.Min},
    **{"factorial": sympy.factorial, "binomial": sympy.binomial},
}
_NAMES = {function: name for name, function in _FUNCTIONS.items()}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    **_FUNCTIONS,
    **{"add": sympy.Add, "mul": sympy.Mul, "pow": sympy.Pow, "sqrt": sympy.sqrt},
    "inv": lambda x, **options: sympy.Pow(x, -1, **options),
}
_LOGIC: dict[str, Callable[..., Any]] = {
    **{"le": sympy.Le, "lt": sympy.Lt, "eq": sympy.Eq},
    **{"and": sympy.And, "or": sympy.Or, "not": sympy.Not, "implies": sympy.Implies},
}
_CONSTANTS = {"pi": sympy.pi, "true": sympy.true, "false": sympy.false}
_SIDES = {"at": "+-", "from_above": "+", "from_below": "-"}


class NoTerm(Exception):
    """A SymPy expression uses something that the logic lacks."""


def _rational(term: Term) -> Any:
    return sympy.Rational(term.data.numerator, term.data.denominator)


class Encoding:
    """Numbers for SymPy to calculate with. Whatever is not elementary becomes a symbol.

    `assumptions` gives what SymPy may assume of such a term, such as `{"positive": True}`.
    """

    def __init__(self, assumptions: Callable[[Term], Mapping[str, bool]] = lambda _: {}) -> None:
        self._assumptions = assumptions
        self._symbols: dict[Term, Any] = {}
        self._terms: dict[Any, Term] = {}

    def symbol(self, term: Term, **assumptions: bool) -> Any:
        if term not in self._symbols:
            known = assumptions or self._assumptions(term)
            self._symbols[term] = sympy.Symbol(f"s{len(self._symbols)}", **{"real": True, **known})
            self._terms[self._symbols[term]] = term
        return self._symbols[term]

    def hides(self, variable: Term) -> bool:
        """Whether a symbol stands for a term that depends on this variable."""
        return any(variable in term.free and term is not variable for term in self._symbols)

    def encode(self, term: Term) -> Any:
        if term.op == "num":
            return _rational(term)
        if term.op == "pi":
            return sympy.pi
        if term in self._symbols or term.op not in _ARITHMETIC:
            return self.symbol(term)
        args = [self.encode(arg) for arg in term.args]
        if term.op in ("pow", "factorial", "binomial") and args[-1].is_Number and abs(args[-1]) > _LARGEST_NUMBER:
            return self.symbol(term)
        return _ARITHMETIC[term.op](*args)

    def decode(self, expression: Any) -> Term:
        """Raises NoTerm."""
        if expression in self._terms:
            return self._terms[expression]
        if expression.is_Rational:
            return num(Fraction(int(expression.p), int(expression.q)))
        if expression is sympy.pi:
            return op("pi")
        if expression is sympy.E:
            return op("exp", num(1))
        if expression.is_Pow:
            return self._power(*expression.args)
        if not (expression.is_Add or expression.is_Mul or expression.func in _NAMES):
            raise NoTerm(expression)
        args = [self.decode(arg) for arg in expression.args]
        if expression.is_Add or expression.is_Mul:
            return add(*args) if expression.is_Add else mul(*args)
        name = _NAMES[expression.func]
        return reduce(lambda a, b: op(name, a, b), args) if len(args) > 1 else op(name, *args)

    def _power(self, base: Any, exponent: Any) -> Term:
        if exponent.is_Rational and exponent < 0:
            return op("inv", self._power(base, -exponent))
        if exponent.is_Rational and exponent.q <= 2:
            root = self.decode(base) if exponent.q == 1 else op("sqrt", self.decode(base))
            return power(root, int(exponent.p))
        return op("pow", self.decode(base), self.decode(exponent))


def to_sympy(term: Term) -> Any:
    """A term or formula as written, unevaluated. What SymPy has no notion of is an undefined function."""
    name, args = term.op, term.args
    if name == "num":
        return _rational(term)
    if name == "var":
        return sympy.Symbol(term.data.replace("!", "_"))
    if name in _CONSTANTS:
        return _CONSTANTS[name]
    if name == "within":
        return to_sympy(args[1])
    if name == "lam":
        return sympy.Lambda(*map(to_sympy, unbind(term)))
    if name == "app":
        head, arguments = spine(term)
        return _unknown(head.data.replace("!", "_") if head.op == "var" else head.op, term, arguments)
    if name in _ARITHMETIC or (name in _LOGIC and args[0].sort in (REAL, BOOL)):
        build = sympy.Equivalent if name == "eq" and args[0].sort is BOOL else (_ARITHMETIC | _LOGIC)[name]
        return build(*map(to_sympy, args), evaluate=False)
    if name == "ite" and term.sort is REAL:
        test, then, otherwise = map(to_sympy, args)
        return sympy.Piecewise((then, test), (otherwise, True), evaluate=False)
    found = _calculus(term)
    return _unknown(name, term, list(args)) if found is None else found


def _unknown(name: str, term: Term, args: list[Term]) -> Any:
    parts = [to_sympy(arg) for arg in args]
    applied = sympy.Function(name)(*parts) if parts else sympy.Symbol(name)
    return sympy.Eq(applied, 1, evaluate=False) if term.sort is BOOL else applied


def _ends(domain: Term) -> tuple[Any, Any] | None:
    ends = [to_sympy(end) for end in domain.args] if domain.op != "lam" else []
    if domain.op in ("range", "between"):
        return ends[0], ends[1]
    if domain.op in ("above", "below"):
        return (ends[0], sympy.oo) if domain.op == "above" else (-sympy.oo, ends[0])
    return (-sympy.oo, sympy.oo) if domain is everything(REAL) else None


def _calculus(term: Term) -> Any:
    if term.op not in ("sum", "prod", "integral", "series", "limit", "deriv"):
        return None
    where, fn = reversed(term.args) if term.op == "deriv" else term.args
    variable, _ = unbind(fn, where)
    x, body = to_sympy(variable), to_sympy(apply(fn, variable))
    if term.op == "deriv":
        return sympy.Subs(sympy.Derivative(body, x), x, to_sympy(where))
    if term.op == "series":
        return sympy.Sum(body, (x, to_sympy(where), sympy.oo))
    if term.op == "limit":
        if where.op in _SIDES:
            return sympy.Limit(body, x, to_sympy(where.args[0]), _SIDES[where.op])
        far = {"to_infinity": sympy.oo, "large_integers": sympy.oo, "to_minus_infinity": -sympy.oo}
        return sympy.Limit(body, x, far[where.op]) if where.op in far else None
    ends = _ends(where)
    return ends and {"sum": sympy.Sum, "prod": sympy.Product, "integral": sympy.Integral}[term.op](body, (x, *ends))
