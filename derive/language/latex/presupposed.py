"""What the notation of optimisation leaves unsaid: whose gradient `\\nabla f` is, and which minimiser."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.language.formulas import Binary, Call, Clause, Comparison, Formula, Index, Moment, Name, Node
from derive.language.latex.grammar.reader import call
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.guesses import Guess
from derive.language.latex.links import Link
from derive.language.latex.sorts.symbols import Entry
from derive.language.latex.typography.vocabulary import OF_FUNCTIONS
from derive.language.walk import children, descendants, rewritten

_A_NORM = re.compile(r"norm_(dual|psi _ [12]|[A-Z](<\w+>)?|L(<\w+>)? [_^] 1( \(.*\))?)")
_OPTIMISERS = (Name("argmin"), Name("argmax"))


def _is_optimisers(formula: Node) -> bool:
    return isinstance(formula, Call) and formula.function in _OPTIMISERS


def _function_behind(node: Node, scope: Scope) -> Formula | None:
    """The `f` of an undeclared `\\nabla f(x)` that hides no variable."""
    if not (scope.names and isinstance(node, Call) and (entry := scope.entry(node))):
        return None
    symbol, look = entry.symbol, entry.symbol.look
    if look.marks[:1] != ("grad",) or look.label or symbol.unknown or symbol.arguments != "(":
        return None
    if len(node.arguments) != 1 or (entry.shape, entry.domains[-1]) != ("vector", Name("vector")):
        return None
    function = symbol._replace(look=look._replace(marks=look.marks[1:]))
    sorts = scope.names.sorts
    if sorts.shape(function) != "number" or "random" in (sorts.chance(function), sorts.chance(symbol)):
        return None
    if look.stem in scope.declared or (sorts.chance(function) == "open" and not symbol.below):
        return None
    name = Name(scope.names.name(Entry(function, "number", entry.domains)))
    return replace(node.function, base=name) if isinstance(node.function, Index) else name


def with_gradients(links: Sequence[Link], scope: Scope, always: bool) -> list[Link]:
    """Where nothing is said of `f`, its gradient may stay an unknown function, which proves as much."""
    nodes = (node for link in links if link.formula for node in descendants(link.formula))
    described = {
        part
        for node in nodes
        if isinstance(node, Call)
        and (_is_optimisers(node) or getattr(node.function, "name", "") in OF_FUNCTIONS)
        for part in descendants(node)
    }

    if not (always or described):
        return list(links)

    def visit(node: Node) -> Node:
        function = _function_behind(node, scope)
        name = function.base if isinstance(function, Index) else function
        if function and isinstance(node, Call) and (always or name in described):
            return Call(Name("gradient"), (function, *node.arguments), span=node.span)
        return node

    return [replace(link, formula=rewritten(link.formula, visit)) for link in links]


def taken_for_granted(claim: Formula, scope: Scope) -> Iterator[Formula]:
    yield from _differentiability(claim)
    yield from _duality(claim, scope)
    yield from _laws_of_norms(claim, scope)


def _duality(claim: Formula, scope: Scope) -> Iterator[Formula]:
    """Hölder's inequality, which is what makes `\\|g\\|_*` the dual norm."""
    calls = [node for node in descendants(claim) if isinstance(node, Call)]
    duals = {c.function for c in calls if (entry := scope.entry(c)) and entry.symbol.look.stem == "norm_dual"}
    if len(duals) == 1 and any(c.function == Name("norm") and len(c.arguments) == 1 for c in calls):
        pair = Name("covector"), Name("anyvector")
        bound = Binary("*", call("abs", Call(duals.pop(), pair[:1])), call("norm", pair[1]))
        clauses = tuple(Clause(member.name, Name("vector")) for member in pair)
        yield call("all", Comparison((call("abs", call("dot", *pair)), bound), ("<=",)), clauses=clauses)


def _laws_of_norms(claim: Formula, scope: Scope) -> Iterator[Formula]:
    """A norm that is not known is one all the same. One of order 0 or `p` need not be."""
    sizes = Counter(
        call.function
        for call in set(descendants(claim))
        if isinstance(call, Call) and (entry := scope.entry(call)) and entry.symbol.unknown
        if _A_NORM.fullmatch(entry.symbol.look.stem) and entry.domains == (Name("vector"),)
    )
    first, second, factor = Name("covector"), Name("anyvector"), Name("anynumber")
    for norm in sorted((norm for norm, count in sizes.items() if count > 1), key=str):
        size, part, rest, scaled = (
            call("abs", Call(norm, (vector,)))
            for vector in (first, second, Binary("-", first, second), Binary("*", factor, first))
        )
        pair = Clause(first.name, Name("vector")), Clause(second.name, Name("vector"))
        yield call("all", Comparison((size, Binary("+", part, rest)), ("<=",)), clauses=pair)
        scaling = Comparison((scaled, Binary("*", call("abs", factor), size)), ("=",))
        yield call("all", scaling, clauses=(Clause(factor.name, Name("real")), pair[0]))


def _differentiability(node: Node, clauses: tuple[Clause, ...] = ()) -> Iterator[Formula]:
    """Who writes a gradient says that it exists."""
    if isinstance(node, Call | Moment):
        clauses += node.clauses
    if isinstance(node, Call) and node.function == Name("gradient") and not any(c.drawn for c in clauses):
        exists = Call(Name("differentiable"), node.arguments)
        yield Call(Name("all"), (exists,), clauses) if clauses else exists
    for child in children(node):
        yield from _differentiability(child, clauses)


def with_minimisers(link: Link, is_claimed: bool) -> Link:
    """`x = \\arg\\min f` says that `x` is a minimiser, and as a claim also that no other is."""

    def visit(node: Node) -> Node:
        if isinstance(node, Comparison) and _is_optimisers(node.operands[-1]):
            return Binary("in", *node.operands, span=node.span)
        return node

    if link.formula is None or not any(map(_is_optimisers, descendants(link.formula))):
        return link
    formula = rewritten(link.formula, visit)
    unique = [Guess("condition", "no other point is optimal")] * (is_claimed and formula != link.formula)
    return replace(link, formula=formula, guesses=(*link.guesses, *unique))
