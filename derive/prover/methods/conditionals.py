"""Comparisons of conditional means, by comparing what stands under them."""

from __future__ import annotations

from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.almost_sure import at_outcome
from derive.prover.engine.arithmetic import arithmetic, linear
from derive.prover.engine.context import QUICK, Context
from derive.prover.engine.logic import normalized
from derive.prover.engine.marks import CONGRUENCE, MONOTONE
from derive.prover.engine.premises import premises_for
from derive.prover.engine.shapes import (
    divide,
    is_comparison,
    margin,
    monomial,
    monomials,
    operators,
    outer_atoms,
    replace,
)
from derive.prover.rewriting.simplify import on_simple_form, simplified
from derive.terms.build import ZERO, add, bind, le, lt, mul
from derive.terms.term import Term, apply, lam, op


def _outcome_of(ctx: Context, mean: Term, goal: Term) -> Term | None:
    """At which the conditional mean is taken, if nothing else in the goal was fixed after it."""
    points = (each.variable for each in ctx.knowledge.outcomes)
    point = next((each for each in points if normalize(apply(mean.args[2], each)) is mean.args[3]), None)
    return point if point and goal.free - point.free <= ctx.outside(point).knowledge.variables else None


def _pair(goal: Term) -> list[Term]:
    """Its two conditional means, the smaller first, if they are all that differs between its sides."""
    parts = sorted(monomials(margin(goal)), key=lambda part: part[0]) if is_comparison(goal) else []
    means = [atom for _, factors in parts for atom, _ in factors if atom.op == "cond"]
    is_pair = len(parts) == len(means) == 2 and means[0].args[2:] == means[1].args[2:]
    return means if is_pair and normalize(replace(margin(goal), *means)) is ZERO else []


def has_two_conditionals(ctx: Context, goal: Term) -> bool:
    return ctx.depth > QUICK and goal.op != "lt" and bool(_pair(goal))


def by_bodies(ctx: Context, goal: Term) -> Theorem | None:
    """As they are written: taken apart, they would each need the means of all their terms to exist."""
    low, high = _pair(goal)
    if (point := _outcome_of(ctx, low, goal)) is None:
        return None
    outer, (law, first, condition, _), second = ctx.outside(point), low.args, high.args[1]
    bodies = outer.prove(bind("ae", law, point, op(goal.op, apply(first, point), apply(second, point))))
    mark = CONGRUENCE if goal.op == "eq" else MONOTONE
    means = bodies and outer.use_marked(mark, ("cond", goal.op), (law, first, second, condition), bodies)
    return means and arithmetic(
        ctx,
        goal,
        [*filter(ctx.admits, premises_for(ctx, goal)), normalized(at_outcome(ctx, normalized(means), point))],
    )


def compares_conditionals(ctx: Context, goal: Term) -> bool:
    return ctx.depth > QUICK and goal.op == "le" and any(atom.op == "cond" for atom in outer_atoms(goal))


def under_condition(ctx: Context, goal: Term) -> Theorem | None:
    return on_simple_form(ctx, goal, _under_condition)


def _under_condition(ctx: Context, goal: Term) -> Theorem | None:
    first = next((atom for atom in outer_atoms(goal) if atom.op == "cond"), None)
    if first is None or goal.op != "le":
        return None
    law, _, condition, _ = first.args
    if (point := _outcome_of(ctx, first, goal)) is None:
        return None
    outer, terms = ctx.outside(point), []
    for coefficient, factors in monomials(margin(goal)):
        means = [pair for pair in factors if pair[0].op == "cond" and pair[0].args[2] is condition]
        if [degree for _, degree in means] == [1]:
            rest = monomial(coefficient, (pair for pair in factors if pair not in means))
            terms.append(mul(rest, apply(means[0][0].args[1], point)))
        else:
            terms.append(monomial(coefficient, factors))
    body = normalize(add(*terms))
    if body is margin(goal) or not (sign := outer.routine(bind("ae", law, point, le(ZERO, body)))):
        return None
    values = law, lam(point, ZERO), lam(point, body), condition
    averaged = outer.use_marked(MONOTONE, ("cond", "le"), values, sign)
    here = averaged and at_outcome(ctx, normalized(averaged), point)
    return here and linear(ctx, goal, [normalized(simplified(ctx, here))])


def _probability_below(goal: Term) -> Term | None:
    """A probability that the goal divides by."""
    below = (atom.args[0] for atom in outer_atoms(goal) if atom.op == "inv")
    return next((each for each in below if each.op == "E" and "ite" in operators(each)), None)


def conditions_on_event(ctx: Context, goal: Term) -> bool:
    return ctx.depth > QUICK and is_comparison(goal) and _probability_below(goal) is not None


def on_the_event(ctx: Context, goal: Term) -> Theorem | None:
    """Multiplies by the probability of the condition, which leaves plain means."""
    chance, terms = _probability_below(goal), []
    if chance is None or not (positive := ctx.quick(lt(ZERO, chance))):
        return None
    for coefficient, factors in monomials(margin(goal)):
        rest = divide(factors, ((op("inv", chance), 1),))
        terms.append(
            mul(chance, monomial(coefficient, factors)) if rest is None else monomial(coefficient, rest)
        )
    cleared = ctx.prove(normalize(op(goal.op, ZERO, add(*terms))))
    return cleared and ctx.know(cleared, positive).quick(goal)
