"""Random SymPy expressions, read by derive and written back. Wherever both have a value, it is the same."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any

import sympy
from flint import fmpq

from derive.api.sympy_in import SympyReader
from derive.api.sympy_out import declared_objects, to_sympy
from derive.checking.steps.one_off import Step
from derive.checking.workers.process import Clock
from derive.models.evaluating.confirming import judge
from derive.models.evaluating.model_values import Assignment
from derive.source import InputError
from soundness.findings import Batch, Findings

CASES = 3000
_BATCH = 300
_CASE_SECONDS = 2
_X, _Y = sympy.symbols("x y", real=True)
_M, _N = sympy.symbols("m n", integer=True)
_LET = ["x, y: real", "m, n: int"]
_TOLERANCE = "10^(-8)"


def _integer(random: Random, indices: list[Any]) -> Any:
    return random.choice([_M, _N, *indices, sympy.Integer(random.randint(-2, 4))]) + random.choice(
        (0, 0, 1, -1)
    )


def _condition(random: Random, depth: int, indices: list[Any]) -> Any:
    if depth and random.random() < 0.6:
        connective = random.choice((sympy.And, sympy.Or, sympy.Implies, sympy.Equivalent))
        count = 2 if connective is sympy.Implies else random.randint(2, 3)
        return connective(*(_condition(random, 0, indices) for _ in range(count)))
    relation = random.choice((sympy.Le, sympy.Lt, sympy.Ge, sympy.Gt, sympy.Eq, sympy.Ne))
    return relation(random.choice((_X, _Y, _M)), _expression(random, 0, indices))


def _expression(random: Random, depth: int, indices: list[Any]) -> Any:
    if not depth:
        number = sympy.Rational(random.randint(-5, 5), random.choice((1, 1, 2, 3)))
        return random.choice([_X, _Y, _N, number, number, sympy.Float(0.25), *indices, *indices])
    part, whole = partial(_expression, random, depth - 1, indices), partial(_integer, random, indices)
    k, t = sympy.Symbol(f"k{depth}", integer=True), sympy.Symbol(f"t{depth}", real=True)
    unary = (sympy.exp, sympy.log, sympy.Abs, sympy.floor, sympy.ceiling, sympy.sign, sympy.sin, sympy.tanh)
    jump = random.choice((sympy.floor(t), sympy.Abs(t) / t, sympy.sin(t) / t))
    makers = (
        lambda: part() + part() - part(),
        lambda: part() * part() / part(),
        lambda: part() ** random.choice((2, -1, -2, sympy.S.Half, sympy.Rational(-1, 3), whole(), _Y)),
        lambda: random.choice(unary)(part()),
        lambda: random.choice((sympy.Max, sympy.Min, sympy.Mod, sympy.log))(part(), part(), evaluate=False),
        lambda: sympy.factorial(whole()),
        lambda: sympy.binomial(random.choice((whole(), _X)), whole()),
        lambda: sympy.Piecewise((part(), _condition(random, 1, indices)), (part(), True)),
        lambda: sympy.Sum(_expression(random, depth - 1, [*indices, k]), (k, whole(), whole())),
        lambda: sympy.Product(k**2 + 1 + _X**2, (k, whole(), whole())),
        lambda: sympy.Sum(k * _M + _N, (_M, k, _N), (k, whole(), whole())),
        lambda: sympy.Integral(t**2 + _Y * t, (t, _expression(random, 0, []), _expression(random, 0, []))),
        lambda: sympy.Integral(sympy.exp(-t), (t, *random.sample((sympy.oo, _X), 2))),
        lambda: sympy.Derivative(_X**4 * _Y + sympy.exp(_X * _Y), (_X, random.randint(1, 3)), _Y),
        lambda: sympy.Limit(jump + _X, t, 0, *random.choice(((), ("+",), ("-",)))),
    )
    return random.choice(makers)()


def _plain_spelling(random: Random) -> str:
    """What derive means in a way of its own, to be written out for SymPy."""
    low, high = (random.choice(("m", "n", "x", "y", "1", "n - 2", "-1")) for _ in range(2))
    return random.choice(
        (
            f"sum(k^2 + x for k in {low}..{high})",
            f"prod(k^2 + 2 for k in {low}..{high})",
            f"sum(n for n in {low}..{high})",
            f"sum(j*k for j in {low}..{high} for k in j..n)",
            f"integral(t^2 + x for t in {low}..{high})",
            f"diff(sin(pi*n) + n^2, n) + {low}",
            f"limit(floor(n), n, {random.choice(('1', 'm'))}, {random.choice(('left', 'right'))})",
            f"if {low} < {high} <= 2 then max({low}, {high})^2 else -2^2/3/{high}",
            f"binomial(m, n) + factorial(n) - {low} - ({high} - 1)",
        )
    )


def _worked_out(expression: Any, point: dict[Any, Any]) -> Any:
    """From the inside, since `Min` compares sums by estimates that can be far off."""
    if isinstance(expression, sympy.Min | sympy.Max | sympy.Add | sympy.Mul):
        return expression.func(*(_worked_out(part, point) for part in expression.args))
    return expression.subs(point).doit()


def _value(expression: Any, point: dict[Any, Any]) -> Fraction | None:
    """By SymPy: derivatives before the values are put in, and sums term by term after."""
    varied = expression.replace(
        lambda node: isinstance(node, sympy.Derivative | sympy.Subs), lambda node: node.doit()
    )
    found = _worked_out(varied, point).evalf(30)
    if not found.is_number or not found.is_real or abs(found) > 10**12:
        return None
    return Fraction(*sympy.Rational(found).as_numer_denom()).limit_denominator(10**12)


def _compare(text: str, expression: Any, point: dict[Any, Any], way: str, findings: Findings) -> None:
    expected = None
    with suppress(Exception):  # SymPy has many ways to say that it has no value
        expected = _value(expression, point)
    if expected is None:
        return
    statement = Step(f"abs(({text}) - ({expected})) <= {_TOLERANCE}", _LET).read().statement()
    by_name = {symbol.name: fmpq(value.p, value.q) for symbol, value in point.items()}
    model = Assignment({variable.term: by_name[variable.term.data] for variable in statement.variables}, {})
    answer = judge(statement.claim, model)
    findings.counts[f"values compared on the way {way}"] += answer in ("true", "false")
    if answer == "false":
        findings.faults.append(f"on the way {way}, `{text}` is not {expression} = {expected} at {point}")


def _case(seed: int, findings: Findings) -> None:
    random = Random(seed)
    point = {name: sympy.Rational(random.randint(-7, 7), 2) for name in (_X, _Y)}
    point |= {name: sympy.Integer(random.randint(-3, 4)) for name in (_M, _N)}
    if seed % 3:
        try:
            expression = _expression(random, random.randint(1, 2), [])
            text = SympyReader().text(expression)
        except (InputError, ValueError, TypeError, ZeroDivisionError):
            findings.counts["refused, or not built by SymPy"] += 1
            return
        _compare(text, expression, point, "in", findings)
    else:
        text = _plain_spelling(random)
    read = Step(text, _LET).read()
    _compare(text, to_sympy(read.claim, declared_objects(read.declarations, {})), point, "out", findings)


def _batch(seeds: range) -> Findings:
    findings = Findings()
    for seed in seeds:
        clock = Clock(_CASE_SECONDS)
        clock.stage(f"seed {seed}:", partial(_case, seed, findings))
        findings.counts["out of time"] += sum("out of time" in fault for fault in clock.faults)
        findings.faults += [fault for fault in clock.faults if "out of time" not in fault]
    return findings


def batches(size: float, seed: int) -> Iterator[Batch]:
    seeds = range(seed * 10**6, seed * 10**6 + max(1, round(CASES * size)))
    for start in range(0, len(seeds), _BATCH):
        yield partial(_batch, seeds[start : start + _BATCH])
