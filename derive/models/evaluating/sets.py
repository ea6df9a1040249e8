"""Lists the members of sets, or finds a span of reals that holds them all."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from itertools import combinations

from flint import fmpq

from derive.models.evaluating import numbers
from derive.models.evaluating.closed_forms import is_exact
from derive.models.evaluating.metering import METER, Undecided, Undefined
from derive.models.evaluating.model_values import (
    Function,
    Interval,
    Lambda,
    Points,
    Truth,
    Value,
    World,
    conjunction,
)
from derive.models.evaluating.numbers import Number, constant, decided, equal
from derive.terms.build import conjuncts, spine
from derive.terms.sorts import BOOL, REAL, Sort, set_of
from derive.terms.term import Term

Region = Interval | Points
_MAX_FOR_SUBSETS = 6


def universe(sort: Sort, world: World) -> list[Value] | None:
    if sort is BOOL:
        return [False, True]
    size = world.model.size(sort) if sort.is_variable else None
    return None if size is None else list(range(size))


def is_everything(domain: Function) -> bool:
    return isinstance(domain, Lambda) and domain.body.op == "true"


def is_argument(term: Term) -> bool:
    return term.op == "bound" and term.data == 0


def _distinct(points: list[Number]) -> Points:
    kept: list[Number] = []
    for point in points:
        if not any(decided(equal(point, other)) for other in kept):
            kept.append(point)
    return Points(tuple(kept))


def _meet(first: Region, second: Region) -> Region:
    if isinstance(first, Points):
        return first
    if isinstance(second, Points):
        return second
    lows = [end for end in (first.low, second.low) if end is not None]
    highs = [end for end in (first.high, second.high) if end is not None]
    return Interval(
        numbers.maximum(lows[0], lows[-1]) if lows else None,
        numbers.minimum(highs[0], highs[-1]) if highs else None,
        first.whole or second.whole,
    )


def _confines(test: Term, closure: Lambda) -> Region | None:
    """Outside this region the test is defined and false. None if its shape does not tell."""
    if not test.loose & 1:
        return Points(()) if closure.outside(test) is False else Interval()
    match test.op, test.args:
        case "integer", (inner,) if is_argument(inner):
            return Interval(whole=True)
        case "app", (domain, inner) if is_argument(inner) and not domain.loose & 1:
            found = closure.outside(domain)
            return None if isinstance(found, Lambda) else region(found)
        case (("le" | "lt" | "eq"), (left, right)) if is_argument(left) != is_argument(right):
            other = right if is_argument(left) else left
            if other.loose & 1:
                return None
            end = closure.outside(other)
            return (
                Points((end,)) if test.op == "eq" else Interval(end) if other is left else Interval(None, end)
            )
        case "or", options:
            regions = [confined_by(option, closure) for option in options]
            finite = [found for found in regions if isinstance(found, Points)]
            if len(finite) == len(regions):
                return _distinct([point for found in finite for point in found.points])
    return None


def confined_by(formula: Term, closure: Lambda) -> Region:
    """Reads the leading guards only: what follows another test might be undefined beyond them."""
    found: Region = Interval()
    for test in conjuncts(formula):
        try:
            narrower = _confines(test, closure)
        except Undefined:
            break
        if narrower is None:
            break
        found = _meet(found, narrower)
    return found


def region(domain: Function) -> Region:
    """Holds every member of a set of reals. The ends of a span count as part of it."""
    if isinstance(domain, Interval):
        return domain if domain.closed else replace(domain, closed=True)
    if isinstance(domain, Points):
        return domain
    return confined_by(domain.body, domain) if isinstance(domain, Lambda) else Interval()


def relevant(domain: Function, test: Function, universal: bool) -> Region:
    """Where a quantifier needs to look: `all(k > 0 implies ...)` is settled for k below 0."""
    found = region(domain)
    if not isinstance(test, Lambda) or listed(found):
        return found
    if isinstance(domain, Lambda) and domain.body.op != "true":
        return found
    if universal and test.body.op != "implies":
        return found
    return _meet(found, confined_by(test.body.args[0] if universal else test.body, test))


def listed(found: Region) -> bool:
    return isinstance(found, Points) or (found.whole and found.low is not None and found.high is not None)


def points(found: Region) -> list[Number] | None:
    if isinstance(found, Points):
        return list(found.points)
    if not listed(found):
        return None
    integers = found.integers()
    METER.require(4 * (integers.stop - integers.start))
    METER.spend(len(integers))
    return [fmpq(index) for index in integers]


def candidates_in(domain: Function, sort: Sort, world: World) -> list[Value] | None:
    """For what is not a number: the whole sort, or the subsets of a small set of reals."""
    if sort is not set_of(REAL) or not isinstance(domain, Lambda):
        return universe(sort, world)
    inside = next(iter(conjuncts(domain.body)), domain.body)
    if inside.op != "all" or not is_argument(inside.args[0]):
        return None
    whole = None if inside.args[1].loose & 1 else members(domain.outside(inside.args[1]), REAL, world)
    if whole is None or len(whole) > _MAX_FOR_SUBSETS:
        return None
    METER.spend(2 ** len(whole))
    return [Points(chosen) for size in range(len(whole) + 1) for chosen in combinations(whole, size)]


def members(domain: Function, sort: Sort, world: World) -> list[Value] | None:
    """Each member once, or None if the set is not known to be finite."""
    candidates = points(region(domain)) if sort is REAL else candidates_in(domain, sort, world)
    if candidates is None or isinstance(domain, Interval | Points):
        return candidates
    return [candidate for candidate in candidates if decided(domain(candidate))]


def finite_members(domain: Function, sort: Sort, world: World) -> list[Value]:
    found = members(domain, sort, world)
    if found is None:
        raise Undecided
    return found


class _Unchosen(Exception):
    def __init__(self, owner: Choices, key: Value) -> None:
        self.owner, self.key = owner, key


class Choices:
    """Stands for every function that has these values. Asking for another one splits the case."""

    def __init__(self, chosen: tuple[tuple[Value, Value], ...], sort: Sort) -> None:
        self.chosen, self.sort = chosen, sort

    def __call__(self, key: Value) -> Value:
        for known, value in self.chosen:
            if decided(same(known, key, self.sort.args[0])):
                return value
        raise _Unchosen(self, constant(key))


def _coordinate_values(domain: Function, key: Value, sort: Sort, world: World) -> list[Value]:
    """What a member of a set of functions may hold at `key`, as in `{-1, 1}^n`."""
    if (everything := universe(sort.args[1], world)) is not None:
        return everything
    if isinstance(domain, Lambda) and domain.body.op == "all" and sort.args[1] is REAL:
        indices, test = domain.body.args
        if not indices.loose & 1 and test.op == "lam" and decided(domain.outside(indices)(key)):
            found = [_allowed(option, key, domain) for option in _options(test.args[0])]
            return list(_distinct([point for some in found for point in some]).points)
    raise Undecided


def _options(test: Term) -> tuple[Term, ...]:
    return test.args if test.op == "or" else (test,)


def _allowed(test: Term, key: Value, domain: Lambda) -> list[Value]:
    """For `z(i) = c` or `z(i) in S`, under the binders of z and i."""
    if test.op in ("eq", "app"):
        read, other = test.args if test.op == "eq" else test.args[::-1]
        is_read = read.op == "app" and [(arg.op, arg.data) for arg in read.args] == [
            ("bound", 1),
            ("bound", 0),
        ]
        if is_read and not other.loose & 2:
            value = domain.world.evaluate(other, (key, (None, domain.env)))
            return [value] if test.op == "eq" else finite_members(value, REAL, domain.world)
    raise Undecided


def over_functions(
    domain: Function, sort: Sort, world: World, visit: Callable[[Value], Value]
) -> Iterator[Value]:
    """The results of `visit` on all members, which are told apart only as far as it reads them."""
    pending = [Choices((), sort)]
    while pending:
        case = pending.pop()
        try:
            if decided(domain(case)):
                yield visit(case)
        except _Unchosen as open_key:
            if open_key.owner is not case:
                raise
            METER.spend(20 + 4 * len(case.chosen))
            for value in reversed(_coordinate_values(domain, open_key.key, sort, world)):
                pending.append(Choices((*case.chosen, (open_key.key, value)), sort))


def same(left: Value, right: Value, sort: Sort, world: World | None = None) -> Truth:
    if sort is REAL:
        return equal(left, right)
    if sort is BOOL:
        return None if left is None or right is None else left == right
    if isinstance(left, int) and isinstance(right, int):
        return left == right
    if sort.is_function and world and (keys := universe(sort.args[0], world)) is not None:
        return conjunction(same(left(key), right(key), sort.args[1], world) for key in keys)
    raise Undecided


def _telling_indices(choice: Term, family: Lambda) -> tuple[list[Number], Number | None]:
    """Indices that show all values of `ite(j in 1..n, ...)`, and n if the list stops short of it."""
    found, member = confined_by(choice.args[0], family), choice.args[1]
    if isinstance(found, Interval) and listed(found) and isinstance(found.high, numbers.Varying):
        while member.op == "within":
            member = member.args[1]
        head, arguments = spine(member)
        is_member = head.op == "var" and [arg.loose & 1 for arg in arguments] == [1, 0]
        last = family.world.model.settled_from(head) if is_member and is_argument(arguments[0]) else None
        if last is None or not _is_range_test(choice.args[0]):
            raise Undecided
        return points(replace(found, high=fmpq(last))) or [], found.high
    listed_here = points(found)
    if listed_here is None:
        raise Undecided
    return listed_here, None


def _is_range_test(test: Term) -> bool:
    return [part.op for part in conjuncts(test)] == ["integer", "le", "le"]


def _exceptions(family: Function) -> tuple[list[Number], list[Number], Value]:
    """For `j -> ite(j in 1..n, ..., c)` and the like: where it may differ from c, its far ends, and c."""
    if not isinstance(family, Lambda):
        raise Undecided
    indices, ends, rest = list[Number](), list[Number](), family.body
    while rest.loose & 1:
        if rest.op != "ite":
            raise Undecided
        telling, end = _telling_indices(rest, family)
        if end is not None and (rest is not family.body or rest.args[2].loose & 1):
            raise Undecided
        indices, ends, rest = indices + telling, ends + [end] * (end is not None), rest.args[2]
    return indices, ends, family.outside(rest)


def same_family(left: Function, right: Function, alike: Callable[[Value, Value], bool]) -> bool:
    (some, ends, usual), (others, other_ends, other_usual) = _exceptions(left), _exceptions(right)
    if len(ends) != len(other_ends) or not all(map(equal, ends, other_ends)):
        raise Undecided
    indices = {str(index): index for index in some + others} if all(map(is_exact, some + others)) else None
    compared = some + others if indices is None else indices.values()
    return alike(usual, other_usual) and all(alike(left(index), right(index)) for index in compared)


def entries(family: Function) -> list[Value]:
    """All the values that it takes."""
    indices, _, usual = _exceptions(family)
    return [*map(family, indices), usual]


def fingerprint(value: Value, sort: Sort) -> Hashable | None:
    """Two values that both have one are equal exactly if these are."""
    if type(value) in (int, bool, fmpq):
        return str(value)
    if not isinstance(value, Lambda) or sort.args[0] is not REAL:
        return None
    indices, ends, usual = _exceptions(value)
    entries = {fingerprint(index, REAL): fingerprint(value(index), sort.args[1]) for index in indices}
    default = fingerprint(usual, sort.args[1])
    if ends or None in (default, *entries, *entries.values()):
        return None
    return default, frozenset(entry for entry in entries.items() if entry[1] != default)
