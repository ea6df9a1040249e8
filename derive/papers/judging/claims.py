"""A link that is to be judged, with the premises that it may rest on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from derive.language.binding import free_names
from derive.language.formulas import Call, Comparison, Formula, Moment, Name, Node
from derive.language.latex.context import Context, Link, Reading
from derive.language.walk import children, descendants
from derive.papers.judging.premises import Premise, is_a_bound, names_of, property_in
from derive.papers.judging.questions import Answer, Question, tag
from derive.papers.judging.relevance import Selection
from derive.papers.judging.roles import defined_symbol, is_a_sign
from derive.papers.text.comments import Confirmed
from derive.source import InputError


@dataclass(eq=False)
class Claim:
    link: Link
    formula: Formula
    context: Context
    own: list[Premise]  # comments, and the conditions that its display writes
    chosen: Selection
    declared: tuple[str, ...]
    may_alarm: bool
    unclear: str  # why a counterexample would not refute it
    confirmed: tuple[Confirmed, ...] = ()
    has_comments: bool = False
    _readings: dict[tuple[Premise, ...], Reading] = field(default_factory=dict, init=False)

    @property
    def is_annotated(self) -> bool:
        return bool(self.declared) and names_of(self.formula) <= set(self.declared)

    def levels(self) -> list[list[Premise]]:
        """The premises of each reading. Each list goes on from the one before it."""
        levels = [self.own + self.chosen.bounds]
        for more in filter(None, (self.chosen.near, self.chosen.far)):
            levels.append(levels[-1] + more)
        return levels

    def used(self, answer: Answer) -> list[Premise]:
        return [each for place, each in enumerate(self.levels()[answer.level]) if place in answer.used]

    def leaner(self, answer: Answer) -> Claim | None:
        """Without the premises that its proof does without, if their reading adds a condition."""
        used, reading = self.used(answer), self._reading(self.levels()[answer.level])
        said = {*reading.conditions, *reading.narrowing}.intersection(answer.report.conditions)
        if answer.report.verdict != "proved" or not said or self._fails(used):
            return None
        if said <= {*self._reading(used).conditions, *self._reading(used).narrowing}:
            return None
        own = [premise for premise in self.own if premise in used]
        chosen = Selection([premise for premise in used if premise not in own])
        return replace(self, own=own, chosen=chosen, may_alarm=False, unclear="some premises are left out")

    def question(self, models: bool) -> Question:
        self._reading(self.own)
        if self._fails(self.levels()[-1]):
            self._drop_misfits()
        levels = self.levels()
        return Question(
            tuple(map(self._reading, levels)),
            tuple(map(len, levels)),
            len(self.own),
            self.declared,
            not is_a_sign(self.formula),
            self.may_alarm,
            not self.unclear,
            models,
            self.is_annotated,
            tuple(place for place, premise in enumerate(levels[-1]) if premise.is_a_condition),
            tuple(at for at, each in enumerate(levels[-1]) if each.is_claimed and not is_a_bound(each.bare)),
            self.has_comments or bool(self.declared),
            tuple(at for at, each in enumerate(levels[-1]) if property_in(each.formula)),
            tuple(at for at, each in enumerate(levels[-1]) if each.is_borrowed or each.is_remote),
        )

    def _drop_misfits(self) -> None:
        kept: list[Premise] = []
        for premise in self.chosen:
            if self._fails([*self.own, *kept, premise]):
                self.unclear = self.unclear or f"what {premise.fact.span.place} says was not read"
            else:
                kept.append(premise)
        self.chosen.keep(kept)

    def _reading(self, premises: Sequence[Premise]) -> Reading:
        key = tuple(premises)
        if key not in self._readings:
            givens = [
                replace(premise.link, formula=replace(premise.formula, span=tag(place)))
                for place, premise in enumerate(premises)
            ]
            self._readings[key] = _without_a_false_constant(self.context.reading(givens, self.link))
        return self._readings[key]

    def _fails(self, premises: Sequence[Premise]) -> bool:
        try:
            self._reading(premises)
        except InputError:
            return True
        return False


def _without_a_false_constant(reading: Reading) -> Reading:
    """If a sum of random variables were taken for a constant, every bound on its tails would follow."""
    if not reading.narrow:
        return reading
    random = {each.name for each in reading.narrow.declarations if each.kind.word in ("random", "event")}
    for given in reading.narrow.givens:
        if isinstance(given, Comparison) and (symbol := defined_symbol(given)) and symbol not in random:
            if not random.isdisjoint(_outside_means(given.operands[1])):
                doubts = (*reading.doubts, f"`{symbol}` may be random")
                return replace(reading, narrow=None, narrowing=(), doubts=doubts)
    chances = (
        node for node in descendants(reading.narrow.claim) if isinstance(node, Call) and not node.clauses
    )
    if any(each.function == Name("P") and random.isdisjoint(free_names([each])) for each in chances):
        doubts = (*reading.doubts, "it is not clear what is random")
        return replace(reading, narrow=None, narrowing=(), doubts=doubts)
    return reading


def _outside_means(node: Node) -> Iterator[str]:
    if isinstance(node, Name):
        yield node.name
    elif not isinstance(node, Moment) and not (isinstance(node, Call) and node.function == Name("P")):
        for child in children(node):
            yield from _outside_means(child)
