"""Evidence for a step that is neither proved nor refuted, and the curves of its two sides."""

from __future__ import annotations

import math
from random import Random

import mpmath
from flint import fmpq

from derive.models import numbers
from derive.models.approximate import DIGITS, FLOATS, GUARD_DIGITS, SAMPLED
from derive.models.describing import decimal
from derive.models.effort import METER, Undefined
from derive.models.evaluator import Evaluation
from derive.models.finding.drafts import Draft
from derive.models.finding.hints import Hints
from derive.models.finding.margins import is_comparison, weakest
from derive.models.finding.proposals import attempt, fresh_drafts
from derive.models.numbers import Number
from derive.models.search import report
from derive.models.values import Assignment
from derive.models.verdicts import BITS, judge, refutes
from derive.report import Counterexample, Curves, Sampling
from derive.terms.build import conjuncts
from derive.terms.reify import show
from derive.terms.sorts import REAL
from derive.terms.statement import Statement
from derive.terms.term import Term, free_variables, subterms

MAX_POINTS = 200
STEPS = 1_500_000
CURVE_POINTS = 201
_ESTIMATED_DIGITS = 9  # an enclosure that is this good is used in place of an estimate
_STEPS_PER_POINT = 400_000
_BITS = math.ceil((DIGITS + GUARD_DIGITS) * math.log2(10))
_ESTIMATED = ("integral", "series", "limit", "sup", "inf", "normal")


def _look(statement: Statement, draft: Draft) -> tuple[bool, Number | None] | None:
    """Whether the claim seems to hold, and by how much. None if the hypotheses do not, or nothing is seen."""
    with numbers.using(FLOATS, _BITS), mpmath.workprec(_BITS):
        world = Evaluation(draft, SAMPLED)
        if not all(world.holds(hypothesis.formula) for hypothesis in statement.hypotheses):
            return None
        try:
            truth = world.holds(statement.claim)
        except Undefined:
            return False, None
        if not truth:
            return None if truth is None else (False, None)
        leaf = weakest(statement.claim, world)
        if not is_comparison(leaf.term):
            return True, None
        left, right = (world.evaluate(side, leaf.env) for side in leaf.term.args)
        return True, numbers.absolute(right - left) if numbers.sign(right - left) else numbers.ZERO


def sample(statement: Statement) -> Sampling | Counterexample | None:
    """None if no point could be sampled, or if the claim seems to fail but that cannot be confirmed."""
    margins, seen = [], set()
    with numbers.using(numbers.BALLS, BITS), METER.limited(STEPS):
        for draft in fresh_drafts(Hints(statement), Random(1)):
            found = attempt(lambda draft=draft: _look(statement, draft), _STEPS_PER_POINT)  # type: ignore[misc]
            if found is None:
                continue
            if not found[0]:
                with METER.granted(STEPS):
                    if refutes(statement, draft):
                        return report(draft, STEPS // 10)
                    if judge(statement.claim, draft, asserted=True) == "undecided":
                        return None
                continue
            seen.add(draft.fingerprint())
            margins += [] if found[1] is None else [numbers.enclosure(found[1]).mid()]
            if len(seen) == MAX_POINTS:
                break
        estimated = any(node.op in _ESTIMATED for node in subterms(statement.claim))
        smallest = decimal(min(margins), 3) if margins else None
    return Sampling(len(seen), _ESTIMATED_DIGITS if estimated else DIGITS, smallest) if seen else None


def _admitted(statement: Statement, variable: Term, point: fmpq) -> bool:
    model = Assignment({variable: point}, {})
    return all(
        judge(h.formula, model, asserted=True, rungs=1) == "true"
        for h in statement.hypotheses
        if h.formula.free
    )


def _grid(statement: Statement, variable: Term, around: float | None) -> list[fmpq]:
    hints = Hints(statement)
    low, high = hints.bounds[variable].low, hints.bounds[variable].high
    whole = variable in hints.whole
    reach = fmpq(20 if whole else 4) + (abs(fmpq(*around.as_integer_ratio())) * 3 / 2 if around else 0)
    low = low if low is not None else -reach if high is None else min(high - reach, -reach)
    high = high if high is not None else max(low + reach, reach)
    points = [low + (high - low) * fmpq(k, CURVE_POINTS - 1) for k in range(CURVE_POINTS)]
    return [fmpq(k) for k in dict.fromkeys(int(point.floor()) for point in points)] if whole else points


def _height(side: Term, variable: Term, point: fmpq) -> float | None:
    world = Evaluation(Assignment({variable: point}, {}))
    found = attempt(lambda: float(numbers.enclosure(world.evaluate(side)).mid()), STEPS // CURVE_POINTS * 2)
    return found if found is not None and math.isfinite(found) else None


def curves(statement: Statement, around: float | None = None) -> Curves | None:
    """For a comparison with one free number. The range takes in `around`, a counterexample say."""
    comparisons = [part.args[0] if part.op == "not" else part for part in conjuncts(statement.claim)]
    variables = free_variables(statement.claim)
    if len(variables) != 1 or variables[0].sort is not REAL or not all(map(is_comparison, comparisons)):
        return None
    (variable,) = variables
    own = tuple(hypothesis for hypothesis in statement.hypotheses if hypothesis.formula.free == {variable})
    alone = Statement((), own, statement.claim)
    sides = dict.fromkeys(side for comparison in comparisons for side in comparison.args)
    with numbers.using(numbers.BALLS, BITS):
        points = [point for point in _grid(alone, variable, around) if _admitted(alone, variable, point)]
        heights = [(show(side), [_height(side, variable, point) for point in points]) for side in sides]
    return Curves(variable.data.partition("!")[0], list(map(float, points)), heights) if points else None
