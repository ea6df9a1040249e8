"""Sentences that give usual notation another meaning. A proof in the usual one is then conditional."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.papers.text.structure import FORMULA as F
from derive.papers.text.structure import Sentence
from derive.papers.text.symbols import letters_of, spelling


class Convention(NamedTuple):
    notation: str  # a pattern for the displays that it bears on, with a space after each token
    condition: str  # empty if the usual meaning is back


_NORM = r"(\\\||\\[lr]?Vert|\\norm)"
_PLAIN_NORM = _NORM + r"( \})?( \^ (2|\{ 2 \}))? ([+=<>,.&)]|\\([gl]eq?|\\|\]|\||end|right \)))( |$)"
_THE_NORM = re.compile(rf"(\\left)?{_NORM}[\\,; ]*\\cdot[\\,; ]*(\\right)?{_NORM}[ .,]*")
_LOG = r"\\log(?! _)"
_OTHER_NORM = re.compile(
    r"\b(arbitrary|any|general|some|an?|sup\w*|max\w*|infinity|dual)[- ]norm\b(?! (bound|constraint|ball))"
    rf"|(?P<named>{F})[- ]norm\b"
)
_RELATIVE = re.compile(
    rf"(Lipschitz|smooth|strongly.convex)( \w+)? (with respect to|w\.r\.t\.) (the |a )?(norm )?(?P<norm>{F})"
)
_OTHER_BASE = re.compile(rf"\bbase[- ](2|two|10|ten|(?P<base>{F}))|binary logarithm")
_NOUN = rf"(?P<subjects>{F}(?:(?:,| and|, and) {F})*) (?:be|is|are|denotes?) (?:an? |the |any |two )?"
_NOT_REAL = re.compile(
    _NOUN
    + r"(complex (numbers?|variables?|scalars?)|complex-valued|(\w+ )?elements? of an? (group|ring|algebra))"
)
_RANDOM_COUNT = re.compile(_NOUN + r"(\w+ )?stopping times?")
_OTHER_FIELD = re.compile(
    r"\bwork(ing)? (over|in|modulo)\b.*(\\mathbb\W*[FZ]\W*_|GF|finite field|characteristic)"
)
_HEAVY_TAILS = re.compile(
    r"\b(be|is|are)( an?| standard)* Cauchy\b(?![- ]+(Schwar|seq))|infinite (mean|variance)"
)
_RENAMED = re.compile(_NOUN + r"(?!(\w+ )?(base|Euler|number|constant|ratio|usual))[a-z]")


def conventions_in(sentence: Sentence) -> Iterator[Convention]:
    text, written = sentence.text, [spelling(maths.tokens) for maths in sentence.formulas]

    def shown(character: str | None) -> str:
        return spelling(sentence.formula(character).tokens).strip(" .,") if character else ""

    if any(map(_THE_NORM.fullmatch, written)):
        found = _OTHER_NORM.search(text)
        if "Euclid" in text or (found and "2" in shown(found["named"])):
            yield Convention(_PLAIN_NORM, "")
        elif found:
            yield Convention(_PLAIN_NORM, "the norm is the Euclidean one")
    for found in _RELATIVE.finditer(text):
        if not re.search(r"2|^(\\[a-zA-Z]+|\w)$", shown(found["norm"])) and "Euclid" not in text:
            is_named = re.search(r"1|infty", shown(found["norm"]))  # then `\|x\|_2` is not the one meant
            yield Convention(_NORM if is_named else _PLAIN_NORM, "the norm is the Euclidean one")
    if "logarithm" in text.lower() or r"\log" in written:
        if "natural" in text.lower():
            yield Convention(_LOG, "")
        elif (found := _OTHER_BASE.search(text)) and shown(found["base"]) != "e":
            yield Convention(_LOG, "`log` is the natural logarithm")
    if _OTHER_FIELD.search(" ".join([text, *written])):
        yield Convention("=", "the arithmetic is that of the real numbers")
    if _HEAVY_TAILS.search(text):
        yield Convention(r"\bE\b|V a r", "the means are finite, in spite of the heavy tails")
    for pattern, condition in ((_NOT_REAL, "is a real number"), (_RANDOM_COUNT, "is not random")):
        for subject in _subjects(pattern, sentence):
            for letter in sorted(letters_of(sentence.formula(subject).tokens))[:1]:
                yield Convention(rf"(?<!\S)\\?{letter}(?!\S)", f"`{letter}` {condition}")
    for subject in map(shown, _subjects(_RENAMED, sentence)):
        if subject == "e":
            yield Convention(r"(?<!\S)e(?!\S| [_^'])", "`e` is Euler's number")
        elif subject == r"\pi":
            yield Convention(r"(?<!2 )\\pi(?!\S| [_^(])", "`pi` is the number")


def _subjects(pattern: re.Pattern[str], sentence: Sentence) -> list[str]:
    return [each for found in pattern.finditer(sentence.text) for each in re.findall(F, found["subjects"])]
