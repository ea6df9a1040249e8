"""Takes a bound that holds for each value of a parameter at the value that makes it least."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.analysis.objectives import Objective
from derive.prover.engine.context import Context
from derive.prover.engine.logic import detach, normalized
from derive.prover.engine.rules import Rule
from derive.prover.engine.shapes import is_plain, margin, symbols
from derive.prover.methods.reductions import through_bound
from derive.terms.build import conj, sub
from derive.terms.sorts import REAL
from derive.terms.term import Term, lam, op, substitute

_MAX_POINTS = 3


def tunable(ctx: Context, goal: Term) -> Iterator[tuple[Rule, Term]]:
    """Each with the amount by which its bound exceeds that of the goal, which is a formula in numbers."""
    normal = normalize(goal)
    for rule in ctx.knowledge.rules.values() if normal.op == "le" else ():
        if rule.conclusion.op in ("le", "lt") and [each.sort for each in rule.unknowns] == [REAL]:
            excess, (unknown,) = normalize(sub(margin(rule.conclusion), margin(normal))), rule.unknowns
            is_real = op("integer", unknown) not in rule.premises
            if is_real and unknown in excess.free and not symbols(excess):
                yield rule, excess


def at_best_value(ctx: Context, goal: Term, rule: Rule, excess: Term) -> Theorem | None:
    (unknown,), x = rule.unknowns, ctx.fresh("x", REAL, goal)
    allowed = conj(*(each for each in rule.premises if is_plain(each)))
    objective = Objective(ctx, *(lam(x, substitute(each, {unknown: x})) for each in (allowed, excess)))
    for point in islice(objective.points(), _MAX_POINTS):
        bound = detach(kernel.instantiate(rule.theorem, {}, {unknown: point}), ctx.prove)
        if theorem := bound and through_bound(ctx, goal, normalized(bound)):
            return theorem
    return None
