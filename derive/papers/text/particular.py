"""Which letters the words single out, so that what is said of them need not hold for all their values.

Only words that are known to leave a letter free do so.
"""

from __future__ import annotations

import re

from derive.papers.tex.page import Maths
from derive.papers.text.structure import FORMULA as F
from derive.papers.text.structure import Sentence
from derive.papers.text.symbols import letters_of, subjects_of

_FREE = frozenset(
    """a an the any all every each arbitrary fixed given general current same two positive nonnegative non
    negative natural real step time timestep round iteration epoch stage index indices integer number point
    vector coordinate component entry row column element example sample arm action state input variable
    function parameter constant scalar""".split()
)
_STOP = r"(?!(?:of|in|on|at|to|for|over|by|from|with|and|or|that|where|when|if|since|as|is|are|than)\b)"
_NOUNS_BEFORE = re.compile(rf"\b(?:the|on|at|for|in)(?P<words>(?: {_STOP}[a-z-]+){{0,3}}) $", re.I)
_NOUNS_AFTER = re.compile(rf" (?:be|is|denotes?)(?P<words>(?: {_STOP}[a-z-]+){{1,4}})")
_PICKING = re.compile(r"( be [a-z ]+)? (such that|s\.t\.|with|satisf\w+|for which)\b")
_EVERY = re.compile(r"\b(all|any|every|each|arbitrary)\b", re.IGNORECASE)
_IN_ONE_CASE = re.compile(
    rf"\b(if|when|whenever) (?!and only)([a-z]|{F} is)|induct|\bto zero\b|\bnext (index|step)", re.IGNORECASE
)
_SETTING_A_SCENE = re.compile(
    r"^\W*(after|during|before|until|for|on|within|among) (?![\w -]*\b(all|any|every|each|\w+ing|this"
    r"|these|hand|terms?|parts?|inequality|bound|conclusion|claim|example"
    r"|instance|convenience|simplicity|brevity|algebra)\b)[a-z -]+,",
    re.IGNORECASE,
)
_A_CASE = re.compile(r"\W*case\b", re.IGNORECASE)
_IF_IN_WORDS = re.compile(
    rf"(?<!only )\b(if|when|whenever|unless) (?!and only|we |one |you )[a-z ,'-]+(?P<next>{F})", re.I
)
_GOING_ON = re.compile(
    rf"$|[.;:]|\)|,? (and|then|we|so|where|with|such|which|be|is|are|holds?|denotes?|as|to|by)\b"
    r"|,? (almost surely|a\.s)"
    rf"|,? (for|at|on|in) (all|any|every|each|{F}(?! in ))|, (?!{F})"
)


def letters_described(sentence: Sentence) -> dict[str, bool]:
    """Whether each is singled out, as by "the last step $t$", or set free again, as by "for all $t$"."""
    found: dict[str, bool] = {}
    for maths in sentence.formulas:
        letters = frozenset(name.lstrip("\\") for name in subjects_of(maths.tokens)) & letters_of(
            maths.tokens
        )
        if maths.is_display or not letters:
            continue
        before, after = sentence.around(maths)
        is_bare = len(letters_of(maths.tokens)) == 1 and len(maths.tokens) <= 2
        phrases = (_NOUNS_BEFORE.search(before[-60:]), _NOUNS_AFTER.match(after))
        words = [
            word for phrase in phrases if phrase for word in re.findall("[a-z]+", phrase["words"].lower())
        ]
        is_free = bool(_EVERY.search(" ".join(before.split()[-3:])))
        if is_bare and any(word not in _FREE and word.removesuffix("s") not in _FREE for word in words):
            found |= dict.fromkeys(letters, True)
        elif is_free or _PICKING.match(after):
            found |= dict.fromkeys(letters, not is_free)
    return found


def is_of_one_case(sentence: Sentence, maths: Maths) -> bool:
    """Whether words that are not read may say for which values the formula is meant."""
    before, after = sentence.around(maths)
    if _IN_ONE_CASE.search(sentence.text) or _SETTING_A_SCENE.match(before) or before.endswith("some "):
        return True
    return not maths.is_display and not _GOING_ON.match(after)


def supposed_in_words(sentence: Sentence) -> str:
    """The mood of a case that no formula gives, as in "if the coin shows heads, then [display]"."""
    if _A_CASE.match(sentence.text):
        return "suppose"
    found = _IF_IN_WORDS.search(sentence.text)
    return "if" if found and sentence.formula(found["next"]).is_display else ""
