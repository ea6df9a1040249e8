"""Derivatives from the values near a point: through a simpler form there, or as a limit."""

from __future__ import annotations

from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.analysis.derivatives import derivative
from derive.prover.analysis.limits import Limits
from derive.prover.analysis.tools import continued, is_written_out, value_of
from derive.prover.context import Context
from derive.prover.shapes import operators
from derive.prover.simplify import simplify
from derive.terms.build import div, eq, sub
from derive.terms.term import Term, apply, op

_PIECEWISE = frozenset({"abs", "max2", "min2", "ite"})


def by_values_nearby(ctx: Context, fn: Term, point: Term) -> Theorem | None:
    if operators(fn).isdisjoint({"deriv", "E", "sum", "integral", *_PIECEWISE}) and not fn.free - point.free:
        return None
    near = Limits(ctx, op("at", point), fn)
    body = normalize(apply(fn, near.x))
    near.settle(body)
    return _by_simpler_form(near, fn, body) or _by_definition(near, fn, body)


def _by_simpler_form(near: Limits, fn: Term, body: Term) -> Theorem | None:
    ctx, point = near.outer, near.along.args[0]
    equation = simplify(near.inner, body)
    if equation is None:
        return None
    simpler = near.fn(value_of(equation))
    slope = derivative(ctx, simpler, point)
    there = slope and ctx.routine(eq(apply(fn, point), apply(simpler, point)))
    nearby = there and near.lift(equation)
    return (
        there
        and nearby
        and continued(ctx.use("derivative_congruent", there, nearby, f=fn, g=simpler, a=point), slope)
    )


def _by_definition(near: Limits, fn: Term, body: Term) -> Theorem | None:
    """At a point where two pieces meet."""
    ctx, point = near.outer, near.along.args[0]
    if _PIECEWISE.isdisjoint(operators(body)) or not is_written_out(body, near.x) or point.free:
        return None
    limit = near.of(div(sub(body, apply(fn, point)), sub(near.x, point)))
    if limit is None or limit.infinity:
        return None
    return ctx.use("derivative_as_limit", limit.theorem, f=fn, a=point, d=limit.value)
