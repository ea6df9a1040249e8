"""What a comment says in LaTeX and in words: `given $f$ is convex and $L$-smooth`."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from derive.language.latex.tokens import Token, Tokens, span_of
from derive.language.latex.typography.vocabulary import PHRASES
from derive.papers.tex.page import Maths
from derive.papers.text.adjectives import PROVISOS, Description, descriptions_in
from derive.papers.text.facts import Fact
from derive.papers.text.structure import FIRST_FORMULA, FORMULA, MAX_FORMULAS, Region, Sentence
from derive.papers.text.symbols import letters_of, spelling, states_a_relation
from derive.source import InputError

_JOINING = frozenset("a all an and are be each has have is the with".split())
_LOGICAL = frozenset(re.findall(r"\w+", " ".join([*PHRASES, "almost surely a.s."])))
_ADVICE = "write it as a formula, and put `;` between hypotheses"


@dataclass
class Said:
    formulas: list[Maths] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    sorts: list[tuple[Tokens, str]] = field(default_factory=list)


def said_in(maths: Maths, mood: str) -> Said:
    """Unlike prose, a comment has no word that may be passed over."""
    parts = _parts(maths.tokens)
    sentence = _sentence(parts, maths)
    descriptions = [each for each in descriptions_in(sentence) if each.sorts or each.properties]
    if not descriptions:
        _refuse([word for word in re.findall(r"\w+", sentence.text) if word not in _LOGICAL], maths)
        whole = replace(maths, tokens=_as_one_formula(parts))
        return Said([whole], [_formula_fact(whole, mood)])
    said, unread = Said(sentence.formulas), sentence.text
    for description in descriptions:
        said.sorts += [(each.tokens, sort) for each in description.subjects for sort in description.sorts]
        said.facts += _properties(description, maths)
        for words in sorted(description.words, key=len, reverse=True):
            unread = unread.replace(words, " ", 1)
    subjects = {subject for description in descriptions for subject in description.subjects}
    left = [word for word in re.findall(r"\w+", unread) if word.lower() not in _JOINING]
    for formula in map(sentence.formula, re.findall(FORMULA, unread)):
        if formula not in subjects and not states_a_relation(formula.tokens):
            left.append(spelling(formula.tokens))
    _refuse(left, maths)
    said.facts += [_formula_fact(each, mood) for each in sentence.formulas if states_a_relation(each.tokens)]
    return said


def _refuse(words: list[str], maths: Maths) -> None:
    if words:
        raise InputError(f"cannot tell what `{' '.join(words)}` says here", maths.span, _ADVICE)


def _formula_fact(maths: Maths, mood: str) -> Fact:
    mood = "define" if re.search(r":=|\\coloneqq|\\triangleq", spelling(maths.tokens)) else mood
    return Fact("comment", maths.span, letters_of(maths.tokens), maths.tokens, mood=mood)


def _properties(description: Description, maths: Maths) -> list[Fact]:
    described = tuple(subject.tokens for subject in description.subjects)
    only_there = "what is said of `{}` on its set holds everywhere" * bool(description.only_on)
    return [
        Fact(
            "comment",
            maths.span,
            frozenset().union(*map(letters_of, described)),
            template=template,
            described=described,
            parameter=parameter,
            proviso=PROVISOS.get(template, only_there).format(spelling(described[0])),
            mood="each",
        )
        for template, parameter in description.properties
    ]


def _parts(tokens: Tokens) -> list[list[Token]]:
    """Words and formulas in turn."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text == "$" and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts if len(parts) > 1 else [[], *parts, []]


def _sentence(parts: list[list[Token]], whole: Maths) -> Sentence:
    if len(parts) > 2 * MAX_FORMULAS:
        raise InputError(f"a comment may have at most {MAX_FORMULAS} formulas", whole.span)
    sentence = Sentence(Region("document"), whole.span)
    for place, part in enumerate(parts):
        if place % 2 == 0:
            sentence.text += "".join(" " * bool(token.gap) + token.text for token in part)
        elif part:
            is_joined = parts[place - 1][-1:] and parts[place - 1][-1].text in "-("
            sentence.text += " " * (not is_joined) + chr(FIRST_FORMULA + len(sentence.formulas))
            sentence.formulas.append(Maths(part, span_of(part), False))
    sentence.text = sentence.text.strip()
    return sentence


def _as_one_formula(parts: list[list[Token]]) -> list[Token]:
    tokens: list[Token] = []
    for place, part in enumerate(parts):
        if place % 2 == 0 and re.fullmatch(r"[ ,.]*[A-Za-z][A-Za-z ,.-]+", spelling(part)):
            span = part[0].span
            tokens += [Token(r"\text", span), Token("{", span), *part, Token("}", part[-1].span, gap="blank")]
        else:
            tokens += part
    return tokens
