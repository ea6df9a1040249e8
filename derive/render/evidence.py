"""What checking found about a line, in words: counterexamples, sampling and side conditions."""

from __future__ import annotations

from collections.abc import Sequence

from derive.render.document import Block, Inline, Paragraph, Plot, Table
from derive.render.english import English, listing, series
from derive.report import Counterexample, LineReport, ResultReport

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
    def equation(left: str, right: str) -> Inline:
        joint = english.reported(f"{left} = {right}")
        is_formula = joint != (f"{left} = {right}",) and right not in ("true", "false")
        return joint if is_formula else (*english.reported(left), " is ", *english.reported(right))

    blocks: list[Block] = []
    values = [equation(name, value) for name, value in model.values.items()]
    if model.outcomes:
        opening = ("Take ", *listing(values, ", "), ", and") if values else ("Take",)
        blocks += [Paragraph((*opening, " these outcomes.")), *_outcomes(model.outcomes, english)]
    outcome: list[Inline] = [equation(side, value) for side, value in model.sides]
    if model.undefined:
        outcome.append((*english.reported(model.undefined), " is undefined"))
    choice = ("Take ", *listing(values), ". ") if values and not model.outcomes else ()
    consequence = ("Then " if values or model.outcomes else "Here ", *series(outcome), ".") if outcome else ()
    return [*blocks, Paragraph((*choice, *consequence))] if choice or consequence else blocks


def _outcomes(rows: Sequence[dict[str, str]], english: English) -> list[Table]:
    names = [name for name in dict.fromkeys(name for row in rows for name in row) if name != "probability"]
    tables = []
    for start in range(0, max(len(names), 1), _WIDEST_TABLE - 1):
        columns = names[start : start + _WIDEST_TABLE - 1]
        cells = (
            tuple(english.reported(row.get(name, "")) for name in ("probability", *columns)) for row in rows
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
