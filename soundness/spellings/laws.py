"""Random formulas about named laws. Their values come from masses and densities, not from closed forms."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from random import Random
from typing import Any, NamedTuple

from soundness.spellings.trees import Tree, tree

_PANELS = 400


class Law(NamedTuple):
    """The logarithm of its mass or density, and the points and weights with which it is summed."""

    log_density: Callable[[float], float]
    nodes: list[tuple[float, float]]

    def mean(self, function: Callable[[float], float]) -> float:
        return math.fsum(weight * math.exp(self.log_density(x)) * function(x) for x, weight in self.nodes)


def _counting(points: Iterable[int]) -> list[tuple[float, float]]:
    return [(point, 1.0) for point in points]


def _gauss(low: float, high: float) -> list[tuple[float, float]]:
    width, rule = (high - low) / _PANELS, ((-math.sqrt(0.6), 5 / 18), (0, 8 / 18), (math.sqrt(0.6), 5 / 18))
    return [(low + width * (k + (1 + x) / 2), width * weight) for k in range(_PANELS) for x, weight in rule]


def _binomial(n: int, p: float) -> Law:
    return Law(lambda k: math.log(math.comb(n, int(k)) * p**k * (1 - p) ** (n - k)), _counting(range(n + 1)))


def _normal(mean: float, variance: float) -> Law:
    nodes = _gauss(mean - 10 * math.sqrt(variance), mean + 10 * math.sqrt(variance))
    return Law(lambda x: -((x - mean) ** 2) / (2 * variance) - math.log(2 * math.pi * variance) / 2, nodes)


def _total_variation(one: Law, other: Law) -> float:
    return one.mean(lambda x: abs(1 - math.exp(other.log_density(x) - one.log_density(x)))) / 2


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Bernoulli": lambda p: _binomial(1, p),
    "Binomial": _binomial,
    "Poisson": lambda rate: Law(
        lambda k: k * math.log(rate) - rate - math.lgamma(k + 1), _counting(range(80))
    ),
    "Geometric": lambda p: Law(lambda k: math.log(p) + (k - 1) * math.log(1 - p), _counting(range(1, 200))),
    "Normal": _normal,
    "Exponential": lambda rate: Law(lambda x: math.log(rate) - rate * x, _gauss(0, 40 / rate)),
    "uniform": lambda low, high: Law(lambda x: -math.log(high - low), _gauss(low, high)),
    "die": lambda n: Law(lambda k: -math.log(n), _counting(range(1, n + 1))),
    "KL": lambda one, other: one.mean(lambda x: one.log_density(x) - other.log_density(x)),
    "TV": _total_variation,
    "entropy": lambda law: -law.mean(law.log_density),
    "moment": lambda law, power: law.mean(lambda x: x**power),
}
NAMES = ("Bernoulli", "Binomial", "Poisson", "Geometric", "Normal", "Exponential", "uniform", "die")


def _law(random: Random, name: str) -> Tree:
    chance = tree("number", random.choice(("0.25", "0.5", "0.75")))
    positive = random.choice([tree("name", "lambda"), tree("number", random.choice(("1", "2", "1.5")))])
    place = random.choice([tree("name", "c"), tree("number", "0")])
    parameters = {
        "Bernoulli": [chance],
        "Geometric": [chance],
        "Binomial": [tree("name", "n"), chance],
        "Normal": [place, random.choice([positive, tree("^", positive, tree("number", "2"))])],
        "uniform": [place, tree("number", "3")],
        "die": [tree("name", "n")],
    }
    return tree(name, *parameters.get(name, [positive]))


def random_formula(random: Random) -> Tree:
    """A number that is made of laws."""

    def pair(*names: str) -> tuple[Tree, Tree]:
        name = random.choice(names)
        return _law(random, name), _law(random, name)

    return random.choice(
        [
            tree("moment", _law(random, random.choice(NAMES)), tree("number", random.choice("23"))),
            tree("KL", *pair("Bernoulli", "Binomial", "Poisson", "Normal", "Exponential")),
            tree("TV", *pair("Bernoulli", "Binomial")),
            tree("entropy", _law(random, random.choice(("Bernoulli", "Binomial", "die")))),
        ]
    )
