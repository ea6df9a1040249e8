"""Prints what checking found in LaTeX documents, and writes their reports."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from derive.atomic_files import write_atomically
from derive.checking.verdicts import tally
from derive.cli.diagnostics import Excerpts, coloured, printable
from derive.cli.progress import clear_progress
from derive.papers.judging.verdicts import ALARMS, WORST_FIRST
from derive.papers.paper import Paper
from derive.papers.reports.notes import HEADLINES, notes_on, provisos
from derive.report import LineReport, ResultReport
from derive.source import InputError

_FEW = 5  # so many links that are open or unread are shown in full. More are only listed.


def print_paper(paper: Paper, verbose: bool = False) -> None:
    """What needs the author's eye, worst first, and then a count of the rest."""
    clear_progress()
    excerpts = Excerpts()
    lines = [line for result in paper.results for line in result.lines]
    for verdict in (*ALARMS, "conditional", "unknown", "assumed", "tested", "proved", "skipped"):
        found = [line for line in lines if line.verdict == verdict]
        is_settled = verdict in ("proved", "skipped")
        if verbose or verdict in ALARMS or (not is_settled and len(found) <= _FEW):
            for line in found:
                print(_in_full(line, excerpts) + "\n")
        elif verdict in ("conditional", "proved"):
            for line in filter(provisos, found):
                print(coloured(verdict, 12) + printable(f"{line.span.place}  ({'; '.join(provisos(line))})"))
    faults = [fault for result in paper.results for fault in result.diagnostics]
    of_no_link = [fault for result in paper.results if not result.lines for fault in result.diagnostics]
    for fault in faults if verbose or len(faults) <= _FEW else of_no_link[:_FEW]:
        print(excerpts.diagnostic(fault) + "\n")
    _print_counts(paper, lines, verbose)


def _in_full(line: LineReport, excerpts: Excerpts) -> str:
    headline = HEADLINES[line.verdict] + (f" ({line.role})" if line.role else "")
    notes = ("\n".join(map(printable, note.split("\n"))) for note in notes_on(line))
    return excerpts.describe(line.verdict, headline, line.span, notes)


def _print_counts(paper: Paper, lines: Sequence[LineReport], verbose: bool) -> None:
    counts = Counter(line.verdict for line in lines)
    of_links = ", ".join(f"{counts[verdict]} {verdict}" for verdict in WORST_FIRST if counts[verdict])
    root = f", under the preamble of {paper.root}" if paper.root else ""
    print(printable(f"{paper.path}{root}"))
    if lines:
        print(f"  links:    {of_links}")
    print(f"  displays: {tally(result.verdict for result in paper.results)}")
    if not verbose and max(counts["error"], counts["unknown"], counts["tested"]) > _FEW:
        print("  the links that are unknown or unread are not checked; --verbose or --html FILE shows each")


def announce(result: ResultReport) -> None:
    """While a long document is being checked, an alarm is named as soon as it is found."""
    for line in result.lines:
        if line.verdict in ALARMS:
            clear_progress()
            print(
                printable(f"{line.span.path}:{line.span.line}: {line.verdict}"), file=sys.stderr, flush=True
            )


def write_reports(papers: Sequence[Paper], html: str | None, sarif: str | None) -> None:
    if not papers:
        raise InputError("--html and --sarif report on LaTeX documents, and none was checked")
    read = {file.resolve() for paper in papers for file in paper.files}
    for name in filter(None, (html, sarif)):
        if Path(name).resolve() in read or Path(name).suffix.lower() in (".tex", ".proof"):
            raise InputError(f"the report would replace {name}", advice="give it a name of its own")
    if html:
        from derive.papers.reports.html_report import html_report

        write_atomically(Path(html), html_report(papers).encode(errors="replace"))
    if sarif:
        from derive.papers.reports.sarif import sarif as as_sarif

        write_atomically(
            Path(sarif), as_sarif(result for paper in papers for result in paper.results).encode()
        )
