"""For all values of which letters a premise is said."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from derive.language.binding import binds, free_names
from derive.language.formulas import Binary, Call, Comparison, Formula, Index, Name, Number, Range
from derive.language.walk import descendants
from derive.papers.judging.premises import Premise, is_a_bound, opened, under
from derive.papers.judging.roles import defined_symbol

_INDICES = frozenset("i j k l r s t n m tau".split())
COUNTERS = frozenset("ijk")
_SIZES = frozenset("nm")
POINTS = frozenset("u v w x y z".split())
_EVERYWHERE = (Name("real"), Name("vector"), Name("matrix"))


@dataclass(frozen=True)
class General:
    """The formula holds at all values of the variables."""

    formula: Formula
    variables: frozenset[str]
    doubtful: frozenset[str]  # to take one of these at another value is a condition


def range_ends(formulas: Iterable[Formula]) -> set[str]:
    ranges = (node for formula in formulas for node in descendants(formula) if isinstance(node, Range))
    return set(free_names(node.high for node in ranges))


def generalised(premise: Premise, granted: Sequence[Premise], claim: Formula) -> General:
    """By "for all", as parameters, as free points or indices, or as a letter that the claim binds."""
    written, horizons = set(free_names([claim])), range_ends([claim])
    bound = {name for node in descendants(claim) for name in binds(node)} - written
    formula, variables = _unquantified(premise.formula)
    variables |= set(premise.fact.variables) | _parameters(premise, granted) | _of_a_lemma(premise, granted)
    points = _free_points(premise) - written - variables
    variables |= points
    indices = (_free_indices(premise) | (bound & premise.names if premise.is_claimed else set())) - horizons
    indices -= variables
    # A line holds at another index only if what was supposed of its own index does.
    is_near = not premise.fact.supposing  # its sentence has not ended, so all that is granted bears on it
    supposed = [
        other
        for other in granted
        if other.fact is not premise.fact and (other.names & indices) - _free_indices(other)
        if not premise.is_claimed or other.fact in (*premise.fact.supposing, *premise.fact.guards) or is_near
        if other.defined is None or defined_symbol(other.said) in premise.names
        if not _parameters(other, granted) & indices
        and (premise.is_claimed or other.defined in [Name(index) for index in indices])
    ]
    formula = under([other.formula for other in supposed], formula)
    return General(formula, frozenset(variables | indices), premise.fact.picked.union(points))


def of_a_comment(premise: Premise, claim: Formula, declared: Collection[str]) -> General:
    """An index that nothing runs over may name one member. One that the link writes may be an induction's."""
    clauses = opened(premise.formula)[0]
    is_finite = all(isinstance(each.domain, Range) and each.domain.high != Name("oo") for each in clauses)
    # The prover takes what is said of a finite range where it needs it.
    formula, variables = (premise.formula, set()) if is_finite else _unquantified(premise.formula)
    variables |= _parameters(premise, ()).difference(declared)
    written = set(free_names([claim]))
    bound = {name for node in descendants(claim) for name in binds(node)} - written
    passed = (part for node in descendants(premise.said) if isinstance(node, Call) for part in node.arguments)
    counters = COUNTERS.intersection(part.name for part in passed if isinstance(part, Name))  # `w_t(i)`
    indices = _free_indices(premise) | ((counters | bound & indices_in(premise.said)) & premise.names)
    indices -= {*variables, *range_ends([claim]), *declared}
    doubtful = indices - premise.running | (set() if _is_a_range(premise.said) else indices & written)
    if premise.fact.mood == "define":
        doubtful -= set(free_names([premise.defined])) if premise.defined else set()
    return General(formula, frozenset(variables | indices), frozenset(doubtful))


def _is_a_range(formula: Formula) -> bool:
    """`0 <= w_t(i)` and `a_i <= X_i`, which no induction supposes."""
    if not isinstance(formula, Comparison) or "=" in formula.relations:
        return is_a_bound(formula)
    return all(isinstance(side, Name | Index | Number) or _is_a_member(side) for side in formula.operands)


def _is_a_member(formula: Formula) -> bool:
    return isinstance(formula, Call) and isinstance(formula.function, Index)


def indices_in(formula: Formula) -> set[str]:
    members = (node for node in descendants(formula) if isinstance(node, Index))
    return {name for member in members for name in free_names(member.indices)}


def _unquantified(formula: Formula) -> tuple[Formula, set[str]]:
    clauses, conditions, said = opened(formula)
    names = {clause.name for clause in clauses}
    if not clauses or len(names) < len(clauses) or not names.isdisjoint(free_names([formula])):
        return formula, set()
    ranges = [
        Binary("in", Name(each.name), each.domain) for each in clauses if each.domain not in _EVERYWHERE
    ]
    filters = [clause.condition for clause in clauses if clause.condition]
    return under([*ranges, *filters, *conditions], said), names


def _parameters(premise: Premise, granted: Sequence[Premise]) -> set[str]:
    """Of a function or a family that it defines, or gives a formula for."""
    left = premise.defined
    if not (premise.fact.mood in ("define", "let") or (premise.is_claimed and isinstance(left, Call))):
        return set()
    named = {other.defined.name for other in granted if isinstance(other.defined, Name)}
    found: set[str] = set()
    if isinstance(left, Call):
        found = {part.name for part in left.arguments if isinstance(part, Name)} - named
        found = found & POINTS if premise.is_claimed else found
        left = left.function
    if isinstance(left, Index) and not premise.is_claimed:
        # Beside `Z_0` and `Z_i`, a definition of `Z_n` is that of the last one.
        kin = [other for other in granted if other.fact is premise.fact]
        has_others = sum(defined_symbol(other.said) == defined_symbol(premise.said) for other in kin) > 2
        found |= set(free_names(left.indices)) & _INDICES - (_SIZES if has_others else set())
    return found


def _of_a_lemma(premise: Premise, granted: Sequence[Premise]) -> set[str]:
    """Its points. Where it is cited, also the numbers and variables that its own statement introduces."""
    if not premise.is_a_lemma:
        return set()
    found = POINTS & premise.names
    if premise.is_cited:
        found |= premise.names - {name for other in granted for name in other.names if other.defined}
    return set(found) - _heads(premise)


def _free_points(premise: Premise) -> set[str]:
    """Those of an earlier display of which the text says nothing."""
    fact = premise.fact
    if fact.kind != "display" or premise.defined:
        return set()
    spoken = {subject for other in (*fact.supposing, *fact.guards) for subject in other.subjects}
    return set(POINTS & premise.names) - spoken - _heads(premise)


def _heads(premise: Premise) -> set[str]:
    """The names that it applies or indexes."""
    nodes = list(descendants(premise.bare))
    heads = free_names(node.function for node in nodes if isinstance(node, Call))
    heads += free_names(node.base for node in nodes if isinstance(node, Index))
    return {*heads, *(name.removeprefix("grad_") for name in heads)}


def _free_indices(premise: Premise) -> set[str]:
    """`a_i \\le X_i` is said of each `i`, but a hypothesis of induction, or `x = x_t`, only of one."""
    fact, sentence = premise.fact, premise.fact.sentence
    if not premise.is_claimed and sentence and fact.mood not in ("let", "define", "each"):
        is_in_a_proof = sentence.region.home.kind == "proof" and not is_a_bound(premise.formula)
        if is_in_a_proof or re.search("induct", sentence.text, re.IGNORECASE):
            return set()
    part = premise.defined if premise.defined and not premise.is_claimed else premise.said
    return (indices_in(part) & _INDICES & premise.names) - range_ends([premise.said]) - _SIZES
