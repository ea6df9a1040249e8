"""Random formulas, and their values. Nothing here comes from derive."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random
from statistics import fmean
from typing import Any

from soundness.spellings import laws, matrices
from soundness.spellings.trees import Tree, tree

OUTCOMES = 4  # all equally likely
LENGTH = 6  # of the family `a`


@dataclass(frozen=True)
class Point:
    """A value for every name. `a` counts from 0, and `X` and `Y` list their values by outcome."""

    numbers: Mapping[str, float]
    a: tuple[float, ...]
    vectors: Mapping[str, tuple[float, float]]
    variables: Mapping[str, tuple[float, ...]]
    matrices: Mapping[str, matrices.Matrix]


def f(x: Any) -> Any:
    """Far from linear, so that a call never has the value of a product."""
    return x * x * x + 2


def random_point(random: Random) -> Point:
    def quarter() -> float:
        return random.choice([k / 4 for k in range(-11, 12) if k % 4])

    numbers = {name: quarter() for name in ("x", "y", "c")} | {
        "lambda": abs(quarter()),
        "n": random.randint(2, 4),
    }
    return Point(
        numbers,
        tuple(quarter() for _ in range(LENGTH)),
        {name: (quarter(), quarter()) for name in "uv"},
        {name: tuple(quarter() for _ in range(OUTCOMES)) for name in "XY"},
        {name: ((quarter(), quarter()), (quarter(), quarter())) for name in "AB"},
    )


def _leaf(random: Random, indices: tuple[str, ...], averaged: bool) -> Tree:
    choices = [tree("name", random.choice(("x", "y", "c", "lambda", "n"))) for _ in range(3)]
    choices.append(tree("number", random.choice(("1", "2", "3", "10", "12", "0.25", "1.5"))))
    choices += [tree("member", index, random.choice((0, 0, 1, -1))) for index in indices for _ in range(3)]
    choices += [tree("name", index) for index in indices]
    choices += [tree("random", name) for name in "XXYY" * averaged]
    return random.choice(choices)


def _vector(random: Random, depth: int) -> Tree:
    one, other = tree("vector", random.choice("uv")), tree("vector", random.choice("uv"))
    scaled = tree("scaled", tree("name", random.choice(("lambda", "x"))), other)
    return random.choice([one, tree("vector sum", random.choice("+-"), one, scaled)][: depth + 1])


def random_formula(random: Random, depth: int, indices: tuple[str, ...] = (), averaged: bool = False) -> Tree:
    if depth == 0:
        return _leaf(random, indices, averaged)

    def part() -> Tree:
        return random_formula(random, random.randrange(depth), indices, averaged)

    def over(operator: str) -> Tree:
        index = "ijk"[len(indices)]
        body = random_formula(random, depth - 1, (*indices, index), averaged)
        return tree(operator, index, tree(random.choice("+*"), tree("member", index, 0), body))

    def drawn() -> Tree:
        body = random_formula(random, depth - 1, indices, True)
        return tree(random.choice("+-*"), *random.sample([tree("random", "X"), body], 2))

    def event() -> Tree:
        return tree("event", random.choice(("<", "<=", ">", ">=")), drawn(), _leaf(random, (), False))

    def integral() -> Tree:
        ends = (_leaf(random, (), False) for _ in range(2))
        return tree("integral", *ends, random.randint(1, 3), _leaf(random, (), False))

    makers: list[Callable[[], Tree]] = [
        *[lambda: tree(random.choice("+-"), part(), part())] * 4,
        *[lambda: tree("*", part(), part())] * 5,
        *[lambda: tree("/", part(), part())] * 2,
        lambda: tree("negative", part()),
        *[
            lambda: tree(
                "^", part(), random.choice([tree("number", "2"), tree("number", "3"), tree("name", "n")])
            )
        ]
        * 2,
        *[
            lambda: tree(
                random.choice(("exp", "log", "sin", "cos", "sqrt", "cube root", "abs", "floor")), part()
            )
        ]
        * 4,
        lambda: tree(random.choice(("max", "min")), part(), part()),
        lambda: tree("f", part()),
        lambda: random.choice([tree("factorial"), tree("binomial")]),
        lambda: tree("dot", _vector(random, depth - 1), _vector(random, depth - 1)),
        lambda: tree("norm", _vector(random, depth - 1)),
        *[lambda: matrices.random_formula(random, depth, lambda: _vector(random, random.randrange(2)))] * 5,
        *[lambda: laws.random_formula(random)] * 3,
        lambda: tree("Cov", drawn(), tree("random", "Y")),
        integral,
        *[lambda: over(random.choice(("sum", "sum", "prod", "maximum")))] * 3 * (len(indices) < 2),
        *[lambda: tree(random.choice(("E", "E", "Var")), drawn())] * 3,
        lambda: tree("P", event()),
        *[lambda: tree("indicator", event())] * averaged,
    ]
    return random.choice(makers)()


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / _clear(b, 0),
    "^": lambda a, b: a ** round(b),
    "negative": lambda a: -a,
    "log": lambda a: math.log(_clear(a, 0)),
    "sqrt": lambda a: math.sqrt(_clear(a, 0)),
    "cube root": lambda a: math.copysign(abs(_clear(a, 0)) ** (1 / 3), a),
    "floor": lambda a: math.floor(_clear(a, round(a))),
    **{name: getattr(math, name) for name in ("exp", "sin", "cos")},
    "abs": abs,
    "max": max,
    "min": min,
    "f": f,
    "P": fmean,
    "indicator": float,
    "scaled": lambda c, u: tuple(c * entry for entry in u),
    "dot": lambda u, v: sum(a * b for a, b in zip(u, v, strict=True)),
    "norm": lambda u: math.hypot(*u),
    **matrices.FUNCTIONS,
    **laws.FUNCTIONS,
}
_OVER_INDICES: dict[str, Callable[[list[float]], float]] = {"sum": sum, "prod": math.prod, "maximum": max}


def _clear(number: float, jump: float) -> float:
    """Rounding must not decide on which side of a jump a value lies."""
    if abs(number - jump) < 1e-6:
        raise ArithmeticError
    return number


def value(formula: Tree, point: Point, bound: Mapping[str, int]) -> Any:
    """Raises ArithmeticError or ValueError where there is none. `bound` holds the indices and the outcome."""
    operator, parts, n = formula.operator, formula.parts, int(point.numbers["n"])

    def at(part: Tree, **more: int) -> Any:
        result = value(part, point, {**bound, **more})
        if isinstance(result, float) and abs(result) > 1e5:
            raise OverflowError
        return result

    match operator, parts:
        case "number", (text,):
            return float(text)
        case "name", (name,):
            return {**point.numbers, **bound}[name]
        case "member", (index, shift):
            return point.a[bound[index] + shift]
        case "random", (name,):
            return point.variables[name][bound["outcome"]]
        case "vector", (name,):
            return point.vectors[name]
        case "matrix", (name,):
            return point.matrices[name]
        case "Cov", (left, right):
            return at(tree("E", tree("*", left, right))) - at(tree("E", left)) * at(tree("E", right))
        case "vector sum", (sign, left, right):
            return tuple(map(_FUNCTIONS[sign], at(left), at(right)))
        case "factorial" | "binomial", ():
            return math.factorial(n + 1) if operator == "factorial" else math.comb(2 * n, n)
        case "event", (relation, left, right):
            return (_clear(at(left) - at(right), 0) < 0) == relation.startswith("<")
        case "integral", (low, high, power, constant):
            start, end = at(low), at(high)
            return (end ** (power + 1) - start ** (power + 1)) / (power + 1) + at(constant) * (end - start)
        case "sum" | "prod" | "maximum", (index, body):
            return _OVER_INDICES[operator]([at(body, **{index: place}) for place in range(1, n + 1)])
        case "E" | "Var" | "P", (body,):
            values = [at(body, outcome=outcome) for outcome in range(OUTCOMES)]
            mean = fmean(values)
            return fmean((each - mean) ** 2 for each in values) if operator == "Var" else mean
    return _FUNCTIONS[operator](*map(at, parts))
