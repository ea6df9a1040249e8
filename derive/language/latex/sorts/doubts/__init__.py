"""What the symbols of a step may mean besides what they are read as."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.language.formulas import Formula
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.guesses import Guess
from derive.language.latex.sorts.doubts import (
    conventions,
    matrices,
    operators,
    superscripts,
    symbols,
    variables,
)
from derive.language.latex.sorts.doubts.step import Step
from derive.language.latex.sorts.symbols import Sorts

_RULES = (
    *symbols.RULES,
    *variables.RULES,
    *matrices.RULES,
    *superscripts.RULES,
    *operators.RULES,
    *conventions.RULES,
)


def guesses_about(givens: Sequence[Formula], claim: Formula, scope: Scope, sorts: Sorts) -> Iterator[Guess]:
    step = Step(givens, claim, scope, sorts)
    for rule in _RULES:
        yield from rule(step)
