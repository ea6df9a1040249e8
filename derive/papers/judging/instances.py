"""A fact that is said for all values of some letters, taken at the values that a link writes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from derive.language.binding import binds, free_names
from derive.language.formulas import (
    Binary,
    Call,
    Clause,
    Comparison,
    Formula,
    Index,
    Moment,
    Name,
    Node,
    Number,
    Range,
)
from derive.language.walk import children, descendants, in_form, memory_of
from derive.papers.judging.generality import POINTS, General, indices_in, range_ends
from derive.papers.judging.premises import conclusion, without_brackets
from derive.papers.text.facts import substituted

MAX_INSTANCES, MAX_OF_A_DEFINITION = 3, 5
MAX_MATCHES, MAX_TRIED = 24, 64

# A bound on `P(X >= t)` is of use for `P(X < 2)` too.
_ANY = ((Clause, "name"), (Comparison, "relations"))

Values = dict[str, Formula]
Binders = tuple[Clause, ...]


class Terms:
    """The compound parts of some formulas without brackets, each with the binders round it."""

    def __init__(self) -> None:
        self.by_head: dict[object, dict[tuple[Formula, Binders], None]] = defaultdict(dict)
        self.all: set[Formula] = set()

    def add(self, node: Node, clauses: Binders = ()) -> None:
        if (head := _head(node)) and isinstance(node, Formula):
            self.by_head[head][node, clauses] = None
            self.all.add(node)
        inside = clauses + _own_binders(node)
        for child in children(node):
            self.add(child, inside)


def _own_binders(node: Node) -> Binders:
    """Under `all`, the `0..1` of an integral would mean two integers."""
    if isinstance(node, Call) and node.function == Name("integral"):
        return tuple(map(_over_an_interval, node.clauses))
    return node.clauses if isinstance(node, Call | Moment) else ()


def _over_an_interval(clause: Clause) -> Clause:
    if not isinstance(clause.domain, Range):
        return clause
    return replace(clause, domain=Call(Name("interval"), (clause.domain.low, clause.domain.high)))


class _Match(NamedTuple):
    weight: int
    values: Values
    clauses: Binders


def _head(node: Node) -> object:
    match node:
        case Index(base):
            return base
        case Call(function):
            return "(", function.base if isinstance(function, Index) else function
        case Moment(operator) | Binary("^" as operator):
            return operator
    return None


def instances(general: General, target: Terms, defined: Formula | None) -> list[Formula]:
    """Those that share most terms with the target, or that give a value to a term of it like `defined`.

    One at a bound index is said for all of its range.
    """
    fact = general.formula
    variables = general.variables.intersection(free_names([fact]))
    if not variables:
        return []
    patterns = [defined] if defined else descendants(without_brackets(conclusion(fact)))
    matches = sorted(_matches(dict.fromkeys(patterns), variables, target), key=lambda match: -match.weight)
    if defined:
        choices, most = matches, MAX_OF_A_DEFINITION
    else:
        choices, most = _best_choices(matches[:MAX_MATCHES]), MAX_INSTANCES
    # A bound for all `lambda` that writes `t` too is seldom meant at `lambda = t`, though points do meet.
    counting = indices_in(fact) | range_ends([fact])
    own = {Name(name) for name in set(free_names([fact])) - variables - POINTS - counting}
    found = (
        _instance(fact, each, target) for each in choices if defined or own.isdisjoint(each.values.values())
    )
    return list(islice(dict.fromkeys(filter(None, found)), most))


def _matches(patterns: Collection[Node], variables: frozenset[str], target: Terms) -> Iterator[_Match]:
    for pattern in patterns:
        if (head := _head(pattern)) and not variables.isdisjoint(free_names([pattern])):
            weight = sum(1 for _ in descendants(pattern))
            for term, clauses in target.by_head.get(head, ()):
                values: Values = {}
                if _match(pattern, term, variables, values):
                    bound = _binding(list(values.values()), clauses)
                    yield _Match(weight, {name: values[name] for name in values if name in variables}, bound)


def _best_choices(matches: Sequence[_Match]) -> list[_Match]:
    """The values for all variables under which most of the fact stands in the target."""

    def extended(choice: _Match, start: int) -> Iterator[_Match]:
        fitting = [
            (place, match)
            for place, match in enumerate(matches[start:], start)
            if match.values.keys() - choice.values.keys() and _agree(match.values, choice.values)
        ]
        for place, match in fitting:
            clauses = tuple(dict.fromkeys(choice.clauses + match.clauses))
            yield from extended(_Match(0, choice.values | match.values, clauses), place + 1)
        if not fitting and choice.values:
            weight = sum(each.weight for each in matches if each.values.items() <= choice.values.items())
            yield choice._replace(weight=weight)

    choices = list(islice(extended(_Match(0, {}, ()), 0), MAX_TRIED))
    best = max((choice.weight for choice in choices), default=0)
    return sorted((choice for choice in choices if 3 * choice.weight >= 2 * best), key=lambda c: -c.weight)


def _agree(values: Values, others: Values) -> bool:
    """Two variables seldom stand for the same thing."""
    both = values | others
    return values.items() <= both.items() and len(set(both.values())) == len(both)


def _instance(fact: Formula, choice: _Match, target: Terms) -> Formula | None:
    known, key = memory_of(fact), (*choice.values.items(), choice.clauses)
    if key not in known:
        known[key] = _at(fact, choice)
    instance: Formula | None
    instance, earlier = known[key]
    # A recurrence may start at 0 or at 1, so it is taken a step back only if the link goes there too.
    return None if earlier and target.all.isdisjoint(earlier) else instance


def _at(fact: Formula, choice: _Match) -> tuple[Formula | None, list[Index]]:
    """None if a name would be captured. Then its members whose index was taken a step back."""
    bound = [clause.name for clause in choice.clauses]
    kept = set(free_names([fact])) - choice.values.keys()
    inner = {name for node in descendants(fact) for name in binds(node)}
    if inner.intersection([*free_names(choice.values.values()), *choice.values]) or kept & set(bound):
        return None, []
    if len(set(bound)) < len(bound) or any(clause.drawn for clause in choice.clauses):
        return None, []
    instance: Formula = in_form(substituted(fact, choice.values), _with_steps_added)
    earlier = []
    if any(split(value)[1] < 0 for value in choice.values.values()):
        members = {node for node in descendants(without_brackets(instance)) if isinstance(node, Index)}
        earlier = [member for member in members if any(split(index)[1] < 0 for index in member.indices)]
    return Call(Name("all"), (instance,), choice.clauses) if choice.clauses else instance, earlier


def _binding(values: Sequence[Formula], clauses: Binders) -> Binders:
    """The binders that the values need, with those that they need."""
    needed, kept = set(free_names(values)), []
    for clause in reversed(clauses):
        if clause.name in needed:
            kept.append(clause)
            needed |= set(free_names(children(clause)))
    return tuple(reversed(kept))


def split(formula: Node) -> tuple[Node | None, int]:
    """`t - 1` is `t` and -1."""
    match formula:
        case Number(text) if text.isdigit() and len(text) < 4:
            return None, int(text)
        case Binary("+" | "-" as sign, start, Number(text)) if text.isdigit() and len(text) < 4:
            base, step = split(start)
            return base, step + int(sign + text)
    return formula, 0


def joined(base: Node | None, step: int) -> Formula | None:
    if not isinstance(base, Formula):
        return Number(str(step)) if step >= 0 else None
    return Binary("+" if step > 0 else "-", base, Number(str(abs(step)))) if step else base


def _with_steps_added(node: Node) -> Node:
    is_twice = isinstance(node, Binary) and split(node)[0] not in (node, node.left)
    return (joined(*split(node)) or node) if is_twice else node


def _match(pattern: object, term: object, variables: Collection[str], values: Values) -> bool:
    """`values` also takes the name that the term gives to each variable that the pattern binds."""
    if isinstance(pattern, Name) and (pattern.name in variables or pattern.name in values):
        return isinstance(term, Formula) and values.setdefault(pattern.name, term) == term
    if type(pattern) is not type(term):
        return False
    if isinstance(pattern, tuple) and isinstance(term, tuple):
        pairs = zip(pattern, term, strict=False)
        return len(pattern) == len(term) and all(_match(*pair, variables, values) for pair in pairs)
    if isinstance(pattern, Index) and isinstance(term, Index) and len(pattern.indices) == len(term.indices):
        indices = (_aligned(*pair, variables) for pair in zip(pattern.indices, term.indices, strict=True))
        return pattern.base == term.base and all(_match(*pair, variables, values) for pair in indices)
    if not isinstance(pattern, Node):
        return pattern == term
    clauses = zip(getattr(pattern, "clauses", ()), getattr(term, "clauses", ()), strict=False)
    values |= {own.name: Name(other.name) for own, other in clauses if own.name != other.name}
    fields = (name for name in vars(pattern) if name != "span" and (type(pattern), name) not in _ANY)
    return all(_match(getattr(pattern, name), getattr(term, name), variables, values) for name in fields)


def _aligned(pattern: Formula, index: Formula, variables: Collection[str]) -> tuple[object, object]:
    """`t + 1` is `s` where `t` is `s - 1`."""
    (base, step), (other, own) = split(pattern), split(index)
    if step and isinstance(base, Name) and base.name in variables:
        return base, joined(other, own - step)
    return pattern, index
