"""The verdict on a formula whose reading involved guesses. A guess alone never proves or refutes."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.checking.steps.step_report import StepReport
from derive.language.elaboration.elaborate import step_statement
from derive.report import Diagnostic
from derive.source import InputError
from derive.terms.build import ONE, ZERO, lt
from derive.terms.statement import Statement

if TYPE_CHECKING:
    from collections.abc import Mapping

    from derive.language.elaboration.scope import Notions
    from derive.language.latex.context import Reading

Decide = Callable[[Statement], StepReport]


def weigh_reading(
    reading: Reading, general: StepReport, notions: Mapping[str, Notions], decide: Decide
) -> StepReport:
    """`general` is the answer on the most general reading. Narrower ones are decided if they are needed."""
    report, version, conditions, doubts = general, reading.general, [*reading.conditions], [*reading.doubts]
    if general.verdict not in ("proved", "error") and reading.narrow:
        with suppress(InputError):
            narrow = decide(step_statement(*reading.narrow, notions))
            if narrow.verdict != "error":  # its hypotheses may contradict each other
                report, version = replace(narrow, seconds=general.seconds + narrow.seconds), reading.narrow
                conditions += reading.narrowing
    if report.counterexample and (report.counterexample.undefined or reading.positive) and reading.unlimited:
        report = _within_usual_ranges(reading, step_statement(*version, notions), report, decide)
        conditions += report.conditions
    report.inferred = list(reading.inferred)
    if report.verdict == "proved" and conditions:
        return replace(report, verdict="conditional", conditions=conditions)
    if report.verdict == "tested":
        report.conditions = conditions
    if report.counterexample and report.counterexample.undefined:
        doubts += reading.gaps
    if report.verdict == "refuted" and doubts:
        diagnostics = report.diagnostics + list(map(_false_as_read, doubts))
        return replace(report, verdict="unknown", counterexample=None, diagnostics=diagnostics)
    return report


def _false_as_read(doubt: str) -> Diagnostic:
    return Diagnostic("warning", f"it is false as it was read, but {doubt}")


def _within_usual_ranges(
    reading: Reading, statement: Statement, refuted: StepReport, decide: Decide
) -> StepReport:
    """A textbook means an identity wherever it has a value, and takes `\\epsilon` for positive."""
    from derive.checking.domains import domain_of, given
    from derive.language.reify import show

    unlimited = [variable for variable in statement.variables if variable.term.data in reading.unlimited]
    numbers = {each.term.data: each.term for each in unlimited if not each.random}
    signs = [lt(ZERO, numbers[name]) for name in reading.positive if name in numbers]
    signs += [lt(numbers[name], ONE) for name in reading.fractions if name in numbers]
    domain = [part for part in domain_of(statement) if any(each.term in part.free for each in unlimited)]
    granted = [part for part in dict.fromkeys([*signs, *domain]) if part is not statement.claim]
    report = decide(given(statement, granted)) if granted else refuted
    if report is refuted or report.verdict == "error" or report.has_model is False:
        return refuted
    shown = [show(part, statement.variables) for part in granted]
    report = replace(report, seconds=refuted.seconds + report.seconds)
    if report.verdict == "proved":
        return replace(report, conditions=[f"`{text}`" for text in shown])
    if report.missing_hypothesis:
        report.missing_hypothesis = " and ".join([*shown, report.missing_hypothesis])
    if report.verdict == "refuted":
        return report
    note = _false_as_read(f"`{' and '.join(shown)}` may be meant")
    return StepReport("unknown", diagnostics=[note], seconds=report.seconds)
