"""What is said of a link, in the terminal, on the page and in an editor alike."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.checking.describing import describe_line, quoted
from derive.language.plain.formula_parser import parse_formula
from derive.report import Ground, LineReport
from derive.source import InputError

HEADLINES = {
    "refuted": "this link is false",
    "suspect": "this link is false as written, and one small edit makes it provable",
    "error": "this link could not be read",
    "unknown": "this link is neither proved nor refuted",
    "assumed": "this link rests on an axiom",
    "tested": "this link is only sampled",
    "conditional": "this link needs a condition that the text was not seen to state",
    "proved": "this link is proved",
    "skipped": "this claims nothing here",
}
ROLES = {
    "definition": "a definition",
    "hypothesis": "a hypothesis",
    "declaration": "it gives a symbol its sort",
    "reason": "a reason for another link",
    "event": "an event",
    "expression": "an expression, with no relation",
    "approximation": "an approximation",
    "ignored": "passed over after `% derive: skip`",
}
_GROUNDS = {
    "comment": "the comment",
    "hypothesis": "the hypothesis",
    "definition": "the definition",
    "assertion": "the remark",
    "display": "the display",
}


def provisos(line: LineReport) -> list[str]:
    """What must stand beside the verdict wherever that is shown."""
    unproved = dict.fromkeys(ground.span.place for ground in line.grounds or () if ground.is_unproved)
    found = [f"provided that {'; '.join(map(_as_a_clause, line.conditions))}"] if line.conditions else []
    found += [f"taken to be finite: {quoted(line.assumed)}"] if line.assumed else []
    if unproved and line.verdict in ("proved", "conditional"):
        found.append(f"rests on {', '.join(unproved)}, which is not proved")
    return found


def _as_a_clause(condition: str) -> str:
    """A formula is set off, and words are not."""
    formula, comma, place = condition.partition(", as at ")
    try:
        parse_formula(formula)
    except InputError:
        return condition
    return f"`{formula}`{comma}{place}"


def describe_ground(ground: Ground) -> str:
    return f"{_GROUNDS[ground.kind]} at {ground.span.place}" + " (not proved)" * ground.is_unproved


def findings(line: LineReport) -> Iterator[str]:
    if line.edit:
        yield f"it is proved with {line.edit.change}"
    yield from describe_line(replace(line, assumed=[], conditions=[]))


def notes_on(line: LineReport) -> Iterator[str]:
    yield from provisos(line)
    yield from findings(line)
    if line.reading:
        yield f"read as `{line.reading}`" + (f", with {quoted(line.inferred)}" if line.inferred else "")
    yield from (f"given `{ground.formula}`, from {describe_ground(ground)}" for ground in line.grounds or ())
