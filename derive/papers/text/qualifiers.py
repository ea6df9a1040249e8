"""Words that take back part of what a supposed formula seems to say."""

from __future__ import annotations

import re

from derive.papers.tex.page import Maths
from derive.papers.text.structure import FIRST_FORMULA, REFERENCE, Sentence
from derive.papers.text.structure import FORMULA as F
from derive.papers.text.symbols import gives_a_value, letters_of, spelling, states_a_relation, subjects_of

_MORE = rf"({F},? (and |or )?)*"
# What follows these is an example, an exception, or the case in which a bound is tight.
_NOT_SUPPOSED_AFTER = re.compile(
    r"(?:[,(] ?(e\.g\.|for (example|instance)|such as|possibly|perhaps|typically|usually),? "
    r"|(?<!\w)(approximately|roughly|initially|subject to|as soon as|\(the case"
    r"|(instead of|rather than|no longer) \w+( that)?|resp\.|respectively|the cases),? "
    r"|(\b(except|tight|sharp|strict)|(^\W*|\b(with|and|but|where) )equality)"
    r"( [a-z]+){0,4}? (if|iff|when\w*|for|at|case)( that| and only if)? )"
    rf"{_MORE}$",
    re.IGNORECASE,
)
_NOT_SUPPOSED_BEFORE = re.compile(
    r",? \(?(in (distribution|law|probability|expectation)|modulo|mod|up to|approximately|asymptotically"
    r"|resp\w*|eventually|initially|on average|for (at least|at most|exactly|infinitely|most|many|half)"
    r"|for (all |any |every |each )?(even|odd|prime|(sufficiently )?(large|small)))\b"
    rf"|,? for (all|any|every|each) {F} (near|close|(large|small) enough|sufficiently|in an? neighbou?rhood)"
)
_IN_PRACTICE = re.compile(r"\bin (practice|(our|the|all) (experiment|simulation|implementation)s?)\b", re.I)
_ON_A_PART = re.compile(r" (on the (positive|negative|unit|boundary|interior|support)( [a-z]+)?|near \w+)")
# "Let $p$ be the chance that $X > 1$" supposes nothing of $X$.
_DESCRIBING = re.compile(
    rf"(?P<subject>{F}) (be|denotes?) the (?!.*\b(where|and|for|with respect)\b)"
    rf"[a-z -]*( {F} )?\b(that|of|with|which|hypothesis|outcome|event) $"
)
# A preposition or an adverb straight after a relation may say where, when or in what sense it holds.
_ADVERBIAL = re.compile(
    rf" (on(?! the other)|in(?! (addition|which|order|what|{REFERENCE}))|to (?:\w+ order|within)|up"
    r"|during|until|after|before|near|outside|inside|within|along|except|most"
    r"|with (?:\w+ )?probability(?! (1|one)\b)"
    r"|(?!respective|arbitrari|simultaneous|uniform|identical|independent|similar)[a-z]{4,}ly)\b"
)
_TRIED = re.compile(r"\b(verif|check|test|evaluat|attain|holds|true)\w*( [a-z]+){0,2} (for|at|when|with) $")
_CONTRAST = re.compile(r"\b(whereas|while|otherwise|in the other case|else)\b")


def is_taken_back(sentence: Sentence, maths: Maths) -> bool:
    """ "With equality if $a = b$" and "$X = Y$ in distribution" do not suppose the equation."""
    before, after = sentence.around(maths)
    return states_a_relation(maths.tokens) and bool(
        _IN_PRACTICE.search(before)
        or _NOT_SUPPOSED_AFTER.search(before[-80:])
        or _NOT_SUPPOSED_BEFORE.match(after)
    )


def proviso_of(sentence: Sentence, maths: Maths, is_chosen: bool) -> str:
    """What `is_chosen`, as in "setting $t = 1$ in (3)", needs no words after it to be read."""
    before, after = sentence.around(maths)
    if gives_a_value(maths.tokens) and _TRIED.search(before):
        return f"`{spelling(maths.tokens).strip(' .,')}` holds outright"
    if found := _ON_A_PART.match(after):
        return f"what is said {found[1]} holds everywhere"
    if not is_chosen and states_a_relation(maths.tokens) and (found := _ADVERBIAL.match(after)):
        return f'`{spelling(maths.tokens).strip(" .,")}` holds outright, and not just "{found[1]} ..."'
    named = _DESCRIBING.search(before) if states_a_relation(maths.tokens) else None
    if named and letters_of(sentence.formula(named["subject"]).tokens).isdisjoint(letters_of(maths.tokens)):
        return f"`{spelling(maths.tokens).strip(' .,')}` holds outright"
    return ""


def of_other_cases(sentence: Sentence, display: Maths, supposed: list[Maths]) -> list[Maths]:
    """Those that belong to another display, in "If A then X, and if B then Y" or "X if A, and Y if B"."""
    formulas = sentence.formulas
    displays = [place for place, maths in enumerate(formulas) if maths.is_display]
    if len(displays) < 2 or not supposed:
        return []
    gaps = {maths: sum(place < formulas.index(maths) for place in displays) for maths in supposed}
    own = displays.index(formulas.index(display)) + (min(gaps.values()) > 0)
    subjects = [subjects_of(maths.tokens) for maths in supposed if gaps[maths] == own]
    before = sentence.around(display)[0]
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
