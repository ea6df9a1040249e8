"""From one proof of a link to the answer with the fewest conditions."""

from __future__ import annotations

from dataclasses import replace

from derive.checking.domains import given
from derive.language.reify import show
from derive.papers.judging.attempts import Attempts, Proof
from derive.papers.judging.cases import Case, Cases
from derive.papers.judging.questions import Answer


def answer_from(proof: Proof, full: Case, cases: Cases, attempts: Attempts, effort: float) -> Answer:
    """`full` has all the premises of the proof's level. What the text says comes before what we supply."""
    question = cases.question

    def better(case: Case) -> Proof | None:
        return None if attempts.is_false(case.statement) else attempts.proved(case, effort)

    said = [place for place in full.places if place not in question.borrowed]
    if proof.case.is_narrow:
        general = cases.general(full.level).keeping([*proof.case.places, *range(question.sizes[0])])
        if wider := better(cases.signed(general) if proof.case.signs else general):
            proof, full = wider, cases.general(full.level)
    elif full.is_narrow:
        full = cases.general(full.level)
    if not set(proof.case.places) <= set(said):
        proof = better(replace(full, conditions=proof.case.conditions).keeping(said)) or proof
    stated = full.keeping([*(place for place in said if place not in question.claimed), *proof.case.places])
    case = _without_what_follows(proof.case, stated, attempts)
    if (fewer := _with_needed_signs(case, attempts)) != case and (leaner := attempts.proved(fewer, effort)):
        proof, case = leaner, leaner.case
    reading, report = question.readings[case.level], proof.report
    report.conditions = [
        *(show(term, case.bare.variables) for term in case.conditions),
        *report.conditions,
        *reading.conditions,
        *(reading.narrowing if case.is_narrow else ()),
    ]
    return Answer(report, case.level, case.places)


def _without_what_follows(case: Case, stated: Case, attempts: Attempts) -> Case:
    """A condition that the text settles gives way to the premises that settle it."""
    unsaid, places = list(case.conditions), case.places
    for condition in reversed(case.conditions):
        rest = [other for other in unsaid if other is not condition]
        if (grounds := attempts.grounds(given(stated.bare, rest), condition)) is not None:
            unsaid, places = rest, [*places, *grounds]
    return replace(stated.keeping(places), conditions=tuple(unsaid))


def _with_needed_signs(case: Case, attempts: Attempts) -> Case:
    """A proof may take a sign for its convenience."""
    for sign in case.signs:
        case = case if attempts.is_false(case.without([sign]).statement) else case.without([sign])
    return case
