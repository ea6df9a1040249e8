"""The sign of a term from its value at one point and the sign of its derivative on the way there."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from derive.kernel import theorem as kernel
from derive.kernel.calculus import derivative
from derive.kernel.oracles.derivatives import differentiate
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.logic import assume, by_logic, cut, restated, rewrite
from derive.prover.scalar.cases import at_depth, by_cases, by_sign
from derive.prover.scalar.expansion import expanded
from derive.prover.scalar.factoring import factor
from derive.prover.scalar.identities import claim
from derive.prover.scalar.laws import A, B, C, D, E, below, by_law, positive
from derive.prover.scalar.region import Region
from derive.prover.scalar.roots import roots
from derive.prover.scalar.samples import Point, real_variables
from derive.prover.scalar.weight import atoms_of, depth_after, is_transcendental, weight
from derive.prover.shapes import all_atoms, margin, monomials, polynomial
from derive.terms.build import ONE, ZERO, conj, conjuncts, div, eq, everything, le, lt, mul, ne, neg, sub
from derive.terms.sorts import REAL
from derive.terms.term import Term, apply, lam, num, op, substitute

_MAX_VARIABLES = 6
_MAX_TRIED = 4
_NEAR = 4
_ROUGH = frozenset({"floor", "factorial", "binomial", "abs", "max2", "min2", "ite"})


def _slope(term: Term, x: Term) -> Term:
    return normalize(differentiate(term, x)[0])


@dataclass(frozen=True)
class View:
    """A term divided by something positive, as a function of one variable."""

    x: Term
    divisor: Term
    body: Term

    @property
    def slope(self) -> Term:
        return _slope(self.body, self.x)


def ends(region: Region, x: Term) -> list[Term]:
    """The values of x at which a fact is tight."""
    facts = [fact for fact in region.facts if fact.op in ("le", "lt") and x in fact.free]
    return list(dict.fromkeys(root for fact in facts for root in roots(region.ctx, margin(fact), x)))


def landmarks(region: Region, term: Term, x: Term) -> list[Term]:
    """The values of x at which the term is likely to be simple."""
    found = [ZERO, ONE]
    atoms = [atom for atom in all_atoms((term,)) if atom.op in ("exp", "log", "sin", "cos")]
    for atom in atoms:
        if x in atom.free:
            found += roots(region.ctx, sub(atom.args[0], ONE) if atom.op == "log" else atom.args[0], x)
            for other in atoms:
                if other.op == atom.op and other is not atom:
                    found += roots(region.ctx, sub(atom.args[0], other.args[0]), x)
    found += [y for y in real_variables(term) if y is not x] + [num(Fraction(1, 2)), num(-1), num(2)]
    return list(dict.fromkeys(found))


def _divisors(region: Region, term: Term, x: Term) -> Iterator[Term]:
    """Dividing by the coefficient of a logarithm, or by an exponential, makes the derivative simpler."""
    yield ONE
    if x in (denominator := region.search.denominators.get(term, ONE)).free:
        yield denominator
    for atom in atoms_of(term):
        if x in atom.free and (atom.op == "sqrt" or is_transcendental(atom)):
            top = max(dict(factors).get(atom, 0) for _, factors in monomials(term))
            own = [(c, [f for f in fs if f[0] is not atom]) for c, fs in monomials(term) if (atom, top) in fs]
            product = factor(polynomial((c, tuple(fs)) for c, fs in own))
            moving = [op("pow", base, num(k)) for base, k in product.powers if x in base.free]
            yield mul(*moving, op("exp", product.exponent))
            if atom.op in ("exp", "sqrt"):
                yield atom


def _views(region: Region, term: Term, x: Term, chords: bool) -> Iterator[View]:
    if any(x in atom.free and atom.op in _ROUGH for atom in all_atoms((term,))):
        return
    # Dividing by the distance to an end compares the term with a chord, which settles a concave one.
    if chords and not region.is_plausible(le(_slope(_slope(term, x), x), ZERO)):
        return
    divisors = [sub(x, end) for end in ends(region, x)] if chords else _divisors(region, term, x)
    for divisor in dict.fromkeys(map(normalize, divisors)):
        if sign := region.guess_sign(divisor):
            divisor = normalize(mul(num(sign), divisor))
            yield View(x, divisor, normalize(div(term, divisor)))


def _descends(point: Point, view: View, anchor: Term, strict: bool) -> bool:
    """Whether the function seems to fall from this point to the anchor, and to be positive there."""
    here, there = point.value(view.x), point.value(anchor)
    if not there.is_finite() or point.value(view.slope) * (here - there) < 0:
        return False
    return point.moved(view.x, there).satisfies(positive(view.body, strict))


def _on_the_way(point: Point, x: Term, anchor: Term) -> Point:
    share = (0.5, 0.05, 0.2)[point.seed % 3]
    return point.moved(x, point.value(anchor) + share * (point.value(x) - point.value(anchor)))


def _poles(region: Region, anchor: Term) -> list[Term]:
    """The denominators of an anchor that may vanish."""
    denominators = (atom.args[0] for atom in all_atoms((anchor,)) if atom.op == "inv")
    return [denominator for denominator in denominators if not region.prove(ne(denominator, ZERO))]


def _rank(region: Region, view: View, anchor: Term) -> int:
    """0 for an anchor that brings in no function and no variable, and 2 for one with poles."""
    if _poles(region, anchor):
        return 2
    rational = all(atom.op in ("var", "inv") or not atom.free for atom in all_atoms((anchor,)))
    return 0 if rational and anchor.free <= view.body.free else 1


def _anchors(region: Region, view: View, rank: int) -> Iterator[Term]:
    x = view.x
    candidates = [*roots(region.ctx, view.slope, x), *ends(region, x), *landmarks(region, view.body, x)]
    for anchor in sorted(dict.fromkeys(candidates), key=lambda anchor: anchor.size > 12):
        if all(_descends(point, view, anchor, False) for point in region.points):
            if _rank(region, view, anchor) != rank:
                continue
            path = (_on_the_way(point, x, anchor) for point in region.points)
            rises = positive(mul(view.slope, sub(x, anchor)), False)
            if all(point.satisfies(rises) for point in path):
                yield anchor


def _ranked_views(region: Region, term: Term, chords: bool) -> list[View]:
    def rank() -> list[View]:
        variables = real_variables(term)[:_MAX_VARIABLES]
        views = [view for x in variables for view in _views(region, term, x, chords)]
        region.search.spend(3 * len(views))
        return sorted(views, key=lambda view: weight(region.ctx, view.slope))

    return region.cached(("views", term, chords), rank)


def _steps(region: Region, term: Term, chords: bool) -> Iterator[tuple[View, Term]]:
    for rank in range(3):
        for view in _ranked_views(region, term, chords):
            for anchor in islice(_anchors(region, view, rank), 2):
                yield view, anchor


def by_monotonicity(region: Region, goal: Term, depth: int, chords: bool = False) -> Theorem | None:
    for view, anchor in islice(_steps(region, goal.args[1], chords), _MAX_TRIED * depth):
        if theorem := _from_anchor(region, goal, view, anchor, depth):
            return theorem
    return None


def falling_variables(region: Region, term: Term) -> Iterator[Term]:
    """Those in which some view of the term falls to a finite limit at infinity."""
    for view in _ranked_views(region, term, False):
        if region.is_plausible(conj(lt(ZERO, view.x), le(view.slope, ZERO))):
            far = (point.moved(view.x, point.value(num(10**12))) for point in region.points[:4])
            inner = [atom.args[0] for atom in all_atoms((term,)) if atom.op in ("exp", "sin", "cos")]
            tame = conj(positive(view.body, False), *(le(op("abs", u), num(10**6)) for u in inner))
            if all(point.satisfies(tame) for point in far):
                yield view.x


def around_critical_point(region: Region, goal: Term, depth: int) -> Theorem | None:
    """Splits by the side on which a zero of the derivative lies: of an end, or else of the variable."""
    for view in _ranked_views(region, goal.args[1], False)[:2]:
        for root in roots(region.ctx, view.slope, view.x):
            if all(point.value(root).is_finite() for point in region.points):
                for other in (*ends(region, view.x), view.x):
                    if not region.guess_sign(sub(root, other)):
                        cases = [le(root, other), le(other, root)]
                        if theorem := by_cases(region, cases, goal, at_depth(depth - 1)):
                            return theorem
    return None


def _is_bounded(region: Region, x: Term) -> bool:
    return region.is_plausible(le(op("abs", x), num(_NEAR)))


def _from_anchor(region: Region, goal: Term, view: View, anchor: Term, depth: int) -> Theorem | None:
    x, strict = view.x, goal.op == "lt"
    for pole in _poles(region, anchor):
        return by_sign(region, pole, goal, at_depth(depth - 1))
    # The points where the function is not smooth are cases of their own.
    for condition in conjuncts(differentiate(view.body, x)[1]):
        if not region.prove(condition):
            base = condition.args[0].args[0] if condition.op == "not" else condition.args[-1]
            if condition.op == "or" or not region.oriented(base, False):
                return None
            return by_sign(region, base, goal, at_depth(depth))
    scale = region.prove(positive(view.divisor, True))
    anchor = expanded(region, anchor)
    at_anchor = substitute(view.body, {x: anchor})
    further = depth_after(region.ctx, goal.args[1], expanded(region, at_anchor), depth)
    start = scale and (region.prove(positive(at_anchor, True), further) if strict else None)
    start = scale and (start or region.prove(positive(at_anchor, False), further))
    if not (scale and start):
        return None
    # Each derivative lowers the order of a zero, so near one this cannot go on for ever.
    near_zero = goal.free == x.free and _is_bounded(region, x) and region.is_plausible(eq(at_anchor, ZERO))
    further = depth if near_zero else depth_after(region.ctx, goal.args[1], view.slope, depth)
    rise = _Rise(view, anchor, start, strict, further)
    theorem = rise.prove(region, min(depth, 1))
    premise = conj(positive(B, True), positive(div(A, B), strict))
    return theorem and by_law(premise, positive(A, strict), (goal.args[1], view.divisor), scale, theorem)


@dataclass(frozen=True)
class _Rise:
    """That a function is positive, since it is so at the anchor and rises away from it."""

    view: View
    anchor: Term
    start: Theorem
    strict: bool
    depth: int  # for the sign of the derivative

    def prove(self, region: Region, depth: int) -> Theorem | None:
        x, goal = self.view.x, positive(self.view.body, self.strict)
        orders = [le(self.anchor, x), le(x, self.anchor)]
        changes = []
        for order in orders:
            if known := region.prove(order, depth):
                change = self._change(region, order)
                return change and self._conclude(region, goal, known, change)
        for order in orders:
            if not (change := self._change(region, order)):
                return None
            changes.append(change)
        return self._conclude(region, goal, *changes)

    def _conclude(self, region: Region, goal: Term, *theorems: Theorem) -> Theorem | None:
        x, body = self.view.x, self.view.body
        at_anchor = kernel.discharge(eq(x, self.anchor), rewrite(body, assume(eq(x, self.anchor))))
        if self.strict and self.start.conclusion.op != "lt":
            if not (apart := region.prove(ne(x, self.anchor))):
                return None
            theorems += (apart,)
        return by_logic(goal, self.start, at_anchor, *theorems)

    def _change(self, region: Region, order: Term) -> Theorem | None:
        """low < high implies that the function is higher at x than at the anchor."""
        x, (low, high) = self.view.x, order.args
        fn, c = lam(x, self.view.body), region.fresh("c", order, self.view.body)
        strict = self.strict and self.start.conclusion.op != "lt"
        apart, rule = lt(low, high), derivative(fn, c)
        side = region.like([*region.facts, normalize(apart)])
        if not side.points:
            absurd = region.prove(le(high, low), 1)
            return absurd and by_logic(op("implies", apart, op("false")), absurd)
        smooth = self._between(side, c, [apart, le(low, c), le(c, high)], rule.conclusion.args[0])
        slope = smooth and self._slope(side, c, order, strict)
        mean = claim(region.ctx, "mean_value", f=fn, a=low, b=high)
        if not (smooth and slope and mean):
            return None
        smooth_claim, value = (
            kernel.collect(p, kernel.modus_ponens(rule, smooth)) for p in rule.conclusion.args[1].args
        )
        (throughout,) = (hypothesis for hypothesis in mean.hypotheses if hypothesis.op == "all")
        closed = apply(throughout.args[1], c).args[0]
        mean = cut(kernel.generalize(c, everything(REAL), kernel.discharge(closed, smooth_claim)), mean)
        value = cut(by_logic(closed, assume(lt(low, c)), assume(lt(c, high))), value)
        rate = op("deriv", fn, c)
        signed = by_law(
            conj(eq(A, B), positive(B if high is x else neg(B), strict)),
            positive(A if high is x else neg(A), strict),
            value.conclusion.args,
            value,
            slope,
        )
        premise = conj(
            eq(sub(B, A), mul(E, sub(D, C))), lt(C, D), positive(E if high is x else neg(E), strict)
        )
        values = apply(fn, low), apply(fn, high), low, high, rate
        chosen = assume(apply(mean.conclusion.args[1], c))
        higher = by_law(
            premise,
            below(A, B, strict) if high is x else below(B, A, strict),
            values,
            chosen,
            assume(apart),
            signed,
        )
        return kernel.discharge(apart, kernel.choose(mean, c, higher))

    def _between(self, side: Region, c: Term, bounds: list[Term], goal: Term) -> Theorem | None:
        """A goal about a point c between the anchor and x, with the bounds as they are written as hypotheses."""
        x = self.view.x
        seeds = lambda: (p.moved(c, _on_the_way(p, x, self.anchor).value(x)) for p in side.points)  # noqa: E731
        theorem = side.search.region([*side.facts, *map(normalize, bounds)], seeds).prove(goal, 1)
        for bound in bounds if theorem else ():
            theorem = theorem and cut(restated(assume(bound), normalize(bound)), theorem)
        return theorem

    def _slope(self, side: Region, c: Term, order: Term, strict: bool) -> Theorem | None:
        """The sign of the derivative at c. It is proved at x, from the facts that hold all the way."""
        x, (low, high) = self.view.x, order.args
        path = [_on_the_way(point, x, self.anchor) for point in side.points]
        near = [
            point.moved(x, point.value(self.anchor) * 0.999 + point.value(x) * 0.001) for point in side.points
        ]
        kept = [
            fact
            for fact in side.facts
            if x not in fact.free or (fact.op in ("le", "lt") and all(p.satisfies(fact) for p in path + near))
        ]
        way = side.search.region(kept, lambda: side.points[::2] + path[1::2])
        theorem = way.prove(
            positive(self.view.slope if high is x else neg(self.view.slope), strict), self.depth
        )
        if theorem is None:
            return None
        used = conj(*(fact for fact in kept if x in fact.free and fact in theorem.hypotheses))
        moved = kernel.instantiate(kernel.discharge(used, theorem), {}, {x: c})
        inside = self._between(side, c, [lt(low, high), lt(low, c), lt(c, high)], moved.conclusion.args[0])
        return inside and kernel.modus_ponens(moved, inside)
