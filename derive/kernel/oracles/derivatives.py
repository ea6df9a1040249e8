"""The rules of differentiation, each with the condition under which it holds.

A part of the term with no rule is left to `differentiable` and `deriv`, through the chain rule.
"""

from __future__ import annotations

from functools import cache

from derive.terms.build import MINUS_ONE, ONE, TRUE, ZERO, add, conj, disj, div, le, lt, mul, ne, neg, power
from derive.terms.sorts import REAL
from derive.terms.term import Term, lam, num, op, rebuild


@cache
def differentiate(term: Term, x: Term) -> tuple[Term, Term]:
    """The derivative in the variable x, and a condition on x under which it is that.

    Each conjunct of the condition is a `differentiable`, or holds near x if the whole holds at x.
    """
    if term is x or x not in term.free:
        return ONE if term is x else ZERO, TRUE
    moving = dict.fromkeys(arg for arg in term.args if x in arg.free)
    if rule := _partials(term, x):
        partials, condition = rule
        pairs = [(partial, arg) for partial, arg in zip(partials, term.args, strict=True) if arg in moving]
    else:
        inner, *others = moving
        inner = inner if inner.sort is REAL and not others else x
        outer = lam(x, rebuild(term, tuple(x if arg is inner else arg for arg in term.args)))
        pairs, condition = [(op("deriv", outer, inner), inner)], op("differentiable", outer, inner)
    slope = add(*(mul(partial, differentiate(arg, x)[0]) for partial, arg in pairs))
    return slope, conj(*(differentiate(arg, x)[1] for _, arg in pairs), condition)


def _partials(term: Term, x: Term) -> tuple[list[Term], Term] | None:
    """The partial derivative in each argument, and the open set on which the operator is smooth."""
    match term.op, term.args:
        case "add", parts:
            return [ONE] * len(parts), TRUE
        case "mul", parts:
            return [mul(*parts[:i], *parts[i + 1 :]) for i in range(len(parts))], TRUE
        case "inv", (u,):
            return [neg(power(term, 2))], ne(u, ZERO)
        case "exp", _:
            return [term], TRUE
        case "log", (u,):
            return [op("inv", u)], lt(ZERO, u)
        case "sqrt", (u,):
            return [div(ONE, mul(num(2), term))], lt(ZERO, u)
        case "sin", (u,):
            return [op("cos", u)], TRUE
        case "cos", (u,):
            return [neg(op("sin", u))], TRUE
        case "pow", (u, v):
            lower = num(v.data - 1) if v.op == "num" else add(v, MINUS_ONE)
            smooth = lt(ZERO, u) if x in v.free else _smooth_power(u, v)
            return [mul(v, op("pow", u, lower)), mul(term, op("log", u))], smooth
        case "abs", (u,):
            return [op("ite", lt(ZERO, u), ONE, MINUS_ONE)], ne(u, ZERO)
        case "max2" | "min2", (u, v):
            first = lt(v, u) if term.op == "max2" else lt(u, v)
            return [op("ite", first, ONE, ZERO), op("ite", first, ZERO, ONE)], ne(u, v)
        case "ite", (test, _, _) if x not in test.free:
            return [ZERO, op("ite", test, ONE, ZERO), op("ite", test, ZERO, ONE)], TRUE
    return None


def _smooth_power(base: Term, exponent: Term) -> Term:
    if exponent.op != "num":
        whole = conj(op("integer", exponent), disj(le(ZERO, exponent), ne(base, ZERO)))
        return disj(lt(ZERO, base), whole)
    if exponent.data.denominator != 1:
        return lt(ZERO, base)
    return TRUE if exponent.data >= 0 else ne(base, ZERO)
