"""The search: attempts at a goal wait on an agenda, the most promising first, and share one budget.

Each attempt runs within an allowance. One that uses it up goes back on the agenda with a larger one,
and starts again from the subgoals that it had proved and those that had failed.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TypeVar

from derive.kernel.oracles.polynomials import TooLarge
from derive.kernel.theorem import Theorem
from derive.prover.engine.context import Context, OutOfSteps
from derive.terms.term import Term

T = TypeVar("T")

BUDGET = 6_000  # steps for one goal, at effort 1
_LEAST_TURN = 250
_GROWTH, _SETBACK = 3, 20  # for an attempt that ran out: of its allowance, and of its cost


@dataclass(frozen=True)
class Plan:
    """`cost` is lower for what is cheaper or likelier. `leads` gives the plans that a failure suggests."""

    label: str
    cost: float
    allowance: int
    run: Callable[[], Theorem | None]
    leads: Callable[[], Iterable[Plan]] = field(default=tuple)

    def within(self, label: str, cost: float, finish: Callable[[Theorem], Theorem | None]) -> Plan:
        """As a plan for an earlier goal, which `finish` proves from this one."""

        def run() -> Theorem | None:
            theorem = self.run()
            return theorem and finish(theorem)

        def leads() -> Iterable[Plan]:
            return (plan.within(label, cost, finish) for plan in self.leads())

        return Plan(f"{label}, {self.label}", cost + self.cost, self.allowance, run, leads)


def limited(ctx: Context, steps: int, work: Callable[[], T]) -> T | None:
    """None if the steps run out. They count against the allowance in force too."""
    session = ctx.session
    outer, before = session.steps, session.spent
    session.steps = min(steps, outer)
    try:
        return work()
    except (OutOfSteps, TooLarge):
        return None
    finally:
        session.steps = outer - (session.spent - before)


def in_turns(ctx: Context, ways: Iterable[Callable[[], Theorem | None]]) -> Theorem | None:
    """The first proof found. No way takes over half of the steps left until the others have had a turn."""
    session, interrupted = ctx.session, []
    for way in ways:
        share, before = max(session.steps // 2, _LEAST_TURN), session.spent
        if theorem := limited(ctx, share, way) if share < session.steps else way():
            return theorem
        if session.spent - before > share:
            interrupted.append(way)
            ctx.spend(0)
    return next(filter(None, (way() for way in interrupted)), None)


def best_first(ctx: Context, goal: Term, plans: Iterable[Plan], budget: int = BUDGET) -> Theorem | None:
    session, order = ctx.session, count()
    end = session.spent + int(budget * session.effort)
    agenda = sorted((plan.cost, next(order), plan) for plan in plans)
    while agenda and session.spent < end:
        plan = heapq.heappop(agenda)[2]
        if plan.cost > 0 and session.examples:
            session.examples.due = 0
        before, allowance = session.spent, min(plan.allowance, end - session.spent)
        if theorem := limited(ctx, allowance, lambda: ctx.traced(plan.label, goal, plan.run)):  # noqa: B023
            return theorem
        following = limited(ctx, end - session.spent, lambda: list(plan.leads())) or []  # noqa: B023
        if session.spent - before > allowance:
            again = replace(plan, cost=plan.cost + _SETBACK, allowance=_GROWTH * allowance, leads=tuple)
            following.append(again)
        for each in following:
            heapq.heappush(agenda, (each.cost, next(order), each))
    return None
