"""Proves one formula or one whole statement: that it is defined, and then that it is true."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from derive.kernel import theorem as kernel
from derive.kernel.meaning import defined, holds, total
from derive.kernel.oracles import smt
from derive.kernel.oracles.polynomials import TooLarge, normalize
from derive.kernel.statements import certify, closure
from derive.kernel.theorem import Theorem
from derive.prover.engine import almost_sure
from derive.prover.engine.context import CAREFUL, QUICK, ROUTINE, Context, Session
from derive.prover.engine.examples import Examples
from derive.prover.engine.knowledge import Knowledge
from derive.prover.engine.lemma_names import Named
from derive.prover.engine.library import Library
from derive.prover.engine.logic import by_logic, cut
from derive.prover.engine.search import best_first, limited
from derive.prover.engine.shapes import (
    BINDERS,
    is_comparison,
    is_plain,
    operators,
    outer_atoms,
)
from derive.prover.engine.trace import Trace
from derive.prover.finiteness import decided_by_hypotheses, finiteness, speaks_of_finiteness
from derive.prover.methods.averaging import averages
from derive.prover.methods.bounds import from_a_member
from derive.prover.methods.citations import with_citations
from derive.prover.methods.quantities import with_random_names
from derive.prover.methods.reductions import without_common_terms
from derive.prover.methods.shared_laws import knowing_laws
from derive.prover.plans import CAREFUL_STEPS, QUICK_STEPS, ROUTINE_STEPS, plans
from derive.prover.registry import PROCEDURES
from derive.prover.rewriting.sums import past_ends
from derive.prover.scalar.inequalities.large_powers import with_named_exponents
from derive.prover.solve import solve
from derive.terms.build import FALSE, bind, conj, conjuncts, eq, le
from derive.terms.statement import AMBIENT_LAW, DIMENSION, Statement
from derive.terms.term import Term, apply, op

_STEPS_BEFORE_EXAMPLES = 40
_PATIENT_EFFORT = 0.1  # a shorter search ends at the first part of the formula that is not shown defined


@dataclass
class Attempt:
    theorem: Theorem | None = None
    needs: list[Term] = field(default_factory=list)  # obligations that stayed open
    side_conditions: list[Term] = field(default_factory=list)  # obligations that were proved
    assumed: list[Term] = field(default_factory=list)  # what a one-off step takes to be finite
    granted: list[Term] = field(default_factory=list)  # those of them that the claim does not write
    idle: list[int] = field(default_factory=list)  # the places of the hypotheses that the proof does without
    method: str = ""
    contradictory: bool = False  # the hypotheses contradict each other
    steps: int = 0
    trace: Trace | None = None

    @property
    def reasons(self) -> list[str]:
        return sorted(name for name, _ in self.theorem.cites) if self.theorem else []


def start(library: Library, *in_scope: Term, effort: float = 1, trace: bool = False) -> Context:
    """A context with no facts, in which the variables of these terms are taken."""
    smt.restart()
    session = Session(library, solve, PROCEDURES, almost_sure, effort, Trace() if trace else None)
    return Context(session, Knowledge(variables=frozenset().union(*(term.free for term in in_scope))))


def _within(steps: int, ctx: Context, goal: Term) -> Theorem | None:
    run = partial(
        ctx.traced, ("at once", "by routine", "with care")[ctx.depth], goal, partial(ctx.prove, goal)
    )
    return limited(ctx, steps, run)


def prove(ctx: Context, goal: Term) -> Theorem | None:
    """Searches for a proof of a total formula."""
    if goal.op == "implies" and is_comparison(goal.args[1]) and not ctx.citations:
        inner = ctx.assume(goal.args[0])
        theorem = prove(inner, goal.args[1])
        return theorem and kernel.discharge(goal.args[0], inner.release(theorem))
    ctx = ctx.know(*limited(ctx, QUICK_STEPS, partial(averages, ctx, goal)) or ())
    named = with_named_exponents(ctx, goal, _search) or with_random_names(ctx, goal, _search)
    return named or without_common_terms(ctx, goal, _search)


def _search(ctx: Context, goal: Term) -> Theorem | None:
    session, outer = ctx.session, ctx.session.examples
    session.examples = Examples(ctx.knowledge, goal, session.spent + _STEPS_BEFORE_EXAMPLES)
    try:
        return best_first(ctx, goal, plans(ctx, goal))
    finally:
        session.examples = outer


def establish(ctx: Context, formula: Term) -> Attempt:
    """Proves `holds(formula)`. Where it is not shown defined, `needs` says what is missing."""
    if ctx.session.trace:
        ctx.session.trace = Trace()
    attempt, proofs, before = Attempt(trace=ctx.session.trace), [], ctx.session.spent
    ctx.session.past = limited(ctx, QUICK_STEPS, partial(past_ends, ctx, total(formula))) or frozenset()
    ctx = ctx.know(*limited(ctx, QUICK_STEPS, lambda: [*from_a_member(ctx, formula)]) or ())
    ctx = _with_laws(ctx, formula)
    for condition in conjuncts(defined(formula)):
        proof = _unhinted(ctx, condition)
        if proof is None and ctx.citations:
            # A lemma also says that its claim is defined.
            ctx = limited(ctx, ROUTINE_STEPS, partial(with_citations, ctx, normalize(total(formula)))) or ctx
            proof = _unhinted(ctx, condition)
        proof = proof or _integrable_like_other_side(ctx, condition, total(formula)) or prove(ctx, condition)
        (attempt.side_conditions if proof else attempt.needs).append(condition)
        proofs += [proof] if proof else []
        if not proof and ctx.session.effort < _PATIENT_EFFORT:
            return attempt
        if not proof:
            ctx = ctx.assume(condition)
        elif normalize(condition) not in ctx.knowledge.facts and _is_worth_knowing(condition):
            ctx = ctx.know(proof)
    ctx.session.needs.clear()
    proof = prove(ctx, total(formula))
    if proof is None:
        attempt.needs += dict.fromkeys(ctx.session.needs[:2])
    elif not attempt.needs:
        attempt.theorem = ctx.release(kernel.collect(holds(formula), proof, *proofs))
        with suppress(TooLarge):
            attempt.method = _method(ctx, normalize(total(formula)))
    attempt.steps = ctx.session.spent - before
    return attempt


def _with_laws(ctx: Context, formula: Term) -> Context:
    return limited(ctx, ROUTINE_STEPS, partial(knowing_laws, ctx, total(formula))) or ctx


def _integrable_like_other_side(ctx: Context, condition: Term, formula: Term) -> Theorem | None:
    """In E[X] = E[Y] or E[X] <= E[Y], that one is integrable because the other dominates it."""
    for mean in outer_atoms(normalize(formula)) if condition.op == "integrable" else ():
        law, fn = condition.args
        if mean.op == "E" and mean.args[0] is normalize(law) and ctx.recall(op("integrable", *mean.args)):
            outcome = ctx.fresh("w", fn.sort.args[0], mean, fn)
            values = apply(fn, outcome), apply(mean.args[1], outcome)
            equal = _within(CAREFUL_STEPS, replace(ctx, depth=CAREFUL), bind("ae", law, outcome, eq(*values)))
            smaller = bind("ae", law, outcome, le(*(op("abs", value) for value in values)))
            dominated = _within(ROUTINE_STEPS, ctx.know(equal) if equal else ctx, smaller)
            if dominated and (
                theorem := ctx.use(Named.INTEGRABLE_DOMINATED, dominated, law=law, X=fn, Y=mean.args[1])
            ):
                return theorem
    return None


def _unhinted(ctx: Context, goal: Term) -> Theorem | None:
    return _within(QUICK_STEPS, ctx.at(QUICK), goal) or _within(ROUTINE_STEPS, ctx.at(ROUTINE), goal)


def _is_worth_knowing(condition: Term) -> bool:
    return is_plain(condition) or not operators(condition).isdisjoint(
        {"integrable", "bounded_above", *BINDERS}
    )


def _method(ctx: Context, goal: Term) -> str:
    closing = ctx.session.methods.get(goal)
    method = closing.words if closing else "algebra" if is_plain(goal) else ""
    return "" if method == "monotonicity" and goal.op == "eq" else method


def prove_statement(
    statement: Statement,
    library: Library,
    assume_finite: bool = False,
    effort: float = 1,
    trace: bool = False,
    may_grant: bool = False,
    is_hasty: bool = False,
) -> Attempt:
    """With `assume_finite`, the theorem is of the statement with `assumed` as further hypotheses.

    With `may_grant` too, those include the other means and integrals that the proof needs to exist.
    If it `is_hasty`, it assumes them without trying to prove them first.
    """
    premise = closure(statement).args[0]
    try:
        empty = start(library, closure(statement), effort=effort, trace=trace)
        linked, others = _linked_to(statement.claim, sorted(conjuncts(premise), key=_order))
        given = empty.assume(conj(*linked))
        ctx, assumed = given, list[Term]()
        if assume_finite:
            ctx, assumed = _take_finite(_with_laws(given, statement.claim), statement, is_hasty)
        if may_grant and not speaks_of_finiteness(statement.claim):
            ctx.session.grantable = closure(statement).free - decided_by_hypotheses(statement)
        attempt = establish(ctx, statement.claim)
        ctx.session.grantable = frozenset()
        whole = given.assume(conj(*others))
        absurd = _within(QUICK_STEPS, whole.at(QUICK), FALSE)
        attempt.contradictory = absurd is not None
        if absurd and not attempt.theorem:
            attempt.theorem, attempt.needs = by_logic(holds(statement.claim), absurd), []
        if assumed and attempt.theorem and not absurd and _unhinted(ctx, FALSE):
            return Attempt(needs=assumed)  # they are not all finite
    except TooLarge:
        return Attempt()
    if attempt.theorem:
        attempt.theorem = _with_fewest(attempt.theorem, ctx.session.granted, [*linked, *assumed], library)
        attempt.granted = sorted(attempt.theorem.hypotheses & ctx.session.granted - set(assumed), key=_order)
        attempt.idle = _idle(statement, attempt.theorem.hypotheses)
        assumed += attempt.granted
    attempt.assumed, attempt.steps = assumed, given.session.spent
    if attempt.theorem:
        attempt.theorem = kernel.discharge(conj(premise, *assumed), attempt.theorem)
        certify(statement, attempt.theorem, *assumed)
    return attempt


def _with_fewest(theorem: Theorem, granted: set[Term], known: list[Term], library: Library) -> Theorem:
    """Proves what was granted from the hypotheses and the rest of it, as far as that is easy."""
    left = sorted(theorem.hypotheses & granted - set(known), key=_order)
    for condition in reversed(list(left)):
        rest = [other for other in left if other is not condition]
        ctx = start(library, condition).assume(conj(*known, *rest))
        if proof := _within(QUICK_STEPS, ctx.at(QUICK), condition):
            theorem, left = cut(proof, theorem), rest
    return theorem


def _idle(statement: Statement, used: frozenset[Term]) -> list[int]:
    """Where two hypotheses give the same, the earlier one is kept."""
    parts = [used.intersection(conjuncts(holds(each.formula))) for each in statement.hypotheses]
    kept = dict(enumerate(parts))
    for place in reversed(range(len(parts))):
        if parts[place] <= frozenset().union(*(own for other, own in kept.items() if other != place)):
            del kept[place]
    return [place for place in range(len(parts)) if place not in kept]


def _order(hypothesis: Term) -> tuple[int, int]:
    """The same in whatever order the hypotheses and their terms are written."""
    normal = normalize(hypothesis)
    return normal.size, normal.key


def _linked_to(claim: Term, hypotheses: list[Term]) -> tuple[list[Term], list[Term]]:
    """Those that share variables with the claim, directly or through each other, and the rest."""
    reached, before = claim.free, None
    while reached != before:
        before = reached
        linking = reached - {AMBIENT_LAW, DIMENSION}
        reached = reached.union(*(each.free for each in hypotheses if each.free & linking))
    linked = [each for each in hypotheses if each.free <= reached or not claim.free]
    return linked, [each for each in hypotheses if each not in linked]


def _take_finite(ctx: Context, statement: Statement, is_hasty: bool) -> tuple[Context, list[Term]]:
    """Assumes what cannot be proved finite, unless the hypotheses may make it infinite."""
    decided = decided_by_hypotheses(statement)
    assumed = []
    for condition in conjuncts(finiteness(statement.claim)):
        may_assume = decided.isdisjoint(condition.free)
        if not (is_hasty and may_assume) and (proof := _unhinted(ctx, condition)):
            ctx = ctx.know(proof)
        elif may_assume:
            assumed.append(condition)
            ctx = ctx.assume(condition)
    return ctx, assumed
