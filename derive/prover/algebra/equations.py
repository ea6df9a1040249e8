"""Known equations between entries, turned into rules that replace their heaviest term."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.algebra.networks import last_indices, network
from derive.prover.engine.context import Context, Tactic
from derive.prover.engine.logic import arithmetic_law, assuming, chain, detach, normalized
from derive.prover.engine.matching import Binding, is_unknown, unknowns
from derive.prover.engine.rules import Rule, instantiated
from derive.prover.engine.shapes import monomial, monomials, split_factors
from derive.terms.build import ZERO, add, conj, div, eq, mul, ne, neg, spine, sub
from derive.terms.notions import is_notion
from derive.terms.sorts import REAL
from derive.terms.term import Term, substitute, subterms, var

_C, _X, _Y = (var(name) for name in "cxy")
_FACTORS = ("app", "sum", "E")


@dataclass(frozen=True, eq=False)
class Equation:
    theorem: Theorem  # a premise implies that one factor or one network equals something

    @cached_property
    def left(self) -> Term:
        return normalize(self.theorem.conclusion.args[1].args[0])

    @cached_property
    def right(self) -> Term:
        return normalize(self.theorem.conclusion.args[1].args[1])

    @cached_property
    def is_symmetry(self) -> bool:
        """Whether it only exchanges two indices of a factor, and so cannot be used in one direction."""
        return _exchanged(self.left) is self.right

    @property
    def is_recursion(self) -> bool:
        return spine(self.left)[0] in self.right.free

    def at(self, ctx: Context, binding: Binding, prove: Tactic = Context.quick) -> Theorem | None:
        instance = instantiated(self.theorem, binding)
        return None if unknowns(instance.conclusion) else detach(instance, partial(prove, ctx))


def _exchanged(entry: Term) -> Term | None:
    """An entry of a matrix, with its unknown row and column exchanged."""
    pair = last_indices(entry) if entry.op == "app" or is_notion(entry) else ()
    if len(set(pair)) < 2 or not all(is_unknown(each) and each.sort is REAL for each in pair):
        return None
    return normalize(substitute(entry, dict(zip(pair, reversed(pair), strict=True))))


def _defines(side: Term, other: Term) -> bool:
    """Whether it is an entry of a name that the other side has at most at another time, as in a recursion."""
    head, arguments = spine(side)
    if side.op != "app" or head.op != "var" or is_unknown(head):
        return False
    if head not in other.free:
        return True
    uses = [part for part in subterms(other) if head in part.args]
    if len(arguments) < 2 or any(use.op != "app" or use.args[0] is not head or use.loose for use in uses):
        return False
    if arguments[0].sort is not REAL:
        return False
    gaps = (normalize(sub(arguments[0], use.args[1])) for use in uses)
    return all(gap.op == "num" and gap.data > 0 for gap in gaps)


def is_definition(rule: Rule) -> bool:
    left, right = rule.conclusion.args
    return _defines(left, right) or _defines(right, left)


def is_exchange(rule: Rule) -> bool:
    """Whether its sides differ only by the order of the last two unknowns."""
    (left, right), pair = rule.conclusion.args, rule.unknowns[-2:]
    if len(pair) < 2 or pair[0].sort is not pair[1].sort:
        return False
    return normalize(substitute(left, dict(zip(pair, reversed(pair), strict=True)))) is right


def oriented(ctx: Context, rule: Rule, standard: Callable[[Context, Term], Theorem]) -> Equation | None:
    """None if the equation says nothing new, or has no term that is heavier than the others."""
    stand_ins: dict[Term, Term] = {}
    for unknown in rule.unknowns:
        stand_ins[unknown] = ctx.fresh("e", unknown.sort, rule.theorem.conclusion, *stand_ins.values())
        ctx = ctx.fixing(stand_ins[unknown])
    instance = kernel.instantiate(rule.theorem, {}, stand_ins)
    premise = instance.conclusion.args[0]
    inner, fact = ctx.assume(premise), normalized(kernel.modus_ponens(instance, assuming(premise)))
    if fact.conclusion.op != "eq":
        return None
    left, right = fact.conclusion.args
    difference = sub(left, right)
    law = arithmetic_law(eq(_X, _Y), eq(sub(_X, _Y), ZERO), {_X: left, _Y: right})
    vanishing = kernel.modus_ponens(law, fact)
    zero = chain(kernel.symmetry(standard(inner, difference)), vanishing)
    named = [side for side, other in ((left, right), (right, left)) if _defines(side, other)]
    named += [left] if is_notion(left) and left not in subterms(right) else []
    solved = _solved(inner, zero, frozenset(stand_ins.values()), named)
    if solved is None:
        return None
    general = kernel.discharge(premise, solved)
    if any(not hypothesis.free.isdisjoint(stand_ins.values()) for hypothesis in general.hypotheses):
        return None
    equation = Equation(kernel.instantiate(general, {}, {new: old for old, new in stand_ins.items()}))
    is_circular = not equation.is_symmetry and _exchanged(equation.left) in set(subterms(equation.right))
    return equation if set(rule.unknowns) <= equation.left.free and not is_circular else None


def _weight(atom: Term) -> tuple[int, ...]:
    whole = network(atom)
    return len(whole.indices), len(whole.factors), atom.size, atom.key


def _solved(ctx: Context, zero: Theorem, indices: frozenset[Term], named: list[Term]) -> Theorem | None:
    """From `polynomial = 0`, its leading term in terms of the others."""
    whole = normalize(zero.conclusion.args[0])
    coefficients: dict[Term, list[Term]] = {}
    for number, factors in monomials(whole):
        still, moving = split_factors(factors, indices) if indices else ((), factors)
        coefficients.setdefault(monomial(1, moving), []).append(monomial(number, still))
    single = [part for part in coefficients if part.op in _FACTORS or is_notion(part)]
    full = [part for part in single if indices <= part.free]
    deepest = max(
        (_weight(atom)[0] for part in coefficients for _, some in monomials(part) for atom, _ in some),
        default=0,
    )
    heaviest = sorted((part for part in full if _weight(part)[0] == deepest), key=_weight, reverse=True)
    for leading in (*(name for name in named if name in single), *heaviest):
        coefficient = normalize(add(*coefficients[leading]))
        rest = normalize(sub(whole, mul(coefficient, leading)))
        premise = conj(ne(_C, ZERO), eq(add(mul(_C, _X), _Y), ZERO))
        law = arithmetic_law(premise, eq(_X, neg(div(_Y, _C))), {_C: coefficient, _X: leading, _Y: rest})
        if solved := detach(law, ctx.quick, zero):
            return solved
    return None
