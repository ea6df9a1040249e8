"""Gives the answer on each display as soon as those before it are known, from memory where it can."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from derive.checking.faults import as_input_error
from derive.checking.options import Options
from derive.papers.judging.answering import Answering
from derive.papers.judging.batches import Batch, Display
from derive.papers.judging.claims import Claim
from derive.papers.judging.questions import Question
from derive.papers.judging.stretches import Document
from derive.papers.judging.verdicts import Legacy, Verdicts, fault_report
from derive.papers.memory.fingerprints import Fingerprint, Lines
from derive.papers.memory.moving import moved
from derive.report import LineReport, ResultReport
from derive.source import InputError

Judged = tuple[Display | None, ResultReport]

_DISPLAYS_AHEAD = 12  # for each worker, so that none waits while a slow link holds up the answers


@dataclass
class _Asked:
    display: Display
    questions: dict[int, tuple[Question, str]] = field(default_factory=dict)


class _End(NamedTuple):
    batch: Batch
    fingerprint: Fingerprint


class _Kept(NamedTuple):
    """The answers on a batch, where its parts stood, and how the displays before it had fared."""

    results: list[ResultReport]
    lines: list[Lines]
    legacies: list[list[Legacy]]


class Judge:
    def __init__(self, answering: Answering, options: Options, document: Document) -> None:
        self.answering, self.options, self.document = answering, options, document
        self.verdicts = Verdicts()
        self._waiting: deque[_Asked | InputError | _End] = deque()
        self._results: list[ResultReport] = []  # of the batch that is being finished

    def results(self, batches: Iterable[Batch]) -> Iterator[Judged]:
        for batch in batches:
            fingerprint = self.document.fingerprints.of(batch)
            kept = self.document.memory.find(fingerprint.digest, batch.watch)
            if kept and (results := moved(kept.results, kept.lines, fingerprint.lines)):
                yield from self._finished(leaving=0)
                if kept.legacies == self._legacies(batch, fingerprint):
                    yield from map(self._recalled, batch.items, results)
                    continue
            for item in batch.prepared():
                self._waiting.append(self._ask(item) if isinstance(item, Display) else item)
                yield from self._finished(leaving=_DISPLAYS_AHEAD * self.options.workers)
            self._waiting.append(_End(batch, fingerprint))
        yield from self._finished(leaving=0)

    def _finished(self, leaving: int) -> Iterator[Judged]:
        while self._waiting and (len(self._waiting) > leaving or self._is_ready(self._waiting[0])):
            asked = self._waiting.popleft()
            if isinstance(asked, _End):
                self._keep(*asked)
            else:
                display, result = self._finish(asked)
                self._results.append(result)
                yield display, result

    # Memory

    def _legacies(self, batch: Batch, fingerprint: Fingerprint) -> list[list[Legacy]]:
        own = {id(item.maths.tokens) for item in batch.items if isinstance(item, Display)}
        return [self.verdicts.legacies(fact) for fact in fingerprint.facts if id(fact.tokens) not in own]

    def _keep(self, batch: Batch, fingerprint: Fingerprint) -> None:
        kept = _Kept(self._results, fingerprint.lines, self._legacies(batch, fingerprint))
        if not self.answering.gave_a_passing_answer:
            self.document.memory.keep(fingerprint.digest, kept, batch.watch)
        self._results, self.answering.gave_a_passing_answer = [], False

    def _recalled(self, item: Display | InputError, result: ResultReport) -> Judged:
        if isinstance(item, InputError):
            return None, result
        self.verdicts.note(item, result.lines)
        return item, result

    # Asking

    def _is_ready(self, asked: _Asked | InputError | _End) -> bool:
        return not isinstance(asked, _Asked) or all(
            self.answering.is_ready(key) for _, key in asked.questions.values()
        )

    def _ask(self, display: Display) -> _Asked:
        asked = _Asked(display)
        for place, claim in display.claims.items():
            try:
                self.verdicts.drop_false_premises(claim)
                question = claim.question(self.options.counterexamples)
                asked.questions[place] = question, self.answering.ask(question)
            except Exception as error:
                display.links[place] = replace(claim.link, error=as_input_error(error, claim.link.span))
        return asked

    def _finish(self, asked: _Asked | InputError) -> Judged:
        if isinstance(asked, InputError):
            return None, fault_report(asked, asked.span)
        display = asked.display
        judged: dict[int, LineReport] = {}
        for place, (question, key) in asked.questions.items():
            link = display.claims[place].link
            try:
                judged[place] = self._line(display.claims[place], question, key)
            except OSError:
                raise  # of the workers, and nothing to keep as this link's answer
            except Exception as error:
                display.links[place] = replace(link, error=as_input_error(error, link.span))
        display.claims.clear()
        return display, self.verdicts.report(display, judged)

    def _line(self, claim: Claim, question: Question, key: str) -> LineReport:
        if self.verdicts.drop_false_premises(claim):
            question = claim.question(self.options.counterexamples)
            key = self.answering.ask(question, urgency=1)
        answer = self.answering.answer(key)
        if lean := claim.leaner(answer):
            again = lean.question(self.options.counterexamples)
            other = self.answering.answer(self.answering.ask(again, urgency=1))
            if other.report.verdict == "proved":
                claim, question, answer = lean, again, other
        if answer.report.verdict == "error":
            fault = answer.report.diagnostics[0]
            raise InputError(fault.message, claim.link.span, fault.advice)
        return self.verdicts.line(claim, question, answer)
