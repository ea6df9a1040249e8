"""A claim that a mean is finite holds on every finite space, and fails only for a heavy tail."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from derive.terms.build import conjuncts
from derive.terms.notions import Notion
from derive.terms.statement import AMBIENT_LAW, OUTCOME, Hypothesis, Statement, Variable
from derive.terms.term import apply, lam, num, op, substitute, subterms, var

# `U^-a` has the moments of order below `1/a`.
_POWERS = (Fraction(1), Fraction(2, 3), Fraction(2, 5), Fraction(2, 9))


def says_a_mean_is_finite(statement: Statement) -> bool:
    return any(
        part.op in ("defined", "integrable") and any(AMBIENT_LAW in inner.args for inner in subterms(part))
        for part in conjuncts(statement.claim)
    )


def with_heavy_tails(statement: Statement, has_law: Notion) -> Iterator[tuple[dict[str, str], Statement]]:
    """A power of one uniform draw for each random number of the claim, and the statement at those values."""
    numbers = [v for v in statement.variables if v.random and v.kind == "real" and not v.domains]
    heavy = [v.term for v in numbers if v.term in statement.claim.free]
    taken = {variable.term.data for variable in statement.variables}
    name = next((name for name in "UVW" if name not in taken), None)
    if not heavy or name is None:
        return
    draw, outcome = var(name, heavy[0].sort), var("outcome!tail", OUTCOME)
    variables = (
        *(v for v in statement.variables if v.term not in heavy),
        Variable(draw, "real", random=True),
    )
    is_uniform = Hypothesis(has_law.applied(AMBIENT_LAW, draw, op("unit_uniform")))
    for power in _POWERS:
        values = dict.fromkeys(heavy, lam(outcome, op("pow", apply(draw, outcome), num(-power))))
        hypotheses = (replace(h, formula=substitute(h.formula, values)) for h in statement.hypotheses)
        shown = f"1/{name}" if power == 1 else f"{name}^(-{power})"
        instance = Statement(variables, (is_uniform, *hypotheses), substitute(statement.claim, values))
        yield {term.data: shown for term in heavy}, instance
