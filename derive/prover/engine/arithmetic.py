"""Asks Z3, in the cheapest way first, whether a goal follows from given premises."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from derive.kernel.algebra import entail
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.oracles.smt import Mode, found_model
from derive.kernel.theorem import Theorem
from derive.prover.engine.context import QUICK, Context
from derive.prover.engine.logic import cut
from derive.prover.engine.marks import is_opaque
from derive.prover.engine.screening import fails_somewhere
from derive.prover.engine.shapes import BINDERS, RELATIONS, all_atoms
from derive.terms.build import ZERO
from derive.terms.term import Term

_MAX_DEBT_ROUNDS = 8
_MANY_PREMISES, _SHORT_SEARCH = 25, 0.1
_MAX_ATOMS = 11  # with many more, nlsat overruns its limits


@cache
def is_nonlinear(term: Term) -> bool:
    if term.op in BINDERS or is_opaque(term) or term.op == "lam":
        return False
    if term.op in ("pow", "inv") or (term.op == "mul" and sum(arg.op != "num" for arg in term.args) > 1):
        return True
    return any(map(is_nonlinear, term.args))


def _query(
    ctx: Context, goal: Term, premises: Sequence[Theorem], mode: Mode, effort: int
) -> tuple[Theorem | None, bool]:
    """The theorem if there is one, and whether Z3 found a model against the goal."""
    answers: dict[object, tuple[Theorem | None, bool]] = ctx.session.state.setdefault(_query, {})
    key = goal, tuple(premises), mode, effort
    if key not in answers:
        is_false = mode == "mixed" and fails_somewhere(goal, [premise.conclusion for premise in premises])
        answers[key] = (None, True) if is_false else (entail(*key), found_model())
        ctx.spend(1 + len(premises) // 25 if any(answers[key]) else 1 + 3 * effort)
    return answers[key]


def ask(ctx: Context, goal: Term, premises: Sequence[Theorem], mode: Mode, effort: int = 1) -> Theorem | None:
    return _query(ctx, goal, premises, mode, effort)[0]


def linear(ctx: Context, goal: Term, premises: Sequence[Theorem]) -> Theorem | None:
    return ask(ctx, goal, premises, "linear", 5)


def _has_products(goal: Term, premises: Sequence[Theorem]) -> bool:
    return any(map(is_nonlinear, (goal, *(premise.conclusion for premise in premises))))


def nonlinear(ctx: Context, goal: Term, premises: Sequence[Theorem], effort: int = 2) -> Theorem | None:
    if not effort or not _has_products(goal, premises):
        return None
    theorem, refuted = _query(ctx, goal, premises, "mixed", 1)
    if theorem or refuted:
        return theorem
    is_small = len(all_atoms((goal, *(premise.conclusion for premise in premises)))) <= _MAX_ATOMS + effort
    if not is_small and len(premises) > _MANY_PREMISES and ctx.session.effort < _SHORT_SEARCH:
        return None  # to ask the same again with more effort hardly ever helps
    return ask(ctx, goal, premises, "polynomial" if is_small else "mixed", effort)


def arithmetic(ctx: Context, goal: Term, premises: Sequence[Theorem], effort: int = 2) -> Theorem | None:
    return linear(ctx, goal, premises) or nonlinear(ctx, goal, premises, effort)


def is_hopeless(ctx: Context, goal: Term, premises: Sequence[Theorem]) -> bool:
    """Whether nonlinear reasoning has nothing to add, from these premises or from any part of them."""
    return not _has_products(goal, premises) or _query(ctx, goal, premises, "mixed", 1)[1]


def on_credit(ctx: Context, goal: Term, premises: Sequence[Theorem], effort: int) -> Theorem | None:
    """Like `nonlinear`, or `linear` at effort 0, with premises whose hypotheses are not yet proved.

    Only the debts of the premises that Z3 needs are proved. If one fails, Z3 is asked again without it.
    """
    for _ in range(_MAX_DEBT_ROUNDS):
        theorem = nonlinear(ctx, goal, premises, effort) if effort else linear(ctx, goal, premises)
        if theorem is None:
            return None
        theorem = _with_fewest_debts(ctx, goal, theorem, premises, effort)
        for debt in ctx.debts(theorem):
            proof = ctx.quick(debt) if is_about_signs(debt) else _pay(ctx, debt)
            if proof is None:
                ctx.knowledge.bad_debts.update([debt] if is_about_signs(debt) else [])
                premises = [premise for premise in premises if debt not in premise.hypotheses]
                break
            theorem = cut(proof, theorem)
        else:
            return theorem
    return None


def _pay(ctx: Context, debt: Term) -> Theorem | None:
    """At the quick depth nothing gets shallower, so one debt must not be paid by running up another."""
    if ctx.depth > QUICK or debt.op in ("integrable", "bounded_above", "finite", "any"):
        return ctx.shallower().prove(debt)
    if ctx.session.paying:
        return ctx.recall(normalize(debt))
    ctx.session.paying = True
    try:
        return ctx.quick(debt)
    finally:
        ctx.session.paying = False


def is_about_signs(debt: Term) -> bool:
    return debt.op in ("all", "ae") and debt.args[1].op == "lam" and ZERO in debt.args[1].args[0].args


def _with_fewest_debts(
    ctx: Context, goal: Term, theorem: Theorem, premises: Sequence[Theorem], effort: int
) -> Theorem:
    """Z3 may use more comparisons than it needs, and to fail at one costs more than to ask again."""
    for debt in ctx.debts(theorem):
        allowed = ctx.knowledge.assumed | ctx.session.granted | theorem.hypotheses - {debt}
        if debt in theorem.hypotheses and debt.op in RELATIONS and len(ctx.debts(theorem)) > 1:
            theorem = (
                arithmetic(ctx, goal, [p for p in premises if p.hypotheses <= allowed], effort) or theorem
            )
    return theorem
