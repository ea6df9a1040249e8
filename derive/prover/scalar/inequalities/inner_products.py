"""Inequalities between inner products and norms, as problems on their Gram matrix."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.context import QUICK, ROUTINE, Context
from derive.prover.engine.logic import TRUTH, assume, assuming, chain, cut, detach, normalized, restated
from derive.prover.engine.premises import premises_for
from derive.prover.engine.shapes import all_atoms, is_comparison, margin, monomials, symbols
from derive.prover.rewriting.simplify import on_simple_form, simplified, simplify
from derive.prover.scalar.inequalities.abstraction import FEW_STEPS, in_region, prove_scalar
from derive.prover.scalar.inequalities.gram import Gram, factors
from derive.prover.scalar.inequalities.squares import by_squares
from derive.prover.scalar.inequalities.strategy import solve
from derive.prover.scalar.laws import A, B, by_law
from derive.prover.scalar.region import Search, linearly, polynomially
from derive.terms.build import ZERO, bind, conj, conjuncts, eq, implies, le, mul, power
from derive.terms.term import Term, op

_MAX_VECTORS, _MAX_RANK, _MAX_RANK_FOR_Z3 = 8, 5, 3


def _squared(ctx: Context, order: Term) -> Theorem | None:
    """That a comparison of norms says the same as that of their squares."""
    if not is_comparison(order) or "add" in (side.op for side in order.args):
        return None
    if not any(atom.op == "sqrt" and k % 2 for _, some in monomials(margin(order)) for atom, k in some):
        return None
    signs = [sign for side in order.args if (sign := ctx.quick(le(ZERO, side)))]
    same = eq(op(order.op, A, B), op(order.op, power(A, 2), power(B, 2)))
    change = by_law(conj(le(ZERO, A), le(ZERO, B)), same, order.args, *signs) if len(signs) == 2 else None
    return change and chain(
        change,
        simplify(ctx, normalize(change.conclusion.args[1])) or kernel.reflexivity(change.conclusion.args[1]),
    )


def by_inner_products(ctx: Context, goal: Term) -> Theorem | None:
    change = _squared(ctx, goal) or kernel.reflexivity(goal)
    theorem = on_simple_form(ctx, normalize(change.conclusion.args[1]), partial(_on_gram_matrix, goal))
    return theorem and kernel.transport(kernel.symmetry(change), restated(theorem, change.conclusion.args[1]))


def _norms(ctx: Context, goal: Term) -> Iterator[Term]:
    """Formulas with the norms of the goal's vectors, which bring up what is known of those."""
    for atom in (atom for atom in all_atoms((goal,)) if atom.op == "sum"):
        index = ctx.fresh("i", atom.args[0].sort.args[0], goal)
        for vector in factors(atom, index):
            yield normalize(le(ZERO, op("sqrt", bind("sum", atom.args[0], index, power(vector, 2)))))


def _on_gram_matrix(written: Term, ctx: Context, goal: Term) -> Theorem | None:
    first = next((atom for atom in all_atoms((goal,)) if atom.op == "sum"), None)
    known = [
        fact
        for fact in premises_for(ctx, written, goal, *dict.fromkeys(_norms(ctx, goal)))
        if ctx.admits(fact)
    ]
    about = symbols(conj(goal, *(fact.conclusion for fact in known)))
    related = (
        f for p, f in ctx.knowledge.facts.items() if is_comparison(p) and symbols(p) and symbols(p) <= about
    )
    known = list(dict.fromkeys((*known, *related)))
    known += [kernel.transport(same, fact) for fact in known if (same := _squared(ctx, fact.conclusion))]
    known = [part for fact in known for part in _parts(ctx, simplified(ctx, fact))]
    domains = (atom.args[0] for atom in all_atoms((goal, *(f.conclusion for f in known))) if atom.op == "sum")
    if (domain := first.args[0] if first else next(domains, None)) is None:
        return None
    index = ctx.fresh("i", domain.sort.args[0], goal, *(fact.conclusion for fact in known))

    def vectors_in(*formulas: Term) -> list[Term]:
        sums = (atom for atom in all_atoms(formulas) if atom.op == "sum" and atom.args[0] is domain)
        return list(dict.fromkeys(vector for atom in sums for vector in factors(atom, index)))

    own = vectors_in(goal)
    known.sort(key=lambda fact: len({*vectors_in(fact.conclusion)} - {*own}))
    tried = 0
    for most in (len(own), len(own) + 2, _MAX_VECTORS):
        vectors, chosen = own, list[Theorem]()
        for fact in known:
            if len(more := list(dict.fromkeys(vectors + vectors_in(fact.conclusion)))) <= most:
                vectors, chosen = more, [*chosen, fact]
        if max(tried, 1) < len(vectors) <= _MAX_VECTORS:
            tried = len(vectors)
            if theorem := _with_vectors(ctx, goal, chosen, domain, index, vectors):
                return theorem
    return None


def _with_vectors(
    ctx: Context, goal: Term, chosen: list[Theorem], domain: Term, index: Term, vectors: list[Term]
) -> Theorem | None:
    products = (bind("sum", domain, index, mul(*pair)) for pair in combinations_with_replacement(vectors, 2))
    chosen += filter(None, (simplify(ctx, normalize(atom)) for atom in products))
    informative = [fact.conclusion for fact in chosen if not _is_square(fact.conclusion, index)]
    # Most goals need no fact that leaves the space of their own vectors.
    own, whole = (Gram(ctx, domain, index, vectors, [goal, *some]) for some in ([], informative))
    grams = [own, whole] if 0 < own.rank < whole.rank else [whole]
    facts = [fact for fact in chosen if fact.conclusion in informative]
    return next(filter(None, (_on_entries(ctx, gram, goal, facts) for gram in grams)), None)


def _on_entries(ctx: Context, gram: Gram, goal: Term, known: list[Theorem]) -> Theorem | None:
    target = gram.abstract(goal) if 0 < gram.rank <= _MAX_RANK else None
    if target is None:
        return None
    facts = {plain: fact for fact in known if (plain := gram.abstract(fact.conclusion))}
    theorem = prove_scalar(ctx, target, [*map(assume, facts)], partial(_by_squares, gram))
    if theorem is None and gram.rank <= _MAX_RANK_FOR_Z3 - (ctx.depth == ROUTINE):
        premises = [*map(assume, facts), *gram.consequences([target, *facts])]
        theorem = prove_scalar(ctx, target, premises, _by_algebra)
    return theorem and gram.concrete(theorem, goal, facts)


def _parts(ctx: Context, fact: Theorem) -> Iterator[Theorem]:
    """The conjuncts of a fact, without a premise that is known."""
    fact = (detach(fact, ctx.quick) or TRUTH) if fact.conclusion.op == "implies" else fact
    return (kernel.collect(part, fact) for part in conjuncts(fact.conclusion))


def _is_square(formula: Term, index: Term) -> bool:
    """Whether it says only that a squared norm is not negative."""
    if formula.op != "le" or formula.args[0] is not ZERO:
        return False
    return len({*factors(formula.args[1], index)}) == 1


def _by_squares(gram: Gram, ctx: Context, facts: list[Term], goal: Term) -> Theorem | None:
    entries = set(gram.entries.values())
    others = [fact for fact in facts if entries.isdisjoint(fact.free)]
    own = [fact for fact in facts if fact not in others and is_comparison(fact) and gram.is_linear(fact)]
    if not (is_comparison(goal) and gram.is_linear(goal)):
        return None
    problem = implies(conj(*own), goal) if own else goal
    theorem = in_region(ctx, others, problem, partial(by_squares, gram), FEW_STEPS)
    return theorem and kernel.modus_ponens(theorem, assuming(conj(*own))) if own else theorem


def _by_algebra(ctx: Context, facts: list[Term], goal: Term) -> Theorem | None:
    region = Search(ctx, solve, 0).region(map(normalize, facts))
    theorem = linearly(region, normalize(goal)) or polynomially(region, normalize(goal), 5)
    for fact in facts:
        theorem = theorem and cut(normalized(assume(fact)), theorem)
    return theorem and restated(theorem, goal)


def has_inner_products(ctx: Context, goal: Term) -> bool:
    """Whether a squared norm stands in the goal or in a fact on its functions."""

    def has_square(formula: Term) -> bool:
        bodies = (
            atom.args[1].args[0] for atom in all_atoms((formula,)) if atom.op == "sum" and atom.args[1].args
        )
        return any(degree == 2 for body in bodies for _, some in monomials(body) for _, degree in some)

    if ctx.depth == QUICK or goal.op not in ("le", "lt"):
        return False
    pending = (each for _, each, _ in ctx.session.active if each is not goal and is_comparison(each))
    members = goal.free.intersection(ctx.knowledge.fixed)
    if any(has_square(each) and members <= each.free for each in pending):
        return False  # a guess on the way to such a goal
    facts = (*ctx.knowledge.facts, *(rule.conclusion for rule in ctx.knowledge.rules.values()))
    about = ctx.cached("with squares", lambda: conj(*filter(has_square, facts)).free)
    squares = about if ctx.thorough else frozenset(each for each in about if each.sort.is_function)
    is_coordinate = any(a.op == "app" and a.args[1] in ctx.knowledge.fixed[-1:] for a in all_atoms((goal,)))
    return has_square(goal) or not (squares.isdisjoint(goal.free) or is_coordinate)
