"""Which shapes go together in each operation, and which shapes the letters suggest."""

from __future__ import annotations

from enum import IntEnum, auto
from functools import cache

from derive.language.latex.sorts.network import Rule
from derive.language.latex.sorts.symbols import COUNTERS, FUNCTION_LETTERS, Shape

NUMBER, VECTOR, MATRIX, TRUTH, SET, LAW, ROW = (1 << place for place in range(7))
BITS: dict[Shape, int] = {
    "number": NUMBER,
    "vector": VECTOR,
    "matrix": MATRIX,
    "truth": TRUTH,
    "set": SET,
    "law": LAW,
}
VALUES = NUMBER | VECTOR | MATRIX
NAMED = VALUES | TRUTH | SET | LAW  # no symbol is a row
ANY = NAMED | ROW


class Rank(IntEnum):
    """How sure a sign is. Where two disagree, the earlier in this list holds."""

    FORM = auto()  # without it the formula cannot be read
    MARKED = auto()  # a norm, a gradient, a trace
    STATED = auto()  # by the prose
    TRANSPOSED = auto()  # `^T`, which may be a power
    FONT = auto()
    COMPUTED = auto()  # divided by, squared, counted with, ordered
    PASSED = auto()  # to the same function
    KIN = auto()  # `x^*` beside `x`
    ELSEWHERE = auto()  # in the rest of the document
    CUSTOM = auto()
    INDEXED_KIN = auto()  # `x_i` beside `x`
    PLACE = auto()  # in a product
    DEFAULT = auto()


SURE = frozenset({Rank.FORM, Rank.MARKED, Rank.COMPUTED})


def _each(shapes: int) -> list[int]:
    return [1 << place for place in range(shapes.bit_length()) if shapes >> place & 1]


@cache
def one_of(shapes: int) -> Rule:
    return frozenset((shape,) for shape in _each(shapes))


@cache
def same(shapes: int) -> Rule:
    return frozenset((shape, shape) for shape in _each(shapes))


def _pairs_but(*excluded: tuple[int, int]) -> Rule:
    return frozenset((left, right) for left in _each(ANY) for right in _each(ANY)) - set(excluded)


# The operands, and then the result.
PRODUCT: Rule = frozenset(
    {(NUMBER, shape, shape) for shape in _each(VALUES | ROW)}
    | {(shape, NUMBER, shape) for shape in _each(VALUES | ROW)}
    | {(MATRIX, MATRIX, MATRIX), (MATRIX, VECTOR, VECTOR), (TRUTH, TRUTH, TRUTH)}
    | {(ROW, MATRIX, ROW), (ROW, VECTOR, NUMBER), (VECTOR, ROW, MATRIX)}
)
DOTTED_PRODUCT: Rule = PRODUCT | {(VECTOR, VECTOR, NUMBER)}
TRANSPOSE: Rule = frozenset({(VECTOR, ROW), (ROW, VECTOR), (MATRIX, MATRIX)})
TRANSPOSE_OR_POWER: Rule = TRANSPOSE | {(NUMBER, NUMBER)}
VARIANCE: Rule = frozenset({(NUMBER, NUMBER), (VECTOR, MATRIX)})

# Two neighbours in a product.
NUMBERS_FIRST = _pairs_but((VECTOR, NUMBER), (MATRIX, NUMBER))
BETWEEN_VECTORS = _pairs_but((NUMBER, VECTOR))  # the last two of `u^\top A v`
CAPITAL_ACTS = _pairs_but((NUMBER, VECTOR), (NUMBER, MATRIX))

NUMBER_LETTERS = COUNTERS | frozenset("t d L N T alpha gamma eta kappa lambda rho sigma tau delta".split())
COLUMN_LETTERS = frozenset("u v w x y z theta".split())  # before `^T` and a factor they are no numbers
MATRIX_LETTERS = frozenset("A B C D H K M P Q R S U V W Phi Pi Sigma".split())  # under a transpose
LAW_LETTERS = frozenset("P Q R p q mu nu pi rho".split())
# In a norm these, and capitals, may be functions or random variables.
NORMED_FUNCTIONS = FUNCTION_LETTERS | {"xi"}
