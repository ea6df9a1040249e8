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
from derive.papers.judging.verdicts import Verdicts, fault_report, lines_of
from derive.papers.memory.fingerprints import Fingerprint
from derive.papers.memory.moving import Position, moved
from derive.report import LineReport, ResultReport
from derive.source import InputError

Judged = tuple[Display | None, ResultReport]

_DISPLAYS_AHEAD = 12  # for each worker, so that none waits while a slow link holds up the answers


@dataclass
class _Asked:
    display: Display
    questions: dict[int, tuple[Question, str]] = field(default_factory=dict)


class _Kept(NamedTuple):
    """The answers on a batch, where its parts stood, and how the displays before it had fared."""

    results: list[ResultReport]
    position: Position


class _Recalled(NamedTuple):
    """A batch whose old answers hold if those before it come out as they did."""

    batch: Batch
    fingerprint: Fingerprint
    kept: _Kept


class _End(NamedTuple):
    batch: Batch
    fingerprint: Fingerprint


_Waiting = _Asked | InputError | _Recalled | _End


class Judge:
    def __init__(self, answering: Answering, options: Options, document: Document) -> None:
        self.answering, self.options, self.document = answering, options, document
        self.verdicts = Verdicts()
        self._waiting: deque[_Waiting] = deque()
        self._unanswered = 0  # displays among them
        self._results: list[ResultReport] = []  # of the batch that is being finished

    def results(self, batches: Iterable[Batch]) -> Iterator[Judged]:
        for batch in batches:
            fingerprint = self.document.fingerprints.of(batch)
            kept = self.document.memory.find(fingerprint.digest, batch.watch)
            for item in [_Recalled(batch, fingerprint, kept)] if kept else self._asked(batch, fingerprint):
                self._waiting.append(item)
                yield from self._finished(leaving=_DISPLAYS_AHEAD * self.options.workers)
        yield from self._finished(leaving=-1)

    def _finished(self, leaving: int) -> Iterator[Judged]:
        while self._waiting and (self._unanswered > leaving or self._is_ready(self._waiting[0])):
            first = self._waiting.popleft()
            if isinstance(first, _End):
                self._keep(*first)
            elif not isinstance(first, _Recalled):
                display, result = self._finish(first)
                self._results.append(result)
                yield display, result
            elif results := moved(*first.kept, self._position(first.batch, first.fingerprint)):
                yield from map(self._recalled, first.batch.items, results)
            else:
                self._waiting.extendleft(reversed([*self._asked(first.batch, first.fingerprint)]))

    # Memory

    def _position(self, batch: Batch, fingerprint: Fingerprint) -> Position:
        own = {id(item.maths.tokens) for item in batch.items if isinstance(item, Display)}
        earlier = (fact for fact in fingerprint.facts if id(fact.tokens) not in own)
        return Position(fingerprint.lines, [repr(self.verdicts.legacies(fact)) for fact in earlier])

    def _keep(self, batch: Batch, fingerprint: Fingerprint) -> None:
        kept = _Kept(self._results, self._position(batch, fingerprint))
        if not self.answering.gave_a_passing_answer:
            self.document.memory.keep(fingerprint.digest, kept, batch.watch)
        self._results, self.answering.gave_a_passing_answer = [], False

    def _recalled(self, item: Display | InputError, result: ResultReport) -> Judged:
        if isinstance(item, InputError):
            return None, result
        self.verdicts.note(item, result.lines)
        return item, result

    # Asking

    def _asked(self, batch: Batch, fingerprint: Fingerprint) -> Iterator[_Waiting]:
        for item in batch.prepared():
            yield self._ask(item) if isinstance(item, Display) else item
        yield _End(batch, fingerprint)

    def _is_ready(self, asked: _Waiting) -> bool:
        return not isinstance(asked, _Asked) or all(
            self.answering.is_ready(key) for _, key in asked.questions.values()
        )

    def _ask(self, display: Display) -> _Asked:
        asked = _Asked(display)
        self._unanswered += 1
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
        self._unanswered -= 1
        judged: dict[int, LineReport] = {}
        for place, (question, key) in asked.questions.items():
            link = display.claims[place].link
            try:
                judged[place] = self._line(display.claims[place], question, key)
                self.verdicts.note(display, lines_of(display, judged))  # the next row may rest on it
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
