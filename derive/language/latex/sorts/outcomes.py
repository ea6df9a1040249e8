"""Means with a subscript, as in `E_S`, are read as the plain `E` unless they are nested or name laws."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

from derive.language.binding import binds, free_names
from derive.language.formulas import Binary, Call, Clause, Comparison, Formula, Index, Moment, Name, Node
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.guesses import Guess
from derive.language.latex.links import Link
from derive.language.latex.sorts.chance import layers_of
from derive.language.latex.sorts.symbols import Entry
from derive.language.walk import descendants, rewritten

_LAWS = frozenset("P Q mu nu pi rho p q".split())  # as a subscript, they choose among several laws
_LEFT_OUT = Guess("doubt", "a hypothesis on another mean was left out")


def with_plain_mean(link: Link, scope: Scope) -> Link:
    formula = link.formula
    draws = _draws(formula, scope) if formula else set()
    laws = [scope.entry(draw.domain) for draw in draws]
    if formula is None or not draws or not _stand_apart(formula, draws, scope):
        return link
    subscripts = sorted(law.shown.removeprefix("the law of ") for law in laws if law and not _chooses(law))
    if len(subscripts) < len(draws) or sum("sim" in each for each in subscripts) > 1:
        return link
    plain = rewritten(formula, lambda node: reduce(partial(_without, scope=scope), draws, node))
    if isinstance(plain, Comparison) and len(set(plain.operands)) == 1:
        return link  # that the subscript changes nothing is all that it claims
    subscript = "` or `".join(subscripts)
    guess = Guess("doubt", f"`{subscript}` may average over less than all that is random")
    guess = _as_plain(subscript) if len(draws) > 1 or _speaks_of_chance(formula, scope) else guess
    return replace(link, formula=plain, guesses=(*link.guesses, guess), subscript=subscript)


def _chooses(law: Entry) -> bool:
    return set(law.symbol.look.label.split()[:1]) <= _LAWS and "sim" not in law.shown


def with_one_law(links: Sequence[Link], scope: Scope) -> list[Link]:
    """The last link is the claim. A hypothesis that lost another subscript than the others says nothing."""
    *givens, claim = links
    subscript = next((link.subscript for link in (claim, *givens) if link.subscript), "")
    if not subscript:
        return list(links)
    if any(link.formula and not link.subscript and _speaks_of_chance(link.formula, scope) for link in links):
        claim = replace(claim, guesses=(*claim.guesses, _as_plain(subscript)))
    givens = [
        Link(link.span, link.role, Name("true", span=link.formula.span), guesses=(_LEFT_OUT,))
        if link.formula and link.subscript not in ("", subscript)
        else link
        for link in givens
    ]
    return [*givens, claim]


def has_a_law(link: Link, scope: Scope) -> bool:
    return link.formula is not None and bool(_draws(link.formula, scope))


def _as_plain(subscript: str) -> Guess:
    return Guess("condition", f"`{subscript}` averages over all that is random")


def _draws(formula: Formula, scope: Scope) -> set[Clause]:
    clauses = (node for node in descendants(formula) if isinstance(node, Clause) and node.drawn)
    return {
        c for c in clauses if (entry := scope.entry(Name(c.name))) and entry.symbol.look.stem == "outcome"
    }


def _stand_apart(formula: Formula, draws: set[Clause], scope: Scope) -> bool:
    """With a bound variable in it, or nested with another `E`, a subscript does not name the one law."""
    nodes = list(descendants(formula))
    around = (node for node in nodes if binds(node) and not draws.isdisjoint(descendants(node)))
    bound = {name for node in around for name in binds(node)}
    plain = (node for node in nodes if isinstance(node, Moment | Call) and _is_plain_mean(node, scope))
    own = [node for node in nodes if isinstance(node, Moment | Call) and not draws.isdisjoint(node.clauses)]
    return (
        {node for node in nodes if isinstance(node, Clause) and node.drawn} == draws
        and bound.isdisjoint(free_names(draw.domain for draw in draws))
        and all(draws.isdisjoint(descendants(mean)) for mean in plain)
        and not any(_is_plain_mean(part, scope) for mean in own for part in descendants(mean))
        and all(len(draws.intersection(descendants(mean))) == 1 for mean in own)
    )


def _is_plain_mean(node: Node, scope: Scope) -> bool:
    if isinstance(node, Call):
        return isinstance(node.function, Name) and scope.averages(node.function.name) and not node.clauses
    return (isinstance(node, Moment) and not node.clauses) or (
        isinstance(node, Binary) and node.operator == "~"
    )


def _speaks_of_chance(formula: Formula, scope: Scope) -> bool:
    layers = layers_of(formula, scope)
    return bool(layers.averaged) or layers.outside.random


def _without(node: Node, draw: Clause, scope: Scope) -> Node:
    """What took the outcome as a hidden argument is a random variable."""
    if isinstance(node, Moment | Call) and draw in node.clauses:
        return replace(node, clauses=())
    outcome = Name(draw.name)
    if not (
        scope.names and isinstance(node, Call) and outcome in node.arguments and (entry := scope.entry(node))
    ):
        return node
    place = len(entry.domains) - len(node.arguments) + node.arguments.index(outcome)
    domains = entry.domains[:place] + entry.domains[place + 1 :]
    name = Name(scope.names.name(replace(entry, domains=domains)), span=node.span)
    member = replace(node.function, base=name) if isinstance(node.function, Index) else name
    arguments = tuple(argument for argument in node.arguments if argument != outcome)
    return replace(node, function=member, arguments=arguments) if arguments else member
