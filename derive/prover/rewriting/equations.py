"""Known equations that are safe to use from left to right."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.context import Context
from derive.prover.engine.instances import may_match
from derive.prover.engine.logic import assuming, detach
from derive.prover.engine.matching import matches, resolve, unknowns
from derive.prover.engine.rules import instantiated
from derive.prover.engine.shapes import BINDERS, operators
from derive.terms.build import ZERO, spine, sub
from derive.terms.sorts import BOOL, REAL
from derive.terms.statement import OUTCOME
from derive.terms.term import Term, subterms


@dataclass
class _Equations:
    takes_updates: bool
    ground: dict[Term, Theorem] = field(default_factory=dict)
    general: list[Theorem] = field(default_factory=list)  # premise implies equation
    depends: dict[Term, frozenset[Term]] = field(default_factory=dict)  # for each name that is replaced

    def mentions(self, term: Term) -> frozenset[Term]:
        return term.free.union(*(self.mentions_name(name) for name in term.free))

    def mentions_name(self, name: Term) -> frozenset[Term]:
        direct = self.depends.get(name, frozenset())
        return direct.union(*map(self.mentions_name, direct))

    def accepts(self, left: Term, right: Term, by_value: bool) -> bool:
        """A binder may be replaced by its value, and else a name by what defines it without circles."""
        if by_value and left.op == right.op == "E":
            return bool(unknowns(left)) and not unknowns(right)  # all members have the mean of one
        if by_value and right.op == "app" and right.args[1].sort is OUTCOME:
            return False  # a random variable is no plainer than the sum that defines it
        if by_value:
            plain = BINDERS.isdisjoint(operators(right)) and right.size < left.size
            return left.op in BINDERS and plain and not any(name in self.depends for name in right.free)
        head = spine(left)[0]
        if self.takes_updates and _is_an_update(left, right):
            return True
        if head.op != "var" or head in self.mentions(right) or left.sort is BOOL or unknowns(head):
            return False
        self.depends[head] = self.depends.get(head, frozenset()) | right.free
        return True

    def oriented(self, equation: Theorem) -> Theorem | None:
        left, right = equation.conclusion.args
        for by_value in (True, False):
            if (
                set(unknowns(right)) <= left.free
                and left not in self.ground
                and self.accepts(left, right, by_value)
            ):
                return equation
            if (
                set(unknowns(left)) <= right.free
                and right not in self.ground
                and self.accepts(right, left, by_value)
            ):
                return kernel.symmetry(equation)
        return None


def _is_an_update(left: Term, right: Term) -> bool:
    """It gives one member of a sequence by earlier ones, so that putting it in comes to an end."""
    head, indices = spine(left)
    if head.op != "var" or not indices or indices[0].sort is not REAL or unknowns(indices[0]):
        return False
    places = [part.args[1] for part in subterms(right) if part.op == "app" and part.args[0] is head]
    steps = [ZERO if place.loose else normalize(sub(indices[0], place)) for place in places]
    return bool(steps) and all(step.op == "num" and step.data > 0 for step in steps)


def with_updates(ctx: Context) -> Context | None:
    """Elsewhere they are left out, since most facts speak of the new member as it stands."""
    equations = (part for formula in ctx.knowledge.facts for part in subterms(formula) if part.op == "eq")
    if not any(_is_an_update(*each.args) or _is_an_update(*reversed(each.args)) for each in equations):
        return None
    knowledge = ctx.knowledge.copy()
    knowledge.puts_in_updates = True
    return ctx.over(knowledge)


def _collect(ctx: Context) -> _Equations:
    equations = _Equations(ctx.knowledge.puts_in_updates)
    for formula, fact in ctx.knowledge.facts.items():
        if formula.op == "eq" and (oriented := equations.oriented(fact)):
            equations.ground[oriented.conclusion.args[0]] = oriented
    for rule in ctx.knowledge.rules.values():
        if rule.conclusion.op == "eq":
            premise = rule.theorem.conclusion.args[0]
            if oriented := equations.oriented(kernel.modus_ponens(rule.theorem, assuming(premise))):
                equations.general.append(kernel.discharge(premise, oriented))
    return equations


def rewrite_by_equations(ctx: Context, term: Term) -> Theorem | None:
    if term.op not in ("var", "app") and term.op not in BINDERS:
        return None
    equations = ctx.cached("equations", lambda: _collect(ctx))
    if term in equations.ground:
        return equations.ground[term]
    for general in equations.general:
        pattern = general.conclusion.args[1].args[0]
        for binding in matches(pattern, term)[:1] if may_match(pattern, term) else ():
            instance = instantiated(general, binding)
            fits = resolve(pattern, binding) is term and not unknowns(instance.conclusion)
            fits = fits and general.conclusion.args[1].args[1] is not term
            if fits and (equation := detach(instance, ctx.quick)):
                return equation
    return None
