"""Streams of drafts that seem to meet the hypotheses: drawn afresh, or moved towards a failure."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from operator import methodcaller
from random import Random
from typing import TypeVar

from flint import fmpq

from derive.models.calculus.covers import rational_near
from derive.models.effort import METER, Exhausted, Undecided, Undefined
from derive.models.finding.cells import NUMERIC, Cell
from derive.models.finding.drafts import Draft
from derive.models.finding.hints import PLAIN, SMALL, VARIED, WILD, Hints
from derive.models.finding.margins import instances, weakest
from derive.models.finding.repair import Repair, cells_of, fitted
from derive.models.finding.screening import glance
from derive.models.finding.solving import solve
from derive.models.numbers import ONE
from derive.models.values import Env, Value

T = TypeVar("T")
STEPS_PER_DRAFT = 30_000
_OPENING = 5  # drafts in the plainest style
_BEFORE_EDGES = 100  # solving for an edge costs as much as many plain drafts
_SHARES = {PLAIN: 2, SMALL: 3, VARIED: 3, WILD: 2}  # of the steps
_MAX_VALUE_BITS = 2000
_FINEST_STEP = fmpq(1, 2**100)


def attempt(action: Callable[[], T], steps: int = STEPS_PER_DRAFT) -> T | None:
    """None if the action gets stuck or needs more steps."""
    with METER.limited(steps), suppress(Exhausted, Undecided, Undefined, RecursionError):
        return action()
    return None


def used_cells(draft: Draft) -> list[Cell]:
    """Those that the statement depends on."""
    found: dict[Cell, None] = {}
    for formula in (*draft.hints.demands, draft.hints.statement.claim):
        found |= dict.fromkeys(cells_of(draft, methodcaller("holds", formula)))
    return list(found)


def _to_an_edge(draft: Draft) -> bool:
    """Makes a divisor zero, say, or the two sides of a comparison equal."""
    left, right, binders = draft.rng.choice(draft.hints.edges)
    env: Env = None
    for binder in binders:
        options = instances(binder, env, glance(draft))
        if not options:
            return False
        env = draft.rng.choice(options), env
    cells = cells_of(draft, lambda world: [world.evaluate(side, env) for side in (left, right)])
    cells = [cell for cell in cells if cell.kind in NUMERIC]
    cells += [cell for cell in cells if not cell.path and cell.kind == "real"] * len(cells)
    if not cells:
        return False
    cell = draft.rng.choice(cells)
    edge = solve(left, right, env, cell, draft)
    if edge is None or not (values := fitted(cell, edge)):
        return False
    draft.write(cell, draft.rng.choice(values))
    return Repair(draft, kept=[cell]).run()


def fresh_drafts(hints: Hints, rng: Random) -> Iterator[Draft]:
    """Goes on while there are steps left. Styles that turn out costly are drawn less often."""
    spent = dict.fromkeys(_SHARES, 0)
    trial = 0
    while METER.left > 0:
        style = PLAIN if trial < _OPENING else min(spent, key=lambda style: spent[style] / _SHARES[style])
        trial, before = trial + 1, METER.left
        edge_chance = 0.4 if trial > _BEFORE_EDGES or hints.has_events else 0.1
        METER.left -= 30
        draft = Draft(hints, rng, style)
        if attempt(Repair(draft).run):
            yield draft
            if not hints.variables:
                return
            moved = draft.copy()
            if hints.edges and rng.random() < edge_chance and attempt(partial(_to_an_edge, moved)):
                yield moved
        spent[style] += before - METER.left


def changed(draft: Draft, cell: Cell, value: Value) -> Draft | None:
    """The draft with one cell set, and the others mended."""
    moved = draft.copy()
    moved.write(cell, value)
    METER.left -= 25
    return moved if attempt(Repair(moved, kept=[cell]).run) else None


def margin(draft: Draft, steps: int = STEPS_PER_DRAFT) -> float | None:
    """How narrowly the claim holds. Negative if it seems to fail, and zero at a tie."""
    leaf = attempt(lambda: weakest(draft.hints.statement.claim, glance(draft)), steps)
    return None if leaf is None else leaf.margin if leaf.met else min(leaf.margin, -1e-300)


def descend(draft: Draft, best: float, patience: int) -> Iterator[tuple[Draft, bool]]:
    """A pattern search for a smaller margin, which yields ties and, marked True, failures."""
    cells = attempt(partial(used_cells, draft)) or []
    steps: dict[Cell, fmpq] = {}
    idle = 0
    while cells and idle < patience * len(cells) and METER.left > 0:
        idle += 1
        METER.left -= 20
        cell = draft.rng.choice(cells)
        for moved in _moves(draft, cell, steps):
            found = margin(moved, METER.left)
            if found is not None and found <= 0:
                yield moved, found < 0
            elif found is not None and found < best:
                idle = 0 if found < best * 0.99 else idle
                if cell.kind not in ("real", "weight"):
                    cells = attempt(partial(used_cells, moved)) or cells
                draft, best = moved, found
                break


def _moves(draft: Draft, cell: Cell, steps: dict[Cell, fmpq]) -> Iterator[Draft]:
    """The step of a cell doubles if its move is taken, which ends this, and else shrinks."""
    if draft.hints.has_events and draft.hints.edges and draft.rng.random() < 0.25:
        moved = draft.copy()  # a probability changes only by jumps, at the edge of its event
        if attempt(partial(_to_an_edge, moved)):
            yield moved
        return
    values = attempt(partial(_neighbours, draft, cell, steps)) or []
    before = steps.get(cell)
    for value in values:
        if before is not None:
            steps[cell] = (value - rational_near(draft.cells[cell])) * 2
        if changed_draft := changed(draft, cell, value):
            yield changed_draft
    if before is not None:
        steps[cell] = before / 4


def _neighbours(draft: Draft, cell: Cell, steps: dict[Cell, fmpq]) -> list[Value]:
    if cell.kind not in NUMERIC:
        return [draft.draw(cell)]
    value = rational_near(draft.cells[cell])
    size = fmpq(2) ** (abs(value.p).bit_length() - value.q.bit_length()) if value else ONE
    if cell not in steps or abs(steps[cell]) < size * _FINEST_STEP:
        steps[cell] = size / 2
    moves = [value + steps[cell], value - steps[cell]]
    if cell.kind == "int":
        moves = [fmpq(move.ceil() if move > value else move.floor()) for move in moves]
    return [move for move in moves if move.height_bits() < _MAX_VALUE_BITS and fitted(cell, move)]
