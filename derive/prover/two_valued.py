"""The mean of any function of one Bernoulli variable or one fair sign."""

from __future__ import annotations

from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.conditioning import as_function_of
from derive.prover.context import Context
from derive.prover.instances import from_facts
from derive.prover.shapes import atoms
from derive.terms.build import unbind
from derive.terms.sorts import REAL
from derive.terms.term import Term, lam, op, var

_PARAMETER = var("?p")


def two_point_mean(ctx: Context, mean: Term) -> Theorem | None:
    def laws_known() -> set[str]:
        formulas = (*ctx.knowledge.facts, *(rule.conclusion for rule in ctx.knowledge.rules.values()))
        return {formula.op for formula in formulas} & {"bernoulli", "rademacher"}

    if not (kinds := ctx.cached("two-valued", laws_known)):
        return None
    law = mean.args[0]
    outcome, body = unbind(mean.args[1], law, *ctx.knowledge.variables)
    values = [a for a in atoms(normalize(body)) if a.op == "app" and a.sort is REAL and outcome in a.free]
    g = as_function_of(normalize(body), values[-1], outcome) if values else None
    if g is None:
        return None
    variable = lam(outcome, values[-1])
    if "rademacher" in kinds and (found := ctx.use("rademacher_mean", law=law, X=variable, g=g)):
        return found
    known = next(from_facts(ctx, op("bernoulli", law, variable, _PARAMETER)), None)
    return known and ctx.use("bernoulli_mean", law=law, X=variable, g=g, p=known.values[0][1])
