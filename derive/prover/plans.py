"""The attempts that the search makes at a goal, and what each is taken to cost."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.analysis.tuning import at_best_value, tunable
from derive.prover.engine.almost_sure import at_some_outcome
from derive.prover.engine.binders import inside, throughout
from derive.prover.engine.context import CAREFUL, QUICK, ROUTINE, Context
from derive.prover.engine.library import Lemma
from derive.prover.engine.logic import by_cases, by_logic, restated
from derive.prover.engine.marks import FORWARD
from derive.prover.engine.premises import narrowed
from derive.prover.engine.search import Plan, limited
from derive.prover.engine.shapes import (
    is_plain,
    is_structured,
    notions,
    operators,
    outer_atoms,
    symbols,
    takes_vectors,
)
from derive.prover.methods.aligning import compares_functions, term_by_term
from derive.prover.methods.chains import by_multipliers, chain_plans
from derive.prover.methods.lemma_search import LemmaSearch, is_tail
from derive.prover.methods.notions import knowing_unfolded, unfoldable, unfoldable_in_facts, unfolding
from derive.prover.methods.quantities import with_names
from derive.prover.methods.reductions import stated_bounds, through_bound
from derive.prover.methods.squaring import squared_goal
from derive.prover.rewriting.definitions import with_definitions, with_sums_written_out
from derive.prover.rewriting.equations import with_updates
from derive.terms.build import FALSE, le, negate
from derive.terms.statement import DIMENSION
from derive.terms.term import Term, apply, subterms

QUICK_STEPS, ROUTINE_STEPS, CAREFUL_STEPS, _THOROUGH_STEPS = 400, 800, 1200, 2500
_FEW_STEPS = 200
_EARLY = 4  # a goal that is put another way gets only the plans that cost less


def _later(label: str, cost: float, leads: Callable[[], Iterable[Plan]]) -> Plan:
    """Plans that cost steps to draw up."""
    return Plan(label, cost, 1, lambda: None, leads)


def plans(ctx: Context, goal: Term, unfolded: frozenset[str] = frozenset()) -> Iterator[Plan]:
    def plan(label: str, cost: float, allowance: int, depth: int, thorough: bool = False) -> Plan:
        return Plan(label, cost, allowance, partial(replace(ctx, depth=depth, thorough=thorough).prove, goal))

    def from_contradiction() -> Theorem | None:
        absurd = ctx.at(QUICK).prove(FALSE)
        return absurd and by_logic(goal, absurd)

    if not ctx.citations and not ctx.focus and not unfolded:
        yield _later("naming", -1, partial(_for_each, partial(with_names, cost=-1), ctx, goal))
    yield plan("by routine", 0, QUICK_STEPS, ROUTINE)
    yield plan("by routine", 2.6, ROUTINE_STEPS, ROUTINE)
    yield Plan("from a contradiction", 1, QUICK_STEPS, from_contradiction)
    if is_plain(goal) and not symbols(goal):
        yield Plan("at an outcome", 1.2, QUICK_STEPS, partial(at_some_outcome, ctx.at(ROUTINE), goal))
    if few := narrowed(ctx):
        run = partial(replace(few, depth=ROUTINE, thorough=True).prove, goal)
        if ctx.citations or ctx.focus:
            yield Plan("from the cited facts", 1.4, QUICK_STEPS, partial(few.prove, goal))
        is_tied = not ctx.citations and not ctx.focus and any(map(_needs_lemmas, subterms(goal)))
        yield Plan("from fewer facts", 4.2 if is_tied else 1.9, ROUTINE_STEPS, run)
    if names := (unfoldable(ctx, goal) | unfoldable_in_facts(ctx)) - unfolded:
        # A notion that has marked lemmas is left folded until those have had their turn.
        cost = 11 if all(ctx.library.marked(FORWARD, name) for name in names) else 1.5
        yield _later("unfolding", cost, partial(_unfolded, ctx, goal, names, unfolded, cost))
    for rule, excess in islice(tunable(ctx, goal), 2):
        run = partial(at_best_value, replace(ctx.at(CAREFUL), thorough=True), goal, rule, excess)
        yield Plan("at the best value", 1.35, ROUTINE_STEPS, run)
    if "cond" in operators(goal) and (updating := with_updates(ctx)):
        yield Plan("with the updates put in", 1.25, ROUTINE_STEPS, partial(updating.prove, goal))
    parts = [part for about in (goal, *(fact.conclusion for fact in ctx.focus)) for part in subterms(about)]
    if not ctx.citations and not any(part.op == "app" or _needs_lemmas(part) for part in parts):
        yield plan("with calculus", 2, 4 * _THOROUGH_STEPS, CAREFUL, thorough=True)
        return
    for fact in islice(stated_bounds(ctx, goal), 2):
        run = partial(through_bound, replace(ctx.at(CAREFUL), thorough=True), goal, fact)
        yield Plan("through a stated bound", 1.3, ROUTINE_STEPS, run)
    if not ctx.citations and compares_functions(normalize(goal)):
        run = partial(term_by_term, replace(ctx, depth=CAREFUL, thorough=True), goal)
        yield Plan("term by term, with calculus", 1.6, _FEW_STEPS, run)
    lemmas = LemmaSearch(replace(ctx, depth=CAREFUL), goal)
    if is_tail(goal) and not ctx.citations:
        yield _later("putting in definitions", 1.45, partial(_tails_as_defined, ctx, goal))
        yield _later("tail bounds", 1.5, partial(lemmas.tail_plans, 1.5))
    if _has_its_own_lemma(normalize(goal)) and not ctx.citations:
        yield _later("a lemma", -0.5, partial(lemmas.plans_on_notions, -0.5))
        yield _later("estimating", -0.45, partial(_first_estimates, ctx, goal))
    if not ctx.citations and not ctx.focus:
        yield _later("writing out", 1.62, partial(_written_out, ctx, goal))
    # A result that the author cites deserves a long try before any that the search would choose.
    is_led = any(isinstance(citation.source, Lemma) for citation in ctx.citations)
    yield replace(plan("with care", 2, CAREFUL_STEPS if is_led else QUICK_STEPS, CAREFUL), leads=lemmas.plans)
    yield from (replace(each, cost=each.cost + 3 * is_led) for each in _for_each(_estimating, ctx, goal))
    yield _later("squaring", 3.5, partial(_squared, ctx, goal))
    yield plan("with care", 4.5, CAREFUL_STEPS, CAREFUL)
    for full in islice(_undecided_ranges(goal), 2):
        # With a symbolic lower end the range may be reversed by more than one, where few formulas hold.
        cost = 2.5 if full.args[0].free else 6
        yield _later("cases on a range", cost, partial(_with_a_term, ctx, goal, full, cost))
    yield plan("with calculus", 9.5, _THOROUGH_STEPS, CAREFUL, thorough=True)
    yield plan("one level deeper", 16, CAREFUL_STEPS, CAREFUL + 1)


def _has_its_own_lemma(goal: Term) -> bool:
    """A function at a weighted mean of vectors, or the integral of a gradient: routine fails there."""
    atoms = outer_atoms(goal)
    at_points = (atom.args[1] for atom in atoms if atom.op == "app" and takes_vectors(atom.args[0]))
    sums = (part for point in at_points for part in subterms(point) if part.op == "sum")
    integrals = [atom for atom in atoms if atom.op == "integral"]
    is_weighted = any(each.args[1].op == "lam" and each.args[1].args[0].op == "mul" for each in sums)
    return is_weighted or (goal.op == "eq" and len(integrals) == 1 and bool(notions(integrals[0])))


def _needs_lemmas(term: Term) -> bool:
    return is_structured(term) and term.op not in ("all", "any")


def _for_each(
    plans_for: Callable[[Context, Term], Iterable[Plan]], ctx: Context, goal: Term
) -> Iterator[Plan]:
    """The plans for what stands under the goal's quantifiers."""
    if goal.op in ("all", "ae"):
        inner, variable = inside(ctx, goal.op, goal.args[0], goal)

        def finish(theorem: Theorem) -> Theorem | None:
            every = throughout(ctx, inner, goal.args[0], variable, theorem)
            return every and ctx.release(restated(every, goal))

        for plan in _for_each(plans_for, inner, apply(goal.args[1], variable)):
            yield plan.within("for each", 0, finish)
    else:
        yield from plans_for(ctx, goal)


def _estimating(ctx: Context, goal: Term) -> Iterator[Plan]:
    yield Plan("by multiples of the facts", 1.7, QUICK_STEPS, partial(by_multipliers, ctx.at(ROUTINE), goal))
    yield _later("estimating", 1.65, partial(chain_plans, ctx, goal, 1.65))


def _first_estimates(ctx: Context, goal: Term) -> Iterator[Plan]:
    return (replace(plan, leads=tuple) for plan in islice(chain_plans(ctx, goal, -1.2, "app"), 2))


def _written_out(ctx: Context, goal: Term) -> Iterator[Plan]:
    found = with_sums_written_out(ctx, normalize(goal))
    if found:
        inner, equation = found

        def finish(theorem: Theorem) -> Theorem:
            return restated(kernel.transport(kernel.symmetry(equation), theorem), goal)

        for plan in plans(inner, equation.conclusion.args[1]):
            yield from [plan.within("written out", 1.62, finish)] * (plan.cost < _EARLY)


def _unfolded(
    ctx: Context, goal: Term, names: frozenset[str], before: frozenset[str], cost: float
) -> Iterator[Plan]:
    equation = unfolding(goal, names) or kernel.reflexivity(goal)
    finish = partial(kernel.transport, kernel.symmetry(equation))
    for plan in plans(knowing_unfolded(ctx, names), equation.conclusion.args[1], before | names):
        yield plan.within("unfolded", cost, finish)


def _tails_as_defined(ctx: Context, goal: Term) -> Iterator[Plan]:
    if equation := with_definitions(ctx, goal):
        finish = partial(kernel.transport, kernel.symmetry(equation))
        for plan in LemmaSearch(replace(ctx, depth=CAREFUL), equation.conclusion.args[1]).tail_plans(1.45):
            yield plan.within("as defined", 0, finish)


def _squared(ctx: Context, goal: Term) -> Iterator[Plan]:
    step = squared_goal(ctx, normalize(goal))
    for plan in plans(ctx, step.conclusion.args[0]) if step else ():
        if step and plan.cost < _EARLY and plan.label != "squaring":
            yield plan.within(
                "squared", 1, lambda theorem: restated(kernel.modus_ponens(step, theorem), goal)
            )


def _undecided_ranges(goal: Term) -> Iterator[Term]:
    """For each range of the goal's sums and products, that it has a member."""
    ranges = (part for part in subterms(goal) if part.op == "range" and not part.loose)
    tests = (normalize(le(*each.args)) for each in ranges if DIMENSION not in each.free)
    return (test for test in tests if test.op == "le")


def _with_a_term(ctx: Context, goal: Term, full: Term, cost: float) -> Iterator[Plan]:
    """Sets aside the case that a range is empty."""
    if ctx.quick(full):
        return
    empty = limited(ctx, QUICK_STEPS, partial(ctx.assume(negate(full)).routine, goal))
    for plan in plans(ctx.assume(full), goal) if empty else ():
        if empty and (plan.cost < _EARLY or plan.label == "with calculus"):
            yield plan.within("with a term", cost, partial(by_cases, full, if_not=empty))
