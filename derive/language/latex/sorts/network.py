"""Unknowns with a few possible values each, and rules that narrow them, if they can be met."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

# Each value is one bit, so that an `int` is a set of values. A rule lists the combinations that it allows.
Rule = frozenset[tuple[int, ...]]
Constraint = tuple[Rule, tuple[int, ...]]  # with the unknowns that it speaks of


@cache
def _supported(rule: Rule, possible: tuple[int, ...]) -> tuple[int, ...]:
    """For each place, the values that have a part in some combination that is still possible."""
    found = [0] * len(possible)
    for row in rule:
        if all(value & values for value, values in zip(row, possible, strict=True)):
            found = [values | value for values, value in zip(found, row, strict=True)]
    return tuple(found)


class Network:
    def __init__(self) -> None:
        self.possible: list[int] = []
        self._watching: list[list[Constraint]] = []

    def unknown(self, values: int) -> int:
        self.possible.append(values)
        self._watching.append([])
        return len(self.possible) - 1

    def require(self, constraints: Iterable[Constraint]) -> bool:
        """Adds all of them, or none if that would leave an unknown without a value."""
        possible, watching = self.possible, self._watching
        pending = list(constraints)
        watchers = [(unknown, each) for each in pending if len(each[1]) > 1 for unknown in each[1]]
        for unknown, constraint in watchers:
            watching[unknown].append(constraint)
        before: dict[int, int] = {}
        while pending:
            rule, unknowns = pending.pop()
            supported = _supported(rule, tuple([possible[unknown] for unknown in unknowns]))
            for unknown, values in zip(unknowns, supported, strict=True):
                if not possible[unknown] & values:
                    for narrowed, earlier in before.items():
                        possible[narrowed] = earlier
                    for watched, _ in watchers:
                        watching[watched].pop()
                    return False
                if possible[unknown] & ~values:
                    before.setdefault(unknown, possible[unknown])
                    possible[unknown] &= values
                    pending += watching[unknown]
        return True
