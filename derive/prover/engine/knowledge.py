"""The facts in force at one point of a proof, filed by how the prover uses them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

from derive.kernel.theorem import Theorem
from derive.prover.engine.rules import Rule
from derive.terms.term import Term


@dataclass(frozen=True)
class Outcome:
    """A draw from a law, at which the almost sure facts on that law hold."""

    law: Term
    variable: Term
    earlier: frozenset[Term]  # the variables that were in scope before it


@dataclass(frozen=True)
class Witness:
    variable: Term
    formula: Term  # what is assumed of it
    existence: Theorem


@dataclass(eq=False)
class Knowledge:
    """Filled once, by `Context.know`. After that only its caches change."""

    facts: dict[Term, Theorem] = field(default_factory=dict)  # by their normal form, oldest first
    rules: dict[Term, Rule] = field(default_factory=dict)
    assumed: frozenset[Term] = frozenset()  # the hypotheses that a proof here may leave open
    variables: frozenset[Term] = frozenset()
    fixed: tuple[Term, ...] = ()  # the arbitrary or chosen members of sets, oldest first
    domains: dict[Term, Term] = field(default_factory=dict)  # the set of each index that the search fixed
    outcomes: tuple[Outcome, ...] = ()
    witnesses: tuple[Witness, ...] = ()
    before: dict[Term, Knowledge] = field(default_factory=dict)  # what was known outside each binder
    # Where this only adds a bound variable: that variable, and what was known outside its binder.
    outside: tuple[Term, Knowledge] | None = None
    bad_debts: set[Term] = field(default_factory=set)  # signs that could not be proved here
    puts_in_updates: bool = False  # whether `x(t + 1) = x(t) + ...` is used from left to right
    cache: dict[Hashable, Any] = field(default_factory=dict)

    def copy(self) -> Knowledge:
        facts, rules = dict(self.facts), dict(self.rules)
        return replace(self, facts=facts, rules=rules, outside=None, bad_debts=set(), cache={})
