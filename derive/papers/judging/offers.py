"""What the facts of a document say under the names of one link, each with what it was said under."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from derive.language.binding import binds, free_names
from derive.language.formulas import Binary, Call, Comparison, Formula, Group, Moment, Name
from derive.language.latex.context import Context, Link
from derive.language.latex.sorts.doubts.variables import binders_in
from derive.language.printing import plain
from derive.language.walk import descendants
from derive.papers.judging.generality import POINTS
from derive.papers.judging.premises import (
    Premise,
    conclusion,
    is_a_bound,
    is_an_equation,
    names_of,
    property_in,
    under,
)
from derive.papers.judging.roles import defined_symbol
from derive.papers.judging.surroundings import Surroundings
from derive.papers.text.facts import Fact, substituted

_AT_TIMES = re.compile(r"\b(with (\w+ )?probability(?! (1|one)\b)|w\.h\.p)", re.IGNORECASE)
_TUNING = re.compile(
    r"\b(optim\w+|m(in|ax)imi[sz]\w+|tun(e|ing)|best|cho\w*(se|sing|ice)|pick\w*|balanc\w+)\b", re.I
)
_SMOOTHNESS = re.compile(
    r"norm\(grad_(?P<f>\w+)\((?P<x>\w)\) - grad_(?P=f)\((?P<y>\w)\)\) <= "
    r"(?P<L>[A-Za-z]\w*)\*norm\((?P=x) - (?P=y)\)"
)
_FINITENESS = frozenset({"integrable", "defined", "bounded", "bounded_above", "finite", "converges"})


@dataclass
class Offer:
    premises: list[Premise] = field(default_factory=list)  # the nearest first
    unread: Fact | None = None  # one on the link's letters that is not wholly among them

    def left_out(self, claim: Formula, chosen: Sequence[Premise]) -> Fact | None:
        """One that may bear on the link. The definition of another symbol says nothing of its own."""
        taken = {(premise.fact, premise.places) for premise in chosen}
        names = names_of(claim).union(*(premise.names for premise in chosen))
        bearing = (
            premise.fact
            for premise in self.premises
            if not premise.is_borrowed and premise.names & names
            if (premise.fact, premise.places) not in taken and len(premise.places) == 1
            if premise.fact.kind != "definition" or defined_symbol(premise.formula) in ("", *names)
        )
        return self.unread or next(bearing, None)


class Offers:
    """Reads each fact once."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._read: dict[Fact, tuple[list[Premise], bool]] = {}

    def of(self, fact: Fact) -> tuple[list[Premise], bool]:
        """What it says, and whether that is all of it."""
        if fact not in self._read:
            links = fact.links(self.context) if fact.tokens or fact.template or fact.formula else []
            own = [
                (place, link) for place, link in enumerate(links) if fact.only is None or place in fact.only
            ]
            found = [
                Premise(fact, (place,), link, link.formula)
                for place, link in own
                if link.formula and link.role != "expression"
                if fact.kind == "comment" or not _gives_a_sort(link.formula)
            ]
            whole = all(link.formula or link.role in ("declaration", "expression") for _, link in own)
            found = [*_ends_of_chains(found), *found, *filter(None, map(_as_smoothness, found))]
            if fact.only is not None:
                conditions = [link.formula for link in links if _is_a_condition(link) and link.formula]
                found = [
                    replace(premise, formula=under(conditions, premise.formula))
                    for premise in found
                    if premise.link.role != "condition"
                ]
            self._read[fact] = found, whole
        return self._read[fact]

    def to(self, claim: Formula, letters: frozenset[str], around: Surroundings) -> Offer:
        offer = Offer()
        for fact in (*around.near, *around.lemmas):
            usable, whole = self._usable(fact, around, names_of(claim))
            offer.premises += usable
            if not whole and fact.letters & letters and fact in around.near:
                offer.unread = offer.unread or fact
        offer.unread = offer.unread or around.beyond
        offer.premises += _unopposed(
            [premise for fact in around.standing for premise in self.of(fact)[0]], offer.premises
        )
        unfit = [premise for premise in offer.premises if not may_serve(premise, claim)]
        offer.unread = offer.unread or next((each.fact for each in unfit if not each.is_claimed), None)
        offer.premises = [premise for premise in offer.premises if premise not in unfit]
        return offer

    def _usable(
        self, fact: Fact, around: Surroundings, written: frozenset[str]
    ) -> tuple[list[Premise], bool]:
        """Each under what was supposed where it was said, and no longer is. Then whether all was read."""
        found, whole = self.of(fact)
        supposed: list[Premise] = []
        proviso, is_cited = "", fact in around.cited
        lapsed = [other for other in fact.supposing if other not in around.reaching]
        for guard in dict.fromkeys([*fact.guards, *lapsed]) if found else ():
            if guard.letters & fact.letters or guard.mood == "if":
                said, is_read = self.of(guard)
                supposed += said
                is_unread = not is_read and guard.kind != "definition"
                if is_unread and not is_cited:
                    return [], False
                if is_unread or (guard.is_vague and (guard in lapsed or not guard.letters)):
                    proviso = f"what is supposed at {guard.span.place} holds"
        home = fact.sentence.region.home if fact.sentence and fact.is_claimed else None
        is_a_lemma = (
            home is not None and home.kind == "statement" and home not in around.sentence.region.around()
        )
        return [
            replace(
                premise,
                formula=_written_out(premise, _bearing(premise, supposed), lapsed, written),
                is_cited=is_cited,
                is_tuned=bool(_TUNING.search(around.sentence.text)),
                is_remote=fact.is_claimed and not is_cited and fact not in around.recent,
                is_a_lemma=is_a_lemma,
                is_borrowed=fact in around.lemmas and not is_a_lemma,
                proviso=proviso or premise.proviso,
            )
            for premise in found
        ], whole and not proviso


def _bearing(premise: Premise, supposed: Sequence[Premise]) -> list[Premise]:
    """The definition of a symbol that it does not write cannot matter to it."""
    names, count = premise.names, -1
    kept: list[Premise] = []
    while count < (count := len(kept)):
        kept = [
            other
            for other in supposed
            if other.fact.mood == "if"
            or (defined_symbol(other.said) in names if _is_a_definition(other) else other.names & names)
        ]
        names = names.union(*(other.names for other in kept))
    return kept


def _written_out(
    premise: Premise, supposed: Sequence[Premise], lapsed: Sequence[Fact], written: frozenset[str]
) -> Formula:
    """A name that a lemma gave to a term is replaced by that term, unless the link writes it too."""
    formula, conditions = premise.formula, {other: other.formula for other in supposed}
    for other in supposed if premise.is_claimed else ():
        match conditions[other]:
            case Comparison((Name(name), value), ("=",)) if other.fact in lapsed and _is_a_definition(other):
                rest = {each: said for each, said in conditions.items() if each is not other}
                parts = [formula, *rest.values()]
                bound = {each for part in parts for node in descendants(part) for each in binds(node)}
                names = {*free_names([value])}
                if name not in written | names and bound.isdisjoint({name, *names}) and names & written:
                    formula = substituted(formula, {name: Group(value)})
                    conditions = {at: substituted(said, {name: Group(value)}) for at, said in rest.items()}
    return under([*conditions.values()], formula)


def _is_a_definition(premise: Premise) -> bool:
    return premise.fact.mood in ("let", "define") and premise.defined is not None


def may_serve(premise: Premise, claim: Formula) -> bool:
    for operator, variable, body in binders_in(descendants(premise.formula)):
        if operator in ("E", "limit") and variable not in free_names([body]):
            return False  # its terms depend on the variable unseen
    if premise.is_claimed and not _FINITENESS.isdisjoint(free_names([claim])):
        return not _writes_a_mean(premise.formula)  # an earlier line only took its means to be finite
    sentence = premise.fact.sentence
    if (
        premise.is_claimed
        and sentence
        and _AT_TIMES.search(sentence.text)
        and not _writes_a_mean(premise.formula)
    ):
        return not _writes_a_mean(claim)  # what holds on most outcomes says nothing of a mean
    # "Given $X = x$" names an event, if the link writes it as one.
    is_inline = premise.fact.kind == "hypothesis" and premise.fact.only is None
    is_an_event = is_an_equation(premise.formula) or (
        premise.fact.mood == "if" and "P" in free_names([claim])
    )
    return not (is_inline and is_an_event and premise.formula in descendants(claim))


def _unopposed(past: Sequence[Premise], reaching: Sequence[Premise]) -> Iterator[Premise]:
    """Of what was said elsewhere, the latest on each matter of which nothing is said here."""
    matters = {_matter(premise) for premise in reaching if not premise.is_claimed or premise.fact.introduces}
    # To bound a symbol by a formula here is to choose it anew.
    matters |= {
        ("=", side.name)
        for premise in reaching
        if not premise.is_claimed and isinstance(premise.said, Comparison) and not is_a_bound(premise.said)
        for side in premise.said.operands
        if isinstance(side, Name)
    }
    latest: dict[tuple[str, object], Fact] = {}
    for premise in past:
        matter = _matter(premise)
        if matter not in matters and latest.setdefault(matter, premise.fact) is premise.fact:
            yield replace(premise, is_borrowed=True)


def _matter(premise: Premise) -> tuple[str, object]:
    """What it speaks of: two premises on one matter may well contradict each other."""
    if symbol := defined_symbol(premise.said):
        return "=", symbol
    if name := property_in(premise.formula):
        return name.replace("concave", "convex"), names_of(premise.said.arguments[0])  # type: ignore[attr-defined]
    return "", premise.names


def _is_a_condition(link: Link) -> bool:
    return link.role == "condition" and link.relation != "since"


def _gives_a_sort(formula: Formula) -> bool:
    """The reader has taken it into account already."""
    match conclusion(formula):
        case Binary("in", _, Name("real" | "vector" | "matrix")):
            return True
    return False


def _as_smoothness(premise: Premise) -> Premise | None:
    """Authors often suppose it by its formula, at two free points. That it holds at all is a condition."""
    found = not premise.is_claimed and _SMOOTHNESS.fullmatch(plain(premise.said))
    if not found or not {found["x"], found["y"]} <= POINTS:
        return None
    formula = Call(Name("smooth"), (Name(found["f"]), Name(found["L"])))
    return replace(
        premise, formula=formula, proviso=f"what {premise.fact.span.place} says holds at all points"
    )


def _ends_of_chains(premises: Sequence[Premise]) -> list[Premise]:
    """`a <= b = c` says `a <= c`, which is what later lines use."""
    ends = []
    for chain in dict.fromkeys(premise.link.chain for premise in premises):
        run = [premise for premise in premises if premise.link.chain == chain]
        links = [premise.formula for premise in run if isinstance(premise.formula, Comparison)]
        places = tuple(premise.places[0] for premise in run)
        if len(links) < max(2, len(run), places[-1] - places[0] + 1) or not run[0].is_claimed:
            continue
        signs = {link.relations[0] for link in links} - {"="}
        if len({sign[0] for sign in signs}) <= 1 and "!=" not in signs:
            relation = min(signs, key=len, default="=")
            formula = Comparison((links[0].operands[0], links[-1].operands[-1]), (relation,))
            guesses = tuple(guess for premise in run for guess in premise.link.guesses)
            ends.append(Premise(run[0].fact, places, replace(run[-1].link, guesses=guesses), formula))
    return ends


def _writes_a_mean(formula: Formula) -> bool:
    return any(
        isinstance(node, Moment) or node in (Name("sup"), Name("inf")) for node in descendants(formula)
    )
