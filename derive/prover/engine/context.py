"""What a tactic works with: the facts in force, the hints, and how hard to try."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol, TypeVar

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.examples import Examples
from derive.prover.engine.knowledge import Knowledge, Witness
from derive.prover.engine.library import Lemma, Library
from derive.prover.engine.logic import TRUTH, assume, assuming, detach, normalized, restated
from derive.prover.engine.marks import FORWARD, Mark
from derive.prover.engine.rules import (
    Rule,
    binding_for,
    claim_of,
    ground_fact,
    instantiated,
    rules_of,
    schema,
)
from derive.prover.engine.shapes import is_compound, is_plain, operators
from derive.prover.engine.trace import Trace
from derive.terms.build import TRUE, conj, conjuncts, everything
from derive.terms.sorts import REAL, Sort
from derive.terms.term import Term, apply, fresh

T = TypeVar("T")

# How far a proof may go: arithmetic on the facts as they stand; also simplifying and going under
# binders; also comparing terms in pairs and splitting cases, each level one step deeper.
QUICK, ROUTINE, CAREFUL = 0, 1, 2
_MAX_NESTING = 40


class OutOfSteps(Exception):
    """The budget is spent."""


@dataclass(frozen=True, eq=False)
class Citation:
    """A lemma with values for some of its variables, or a fact with values by quantifier position."""

    source: Lemma | Theorem
    bindings: Mapping[Any, Term] = field(default_factory=dict)
    guessed: bool = False  # by the search, not by the author


Hint = Theorem | Citation


Tactic = Callable[["Context", Term], Theorem | None]


class Query(NamedTuple):
    """A formula with unknowns, whose values must not mention the moving variables."""

    formula: Term
    moving: frozenset[Term]
    reach: int  # how many facts in a row may be followed


@dataclass(frozen=True)
class Method:
    """It is tried on each goal that it `fits`, the lowest rank first. `words` tell a reader of it."""

    name: str
    run: Tactic
    fits: Callable[[Context, Term], object]
    rank: int
    words: str = ""


@dataclass(frozen=True)
class Procedures:
    """What a part of the prover registers with the engine. `|` joins the parts."""

    methods: tuple[Method, ...] = ()
    evaluators: Mapping[str, tuple[Tactic, ...]] = field(default_factory=dict)  # give `term = value`, by head
    facts: tuple[Callable[[Context, Sequence[Term]], list[Theorem]], ...] = ()  # on atoms, for Z3
    finders: tuple[Callable[[Context, Query], Theorem | None], ...] = ()  # answer what no lemma does

    def __or__(self, other: Procedures) -> Procedures:
        heads = {**self.evaluators, **other.evaluators}
        return Procedures(
            tuple(sorted(self.methods + other.methods, key=lambda method: method.rank)),
            {head: self.evaluators.get(head, ()) + other.evaluators.get(head, ()) for head in heads},
            self.facts + other.facts,
            self.finders + other.finders,
        )


class AlmostSure(Protocol):
    """The reasoning that filing an almost sure fact calls for."""

    def enter(self, ctx: Context, law: Term, variable: Term) -> Knowledge: ...

    def consequences(self, ctx: Context, fact: Theorem) -> Iterable[Theorem]: ...

    def unguarded(self, ctx: Context) -> list[Theorem]: ...


@dataclass(eq=False)
class Session:
    """What the contexts of one proof share. All state of the prover is here."""

    library: Library
    solver: Tactic
    procedures: Procedures
    almost_sure: AlmostSure
    effort: float = 1  # multiplies the budget of each search
    trace: Trace | None = None
    examples: Examples | None = None  # for the goal in hand
    steps: int = 10**9  # left of the allowance in force
    spent: int = 0
    barred: bool = False  # whether rules with larger premises than their claims are held back
    past: frozenset[Term] = frozenset()  # such as k - 1, where a line sets the terms before k apart
    state: dict[Hashable, Any] = field(default_factory=dict)  # for the procedures' own use
    grantable: frozenset[Term] = frozenset()  # the variables whose means and integrals may be taken to exist
    granted: set[Term] = field(default_factory=set)
    paying: bool = False  # whether a debt is being proved at the quick depth
    proved: dict[Term, list[Theorem]] = field(default_factory=dict)
    active: dict[tuple[Knowledge, Term, int], None] = field(default_factory=dict)
    # A fact at an outcome, and the almost sure theorems that it stands for.
    pointwise: dict[Term, list[Theorem]] = field(default_factory=dict)
    needs: list[Term] = field(default_factory=list)  # open premises of the cited lemmas
    wanted: dict[Lemma | Theorem, list[Term]] = field(default_factory=dict)  # what guessed ones need or give
    methods: dict[Term, Method] = field(default_factory=dict)  # how each goal was closed


@dataclass(frozen=True, eq=False)
class Context:
    session: Session
    knowledge: Knowledge
    depth: int = ROUTINE
    citations: tuple[Citation, ...] = ()
    focus: tuple[Theorem, ...] = ()  # facts that the hints point at
    thorough: bool = False  # whether the costly scalar and analytic methods may run

    @property
    def library(self) -> Library:
        return self.session.library

    def spend(self, steps: int = 1) -> None:
        """One step is about one small query to Z3."""
        self.session.steps -= steps
        self.session.spent += steps
        if self.session.steps < 0:
            raise OutOfSteps

    def traced(self, label: str, goal: Term, run: Callable[[], Theorem | None]) -> Theorem | None:
        if (trace := self.session.trace) is None:
            return run()
        call, before = trace.enter(label, goal), self.session.spent
        try:
            theorem = run()
            call.outcome = "proved" if theorem else "failed"
            return theorem
        finally:
            call.steps = self.session.spent - before
            trace.running.pop()

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Computes a value once for these facts."""
        cache = self.knowledge.cache
        if key not in cache:
            cache[key] = compute()
        value: T = cache[key]
        return value

    @property
    def properties(self) -> frozenset[str]:
        """The heads of what is known, such as `independent`."""
        knowledge = self.knowledge
        rules = (rule.conclusion.op for rule in knowledge.rules.values())
        return self.cached("properties", lambda: frozenset((*(fact.op for fact in knowledge.facts), *rules)))

    @property
    def operators(self) -> frozenset[str]:
        """Those that what is known speaks of."""
        known = self.knowledge
        return self.cached(
            "operators", lambda: frozenset().union(*map(operators, (*known.facts, *known.rules)))
        )

    # Proving

    def prove(self, goal: Term) -> Theorem | None:
        """A theorem with exactly this total formula as its conclusion."""
        normal = normalize(goal)
        theorem = self.recall(normal) or self._attempt(normal)
        return theorem and self.release(restated(theorem, goal))

    def recall(self, normal: Term) -> Theorem | None:
        if normal is TRUE:
            return TRUTH
        known = self.knowledge.facts.get(normal)
        return known or next(filter(self.admits, self.session.proved.get(normal, ())), None)

    def remember(self, theorem: Theorem) -> None:
        for part in conjuncts(theorem.conclusion):
            fact = normalized(kernel.collect(part, theorem))
            self.session.proved.setdefault(fact.conclusion, []).append(fact)

    def admits(self, theorem: Theorem) -> bool:
        return theorem.hypotheses <= self.knowledge.assumed or not self.debts(theorem)

    def debts(self, theorem: Theorem) -> list[Term]:
        """The theorem's hypotheses that are neither assumed here nor almost sure at an open outcome."""
        beyond = theorem.hypotheses - self.knowledge.assumed - self.session.granted
        return sorted(
            (h for h in beyond if not self._is_almost_sure(h)), key=lambda debt: (debt.size, debt.key)
        )

    def _is_almost_sure(self, formula: Term) -> bool:
        return any(
            fact.hypotheses - self.session.granted <= self.knowledge.assumed
            and fact.conclusion.args[0] is normalize(outcome.law)
            and outcome.variable not in fact.conclusion.free
            and apply(fact.conclusion.args[1], outcome.variable) is formula
            for fact in self.session.pointwise.get(formula, ())
            for outcome in self.knowledge.outcomes
        )

    def _attempt(self, goal: Term) -> Theorem | None:
        session, key = self.session, (self.knowledge, goal, min(self.depth, ROUTINE))
        failure = (goal, self.depth, self.citations, self.focus, self.thorough, session.barred)
        if key in session.active or failure in self.knowledge.cache or len(session.active) > _MAX_NESTING:
            return None
        self.spend()
        if self.is_false(goal):
            self.knowledge.cache[failure] = None
            return None
        session.active[key] = None
        try:
            theorem = session.solver(self, goal)
        finally:
            del session.active[key]
        if theorem is None or not self.admits(theorem):
            self.knowledge.cache[failure] = None
            return None
        session.proved.setdefault(goal, []).append(theorem)
        return theorem

    def is_false(self, formula: Term) -> bool:
        """Whether it is seen to fail in an example. None is drawn for a goal that is quickly proved."""
        examples = self.session.examples
        if examples is None or self.session.spent < examples.due:
            return False
        return self.cached((examples, formula), lambda: examples.refutes(self.knowledge, formula))

    def at(self, depth: int) -> Context:
        """The same facts, with no hints and no search, at the given depth."""
        return Context(self.session, self.knowledge, depth)

    def shallower(self) -> Context:
        return replace(self, depth=max(self.depth - 1, QUICK))

    def quick(self, goal: Term) -> Theorem | None:
        return self.at(QUICK).prove(goal)

    def routine(self, goal: Term) -> Theorem | None:
        return self.at(ROUTINE).prove(goal)

    # Lemmas, as they are or by name. Each gives None while the library has not yet come to the name.

    def instance(self, source: Lemma | str, /, **values: Term) -> Theorem | None:
        """That the lemma's premise implies its claim, at these values. `law` is its probability law."""
        lemma = self.library.get(source) if isinstance(source, str) else source
        binding = lemma and binding_for(lemma, values)
        return instantiated(claim_of(lemma), binding) if lemma and binding else None

    def use(self, source: Lemma | str, /, *given: Theorem, **values: Term) -> Theorem | None:
        """The lemma's claim. Premises that are not given are proved at the quick depth."""
        lemma = self.library.get(source) if isinstance(source, str) else source
        binding = lemma and binding_for(lemma, values)
        whole = (
            detach(instantiated(schema(lemma), binding), self.quick, *given) if lemma and binding else None
        )
        if not (lemma and binding and whole):
            return None
        claim = instantiated(claim_of(lemma), binding).conclusion.args[1]
        if claim is not whole.conclusion:
            self.remember(whole)  # that the claim is defined is often the point
        return kernel.collect(claim, whole)

    def use_marked(
        self, mark: Mark, head: Hashable, values: Sequence[Term], *given: Theorem
    ) -> Theorem | None:
        """By the first lemma with this mark and head whose premises hold at the values of its slots."""
        found = (self.use(m.lemma, *given, **m.values(*values)) for m in self.library.marked(mark, head))
        return next(filter(None, found), None)

    # Adding to what is known

    def over(self, knowledge: Knowledge) -> Context:
        return Context(self.session, knowledge, self.depth, self.citations, self.focus, self.thorough)

    def assume(self, formula: Term) -> Context:
        """Each conjunct becomes a hypothesis of the theorems that use it."""
        return self.know(*map(assume, conjuncts(formula)))

    def know(self, *theorems: Theorem) -> Context:
        def extend() -> Knowledge:
            inner = self.over(self.knowledge.copy())
            inner.file(theorems)
            closed = [rule for rule in inner.knowledge.rules.values() if not rule.unknowns]
            inner.file(filter(None, [detach(rule.theorem, inner.knowledge.facts.get) for rule in closed]))
            for formula, fact in list(inner.knowledge.facts.items()):
                # What a forward lemma adds still carries the conditions for its hypothesis to be defined.
                if fact.cites and formula.op == "implies" and formula not in self.knowledge.facts:
                    inner.file(filter(None, [detach(fact, inner.knowledge.facts.get)]))
            if any("ae" in operators(theorem.conclusion) for theorem in theorems):
                inner.file(self.session.almost_sure.unguarded(inner))
            return inner.knowledge

        return self.over(self.cached(theorems, extend)) if theorems else self

    def file(self, theorems: Iterable[Theorem]) -> None:
        """Fills knowledge that is still being built."""
        knowledge = self.knowledge
        for theorem in theorems:
            knowledge.assumed |= theorem.hypotheses
            knowledge.variables = knowledge.variables.union(
                theorem.conclusion.free, *(h.free for h in theorem.hypotheses)
            )
            for part in conjuncts(theorem.conclusion):
                normal = normalize(part)
                if (
                    normal not in knowledge.facts
                    and is_compound(normal)
                    and normal.op not in ("ae", "and", "or")
                    and not is_plain(normal)
                ):
                    knowledge.facts[normal] = normalized(kernel.collect(part, theorem))
                    self.file(self._consequences(knowledge.facts[normal]))
            for rule in self.rules(theorem):
                fact = ground_fact(rule)
                if fact is None:
                    knowledge.rules.setdefault(rule.theorem.conclusion, rule)
                elif fact.conclusion not in knowledge.facts:
                    knowledge.facts[fact.conclusion] = fact
                    self.file(self._consequences(fact))
        knowledge.cache.clear()

    def rules(self, theorem: Theorem) -> tuple[Rule, ...]:
        return rules_of(theorem, self.library.marked(FORWARD))

    def _consequences(self, fact: Theorem) -> Iterator[Theorem]:
        if fact.conclusion.op in ("ae", "all"):
            yield from self.session.almost_sure.consequences(self, fact)
        elif fact.conclusion.op == "any" and not _is_nonempty_range(self, fact.conclusion):
            variable = self.fresh("witness", fact.conclusion.args[0].sort.args[0])
            formula = conj(*(apply(part, variable) for part in fact.conclusion.args))
            self.knowledge.witnesses += (Witness(variable, formula, fact),)
            self.knowledge.fixed += (variable,)
            self.knowledge.variables |= variable.free
            yield assuming(formula)

    def hinted(self, hints: Iterable[Hint]) -> Context:
        citations = [hint if isinstance(hint, Citation) else Citation(hint) for hint in hints]
        unbound = (citation.source for citation in citations if not citation.bindings)
        local = [source for source in unbound if isinstance(source, Theorem)]
        facts = [fact for theorem in local for fact in map(ground_fact, self.rules(theorem)) if fact]
        plain = [theorem for theorem in local if all(map(ground_fact, self.rules(theorem)))]
        citations = [citation for citation in citations if citation.source not in plain]
        inner = self.know(*(theorem for theorem in local if not self._knows(theorem)))
        return replace(inner, citations=(*self.citations, *citations), focus=(*self.focus, *facts))

    def _knows(self, theorem: Theorem) -> bool:
        parts = conjuncts(normalize(theorem.conclusion))
        return self.admits(theorem) and all(part in self.knowledge.facts for part in parts)

    # Binders

    def fresh(self, name: str, sort: Sort, *avoid: Term) -> Term:
        return fresh(name, sort, *self.knowledge.variables, *avoid)

    def fix(self, domain: Term, *avoid: Term) -> tuple[Context, Term]:
        """An arbitrary member of a set, and the context that knows it."""
        variable = self.fresh("i", domain.sort.args[0], domain, *avoid)

        def extend() -> Knowledge:
            inner = self.fixing(variable)
            inner.knowledge.domains = {**inner.knowledge.domains, variable: domain}
            inner.file(map(assume, conjuncts(apply(domain, variable))))
            return inner.knowledge

        return self.over(self.cached((domain, variable), extend)), variable

    def at_outcome(self, law: Term, *avoid: Term) -> tuple[Context, Term]:
        """A draw from a law, and the context in which what is almost sure holds of it."""
        variable = self.fresh("w", law.sort.args[0], law, *avoid)
        return self.over(
            self.cached((law, variable), lambda: self.session.almost_sure.enter(self, law, variable))
        ), variable

    def under(self, variable: Term) -> Context:
        knowledge = self.knowledge.copy()
        knowledge.variables |= variable.free
        knowledge.outside = variable, self.knowledge
        knowledge.before = {**knowledge.before, variable: self.knowledge}
        return self.over(knowledge)

    def fixing(self, variable: Term) -> Context:
        """With a variable that a written proof introduces as arbitrary."""
        inner = self.under(variable)
        inner.knowledge.fixed += (variable,)
        return inner

    def outside(self, variable: Term) -> Context:
        """The context as it was before a variable was bound."""
        return self.over(self.knowledge.before[variable])

    def release(self, theorem: Theorem) -> Theorem:
        """Removes the witnesses that a theorem used but does not mention."""
        for witness in reversed(self.knowledge.witnesses):
            own = frozenset(conjuncts(witness.formula))
            if witness.variable not in theorem.conclusion.free:
                about = {h for h in theorem.hypotheses if witness.variable in h.free}
                if about <= own and not own.isdisjoint(theorem.hypotheses):
                    theorem = kernel.choose(witness.existence, witness.variable, theorem)
        return theorem

    def generalize(self, variable: Term, domain: Term, theorem: Theorem) -> Theorem | None:
        """Leaves the context that `fix` gave; None if the theorem still depends on the variable."""
        theorem = self.release(theorem)
        own = frozenset(conjuncts(apply(domain, variable)))
        if any(variable in h.free for h in theorem.hypotheses - own):
            return None
        return kernel.generalize(variable, domain, theorem)


def _is_nonempty_range(ctx: Context, formula: Term) -> bool:
    """Such a fact needs no witness, where the ends of the range already show it."""
    domain, holds = formula.args
    return (
        domain.op == "range"
        and holds is everything(REAL)
        and ctx.quick(apply(domain, domain.args[0])) is not None
    )
