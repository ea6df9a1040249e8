"""The statements that a link may stand for: with more or fewer premises, narrower sorts, and signs."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from derive.checking.domains import domain_of
from derive.checking.workers.process import Clock
from derive.language.elaboration.elaborate import step_statement
from derive.language.latex.context import Version
from derive.papers.judging.conditions import signs_of
from derive.papers.judging.questions import Question, place_in
from derive.papers.judging.satisfiable import Satisfiable
from derive.source import InputError
from derive.terms.statement import Hypothesis, Statement
from derive.terms.term import Term


@dataclass(frozen=True)
class Case:
    level: int
    version: Version
    bare: Statement
    conditions: tuple[Term, ...] = ()
    is_narrow: bool = False

    @property
    def statement(self) -> Statement:
        """The conditions come first, so that a premise which gives no more is found idle."""
        return replace(self.bare, hypotheses=(*map(Hypothesis, self.conditions), *self.bare.hypotheses))

    @property
    def places(self) -> list[int]:
        """Of its premises."""
        found = (place_in(hypothesis.span) for hypothesis in self.bare.hypotheses)
        return [place for place in dict.fromkeys(found) if place is not None]

    @property
    def signs(self) -> list[Term]:
        """The conditions that it could do without and still have a value."""
        domain = domain_of(self.keeping(()).bare)
        return [condition for condition in self.conditions if condition not in domain]

    def keeping(self, places: Collection[int]) -> Case:
        kept = tuple(each for each in self.bare.hypotheses if place_in(each.span) in (None, *places))
        return replace(self, bare=replace(self.bare, hypotheses=kept))

    def without(self, conditions: Collection[Term]) -> Case:
        return replace(self, conditions=tuple(each for each in self.conditions if each not in conditions))


class Cases:
    def __init__(
        self,
        clock: Clock,
        question: Question,
        notions: Mapping[str, Any],
        is_absurd: Callable[[Statement], bool],
    ) -> None:
        self.clock, self.question, self.notions, self.is_absurd = clock, question, notions, is_absurd
        self.is_whole = True  # no premise had to be left out
        self.without_narrow: set[int] = set()  # the levels whose narrow sorts contradict their premises
        self._has_a_model = Satisfiable()
        self._general: dict[int, Case] = {}

    def general(self, level: int) -> Case:
        if level not in self._general:
            self._general[level] = self._elaborated(level, self.question.readings[level].general)
        return self._general[level]

    def fullest(self, level: int) -> Case | None:
        """With all that could plainly be granted."""
        try:
            case = self.general(level)
        except InputError:
            self.is_whole = False
            return None
        if narrow := self.question.readings[level].narrow:
            with suppress(InputError):
                narrowed = replace(self._elaborated(level, narrow), is_narrow=True)
                plain = narrowed.keeping(range(self.question.sizes[min(level, 1)])).bare
                if self._has_a_model(plain) or not self.is_absurd(plain):
                    case = narrowed
                else:
                    self.without_narrow.add(level)
        return self.signed(case)

    def signed(self, case: Case) -> Case:
        search = partial(signs_of, case.statement, self.question.declared, self._has_a_model)
        signs = self.clock.glance(search, self.clock.left / 4) if self.question.may_have_signs else None
        return replace(case, conditions=tuple(dict.fromkeys([*(signs or ()), *case.conditions])))

    def _elaborated(self, level: int, version: Version) -> Case:
        """A premise that does not fit the sorts is left out, unless the author wrote it for us."""
        try:
            statement = step_statement(*version, self.notions)
        except InputError:
            fitting = []
            for formula in version.givens:
                with suppress(InputError):
                    if place_in(formula.span) not in (None, *range(self.question.fixed)):
                        step_statement(version.declarations, [formula], version.claim, self.notions)
                    fitting.append(formula)
            self.is_whole &= len(fitting) == len(version.givens)
            version = version._replace(givens=tuple(fitting))
            statement = step_statement(*version, self.notions)
        case = Case(level, version, statement)
        return replace(case, conditions=tuple(domain_of(case.keeping(range(self.question.fixed)).bare)))
