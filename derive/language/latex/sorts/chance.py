"""Which symbols are random. An open one is random in the general reading, and constant in the narrow."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from derive.language.binding import binds
from derive.language.formulas import Binary, Call, Comparison, Formula, Index, Moment, Name, Node, Range
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.sorts.passage import Passage
from derive.language.latex.sorts.symbols import FUNCTION_LETTERS, Sorts, Symbol
from derive.language.walk import children, descendants

_RANDOM_LETTERS = frozenset("XYZ")
_OFTEN_RANDOM = _RANDOM_LETTERS | set("UVWS") | {"xi"}
# Beside a random capital, these are the constants.
_CONSTANT_LETTERS = frozenset("a b c p q s t lambda mu alpha beta gamma delta eta rho".split())


@dataclass
class Layer:
    """The free symbols that stand directly in a formula, or directly under one `E` or `P` in it."""

    values: list[Symbol] = field(default_factory=list)
    indices: list[Symbol] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    random: bool = False  # something in it is declared random


@dataclass
class Layers:
    outside: Layer = field(default_factory=Layer)
    averaged: list[Layer] = field(default_factory=list)
    conditions: Layer = field(default_factory=Layer)
    conditional: bool = False


def layers_of(formula: Formula, scope: Scope) -> Layers:
    found = Layers()
    pending: list[tuple[Node, Layer, frozenset[str], bool]] = [(formula, found.outside, frozenset(), False)]
    while pending:
        node, layer, bound, indexing = pending.pop()
        bound = bound.union(binds(node))
        match node:
            case Name(name) if name not in bound and (entry := scope.entry(node)):
                (layer.indices if indexing else layer.values).append(entry.symbol)
                layer.names.append(name)
            case Name(name) if name not in bound:
                layer.random |= scope.word(node) in ("random", "event")
            case Moment(_, body, conditions, ()):
                found.averaged.append(Layer())
                found.conditional |= bool(conditions)
                pending.append((body, found.averaged[-1], bound, False))
                pending += [(condition, found.conditions, bound, False) for condition in conditions]
            case Call(Name(name), arguments, clauses) if scope.averages(name) and not any(
                c.drawn for c in clauses
            ):
                for position, argument in enumerate(arguments):
                    subject = position == 0 or name in ("independent", "Cov") or name.endswith("information")
                    found.averaged += [Layer()] * subject
                    pending.append((argument, found.averaged[-1] if subject else layer, bound, False))
            case Binary("~", variable, law):
                found.averaged.append(Layer())
                pending += [(variable, found.averaged[-1], bound, False), (law, layer, bound, False)]
            case Index(base, indices):
                pending += [
                    (base, layer, bound, indexing),
                    *((index, layer, bound, True) for index in indices),
                ]
            case _:
                pending += [
                    (child, layer, bound, indexing or isinstance(node, Range)) for child in children(node)
                ]
    return found


class Evidence(NamedTuple):
    """All that one formula shows of what is random."""

    layers: Layers
    equated: tuple[Symbol, Layers] | None  # the `S` of `S = X + Y`, and its value


def evidence_in(passage: Passage) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(layers_of(each, passage.scope), _equated(each, passage)) for each in passage.formulas
    )


def infer_chances(evidence: Sequence[Evidence], sorts: Sorts) -> None:
    layered = [each.layers for each in evidence]

    def is_random(symbol: Symbol) -> bool:
        """A small letter that is random only elsewhere in the text may well be a constant here."""
        return sorts.chance(symbol) == "random" and (symbol in sorts.chances or symbol.look.is_capital)

    for layers in layered:
        under = (symbol for layer in layers.averaged for symbol in layer.values)
        lettered = (
            s for s in under if s.look.stem in _RANDOM_LETTERS and not s.unknown and s.look.font != "cal"
        )
        conditions = (symbol for symbol in layers.conditions.values if not symbol.arguments)
        for symbol in (*lettered, *conditions):
            sorts.chances.setdefault(symbol, "random")
    undecided: set[Symbol] = set()
    for layers in layered:
        for layer in layers.averaged:
            if not layer.random and not any(sorts.chances.get(s) == "random" for s in layer.values):
                undecided |= _find_the_random(layer, layers, sorts)
    equated = {
        symbol
        for symbol, value in filter(None, (each.equated for each in evidence))
        if value.outside.random or value.conditional or any(map(is_random, value.outside.values))
    }
    for symbol in equated:
        if symbol.look.is_capital:
            sorts.chances.setdefault(symbol, "random")
    undecided |= equated
    for layers in layered:
        for symbol in _constants(layers, lambda s: is_random(s) or s in undecided):
            sorts.chances.setdefault(symbol, "constant")
    for symbol in undecided:
        if not is_random(symbol):
            sorts.chances.setdefault(symbol, "open")


def _find_the_random(layer: Layer, layers: Layers, sorts: Sorts) -> set[Symbol]:
    """Something under `E` is random. Marks it if only one symbol can be, and else gives those that may be."""
    values = {symbol for symbol in layer.values if sorts.shape(symbol) not in ("set", "law")}
    inside = values if layers.conditional else values - set(layers.outside.values)
    fresh = Sorts(shapes=sorts.shapes)
    candidates = {symbol for symbol in inside if fresh.chance(symbol) != "constant"} or inside
    if len(candidates) == 1:
        sorts.chances.setdefault(candidates.pop(), "random")
        return set()
    if any(sorts.chance(symbol) == "random" for symbol in candidates):
        return set()
    if not candidates:  # as in `W - E[W]`
        varying = {symbol for symbol in values if fresh.chance(symbol) != "constant"}
        return {symbol for symbol in varying if symbol.look.is_capital} or varying or values
    return {symbol for symbol in candidates if symbol.look.is_capital} or candidates


def _equated(formula: Formula, passage: Passage) -> tuple[Symbol, Layers] | None:
    if not isinstance(formula, Comparison) or formula.relations[0] not in ("=", ":="):
        return None
    symbol, value = passage.symbol(formula.operands[0]), formula.operands[1]
    inner = filter(None, map(passage.symbol, descendants(value)))
    if not symbol or symbol.arguments or any(map(_is_functional, inner)):
        return None
    return symbol, layers_of(value, passage.scope)


def _is_functional(symbol: Symbol) -> bool:
    """`sd(X)` and `H(X)` may well be constants."""
    return bool(symbol.arguments) and symbol.look.stem not in FUNCTION_LETTERS - {"H"}


def _constants(layers: Layers, may_be_random: Callable[[Symbol], bool]) -> Iterator[Symbol]:
    outside = layers.outside
    if layers.averaged and not (
        layers.conditional or outside.random or any(map(may_be_random, outside.values))
    ):
        under = {symbol for layer in layers.averaged for symbol in layer.values}
        for symbol in (*outside.values, *outside.indices):
            letters = set(symbol.look.label) if symbol.unknown else {symbol.look.stem}
            if not (letters & _OFTEN_RANDOM and (symbol in under or symbol.unknown)):
                yield symbol
    for layer in layers.averaged:
        if layer.random or any(may_be_random(s) and s.look.is_capital for s in layer.values):
            yield from (
                s
                for s in layer.values
                if s.look.stem in _CONSTANT_LETTERS and not s.look.marks and not may_be_random(s)
            )
        yield from (s for s in layer.indices if s.is_plain and s.look.stem in ("s", "t", "r"))
