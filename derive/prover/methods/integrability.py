"""Shows a random variable integrable: by linearity, by marked rules, or by comparison with one that is."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.almost_sure import almost_surely
from derive.prover.engine.binders import combined, distribute
from derive.prover.engine.context import Context
from derive.prover.engine.instances import at_same_members, may_match, targets_of, triggers
from derive.prover.engine.lemma_names import Named
from derive.prover.engine.logic import detach, normalized, restated
from derive.prover.engine.matching import matches, unknowns
from derive.prover.engine.rules import instantiated
from derive.prover.engine.shapes import monomials, operators, separate, symbols
from derive.prover.methods.backward import backward
from derive.prover.rewriting.simplify import under_binder
from derive.terms.build import ONE, ZERO, add, le, mul, ne, neg, power
from derive.terms.sorts import REAL
from derive.terms.term import Term, apply, lam, num, op

_MAX_KNOWN = 6


def integrable(ctx: Context, goal: Term) -> Theorem | None:
    ctx = ctx.at(0)
    law, fn = goal.args
    inner, outcome = ctx.at_outcome(law, goal)
    problem = _Problem(ctx, inner, law, outcome, normalize(apply(fn, outcome)))
    if outcome not in problem.body.free:
        return ctx.use(Named.EXPECTATION_CONSTANT, law=law, c=problem.body) and ctx.recall(goal)
    theorem = (
        problem.by_linearity()
        or backward(ctx, goal)
        or problem.by_solving()
        or problem.by_domination()
        or problem.by_simplifying(goal)
    )
    return theorem and restated(theorem, goal)


class _Problem:
    def __init__(self, ctx: Context, inner: Context, law: Term, outcome: Term, body: Term) -> None:
        self.ctx, self.inner, self.law, self.outcome, self.body = ctx, inner, law, outcome, body

    def claim(self, body: Term) -> Term:
        return op("integrable", self.law, lam(self.outcome, body))

    def dominated(self, majorant: Term, pointwise: Theorem | None = None) -> Theorem | None:
        """From abs(body) <= abs(majorant)."""
        wanted = le(op("abs", self.body), op("abs", majorant))
        known = self.inner.know(pointwise) if pointwise else self.inner
        proof = known.quick(wanted)
        proof = proof and almost_surely(self.ctx, self.law, self.outcome, known.release(proof))
        values = {"X": lam(self.outcome, self.body), "Y": lam(self.outcome, majorant)}
        return proof and self.ctx.use(Named.INTEGRABLE_DOMINATED, proof, law=self.law, **values)

    def by_linearity(self) -> Theorem | None:
        parts = [(c, lam(self.outcome, part)) for c, part in separate(self.body, self.outcome)]
        if len(parts) == 1 and parts[0][0] is ONE:
            return None
        if all(self.ctx.prove(op("integrable", self.law, fn)) for _, fn in parts):
            distribute(self.ctx, "E", self.law, parts)
            return self.ctx.recall(normalize(self.claim(self.body)))
        # A sum of absolute values or of known sums need not split all the way.
        known = next((g for g in self.known() if g is not self.body and _is_part(g, self.body)), None)
        return (
            self.combination([(ONE, known), (ONE, normalize(add(self.body, neg(known))))]) if known else None
        )

    def combination(self, parts: list[tuple[Term, Term]]) -> Theorem | None:
        functions = [(c, normalize(lam(self.outcome, part))) for c, part in parts]
        if not distribute(self.ctx, "E", self.law, functions):
            return None
        return self.ctx.recall(op("integrable", self.law, combined(self.ctx, self.law, functions)))

    def known(self) -> list[Term]:
        """Integrable variables that have to do with this one, the closest first."""
        return self.ctx.cached(("integrable", self.law, self.body), self._known)

    def _known(self) -> list[Term]:
        formulas = [p for p in self.ctx.knowledge.facts if p.op == "integrable"] + list(self._from_rules())
        bodies = [normalize(apply(p.args[1], self.outcome)) for p in formulas if p.args[0] is self.law]
        own = symbols(self.body)
        bodies += [term for body in bodies if own <= symbols(body) for term in self._summands(body)]
        bodies = [body for body in dict.fromkeys(bodies) if self.outcome in body.free]
        return sorted(
            bodies, key=lambda body: (own.isdisjoint(symbols(body)), len(own ^ symbols(body)), body.size)
        )

    def _summands(self, whole: Term) -> Iterator[Term]:
        """The terms of an integrable sum at the indices in hand, where they are no larger than it."""
        for index in self.ctx.knowledge.fixed[-2:] if whole.op == "sum" else ():
            if index.sort is whole.args[1].sort.args[0] and index in self.body.free:
                term = normalize(apply(whole.args[1], index))
                if fact := _Problem(self.ctx, self.inner, self.law, self.outcome, term).dominated(whole):
                    self.ctx.remember(fact)
                    yield term

    def _from_rules(self) -> Iterator[Term]:
        targets = targets_of(self.body)
        for rule in self.ctx.knowledge.rules.values():
            if rule.conclusion.op != "integrable" or rule.conclusion.args[0] is not self.law:
                continue
            pattern = normalize(apply(rule.conclusion.args[1], self.outcome))
            found = (
                binding
                for trigger in triggers(pattern)
                for target in targets
                if may_match(trigger, target)
                for binding in matches(trigger, target, 1, (self.outcome,))[:1]
            )
            members = at_same_members(pattern, self.body) if "sum" in operators(pattern) else ()
            for binding in islice(chain(found, members), 4):
                instance = instantiated(rule.theorem, binding)
                if not unknowns(instance.conclusion) and (fact := detach(instance, self.ctx.quick)):
                    self.ctx.remember(fact)
                    yield normalized(fact).conclusion

    def by_solving(self) -> Theorem | None:
        """The body is a term of a known integrable sum whose other terms are integrable."""
        for whole in self.known()[: 2 * _MAX_KNOWN]:
            scale = next((c for c, part in separate(whole, self.outcome) if part is self.body), None)
            if scale and self.ctx.quick(ne(scale, ZERO)):
                others = normalize(add(whole, neg(mul(scale, self.body))))
                inverse = op("inv", scale)
                if self.ctx.prove(self.claim(others)) and self.combination(
                    [(inverse, whole), (neg(inverse), others)]
                ):
                    return self.dominated(mul(inverse, scale, self.body))
        return None

    def by_domination(self) -> Theorem | None:
        if len(separate(self.body, self.outcome)) > 3:
            return None
        known = self.known()[:_MAX_KNOWN]
        for count in dict.fromkeys(min(count, len(known)) for count in (1, 2, _MAX_KNOWN) if known):
            sizes = [op("abs", body) for body in known[:count]]
            coefficients = [
                c for body in known[:count] for c, _ in separate(body, self.outcome) if c.op != "num"
            ]
            still = [atom for atom in targets_of(*coefficients) if atom.op != "inv" and atom.sort == REAL][:3]
            for scale in dict.fromkeys((num(4), mul(num(4), add(ONE, *(power(c, 2) for c in still))))):
                majorant = mul(scale, add(ONE, *sizes))
                pointwise = self.inner.quick(le(op("abs", self.body), majorant))
                if pointwise and self.combination([(scale, part) for part in (ONE, *sizes)]):
                    return self.dominated(majorant, pointwise)
        return None

    def by_simplifying(self, goal: Term) -> Theorem | None:
        equation = under_binder(self.ctx, goal)
        simpler = equation and self.ctx.prove(equation.conclusion.args[1])
        return equation and simpler and kernel.transport(kernel.symmetry(equation), simpler)


def _is_part(part: Term, whole: Term) -> bool:
    return len(monomials(part)) > 1 and set(monomials(part)) < set(monomials(whole))
