"""Finds the library's lemmas that fit a goal, and tries them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from derive.kernel.meaning import total
from derive.kernel.oracles.polynomials import normalize
from derive.prover.engine.context import Citation, Context
from derive.prover.engine.instances import may_match, triggers
from derive.prover.engine.library import Lemma, Library
from derive.prover.engine.marks import SYNTHESIS, is_property, outputs
from derive.prover.engine.matching import NEAR, STRICT, Binding, is_degenerate, matches, resolve, unknowns
from derive.prover.engine.rules import Rule, claim_of, rules_of
from derive.prover.engine.search import Plan
from derive.prover.engine.shapes import (
    BINDERS,
    atoms,
    complements,
    is_count,
    is_plain,
    is_structured,
    margin,
    notions,
    operators,
    outer_atoms,
    polarities,
    properties,
    rigid_operators,
    rigid_size,
)
from derive.prover.methods.citations import instances, with_citations
from derive.prover.rewriting.known_laws import named_laws
from derive.prover.rewriting.simplify import simple_form
from derive.terms.build import unbind
from derive.terms.notions import is_notion
from derive.terms.term import Term, subterms

_FAR_BEHIND = 0.06  # of the best score
_MAX_KNOWN = 12
_STEPS = 400  # the first allowance for one lemma
_MAX_TRIED = 10
_MAX_TOGETHER = 3
_MAX_TAILS = 5
_GROWTH = frozenset({"exp", "log"})
_IMPLICIT = frozenset({"ae", "all", "any", "integrable", "integer", "finite", "range", "bounded_above"})
_LAWS = frozenset({"product", "uniform", "unit_uniform", "tilt", "image"})


class Profile(NamedTuple):
    heads: frozenset[str]  # a goal must have one of these operators
    required: frozenset[str]  # the setting must have each of these, or be able to give it
    provable: frozenset[str]  # those of them that may be proved of a function that is written out
    terms: frozenset[frozenset[str]]  # the operators of each term of its claim that is more than a bare mean
    operators: frozenset[str]  # of all of it

    def has_term_like(self, present: frozenset[str]) -> bool:
        return any(each <= present for each in self.terms)


@cache
def profile_of(lemma: Lemma) -> Profile:
    claim = total(lemma.statement.claim)
    given = [part for h in lemma.statement.hypotheses for part in subterms(total(h.formula))]
    structure = frozenset(part.op for part in subterms(claim) if is_structured(part))
    laws = operators(claim).union(part.op for part in given) & (_LAWS | {"cond"})
    assumed = list(filter(is_property, given))
    return Profile(
        properties(claim) or structure - {"all", "ae", "any"},
        laws.union((part.op for part in assumed), *map(named_laws, assumed)),
        frozenset(part.op for part in assumed if part.args[0].sort.is_function and not outputs(part)),
        frozenset(_own_operators(part) for part in subterms(claim) if _is_special(part)),
        rigid_operators(claim) - _IMPLICIT,
    )


def _is_special(term: Term) -> bool:
    return (is_structured(term) or term.op in ("abs", "pow", "exp", "log", "app")) and rigid_size(term) > 1


def _own_operators(term: Term) -> frozenset[str]:
    """A count inside a term may stand for a plain number."""
    return rigid_operators(term) - {"sum", "range"} | ({term.op} - {"pow"})


def _is_within_reach(library: Library, head: str, setting: frozenset[str]) -> bool:
    """Whether the setting has this operator, or what a marked lemma builds such a property from."""
    if head in setting or (head == "independent" and "product" in setting):
        return True
    for lemma, _ in library.marked(SYNTHESIS, head):
        assumed = frozenset().union(*(operators(total(h.formula)) for h in lemma.statement.hypotheses))
        if profile_of(lemma).required <= setting and ("ae" not in assumed or setting & {"ae", *_LAWS}):
            return True
    return False


def _deep_atoms(term: Term, depth: int = 3) -> Iterator[Term]:
    for atom in atoms(term):
        yield atom
        for fn in atom.args[1:2] if depth and (atom.op in BINDERS or atom.op in ("all", "ae")) else ():
            if fn.sort.is_function:
                yield from _deep_atoms(normalize(unbind(fn, term)[1]), depth - 1)


def _polarities(formula: Term) -> dict[Term, int]:
    return polarities(margin(formula)) if formula.op in ("le", "lt") else {}


@dataclass(frozen=True)
class _Scene:
    """What a lemma is matched against."""

    goals: tuple[Term, ...]  # one goal in its several forms
    targets: list[Term]  # their atoms, also those under binders
    known: list[Term]  # the atoms of the facts
    setting: frozenset[str]  # the operators of both

    def fit(self, rule: Rule) -> float:
        """How well the rule's conclusion fits, starting from its most telling atom that has a match."""
        conclusion = rule.conclusion
        if conclusion.op == "ae":
            conclusion = normalize(unbind(conclusion.args[1], *self.goals)[1])
        wanted = [trigger for trigger in triggers(conclusion) if is_structured(trigger)]
        wanted = [trigger for trigger in wanted if not is_count(trigger)] or wanted
        for trigger in wanted:
            found = [(target, binding) for target in self.targets if (binding := _match(trigger, target))]
            if found and (
                _weight(trigger) > 1 or rigid_operators(rule.theorem.conclusion) - _IMPLICIT <= self.setting
            ):
                sign = _polarities(conclusion).get(trigger, 0)
                return max(
                    self._score(wanted, trigger, *match) * self._agreement(sign, match[0]) for match in found
                )
        return 0

    def _score(self, wanted: list[Term], first: Term, target: Term, binding: Binding) -> float:
        covered, found, missed = {target}, _weight(first), 0.0
        for trigger in (trigger for trigger in wanted if trigger is not first):
            instance = resolve(trigger, binding)
            others = (other for other in (*self.targets, *self.known) if other is not target)
            match = next(((other, more) for other in others if (more := _match(instance, other))), None)
            if match:
                binding, found = binding | match[1], found + _weight(trigger) + 1
                covered.add(match[0])
            else:
                missed += _weight(trigger) * (3 if unknowns(instance) else 0.5)
        if found <= 1 and missed:
            return 0  # a bare mean or sum fits any goal
        return found * found / (found + missed) * max(_share(goal, covered) for goal in self.goals)

    def _agreement(self, sign: int, target: Term) -> float:
        return 0.2 if any(sign * _polarities(goal).get(target, 0) < 0 for goal in self.goals) else 1


def _weight(trigger: Term) -> int:
    """How much a match tells. A notion tells more than a bare mean or sum."""
    return rigid_size(trigger) + is_notion(trigger)


def _match(pattern: Term, target: Term) -> Binding | None:
    if "inv" in operators(pattern) - operators(target):
        return None  # anything is the reciprocal of its reciprocal
    found = (
        matches(pattern, target, NEAR if unknowns(pattern) else STRICT) if may_match(pattern, target) else ()
    )
    return next((binding for binding in found if not is_degenerate(binding)), None)


def _share(goal: Term, covered: set[Term]) -> float:
    """How much of a goal some atoms account for."""
    own = [atom for atom in outer_atoms(goal) if is_structured(atom)]
    return (0.3 + sum(atom in covered for atom in own)) / (0.3 + len(own))


def fitting_lemmas(library: Library, *formulas: Term, facts: Collection[Term] | None = None) -> list[Lemma]:
    """The lemmas whose claims fit total formulas, best first. With `facts`, only those that may apply."""
    formulas = tuple(map(normalize, formulas))
    present = frozenset().union(*map(operators, formulas))
    setting = present.union(*map(operators, facts or ()))
    targets = list(dict.fromkeys(atom for formula in formulas for atom in _deep_atoms(formula)))
    stated = (atom for fact in facts or () if is_plain(fact) for atom in atoms(fact))
    known = [atom for atom in stated if atom.op in BINDERS or (is_notion(atom) and not unknowns(atom))]
    scene = _Scene(formulas, targets, known[-_MAX_KNOWN:], setting)
    scored = []
    for lemma in library if facts is None else library.searched(setting):
        heads, required, provable, _, _ = profile = profile_of(lemma)
        spoken_of = notions(lemma.statement.claim)
        if heads.isdisjoint(present) or (spoken_of and spoken_of.isdisjoint(setting)):
            continue
        if not (profile.has_term_like(present) or profile.operators <= setting):
            continue
        if facts is None or all(_is_within_reach(library, head, setting) for head in required - provable):
            rules = rules_of(claim_of(lemma))
            if score := max(map(scene.fit, rules), default=0):
                unfounded = facts is not None and bool(provable - setting)
                score *= 0.2 if is_tail(total(lemma.statement.claim)) and not present & _GROWTH else 1
                scored.append((score * (0.3 if unfounded else 1 + len(required & setting)), lemma))
    scored.sort(key=lambda pair: -pair[0])
    return [lemma for score, lemma in scored if facts is None or score >= _FAR_BEHIND * scored[0][0]]


def is_tail(formula: Term) -> bool:
    """Whether it compares one probability with an exponential, or has a logarithm in the event."""
    means = [atom for atom in outer_atoms(formula) if atom.op == "E" and "ite" in operators(atom)]
    return formula.op == "le" and len(means) == 1 and not operators(formula).isdisjoint(_GROWTH)


class LemmaSearch:
    """Plans that use the lemmas which fit a goal, as if the author had cited them."""

    def __init__(self, ctx: Context, goal: Term) -> None:
        self.ctx, self.goal = ctx, goal
        self.facts = [*ctx.knowledge.facts, *(rule.conclusion for rule in ctx.knowledge.rules.values())]
        self.followed = 0

    def plans(self) -> Iterator[Plan]:
        ctx, goal = self.ctx, normalize(self.goal)
        ctx.session.wanted.clear()
        # A cited lemma that fits the goal itself has given what it can, and is not tried further in.
        spent = [
            c for c in ctx.citations if isinstance(c.source, Lemma) and next(instances(ctx, c, goal), None)
        ]
        if spent:
            rest = tuple(citation for citation in ctx.citations if citation not in spent)
            self.ctx = replace(with_citations(ctx, goal), citations=rest)
        forms = goal, simple_form(ctx, goal), *complements(goal)
        cited = [citation.source for citation in ctx.citations]
        lemmas = [each for each in fitting_lemmas(ctx.library, *forms, facts=self.facts) if each not in cited]
        # On random variables a lemma is likelier to help than calculus is.
        spacing = 1 if "E" in operators(goal) else 3
        for place, lemma in enumerate(lemmas[:_MAX_TRIED]):
            cost = 3 + spacing * place
            yield replace(self._plan(cost, lemma), leads=partial(self._leads, cost, lemma))
        if len(lemmas) > 1:
            yield self._plan(15, *lemmas[:_MAX_TOGETHER])

    def tail_plans(self, cost: float) -> Iterator[Plan]:
        """For an exponential bound on a probability, the lemmas that get one from a property."""
        goal = normalize(self.goal)
        lemmas = fitting_lemmas(self.ctx.library, goal, *complements(goal), facts=self.facts)
        tails = (
            each for each in lemmas if profile_of(each).required and is_tail(total(each.statement.claim))
        )
        for place, lemma in enumerate(islice(tails, _MAX_TAILS)):
            yield self._plan(cost + place / 100, lemma)

    def plans_on_notions(self, cost: float) -> Iterator[Plan]:
        """The lemma that fits best, of those that speak of a notion or assume a property that is known."""
        lemmas = fitting_lemmas(self.ctx.library, self.goal, facts=self.facts)
        known = self.ctx.properties
        special = (
            each for each in lemmas if profile_of(each).required & known or notions(each.statement.claim)
        )
        return (self._plan(cost, lemma) for lemma in islice(special, 1))

    def _plan(self, cost: float, *lemmas: Lemma, thorough: bool = False) -> Plan:
        guessed = (Citation(lemma, guessed=True) for lemma in lemmas)
        ctx = replace(self.ctx, citations=(*self.ctx.citations, *guessed), thorough=thorough)
        label = "with " + ", ".join(lemma.name.removeprefix("lib.") for lemma in lemmas)
        allowance = 1000 if thorough else _STEPS * min(len(lemmas), 2)
        return Plan(label + " and calculus" * thorough, cost, allowance, partial(ctx.prove, self.goal))

    def _leads(self, cost: float, lemma: Lemma) -> Iterator[Plan]:
        """What a lemma brought in or needed may yield to calculus, or to the lemmas that fit that."""
        wanted = self.ctx.session.wanted.get(lemma)
        if not wanted or self.followed >= _MAX_TOGETHER:
            return
        self.followed += 1
        if self.followed == 1:
            yield self._plan(cost + 3.4, lemma, thorough=True)
        helpers = [
            h for h in fitting_lemmas(self.ctx.library, *wanted[:2], facts=self.facts) if h is not lemma
        ]
        if helpers:
            yield self._plan(cost + 3.5, lemma, *helpers[:_MAX_TOGETHER])
