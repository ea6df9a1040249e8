"""The least value of a function of one real variable: where to look for it, and proving it least."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from derive.kernel import theorem as kernel
from derive.kernel.meaning import defined
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.analysis import computer_algebra
from derive.prover.analysis.convergence.limit_values import Limits
from derive.prover.analysis.evaluation import by_facts, once, thoroughly, use_at, value_of
from derive.prover.analysis.forms import branch_test, edges, is_written_out
from derive.prover.engine.context import ROUTINE, Context
from derive.prover.engine.logic import detach
from derive.prover.engine.marks import RULE
from derive.prover.engine.matching import matches
from derive.prover.engine.rules import claim_of
from derive.prover.engine.shapes import margin, outer_atoms
from derive.prover.rewriting.simplify import simple_form, simplify
from derive.terms.build import (
    ZERO,
    add,
    conj,
    conjuncts,
    div,
    eq,
    everything,
    le,
    neg,
    unbind,
)
from derive.terms.sorts import REAL
from derive.terms.term import Term, apply, lam, num, op, substitute


@dataclass(frozen=True)
class Choice:
    """An admissible point, or a way to approach the edge of the admissible ones."""

    point: Term | None  # None at infinity
    along: Term | None
    value: Term


class Objective:
    """A function to be made small, on the set where a condition holds."""

    def __init__(self, ctx: Context, domain: Term, fn: Term) -> None:
        self.ctx, self.domain, self.fn = ctx.at(ROUTINE), domain, fn
        self.inner, self.x = self.ctx.fix(domain, fn)
        self.body = simple_form(self.inner, normalize(apply(fn, self.x)))

    def points(self) -> Iterator[Term]:
        """The stationary points, the kinks and the edges."""
        if not is_written_out(self.body, self.x):
            return
        tests = [
            test for atom in outer_atoms(self.body) if self.x in atom.free and (test := branch_test(atom))
        ]
        yield from () if tests else computer_algebra.stationary_points(self.inner, self.body, self.x)
        yield from edges(conj(*tests, apply(self.domain, self.x)), self.x)

    def choices(self, points: list[Term]) -> Iterator[Choice]:
        """At the points that are admissible, then towards the others, then towards infinity."""
        points = [point for point in points if self.ctx.routine(defined(point))]
        inside = [point for point in points if self.ctx.routine(apply(self.domain, point))]
        for point in inside:
            yield Choice(point, None, value_of(computer_algebra.tidied(self.ctx, apply(self.fn, point))))
        ways = [(p, op(side, p)) for p in points if p not in inside for side in ("from_above", "from_below")]
        for edge, along in (*ways, (None, op("to_infinity")), (None, op("to_minus_infinity"))):
            limits = Limits(self.ctx, along, self.domain, self.fn, self.x)
            if limits.shows(apply(self.domain, limits.x)):
                limit = limits.of(substitute(self.body, {self.x: limits.x}))
                if limit and not limit.infinity:
                    yield Choice(edge, along, limit.value)

    def least(self, choice: Choice) -> Theorem | None:
        """That the function is nowhere below the value of the choice."""
        goal = le(choice.value, apply(self.fn, self.x))
        proof = self.inner.routine(goal) or thoroughly(self.inner).prove(goal)
        return proof and self.inner.generalize(self.x, self.domain, proof)

    def best(self) -> tuple[Choice, Theorem] | None:
        choices = list(self.choices(list(self.points())))
        for choice in choices:
            beaten = any(
                self.ctx.routine(op("lt", other.value, choice.value))
                for other in choices
                if other is not choice
            )
            if not beaten and (least := self.least(choice)):
                return choice, least
        return None


def at_choice(ctx: Context, fact: Theorem, choice: Choice) -> Theorem | None:
    """What `all x: condition implies ... and left <= right` gives at a choice.

    In the limit, that is what does not mention x, and the weak inequality between the limits.
    """
    if choice.along is None:
        return detach(kernel.specialize(fact, choice.point), ctx.prove) if choice.point else None
    limits = Limits(ctx, choice.along, fact.conclusion)
    pointwise = detach(kernel.specialize(fact, limits.x), limits.shows)
    if pointwise is None:
        return None
    *others, claim = conjuncts(pointwise.conclusion)
    if claim.op not in ("le", "lt"):
        return None
    gap = margin(claim)
    weak = limits.inner.know(kernel.collect(claim, pointwise)).quick(le(ZERO, gap))
    order = limits.keeps_order(limits.of(gap) or limits.by_equation(simplify(limits.inner, gap)), weak)
    lasting = limits.leave(
        kernel.collect(conj(*(part for part in others if limits.x not in part.free)), pointwise)
    )
    return order and lasting and kernel.collect(conj(lasting.conclusion, order.conclusion), lasting, order)


def is_over_reals(domain: Term) -> bool:
    """Whether a set is given by comparisons of a real variable."""
    if domain.sort.args[0] is not REAL or domain.op not in ("lam", "between", "above", "below"):
        return False
    return all(part.op in ("le", "lt", "not") for part in conjuncts(unbind(domain)[1]))


def supremum_value(ctx: Context, atom: Term) -> Theorem | None:
    """sup(S, g) = its value"""
    return once(ctx, "supremum", atom, lambda: _supremum(ctx, atom))


def _negated(ctx: Context, atom: Term) -> Objective:
    x, body = unbind(atom.args[1])
    return Objective(ctx, atom.args[0], lam(x, neg(body)))


def _supremum(ctx: Context, atom: Term) -> Theorem | None:
    objective = _negated(ctx, atom)
    best = objective.best()
    if best is None:
        return None
    choice, least = best
    (domain, fn), x, value = atom.args, objective.x, neg(choice.value)
    each = objective.inner.know(kernel.specialize(least, x)).quick(le(apply(fn, x), value))
    every = each and objective.inner.generalize(x, domain, each)
    if not (every and _is_bounded_by(ctx, atom, every)):
        return None
    if not (upper := ctx.know(every).routine(le(atom, value))):
        return None
    lower = _reached(objective, atom, choice)
    return ctx.know(upper, *lower).routine(eq(atom, value)) if lower else None


def _is_bounded_by(ctx: Context, atom: Term, every: Theorem) -> bool:
    """By a rule that takes the bound on each member as a premise. The context remembers the result."""
    pair = normalize(conj(op("bounded_above", *atom.args), every.conclusion))
    for lemma, _ in ctx.library.marked(RULE, "bounded_above"):
        premise, claim = claim_of(lemma).conclusion.args
        for part in (part for part in conjuncts(premise) if part.op == "all"):
            if any(use_at(ctx, lemma, b, every) for b in matches(normalize(conj(claim, part)), pair)[:1]):
                return True
    return False


def _reached(objective: Objective, atom: Term, choice: Choice) -> list[Theorem]:
    """Facts which show that the supremum is at least the value at a choice."""
    ctx, (domain, fn), x = objective.ctx, atom.args, objective.x
    above = objective.inner.routine(le(apply(fn, x), atom))
    if above is None:
        return []
    instance = kernel.discharge(apply(domain, x), above)
    found = at_choice(ctx, kernel.generalize(x, everything(REAL), instance), choice)
    tidy = (
        [computer_algebra.tidied(ctx, apply(objective.fn, choice.point))]
        if choice.point and not choice.along
        else []
    )
    return [found, *tidy] if found else []


def is_supremum_over_reals(atom: Term) -> bool:
    return atom.op == "sup" and is_over_reals(atom.args[0])


def by_suprema(ctx: Context, goal: Term) -> Theorem | None:
    facts = []
    for atom in outer_atoms(goal):
        if is_supremum_over_reals(atom):
            if value := supremum_value(ctx, atom):
                facts.append(value)
            else:
                objective = _negated(ctx, atom)
                facts += [
                    f
                    for c in objective.choices(list(objective.points()))
                    for f in _reached(objective, atom, c)
                ]
    return by_facts(ctx, goal, facts)


def member_between(ctx: Context, goal: Term) -> Theorem | None:
    """That some number meets conditions: where a supremum may be attained, or around their edges."""
    x = ctx.fresh("x", REAL, goal)
    condition = conj(*(apply(part, x) for part in goal.args))
    found = edges(condition, x)[:3]
    middles = [div(add(*pair), num(2)) for pair in combinations(found, 2)]
    suprema = [atom for atom in outer_atoms(normalize(condition)) if atom.op == "sup" and x not in atom.free]
    best = [
        point for atom in suprema if is_over_reals(atom.args[0]) for point in _negated(ctx, atom).points()
    ]
    for value in (*best, *middles, *(add(edge, num(step)) for edge in found for step in (1, -1))):
        if proof := ctx.prove(substitute(condition, {x: value})):
            return kernel.witness(goal, value, proof)
    return None
