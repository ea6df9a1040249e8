"""The standard form of a number that is made from vectors and matrices: a polynomial in networks.

Products, transposes and traces are written out as sums, which stay sums: no dimension is ever fixed.
Terms that are equal by the laws of matrix algebra get one form. Known equations rewrite parts of networks.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from derive.kernel import theorem as kernel
from derive.kernel.algebra import normal_form
from derive.kernel.definitions import unfold
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.algebra.equations import Equation, is_definition, is_exchange, oriented
from derive.prover.algebra.marks import CANCEL, ENTRYWISE, EXPAND, parameters, special_case
from derive.prover.algebra.nested_sums import (
    collapsed,
    in_front,
    innermost,
    point_of,
    reordered,
    result,
    then,
    under,
)
from derive.prover.algebra.networks import (
    exact_matches,
    is_delta,
    is_upright,
    network,
    occurrences,
    standard_order,
    telling_matches,
)
from derive.prover.algebra.vocabulary import expanded
from derive.prover.engine.binders import distribute
from derive.prover.engine.context import ROUTINE, Context
from derive.prover.engine.library import Marked
from derive.prover.engine.logic import TRUTH, arithmetic_law, as_rewrite, by_logic, chain, detach, normalized
from derive.prover.engine.marks import ARITHMETIC, EXCHANGE, is_opaque
from derive.prover.engine.matching import resolve
from derive.prover.engine.premises import by_linear_facts
from derive.prover.engine.rules import Rule, binding_for, claim_of, instantiated, rules_of, schema
from derive.prover.engine.shapes import is_plain, is_polynomial, notions, operators, separate
from derive.prover.methods.notions import unfolding
from derive.prover.rewriting.simplify import by_rewriting_lemma, simplify
from derive.terms.build import ONE, TRUE, add, conjuncts, constant, eq, indicator, mul, sub
from derive.terms.notions import is_notion
from derive.terms.sorts import BOOL, REAL
from derive.terms.term import Term, apply, lam, num, op, rebuild, substitute, subterms, var

MAX_SEARCHES = 3
_MAX_REWRITES = 24  # inside each other
_POLYNOMIAL = ARITHMETIC | {"var", "bound", "app", "lam", "sqrt", "sum", "range", "E", "ite", "eq"}
_A, _B, _X, _Y = (var(name) for name in "abxy")


@dataclass
class Progress:
    """What is under way in one session."""

    open: set[Hashable] = field(default_factory=set)  # the terms that are being reduced
    cuts: int = 0  # how often one was met again; a form that rests on such a cut is not kept
    laws: dict[Hashable, list[Equation]] = field(default_factory=dict)  # those found so far
    searches: int = 0  # with lemmas, inside each other


def progress_of(ctx: Context) -> Progress:
    progress: Progress = ctx.session.state.setdefault(Progress, Progress())
    return progress


@dataclass(frozen=True)
class Algebra:
    """`loose` holds the indices of the sums around a term, into whose network it will go."""

    ctx: Context
    equations: tuple[Equation, ...] = ()
    loose: frozenset[Term] = frozenset()
    rewrites: int = 0
    orienting: int = 0  # how many equations are being brought to their standard form, one for the other

    def standard(self, term: Term) -> Theorem:
        """term = its standard form."""
        return then(normal_form(term), self.reduced)

    def form(self, term: Term) -> Term:
        return result(self.standard(term))

    def at(self, ctx: Context) -> Algebra:
        return replace(self, ctx=ctx)

    def reduced(self, term: Term) -> Theorem | None:
        """For a term in normal form. None if it is standard already."""
        if not term.args or term.sort not in (REAL, BOOL) or is_opaque(term):
            return None
        knowledge = self.ctx.knowledge
        while knowledge.outside and knowledge.outside[0] not in term.free:
            knowledge = knowledge.outside[1]
        own = replace(self, ctx=self.ctx.over(knowledge), loose=self.loose & term.free)
        cache, key = knowledge.cache, ("contracted", term, self.equations, own.loose)
        if key in cache:
            equation: Theorem | None = cache[key]
            return equation
        progress = progress_of(self.ctx)
        if key in progress.open:
            progress.cuts += 1  # a rewrite must not wait for itself
            return None
        cuts = progress.cuts
        progress.open.add(key)
        try:
            found = own._reduced(term)
        finally:
            progress.open.remove(key)
        found = found and as_rewrite(term, found)
        found = found if found and result(found) is not term else None
        if progress.cuts == cuts:
            cache[key] = found
        return found

    def _further(self, step: Theorem) -> Theorem:
        return chain(step, self.standard(result(step)))

    def _rewritten(self, step: Theorem) -> Theorem:
        self.ctx.spend()
        return replace(self, rewrites=self.rewrites + 1)._further(step)

    def _reduced(self, term: Term) -> Theorem | None:
        if term.op == "sum":
            return self._sum(term)
        if term.op == "E":
            return self._mean(term)
        if is_notion(term) and self.ctx.library.marked(EXPAND, term.op):
            return self._further(unfold(term))
        if step := self._before_its_parts(term):
            return self._rewritten(step)
        if is_polynomial(term):
            return self._in_parts(term)
        plain = replace(self, loose=frozenset())
        parts = is_notion(term) and plain._entrywise(term) or plain._in_parts(term)
        if parts is None:
            return self._factor(term)
        parts = as_rewrite(term, parts)
        return (
            self._further(parts)
            if result(parts).op != term.op or is_notion(term)
            else then(parts, self._factor)
        )

    def _before_its_parts(self, term: Term) -> Theorem | None:
        """What a lemma says of a term as it is written, such as a squared norm or `det(A*B)`."""
        if term.op == "ite" and term.args[0].op == "and" and term.sort is REAL:
            if inside := by_linear_facts(self.ctx, term.args[0]):  # as for an index in its range
                return by_logic(eq(term, term.args[1]), inside)
        if term.op == "ite" and term.args[0].op == "eq" and term.sort is REAL and not is_delta(term):
            if term.args[0].args[0].sort is REAL:
                test, delta = eq(_A, _B), indicator(eq(_A, _B))
                law = eq(op("ite", test, _X, _Y), add(_Y, mul(delta, sub(_X, _Y))))
                return _by_law(law, (*term.args[0].args, *term.args[1:]))
        for marked in self.ctx.library.marked(EXPAND, special_case(term.op)) if is_notion(term) else ():
            for rule in rules_of(claim_of(marked.lemma)) if self.rewrites < _MAX_REWRITES else ():
                for binding in telling_matches(rule.conclusion.args[0], term):
                    if step := Equation(rule.theorem).at(self.ctx, binding, _premise):
                        return step
        is_root = term.op == "pow" and (term.args[0].op == "sqrt" or is_notion(term.args[0]))
        return by_rewriting_lemma(self.ctx, term) if is_root or is_notion(term) else None

    def _in_parts(self, term: Term) -> Theorem | None:
        changed = [equation for arg in term.args if (equation := self.reduced(arg))]
        return kernel.congruence(term, *changed) if changed else None

    # Single factors

    def _standard_array(self, term: Term, marked: Marked) -> tuple[Term, Term, Theorem | None]:
        given = parameters(term)
        array = given[marked.slots.index(marked.slots[-2])]
        (variable,) = (each for each in marked.lemma.statement.variables if each.term is marked.slots[-2])
        sizes = [given[marked.slots.index(domain.args[1])] for domain in variable.domains]
        return array, *self.entries(array, [op("range", ONE, size) for size in sizes])

    def with_standard_arrays(self, term: Term) -> Term:
        for marked in self.ctx.library.marked(ENTRYWISE, term.op):
            array, entries, _ = self._standard_array(term, marked)
            return rebuild(term, tuple(entries if arg is array else arg for arg in term.args))
        return term

    def _entrywise(self, term: Term) -> Theorem | None:
        """Brings the entries of a notion's vector or matrix to their standard form."""
        for marked in self.ctx.library.marked(ENTRYWISE, term.op):
            given, (array, entries, agree) = parameters(term), self._standard_array(term, marked)
            binding = agree and binding_for(marked.lemma, marked.values(*given, array, entries))
            whole = (
                agree
                and binding
                and detach(instantiated(schema(marked.lemma), binding), self.ctx.quick, agree)
            )
            if whole:
                for rule in (each for each in rules_of(whole) if not each.unknowns):
                    self.ctx.remember(detach(rule.theorem, self.ctx.quick) or TRUTH)  # that it is defined
                found: Theorem | None = kernel.collect(list(conjuncts(whole.conclusion))[-1], whole)
                for index in term.args[len(given) :]:
                    found = found and detach(kernel.specialize(found, index), self.ctx.quick)
                return found
        return None

    def entries(self, array: Term, domains: Sequence[Term]) -> tuple[Term, Theorem | None]:
        """The array with standard entries, and that these are equal to its own. None if they are its own."""
        if not domains:
            equation = self.standard(array)
            return result(equation), equation if result(equation) is not normalize(array) else None
        inner, index = self.ctx.fix(domains[0], array)
        entry, agree = self.at(inner).entries(apply(array, index), domains[1:])
        return normalize(lam(index, entry)), agree and inner.generalize(index, domains[0], agree)

    def _factor(self, term: Term) -> Theorem | None:
        if term.sort is not REAL:
            return None
        for equation in self._equations_on([term]) if self.rewrites < _MAX_REWRITES else ():
            for binding in () if equation.is_symmetry else exact_matches(equation.left, term):
                if step := equation.at(self.ctx, binding):
                    return self._rewritten(step)
        return self._upright(self.ctx, term)

    def _mirror(self, factor: Term) -> Term | None:
        if is_delta(factor):
            return indicator(eq(*reversed(factor.args[0].args)))
        for equation in self._equations_on([factor]):
            for binding in exact_matches(equation.left, factor) if equation.is_symmetry else ():
                return resolve(equation.right, binding)
        return None

    def _upright(self, ctx: Context, term: Term) -> Theorem | None:
        """Puts the indices of each symmetric factor of a product in their standard order."""
        if is_polynomial(term):
            changed = [equation for arg in term.args if (equation := self._upright(ctx, arg))]
            return kernel.congruence(term, *changed) if changed else None
        if self._mirror(term) is None or is_upright(term, ctx.knowledge.fixed):
            return None
        if is_delta(term):
            law = eq(indicator(eq(_A, _B)), indicator(eq(_B, _A)))
            return _by_law(law, term.args[0].args) if term.args[0].args[0].sort is REAL else None
        symmetries = (each for each in self._equations_on([term]) if each.is_symmetry)
        steps = (each.at(ctx, binding) for each in symmetries for binding in exact_matches(each.left, term))
        return next(filter(None, steps), None)

    # Sums and means

    def _body(self, ctx: Context, body: Term) -> Theorem | None:
        return replace(self, ctx=ctx, loose=self.loose | {ctx.knowledge.fixed[-1]}).reduced(body)

    def _sum(self, term: Term) -> Theorem | None:
        return then(under(self.ctx, term, self._body) or kernel.reflexivity(term), self._termwise)

    def at_outcome(self, term: Term) -> Theorem | None:
        """Brings the body of a mean to its standard form, with the equations that hold almost surely."""

        def body(inner: Context, value: Term) -> Theorem | None:
            known = self.ctx.knowledge.rules
            new = [rule for formula, rule in inner.knowledge.rules.items() if formula not in known]
            # One that writes a mean would be wanted again for its own standard form.
            new = new if self.orienting < 2 else []
            return replace(self, ctx=inner, loose=frozenset()).knowing(new).reduced(value)

        return under(self.ctx, term, body)

    def _mean(self, term: Term) -> Theorem | None:
        return then(self.at_outcome(term) or kernel.reflexivity(term), self._termwise)

    def _termwise(self, term: Term) -> Theorem | None:
        """Splits a sum or a mean with a standard body into its monomials."""
        domain, fn = term.args
        variable = self.ctx.fresh("x", fn.sort.args[0], term)
        parts = [
            (c, normalize(lam(variable, part)))
            for c, part in separate(normalize(apply(fn, variable)), variable)
        ]
        split = distribute(self.ctx, term.op, domain, parts)
        if split is None:
            return None
        single = self._network if term.op == "sum" else self._moment
        steps = {whole: single(whole) for whole in (op(term.op, domain, part) for _, part in parts)}
        return then(as_rewrite(term, split), partial(_replaced, steps))

    def _moment(self, term: Term) -> Theorem | None:
        """The mean of one product."""
        law, fn = term.args
        outcome = self.ctx.fresh("w", fn.sort.args[0], term)
        gathered = under(self.ctx, term, lambda ctx, body: in_front(ctx, body, body.free & {outcome}))
        total = apply(result(gathered).args[1] if gathered else fn, outcome)
        if total.op == "sum" and outcome not in total.args[0].free:
            values = law, total.args[0], constant(outcome.sort, ONE), lam(outcome, total.args[1])
            if moved := self.ctx.use_marked(EXCHANGE, "E", values):
                return self._further(chain(gathered or kernel.reflexivity(term), moved))
        elif step := self._factor(term):
            return step
        elif _is_simple(term) and self.rewrites < _MAX_REWRITES and (step := simplify(self.ctx, term)):
            return self._rewritten(step)
        return None

    def _network(self, term: Term) -> Theorem | None:
        """The sum of one product."""
        if not term.args[1].args or term.args[1].op != "lam" or term.args[1].args[0].loose:
            gathered = under(
                self.ctx, term, lambda ctx, body: in_front(ctx, body, frozenset(ctx.knowledge.fixed[-1:]))
            )
            return then(gathered or kernel.reflexivity(term), self._contracted)
        return simplify(self.ctx, term)

    def _contracted(self, term: Term) -> Theorem | None:
        self.ctx.spend()
        whole = network(term)
        count = len(whole.indices)
        for place, index in enumerate(whole.indices):
            if any(point_of(factor, index) for factor in whole.factors):
                if step := innermost(self.ctx, term, count, [place], collapsed):
                    return self._further(step)
        for equation in self._equations_on(whole.factors) if self.rewrites < _MAX_REWRITES else ():
            for found in occurrences(equation.left, term, self._mirror) if equation.left.op == "sum" else ():
                if step := innermost(
                    self.ctx, term, count, found.inner, partial(self._by_equation, equation)
                ):
                    return self._rewritten(step)
        arrays = (each for factor in whole.factors if is_notion(factor) for each in parameters(factor))
        if self.loose & term.free and all(self.loose.isdisjoint(each.free) for each in arrays):
            return None  # it is ordered as a part of the larger network
        moved = reordered(self.ctx, term, standard_order(term, self.ctx.knowledge.fixed, self._mirror))
        return then(moved or kernel.reflexivity(term), partial(self._all_upright, self.ctx))

    def _all_upright(self, ctx: Context, term: Term) -> Theorem | None:
        whole = network(term)
        return (
            under(ctx, term, self._upright, len(whole.indices))
            if any(map(self._mirror, whole.factors))
            else None
        )

    def _by_equation(self, equation: Equation, ctx: Context, term: Term) -> Theorem | None:
        """For sums over just the indices that the equation sums over."""
        own = then(kernel.reflexivity(term), partial(self._all_upright, ctx))
        for found in occurrences(equation.left, term, self._mirror):
            if list(found.inner) == sorted(found.inner) and (instance := equation.at(ctx, found.binding)):
                product = mul(*found.rest, instance.conclusion.args[0])
                step = kernel.congruence(product, instance) if found.rest else instance
                same = as_rewrite(product, in_front(ctx, product, frozenset()) or kernel.reflexivity(product))
                same = then(same, partial(self._all_upright, ctx))
                if result(same) is result(own):
                    return chain(own, kernel.symmetry(same), step)
        return None

    # Equations

    def knowing(self, rules: Iterable[Rule]) -> Algebra:
        """With the equations among the rules: first definitions, then symmetries, then the rest."""
        pending = list(filter(is_equation, rules))
        algebra = self
        for stage in ("definitions", "symmetries", "others"):
            for rule in [each for each in pending if stage != "definitions" or is_definition(each)]:
                if stage == "symmetries" and not is_exchange(rule):
                    continue
                equation = algebra._oriented(rule)
                if equation and (stage != "symmetries" or equation.is_symmetry):
                    algebra = replace(algebra, equations=(*algebra.equations, equation))
                    pending.remove(rule)
        return algebra

    def confirms(self, rule: Rule) -> bool:
        """Whether an equation holds by the known ones."""
        ctx, values = self.ctx, {}
        for unknown in rule.unknowns:
            values[unknown] = ctx.fresh("e", unknown.sort)
            ctx = ctx.fixing(values[unknown])
        premise, claim = substitute(rule.theorem.conclusion, values).args
        return self.at(ctx.assume(premise)).form(claim) is TRUE

    def _oriented(self, rule: Rule) -> Equation | None:
        state, key = self.ctx.session.state, (oriented, rule.theorem, self.equations)
        if key not in state or (state[key] and not self.ctx.admits(state[key].theorem)):
            fresh_start = Algebra(self.ctx, self.equations, orienting=self.orienting + 1)
            state[key] = oriented(self.ctx, rule, lambda ctx, term: fresh_start.at(ctx).standard(term))
        equation: Equation | None = state[key]
        return equation

    def _equations_on(self, factors: Iterable[Term]) -> Iterator[Equation]:
        yield from self.equations
        for factor in factors:
            if is_notion(factor) and self.ctx.library.marked(CANCEL, factor.op):
                yield from self._laws_of(factor.op, parameters(factor))

    def _laws_of(self, head: str, given: tuple[Term, ...]) -> list[Equation]:
        """What the `cancel` lemmas say of one value of a notion, such as one inverse."""
        mentioned = frozenset().union(*(each.free for each in given))
        knowledge, state = self.ctx.knowledge, progress_of(self.ctx).laws
        while knowledge.outside and knowledge.outside[0] not in mentioned:
            knowledge = knowledge.outside[1]
        key, own = (CANCEL, head, given, self.equations), Algebra(self.ctx.over(knowledge), self.equations)
        if key in state or not mentioned <= knowledge.variables:
            return list(state.get(key, ()))  # the laws found so far serve to find the others
        if key not in knowledge.cache:
            state[key] = found = list[Equation]()
            try:
                for marked in own.ctx.library.marked(CANCEL, head):
                    instance = own.ctx.instance(marked.lemma, **marked.values(*given))
                    law = instance and detach(instance, partial(_premise, own.ctx))
                    for rule in rules_of(normalized(law)) if law else ():
                        found += filter(None, [own._oriented(rule)])
            finally:
                del state[key]
            knowledge.cache[key] = found
        return list(knowledge.cache[key])


def algebra_of(ctx: Context) -> Algebra:
    """With the equations that are known here."""

    def build() -> Algebra:
        facts = ctx.knowledge.facts
        values = (Rule(kernel.discharge(TRUE, facts[each])) for each in facts if _is_value(each))
        means = (_written_out(ctx, facts[each]) for each in facts if "integrable" in operators(each))
        plain = ctx.at(ROUTINE).know(*(fact for fact in means if fact.conclusion not in facts))
        return Algebra(plain).knowing([*ctx.knowledge.rules.values(), *values])

    return ctx.cached(algebra_of, build)


def _written_out(ctx: Context, fact: Theorem) -> Theorem:
    while equation := unfolding(fact.conclusion, expanded(ctx)):
        fact = normalized(kernel.transport(equation, fact))
    return fact


def is_equation(rule: Rule) -> bool:
    """A definition, or an equation between polynomials in entries, their sums and their means."""
    claim = rule.conclusion
    if claim.op != "eq" or claim.args[0].sort is not REAL or not all(map(is_plain, rule.premises)):
        return False
    if operators(claim) - notions(claim) - _POLYNOMIAL or any(
        each.sort is not REAL for each in rule.unknowns
    ):
        return is_definition(rule)
    # A higher moment of a sum is costly to write out, and no inner product has one.
    return is_definition(rule) or all(part.args[1] is num(2) for part in subterms(claim) if part.op == "pow")


def _is_value(formula: Term) -> bool:
    return formula.op == "eq" and {side.op for side in formula.args} == {"sum", "num"}


def _premise(ctx: Context, premise: Term) -> Theorem | None:
    """A property, such as symmetry, or that a determinant is not 0, is proved by identities alone."""
    progress = progress_of(ctx)
    searches, progress.searches = progress.searches, MAX_SEARCHES
    try:
        return ctx.quick(premise) or (ctx.routine(premise) if notions(premise) else None)
    finally:
        progress.searches = searches


def _is_simple(mean: Term) -> bool:
    return "sum" not in operators(mean)


def _by_law(law: Term, values: Sequence[Term]) -> Theorem | None:
    return detach(
        arithmetic_law(TRUE, law, dict(zip((_A, _B, _X, _Y), values, strict=False))), lambda _: None
    )


def _replaced(steps: dict[Term, Theorem | None], term: Term) -> Theorem | None:
    """In a polynomial, each of these atoms by what its equation gives."""
    if not is_polynomial(term):
        return steps.get(term)
    changed = [equation for arg in term.args if (equation := _replaced(steps, arg))]
    return kernel.congruence(term, *changed) if changed else None
