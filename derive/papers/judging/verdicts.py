"""The report on a display, from the answers on its links."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.checking.faults import diagnostic_of
from derive.language.formulas import Comparison
from derive.language.latex.context import Link
from derive.language.printing import plain
from derive.papers.judging.batches import Display
from derive.papers.judging.claims import Claim
from derive.papers.judging.confirming import take_confirmed
from derive.papers.judging.premises import Premise
from derive.papers.judging.questions import Answer, Question
from derive.papers.text.facts import Fact
from derive.report import Diagnostic, Ground, LineReport, ResultReport, Verdict
from derive.source import InputError, Span

WORST_FIRST: tuple[Verdict, ...] = (
    *("refuted", "suspect", "error", "unknown", "assumed", "tested", "conditional", "proved", "skipped"),
)
ALARMS, SETTLED = ("refuted", "suspect"), ("proved", "conditional")


def fault_report(error: InputError, span: Span) -> ResultReport:
    return ResultReport(span.place, None, "error", span, diagnostics=[diagnostic_of(error, span)])


class Legacy(NamedTuple):
    """All that a later link takes over from one that it rests on."""

    verdict: Verdict
    assumed: list[str]
    conditions: list[str]
    is_unproved: bool  # or it rests on one that is


class Verdicts:
    """Remembers the lines of each display, since a later link inherits what they rest on."""

    def __init__(self) -> None:
        self._legacies: dict[int, list[Legacy]] = {}  # by the identity of the display's tokens

    def note(self, display: Display, lines: Sequence[LineReport]) -> None:
        self._legacies[id(display.maths.tokens)] = [
            Legacy(
                line.verdict,
                line.assumed,
                line.conditions,
                line.verdict not in SETTLED or any(ground.is_unproved for ground in line.grounds or ()),
            )
            for line in lines
        ]

    def legacies(self, fact: Fact) -> list[Legacy]:
        return self._legacies.get(id(fact.tokens), []) if fact.kind == "display" else []

    def _behind(self, premise: Premise) -> list[Legacy]:
        lines = self.legacies(premise.fact)
        return [lines[place] for place in premise.places if place < len(lines)]

    def drop_false_premises(self, claim: Claim) -> bool:
        """Whether it had one. A line that only says the same counts as false unless it is settled."""
        premises = list(claim.chosen)
        claim.chosen.keep([premise for premise in premises if self._stands(premise)])
        return len(list(claim.chosen)) < len(premises)

    def _stands(self, premise: Premise) -> bool:
        lines = self._behind(premise)
        if premise.repeats and (lines or premise.fact.kind != "display"):
            return bool(lines) and all(line.verdict in SETTLED for line in lines)
        return not any(line.verdict in ALARMS for line in lines)

    def line(self, claim: Claim, question: Question, answer: Answer) -> LineReport:
        report, read = answer.report, question.readings[answer.level]
        line = replace(report.as_line(claim.link.span), edit=answer.edit, reading=plain(read.general.claim))
        line.inferred = list(read.inferred)
        line.assumed, line.conditions = list(report.assumed), list(report.conditions)
        used = claim.used(answer)
        line.grounds = [self._ground(premise) for premise in used]
        if report.verdict == "proved":
            for premise in used:
                line.conditions += filter(None, (premise.fact.proviso, premise.proviso))
                if premise.is_borrowed:
                    line.conditions.append(f"{plain(premise.formula)}, as at {premise.fact.span.place}")
                for earlier in self._behind(premise):
                    line.assumed += earlier.assumed
                    line.conditions += earlier.conditions
            line.assumed, line.conditions = (
                list(dict.fromkeys(line.assumed)),
                list(dict.fromkeys(line.conditions)),
            )
            take_confirmed(line, claim.confirmed)
            line.verdict = "conditional" if line.conditions else "proved"
        elif claim.unclear:
            vague = "it may rest on text that was not read"
            line.suggestions = [note.replace(vague, claim.unclear) for note in line.suggestions]
        return line

    def _ground(self, premise: Premise) -> Ground:
        fact = premise.fact
        is_unproved = fact.kind == "assertion" or any(line.is_unproved for line in self._behind(premise))
        quote = fact.sentence.quote() if fact.sentence and fact.only is None else ""
        return Ground(fact.kind, fact.span, plain(premise.formula), quote, is_unproved)

    def report(self, display: Display, judged: dict[int, LineReport]) -> ResultReport:
        span = display.maths.span
        if display.fault:
            return fault_report(display.fault, span)
        lines = lines_of(display, judged)
        self.note(display, lines)
        errors = (
            link.error for link, line in zip(display.links, lines, strict=True) if line.verdict == "error"
        )
        faults = {(error.message, error.span): diagnostic_of(error, span) for error in errors if error}
        verdict = min((line.verdict for line in lines), key=WORST_FIRST.index)
        return ResultReport(
            span.place,
            None,
            verdict,
            span,
            lines,
            [*faults.values(), *_turns(display)],
            false_part="line" if verdict == "refuted" else None,
            seconds=sum(line.seconds for line in lines),
        )


def lines_of(display: Display, judged: dict[int, LineReport]) -> list[LineReport]:
    pairs = enumerate(zip(display.links, display.roles, strict=True))
    return [judged.get(place) or _unjudged(link, role) for place, (link, role) in pairs]


def _unjudged(link: Link, role: str) -> LineReport:
    if role in ("claim", "unread"):
        return LineReport(link.span, "error")
    return LineReport(link.span, "skipped", role=role, reading=plain(link.formula) if link.formula else None)


def _turns(display: Display) -> list[Diagnostic]:
    directions: dict[int, set[str]] = {}
    for link in display.links:
        if isinstance(link.formula, Comparison) and link.role == "claim":
            directions.setdefault(link.chain, set()).add(link.formula.relations[0][0])
    message = "this chain changes direction, so it says nothing of its two ends"
    return [
        Diagnostic("warning", message, display.maths.span)
        for signs in directions.values()
        if {"<", ">"} <= signs
    ]
