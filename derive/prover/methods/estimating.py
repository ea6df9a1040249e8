"""Terms that may lie above or below a given one: by a fact, by a lemma, or term by term under a binder.

An estimate is only proposed here. It is proved once the goal is seen to survive it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.binders import inside, throughout
from derive.prover.engine.context import QUICK, ROUTINE, Context
from derive.prover.engine.library import Lemma
from derive.prover.engine.logic import TRUTH, normalized
from derive.prover.engine.marks import MONOTONE, is_property
from derive.prover.engine.matching import Binding, matches, resolve, unknowns
from derive.prover.engine.premises import narrowed, premises_for
from derive.prover.engine.rules import claim_of, schema
from derive.prover.engine.search import limited
from derive.prover.engine.shapes import (
    BINDERS,
    is_comparison,
    is_count,
    is_structured,
    margin,
    monomial,
    monomials,
    operators,
    outer_atoms,
    polarities,
    polynomial,
    properties,
    replace,
    rigid_operators,
    rigid_size,
    symbols,
)
from derive.prover.engine.synthesis import conclude
from derive.prover.methods.lemma_search import profile_of
from derive.prover.rewriting.simplify import simplified
from derive.terms.build import (
    ONE,
    ZERO,
    bind,
    conjuncts,
    constant,
    div,
    indicator,
    le,
    mul,
    neg,
    power,
    sub,
    unbind,
)
from derive.terms.sorts import REAL
from derive.terms.term import Term, apply, op, subterms

UP, DOWN = 1, -1
FACT = "a fact"
_MAX_BINDERS = 2  # that are opened inside each other
_MAX_FOR_ATOM = 5
_STEPS_FOR_NUMBERS = 40


class Estimate(NamedTuple):
    """`prove` compares the estimated term with `value`. For an atom it may give any fact that does so."""

    value: Term
    reason: str
    cost: float
    prove: Callable[[], Theorem | None]


def ordered(term: Term, value: Term, direction: int) -> Term:
    return le(term, value) if direction == UP else le(value, term)


def estimates(ctx: Context, term: Term, direction: int, depth: int = 0, head: str = "") -> Iterator[Estimate]:
    """The term with one of its atoms estimated, and then with each that a fact bounds."""
    stated: dict[Term, Estimate] = {}
    for atom, sign in polarities(term).items():
        if head not in ("", atom.op):
            continue
        if sign and (_is_heavy(atom) or (symbols(atom) and (depth or atom.op != "app")) or atom.op == "pow"):
            found = (e for e in _of_atom(ctx, term, atom, sign * direction, depth) if e.value is not atom)
            plausible = (e for e in found if not ctx.is_false(ordered(atom, e.value, sign * direction)))
            for estimate in islice(plausible, _MAX_FOR_ATOM):
                yield from _put_in(ctx, term, {atom: estimate}, direction)
                if estimate.reason == FACT and not any(atom in outer_atoms(other) for other in stated):
                    stated.setdefault(atom, estimate)
    if len(stated) > 1:
        yield from _put_in(ctx, term, stated, direction)


def _is_heavy(term: Term) -> bool:
    return not BINDERS.isdisjoint(operators(term)) or is_structured(term)


def _put_in(ctx: Context, term: Term, parts: dict[Term, Estimate], direction: int) -> Iterator[Estimate]:
    value = term
    for atom, estimate in parts.items():
        for size in (a for a in outer_atoms(value) if a.op == "abs" and atom in outer_atoms(a.args[0])):
            value = replace(value, size, size.args[0])
        if estimate.value.op == "sqrt":
            value = replace(value, power(atom, 2), estimate.value.args[0])
        value = replace(value, atom, estimate.value)

    def prove(wanted: Term) -> Theorem | None:
        links = []
        for estimate in parts.values():
            if not (link := estimate.prove()):
                return None
            links.append(link)
        known = (narrowed(ctx.at(ROUTINE)) or ctx).know(*links)
        return known.quick(wanted) or known.routine(wanted)

    first, value = next(iter(parts.values())), normalize(value)
    for each in (value, _with_sizes(value)) if first.reason == FACT else (value,):
        if not ctx.is_false(wanted := ordered(term, each, direction)):
            yield Estimate(each, first.reason, first.cost / len(parts), partial(prove, wanted))
            return


def _with_sizes(term: Term) -> Term:
    """With the size of each value that stands as a factor in place of that value."""
    return polynomial(
        (c, tuple((op("abs", a) if a.op == "app" and k % 2 else a, k) for a, k in factors))
        for c, factors in monomials(term)
    )


def _of_atom(ctx: Context, term: Term, atom: Term, direction: int, depth: int) -> Iterator[Estimate]:
    yield from _by_facts(ctx, atom, direction)
    if atom.op in ("sum", "E", "prod", "sup") and depth < _MAX_BINDERS:
        yield from islice(_under_binder(ctx, atom, direction, depth), 3)
    for value, reason in _evident(ctx, atom, direction):
        yield Estimate(value, reason, 1, partial(ctx.routine, ordered(atom, value, direction)))
    yield from _by_lemmas(ctx, atom, direction, power(atom, 2) in subterms(term))


def _evident(ctx: Context, atom: Term, direction: int) -> Iterator[tuple[Term, str]]:
    if atom.op == "abs" and atom.args[0].op == "mul":
        sizes = (each if ctx.quick(le(ZERO, each)) else op("abs", each) for each in atom.args[0].args)
        yield normalize(mul(*sizes)), "the sizes of the factors"
    if atom.op == "sup" and direction == DOWN and atom.args[0].op == "range":
        yield normalize(apply(atom.args[1], atom.args[0].args[0])), "one member"
    outcome, body = unbind(atom.args[1], atom) if atom.op == "E" else (atom, atom)
    if (
        atom.op == "E"
        and body.op == "ite"
        and body.args[0].op in ("le", "lt")
        and body.args[1:] == (ONE, ZERO)
    ):
        weak = bind("E", atom.args[0], outcome, indicator(le(*body.args[0].args[::direction])))
        yield (weak, "a wider event") if direction == UP else (normalize(sub(ONE, weak)), "the complement")


def solved(comparison: Term, atom: Term, direction: int) -> Term | None:
    """The bound that a comparison gives on an atom that stands in just one of its monomials."""
    parts = monomials(margin(comparison)) if is_comparison(comparison) else ()
    holders = [m for m in parts if atom in outer_atoms(monomial(*m))]
    if len(holders) != 1:
        return None
    ((coefficient, factors),) = holders
    if comparison.op != "eq" and coefficient * direction > 0 and not _hides_sign(factors, atom):
        return None
    (own, degree), *more = (factor for factor in factors if atom in outer_atoms(factor[0]))
    beside = monomial(coefficient, (factor for factor in factors if factor[0] is not own))
    limit = normalize(div(sub(monomial(coefficient, factors), margin(comparison)), beside))
    if more or degree > 2 or _is_heavy(beside) or (_hides_sign(factors, atom) and coefficient > 0):
        return None
    limit = limit if degree == 1 else op("sqrt", limit)
    if own is atom or (own.op == "abs" and own.args[0] is atom):
        return normalize(neg(limit)) if direction == DOWN and _hides_sign(factors, atom) else limit
    return normalize(power(limit, 2)) if own.op == "sqrt" and own.args[0] is atom else None


def _hides_sign(factors: tuple[tuple[Term, int], ...], atom: Term) -> bool:
    return (op("abs", atom), 1) in factors or (atom, 2) in factors


def _by_facts(ctx: Context, atom: Term, direction: int) -> Iterator[Estimate]:
    wanted = (le(atom, ZERO), le(op("abs", atom), ZERO), normalize(le(op("sqrt", atom), ZERO)))
    depth = ROUTINE if atom.op == "sum" and "E" in operators(atom) else QUICK
    premises = [p for p in premises_for(ctx.at(depth), *wanted) if ctx.admits(p)]
    premises = [p for p in premises if not (p.cites and ZERO in p.conclusion.args)]  # mere signs
    premises += [
        simplified(ctx, p) for p in premises if atom.op in BINDERS and symbols(atom) <= p.conclusion.free
    ]
    seen = set[Term]()
    for premise in premises:
        formula = premise.conclusion.args[1] if premise.conclusion.op == "implies" else premise.conclusion
        if (value := solved(formula, atom, direction)) and value not in seen:
            if value.op == "num" and premise.cites:
                continue  # a mere sign, or that a probability is at most 1
            seen.add(value)
            is_simpler = not symbols(value) or value.size <= atom.size
            if is_simpler or (formula.op != "eq" and _is_modest(value, atom)):
                cost, value = (
                    3 if _is_heavy(value) else 1,
                    _off_diagonal(ctx, premise.conclusion, atom, value),
                )
                yield Estimate(value, FACT, cost, partial(normalized, premise))


def _off_diagonal(ctx: Context, fact: Term, atom: Term, value: Term) -> Term:
    """A bound that is known for different indices leaves the term alone where they agree."""
    conditions = conjuncts(fact.args[0]) if fact.op == "implies" else ()
    apart = (each for each in conditions if each.op == "not" and each.args[0].op == "eq")
    test = next((each for each in apart if not ctx.recall(each)), None)
    return op("ite", test.args[0], atom, value) if test else value


def _is_modest(value: Term, atom: Term) -> bool:
    """A long fact solved for one of its atoms seldom leads anywhere."""
    return sum(each.op in BINDERS for each in outer_atoms(value)) <= 2 and value.size <= 20 + 3 * atom.size


def _under_binder(ctx: Context, atom: Term, direction: int, depth: int) -> Iterator[Estimate]:
    domain, fn = atom.args
    inner, variable = inside(ctx, atom.op, domain, atom)

    def prove(pointwise: Estimate, value: Term) -> Theorem | None:
        each = pointwise.prove()
        if not (every := each and throughout(ctx, inner, domain, variable, each)):
            return None
        bodies = (fn, value.args[1])[::direction]
        whole = ctx.use_marked(MONOTONE, (atom.op, "le"), (domain, *bodies), every)
        return whole or ctx.know(every).routine(ordered(atom, value, direction))

    found = estimates(inner, normalize(apply(fn, variable)), direction, depth + 1)
    for estimate in sorted(found, key=lambda each: each.cost):
        value = bind(atom.op, domain, variable, estimate.value)
        yield estimate._replace(value=value, prove=partial(prove, estimate, value))


class _Side(NamedTuple):
    """An atom that a lemma bounds. Its match leaves no unknown but numbers, such as a variance proxy."""

    lemma: Lemma
    claim: Term
    atom: Term
    is_squared: bool
    operators: frozenset[str]  # that a term must have to match it
    properties: frozenset[str]  # that the lemma assumes


@cache
def _sides(lemma: Lemma) -> list[tuple[tuple[str, int], _Side]]:
    premise, claim = claim_of(lemma).conclusion.args
    claim, found = normalize(claim), []
    sought = frozenset().union(*(part.free for part in conjuncts(normalize(premise)) if _gives_numbers(part)))
    is_general = _is_heavy(claim) or not {"exp", "log"}.isdisjoint(operators(claim))
    for coefficient, factors in monomials(margin(claim)) if claim.op in ("le", "lt") and is_general else ():
        own = [
            (a, k)
            for a, k in factors
            if _is_heavy(a) or a.op in ("pow", "abs") or _is_bounded_function(lemma, a)
        ]
        for atom, degree in own if len(own) == 1 else ():
            is_settled = all(u in atom.free or (u in sought and u.sort is REAL) for u in unknowns(claim))
            is_special = rigid_size(atom) + degree > 2 or _is_bounded_function(lemma, atom)
            if is_settled and is_special and atom.sort is REAL and (atom.op != "pow" or rigid_size(atom) > 2):
                needed = rigid_operators(atom) | operators(atom) & {"inv", "add"}
                side = _Side(lemma, claim, atom, degree == 2, needed, properties(premise))
                found.append(((atom.op, UP if coefficient < 0 else DOWN), side))
                if (
                    atom.op == "abs"
                    and coefficient < 0
                    and rigid_size(inner := atom.args[0]) > 1
                    and inner.op in BINDERS
                ):
                    side = side._replace(atom=inner, operators=rigid_operators(inner))
                    found += [((inner.op, direction), side) for direction in (UP, DOWN)]
    return found


def _gives_numbers(premise: Term) -> bool:
    return premise.op == "ae" or is_property(premise) or (premise.op == "all" and bool(properties(premise)))


def _is_bounded_function(lemma: Lemma, atom: Term) -> bool:
    return "bound" in lemma.marks and atom.op in ("exp", "log")


def _sides_for(ctx: Context, atom: Term, direction: int) -> list[_Side]:
    """The most special first. A lemma is opened only once a term has the operators of one of its own."""
    present, state = operators(atom), ctx.session.state
    if (key := (_sides_for, present)) not in state:
        lemmas = (each for each in ctx.library.searched(present) if _may_fit(each, present))
        entries = (entry for lemma in lemmas for entry in _sides(lemma))
        state[key] = sorted(entries, key=lambda entry: -rigid_size(entry[1].atom))
    return [side for head, side in state[key] if head == (atom.op, direction)]


def _may_fit(lemma: Lemma, present: frozenset[str]) -> bool:
    is_bound = lemma.statement.claim.op in ("le", "lt")
    return is_bound and ("bound" in lemma.marks or profile_of(lemma).has_term_like(present))


def _by_lemmas(ctx: Context, atom: Term, direction: int, is_squared: bool) -> Iterator[Estimate]:
    for side in _sides_for(ctx, atom, direction):
        fits = side.operators <= operators(atom) and side.properties <= ctx.properties
        if not fits or side.is_squared > is_squared:
            continue
        bindings = matches(side.atom, _with_counts(atom) if any(map(is_count, subterms(side.atom))) else atom)
        for binding in islice(filter(_is_telling, bindings), 2):
            yield from filter(None, [_by_lemma(ctx, side, binding, direction)])


def _with_counts(atom: Term) -> Term:
    """With `1/card(1..n)` for `1/n`, as a lemma on any index set has it."""
    for domain in (part for part in subterms(atom) if part.op == "range" and part.args[0] is ONE):
        if not domain.loose:
            atom = replace(atom, op("inv", domain.args[1]), op("inv", op("sum", domain, constant(REAL, ONE))))
    return normalize(atom)


def _is_telling(binding: Binding) -> bool:
    """A constant in place of a function, as in `a(i) = 1*a(i)`, fits anything."""
    return not any(
        v.op == "lam" and v.sort.args[1] is REAL and not v.args[0].loose for _, v in binding.values
    )


def _by_lemma(ctx: Context, side: _Side, binding: Binding, direction: int) -> Estimate | None:
    general = schema(side.lemma)
    premise, claim = resolve(general.conclusion.args[0], binding), resolve(side.claim, binding)
    if any(ctx.is_false(part) for part in conjuncts(premise) if not unknowns(part)):
        return None

    @cache
    def prove() -> Theorem | None:
        theorem = conclude(ctx, general, binding, lambda part: ctx.quick(part) or ctx.routine(part))
        return theorem and normalized(theorem)

    if unknowns(claim):
        claim = (limited(ctx, _STEPS_FOR_NUMBERS, prove) or TRUTH).conclusion
    value = solved(claim, resolve(side.atom, binding), direction)
    cost = 2 if _is_heavy(side.atom) or side.atom.op == "pow" else 6
    return Estimate(value, side.lemma.name.removeprefix("lib."), cost, prove) if value else None
