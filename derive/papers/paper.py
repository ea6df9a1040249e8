"""Checks the displays of a LaTeX document, and gives each answer as soon as those before it are known."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from derive.checking.options import Options
from derive.checking.store.versions import digest_of
from derive.checking.workers.pool import Stop, pool
from derive.papers.judging.answering import Answering
from derive.papers.judging.batches import Display
from derive.papers.judging.displays import Displays
from derive.papers.judging.judge import Judge
from derive.papers.memory.keeping import Memory
from derive.papers.tex.document import expand_document
from derive.papers.tex.page import Maths
from derive.papers.text.structure import structure_of
from derive.report import ResultReport
from derive.source import InputError


@dataclass
class Paper:
    path: Path
    files: list[Path]  # all that were read, or sought in vain
    root: Path | None = None  # the file whose preamble was used, if that is another
    results: list[ResultReport] = field(default_factory=list)
    displays: list[Display | None] = field(default_factory=list)  # one for each result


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
        answering = Answering(options, workers)
        key = digest_of("paper", answering.version, options.counterexamples, str(path), os.getcwd())
        memory = Memory(key if options.cache else "", on_miss=answering.expect_questions)
        displays = Displays(
            structure_of(printed.items), printed.root is not None, answering.spellings, memory, progress
        )
        try:
            for display, result in Judge(answering, options, displays.document).results(displays.batches()):
                if stop():
                    return paper
                paper.results.append(result)
                paper.displays.append(display)
                on_result(result)
                progress(min(len(paper.results), total), total, result.name)
        finally:
            memory.save()
    if not paper.results:
        raise InputError(f"{path} has no display to check", advice="inline formulas are not checked")
    return paper
