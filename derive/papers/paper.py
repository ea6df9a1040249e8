"""Checks the displays of a LaTeX document, and gives each answer as soon as those before it are known."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from derive.checking.options import Options
from derive.checking.workers.pool import Stop, pool
from derive.papers.judging.answering import Answering
from derive.papers.judging.displays import Display, Displays
from derive.papers.judging.questions import Question
from derive.papers.judging.verdicts import Verdicts, fault_report
from derive.papers.tex.document import expand_document
from derive.papers.tex.page import Maths
from derive.papers.text.structure import structure_of
from derive.report import LineReport, ResultReport
from derive.source import InputError

_DISPLAYS_AHEAD = 8  # for each worker, so that none waits while a slow link holds up the answers


@dataclass
class Paper:
    path: Path
    files: list[Path]  # all that were read, or sought in vain
    root: Path | None = None  # the file whose preamble was used, if that is another
    results: list[ResultReport] = field(default_factory=list)
    displays: list[Display | None] = field(default_factory=list)  # one for each result


@dataclass
class _Asked:
    display: Display
    questions: dict[int, tuple[Question, str]] = field(default_factory=dict)


def check_paper(
    path: Path,
    options: Options,
    *,
    progress: Callable[[int, int, str], None] = lambda *_: None,
    on_result: Callable[[ResultReport], None] = lambda result: None,
    unsaved: Mapping[Path, str] | None = None,
    stop: Stop = str,
) -> Paper:
    """One result for each display, and for each comment or input that cannot be read.

    `unsaved` holds, by real path, texts that are read in place of files. A text from `stop` ends the work.
    """
    printed = expand_document(path, unsaved or {})
    paper = Paper(path, printed.files, printed.root)
    total = sum(isinstance(item, Maths) and item.is_display for item in printed.items)
    with pool(options.workers, stop) as workers:
        judge = _Judge(Answering(options, workers), options)
        displays = Displays(structure_of(printed.items), printed.root is not None, judge.answering.spellings)
        for display, result in judge.results(iter(displays)):
            if stop():
                return paper
            paper.results.append(result)
            paper.displays.append(display)
            on_result(result)
            progress(min(len(paper.results), total), total, result.name)
    if not paper.results:
        raise InputError(f"{path} has no display to check", advice="inline formulas are not checked")
    return paper


class _Judge:
    def __init__(self, answering: Answering, options: Options) -> None:
        self.answering, self.options = answering, options
        self.verdicts = Verdicts()

    def results(self, items: Iterator[Display | InputError]) -> Iterator[tuple[Display | None, ResultReport]]:
        waiting: deque[_Asked | InputError] = deque()
        for item in items:
            waiting.append(self._ask(item) if isinstance(item, Display) else item)
            while waiting and (
                len(waiting) > _DISPLAYS_AHEAD * self.options.workers or self._is_ready(waiting[0])
            ):
                yield self._finish(waiting.popleft())
        yield from map(self._finish, waiting)

    def _is_ready(self, asked: _Asked | InputError) -> bool:
        return isinstance(asked, InputError) or all(
            self.answering.is_ready(key) for _, key in asked.questions.values()
        )

    def _ask(self, display: Display) -> _Asked:
        asked = _Asked(display)
        for place, claim in display.claims.items():
            try:
                self.verdicts.drop_false_premises(claim)
                question = claim.question(self.options.counterexamples)
                asked.questions[place] = question, self.answering.ask(question)
            except InputError as error:
                display.links[place] = replace(claim.link, error=error)
        return asked

    def _finish(self, asked: _Asked | InputError) -> tuple[Display | None, ResultReport]:
        if isinstance(asked, InputError):
            return None, fault_report(asked, asked.span)
        display = asked.display
        judged: dict[int, LineReport] = {}
        for place, (question, key) in asked.questions.items():
            claim = display.claims[place]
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
                display.links[place] = replace(
                    claim.link, error=InputError(fault.message, claim.link.span, fault.advice)
                )
            else:
                judged[place] = self.verdicts.line(claim, question, answer)
        display.claims.clear()
        return display, self.verdicts.report(display, judged)
