"""Ways to read a total term in normal form: its monomials, its atoms, its operators."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from math import isqrt

from derive.kernel.oracles.polynomials import from_polynomial, normalize, to_polynomial
from derive.prover.engine.marks import ARITHMETIC, is_opaque, is_property
from derive.prover.engine.marks import CONNECTIVES as CONNECTIVES
from derive.prover.engine.marks import RELATIONS as RELATIONS
from derive.terms.build import ONE, add, bind, conjuncts, indicator, mul, power, sub, unbind
from derive.terms.notions import is_notion as is_notion
from derive.terms.sorts import BOOL, REAL, function
from derive.terms.term import Term, num, op, rebuild, subterms

Factors = tuple[tuple[Term, int], ...]

VECTOR = function(REAL, REAL)
_MAX_SQUARE = 16  # monomials
BINDERS = frozenset({"E", "sum", "prod", "sup", "integral", "limit", "deriv", "cond"})


def _is_whole_power(term: Term) -> bool:
    return term.op == "pow" and term.args[1].op == "num" and term.args[1].data in range(1, 65)


def is_polynomial(term: Term) -> bool:
    return term.op in ("add", "mul", "num") or _is_whole_power(term)


@cache
def monomials(term: Term) -> tuple[tuple[Fraction, Factors], ...]:
    """The coefficient and the atoms with their powers, for each monomial."""
    result = []
    for monomial in term.args if term.op == "add" else (term,):
        coefficient, factors = Fraction(1), []
        for factor in monomial.args if monomial.op == "mul" else (monomial,):
            if factor.op == "num":
                coefficient *= factor.data
            else:
                whole = _is_whole_power(factor)
                factors.append((factor.args[0], int(factor.args[1].data)) if whole else (factor, 1))
        if coefficient:
            result.append((coefficient, tuple(factors)))
    return tuple(result)


def monomial(coefficient: Fraction | int, factors: Iterable[tuple[Term, int]]) -> Term:
    powers = (power(atom, degree) for atom, degree in factors if degree)
    return normalize(mul(num(coefficient), *powers))


def polynomial(parts: Iterable[tuple[Fraction, Factors]]) -> Term:
    return normalize(add(*(monomial(*part) for part in parts)))


def margin(relation: Term) -> Term:
    """The right side minus the left."""
    return normalize(sub(relation.args[1], relation.args[0]))


@cache
def polarities(term: Term) -> dict[Term, int]:
    """For its atoms, whether the term seems to rise (1) or fall (-1) with them, or to do both (0)."""
    signs: dict[Term, int] = {}

    def visit(part: Term, sign: int) -> None:
        for coefficient, factors in monomials(part):
            for atom, _ in factors:
                own = sign if coefficient > 0 else -sign
                signs[atom] = own if signs.get(atom, own) == own else 0
                if atom.op in ("exp", "log", "sqrt", "inv", "pow", "abs"):
                    visit(atom.args[0], -own if atom.op == "inv" else own)

    visit(term, 1)
    return signs


def is_comparison(formula: Term) -> bool:
    return formula.op in RELATIONS and formula.args[0].sort is REAL


def comparisons_in(formula: Term) -> list[Term]:
    """Those that a formula states or offers as alternatives."""
    if formula.op in CONNECTIVES:
        parts = formula.args[1:] if formula.op == "implies" else formula.args
        return [comparison for part in parts for comparison in comparisons_in(part)]
    return [formula] if is_comparison(formula) else []


def listed_members(domain: Term) -> list[Term]:
    """Those of a set that is written out, such as {-1, 1}."""
    test = domain.args[0] if domain.op == "lam" else domain
    options = test.args if test.op == "or" else (test,)
    return [option.args[1] for option in options if option.op == "eq" and not option.args[1].loose]


def supersets(subset: Term) -> list[Term]:
    """The sets and ranges from which a set is selected."""
    member, test = unbind(subset)
    parts = list(conjuncts(test))
    sets = [part.args[0] for part in parts if part.op == "app" and part.args[1] is member]
    lows, highs = (
        [p.args[1 - i] for p in parts if p.op in ("le", "lt") and p.args[i] is member] for i in (1, 0)
    )
    return [
        s
        for s in sets + [op("range", *ends) for ends in zip(lows, highs, strict=False)]
        if member not in s.free
    ]


def complements(goal: Term) -> list[Term]:
    """For each probability that a goal bounds from below, that of the opposite comparison."""
    found = []
    for coefficient, factors in monomials(margin(goal)) if is_comparison(goal) else ():
        for mean in (a for a, _ in factors if a.op == "E" and (coefficient > 0 or goal.op == "eq")):
            outcome, body = unbind(mean.args[1], goal)
            if body.op == "ite" and body.args[0].op in ("le", "lt") and body.args[1] is ONE:
                opposite = op("lt" if body.args[0].op == "le" else "le", *reversed(body.args[0].args))
                found.append(normalize(bind("E", mean.args[0], outcome, indicator(opposite))))
    return found


def split_factors(factors: Factors, moving: frozenset[Term]) -> tuple[Factors, Factors]:
    """Those that mention no moving variable, and the others. An exponential is split in two."""
    still: list[tuple[Term, int]] = []
    others: list[tuple[Term, int]] = []
    for atom, degree in factors:
        if atom.free.isdisjoint(moving):
            still.append((atom, degree))
        elif atom.op == "exp" and (part := constant_part(atom.args[0], moving)).data != 0:
            still.append((op("exp", part), degree))
            others.append((op("exp", normalize(sub(atom.args[0], part))), degree))
        else:
            others.append((atom, degree))
    return tuple(still), tuple(others)


def constant_part(term: Term, moving: frozenset[Term]) -> Term:
    return polynomial(m for m in monomials(term) if all(atom.free.isdisjoint(moving) for atom, _ in m[1]))


@cache
def separate(term: Term, variable: Term) -> tuple[tuple[Term, Term], ...]:
    """The term as a sum of (coefficient free of the variable) * (monomial in the variable, or 1)."""
    groups: dict[Term, list[Term]] = {}
    for coefficient, factors in monomials(term):
        still, moving = split_factors(factors, variable.free)
        groups.setdefault(monomial(1, moving), []).append(monomial(coefficient, still))
    ordered = sorted(groups.items(), key=lambda group: group[0] is ONE)
    return tuple((normalize(add(*coefficients)), part) for part, coefficients in ordered)


def divide(factors: Factors, divisor: Factors) -> Factors | None:
    """The quotient of two monomials, if it is exact."""
    degrees = dict(factors)
    for atom, degree in divisor:
        if degrees.get(atom, 0) < degree:
            return None
        degrees[atom] -= degree
    return tuple((atom, degree) for atom, degree in degrees.items() if degree)


def quotient(term: Term, divisor: Term) -> Term | None:
    """Of a polynomial and a monomial, if it is exact."""
    if len(monomials(divisor)) != 1:
        return None
    ((scale, factors),) = monomials(divisor)
    parts = [(c / scale, q) for c, own in monomials(term) if (q := divide(own, factors)) is not None]
    return polynomial(parts) if len(parts) == len(monomials(term)) else None


@cache
def square_root(term: Term) -> Term | None:
    """A polynomial whose square is the term, if there is one."""
    square, its_atoms = to_polynomial(term)
    if not square or len(square) > _MAX_SQUARE:
        return None
    content, factors = square.factor_squarefree()
    scale = Fraction(int(content.numerator), int(content.denominator))
    root = Fraction(isqrt(abs(scale.numerator)), isqrt(scale.denominator))
    if root**2 != scale or any(multiplicity % 2 for _, multiplicity in factors):
        return None
    return normalize(mul(num(root), *(power(from_polynomial(f, its_atoms), int(k) // 2) for f, k in factors)))


def is_a_size(term: Term) -> bool:
    """Whether its form shows that it is not negative."""
    if term.op in ("sum", "E"):
        return is_a_size(unbind(term.args[1], term)[1])
    if term.op in ("add", "mul") and all(map(is_a_size, term.args)):
        return True
    if term.op == "num":
        return bool(term.data >= 0)
    return term.op in ("abs", "sqrt", "exp") or square_root(normalize(term)) is not None


@cache
def atoms(term: Term) -> tuple[Term, ...]:
    """All that arithmetic and the connectives treat as unknown, with the atoms inside those.

    Parents come first. Under a binder only the parts that do not mention its variable count.
    """
    inner = [atom for arg in term.args for atom in atoms(arg)]
    structure = is_polynomial(term) or term.op in RELATIONS or term.op in CONNECTIVES or term.op == "integer"
    if structure or term.loose or term.sort.is_function or term.sort.name in ("law", "filter"):
        return tuple(dict.fromkeys(inner))
    return tuple(dict.fromkeys([term, *inner]))


@cache
def outer_atoms(term: Term) -> tuple[Term, ...]:
    """The atoms that Z3 sees: none from inside a binder."""
    if term.op in BINDERS or is_opaque(term):
        return (term,)
    if term.op == "lam":
        return ()
    inner = [atom for arg in term.args for atom in outer_atoms(arg)]
    return tuple(dict.fromkeys([term, *inner] if atoms(term)[:1] == (term,) else inner))


def all_atoms(terms: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(atom for term in terms for atom in outer_atoms(term)))


@cache
def operators(term: Term) -> frozenset[str]:
    return frozenset((term.op,)).union(*map(operators, term.args))


def takes_vectors(term: Term) -> bool:
    return term.sort.is_function and term.sort.args[0] is VECTOR


def is_formula(term: Term) -> bool:
    """A function or a set of vectors that is written out."""
    return term.op == "lam" and takes_vectors(term)


def is_count(atom: Term) -> bool:
    return atom.op == "sum" and atom.args[1].op == "lam" and atom.args[1].args[0].op == "num"


def is_structured(atom: Term) -> bool:
    """Whether only lemmas, and no arithmetic, can say anything of it."""
    return atom.op in BINDERS or is_opaque(atom) or is_notion(atom)


@cache
def notions(term: Term) -> frozenset[str]:
    return frozenset([term.op] if is_notion(term) else []).union(*map(notions, term.args))


@cache
def properties(term: Term) -> frozenset[str]:
    return frozenset([term.op] if is_property(term) else []).union(*map(properties, term.args))


@cache
def rigid_operators(pattern: Term) -> frozenset[str]:
    """Those that a term must have too, if it is to match the pattern."""
    return operators(pattern) - ARITHMETIC - RELATIONS - CONNECTIVES - {"var", "bound", "app", "lam"}


@cache
def rigid_size(pattern: Term) -> int:
    return sum(part.op not in ("var", "bound", "app", "lam") for part in subterms(pattern))


@cache
def is_plain(formula: Term) -> bool:
    """Whether Z3 sees all of the formula's logic."""
    if formula.op in CONNECTIVES or (formula.op == "eq" and formula.args[0].sort is BOOL):
        return all(map(is_plain, formula.args))
    return not is_opaque(formula) and not (formula.op == "eq" and formula.args[0].sort.is_function)


def is_compound(formula: Term) -> bool:
    """Whether the prover takes the formula apart itself."""
    if formula.op in ("eq", "or", "not"):
        return not is_plain(formula)
    return formula.op in ("and", "implies", "all", "ae")


@cache
def symbols(term: Term) -> frozenset[Term]:
    """The free functions and random variables, which tell what a term is about."""
    return frozenset(v for v in term.free if v.sort.is_function)


def replace(term: Term, old: Term, new: Term) -> Term:
    if term is old:
        return new
    if term.size <= old.size or not old.free <= term.free:
        return term
    return rebuild(term, tuple([replace(arg, old, new) for arg in term.args]))
