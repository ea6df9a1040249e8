"""`a_1, \\dots, a_n` and `a_1 + \\dots + a_n`: a pattern and its range."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from derive.language.formulas import Binary, Clause, Formula, Index, Name, Node, Number
from derive.language.latex.grammar.reader import Reader
from derive.language.latex.operators.progressions import progression
from derive.language.latex.operators.ranges import dotted_range
from derive.language.latex.tokens import Tokens, spelled
from derive.language.walk import descendants
from derive.source import InputError, Span


def read_dotted(reader: Reader, items: Sequence[Tokens]) -> tuple[Formula, Clause] | None:
    """The general member of a list with dots, or None if it has none."""
    dots = [position for position, item in enumerate(items) if spelled(item) == r"\dots"]
    if not dots:
        return None
    first = [reader.value(item) for item in items[: dots[0]]]
    last = [reader.value(item) for item in items[dots[0] + 1 :]]
    return generalize(reader, first, last, items[dots[0]][0].span)


def generalize(
    reader: Reader, first: list[Formula], last: list[Formula], dots: Span, in_a_row: bool = False
) -> tuple[Formula, Clause]:
    """Where names are inferred, a sum or a product may also be a progression."""
    try:
        return _of_one_index(reader, first, last, dots)
    except InputError:
        name = _unused_letter(reader, first + last)
        is_read = reader.scope.names and name and first and len(last) < 2 and in_a_row
        if not (is_read and (found := progression(first, last[0] if last else None, name))):
            raise
        return found[0], Clause(name, replace(found[1], span=dots), span=dots)


def _unused_letter(reader: Reader, items: list[Formula]) -> str:
    used = {node.name for item in items for node in descendants(item) if isinstance(node, Name | Clause)}
    return next((letter for letter in "ijklm" if letter not in used and not reader.scope.knows(letter)), "")


def _of_one_index(
    reader: Reader, first: list[Formula], last: list[Formula], dots: Span
) -> tuple[Formula, Clause]:
    """The members shown must differ in one index only, which counts up by 1."""
    error = InputError(
        "cannot tell what the dots stand for", dots, r"write a sum or a range, as in `\sum_{i=1}^n`"
    )
    if not first or len(last) != 1:
        raise error
    name = _unused_letter(reader, first + last)
    ends: list[tuple[Formula, Formula]] = []
    pattern = _pattern(first[0], last[0], Name(name), ends)
    if not name or pattern is None or len(set(ends)) != 1:
        raise error
    low, high = ends[0]
    for step, item in enumerate(first[1:], 1):
        found: list[tuple[Formula, Formula]] = []
        expected = (
            Number(str(int(low.text) + step)) if isinstance(low, Number) and low.text.isdigit() else None
        )
        if _pattern(first[0], item, Name(name), found) != pattern or set(found) != {(low, expected)}:
            raise error
    if len(first) == 1 and reader.scope.names:
        _note_step(reader, low, high, dots)
    return pattern, Clause(name, dotted_range(low, high, dots), span=dots)


def _note_step(reader: Reader, low: Formula, high: Formula, dots: Span) -> None:
    """`a_2 + \\dots + a_{2n}` and `a_1 + \\dots + a_{2n-1}` may skip every other index."""
    match low, high:
        case Number(), Binary("*", step) if step == low:
            reader.assume("the dots count up by 1", dots)
        case Number("1"), Binary("+" | "-", Binary("*", Number("2")), Number("1")):
            reader.doubt("the dots may count up by 2")


def _pattern(first: Any, last: Any, variable: Name, ends: list[tuple[Formula, Formula]]) -> Any:
    """`first` with the variable for each index in which `last` differs; None if more differs."""
    if first == last:
        return first
    if isinstance(first, Index) and isinstance(last, Index) and first.base == last.base:
        pairs = list(zip(first.indices, last.indices, strict=False))
        ends += [(low, high) for low, high in pairs if low != high]
        return replace(first, indices=tuple(low if low == high else variable for low, high in pairs))
    if isinstance(first, tuple) and isinstance(last, tuple) and len(first) == len(last):
        parts = tuple(_pattern(a, b, variable, ends) for a, b in zip(first, last, strict=True))
        return None if any(part is None for part in parts) else parts
    if not isinstance(first, Node) or type(first) is not type(last):
        return None
    names = [f.name for f in fields(first) if f.compare and getattr(first, f.name) != getattr(last, f.name)]
    changes = {name: _pattern(getattr(first, name), getattr(last, name), variable, ends) for name in names}
    return None if any(change is None for change in changes.values()) else replace(first, **changes)
