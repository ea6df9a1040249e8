"""Counts the verdicts on lines that were written to mislead the reader, by whether their author means them.

python benchmarks/misleading.py [steps] [documents]

A line starts with T or F, for true or false as it is meant. Many are true only in a setting that they do not
state, so a verdict against its label is listed to be read, and need not be a fault.
"""

from __future__ import annotations

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import derive

FOLDER = Path(__file__).with_name("misleading")
SECONDS = 6
AGAINST = {("T", "refuted"), ("T", "suspect"), ("F", "proved")}
WITH = {("T", "proved"), ("F", "refuted"), ("F", "suspect")}
PREAMBLE = r"\documentclass{article}\usepackage{amsmath,amssymb,amsthm}" + "".join(
    rf"\newtheorem{{{name}}}{{{name.title()}}}" for name in ("theorem", "lemma", "example", "definition")
)


def of_a_step(line: str) -> str:
    """Its declarations, hypotheses and claim stand between bars, and `;;` separates several."""
    _, *lists, claim = re.split(r"(?<= )\|(?= )", line, maxsplit=3)
    lets, givens = ([part for part in text.split(";;") if part.strip()] for text in lists)
    return derive.step(claim, givens, lets, latex=True, timeout=SECONDS, effort=0.3).verdict


def of_a_document(line: str) -> str:
    """That of its last display."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "paper.tex"
        path.write_text(f"{PREAMBLE}\n\\begin{{document}}\n{line[2:]}\n\\end{{document}}\n", "utf-8")
        return list(derive.check(path, timeout=SECONDS, jobs=1))[-1].verdict


def main(kinds: list[str]) -> None:
    for kind in kinds or ["steps", "documents"]:
        judge, counts = {"steps": of_a_step, "documents": of_a_document}[kind], Counter[str]()
        for line in (FOLDER / f"{kind}.txt").read_text("utf-8").splitlines():
            if line.startswith(("T ", "F ")):
                pair = line[0], judge(line)
                counts["against" if pair in AGAINST else "with" if pair in WITH else "open"] += 1
                if pair in AGAINST:
                    print(f"{pair[1]}: {line}", flush=True)
        print(f"{kind}: {counts['with']} agree, {counts['against']} do not, {counts['open']} are left open")


if __name__ == "__main__":
    main(sys.argv[1:])
