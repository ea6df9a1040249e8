"""From one proof of a link to the answer with the fewest conditions."""

from __future__ import annotations

from dataclasses import replace

from derive.checking.domains import given
from derive.language.reify import show
from derive.papers.judging.attempts import FAIR_EFFORT, Attempts, Proof
from derive.papers.judging.cases import Case, Cases
from derive.papers.judging.questions import Answer, place_in
from derive.source import InputError
from derive.terms.build import conjuncts
from derive.terms.statement import AMBIENT_LAW, DIMENSION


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
        elif (plain := _with_narrowing_as_conditions(proof.case, general)) and (wider := better(plain)):
            proof, full = wider, cases.general(full.level)
    elif full.is_narrow:
        full = cases.general(full.level)
    if not set(proof.case.places) <= set(said):
        proof = better(replace(full, conditions=proof.case.conditions).keeping(said)) or proof
    stated = full.keeping([*(place for place in said if place not in question.claimed), *proof.case.places])
    case = _without_what_follows(proof.case, stated, attempts)
    if (fewer := _with_needed_signs(case, attempts)) != case and (leaner := attempts.proved(fewer, effort)):
        proof, case = leaner, leaner.case
    if case.conditions and (settled := _with_all_that_is_said(case, cases, attempts, effort)):
        proof, case = settled, settled.case
    reading, report = question.readings[case.level], proof.report
    report.conditions = [
        *(show(term, case.bare.variables) for term in case.conditions),
        *report.conditions,
        *reading.conditions,
        *(reading.narrowing if case.is_narrow else ()),
    ]
    return Answer(report, case.level, case.places)


def _with_narrowing_as_conditions(narrow: Case, general: Case) -> Case | None:
    """Such as `n >= 1`. Then those that the proof does without, or that the text settles, are dropped."""
    said = {each.formula for each in general.bare.hypotheses}
    facts = (each.formula for each in narrow.bare.hypotheses if place_in(each.span) is None)
    conditions = dict.fromkeys(
        [*narrow.conditions, *(part for each in facts if each not in said for part in conjuncts(each))]
    )
    names = {AMBIENT_LAW, DIMENSION, *(variable.term for variable in general.bare.variables)}
    fitting = tuple(each for each in conditions if each.free <= names)
    return replace(general, conditions=fitting) if set(fitting) - set(narrow.conditions) else None


def _with_all_that_is_said(case: Case, cases: Cases, attempts: Attempts, effort: float) -> Proof | None:
    """A proof is found with few premises, and those that give its conditions may come later."""
    question = cases.question
    try:
        last = cases.general(len(question.sizes) - 1)
    except InputError:
        return None
    names = {variable.term for variable in last.bare.variables}
    if case.is_narrow or not all(variable.term in names for variable in case.bare.variables):
        return None
    unsure = {*question.borrowed, *question.claimed}.difference(case.places)
    stated = last.keeping([place for place in last.places if place not in unsure])
    fewer = case
    if last.level > case.level:
        fewer = _without_what_follows(
            replace(last.keeping(case.places), conditions=case.conditions), stated, attempts
        )
    if fewer.signs and question.has_comments:  # the text may give `p <= 1`, where `p < 1` was supplied
        bare = replace(stated, conditions=fewer.conditions).without(fewer.signs)
        if not attempts.is_false(bare.statement) and (proof := attempts.proved(bare, FAIR_EFFORT)):
            return proof
    return attempts.proved(fewer, effort) if fewer.conditions != case.conditions else None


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
