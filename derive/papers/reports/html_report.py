"""One page that needs no other file: the displays in their order, each link opening to its reasons."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from derive.checking.project.sources import PACKAGE
from derive.language.formulas import Formula, Index, Name, Node
from derive.language.plain.formula_parser import parse_formula
from derive.language.printing import mathml
from derive.language.walk import rewritten
from derive.papers.judging.batches import Display
from derive.papers.judging.verdicts import WORST_FIRST
from derive.papers.paper import Paper
from derive.papers.reports.notes import HEADLINES, describe_ground, findings, provisos
from derive.papers.reports.typesetting import typeset
from derive.papers.text.structure import FORMULA, REFERENCE
from derive.report import ResultReport
from derive.source import InputError

_TEMPLATES = PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"
_LEAD_IN = 240  # characters


@dataclass
class _Entry:
    result: ResultReport
    where: str  # such as "theorem" or "proof"
    lead_in: Markup
    display: Markup


def html_report(papers: Sequence[Paper]) -> str:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"formula": _formula, "prose": _prose, "source": describe_ground}
    environment.globals |= {"provisos": provisos, "findings": findings, "headlines": HEADLINES}
    entries = [entry for paper in papers for entry in _entries(paper)]
    counts = Counter(line.verdict for entry in entries for line in entry.result.lines)
    counts["error"] += sum(not entry.result.lines for entry in entries)
    return environment.get_template("paper.html.j2").render(
        title=", ".join(paper.path.name for paper in papers),
        entries=entries,
        counts=[(verdict, counts[verdict]) for verdict in WORST_FIRST if counts[verdict]],
    )


def _entries(paper: Paper) -> Iterator[_Entry]:
    for display, result in zip(paper.displays, paper.results, strict=True):
        if display is None:
            yield _Entry(result, "", Markup(), Markup())
        else:
            home = display.sentence.region.home
            where = "" if home.kind in ("section", "document") else home.name
            yield _Entry(result, where, _lead_in(display), typeset(display.maths.tokens, is_display=True))


def _lead_in(display: Display) -> Markup:
    """The words of its sentence that lead up to it."""
    sentence = display.sentence
    pieces: list[Markup] = []
    for piece in re.split(f"({FORMULA})", sentence.text.replace(REFERENCE, "(ref.)")):
        maths = sentence.formula(piece) if re.fullmatch(FORMULA, piece) else None
        if maths is display.maths:
            break
        if maths and maths.is_display:
            pieces.clear()
        else:
            pieces.append(typeset(maths.tokens, is_display=False) if maths else escape(piece[-_LEAD_IN:]))
    return Markup().join(pieces).lstrip(" ,")


def _as_written(formula: Formula) -> Formula:
    """The family `x_` prints as `x`: its index tells it from the number `x`."""

    def visit(node: Node) -> Node:
        if (
            isinstance(node, Index)
            and isinstance(node.base, Name)
            and re.fullmatch("[A-Za-z]+_", node.base.name)
        ):
            return replace(node, base=Name(node.base.name[:-1]))
        return node

    result: Formula = rewritten(formula, visit)
    return result


def _formula(text: str) -> Markup:
    try:
        return Markup(mathml(_as_written(parse_formula(text))))
    except InputError:
        return Markup("<code>{}</code>").format(text)


def _prose(text: str) -> Markup:
    pieces = text.split("`")
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if n % 2 else piece for n, piece in enumerate(pieces)
    )
