"""Puts in what a named mean or random variable stands for, and leaves the formula's shape as it is."""

from __future__ import annotations

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.almost_sure import almost_surely
from derive.prover.engine.context import Context
from derive.prover.engine.logic import as_rewrite, chain, normalized, rewrite, rewritten
from derive.prover.engine.marks import CONGRUENCE
from derive.prover.engine.shapes import operators, outer_atoms
from derive.terms.build import spine
from derive.terms.statement import DIMENSION
from derive.terms.term import Term, apply, lam, subterms

_MAX_ROUNDS = 6


def with_definitions(ctx: Context, formula: Term) -> Theorem | None:
    """formula = the same with `E[X]` for a known `m = E[X]`, and with a sum for a variable that names it."""
    result = kernel.reflexivity(formula)
    for _ in range(_MAX_ROUNDS):
        current = normalize(result.conclusion.args[1])
        means = (part for part in subterms(current) if part.op == "E" and not part.loose)
        steps = (_in_mean(ctx, mean) for mean in sorted(means, key=lambda mean: mean.size))
        equations = [each for each in _definitions(ctx, "E") if each.conclusion.args[0] in current.free]
        if not (step := next(iter(equations), None) or next(filter(None, steps), None)):
            break
        result = as_rewrite(formula, chain(result, rewrite(current, step)))
    return None if result.conclusion.args[1] is formula else result


def with_sums_written_out(ctx: Context, goal: Term) -> tuple[Context, Theorem] | None:
    """goal = the same with each sum for its name, and a context that does not put the names back."""
    equations = {}
    for formula, fact in ctx.knowledge.facts.items():
        for equation in (fact, kernel.symmetry(fact)) if formula.op == "eq" else ():
            name, value = equation.conclusion.args
            head = spine(name)[0]
            is_a_name = head.op == "var" and head not in value.free and name in outer_atoms(goal)
            if is_a_name and any(
                each.op == "sum" and DIMENSION not in each.free for each in outer_atoms(value)
            ):
                equations[formula] = equation
    if not equations:
        return None
    knowledge = ctx.knowledge.copy()
    knowledge.facts = {formula: fact for formula, fact in knowledge.facts.items() if formula not in equations}
    names = {equation.conclusion.args[0] for equation in equations.values()}
    bearing = (
        fact for formula, fact in knowledge.facts.items() if not names.isdisjoint(outer_atoms(formula))
    )
    others = [normalized(rewritten(fact, *equations.values())) for fact in bearing]
    return ctx.over(knowledge).know(*others), rewrite(goal, *equations.values())


def _definitions(ctx: Context, head: str) -> list[Theorem]:
    """The known equations of a variable, or of its value at an outcome, with a term that has this head."""
    found = []
    for fact in (fact for formula, fact in ctx.knowledge.facts.items() if formula.op == "eq"):
        for equation in (fact, kernel.symmetry(fact)):
            name, value = equation.conclusion.args
            name = name.args[0] if name.op == "app" else name
            if name.op == "var" and name not in value.free and head in operators(value):
                found.append(equation)
    return found


def _in_mean(ctx: Context, mean: Term) -> Theorem | None:
    law, fn = mean.args
    inner, outcome = ctx.at_outcome(law, mean)
    body = normalize(apply(fn, outcome))
    equation = rewrite(
        body, *(each for each in _definitions(inner, "sum") if outcome in each.conclusion.free)
    )
    other = equation.conclusion.args[1]
    agree = almost_surely(ctx, law, outcome, equation) if other is not body else None
    return agree and ctx.use_marked(CONGRUENCE, ("E", "eq"), (law, fn, lam(outcome, other)), agree)
