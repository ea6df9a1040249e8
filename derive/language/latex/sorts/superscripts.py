"""What a text shows of the letters in its superscripts: `f^k` may be a power, a member or a label."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.language.formulas import Binary, Comparison, Formula, Index, Name, Node, Number
from derive.language.latex.sorts.passage import Passage
from derive.language.latex.sorts.symbols import SIZES, TIMES, Sorts, Symbol, Use
from derive.language.walk import descendants

_EXPONENTS = TIMES | SIZES | {"p", "q"}
_ONE = Number("1")


def counter_of(exponent: Formula) -> Name | None:
    """The `k` of `k`, `k + 1` and `k - 1`."""
    match exponent:
        case (Name() as letter) | Binary("+" | "-", Name() as letter, Number()):
            return letter
    return None


def _raised(passage: Passage) -> Iterator[tuple[Binary, Symbol, Symbol]]:
    """Each symbol with a letter above it."""
    for node in passage.nodes:
        if isinstance(node, Binary) and node.operator == "^" and (counter := counter_of(node.right)):
            base, letter = passage.symbol(node.left), passage.symbol(counter)
            if base and letter and not base.arguments:
                yield node, base, letter


def _beside_one(node: Node) -> tuple[Formula, ...]:
    match node:
        case Comparison(sides) if _ONE in sides:
            return sides
        case Binary("-", Number("1"), rate):
            return (rate,)
    return ()


def _is_updated(power: Binary, passage: Passage) -> bool:
    """`w_i^{t+1} = w_i^t c_i`, where a power would have `w_i` itself on the right."""
    for node in passage.nodes:
        if isinstance(node, Comparison) and node.relations == ("=",) and node.operands[0] is power:
            parts = list(descendants(node.operands[1]))
            before = replace(power, right=counter_of(power.right) or _ONE)
            return before != power and 0 < parts.count(before) == parts.count(power.left)
    return False


def uses_of_superscripts(passage: Passage) -> set[tuple[Use, Symbol]]:
    uses: set[tuple[Use, Symbol]] = set()
    scripts: set[int] = set()
    for power, _, letter in _raised(passage):
        family = power.left.base if isinstance(power.left, Index) else power.left
        scripts |= {id(power.left), id(family), id(counter_of(power.right))}
        if isinstance(power.right, Binary):
            uses.add(("shifted", letter))
    uses |= {("upper index", letter) for power, _, letter in _raised(passage) if _is_updated(power, passage)}
    scripts |= {id(index) for node in passage.nodes if isinstance(node, Index) for index in node.indices}
    for node in passage.nodes:
        if isinstance(node, Name) and id(node) not in scripts and (symbol := passage.symbol(node)):
            uses.add(("level", symbol))
        uses |= {("rate", rate) for part in _beside_one(node) if (rate := passage.symbol(part))}
    return uses


def note_upper_indices(passages: Sequence[Passage], sorts: Sorts) -> None:
    """A vector has no powers, so the letter above it counts iterates."""
    for passage in passages:
        for _, base, letter in _raised(passage):
            if sorts.shape(base) == "vector":
                sorts.uses.add(("upper index", letter))


def is_a_member(base: Symbol, letter: Symbol, sorts: Sorts) -> bool:
    """`f^k` beside the vector `x^k`, where `f` is no number by itself, and has a subscript or an `f^*`."""
    if not sorts.has("upper index", letter) or sorts.shape(base) != "number":
        return False
    if sorts.has("level", base) and not sorts.has("called", base):
        return False
    if base.below and not sorts.has("rate", base):
        return True
    best = Symbol(base.look._replace(marks=(*base.look.marks, "star")), base.below)
    return sorts.has("written", best)


def may_be_no_power(base: Symbol, letter: Symbol, sorts: Sorts) -> bool:
    """The letter counts iterates, or is never a number. A rate, as in `1 - \\gamma`, has powers anyway."""
    if sorts.has("rate", base):
        return False
    if sorts.has("upper index", letter):
        return True
    is_a_number = sorts.has("level", letter) or sorts.has("shifted", letter) or sorts.has("counted", letter)
    return not is_a_number and letter.look.stem not in _EXPONENTS


def is_likely_no_power(base: Symbol, letter: Symbol, sorts: Sorts) -> bool:
    """Of those that may be none: the letter is a mere label, or the base never stands without one."""
    return not sorts.has("upper index", letter) or not sorts.has("level", base)
