"""The conditions under which a claim has a value, which authors often leave unsaid."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from itertools import product

from derive.kernel.meaning import defined, holds, over_parts, own_condition
from derive.kernel.oracles.polynomials import normalize
from derive.prover.engine.shapes import is_a_size, margin
from derive.prover.finiteness import finiteness, speaks_of_finiteness
from derive.terms.build import (
    FALSE,
    TRUE,
    ZERO,
    bind,
    conj,
    conjuncts,
    ne,
    sub,
    unbind,
)
from derive.terms.notions import is_notion
from derive.terms.statement import AMBIENT_LAW, DIMENSION, Hypothesis, Statement
from derive.terms.term import Term, apply, op, subterms


def given(statement: Statement, conditions: Collection[Term]) -> Statement:
    return replace(statement, hypotheses=(*statement.hypotheses, *map(Hypothesis, conditions)))


def domain_of(statement: Statement) -> list[Term]:
    """Where the claim has a value. That its means exist is left to the prover, which reports it."""
    claim = statement.claim
    is_about_finiteness = speaks_of_finiteness(claim)
    left_out = ("integrable", "bounded_above") if is_about_finiteness else ("integrable",)
    known = {claim, *_plain_parts(finiteness(claim), statement)}
    parts = unsaid(defined(claim) if is_about_finiteness else _with_values(claim), statement)
    return [p for p in parts if p not in known and not any(term.op in left_out for term in subterms(p))]


@cache
def _with_values(term: Term) -> Term:
    """As `defined`, but it says of a series, a limit or a maximum just that it exists."""
    if term.op == "series" and not _has_unknown_terms(term):
        return over_parts(term, _with_values)  # whether a formula converges is no matter of choice
    if term.op in ("series", "limit") or (term.op in ("max", "min") and term.args[0].op != "range"):
        return op("defined", term)
    if term.op == "within":
        return defined(term)
    return conj(over_parts(term, _with_values), own_condition(term))


def _has_unknown_terms(series: Term) -> bool:
    index, body = unbind(series.args[1], series)
    return any(index in part.free and (part.op in ("app", "E") or is_notion(part)) for part in subterms(body))


def unsaid(formula: Term, statement: Statement) -> list[Term]:
    said = {part for each in statement.hypotheses for part in conjuncts(holds(each.formula))}
    names = {AMBIENT_LAW, *(variable.term for variable in statement.variables)}
    parts = dict.fromkeys(_plain_parts(formula, statement))
    return [part for part in parts if part not in said and part.free - {DIMENSION} and part.free <= names]


def _plain_parts(formula: Term, statement: Statement) -> Iterator[Term]:
    whole = frozenset(each.term for each in statement.variables if each.kind in ("int", "nat"))
    return iter(_split(formula, whole))


@cache
def _split(formula: Term, whole: frozenset[Term]) -> tuple[Term, ...]:
    """Parts that together give the formula. None is evident, or has a quantifier that it does not need."""
    match formula.op, formula.args:
        case "and", parts:
            return tuple(piece for part in parts for piece in _split(part, whole))
        case "all" | "ae", (domain, fn):
            member, body = unbind(fn, domain, *whole)
            own = set(conjuncts(apply(domain, member))) if formula.op == "all" else set()
            pieces = _split(body, whole.union(part.args[0] for part in own if part.op == "integer"))
            plain = (_unguarded(piece, member) for piece in pieces if not _is_given(piece, own))
            return tuple(bind(formula.op, domain, member, p) if member in p.free else p for p in plain)
        case "implies", (guard, body):
            pieces = () if normalize(guard) is FALSE else _split(body, whole)
            return tuple(p if normalize(guard) is TRUE else op("implies", guard, p) for p in pieces)
        case "or", (sign, integer) if integer.op == "integer":  # a power
            return () if _is_whole(integer.args[0], whole) else _split(sign, whole)
        case "not", (equation,) if equation.op == "eq" and equation.args[1] is ZERO:
            if (factors := divisors(equation.args[0])) is not None:
                return _split(conj(*(ne(factor, ZERO) for factor in factors)), whole)
    is_evident = (
        normalize(formula) is TRUE
        or (formula.op == "integer" and _is_whole(formula.args[0], whole))
        or (formula.op == "le" and formula.args[0] is ZERO and is_a_size(formula.args[1]))
    )
    return () if is_evident else (formula,)


def _is_given(formula: Term, known: set[Term]) -> bool:
    """Whether it, or one of its alternatives, is a known bound or looser by a number."""
    options = formula.args if formula.op == "or" else (formula,)
    bounds = product(
        (each for each in options if each.op == "le"), (each for each in known if each.op == "le")
    )
    slacks = (normalize(sub(margin(wanted), margin(bound))) for wanted, bound in bounds)
    return formula in known or any(slack.op == "num" and slack.data >= 0 for slack in slacks)


def _unguarded(formula: Term, member: Term) -> Term:
    """Without a guard that only says which members are meant, if the rest does not speak of them."""
    is_idle = formula.op == "implies" and member in formula.free and member not in formula.args[1].free
    return formula.args[1] if is_idle else formula


def divisors(value: Term) -> tuple[Term, ...] | None:
    """The parts of which none may be 0 if the value is not to be: `a` and `b`, for `2*a*b^2`."""
    if value.op == "pow" and value.args[1].op == "num" and value.args[1].data:
        return value.args[:1]
    return value.args if value.op in ("mul", "inv") else () if value.op in ("exp", "factorial") else None


def _is_whole(term: Term, whole: frozenset[Term]) -> bool:
    if term.op in ("add", "mul"):
        return all(_is_whole(arg, whole) for arg in term.args)
    return term in whole or term.op == "floor" or (term.op == "num" and term.data.denominator == 1)
