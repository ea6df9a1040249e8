"""Says which facts of a document reach a later place."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from derive.language.latex.tokens import Tokens
from derive.papers.tex.page import Maths, once_for_each_formula
from derive.papers.text.adjectives import WHOLE
from derive.papers.text.conventions import conventions_in
from derive.papers.text.facts import Fact
from derive.papers.text.particular import is_of_one_case, letters_described
from derive.papers.text.qualifiers import of_other_cases
from derive.papers.text.sayings import Sayings
from derive.papers.text.structure import Region, Sentence, Structure
from derive.papers.text.symbols import gives_a_value, letters_of, spelling, states_a_relation, subjects_of
from derive.papers.text.wording import NEW_CASE, SUPPOSING

MAX_FACTS = 120  # looked at in each region, the latest first
MAX_PAST = 40  # facts on one letter that are remembered beyond their reach
MAX_DISTANCE = 15  # sentences, beyond which a supposition of the running text no longer holds

_IN_GENERAL = re.compile(
    r"^\W*(now,? |but )?(in (the )?general|more generally"
    r"|for (an? |the )?(arbitrary|general)\b(?! (function|vector)))"
    r"|\b(drop|remov|lift|relax)\w* (this|that|the) (assumption|restriction)|\b(is impossible|is absurd)",
    re.IGNORECASE,
)
_PROOF_OF = re.compile(
    r"\W*proofs? of (the )?(main )?(theorem|lemma|proposition|corollary) \w", re.IGNORECASE
)
_CHANGING = re.compile(
    r"\b(now (we )?replac|swap|interchang|redefin|relabel|rescal|for another|from line to line)",
    re.IGNORECASE,
)
_OTHER_VALUES = re.compile(r"\b(any|all|every) other (values?|choices?)\b")
_SETTING_UP = re.compile(r"\W*(let|define|suppose|assume|fix)\b", re.IGNORECASE)
_A_CASE = re.compile(r"\W*the [\w-]+ case\W*", re.IGNORECASE)
_RELATIONS = frozenset(r"= < > \le \leq \ge \geq \leqslant \geqslant \approx".split())
_FOR_GOOD = ("throughout", "from now on", "in what follows", "in the sequel")
_LASTING = ("let", "define", "suppose")
_RUNNING_TEXT = ("document", "section")
_CLOSED = ("statement", "proof", "example")  # nothing that is said in these bears on what follows them


class Reach:
    def __init__(self, structure: Structure) -> None:
        self.labels = structure.labels
        self.sayings = Sayings(structure)
        self.wordings, self.own = self.sayings.wordings, self.sayings.own
        self.position = 0
        self._lengths = Counter(sentence.region for sentence in structure.sentences)
        self._facts: dict[Region, list[Fact]] = defaultdict(list)
        self._displays: dict[Maths, Fact] = {}
        self._unclear: dict[Region | None, dict[str, Sentence]] = defaultdict(dict)  # by letter
        self._conventions: dict[Region | None, dict[str, str]] = defaultdict(dict)
        self._singled_out: dict[Region, dict[str, int | None]] = defaultdict(dict)  # by letter, since when
        self._past: dict[str, deque[Fact]] = defaultdict(lambda: deque(maxlen=MAX_PAST))  # by letter
        self._references: dict[Region, list[str]] = defaultdict(list)

    # Going through the document

    def enter(self, sentence: Sentence) -> None:
        if NEW_CASE.search(sentence.text) and sentence.region.home.kind != "statement":
            self._end_case(sentence.region)
        if _IN_GENERAL.search(sentence.text) and sentence.region.home.kind != "statement":
            self._end_case(sentence.region, also_values=True)
        if _OTHER_VALUES.search(sentence.text):
            facts = self._facts[sentence.region]
            facts[:] = [fact for fact in facts if fact.mood != "let" or not _is_an_equation(fact)]
        self._forget_what_changes(sentence)
        self._conventions[_closed_around(sentence.region)] |= dict(conventions_in(sentence))
        home = sentence.region.home
        for letter, is_singled_out in letters_described(sentence).items():
            self._singled_out[home.statement or home][letter] = self.position if is_singled_out else None
        for fact in self.own[sentence]:
            fact.picked |= self._picked(fact, home)

    def _forget_what_changes(self, sentence: Sentence) -> None:
        """What was said of a letter ends where words give it another value, and a case ends at a title."""
        region = sentence.region
        if _CHANGING.search(sentence.text) and region.home.kind != "statement":
            letters = {
                letter
                for maths in sentence.formulas
                if not maths.is_display and not states_a_relation(maths.tokens)
                for letter in letters_of(maths.tokens)
            }
            self._facts[region] = [
                fact for fact in self._facts[region] if fact.letters.isdisjoint(letters) or fact.template
            ]
        owner = region if _A_CASE.fullmatch(sentence.text) else None
        if region.kind == "section" and region.sentences[0] is sentence:
            owner = region.outer if region.outer and region.outer.kind == "document" else None
        if owner:
            self._facts[owner] = [fact for fact in self._facts[owner] if _outlasts(fact)]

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
            if region.outer and self._is_a_premise_of_its_list(sentence):
                proviso = fact.proviso or f"what the item at {fact.span.place} supposes holds here too"
                self._facts[region.outer].append(replace(fact, proviso=proviso))
            defines = fact.kind == "definition" and not any(guard.mood == "if" for guard in local)
            if defines and home.outer and not any(outer.kind in _CLOSED for outer in region.around()):
                *_, document = region.around()
                self._facts[document].append(fact)
        self._references[home] += sentence.references if home.kind == "statement" else []
        if not is_understood or not self.sayings.is_plain(sentence):
            for maths in sentence.formulas:
                self._unclear[_closed_around(region)] |= dict.fromkeys(letters_of(maths.tokens), sentence)
        self.position += 1

    def _is_a_premise_of_its_list(self, sentence: Sentence) -> bool:
        """An item that only says "Let ..." is there for the items after it."""
        is_alone = sentence.region.kind == "item" and self._lengths[sentence.region] == 1
        moods = set(self.wordings[sentence].moods)
        return is_alone and bool(_SETTING_UP.match(sentence.text)) and moods <= set(SUPPOSING)

    def _note_suppositions(self, sentence: Sentence) -> None:
        claimed = [fact for fact in self.own[sentence] if fact.is_claimed]
        granted = [fact for fact in self.facts_at(sentence) if not fact.is_claimed] if claimed else []
        for fact in claimed:
            fact.supposing = tuple(other for other in granted if other.letters & fact.letters)

    def _has_a_case(self, sentence: Sentence) -> bool:
        supposes = "if" in self.wordings[sentence].moods or sentence.region.kind == "item"
        return supposes and bool(re.search(r"\b(if|when|whenever|case)\b", sentence.text, re.IGNORECASE))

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
        reaching = set(facts)
        past = dict.fromkeys(fact for letter in sorted(letters) for fact in self._past[letter])
        return sorted(
            (
                fact
                for fact in past
                if fact not in reaching and fact.sentence
                if fact.kind != "display" or not _may_be_at_stake(fact, sentence)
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
                facts = [fact for fact in facts if fact.is_claimed or target.home.kind != "statement"]
            else:
                continue
            for fact in facts:
                home = fact.sentence.region.home if fact.sentence else None
                is_own_claim = home in around and home is not sentence.region.home and fact.is_claimed
                if not is_own_claim and fact.mood != "open" and (label in labels or not fact.is_claimed):
                    yield fact


def _may_be_at_stake(display: Fact, sentence: Sentence) -> bool:
    """Whether it may be what the sentence helps to prove: a theorem is often stated twice."""
    for region in sentence.region.around():
        claims = (maths for each in region.sentences[:20] for maths in each.formulas if maths.is_display)
        if region.kind == "statement" and _text_of(display.tokens) in (
            _text_of(each.tokens) for each in claims
        ):
            return True
        is_titled = bool(region.sentences) and bool(_PROOF_OF.match(region.sentences[0].text))
        if (region.kind == "proof" or is_titled) and not region.statement:
            return True  # it is not known what is being proved
    return display.sentence is not None and display.sentence.region.home in sentence.region.around()


@once_for_each_formula
def _text_of(tokens: Tokens) -> str:
    return re.sub(r"\\(begin|end|label|tag)\{.*?\}|\\[][]|[\s.,&$]", "", spelling(tokens))


def _outlasts(fact: Fact) -> bool:
    return fact.is_claimed or not fact.tokens or _is_an_equation(fact) or _lasts(fact, 0)


def _closed_around(region: Region) -> Region | None:
    return next((outer for outer in region.around() if outer.kind in _CLOSED), None)


def _gives_a_formula(fact: Fact) -> bool:
    """For one symbol, as a definition does that no words announce."""
    relations = [token.text for token in fact.tokens if token.text in _RELATIONS]
    return relations == ["="] and len(subjects_of(fact.tokens)) == 1


def _is_standing(fact: Fact, home: Region) -> bool:
    """An adjective, a definition, or what a theorem or an assumption says."""
    if fact.template:
        return home.kind != "example" and fact.template != WHOLE
    if not fact.tokens or gives_a_value(fact.tokens):
        return False
    if _gives_a_formula(fact) and home.kind != "example" and fact.mood not in ("suppose", "if"):
        return True
    if fact.kind == "assertion":
        return False
    return home.kind in ("statement", "assumption") or (
        fact.mood in ("let", "define") and home.kind != "example"
    )


def _first_letters(fact: Fact) -> frozenset[str]:
    return frozenset(re.sub(r"^\\(var)?", "", subject) for subject in fact.subjects) & fact.letters


def _is_an_equation(fact: Fact) -> bool:
    return any(token.text in ("=", r"\coloneqq", r"\triangleq") for token in fact.tokens)


def _lasts(fact: Fact, distance: int) -> bool:
    """In a theorem, or far on, running text still defines its notation, but no longer gives values."""
    if fact.kind == "display":
        return False
    words = fact.sentence.text.lower() if fact.sentence else ""
    if any(phrase in words for phrase in _FOR_GOOD):
        return True
    if fact.mood not in ("define", "let") or len(fact.letters) == 1 or not _is_an_equation(fact):
        return False
    return fact.mood == "define" or ("let" in words and distance <= MAX_DISTANCE)


def _without_replaced(facts: list[Fact]) -> list[Fact]:
    introduced: dict[str, Fact] = {}
    kept: list[Fact] = []
    for fact in facts:
        newer = next((introduced[name] for name in sorted(fact.subjects) if name in introduced), None)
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
