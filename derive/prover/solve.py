"""The general methods, with the goals that each fits and the order in which they are tried."""

from __future__ import annotations

from functools import partial

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.context import QUICK, Context, Method, Procedures, Tactic
from derive.prover.engine.logic import restated
from derive.prover.engine.marks import is_opaque
from derive.prover.engine.search import in_turns
from derive.prover.engine.shapes import (
    BINDERS,
    is_compound,
    notions,
    operators,
    symbols,
)
from derive.prover.methods import aligning, conditionals, connectives, reductions, subsets, suprema
from derive.prover.methods.backward import backward
from derive.prover.methods.bounds import from_known_bounds
from derive.prover.methods.citations import as_stated, with_citations
from derive.prover.methods.granting import grant, is_grantable
from derive.prover.methods.integrability import integrable
from derive.prover.methods.notions import by_definition, by_unfolding
from derive.prover.methods.quantifier_free import at_sight, by_facts
from derive.prover.methods.termwise import termwise
from derive.prover.methods.witnesses import find_witness
from derive.prover.rewriting.conditioning import conditioned
from derive.prover.rewriting.known_laws import independent_blocks
from derive.prover.rewriting.simplify import on_simple_form, simplify
from derive.terms.term import Term


def solve(ctx: Context, goal: Term) -> Theorem | None:
    if theorem := by_definition(goal):
        return theorem
    if is_compound(goal):
        theorem = as_stated(ctx, goal) or connectives.decompose(ctx, goal)
        if theorem or goal.op in ("and", "implies"):
            return theorem
    if ctx.citations and ctx.depth > QUICK:
        cited = with_citations(ctx, goal)
        if theorem := cited.recall(goal):
            return cited.release(theorem)
        if cited.citations != ctx.citations:
            return cited.prove(goal) if cited.knowledge is not ctx.knowledge else None
        ctx = cited
    fitting = (method for method in ctx.session.procedures.methods if method.fits(ctx, goal))
    return in_turns(ctx, (partial(_by_method, ctx, goal, method) for method in fitting))


def _by_method(ctx: Context, goal: Term, method: Method) -> Theorem | None:
    if theorem := ctx.traced(method.name, goal, partial(method.run, ctx, goal)):
        ctx.session.methods.setdefault(goal, method)
    return theorem and ctx.release(theorem)


def is_arithmetic(_: Context, goal: Term) -> bool:
    """A goal whose logic Z3 sees."""
    return not is_opaque(goal) and not is_compound(goal)


def is_routine(ctx: Context, goal: Term) -> bool:
    return ctx.depth > QUICK and is_arithmetic(ctx, goal)


def _has_binders(ctx: Context, goal: Term) -> bool:
    return is_routine(ctx, goal) and not BINDERS.isdisjoint(operators(goal))


def _has_common_factor(ctx: Context, goal: Term) -> bool:
    return is_arithmetic(ctx, goal) and bool(symbols(goal)) and reductions.common_factor(goal) is not None


def _is_logical(ctx: Context, goal: Term) -> bool:
    return not is_arithmetic(ctx, goal)


def _fits_a_rule(ctx: Context, goal: Term) -> bool:
    return goal.op != "integrable" and _is_logical(ctx, goal)


def _has_notions(ctx: Context, goal: Term) -> bool:
    guessing = any(citation.guessed for citation in ctx.citations)
    return ctx.depth > QUICK and bool(notions(goal)) and not guessing and not is_compound(goal)


def _from_facts(ctx: Context, goal: Term) -> Theorem | None:
    """By logic alone, which includes facts that contradict each other."""
    return by_facts(ctx.at(QUICK), goal)


def _through_binders(ctx: Context, goal: Term) -> Theorem | None:
    last = [("termwise", termwise), ("attained maximum", suprema.attain)]
    ways: list[tuple[str, Tactic]] = [
        ("both halves", reductions.by_halves),
        ("each member", suprema.bound_each_member),
        *(reversed(last) if suprema.is_nested(goal) else last),
        ("rules", backward),
    ]
    return next(filter(None, (ctx.traced(name, goal, partial(way, ctx, goal)) for name, way in ways)), None)


def _after_simplifying(ctx: Context, goal: Term) -> Theorem | None:
    return simplify(ctx, goal) and on_simple_form(ctx, goal, _through_binders)


def _by_conditioning(ctx: Context, goal: Term) -> Theorem | None:
    def condition(ctx: Context, simple: Term) -> Theorem | None:
        same = conditioned(ctx, simple)
        if same is None:
            return None
        other = same.conclusion.args[1]
        theorem = by_facts(ctx, normalize(other)) or termwise(ctx, normalize(other))
        return theorem and kernel.transport(kernel.symmetry(same), restated(theorem, other))

    return condition(ctx, goal) or on_simple_form(ctx, goal, condition)


_METHODS = (
    Method("granted", grant, is_grantable, 5, "integrability"),
    Method("integrability", integrable, lambda _, goal: goal.op == "integrable", 10, "integrability"),
    Method("rules", backward, _fits_a_rule, 20),
    Method("disjoint blocks", independent_blocks, lambda _, goal: goal.op == "independent", 25),
    Method("attained maximum", suprema.attain, lambda c, g: g.op == "any" and c.depth > QUICK, 28, "logic"),
    Method("witness", find_witness, lambda _, goal: goal.op == "any", 30, "logic"),
    Method(
        "indicators",
        reductions.by_implication,
        lambda c, g: "ite" in operators(g) and is_arithmetic(c, g),
        100,
        "logic",
    ),
    Method("common factor", reductions.without_common_factor, _has_common_factor, 110, "algebra"),
    Method("arithmetic", at_sight, is_routine, 180, "algebra"),
    Method(
        "bodies of conditional means",
        conditionals.by_bodies,
        conditionals.has_two_conditionals,
        185,
        "conditioning",
    ),
    Method("arithmetic", by_facts, is_arithmetic, 200, "algebra"),
    Method(
        "cases",
        connectives.split_cases,
        lambda c, g: c.depth == QUICK and is_arithmetic(c, g) and g.op != "false",
        210,
        "cases",
    ),
    Method("reindexing", aligning.by_reindexing, aligning.has_shifted_sums, 260, "algebra"),
    Method("under binders", _through_binders, _has_binders, 300, "monotonicity"),
    Method("simplified, under binders", _after_simplifying, _has_binders, 310, "monotonicity"),
    Method("one set", subsets.inside_one_set, subsets.has_subsets, 315, "counting"),
    Method("conditioning", _by_conditioning, _has_binders, 295, "conditioning"),
    Method(
        "under a condition",
        conditionals.under_condition,
        conditionals.compares_conditionals,
        322,
        "conditioning",
    ),
    Method("on an event", conditionals.on_the_event, conditionals.conditions_on_event, 324, "conditioning"),
    Method("monotone function", reductions.under_monotone, _has_binders, 340, "monotonicity"),
    Method(
        "connectives",
        connectives.decompose,
        lambda c, g: g.op in ("or", "not") and _has_binders(c, g),
        350,
        "logic",
    ),
    Method("congruence", reductions.congruent, is_routine, 400, "algebra"),
    Method("rules", backward, lambda c, g: is_routine(c, g) and not _has_binders(c, g), 410),
    Method("unfolding", by_unfolding, _has_notions, 450),
    Method("equal terms", reductions.like_a_fact, lambda _, goal: is_opaque(goal), 600, "algebra"),
    Method("logic", _from_facts, _is_logical, 610, "logic"),
    Method("cases", connectives.split_cases, is_routine, 700, "cases"),
)
PROCEDURES = Procedures(_METHODS, finders=(from_known_bounds,))
