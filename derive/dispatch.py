"""Checking files: what the commands, the Python API and the pytest plugin all call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from derive.certificates.files import SUFFIX
from derive.checking.faults import diagnostic_of
from derive.checking.options import Options
from derive.checking.project.checker import Checker, OnLine, Progress
from derive.checking.project.entries import Entry, Source
from derive.checking.project.freezing import freeze_sources
from derive.checking.project.loading import Loader
from derive.checking.project.sources import find_files, in_library
from derive.checking.workers.pool import warm_up
from derive.report import Diagnostic, ResultReport
from derive.source import InputError, Span

if TYPE_CHECKING:
    from derive.papers.paper import Paper

OnDisplay = Callable[[Path, ResultReport], None]


@dataclass
class FileReport:
    path: Path
    results: list[ResultReport]  # faults outside every result make one more, named after the file
    source: Source | None = None
    linked: dict[str, ResultReport] = field(default_factory=dict)  # those, and all that they rest on
    paper: Paper | None = None  # if the file is a LaTeX document


def check_paths(
    paths: Iterable[Path],
    options: Options,
    only: Sequence[str] = (),
    progress: Progress = lambda *_: None,
    on_line: OnLine = lambda *_: None,
    on_display: OnDisplay = lambda *_: None,
) -> list[FileReport]:
    files = find_files(paths)
    loader = Loader(options.cache, skim=not any(map(in_library, files)), on_miss=warm_up)
    reports: dict[Path, FileReport] = {}
    sources: dict[Path, Source] = {}
    for path in files:
        try:
            if path.suffix.lower() == ".tex":
                reports[path] = _check_tex(path, options, progress, on_display)
            elif path.suffix.lower() == ".jsonl":
                raise InputError(f"{path} is a batch of steps", advice="check it with `derive step --batch`")
            else:
                sources[path] = loader.load(path)
        except InputError as error:
            reports[path] = FileReport(path, [unread(path, [diagnostic_of(error)])])
    if only and (sources or not reports):
        wanted = select(sources.values(), only)
    else:
        wanted = {source: list(source.contents.entries) for source in sources.values()}
    linked = Checker(options, progress, on_line=on_line).check(wanted, follow=not only)
    for path, source in sources.items():
        if source in wanted:
            reports[path] = file_report(source, wanted[source], linked[source])
    return [reports[path] for path in files if path in reports]


def file_report(source: Source, entries: Iterable[Entry], linked: dict[str, ResultReport]) -> FileReport:
    faults = [unread(source.path, source.contents.faults)] if source.contents.faults else []
    return FileReport(source.path, faults + [linked[entry.name] for entry in entries], source, linked)


def select(sources: Iterable[Source], names: Sequence[str]) -> dict[Source, list[Entry]]:
    """The results that answer to any of the names. Each name must have one."""
    pairs = [(source, entry) for source in sources for entry in source.contents.entries]
    for name in names:
        if not any(entry.answers_to(name) for _, entry in pairs):
            near = get_close_matches(name, [entry.name.partition(".")[2] for _, entry in pairs], 1)
            raise InputError(
                f"no result is called `{name}`", advice=f"did you mean `{near[0]}`?" if near else ""
            )
    chosen: dict[Source, list[Entry]] = {}
    for source, entry in pairs:
        if any(map(entry.answers_to, names)):
            chosen.setdefault(source, []).append(entry)
    return chosen


def unread(path: Path, faults: Iterable[Diagnostic]) -> ResultReport:
    return ResultReport(path.stem, None, "error", Span(str(path), 0, 0, 0, 0), diagnostics=list(faults))


def _check_tex(path: Path, options: Options, progress: Progress, on_display: OnDisplay) -> FileReport:
    warm_up()
    from derive.papers.paper import check_paper

    paper = check_paper(path, options, progress=progress, on_result=lambda result: on_display(path, result))
    return FileReport(path, paper.results, paper=paper)


def freeze_paths(
    paths: Iterable[Path],
    options: Options,
    progress: Progress = lambda *_: None,
    on_line: OnLine = lambda *_: None,
) -> tuple[list[FileReport], list[Path]]:
    """Also freezes what the files import, the library aside. The paths are of the files that changed."""
    files = find_files(paths)
    loader = Loader(options.cache, skim=not any(map(in_library, files)), on_miss=warm_up)
    sources, unreadable = _load_proofs(files, loader)
    imported = (other for source in sources for other in source.imported if not in_library(other.path))
    sources = [*dict.fromkeys([*sources, *imported])]
    linked, changed = freeze_sources(sources, options, progress, on_line)
    return [*unreadable, *(file_report(s, s.contents.entries, linked[s]) for s in sources)], changed


def verify_paths(
    paths: Iterable[Path], options: Options, progress: Progress = lambda *_: None
) -> list[FileReport]:
    """Replays the files and all that they rest on. It reads no cache and no manifest, and does no search."""
    files = find_files(paths)
    warm_up(options.workers, prover=False)
    sources, unreadable = _load_proofs(files, Loader(use_cache=False, marks=False))
    checker = Checker(replace(options, cache=False), progress, purpose="verify")
    linked = checker.check({source: source.contents.entries for source in sources})
    return [*unreadable, *(file_report(s, s.contents.entries, linked[s]) for s in sources)]


def _load_proofs(files: Iterable[Path], loader: Loader) -> tuple[list[Source], list[FileReport]]:
    sources, unreadable = [], []
    for path in files:
        try:
            if path.suffix.lower() in (".tex", ".jsonl", SUFFIX):
                raise InputError(f"{path} is not a proof file", advice="only proof files have certificates")
            sources.append(loader.load(path))
        except InputError as error:
            unreadable.append(FileReport(path, [unread(path, [diagnostic_of(error)])]))
    return sources, unreadable
