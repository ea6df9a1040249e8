"""Proves an inequality as a chain would: one estimate after another, until what is left is routine."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial
from itertools import islice, product

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.arithmetic import linear
from derive.prover.engine.context import CAREFUL, ROUTINE, Context
from derive.prover.engine.logic import assume, by_logic, normalized, restated
from derive.prover.engine.search import Plan, limited
from derive.prover.engine.shapes import (
    BINDERS,
    is_comparison,
    margin,
    monomial,
    monomials,
    outer_atoms,
    polarities,
    symbols,
)
from derive.prover.engine.shapes import replace as put
from derive.prover.methods.estimating import DOWN, FACT, Estimate, estimates, ordered, solved
from derive.prover.methods.termwise import termwise
from derive.prover.rewriting.simplify import simplify
from derive.terms.build import ONE, ZERO, add, bind, le, mul, unbind
from derive.terms.term import Term, apply, num, op

_MAX_LINKS, _MAX_GOALS = 4, 24
_STEPS, _STEPS_FOR_CALCULUS = 300, 800
_COST_OF_GUESSING = 0.5  # without worlds to tell which estimates give away too much
_MAX_COMBINED = 3
_MULTIPLIERS = (0, 1, 0.5, 2, 0.25, 4)

Finish = Callable[[Theorem], Theorem]


@dataclass
class Chains:
    """Its goals say that a margin is positive. Each estimate makes that margin smaller."""

    ctx: Context
    relation: str
    head: str = ""  # of the only atoms that are estimated
    seen: set[Term] = field(default_factory=set)

    def plans(self, gap: Term, cost: float, finish: Finish, links: tuple[str, ...] = ()) -> Iterator[Plan]:
        ctx = self.ctx
        forms = [(gap, finish)]
        if equation := simplify(ctx, gap):
            same = kernel.symmetry(kernel.congruence(self.goal(gap), equation))
            forms.append(
                (equation.conclusion.args[1], lambda theorem: finish(kernel.transport(same, theorem)))
            )
        for form, back in forms if len(links) < _MAX_LINKS else ():
            for estimate in (*estimates(ctx, form, DOWN, head=self.head), *_for_names(ctx, form)):
                if estimate.value not in self.seen and len(self.seen) < _MAX_GOALS:
                    if not ctx.is_false(self.goal(estimate.value)):
                        self.seen.add(estimate.value)
                        yield self._plan(estimate, form, cost, back, (*links, estimate.reason))

    def goal(self, gap: Term) -> Term:
        return op(self.relation, ZERO, gap)

    def _plan(
        self, estimate: Estimate, gap: Term, cost: float, finish: Finish, links: tuple[str, ...]
    ) -> Plan:
        ctx, rest = self.ctx, self.goal(estimate.value)
        cost += estimate.cost / 10
        label = "estimated by " + ", ".join(links)

        @cache
        def step() -> Theorem | None:
            link = estimate.prove()
            whole = link and linear(ctx, self.goal(gap), [normalized(link), assume(rest)])
            return whole and kernel.discharge(rest, whole)

        def back(theorem: Theorem) -> Theorem:
            implication = step()
            assert implication is not None
            return finish(kernel.modus_ponens(implication, theorem))

        def run(prover: Context) -> Theorem | None:
            theorem = step() and ctx.traced("what is left", rest, partial(prover.prove, rest))
            return theorem and back(theorem)

        def leads() -> Iterator[Plan]:
            if limited(ctx, _STEPS, step):
                is_numeric = not any(symbols(atom) for atom in outer_atoms(rest))
                careful = partial(run, replace(ctx, depth=CAREFUL, thorough=is_numeric))
                yield Plan(
                    f"{label}, with care", cost + (0.3 if is_numeric else 3), _STEPS_FOR_CALCULUS, careful
                )
                yield from self.plans(estimate.value, cost, back, links)

        return Plan(label, cost, _STEPS, partial(run, replace(ctx, depth=ROUTINE)), leads)


def chain_plans(ctx: Context, goal: Term, cost: float, head: str = "") -> Iterator[Plan]:
    normal, examples = normalize(goal), ctx.session.examples
    cost += 0 if examples and examples.are_exact else _COST_OF_GUESSING
    if normal.op in ("le", "lt"):
        yield from Chains(ctx.know(*_members_below(ctx, normal)), normal.op, head).plans(
            margin(normal), cost, lambda theorem: ctx.release(restated(by_logic(normal, theorem), goal))
        )


def _members_below(ctx: Context, goal: Term) -> Iterator[Theorem]:
    """That each supremum of the goal bounds its members, where the goal also sums over them."""
    for atom in outer_atoms(goal):
        if atom.op == "sup" and ("sum", atom.args[0]) in _binders(goal):
            member, value = unbind(atom.args[1], goal)
            yield from filter(None, [ctx.quick(bind("all", atom.args[0], member, le(value, atom)))])


def _binders(formula: Term) -> set[tuple[str, Term]]:
    return {(atom.op, atom.args[0]) for atom in outer_atoms(formula) if atom.op in ("E", "sum")}


def _alike_facts(ctx: Context, term: Term) -> list[Theorem]:
    """The comparisons, cited and late ones first, that have a mean or a sum like one in the term."""
    facts = dict.fromkeys((*ctx.focus, *reversed(ctx.knowledge.facts.values())))
    return [f for f in facts if is_comparison(f.conclusion) and _binders(f.conclusion) & _binders(term)]


def _for_names(ctx: Context, gap: Term) -> Iterator[Estimate]:
    """A mean or a sum in place of the name that bounds it, so that the two can be gathered."""
    for fact in _alike_facts(ctx, gap):
        for name, sign in polarities(gap).items():
            if name.op == "var" and sign and (value := solved(fact.conclusion, name, sign * DOWN)):
                smaller = normalize(put(gap, name, value))
                yield Estimate(smaller, FACT, 3, partial(ctx.routine, ordered(gap, smaller, DOWN)))


def by_multipliers(ctx: Context, goal: Term) -> Theorem | None:
    """Takes multiples of known comparisons of means from the goal, so that the rest holds at each outcome."""
    normal, examples = normalize(goal), ctx.session.examples
    law = next((atom.args[0] for atom in outer_atoms(normal) if atom.op == "E"), None)
    if law is None or examples is None or not is_comparison(normal):
        return None
    facts = [fact for fact in _alike_facts(ctx, normal) if normal.op != "eq" or fact.conclusion.op == "eq"]
    own = set(outer_atoms(normal))
    facts = [
        f for f in facts if all(a.op == "E" or a in own for a in outer_atoms(f.conclusion) if a.op in BINDERS)
    ]
    facts = facts[:_MAX_COMBINED]
    outcome = ctx.fresh("w", law.sort.args[0], normal)
    gaps = [margin(formula) for formula in (normal, *(fact.conclusion for fact in facts))]
    bodies = [_at_outcome(gap, law, outcome) for gap in gaps]
    rows = examples.values(bodies, outcome, law) if facts else []
    options = [_MULTIPLIERS + tuple(-m for m in _MULTIPLIERS[1:]) * (f.conclusion.op == "eq") for f in facts]

    def fits(multipliers: tuple[float, ...]) -> bool:
        rests = (
            own - sum(m * value for m, value in zip(multipliers, others, strict=True))
            for own, *others in rows
        )
        return any(multipliers) and all((-abs(r) if normal.op == "eq" else r) > -1e-7 for r in rests)

    for multipliers in islice(
        filter(fits, sorted(product(*options), key=lambda each: -each.count(0))), 2 * bool(rows)
    ):
        known = add(*(mul(num(Fraction(m)), gap) for m, gap in zip(multipliers, gaps[1:], strict=True)))
        rest = ctx.traced(
            "termwise", normal, partial(termwise, ctx, normalize(op(normal.op, known, gaps[0])))
        )
        if rest and (theorem := linear(ctx, normal, [rest, *facts])):
            return restated(theorem, goal)
    return None


def _at_outcome(gap: Term, law: Term, outcome: Term) -> Term:
    """With the body in place of the largest mean in each monomial."""
    parts = []
    for coefficient, factors in monomials(gap):
        means = [atom for atom, degree in factors if atom.op == "E" and atom.args[0] is law and degree == 1]
        part, mean = monomial(coefficient, factors), max(means, key=lambda atom: atom.size, default=None)
        parts.append(
            op("mul", *(apply(a.args[1], outcome) if a is mean else a for a in (ONE, *_factors(part))))
        )
    return add(*parts)


def _factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else (term,)
