"""What checking found about a line, in words: counterexamples, sampling and side conditions."""

from __future__ import annotations

from collections.abc import Sequence

from derive.render.document import Block, Inline, Paragraph, Plot, Table
from derive.render.english import English, inline, listing, series
from derive.report import Counterexample, LineReport, ResultReport
from derive.syntax.formulas import Enumeration, Name
from derive.syntax.printing.boxes import joined, relation, row
from derive.syntax.printing.linear import Level

UNCHECKED = "not checked"
_MARKS = {
    "proved": "",
    "tested": "tested, not proved",
    "assumed": "assumed, not proved",
    "unknown": "not proved",
    "refuted": "refuted",
    "error": "error",
}
_WIDEST_TABLE = 7  # columns


def mark_of(report: LineReport | ResultReport | None) -> str:
    if isinstance(report, ResultReport) and report.verdict == "refuted" and report.false_part == "line":
        return "a line of the proof is refuted"
    return _MARKS[report.verdict] if report else UNCHECKED


def counterexample(model: Counterexample, english: English) -> list[Block]:
    values = [_equation(name, value, english) for name, value in model.values.items()]
    results = [_equation(side, value, english) for side, value in model.sides if side != value]
    if model.undefined:
        results.append((*english.reported(model.undefined), " is undefined"))
    consequence = ("Then " if values or model.outcomes else "Here ", *series(results), ".") if results else ()
    if len(model.outcomes) > 1:
        opening = ("Suppose that ", *series(values), ", with") if values else ("Take",)
        tables = _outcomes(model.outcomes, english)
        return [
            Paragraph((*opening, " these outcomes.")),
            *tables,
            *([Paragraph(consequence)] * bool(results)),
        ]
    for outcome in model.outcomes:
        certain = [
            _equation(name, value, english) for name, value in outcome.items() if name != "probability"
        ]
        values.append(("that with probability 1, " if values else "with probability 1, ", *listing(certain)))
    choice = ("Suppose that ", *series(values), ". ") if values else ()
    return [Paragraph((*choice, *consequence))] if choice or consequence else []


def _equation(subject: str, value: str, english: English) -> Inline:
    """A value is a formula, `~` and a rounded one, a tuple, a table of `x -> y`, or else words."""
    setter, start = english.text, english.reported(subject)
    entries = [list(map(english.parsed, entry.split(" -> "))) for entry in value.split(", ")]
    if all(len(entry) == 2 and all(entry) for entry in entries):
        arrows = (joined(map(setter.box, filter(None, entry)), relation("↦")) for entry in entries)
        return (*start, " maps ", *listing(list(map(inline, arrows)), ", "))
    is_tuple = value.startswith("(") and value.endswith(")") and not english.parsed(value)
    match english.parsed(f"{{{value[1:-1]}}}" if is_tuple else value.removeprefix("~")):
        case None | Name("true" | "false"):
            return (*start, " is ", value)
        case Enumeration(members) if is_tuple:
            ending = row(relation("="), setter.fence("(", setter.listed(members), ")"))
        case formula:
            ending = row(relation("≈" if value.startswith("~") else "="), setter.box(formula))
    left = english.parsed(subject)
    return inline(row(setter.box(left, Level.SUM), ending)) if left else (subject, " ", *inline(ending))


def _outcomes(rows: Sequence[dict[str, str]], english: English) -> list[Table]:
    names = [
        name for name in dict.fromkeys(name for entry in rows for name in entry) if name != "probability"
    ]
    tables = []
    for start in range(0, max(len(names), 1), _WIDEST_TABLE - 1):
        columns = names[start : start + _WIDEST_TABLE - 1]
        cells = (
            tuple(english.reported(entry.get(name, "")) for name in ("probability", *columns))
            for entry in rows
        )
        tables.append(Table((("probability",), *map(english.reported, columns)), tuple(cells)))
    return tables


def fault(line: LineReport | None, english: English) -> tuple[Block, ...]:
    """Why a line is not proved."""
    if line is None or line.verdict == "proved":
        return ()
    blocks: list[Block] = []
    if line.counterexample:
        blocks += labelled("Counterexample", counterexample(line.counterexample, english))
    if line.needs:
        blocks.append(Paragraph(("This line needs ", *series(list(map(english.reported, line.needs))), ".")))
    if sampling := line.sampling:
        margin = f"; the smallest margin was {sampling.smallest_margin}" if sampling.smallest_margin else ""
        found = f"No counterexample among {sampling.points} points at {sampling.digits} digits{margin}."
        blocks.append(Paragraph((found,)))
    if line.curves:
        blocks.append(Plot(line.curves))
    return tuple(blocks)


def details(line: LineReport | None, reasons: Sequence[Inline], english: English) -> tuple[Block, ...]:
    if line is None:
        return ()
    conditions = list(map(english.reported, line.side_conditions))
    parts: dict[str, Inline] = {
        "Verdict": (line.verdict,),
        "Method": (line.method,) if line.method else (),
        "Uses": listing(reasons, ", "),
        "Side conditions": listing(conditions, ", ") or (("none",) if line.verdict == "proved" else ()),
        "Try": listing([(suggestion,) for suggestion in line.suggestions], ", "),
    }
    return tuple(Paragraph(content, label) for label, content in parts.items() if content)


def labelled(label: str, blocks: list[Block]) -> list[Block]:
    if blocks and isinstance(blocks[0], Paragraph):
        return [Paragraph(blocks[0].content, label), *blocks[1:]]
    return blocks
