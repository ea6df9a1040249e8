"""Words that take back part of what a supposed formula seems to say."""

from __future__ import annotations

import re

from derive.papers.tex.page import Maths
from derive.papers.text.structure import FIRST_FORMULA, Sentence
from derive.papers.text.structure import FORMULA as F
from derive.papers.text.symbols import letters_of, states_a_relation, subjects_of

_MORE = rf"({F},? (and |or )?)*"
# What follows these is an example, an exception, or the case in which a bound is tight.
_NOT_SUPPOSED_AFTER = re.compile(
    r"(?:[,(] ?(e\.g\.|for (example|instance)|such as|possibly|perhaps|typically|usually),? "
    r"|\b(approximately|roughly|initially),? "
    r"|(\b(except|tight|sharp|strict)|(^\W*|\b(with|and|but|where) )equality)"
    r"( [a-z]+){0,4}? (if|iff|when\w*|for|at|case)( that| and only if)? )"
    rf"{_MORE}$",
    re.IGNORECASE,
)
_NOT_SUPPOSED_BEFORE = re.compile(
    r",? \(?(in (distribution|law|probability|expectation)|modulo|mod|up to|approximately|asymptotically"
    r"|eventually|initially|on average|for (at least|at most|exactly|infinitely|most|many|half)"
    r"|for (all |any |every |each )?(even|odd|prime|(sufficiently )?(large|small)))\b"
    rf"|,? for (all|any|every|each) {F} (near|close|(large|small) enough|sufficiently|in an? neighbou?rhood)"
)
_ON_A_PART = re.compile(r" (on the (positive|negative|unit|boundary|interior|support)( [a-z]+)?|near \w+)")
_PICKING = re.compile(rf"\b(such that|s\.t\.|with|satisf\w+|for which|so that) {_MORE}$")
_CONTRAST = re.compile(r"\b(whereas|while|otherwise|in the other case|else)\b")


def _around(sentence: Sentence, maths: Maths) -> tuple[str, str]:
    before, _, after = sentence.text.partition(chr(FIRST_FORMULA + sentence.formulas.index(maths)))
    return before, after


def is_taken_back(sentence: Sentence, maths: Maths) -> bool:
    """ "With equality if $a = b$" and "$X = Y$ in distribution" do not suppose the equation."""
    before, after = _around(sentence, maths)
    return states_a_relation(maths.tokens) and bool(
        _NOT_SUPPOSED_AFTER.search(before[-80:]) or _NOT_SUPPOSED_BEFORE.match(after)
    )


def proviso_of(sentence: Sentence, maths: Maths) -> str:
    found = _ON_A_PART.match(_around(sentence, maths)[1])
    return f"what is said {found[1]} holds everywhere" if found else ""


def picked_letters(sentence: Sentence, maths: Maths) -> frozenset[str]:
    """ "Fix $k$ with $a_k = 0$" speaks of one $k$."""
    before = _around(sentence, maths)[0]
    found = _PICKING.search(before)
    chosen = re.findall(rf"(?:(?i:let|fix|choose|pick|take|consider)(?: [a-z]+){{0,3}}) ({F})", before)
    if not (found and chosen):
        return frozenset()
    tokens = sentence.formula(chosen[-1]).tokens
    return frozenset(subject.lstrip("\\") for subject in subjects_of(tokens)) & letters_of(tokens)


def of_other_cases(sentence: Sentence, display: Maths, supposed: list[Maths]) -> list[Maths]:
    """Those that belong to another display, in "If A then X, and if B then Y" or "X if A, and Y if B"."""
    formulas = sentence.formulas
    displays = [place for place, maths in enumerate(formulas) if maths.is_display]
    if len(displays) < 2 or not supposed:
        return []
    gaps = {maths: sum(place < formulas.index(maths) for place in displays) for maths in supposed}
    own = displays.index(formulas.index(display)) + (min(gaps.values()) > 0)
    subjects = [subjects_of(maths.tokens) for maths in supposed if gaps[maths] == own]
    before = _around(sentence, display)[0]
    is_contrasted = bool(own) and bool(
        _CONTRAST.search(before.rpartition(chr(FIRST_FORMULA + displays[0]))[2])
    )
    return [
        maths
        for maths in supposed
        if gaps[maths] != own
        if any(subjects_of(maths.tokens) & each for each in subjects)
        or (is_contrasted and gaps[maths] < own and not subjects)
    ]
