"""Sums or unrolls a known relation between consecutive terms of a sequence."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.analysis.evaluation import by_facts, use_proving
from derive.prover.analysis.marks import RECURRENCE
from derive.prover.analysis.sequences.summation import closed_form, integral_bounds, is_elementary_sum
from derive.prover.engine.context import ROUTINE, Context
from derive.prover.engine.logic import detach
from derive.prover.engine.matching import matches
from derive.prover.engine.rules import Rule
from derive.prover.engine.shapes import (
    all_atoms,
    margin,
    monomials,
    outer_atoms,
    polynomial,
    quotient,
    symbols,
)
from derive.prover.methods.termwise import termwise
from derive.prover.rewriting.simplify import simple_form
from derive.prover.scalar.ratios import lowest_terms
from derive.terms.build import ONE, ZERO, add, div, le, mul, neg, sub
from derive.terms.sorts import REAL
from derive.terms.term import Term, apply, lam, num, op, substitute

_MAX_RANGES = 3


class Recurrence(NamedTuple):
    """At each k, the rule's unknown: value(k) <= factor*value(k - 1) + added"""

    rule: Rule
    value: Term
    factor: Term
    added: Term


def _at(term: Term, k: Term, place: Term) -> Term:
    return normalize(substitute(term, {k: place}))


def _later_terms(gap: Term, k: Term) -> list[Term]:
    """The members of sequences whose predecessors stand in the same relation."""
    terms = dict.fromkeys(
        a for _, factors in monomials(gap) for a, _ in factors if symbols(a) and k in a.free
    )
    return [term for term in terms if _at(term, k, sub(k, ONE)) in terms]


def recurrences(ctx: Context) -> list[Recurrence]:
    def find() -> Iterator[Recurrence]:
        for rule in reversed(ctx.knowledge.rules.values()):
            relation, unknown = rule.conclusion, rule.unknowns
            if len(unknown) == 1 and unknown[0].sort is REAL and op("integer", *unknown) in rule.premises:
                if relation.op in ("le", "lt", "eq") and relation.args[0].sort is REAL:
                    gaps = margin(relation), *[normalize(neg(margin(relation)))] * (relation.op == "eq")
                    yield from filter(None, (_read(rule, gap, unknown[0]) for gap in gaps))

    return ctx.cached("recurrences", lambda: list(find()))


def _read(rule: Rule, gap: Term, k: Term) -> Recurrence | None:
    def holding(terms: list[Term]) -> Term:
        return polynomial(part for part in monomials(gap) if any(atom in terms for atom, _ in part[1]))

    if not (later := _later_terms(gap, k)):
        return None
    earlier = [_at(term, k, sub(k, ONE)) for term in later]
    value = normalize(neg(holding(later)))
    before = _at(value, k, sub(k, ONE))
    factor = quotient(holding(earlier), before) or lowest_terms(div(holding(earlier), before))
    if {*earlier, *later}.isdisjoint(outer_atoms(factor)):
        return Recurrence(rule, value, factor, normalize(add(gap, value, neg(holding(earlier)))))
    return Recurrence(rule, value, ONE, normalize(add(gap, value, neg(before))))


def _ranges(recurrence: Recurrence, goal: Term) -> Iterator[tuple[Term, Term]]:
    """Those of the goal's sums, and those that lead to a term of the sequence that the goal has."""
    (k,), atoms = recurrence.rule.unknowns, all_atoms((goal,))
    starts = [p.args[0] for p in recurrence.rule.premises if p.op == "le" and p.args[1] is k]
    terms = [atom for atom in outer_atoms(recurrence.value) if k in atom.free and symbols(atom)]
    found = (b for term in terms for atom in atoms if atom.op == term.op for b in matches(term, atom))
    ends = [end for end in dict.fromkeys(value for b in found for _, value in b.values)]
    yield from (
        (normalize(add(low, ONE)), high)
        for high in ends
        for low in ends
        if high.op != "num" and low is not high
    )
    yield from ((low, high) for high in ends if high.op != "num" for low in starts)
    about = symbols(recurrence.rule.conclusion)
    for atom in atoms:
        if atom.op in ("sum", "prod") and atom.args[0].op == "range" and about & symbols(atom):
            low, high = atom.args[0].args
            yield from ((low, high), (normalize(add(low, ONE)), normalize(add(high, ONE))))
            yield normalize(sub(low, ONE)), normalize(sub(high, ONE))


def _unrolled(ctx: Context, recurrence: Recurrence, low: Term, high: Term, goal: Term) -> Theorem | None:
    """By the lemma whose powers the goal has, and else by the first."""
    domain, (unknown,) = op("range", low, high), recurrence.rule.unknowns
    inner, k = ctx.fix(domain, recurrence.rule.conclusion)
    value, factor, added = (_at(term, unknown, k) for term in recurrence[1:])
    known = detach(kernel.instantiate(recurrence.rule.theorem, {}, {unknown: k}), inner.quick)
    step = le(value, add(mul(factor, _at(value, k, sub(k, ONE))), added))
    proof = known and inner.know(known).routine(step)
    every = proof and inner.generalize(k, domain, proof)
    terms = [value, *[factor] * (factor is not ONE), *[added] * (added is not ZERO)]
    lemmas = ctx.library.marked(RECURRENCE, (factor is not ONE, added is not ZERO)) if every else ()
    uses = []
    for marked in lemmas:
        values = [
            lam(k, t) if slot.sort.is_function else t for slot, t in zip(marked.slots[2:], terms, strict=True)
        ]
        if not any(k in each.free for each in values):
            uses.append((marked.lemma, marked.values(low, high, *values)))
    uses.sort(key=lambda use: not _shares_a_power(ctx.instance(use[0], **use[1]), goal))
    return next(filter(None, (every and use_proving(ctx, lemma, every, **at) for lemma, at in uses)), None)


def _shares_a_power(instance: Theorem | None, goal: Term) -> bool:
    powers = {atom for atom in outer_atoms(goal) if atom.op == "pow"}
    return bool(powers and instance and powers & {*outer_atoms(normalize(instance.conclusion.args[1]))})


def by_recurrence(ctx: Context, goal: Term) -> Theorem | None:
    groups: dict[tuple[Rule, Term, Term], list[Recurrence]] = {}
    for recurrence in recurrences(ctx):
        if symbols(recurrence.rule.conclusion) & symbols(goal):
            for low, high in islice(dict.fromkeys(_ranges(recurrence, goal)), _MAX_RANGES):
                groups.setdefault((recurrence.rule, low, high), []).append(recurrence)
    for (_, low, high), group in groups.items():
        facts = [fact for each in group if (fact := _unrolled(ctx.at(ROUTINE), each, low, high, goal))]
        brought = all_atoms(simple_form(ctx, normalize(fact.conclusion)) for fact in facts)
        for atom in filter(is_elementary_sum, brought):
            if atom.op == "sum" and atom not in outer_atoms(goal):
                value = closed_form(ctx, atom)
                facts += [value] if value else islice(integral_bounds(ctx, atom, 1), 1)
        if theorem := by_facts(ctx, goal, facts):
            return theorem
    return _by_last_term(ctx, goal)


def _by_last_term(ctx: Context, goal: Term) -> Theorem | None:
    """A falling sequence ends below each of its terms, and so below their mean."""
    sums = [atom for atom in outer_atoms(goal) if atom.op == "sum" and atom.args[0].op == "range"]
    for recurrence, whole in product(recurrences(ctx), sums):
        if recurrence.factor is not ONE or not symbols(recurrence.value) <= symbols(whole):
            continue
        (k,), domain = recurrence.rule.unknowns, whole.args[0]
        inner, index = ctx.at(ROUTINE).fix(domain, goal)
        end = _place_in(goal, recurrence.value, k, domain.args[1])
        start = _place_in(normalize(apply(whole.args[1], index)), recurrence.value, k, index)
        if start and end:
            below = _unrolled(inner, recurrence._replace(added=ZERO), normalize(add(start, ONE)), end, goal)
            every = below and inner.generalize(index, domain, below)
            if theorem := every and termwise(ctx.know(every), goal):
                return theorem
    return None


def _place_in(term: Term, value: Term, k: Term, near: Term) -> Term | None:
    """The `k` next to this one at which the term has the value."""
    places = (normalize(add(near, num(step))) for step in (0, -1, 1))
    return next((at for at in places if {*outer_atoms(_at(value, k, at))} <= {*outer_atoms(term)}), None)
