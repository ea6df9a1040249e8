"""Statements on sums, products, powers and factorials with a symbolic end."""

from __future__ import annotations

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.analysis import computer_algebra
from derive.prover.analysis.evaluation import equal, thoroughly, value_of
from derive.prover.analysis.sequences.recurrences import recurrences
from derive.prover.engine.context import Context
from derive.prover.engine.logic import arithmetic_law, assuming, by_logic, detach, normalized, restated
from derive.prover.engine.premises import premises_for
from derive.prover.engine.search import limited
from derive.prover.engine.shapes import BINDERS, margin, monomials, operators, outer_atoms, replace, symbols
from derive.prover.rewriting.simplify import simple_form, simplify
from derive.prover.rewriting.sums import offsets
from derive.terms.build import MINUS_ONE, ONE, ZERO, add, conj, eq, implies, le, mul, sub, unbind
from derive.terms.sorts import REAL
from derive.terms.statement import DIMENSION
from derive.terms.term import Term, apply, free_variables, num, op, substitute, var

_A, _B, _C, _D, _R = map(var, "abcdr")
_PRODUCTS = frozenset({"prod", "factorial", "binomial"})
_FEW_STEPS = 150
_BASES = tuple(map(num, (10, 7, 6, 5, 4, 3, 2, 1, 0)))


def counts(ctx: Context, atom: Term) -> bool:
    """Whether an integer variable stands where induction on it may help."""
    return ctx.thorough and bool(_counters(ctx, atom))


def has_neighbours(atom: Term) -> bool:
    """Whether it is a sum of numbers whose terms look at the next or the last index, and so may telescope."""
    if atom.op != "sum" or atom.args[0].op != "range" or not BINDERS.isdisjoint(operators(atom.args[1])):
        return False
    index, body = unbind(atom.args[1])
    return DIMENSION not in atom.free and any(offsets(normalize(body), index))


def by_short_induction(ctx: Context, goal: Term) -> Theorem | None:
    """Powers go to the methods for numbers, which take their logarithms, before a long induction."""
    counting = [atom for atom in outer_atoms(goal) if _counters(ctx, atom)]
    if goal.op == "eq" and {"pow"} < {atom.op for atom in counting} <= {"pow", "factorial", "binomial"}:
        return None  # such identities yield to cancelling
    if any(atom.op != "pow" for atom in counting):
        return by_induction(ctx, goal)
    is_signed = all(ctx.quick(le(ZERO, atom.args[0])) for atom in counting)
    return None if is_signed else limited(ctx, _FEW_STEPS, lambda: by_induction(ctx, goal))


def _counters(ctx: Context, atom: Term) -> list[Term]:
    """The integer variables on which a range, an exponent, a factorial or a recurrence depends."""
    if atom.op in ("sum", "prod") and atom.args[0].op == "range" and DIMENSION not in atom.args[0].free:
        place = atom.args[0].args[1]
    elif atom.op in ("pow", "factorial", "binomial"):
        place = atom.args[-1]
    else:
        recurs = any(symbols(atom) & symbols(each.value) for each in recurrences(ctx))
        place = atom if recurs else ZERO
    return [
        n
        for n in free_variables(place)
        if n.sort is REAL and n is not DIMENSION and ctx.recall(op("integer", n))
    ]


def by_induction(ctx: Context, goal: Term) -> Theorem | None:
    for n in list(dict.fromkeys(n for atom in outer_atoms(goal) for n in _counters(ctx, atom)))[:2]:
        others = [
            m for m in free_variables(goal) if m is not n and m.sort is REAL and ctx.recall(op("integer", m))
        ]
        low = next((base for base in (*others, *_BASES) if ctx.quick(le(base, n))), None)
        if low and (theorem := _induct(ctx, goal, n, low)):
            return theorem
    return None


def _induct(ctx: Context, goal: Term, n: Term, low: Term) -> Theorem | None:
    """The statement for k is taken only up to n, so that what is given up to n can be used."""
    k = ctx.fresh("k", REAL, goal)
    scope = ctx.assume(conj(op("integer", k), le(low, k)))
    first, claim, following = (substitute(goal, {n: at}) for at in (low, k, add(k, ONE)))
    within = le(add(k, ONE), n)
    step = _step(scope.assume(within), claim, following)
    onward = step and scope.generalize(k, op("from", low), kernel.discharge(within, step))
    base = onward and (scope.routine(first) or thoroughly(scope).prove(first))
    if not (onward and base and ctx.admits(base)):
        return None
    principle = kernel.induction(k, low, implies(le(k, n), claim))
    _, start, passage = principle.conclusion.args[0].args
    wanted = apply(passage.args[1], k)
    reasons = normalized(kernel.specialize(onward, sub(k, ONE))), assuming(apply(op("from", low), k))
    arrived = by_logic(normalize(wanted), *reasons, *filter(None, [ctx.recall(op("integer", low))]))
    every = scope.generalize(k, op("from", low), restated(arrived, wanted))
    whole = every and detach(principle, ctx.quick, by_logic(start, base), every)
    at_n = whole and detach(kernel.specialize(whole, n), ctx.quick)
    theorem = at_n and detach(at_n, ctx.quick)
    return theorem and restated(theorem, goal)


def _step(ctx: Context, claim: Term, following: Term) -> Theorem | None:
    """claim implies following. Where the sums cancel between the two, this is about one term."""
    equation = simplify(ctx, normalize(sub(margin(following), margin(claim))))
    if equation and "sum" in operators(claim):
        change = value_of(equation)
        proof = equal(ctx, change, ZERO) if claim.op == "eq" else _at_worst(ctx, le(ZERO, change))
        proof = proof or thoroughly(ctx).prove(eq(change, ZERO) if claim.op == "eq" else le(ZERO, change))
        if proof:
            return ctx.know(proof, equation).quick(implies(claim, following))
        if not any(atom.op == "sum" for _, factors in monomials(change) for atom, _ in factors):
            return None
    return _by_ratio(ctx, claim, following) or thoroughly(ctx).prove(implies(claim, following))


def _at_worst(ctx: Context, goal: Term) -> Theorem | None:
    """Proves the goal first with the new term of a sequence replaced by a bound that is given for it."""
    terms = [atom for atom in outer_atoms(goal) if atom.op == "app"]
    for premise in premises_for(ctx, goal) if len(terms) == 1 else ():
        known = premise.conclusion.args[1] if premise.conclusion.op == "implies" else premise.conclusion
        if known.op in ("le", "lt") and terms[0] in known.args:
            limit = known.args[known.args[0] is terms[0]]
            worst = limit.op != "num" and thoroughly(ctx).prove(replace(goal, terms[0], limit))
            if worst and (theorem := ctx.know(worst).routine(goal)):
                return theorem
    return None


def _by_ratio(ctx: Context, claim: Term, following: Term) -> Theorem | None:
    """Where one side is a product that gains a factor, compares the other side with its own multiple."""
    for side, sign in ((0, ONE), (1, MINUS_ONE)) if claim.op == "le" else ():
        before, after = normalize(claim.args[side]), normalize(following.args[side])
        if before.op == "add" or operators(before).isdisjoint(_PRODUCTS):
            continue
        factor = computer_algebra.ratio(ctx, simple_form(ctx, after), before)
        if factor and not _PRODUCTS.isdisjoint(operators(factor)):
            continue
        gained = factor and thoroughly(ctx).prove(eq(after, mul(factor, before)))
        if factor and gained:
            sides = before, after, claim.args[1 - side], following.args[1 - side]
            values = {
                _R: factor,
                **{v: mul(sign, term) for v, term in zip((_A, _B, _C, _D), sides, strict=True)},
            }
            premise = conj(le(ZERO, _R), le(mul(_R, _C), _D), eq(_B, mul(_R, _A)))
            law = arithmetic_law(premise, implies(le(_A, _C), le(_B, _D)), values)
            turned = ctx.know(gained).quick(law.conclusion.args[0].args[-1])
            kept = turned and thoroughly(ctx).prove(law.conclusion.args[0].args[1])
            theorem = turned and kept and detach(law, ctx.routine, turned, kept)
            return theorem and ctx.know(theorem).quick(implies(claim, following))
    return None
