"""Short tries at one statement of a link: a look for a counterexample, or a proof."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.checking.domains import given
from derive.checking.engines import Engines
from derive.checking.steps.deciding import conclude
from derive.checking.steps.step_report import StepReport
from derive.checking.workers.process import Clock
from derive.language.latex.context import Version
from derive.models.finder import find_model, is_refutable
from derive.papers.judging.conditions import has_a_model
from derive.prover.finiteness import needs_model
from derive.prover.statements import Attempt, prove_statement
from derive.terms.build import FALSE
from derive.terms.statement import Statement
from derive.terms.term import Term
from derive.walk.renaming import Renaming

# Shares of the effort that a one-off step is given.
EFFORT_ON_THE_SIDE, EFFORT, EFFORT_WHEN_LIKELY, FAIR_EFFORT, FULL_EFFORT = 0.01, 0.02, 0.04, 0.15, 1.0
GLANCE_STEPS, LOOK_STEPS = 4_000, 20_000


@dataclass(frozen=True)
class Case:
    """One statement of the link, from the plainest to the one with most granted."""

    level: int
    version: Version
    bare: Statement
    conditions: tuple[Term, ...] = ()
    is_narrow: bool = False
    has_signs: bool = False
    unused: tuple[int, ...] = ()

    @property
    def statement(self) -> Statement:
        return given(self.bare, self.conditions)


class Attempts:
    def __init__(self, clock: Clock, engines: Engines, models: bool) -> None:
        self.clock, self.engines, self.models = clock, engines, models
        self.is_contradictory = False  # the author's comments, or the display's own conditions
        self._refutable: dict[Statement, bool] = {}

    def is_false(self, statement: Statement, steps: int = LOOK_STEPS) -> bool:
        if statement not in self._refutable:
            found = self.models and self.clock.glance(
                lambda: is_refutable(statement, steps), self.clock.left / 5
            )
            self._refutable[statement] = bool(found)
        return self._refutable[statement]

    def _attempt(
        self, statement: Statement, effort: float, assume_finite: bool = True, may_grant: bool = False
    ) -> Attempt:
        def prove() -> Attempt:
            renaming = Renaming.of(statement)
            library = self.engines.library
            found = prove_statement(renaming(statement), library, assume_finite, effort, may_grant=may_grant)
            attempt: Attempt = renaming.inverse(found)
            attempt.theorem = attempt.theorem and renaming.inverse.theorem(attempt.theorem)
            return attempt

        return self.clock.stage("the prover", prove, 0.5) or Attempt()

    def is_absurd(self, statement: Statement) -> bool:
        return bool(self._attempt(replace(statement, claim=FALSE), EFFORT_ON_THE_SIDE, False).theorem)

    def proved(self, case: Case, effort: float = EFFORT) -> tuple[Case, StepReport] | None:
        statement = case.statement
        attempt = self._attempt(statement, effort, may_grant=True)
        if attempt.granted and (strict := self._attempt(statement, max(effort, FAIR_EFFORT))).theorem:
            attempt = strict
        self.is_contradictory |= attempt.contradictory and not (
            case.level or case.conditions or case.is_narrow
        )
        if not attempt.theorem or attempt.contradictory:
            return None
        whole = given(statement, attempt.assumed)
        has_model = None
        if any(not hypothesis.implicit for hypothesis in whole.hypotheses):
            has_model = bool(self.clock.glance(lambda: find_model(whole, LOOK_STEPS), self.clock.left / 3))
            doubtful = attempt.assumed and needs_model(statement, attempt.assumed)
            if not has_model and (doubtful or self.is_absurd(whole)):
                return None
            if not has_model and case.conditions and has_a_model(case.bare):
                return None  # what we would supply may rule the hypotheses out
        report = replace(conclude(self.engines, statement, attempt), has_model=has_model)
        written = len(attempt.assumed) - len(attempt.granted)
        report.assumed, report.conditions = report.assumed[:written], report.assumed[written:]
        numbered = enumerate(case.conditions, len(case.bare.hypotheses))
        return replace(case, conditions=tuple(c for at, c in numbered if at not in attempt.idle)), report

    def follows(self, statement: Statement, condition: Term) -> bool:
        alone = replace(statement, claim=condition)
        if self.is_false(alone):
            return False
        # Hypotheses can use up a short search, and many conditions need none.
        bare = replace(alone, hypotheses=tuple(each for each in alone.hypotheses if each.implicit))
        return any(
            self._attempt(each, EFFORT_ON_THE_SIDE, False).theorem for each in dict.fromkeys([bare, alone])
        )
