"""Whether hypotheses are seen to have a model. The cases of one link ask that of much the same ones."""

from __future__ import annotations

from derive.models.finder import find_model
from derive.terms.statement import Statement
from derive.terms.term import Term

_STEPS = 12_000


class Satisfiable:
    def __init__(self) -> None:
        self._found: list[frozenset[Term]] = []
        self._sought: dict[frozenset[Term], int] = {}  # in vain, with how many steps

    def __call__(self, statement: Statement, steps: int = _STEPS) -> bool:
        formulas = frozenset(hypothesis.formula for hypothesis in statement.hypotheses)
        if any(formulas <= more for more in self._found):
            return True
        if self._sought.get(formulas, 0) < steps and find_model(statement, steps):
            self._found.append(formulas)
            return True
        self._sought[formulas] = max(steps, self._sought.get(formulas, 0))
        return False
