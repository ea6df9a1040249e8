"""The plain conditions that a text may leave unsaid: a domain, a sign, a non-empty range, independence."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache

from derive.kernel.meaning import defined, holds, over_parts, total
from derive.kernel.oracles.polynomials import normalize
from derive.models.finder import find_model
from derive.prover.engine.shapes import is_comparison, margin, square_root
from derive.prover.finiteness import finiteness, speaks_of_finiteness
from derive.terms.build import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    bind,
    conj,
    conjuncts,
    eq,
    le,
    lt,
    ne,
    neg,
    spine,
    unbind,
)
from derive.terms.sorts import REAL
from derive.terms.statement import AMBIENT_LAW, DIMENSION, OUTCOME, Hypothesis, Statement, Variable
from derive.terms.term import Term, apply, lam, num, op, subterms, var

_MODEL_STEPS = 12_000
_OUTCOME = var("outcome!condition", OUTCOME)


def given(statement: Statement, conditions: Collection[Term]) -> Statement:
    return replace(statement, hypotheses=(*statement.hypotheses, *map(Hypothesis, conditions)))


def has_a_model(statement: Statement) -> bool:
    return find_model(statement, _MODEL_STEPS) is not None


# Domains


def domain_of(statement: Statement) -> list[Term]:
    """Where the claim has a value. That its means exist is left to the prover, which reports it."""
    claim = statement.claim
    left_out = ("integrable", "bounded_above") if speaks_of_finiteness(claim) else ("integrable",)
    known = {claim, *_plain_parts(finiteness(claim), statement)}
    parts = _unsaid(defined(claim), statement)
    return [p for p in parts if p not in known and not any(term.op in left_out for term in subterms(p))]


def _unsaid(formula: Term, statement: Statement) -> list[Term]:
    said = {part for each in statement.hypotheses for part in conjuncts(holds(each.formula))}
    names = {AMBIENT_LAW, *(variable.term for variable in statement.variables)}
    parts = dict.fromkeys(_plain_parts(formula, statement))
    return [part for part in parts if part not in said and part.free and part.free <= names]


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
            plain = (_unguarded(piece, member) for piece in pieces if piece not in own)
            return tuple(bind(formula.op, domain, member, p) if member in p.free else p for p in plain)
        case "implies", (guard, body):
            pieces = () if normalize(guard) is FALSE else _split(body, whole)
            return tuple(p if normalize(guard) is TRUE else op("implies", guard, p) for p in pieces)
        case "or", (sign, integer) if integer.op == "integer":  # a power
            return () if _is_whole(integer.args[0], whole) else _split(sign, whole)
        case "not", (equation,) if equation.op == "eq" and equation.args[1] is ZERO:
            if (factors := _factors(equation.args[0])) is not None:
                return _split(conj(*(ne(factor, ZERO) for factor in factors)), whole)
    is_evident = (
        normalize(formula) is TRUE
        or (formula.op == "integer" and _is_whole(formula.args[0], whole))
        or (formula.op == "le" and formula.args[0] is ZERO and _is_a_size(formula.args[1]))
    )
    return () if is_evident else (formula,)


def _unguarded(formula: Term, member: Term) -> Term:
    """Without a guard that only says which members are meant, if the rest does not speak of them."""
    is_idle = formula.op == "implies" and member in formula.free and member not in formula.args[1].free
    return formula.args[1] if is_idle else formula


def _factors(value: Term) -> tuple[Term, ...] | None:
    """The parts of which none may be 0 if the value is not to be: `a` and `b`, for `2*a*b^2`."""
    if value.op == "pow" and value.args[1].op == "num" and value.args[1].data:
        return value.args[:1]
    return value.args if value.op in ("mul", "inv") else () if value.op in ("exp", "factorial") else None


def _is_whole(term: Term, whole: frozenset[Term]) -> bool:
    if term.op in ("add", "mul"):
        return all(_is_whole(arg, whole) for arg in term.args)
    return term in whole or term.op == "floor" or (term.op == "num" and term.data.denominator == 1)


def _is_a_size(term: Term) -> bool:
    if term.op in ("sum", "E"):
        return _is_a_size(unbind(term.args[1], term)[1])
    if term.op in ("add", "mul") and all(map(_is_a_size, term.args)):
        return True
    if term.op == "num":
        return bool(term.data >= 0)
    return term.op in ("abs", "sqrt", "exp") or square_root(normalize(term)) is not None


# Signs and independence


def signs_of(statement: Statement, declared: Collection[str]) -> list[Term]:
    """That each number is positive, and each random family independent, unless the hypotheses rule it out."""
    claim = statement.claim
    numbers = [
        variable
        for variable in statement.variables
        if variable.kind in ("real", "int", "nat")
        and "!" not in variable.term.data
        and variable.term.data not in declared
        and all(domain.sort.args[0] is REAL for domain in variable.domains)
    ]
    # An author who writes `abs(x)` does not take `x` for positive.
    sized = {spine(term.args[0])[0] for term in subterms(claim) if term.op == "abs"}
    signed = [variable for variable in numbers if variable.term not in sized]
    plain = [variable for variable in signed if not variable.domains and not variable.random]
    written = [variable for variable in signed if variable.term in claim.free]
    found = [sign for variable in dict.fromkeys([*plain, *written]) for sign in _signs(variable, statement)]
    undeclared = {variable.term for variable in numbers}
    impossible = {lt(variable.term, ONE) for variable in plain if variable.kind != "real"}
    bounds = [each for each in _unsaid(_wherever(claim, _usual_bounds), statement) if each not in impossible]
    found += [each for each in bounds if not undeclared.isdisjoint(each.free) and not _restates(each, claim)]
    found += _independence([each for each in numbers if each.random and each.term in claim.free], claim)
    found = [sign for sign in dict.fromkeys(found) if sign is not claim]
    if has_a_model(given(statement, found)) or not has_a_model(statement):
        return found
    return _allowed(statement, found)


def _allowed(statement: Statement, conditions: list[Term]) -> list[Term]:
    """Of conditions that together have no model, those that have one, the earlier ones first."""
    half, kept = len(conditions) // 2, list[Term]()
    for part in (conditions[:half], conditions[half:]) if half else ():
        so_far = given(statement, kept)
        kept += part if has_a_model(given(so_far, part)) else _allowed(so_far, part)
    return kept


def _wherever(claim: Term, demand: Callable[[Term], Iterable[Term]]) -> Term:
    """What is demanded of each part of the claim, for all values of the indices around it."""

    @cache
    def throughout(term: Term) -> Term:
        return conj(over_parts(term, throughout), *demand(term))

    return throughout(claim)


def _usual_bounds(term: Term) -> Iterator[Term]:
    """Bases and divisors are positive, ranges have members, and `p` in `1 - p` or in a series is below 1."""
    match term.op, term.args:
        case "pow", (base, exponent) if exponent.op != "num" and base.op == "add":
            yield lt(ZERO, total(base))
        case "inv", (divisor,):
            yield from (lt(ZERO, total(part)) for part in _factors(divisor) or [divisor] if part.op == "add")
        case "add", (one, other) if one is ONE:
            value = normalize(neg(total(other)))
            yield from [lt(value, ONE)] if spine(value)[0].op == "var" else []
        case "range", (low, high) if DIMENSION not in high.free:
            yield le(total(low), total(high))
        case "series", (_, fn) if not any(part.op == "factorial" for part in subterms(fn)):
            index, body = unbind(fn, term)
            powers = (part.args for part in subterms(body) if part.op == "pow" and not part.loose)
            yield from (lt(total(b), ONE) for b, k in powers if index in k.free and index not in b.free)


def _restates(condition: Term, claim: Term) -> bool:
    return is_comparison(condition) and is_comparison(claim) and margin(condition) is margin(total(claim))


def _signs(variable: Variable, statement: Statement) -> list[Term]:
    """Of the values that the claim writes, or of all if it runs over a sequence or is one variable."""

    def is_a_value(term: Term) -> bool:
        return term.op == "app" and term.sort is REAL and spine(term)[0] is variable.term

    values = list(filter(is_a_value, subterms(statement.claim)))
    if len(variable.domains) + variable.random <= 1 and (not values or any(each.loose for each in values)):
        return [_positive(variable)]
    signs = _wherever(statement.claim, lambda term: [lt(ZERO, total(term))] if is_a_value(term) else [])
    return _unsaid(signs, statement)


def _positive(variable: Variable) -> Term:
    indices = [var(f"i!condition{place}") for place in range(len(variable.domains))]
    member = apply(variable.term, *indices)
    formula = (
        bind("ae", AMBIENT_LAW, _OUTCOME, lt(ZERO, apply(member, _OUTCOME)))
        if variable.random
        else lt(ZERO, member)
    )
    for index, domain in reversed(list(zip(indices, variable.domains, strict=True))):
        formula = bind("all", domain, index, formula)
    return formula


def _independence(variables: list[Variable], claim: Term) -> list[Term]:
    """Of two variables, or of the members of one family that the claim runs over."""
    families = [variable for variable in variables if variable.domains]
    if len(families) == 1 and len(families[0].domains) == 1:
        (family,) = families
        runs = (part for part in subterms(claim) if part.args[:1] and family.term in part.free)
        domains = (*(part.args[0] for part in runs), family.domains[0])
        ranges = [each for each in domains if each.op in ("range", "from") and not each.loose]
        return [op("independent", AMBIENT_LAW, each, family.term) for each in ranges[:1]]
    if len(variables) == 2 and not families:
        index = var("i!condition")
        pair = op("ite", eq(index, ONE), *(apply(variable.term, _OUTCOME) for variable in variables))
        return [op("independent", AMBIENT_LAW, op("range", ONE, num(2)), lam(index, lam(_OUTCOME, pair)))]
    return []
