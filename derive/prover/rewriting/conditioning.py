"""Conditional expectations: their standard form, and conditioning a mean where that is known to help."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.almost_sure import almost_surely, at_outcome
from derive.prover.engine.context import Context, Tactic
from derive.prover.engine.instances import with_known_properties
from derive.prover.engine.lemma_names import Named
from derive.prover.engine.logic import assume, detach, normalized, rewrite
from derive.prover.engine.marks import CONGRUENCE, EXCHANGE, FACTOR, LINEAR, REWRITE, is_property
from derive.prover.engine.matching import EMPTY, Binding, matches, resolve, unknowns
from derive.prover.engine.rules import claim_of, instantiated, rules_of
from derive.prover.engine.shapes import (
    atoms,
    monomial,
    monomials,
    operators,
    outer_atoms,
    properties,
    replace,
    separate,
)
from derive.terms.build import ONE, ZERO, bind, conjuncts, eq, mul, sub, unbind
from derive.terms.sorts import BOOL, REAL
from derive.terms.term import Term, apply, fresh, lam, num, op, rebuild

_MAX_LISTED = 6


def as_function_of(value: Term, condition: Term, outcome: Term) -> Term | None:
    """A g such that value = g(condition), if the outcome enters the value in no other way.

    Where the condition is a stretch of a family, that holds only if each member in the value lies in it.
    """
    known = fresh("y", condition.sort, value, condition)
    body = replace(value, condition, known)
    if condition.op == "lam" and condition.sort.args[0] is REAL:
        entry = condition.args[0]
        if entry.op == "ite" and entry.args[0].op == "eq":  # several, listed
            for position in map(num, range(1, _MAX_LISTED + 1)):
                body = replace(body, normalize(apply(condition, position)), apply(known, position))
        elif (member := entry.args[1] if entry.op == "ite" else entry).op == "app":
            whole = member.args[0]
            if not whole.loose:  # a random vector
                body = replace(body, whole, known)
            elif whole.op == "app":
                body = _with_coordinates(body, whole.args[0], outcome, known)
    return None if outcome in body.free else lam(known, body)


def _with_coordinates(term: Term, family: Term, outcome: Term, point: Term) -> Term:
    if outcome not in term.free:
        return term
    if (
        term.op == "app"
        and term.args[1] is outcome
        and term.args[0].op == "app"
        and term.args[0].args[0] is family
    ):
        return apply(point, term.args[0].args[1])
    return rebuild(term, tuple(_with_coordinates(arg, family, outcome, point) for arg in term.args))


def pieces(body: Term) -> list[Term]:
    """The factors of a monomial, with an exponential split by the terms of its exponent."""
    found: list[Term] = []
    for atom, degree in (factor for _, factors in monomials(body)[:1] for factor in factors):
        parts = [op("exp", monomial(*m)) for m in monomials(atom.args[0])] if atom.op == "exp" else [atom]
        found += [monomial(1, [(part, degree)]) for part in parts]
    return found


def standard_form(ctx: Context, atom: Term, simplify: Tactic) -> Theorem | None:
    """One step of: simplifying inside, splitting sums, taking out what is known."""
    law, fn, condition, value = atom.args
    drawn = (each for each in ctx.knowledge.outcomes if normalize(each.law) is law)
    outcome = next((each for each in drawn if normalize(apply(condition, each.variable)) is value), None)
    if outcome is None:
        return None
    outer = ctx.outside(outcome.variable)
    if not atom.free - outcome.variable.free <= outer.knowledge.variables:
        return None
    equation = next(filter(None, _steps(outer, law, fn, condition, simplify)), None)
    return equation and at_outcome(ctx, normalized(equation), outcome.variable)


def _steps(ctx: Context, law: Term, fn: Term, condition: Term, simplify: Tactic) -> Iterator[Theorem | None]:
    inner, point = ctx.at_outcome(law, fn, condition)
    body, known = (normalize(apply(part, point)) for part in (fn, condition))
    for lemma, _ in ctx.library.marked(REWRITE, "cond"):
        yield _by_lemma(ctx, claim_of(lemma), op("cond", law, fn, condition, known))
    if (simpler := simplify(inner, body)) and (equal := almost_surely(ctx, law, point, simpler)):
        bodies = fn, lam(point, simpler.conclusion.args[1])
        yield ctx.use_marked(CONGRUENCE, ("cond", "eq"), (law, *bodies, condition), equal)
    (scale, first), *others = separate(body, point) or ((ONE, ZERO),)
    if others or scale is not ONE:
        rest = lam(point, normalize(sub(body, mul(scale, first))))
        yield ctx.use_marked(LINEAR, "cond", (law, lam(point, first), rest, scale, ONE, condition))
        return
    yield _term_by_term(ctx, law, fn, condition, simplify)
    yield _with_determined_factor(ctx, "cond", law, fn, condition)
    yield _with_known_factor(ctx, Named.TAKING_OUT_KNOWN, law, fn, condition)


def _term_by_term(ctx: Context, law: Term, fn: Term, condition: Term, simplify: Tactic) -> Theorem | None:
    """The conditional mean of a sum, as the sum of the standard forms of those of its terms."""
    point, body = unbind(fn, law, condition, *ctx.knowledge.variables)
    if (body := normalize(body)).op != "sum" or point in body.args[0].free:
        return None
    indices = body.args[0]
    for_index, index = ctx.fix(indices, fn, condition, point)
    term = normalize(lam(point, apply(body.args[1], index)))
    inner, outcome = for_index.at_outcome(law, fn, condition)
    mean = normalize(op("cond", law, term, condition, apply(condition, outcome)))
    equation = simplify(inner, mean) or kernel.reflexivity(mean)
    equal = almost_surely(for_index, law, outcome, inner.release(equation))
    every = equal and for_index.generalize(index, indices, equal)
    values = lam(index, term), lam(index, lam(outcome, equation.conclusion.args[1]))
    return every and ctx.use_marked(EXCHANGE, "cond", (law, indices, *values, condition), every)


def _with_known_factor(
    ctx: Context, name: Named, law: Term, fn: Term, condition: Term, rest: Term | None = None
) -> Theorem | None:
    """A lemma at fn = F*X, where F is the part that the condition determines. X must be `rest`, if given."""
    inner, point = ctx.at_outcome(law, fn, condition)
    body, known = (normalize(apply(part, point)) for part in (fn, condition))

    def is_known(piece: Term) -> bool:
        g = as_function_of(piece, known, point)
        return bool(g and inner.routine(eq(piece, apply(g, known))))

    taken = [piece for piece in pieces(body) if is_known(piece)]
    factor, others = (normalize(mul(*some)) for some in (taken, [p for p in pieces(body) if p not in taken]))
    g = as_function_of(factor, known, point)
    if not g or (lam(point, others) is not rest if rest else not taken):
        return None
    equal = ctx.routine(bind("ae", law, point, eq(factor, apply(g, known))))
    return equal and ctx.use(
        name, equal, law=law, F=lam(point, factor), X=lam(point, others), Y=condition, g=g
    )


def _with_determined_factor(
    ctx: Context, head: str, law: Term, fn: Term, condition: Term, rest: Term | None = None
) -> Theorem | None:
    """Likewise, by a `factor` lemma, where the facts speak of the property that it asks of the factor."""
    lemmas = ctx.library.marked(FACTOR, head)
    marked = next((m for m in lemmas if properties(claim_of(m.lemma).conclusion) <= ctx.properties), None)
    if marked is None:
        return None
    point, body = unbind(fn, law, condition)

    def determined(part: Term) -> Theorem | None:
        instance = ctx.instance(marked.lemma, **marked.values(law, lam(point, part), fn, condition))
        premises = conjuncts(instance.conclusion.args[0]) if instance else ()
        return next((ctx.routine(premise) for premise in premises if is_property(premise)), None)

    parts = pieces(normalize(body))
    wanted = pieces(normalize(apply(rest, point))) if rest else []
    taken = [part for part in parts if part not in wanted and determined(part)]
    factor, others = (normalize(mul(*some)) for some in (taken, [p for p in parts if p not in taken]))
    if not taken or (rest and lam(point, others) is not rest) or not (is_known := determined(factor)):
        return None
    return ctx.use(
        marked.lemma, is_known, **marked.values(law, lam(point, factor), lam(point, others), condition)
    )


def _by_lemma(ctx: Context, general: Theorem, atom: Term) -> Theorem | None:
    """An almost sure equation whose left side is the conditional expectation."""
    left = general.conclusion.args[1].args[1].args[0].args[0]
    binding: Binding | None = EMPTY
    for pattern, part in ((left.args[place], atom.args[place]) for place in (0, 2, 1)):
        more = matches(resolve(pattern, binding), part) if binding else ()
        binding = binding | more[0] if binding and more else None
    instance = binding and instantiated(general, with_known_properties(ctx, general.conclusion, binding))
    return detach(instance, ctx.quick) if instance and not unknowns(instance.conclusion) else None


def conditioned(ctx: Context, goal: Term) -> Theorem | None:
    """goal = the goal with E[g(Y)*X] written as E[g(Y)*E[X | Y]], for each E[X | Y] that is spoken of."""
    means = [atom for atom in outer_atoms(goal) if atom.op == "E"]
    formulas = (*ctx.knowledge.facts, *(rule.conclusion for rule in ctx.knowledge.rules.values()))
    spoken_of = _conditionals([*(p for p in formulas if p.op == "ae"), *means])
    equations: dict[Term, Theorem] = {}
    for mean in means if spoken_of else ():
        law, fn = mean.args
        outcome, body = unbind(fn, goal)
        factors = [lam(outcome, piece) for piece in pieces(normalize(body))]
        for general in (atom for atom in spoken_of if atom.args[0] is law):
            bindings = [b for factor in factors for b in matches(general.args[1], factor)[:1]]
            for binding in bindings if unknowns(general) else [EMPTY]:
                rest, condition = (resolve(part, binding) for part in general.args[1:3])
                if not unknowns(condition):
                    found = _with_known_factor(
                        ctx, Named.MEAN_WITH_KNOWN, law, fn, condition, rest
                    ) or _with_determined_factor(ctx, "E", law, fn, condition, rest)
                    equations |= {normalized(found).conclusion.args[0]: normalized(found)} if found else {}
    return rewrite(goal, *equations.values()) if equations else None


def _conditionals(binders: Iterable[Term]) -> list[Term]:
    bodies = (unbind(binder.args[1])[1] for binder in binders if "cond" in operators(binder))
    said = [
        formula
        for body in bodies
        for formula in ([rule.conclusion for rule in rules_of(assume(body))] if body.sort is BOOL else [body])
    ]
    return list(dict.fromkeys(atom for formula in said for atom in atoms(formula) if atom.op == "cond"))
