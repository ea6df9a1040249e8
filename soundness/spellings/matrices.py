"""Random formulas about matrices of two rows and columns, and what their operators mean."""

from __future__ import annotations

import math
from collections.abc import Callable
from random import Random
from typing import Any

from soundness.spellings.trees import Tree, tree

Matrix = tuple[tuple[float, ...], ...]


def _matrix(random: Random, depth: int) -> Tree:
    if depth == 0:
        return tree("matrix", random.choice("AB"))
    one, other = _matrix(random, depth - 1), _matrix(random, random.randrange(depth))
    scale = tree("name", random.choice(("lambda", "c")))
    added = random.choice(
        [other, tree("scaled matrix", scale, other), tree("scaled matrix", scale, tree("identity"))]
    )
    return random.choice(
        [
            tree(random.choice(("transpose", "inverse", "square")), one),
            tree("matrix product", one, other),
            tree(random.choice(("matrix plus", "matrix minus")), one, added),
            tree("matrix plus", one, tree("outer", tree("vector", "u"), tree("vector", random.choice("uv")))),
        ]
    )


def random_formula(random: Random, depth: int, vector: Callable[[], Tree]) -> Tree:
    """A number that is made of matrices."""
    matrix = _matrix(random, random.randint(0, min(depth, 2)))
    return random.choice(
        [
            tree(random.choice(("trace", "det", "frobenius_norm", "operator_norm")), matrix),
            tree("form", vector(), matrix, vector()),
            tree(random.choice(("norm", "norm 1", "norm oo")), tree("applied", matrix, vector())),
        ]
    )


def _dot(u: Any, v: Any) -> float:
    return float(sum(a * b for a, b in zip(u, v, strict=True)))


def _applied(matrix: Matrix, vector: Any) -> tuple[float, ...]:
    return tuple(_dot(row, vector) for row in matrix)


def _transpose(matrix: Matrix) -> Matrix:
    return tuple(zip(*matrix, strict=True))


def _product(left: Matrix, right: Matrix) -> Matrix:
    return tuple(_applied(_transpose(right), row) for row in left)


def _scaled(factor: float, matrix: Matrix) -> Matrix:
    return tuple(tuple(factor * entry for entry in row) for row in matrix)


def _plus(left: Matrix, right: Matrix) -> Matrix:
    return tuple(tuple(map(sum, zip(a, b, strict=True))) for a, b in zip(left, right, strict=True))


def _det(matrix: Matrix) -> float:
    (a, b), (c, d) = matrix
    return a * d - b * c


def _inverse(matrix: Matrix) -> Matrix:
    (a, b), (c, d) = matrix
    if abs(_det(matrix)) < 1e-3:
        raise ArithmeticError
    return _scaled(1 / _det(matrix), ((d, -b), (-c, a)))


def _operator_norm(matrix: Matrix) -> float:
    (a, b), (c, d) = matrix
    return (math.hypot(a + d, b - c) + math.hypot(a - d, b + c)) / 2


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "identity": lambda: ((1, 0), (0, 1)),
    "transpose": _transpose,
    "inverse": _inverse,
    "square": lambda matrix: _product(matrix, matrix),
    "matrix product": _product,
    "matrix plus": _plus,
    "matrix minus": lambda left, right: _plus(left, _scaled(-1, right)),
    "scaled matrix": _scaled,
    "outer": lambda u, v: tuple(tuple(a * b for b in v) for a in u),
    "applied": _applied,
    "form": lambda u, matrix, v: _dot(u, _applied(matrix, v)),
    "trace": lambda matrix: matrix[0][0] + matrix[1][1],
    "det": _det,
    "frobenius_norm": lambda matrix: math.hypot(*matrix[0], *matrix[1]),
    "operator_norm": _operator_norm,
    "norm 1": lambda u: sum(map(abs, u)),
    "norm oo": lambda u: max(map(abs, u)),
}
