"""Measures `derive check` on other people's documents, as they were written.

    python benchmarks/papers.py FOLDER [--slips N] [--readings N] [--timing] [--jobs N] [--timeout SECONDS]

FOLDER/index.tsv names the documents, one on each line. Without it, every .tex file of the folder is taken.
Whether an alarm is false, or a reading wrong, is for a reader to say: both are printed.
With --timing the cache starts empty, unless DERIVE_CACHE names one.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import islice
from pathlib import Path

from derive.checking.options import Options
from derive.checking.workers.pool import shut_down
from derive.papers.paper import check_paper
from derive.source import InputError

TIMEOUT = 120  # the searches count their steps, so with time to spare no verdict depends on the load
EDITS = 5
SETTLED, ALARMS = ("proved", "conditional"), ("refuted", "suspect")
# Slips are made in the source, with no knowledge of how it is read.
SLIPS = {
    "sign": (r"(?<![_^{(])[+-]", lambda found: "-" if found[0] == "+" else "+"),
    "constant": (r"(?<![_^\d])(?<![_^]\{)(?<![+-])[1-8](?!\d)", lambda found: str(int(found[0]) + 1)),
    "factor": (r"(?<![_^\d{])2 ?(?=[\\A-Za-z(])", lambda found: " "),
    "exponent": (r"\^(2|\{2\})", lambda found: " "),
    "index": (
        r"(?<!\\sum)(?<!\\max)(?<!\\min)_(?:([ijkst])|\{([ijkst])\+1\})",
        lambda f: f"_{f[2]} " if f[2] else f"_{{{f[1]}+1}}",
    ),
}


def documents(folder):
    index = folder / "index.tsv"
    if not index.exists():
        return sorted(folder.glob("*.tex"))
    return [folder / row.split("\t")[0] for row in index.read_text().splitlines() if row.strip()]


def share(part, whole):
    return f"{part} of {whole} ({part / max(whole, 1):.0%})"


def place(line):
    return f"{Path(line.span.path).name}:{line.span.line}"


def source_of(span):
    """The file's text, and where the span starts and ends in it."""
    text = Path(span.path).read_text("utf-8", "replace")
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    return text, starts[span.line - 1] + span.column - 1, starts[span.end_line - 1] + span.end_column - 1


def survey(papers):
    results = [result for paper in papers for result in paper.results]
    counts = Counter(line.verdict for result in results for line in result.lines)
    read = sum(
        bool(result.lines) and all(line.verdict != "error" for line in result.lines) for result in results
    )
    print("displays read:", share(read, len(results)))
    claims = counts.total() - counts["skipped"]
    print("links that claim something and are settled:", share(sum(counts[v] for v in SETTLED), claims))
    print("links:", dict(counts.most_common()))
    for line in (line for result in results for line in result.lines if line.verdict in ALARMS):
        print(f"  {line.verdict} {place(line)}: {line.reading}\n      {line.edit and line.edit.change}")


def slip_in(line, chooser):
    """The kind of slip, and the text of the file with it."""
    text, start, end = source_of(line.span)
    sites = {
        kind: list(re.compile(pattern).finditer(text, start, end)) for kind, (pattern, _) in SLIPS.items()
    }
    if not (kinds := [kind for kind in sites if sites[kind]]):
        return None
    found = chooser.choice(sites[kind := chooser.choice(kinds)])
    return kind, text[: found.start()] + SLIPS[kind][1](found) + text[found.end() :]


def with_a_slip(path, result, line, text, options):
    """What the link is then called. Nothing after its display is decided."""
    seen = []

    def note(other):
        if (other.span.path, other.span.line) == (result.span.path, result.span.line):
            seen.append(other)

    unsaved = {Path(line.span.path).resolve(): text}
    check_paper(path, options, unsaved=unsaved, on_result=note, stop=lambda: "found" if seen else "")
    if not seen or len(seen[0].lines) != len(result.lines):
        return None
    changed = seen[0].lines[result.lines.index(line)]
    return None if changed.reading == line.reading else changed


def planted(settled, count, options):
    """Each link with its slip's kind and outcome. One that leaves the reading as it was does not count."""
    chooser = random.Random(0)
    untried = ((*link, *slip) for link in settled if (slip := slip_in(link[2], chooser)))
    with ProcessPoolExecutor(options.workers) as processes:
        while tried := list(islice(untried, count)):
            jobs = [
                processes.submit(with_a_slip, path, result, line, text, replace(options, jobs=1))
                for path, result, line, _, text in tried
            ]
            for (_, _, line, kind, _), job in zip(tried, jobs, strict=True):
                if changed := job.result():
                    count -= 1
                    yield line, kind, changed


def slips(settled, count, options):
    """A slip in an inequality may leave it true, so equations are counted apart."""
    counts = {"equations": Counter(), "inequalities": Counter()}
    for line, kind, changed in planted(settled, count, options):
        counts["inequalities" if re.search("[<>]", line.reading) else "equations"][changed.verdict] += 1
        if changed.verdict not in ALARMS:
            print(f"  {changed.verdict} with a slip ({kind}) {place(line)}: {changed.reading}", flush=True)
            print(f"      it was: {line.reading}")
    for name, verdicts in counts.items():
        print(
            f"slips in {name} that raise an alarm:",
            share(sum(verdicts[v] for v in ALARMS), verdicts.total()),
            dict(verdicts),
        )


def readings(settled):
    for _, _, line in settled:
        text, start, end = source_of(line.span)
        print(f"{place(line)} {line.verdict}\n   source: {' '.join(text[start:end].split())}")
        print(f"   read:   {line.reading}")
        print(
            "".join(
                f"   given:  {part}\n" for part in [*(g.formula for g in line.grounds), *line.conditions]
            ),
            end="",
        )


def timed(work, *arguments, **keywords):
    """Its value, the seconds that passed, and those of the processor, workers included."""
    before = os.times()
    value = work(*arguments, **keywords)
    shut_down()  # a worker's time counts once it has ended
    after = os.times()
    return value, after.elapsed - before.elapsed, sum(after[:4]) - sum(before[:4])


def command(*arguments):
    return timed(subprocess.run, [sys.executable, *arguments], capture_output=True)[1:]


def after_edits(paper, options):
    """The times of the command on a copy: unchanged, with all lines moved, and after edits to a few links."""
    lines = [line for result in paper.results for line in result.lines if line.reading and not line.role]
    with tempfile.TemporaryDirectory() as scratch:

        def copy_of(path):
            return Path(scratch, *Path(path).absolute().parts[1:])

        for file in filter(Path.is_file, paper.files):
            copy_of(file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy_of(file))
        limits = "--jobs", str(options.workers), "--timeout", str(options.timeout)
        check = "-m", "derive", "check", *limits, str(copy_of(paper.path))
        command(*check)
        yield command(*check)
        main = copy_of(paper.path)
        text = main.read_bytes()
        main.write_bytes(b"%\n" + text)
        yield command(*check)
        main.write_bytes(text)
        for line in random.Random(0).sample(lines, min(EDITS, len(lines))):
            text, _, end = source_of(replace(line.span, path=str(copy_of(line.span.path))))
            copy_of(line.span.path).write_text(text[:end] + " + 0" + text[end:])
            yield command(*check)


def timing(papers, first, options):
    unit = min(command("-c", "import sympy")[1] for _ in range(5))

    def in_units(times, scale=1):
        passed, used = (seconds * scale / unit for seconds in times)
        return f"{passed:.1f} U pass, {used:.1f} U of the processor"

    print(f"U = {unit:.2f} s, with {options.workers} workers")
    print(
        "first run, for each 100 displays:", in_units(first, 100 / sum(len(each.results) for each in papers))
    )
    paper = min(papers, key=lambda paper: abs(len(paper.results) - 100))
    unchanged, moved, *edited = after_edits(paper, options)
    print(f"{paper.path.name}, {len(paper.results)} displays, unchanged:", in_units(unchanged))
    print("  after a new first line:", in_units(moved))
    for times in sorted(edited):
        print("  after one edit:", in_units(times))


def checked(paths, options):
    papers = []
    for path in paths:
        try:
            papers.append(check_paper(path, options))
            print(f"{path.name}: {len(papers[-1].results)} displays", file=sys.stderr, flush=True)
        except InputError as error:
            print(f"{path.name}: {error}")
    return papers


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--slips", type=int, default=0, metavar="N", help="plant a slip in N settled links")
    parser.add_argument(
        "--readings", type=int, default=0, metavar="N", help="show N settled links beside their source"
    )
    parser.add_argument("--timing", action="store_true")
    parser.add_argument("--jobs", type=int, help="worker processes (default: one for each core)")
    parser.add_argument("--timeout", type=float, default=TIMEOUT, metavar="SECONDS", help="for each link")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as empty:
        if arguments.timing:
            os.environ.setdefault("DERIVE_CACHE", empty)
        measure(arguments, Options(arguments.timeout, arguments.jobs))


def measure(arguments, options):
    papers, *first = timed(checked, documents(arguments.folder.resolve()), options)
    survey(papers)
    settled = [
        (paper.path, result, line)
        for paper in papers
        for result in paper.results
        for line in result.lines
        if line.verdict in SETTLED
    ]
    random.Random(0).shuffle(settled)
    readings(settled[: arguments.readings])
    if arguments.slips:
        slips(settled, arguments.slips, options)
    if arguments.timing and papers:
        timing(papers, first, options)


if __name__ == "__main__":
    main()
