"""Decides one link, in a worker. A look for a counterexample is cheap, so it chooses what to prove."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from derive.checking.engines import Engines
from derive.checking.steps.examining import repair
from derive.checking.steps.step_report import StepReport
from derive.checking.workers.process import Clock
from derive.language.printing import plain
from derive.models.finder import Effort, find_counterexample
from derive.models.numerics import sample
from derive.papers.judging.attempts import (
    EFFORT,
    EFFORT_AT_SIGHT,
    EFFORT_WHEN_LIKELY,
    FAIR_EFFORT,
    FULL_EFFORT,
    LONG_LOOK_STEPS,
    Attempts,
    Proof,
)
from derive.papers.judging.cases import Case, Cases
from derive.papers.judging.focusing import with_fewer_comments
from derive.papers.judging.leanest import answer_from
from derive.papers.judging.mending import Mending, in_words
from derive.papers.judging.questions import Answer, Question
from derive.papers.judging.sieve import Sieve
from derive.report import Counterexample, Diagnostic, Edit, Sampling
from derive.source import InputError

_EFFORTS: tuple[Effort, ...] = ("quick", "loose")  # of the search for the counterexample that is shown


def decide(clock: Clock, engines: Engines, question: Question, notions: Mapping[str, Any]) -> Answer:
    try:
        return _Decision(clock, engines, question, notions).answer()
    except InputError as error:
        return Answer(
            StepReport("error", diagnostics=[Diagnostic("error", error.message, advice=error.advice)])
        )


class _Decision:
    def __init__(
        self, clock: Clock, engines: Engines, question: Question, notions: Mapping[str, Any]
    ) -> None:
        self.clock, self.engines, self.question, self.notions = clock, engines, question, notions
        self.attempts = Attempts(clock, engines, question)
        self.cases = Cases(clock, question, notions, self.attempts.is_absurd)
        # A link gets the effort of a one-off step if nothing is missing, or its author wrote comments for it.
        self.is_thorough = question.is_clear or question.has_comments
        self.sieve = Sieve(self.cases, self.attempts)

    @property
    def is_clear(self) -> bool:
        return self.question.is_clear and self.cases.is_whole

    def answer(self) -> Answer:
        least: Case | None = None
        for case, effort in self.sieve.candidates():
            if proof := self.attempts.proved(case, effort):
                return self._settled(proof)
            least = least or (case if effort > EFFORT_AT_SIGHT else None)
        fullest = self.sieve.fullest[-1]
        if self.attempts.is_false(fullest.statement, LONG_LOOK_STEPS):
            return self._false(fullest)
        for case in with_fewer_comments(fullest, self.cases, self.attempts):
            if proof := self.attempts.proved(case, FAIR_EFFORT):
                return self._settled(proof, FAIR_EFFORT)
        for case in self.sieve.last_resorts():
            if proof := self.attempts.proved(case, EFFORT):
                return self._settled(proof)
        # Premises may be too many to find a model of. A link that one edit mends does not need them all.
        false = [case for case in self.sieve.false if self._is_meant(case)]
        if false and (answer := self._false(false[:2][-1], is_all=False)).edit:
            return answer
        return self._open(least or fullest, fullest)

    def _is_meant(self, case: Case) -> bool:
        narrow = self.question.readings[case.level].narrow
        return case.is_narrow or not narrow or case.level in self.cases.without_narrow

    def _settled(self, proof: Proof, effort: float = EFFORT_WHEN_LIKELY) -> Answer:
        full = next((case for case in self.sieve.fullest if case.level == proof.case.level), None)
        return answer_from(proof, full or self.cases.general(0), self.cases, self.attempts, effort)

    # Links that are not proved

    def _open(self, least: Case, case: Case) -> Answer:
        if self.attempts.is_contradictory:
            advice = "anything follows from them; look for a wrong sign or a reversed inequality"
            fault = Diagnostic("error", "the hypotheses contradict each other", advice=advice)
            return Answer(StepReport("error", diagnostics=[fault]))
        statement, searches = case.statement, self.is_clear and self.question.models
        # Most links are true, so the long search for a counterexample waits for a fair try at a proof.
        for other in dict.fromkeys([least, case]) if self.is_thorough else ():
            if proof := self.attempts.proved(other, FAIR_EFFORT):
                return self._settled(proof, FAIR_EFFORT)
        search = partial(find_counterexample, statement, effort="full")
        if searches and (found := self.clock.stage("the search for a counterexample", search, 0.3)):
            return self._false(case, found)
        if self.is_thorough and (proof := self.attempts.proved(case, FULL_EFFORT)):
            return self._settled(proof, FAIR_EFFORT)
        evidence = self.clock.stage("sampling", lambda: sample(statement)) if searches else None
        if isinstance(evidence, Counterexample):
            return self._false(case, evidence)
        report = StepReport("unknown")
        if isinstance(evidence, Sampling) and not self.question.readings[case.level].doubts:
            report = StepReport("tested", sampling=evidence)
        report.diagnostics = [Diagnostic("warning", fault) for fault in dict.fromkeys(self.clock.faults)]
        return Answer(report, case.level, case.places)

    def _false(self, case: Case, found: Counterexample | None = None, is_all: bool = True) -> Answer:
        """It is false even with all that could plainly be granted."""
        reading = self.question.readings[case.level]
        answer = Answer(StepReport("unknown"), case.level, case.places)
        is_meant = self._is_meant(case)
        is_refuted = (
            is_all
            and is_meant
            and self.is_clear
            and not (reading.conditions if self.question.is_annotated else reading.doubts)
        )
        change = None
        if self.question.may_alarm and is_meant and not reading.excuses:
            change = Mending(self.sieve, self.notions, self.is_clear).of(case)
        if is_refuted or change:
            for effort in _EFFORTS:
                search = partial(find_counterexample, case.statement, None, effort)
                found = found or self.clock.glance(search, self.clock.left)
        if found and (not found.undefined or (not reading.gaps and not case.statement.claim.free)):
            answer.report = StepReport("refuted" if is_refuted else "suspect", counterexample=found)
            if is_refuted and not change:
                answer.report.missing_hypothesis = repair(self.clock, self.engines, case.statement, (), 0.5)
            if is_refuted or change:
                answer.edit = change and Edit(f"{in_words(change)} ({change.kind})", plain(change.formula))
                return answer
        reasons = reading.doubts or ("it may rest on text that was not read",)
        answer.report = StepReport(
            "unknown", diagnostics=[Diagnostic("warning", f"it is false as it was read, but {reasons[0]}")]
        )
        return answer
