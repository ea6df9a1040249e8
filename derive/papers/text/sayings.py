"""What each sentence says by itself: its facts, the sorts that it gives, and whether all of it was read."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from derive.language.latex.tokens import Token, Tokens
from derive.papers.tex.page import Maths
from derive.papers.text.adjectives import PROVISOS, WHOLE, descriptions_in
from derive.papers.text.braces import said_under_braces
from derive.papers.text.facts import Fact, FactKind
from derive.papers.text.particular import is_of_one_case, supposed_in_words
from derive.papers.text.qualifiers import is_taken_back, proviso_of
from derive.papers.text.reasons import reasons_in
from derive.papers.text.structure import Region, Sentence, Structure
from derive.papers.text.symbols import gives_a_value, letters_of, spelling, states_a_relation, subjects_of
from derive.papers.text.wording import (
    SUPPOSING,
    Wording,
    is_stated_outright,
    unread_words,
    wording_of,
)

# "For all $t > 0$" and "fix $\delta \in (0, 1)$" speak of a number that is not random.
_NUMBER = re.compile(
    r"(0 ?< ?)?\\?\w+ ?(, ?\\?\w+ ?)?([<>]|\\[gl]eq?|\\in) ?([\d(\[,\]) .]+|\\mathbb ?\{R\}[ .,]*)"
)
# "Let $x$ be a minimiser of $f$" does not introduce $f$ anew.
_MENTIONING = re.compile(r"\b(of|on|over|in|at|to|from|under|be|as)( the \w+)? $")


class Sayings:
    def __init__(self, structure: Structure) -> None:
        self._seen: dict[Region, set[str]] = defaultdict(set)  # letters
        self._unread: dict[Sentence, str] = {}  # its text, without the adjectives that were understood
        self.own: dict[Sentence, list[Fact]] = {}
        self.stated: dict[Region, list[tuple[Maths, Tokens, str]]] = defaultdict(list)  # sorts given in words
        self.wordings: dict[Sentence, Wording] = {}
        for position, sentence in enumerate(structure.sentences):
            self.wordings[sentence] = wording_of(sentence)
            self.own[sentence] = list(self._facts_of(sentence, position))
            for fact in self.own[sentence]:
                is_bare = not fact.tokens and not fact.template
                fact.is_vague = is_bare and bool(unread_words(self._unread[sentence]))

    def _facts_of(self, sentence: Sentence, position: int) -> Iterator[Fact]:
        moods = dict(zip(sentence.formulas, self.wordings[sentence].moods, strict=True))
        unread = sentence.text

        def fact(maths: Maths, tokens: Tokens = ()) -> Fact:
            mood = moods[maths]
            kind: FactKind = (
                "assertion" if mood == "since" else "definition" if mood == "define" else "hypothesis"
            )
            letters, subjects = letters_of(maths.tokens), subjects_of(maths.tokens)
            before = sentence.around(maths)[0]
            if _MENTIONING.search(before) and not states_a_relation(maths.tokens):
                subjects = frozenset()
            return Fact(
                kind,
                maths.span,
                letters,
                tokens,
                sentence=sentence,
                position=position,
                mood=mood,
                subjects=subjects,
                proviso=proviso_of(
                    sentence, maths, mood in ("let", "define", "each") or gives_a_value(maths.tokens)
                ),
                picked=letters if is_of_one_case(sentence, maths) else frozenset(),
            )

        if in_words := supposed_in_words(sentence):
            yield Fact(
                "hypothesis", sentence.span, frozenset(), sentence=sentence, position=position, mood=in_words
            )
        is_asserted = is_plain = not self.wordings[sentence].is_hedged
        home = sentence.region.home
        seen = self._seen[home.statement or home]
        for place, (maths, mood) in enumerate(moods.items()):
            is_asserted &= not maths.is_display  # what follows a display may follow from it
            tokens = maths.tokens if states_a_relation(maths.tokens) else ()
            if maths.is_display or maths.fault or is_taken_back(sentence, maths):
                pass
            elif mood in (*SUPPOSING, "since"):
                yield fact(maths, tokens)
            elif mood == "claim" and tokens and is_asserted:
                found = fact(maths, tokens)
                # "Then $Z = X + Y$ is small" names what it speaks of.
                is_new = len(tokens) > 3 and tokens[1].text == "=" and not letters_of(tokens[:1]) & seen
                if is_new and found.subjects and home.kind == "statement" and not gives_a_value(tokens):
                    yield replace(found, kind="definition", mood="let")
                elif is_stated_outright(sentence, place):
                    yield replace(found, kind="assertion")
            has_braces = mood == "claim" and maths.is_display and not maths.fault
            for said, name in said_under_braces(maths.tokens) if has_braces else ():
                found = replace(
                    fact(maths, said), mood="let" if name else "since", subjects=subjects_of(name)
                )
                found.kind = "definition" if name and not letters_of(name[:1]) & seen else "assertion"
                yield found
            if mood in ("each", "let") and _NUMBER.fullmatch(spelling(maths.tokens)):
                self.stated[home] += [
                    (maths, [token], "constant") for token in maths.tokens[:3] if _is_small(token)
                ]
            seen |= letters_of(maths.tokens)
        for description in descriptions_in(sentence):
            first = description.subjects[0]
            self.stated[sentence.region.home] += [
                (subject, subject.tokens, sort)
                for subject in description.subjects
                for sort in description.sorts
            ]
            is_claimed = moods[first] == "claim"
            if moods[first] in ("open", "event") or (is_claimed and not (description.is_stated and is_plain)):
                continue
            for words in description.words:
                unread = unread.replace(words, " ", 1)
            for template, parameter in description.properties:
                if template == WHOLE and moods[first] != "each":
                    continue  # its sort says so. Only a letter that other terms may replace needs the formula
                found = replace(fact(first), kind="assertion") if is_claimed else fact(first)
                found.template, found.parameter = template, parameter
                found.described = tuple(subject.tokens for subject in description.subjects)
                found.letters = frozenset().union(*map(letters_of, found.described))
                if description.only_on:
                    found.proviso = f"what is said on `{description.only_on}` holds everywhere"
                if template in PROVISOS:
                    found.proviso = PROVISOS[template].format(spelling(first.tokens))
                yield found
        for template, subject, parameter, proviso in reasons_in(sentence):
            yield Fact(
                "assertion",
                sentence.span,
                letters_of(subject),
                template=template,
                described=(subject,),
                parameter=parameter,
                proviso=proviso,
                sentence=sentence,
                position=position,
                mood="since",
            )
        self._unread[sentence] = unread

    def is_plain(self, sentence: Sentence) -> bool:
        """Whether all its words and inline formulas are accounted for."""
        moods = zip(sentence.formulas, self.wordings[sentence].moods, strict=True)
        if any(
            not maths.is_display and (maths.fault or mood not in (*SUPPOSING, "since"))
            for maths, mood in moods
        ):
            return False
        return not unread_words(self._unread[sentence])


def _is_small(token: Token) -> bool:
    return any(letter.islower() for letter in letters_of([token]))
