"""What a one-off step may take to be finite.

Every mean is finite on a finite probability space, and every supremum on a finite set. So to assume
them finite is harmless if the claim does not speak of finiteness, and the hypotheses can be met there.
Finitely many conditions on means can be, whenever they can be met at all (Richter's theorem).
A divergence can be infinite on a finite space too, so only a model shows that it may be taken as finite.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache

from derive.kernel.meaning import over_parts, own_condition, total
from derive.terms.build import TRUE, conj, conjuncts, spine, unbind
from derive.terms.notions import is_notion, parts_of_value, unfolded, written_out
from derive.terms.sorts import BOOL, REAL, Sort
from derive.terms.statement import AMBIENT_LAW, Statement
from derive.terms.term import Term, apply, rebuild, subterms, var

_FINITENESS = ("integrable", "bounded_above", "finite", "converges", "has_integral", "defined")
_OF_INFINITELY_MANY_VALUES = ("cond", "limit", "integral", "deriv", "unit_uniform", *_FINITENESS)
_SAYS_FINITE = "lib.finite_"  # how the library names the condition under which a notion's value is finite


class Bearing(IntEnum):
    """What the form of a hypothesis tells about finite models."""

    NONE = 0  # if it can be met, it can be met in a finite model
    OPEN = 1  # a model must show that it can
    AGAINST = 2  # it may exclude them for some values of its parameters, which no one model would show


def finiteness(claim: Term) -> Term:
    """That the means and the suprema over abstract sets whose values the claim uses are finite."""
    if speaks_of_finiteness(claim):
        return TRUE
    return conj(*filter(_is_unconstrained, conjuncts(_conditions(claim))))


@cache
def speaks_of_finiteness(claim: Term) -> bool:
    """Then to take anything for finite may be to take the claim for granted."""
    said = written_out(claim, frozenset(part.op for part in subterms(claim) if _is_kept_whole(part)))
    return any(map(_asserts_finiteness, parts_of_value(said))) or _has_witness(total(said), True)


def decided_by_hypotheses(statement: Statement) -> set[Term]:
    """The variables whose means and suprema must be proved finite."""
    return _affected(statement, Bearing.AGAINST)


def needs_model(statement: Statement, assumed: Iterable[Term]) -> bool:
    """Whether only a model can show that the hypotheses allow what was assumed."""
    doubtful = _affected(statement, Bearing.OPEN)
    return any(
        not doubtful.isdisjoint(condition.free) or any(map(_says_finite, subterms(condition)))
        for condition in assumed
    )


def _says_finite(term: Term) -> bool:
    return term.op.startswith(_SAYS_FINITE)


def _finite_value(term: Term) -> tuple[Term, ...]:
    """The conditions, such as `finite_divergence(mu, nu)`, that say that a notion's value is finite."""
    if not is_notion(term) or not term.data.vouched:
        return ()
    if term.loose:  # it stands under a binder, and any arguments show whether it has such a condition
        term = rebuild(term, tuple(var(f"!{place}", arg.sort) for place, arg in enumerate(term.args)))
    return tuple(filter(_says_finite, conjuncts(total(unfolded(term).args[0]))))


def _is_kept_whole(term: Term) -> bool:
    """What its definition says of finiteness is no part of the claim."""
    return _says_finite(term) or bool(_finite_value(term))


@cache
def _conditions(term: Term) -> Term:
    if term.op == "defined":  # the guard on a vector or a matrix that is passed on whole
        return _conditions(term.args[0])
    wanted = (*conjuncts(own_condition(term)), *_finite_value(term)) if _may_be_infinite(term) else ()
    return conj(over_parts(term, _conditions), *(part for part in wanted if part.op != "any"))


def _may_be_infinite(term: Term) -> bool:
    over_set = term.op in ("sup", "inf") and term.args[0].sort.args[0].is_variable
    return over_set or term.op in ("E", "Var", "cond") or bool(_finite_value(term))


def _asserts_finiteness(part: Term) -> bool:
    if part.op == "defined" and any(map(_finite_value, subterms(part))):
        return True
    if part.op in ("eq", "le") and part.args[0] is part.args[1]:
        return any(map(_may_be_infinite, subterms(part)))
    return _says_finite(part) or (part.op in _FINITENESS and bool(_unknowns(part)))


def _has_witness(formula: Term, positive: bool) -> bool:
    """Whether it says that some number exists, which may be a bound."""
    if formula.op in ("all", "any") and (formula.op == "any") == positive and _unknowns(formula):
        if not formula.args[0].sort.args[0].is_variable and formula.args[0].op != "range":
            return True
    return any(_has_witness(*part) for part in _parts(formula, positive))


def _is_unconstrained(condition: Term) -> bool:
    """The claim's own guards are hypotheses, and a law that it names has no finite version."""
    guards = (part.args[0] for part in _subformulas(condition) if part.op == "implies")
    named_law = any(part.op == "unit_uniform" for part in subterms(condition))
    return not named_law and all(_bearing(guard, True) is Bearing.NONE for guard in guards)


def _subformulas(formula: Term) -> Iterator[Term]:
    yield formula
    for part, _ in _parts(formula, True):
        yield from _subformulas(part)


def _parts(formula: Term, positive: bool) -> list[tuple[Term, bool]]:
    """The formulas directly inside, each with whether it is asserted or denied."""
    match formula.op, formula.args:
        case "not", (inner,):
            return [(inner, not positive)]
        case "and" | "or", parts:
            return [(part, positive) for part in parts]
        case "implies", (premise, conclusion):
            return [(premise, not positive), (conclusion, positive)]
        case "eq" | "ite", parts if parts[1].sort is BOOL:
            return [(part, side) for part in parts for side in (True, False)]
        case "all" | "any", (domain, fn):
            member, body = unbind(fn, formula)
            return [(apply(domain, member), positive == (formula.op == "any")), (body, positive)]
        case "ae", (_, fn):
            return [(unbind(fn, formula)[1], positive)]
    return []


def _is_abstract(sort: Sort) -> bool:
    return sort.is_variable or sort.name == "law" or any(map(_is_abstract, sort.args))


@cache
def _unknowns(term: Term) -> frozenset[Term]:
    """The random variables, laws, abstract sets and functions on them. All else counts as a parameter."""
    return frozenset(name for name in term.free if _is_abstract(name.sort)) - {AMBIENT_LAW}


def _bearing(formula: Term, positive: bool, endless: frozenset[Term] = frozenset()) -> Bearing:
    """`endless` holds the variables around it that take infinitely many values."""
    if not _unknowns(formula):
        return Bearing.NONE
    least = Bearing.NONE
    if formula.op in ("all", "any") and formula.args[0].op != "range":
        member = unbind(formula.args[1], formula)[0]
        if (formula.op == "all") == positive:
            least, endless = Bearing.OPEN, endless | {member}
        elif member.sort.is_variable and any(name.sort is REAL for name in endless & formula.free):
            return Bearing.AGAINST
    if parts := _parts(formula, positive):
        return max(least, *(_bearing(part, side, endless) for part, side in parts))
    if formula.op in ("le", "lt", "eq"):
        if _bounds_from_below(formula, positive, endless):
            return Bearing.AGAINST
    elif formula.op in _FINITENESS:
        if not positive:
            return Bearing.AGAINST
        least = Bearing.NONE if formula.op in ("integrable", "bounded_above", "finite") else Bearing.OPEN
    elif formula.op not in ("independent", "app", "var", "integer"):
        return Bearing.AGAINST
    inside = (part for arg in formula.args for part in subterms(arg))
    return Bearing.OPEN if any(map(_takes_infinitely_many_values, inside)) else least


def _takes_infinitely_many_values(term: Term) -> bool:
    ranging = term.op in ("sup", "all", "any") and term.args[0].op != "range"
    return (ranging or term.op in (*_OF_INFINITELY_MANY_VALUES, "from")) and bool(term.free)


def _bounds_from_below(comparison: Term, positive: bool, endless: frozenset[Term]) -> bool:
    """Whether infinitely many means of one variable are each at least some given number."""
    low, high = (
        any(part.op == "E" and _varies(part, endless) for part in subterms(side))
        for side in (comparison.args if positive else comparison.args[::-1])
    )
    return low != high and (high or comparison.op == "eq")


def _varies(term: Term, endless: frozenset[Term]) -> bool:
    """An index does not count, since it selects another variable."""
    if endless.isdisjoint(term.free) or (term.op == "app" and _unknowns(spine(term)[0])):
        return False
    return term.op == "var" or any(_varies(arg, endless) for arg in term.args)


def _affected(statement: Statement, level: Bearing) -> set[Term]:
    """The unknowns of the hypotheses that bear at least that much, and all that are tied to them."""
    said = (total(written_out(hypothesis.formula)) for hypothesis in statement.hypotheses)
    formulas = [part for formula in said for part in conjuncts(formula)]
    found = {name for formula in formulas if _bearing(formula, True) >= level for name in _unknowns(formula)}
    independences = [f for f in formulas if any(part.op == "independent" for part in subterms(f))]
    if level is Bearing.OPEN and [formula.op for formula in independences] not in ([], ["independent"]):
        found.update(*map(_unknowns, independences))  # two together can force a normal law
    ties = [_unknowns(f) for f in formulas if level is Bearing.OPEN or f.op != "independent"]
    while new := [names for names in ties if not names <= found and not names.isdisjoint(found)]:
        found.update(*new)
    return found
