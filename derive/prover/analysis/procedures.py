"""What the methods of analysis register with the search, and the goals that each fits."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from derive.kernel.theorem import Theorem
from derive.prover.analysis import majorants, objectives
from derive.prover.analysis.convergence import limit_values
from derive.prover.analysis.densities import has_density, mean_by_density
from derive.prover.analysis.differentiation import derivative
from derive.prover.analysis.evaluation import is_running, once
from derive.prover.analysis.functional_equations import at_known_points, functional_rules
from derive.prover.analysis.integration import by_linearity, integral_value
from derive.prover.analysis.sequences import induction
from derive.prover.analysis.sequences.recurrences import by_recurrence, recurrences
from derive.prover.analysis.sequences.summation import by_closed_forms, by_integral_bounds, is_elementary_sum
from derive.prover.engine.context import CAREFUL, QUICK, Context, Method, Procedures, Tactic
from derive.prover.engine.shapes import (
    BINDERS,
    RELATIONS,
    is_comparison,
    is_plain,
    margin,
    monomials,
    operators,
    outer_atoms,
)
from derive.prover.rewriting.simplify import on_simple_form, simple_form
from derive.terms.sorts import REAL
from derive.terms.term import Term, op

Fits = Callable[[Context, Term], object]


def _evaluator(name: str, evaluate: Tactic) -> tuple[Tactic]:
    def run(ctx: Context, atom: Term) -> Theorem | None:
        equation = ctx.traced(name, atom, partial(evaluate, ctx, atom))
        return equation if equation and atom not in outer_atoms(equation.conclusion.args[1]) else None

    return (run,)


def _by_value(head: str, evaluate: Tactic) -> Tactic:
    """What has a value exists."""
    return lambda ctx, goal: evaluate(ctx, op(head, *goal.args)) and ctx.recall(goal)


def _derivative(ctx: Context, atom: Term) -> Theorem | None:
    return derivative(ctx, *atom.args)


def _integral(ctx: Context, atom: Term) -> Theorem | None:
    return integral_value(ctx, atom) or by_linearity(ctx, *atom.args)


def _by_density(ctx: Context, atom: Term) -> Theorem | None:
    return ctx.traced("density", atom, partial(mean_by_density, ctx, atom)) if has_density(ctx) else None


def _property(name: str, head: str, run: Tactic, fits: Fits = lambda *_: True) -> Method:
    return Method(name, run, lambda ctx, goal: goal.op == head and fits(ctx, goal), 500, "calculus")


def _comparison(name: str, run: Tactic, fits: Callable[[Context, Term], object], rank: int) -> Method:
    """It `fits` an atom of the goal's simple form."""

    def any_fits(ctx: Context, goal: Term) -> bool:
        if ctx.depth == QUICK or not is_comparison(goal) or is_running(ctx, name):
            return False
        simple = simple_form(ctx, goal)
        return is_comparison(simple) and any(fits(ctx, atom) for atom in outer_atoms(simple))

    return Method(name, lambda ctx, goal: on_simple_form(ctx, goal, run), any_fits, rank, "calculus")


def _alone(name: str, run: Tactic, kind: str = "") -> Tactic:
    """Not again on the goals that it leads to."""
    return lambda ctx, goal: once(ctx, name, goal, partial(run, ctx, goal), (ctx.depth, ctx.thorough, kind))


def _is_outermost(ctx: Context) -> bool:
    """Whether this comparison was asked for, rather than tried on the way to another."""
    pending = (goal for _, goal, _ in ctx.session.active if goal.op in RELATIONS)
    return sum("limit" not in operators(goal) for goal in pending) <= 1


def _is_asked_sum(ctx: Context, atom: Term) -> bool:
    return is_elementary_sum(atom) and (ctx.thorough or _is_outermost(ctx))


def _may_recur(ctx: Context, atom: Term) -> bool:
    may_count = induction.counts(ctx, atom) or induction.has_neighbours(atom)
    return _is_asked_sum(ctx, atom) or (may_count and _is_outermost(ctx))


def _has_recurrence(ctx: Context, goal: Term) -> bool:
    is_free = ctx.depth > QUICK and is_comparison(goal) and not is_running(ctx, "recurrence")
    known = (
        [each.rule.theorem.conclusion for each in recurrences(ctx)] if is_free and _is_outermost(ctx) else []
    )
    sources = [citation.source for citation in ctx.citations if isinstance(citation.source, Theorem)]
    if ctx.depth < CAREFUL and (sources or ctx.focus):  # the reasons given come first
        return any(rule.theorem.conclusion in known for source in sources for rule in ctx.rules(source))
    return bool(known)


def _has_functional_rules(ctx: Context, goal: Term) -> bool:
    return ctx.thorough and is_plain(goal) and bool(functional_rules(ctx))


def _has_limits(ctx: Context, goal: Term) -> bool:
    is_free = ctx.depth > QUICK and goal.op != "lt" and not is_running(ctx, "terms of limits")
    return is_free and is_comparison(goal) and any(atom.op == "limit" for atom in outer_atoms(goal))


def _has_unknown_integrals(ctx: Context, goal: Term) -> bool:
    """Simplifying would evaluate one of them, or take its norms apart, and they would no longer be alike."""
    parts = monomials(margin(goal)) if is_comparison(goal) else ()
    integrals = {atom for _, factors in parts for atom, _ in factors if atom.op == "integral"}
    return ctx.depth > QUICK and len(integrals) > 1 and any("sum" in operators(atom) for atom in integrals)


def _has_one_elementary_sum(ctx: Context, goal: Term) -> bool:
    binders = [atom for atom in outer_atoms(goal) if atom.op in BINDERS]
    is_alone = len(binders) == 1 and is_elementary_sum(binders[0]) and goal.op == "eq"
    return ctx.depth > QUICK and is_alone and not is_running(ctx, "closed form")


_METHODS = (
    Method(
        "closed form",
        partial(on_simple_form, tactic=by_closed_forms),
        _has_one_elementary_sum,
        285,
        "calculus",
    ),
    Method("integrands", majorants.compare_integrals, _has_unknown_integrals, 195, "calculus"),
    _property("eventually", "eventually", limit_values.eventually),
    _property("limit", "converges", _by_value("limit", limit_values.limit_value)),
    _property("comparison test", "converges", majorants.converges),
    _property("integrability", "has_integral", majorants.has_integral),
    _property("derivative", "differentiable", _by_value("deriv", _derivative)),
    _property("density", "integrable", _by_value("E", mean_by_density), lambda ctx, _: has_density(ctx)),
    _property("point", "any", objectives.member_between, lambda _, goal: goal.args[0].sort.args[0] is REAL),
    _property(
        "supremum",
        "bounded_above",
        _by_value("sup", objectives.supremum_value),
        lambda _, goal: objectives.is_over_reals(goal.args[0]),
    ),
    Method(
        "terms of limits", _alone("terms of limits", majorants.compare_limits), _has_limits, 290, "calculus"
    ),
    Method("recurrence", _alone("recurrence", by_recurrence), _has_recurrence, 270, "induction"),
    _comparison("supremum", objectives.by_suprema, lambda _, a: objectives.is_supremum_over_reals(a), 500),
    _comparison("integrands", majorants.compare_integrals, lambda _, atom: atom.op == "integral", 510),
    _comparison("pieces", _alone("pieces", majorants.by_pieces), lambda _, atom: atom.op == "integral", 520),
    _comparison("closed form", by_closed_forms, _is_asked_sum, 530),
    _comparison("induction", _alone("induction", induction.by_short_induction), _may_recur, 540),
    _comparison("integral test", _alone("integral test", by_integral_bounds), _is_asked_sum, 550),
    Method("known points", at_known_points, _has_functional_rules, 790, "algebra"),
    _comparison("induction", _alone("induction", induction.by_induction, "long"), induction.counts, 810),
)
PROCEDURES = Procedures(
    _METHODS,
    {
        "deriv": _evaluator("derivative", _derivative),
        "limit": _evaluator("limit", limit_values.limit_value),
        "integral": _evaluator("integral", _integral),
        "E": (_by_density,),
    },
)
