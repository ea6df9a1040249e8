"""Integrals and limits that have no closed form: that they exist, and how large they are."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, permutations

from derive.kernel import meaning
from derive.kernel import theorem as kernel
from derive.kernel.oracles.derivatives import differentiate
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.analysis import computer_algebra
from derive.prover.analysis.convergence.limit_laws import Limit
from derive.prover.analysis.convergence.limit_values import Limits, limit_value
from derive.prover.analysis.evaluation import (
    by_facts,
    continued,
    is_running,
    last_part,
    once,
    thoroughly,
    use_proving,
    value_of,
)
from derive.prover.analysis.forms import LINE, ends_of, is_written_out, root
from derive.prover.analysis.integration import by_antiderivative, by_linearity, integral_value, split
from derive.prover.analysis.marks import MAJORANT, evaluated
from derive.prover.engine.binders import Combination, combined, distribute
from derive.prover.engine.context import ROUTINE, Context
from derive.prover.engine.lemma_names import Named
from derive.prover.engine.logic import by_logic, detach, restated
from derive.prover.engine.marks import CONGRUENCE
from derive.prover.engine.premises import premises_for
from derive.prover.engine.shapes import (
    comparisons_in,
    margin,
    monomial,
    monomials,
    outer_atoms,
    polynomial,
    replace,
)
from derive.prover.methods.bounds import bound
from derive.prover.rewriting.simplify import simple_form, simplify
from derive.prover.scalar.samples import real_variables
from derive.terms.build import ONE, ZERO, add, conjuncts, div, eq, le, mul, neg, sub
from derive.terms.term import Term, apply, lam, num, op, substitute


def converges(ctx: Context, goal: Term) -> Theorem | None:
    """A series whose terms are eventually no larger than those of one that converges."""
    ctx, whole = ctx.at(ROUTINE), evaluated(eq(op("limit", *goal.args), ZERO))
    if whole.op != "series" or is_running(ctx, "comparison test"):
        return None
    limits = Limits(ctx, goal.args[0], goal)
    (low, fn), k = whole.args, limits.x
    term = normalize(apply(fn, k))

    def find() -> Theorem | None:
        limits.shows(le(add(low, ONE), k))
        for start, larger in _larger_terms(limits.inner, k, low, term):
            below = limits.lift(thoroughly(limits.inner).prove(le(op("abs", term), larger)))
            for marked in ctx.library.marked(MAJORANT, goal.op) if below else ():
                values = marked.values(low, fn, lam(k, larger), start)
                if below and (found := use_proving(ctx, marked.lemma, below, **values)):
                    return found
        return None

    theorem = once(ctx, "comparison test", goal, find)
    return theorem and restated(theorem, goal)


def _larger_terms(inner: Context, k: Term, low: Term, term: Term) -> Iterator[tuple[Term, Term]]:
    """Those of a series that is known to converge, a bound on a factor, or an integral beside the term."""
    for fact in inner.knowledge.facts:
        known = evaluated(eq(op("limit", *fact.args), ZERO)) if fact.op == "converges" else fact
        if known.op == "series":
            yield known.args[0], normalize(apply(known.args[1], k))
    for given in () if is_written_out(term, k) else _stated_bounds(inner, term):
        if term not in outer_atoms(given.args[1]) and given.args[1].op != "num":
            yield low, given.args[1]
    yield from ((low, larger) for larger in _majorants(inner, k, LINE, term))
    for primitive in computer_algebra.antiderivatives(inner, term, k)[:1] if is_written_out(term, k) else ():
        yield add(low, ONE), sub(primitive, substitute(primitive, {k: sub(k, ONE)}))


def has_integral(ctx: Context, goal: Term) -> Theorem | None:
    ctx = ctx.at(ROUTINE)

    def find() -> Theorem | None:
        domain, fn = goal.args
        for method in (_by_value, by_linearity, _by_restriction, _by_domination):
            if method(ctx, domain, fn) and (theorem := ctx.recall(goal)):
                return theorem
        return None

    return once(ctx, "exists", goal, find)


def _by_value(ctx: Context, domain: Term, fn: Term) -> Theorem | None:
    return integral_value(ctx, op("integral", domain, fn))


def _by_restriction(ctx: Context, domain: Term, fn: Term) -> Theorem | None:
    """From an integral over a larger interval that is known, or that has a value."""
    low, high = ends_of(domain) or (None, None)
    known = [p.args[0] for p in ctx.knowledge.facts if p.op == "has_integral" and p.args[1] is fn]
    for whole in (whole for whole in (*known, LINE, op("above", ZERO)) if whole is not domain):
        ends = ends_of(whole)
        cut = (high if ends[0] is low else low if ends[1] is high else None) if ends else None
        if ends and cut and (whole in known or _by_value(ctx, whole, fn)):
            if found := split(ctx, ends[0], cut, ends[1], fn):
                return found
    return None


def _by_domination(ctx: Context, domain: Term, fn: Term) -> Theorem | None:
    inner, x = ctx.fix(domain, fn)
    body = normalize(apply(fn, x))
    if not is_written_out(body, x):
        return None
    for majorant in _majorants(inner, x, domain, body):
        below = inner.routine(le(op("abs", body), majorant))
        every = below and inner.generalize(x, domain, below)
        if every and ctx.prove(op("has_integral", domain, lam(x, majorant))):
            for marked in ctx.library.marked(MAJORANT, "has_integral"):
                values = marked.values(domain, fn, lam(x, majorant))
                if found := last_part(ctx, use_proving(ctx, marked.lemma, every, **values)):
                    return found
    return None


def _majorants(inner: Context, x: Term, domain: Term, body: Term) -> Iterator[Term]:
    """The term with some of its bounded factors replaced by their bounds."""
    if domain.op == "between" and (size := bound(inner, body, x.free)):
        inner.remember(size.theorem)
        yield size.value
    if len(monomials(body)) != 1:
        return
    ((coefficient, factors),) = monomials(body)
    for divisor, _ in factors:
        if divisor.op == "inv" and divisor.args[0].op == "add":
            parts = (part for part in divisor.args[0].args if x in part.free)
            yield from (normalize(replace(body, divisor, op("inv", part))) for part in parts)
    for kept in factors:
        rest = monomial(coefficient, (factor for factor in factors if factor is not kept))
        if x in rest.free and x in kept[0].free:
            large = monomial(1, (kept,))
            yield large
            if size := bound(inner, rest, x.free):
                yield mul(size.value, large)


def _linear_in(goal: Term, head: str) -> tuple[Term, list[tuple[Term, Term]], Term] | None:
    """The goal's margin as a combination of binders over one domain: that, their parts, and the rest."""
    found = [atom for _, factors in monomials(margin(goal)) for atom, _ in factors if atom.op == head]
    if not found or any(atom.args[0] is not found[0].args[0] for atom in found):
        return None
    parts, rest = [], []
    for coefficient, factors in monomials(margin(goal)):
        own = [factor for factor in factors if factor[0].op == head]
        if not own:
            rest.append((coefficient, factors))
        elif len(own) == 1 and own[0][1] == 1:
            parts.append((monomial(coefficient, (f for f in factors if f not in own)), own[0][0].args[1]))
        else:
            return None
    return found[0].args[0], parts, polynomial(rest)


def compare_integrals(ctx: Context, goal: Term) -> Theorem | None:
    """Writes the rest of the goal as an integral too, and compares the integrands."""
    found = _linear_in(goal, "integral")
    if found is None:
        return None
    domain, parts, rest = found
    inner, x = ctx.fix(domain, goal)
    for value in chain([None], _stand_ins(ctx, inner, x, domain, parts, rest)):
        whole = [*parts, (ONE, value.conclusion.args[0].args[1])] if value else parts
        fn = combined(ctx, domain, whole)
        linear = distribute(ctx, "integral", domain, whole)
        sign = linear and _integral_sign(ctx, inner, x, goal.op, domain, fn)
        if linear and sign and (theorem := ctx.know(linear, sign, *filter(None, [value])).quick(goal)):
            return theorem
    return None


def by_pieces(ctx: Context, goal: Term) -> Theorem | None:
    """Joins integrals over adjacent intervals, and bounds each one by what is known of its integrand."""
    atoms = [atom for atom in outer_atoms(goal) if atom.op == "integral" and ends_of(atom.args[0])]
    facts: list[Theorem | None] = []
    for first, second in permutations(atoms, 2):
        (low, cut), (start, high) = (ends_of(atom.args[0]) or (None, None) for atom in (first, second))
        if first.args[1] is second.args[1] and cut and cut is start:
            facts.append(split(ctx.at(ROUTINE), low, cut, high, first.args[1]))
    facts += (fact for atom in atoms for fact in _by_known_bounds(ctx.at(ROUTINE), *atom.args))
    return by_facts(ctx, goal, [fact for fact in facts if fact])


def _by_known_bounds(ctx: Context, domain: Term, fn: Term) -> Iterator[Theorem]:
    inner, x = ctx.fix(domain, fn)
    body = normalize(apply(fn, x))
    for relation in () if is_written_out(body, x) else _stated_bounds(inner, body):
        lower, upper = (lam(x, side) for side in relation.args)
        other = upper if relation.args[0] is body else lower
        if is_written_out(apply(other, x), x) and (
            value := integral_value(ctx, op("integral", domain, other))
        ):
            parts = [(ONE, upper), (num(-1), lower)]
            linear = distribute(ctx, "integral", domain, parts)
            sign = linear and _integral_sign(ctx, inner, x, "le", domain, combined(ctx, domain, parts))
            if linear and sign:
                yield from (value, linear, sign)


def _stated_bounds(inner: Context, term: Term) -> list[Term]:
    """The inequalities at hand that have the term, or its size, as one side."""
    found = (c for p in premises_for(inner, le(op("abs", term), ZERO)) for c in comparisons_in(p.conclusion))
    return [
        c for c in dict.fromkeys(found) if c.op != "eq" and not {term, op("abs", term)}.isdisjoint(c.args)
    ]


def _stand_ins(
    ctx: Context, inner: Context, x: Term, domain: Term, parts: Combination, total: Term
) -> Iterator[Theorem]:
    """The values of integrals over the domain that are at most the total."""

    def candidates() -> Iterator[Theorem | None]:
        for primitive in _primitives(inner, domain, total, x):
            slope = normalize(lam(x, differentiate(primitive, x)[0]))
            yield by_antiderivative(ctx, inner, x, domain, slope, lam(x, primitive))
        body = normalize(neg(apply(combined(ctx, domain, parts), x)))
        for majorant in _majorants(inner, x, domain, body) if is_written_out(body, x) else ():
            yield integral_value(ctx, op("integral", domain, lam(x, majorant)))

    return (value for value in candidates() if value and ctx.routine(le(value_of(value), total)))


def _primitives(ctx: Context, domain: Term, total: Term, x: Term) -> Iterator[Term]:
    """Functions whose change across the domain may be the total."""
    low, high = ends_of(domain) or (None, None)
    for end, sign in ((low, -1), (high, 1)) if low else ():
        for parameter in real_variables(end) if end else ():
            if (
                parameter in total.free
                and is_written_out(total, parameter)
                and end
                and (value := root(sub(end, x), parameter))
            ):
                yield simple_form(ctx, normalize(mul(num(sign), substitute(total, {parameter: value}))))
    if low and high and total is not ZERO:
        yield normalize(div(mul(total, x), sub(high, low)))


def _integral_sign(
    ctx: Context, inner: Context, x: Term, relation: str, domain: Term, fn: Term
) -> Theorem | None:
    if relation == "eq":
        same = inner.prove(eq(apply(fn, x), ZERO))
        every = same and inner.generalize(x, domain, same)
        nothing = distribute(ctx, "integral", domain, [(ZERO, fn)])
        equation = every and ctx.use_marked(CONGRUENCE, ("integral", "eq"), (domain, fn, lam(x, ZERO)), every)
        return continued(equation, nothing)
    pointwise = inner.prove(op(relation, ZERO, apply(fn, x)))
    if not (pointwise and (every := inner.generalize(x, domain, pointwise))):
        return None
    low, high = ends_of(domain) or (None, None)
    a = low or sub(high or ONE, ONE)
    ctx = ctx.know(every)
    both = use_proving(ctx, Named.INTEGRAL_POSITIVE, S=domain, f=fn, a=a, b=high or add(a, ONE))
    if both is None:
        return None
    weak, strict = (kernel.collect(part, both) for part in conjuncts(both.conclusion))
    return weak if relation == "le" else detach(strict, ctx.routine)


def compare_limits(ctx: Context, goal: Term) -> Theorem | None:
    """A weak inequality between limits, from the same between their terms."""
    if goal.op == "eq":
        first = compare_limits(ctx, le(*goal.args))
        second = first and compare_limits(ctx, le(*reversed(goal.args)))
        return first and second and by_logic(goal, first, second)
    found = _linear_in(goal, "limit")
    if found is None:
        return None
    along, parts, rest = found
    if len(parts) == 1 and simplify(ctx, goal):
        return None
    return _by_larger_series(ctx, goal) or _by_terms(ctx, goal, along, parts, rest)


def _by_larger_series(ctx: Context, goal: Term) -> Theorem | None:
    """Replaces a series by one with larger terms whose value is known."""
    atom, *others = (atom for atom in outer_atoms(goal) if atom.op == "limit")
    whole = evaluated(eq(atom, ZERO))
    if others or whole.op != "series":
        return None
    inner, k = ctx.fix(op("from", whole.args[0]), goal)
    for start, larger in _larger_terms(inner, k, whole.args[0], normalize(apply(whole.args[1], k))):
        other = normalize(meaning.total(op("series", start, lam(k, larger))))
        value = limit_value(ctx, other) if start is whole.args[0] else None
        if value and (enough := thoroughly(ctx).prove(replace(goal, atom, value_of(value)))):
            order = compare_limits(ctx, le(atom, other))
            return order and ctx.know(value, enough, order).routine(goal)
    return None


def _by_terms(ctx: Context, goal: Term, along: Term, parts: Combination, rest: Term) -> Theorem | None:
    limits = Limits(ctx, along, goal)
    total = limits.constant(rest)
    for coefficient, fn in parts:
        term = Limit(apply(fn, limits.x), kernel.reflexivity(op("limit", along, fn)))
        total = limits.plus(total, limits.times(limits.constant(coefficient), term))
    if total is None:
        return None
    for atom in outer_atoms(total.body):
        if atom.op == "sum" and atom.args[0].op == "range":
            limits.shows(le(*atom.args[0].args))
    wanted = le(ZERO, total.body)
    order = limits.keeps_order(total, limits.shows(wanted) or ctx.over(limits.inner.knowledge).prove(wanted))
    return order and ctx.know(order).quick(goal)
