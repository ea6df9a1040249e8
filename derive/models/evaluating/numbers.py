"""Real arithmetic that checks every domain.

A number is an exact rational, an Arb ball that holds the true value, or a `Special`. Sums and
products use Python's operators. Everything that can be undefined goes through this module.
"""

from __future__ import annotations

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpz

from derive.models.evaluating.metering import METER, Undecided, Undefined

Number: TypeAlias = Any  # fmpq, arb or Special
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
_UNIT = fmpz(1)
MAX_BITS = 4096  # longer rationals turn into balls
_SHORT_BITS = 128
MAX_FACTORIAL = 400  # and so do factorials of more than this
SERIES_LENGTH = 16


class Special(ABC):
    """A number that carries more than its value: a closed form, a slope, an expansion.

    Callers check the domain first, so `inv` sees no zero, and `log` and `power` a positive base.
    """

    __slots__ = ()

    @abstractmethod
    def __add__(self, other: Number) -> Number: ...

    @abstractmethod
    def __mul__(self, other: Number) -> Number: ...

    @abstractmethod
    def sign(self) -> int | None: ...

    @abstractmethod
    def inv(self) -> Number: ...

    @abstractmethod
    def enclosure(self) -> arb: ...

    def __radd__(self, other: Number) -> Number:
        return self + other

    def __rmul__(self, other: Number) -> Number:
        return self * other

    def __neg__(self) -> Number:
        return self * -ONE

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def apply(self, name: str) -> Number:
        """exp, log, sin or cos."""
        raise Undecided

    def power(self, exponent: fmpq) -> Number:
        return exp(log(self) * exponent)

    def is_integer(self) -> bool | None:
        nearest = _whole(self.enclosure().mid() + HALF)
        if sign(self - nearest) == 0:
            return True
        return None if self.enclosure().contains_integer() else False

    def parity(self) -> int:
        """For a number known to be an integer."""
        raise Undecided

    def factorial(self) -> Number:
        return factorial(floor(self))


class BinderTag:
    """Tells the variables of nested binders apart. Inner ones have a greater depth."""

    __slots__ = ("depth",)
    _depths = itertools.count()

    def __init__(self) -> None:
        self.depth = next(BinderTag._depths)


class Varying(Special):
    """A function of a bound variable. Its sign is the same wherever it is valid, or Undecided."""

    __slots__ = ("binding",)
    binding: BinderTag

    @abstractmethod
    def sign(self) -> int: ...


def constant(number: Number) -> Number:
    """Guards against mixing the variables of two nested binders."""
    if isinstance(number, Varying):
        raise Undecided
    return number


@dataclass
class NumberSystem:
    """How a rational is represented on its way into a transcendental function."""

    lift: Callable[[fmpq], Number] = arb
    pi: Callable[[], Number] = arb.pi


BALLS = NumberSystem()
_current = [BALLS]


@contextmanager
def using(arithmetic: NumberSystem, bits: int | None = None) -> Iterator[None]:
    before = _current[0], ctx.prec, ctx.cap
    _current[0], ctx.prec, ctx.cap = arithmetic, bits or ctx.prec, SERIES_LENGTH
    try:
        yield
    finally:
        _current[0], ctx.prec, ctx.cap = before


def in_balls() -> bool:
    return _current[0] is BALLS


def pi() -> Number:
    return _current[0].pi()


def finite(ball: arb) -> arb:
    if not ball.is_finite():
        raise Undecided
    return ball


def enclosure(number: Number) -> arb:
    return number.enclosure() if type(number) is not fmpq and isinstance(number, Special) else arb(number)


def hull(first: Number, second: Number) -> arb:
    return finite(enclosure(constant(first)).union(enclosure(constant(second))))


def bounded(number: Number) -> Number:
    """Keeps rationals from growing without limit, and charges for long ones."""
    if type(number) is not fmpq or (bits := number.height_bits()) < _SHORT_BITS:
        return number
    METER.spend(bits // _SHORT_BITS)
    return arb(number) if bits > MAX_BITS else number


def sign(number: Number) -> int | None:
    """None where a ball holds zero and more."""
    kind = type(number)
    if kind is fmpq:
        return 1 if number > ZERO else -1 if number else 0
    if kind is arb:
        return 1 if number > 0 else -1 if number < 0 else 0 if number.is_zero() else None
    found: int | None = number.sign()
    return found


def known_sign(number: Number) -> int:
    found = sign(number)
    if found is None:
        raise Undecided
    return found


def less(left: Number, right: Number) -> bool | None:
    if type(left) is fmpq and type(right) is fmpq:
        return left < right
    found = sign(right - left)
    return None if found is None else found > 0


def at_most(left: Number, right: Number) -> bool | None:
    if type(left) is fmpq and type(right) is fmpq:
        return left <= right
    found = less(right, left)
    return None if found is None else not found


def equal(left: Number, right: Number) -> bool | None:
    if type(left) is fmpq and type(right) is fmpq:
        return left == right
    found = sign(right - left)
    return None if found is None else found == 0


def is_integer(number: Number) -> bool | None:
    if type(number) is fmpq:
        return number.q == _UNIT
    if type(number) is arb:
        return True if number.is_integer() else None if number.contains_integer() else False
    found: bool | None = number.is_integer()
    return found


def decided(truth: bool | None) -> bool:
    if truth is None:
        raise Undecided
    return truth


def _whole(ball: arb) -> fmpq:
    """The floor of the ball's midpoint."""
    if not abs(finite(ball)) < arb(2) ** MAX_BITS:
        raise Undecided
    found = ball.mid().floor().unique_fmpz()
    if found is None:
        raise Undecided
    return fmpq(found)


def floor(number: Number) -> Number:
    if type(number) is fmpq:
        return fmpq(number.floor())
    ball = enclosure(number)
    guess = _whole(ball)
    for candidate in (guess, guess + 1, guess - 1):
        if at_most(candidate, number) and less(number, candidate + 1):
            return candidate
    return enclosure(constant(number)).floor()


def ceil(number: Number) -> Number:
    return -floor(-number)


def inv(number: Number) -> Number:
    if known_sign(number) == 0:
        raise Undefined
    if type(number) is fmpq:
        return ONE / number
    return number.inv() if isinstance(number, Special) else finite(1 / number)


def absolute(number: Number) -> Number:
    found = sign(number)
    if found is None:
        return abs(enclosure(number)).nonnegative_part()
    return -number if found < 0 else number


def maximum(left: Number, right: Number) -> Number:
    smaller = less(left, right)
    if smaller is None:
        return enclosure(left).max(enclosure(right))
    return right if smaller else left


def minimum(left: Number, right: Number) -> Number:
    return -maximum(-left, -right)


def _transcendental(name: str, number: Number) -> Number:
    if type(number) is fmpq:
        number = _current[0].lift(number)
    return finite(getattr(number, name)()) if type(number) is arb else number.apply(name)


def _is(number: Number, value: fmpq) -> bool:
    return type(number) is fmpq and number == value


def exp(number: Number) -> Number:
    return ONE if _is(number, ZERO) else _transcendental("exp", number)


def log(number: Number) -> Number:
    if known_sign(number) <= 0:
        raise Undefined
    return ZERO if _is(number, ONE) else _transcendental("log", number)


def sin(number: Number) -> Number:
    return ZERO if _is(number, ZERO) else _transcendental("sin", number)


def cos(number: Number) -> Number:
    return ONE if _is(number, ZERO) else _transcendental("cos", number)


def sinh(number: Number) -> Number:
    return (exp(number) - exp(-number)) * HALF


def cosh(number: Number) -> Number:
    return (exp(number) + exp(-number)) * HALF


def tanh(number: Number) -> Number:
    return ONE - 2 * inv(exp(number + number) + ONE) if type(number) is not arb else number.tanh()


def sqrt(number: Number) -> Number:
    return power(number, HALF)


def _natural_power(base: Number, exponent: int) -> Number:
    if type(base) is fmpq:
        if base.height_bits() * exponent <= MAX_BITS:
            return base**exponent
        if base.q == 1 and abs(base) <= 1:
            return base ** (2 - exponent % 2)
        base = arb(base)
    if exponent > MAX_BITS and isinstance(base, Special):
        if not isinstance(base, Varying):
            return _natural_power(base.enclosure(), exponent)
        side = base.sign()
        return (base * side).power(fmpq(exponent)) * side ** (2 - exponent % 2) if side else ZERO
    METER.spend(exponent.bit_length())
    result = base
    for bit in bin(exponent)[3:]:
        result = result * result
        if type(result) is arb:
            result = finite(result).nonnegative_part()
        if bit == "1":
            result = result * base
    return result


def _rational_root(base: fmpq, degree: int) -> fmpq | None:
    if degree > MAX_BITS:
        return None
    top, bottom = base.p.root(degree), base.q.root(degree)
    return fmpq(top, bottom) if top**degree == base.p and bottom**degree == base.q else None


def power(base: Number, exponent: Number) -> Number:
    if type(exponent) is fmpq and exponent.q == _UNIT:
        count = int(exponent.p)
        return _natural_power(base if count > 0 else inv(base), abs(count)) if count else ONE
    side = known_sign(base)
    if side == 0:
        return (ONE, ZERO)[_nonnegative_sign(exponent)]
    if side < 0:
        if not decided(is_integer(exponent)):
            raise Undefined
        if isinstance(exponent, Varying):
            return power(-base, exponent) * (1 - 2 * exponent.parity())
        return power(base, _exact_floor(exponent))
    if type(exponent) is not fmpq:
        return exp(exponent * log(base))
    if type(base) is fmpq:
        if (root := _rational_root(base, int(exponent.q))) is not None:
            return power(root, fmpq(exponent.p))
        base = _current[0].lift(base)
    if type(base) is arb:
        return finite(base.sqrt() if exponent == HALF else (base.log() * exponent).exp())
    return base.power(exponent)


def _nonnegative_sign(number: Number) -> int:
    found = known_sign(number)
    if found < 0:
        raise Undefined
    return found


def _exact_floor(number: Number) -> fmpq:
    found = floor(number)
    if type(found) is not fmpq:
        raise Undecided
    return found


def whole_floor(number: Number) -> int:
    return int(number.floor() if type(number) is fmpq else _exact_floor(number).p)


def listable(number: Number) -> int:
    """A size, of which there must be steps left to list the members."""
    count = whole_floor(number)
    METER.require(4 * count)
    return count


def _require_natural(number: Number) -> None:
    if not decided(is_integer(number)):
        raise Undefined
    _nonnegative_sign(number)


def factorial(number: Number) -> Number:
    _require_natural(number)
    if isinstance(number, Varying):
        return number.factorial()
    count = whole_floor(number)
    METER.spend(10)
    return bounded(fmpq(math.factorial(count))) if count <= MAX_FACTORIAL else finite(arb(count + 1).gamma())


def binomial(top: Number, bottom: Number) -> Number:
    _require_natural(top)
    if not decided(is_integer(bottom)):
        raise Undefined
    if known_sign(bottom) < 0 or known_sign(top - bottom) < 0:
        return ZERO
    return factorial(top) * inv(factorial(bottom) * factorial(top - bottom))
