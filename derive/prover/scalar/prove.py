"""The costly methods for a goal about real numbers."""

from __future__ import annotations

from collections.abc import Sequence

from derive.kernel.theorem import Theorem
from derive.prover.arithmetic import arithmetic
from derive.prover.context import Context
from derive.prover.scalar.facts import elementary_facts
from derive.prover.shapes import all_atoms
from derive.terms.term import Term


def prove_scalar(ctx: Context, goal: Term, premises: Sequence[Theorem]) -> Theorem | None:
    atoms = all_atoms((goal, *(premise.conclusion for premise in premises)))
    return arithmetic(ctx, goal, [*premises, *elementary_facts(ctx, atoms, True)], 10)
