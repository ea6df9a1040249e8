"""Orders what is offered to a link. What speaks of the terms in which its two sides differ comes first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import fsum

from derive.language.binding import free_names
from derive.language.formulas import Binary, Call, Comparison, Formula, Index, Moment, Name, Node, Number
from derive.language.latex.typography.vocabulary import OF_FUNCTIONS
from derive.language.walk import children, descendants
from derive.papers.judging.generality import POINTS, General, generalised, of_a_comment
from derive.papers.judging.instances import Terms, instances
from derive.papers.judging.premises import (
    OPERATORS,
    Premise,
    conclusion,
    is_a_bound,
    is_an_equation,
    names_of,
    opened,
    property_in,
    restates,
    without_brackets,
)
from derive.papers.judging.recurrences import unrolled
from derive.papers.judging.roles import defined_symbol, is_a_sign
from derive.papers.judging.tuning import for_every_value

NEAR = (2, 3)  # so many are chosen in each round, and the next round also matches their terms
FAR = (7,)
MAX_BOUNDS = 8

# How much a term matters: on one side only, more often on one side, brought in by a premise, on both alike.
_ONE_SIDED, _UNEVEN, _BROUGHT_IN, _COMMON = 1.0, 0.6, 0.5, 0.15
_LEAST_SCORE = 0.25


@dataclass
class Selection:
    """Each list goes on from the one before it."""

    bounds: list[Premise] = field(default_factory=list)  # on the link's own symbols
    near: list[Premise] = field(default_factory=list)
    far: list[Premise] = field(default_factory=list)

    def __iter__(self) -> Iterator[Premise]:
        return iter((*self.bounds, *self.near, *self.far))

    def keep(self, kept: Sequence[Premise]) -> None:
        for premises in (self.bounds, self.near, self.far):
            premises[:] = [premise for premise in premises if premise in kept]


def select(
    claim: Formula, offered: Sequence[Premise], comments: Sequence[Premise], declared: Collection[str]
) -> Selection:
    """The link has the comments as they stand, so only their instances are chosen."""
    ranking = _Ranking(without_brackets(claim), offered)
    ranking.start_from(comments, declared)
    bounds = ranking.bounds()
    near, far = ([premise for count in counts for premise in ranking.round(count)] for counts in (NEAR, FAR))
    return Selection(bounds, near, far)


def _atoms(node: Node) -> Iterator[Formula]:
    """Its symbols, and its terms other than sums, products and powers."""
    if isinstance(node, Name):
        yield from [node] * (node.name not in OPERATORS)
        return
    if isinstance(node, Index | Call | Moment):
        yield node
    if isinstance(node, Call) and not isinstance(node.function, Index):
        parts: Sequence[Node] = (*node.arguments, *node.clauses)
    else:
        parts = () if isinstance(node, Index) else tuple(children(node))
    for part in parts:
        yield from _atoms(part)


def _heads(atoms: Iterable[Formula]) -> set[str]:
    """The functions and families that they apply."""
    heads = (atom.function if isinstance(atom, Call) else getattr(atom, "base", None) for atom in atoms)
    return set(free_names(filter(None, heads))) - OPERATORS


def _weights(claim: Formula) -> dict[Formula, float]:
    said = conclusion(claim)
    if not isinstance(said, Comparison):
        return dict.fromkeys(_atoms(said), _ONE_SIDED)
    left, right = Counter(_atoms(said.operands[0])), Counter(_atoms(said.operands[-1]))
    return {
        atom: _COMMON if left[atom] == right[atom] else _UNEVEN if left[atom] and right[atom] else _ONE_SIDED
        for atom in left + right
    }


def _replaces(nearer: Premise, premise: Premise) -> bool:
    """A sequence has one recurrence, though its first member may be given apart."""
    if nearer.is_claimed or defined_symbol(nearer.said) != defined_symbol(premise.said):
        return False
    runs = (
        isinstance(each.defined, Index) and free_names(each.defined.indices) for each in (nearer, premise)
    )
    return nearer.defined == premise.defined or (
        nearer.fact.sentence is not premise.fact.sentence and all(runs)
    )


def _taken_at(premise: Premise, general: General, instance: Formula) -> Premise:
    found, fact = replace(premise, formula=instance), premise.fact
    picked = sorted(general.doubtful & general.variables.intersection(free_names([premise.formula])))
    if picked and (found.said, opened(found.bare)[0]) != (premise.said, opened(premise.bare)[0]):
        found.proviso = found.proviso or f"what {fact.span.place} says holds for every `{picked[0]}`"
    return found


def _weakness(premise: Premise) -> tuple[bool, bool]:
    return premise.is_a_condition, premise.fact.kind == "assertion"


@dataclass(eq=False)
class _Candidate:
    premise: Premise
    atoms: frozenset[Formula]
    bonus: float


class _Ranking:
    def __init__(self, claim: Formula, offered: Sequence[Premise]) -> None:
        self.claim, self.names, self.weights = claim, set(names_of(claim)), _weights(claim)
        self.written = frozenset(self.weights)
        self.is_an_equation, self.is_a_sign = is_an_equation(claim), is_a_sign(claim)
        granted = [premise for premise in offered if not premise.is_claimed and not premise.is_borrowed]
        self.granted = granted
        self.offered = [(p, generalised(p, granted, claim)) for p in offered if self._is_of_use(p)]
        self.defined = {premise.defined.name for premise in granted if isinstance(premise.defined, Name)}
        self.distances = {fact: place for place, fact in enumerate(dict.fromkeys(p.fact for p in offered))}
        self.terms = Terms()
        self.terms.add(claim)
        self.candidates: dict[Formula, _Candidate] = {}
        self.chosen: dict[Formula, Premise] = {}
        self.comments: Sequence[Premise] = ()
        self._known_terms = -1

    def start_from(self, comments: Sequence[Premise], declared: Collection[str]) -> None:
        self.comments = comments
        for premise in comments:
            self.offered.insert(0, (premise, of_a_comment(premise, self.claim, declared)))
            self.distances[premise.fact] = 0
            self.chosen[premise.bare] = premise
            if premise.defined in self.weights:
                self._take(_Candidate(premise, frozenset(_atoms(premise.said)), 0))

    def _is_of_use(self, premise: Premise) -> bool:
        if premise.is_borrowed and isinstance(premise.defined, Name) and premise.defined.name in POINTS:
            return False  # elsewhere the letter stood for another point
        if premise.is_borrowed and is_a_bound(premise.formula):
            # A sign is supplied anyway, where it is needed.
            is_a_sign = isinstance(premise.said, Comparison) and Number("0") in premise.said.operands
            return not self.is_a_sign and not is_a_sign
        if self.is_an_equation and not is_an_equation(premise.formula) and not is_a_bound(premise.formula):
            is_a_comparison = isinstance(premise.said, Comparison) and premise.is_claimed
            return not is_a_comparison and property_in(premise.formula) not in OF_FUNCTIONS
        return not (premise.is_borrowed and premise.link.guesses)

    def _instantiate(self) -> None:
        if self._known_terms == (known := len(self.terms.all)):
            return
        self._known_terms = known
        for premise, general in self.offered:
            defined = None if premise.is_claimed or isinstance(premise.defined, Name) else premise.defined
            found = [_taken_at(premise, general, each) for each in instances(general, self.terms, defined)]
            steps = [_taken_at(premise, general, each) for each in unrolled(general, self.claim)]
            steps += (
                () if premise.is_of_its_chain else for_every_value(premise, general, self.granted, self.claim)
            )
            # "Taking $\lambda = t$" applies a bound that holds for all $\lambda$ as it stands.
            is_chosen = premise.is_claimed and not self.defined.isdisjoint(general.variables)
            found += [premise] * (is_chosen or not found)
            for instance in steps if premise.is_of_its_chain else [*steps, *found]:
                if self._is_new(instance) and (usable := self._usable(instance, premise)):
                    bonus = self._bonus(instance, premise) + 0.3 * (instance in steps)
                    self.candidates[instance.bare] = _Candidate(usable, frozenset(_atoms(usable.said)), bonus)

    def _bonus(self, instance: Premise, premise: Premise) -> float:
        bonus = 0.3 * premise.is_cited - 0.2 * premise.is_borrowed - 0.1 * premise.is_a_lemma
        bonus += 0.1 * (len(premise.places) > 1) + 0.2 / (1 + self.distances[premise.fact])
        bonus += 0.15 * (len(opened(instance.bare)[0]) > len(opened(premise.bare)[0]))
        bonus += 0.3 * (premise.fact.kind == "comment")
        return bonus - 0.15 * bool(premise.fact.proviso and premise.is_claimed)

    def _is_new(self, premise: Premise) -> bool:
        """Or on firmer ground: "by convexity" stands nearer than the hypothesis that it recalls."""
        known = self.candidates.get(premise.bare)
        return not known or _weakness(premise) < _weakness(known.premise)

    def _usable(self, instance: Premise, premise: Premise) -> Premise | None:
        """To have been said before is no ground for a link. To apply a lemma or an earlier line is."""
        if not restates(instance.bare, self.claim):
            return instance
        if premise.is_borrowed or (premise.fact.kind == "assertion" and not premise.is_cited):
            return None
        is_of_one = premise.fact.mood == "suppose" and not (premise.fact.variables or opened(premise.bare)[0])
        if is_of_one and not restates(premise.bare, self.claim):  # it may be the hypothesis of an induction
            return replace(instance, proviso=f"what {premise.fact.span.place} supposes holds at every index")
        is_applied = premise.is_cited or len(premise.places) > 1 or not restates(premise.bare, self.claim)
        return replace(instance, repeats=premise.is_claimed and not is_applied)

    def bounds(self) -> list[Premise]:
        """Those on the symbols that are in play."""
        self._instantiate()
        found = [
            premise
            for premise in (candidate.premise for candidate in self.candidates.values())
            if not premise.is_claimed and not premise.is_borrowed and premise.bare not in self.chosen
            if is_a_bound(premise.bare) and self._is_in_play(premise)
        ][:MAX_BOUNDS]
        self.chosen |= {premise.bare: premise for premise in found}
        return found

    def _is_in_play(self, bound: Premise) -> bool:
        if isinstance(bound.said, Binary):
            return names_of(bound.said.left) <= self.names
        return bound.names <= self.names

    def round(self, count: int) -> list[Premise]:
        self._instantiate()
        found: list[Premise] = []
        for _ in range(count):
            open_ = [each for formula, each in self.candidates.items() if formula not in self.chosen]
            best = max(open_, key=self._score, default=None)
            if best is None or self._score(best) < _LEAST_SCORE:
                break
            found += self._take(best)
        return [*self.bounds(), *found] if found else []

    def _score(self, candidate: _Candidate) -> float:
        premise = candidate.premise
        shared = fsum(self.weights.get(atom, 0) for atom in candidate.atoms)  # in any order the same
        if property_in(premise.said):
            subject = free_names(premise.said.arguments[:1])  # type: ignore[attr-defined]
            weights = (w for atom, w in self.weights.items() if not names_of(atom).isdisjoint(subject))
            weight = max(weights, default=0) * (0.3 if property_in(premise.said) == "integrable" else 1)
            known = len(premise.names & self.names) / max(1, len(premise.names))
            return weight and 0.25 + 0.2 * weight + 0.2 * known + candidate.bonus
        if isinstance(premise.said, Binary) and property_in(premise.said.right) in ("argmin", "argmax"):
            return (0.55 + candidate.bonus) * (premise.said.left in self.weights)
        if premise.defined and not premise.is_claimed:
            others = (other for other in self.chosen.values() if other not in self.comments)
            if any(_replaces(other, premise) for other in others):
                return 0
            if premise.is_borrowed and len(premise.names & self.names) < 2:
                return 0  # it would only trade one free letter for others
            if weight := self.weights.get(premise.defined, 0):
                # A symbol that only a premise writes has to be got rid of.
                weight = weight if premise.defined in self.written or not self._brought_in(premise) else 1
                return 0.4 + 0.35 * weight + 0.1 * shared / len(candidate.atoms) + candidate.bonus
            if defined_symbol(premise.said) not in self.names:
                return 0
        new = len(candidate.atoms - self.weights.keys())
        if not _heads(candidate.atoms) <= self.names and not premise.is_cited:
            is_shared = any(atom in self.weights for atom in candidate.atoms if not isinstance(atom, Name))
            if premise.is_a_lemma or not is_shared:
                return 0  # it speaks of another function
        if not shared or (premise.is_borrowed and not premise.names <= self.names):
            return 0  # a new letter would only be free to take any value
        return shared / (shared + 0.7 * new + 0.7) + candidate.bonus - 0.3 * self._is_spanned(premise)

    def _brought_in(self, definition: Premise) -> bool:
        claimed = (other.said for other in self.chosen.values() if other.is_claimed)
        return any(atom == definition.defined for said in claimed for atom in _atoms(said))

    def _is_spanned(self, premise: Premise) -> bool:
        """Whether it is a step of a chain whose ends are chosen."""
        return any(
            other.fact is premise.fact and set(premise.places) < set(other.places)
            for other in self.chosen.values()
        )

    def _take(self, candidate: _Candidate) -> list[Premise]:
        premise = candidate.premise
        found = [*self._for_conditions(premise), premise]
        for each in found:
            self.chosen[each.bare] = each
            self.names |= each.names
        self.terms.add(premise.bare)
        for atom in candidate.atoms:
            # What a premise accounts for needs another one less.
            self.weights[atom] = 0.7 * self.weights[atom] if atom in self.weights else _BROUGHT_IN
        return found

    def _for_conditions(self, premise: Premise) -> Iterator[Premise]:
        """What it was said under: from the text if that says so here too, and else as a plain condition."""
        clauses, conditions, _ = opened(premise.bare)
        for condition in dict.fromkeys(conditions):
            names = set(free_names([condition]))
            if not names.isdisjoint(clause.name for clause in clauses):
                if any(condition == Binary("in", Name(clause.name), clause.domain) for clause in clauses):
                    continue
                is_a_range = is_a_bound(condition) and any(
                    Name(clause.name) in children(conclusion(condition)) for clause in clauses
                )
                condition = Call(Name("all"), (condition,), clauses)
                if is_a_range and condition not in self.candidates:
                    continue  # the link says where its own index runs, and to say more may be absurd
            if condition in self.chosen:
                continue
            if condition in self.candidates:
                yield self.candidates[condition].premise
            elif self._may_supply(condition):
                yield Premise(premise.fact, (), premise.link, condition, is_borrowed=True)

    def _may_supply(self, condition: Formula) -> bool:
        if self.is_a_sign or restates(condition, self.claim) or not names_of(condition):
            return False
        said = conclusion(condition)
        if isinstance(said, Comparison) and (symbol := defined_symbol(said)):
            is_defined = any(defined_symbol(p.said) == symbol for p, _ in self.offered if not p.is_claimed)
            return not is_defined and len(names_of(said)) > 1
        if isinstance(said, Comparison) and any(isinstance(side, Number) for side in said.operands):
            return said.relations != ("=",) and not any(
                isinstance(a, Moment) or a == Name("P") for a in descendants(said)
            )
        return is_a_bound(condition) or property_in(condition) in OPERATORS
