"""A step, with the lists of its parts that the rules look through."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from derive.language.binding import free_names, ungrouped
from derive.language.formulas import Binary, Call, Comparison, Formula, Moment, Name, Node, Unary
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.sorts.symbols import Entry, Sorts
from derive.language.walk import descendants


class Step:
    def __init__(self, givens: Sequence[Formula], claim: Formula, scope: Scope, sorts: Sorts) -> None:
        self.givens, self.claim, self.scope, self.sorts = givens, claim, scope, sorts
        self.free = free_names([*givens, claim])
        self.entries = {name: entry for name in self.free if (entry := scope.entry(Name(name)))}
        self.claimed = list(descendants(claim))
        self.nodes = [*(node for given in givens for node in descendants(given)), *self.claimed]
        self.counts = Counter(node.name for node in self.nodes if isinstance(node, Name))
        self.calls = [node for node in self.nodes if isinstance(node, Call)]
        self.means = [node for node in self.nodes if isinstance(node, Moment)]
        self.comparisons = [node for node in self.nodes if isinstance(node, Comparison)]
        binaries = [node for node in self.nodes if isinstance(node, Binary)]
        self.powers = [node for node in binaries if node.operator == "^"]
        self.sums = [node for node in binaries if node.operator in ("+", "-")]
        self.products = [factors(node) for node in binaries if node.operator == "*"]
        self.is_an_equation = isinstance(claim, Comparison) and "=" in claim.relations

    def number(self, formula: Formula) -> Entry | None:
        """The undeclared number, or member of a family of numbers, that the formula is."""
        entry = None if isinstance(formula, Call) else self.scope.entry(formula)
        return entry if entry and entry.shape == "number" and not entry.symbol.unknown else None

    def stem(self, formula: Formula) -> str:
        """The letter of such a number."""
        entry = self.number(formula)
        return entry.symbol.look.stem if entry else ""

    def is_surely_a_number(self, entry: Entry) -> bool:
        return self.sorts.sure_shape(entry.symbol) == "number" or self.sorts.has("whole", entry.symbol)

    def is_built_in(self, call: Call) -> bool:
        return not (self.scope.entry(call) or self.scope.declaration(call))


def called(node: Node) -> str:
    return node.function.name if isinstance(node, Call) and isinstance(node.function, Name) else ""


def name_of(formula: Formula) -> str:
    """The first name in it, which for a member of a family is the family's."""
    return next(iter(free_names([formula])), "")


def base_of(formula: Formula) -> Formula:
    return formula.left if isinstance(formula, Binary) and formula.operator == "^" else formula


def factors(formula: Formula) -> list[Formula]:
    match formula:
        case Binary("*", left, right):
            return [*factors(left), *factors(right)]
        case Unary("-", inner):
            return factors(inner)
    return [formula]


def terms(formula: Formula) -> Iterator[Formula]:
    match ungrouped(formula):
        case Binary("+" | "-", left, right):
            yield from (*terms(left), *terms(right))
        case Unary("-", inner):
            yield from terms(inner)
        case term:
            yield term
