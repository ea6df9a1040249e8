"""Rewrites terms to a standard form, using what is known: equations, decided tests, linearity."""

from __future__ import annotations

from derive.kernel import theorem as kernel
from derive.kernel.algebra import normal_form
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.binders import distribute, inside, throughout
from derive.prover.engine.context import Context, Procedures, Query, Tactic
from derive.prover.engine.instances import with_known_properties
from derive.prover.engine.logic import (
    abstracted,
    arithmetic_law,
    as_rewrite,
    by_logic,
    detach,
    normalized,
    rewritten,
)
from derive.prover.engine.marks import CONGRUENCE, REWRITE, is_opaque, rewrite_head
from derive.prover.engine.matching import matches, unknowns
from derive.prover.engine.premises import by_linear_facts
from derive.prover.engine.rules import claim_of, instantiated
from derive.prover.engine.shapes import (
    BINDERS,
    divide,
    is_formula,
    is_notion,
    monomial,
    monomials,
    operators,
    properties,
    rigid_operators,
    separate,
)
from derive.prover.rewriting import conditioning, sums
from derive.prover.rewriting.distribution_functions import by_distribution_function
from derive.prover.rewriting.equations import rewrite_by_equations
from derive.prover.rewriting.known_laws import by_distribution, by_values, independent_factors
from derive.terms.build import ONE, TRUE, ZERO, div, eq, everything, mul, ne, negate
from derive.terms.term import Term, apply, lam, op, subterms, var

_MAX_ROUNDS = 12
_X, _Y = var("x"), var("y")


def simplified(ctx: Context, theorem: Theorem) -> Theorem:
    claim = theorem.conclusion.args[-1] if theorem.conclusion.op == "implies" else TRUE
    if claim.op == "eq" and any(side.op == "E" for side in claim.args):
        theorem = detach(theorem, ctx.recall) or theorem
    equation = simplify(ctx, theorem.conclusion)
    if equation and equation.conclusion.args[1] is TRUE and theorem.conclusion.op == "eq":
        # An equation that rewrites itself away still says something about the parts of its side.
        for side in (side for side in theorem.conclusion.args if side.op in BINDERS):
            if step := _in_parts(ctx, side) or _at_head(ctx, side):
                theorem = normalized(rewritten(theorem, step))
                equation = simplify(ctx, theorem.conclusion)
                break
    return kernel.transport(equation, theorem) if equation else theorem


def simple_form(ctx: Context, term: Term) -> Term:
    equation = simplify(ctx, term)
    return equation.conclusion.args[1] if equation else term


def on_simple_form(ctx: Context, goal: Term, tactic: Tactic) -> Theorem | None:
    equation = simplify(ctx, goal)
    theorem = tactic(ctx, equation.conclusion.args[1] if equation else goal)
    return kernel.transport(kernel.symmetry(equation), theorem) if theorem and equation else theorem


def simplify(ctx: Context, term: Term) -> Theorem | None:
    """term = its standard form, or None if it already is that."""
    if term.op == "num" or is_opaque(term):
        return None
    knowledge = ctx.knowledge
    while knowledge.outside and knowledge.outside[0] not in term.free:
        knowledge = knowledge.outside[1]
    cache_, key = knowledge.cache, ("simplify", term, ctx.session.past)
    if key not in cache_:
        cache_[key] = None  # stops a rewrite from waiting for itself
        try:
            cache_[key] = _simplify(ctx.over(knowledge).at(1), term)
        except BaseException:
            del cache_[key]
            raise
        if cache_[key]:
            cache_.setdefault(("simplify", cache_[key].conclusion.args[1], ctx.session.past), None)
    result: Theorem | None = cache_[key]
    return result


def _simplify(ctx: Context, term: Term) -> Theorem | None:
    result, seen = normal_form(term), set()
    for _ in range(_MAX_ROUNDS):
        current = result.conclusion.args[1]
        if current in seen:
            break
        seen.add(current)
        # A squared root goes first: what is under it is harder to show non-negative once expanded.
        step = by_rewriting_lemma(ctx, current) if current.op == "pow" else rewrite_by_equations(ctx, current)
        step = step or (sums.telescope(ctx, current) if current.op == "sum" else None)
        step = step or _in_parts(ctx, current) or _at_head(ctx, current)
        if step is None:
            break
        result = kernel.transitivity(result, as_rewrite(current, step))
    return None if result.conclusion.args[1] is term else result


def _in_parts(ctx: Context, term: Term) -> Theorem | None:
    if is_opaque(term):
        return None
    if term.op == "lam":
        inner, variable = ctx.fix(everything(term.sort.args[0]), term)
        pointwise = _opened(inner, term, variable)
        return pointwise and _as_functions(term, variable, inner.release(pointwise))
    if term.op == "ite":
        return _branches(ctx, term)
    if term.op in ("E", "sum", "prod", "sup", "integral"):
        domain = simplify(ctx, term.args[0]) if term.args[0].op != "lam" else None
        return kernel.congruence(term, domain) if domain else under_binder(ctx, term)
    # Rewriting inside a conditional expectation or a law needs care with null sets, and rarely helps.
    args = () if term.op in ("cond", "product", "tilt", "image", "uniform") else term.args
    changed = [equation for arg in args if (equation := simplify(ctx, arg))]
    return kernel.congruence(term, *changed) if changed else None


def _opened(inner: Context, fn: Term, variable: Term) -> Theorem | None:
    body = apply(fn, variable)
    equation = simplify(inner, normalize(body))
    return equation and as_rewrite(body, equation)


def _as_functions(fn: Term, variable: Term, pointwise: Theorem) -> Theorem | None:
    everywhere = not any(variable in hypothesis.free for hypothesis in pointwise.hypotheses)
    return abstracted(fn, variable, pointwise) if everywhere else None


def under_binder(ctx: Context, term: Term) -> Theorem | None:
    """Simplifies a binder's body, knowing that its variable lies in its domain."""
    domain, fn = term.args
    inner, variable = inside(ctx, term.op, domain, term)
    pointwise = _opened(inner, fn, variable)
    if pointwise is None:
        return None
    pointwise = inner.release(pointwise)
    if ctx.admits(pointwise) and (equal := _as_functions(fn, variable, pointwise)):
        return kernel.congruence(term, equal)
    agree = throughout(ctx, inner, domain, variable, pointwise)
    simpler = lam(variable, pointwise.conclusion.args[1])
    return agree and ctx.use_marked(CONGRUENCE, (term.op, "eq"), (domain, fn, simpler), agree)


def _branches(ctx: Context, term: Term) -> Theorem | None:
    test, then, otherwise = term.args
    if not is_opaque(test):
        for condition, value in ((test, then), (negate(test), otherwise)):
            if decided := by_linear_facts(ctx, condition):
                return by_logic(eq(term, value), decided)
    if simpler_test := simplify(ctx, test):
        return kernel.congruence(term, simpler_test)
    values, reasons = [], []
    for condition, value in ((test, then), (negate(test), otherwise)):
        inner = ctx.assume(condition) if value.args else ctx
        equation = simplify(inner, value)
        values.append(equation.conclusion.args[1] if equation else value)
        reasons += [kernel.discharge(condition, inner.release(equation))] if equation else []
    return by_logic(eq(term, op("ite", test, *values)), *reasons) if reasons else None


def _at_head(ctx: Context, term: Term) -> Theorem | None:
    for step in (by_rewriting_lemma, *ctx.session.procedures.evaluators.get(term.op, ())):
        equation = step(ctx, term)
        if equation and normalize(equation.conclusion.args[1]) is not term:
            return equation
    return None


def by_rewriting_lemma(ctx: Context, term: Term) -> Theorem | None:
    for lemma, _ in ctx.library.marked(REWRITE, rewrite_head(term)) if term.op != "cond" else ():
        general = claim_of(lemma)
        pattern = normalize(general.conclusion.args[1].args[0])
        if pattern.op != term.op or not rigid_operators(pattern) <= operators(term):
            continue
        if not properties(general.conclusion.args[0]) <= ctx.properties:
            continue
        # A function that is written out splits in several ways, and the properties of its parts need rules.
        is_written = is_notion(term) and any(map(is_formula, term.args))
        for binding in matches(pattern, term)[: None if is_written else 1]:
            instance = instantiated(general, with_known_properties(ctx, general.conclusion, binding))
            left, right = map(normalize, instance.conclusion.args[1].args)
            if left is term and term not in subterms(right) and not unknowns(instance.conclusion):
                if equation := _by_rules(ctx, term, instance) if is_written else detach(instance, ctx.quick):
                    return equation
    return None


def _by_rules(ctx: Context, term: Term, instance: Theorem) -> Theorem | None:
    """Proving the premises may simplify a fact on the same function, which must not start this again."""
    key = _by_rules, *filter(is_formula, term.args)
    if key in ctx.session.state:
        return None
    ctx.session.state[key] = None
    try:
        return detach(instance, ctx.routine)
    finally:
        del ctx.session.state[key]


def _value(ctx: Context, query: Query) -> Theorem | None:
    """Answers `term = ?` with the term's standard form."""
    if query.formula.op != "eq":
        return None
    left, right = query.formula.args
    equation = simplify(ctx, right if unknowns(left) else left)
    return equation and (kernel.symmetry(equation) if unknowns(left) else equation)


def _cancel(ctx: Context, term: Term) -> Theorem | None:
    """x*(1/x) in a monomial, where x is not 0."""
    ((coefficient, factors),) = monomials(term)
    for atom, _ in factors:
        rest = divide(factors, ((atom, 1), (atom.args[0], 1))) if atom.op == "inv" else None
        if rest is not None:
            values = {_X: atom.args[0], _Y: monomial(coefficient, rest)}
            law = arithmetic_law(ne(_X, ZERO), eq(mul(div(_X, _X), _Y), _Y), values)
            if equation := detach(law, ctx.quick):
                return equation
    return None


def _by_linearity(ctx: Context, term: Term) -> Theorem | None:
    domain, fn = term.args
    variable = ctx.fresh("x", fn.sort.args[0], term)
    parts = [(c, lam(variable, part)) for c, part in separate(normalize(apply(fn, variable)), variable)]
    if term.op == "sum" and len(parts) == 1 and parts[0][0] is ONE:
        return None
    return distribute(ctx, term.op, domain, parts)


_EVALUATORS: dict[str, tuple[Tactic, ...]] = {
    "mul": (_cancel,),
    "E": (
        _by_linearity,
        sums.sum_outside,
        by_distribution,
        by_distribution_function,
        independent_factors,
        by_values,
    ),
    "sum": (
        sums.empty,
        sums.selected,
        _by_linearity,
        sums.sum_outside,
        sums.one_term_apart,
        lambda ctx, term: sums.diagonal(ctx, term, simplify),
        lambda ctx, term: sums.exception_apart(ctx, term, simplify),
        sums.reflect,
        sums.shift,
        sums.peel,
    ),
    "cond": (lambda ctx, atom: conditioning.standard_form(ctx, atom, simplify),),
    "prod": (sums.empty, sums.selected, sums.peel),
}
PROCEDURES = Procedures(evaluators=_EVALUATORS, finders=(_value,))
