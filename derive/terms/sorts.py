"""Sorts. Each is made once, so `is` compares them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any, NoReturn
from zlib import crc32


class SortError(Exception):
    """A term was built from parts that do not fit."""


class Sort:
    __slots__ = ("args", "key", "name", "variables")
    name: str
    args: tuple[Sort, ...]
    key: int  # the same in every process
    variables: frozenset[Sort]

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("sorts are immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return _sort, (self.name, *self.args)

    @property
    def is_variable(self) -> bool:
        return self.name.startswith("'")

    @property
    def is_function(self) -> bool:
        return self.name == "->"

    def __repr__(self) -> str:
        if self.is_function:
            return f"({self.args[0]} -> {self.args[1]})"
        return f"{self.name}({self.args[0]})" if self.args else self.name


@cache
def _sort(name: str, *args: Sort) -> Sort:
    sort = object.__new__(Sort)
    own = {sort} if name.startswith("'") else set()
    object.__setattr__(sort, "name", name)
    object.__setattr__(sort, "args", args)
    object.__setattr__(sort, "key", hash((crc32(name.encode()), *(arg.key for arg in args))))
    object.__setattr__(sort, "variables", frozenset(own.union(*(arg.variables for arg in args))))
    return sort


REAL = _sort("real")  # integers are the reals that satisfy `integer`
BOOL = _sort("bool")
FILTER = _sort("filter")  # a way to approach a point or infinity


def sort_variable(name: str) -> Sort:
    """Stands for any non-empty collection of values."""
    return _sort("'" + name)


def function(*sorts: Sort) -> Sort:
    """`function(a, b, c)` is a -> (b -> c)."""
    return sorts[0] if len(sorts) == 1 else _sort("->", sorts[0], function(*sorts[1:]))


def set_of(element: Sort) -> Sort:
    return function(element, BOOL)


def law_on(outcome: Sort) -> Sort:
    return _sort("law", outcome)


def substitute_sort(sort: Sort, values: Mapping[Sort, Sort]) -> Sort:
    if not sort.variables:
        return sort
    if sort.is_variable:
        return values.get(sort, sort)
    return _sort(sort.name, *(substitute_sort(arg, values) for arg in sort.args))


def match_sort(pattern: Sort, sort: Sort, values: dict[Sort, Sort]) -> bool:
    """Extends `values` so that the pattern becomes `sort`, if that can be done."""
    if not pattern.variables:
        return pattern is sort
    if pattern.is_variable:
        return values.setdefault(pattern, sort) is sort
    return pattern.name == sort.name and all(
        match_sort(inner, other, values) for inner, other in zip(pattern.args, sort.args, strict=True)
    )
