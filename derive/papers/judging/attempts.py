"""Short tries at one statement of a link: a look for a counterexample, or a proof."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from derive.checking.domains import given
from derive.checking.engines import Engines
from derive.checking.steps.deciding import conclude
from derive.checking.steps.step_report import StepReport
from derive.checking.workers.process import Clock
from derive.models.finder import find_model, is_refutable, trials
from derive.papers.judging.cases import Case
from derive.papers.judging.questions import Question, place_in
from derive.papers.judging.satisfiable import Satisfiable
from derive.prover.engine.search import BUDGET
from derive.prover.finiteness import needs_model
from derive.prover.statements import Attempt, prove_statement
from derive.terms.build import FALSE, bind, lt, unbind
from derive.terms.sorts import REAL
from derive.terms.statement import Statement
from derive.terms.term import Term, op
from derive.walk.renaming import Renaming

# Shares of the effort that a one-off step is given.
EFFORT_ON_THE_SIDE, EFFORT, EFFORT_WHEN_LIKELY, FAIR_EFFORT, FULL_EFFORT = 0.01, 0.05, 0.055, 0.15, 1.0
EFFORT_AT_SIGHT = 0.012  # enough where a link only adds up its premises, however many it has
GLANCE_STEPS, LOOK_STEPS, LONG_LOOK_STEPS = 4_000, 20_000, 160_000
_TRIALS = 6


class Proof(NamedTuple):
    case: Case  # with only what the proof uses
    report: StepReport


class Attempts:
    def __init__(self, clock: Clock, engines: Engines, question: Question) -> None:
        self.clock, self.engines, self.question = clock, engines, question
        self.is_contradictory = False  # the author's comments, or the display's own conditions
        self._has_a_model = Satisfiable()
        self._refuted: set[Statement] = set()
        self._looked: dict[Statement, int] = {}  # for a counterexample, with how many steps
        self._failed: dict[Statement, float] = {}  # with how much effort

    def is_false(self, statement: Statement, steps: int = LOOK_STEPS) -> bool:
        if statement not in self._refuted and self._looked.get(statement, 0) < steps and self.question.models:
            self._looked[statement] = steps
            if self.clock.glance(lambda: is_refutable(statement, steps), self.clock.left / 5):
                self._refuted.add(statement)
        return statement in self._refuted

    def is_borne_out(self, statement: Statement) -> bool:
        """Whether it is true in several models of its hypotheses."""

        def look() -> bool:
            answers = [trial.claim for trial in islice(trials(statement, 2 * LOOK_STEPS), _TRIALS)]
            return answers == ["true"] * _TRIALS

        return self.question.models and bool(self.clock.glance(look, self.clock.left / 5))

    def _attempt(
        self, statement: Statement, effort: float, assume_finite: bool = True, **how: bool
    ) -> Attempt:
        def prove() -> Attempt:
            renaming = Renaming.of(statement)
            library = self.engines.library
            found = prove_statement(renaming(statement), library, assume_finite, effort, **how)
            attempt: Attempt = renaming.inverse(found)
            attempt.theorem = attempt.theorem and renaming.inverse.theorem(attempt.theorem)
            return attempt

        return self.clock.stage("the prover", prove, 0.5) or Attempt()

    def is_absurd(self, statement: Statement) -> bool:
        return bool(self._attempt(replace(statement, claim=FALSE), EFFORT_ON_THE_SIDE, False).theorem)

    def proved(self, case: Case, effort: float = EFFORT) -> Proof | None:
        statement, fixed = case.statement, range(self.question.fixed)
        if self._failed.get(statement, 0) >= effort:
            return None
        self._failed[statement] = effort
        # Most tries fail, so only after one that does not are its means shown to be finite.
        attempt = self._attempt(statement, effort, may_grant=True, is_hasty=True)
        if attempt.assumed and attempt.theorem:
            careful = self._attempt(statement, effort, may_grant=True)
            attempt = careful if careful.theorem else attempt
        if attempt.granted and (strict := self._attempt(statement, max(effort, FAIR_EFFORT))).theorem:
            attempt = strict
        is_plain = not case.conditions and not case.is_narrow and set(case.places) <= set(fixed)
        self.is_contradictory |= attempt.contradictory and is_plain
        if not attempt.theorem:
            return None
        lean = case.without([each for at, each in enumerate(case.conditions) if at in attempt.idle])
        used = _places_used(statement, attempt)
        # What we supply must not contradict what the text says of its symbols.
        supplies = lean.conditions or set(used) & set(self.question.borrowed)
        beside = lean.keeping([*used, *range(self.question.sizes[0] if supplies else self.question.fixed)])
        whole, has_model = given(beside.statement, attempt.assumed), None
        if any(not hypothesis.implicit for hypothesis in whole.hypotheses):
            has_model = bool(
                self.clock.glance(lambda: find_model(whole, 3 * LOOK_STEPS), self.clock.left / 3)
            )
        if not has_model and attempt.contradictory:
            return None
        if has_model is False:
            if (attempt.assumed and needs_model(statement, attempt.assumed)) or self.is_absurd(whole):
                return None
            if self._attempt(replace(whole, claim=contrary(whole.claim)), _share_of(attempt)).theorem:
                return None  # the search that found the proof goes the same way round a contradiction
            if lean.conditions and self._has_a_model(beside.bare):
                return None  # what we would supply may rule the hypotheses out
        del self._failed[statement]
        report = replace(conclude(self.engines, statement, attempt), has_model=has_model)
        written = len(attempt.assumed) - len(attempt.granted)
        report.assumed, report.conditions = report.assumed[:written], report.assumed[written:]
        return Proof(lean.keeping(used), report)

    def grounds(self, statement: Statement, condition: Term) -> list[int] | None:
        """The premises from which the condition follows, if it does."""
        alone = replace(statement, claim=condition)
        if self.is_false(alone):
            return None
        # Hypotheses can use up a short search, and many conditions need none.
        bare = replace(alone, hypotheses=tuple(each for each in alone.hypotheses if each.implicit))
        for each in dict.fromkeys([bare, alone]):
            attempt = self._attempt(each, EFFORT_ON_THE_SIDE, False)
            if attempt.theorem and not attempt.contradictory:
                return _places_used(each, attempt)
        return None


def contrary(claim: Term) -> Term:
    """What cannot hold together with it, under the same quantifiers."""
    match claim.op, claim.args:
        case "all" | "ae", (domain, fn):
            member, body = unbind(fn, claim)
            return bind(claim.op, domain, member, contrary(body))
        case "implies", (guard, body):
            return op("implies", guard, contrary(body))
        case "le" | "lt", (low, high):
            return lt(high, low)
        case "eq", (left, right) if left.sort is REAL:
            return lt(left, right)
    return op("not", claim)


def _share_of(attempt: Attempt) -> float:
    return max(EFFORT_ON_THE_SIDE, min(FAIR_EFFORT, 1.5 * attempt.steps / BUDGET))


def _places_used(statement: Statement, attempt: Attempt) -> list[int]:
    places = (place_in(each.span) for at, each in enumerate(statement.hypotheses) if at not in attempt.idle)
    return [place for place in places if place is not None]
