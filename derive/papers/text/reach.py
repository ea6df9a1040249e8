"""Collects the facts of each sentence, and says which of them reach a later place."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from derive.language.latex.tokens import Token, Tokens
from derive.papers.tex.page import Maths
from derive.papers.text.adjectives import descriptions_in
from derive.papers.text.conventions import conventions_in
from derive.papers.text.facts import Fact, FactKind
from derive.papers.text.particular import is_of_one_case, letters_described
from derive.papers.text.qualifiers import is_taken_back, of_other_cases, proviso_of
from derive.papers.text.reasons import reasons_in
from derive.papers.text.structure import Region, Sentence, Structure
from derive.papers.text.symbols import gives_a_value, letters_of, spelling, states_a_relation, subjects_of
from derive.papers.text.wording import (
    NEW_CASE,
    SUPPOSING,
    Wording,
    is_stated_outright,
    unread_words,
    wording_of,
)

MAX_FACTS = 120  # looked at in each region, the latest first
MAX_PAST = 40  # facts on one letter that are remembered beyond their reach
MAX_DISTANCE = 15  # sentences, beyond which a supposition of the running text no longer holds

# "For all $t > 0$" and "fix $\delta \in (0, 1)$" speak of a number that is not random.
_NUMBER = re.compile(
    r"(0 ?< ?)?\\?\w+ ?(, ?\\?\w+ ?)?([<>]|\\[gl]eq?|\\in) ?([\d(\[,\]) .]+|\\mathbb ?\{R\}[ .,]*)"
)
# "Let $x$ be a minimiser of $f$" does not introduce $f$ anew.
_MENTIONING = re.compile(r"\b(of|on|over|in|at|to|from|under|be|as)( the \w+)? $")
_IN_GENERAL = re.compile(
    r"^\W*(now,? |but )?(in (the )?general|more generally"
    r"|for (an? |the )?(arbitrary|general)\b(?! (function|vector)))"
    r"|\b(drop|remov|lift|relax)\w* (this|that|the) (assumption|restriction)|\b(is impossible|is absurd)",
    re.IGNORECASE,
)
_LASTING = ("let", "define", "suppose")
_RUNNING_TEXT = ("document", "section")
_CLOSED = ("statement", "proof", "example")  # nothing that is said in these bears on what follows them


class Reach:
    def __init__(self, structure: Structure) -> None:
        self.labels = structure.labels
        self.wordings: dict[Sentence, Wording] = {}
        self.stated: dict[Region, list[tuple[Maths, Tokens, str]]] = defaultdict(list)  # sorts given in words
        self.own: dict[Sentence, list[Fact]] = {}
        self.position = 0
        self._facts: dict[Region, list[Fact]] = defaultdict(list)
        self._displays: dict[Maths, Fact] = {}
        self._unread: dict[Sentence, str] = {}  # its text, without the adjectives that were understood
        self._unclear: dict[Region | None, dict[str, Sentence]] = defaultdict(dict)  # by letter
        self._conventions: dict[Region | None, dict[str, str]] = defaultdict(dict)
        self._singled_out: dict[Region, dict[str, int | None]] = defaultdict(dict)  # by letter, since when
        self._seen: dict[Region, set[str]] = defaultdict(set)  # letters
        self._past: dict[str, deque[Fact]] = defaultdict(lambda: deque(maxlen=MAX_PAST))  # by letter
        self._references: dict[Region, list[str]] = defaultdict(list)
        for position, sentence in enumerate(structure.sentences):
            self.wordings[sentence] = wording_of(sentence)
            self.own[sentence] = list(self._facts_of(sentence, position))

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
                found = replace(fact(first), kind="assertion") if is_claimed else fact(first)
                found.template, found.parameter = template, parameter
                found.described = tuple(subject.tokens for subject in description.subjects)
                found.letters = frozenset().union(*map(letters_of, found.described))
                if description.only_on:
                    found.proviso = f"what is said on `{description.only_on}` holds everywhere"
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

    # Going through the document

    def enter(self, sentence: Sentence) -> None:
        if NEW_CASE.search(sentence.text) and sentence.region.home.kind != "statement":
            self._end_case(sentence.region)
        if _IN_GENERAL.search(sentence.text) and sentence.region.home.kind != "statement":
            self._end_case(sentence.region, also_values=True)
        self._conventions[_closed_around(sentence.region)] |= dict(conventions_in(sentence))
        home = sentence.region.home
        for letter, is_singled_out in letters_described(sentence).items():
            self._singled_out[home.statement or home][letter] = self.position if is_singled_out else None
        for fact in self.own[sentence]:
            fact.picked |= self._picked(fact, home)

    def _picked(self, fact: Fact, home: Region) -> frozenset[str]:
        places = self._singled_out[home.statement or home]
        since = (places.get(letter) for letter in fact.letters)
        return frozenset(
            letter
            for letter, place in zip(fact.letters, since, strict=True)
            if place is not None and self.position - place <= MAX_DISTANCE
        )

    def _end_case(self, region: Region, also_values: bool = False) -> None:
        """What was supposed here no longer holds, nor does what was derived after it."""
        facts = self._facts[region]
        recent = range(max(0, len(facts) - MAX_FACTS), len(facts))
        cases = (
            place
            for place in recent
            if facts[place].mood in ("suppose", "if")
            or (also_values and facts[place].mood == "let" and gives_a_value(facts[place].tokens))
        )
        start = next(cases, len(facts))
        facts[start:] = [fact for fact in facts[start:] if fact.mood == "define"]

    def local(self, sentence: Sentence) -> tuple[Fact, ...]:
        """What is supposed for this sentence alone."""
        return tuple(fact for fact in self.own[sentence] if fact.mood in ("each", "if"))

    def add_display(self, maths: Maths, fact: Fact, sentence: Sentence) -> None:
        fact.picked = (
            fact.letters if is_of_one_case(sentence, maths) else self._picked(fact, sentence.region.home)
        )
        self._displays[maths] = fact
        self.own[sentence].append(fact)

    def leave(self, sentence: Sentence, is_understood: bool) -> None:
        region, home = sentence.region, sentence.region.home
        local = self.local(sentence)
        # The hypotheses of a statement with one case hold throughout its proof.
        whole = region.kind == "statement" and sum(map(self._has_a_case, region.sentences)) <= 1
        self._note_suppositions(sentence)
        for fact in self.own[sentence]:
            for letter in fact.letters if _is_standing(fact, home) else ():
                self._past[letter].append(fact)
            if fact in local and not whole:
                continue
            if fact not in local and fact.mood not in ("let", "suppose") or fact.kind == "display":
                fact.guards = tuple(guard for guard in local if guard is not fact)
            fact.variables = frozenset().union(
                *(_first_letters(guard) for guard in local if guard.mood == "each" and guard is not fact)
            )
            if fact.variables & fact.letters and fact not in local:
                fact.guards = local
            self._facts[region].append(fact)
            defines = fact.kind == "definition" and not any(guard.mood == "if" for guard in local)
            if defines and home.outer and not any(outer.kind in _CLOSED for outer in region.around()):
                *_, document = region.around()
                self._facts[document].append(fact)
        self._references[home] += sentence.references if home.kind == "statement" else []
        if not is_understood or not self.is_plain(sentence):
            for maths in sentence.formulas:
                self._unclear[_closed_around(region)] |= dict.fromkeys(letters_of(maths.tokens), sentence)
        self.position += 1

    def _note_suppositions(self, sentence: Sentence) -> None:
        claimed = [fact for fact in self.own[sentence] if fact.is_claimed]
        granted = [fact for fact in self.facts_at(sentence) if not fact.is_claimed] if claimed else []
        for fact in claimed:
            fact.supposing = tuple(other for other in granted if other.letters & fact.letters)

    def _has_a_case(self, sentence: Sentence) -> bool:
        supposes = "if" in self.wordings[sentence].moods or sentence.region.kind == "item"
        return supposes and bool(re.search(r"\b(if|when|whenever|case)\b", sentence.text, re.IGNORECASE))

    def is_plain(self, sentence: Sentence) -> bool:
        """Whether all its words and inline formulas are accounted for."""
        moods = zip(sentence.formulas, self.wordings[sentence].moods, strict=True)
        if any(
            not maths.is_display and (maths.fault or mood not in (*SUPPOSING, "since"))
            for maths, mood in moods
        ):
            return False
        return not unread_words(self._unread[sentence])

    # What holds at a place

    def unclear_about(self, letters: frozenset[str], sentence: Sentence) -> Sentence | None:
        """An earlier sentence on one of these letters that was not wholly read."""
        owners: list[Region | None] = [
            region for region in sentence.region.around() if region.kind in _CLOSED
        ]
        found = (self._unclear[owner].get(letter) for owner in [*owners, None] for letter in sorted(letters))
        return next(filter(None, found), None)

    def conventions_at(self, display: Maths, sentence: Sentence) -> tuple[str, ...]:
        """The usual meanings that the display relies on, and that the text has changed."""
        standing: dict[str, str] = {}
        for owner in (None, *reversed(list(sentence.region.around()))):
            standing |= self._conventions.get(owner, {})
        written = " ".join(token.text for token in display.tokens) if standing else ""
        return tuple(text for notation, text in standing.items() if text and re.search(notation, written))

    def facts_at(self, sentence: Sentence, display: Maths | None = None) -> list[Fact]:
        """The nearest first. What was said of a symbol ends where the symbol is introduced again."""
        cases = {fact.span for fact in self.local(sentence) if fact.tokens}
        supposed = [maths for maths in sentence.formulas if maths.span in cases]
        others = {maths.span for maths in of_other_cases(sentence, display, supposed)} if display else ()
        facts = [
            fact
            for fact in reversed(self.own[sentence])
            if fact.span not in others and not (others and fact.kind == "display")
        ]
        inside = False  # whether a theorem or an example lies between the region and the sentence
        proved: set[Region | None] = set()
        for region in sentence.region.around():
            for fact in islice(reversed(self._facts[region]), MAX_FACTS):
                if region in proved and fact.is_claimed:
                    continue  # a proof never rests on its own claim
                is_far = inside or self.position - fact.position > MAX_DISTANCE
                if (
                    region.kind in _RUNNING_TEXT
                    and is_far
                    and not _lasts(fact, self.position - fact.position)
                ):
                    continue
                facts.append(fact)
            inside |= region.kind in ("statement", "example", "definition")
            proved.add(region.statement)
        return _without_replaced(sorted(dict.fromkeys(facts), key=lambda fact: -fact.position))

    def elsewhere(self, letters: frozenset[str], sentence: Sentence, facts: list[Fact]) -> list[Fact]:
        """What was said of these letters out of reach, the latest first: authors seldom repeat it."""
        around, reaching = set(sentence.region.around()), set(facts)
        past = dict.fromkeys(fact for letter in sorted(letters) for fact in self._past[letter])
        return sorted(
            (
                fact
                for fact in past
                if fact not in reaching and fact.sentence
                if fact.kind != "display" or fact.sentence.region.home not in around
            ),
            key=lambda fact: -fact.position,
        )

    def cited(self, labels: list[str], sentence: Sentence) -> Iterator[Fact]:
        """The displays, assumptions and lemmas that these labels and the enclosing statement refer to."""
        around = list(sentence.region.around())
        standing = [label for region in around for label in self._references[region]]
        for label in dict.fromkeys([*labels, *standing]):
            target = self.labels.get(label)
            if isinstance(target, Maths) and (fact := self._displays.get(target)):
                facts = [fact]
            elif isinstance(target, Region) and target.home.kind in ("assumption", "statement", "algorithm"):
                facts = self._facts[target][-MAX_FACTS:]
                facts = [fact for fact in facts if fact.kind == "display" or target.home.kind != "statement"]
            else:
                continue
            for fact in facts:
                home = fact.sentence.region.home if fact.sentence else None
                is_own_claim = home in around and home is not sentence.region.home and fact.kind == "display"
                if not is_own_claim and fact.mood != "open" and (label in labels or fact.kind != "display"):
                    yield fact


def _closed_around(region: Region) -> Region | None:
    return next((outer for outer in region.around() if outer.kind in _CLOSED), None)


def _is_standing(fact: Fact, home: Region) -> bool:
    """An adjective, a definition, or what a theorem or an assumption says."""
    if fact.template:
        return home.kind != "example"
    if not fact.tokens or fact.kind == "assertion" or gives_a_value(fact.tokens):
        return False
    return home.kind in ("statement", "assumption") or (
        fact.mood in ("let", "define") and home.kind != "example"
    )


def _is_small(token: Token) -> bool:
    return any(letter.islower() for letter in letters_of([token]))


def _first_letters(fact: Fact) -> frozenset[str]:
    return frozenset(re.sub(r"^\\(var)?", "", subject) for subject in fact.subjects) & fact.letters


def _is_an_equation(fact: Fact) -> bool:
    return any(token.text in ("=", r"\coloneqq", r"\triangleq") for token in fact.tokens)


def _lasts(fact: Fact, distance: int) -> bool:
    """In a theorem, or far on, running text still defines its notation, but no longer gives values."""
    words = fact.sentence.text.lower() if fact.sentence else ""
    if re.search(r"throughout|from now on|in (what follows|the sequel)", words) and fact.kind != "display":
        return True
    if fact.kind == "display" or not _is_an_equation(fact) or len(fact.letters) == 1:
        return False
    return fact.mood == "define" or (fact.mood == "let" and "let" in words and distance <= MAX_DISTANCE)


def _without_replaced(facts: list[Fact]) -> list[Fact]:
    introduced: dict[str, Fact] = {}
    kept: list[Fact] = []
    for fact in facts:
        newer = next((introduced[name] for name in fact.subjects if name in introduced), None)
        if newer and newer.sentence is not fact.sentence and fact.mood in (*_LASTING, "each", "if"):
            # What was derived in between spoke of the old one, unless that was any number in a range.
            is_chosen = _is_an_equation(newer) and fact.tokens and not _is_an_equation(fact)
            stale = frozenset() if is_chosen else _first_letters(newer) or newer.letters
            kept = [
                other
                for other in kept
                if other.position >= newer.position or not other.is_claimed or not other.letters & stale
            ]
            continue
        kept.append(fact)
        if fact.introduces and (fact.mood != "define" or fact.tokens):
            introduced = dict.fromkeys(fact.subjects, fact) | introduced
    return kept
