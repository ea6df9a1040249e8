"""Letters and words that are read as numbers, and may be operators or stand for no one value."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from derive.language.binding import free_names
from derive.language.formulas import Call, Formula, Group, Index, Name, Number
from derive.language.latex.guesses import Guess
from derive.language.latex.sorts.doubts.step import Step, base_of, name_of
from derive.language.latex.sorts.symbols import Entry
from derive.language.latex.typography.vocabulary import LAWS
from derive.language.walk import descendants

_OPERATORS = frozenset("D M P Q T".split())
_OPERANDS = frozenset("f g phi psi xi zeta".split())
_DIFFERENTIALS = frozenset({"d", "Delta", "delta"})
_VARIABLES = frozenset("f g r s t u v w x y z F P W X Y theta phi mu".split())
_GROWTH = frozenset("o omega Omega Theta negl".split())
_DRAWS = {word for word in LAWS if len(word) > 1} - {"Exp", "Rad"} | {"Lap", "Laplace", "Beta", "Gumbel"}
# The text of unknown notation: an order of growth under a macro's name, or dots that do not show their end.
_VAGUE = re.compile(
    r"\\(big|Big|c|tilde|wt|soft)?O(h|rder)?\b.*|.*\\dots|(?P<term>.+?)( \+)? \\dots( \+)? (?P=term)"
)


def _before_a_function(step: Step) -> Iterator[Guess]:
    """`E\\xi^2`, `Pf` and `Df`."""
    for product in step.products:
        left, right = base_of(product[-2]), base_of(product[-1])
        is_a_function = isinstance(right, Name) and step.stem(right) in _OPERANDS
        if (
            (step.stem(left) == "E" and free_names([right]))
            or (step.stem(left) in _OPERATORS and is_a_function)
            or (step.stem(left) == "O" and isinstance(right, Group))
        ):
            yield Guess("condition", f"`{step.stem(left)}` is a number, not an operator")


def _differentials(step: Step) -> Iterator[Guess]:
    """In `d(uv) = u\\,dv + v\\,du` the letter only ever stands before what it may act on."""
    for name in sorted(_DIFFERENTIALS & step.entries.keys()) if step.is_an_equation else ():
        operands = {
            id(left): base_of(right)
            for product in step.products
            for left, right in pairwise(product)
            if left == Name(name)
        }
        acts = all(isinstance(part, Group) or step.stem(part) in _VARIABLES for part in operands.values())
        is_whole = step.sorts.has("whole", step.entries[name].symbol)
        if acts and 1 < len(operands) == step.counts[name] and not is_whole:
            yield Guess("condition", f"`{name}` is a number, not a differential or a difference")


def _of_no_one_value(step: Step) -> Iterator[Guess]:
    """Two of `o_n(1)`, or of `N(0, 1)`, need not be equal."""
    vague = {name for name, entry in step.entries.items() if _may_be_vague(entry)}
    if not vague:
        return
    inner = {
        id(node.function if isinstance(node, Call) else node.base)
        for node in step.nodes
        if isinstance(node, Call | Index)
    }
    values = Counter(
        node
        for node in step.nodes
        if isinstance(node, Name | Call | Index) and id(node) not in inner
        if step.scope.entry(node) and name_of(node) in vague
    )
    averaged = {part for mean in step.means for part in descendants(mean)}
    for value, count in values.items():
        entry = step.entries[name_of(value)]
        if (count > 1 or value in averaged) and _is_vague_at(entry, value):
            yield Guess("condition", f"`{entry.shown or entry.symbol.look.stem}` stands for one fixed number")


def _may_be_vague(entry: Entry) -> bool:
    symbol, stem = entry.symbol, entry.symbol.look.stem
    if symbol.unknown:
        return bool(_VAGUE.fullmatch(symbol.look.label)) and entry.shape != "truth"
    if symbol.arguments:
        return stem in _GROWTH | _DRAWS | {"N"} and symbol.arguments in ("(", "(,")
    return stem == "small" or (stem, symbol.below) == ("chi", 1)


def _is_vague_at(entry: Entry, value: Formula) -> bool:
    stem, arguments = entry.symbol.look.stem, value.arguments if isinstance(value, Call) else ()
    if stem == "N":
        return len(arguments) == 2 and arguments[0] in (Number("0"), Name("mu"))
    return stem not in _GROWTH or set(free_names(arguments)) <= {"n", "N", "T", "log", "sqrt"}


RULES = (_before_a_function, _differentials, _of_no_one_value)
