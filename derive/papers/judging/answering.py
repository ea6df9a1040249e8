"""Has workers answer questions, keeps the answers, and links what they cite to the library."""

from __future__ import annotations

from functools import cached_property

from derive.checking.options import STEP_SECONDS, Options
from derive.checking.project.checker import Checker
from derive.checking.project.loading import Loader
from derive.checking.store import cache as store
from derive.checking.store.versions import digest_of, paper_version
from derive.checking.workers.pool import Job, Outcome, Pool, rehearse, warm_up
from derive.kernel.linker import Unit
from derive.language.defining import spellings_of
from derive.papers.judging.questions import Answer, Question
from derive.report import Diagnostic

_DECIDE = "derive.papers.judging.deciding:decide"
_REHEARSE = "derive.papers.judging.rehearsal:rehearse"
_MEGABYTES = 400  # links are many and short, and a new worker costs as much as two of them


class Answering:
    def __init__(self, options: Options, workers: Pool) -> None:
        self._options, self._workers = options, workers
        self._checker = Checker(options)
        self._library = Loader(options.cache, skim=True).importing(options.imports)
        self.spellings = spellings_of(self._library.notions)
        self._seconds = options.timeout or STEP_SECONDS
        self.version = digest_of(paper_version(), self._library.key, self._seconds)  # of all but the question
        self._passing: set[str] = set()  # cut short by something that may not recur, and so not kept
        self.gave_a_passing_answer = False
        self._is_expecting = False
        self._answers: dict[str, Answer | None] = {}

    @cached_property
    def _lemmas(self) -> tuple[bytes, ...]:
        return self._library.lemmas()

    def expect_questions(self) -> None:
        """Has workers get ready while the rest of the document is read. An edit seldom needs many."""
        if not self._is_expecting:
            self._is_expecting = True
            rehearse(Job(_REHEARSE, self._lemmas, (_DECIDE.partition(":")[0],), self._seconds))
            warm_up(min(2, self._options.workers))

    def ask(self, question: Question, urgency: int = 0) -> str:
        """Gives the key of the answer. A question that was answered before, in any way, costs nothing."""
        key = digest_of("link", self.version, question)
        if key not in self._answers:
            stored = store.load(key) if self._options.cache else None
            self._answers[key] = stored
            if stored is None:
                arguments = question, self._library.notions
                job = Job(_DECIDE, self._lemmas, arguments, self._seconds, megabytes=_MEGABYTES)
                self._workers.submit(key, job, urgency)
        return key

    def is_ready(self, key: str) -> bool:
        for other, outcome in self._workers.ready():
            self._take(other, outcome)
        return self._answers[key] is not None

    def _take(self, key: str, outcome: Outcome) -> None:
        answer: Answer = outcome.value or Answer()
        report = answer.report
        report.seconds = outcome.seconds
        if outcome.failure:
            report.diagnostics.append(Diagnostic("warning", outcome.failure))
        if report.cites:
            linked = self._checker.link_step(
                self._library, Unit("theorem", "", report.verdict, report.cites, tuple(report.oracles))
            )
            report.verdict, report.oracles = linked.verdict, sorted(linked.oracles)
            report.rests_on = sorted(linked.rests_on - {""})
            report.diagnostics += [Diagnostic("warning", linked.fault)] if linked.fault else []
        self._answers[key] = answer
        if outcome.failure and outcome.seconds < self._seconds:
            self._passing.add(key)
        elif self._options.cache:
            store.store(key, answer)

    def answer(self, key: str) -> Answer:
        while (found := self._answers[key]) is None:
            self._take(*next(self._workers.outcomes()))
        self.gave_a_passing_answer |= key in self._passing
        return found
