"""Generic traversal of syntax trees."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from derive.syntax.formulas import Node
from derive.syntax.source import Span

AnyNode = TypeVar("AnyNode", bound=Node)


def _nodes_in(field: object) -> Iterator[Node]:
    if isinstance(field, Node):
        yield field
    elif isinstance(field, tuple):
        for member in field:
            yield from _nodes_in(member)


def children(node: Node) -> Iterator[Node]:
    return _nodes_in(tuple(vars(node).values()))


def descendants(node: Node) -> Iterator[Node]:
    """The node and all below it, parents first."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(list(children(node))))


def depth(node: Node) -> int:
    levels, level = 0, [node]
    while level:
        levels, level = levels + 1, [child for parent in level for child in children(parent)]
    return levels


def shift_span(span: Span, path: str, line: int, offset: int) -> Span:
    """A place within a one-line excerpt, as a place in the line where the excerpt stands."""
    return Span(path, line, span.column + offset, line, span.end_column + offset)


def relocate(node: AnyNode, path: str, line: int, offset: int) -> AnyNode:
    def moved(field: Any) -> Any:
        if isinstance(field, Span):
            return shift_span(field, path, line, offset)
        if isinstance(field, Node):
            return relocate(field, path, line, offset)
        return tuple(map(moved, field)) if isinstance(field, tuple) else field

    return replace(node, **{name: moved(field) for name, field in vars(node).items()})
