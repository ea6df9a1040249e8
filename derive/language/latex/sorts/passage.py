"""The first reading of some formulas, in which every undeclared name is a number."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive.language.binding import ungrouped
from derive.language.formulas import Binary, Call, Formula, Moment, Name, Node, Unary
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.sorts.symbols import Symbol


@dataclass(frozen=True)
class Passage:
    scope: Scope
    formulas: tuple[Formula, ...]
    nodes: tuple[Node, ...]

    def symbol(self, node: Node) -> Symbol | None:
        entry = self.scope.entry(node) if isinstance(node, Formula) else None
        return entry.symbol if entry else None


def factors_of(formula: Formula) -> list[Formula]:
    """Without signs and divisors."""
    match formula:
        case Binary("*", left, right):
            return [*factors_of(left), *factors_of(right)]
        case Binary("/", left) | Unary("-", left):
            return factors_of(left)
    return [formula]


def terms_of(formula: Formula) -> Iterator[Formula]:
    match ungrouped(formula):
        case Binary("+" | "-", left, right):
            yield from terms_of(left)
            yield from terms_of(right)
        case Call(Name("sum" | "integral"), (body,)) | Moment(body=body):
            yield from terms_of(body)
        case term:
            yield term
