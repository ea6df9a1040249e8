"""Compares sums or expectations by comparing what stands under them."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.arithmetic import arithmetic
from derive.prover.engine.binders import combined, distribute, inside, throughout
from derive.prover.engine.context import CAREFUL, Context
from derive.prover.engine.logic import chain, normalized, restated, rewrite, rewritten
from derive.prover.engine.marks import CONGRUENCE, EXCHANGE, MONOTONE
from derive.prover.engine.shapes import (
    BINDERS,
    RELATIONS,
    divide,
    is_comparison,
    margin,
    monomial,
    monomials,
    operators,
    outer_atoms,
    polynomial,
    quotient,
    symbols,
)
from derive.prover.rewriting.simplify import simple_form, simplify
from derive.terms.build import ONE, ZERO, bind, constant, div, eq, lt, ne, neg, sub, unbind
from derive.terms.statement import DIMENSION
from derive.terms.term import Term, apply, lam, num, op, subterms

Side = list[tuple[Term, Term]]


def termwise(ctx: Context, goal: Term) -> Theorem | None:
    if not is_comparison(goal):
        return None
    gathers = goal.op != "eq" or _lone_point_mass(goal)
    return (_under_one_binder(ctx, goal) if gathers else None) or _pointwise(ctx, goal)


def _pointwise(ctx: Context, goal: Term) -> Theorem | None:
    if not is_comparison(goal):
        return None
    linear = [atom for _, factors in monomials(margin(goal)) for atom, degree in factors if degree == 1]
    linear.sort(key=lambda atom: -atom.size)
    for binder, domain in dict.fromkeys((a.op, a.args[0]) for a in linear if a.op in ("E", "sum")):
        for left, right, facts in _arrangements(ctx, goal, binder, domain):
            if theorem := _compare(ctx, goal, binder, domain, left, right, facts):
                return theorem
    return None


def _under_one_binder(ctx: Context, goal: Term) -> Theorem | None:
    """Beside a mean, a sum of means is written as the mean of a sum. Likewise for inner products."""
    present = list(dict.fromkeys(atom for _, factors in monomials(margin(goal)) for atom, _ in factors))
    model = next((a for a in present if a.op == "E" or (a.op == "sum" and DIMENSION in a.args[0].free)), None)
    model = model or _lone_point_mass(goal)
    if model is None:
        return None
    binder, domain = model.op, model.args[0]
    equations = []
    for atom in (atom for atom in present if atom.op == "sum" and atom.args[0] is not domain):
        variable = ctx.fresh("w", domain.sort.args[0], goal)
        summand = _opened(atom, binder, domain, variable)
        exchanged = bind(binder, domain, variable, summand)
        if variable in summand.free and (
            equation := _as_one(ctx, atom, binder, domain) or ctx.routine(eq(atom, exchanged))
        ):
            equations.append(equation)
    if not equations:
        return None
    same = rewrite(goal, *equations)
    theorem = _pointwise(ctx, normalize(same.conclusion.args[1]))
    return theorem and kernel.transport(kernel.symmetry(same), restated(theorem, same.conclusion.args[1]))


def _as_one(ctx: Context, term: Term, binder: str, domain: Term) -> Theorem | None:
    """term = one mean, by linearity alone: simplifying might evaluate that mean and not the term."""
    if term.op != "sum":
        parts, rest = _split(term, binder, domain)
        whole = distribute(ctx, binder, domain, parts) if parts and rest is ZERO else None
        return whole and chain(kernel.reflexivity(term), kernel.symmetry(whole))
    indices, fn = term.args
    inner, index = ctx.fix(indices, term)
    each = _as_one(inner, normalize(apply(fn, index)), binder, domain)
    every = each and inner.generalize(index, indices, each)
    if not (each and every):
        return None
    mean, point = each.conclusion.args[1], inner.fresh("w", domain.sort.args[0], term)
    table = lam(point, lam(index, apply(mean.args[1], point)))
    same = ctx.use_marked(CONGRUENCE, ("sum", "eq"), (indices, fn, lam(index, mean)), every)
    exchange = ctx.use_marked(EXCHANGE, binder, (domain, indices, constant(point.sort, ONE), table))
    return same and exchange and chain(same, kernel.symmetry(exchange))


def _lone_point_mass(goal: Term) -> Term | None:
    """P(X = k) in the goal's only sum over k. It adds up to something known once that sum goes inside."""
    sums = [atom for atom in outer_atoms(goal) if atom.op == "sum"]
    for whole in (atom for atom in sums if [other.args[0] for other in sums].count(atom.args[0]) == 1):
        for mean in (part for part in subterms(whole) if part.op == "E" and not part.args[0].loose):
            sides = (side for test in subterms(mean) if test.op in RELATIONS for side in test.args)
            if any(side.op == "bound" and side.data > 0 for side in sides):
                return mean
    return None


def _opened(term: Term, binder: str, domain: Term, variable: Term) -> Term:
    """The term with the binder taken off, wherever only sums and constant factors stand around it."""
    if term.op == binder and term.args[0] is domain:
        return apply(term.args[1], variable)
    if term.op == "sum":
        index, summand = unbind(term.args[1], term, variable)
        return bind("sum", term.args[0], index, _opened(normalize(summand), binder, domain, variable))
    if term.op in ("add", "mul"):
        return op(term.op, *(_opened(arg, binder, domain, variable) for arg in term.args))
    return term


def _split(side: Term, binder: str, domain: Term) -> tuple[Side, Term]:
    """A side as a combination of the binder's bodies, and the rest."""
    parts, rest = [], []
    for coefficient, factors in monomials(side):
        own = [atom for atom, _ in factors if atom.op == binder and atom.args[0] is domain]
        if own and dict(factors)[chosen := max(own, key=lambda atom: atom.size)] == 1:
            parts.append((monomial(coefficient, divide(factors, ((chosen, 1),)) or ()), chosen.args[1]))
        else:
            rest.append((coefficient, factors))
    return parts, polynomial(rest)


def _totals(ctx: Context, domain: Term) -> Iterator[tuple[Theorem, Term, Term]]:
    """Facts that give a sum over the domain a plain value or bound, each with the summand and that value."""
    for formula, stated in ctx.knowledge.facts.items():
        sums = [side for side in formula.args if side.op == "sum"] if formula.op in ("eq", "le") else []
        if len(sums) == 1 and sums[0].args[0] is domain:
            whole, total = formula.args if formula.args[0] is sums[0] else reversed(formula.args)
            if total is not ZERO and BINDERS.isdisjoint(operators(total)):
                fact = stated if formula.op == "le" or formula.args[0] is whole else kernel.symmetry(stated)
                yield fact, whole.args[1], total


def _arrangements(
    ctx: Context, goal: Term, binder: str, domain: Term
) -> Iterator[tuple[Side, Side, list[Theorem]]]:
    """Ways to put both sides under the binder, with the facts that bring them back out."""
    common = polynomial(part for part in monomials(goal.args[0]) if part in monomials(goal.args[1]))
    sides = [normalize(sub(side, common)) for side in goal.args]
    (left, left_rest), (right, right_rest) = (_split(side, binder, domain) for side in sides)
    one = constant(domain.sort.args[0], ONE)
    if binder == "E":
        yield [*left, (left_rest, one)], [*right, (right_rest, one)], []
        if left and right and ctx.depth >= CAREFUL:
            yield [*left, (left_rest, one)], [(sides[1], one)], []
        if left and right and ctx.depth > CAREFUL:
            yield [(sides[0], one)], [*right, (right_rest, one)], []
        return
    rest = normalize(op("add", right_rest, neg(left_rest)))
    # A constant is spread over the terms by weights whose total is known.
    totals = list(_totals(ctx, domain))
    units = [fact for fact, _, total in totals if total is ONE]
    weights = [weight for _, weight, total in totals if total is ONE]
    if rest is ZERO:
        yield left, right, []
    for fact, weight, total in totals if rest is not ZERO else ():
        if (share := quotient(rest, total)) is not None:
            yield left, [*right, (share, weight)], [fact]
        elif op("inv", total) in subterms(goal) and (sign := ctx.quick(ne(total, ZERO))):
            yield left, [*right, (normalize(div(rest, total)), weight)], [fact, sign]
    if len(units) == 2 and ctx.depth >= CAREFUL:
        pairs = [(ONE, neg(ONE)), (neg(ONE), ONE)] if rest is ZERO else [(div(rest, num(2)),) * 2]
        yield from ((left, [*right, *zip(pair, weights, strict=True)], units) for pair in pairs)
    if rest is ZERO:
        return
    about = symbols(combined(ctx, domain, [*left, *right]))
    others = (atom for atom in outer_atoms(rest) if atom.op == "sum" and about & symbols(atom))
    if ctx.depth <= CAREFUL and any(DIMENSION in domain.free or DIMENSION not in a.free for a in others):
        return
    counted = simplify(ctx, op("sum", domain, one))
    size, facts = simple_form(ctx, op("sum", domain, one)), [counted] if counted else []
    if len(monomials(size)) == 1:
        ((scale, divisor),) = monomials(size)
        shares = [
            (c / scale, q) for c, factors in monomials(rest) if (q := divide(factors, divisor)) is not None
        ]
        if shares:
            yield left, [*right, (polynomial(shares), one)], facts
        if len(shares) == len(monomials(rest)):
            return
    if positive := ctx.quick(lt(ZERO, size)):
        yield left, [*right, (normalize(div(rest, size)), one)], [*facts, positive]
    yield left, right, []


def _compare(
    ctx: Context, goal: Term, binder: str, domain: Term, left: Side, right: Side, facts: list[Theorem]
) -> Theorem | None:
    sides = [[part for part in side if part[0] is not ZERO] for side in (left, right)]
    first, second = (combined(ctx, domain, side) for side in sides)
    inner, variable = inside(ctx, binder, domain, goal, first, second)
    # Under a sum that may be empty, a strict gap has to come from the terms outside it.
    for relation in ("lt", "le") if goal.op == "lt" and binder == "sum" else (goal.op,):
        pointwise = inner.prove(op(relation, apply(first, variable), apply(second, variable)))
        everywhere = pointwise and throughout(ctx, inner, domain, variable, pointwise)
        if everywhere is None:
            continue
        equations = [equation for side in sides if (equation := distribute(ctx, binder, domain, side))]
        mark = CONGRUENCE if relation == "eq" else MONOTONE
        compared = len(equations) == 2 and ctx.use_marked(
            mark, (binder, relation), (domain, first, second), everywhere
        )
        if compared:
            result = normalized(rewritten(compared, *equations))
            result = normalized(rewritten(result, *(fact for fact in facts if fact.conclusion.op == "eq")))
            if theorem := arithmetic(ctx, goal, [result, *facts]) or ctx.know(result).quick(goal):
                return theorem
    return None
