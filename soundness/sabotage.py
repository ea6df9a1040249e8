"""Side conditions that can be broken on purpose, to show that the runs notice."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from derive.kernel import meaning
from derive.terms.build import TRUE
from derive.terms.term import Term
from soundness.findings import Batch, Findings


def _without_condition(*operators: str) -> None:
    """The kernel takes these operators to be defined everywhere."""
    own_condition = meaning.own_condition

    def forgetful(term: Term) -> Term:
        return TRUE if term.op in operators else own_condition(term)

    meaning.own_condition = forgetful
    meaning.defined.cache_clear()


BREAKS: dict[str, Callable[[], None]] = {
    "division": partial(_without_condition, "inv"),
    "logarithm": partial(_without_condition, "log"),
    "maximum": partial(_without_condition, "max", "min"),
}


def broken(name: str, batch: Batch) -> Findings:
    """There is no way back, so this belongs in a child process."""
    BREAKS[name]()
    return batch()
