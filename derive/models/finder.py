"""Looks for counterexamples and models. The search is deterministic, and bounded in steps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Literal

from derive.models.evaluating import numbers
from derive.models.evaluating.confirming import BITS, Answer, Prove, judge
from derive.models.evaluating.metering import METER
from derive.models.explaining.model_text import describe
from derive.models.finding.candidates import Candidate
from derive.models.finding.consistency import extends, first_model, have_models, models, versions
from derive.models.finding.hints import KNOWN, needs_draws
from derive.models.finding.local_search import attempt
from derive.models.finding.refuting import HURRIED_STEPS, TRIAL_STEPS, Budget, Search, plainest_version
from derive.models.finding.screening import screen
from derive.models.laws import divergences
from derive.models.reducing.infinite_sets import on_an_interval
from derive.models.reducing.relevance import split
from derive.report import Counterexample
from derive.terms.build import TRUE
from derive.terms.notions import is_notion, written_out
from derive.terms.statement import Hypothesis, Statement
from derive.terms.term import Term, subterms

Effort = Literal["glance", "quick", "loose", "full"]


BUDGETS: dict[str, Budget] = {
    "glance": Budget(drawing=6_000, shrinking=40_000),
    "quick": Budget(drawing=100_000, shrinking=40_000, ties=4, proofs=1),
    "loose": Budget(drawing=200_000, shrinking=100_000, ties=4, proofs=1),
    "full": Budget(
        drawing=1_200_000, descending=1_300_000, shrinking=200_000, ties=30, proofs=3, others=400_000
    ),
}
_NOTION_STEPS = 350_000  # for a quick search, where each model costs more
_BRIEF_STEPS, _MODEL_STEPS = 22_000, 300_000
_INFINITE_SET_STEPS, _INFINITE_VALUE_STEPS = 300_000, 150_000


def has_notions(statement: Statement) -> bool:
    formulas = (statement.claim, *(hypothesis.formula for hypothesis in statement.hypotheses))
    return any(is_notion(part) for formula in formulas for part in subterms(formula))


def _refutation(
    statement: Statement, prove: Prove | None, budget: Budget, share_numbers: bool = False
) -> tuple[Candidate, dict[str, str]] | None:
    """A confirmed counterexample to the claim's own group, if the other groups have models beside it."""
    own, others = split(statement, share_numbers)
    for version in versions(own):
        search = Search(version.statement, prove, budget)
        if found := search.draw() or search.descend():
            found = plainest_version(found, budget.shrinking) if budget.shrinking else found
            return (found, version.notes) if extends(found, others, budget.others, prove) else None
    return None


def find_counterexample(
    statement: Statement, prove: Prove | None = None, effort: Effort = "quick", one_off: bool = True
) -> Counterexample | None:
    """`prove` settles hypotheses that the evaluator cannot. A one-off step takes its means to be finite."""
    with numbers.using(numbers.BALLS, BITS):
        budget = BUDGETS[effort]
        if one_off and effort == "quick" and has_notions(statement):
            budget = replace(budget, drawing=_NOTION_STEPS)
        found = _refutation(statement, prove, budget)
        if not found and effort == "full" and split(statement, True)[0] != split(statement)[0]:
            found = _refutation(statement, prove, BUDGETS["loose"], share_numbers=True)
        if not found and effort != "glance":
            found = _with_an_infinite_value(statement, budget, one_off)
        if not found:
            return _with_an_infinite_set(statement) if effort == "full" else None
        described = describe(found[0], failing=True)
        described.values |= found[1]
        return described


def _with_an_infinite_value(
    statement: Statement, budget: Budget, one_off: bool
) -> tuple[Candidate, dict[str, str]] | None:
    """For a one-off step it counts only if no model at all is found in which the claim is finite."""
    own, others = split(statement)
    version = versions(own)[-1].statement
    formulas = (written_out(version.claim, KNOWN), *(hypothesis.formula for hypothesis in version.hypotheses))
    parts = [part for formula in formulas for part in subterms(formula)]
    if not needs_draws(parts) and not any(part.op in divergences.BINDERS for part in parts):
        return None
    found = None
    for model in models(version, _INFINITE_VALUE_STEPS):
        with METER.limited(TRIAL_STEPS):
            is_infinite = judge(version.claim, model, asserted=True, rungs=2) == "infinite"
        if one_off and not is_infinite:
            return None
        found = found or (model if is_infinite else None)
    return (found, {}) if found and extends(found, others, budget.others, None) else None


def is_refutable(statement: Statement, steps: int = _BRIEF_STEPS) -> bool:
    """Whether a brief search confirms a counterexample, which is neither simplified nor described."""
    with numbers.using(numbers.BALLS, BITS):
        return _refutation(statement, None, Budget(drawing=steps)) is not None


class KnownCounterexamples:
    """Tests one further hypothesis after another. A counterexample to one often serves for the next."""

    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self._known: list[Candidate] = []

    def remain(self, hypothesis: Term, steps: int) -> bool:
        """Whether the statement is still refuted when it has this hypothesis too."""
        hypotheses = (*self._statement.hypotheses, Hypothesis(hypothesis))
        with numbers.using(numbers.BALLS, BITS):
            if any(attempt(partial(_meets, model, hypothesis), HURRIED_STEPS) for model in self._known):
                return True
            budget = Budget(drawing=steps)
            found = _refutation(replace(self._statement, hypotheses=hypotheses), None, budget)
        if found and not found[1]:
            self._known.append(found[0])
        return found is not None


class KnownModels:
    """Some models of a statement's hypotheses, in which other claims are tried at little cost."""

    def __init__(self, statement: Statement, steps: int, most: int) -> None:
        self._models = list(islice(models(statement, steps), most))

    def fails(self, claim: Term) -> bool:
        """Whether it seems false in one. This is not confirmed."""
        with numbers.using(numbers.BALLS, BITS):
            for place, model in enumerate(self._models):
                if attempt(partial(_misses, model, claim), 2 * HURRIED_STEPS):
                    self._models.insert(0, self._models.pop(place))
                    return True
        return False


def _misses(model: Candidate, formula: Term) -> bool:
    return formula.free <= model.hints.variables.keys() and screen(formula, model) is False


def _meets(model: Candidate, formula: Term) -> bool:
    return formula.free <= model.hints.variables.keys() and screen(formula, model) is True


def _with_an_infinite_set(statement: Statement) -> Counterexample | None:
    """Only a claim that is defined counts: a one-off step takes its suprema to be finite."""
    instance = on_an_interval(statement)
    if instance is None:
        return None
    for model in models(instance[1], _INFINITE_SET_STEPS):
        with METER.limited(TRIAL_STEPS):
            if judge(instance[1].claim, model, rungs=1) == "false":
                found = describe(model, failing=True)
                found.values = {instance[0]: "interval(0, 1)", **found.values}
                return found
    return None


def report(counterexample: Candidate, steps: int) -> Counterexample:
    """A confirmed counterexample, made plainer within the steps, as text."""
    return describe(plainest_version(counterexample, steps), failing=True)


def has_model(statement: Statement, steps: int = _MODEL_STEPS, prove: Prove | None = None) -> bool:
    """Whether values are found at which every hypothesis holds. The claim plays no part."""
    own, others = split(replace(statement, claim=TRUE))
    return have_models([own, *others], steps, prove)


def find_model(
    statement: Statement, steps: int = _MODEL_STEPS, prove: Prove | None = None
) -> Counterexample | None:
    """As `has_model`, but in one model, which is described. Its `sides` are empty."""
    found = first_model(replace(statement, claim=TRUE), steps, prove)
    if found is None:
        return None
    described = describe(found[0], failing=False)
    described.values |= found[1]
    return described


@dataclass(frozen=True)
class Trial:
    """A model of a statement's hypotheses, and what the claim is there."""

    model: Candidate
    claim: Answer

    def describe(self) -> Counterexample:
        return describe(self.model, failing=self.claim in ("false", "undefined"))


def trials(statement: Statement, steps: int = 300_000, seed: int = 0) -> Iterator[Trial]:
    """For testing a statement that is held to be true. A million steps take about a second."""
    for model in models(statement, steps, seed):
        with METER.limited(TRIAL_STEPS):
            answer = judge(statement.claim, model, asserted=True, rungs=2)
        yield Trial(model, "undefined" if answer == "infinite" else answer)
