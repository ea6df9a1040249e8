"""Goes through a document, and prepares each display: its links, their roles, and what each may rest on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from derive.language.formulas import Formula
from derive.language.latex.context import Context, Link
from derive.language.latex.tokens import Tokens
from derive.language.looks import Spelling
from derive.papers.judging.claims import Claim
from derive.papers.judging.offers import Offers
from derive.papers.judging.premises import Premise, names_of, restates
from derive.papers.judging.relevance import select
from derive.papers.judging.roles import GRANTING, may_define, roles_of
from derive.papers.tex.page import Directive, Maths
from derive.papers.text.comments import Comments
from derive.papers.text.facts import Fact, FactKind
from derive.papers.text.reach import Reach
from derive.papers.text.structure import Region, Sentence, Structure
from derive.papers.text.symbols import letters_of, subjects_of
from derive.papers.text.wording import Mood
from derive.source import InputError

MAX_SENTENCES = 25  # of running text that share one choice of sorts


@dataclass(eq=False)
class Display:
    maths: Maths
    sentence: Sentence
    links: list[Link] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    claims: dict[int, Claim] = field(default_factory=dict)  # by the places of their links
    fact: Fact | None = None  # what it claims, for later links
    fault: InputError | None = None


class Displays:
    def __init__(self, structure: Structure, is_a_chapter: bool, spellings: Sequence[Spelling] = ()) -> None:
        self.structure, self.is_a_chapter = structure, is_a_chapter
        self.reach = Reach(structure)
        self.offers = Offers(self.reach)
        self.comments = Comments()
        self._named: set[str] = set()  # in the displays so far
        self._letters: set[str] = set()  # in the sentences so far
        self._whole = Context(_passages(structure.sentences), spellings=spellings, is_a_document=True)
        self._stretches = _stretches(structure.sentences)
        self._context: tuple[object, object, Context] | None = None

    def __iter__(self) -> Iterator[Display | InputError]:
        for sentence in self.structure.sentences:
            self.reach.enter(sentence)
            is_understood = True
            for event in sentence.events:
                if isinstance(event, Maths):
                    display = self._display(event, sentence)
                    is_understood &= not display.fault and set(display.roles) <= {
                        "claim",
                        "ignored",
                        "reason",
                        *GRANTING,
                    }
                    yield display
                elif fault := self._obey(event):
                    yield fault
            self.reach.leave(sentence, is_understood)
            self._letters.update(*(letters_of(maths.tokens) for maths in sentence.formulas))

    def _obey(self, event: Directive | InputError) -> InputError | None:
        if isinstance(event, InputError):
            skipped = self.comments.next_display == "skip"
            self.comments = replace(self.comments, next_display="")
            return None if skipped else event
        try:
            self.comments = self.comments.after(event)
        except InputError as error:
            self.comments = replace(self.comments, fault=event.span)
            return error if error.span.line else InputError(error.message, event.span, error.advice)
        return None

    def context(self, sentence: Sentence) -> Context:
        """A theorem and its proof share one, in which a letter may have another sort than elsewhere."""
        stretch, declarations = self._stretches[sentence], self.comments.declarations
        if not self._context or self._context[0] is not stretch or self._context[1] != declarations:
            homes = dict.fromkeys(part.region.home for part in stretch)
            passages = _passages(stretch)
            own = {maths for part in stretch for maths in part.formulas}
            stated = [
                (tokens, sort)
                for home in homes
                for maths, tokens, sort in self.reach.stated[home]
                if maths in own
            ]
            self._context = (
                stretch,
                declarations,
                Context(passages, self.comments.declared, self._whole, stated),
            )
            self.offers.forget()
        return self._context[2]

    def _display(self, maths: Maths, sentence: Sentence) -> Display:
        display, treatment = Display(maths, sentence), self.comments.next_display
        self.comments = replace(self.comments, next_display="")
        if treatment:
            display.links = [Link(maths.span, "expression")]
            display.roles = ["ignored" if treatment == "skip" else "hypothesis"]
            try:
                self.comments = self.comments.assuming(maths) if treatment == "assume" else self.comments
            except InputError as error:
                display.fault, self.comments = error, replace(self.comments, fault=maths.span)
        elif self.comments.fault:
            message = f"not checked, since {self.comments.fault.place} could not be read"
            display.fault = InputError(message, maths.span)
        elif maths.fault:
            display.fault = maths.fault
        else:
            self._read(display)
        return display

    def _read(self, display: Display) -> None:
        maths, sentence = display.maths, display.sentence
        context = self.context(sentence)
        mood = self.reach.wordings[sentence].moods[sentence.formulas.index(maths)]
        display.links = context.read(maths.tokens) or [Link(maths.span, "expression")]
        display.roles = roles_of(display.links, mood, sentence.region, partial(self._is_new, maths))
        self._named |= {name for link in display.links if link.formula for name in names_of(link.formula)}
        granted = self._fact(
            display, mood, GRANTING, "definition" if "definition" in display.roles else "hypothesis"
        )
        if granted:
            self.reach.add_display(maths, granted, sentence)
        if "claim" in display.roles:
            facts = [fact for fact in self.reach.facts_at(sentence) if self._stands(fact)]
            for place, link in enumerate(display.links):
                if display.roles[place] == "claim" and link.formula:
                    display.claims[place] = self._claim(display, link, link.formula, mood, facts)
        if mood != "open" and (claimed := self._fact(display, mood, ("claim",), "display")):
            display.fact = claimed
            self.reach.add_display(maths, claimed, sentence)

    def _is_new(self, maths: Maths, name: str) -> bool:
        """Whether the document has not written this symbol before, so that an equation can only name it."""
        letter = letters_of(maths.tokens) & {name[0], name.rstrip("_")}  # none, if it is set as a word
        is_known = name in self._named or name in self.comments.declared or bool(letter & self._letters)
        return bool(self._letters) and not is_known

    def _stands(self, fact: Fact) -> bool:
        return not fact.comments or fact.comments.still_hold_in(self.comments, fact.letters)

    def _fact(self, display: Display, mood: Mood, roles: Sequence[str], kind: FactKind) -> Fact | None:
        maths = display.maths
        pairs = enumerate(zip(display.links, display.roles, strict=True))
        only = frozenset(place for place, (link, role) in pairs if role in roles and link.role != "condition")
        if not only:
            return None
        fact = Fact(
            kind, maths.span, letters_of(maths.tokens), maths.tokens, only=only, comments=self.comments
        )
        fact.sentence, fact.position = display.sentence, self.reach.position
        if kind != "display":
            fact.mood = (
                "define" if kind == "definition" and mood != "if" else "if" if mood == "if" else "suppose"
            )
            fact.subjects = subjects_of(maths.tokens)
        return fact

    def _claim(self, display: Display, link: Link, formula: Formula, mood: Mood, facts: list[Fact]) -> Claim:
        sentence, comments = display.sentence, self.comments
        context = self.context(sentence)
        own = [
            replace(premise, formula=comments.named_apart(premise.formula))
            for given in comments.givens
            for premise in self.offers.of(given, context)[0]
        ]
        here = Fact("hypothesis", display.maths.span, frozenset())
        conditions = [part for part in display.links if part.role == "condition" and part.formula]
        own += [
            Premise(here, (), part, part.formula)
            for part in conditions
            if part.formula and part.relation != "since"
        ]
        letters = letters_of(display.maths.tokens)
        cited = list(self.reach.cited([*link.cites, *sentence.references], sentence))
        offer = self.offers.to(formula, letters, facts, cited, sentence, context)
        selection = select(formula, offer.premises)
        # A formula in a reason is claimed by the text, like one after "since" in the prose.
        reasons = (
            part for part in conditions if part.relation == "since" and part.span.line >= link.span.line
        )
        for part in islice(reasons, 1):
            if part.formula and not restates(part.formula, formula):
                selection.near.insert(
                    0, Premise(Fact("assertion", part.span, frozenset()), (), part, part.formula)
                )
        is_in_a_chain = sum(other.chain == link.chain for other in display.links) > 1
        is_hedged = mood == "open" or self.reach.wordings[sentence].is_hedged
        unclear = self._unclear(display, formula, letters, facts)
        if comments.declared and names_of(formula) <= set(comments.declared):
            is_hedged, unclear = False, ""
        elif not unclear and (left_out := offer.left_out(formula, list(selection))):
            unclear = f"it may rest on {left_out.span.place}"
        return Claim(
            link,
            formula,
            context,
            own,
            selection,
            tuple(comments.declared),
            may_alarm=not is_hedged or (mood != "open" and is_in_a_chain),
            unclear="its sentence may not claim it outright" if is_hedged else unclear,
        )

    def _unclear(self, display: Display, formula: Formula, letters: frozenset[str], facts: list[Fact]) -> str:
        sentence = display.sentence
        if any(link.role == "condition" and not link.formula for link in display.links):
            return "a condition of its display was not read"
        if not letters:
            return ""
        if may_define(formula):
            return "it may be a definition"
        if not self.reach.is_plain(sentence):
            return "it may rest on words of its sentence that were not read"
        if other := self.reach.unclear_about(letters, sentence):
            return f"it may rest on the sentence at {other.span.place}, which was not wholly read"
        introduced = frozenset().union(*(fact.letters for fact in facts if fact.introduces))
        if self.is_a_chapter and not letters <= introduced:
            return "it may rest on an earlier chapter"
        return ""


def _passages(sentences: Sequence[Sentence]) -> list[Tokens]:
    return [maths.tokens for sentence in sentences for maths in sentence.formulas if not maths.fault]


def _stretches(sentences: Sequence[Sentence]) -> dict[Sentence, list[Sentence]]:
    """The sentences that share a context: those of a statement and its proof, or a run of the others."""
    stretches: dict[Sentence, list[Sentence]] = {}
    of_region: dict[Region, list[Sentence]] = {}
    running: list[Sentence] = []
    for sentence in sentences:
        closed = [
            region for region in sentence.region.around() if region.kind in ("statement", "proof", "example")
        ]
        if closed:
            owner = closed[0].statement or closed[0]
            stretch = of_region.setdefault(owner, [])
            running = []
        else:
            if len(running) >= MAX_SENTENCES or (
                running
                and running[-1].region.home is not sentence.region.home
                and sentence.region.home.kind == "section" == running[-1].region.home.kind
            ):
                running = []
            stretch = running
        stretch.append(sentence)
        stretches[sentence] = stretch
    return stretches
