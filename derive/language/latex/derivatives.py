"""Where a hypothesis gives `f(x)` by a formula, the claim's `f'(x)` is the derivative of that formula."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.language.binding import binds, free_names, ungrouped
from derive.language.formulas import Call, Comparison, Formula, Function, Name, Node, Prime
from derive.language.latex.grammar.reader import call
from derive.language.latex.grammar.scope import Scope, mentions
from derive.language.latex.guesses import Guess
from derive.language.latex.links import Link
from derive.language.latex.sorts.symbols import Symbol
from derive.language.walk import descendants, rewritten


class _Given(NamedTuple):
    function: Symbol  # without its primes
    order: int
    head: Call
    variable: Name
    body: Formula


def with_derivatives(links: Sequence[Link], scope: Scope) -> list[Link]:
    """The last link is the claim."""
    *hypotheses, claim = links
    if claim.formula is None:
        return list(links)
    nodes = list(descendants(claim.formula))
    bound = {name for node in nodes for name in binds(node)}
    givens = [
        given
        for link in hypotheses
        if link.formula
        for given in _formulas(link.formula, scope)
        if bound.isdisjoint(free_names([given.body]))
    ]
    guesses: list[Guess] = []

    def visit(node: Node) -> Node:
        for given in sorted(givens, key=lambda given: -given.order):
            if derivative := _derivative(node, given, scope):
                name = given.function.look.identifier + "'" * given.order
                text = f"the formula for `{name}` holds nearby too, and a prime marks its derivative"
                guesses.append(Guess("condition", text))
                return replace(derivative, span=node.span)
        return node

    formula = rewritten(claim.formula, visit) if givens else claim.formula
    return [*hypotheses, replace(claim, formula=formula, guesses=(*claim.guesses, *guesses))]


def _unprimed(node: Node, scope: Scope) -> tuple[Symbol, int] | None:
    """The function of one number whose value this is, and how many primes it has."""
    if not (isinstance(node, Call) and isinstance(node.function, Name) and (entry := scope.entry(node))):
        return None
    symbol, look = entry.symbol, entry.symbol.look
    if (
        symbol.unknown
        or symbol.arguments != "("
        or (entry.shape, entry.domains) != ("number", (Name("real"),))
    ):
        return None
    marks = tuple(mark for mark in look.marks if mark != "prime")
    return symbol._replace(look=look._replace(marks=marks)), len(look.marks) - len(marks)


def _formulas(formula: Formula, scope: Scope) -> Iterator[_Given]:
    match formula:
        case Call(Name("all"), (body,), (clause,)) if clause.domain == Name("real"):
            yield from (given for given in _formulas(body, scope) if given.variable == Name(clause.name))
        case Comparison((Call(_, (Name() as variable,)) as head, body), ("=" | ":=",)):
            parts = (scope.entry(Name(name)) for name in free_names([body]))
            is_explicit = not any(part and (part.symbol.unknown or part.symbol.arguments) for part in parts)
            varies = mentions(body, variable.name) and ungrouped(body) != variable
            if (found := _unprimed(head, scope)) and is_explicit and varies:
                yield _Given(*found, head, variable, body)


def _derivative(node: Node, given: _Given, scope: Scope) -> Formula | None:
    if node == call("diff", given.head, given.variable):
        return call("diff", given.body, given.variable)
    function, order = _unprimed(node, scope) or (None, 0)
    if function != given.function or order <= given.order or not isinstance(node, Call):
        return None
    is_at_variable = node.arguments == (given.variable,)
    result = given.body if is_at_variable else Function((given.variable.name,), given.body)
    for _ in range(order - given.order):
        result = call("diff", result, given.variable) if is_at_variable else Prime(result)
    return result if is_at_variable else Call(result, node.arguments)
