"""The plain conditions that a text may leave unsaid: a sign, a non-empty range, independence."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache

from derive.checking.domains import divisors, given, unsaid
from derive.kernel.meaning import over_parts, total
from derive.kernel.oracles.polynomials import normalize
from derive.papers.judging.satisfiable import Satisfiable
from derive.prover.engine.shapes import is_comparison, margin, monomials, symbols
from derive.terms.build import (
    ONE,
    ZERO,
    bind,
    conj,
    eq,
    le,
    lt,
    neg,
    spine,
    unbind,
)
from derive.terms.sorts import REAL
from derive.terms.statement import AMBIENT_LAW, DIMENSION, OUTCOME, Statement, Variable
from derive.terms.term import Term, apply, lam, num, op, subterms, var

_MOST_LISTED = 4
_PATIENT_STEPS = 60_000
_OVER_A_SET = ("sup", "inf", "max", "min", "all", "lib.argmin", "lib.argmax")
_OUTCOME = var("outcome!condition", OUTCOME)


def signs_of(statement: Statement, declared: Collection[str], has_a_model: Satisfiable) -> list[Term]:
    """That each number is positive, and each random family independent, unless the hypotheses rule it out."""
    claim = statement.claim
    filtrations = {spine(total(part.args[3]))[0] for part in subterms(claim) if part.op == "cond"}
    filtrations -= frozenset().union(*(part.args[1].free for part in subterms(claim) if part.op == "cond"))
    numbers = [
        variable
        for variable in statement.variables
        if variable.kind in ("real", "int", "nat")
        and variable.rank < 2
        and variable.term not in filtrations
        and "!" not in variable.term.data
        and variable.term.data not in declared
        and not any(domain.sort.args[0].is_function for domain in variable.domains)
    ]
    either = set(_of_either_sign(normalize(total(claim)), {each.term for each in numbers if each.random}))
    signed = [variable for variable in numbers if variable.term not in either]
    plain = [variable for variable in signed if not variable.domains and not variable.random]
    written = [variable for variable in signed if variable.term in claim.free]
    found = [sign for variable in dict.fromkeys([*plain, *written]) for sign in _signs(variable, statement)]
    undeclared = {variable.term for variable in numbers}
    impossible = {lt(variable.term, ONE) for variable in plain if variable.kind != "real"}
    bounds = [each for each in unsaid(_wherever(claim, _usual_bounds), statement) if each not in impossible]
    found += [each for each in bounds if not undeclared.isdisjoint(each.free) and not _restates(each, claim)]
    found += _memberships(statement)
    found += _independence([each for each in numbers if each.random and each.term in claim.free], claim)
    found = [sign for sign in dict.fromkeys(found) if sign is not claim]
    if has_a_model(given(statement, found), _PATIENT_STEPS):
        return found
    if has_a_model(statement):
        return _allowed(statement, found, has_a_model)
    # Some hypothesis is too hard to find a model of. Those on plain numbers can still rule a sign out.
    simple = replace(statement, hypotheses=tuple(h for h in statement.hypotheses if not symbols(h.formula)))
    on_numbers = [sign for sign in found if not symbols(sign)]
    if has_a_model(given(simple, on_numbers)) or not has_a_model(simple):
        return found
    return _allowed(simple, on_numbers, has_a_model) + [sign for sign in found if symbols(sign)]


def _of_either_sign(claim: Term, random: set[Term]) -> Iterator[Term]:
    """The symbols that the author does not take for positive, or whose sign would decide an event."""
    for part in subterms(claim):
        if part.op == "abs":
            yield from _terms(part.args[0])
        elif part.op == "ite" and part.args[1] is ONE:
            for test in filter(is_comparison, subterms(part.args[0])):
                small, large = (monomials(side) for side in test.args)
                if len({c > 0 for c, _ in small} | {c < 0 for c, _ in large}) == 1:
                    yield from random & test.free
        elif part.op == "add":  # a variable beside its own mean
            means = (atom for atom in subterms(part) if atom.op == "E")
            yield from {name for mean in means for name in mean.free} & random & set(_terms(part))


def _terms(value: Term) -> Iterator[Term]:
    """The symbols whose values are added or subtracted in it."""
    for _, factors in monomials(value):
        atoms = [atom for atom, _ in factors]
        yield from (spine(atom)[0] for atom in atoms if len(atoms) == 1 or atom.op == "app")


def _allowed(statement: Statement, conditions: list[Term], has_a_model: Satisfiable) -> list[Term]:
    """Of conditions that together have no model, those that have one, the earlier ones first."""
    half, kept = len(conditions) // 2, list[Term]()
    for part in (conditions[:half], conditions[half:]) if half else ():
        so_far = given(statement, kept)
        kept += part if has_a_model(given(so_far, part)) else _allowed(so_far, part, has_a_model)
    return kept


def _wherever(claim: Term, demand: Callable[[Term], Iterable[Term]]) -> Term:
    """What is demanded of each part of the claim, for all values of the indices around it."""

    @cache
    def throughout(term: Term) -> Term:
        if term.op == "within":  # its guard is a matter of the domain
            return throughout(term.args[1])
        if term.op in ("and", "or"):  # what is meant of one part is meant whatever the others say
            return conj(*map(throughout, term.args))
        return conj(over_parts(term, throughout), *demand(term))

    return throughout(claim)


def _usual_bounds(term: Term) -> Iterator[Term]:
    """Bases and divisors are positive, ranges have members, and `p` in `1 - p` or in a series is below 1."""
    match term.op, term.args:
        case "pow", (base, exponent) if exponent.op != "num" and base.op == "add":
            yield lt(ZERO, total(base))
        case "inv", (divisor,):
            yield from (lt(ZERO, total(part)) for part in divisors(divisor) or [divisor] if part.op == "add")
        case "add", (one, other) if one is ONE:
            value = normalize(neg(total(other)))
            yield from [lt(value, ONE)] if spine(value)[0].op == "var" else []
        case "range", (low, high) if DIMENSION not in high.free:
            yield le(total(low), total(high))
        case "sqrt", (value,) if value.op == "Var":
            yield lt(ZERO, value)
        case "ite", (test, inside, _) if inside.op == "integral":
            yield total(test)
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
    is_bare = any(variable.term in part.args[1:] for part in subterms(statement.claim))  # as in `sum(a)`
    runs_over = is_bare or not values or any(each.loose for each in values)
    if len(variable.domains) + variable.random <= 1 and runs_over:
        totals = (part for part in subterms(statement.claim) if part.op in ("integral", "series"))
        is_weight = variable.domains and any(variable.term in each.free for each in totals)
        return [_with_sign(variable, le if is_weight else lt)]
    signs = _wherever(statement.claim, lambda term: [lt(ZERO, total(term))] if is_a_value(term) else [])
    return unsaid(signs, statement)


def _with_sign(variable: Variable, below: Callable[[Term, Term], Term]) -> Term:
    indices = [var(f"i!condition{at}", domain.sort.args[0]) for at, domain in enumerate(variable.domains)]
    member = apply(variable.term, *indices)
    formula = (
        bind("ae", AMBIENT_LAW, _OUTCOME, below(ZERO, apply(member, _OUTCOME)))
        if variable.random
        else below(ZERO, member)
    )
    for index, domain in reversed(list(zip(indices, variable.domains, strict=True))):
        formula = bind("all", domain, index, formula)
    return formula


def _memberships(statement: Statement) -> list[Term]:
    """That `u` lies in `S`, where the claim writes `f(u)`, and `f` is bounded or compared over `S`."""
    sets: dict[tuple[Term, int], dict[Term, None]] = {}
    for formula in (statement.claim, *(each.formula for each in statement.hypotheses if not each.implicit)):
        for domain, fn in (part.args[:2] for part in subterms(formula) if part.op in _OVER_A_SET):
            if domain.free - {DIMENSION} and not domain.loose and domain.op != "lam":
                member = var("member!condition", domain.sort.args[0])
                for value in subterms(apply(fn, member)):
                    if value.op == "app" and value.args[1] is member:
                        sets.setdefault(_place(value), {})[domain] = None

    def demand(term: Term) -> Iterator[Term]:
        for domain in sets.get(_place(term), ()) if term.op == "app" else ():
            point = total(term.args[1])
            if domain.op not in ("range", "from") or (
                point in statement.claim.free and point not in domain.free
            ):
                yield apply(total(domain), point)

    found = unsaid(_wherever(statement.claim, demand), statement) if sets else []
    found = [each for each in found if each.op != "all" or each.args[0].op != "lam"]  # not of a whole space
    return [each for each in found if _converse(each) not in found]


def _converse(inclusion: Term) -> Term | None:
    """With it, two sets would be one, which is no plain condition."""
    if inclusion.op != "all":
        return None
    member, body = unbind(inclusion.args[1], inclusion)
    is_one = body.op == "app" and body.args[1] is member
    return bind("all", body.args[0], member, apply(inclusion.args[0], member)) if is_one else None


def _place(value: Term) -> tuple[Term, int]:
    """The function, and which of its arguments was given last."""
    function, arguments = spine(value)
    return function, len(arguments)


def _independence(variables: list[Variable], claim: Term) -> list[Term]:
    """Of the few variables or members that the claim writes, or of those of one family that it runs over."""
    names = {variable.term for variable in variables}
    values = (part for part in subterms(claim) if part.op == "app" and part.args[1].sort is OUTCOME)
    members = list(dict.fromkeys(total(value.args[0]) for value in values if spine(value)[0] in names))
    if not any(member.loose for member in members):
        return [_independent(members)] if 2 <= len(members) <= _MOST_LISTED else []
    families = [variable for variable in variables if variable.domains]
    if len(families) != 1 or len(families[0].domains) != 1:
        return []
    (family,) = families
    runs = (part for part in subterms(claim) if part.args[:1] and family.term in part.free)
    domains = (*(part.args[0] for part in runs), family.domains[0])
    ranges = [each for each in domains if each.op in ("range", "from") and not each.loose]
    return [op("independent", AMBIENT_LAW, each, family.term) for each in ranges[:1]]


def _independent(members: list[Term]) -> Term:
    index, listed = var("i!condition"), apply(members[-1], _OUTCOME)
    for place in reversed(range(1, len(members))):
        listed = op("ite", eq(index, num(place)), apply(members[place - 1], _OUTCOME), listed)
    return op(
        "independent", AMBIENT_LAW, op("range", ONE, num(len(members))), lam(index, lam(_OUTCOME, listed))
    )
