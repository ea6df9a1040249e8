"""Takes the mean of both sides of what is known of a conditional mean, where the goal has only plain ones."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.binders import combined, distribute
from derive.prover.engine.context import Context
from derive.prover.engine.logic import normalized, rewritten
from derive.prover.engine.marks import CONGRUENCE, MONOTONE
from derive.prover.engine.shapes import is_comparison, margin, operators, outer_atoms, separate, symbols
from derive.prover.rewriting.simplify import by_rewriting_lemma
from derive.terms.build import ZERO, bind, conjuncts, unbind
from derive.terms.term import Term, apply, lam, op

_MAX_FACTS = 6


def averages(ctx: Context, goal: Term) -> list[Theorem]:
    """The other almost sure comparisons on the goal's variables are averaged with it."""
    if "cond" not in ctx.operators or "cond" in operators(goal) or "E" not in operators(goal):
        return []
    facts = [each for each in ctx.knowledge.facts if each.op == "ae" and symbols(each) & symbols(goal)]
    found: list[Theorem] = []
    for fact in sorted(facts, key=lambda each: "cond" not in operators(each))[:_MAX_FACTS]:
        outcome, body = unbind(fact.args[1], goal, *ctx.knowledge.variables)
        found += _averaged(ctx, fact.args[0], outcome, normalize(body), symbols(goal))
    return found


def _averaged(
    ctx: Context, law: Term, outcome: Term, formula: Term, about: frozenset[Term]
) -> Iterator[Theorem]:
    for part in conjuncts(formula):
        if part.op == "all" and part.args[0].op in ("range", "from") and outcome not in part.args[0].free:
            inner, index = ctx.fix(part.args[0], part, outcome)
            for each in _averaged(inner, law, outcome, normalize(apply(part.args[1], index)), about):
                yield from filter(None, [inner.generalize(index, part.args[0], each)])
        elif is_comparison(part) and outcome in part.free and len(separate(margin(part), outcome)) > 1:
            if "cond" in operators(part) or symbols(part) <= about:
                yield from filter(None, [_mean_of(ctx, law, outcome, part)])


def _mean_of(ctx: Context, law: Term, outcome: Term, comparison: Term) -> Theorem | None:
    relation = "eq" if comparison.op == "eq" else "le"
    parts = [(scale, lam(outcome, part)) for scale, part in separate(margin(comparison), outcome)]
    nothing, gap = [(ZERO, parts[0][1])], combined(ctx, law, parts)
    always = ctx.quick(bind("ae", law, outcome, op(relation, ZERO, margin(comparison))))
    equations = [each for side in (nothing, parts) if always and (each := distribute(ctx, "E", law, side))]
    if not always or len(equations) < 2:
        return None
    mark = CONGRUENCE if relation == "eq" else MONOTONE
    means = ctx.use_marked(mark, ("E", relation), (law, lam(outcome, ZERO), gap), always)
    if means is None:
        return None
    means = normalized(rewritten(means, *equations))
    towers = (atom for atom in outer_atoms(means.conclusion) if atom.op == "E" and "cond" in operators(atom))
    return normalized(rewritten(means, *filter(None, (by_rewriting_lemma(ctx, atom) for atom in towers))))
