"""Displays that share one choice of sorts, and the claims that are made of their links."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from derive.checking.faults import as_input_error
from derive.language.formulas import Formula, Name
from derive.language.latex.context import Link
from derive.language.latex.guesses import Guess
from derive.language.latex.sorts.doubts.variables import binders_in
from derive.language.walk import descendants
from derive.papers.judging.claims import Claim
from derive.papers.judging.commented import at_the_link, bound_letters
from derive.papers.judging.offers import Offers, may_serve
from derive.papers.judging.premises import Premise, names_of, restates
from derive.papers.judging.relevance import select
from derive.papers.judging.roles import may_define
from derive.papers.judging.stretches import Stretch
from derive.papers.judging.surroundings import Surroundings
from derive.papers.memory.fingerprints import NOT_PRINTED
from derive.papers.memory.watching import Watch
from derive.papers.tex.page import Maths
from derive.papers.text.facts import Fact
from derive.papers.text.structure import Sentence
from derive.papers.text.symbols import letters_of
from derive.source import InputError


@dataclass(eq=False)
class Display:
    maths: Maths
    sentence: Sentence
    links: list[Link] = field(default_factory=list, metadata=NOT_PRINTED)  # its stretch determines them
    roles: list[str] = field(default_factory=list)
    around: dict[int, Surroundings] = field(default_factory=dict)  # for each link that claims something
    claims: dict[int, Claim] = field(default_factory=dict, metadata=NOT_PRINTED)  # until they are judged
    claimed: Fact | None = None  # all that it claims, as it stands before its sentence ends
    fault: InputError | None = None
    is_read: bool = False


@dataclass
class Batch:
    """Its answers are kept under a digest of what it holds, so it must be given all that they depend on."""

    stretch: Stretch | None  # None before the first display that is read
    items: list[Display | InputError] = field(default_factory=list)

    @property
    def watch(self) -> Watch | None:
        return self.stretch.watch if self.stretch else None

    def prepared(self) -> Iterator[Display | InputError]:
        offers = None
        for item in self.items:
            if self.stretch and isinstance(item, Display) and item.is_read:
                item.links = self.stretch.read(item.maths)  # remembered ones may stand at their old places
                for place, around in item.around.items():
                    link = item.links[place]
                    try:
                        offers = offers or Offers(self.stretch.context)
                        if link.formula:
                            item.claims[place] = _claim(
                                item, link, link.formula, around, offers, self.stretch.shown
                            )
                    except Exception as error:
                        item.links[place] = replace(link, error=as_input_error(error, link.span))
            yield item
        if self.stretch:
            vars(self.stretch).pop("context", None)  # a book has many


def _claim(
    display: Display,
    link: Link,
    formula: Formula,
    around: Surroundings,
    offers: Offers,
    nearby: list[Formula],
) -> Claim:
    comments, mood = around.comments, around.mood
    link = replace(link, guesses=(*link.guesses, *(Guess("condition", text) for text in around.conventions)))
    said = [part.formula for given in comments.givens for part in offers.of(given)[0]]
    running = bound_letters([*said, *nearby]) if said else frozenset()
    written = [
        replace(premise, formula=comments.named_apart(premise.formula), running=running)
        for given in comments.givens
        for premise in offers.of(given)[0]
    ]
    own = at_the_link(written, formula, comments.declared)
    letters = letters_of(display.maths.tokens)
    offer = offers.to(formula, letters, around)
    selection = select(
        formula, [*_earlier_rows(display, link, offers), *offer.premises], [*written, *own], comments.declared
    )
    here = Fact("hypothesis", display.maths.span, frozenset())
    conditions = [part for part in display.links if part.role == "condition" and part.formula]
    own += [
        Premise(here, (), part, part.formula)
        for part in conditions
        if part.formula and part.relation != "since"
    ]
    link = replace(link, guesses=(*link.guesses, *_hidden_variables(formula, offer.premises)))
    # A formula in a reason is claimed by the text, like one after "since" in the prose.
    reasons = (part for part in conditions if part.relation == "since" and part.span.line >= link.span.line)
    for part in islice(reasons, 1):
        if part.formula and not restates(part.formula, formula):
            selection.near.insert(
                0, Premise(Fact("assertion", part.span, frozenset()), (), part, part.formula)
            )
    is_in_a_chain = sum(other.chain == link.chain for other in display.links) > 1
    is_hedged = mood in ("open", "event") or around.is_hedged
    unclear = _unclear(display, formula, letters, around)
    if comments.declared and names_of(formula) <= set(comments.declared):
        is_hedged, unclear = False, ""
    elif not unclear and (left_out := offer.left_out(formula, list(selection))):
        unclear = f"it may rest on {left_out.span.place}"
    if general := next(
        (each for each in written if each not in own and each.names & names_of(formula)), None
    ):
        unclear = f"it may rest on {general.fact.span.place} at another index"
    if unread := next((given for given in comments.givens if not offers.of(given)[1]), None):
        unclear = f"what {unread.span.place} says was not read"
    return Claim(
        link,
        formula,
        offers.context,
        own,
        selection,
        tuple(comments.declared),
        may_alarm=not is_hedged
        or (mood not in ("open", "event") and (is_in_a_chain or not around.may_be_false)),
        unclear="its sentence may not claim it outright" if is_hedged else unclear,
        confirmed=tuple(
            each for each in comments.confirmed if each.region in around.sentence.region.around()
        ),
        has_comments=any(premise.fact.kind == "comment" for premise in (*own, *selection)),
    )


def _earlier_rows(display: Display, link: Link, offers: Offers) -> list[Premise]:
    place = next(at for at, other in enumerate(display.links) if other.formula is link.formula)
    if not display.claimed or not (only := frozenset(at for at in display.claimed.only or () if at < place)):
        return []
    said = offers.of(replace(display.claimed, only=only))[0]
    premises = (each for each in said if link.formula and may_serve(each, link.formula))
    return [replace(each, is_of_its_chain=each.link.chain == link.chain) for each in premises]


def _hidden_variables(formula: Formula, offered: list[Premise]) -> Iterator[Guess]:
    """After "let $y = x^2$", the `y` under `\\int ... dx` varies, though a proof may do without that."""
    for _, variable, body in binders_in(descendants(formula)):
        for premise in offered:
            name = premise.defined
            if isinstance(name, Name) and not premise.is_claimed and not premise.is_borrowed:
                if variable in premise.names - {name.name} and name.name in names_of(body):
                    yield Guess("condition", f"`{name.name}` does not vary with `{variable}`")


def _unclear(display: Display, formula: Formula, letters: frozenset[str], around: Surroundings) -> str:
    if any(link.role == "condition" and not link.formula for link in display.links):
        return "a condition of its display was not read"
    if not letters:
        return ""
    if may_define(formula):
        return "it may be a definition"
    if not around.is_plain:
        return "it may rest on words of its sentence that were not read"
    if around.unclear_at:
        return f"it may rest on the sentence at {around.unclear_at.place}, which was not wholly read"
    if around.may_rest_on_a_chapter:
        return "it may rest on an earlier chapter"
    return ""
