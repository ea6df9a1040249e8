"""One page that needs no other file: the displays in their order, each link opening to its reasons."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from derive.checking.describing import REORDERING
from derive.checking.project.sources import PACKAGE
from derive.papers.judging.batches import Display
from derive.papers.judging.verdicts import WORST_FIRST
from derive.papers.paper import Paper
from derive.papers.reports.notes import HEADLINES, ROLES, describe_ground, findings, provisos
from derive.papers.reports.readings import formula_markup
from derive.papers.reports.typesetting import typeset
from derive.papers.text.structure import FORMULA, REFERENCE
from derive.papers.text.symbols import visible_end
from derive.report import LineReport, ResultReport

_TEMPLATES = PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"
_LEAD_IN = 240  # characters
_LISTED = ("refuted", "suspect", "error", "conditional")
_MEANINGS = {
    "refuted": "False, with a counterexample.",
    "suspect": "False as written, and provable after one small edit.",
    "error": "Not read, and so not checked.",
    "unknown": "Neither proved nor refuted. That is no sign of a mistake.",
    "assumed": "Proved from an axiom.",
    "tested": "Not proved, but true at every point that was tried.",
    "conditional": "Proved under a condition that the text was not seen to state.",
    "proved": "Proved from what the text says.",
    "skipped": "Definitions, hypotheses and other lines that claim nothing.",
}
_QUOTES = {"``": "“", "''": "”", "---": "—", "--": "\N{EN DASH}"}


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
    environment.filters |= {
        "formula": formula_markup,
        "prose": _prose,
        "message": partial(_prose, quoted=Markup("<code>{}</code>").format),
        "source": describe_ground,
    }
    environment.globals |= {
        "provisos": provisos,
        "findings": _other_findings,
        "headlines": HEADLINES,
        "roles": ROLES,
    }
    entries = [entry for paper in papers for entry in _entries(paper)]
    counts = Counter(line.verdict for entry in entries for line in entry.result.lines)
    counts["error"] += sum(not entry.result.lines for entry in entries)
    page = environment.get_template("paper.html.j2").render(
        title=", ".join(paper.path.name for paper in papers),
        entries=entries,
        counts=[
            (
                verdict,
                counts[verdict],
                _MEANINGS[verdict],
                [*_places(entries, verdict)] * (verdict in _LISTED),
            )
            for verdict in WORST_FIRST
            if counts[verdict]
        ],
    )
    return page.translate(dict.fromkeys(REORDERING))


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
    text = re.sub(rf"{REFERENCE}+", "(ref.)", re.sub(r"^\[[htbpH!]+\][\d. ]*", "", sentence.text))
    text = re.sub("|".join(_QUOTES), lambda found: _QUOTES[found[0]], text)
    has_a_comma = False  # the sentence repeats one that ends a formula
    for piece in re.split(f"({FORMULA})", text):
        maths = sentence.formula(piece) if re.fullmatch(FORMULA, piece) else None
        if maths is display.maths:
            break
        piece = piece.removeprefix("," * has_a_comma)
        has_a_comma = bool(maths and visible_end(maths.tokens) in (",", ";"))
        if maths and maths.is_display:
            pieces.clear()
        else:
            pieces.append(typeset(maths.tokens, is_display=False) if maths else escape(piece[-_LEAD_IN:]))
    return Markup().join(pieces).lstrip(" ,")


def _other_findings(line: LineReport) -> Iterator[str]:
    return findings(replace(line, edit=None, counterexample=None))


def _prose(text: str, quoted: Callable[[str], Markup] = formula_markup) -> Markup:
    pieces = text.split("`")
    return Markup().join(quoted(piece) if n % 2 else piece for n, piece in enumerate(pieces))


def _places(entries: Sequence[_Entry], verdict: str) -> Iterator[tuple[str, str]]:
    """The anchor and the name of each link with that verdict. In one file, the line is name enough."""
    is_one_file = len({entry.result.span.path for entry in entries}) == 1
    for place, entry in enumerate(entries, 1):
        spans = {
            f"link-{place}-{number}": line.span
            for number, line in enumerate(entry.result.lines, 1)
            if line.verdict == verdict != "error"
        }
        if verdict == "error":
            faults = [fault for fault in entry.result.diagnostics if fault.severity == "error"]
            spans = {f"display-{place}": fault.span for fault in faults[:1]}
        for anchor, span in spans.items():
            yield anchor, f"line\N{NO-BREAK SPACE}{span.line}" if is_one_file else span.place
