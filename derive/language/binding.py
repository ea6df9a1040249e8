"""Which names a syntax tree binds, and which it leaves free."""

from __future__ import annotations

from collections.abc import Iterable

from derive.language.formulas import Call, Formula, Function, Group, Moment, Name, Node, Subset
from derive.language.proofs import Define, Notation
from derive.language.walk import children


def ungrouped(formula: Formula) -> Formula:
    while isinstance(formula, Group):
        formula = formula.inner
    return formula


def binds(node: Node) -> tuple[str, ...]:
    match node:
        case Name():
            return ()
        case Call(clauses=clauses) | Moment(clauses=clauses):
            return tuple([clause.name for clause in clauses])
        case Subset(clause):
            return (clause.name,)
        case Function(parameters):
            return parameters
        case Define(indices=indices, parameters=parameters):
            return indices + parameters
    return ()


def free_names(roots: Iterable[Node]) -> list[str]:
    """In order of first appearance. The look of a `notation` mentions no name."""
    return list(dict.fromkeys(name for root in roots for name in free_in(root)))


def free_in(root: Node) -> tuple[str, ...]:
    """Each node keeps its own, so that a tree with shared parts is walked once. A long sum is a deep tree."""
    pending = [] if hasattr(root, "_free") else [root]
    while pending:
        node = pending[-1]
        if hasattr(node, "_free"):
            pending.pop()
        elif isinstance(node, (Name, Notation)):
            object.__setattr__(node, "_free", (node.name,) if isinstance(node, Name) else ())
        elif missing := [child for child in children(node) if not hasattr(child, "_free")]:
            pending += missing
        else:
            bound = binds(node)
            names = [name for child in children(node) for name in child._free if name not in bound]
            # The first set of a binder lies outside it: `x` is free in `sum(x for x in 1..x)`.
            for clause in getattr(node, "clauses", ())[:1]:
                names += clause.domain._free
            object.__setattr__(node, "_free", tuple(dict.fromkeys(names)))
    return root._free
