"""What one passage shows at once: letters that are variables, and sorts that the prose states."""

from __future__ import annotations

from derive.language.formulas import Binary, Call, Comparison, Formula, Index, Name, Node, Number
from derive.language.latex.sorts.passage import Passage
from derive.language.latex.sorts.symbols import Look, Shape, Sorts, Symbol
from derive.language.walk import descendants

_SHAPES: dict[str, Shape] = {"vector": "vector", "matrix": "matrix", "event": "truth", "set": "set"}
_SHAPES |= {"integer": "number", "number": "number"}


def _variable_places(node: Node, passage: Passage) -> tuple[Formula, ...]:
    match node:
        case Index(_, places) | Call(Name("norm" | "dot" | "transpose"), places):
            return places
        case Call(_, places) if passage.symbol(node):
            return places
        case Binary("in", member):
            return (member,)
        case Binary("-", Number("1"), Name("pi") as prior):
            return (prior,)
        case Comparison((left, right), ("=" | ":=",)) if any(
            passage.symbol(part) for part in descendants(right)
        ):
            return (left,)
        case Comparison(sides) if Number("0") in sides or Number("1") in sides:
            return sides
    return ()


def note_variables(passage: Passage, sorts: Sorts) -> None:
    """Nobody writes `\\pi \\in (0, 1)` or `\\|e\\|` of the two constants."""
    for node in passage.nodes:
        for place in _variable_places(node, passage):
            if place in (Name("e"), Name("pi")) and isinstance(place, Name):
                sorts.uses |= {("variable", Symbol(Look(place.name))), ("written", Symbol(Look(place.name)))}


def parameters_of(passage: Passage) -> frozenset[Look]:
    """The `f` of `R(f)`. A family whose members are passed, as in `f(x_t)`, is labelled `indexed`."""
    looks = set()
    for node in passage.nodes:
        for argument in node.arguments if isinstance(node, Call) and passage.symbol(node) else ():
            if (symbol := passage.symbol(argument)) and not symbol.arguments:
                looks.add(symbol.look if symbol.is_plain else symbol.look._replace(label="indexed"))
    return frozenset(looks)


def note_stated(passage: Passage, word: str, sorts: Sorts) -> None:
    for formula in passage.formulas:
        if symbol := next(filter(None, map(passage.symbol, descendants(formula))), None):
            if word in _SHAPES:
                sorts.shapes.setdefault(symbol, _SHAPES[word])
            if word in ("random", "constant"):
                sorts.chances.setdefault(symbol, "random" if word == "random" else "constant")
            if word == "integer":
                sorts.uses |= {("whole", symbol), ("said whole", symbol)}
            if word == "function":
                sorts.uses.add(("called", symbol))
