"""Brings two sums, or two events, into line with each other, so that their terms can be compared."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.context import QUICK, ROUTINE, Context
from derive.prover.engine.lemma_names import Named
from derive.prover.engine.logic import chain, restated, rewrite
from derive.prover.engine.marks import REFLECTION
from derive.prover.engine.shapes import is_comparison, margin, monomials, operators, symbols
from derive.prover.methods.termwise import termwise
from derive.terms.build import ONE, ZERO, eq, le, sub, unbind
from derive.terms.term import Term

_FUNCTIONS = frozenset({"exp", "log", "sqrt", "factorial", "binomial"})


def _compared(goal: Term, binder: str) -> list[Term]:
    parts = monomials(margin(goal)) if is_comparison(goal) else ()
    return list(dict.fromkeys(atom for _, factors in parts for atom, _ in factors if atom.op == binder))


def _equally_long(goal: Term) -> list[Term]:
    """The goal's two sums, if their ranges differ but have as many members."""
    sums = _compared(goal, "sum")
    ranges = {each.args[0] for each in sums}
    is_pair = len(sums) == len(ranges) == 2 and all(each.op == "range" for each in ranges)
    return sums if is_pair and len({normalize(sub(*each.args)) for each in ranges}) == 1 else []


def has_shifted_sums(ctx: Context, goal: Term) -> bool:
    return ctx.depth > QUICK and bool(_equally_long(goal))


def by_reindexing(ctx: Context, goal: Term) -> Theorem | None:
    """Runs through the second sum by the index of the first, forwards and then backwards."""
    first, second = _equally_long(goal)
    (low, high), fn = second.args[0].args, second.args[1]
    shifted = ctx.use(Named.SUM_SHIFT, m=low, n=high, d=normalize(sub(low, first.args[0].args[0])), a=fn)
    if shifted is None:
        return None
    shifted = chain(kernel.reflexivity(second), shifted)
    backwards = ctx.use_marked(REFLECTION, "sum", (*first.args[0].args, shifted.conclusion.args[1].args[1]))
    for equation in filter(None, (shifted, backwards and chain(shifted, kernel.symmetry(backwards)))):
        same = rewrite(goal, equation)
        aligned = normalize(same.conclusion.args[1])
        if theorem := ctx.quick(aligned) or termwise(ctx, aligned):
            return kernel.transport(kernel.symmetry(same), restated(theorem, same.conclusion.args[1]))
    return None


def compares_functions(goal: Term) -> bool:
    """Whether it compares two sums or means whose terms may take calculus to compare."""
    pairs = (pair for binder in ("sum", "E") for pair in combinations(_compared(goal, binder), 2))
    alike = [pair for pair in pairs if symbols(pair[0]) == symbols(pair[1])]
    return len(alike) == 1 and any(not _FUNCTIONS.isdisjoint(operators(each)) for each in alike[0])


def _thresholds(goal: Term) -> Iterator[Term]:
    """Of two events such as `X > s` and `X > t`, how `s` and `t` may compare."""
    tests = []
    for mean in _compared(goal, "E"):
        outcome, body = unbind(mean.args[1], goal)
        if body.op == "ite" and is_comparison(body.args[0]) and body.args[1] is ONE:
            tests.append(margin(body.args[0]))
    if len(tests) == 2 and outcome not in (gap := normalize(sub(*tests))).free:
        yield from (eq(gap, ZERO),) if goal.op == "eq" else (le(gap, ZERO), le(ZERO, gap))


def term_by_term(ctx: Context, goal: Term) -> Theorem | None:
    """With whatever methods the context allows for the terms."""
    normal = normalize(goal)
    for threshold in _thresholds(normal):
        if fact := ctx.prove(threshold):
            return ctx.know(fact).at(ROUTINE).prove(goal)
    theorem = by_reindexing(ctx, normal) if _equally_long(normal) else termwise(ctx, normal)
    return theorem and ctx.release(restated(theorem, goal))
