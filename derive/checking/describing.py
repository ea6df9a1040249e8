"""Answers in words, for the terminal and for Python alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derive.checking.steps.step_report import StepReport
from derive.report import Counterexample, LineReport, Sampling

_MOST_REASONS = 5
REORDERING = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))  # these turn the text after them round
NO_MODEL = "no model of the hypotheses was found, so this may hold only vacuously"


def quoted(formulas: Iterable[str]) -> str:
    return ", ".join(f"`{formula}`" for formula in formulas)


def describe_reasons(line: LineReport) -> str:
    return ", ".join([line.method] * bool(line.method) + line.reasons) or "a routine step"


def describe_line(line: LineReport) -> Iterator[str]:
    if line.verdict in ("proved", "assumed", "conditional") and (line.method or line.reasons):
        yield f"by {describe_reasons(line)}"
    if line.side_conditions and line.verdict == "proved":
        yield f"side conditions, all proved: {quoted(line.side_conditions)}"
    if line.counterexample:
        yield _describe_counterexample(line.counterexample)
    if line.needs:
        yield f"needs {quoted(line.needs)}"
    if line.sampling:
        yield _describe_sampling(line.sampling)
    yield from (f"help: {suggestion}" for suggestion in line.suggestions)


def describe_assumptions(report: StepReport) -> str:
    """What follows the claim on the verdict's own line."""
    provided = f"  (provided that: {'; '.join(report.conditions)})" if report.conditions else ""
    return provided + (f"  (taken to be finite: {quoted(report.assumed)})" if report.assumed else "")


def describe_step(report: StepReport) -> Iterator[str]:
    """All but the verdict, the claim, the assumptions and the diagnostics."""
    yield from (f"given {given}" for given in report.given)
    if report.inferred:
        yield f"read with {quoted(report.inferred)}"
    if report.choice:
        yield f"minimum {report.value}, at {report.over} = {report.choice}"
    elif report.value:
        yield f"infimum {report.value}, in the limit"
    line = report.as_line(notes=False)
    if report.descriptions:
        named = [
            f"{name.removeprefix('lib.')}: {text}".rstrip(": ") for name, text in report.descriptions.items()
        ]
        more = [f"and {len(named) - _MOST_REASONS} more"] if len(named) > _MOST_REASONS else []
        yield "\n".join([f"by {report.method or 'a routine step'}, with", *named[:_MOST_REASONS], *more])
        line.method, line.reasons = "", []
    yield from describe_line(line)
    if report.has_model is False:
        yield NO_MODEL
    if report.trace:
        yield "\n".join(["tried:", *report.trace])


def _describe_counterexample(found: Counterexample) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in found.values.items())
    lines = [f"counterexample: {values}" if values or found.outcomes else "evaluated:"]
    if found.outcomes:
        columns = list(dict.fromkeys(column for row in found.outcomes for column in row))
        rows = [columns, *([row.get(column, "") for column in columns] for row in found.outcomes)]
        widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
        lines += ["  ".join(map(str.rjust, row, widths)) for row in rows]
    lines += [f"{formula}  is  {value}" for formula, value in found.sides]
    if found.undefined:
        lines.append(f"{found.undefined}  is undefined" + (f": {found.because}" if found.because else ""))
    return "\n".join(line.rstrip() for line in lines)


def _describe_sampling(sampling: Sampling) -> str:
    margin = f"; smallest margin {sampling.smallest_margin}" if sampling.smallest_margin else ""
    return f"no counterexample at {sampling.points} points, at {sampling.digits} digits{margin}"
