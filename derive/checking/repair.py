"""The one further hypothesis, of a common kind, with which a failed step is proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from derive.checking.engines import Engines
from derive.models.search import find_counterexample, find_model
from derive.terms.build import ONE, ZERO, bind, conj, eq, le, lt, ne
from derive.terms.sorts import REAL, function
from derive.terms.statement import AMBIENT_LAW, OUTCOME, Hypothesis, Statement, Variable
from derive.terms.term import Term, apply, lam, num, op, var

_MOST_CANDIDATES = 40
_MOST_PROOFS = 3
_OUTCOME, _INDEX = var("outcome!repair", OUTCOME), var("i!repair")
_SIGNS: tuple[Callable[[Term], Term], ...] = (
    lambda x: ne(x, ZERO),
    lambda x: le(ZERO, x),
    lambda x: lt(ZERO, x),
    lambda x: le(ONE, x),
    lambda x: le(x, ONE),
    lambda x: le(x, ZERO),
)


def missing_hypothesis(engines: Engines, statement: Statement, needs: Sequence[Term] = ()) -> Term | None:
    """It must leave the hypotheses a model, so it never proves the step by contradicting them."""
    proofs = 0
    for candidate in _candidates(statement, needs):
        stronger = replace(statement, hypotheses=(*statement.hypotheses, Hypothesis(candidate)))
        if find_counterexample(stronger, engines.holds, "quick") or not find_model(stronger):
            continue
        if engines.prove(stronger).theorem:
            return candidate
        if (proofs := proofs + 1) == _MOST_PROOFS:
            break
    return None


def _candidates(statement: Statement, needs: Sequence[Term]) -> list[Term]:
    """Weaker ones come first."""
    declared = {variable.term for variable in statement.variables}
    numbers = [v for v in statement.variables if v.kind in ("real", "int", "nat") and "!" not in v.term.data]
    numbers.sort(key=lambda variable: variable.term not in statement.claim.free)
    found = [conj(*needs)] if needs and conj(*needs).free <= declared else []
    found += _probabilistic([variable for variable in numbers if variable.random])
    found += [_everywhere(variable, sign) for variable in numbers for sign in _SIGNS]
    for variable in numbers:
        if variable.term.sort is function(REAL, REAL) and variable.domains[0].op not in ("range", "from"):
            found += [op(shape, variable.term) for shape in ("convex", "concave", "increasing")]
    known = {statement.claim, *(hypothesis.formula for hypothesis in statement.hypotheses)}
    return [candidate for candidate in dict.fromkeys(found) if candidate not in known][:_MOST_CANDIDATES]


def _probabilistic(variables: Sequence[Variable]) -> Iterator[Term]:
    singles = [variable.term for variable in variables if not variable.domains]
    for first, second in combinations(singles, 2):
        pair = op("ite", eq(_INDEX, ONE), apply(first, _OUTCOME), apply(second, _OUTCOME))
        yield op("independent", AMBIENT_LAW, op("range", ONE, num(2)), lam(_INDEX, lam(_OUTCOME, pair)))
    for variable in variables:
        if len(variable.domains) == 1 and variable.domains[0].op in ("range", "from"):
            yield op("independent", AMBIENT_LAW, variable.domains[0], variable.term)
    for variable in variables:
        yield _each_member(variable, lambda member: eq(op("E", AMBIENT_LAW, member), ZERO))


def _everywhere(variable: Variable, condition: Callable[[Term], Term]) -> Term:
    if not variable.random:
        return _each_member(variable, condition)
    body = _each_member(variable, lambda member: condition(apply(member, _OUTCOME)))
    return bind("ae", AMBIENT_LAW, _OUTCOME, body)


def _each_member(variable: Variable, condition: Callable[[Term], Term]) -> Term:
    indices = [var(f"i!repair{place}", domain.sort.args[0]) for place, domain in enumerate(variable.domains)]
    formula = condition(apply(variable.term, *indices))
    for index, domain in reversed(list(zip(indices, variable.domains, strict=True))):
        formula = bind("all", domain, index, formula)
    return formula
