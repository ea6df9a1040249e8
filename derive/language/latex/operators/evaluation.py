"""`[F(x)]_a^b` and `F(x) \\big|_a^b`: the value at `b` less that at `a`."""

from __future__ import annotations

from itertools import pairwise

from derive.language.binding import binds, free_names, ungrouped
from derive.language.formulas import Binary, Formula, Group, Name, Node, Unary
from derive.language.latex.grammar.reader import Reader, call
from derive.language.latex.operators.measures import is_d
from derive.language.latex.operators.ranges import INFINITY, indexes
from derive.language.latex.tokens import Tokens, span_of, split
from derive.language.walk import descendants, rewritten
from derive.source import InputError


def at_evaluation(reader: Reader) -> bool:
    is_a_bar = reader.at("|", r"\mid") and not reader.open_bar
    return is_a_bar and reader.peek(1).symbol in ("_", "^") and reader.scope.names is not None


def variable_of(reader: Reader, body: Formula, below: Tokens) -> Name:
    """The one that the lower end names, or else the only one in the body that a `dx` names."""
    scope, (*named, _) = reader.scope, split(below, {"="})
    differentials = [[letter] for d, letter in pairwise(reader.whole) if is_d(d) and letter.kind == "letter"]
    written = {reader.value(letter) for letter in named or differentials}
    found = [Name(name) for name in free_names([body]) if Name(name) in written]
    found = [name for name in found if named or not scope.binder(name.name)]
    if len(found) != 1 or scope.shape(found[0]) != "number":
        raise InputError("cannot tell for which variable these are the values", span_of(below))
    return found[0]


def between_ends(reader: Reader, body: Formula, below: Tokens, above: Tokens) -> Formula:
    variable = variable_of(reader, body, below)
    ends = reader.value(above), reader.value(split(below, {"="})[-1])
    nodes = list(descendants(body))
    bound = {name for node in nodes for name in binds(node)}
    # Unknown notation shows its variable as an argument, but may be `\\frac{dy}{dx}`.
    is_known = not any(
        (entry := reader.scope.entry(node)) and entry.symbol.unknown
        for node in nodes
        if isinstance(node, Name)
    )
    if bound or not is_known or indexes(variable.name, body) or {Name("diff"), Name("limit")} & set(nodes):
        raise InputError("cannot put values into this", body.span)
    high, low = (_value_at(ungrouped(body), variable, end) for end in ends)
    return Group(Binary("-", high, Group(low), span=body.span), span=body.span)


def _value_at(body: Formula, variable: Name, end: Formula) -> Formula:
    if end in (INFINITY, Unary("-", INFINITY)):
        return call("limit", body, variable, end)

    def put(node: Node) -> Node:
        return end if node == variable else node

    value: Formula = rewritten(body, put)
    return value
