"""Generic traversal of syntax trees."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import is_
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
    """The tree with `change` applied to each node, children first. Parts that stay the same are shared."""
    if isinstance(tree, Node):
        return change(with_children(tree, [rewritten(child, change) for child in _children(tree)]))
    return tuple([rewritten(part, change) for part in tree]) if type(tree) is tuple else tree


def memory_of(node: Node) -> dict[object, Any]:
    """For what has been worked out from this tree. It lasts as long as the tree does."""
    found = getattr(node, "_memory", None)
    if found is None:
        object.__setattr__(node, "_memory", found := {})
    return found


def in_form(node: Node, change: Callable[[Node], Node]) -> Any:
    """As `rewritten`, for a change that always does the same. Each node keeps its outcome."""
    forms = memory_of(node)
    if change not in forms:
        changed = change(with_children(node, [in_form(child, change) for child in _children(node)]))
        forms[change] = None if changed is node else changed
    return forms[change] or node


def with_children(node: Node, new: list[Node]) -> Node:
    if all(map(is_, new, _children(node))):
        return node
    remaining = iter(new)

    def filled(part: object) -> Any:
        if isinstance(part, Node):
            return next(remaining)
        return tuple(map(filled, part)) if type(part) is tuple else part

    return type(node)(**{name: filled(part) for name, part in vars(node).items()})


def depth(node: Node) -> int:
    levels, level = 0, [node]
    while level:
        levels, level = levels + 1, [child for parent in level for child in _children(parent)]
    return levels
