"""Searches for every line of the library and the sheets with no certificates, so replay cannot hide a loss.

    python benchmarks/searching.py [WORD...] [--sample N] [--steps FILE...] [--renamed]

A WORD picks the results whose name or file has it. With --renamed each is searched again after all variables
and sorts, its own and the lemmas', have been given other names. The exit code is 1 if a result is not
proved, or if renaming changes a verdict or a count of steps.
"""

import argparse
import json
import random
import re
import sys
import time
from dataclasses import fields, is_dataclass, replace
from functools import cache, partial
from pathlib import Path
from zlib import crc32

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from derive.checking.engines import prove_renamed
from derive.checking.project.sources import PACKAGE
from derive.checking.steps.one_off import Step
from derive.checking.workers.process import RECURSION_DEPTH
from derive.collecting import collect_seldom
from derive.language.plan import ResultReason
from derive.prover.engine.library import Lemma, Library
from derive.prover.script import Search, run_proof
from derive.source import InputError, Span
from derive.terms.sorts import sort_variable
from derive.terms.statement import AMBIENT_LAW, DIMENSION, OUTCOME
from derive.terms.term import Term, substitute, substitute_sorts, subterms, var
from soundness.findings import in_a_child
from soundness.shipped import all_results, whole_library

PER_PROCESS = 60  # terms are never freed
# Python gives these lemmas their values by the names of their variables.
CALLED_BY_NAME = {
    f"lib.{word.lower()}"
    for file in (PACKAGE / "prover").rglob("*.py")
    for word in re.findall(r'(?:Named\.|")(\w+)', file.read_text("utf-8"))
}


def other_name(name):
    stem, mark, rest = name.partition("!")
    return name if name in (AMBIENT_LAW.data, DIMENSION.data) else f"q{crc32(stem.encode()):x}{mark}{rest}"


@cache
def renamed_term(term):
    sorts = {sort for part in subterms(term) for sort in part.sort.variables} - {OUTCOME}
    term = substitute_sorts(term, {sort: sort_variable(other_name(sort.name)) for sort in sorts})
    return substitute(term, {each: var(other_name(each.data), each.sort) for each in term.free})


def renamed(item):
    if isinstance(item, Term):
        return renamed_term(item)
    if isinstance(item, tuple):
        return tuple(map(renamed, item))
    if isinstance(item, ResultReason) and item.name not in CALLED_BY_NAME:
        return replace(item, values=tuple((other_name(name), renamed(value)) for name, value in item.values))
    if is_dataclass(item) and not isinstance(item, Span):
        return replace(item, **{field.name: renamed(getattr(item, field.name)) for field in fields(item)})
    return item


@cache
def renamed_lemma(lemma):
    statement = lemma.statement if lemma.name in CALLED_BY_NAME else renamed(lemma.statement)
    return Lemma(lemma.name, statement, lemma.words, lemma.description)


def search_result(name, rename):
    shipped = all_results()[name]
    outline, library = shipped.outline, shipped.library()
    if rename:
        outline = replace(outline, statement=renamed(outline.statement), proof=renamed(outline.proof))
        library = Library(map(renamed_lemma, library))
    run = run_proof(outline, library, search=Search(needs=False))
    return run.verdict, [line.steps for line in run.lines], [p.report.span.line for p in run.pending]


def search_step(statement, rename):
    library = Library(map(renamed_lemma, whole_library())) if rename else whole_library()
    attempt = prove_renamed(renamed(statement) if rename else statement, library, assume_finite=True)
    return "proved" if attempt.theorem else "unknown", [attempt.steps], []


def true_steps(paths):
    for line in (line for path in paths for line in path.read_text("utf-8-sig").splitlines() if line.strip()):
        record = json.loads(line)
        is_latex = record.get("notation") == "latex"
        step = Step(record["claim"], record.get("let", ()), record.get("given", ()), is_latex)
        try:
            if record.get("truth", True):
                yield record["id"], partial(search_step, step.read().statement())
        except InputError as error:
            print(f"not read: {record['id']}: {error}")


def written_proofs():
    for name, shipped in all_results().items():
        if shipped.outline.proof and not shipped.entry.faults:
            yield f"{name} in {shipped.source.path.name}", partial(search_result, name)


def measured(searches, rename):
    found = {}
    for name, search in searches:
        started = time.process_time()
        verdict, steps, open_lines = search(rename)
        found[name] = {"verdict": verdict, "steps": steps, "open": open_lines}
        found[name]["seconds"] = round(time.process_time() - started, 3)
    return found


def parser():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument("--sample", type=int, metavar="N", help="only so many, the same ones each time")
    parser.add_argument("--steps", nargs="+", type=Path, metavar="FILE", help="the true steps of these sets")
    parser.add_argument("--renamed", action="store_true", help="search again under other names, and compare")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the verdicts and steps as JSON")
    parser.add_argument("--against", type=Path, metavar="FILE", help="compare with a run that was saved")
    return parser


def main():
    arguments = parser().parse_args()
    sys.setrecursionlimit(RECURSION_DEPTH)
    collect_seldom()
    searches = true_steps(arguments.steps) if arguments.steps else written_proofs()
    chosen = [each for each in searches if any(word in each[0] for word in arguments.words or [""])]
    if arguments.sample:
        chosen = random.Random(0).sample(chosen, min(arguments.sample, len(chosen)))
    saved = json.loads(arguments.against.read_text()) if arguments.against else {}
    found, differing = {}, 0
    for first in range(0, len(chosen), PER_PROCESS):
        batch = partial(measured, chosen[first : first + PER_PROCESS])
        found |= (now := in_a_child(partial(batch, False)))
        again = in_a_child(partial(batch, True)) if arguments.renamed else now
        for name, own in now.items():
            other, steps = again[name], sum(own["steps"])
            if own["verdict"] != "proved":
                print(f"{own['verdict']}: {name}, after {steps} steps; open lines {own['open']}", flush=True)
            if (own["verdict"], own["steps"]) != (other["verdict"], other["steps"]):
                differing += 1
                print(f"renaming changes {name}: {own} against {other}", flush=True)
            if name in saved and steps > 500 + 2 * sum(saved[name]["steps"]):
                print(f"slower: {name}, {steps} steps against {sum(saved[name]['steps'])}", flush=True)
    if arguments.save:
        arguments.save.write_text(json.dumps(found, indent=1))
    proved = sum(each["verdict"] == "proved" for each in found.values())
    steps, seconds = sum(sum(e["steps"]) for e in found.values()), sum(e["seconds"] for e in found.values())
    print(f"{proved} of {len(found)} proved, in {steps:,} steps and {seconds:.1f} s of processor time")
    if arguments.renamed:
        print(f"renaming changes {differing}")
    return proved < len(found) or differing > 0


if __name__ == "__main__":
    sys.exit(main())
