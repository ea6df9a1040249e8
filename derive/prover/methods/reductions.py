"""Reduces a comparison or a property to simpler ones by its shape."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.arithmetic import linear
from derive.prover.engine.context import QUICK, ROUTINE, Context, Tactic
from derive.prover.engine.logic import arithmetic_law, by_logic, detach, normalized, restated
from derive.prover.engine.marks import is_opaque, is_property
from derive.prover.engine.shapes import (
    BINDERS,
    divide,
    is_comparison,
    is_plain,
    margin,
    monomial,
    monomials,
    operators,
    polynomial,
    replace,
    symbols,
)
from derive.terms.build import (
    FALSE,
    ONE,
    ZERO,
    add,
    conj,
    div,
    eq,
    implies,
    le,
    mul,
    neg,
    negate,
    sub,
)
from derive.terms.sorts import REAL
from derive.terms.term import Term, op, var

_MAX_ALIKE = 10
_X, _Y, _A = var("x"), var("y"), var("a")


def congruent(ctx: Context, goal: Term) -> Theorem | None:
    """Two terms with the same head are equal if their arguments are."""
    if goal.op != "eq" or goal.args[0].op in ("add", "mul", "num", "var"):
        return None
    left, right = goal.args
    if left.op != right.op or [a.sort for a in left.args] != [a.sort for a in right.args] or left.op == "lam":
        return None
    if left.op == "app" and left.args[0].op == "var" and left.args[0] is not right.args[0]:
        return None
    equations = []
    for mine, theirs in zip(left.args, right.args, strict=True):
        if mine is not theirs:
            if not (equation := ctx.prove(eq(mine, theirs))):
                return None
            equations.append(equation)
    return by_logic(goal, *equations)


def like_a_fact(ctx: Context, goal: Term) -> Theorem | None:
    """A property that is known of equal terms."""
    if not is_opaque(goal) or goal.op in ("all", "any", "ae") or ctx.depth == QUICK:
        return None
    prover = ctx.at(ROUTINE if is_property(goal) else QUICK)
    alike = [
        (p, fact)
        for p, fact in reversed(ctx.knowledge.facts.items())
        if p.op == goal.op and symbols(p) == symbols(goal)
    ]
    for formula, fact in alike[:_MAX_ALIKE]:
        if equal := congruent(prover, eq(formula, goal)):
            return kernel.transport(equal, fact)
    return None


def by_halves(ctx: Context, goal: Term) -> Theorem | None:
    """An equation as two inequalities, and a bound on a size as two bounds."""
    if BINDERS.isdisjoint(operators(goal)):
        return None
    if goal.op == "eq" and goal.args[0].sort is REAL and "sup" in operators(goal):
        halves = conj(le(*goal.args), le(*reversed(goal.args)))
    elif goal.op in ("le", "lt") and (size := _size_on_left(goal)):
        values = (size.args[0], neg(size.args[0])) if size.op == "abs" else size.args
        halves = conj(*(replace(goal, size, value) for value in values))
    else:
        return None
    both = ctx.prove(halves)
    return both and ctx.know(both).quick(goal)


def _size_on_left(goal: Term) -> Term | None:
    """A size or the larger of two on the small side, or the smaller of two on the large side."""
    signed = ((atom, c) for c, factors in monomials(margin(goal)) for atom, k in factors if k == 1)
    sizes = (atom for atom, c in signed if atom.op in (("abs", "max2") if c < 0 else ("min2",)))
    return next((atom for atom in sizes if not BINDERS.isdisjoint(operators(atom))), None)


def under_monotone(ctx: Context, goal: Term) -> Theorem | None:
    """sqrt(A) <= sqrt(B) from A <= B, and likewise for exp and log."""
    if (
        goal.op not in ("le", "lt")
        or goal.args[0].op not in ("sqrt", "exp", "log")
        or goal.args[1].op != goal.args[0].op
    ):
        return None
    inside_ = ctx.prove(op(goal.op, *(side.args[0] for side in goal.args)))
    return inside_ and ctx.know(inside_).quick(goal)


def common_factor(goal: Term) -> Term | None:
    """One that makes a comparison hard for Z3, or that the normal form hides: exp(a)*E[X] <= exp(b)."""
    parts = monomials(margin(goal)) if goal.op == "le" else ()
    if len(parts) < 2:
        return None
    shared = [(a, min(dict(other).get(a, 0) for _, other in parts)) for a, _ in parts[0][1] if not symbols(a)]
    if sum(k for _, k in shared) > 1:
        return monomial(1, shared)
    growths = [[atom for atom, _ in part if atom.op == "exp"] for _, part in parts]
    beside = [
        found
        for found, (_, part) in zip(growths, parts, strict=True)
        if any(a.op in BINDERS for a, _ in part)
    ]
    return beside[0][0] if len(parts) == 2 and all(growths) and beside else None


def without_common_factor(ctx: Context, goal: Term) -> Theorem | None:
    factor = common_factor(goal)
    if not (factor and (sign := ctx.quick(le(ZERO, factor)))):
        return None
    ((_, divisor),) = monomials(factor)
    quotients = [(c, divide(own, divisor)) for c, own in monomials(margin(goal))]
    rest = div(margin(goal), factor) if factor.op == "exp" else polynomial((c, q or ()) for c, q in quotients)
    low = polynomial((-c, own) for c, own in monomials(normalize(rest)) if c < 0)
    values = {_A: factor, _X: low, _Y: normalize(add(rest, low))}
    law = arithmetic_law(conj(le(ZERO, _A), le(_X, _Y)), le(mul(_A, _X), mul(_A, _Y)), values)
    reduced = ctx.prove(le(low, values[_Y]))
    theorem = reduced and detach(law, ctx.quick, sign, reduced)
    return theorem and linear(ctx, goal, [normalized(theorem)])


def without_common_terms(ctx: Context, goal: Term, prove: Tactic) -> Theorem | None:
    """Norms, means and values that both sides only carry along would bring in facts that cannot help."""
    normal = normalize(goal) if is_comparison(goal) and not ctx.citations and not ctx.focus else FALSE
    left, right = map(monomials, normal.args) if is_comparison(normal) else ((), ())
    common = polynomial(part for part in left if part in right)
    shorter = (
        normalize(op(normal.op, *(sub(side, common) for side in normal.args))) if symbols(common) else goal
    )
    if shorter is goal or not (same := linear(ctx, eq(shorter, normal), ())):
        return prove(ctx, goal)
    theorem = prove(ctx, shorter)
    return theorem and restated(kernel.transport(same, theorem), goal)


def stated_bounds(ctx: Context, goal: Term) -> Iterator[Theorem]:
    """The facts, cited ones first, that bound the goal's means and sums just as they stand in it."""
    goal = normalize(goal)
    if goal.op in ("le", "lt") and not BINDERS.isdisjoint(operators(goal)):
        for fact in dict.fromkeys((*ctx.focus, *reversed(ctx.knowledge.facts.values()))):
            if fact.conclusion.op in ("le", "lt"):
                gap = normalize(sub(margin(goal), margin(fact.conclusion)))
                yield from [fact] if BINDERS.isdisjoint(operators(gap)) else []


def through_bound(ctx: Context, goal: Term, fact: Theorem) -> Theorem | None:
    """From A <= B, that A <= C, by comparing the numbers B and C."""
    normal = normalize(goal)
    gap = normalize(sub(margin(normal), margin(fact.conclusion)))
    rest = ctx.prove(op("lt" if (normal.op, fact.conclusion.op) == ("lt", "le") else "le", ZERO, gap))
    theorem = rest and linear(ctx, normal, [fact, rest])
    return theorem and ctx.release(restated(theorem, goal))


def by_implication(ctx: Context, goal: Term) -> Theorem | None:
    """A comparison of two indicators, as what it says about their conditions."""
    parts = monomials(margin(goal)) if is_comparison(goal) else ()
    tests = [
        factors[0][0] for _, factors in parts if len(factors) == 1 and factors[0][0].args[1:] == (ONE, ZERO)
    ]
    if len(tests) != 2 or len(tests) < sum(bool(factors) for _, factors in parts):
        return None
    first, second = (test.args[0] for test in tests)
    if is_plain(first) and is_plain(second):
        return None
    proofs = []
    for values in product((ONE, ZERO), repeat=2):
        if normalize(replace(replace(goal, tests[0], values[0]), tests[1], values[1])) is FALSE:
            # Rule this case out, from a condition that holds if there is one.
            literals = sorted(zip(values, (first, second), strict=True), key=lambda pair: pair[0] is ZERO)
            given, excluded = (test if value is ONE else negate(test) for value, test in literals)
            if not (proof := ctx.prove(implies(given, negate(excluded)))):
                return None
            proofs.append(proof)
    return linear(ctx, goal, proofs)
