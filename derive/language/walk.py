"""Generic traversal of syntax trees."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from derive.language.formulas import Node


def _nodes_in(fields: Iterable[object]) -> list[Node]:
    found = []
    for field in fields:
        if isinstance(field, Node):
            found.append(field)
        elif isinstance(field, tuple):
            found += _nodes_in(field)
    return found


def _children(node: Node) -> tuple[Node, ...]:
    found = getattr(node, "_children", None)
    if found is None:
        object.__setattr__(node, "_children", found := tuple(_nodes_in(vars(node).values())))
    return found


def children(node: Node) -> Iterator[Node]:
    return iter(_children(node))


def descendants(node: Node) -> Iterator[Node]:
    """The node and all below it, parents first."""
    below = getattr(node, "_below", None)
    if below is None:
        below, pending = [], [*reversed(_children(node))]
        while pending:
            below.append(part := pending.pop())
            if (known := getattr(part, "_below", None)) is None:
                pending += reversed(_children(part))
            else:
                below += known
        object.__setattr__(node, "_below", below)
    return chain((node,), below)


def rewritten(tree: Any, change: Callable[[Node], Node]) -> Any:
    """The tree with `change` applied to each node, children first."""
    if isinstance(tree, Node):
        return change(type(tree)(**{name: rewritten(part, change) for name, part in vars(tree).items()}))
    return tuple(rewritten(part, change) for part in tree) if type(tree) is tuple else tree


def depth(node: Node) -> int:
    levels, level = 0, [node]
    while level:
        levels, level = levels + 1, [child for parent in level for child in _children(parent)]
    return levels
