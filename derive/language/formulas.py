"""Formulas as their author wrote them. Equality ignores positions."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any

from derive.source import NOWHERE, Span


@cache
def _compared(kind: Any) -> tuple[str, ...]:
    return tuple(each.name for each in fields(kind) if each.compare)


class _Remembering:
    """Has room for what a walk found out of a tree, beside its fields. That is never pickled or compared."""

    __slots__ = ("_children", "_below", "_free", "_hash", "_memory")
    _free: tuple[str, ...]
    _hash: int

    def __init_subclass__(cls) -> None:
        cls.__hash__ = _Remembering._kept_hash  # type: ignore[assignment, method-assign]

    def _kept_hash(self) -> int:
        try:
            return self._hash
        except AttributeError:
            kind: Any = type(self)
            object.__setattr__(self, "_hash", hash(tuple([getattr(self, name) for name in _compared(kind)])))
            return self._hash

    def __getstate__(self) -> dict[str, object]:
        return vars(self)


@dataclass(frozen=True)
class Node(_Remembering):
    span: Span = field(default=NOWHERE, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Formula(Node):
    pass


@dataclass(frozen=True)
class Number(Formula):
    text: str  # as typed, such as "0.10" or "1e-30"


@dataclass(frozen=True)
class Name(Formula):
    name: str  # Greek letters are spelled out


@dataclass(frozen=True)
class Group(Formula):
    """Brackets that the author wrote. Printers add any others that precedence needs."""

    inner: Formula


@dataclass(frozen=True)
class Unary(Formula):
    operator: str  # - not
    operand: Formula


@dataclass(frozen=True)
class Binary(Formula):
    operator: str  # + - * / ^ and or implies iff in ~
    left: Formula
    right: Formula


@dataclass(frozen=True)
class Comparison(Formula):
    """`a < b <= c`: one more operand than relations."""

    operands: tuple[Formula, ...]
    relations: tuple[str, ...]  # = != < <= > >=


@dataclass(frozen=True)
class Range(Formula):
    low: Formula
    high: Formula


@dataclass(frozen=True)
class Clause(Node):
    """`for i in 1..n if a[i] > 0`, or `for w ~ mu` when drawn."""

    name: str
    domain: Formula
    drawn: bool = False
    condition: Formula | None = None


@dataclass(frozen=True)
class Call(Formula):
    """`f(x, y)`, `P(A)`, `diff(x^2, x)`; with clauses, a binder such as `sum(a[i] for i in 1..n)`."""

    function: Formula
    arguments: tuple[Formula, ...]
    clauses: tuple[Clause, ...] = ()  # the first is outermost


@dataclass(frozen=True)
class Moment(Formula):
    """`E[X]`, `Var[X]`, `E[X | Y]`, `E[g(w) for w ~ mu]`."""

    operator: str  # E Var, or P if it has conditions
    body: Formula
    conditions: tuple[Formula, ...] = ()
    clauses: tuple[Clause, ...] = ()


@dataclass(frozen=True)
class Index(Formula):
    """`a[i]`, `a[i, j]`, and the tuple `Z[1..i]`."""

    base: Formula
    indices: tuple[Formula, ...]


@dataclass(frozen=True)
class Update(Formula):
    """`z[i := w]`."""

    base: Formula
    index: Formula
    value: Formula


@dataclass(frozen=True)
class Prime(Formula):
    """`psi'`, the derivative of a function of one real variable."""

    function: Formula


@dataclass(frozen=True)
class Function(Formula):
    """`x -> body` or `(s, i) -> body`."""

    parameters: tuple[str, ...]
    body: Formula


@dataclass(frozen=True)
class Conditional(Formula):
    """`if condition then a else b`."""

    condition: Formula
    then: Formula
    otherwise: Formula


@dataclass(frozen=True)
class Enumeration(Formula):
    """`{-1, 1}`."""

    members: tuple[Formula, ...]


@dataclass(frozen=True)
class Subset(Formula):
    """`{s in S if g(s) > 0}`."""

    clause: Clause
