"""Finds the one small edit that makes a false link provable."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from derive.checking.domains import domain_of
from derive.language.elaboration.elaborate import step_statement
from derive.language.formulas import Comparison
from derive.language.printing import plain
from derive.models.finder import is_refutable
from derive.papers.judging.attempts import (
    EFFORT,
    EFFORT_WHEN_LIKELY,
    GLANCE_STEPS,
    LOOK_STEPS,
    Attempts,
)
from derive.papers.judging.cases import Case
from derive.papers.judging.edits import Change, changes_of
from derive.source import InputError

_MOST_EDITS, _MOST_EDITS_PROVED = 120, 3


class Mending:
    def __init__(self, attempts: Attempts, notions: Mapping[str, Any], is_clear: bool) -> None:
        self.attempts, self.clock, self.notions, self.is_clear = attempts, attempts.clock, notions, is_clear

    def of(self, case: Case) -> Change | None:
        proofs = 0
        for change in changes_of(case.version.claim)[:_MOST_EDITS]:
            if change.kind == "the direction" and not self.is_clear:
                continue  # a misread symbol turns an inequality too easily
            edited = self._edited(case, change) if self.clock.left > 1 else None
            if not edited or self.attempts.is_false(edited.statement, GLANCE_STEPS):
                continue
            if self.clock.glance(
                partial(is_refutable, edited.statement, 2 * LOOK_STEPS), self.clock.left / 4
            ):
                continue
            if not self._is_needed_in_full(case, change):
                continue
            if self.attempts.proved(edited, EFFORT_WHEN_LIKELY if edited.bare.claim.op == "eq" else EFFORT):
                return change
            if (proofs := proofs + 1) == _MOST_EDITS_PROVED:
                break
        return None

    def _is_needed_in_full(self, case: Case, change: Change) -> bool:
        """Many edits make an inequality slack. If most of one is not enough, it mends a slip."""
        if self.is_clear or not change.nearly:
            return True
        nearly = self._edited(case, change._replace(formula=change.nearly))
        return nearly is not None and self.attempts.is_false(nearly.statement)

    def _edited(self, case: Case, change: Change) -> Case | None:
        try:
            claim = step_statement(case.version.declarations, (), change.formula, self.notions).claim
        except InputError:
            return None
        bare = replace(case.bare, claim=claim)
        if not claim.free <= {variable.term for variable in bare.variables}:
            return None
        # Under signs that we supply, the other direction shows no slip.
        conditions = () if change.kind == "the direction" else case.conditions
        return replace(case, bare=bare, conditions=tuple(dict.fromkeys([*conditions, *domain_of(bare)])))


def in_words(change: Change) -> str:
    if isinstance(change.old, Comparison) and isinstance(change.new, Comparison):
        return f"`{change.new.relations[0]}` in place of `{change.old.relations[0]}`"
    return f"`{plain(change.new)}` in place of `{plain(change.old)}`"
