"""The rules that rest on SymPy's polynomial arithmetic and on Z3."""

from __future__ import annotations

from collections.abc import Sequence

from derive.kernel.oracles import polynomials, smt
from derive.kernel.theorem import Theorem, _infer
from derive.terms.build import eq
from derive.terms.term import Term

_POLYNOMIALS, _SMT = frozenset({"sympy"}), frozenset({"z3"})


def normal_form(term: Term) -> Theorem:
    """That a term equals its normal form."""
    return _infer(eq(term, polynomials.normalize(term)), oracles=_POLYNOMIALS)


def entail(
    goal: Term, premises: Sequence[Theorem], mode: smt.Mode = "linear", effort: int = 1
) -> Theorem | None:
    """The goal, if it follows by quantifier-free logic and arithmetic. It keeps only the premises needed."""
    needed = smt.unsatisfiable_core(goal, [premise.conclusion for premise in premises], mode, effort)
    return None if needed is None else _infer(goal, *(premises[i] for i in needed), oracles=_SMT)
