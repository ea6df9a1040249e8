"""Which links of a display claim something, and what the others do."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.language.binding import free_names, ungrouped
from derive.language.formulas import Binary, Call, Comparison, Formula, Index, Moment, Name, Number, Unary
from derive.language.latex.context import Link
from derive.papers.text.structure import Region
from derive.papers.text.wording import Mood

GRANTING = ("definition", "hypothesis")

_BUILT_IN = frozenset(
    """
    P sum prod max min sup inf exp log sqrt abs norm dot integral limit diff gradient indicator trace
    det floor ceil sin cos binomial factorial all any
    """.split()
)


def roles_of(links: Sequence[Link], mood: Mood, region: Region, is_new: Callable[[str], bool]) -> list[str]:
    """`claim`, `unread`, or the role of a link that is skipped."""
    kind = region.home.kind
    roles = []
    # The display after "the probability of the event A" may well be a bound on that probability.
    is_an_event = sum(link.role in ("claim", "unread") for link in links) <= 2 and not any(
        link.formula and "P" in free_names([link.formula]) for link in links
    )
    for place, link in enumerate(links):
        opens_chain = not place or links[place - 1].chain != link.chain
        is_an_equation = link.relation == "=" or link.role == "definition"
        defines = opens_chain and is_an_equation and (link.role == "unread" or may_define(link.formula))
        if link.role not in ("claim", "unread"):
            role: str = "hypothesis" if link.role == "condition" else link.role
            role = "reason" if link.relation == "since" else role
        elif mood == "event" and is_an_event:
            role = "event"
        elif mood in ("suppose", "if") or kind == "assumption":
            role = "definition" if kind == "definition" else "hypothesis"
        elif kind in ("definition", "algorithm") and opens_chain and (defines or not _follows(links, place)):
            role = "definition"
        elif defines and (mood in ("define", "let") or region.home.name.startswith("figure")):
            role = "definition"
        elif defines and mood == "claim" and link.formula and _names_its_side(link, is_new):
            role = "definition"
        else:
            role = link.role
        roles.append(role)
    return roles


def _names_its_side(link: Link, is_new: Callable[[str], bool]) -> bool:
    """A new symbol that is set equal to old ones."""
    names = set(free_names([link.formula])) - _BUILT_IN if link.formula else set()
    symbol = defined_symbol(link.formula)
    return is_new(symbol) and not link.guesses and any(not is_new(name) for name in names - {symbol})


def _follows(links: Sequence[Link], place: int) -> bool:
    return any(link.chain == links[place].chain for link in links[place + 1 :])


def defined_symbol(formula: Formula | None) -> str:
    """The name that `x[t + 1] = ...` or `f(x) = ...` would define."""
    while isinstance(formula, Call) and formula.function == Name("all"):
        formula = formula.arguments[0]
    if not isinstance(formula, Comparison) or formula.relations != ("=",):
        return ""
    left = ungrouped(formula.operands[0])
    if isinstance(left, Binary) and left.operator == "^" and isinstance(left.right, Number):
        left = left.left
    while isinstance(left, Index) or (isinstance(left, Call) and not left.clauses):
        left = left.base if isinstance(left, Index) else left.function
    return left.name if isinstance(left, Name) and left.name not in _BUILT_IN else ""


def may_define(formula: Formula | None) -> bool:
    """Whether an equation can give its left side a meaning: only a recurrence writes its symbol twice."""
    while isinstance(formula, Call) and formula.function == Name("all"):
        formula = formula.arguments[0]
    if not isinstance(formula, Comparison) or not (name := defined_symbol(formula)):
        return False
    left, right = formula.operands
    return isinstance(left, Index) or name not in free_names([right])


def is_a_sign(formula: Formula) -> bool:
    """Whether it is linear in its one symbol, so that a sign as a condition would restate it."""
    while isinstance(formula, Call) and formula.function in (Name("all"), Name("almost_surely")):
        formula = formula.arguments[0]
    if not isinstance(formula, Comparison):
        return True
    symbols = [_linear_in(side) for side in formula.operands]
    return None not in symbols and len(set().union(*filter(None, symbols))) == 1


def _linear_in(formula: Formula) -> set[Formula] | None:
    match ungrouped(formula):
        case Number():
            return set()
        case Name() | Index() as symbol:
            return {symbol}
        case Call(function, _, ()) as value if not (
            isinstance(function, Name) and function.name in _BUILT_IN
        ):
            return {value}
        case Moment() as mean:
            return {mean}
        case Unary("-", inner):
            return _linear_in(inner)
        case Binary("+" | "-" | "*" | "/" as operator, left, right):
            first, second = _linear_in(left), _linear_in(right)
            if first is not None and second is not None and (operator in "+-" or not (first and second)):
                return first | second
    return None
