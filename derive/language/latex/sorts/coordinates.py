"""Beside the vector `x`, the number `x_i` or `x(i)` is its coordinate, and a sum of those runs over all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.language.binding import binds, free_names
from derive.language.formulas import Call, Clause, Formula, Index, Name, Node, Number, Range
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.guesses import Guess
from derive.language.latex.links import Link
from derive.language.latex.sorts.symbols import Entry
from derive.language.walk import descendants, rewritten


class _Whole(NamedTuple):
    name: str
    entry: Entry


def with_coordinates(links: Sequence[Link], scope: Scope) -> list[Link]:
    """The last link is the claim. Only one that shows both a vector and its coordinates is changed."""
    *givens, claim = links
    names = free_names([claim.formula]) if claim.formula else []
    entries = {
        name: entry for name in names if (entry := scope.entry(Name(name))) and not entry.symbol.unknown
    }
    vectors = [_Whole(name, entry) for name, entry in entries.items() if entry.shape == "vector"]
    wholes = {
        name: whole for name, entry in entries.items() for whole in vectors if _is_part(entry, whole.entry)
    }
    if not wholes or claim.formula is None:
        return list(links)
    nodes = list(descendants(claim.formula))
    size = _only_size(
        nodes, {part.indices[0] for node in nodes if (part := _as_coordinate(node, wholes, scope))}
    )
    bound = {
        name for link in links if link.formula for node in descendants(link.formula) for name in binds(node)
    }
    if size is None or size.name in bound or not (entry := scope.entry(size)):
        return list(links)

    def change(node: Node) -> Node:
        return (
            Name("dimension", span=node.span) if node == size else _as_coordinate(node, wholes, scope) or node
        )

    changed = [replace(link, formula=rewritten(link.formula, change)) for link in (*givens, claim)]
    over = "all the coordinates" if entry.symbol.unknown else f"the `{size.name}` coordinates"
    guess = Guess("condition", f"every vector has {over} that the index runs over")
    return [*changed[:-1], replace(changed[-1], guesses=(*claim.guesses, guess))]


def _is_part(part: Entry, whole: Entry) -> bool:
    """It has one more index, or one argument. It may hide the vector itself."""
    symbol, other = part.symbol, whole.symbol
    if part.shape != "number" or part.suffix or whole.suffix:
        return False
    indexed = symbol == other._replace(below=other.below + 1)
    called = not other.arguments and symbol == other._replace(arguments="(")
    extra = part.domains[len(whole.domains) + 1 :]
    fits = len(part.domains) > len(whole.domains) and (
        not extra or (other.is_plain and extra == (Name("vector"),))
    )
    return (indexed or called) and fits and "vector" not in free_names(part.domains[: len(whole.domains) + 1])


def _as_coordinate(node: Node, wholes: dict[str, _Whole], scope: Scope) -> Index | None:
    member = node.function if isinstance(node, Call) else node
    base = member.base if isinstance(member, Index) else member
    if not (isinstance(base, Name) and base.name in wholes and (part := scope.entry(base))):
        return None
    indices = list(member.indices) if isinstance(member, Index) else []
    arguments = list(node.arguments) if isinstance(node, Call) else []
    if len(indices) + len(arguments) != len(part.domains):
        return None
    name, whole = wholes[base.name]
    vector: Formula = Name(name, span=base.span)
    if len(part.domains) > len(whole.domains) + 1:
        vector = arguments.pop()
    place = indices.pop(whole.symbol.below) if part.symbol.below > whole.symbol.below else arguments.pop(0)
    vector = Index(vector, tuple(indices), span=base.span) if indices else vector
    vector = Call(vector, tuple(arguments), span=base.span) if arguments else vector
    return Index(vector, (place,), span=base.span)


def _only_size(nodes: list[Node], places: set[Formula]) -> Name | None:
    """The `n`, if every coordinate is taken at a variable that runs from 1 to `n`."""
    clauses = [node for node in nodes if isinstance(node, Clause) and Name(node.name) in places]
    domains = {clause.domain for clause in clauses}
    if len(domains) != 1 or places != {Name(clause.name) for clause in clauses}:
        return None
    match domains.pop():
        case Range(Number("1"), Name() as size):
            return size
    return None
