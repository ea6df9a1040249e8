"""The formulas that differ from a link by one slip: a sign, a constant, an exponent, an index, a bracket."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

from derive.language.binding import ungrouped
from derive.language.formulas import (
    Binary,
    Call,
    Clause,
    Comparison,
    Formula,
    Group,
    Index,
    Moment,
    Name,
    Node,
    Number,
    Range,
    Unary,
)
from derive.language.walk import descendants, rewritten

Rebuild = Callable[[Node], Node]

_ONE, _TWO = Number("1"), Number("2")
_OF_A_TERM = frozenset(map(Name, "exp log sqrt sum prod integral".split()))
_OF_EITHER_SIGN = frozenset(map(Name, ("abs", "norm", "dot")))
_OPPOSITE = {"+": "-", "-": "+", "<": ">", ">": "<", "<=": ">=", ">=": "<="}


class Change(NamedTuple):
    kind: str
    old: Formula
    new: Formula
    formula: Formula  # the whole link, changed
    link: Formula
    restores: bool  # it makes a term that the link or a premise has elsewhere
    may_add_slack: bool  # false inside a norm, say, where it moves the side both ways

    @property
    def is_of_a_bound(self) -> bool:
        relations = _comparison(self.link).relations
        return self.kind != "the direction" and len(relations) == 1 and relations[0] in _OPPOSITE

    @property
    def is_on_the_left(self) -> bool:
        return _comparison(self.link).operands[:1] != _comparison(self.formula).operands[:1]

    @property
    def may_keep_a_law(self) -> bool:
        """Under a mean, a symmetric variable may be negated, and one draw may stand for another."""
        is_negated = isinstance(self.old, Unary) or isinstance(self.new, Unary)
        if not (is_negated or (isinstance(self.old, Name) and isinstance(self.new, Name))):
            return False
        return any(old != new for old, new in zip(_means(self.link), _means(self.formula), strict=False))

    @property
    def may_compare_neighbours(self) -> bool:
        """As `f(x[t + 1]) <= f(x[t])` does. A slip leaves a lone member, on the side where a step is made."""
        if not self.is_of_a_bound or self.kind != "an index":
            return False
        gone = set(descendants(self.link)) - set(descendants(self.formula))
        members = sum(isinstance(node, Index) for node in descendants(_comparison(self.link).operands[0]))
        is_a_recurrence = members == 1 and self.new in descendants(_comparison(self.link).operands[0])
        return (
            self.is_on_the_left
            or is_a_recurrence
            or not any(isinstance(node, Index | Range) for node in gone)
        )

    def stronger(self) -> list[Formula]:
        """The changed inequality with room to spare, and with only most of the change."""
        old, new = _comparison(self.link), _comparison(self.formula)
        low, high = new.operands if new.relations[0][0] == "<" else new.operands[::-1]
        room = Binary("/", Binary("+", *(Call(Name("abs"), (side,)) for side in (low, high))), Number("10"))
        versions = (
            Comparison((Binary("+", low, room), high), ("<",)),
            replace(new, operands=tuple(map(_most_of, old.operands, new.operands))),
        )
        return [_with(self.formula, new, version) for version in versions]

    def rescaled(self) -> list[Formula]:
        """With the new term gone, and with it ten times as large. If both hold, only its sign matters."""
        return [
            _with(self.formula, self.new, Binary("*", Number(factor), self.new)) for factor in ("0", "10")
        ]


def changes_of(link: Formula, givens: Sequence[Formula] = ()) -> list[Change]:
    """The likeliest first: a step is made on the right, and a slip makes a term that stands nowhere else."""
    found: dict[Formula, Change] = {}
    known = {node for given in givens for node in descendants(given)}
    stock, written = _Stock.of([link, *givens[:4]]), Counter(descendants(link))
    sizes = (node for node in written if isinstance(node, Call) and node.function in _OF_EITHER_SIGN)
    inner = {part for node in sizes for part in descendants(node)}
    for source in (stock._replace(numbers=frozenset(), indices={}), stock):
        for kind, old, new, rebuild in _changes(link, None, source):
            whole = cast(Formula, rebuild(new))
            if whole != link and whole not in found and not _is_trivial(whole):
                made = (Counter(descendants(whole)) - written).keys() & (written.keys() | known)
                restores = any(len([*descendants(node)]) > 2 for node in made)
                # Some number or other makes nearly any inequality true.
                if restores or source is not stock or stock.is_an_equation:
                    is_mixed = (kind == "a sign" and old in inner) or kind == "an exponent"
                    found[whole] = Change(kind, old, new, whole, link, restores, not is_mixed)

    def rank(change: Change) -> tuple[bool, bool, bool, bool, int]:
        new_terms = len(set(descendants(change.formula)) - known)
        is_slack = change.is_of_a_bound and change.may_add_slack
        # Nearly any part can be squared, and on small models that often changes nothing.
        is_squared = change.new == Binary("^", change.old, _TWO) and not _is_often_squared(change.old)
        return not change.restores, change.is_on_the_left, is_squared, is_slack, new_terms

    return sorted(reversed(found.values()), key=rank)


class _Stock(NamedTuple):
    """What else the link and its premises write, which may have been meant."""

    numbers: frozenset[int]
    indices: Mapping[Formula, Sequence[Formula]]  # by what they stand on
    is_an_equation: bool  # the link

    @classmethod
    def of(cls, formulas: Sequence[Formula]) -> _Stock:
        nodes = [node for formula in formulas for node in descendants(formula)]
        indices: dict[Formula, list[Formula]] = defaultdict(list)
        for node in nodes:
            if isinstance(node, Index):
                indices[node.base] += [index for index in node.indices if not isinstance(index, Number)]
        return cls(
            frozenset(filter(None, map(_value, nodes))), indices, _comparison(formulas[0]).relations == ("=",)
        )


def _value(node: Node) -> int:
    return int(node.text) if isinstance(node, Number) and node.text.isdigit() and len(node.text) < 9 else 0


def _most_of(old: Formula, new: Formula) -> Formula:
    return Binary("/", Binary("+", old, Binary("*", Number("4"), new)), Number("5"))


def _comparison(formula: Formula) -> Comparison:
    """The relation that a link claims, under its quantifiers and conditions."""
    match ungrouped(formula):
        case Call(Name("all"), (body,)) | Binary("implies", _, body):
            return _comparison(body)
        case Comparison() as found:
            return found
    return Comparison((), ())


def _means(formula: Formula) -> list[Node]:
    return [
        node
        for node in descendants(formula)
        if isinstance(node, Moment) or (isinstance(node, Call) and node.function == Name("P"))
    ]


def _with(formula: Formula, old: Formula, new: Formula) -> Formula:
    return cast(Formula, rewritten(formula, lambda node: new if node == old else node))


def _is_trivial(formula: Formula) -> bool:
    """Whether both sides are the same text, as `P^1` and `P` are. That is no sign of a slip."""
    return len({rewritten(side, _without_ones) for side in _comparison(formula).operands}) <= 1


def _without_ones(node: Node) -> Node:
    match node:
        case Group(inner) | Binary("^" | "*" | "/", inner, Number("1")) | Binary("*", Number("1"), inner):
            return inner
    return node


def _changes(
    node: Node, parent: Node | None, stock: _Stock
) -> Iterator[tuple[str, Formula, Formula, Rebuild]]:
    """Each with the function that puts something in its place. Conditions are left as they are."""
    if isinstance(node, Formula):
        for kind, new in _at(node, parent, stock):
            yield kind, node, new, lambda part: part
    for name, part in vars(node).items():
        is_a_condition = name == "left" and isinstance(node, Binary) and node.operator == "implies"
        is_a_condition |= name == "clauses" and isinstance(node, Call) and node.function == Name("all")
        if (
            name in ("function", "condition")
            or is_a_condition
            or (name == "base" and isinstance(node, Index))
        ):
            continue
        for place, member in enumerate(part if isinstance(part, tuple) else (part,)):
            for kind, old, new, inner in _changes(member, node, stock) if isinstance(member, Node) else ():
                yield kind, old, new, partial(_with_part, node, name, place, inner)


def _with_part(node: Node, name: str, place: int, inner: Rebuild, new: Node) -> Node:
    part = getattr(node, name)
    value: Any = (*part[:place], inner(new), *part[place + 1 :]) if isinstance(part, tuple) else inner(new)
    return replace(node, **{name: value})


def _at(node: Formula, parent: Node | None, stock: _Stock) -> Iterator[tuple[str, Formula]]:
    if isinstance(parent, Index | Range):
        if node != Name("oo") and not isinstance(node, Range):
            others = stock.indices.get(parent.base, ()) if isinstance(parent, Index) else ()
            others = [each for each in others if isinstance(each, Name) == isinstance(node, Name)]
            yield from (("an index", new) for new in (_shifted(node, 1), _shifted(node, -1), *others))
        return
    is_an_exponent = isinstance(parent, Binary) and parent.operator == "^" and parent.right is node
    match node:
        case Comparison(operands, (relation,)) if relation in _OPPOSITE and parent is None:
            yield "the direction", Comparison(operands, (_OPPOSITE[relation],))
        case Binary("+" | "-" as operator, left, right):
            yield "a sign", Binary(_OPPOSITE[operator], left, right)
        case Unary("-", operand):
            yield "a sign", operand
        case Number() if value := _value(node):
            near = (value - 1, value + 1, 2 * value, value // 2 if value % 2 == 0 else 0)
            for other in filter(
                None, dict.fromkeys([*near, *(() if is_an_exponent else sorted(stock.numbers))])
            ):
                yield "an exponent" if is_an_exponent else "a constant", Number(str(other))
        case Binary("^", base, Number()) | Call(Name("sqrt"), (base,)):
            yield "an exponent", base
        case Binary("*", Number(), kept) | Binary("*" | "/", kept, Number()):
            yield "a constant", kept
    yield from _brackets(node)
    # Scaling a whole side makes nearly any inequality true, unless the link has that number.
    is_a_bound = isinstance(parent, Comparison) and parent.relations != ("=",)
    if _is_a_term(node, parent):
        for factor in sorted(stock.numbers - {1} if is_a_bound else stock.numbers - {1} | {2})[:3]:
            yield "a constant", Binary("*", Number(str(factor)), node)
            yield "a constant", Binary("/", node, Number(str(factor)))
        is_an_exponent |= isinstance(parent, Call) and parent.function == Name("exp")
        follows_a_sign = isinstance(parent, Binary) and parent.operator in "+-" and parent.right is node
        if is_an_exponent or (stock.is_an_equation and not follows_a_sign):
            yield "a sign", Unary("-", node)
    is_a_base = isinstance(parent, Binary) and parent.operator == "^" and parent.left is node
    if not is_a_base and not isinstance(parent, Group | Clause) and _may_be_squared(node):
        yield "an exponent", Binary("^", node, _TWO)


def _brackets(node: Formula) -> Iterator[tuple[str, Formula]]:
    match node:
        case Binary("*" | "-" as outer, left, Group(Binary("+" | "-" as inner, first, second))):
            yield "a bracket", Binary(inner, Binary(outer, left, first), second)
        case Binary("+" | "-" as inner, Binary("*" | "-" as outer, left, first), second):
            yield "a bracket", Binary(outer, left, Group(Binary(inner, first, second)))


def _is_a_term(node: Formula, parent: Node | None) -> bool:
    if isinstance(node, Number | Comparison | Unary | Group) or (
        isinstance(node, Binary) and node.operator not in "*/^"
    ):
        return False
    if isinstance(parent, Call):
        return parent.function in _OF_A_TERM
    if isinstance(parent, Binary) and parent.operator == "^":
        return parent.right is node
    is_in_a_sum = isinstance(parent, Binary) and parent.operator in "+-"
    return is_in_a_sum or isinstance(parent, Comparison | Unary | Moment)


def _may_be_squared(node: Formula) -> bool:
    return isinstance(node, Name | Index | Group | Moment) or (isinstance(node, Call) and not node.clauses)


def _is_often_squared(node: Formula) -> bool:
    return isinstance(node, Name) or (isinstance(node, Call) and node.function in (Name("abs"), Name("norm")))


def _shifted(index: Formula, step: int) -> Formula:
    match index:
        case Number(text) if text.isdigit() and int(text) + step >= 0:
            return Number(str(int(text) + step))
        case Binary("+" | "-" as sign, start, Number(text)) if text.isdigit():
            offset = int(sign + text) + step
            return Binary("+" if offset > 0 else "-", start, Number(str(abs(offset)))) if offset else start
    return Binary("+" if step > 0 else "-", index, _ONE)
