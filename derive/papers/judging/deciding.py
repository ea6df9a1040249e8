"""Decides one link, in a worker. A look for a counterexample is cheap, so it chooses what to prove."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

from derive.checking.domains import domain_of, given
from derive.checking.engines import Engines
from derive.checking.steps.examining import repair
from derive.checking.steps.step_report import StepReport
from derive.checking.workers.process import Clock
from derive.language.elaboration.elaborate import step_statement
from derive.language.latex.context import Version
from derive.language.printing import plain
from derive.language.reify import show
from derive.models.finder import find_counterexample
from derive.models.numerics import sample
from derive.papers.judging.attempts import (
    EFFORT,
    EFFORT_WHEN_LIKELY,
    FAIR_EFFORT,
    FULL_EFFORT,
    Attempts,
    Case,
)
from derive.papers.judging.conditions import has_a_model, signs_of
from derive.papers.judging.mending import Mending, in_words
from derive.papers.judging.questions import Answer, Question
from derive.report import Counterexample, Diagnostic, Edit, Sampling
from derive.source import InputError
from derive.terms.statement import Statement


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
        self.attempts = Attempts(clock, engines, question.models)
        self.is_clear = question.is_clear
        # A link gets the effort of a one-off step if nothing is missing, or its author wrote comments for it.
        self.is_thorough = question.is_clear or bool(question.declared)
        self._fullest: dict[int, Case] = {}  # for each reading, the case with most granted
        self._without_narrow: set[int] = set()  # readings whose narrow sorts contradict the hypotheses

    def answer(self) -> Answer:
        cases = self._cases()
        for first in cases:
            if not self.attempts.is_false(first.statement):
                break
        else:
            return self._false(first)
        if found := self.attempts.proved(first):
            return self._plainest(*found)
        rest = list(cases)
        if rest and self.attempts.is_false(rest[-1].statement):
            return self._false(rest[-1])
        # What is granted may help or hinder, so the least and the most are both tried.
        rest = [case for case in rest if not self.attempts.is_false(case.statement)]
        plain_cases = [case for case in rest if not case.has_signs and not case.is_narrow]
        least = [case for case in rest if case not in plain_cases][:1]
        for case in dict.fromkeys([*least, *rest[-1:]]):
            if found := self.attempts.proved(case, EFFORT_WHEN_LIKELY if case in least else EFFORT):
                better = (self.attempts.proved(other) for other in plain_cases if other is not case)
                return self._plainest(*(next(filter(None, better), None) or found))
        # Hypotheses may be too many to find a model of. A link that one edit mends needs none of them.
        if (alone := self._fullest.get(0)) and self.attempts.is_false(alone.statement):
            if (answer := self._false(alone, is_all=False)).edit:
                return answer
        return self._open(first, rest[-1] if rest else first)

    # The cases

    def _cases(self) -> Iterator[Case]:
        general = [self._elaborated(0, self.question.readings[0].general)]
        yield general[0]
        for level, reading in enumerate(self.question.readings[1:], 1):
            with suppress(InputError):
                general.append(self._elaborated(level, reading.general))
                yield general[-1]
        self.is_clear &= len(general) == len(self.question.readings)
        for case in general:
            if narrow := self.question.readings[case.level].narrow:
                with suppress(InputError):
                    narrowed = replace(self._elaborated(case.level, narrow), is_narrow=True)
                    if has_a_model(narrowed.bare) or not self.attempts.is_absurd(narrowed.bare):
                        case = narrowed
                    else:
                        self._without_narrow.add(case.level)
            if self.question.may_have_signs:
                search = partial(signs_of, case.statement, self.question.declared)
                if signs := self.clock.glance(search, self.clock.left / 4):
                    conditions = tuple(dict.fromkeys([*signs, *case.conditions]))
                    case = replace(case, conditions=conditions, has_signs=True)
            self._fullest[case.level] = case
            if case.has_signs or case.is_narrow:
                yield case

    def _elaborated(self, level: int, version: Version) -> Case:
        """A premise that does not fit the sorts is left out, unless the author wrote it for us."""
        with suppress(InputError):
            return _where_defined(level, version, step_statement(*version, self.notions))
        kept, unused = [], []
        for formula in version.givens:
            try:
                if formula.span.path == "premise" and formula.span.line >= self.question.fixed:
                    step_statement(version.declarations, [formula], version.claim, self.notions)
                kept.append(formula)
            except InputError:
                unused.append(formula.span.line)
                self.is_clear = False
        version = version._replace(givens=tuple(kept))
        return replace(
            _where_defined(level, version, step_statement(*version, self.notions)), unused=tuple(unused)
        )

    # Links that are proved

    def _plainest(self, case: Case, report: StepReport, effort: float = EFFORT_WHEN_LIKELY) -> Answer:
        """Leaves out each condition and premise without which it is not seen to be false."""
        # Signs go first, since what the text says comes before what we would supply.
        lean = self._without_signs(case)
        # A domain that the text settles is no condition, and the premise that settles it is needed.
        open_ = tuple(term for term in lean.conditions if not self.attempts.follows(lean.bare, term))
        lean = signed = replace(lean, conditions=open_)
        places = [h.span.line for h in case.bare.hypotheses if h.span.path == "premise"]
        for place in reversed([place for place in dict.fromkeys(places) if place >= self.question.fixed]):
            fewer = _without(lean, [place])
            lean = lean if self.attempts.is_false(fewer.statement) else fewer
        # Where no model is found, each premise seems idle. What least bears on it then goes at once.
        written = tuple(term for term in case.conditions if term.free <= case.bare.claim.free)
        unborrowed = _without(replace(case, conditions=written), set(places) & set(self.question.borrowed))
        others = dict.fromkeys([lean, unborrowed, signed])
        proofs = (self.attempts.proved(other, effort) for other in takewhile(case.__ne__, others))
        case, report = next(filter(None, proofs), (case, report))
        reading = self.question.readings[case.level]
        unsaid = list(case.conditions)
        for term in reversed(case.conditions):
            rest = [other for other in unsaid if other is not term]
            unsaid = rest if self.attempts.follows(given(case.bare, rest), term) else unsaid
        report.conditions = [
            *(show(term, case.bare.variables) for term in unsaid),
            *report.conditions,
            *reading.conditions,
            *(reading.narrowing if case.is_narrow else ()),
        ]
        return Answer(report, case.level, list(case.unused))

    def _without_signs(self, case: Case) -> Case:
        domain = domain_of(case.bare)
        for sign in (condition for condition in case.conditions if condition not in domain):
            fewer = replace(case, conditions=tuple(other for other in case.conditions if other is not sign))
            case = case if self.attempts.is_false(fewer.statement) else fewer
        return case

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
                return self._plainest(*proof, effort=FAIR_EFFORT)
        search = partial(find_counterexample, statement, effort="full")
        if searches and (found := self.clock.stage("the search for a counterexample", search, 0.3)):
            return self._false(case, found)
        if self.is_thorough and (proof := self.attempts.proved(case, FULL_EFFORT)):
            return self._plainest(*proof, effort=FAIR_EFFORT)
        evidence = self.clock.stage("sampling", lambda: sample(statement)) if searches else None
        if isinstance(evidence, Counterexample):
            return self._false(case, evidence)
        report = StepReport("unknown")
        if isinstance(evidence, Sampling) and not self.question.readings[case.level].doubts:
            report = StepReport("tested", sampling=evidence)
        report.diagnostics = [Diagnostic("warning", fault) for fault in dict.fromkeys(self.clock.faults)]
        return Answer(report, case.level, list(case.unused))

    def _false(self, case: Case, found: Counterexample | None = None, is_all: bool = True) -> Answer:
        """It is false even with all that could plainly be granted."""
        reading = self.question.readings[case.level]
        answer = Answer(StepReport("unknown"), case.level, list(case.unused))
        is_meant = case.is_narrow or not reading.narrow or case.level in self._without_narrow
        is_refuted = (
            is_all
            and is_meant
            and self.is_clear
            and not (reading.conditions if self.question.is_annotated else reading.doubts)
        )
        change = None
        if self.question.may_alarm and is_meant:
            alone = self._fullest.get(0, case)
            mending = Mending(self.attempts, self.notions, self.is_clear)
            change = next(filter(None, map(mending.of, dict.fromkeys([alone, case]))), None)
        if change and change.nearly and change.kind == "an index" and not is_all:
            change = None  # the hypotheses may well compare neighbouring terms
        if is_refuted or change:
            found = found or self.clock.glance(lambda: find_counterexample(case.statement), self.clock.left)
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


def _where_defined(level: int, version: Version, statement: Statement) -> Case:
    return Case(level, version, statement, tuple(domain_of(statement)))


def _without(case: Case, places: Collection[int]) -> Case:
    kept = tuple(h for h in case.bare.hypotheses if h.span.path != "premise" or h.span.line not in places)
    return replace(case, bare=replace(case.bare, hypotheses=kept), unused=(*case.unused, *places))
