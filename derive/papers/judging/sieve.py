"""Sorts the premises of a link by what they do to its counterexamples, which are cheap to look for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.papers.judging.attempts import (
    EFFORT,
    EFFORT_AT_SIGHT,
    EFFORT_WHEN_LIKELY,
    LONG_LOOK_STEPS,
    LOOK_STEPS,
    Attempts,
)
from derive.papers.judging.cases import Case, Cases

_MOST_DECISIVE, _MOST_LONG_LOOKS = 2, 4
_NEAR = 1  # a premise beyond this level seldom helps, unless it is seen to


class Candidate(NamedTuple):
    case: Case
    effort: float


class Sieve:
    def __init__(self, cases: Cases, attempts: Attempts) -> None:
        self.cases, self.attempts, self.question = cases, attempts, cases.question
        self.fullest: list[Case] = []  # of each level so far
        self.false: list[Case] = []  # of each level, with as many premises as leave it false
        self._decisive = self._long_looks = 0

    def _is_false(self, case: Case) -> bool:
        return self.attempts.is_false(case.statement)

    def _is_false_at_length(self, case: Case) -> bool:
        """Counterexamples may be rare, and a long look for one still costs less than a try at a proof."""
        if self._is_false(case):
            return True
        self._long_looks += 1
        return self._long_looks <= _MOST_LONG_LOOKS and self.attempts.is_false(
            case.statement, LONG_LOOK_STEPS
        )

    def candidates(self) -> Iterator[Candidate]:
        """The cases that may be true. Premises may help or hinder, so the fewest that may do come first."""
        kept = list(range(self.question.fixed))
        alone = self.cases.general(0).keeping(kept)
        if is_likely := not self.attempts.is_false(alone.statement, LONG_LOOK_STEPS if kept else LOOK_STEPS):
            yield Candidate(alone, EFFORT_WHEN_LIKELY)
        for level in range(len(self.question.sizes)):
            if not (full := self.cases.fullest(level)):
                continue
            self.fullest.append(full)
            if self._is_false(full) if level else self._is_false_at_length(full):
                self.false.append(full)
                kept, is_likely = full.places, False
            elif level and not is_likely:
                yield Candidate(full, EFFORT_AT_SIGHT)
                yield from self._sifted(full, kept)
                kept = self.false[-1].places
            elif level <= _NEAR:
                yield Candidate(full, EFFORT if is_likely else EFFORT_WHEN_LIKELY)
                is_likely = True
            else:
                yield Candidate(full, EFFORT_AT_SIGHT)

    def last_resorts(self) -> Iterator[Case]:
        """Rare counterexamples mislead the sifting, and many proofs are short among the right premises."""
        full, question = self.fullest[-1], self.question
        bounds, properties = {*range(question.sizes[0])}, {*question.properties}
        lines = [place for place in question.claimed if place not in properties]
        plain = {*full.places} - {*lines, *question.borrowed}
        for places in (bounds | properties, plain | properties, plain | properties | {*lines[:1]}):
            if places <= bounds:
                continue
            # Among all premises no model may be found, and then no sign is supplied.
            case = self.cases.signed(full.keeping(places))
            if not self._is_false_at_length(case):
                yield case

    def _sifted(self, full: Case, kept: list[int]) -> Iterator[Candidate]:
        blocking: list[int] = []  # no model is found with them, so they may well be what it needs
        for place in [place for place in full.places if place >= self.question.sizes[full.level - 1]]:
            more = full.keeping([*kept, place])
            if self._is_false_at_length(more) if full.level == _NEAR else self._is_false(more):
                kept = [*kept, place]
            elif self._decisive < _MOST_DECISIVE and self.attempts.is_borne_out(more.statement):
                self._decisive += 1
                yield Candidate(self.thinned(more, place), EFFORT_WHEN_LIKELY)
            else:
                blocking.append(place)
        self.false.append(full.keeping(kept))
        if blocking and full.level == _NEAR:
            said = [place for place in full.places if place not in self.question.claimed]
            case = full.keeping([*said, blocking[0]])
            if self.attempts.is_false(case.statement, LONG_LOOK_STEPS):
                self.false[-1] = case
            else:
                yield Candidate(case, EFFORT)

    def thinned(self, case: Case, needed: int | None = None) -> Case:
        """Without each earlier line and each borrowed premise that it is not seen to need."""
        doubtful = {*self.question.claimed, *self.question.borrowed} - {needed}
        for place in reversed([place for place in case.places if place in doubtful]):
            fewer = case.keeping(set(case.places) - {place})
            case = case if self.attempts.is_false(fewer.statement, 2 * LOOK_STEPS) else fewer
        return case
