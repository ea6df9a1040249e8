"""Comments are written for a whole proof, and most of them only hinder the search at any one link."""

from __future__ import annotations

from collections.abc import Iterator

from derive.papers.judging.attempts import LONG_LOOK_STEPS, Attempts
from derive.papers.judging.cases import Case, Cases
from derive.papers.judging.questions import place_in
from derive.prover.engine.shapes import symbols

_MOST_LINES = 3


def with_fewer_comments(full: Case, cases: Cases, attempts: Attempts) -> Iterator[Case]:
    """Those on numbers alone, then with one earlier line, and then with what is said of its functions."""
    question, claim = cases.question, full.bare.claim
    about = {place_in(each.span): symbols(each.formula) for each in full.bare.hypotheses}
    heavy = {place for place in range(question.fixed) if about.get(place)}
    plain = set(range(question.sizes[0])) - heavy
    own = {place for place in heavy if about[place] <= symbols(claim)}
    lines = [place for place in question.claimed if place not in question.borrowed][:_MOST_LINES]
    near = set(range(question.sizes[:2][-1])) - {*heavy, *question.claimed, *question.borrowed}
    properties = {place for place in heavy if len(about[place]) == 1}
    choices = [plain, plain | own, *(plain | {line} for line in lines), plain | {*lines}, near | properties]
    choices += [plain | properties | {line} for line in lines[:1]]
    for places in dict.fromkeys(map(frozenset, choices)) if heavy else ():
        # Signs hinder too, and the author has given most of those that matter.
        unsigned = full.keeping(places).without(full.signs)
        for case in (unsigned, cases.signed(unsigned)):
            if not attempts.is_false(case.statement, LONG_LOOK_STEPS):
                yield case
                break
