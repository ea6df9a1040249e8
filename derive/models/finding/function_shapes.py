"""The shapes that a function of a real variable is given, the plainest first."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from flint import fmpq

from derive.models.evaluating import numbers
from derive.models.evaluating.closed_forms import as_term
from derive.models.evaluating.instantiating import Written
from derive.models.evaluating.model_values import Value
from derive.models.evaluating.numbers import ONE, ZERO, Number
from derive.terms.term import op


def _operator(name: str, compute: Callable[..., Number]) -> Callable[..., Value]:
    def apply(first: Value, *rest: Number) -> Value:
        if isinstance(first, Written):
            return Written(op(name, first.term, *map(as_term, rest)))
        return compute(first, *rest)

    return apply


_abs, _inv = _operator("abs", numbers.absolute), _operator("inv", numbers.inv)
_max, _min = _operator("max2", numbers.maximum), _operator("min2", numbers.minimum)
_power = _operator("pow", numbers.power)
_TWO = fmpq(2)

IDENTITY, SQUARE = 0, 2  # places in PROFILES
PROFILES: tuple[Callable[[Value], Value], ...] = (
    lambda x: x,
    _abs,
    lambda x: _power(x, _TWO),
    lambda x: _max(x, ZERO),
    lambda x: _min(_abs(x), ONE),
    lambda x: _max(_min(x, ONE), ZERO),
    lambda x: _power(x, fmpq(3)),
    lambda x: _inv(_power(x, _TWO) + ONE),
    lambda x: _power(_max(x, ZERO), _TWO),
    lambda x: _power(x, _TWO) - _power(_max(_abs(x) - ONE, ZERO), _TWO),  # Huber's
)
_CONVEX = (0, 1, 2, 3, 8, 9)
# The places of those that can have a property.
PROFILES_WITH = {
    "lib.convex_on_vectors": _CONVEX,
    "lib.strongly_convex": _CONVEX,
    "lib.subgradient": _CONVEX,
    "lib.smooth": (0, 2, 7, 8, 9),
    "lib.lipschitz_on_vectors": (0, 1, 3, 4, 5, 9),
}


class Curve(NamedTuple):
    """scale*profile(u) + slope*x[0] + level + bend*norm(x)^2, where u mixes the inputs x."""

    shift: Number
    weights: list[Number]  # of the other inputs
    profile: int
    scale: Number
    slope: Number
    level: Number
    bend: Number

    @property
    def is_rational(self) -> bool:
        parts = self.shift, *self.weights, self.scale, self.slope, self.level, self.bend
        return all(type(part) is fmpq for part in parts)

    def at(self, inputs: tuple[Value, ...]) -> Value:
        if Written in map(type, inputs):
            inputs = tuple(map(Written, inputs))
        mixed = inputs[0] - self.shift
        for place, weight in enumerate(self.weights, 1):
            mixed = mixed + inputs[place] * weight
        found = PROFILES[self.profile](mixed) * self.scale + inputs[0] * self.slope + self.level
        if self.bend is not ZERO and numbers.sign(self.bend) != 0:
            found = sum((PROFILES[SQUARE](x) * self.bend for x in inputs), found)
        return found
