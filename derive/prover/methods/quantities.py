"""Proves a comparison with a name for each norm, inner product, mean and value at a point.

Many lines only add up, rearrange or telescope such quantities. Written out, they cost ten times as much.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.context import Context, Tactic
from derive.prover.engine.knowledge import Knowledge
from derive.prover.engine.logic import detach
from derive.prover.engine.marks import is_opaque
from derive.prover.engine.search import Plan, limited
from derive.prover.engine.shapes import (
    BINDERS,
    is_a_size,
    is_comparison,
    is_notion,
    margin,
    operators,
    symbols,
)
from derive.terms.build import ZERO, add, bind, conj, everything, le, spine, sub, unbind
from derive.terms.sorts import REAL
from derive.terms.statement import DIMENSION, OUTCOME
from derive.terms.term import Term, apply, lam, op, rebuild, subterms, var

_STEPS = 200
_OPEN = ("all", "ae", "integrable")
_INSIDE = frozenset({"E", "cond", "integrable", "ae", "bounded_above"})


def _is_quantity(term: Term) -> bool:
    if term.sort is not REAL or not symbols(term):
        return False
    if term.op == "sqrt":
        return _is_quantity(term.args[0]) and term.args[0].op == "sum"
    if term.op == "app":
        return any(arg.sort is not REAL for arg in spine(term)[1])
    return (
        term.op in ("E", "cond") or is_notion(term) or (term.op == "sum" and DIMENSION in term.args[0].free)
    )


def _indices(quantity: Term) -> list[Term]:
    members = (part for part in subterms(quantity) if part.op == "app" and spine(part)[0].op == "var")
    return list(dict.fromkeys(at for _, at in (m.args for m in members) if at.sort is REAL and not at.loose))


def _with_indices(term: Term, values: dict[Term, Term]) -> Term:
    if term.op == "app" and term.args[1] in values:
        return apply(_with_indices(term.args[0], values), values[term.args[1]])
    return rebuild(term, tuple(_with_indices(arg, values) for arg in term.args)) if term.args else term


def _as_member(quantity: Term, bound: frozenset[Term]) -> tuple[Term, list[Term]]:
    """A family and the indices at which it gives the quantity. Neighbours such as t and t + 1 share one."""
    indices = _indices(quantity)
    gaps = {(low, high): normalize(sub(high, low)) for low in indices for high in indices}
    below = {pair for pair, gap in gaps.items() if gap.op == "num" and gap.data > 0}
    firsts = [at for at in indices if not any((other, at) in below for other in indices)]
    holes = {at: var(f"%index{place}") for place, at in enumerate(firsts)}
    values = holes | {high: add(holes[low], gaps[low, high]) for low, high in below if low in holes}
    family = _with_indices(quantity, values)
    holes |= {each: each for each in sorted(bound & family.free, key=lambda each: each.key)}
    for hole in reversed(holes.values()):
        family = lam(hole, family)
    return normalize(family), list(holes)


class _Names:
    def __init__(self, ctx: Context, goal: Term, is_wanted: Callable[[Term], bool]) -> None:
        self.ctx, self.goal, self.is_wanted = ctx, goal, is_wanted
        self.of: dict[Term, Term] = {}  # the name of each family
        self.uses: Counter[Term] = Counter()

    def put_in(self, term: Term, bound: frozenset[Term] = frozenset()) -> Term:
        if not symbols(term) or not term.args or (is_opaque(term) and term.op not in _OPEN):
            return term
        if term.op == "lam":
            index, body = unbind(term, self.goal, *bound, *self.ctx.knowledge.variables)
            return lam(index, self.put_in(normalize(body), bound | {index}))
        if not self.is_wanted(term):
            return rebuild(term, tuple(self.put_in(arg, bound) for arg in term.args))
        family, indices = _as_member(term, bound)
        if family not in self.of:
            self.of[family] = self.ctx.fresh("quantity", family.sort, self.goal, *self.of.values())
        self.uses[family] += 1
        return apply(self.of[family], *indices)


def _sign(family: Term, name: Term) -> Term | None:
    """That no member is negative, where the form of the family shows it."""
    if family.op != "lam":
        return le(ZERO, name) if is_a_size(family) else None
    index, member = unbind(family, name)
    sign = _sign(member, apply(name, index))
    return sign and bind("all", everything(index.sort), index, sign)


def _is_on_numbers(formula: Term) -> bool:
    is_written_out = DIMENSION in formula.free or not _INSIDE.isdisjoint(operators(formula))
    return not is_written_out and not any(map(is_notion, subterms(formula)))


def with_names(ctx: Context, goal: Term, cost: float) -> Iterator[Plan]:
    """None where some quantity stands alone, since only what it is made of can then tell anything of it."""
    normal = normalize(goal)
    if not is_comparison(normal) or "integral" in operators(normal):
        return
    names = _Names(ctx, normal, _is_quantity)
    named = op(normal.op, ZERO, names.put_in(margin(normal)))
    own = list(names.of)
    facts = [names.put_in(formula) for formula in ctx.knowledge.facts if own and formula.op not in _INSIDE]
    signs = {family: sign for family, name in names.of.items() if (sign := _sign(family, name))}
    alone = [family for family in own if names.uses[family] == 1]
    if own and len(alone) <= (normal.op != "eq") and all(family in signs for family in alone):
        known = [*filter(_is_on_numbers, facts), *signs.values()]
        run = partial(_by_names, ctx, goal, named, names, known, _routinely)
        yield Plan("with names for quantities", cost, _STEPS, run)


def _routinely(ctx: Context, goal: Term) -> Theorem | None:
    examples, ctx.session.examples = ctx.session.examples, None  # they have no values for the names
    try:
        return ctx.prove(goal)
    finally:
        ctx.session.examples = examples


def _is_random_quantity(term: Term) -> bool:
    """A supremum, a norm or the size of a sum, at an outcome."""
    is_random = any(name.sort is OUTCOME for name in term.free)
    is_large = term.op in ("sup", "sqrt", "abs") and not BINDERS.isdisjoint(operators(term))
    return is_random and term.sort is REAL and (is_large or is_notion(term))


def with_random_names(ctx: Context, goal: Term, search: Tactic) -> Theorem | None:
    """Such a term is one random variable where it stands whole under each mean."""
    if ctx.citations or ctx.focus or not is_comparison(goal) or "E" not in operators(goal):
        return None
    normal = normalize(goal)
    names = _Names(ctx, normal, _is_random_quantity)
    named = names.put_in(normal)
    is_whole = all(uses > 1 for uses in names.uses.values()) and symbols(named) <= set(names.of.values())
    if not names.of or not is_whole:
        return None
    facts = (names.put_in(formula) for formula in ctx.knowledge.facts)
    known = [fact for fact in facts if symbols(fact) <= symbols(named)]
    signs = filter(None, (_sign(family, name) for family, name in names.of.items()))
    return _by_names(ctx, goal, named, names, [*known, *signs], search)


def _by_names(
    ctx: Context, goal: Term, named: Term, names: _Names, known: list[Term], prove: Tactic
) -> Theorem | None:
    taken = ctx.knowledge.variables.union(goal.free, names.of.values())
    inner = Context(ctx.session, Knowledge(variables=taken, fixed=ctx.knowledge.fixed)).assume(conj(*known))
    if (theorem := prove(inner, named)) is None:
        return None
    general = kernel.discharge(conj(*sorted(theorem.hypotheses, key=lambda each: each.key)), theorem)
    instance = kernel.instantiate(general, {}, {name: family for family, name in names.of.items()})
    result = limited(ctx, _STEPS, partial(detach, instance, ctx.routine))
    return result and limited(ctx, _STEPS, lambda: ctx.know(result).quick(goal))
