"""Grants that a mean or an integral exists, where the caller will report that as a condition."""

from __future__ import annotations

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.context import Context
from derive.prover.engine.logic import assume, assuming
from derive.prover.engine.shapes import operators, separate
from derive.terms.build import ONE, bind, spine, unbind
from derive.terms.notions import is_notion
from derive.terms.term import Term, subterms


def is_grantable(ctx: Context, goal: Term) -> bool:
    """Of one term that has an unknown function. Whether a formula has an integral is no matter of choice."""
    if not ctx.session.grantable or goal.op not in ("integrable", "has_integral"):
        return False
    domain, fn = goal.args
    if "unit_uniform" in operators(domain) or any(map(is_notion, subterms(domain))):
        return False
    point, body = unbind(fn, goal)
    parts = separate(normalize(body), point)
    values = (part for part in subterms(body) if point in part.free)
    return (
        [coefficient for coefficient, _ in parts] == [ONE]
        and any(is_notion(part) or (part.op == "app" and spine(part)[0].op == "var") for part in values)
        and goal.free <= ctx.session.grantable | ctx.knowledge.domains.keys()
    )


def grant(ctx: Context, goal: Term) -> Theorem | None:
    """For all values of the indices in it."""
    closed, indices = goal, list[Term]()
    for index, domain in reversed(ctx.knowledge.domains.items()):
        if index in closed.free:
            closed = bind("all", domain, index, closed)
            indices.insert(0, index)
    if not closed.free <= ctx.session.grantable:
        return None
    ctx.session.granted.add(closed)
    theorem = assume(closed)
    for index in indices:
        theorem = kernel.specialize(theorem, index)
        if theorem.conclusion.op == "implies":
            theorem = kernel.modus_ponens(theorem, assuming(theorem.conclusion.args[0]))
    return theorem
