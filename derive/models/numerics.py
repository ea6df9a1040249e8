"""Evidence for a step that is neither proved nor refuted, and the curves of its two sides."""

from __future__ import annotations

import math
from functools import partial
from itertools import islice
from random import Random

import mpmath
from flint import arb, fmpq

from derive.language.reify import show
from derive.models.evaluating import numbers
from derive.models.evaluating.confirming import BITS, judge, refutes
from derive.models.evaluating.evaluator import Evaluation
from derive.models.evaluating.floating_point import DIGITS, FLOATS, GUARD_DIGITS, SAMPLED
from derive.models.evaluating.metering import METER, Undefined
from derive.models.evaluating.model_values import Assignment
from derive.models.evaluating.numbers import Number
from derive.models.explaining.number_text import decimal
from derive.models.finder import report
from derive.models.finding.candidates import Candidate
from derive.models.finding.hints import Hints
from derive.models.finding.local_search import attempt, fresh_candidates
from derive.models.finding.margins import is_comparison, weakest
from derive.models.finding.screening import screen
from derive.models.reducing.heavy_tails import says_a_mean_is_finite
from derive.report import Counterexample, Curves, Sampling
from derive.terms.build import conjuncts
from derive.terms.sorts import REAL
from derive.terms.statement import Statement
from derive.terms.term import Term, free_variables, subterms

MAX_POINTS = 200
STEPS = 1_000_000
CURVE_POINTS = 201
_ESTIMATED_DIGITS = 9  # an enclosure that is this good is used in place of an estimate
_STEPS_PER_POINT = 400_000
_BITS = math.ceil((DIGITS + GUARD_DIGITS) * math.log2(10))
_STEPS_TO_FILL = 300  # enough to draw the numbers that a claim reads first


def _look(statement: Statement, candidate: Candidate) -> tuple[bool | None, Number | None] | None:
    """Whether the claim seems to hold, and the distance between its sides. None off the hypotheses."""
    with numbers.using(FLOATS, _BITS), mpmath.workprec(_BITS):
        world = Evaluation(candidate, SAMPLED)
        if not all(world.holds(hypothesis.formula) for hypothesis in statement.hypotheses):
            return None
        try:
            truth = world.holds(statement.claim)
            leaf = weakest(statement.claim, world)
            if not is_comparison(leaf.term):
                return truth, None
            left, right = (world.evaluate(side, leaf.env) for side in leaf.term.args)
        except Undefined:  # or a number was too small to tell from zero
            return None, None
        if numbers.sign(right - left):
            return truth, numbers.absolute(right - left)
        return truth or None, numbers.ZERO


def _is_estimated(node: Term) -> bool:
    over_reals = (
        node.op in ("sup", "inf") and node.args[0].sort.args[0] is REAL and node.args[0].op != "range"
    )
    return over_reals or node.op in ("integral", "series", "limit", "unit_uniform")


def _casts_doubt(statement: Statement, candidate: Candidate, seems_false: bool) -> bool:
    """Whether the claim fails, or clearly seems to, where the hypotheses may well hold."""
    claim = judge(statement.claim, candidate, asserted=True)
    if claim in ("true", "infinite") or (claim == "undecided" and not seems_false):
        return False
    return all(
        judge(h.formula, candidate, asserted=True) in ("true", "undecided") for h in statement.hypotheses
    )


def sample(statement: Statement) -> Sampling | Counterexample | None:
    """None if no point could be sampled, or if the claim seems to fail but that cannot be confirmed."""
    if says_a_mean_is_finite(statement):  # every point would pass
        return None
    hints, points = Hints(statement), 0
    margins: list[arb] = []
    seen: set[str] = set()
    with numbers.using(numbers.BALLS, BITS), METER.limited(STEPS):
        for candidate in islice(fresh_candidates(hints, Random(1)), 10 * MAX_POINTS):
            attempt(partial(screen, statement.claim, candidate), _STEPS_TO_FILL)
            if candidate.fingerprint() in seen:
                continue
            seen.add(candidate.fingerprint())
            found = attempt(partial(_look, statement, candidate), _STEPS_PER_POINT)
            if found and found[0]:
                points += 1
                margins += [] if found[1] is None else [numbers.enclosure(found[1]).mid()]
            elif found and refutes(statement, candidate):
                return report(candidate, STEPS // 4)
            elif found and _casts_doubt(statement, candidate, seems_false=found[0] is False):
                return None
            if points == MAX_POINTS:
                break
        estimated = hints.has_draws or any(map(_is_estimated, subterms(statement.claim)))
        smallest = decimal(min(margins), 3) if margins else None
    return Sampling(points, _ESTIMATED_DIGITS if estimated else DIGITS, smallest) if points else None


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
