"""Takes a goal apart along its logical structure."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.arithmetic import linear
from derive.prover.bounds import upper_bound
from derive.prover.context import CAREFUL, QUICK, ROUTINE, Context
from derive.prover.instances import from_facts, may_match, members, targets_of, triggers
from derive.prover.linearity import inside, throughout
from derive.prover.logic import arithmetic_law, by_cases, by_logic, detach, restated
from derive.prover.matching import matches
from derive.prover.premises import by_linear_facts
from derive.prover.shapes import (
    BINDERS,
    OPAQUE,
    PROPERTIES,
    atoms,
    is_comparison,
    is_plain,
    margin,
    monomials,
    operators,
    outer_atoms,
    replace,
    symbols,
)
from derive.terms.build import (
    FALSE,
    ONE,
    ZERO,
    bind,
    conj,
    conjuncts,
    div,
    eq,
    everything,
    implies,
    le,
    lt,
    mul,
    neg,
    negate,
    unbind,
)
from derive.terms.sorts import BOOL, REAL
from derive.terms.term import Term, apply, lam, op, var

_MAX_WITNESSES = 10
_X, _Y, _A = var("x"), var("y"), var("a")


def decompose(ctx: Context, goal: Term) -> Theorem | None:
    match goal.op, goal.args:
        case "and", parts:
            proofs = []
            for part in parts:
                if not (proof := ctx.prove(part)):
                    return None
                proofs.append(proof)
            return kernel.collect(goal, *proofs)
        case "implies", (premise, conclusion):
            proof = ctx.assume(premise).prove(conclusion)
            return proof and kernel.discharge(premise, proof)
        case "all" | "ae", (domain, fn):
            inner, variable = inside(ctx, goal.op, domain, goal)
            proof = inner.prove(apply(fn, variable))
            proof = proof and throughout(ctx, inner, domain, variable, proof)
            return restated(proof, goal) if proof else _index_by_index(ctx, goal)
        case "eq", (left, right) if left.sort is BOOL:
            both = ctx.prove(conj(implies(left, right), implies(right, left)))
            return both and by_logic(goal, both)
        case "eq", (left, right):
            inner, variable = ctx.fix(everything(left.sort.args[0]), goal)
            proof = inner.prove(eq(apply(left, variable), apply(right, variable)))
            if proof is None or any(variable in hypothesis.free for hypothesis in proof.hypotheses):
                return None
            return kernel.extensionality(left, right, variable, proof)
        case "or", parts:
            for part in parts:
                others = [negate(other) for other in parts if other is not part]
                if proof := ctx.prove(part) or ctx.prove(implies(conj(*others), part)):
                    return by_logic(goal, proof)
        case "not", (formula,):
            proof = ctx.prove(implies(formula, FALSE))
            return proof and by_logic(goal, proof)
    return None


def _index_by_index(ctx: Context, goal: Term) -> Theorem | None:
    """ "Almost surely, for all i" from "for each i, almost surely", where lemmas can be used at i."""
    law, event = goal.args
    outcome, body = unbind(event, goal)
    if (
        goal.op != "ae"
        or body.op != "all"
        or body.args[0].op not in ("range", "from")
        or outcome in body.args[0].free
    ):
        return None
    index, member = unbind(body.args[1], goal, outcome)
    events = lam(index, lam(outcome, member))
    each = (ctx.citations or "cond" in operators(goal)) and ctx.prove(
        bind("all", body.args[0], index, bind("ae", law, outcome, member))
    )
    theorem = each and ctx.use("almost_sure_countable", each, law=law, I=body.args[0], A=events)
    return restated(theorem, goal) if theorem else None


def find_witness(ctx: Context, goal: Term) -> Theorem | None:
    if goal.op != "any":
        return None
    for value in islice(dict.fromkeys(_witnesses(ctx, goal)), _MAX_WITNESSES):
        wanted = conj(*(apply(part, value) for part in goal.args))
        if normalize(wanted) is not FALSE and (proof := ctx.prove(wanted)):
            return kernel.witness(goal, value, proof)
    return None


def _witnesses(ctx: Context, goal: Term) -> Iterator[Term]:
    domain, fn = goal.args
    if domain.op in ("range", "from") and fn is everything(REAL):
        yield domain.args[0]
        yield from (
            value for value in ctx.knowledge.fixed if value.sort is REAL and ctx.recall(op("integer", value))
        )
        return
    unknown = var("?witness", fn.sort.args[0])
    wanted = normalize(conj(apply(fn, unknown), apply(domain, unknown)))
    yield from _uniform_bound(ctx, normalize(apply(fn, unknown)), unknown, frozenset())
    for part in conjuncts(wanted):
        for option in part.args if part.op == "or" else (part,):
            if option.op in ("eq", "le") and unknown in option.args:
                yield from (side for side in option.args if unknown not in side.free)
    recent = targets_of(*(fact.conclusion for fact in ctx.focus), *islice(reversed(ctx.knowledge.facts), 20))
    found = [
        b for t in triggers(wanted) for target in recent if may_match(t, target) for b in matches(t, target)
    ]
    for binding in (*islice(from_facts(ctx, wanted), 4), *found):
        yield from (value for _, value in binding.values)
    yield from members(ctx, unknown, [goal])
    yield from (ONE, ZERO) if unknown.sort is REAL else (ctx.fresh("any", unknown.sort, goal),)


def _uniform_bound(ctx: Context, formula: Term, unknown: Term, moving: frozenset[Term]) -> Iterator[Term]:
    """A value for c in "all ...: term <= c". The proof of the bound is remembered for the next step."""
    if formula.op in ("all", "ae") and unknown not in formula.args[0].free:
        inner, variable = inside(ctx, formula.op, formula.args[0], formula)
        yield from _uniform_bound(
            inner, normalize(apply(formula.args[1], variable)), unknown, moving | variable.free
        )
    elif formula.op == "implies" and unknown not in formula.args[0].free:
        yield from _uniform_bound(ctx.assume(formula.args[0]), formula.args[1], unknown, moving)
    elif formula.op == "le" and formula.args[1] is unknown and unknown not in formula.args[0].free and moving:
        if found := upper_bound(ctx, formula.args[0], moving):
            ctx.remember(found[1])
            yield found[0]


def congruent(ctx: Context, goal: Term) -> Theorem | None:
    """Two terms with the same head are equal if their arguments are."""
    if goal.op != "eq" or goal.args[0].op in ("add", "mul", "num", "var"):
        return None
    left, right = goal.args
    if left.op != right.op or [a.sort for a in left.args] != [a.sort for a in right.args] or left.op == "lam":
        return None
    if left.op == "app" and left.args[0].op == "var" and left.args[0] is not right.args[0]:
        return None
    equations = []
    for mine, theirs in zip(left.args, right.args, strict=True):
        if mine is not theirs:
            if not (equation := ctx.prove(eq(mine, theirs))):
                return None
            equations.append(equation)
    return by_logic(goal, *equations)


def like_a_fact(ctx: Context, goal: Term) -> Theorem | None:
    """A property that is known of equal terms."""
    if goal.op not in OPAQUE or goal.op in ("all", "any", "ae") or ctx.depth == QUICK:
        return None
    prover = ctx.at(ROUTINE if goal.op in PROPERTIES else QUICK)
    alike = [
        (p, fact)
        for p, fact in reversed(ctx.knowledge.facts.items())
        if p.op == goal.op and symbols(p) == symbols(goal)
    ]
    for formula, fact in alike[:_MAX_WITNESSES]:
        if equal := congruent(prover, eq(formula, goal)):
            return kernel.transport(equal, fact)
    return None


def by_halves(ctx: Context, goal: Term) -> Theorem | None:
    """An equation as two inequalities, and a bound on a size as two bounds."""
    if BINDERS.isdisjoint(operators(goal)):
        return None
    if goal.op == "eq" and goal.args[0].sort is REAL and "sup" in operators(goal):
        halves = conj(le(*goal.args), le(*reversed(goal.args)))
    elif goal.op in ("le", "lt") and (size := _size_on_left(goal)):
        inner = size.args[0]
        halves = conj(*(replace(goal, size, value) for value in (inner, neg(inner))))
    else:
        return None
    both = ctx.prove(halves)
    return both and ctx.know(both).quick(goal)


def _size_on_left(goal: Term) -> Term | None:
    sizes = (atom for c, factors in monomials(margin(goal)) if c < 0 for atom, k in factors if k == 1)
    return next((a for a in sizes if a.op == "abs" and not BINDERS.isdisjoint(operators(a))), None)


def under_monotone(ctx: Context, goal: Term) -> Theorem | None:
    """sqrt(A) <= sqrt(B) from A <= B, and likewise for exp and log."""
    if (
        goal.op not in ("le", "lt")
        or goal.args[0].op not in ("sqrt", "exp", "log")
        or goal.args[1].op != goal.args[0].op
    ):
        return None
    inside_ = ctx.prove(op(goal.op, *(side.args[0] for side in goal.args)))
    return inside_ and ctx.know(inside_).quick(goal)


def without_common_factor(ctx: Context, goal: Term) -> Theorem | None:
    """exp(a)*E[X] <= exp(b) as E[X] <= exp(b - a): the normal form hides that the factor is common."""
    parts = monomials(margin(goal)) if goal.op == "le" else ()
    factors = [[atom for atom, _ in part if atom.op == "exp"] for _, part in parts]
    beside = [
        found
        for found, (_, part) in zip(factors, parts, strict=True)
        if any(a.op in BINDERS for a, _ in part)
    ]
    if len(parts) != 2 or not all(factors) or not beside:
        return None
    (factor,) = beside[0]
    left, right = (div(side, factor) for side in goal.args)
    reduced = ctx.prove(le(left, right))
    law = arithmetic_law(
        conj(lt(ZERO, _A), le(_X, _Y)), le(mul(_A, _X), mul(_A, _Y)), {_A: factor, _X: left, _Y: right}
    )
    theorem = reduced and detach(law, ctx.quick, reduced)
    return restated(theorem, goal) if theorem else None


def by_implication(ctx: Context, goal: Term) -> Theorem | None:
    """A comparison of two indicators, as what it says about their conditions."""
    parts = monomials(margin(goal)) if is_comparison(goal) else ()
    tests = [
        factors[0][0] for _, factors in parts if len(factors) == 1 and factors[0][0].args[1:] == (ONE, ZERO)
    ]
    if len(tests) != 2 or len(tests) < sum(bool(factors) for _, factors in parts):
        return None
    first, second = (test.args[0] for test in tests)
    if is_plain(first) and is_plain(second):
        return None
    proofs = []
    for values in product((ONE, ZERO), repeat=2):
        if normalize(replace(replace(goal, tests[0], values[0]), tests[1], values[1])) is FALSE:
            # Rule this case out, from a condition that holds if there is one.
            literals = sorted(zip(values, (first, second), strict=True), key=lambda pair: pair[0] is ZERO)
            given, excluded = (test if value is ONE else negate(test) for value, test in literals)
            if not (proof := ctx.prove(implies(given, negate(excluded)))):
                return None
            proofs.append(proof)
    return linear(ctx, goal, proofs)


def split_cases(ctx: Context, goal: Term) -> Theorem | None:
    """Splits on a quantified formula inside the goal, or on a known disjunction or a test that binders hide."""
    condition = next(_conditions(ctx, goal), None)
    if condition is None:
        return None
    inner = ctx if condition.op in OPAQUE else ctx.shallower()
    if_so = inner.assume(condition).prove(goal)
    if_not = if_so and inner.assume(negate(condition)).prove(goal)
    return if_so and if_not and by_cases(condition, if_so, if_not)


def _conditions(ctx: Context, goal: Term) -> Iterator[Term]:
    facts = ctx.knowledge.facts
    disjunctions = [p for p in facts if p.op == "or"]
    found = [atom for atom in outer_atoms(goal) if atom.op in ("all", "any") and atom is not goal]
    found += [
        part
        for p in disjunctions
        if not is_plain(p) and not any(q in facts for q in p.args)
        for part in p.args
    ]
    if ctx.depth >= CAREFUL and operators(goal) & {*BINDERS, "exp", "log", "app"}:
        seen = set(atoms(goal))
        found += [p.args[0] for p in disjunctions if p.args[0].op == "eq" and p.args[0].args[0] in seen]
        found += [atom.args[0] for atom in atoms(goal) if atom.op == "ite"]
    for condition in found:
        if condition.op in OPAQUE:
            decided = (
                condition in facts
                or condition in ctx.knowledge.assumed
                or negate(condition) in ctx.knowledge.assumed
            )
        else:
            decided = bool(by_linear_facts(ctx, condition) or by_linear_facts(ctx, negate(condition)))
        if not decided:
            yield condition
