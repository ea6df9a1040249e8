"""Marks: what a theorem must look like to carry one, and the head under which it is then filed.

A file is checked against its marks when it is read, so this imports no solver.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from derive.kernel.meaning import total
from derive.terms.build import ZERO, add, conjuncts, mul, unbind
from derive.terms.notions import is_notion
from derive.terms.sorts import BOOL, REAL
from derive.terms.statement import Statement
from derive.terms.term import Term, apply, lam, subterms

RELATIONS = frozenset({"le", "lt", "eq"})
CONNECTIVES = frozenset({"and", "or", "not", "implies", "true", "false"})
ARITHMETIC = frozenset({"add", "mul", "inv", "pow", "num"})
QUANTIFIERS = frozenset({"all", "any", "ae", "eventually"})
EXISTENCE = frozenset(
    {"integrable", "finite", "bounded_above", "converges", "differentiable", "has_integral"}
)
_FINITENESS = "lib.finite"  # the notions on laws that are so named are side conditions, like `integrable`
_STRUCTURE = frozenset({"var", "bound", "app", "lam"})
_TRANSPARENT = RELATIONS | CONNECTIVES | _STRUCTURE | {"integer", "ite", "within"}


class Misfit(Exception):
    """A theorem does not have the shape that its mark needs. The message says what shape that is."""


class Reading(NamedTuple):
    head: Hashable = None  # a frozenset, to be filed under each of its members
    slots: tuple[Term, ...] = ()  # the variables that a method gives values to, in the mark's order


@dataclass(frozen=True, eq=False)
class Mark:
    word: str
    read: Callable[[Statement], Reading]


def is_opaque(term: Term) -> bool:
    """Whether it is a formula that Z3 cannot see into."""
    return term.sort is BOOL and term.op not in _TRANSPARENT


def is_property(term: Term) -> bool:
    """Independence, or a notion that is true or false."""
    of_a_law = any(argument.sort.name == "law" for argument in term.args)
    is_existence = term.op in EXISTENCE or (of_a_law and term.op.startswith(_FINITENESS))
    return is_opaque(term) and term.op not in QUANTIFIERS and not is_existence


def rewrite_head(term: Term) -> str:
    """The normal form may change one arithmetic operator into another, so they share a head."""
    return "arithmetic" if term.op in ARITHMETIC else term.op


def require(fits: object, shape: str) -> None:
    if not fits:
        raise Misfit(shape)


def conclusions(formula: Term) -> Iterator[Term]:
    """What a total formula says under its conjunctions, universal quantifiers and premises."""
    for part in conjuncts(formula):
        if part.op == "all":
            yield from conclusions(unbind(part.args[1], part)[1])
        elif part.op == "implies":
            yield from conclusions(part.args[1])
        elif part.op == "eq" and any(map(is_opaque, part.args)):
            yield from (inner for side in part.args for inner in conclusions(side))
        else:
            yield part


def premises(statement: Statement) -> list[Term]:
    return [part for hypothesis in statement.hypotheses for part in conjuncts(total(hypothesis.formula))]


def _claim(statement: Statement) -> Term:
    """Almost sure comparisons of conditional expectations are read at an outcome."""
    claim = total(statement.claim)
    body = unbind(claim.args[1], claim)[1] if claim.op == "ae" else claim
    return body if body.op in ("eq", "le") and body.args[0].op == "cond" else claim


def _operators(term: Term) -> frozenset[str]:
    return frozenset(part.op for part in subterms(term))


def variables(*slots: Term) -> bool:
    return all(slot.op == "var" for slot in slots) and len(set(slots)) == len(slots)


def _fact(statement: Statement) -> Reading:
    said = frozenset().union(*map(_operators, conclusions(total(statement.claim))))
    heads = said - _STRUCTURE - RELATIONS - CONNECTIVES - {"add", "mul", "num", "integer"}
    require(heads, "its claim must speak of a function, a sum, a mean or a notion")
    return Reading(heads)


def _rule(statement: Statement) -> Reading:
    said = list(conclusions(total(statement.claim)))
    telling = (_operators(part) - _STRUCTURE - RELATIONS - CONNECTIVES - ARITHMETIC for part in said)
    require(any(telling), "its claim must be a property, or speak of a function, a sum or a mean")
    return Reading(frozenset(part.op for part in said))


def _rewrite(statement: Statement) -> Reading:
    claim = _claim(statement)
    require(claim.op == "eq", "its claim must be one equation")
    left, right = claim.args
    require(left.op not in ("var", "num"), "its left side must be more than a variable or a number")
    require(right.free <= left.free, "each variable of its right side must stand on the left")
    return Reading(rewrite_head(left))


def _is_number_of_a_law(term: Term) -> bool:
    """Such as a mass, or a divergence."""
    return (
        is_notion(term)
        and term.sort is REAL
        and "law" not in term.data.roles
        and any(argument.sort.name == "law" for argument in term.args)
    )


def is_trigger(premise: Term) -> bool:
    """A premise that can set off a `forward` theorem."""
    if premise.op in RELATIONS and {side.op for side in premise.args} == {"E", "num"}:
        return True
    if premise.op == "all":
        body = unbind(premise.args[1], premise)[1]
        return body.op in RELATIONS and any(map(_is_number_of_a_law, subterms(body)))
    if premise.op == "ae" and premise.args[1].op == "lam":
        return premise.args[1].args[0].op == "le" and premise.args[1].args[0].args[0].op == "cond"
    sums = ["sum" in _operators(side) for side in premise.args] if premise.op == "le" else []
    return is_property(premise) or sums == [True, False]


def _forward(statement: Statement) -> Reading:
    heads = frozenset(premise.op for premise in premises(statement) if is_trigger(premise))
    require(heads, "it must assume a property, a bound on a sum or on all masses, or a number for a mean")
    return Reading(heads)


def _support(statement: Statement) -> Reading:
    claim = total(statement.claim)
    require(
        claim.op == "ae" and claim.args[0].op != "var",
        "it must claim something almost surely, under a law that is built from others",
    )
    return Reading(claim.args[0].op)


def _two_bodies(statement: Statement, relations: tuple[str, ...], shape: str) -> Reading:
    claim = _claim(statement)
    require(claim.op in relations, shape)
    left, right = claim.args
    require(left.op == right.op and len(left.args) >= 2 and left.args[0] is right.args[0], shape)
    slots = (*left.args[:2], right.args[1], *left.args[2:3])
    require(variables(*slots) and slots[1].sort.is_function, shape)
    return Reading((left.op, claim.op), slots)


def _congruence(statement: Statement) -> Reading:
    return _two_bodies(statement, ("eq",), "its claim must be like `sum(a(i) ...) = sum(b(i) ...)`")


def _monotone(statement: Statement) -> Reading:
    return _two_bodies(statement, ("le", "lt"), "its claim must be like `sum(a(i) ...) <= sum(b(i) ...)`")


def _linear(statement: Statement) -> Reading:
    claim, shape = _claim(statement), "its claim must be like `E[c*X + d*Y] = c*E[X] + d*E[Y]`"
    require(claim.op == "eq" and claim.args[1].op == "add", shape)
    whole, terms = claim.args[0], claim.args[1].args
    require([(term.op, len(term.args)) for term in terms] == [("mul", 2)] * 2, shape)
    (c, first), (d, second) = (term.args for term in terms)
    require(whole.op == first.op == second.op and len(whole.args) >= 2, shape)
    domain, f, g = first.args[0], first.args[1], second.args[1]
    require(variables(domain, f, g, c, d) and f.sort.is_function, shape)
    x, body = unbind(whole.args[1], claim)
    require(body is add(mul(c, apply(f, x)), mul(d, apply(g, x))), shape)
    return Reading(whole.op, (domain, f, g, c, d, *whole.args[2:3]))


def _over_a_set(statement: Statement, shape: str) -> tuple[Term, Term]:
    claim = total(statement.claim)
    require(claim.op == "eq" and claim.args[0].op in ("sum", "prod"), shape)
    require(variables(claim.args[0].args[1]), shape)
    return claim.args[0], claim.args[1]


def _empty(statement: Statement) -> Reading:
    shape = "its claim must give a sum or a product as a number"
    whole, value = _over_a_set(statement, shape)
    domain, fn = whole.args
    slots = (*domain.args, fn) if domain.op == "range" else (domain, fn)
    require(value.op == "num" and variables(*slots), shape)
    return Reading((whole.op, domain.op == "range"), slots)


def _endpoint(statement: Statement) -> Reading:
    shape = "its claim must give a sum or a product over `m..n` by one over a range with one end moved by 1"
    whole, value = _over_a_set(statement, shape)
    domain, fn = whole.args
    ranges = [part.args[0] for part in subterms(value) if part.op == whole.op and part.args[1] is fn]
    require(len(ranges) == 1 and domain.op == ranges[0].op == "range" and variables(*domain.args), shape)
    moves = tuple(_offset(new, old) for new, old in zip(ranges[0].args, domain.args, strict=True))
    require(moves in ((0, 1), (0, -1), (1, 0), (-1, 0)), shape)
    return Reading((whole.op, *moves), (*domain.args, fn))


def _offset(new: Term, old: Term) -> object:
    if new.op == "add" and len(new.args) == 2 and new.args[0] is old and new.args[1].op == "num":
        return new.args[1].data
    return 0 if new is old else None


def _reflection(statement: Statement) -> Reading:
    claim, shape = total(statement.claim), "its claim must be like `sum(a(m + n - i) ...) = sum(a(i) ...)`"
    require(claim.op == "eq" and claim.args[1].op in ("sum", "prod"), shape)
    domain, fn = claim.args[1].args
    require(
        domain.op == "range" and claim.args[0].args[:1] == (domain,) and variables(*domain.args, fn), shape
    )
    return Reading(claim.args[1].op, (*domain.args, fn))


def _selection(statement: Statement) -> Reading:
    shape = "its claim must give a sum or a product over `i in I if p(i)` by one over `I`"
    whole, _ = _over_a_set(statement, shape)
    member, test = unbind(whole.args[0])
    slots = (*(lam(member, part) for part in conjuncts(test)), whole.args[1])
    require(len(slots) == 3 and variables(*slots), shape)
    return Reading(whole.op, slots)


def _inclusion(statement: Statement) -> Reading:
    shape = "its claim must give a sum over any set by one over a larger set"
    part, whole = _over_a_set(statement, shape)
    require(whole.op == part.op and variables(whole.args[0], *part.args), shape)
    return Reading(part.op, (whole.args[0], *part.args))


def _exchange(statement: Statement) -> Reading:
    if (whole := _claim(statement).args[:1]) and whole[0].op == "cond":
        return _conditional_exchange(statement)
    claim, shape = total(statement.claim), "its claim must be like `E[Y*sum(X(i) ...)] = sum(E[Y*X(i)] ...)`"
    require(claim.op == "eq" and claim.args[0].op in ("E", "sum") and claim.args[1].op == "sum", shape)
    domain, fn = claim.args[0].args
    x, body = unbind(fn, claim)
    require(body.op == "mul" and len(body.args) == 2 and body.args[1].op == "sum", shape)
    factor, (indices, summand) = lam(x, body.args[0]), body.args[1].args
    table = lam(x, summand)
    require(variables(domain, indices, factor) and len(table.free) == 1, shape)
    return Reading(claim.args[0].op, (domain, indices, factor, table))


def _conditional_exchange(statement: Statement) -> Reading:
    shape = "its claim must be like `E[sum(X(i) ...) | Y] = sum(R(i) ...)`"
    claim = _claim(statement)
    require(claim.op == "eq" and claim.args[1].op == "sum", shape)
    law, fn, condition, _ = claim.args[0].args
    body = unbind(fn, claim)[1]
    require(body.op == "sum", shape)
    terms, values = (
        [name for name in side.args[1].free if name.sort.is_function] for side in (body, claim.args[1])
    )
    require(len(terms) == len(values) == 1 and variables(law, body.args[0], condition), shape)
    return Reading("cond", (law, body.args[0], *terms, *values, condition))


def _distribution(statement: Statement) -> Reading:
    shape = "it must assume a property of `X`, and claim a value for `E[g(X)]` with any function `g`"
    claim = total(statement.claim)
    require(claim.op == "eq" and claim.args[0].op == "E", shape)
    law, fn = claim.args[0].args
    outcome, body = unbind(fn, claim)
    require(body.op == "app", shape)
    g, variable = body.args[0], lam(outcome, body.args[1])
    heads = [p.op for p in premises(statement) if is_property(p) and variable in p.args]
    require(heads and variables(law, variable, g), shape)
    return Reading(heads[0], (law, variable, g))


def _factor(statement: Statement) -> Reading:
    claim = _claim(statement)
    shape = (
        "it must assume a property of `H`, and claim `E[H*X | Y] = H*E[X | Y]` or `E[H*X] = E[H*E[X | Y]]`"
    )
    require(claim.op == "eq" and claim.args[0].op in ("cond", "E"), shape)
    whole, conditionals = claim.args[0], [part for part in subterms(claim.args[1]) if part.op == "cond"]
    outcome, body = unbind(whole.args[1], claim)
    require(conditionals and body.op == "mul" and len(body.args) == 2, shape)
    slots = (whole.args[0], lam(outcome, body.args[0]), *conditionals[0].args[1:3])
    require(
        variables(*slots) and any(is_property(p) and slots[1] in p.args for p in premises(statement)), shape
    )
    return Reading(whole.op, slots)


def outputs(formula: Term) -> tuple[int, ...]:
    """The places of the arguments that a `synthesis` theorem computes."""
    if formula.op in RELATIONS:
        return (1,)
    last = max((i for i, arg in enumerate(formula.args) if arg.sort is not REAL), default=0)
    return tuple(range(last + 1, len(formula.args)))


def synthesis_head(formula: Term) -> Hashable:
    if formula.op == "le" and formula.args[0].op == "abs":
        return "size", formula.args[0].args[0].op
    return (formula.op, formula.args[0].op) if formula.op in RELATIONS else formula.op


def _synthesis(statement: Statement) -> Reading:
    claim = [ZERO, *conjuncts(total(statement.claim))][-1]
    if claim.op == "le" and claim.args[0].op == "abs":
        subject = claim.args[0].args[0]
        require(subject.op != "var" and variables(*subject.args), "it must bound one operation on variables")
        return Reading(synthesis_head(claim), subject.args)
    require(
        (is_property(claim) and outputs(claim)) or (claim.op == "eq" and claim.args[0].op != "var"),
        "its claim must be `abs(...) <= bound`, an equation, or a property that ends in numbers",
    )
    return Reading(synthesis_head(claim))


def _estimate(statement: Statement) -> Reading:
    claim = total(statement.claim)
    require(
        claim.op in RELATIONS and claim.args[0].op == "E" and any(map(is_property, premises(statement))),
        "it must assume a property, and claim a bound on a mean that stands on the left",
    )
    return Reading(claim.args[0].op)


def _points(statement: Statement) -> Reading:
    assumed = [premise for premise in premises(statement) if is_property(premise)]
    require(
        assumed and all(not is_opaque(part) for part in conclusions(total(statement.claim))),
        "it must assume a property, and claim comparisons or that a vector lies in a set",
    )
    return Reading(assumed[0].op)


def _folded(statement: Statement) -> Reading:
    require(any(is_notion(part) for part in subterms(statement.claim)), "it must be a notion")
    return Reading()


FACT = Mark("fact", _fact)
RULE = Mark("rule", _rule)
REWRITE = Mark("rewrite", _rewrite)
FORWARD = Mark("forward", _forward)
SUPPORT = Mark("support", _support)
SYNTHESIS = Mark("synthesis", _synthesis)
ESTIMATE = Mark("estimate", _estimate)
DISTRIBUTION = Mark("distribution", _distribution)
FACTOR = Mark("factor", _factor)
CONGRUENCE = Mark("congruence", _congruence)
MONOTONE = Mark("monotone", _monotone)
LINEAR = Mark("linear", _linear)
EMPTY_SET = Mark("empty", _empty)
ENDPOINT = Mark("endpoint", _endpoint)
REFLECTION = Mark("reflection", _reflection)
SELECTION = Mark("selection", _selection)
INCLUSION = Mark("inclusion", _inclusion)
EXCHANGE = Mark("exchange", _exchange)
POINTS = Mark("points", _points)
FOLDED = Mark("folded", _folded)
SEARCH = Mark("search", lambda _: Reading())
NEVER = Mark("never", lambda _: Reading())

MARKS = (
    *(FACT, RULE, REWRITE, FORWARD, SUPPORT, SYNTHESIS, ESTIMATE, DISTRIBUTION, FACTOR, POINTS, FOLDED),
    *(CONGRUENCE, MONOTONE, LINEAR, EMPTY_SET, ENDPOINT, REFLECTION, SELECTION, INCLUSION, EXCHANGE),
    *(SEARCH, NEVER),
)
