"""Goes through a document, and finds for each display its links, their roles, and what they may rest on."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from derive.checking.project.checker import Progress
from derive.language.binding import free_names
from derive.language.latex.context import Link
from derive.language.looks import Spelling
from derive.papers.judging.batches import Batch, Display
from derive.papers.judging.roles import GRANTING, roles_of
from derive.papers.judging.stretches import Document, Stretch, sharing_sorts
from derive.papers.judging.surroundings import Surroundings, surroundings_of
from derive.papers.memory.keeping import Memory
from derive.papers.tex.page import Directive, Maths
from derive.papers.text.comments import Comments
from derive.papers.text.facts import Fact, FactKind
from derive.papers.text.reach import Reach
from derive.papers.text.structure import Sentence, Structure
from derive.papers.text.symbols import letters_of, subjects_of
from derive.papers.text.wording import Mood
from derive.source import InputError

_WHERE = re.compile(r"\b[Ww]here\b")


class Displays:
    def __init__(
        self,
        structure: Structure,
        is_a_chapter: bool,
        spellings: Sequence[Spelling] = (),
        memory: Memory | None = None,
        progress: Progress = lambda *_: None,
    ) -> None:
        self.structure, self.is_a_chapter = structure, is_a_chapter
        self.comments = Comments()
        self._named: set[str] = set()  # in the displays so far
        self._letters: set[str] = set()  # in the sentences so far
        self.document = Document(structure.sentences, spellings, memory or Memory(), progress)
        self.reach = Reach(structure)
        self._sharing = sharing_sorts(structure.sentences)
        self._stretch: Stretch | None = None
        self._stretch_is_for: tuple[object, object] = None, None

    def __iter__(self) -> Iterator[Display | InputError]:
        return (item for batch in self.batches() for item in batch.prepared())

    def batches(self) -> Iterator[Batch]:
        for stretch, items in groupby(self._walk(), lambda _: self._stretch):
            yield Batch(stretch, list(items))

    def _walk(self) -> Iterator[Display | InputError]:
        for sentence in self.structure.sentences:
            self.reach.enter(sentence)
            self._take_later_definitions(sentence)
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
                elif fault := self._obey(event, sentence):
                    yield fault
            self.reach.leave(sentence, is_understood)
            self._letters.update(*(letters_of(maths.tokens) for maths in sentence.formulas))

    def _obey(self, event: Directive | InputError, sentence: Sentence) -> InputError | None:
        if isinstance(event, InputError):
            skipped = self.comments.next_display == "skip"
            self.comments = replace(self.comments, next_display="")
            return None if skipped else event
        try:
            self.comments = self.comments.after(event, sentence.region)
        except InputError as error:
            self.comments = replace(self.comments, fault=event.span)
            return error if error.span.line else InputError(error.message, event.span, error.advice)
        return None

    def _stretch_of(self, sentence: Sentence) -> Stretch:
        sentences, comments = self._sharing[sentence], self.comments
        declarations = comments.declarations, comments.formulas
        before = self._stretch_is_for
        if not self._stretch or before[0] is not sentences or before[1] != declarations:
            homes = dict.fromkeys(part.region.home for part in sentences)
            own = dict.fromkeys(maths for part in sentences for maths in part.formulas)
            stated = [
                (tokens, sort)
                for home in homes
                for maths, tokens, sort in self.reach.sayings.stated[home]
                if maths in own
            ]
            formulas = [maths for maths in own if not maths.fault]
            self._stretch = Stretch(
                [*formulas, *comments.formulas], [*comments.sorts, *stated], comments.declared, self.document
            )
            self._stretch_is_for = sentences, declarations
        return self._stretch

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

    def _take_later_definitions(self, sentence: Sentence) -> None:
        """In "[display], where [display]" the first one needs the second."""
        displays = [event for event in sentence.events if isinstance(event, Maths) and not event.fault]
        if len(displays) == len(sentence.events) and not self.comments.fault:
            for maths in displays[1:]:
                if _WHERE.search(sentence.around(maths)[0]) and self._mood(maths, sentence) == "define":
                    self._take_granted(Display(maths, sentence))

    def _mood(self, maths: Maths, sentence: Sentence) -> Mood:
        return self.reach.wordings[sentence].moods[sentence.formulas.index(maths)]

    def _take_granted(self, display: Display) -> None:
        maths, sentence = display.maths, display.sentence
        mood = self._mood(maths, sentence)
        display.links = self._stretch_of(sentence).links[maths]
        display.roles = roles_of(display.links, mood, sentence.region, partial(self._is_new, maths))
        granted = self._fact(
            display, mood, GRANTING, "definition" if "definition" in display.roles else "hypothesis"
        )
        if granted and all(fact.tokens is not maths.tokens for fact in self.reach.own[sentence]):
            self.reach.add_display(maths, granted, sentence)

    def _read(self, display: Display) -> None:
        maths, sentence = display.maths, display.sentence
        display.is_read, mood = True, self._mood(maths, sentence)
        self._take_granted(display)
        self._named |= {
            name.rstrip("_") for link in display.links if link.formula for name in free_names([link.formula])
        }
        by_labels: dict[tuple[str, ...], Surroundings] = {}
        for place, link in enumerate(display.links):
            if display.roles[place] == "claim" and link.formula:
                if link.cites not in by_labels:
                    by_labels[link.cites] = surroundings_of(
                        maths, link.cites, sentence, self.reach, self.comments, self.is_a_chapter
                    )
                display.around[place] = by_labels[link.cites]
        if mood not in ("open", "event") and (claimed := self._fact(display, mood, ("claim",), "display")):
            self.reach.add_display(maths, claimed, sentence)
            display.claimed = replace(claimed)

    def _is_new(self, maths: Maths, name: str) -> bool:
        """Whether the document has not written this symbol before, so that an equation can only name it."""
        letter = letters_of(maths.tokens) & {name[0], name.rstrip("_")}  # none, if it is set as a word
        is_known = (
            name.rstrip("_") in self._named or name in self.comments.declared or bool(letter & self._letters)
        )
        return bool(self._letters) and not is_known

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
