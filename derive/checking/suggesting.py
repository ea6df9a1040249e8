"""The lemmas that fit a formula, in a worker."""

from __future__ import annotations

from derive.checking.engines import Engines
from derive.checking.worker import Clock
from derive.kernel.meaning import total
from derive.prover.search import fitting_lemmas
from derive.terms.statement import Statement

_MOST_LISTED = 12
_MOST_SUGGESTED = 3


def lemmas_for(_: Clock, engines: Engines, statement: Statement) -> list[str]:
    return [lemma.name for lemma in fitting_lemmas(engines.library, total(statement.claim))[:_MOST_LISTED]]


def suggestions_for(engines: Engines, statement: Statement) -> list[str]:
    """For an open line. What the prover applies as routine would not help."""
    fitting = fitting_lemmas(engines.library, total(statement.claim))
    names = [lemma.name.removeprefix("lib.") for lemma in fitting if lemma.automatic in (None, "never")]
    listed = ", ".join(f"`{name}`" for name in names[:_MOST_SUGGESTED])
    return [f"these results may fit: {listed}"] if names else []
