"""The hypotheses of a step typed in LaTeX, which leave `for all` unsaid as papers do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.language.binding import binds, free_names
from derive.language.formulas import Binary, Call, Clause, Comparison, Group, Index, Name, Node
from derive.language.latex.grammar.scope import Scope, mentions
from derive.language.latex.guesses import Guess
from derive.language.latex.links import Link
from derive.language.latex.tokens import DEFINING
from derive.language.walk import children, descendants, rewritten
from derive.source import InputError


def as_step(givens: Sequence[Link], claim: Link, scope: Scope) -> tuple[list[Link], Link]:
    if any(_is_defining(node) for node in _nodes([claim])):
        raise InputError("a definition claims nothing", claim.span, "state it as a hypothesis")
    kept = list(givens)
    for given in givens:
        given = next((link for link in kept if link.span == given.span), given)
        others = [link for link in kept if link is not given]
        if unfolded := _unfolded(given, [*others, claim], scope):
            *kept, claim = unfolded
    kept = [replace(link, formula=rewritten(link.formula, _as_equation)) for link in kept]
    return [_generalized(link, kept, claim, scope) for link in kept], claim


def _nodes(links: Sequence[Link]) -> list[Node]:
    return [node for link in links if link.formula for node in descendants(link.formula)]


def _is_defining(node: Node) -> bool:
    return isinstance(node, Comparison) and not DEFINING.isdisjoint(node.relations)


def _as_equation(node: Node) -> Node:
    if isinstance(node, Comparison):
        return replace(
            node, relations=tuple("=" if relation in DEFINING else relation for relation in node.relations)
        )
    return node


def _unfolded(given: Link, others: list[Link], scope: Scope) -> list[Link] | None:
    """The other links with `f(x) := ...` written out. So is `f(x) = ...`, unless a hypothesis fixes `x`."""
    match given.formula:
        case Comparison((Call(Name(function), arguments, ()) as head, body), ("=" | ":=" as relation,)):
            parameters = [argument.name for argument in arguments if isinstance(argument, Name)]
        case _:
            return None
    formulas = [link.formula for link in others if link.formula]
    uses = [node for node in _nodes(others) if node == Name(function)]
    calls = [node for node in _nodes(others) if isinstance(node, Call) and node.function == Name(function)]
    bound = {name for node in (*_nodes(others), *descendants(body)) for name in binds(node)}
    own = (scope.entry(head) or scope.declaration(head)) and not mentions(body, function)
    if not own or len(set(parameters)) < len(arguments) or len(uses) != len(calls):
        return None
    inner = {name for node in descendants(body) for name in binds(node)}
    if bound & (set(free_names([body])) - set(parameters)) or inner & {*parameters, *free_names(calls)}:
        return None
    guesses = given.guesses
    if relation == "=":
        if not all(mentions(body, p) for p in parameters) or body in arguments:
            return None
        supposed = {*free_names(formulas[:-1]), *scope.declared}
        if supposed.intersection(parameters):
            return None
        if set(parameters) & set(free_names(formulas)):
            if set(calls) <= {head}:
                return None
            guesses += (
                Guess("condition", f"the formula for `{function}` holds for every `{parameters[0]}`"),
            )

    def written_out(node: Node) -> Node:
        if not (isinstance(node, Call) and node.function == Name(function)):
            return node
        values = {
            Name(name): Group(value) if isinstance(value, Binary) else value
            for name, value in zip(parameters, node.arguments, strict=False)
        }
        return Group(
            rewritten(body, lambda part: values.get(part, part) if isinstance(part, Name) else part),
            span=node.span,
        )

    return [
        replace(link, formula=rewritten(link.formula, written_out), guesses=link.guesses + guesses)
        for link in others
    ]


def _applications(links: Sequence[Link], scope: Scope) -> set[Call | Index]:
    nodes = (node for node in _nodes(links) if isinstance(node, Call | Index))
    return {node for node in nodes if scope.entry(node) or scope.declaration(node) or _is_a_gradient(node)}


def _is_a_gradient(node: Node) -> bool:
    return isinstance(node, Call) and node.function == Name("gradient")


def _head_and_places(node: Call | Index) -> tuple[str, list[Node]]:
    """A gradient counts as a value of its function."""
    head, *places = list(children(node))[_is_a_gradient(node) :]
    return free_names([head])[0], places


def _generalized(given: Link, givens: Sequence[Link], claim: Link, scope: Scope) -> Link:
    """`a_i \\ge 0` is meant for each `i` that the claim sums over. Elsewhere it only may be meant for all."""
    if given.formula is None or claim.formula is None:
        return given
    free = set(free_names([given.formula])) - scope.declared.keys()
    own = {
        node for node in _applications([given], scope) if free & set(free_names(_head_and_places(node)[1]))
    }
    heads = {_head_and_places(node)[0] for node in own}
    unmatched = [
        n
        for n in _applications([claim], scope) - _applications(givens, scope)
        if _head_and_places(n)[0] in heads
    ]
    letters = sorted({name for node in own for name in free_names(_head_and_places(node)[1])} & free - heads)
    clauses: dict[str, set[Clause]] = {letter: set() for letter in letters}
    for node in _nodes([claim]):
        if isinstance(node, Clause) and node.name in clauses and not node.drawn:
            clauses[node.name].add(node)
    bound = {name for node in _nodes([claim]) for name in binds(node)}
    indices = {name for node in own if isinstance(node, Index) for name in free_names(node.indices)}
    ranges = [
        next(iter(found))
        for letter, found in clauses.items()
        if letter in indices and len(found) == 1 and not mentions(claim.formula, letter)
        if not (bound - {letter}) & set(free_names(list(found)))
    ]
    limited = any(
        link.formula and mentions(link.formula, clause.name) and not _applications([link], scope)
        for link in givens
        for clause in ranges
    )
    if ranges and not limited:
        quantified = Call(Name("all"), (given.formula,), tuple(ranges), span=given.span)
        given = replace(given, formula=quantified)
        if len(ranges) == len(letters):
            return given
    if unmatched or ranges or any(clauses.values()):
        doubt = Guess("doubt", f"a hypothesis may be meant for every `{letters[0]}`" if letters else "")
        return replace(given, guesses=(*given.guesses, doubt)) if letters else given
    return given
