"""Every foundation and library theorem, evaluated on random models of its hypotheses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from random import Random

from derive.models.search import trials
from derive.terms.statement import Statement
from soundness.findings import Batch, Findings
from soundness.shipped import library_results

MOST_MODELS = 60
_STEPS = (120_000, 3_000_000)  # the second only if the first decides nothing
_PER_BATCH = 60

# What no model of the evaluator can test, and why.
UNTESTABLE: dict[str, str] = {}


def examine(name: str, statement: Statement, seed: int, findings: Findings) -> None:
    answers = Counter[str]()
    for steps in _STEPS[: 1 if name in UNTESTABLE else None]:
        for trial in islice(trials(statement, steps, seed), MOST_MODELS):
            answers[trial.claim] += 1
            if trial.claim in ("false", "undefined"):
                findings.faults.append(f"{name} is {trial.claim} at {trial.describe()}")
                return
        if answers["true"]:
            break
    findings.counts["models of the hypotheses"] += answers.total()
    findings.counts["models where the claim is true"] += answers["true"]
    findings.counts["statements tested" if answers["true"] else "statements untested"] += 1
    findings.notes.append(f"{name}: {answers.total()} models, true in {answers['true']}")
    if not answers["true"] and name not in UNTESTABLE:
        cause = "no model decides its claim" if answers else "no model meets its hypotheses"
        findings.faults.append(f"{name} is untested: {cause}")


def _batch(names: Sequence[str], seed: int) -> Findings:
    findings = Findings()
    for name in names:
        if statement := library_results()[name].outline.statement:
            examine(name, statement, seed, findings)
        else:
            findings.faults.append(f"{name} cannot be read")
    return findings


def batches(size: float, seed: int) -> Iterator[Batch]:
    names = list(library_results())
    names = names if size >= 1 else Random(seed).sample(names, round(size * len(names)))
    for first in range(0, len(names), _PER_BATCH):
        yield partial(_batch, names[first : first + _PER_BATCH], seed)
