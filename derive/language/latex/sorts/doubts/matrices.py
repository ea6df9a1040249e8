"""Numbers that may be vectors or matrices, and matrices that may not be square."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, pairwise

from derive.language.binding import free_names, ungrouped
from derive.language.formulas import Binary, Call, Comparison, Formula, Group, Name
from derive.language.latex.guesses import Guess
from derive.language.latex.sorts.doubts.step import Step, base_of, called, factors, name_of, terms
from derive.language.latex.sorts.inferred import dimension_letters
from derive.language.latex.sorts.symbols import SOFT_FONTS
from derive.language.latex.typography.vocabulary import GREEK, MATRIX_PROPERTIES
from derive.source import Span

_SHOW_SQUARES = MATRIX_PROPERTIES | {"det", "inverse", "trace", "lambda_max", "lambda_min"}
_NEED_SQUARES = ("det", "inverse", "invertible", "identity", "lambda_min", "positive_definite")
_MATRIX_LETTERS = frozenset("A B H M P Q Sigma Lambda".split())
_BETWEEN_BARS = frozenset("A B H S Sigma Lambda".split())  # of which bars may be the size or the determinant


def _open_capitals(step: Step) -> dict[str, str]:
    """The names that are numbers only for want of another sign, with their letters."""
    sorts = step.sorts
    return {
        name: entry.symbol.look.stem
        for name, entry in step.entries.items()
        if entry.symbol.look.is_capital and entry.shape == "number" and not entry.symbol.arguments
        if sorts.sure_shape(entry.symbol) is None or entry.symbol.look.font not in SOFT_FONTS | {""}
        if sorts.chance(entry.symbol) != "random" and not sorts.has("whole", entry.symbol)
    }


def _commuting(step: Step) -> Iterator[Guess]:
    """An equation between products of capitals may be one between matrices."""
    capitals = _open_capitals(step).keys()
    for node in step.claimed if len(capitals) > 1 and step.is_an_equation else ():
        mixed = (isinstance(node, Binary) and node.operator in ("*", "^")) or called(node) == "exp"
        if mixed and len(both := sorted(capitals & set(free_names([node])))) > 1:
            yield Guess("condition", f"`{both[0]}` and `{both[1]}` are numbers, not matrices")
            return


def _cancelling(step: Step) -> Iterator[Guess]:
    """From `AB = AC` or `A^2 = 0` less follows for matrices."""
    capitals = {Name(name) for name, stem in _open_capitals(step).items() if stem in _MATRIX_LETTERS}
    for given in step.givens if capitals and step.is_an_equation else ():
        if isinstance(given, Comparison) and given.relations == ("=",):
            product = given.operands[0]
            if isinstance(product, Binary) and (capital := base_of(factors(product)[0])) in capitals:
                yield Guess("condition", f"`{name_of(capital)}` is a number, not a matrix")


def _scaling(step: Step) -> Iterator[Guess]:
    """`e^A x`, `E[A] x` and `(A - B) M`."""
    for product in step.products:
        has_a_matrix = any(step.scope.shape(part) == "matrix" for part in product)
        if has_a_matrix or step.scope.shape(product[-1]) == "vector":
            scaling = product if has_a_matrix else product[:-1]
            for name in free_names(part for part in scaling if called(part) not in ("dot", "norm")):
                entry = step.number(Name(name))
                if entry and entry.symbol.look.stem in _MATRIX_LETTERS and not step.is_surely_a_number(entry):
                    yield Guess("condition", f"`{name}` is a number, not a matrix")


def _after_a_row(step: Step) -> Iterator[Guess]:
    """In `u^\\top c (x + y)` the letter may be the column, or a matrix."""
    for product in step.products:
        for dot, factor in combinations(product, 2):
            if isinstance(dot, Call) and called(dot) == "dot" and _lies_in(factor.span, dot.span):
                for name in sorted(_open_capitals(step).keys() & set(free_names([factor]))):
                    yield Guess("condition", f"`{name}` is a number, not a vector or a matrix")
                ends = [factors(term)[-1] for term in terms(factor)]
                is_apt = isinstance(dot.arguments[1], Group) or step.stem(ends[0]) not in GREEK
                entries = map(step.number, ends)
                if is_apt and all(entry and not step.is_surely_a_number(entry) for entry in entries):
                    yield Guess("condition", f"`{name_of(ends[0])}` is a number, not a vector or a matrix")


def _before_a_column(step: Step) -> Iterator[Guess]:
    """In `u^\\top v x` the `v` is taken for the column, though it may be a number."""
    dots = [call for call in step.calls if called(call) == "dot"]
    measured = {call.arguments[0] for call in step.calls if called(call) in ("dot", "norm")}
    for dot, following in (pair for product in step.products for pair in pairwise(product)):
        if isinstance(dot, Call) and dot in dots and step.scope.shape(following) == "vector":
            column = dot.arguments[1]
            entry = step.scope.entry(column)
            is_bare = dot.span.end_column == column.span.end_column
            if entry and is_bare and column not in measured and not entry.symbol.look.font:
                yield Guess("condition", f"`{name_of(column)}` is a vector, not a number")


def _lies_in(inner: Span, outer: Span) -> bool:
    return (outer.line, outer.column) <= (inner.line, inner.column) < (outer.end_line, outer.end_column)


def _primes(step: Step) -> Iterator[Guess]:
    """Whoever writes both `x'x` and `xx'` may mean a transpose."""
    orders = set()
    for product in step.products:
        looks = [entry.symbol.look for factor in product if (entry := step.number(factor))]
        orders |= {(a.stem, a.marks, b.marks) for a, b in combinations(looks, 2) if a.stem == b.stem}
    for stem, first, second in sorted(orders):
        if (first, second) == (("prime",), ()) and (stem, second, first) in orders:
            yield Guess("condition", f"the prime on `{stem}` is no transpose")


def _bars(step: Step) -> Iterator[Guess]:
    inside = [name for call in step.calls if called(call) == "abs" for name in free_names(call.arguments)]
    for name, stem in _open_capitals(step).items() if inside else ():
        if name in inside and stem in ("Sigma", "Lambda"):
            yield Guess("condition", f"`{name}` is a number, not a matrix")
        elif name in inside and stem in _BETWEEN_BARS:
            yield Guess("excuse", f"bars round `{name}` may give a determinant or the size of a set")


def _covariance(step: Step) -> Iterator[Guess]:
    for call in step.calls:
        if called(call) in ("normal", "Normal"):
            for name in _open_capitals(step).keys() & set(free_names(call.arguments[-1:])):
                if step.stem(Name(name)) in ("Sigma", "Lambda", "K"):
                    yield Guess("condition", f"`{name}` is a number, not a matrix")


def _square(step: Step) -> Iterator[Guess]:
    """Inferred matrices are square, and `\\det(AB) = \\det(BA)` fails for others."""
    if not any(called(call) in _NEED_SQUARES for call in step.calls):
        return
    whole = [call.arguments[0] for call in step.calls if called(call) in _SHOW_SQUARES]
    whole += [node for node in step.sums if any(called(term) == "identity" for term in _unscaled(node))]
    square = {name_of(term) for part in whole for term in _unscaled(part) if step.scope.entry(term)}
    for name, entry in step.entries.items():
        if entry.shape == "matrix" and name not in square and "hess" not in entry.symbol.look.marks:
            yield Guess("condition", f"`{entry.shown or name}` is a square matrix")


def _unscaled(formula: Formula) -> Iterator[Formula]:
    """The terms of a sum, without factors that are written with no capital."""
    for term in terms(ungrouped(formula)):
        match term:
            case Binary("*", left, right) if all(name.islower() for name in free_names([left])):
                yield from _unscaled(right)
            case _:
                yield term


def _dimension(step: Step) -> Iterator[Guess]:
    for name in dimension_letters(step.entries, step.nodes)[:1]:
        yield Guess("doubt", f"`{name}` may be a dimension")


RULES = (
    _commuting,
    _cancelling,
    _scaling,
    _after_a_row,
    _before_a_column,
    _primes,
    _bars,
    _covariance,
    _square,
    _dimension,
)
