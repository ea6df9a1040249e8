"""Shorthands for building and taking apart terms. They simplify only what cannot hide a fault."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from derive.terms.sorts import Sort
from derive.terms.term import Term, apply, fresh, lam, num, op

TRUE, FALSE = op("true"), op("false")
ZERO, ONE, MINUS_ONE = num(0), num(1), num(-1)


def _variadic(name: str, unit: Term, args: tuple[Term, ...]) -> Term:
    return unit if not args else args[0] if len(args) == 1 else op(name, *args)


def add(*terms: Term) -> Term:
    return _variadic("add", ZERO, terms)


def mul(*factors: Term) -> Term:
    return _variadic("mul", ONE, factors)


def neg(term: Term) -> Term:
    return num(-term.data) if term.op == "num" else op("mul", MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return op("add", left, neg(right))


def div(numerator: Term, denominator: Term) -> Term:
    return op("mul", numerator, op("inv", denominator))


def power(base: Term, exponent: int | Fraction) -> Term:
    return base if exponent == 1 else op("pow", base, num(exponent))


def eq(left: Term, right: Term) -> Term:
    """Equality; between formulas, "if and only if"."""
    return op("eq", left, right)


def le(left: Term, right: Term) -> Term:
    return op("le", left, right)


def lt(left: Term, right: Term) -> Term:
    return op("lt", left, right)


def negate(formula: Term) -> Term:
    return op("not", formula)


def ne(left: Term, right: Term) -> Term:
    return negate(eq(left, right))


def conjuncts(formula: Term) -> Iterator[Term]:
    if formula.op == "and":
        for part in formula.args:
            yield from conjuncts(part)
    elif formula is not TRUE:
        yield formula


def conj(*formulas: Term) -> Term:
    """A flat conjunction in the order given, without repeats."""
    parts = dict.fromkeys(part for formula in formulas for part in conjuncts(formula))
    return _variadic("and", TRUE, tuple(parts))


def disj(*formulas: Term) -> Term:
    return _variadic("or", FALSE, formulas)


def implies(premise: Term, conclusion: Term) -> Term:
    return op("implies", premise, conclusion)


def indicator(formula: Term) -> Term:
    return op("ite", formula, ONE, ZERO)


def constant(sort: Sort, value: Term) -> Term:
    return lam(fresh("_", sort, value), value)


def everything(sort: Sort) -> Term:
    return constant(sort, TRUE)


def bind(binder: str, domain: Term, variable: Term, body: Term) -> Term:
    """`bind("sum", S, i, a)` is `sum(a for i in S)`; `bind("E", mu, w, g)` is `E[g for w ~ mu]`."""
    return op(binder, domain, lam(variable, body))


def forall(variable: Term, body: Term) -> Term:
    return bind("all", everything(variable.sort), variable, body)


def exists(variable: Term, body: Term) -> Term:
    return bind("any", everything(variable.sort), variable, body)


def nonempty(domain: Term) -> Term:
    return op("any", domain, everything(domain.sort.args[0]))


def unbind(fn: Term, *avoid: Term, name: str = "x") -> tuple[Term, Term]:
    """A fresh variable, and the function's value there."""
    variable = fresh(name, fn.sort.args[0], fn, *avoid)
    return variable, apply(fn, variable)


def spine(term: Term) -> tuple[Term, list[Term]]:
    """`f(a)(b)` as `f, [a, b]`."""
    arguments: list[Term] = []
    while term.op == "app":
        term, argument = term.args
        arguments.insert(0, argument)
    return term, arguments
