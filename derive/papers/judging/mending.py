"""Finds the one small edit that makes a false link provable."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from derive.checking.domains import domain_of
from derive.language.binding import free_names
from derive.language.elaboration.elaborate import step_statement
from derive.language.formulas import Comparison, Formula, Index, Name, Range
from derive.language.printing import plain
from derive.language.walk import descendants
from derive.models.finder import KnownModels
from derive.papers.judging.attempts import (
    EFFORT_WHEN_LIKELY,
    LONG_LOOK_STEPS,
    LOOK_STEPS,
)
from derive.papers.judging.cases import Case
from derive.papers.judging.edits import Change, changes_of
from derive.papers.judging.premises import conclusion, names_of, restates
from derive.papers.judging.questions import place_in
from derive.papers.judging.sieve import Sieve
from derive.source import InputError
from derive.terms.build import ONE
from derive.terms.term import Term, subterms

_MOST_EDITS, _MOST_LOOKS, _MOST_EDITS_PROVED = 60, 10, 3


class Mending:
    def __init__(self, sieve: Sieve, notions: Mapping[str, Any], is_clear: bool) -> None:
        self.sieve, self.attempts, self.notions, self.is_clear = sieve, sieve.attempts, notions, is_clear
        self._looks = 0
        self._claims: dict[Formula, Term] = {}

    def of(self, case: Case) -> Change | None:
        givens = [given for given in case.version.givens if place_in(given.span) in case.places]
        if _has_a_stranger(case.version.claim, givens):
            return None
        earlier = [given for given in givens if place_in(given.span) in self.sieve.question.claimed]
        # An edit that only brings back an earlier line undoes the step that the author made.
        changes = [
            change
            for change in changes_of(case.version.claim, givens)
            if not any(restates(line, change.formula) for line in earlier)
        ]
        # Models of the premises are few and special, so they let many edits pass.
        alone = case.keeping(range(self.sieve.question.sizes[0]))
        return next(filter(None, (self._among(changes, each) for each in dict.fromkeys([alone, case]))), None)

    def _among(self, changes: Sequence[Change], case: Case) -> Change | None:
        clock, self._looks = self.attempts.clock, 0
        known = clock.glance(partial(KnownModels, case.statement, 4 * LOOK_STEPS, 30), clock.left / 4)
        if known is None:
            return None
        # Without premises, models rule an edit out at once.
        most = _MOST_EDITS * (3 if len(case.places) <= self.sieve.question.sizes[0] else 1)
        likely = (
            (change, edited) for change in changes[:most] if (edited := self._if_likely(case, change, known))
        )
        return next((pair[0] for pair in islice(likely, _MOST_EDITS_PROVED) if self._is_proved(*pair)), None)

    def _is_proved(self, change: Change, edited: Case) -> bool:
        question, attempts = self.sieve.question, self.attempts
        alone = edited.keeping(range(question.sizes[0]))
        if not attempts.is_false(alone.statement, 2 * LOOK_STEPS):
            return bool(attempts.proved(alone, EFFORT_WHEN_LIKELY))
        if change.may_add_slack and not change.restores:
            # From many unproved lines, some edit or other follows.
            edited = edited.keeping(set(edited.places) - {*question.claimed, *question.borrowed})
        elif not change.restores and (change.is_of_a_bound or change.kind == "an exponent"):
            edited = edited.keeping(set(edited.places) - {*question.remote})
        if attempts.is_false(edited.statement):
            return False
        return bool(
            attempts.proved(self.sieve.thinned(edited), EFFORT_WHEN_LIKELY) or attempts.proved(edited)
        )

    def _if_likely(self, case: Case, change: Change, known: KnownModels) -> Case | None:
        is_weak = change.kind == "the direction" or change.may_keep_a_law or change.may_compare_neighbours
        if is_weak and not self.is_clear:
            return None  # what is misread or unread explains these too easily
        edited = self._edited(case, change) if self._may_go_on() else None
        if not edited or known.fails(edited.bare.claim):
            return None
        self._looks += 1
        if not self._mends_a_slip(case, change, known):
            return None
        return None if self.attempts.is_false(edited.statement, LONG_LOOK_STEPS) else edited

    def _may_go_on(self) -> bool:
        return self.attempts.clock.left > 1 and (self.is_clear or self._looks < _MOST_LOOKS)

    def _mends_a_slip(self, case: Case, change: Change, known: KnownModels) -> bool:
        """Many edits make an inequality slack. One that mends it restores a term, or leaves it tight."""

        def fails(formula: Formula) -> bool:
            other = self._edited(case, change._replace(formula=formula))
            return other is not None and (
                known.fails(other.bare.claim) or self.attempts.is_false(other.statement, 2 * LOOK_STEPS)
            )

        if change.kind == "an exponent" and not any(map(fails, change.rescaled())):
            return False
        if self.is_clear or change.restores or not change.is_of_a_bound:
            return True
        with_room, in_part = change.stronger()
        return fails(in_part) and (not change.may_add_slack or fails(with_room))

    def _edited(self, case: Case, change: Change) -> Case | None:
        try:
            if change.formula not in self._claims:
                edited = step_statement(case.version.declarations, (), change.formula, self.notions)
                self._claims[change.formula] = edited.claim
        except InputError:
            return None
        claim = self._claims[change.formula]
        bare = replace(case.bare, claim=claim)
        if not claim.free <= {variable.term for variable in bare.variables}:
            return None
        # Under signs that we supply, the other direction shows no slip.
        conditions = () if change.kind == "the direction" else case.conditions
        if change.is_of_a_bound and not self.is_clear:
            conditions = tuple(filter(_is_a_usual_sign, conditions))
        return replace(case, bare=bare, conditions=tuple(dict.fromkeys([*conditions, *domain_of(bare)])))


def _is_a_usual_sign(condition: Term) -> bool:
    """Under an upper bound that we supply, or a sign of something random, too many inequalities hold."""
    is_an_upper_bound = condition.op == "lt" and condition.args[1] is ONE
    return not is_an_upper_bound and not any(part.op == "ae" for part in subterms(condition))


def _has_a_stranger(link: Formula, givens: Sequence[Formula]) -> bool:
    """A symbol that is written once, and in no premise, leaves an equation false whatever the edit.

    An inequality may drop one, but not on both sides.
    """
    said = conclusion(link)
    if not isinstance(said, Comparison):
        return False
    once = Counter(node.name for node in descendants(link) if isinstance(node, Name))
    known = set(free_names(givens))
    known.update(free_names(i for node in descendants(link) if isinstance(node, Index) for i in node.indices))
    known.update(free_names(node for node in descendants(link) if isinstance(node, Range)))
    sides = [
        any(once[name] == 1 for name in (names_of(side) & names_of(link)) - known) for side in said.operands
    ]
    return any(sides) if said.relations == ("=",) else all(sides)


def in_words(change: Change) -> str:
    if isinstance(change.old, Comparison) and isinstance(change.new, Comparison):
        return f"`{change.new.relations[0]}` in place of `{change.old.relations[0]}`"
    return f"`{plain(change.new)}` in place of `{plain(change.old)}`"
