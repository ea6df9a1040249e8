"""Says what is wrong with a statement that the prover left open: a step, or a line of a proof."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.checking.engines import Engines
from derive.checking.repair import missing_hypothesis
from derive.checking.suggesting import suggestions_for
from derive.checking.workers.process import Clock
from derive.language.reify import show
from derive.models.finder import Effort, find_counterexample, is_refutable
from derive.models.numerics import curves, sample
from derive.models.reducing.heavy_tails import says_a_mean_is_finite, with_heavy_tails
from derive.report import Counterexample, LineReport
from derive.source import NOWHERE
from derive.terms.statement import Statement
from derive.terms.term import Term, subterms


def refute_quickly(clock: Clock, engines: Engines, statement: Statement) -> Counterexample | None:
    """Cheap enough to run before the prover."""
    return refute(clock, engines, statement, 0.2, "quick")


def refute(
    clock: Clock,
    engines: Engines,
    statement: Statement,
    share: float,
    effort: Effort = "full",
    one_off: bool = False,
) -> Counterexample | None:
    def search() -> Counterexample | None:
        found = find_counterexample(statement, engines.holds, effort, one_off)
        if not found and effort == ("quick" if one_off else "full") and says_a_mean_is_finite(statement):
            return _by_a_heavy_tail(engines, statement)
        return found

    return clock.stage("the search for a counterexample", search, share)


def _by_a_heavy_tail(engines: Engines, statement: Statement) -> Counterexample | None:
    parts = (part for lemma in engines.library for part in subterms(lemma.statement.claim))
    has_law = next((part.data for part in parts if part.op == "lib.has_law"), None)
    for values, instance in with_heavy_tails(statement, has_law) if has_law else ():
        if found := find_counterexample(instance, engines.holds, "quick"):
            return replace(found, values=values | found.values)
    return None


def examine(
    clock: Clock,
    engines: Engines,
    statement: Statement,
    needs: Sequence[Term] = (),
    *,
    models: bool = True,
    numerics: bool = False,
    share: float = 1.0,
    found: Counterexample | None = None,
) -> LineReport:
    """`refuted`, `unknown`, or with `numerics` also `tested`. `found` is a counterexample already known."""
    found = found or (refute(clock, engines, statement, 0.7 * share) if models else None)
    line = weigh_evidence(clock, statement, found, numerics, share)
    if line.counterexample:
        line.curves = clock.stage("plotting", lambda: curves(statement), share / 2)
    elif line.verdict == "unknown":
        line.needs = open_needs(clock, statement, needs, models)
        if numerics:
            line.suggestions.append("sampling cannot test this line; give it a proof")
        if models and not line.needs:
            line.suggestions += advise(clock, engines, statement, share / 2)
    if models and line.verdict != "tested" and not line.needs and not line.suggestions:
        if hypothesis := repair(clock, engines, statement, needs, share / 2):
            line.suggestions.append(f"it is proved given `{hypothesis}`")
    return line


def weigh_evidence(
    clock: Clock, statement: Statement, found: Counterexample | None, numerics: bool, share: float = 1.0
) -> LineReport:
    evidence = found or (clock.stage("sampling", lambda: sample(statement), share) if numerics else None)
    if isinstance(evidence, Counterexample):
        return LineReport(NOWHERE, "refuted", counterexample=evidence)
    return LineReport(NOWHERE, "tested" if evidence else "unknown", sampling=evidence)


def open_needs(clock: Clock, statement: Statement, needs: Sequence[Term], models: bool) -> list[str]:
    """Those that the author could state and prove: in the statement's own names, and not seen to be false."""
    declared = {variable.term for variable in statement.variables}

    def is_false(need: Term) -> bool:
        return models and bool(clock.glance(lambda: is_refutable(replace(statement, claim=need)), 0.5))

    stateable = (need for need in needs if need is not statement.claim and need.free <= declared)
    return [show(need, statement.variables) for need in stateable if not is_false(need)]


def advise(clock: Clock, engines: Engines, statement: Statement, share: float) -> list[str]:
    return clock.glance(lambda: suggestions_for(engines, statement), share * clock.left) or []


def repair(
    clock: Clock, engines: Engines, statement: Statement, needs: Sequence[Term], share: float
) -> str | None:
    """One more hypothesis with which the statement is proved."""
    found = clock.glance(lambda: missing_hypothesis(engines, statement, needs), share * clock.left)
    return show(found, statement.variables) if found else None
