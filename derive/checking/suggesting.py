"""The lemmas that fit a formula, in a worker."""

from __future__ import annotations

from derive.checking.engines import Engines
from derive.checking.worker import Clock
from derive.kernel.meaning import total
from derive.prover.library import Lemma
from derive.prover.search import fitting_lemmas
from derive.prover.shapes import operators
from derive.terms.statement import Statement

_MOST_LISTED = 12
_MOST_SUGGESTED = 3


def _fitting(engines: Engines, statement: Statement) -> list[Lemma]:
    """Of those that fit best, the ones built from the same operators as the claim come first."""
    claim = total(statement.claim)
    best = fitting_lemmas(engines.library, claim)[: 3 * _MOST_LISTED]
    return sorted(best, key=lambda lemma: len(operators(total(lemma.statement.claim)) ^ operators(claim)))


def lemmas_for(_: Clock, engines: Engines, statement: Statement) -> list[str]:
    return [lemma.name for lemma in _fitting(engines, statement)[:_MOST_LISTED]]


def suggestions_for(engines: Engines, statement: Statement) -> list[str]:
    """For an open line. What the prover applies as routine would not help."""
    fitting = _fitting(engines, statement)
    names = [lemma.name.removeprefix("lib.") for lemma in fitting if lemma.automatic in (None, "never")]
    listed = ", ".join(f"`{name}`" for name in names[:_MOST_SUGGESTED])
    return [f"these results may fit: {listed}"] if names else []
