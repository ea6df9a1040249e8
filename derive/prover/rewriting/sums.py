"""Steps that bring finite sums and products to a standard form, in which they telescope."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.context import Context, Tactic
from derive.prover.engine.lemma_names import Named
from derive.prover.engine.logic import by_cases, detach
from derive.prover.engine.marks import EMPTY_SET, ENDPOINT, EXCHANGE, REFLECTION, SELECTION
from derive.prover.engine.premises import by_linear_facts
from derive.prover.engine.shapes import (
    divide,
    is_polynomial,
    monomial,
    monomials,
    operators,
    outer_atoms,
    replace,
    supersets,
    symbols,
)
from derive.terms.build import FALSE, ONE, ZERO, add, conj, conjuncts, eq, lt, mul, ne, neg, negate, sub
from derive.terms.sorts import REAL
from derive.terms.statement import DIMENSION
from derive.terms.term import Term, apply, lam, num, op, substitute, subterms, var

_MAX_PEELED = 10


def _open(ctx: Context, term: Term) -> tuple[Term, Term]:
    variable = ctx.fresh("k", term.args[1].sort.args[0], term)
    return variable, normalize(apply(term.args[1], variable))


def _offset(term: Term) -> int:
    """The whole number that is added in a term."""
    value = next((c for c, factors in monomials(term) if not factors), 0)
    return int(value) if value == int(value) else 0


def empty(ctx: Context, term: Term) -> Theorem | None:
    domain, fn = term.args
    if domain.op == "range":
        reversed_ = by_linear_facts(ctx, lt(domain.args[1], domain.args[0]))
        return reversed_ and ctx.use_marked(EMPTY_SET, (term.op, True), (*domain.args, fn))
    return ctx.use_marked(EMPTY_SET, (term.op, False), (domain, fn)) if domain.op == "lam" else None


def selected(ctx: Context, term: Term) -> Theorem | None:
    """Turns a condition on the index into an indicator."""
    domain, fn = term.args
    member = ctx.fresh("k", fn.sort.args[0], term)
    tests = list(conjuncts(apply(domain, member)))
    for whole in supersets(domain)[:1] if domain.op == "lam" else ():
        own = list(conjuncts(apply(whole, member)))
        if tests[: len(own)] == own:
            return ctx.use_marked(SELECTION, term.op, (whole, lam(member, conj(*tests[len(own) :])), fn))
    return None


def peel(ctx: Context, term: Term) -> Theorem | None:
    """Moves the ends of a range to 1 and to a term with no number added, one term at a time.

    Where the past matters, the upper end goes to the last index of the past instead.
    """
    domain, fn = term.args
    if domain.op != "range":
        return None
    low, high = domain.args
    last, first = _offset(high), _offset(low) - 1
    last += normalize(sub(high, num(last + 1))) in ctx.session.past
    moves = {
        (0, -1): 0 < last <= _MAX_PEELED or (high.op == "num" and last == 0),
        (0, 1): -_MAX_PEELED <= last < 0,
        (1, 0): low.op == "num" and -_MAX_PEELED <= first < 0,
        (-1, 0): low.op == "num" and 0 < first <= _MAX_PEELED,
    }
    steps = (ctx.use_marked(ENDPOINT, (term.op, *move), (low, high, fn)) for move in moves if moves[move])
    return next(filter(None, steps), None)


def past_ends(ctx: Context, formula: Term) -> frozenset[Term]:
    """The ends such as k - 1 of the stretches that a formula conditions on, or may take as independent."""
    matters = "cond" in operators(formula) or "independent" in ctx.properties
    means = (part for part in subterms(normalize(formula)) if matters and part.op in ("E", "cond"))
    ends = {part.args[1] for mean in means for part in subterms(mean) if part.op in ("range", "le")}
    return frozenset(end for end in ends if end.op == "add" and not end.loose and _offset(end) == -1)


def telescope(ctx: Context, term: Term) -> Theorem | None:
    """A sum of differences g(i) - g(i - 1), before simplifying inside g can hide that it is one."""
    domain = term.args[0]
    index, body = _open(ctx, term)
    if domain.op != "range" or body.op != "add":
        return None

    def before(value: Term) -> Term:
        return normalize(apply(lam(index, value), sub(index, ONE)))

    g = add(*(part for part in body.args if set(monomials(before(neg(part)))) <= set(monomials(body))))
    if normalize(sub(g, before(g))) is not body:
        return None
    return ctx.use(Named.SUM_TELESCOPE, m=domain.args[0], n=domain.args[1], a=lam(index, g))


def offsets(body: Term, index: Term) -> list[int]:
    """What is added to the index in arguments such as `i + 1`."""
    parts = (part for part in subterms(body) if not is_polynomial(part) and part.op != "range")
    return [_offset(arg) for part in parts for arg in part.args if arg.op == "add" and index in arg.args]


def _distance(body: Term, index: Term) -> tuple[int, int]:
    """From the bare index. Of `a[i + 1]*b[i]` and `a[i]*b[i - 1]`, the second counts as nearer."""
    added = offsets(body, index)
    return sum(map(abs, added)), sum(added) if symbols(body) else 0


def shift(ctx: Context, term: Term) -> Theorem | None:
    """Shifts the index by one where that brings `a[i + 1]` closer to `a[i]`."""
    domain, fn = term.args
    if domain.op != "range":
        return None
    index, body = _open(ctx, term)
    for step in (1, -1):
        if _distance(normalize(apply(fn, add(index, num(step)))), index) < _distance(body, index):
            return ctx.use(Named.SUM_SHIFT, m=domain.args[0], n=domain.args[1], d=num(step), a=fn)
    return None


def reflect(ctx: Context, term: Term) -> Theorem | None:
    """Runs through a range backwards, where the terms depend only on the distance from its end."""
    domain, fn = term.args
    index, body = _open(ctx, term)
    if domain.op != "range" or domain.args[1].free.isdisjoint(body.free) or not domain.args[1].free:
        return None
    backwards = normalize(apply(fn, sub(add(*domain.args), index)))
    if not backwards.free.isdisjoint(domain.args[1].free):
        return None
    equation = ctx.use_marked(REFLECTION, term.op, (*domain.args, fn))
    return equation and kernel.symmetry(equation)


def one_term_apart(ctx: Context, term: Term) -> Theorem | None:
    """Takes out the one term at which a test such as `i = k` or `i <= k - 1` makes a difference."""
    domain, fn = term.args
    index, body = _open(ctx, term)
    for test in subterms(body):
        if test.loose or test.op not in ("eq", "le", "lt") or index not in test.args:
            continue
        other = test.args[test.args[0] is index]
        if index in other.free:
            continue
        if test.op == "eq":
            point, plainer = other, FALSE
        elif test.op == "le" and test.args[0] is index and _offset(other) == -1:
            point = normalize(add(other, ONE))
            plainer = op("le", index, point)
        else:
            continue
        if step := _apart(ctx, term, lam(index, replace(body, test, plainer)), point):
            return step
    return None


def _apart(ctx: Context, term: Term, elsewhere: Term, point: Term) -> Theorem | None:
    domain, fn = term.args
    instance = ctx.instance(Named.SUM_ONE_APART, I=domain, a=fn, b=elsewhere, k=point)
    # The proof that the other terms agree may simplify a fact on this very sum, and so start again.
    in_hand: set[Term] = ctx.session.state.setdefault(_apart, set())
    if not instance or in_hand or not ctx.quick(apply(domain, point)):
        return None
    in_hand.add(term)
    try:
        return detach(instance, ctx.routine)
    finally:
        in_hand.remove(term)


def exception_apart(ctx: Context, term: Term, simplify: Tactic) -> Theorem | None:
    """Takes out the one term that a known equation on all others leaves out."""
    for point, about in ctx.cached("exceptions", lambda: [*_exceptions(ctx)]):
        if point.sort is term.args[1].sort.args[0] and not about.isdisjoint(term.free):
            inner, index = ctx.fix(term.args[0], term)
            body = normalize(apply(term.args[1], index))
            if simpler := simplify(inner.assume(ne(index, point)), body):
                known = ctx.know(*filter(None, [_for_others(inner, term.args[0], index, point, simpler)]))
                return _apart(known, term, lam(index, simpler.conclusion.args[1]), point)
    return None


def _exceptions(ctx: Context) -> Iterator[tuple[Term, frozenset[Term]]]:
    for rule in ctx.knowledge.rules.values():
        if rule.conclusion.op == "eq" and len(rule.unknowns) == 1:
            tests = (premise.args[0] for premise in rule.premises if premise.op == "not")
            for test in (test for test in tests if test.op == "eq" and rule.unknowns[0] in test.args):
                yield test.args[test.args[0] is rule.unknowns[0]], symbols(rule.conclusion)


def diagonal(ctx: Context, term: Term, simplify: Tactic) -> Theorem | None:
    """In a sum of E[X(i)*X(j)] over j, takes out the term j = i, if the others are simpler."""
    if "E" not in operators(term) or ctx.session.state.get(diagonal) or not _knows_products(ctx):
        return None
    inner, index = ctx.fix(term.args[0], term)
    body = normalize(apply(term.args[1], index))
    for mean in (atom for atom in outer_atoms(body) if atom.op == "E"):
        members = [part.args for part in subterms(mean) if part.op == "app" and not part.loose]
        points = [
            at
            for family, at in members
            if (family, index) in members and at in ctx.knowledge.fixed and at.sort is REAL
        ]
        for point in points[:1]:
            ctx.session.state[diagonal] = True  # the facts that this draws on may hold such sums too
            try:
                simpler = _off_diagonal(inner.assume(ne(index, point)), mean, lt(index, point), simplify)
            finally:
                ctx.session.state[diagonal] = False
            if simpler:
                known = ctx.know(*filter(None, [_for_others(inner, term.args[0], index, point, simpler)]))
                return _apart(known, term, lam(index, replace(body, mean, simpler.conclusion.args[1])), point)
    return None


def _off_diagonal(ctx: Context, mean: Term, is_before: Term, simplify: Tactic) -> Theorem | None:
    if simpler := simplify(ctx, mean):
        return simpler
    before = ctx.assume(is_before).routine(eq(mean, ZERO))
    after = before and ctx.assume(negate(is_before)).routine(eq(mean, ZERO))
    return before and after and by_cases(is_before, before, after)


def _for_others(inner: Context, domain: Term, index: Term, point: Term, fact: Theorem) -> Theorem | None:
    return inner.generalize(index, domain, kernel.discharge(ne(index, point), fact))


def _depth(domain: Term, index: Term, factors: Sequence[Term], other: Term) -> tuple[int, ...]:
    """Of two nested sums, the one of greater depth goes inside.

    That is the one over coordinates, else one that a test `i = ...` collapses, else the smaller one.
    """
    own = [factor for factor in factors if index in factor.free]
    is_pinned = any(f.op == "ite" and f.args[0].op == "eq" and index in f.args[0].args for f in own)
    shape = normalize(
        substitute(mul(*own), {index: var("%own", index.sort), other: var("%other", other.sort)})
    )
    return DIMENSION in domain.free, is_pinned, -shape.size, domain.key, shape.key


def sum_outside(ctx: Context, term: Term) -> Theorem | None:
    """Moves a sum out of an expectation, or out of another sum, with the factors beside it."""
    domain = term.args[0]
    variable, body = _open(ctx, term)
    for coefficient, factors in monomials(body) if body.op != "add" else ():
        for inner, degree in factors:
            if inner.op != "sum" or variable in inner.args[0].free or variable not in inner.free:
                continue
            index = ctx.fresh("j", inner.args[1].sort.args[0], term, variable)
            beside = monomial(coefficient, divide(factors, ((inner, 1),)) or ())
            summand = apply(inner.args[1], index)
            if term.op == "E":
                is_due = degree == 1 or (degree == 2 and len(factors) == 1 and _knows_products(ctx))
            else:
                whole = normalize(mul(beside, summand))
                parts = whole.args if whole.op == "mul" else (whole,)
                depths = _depth(inner.args[0], index, parts, variable), _depth(domain, variable, parts, index)
                is_due = depths[0] < depths[1] and (degree == 1 or depths[0][0] != depths[1][0])
            if is_due:
                values = domain, inner.args[0], lam(variable, beside), lam(variable, lam(index, summand))
                return ctx.use_marked(EXCHANGE, term.op, values)
    return None


def _knows_products(ctx: Context) -> bool:
    """Whether the facts may tell the means of products of different members of a family."""
    rules = ctx.knowledge.rules.values()
    on_pairs = (r.conclusion for r in rules if len(r.unknowns) > 1 and r.conclusion.op in ("eq", "le"))
    conditional = any("cond" in operators(formula) for formula in ctx.knowledge.facts)
    return conditional or "independent" in ctx.properties or any("E" in operators(p) for p in on_pairs)
