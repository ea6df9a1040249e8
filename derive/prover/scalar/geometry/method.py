"""Proves a comparison as a sum of squares plus multiples of what is known at the points in sight.

Once the parameters, such as a step size, have values, all that is known is linear in the inner products and
in the values of the functions.
"""

from __future__ import annotations

from derive.kernel import theorem as kernel
from derive.kernel.oracles.polynomials import normalize
from derive.kernel.theorem import Theorem
from derive.prover.engine.context import QUICK, Context
from derive.prover.engine.logic import assume, by_logic
from derive.prover.engine.marks import POINTS
from derive.prover.engine.shapes import (
    VECTOR,
    all_atoms,
    is_comparison,
    is_formula,
    is_notion,
    is_plain,
    margin,
    operators,
    symbols,
)
from derive.prover.methods.notions import unfoldable
from derive.prover.rewriting.simplify import simplify
from derive.prover.scalar.geometry.forms import INDEX, Vector, is_norm, parameters_of, root, vectors_in
from derive.prover.scalar.geometry.gathering import Known, affirmed, in_widening_circles, rewriting
from derive.prover.scalar.geometry.points import Sight, is_on_pairs, points_in
from derive.prover.scalar.geometry.regions import refute
from derive.prover.scalar.geometry.rows import Rows, basis, likely_squares
from derive.terms.build import ONE, ZERO, le, negate
from derive.terms.sorts import REAL
from derive.terms.term import Term, op, substitute

_MAX_NORMS = 6


def _entries(ctx: Context, goal: Term) -> list[tuple[Vector, Term]]:
    """An equation on one coordinate, as the entry of a vector that is to be 0."""
    index = (ZERO, *ctx.knowledge.fixed)[-1]
    if goal.op != "eq" or index not in goal.free or index.sort is not REAL:
        return []
    ends = (fact.args[1] for fact in ctx.knowledge.facts if fact.op == "le" and fact.args[0] is index)
    entry = normalize(substitute(margin(goal), {index: INDEX}))
    is_entry = all(index not in atom.free for atom in all_atoms([goal]) if atom.op == "sum")
    return [(Vector(op("range", ONE, end), entry), index) for end in ends if is_entry]


def _contradiction(ctx: Context, goal: Term, known: Known, with_norms: bool) -> Theorem | None:
    """From the denial of the goal. `with_norms` makes each written norm a parameter, for Cauchy-Schwarz."""
    denial, entries = affirmed(assume(negate(goal))), _entries(ctx, goal)
    facts = [denial] * is_comparison(denial.conclusion) + [*known.comparisons.values()]
    others = [
        fact for each, fact in ctx.knowledge.facts.items() if is_plain(each) and not is_comparison(each)
    ]
    written = vectors_in([goal, *(each for each in known.comparisons if each in ctx.knowledge.facts)])
    parameters = parameters_of([*(margin(f.conclusion) for f in facts), *(u.dot(u) for u in known.zeros)])
    if with_norms and len(every := vectors_in([goal, *known.comparisons])) <= _MAX_NORMS:
        written = every
    if with_norms and (len(written) < 2 or parameters.issuperset(u.norm for u in written)):
        return None
    parameters.update((u.norm for u in written if with_norms), all_atoms([goal] if entries else []))
    parameters.update(atom for atom in all_atoms(fact.conclusion for fact in others) if atom.op == "var")
    make = Rows(ctx, parameters)
    made = [(fact, make.of_fact(fact)) for fact in facts]
    scalar = [denial, *others, *(fact for fact, row in made if set(row.form) <= {ONE})]
    for atom in sorted(filter(is_norm, parameters), key=lambda atom: atom.key):
        if (vector := root(atom.args[0])) and (signs := make.norm_facts(vector)):
            scalar.append(by_logic(le(ZERO, atom), signs))
    rows = [row for _, row in made if not set(row.form) <= {ONE}]
    rows += [*make.links(), *(make.entry(*each) for each in entries)]
    squares = [make.square(u) for u in dict.fromkeys([*known.zeros, *likely_squares(rows, written)])]
    for u in basis(rows + squares):
        rows += [
            make.orthogonal(zero, each, u) for zero, each in known.zeros.items() if u.domain is zero.domain
        ]
    ctx.spend(len(rows + squares) // 10)
    return refute(ctx, rows + squares, scalar)


def _lightest_first(ctx: Context, known: Known) -> list[Known]:
    """An instance with a norm that is not squared brings in parameters, so such ones are first left out."""
    light = {
        each: fact
        for each, fact in known.comparisons.items()
        if each in ctx.knowledge.facts or not any(map(is_norm, parameters_of([margin(each)])))
    }
    return [Known(light, known.zeros), known] if len(light) < len(known.comparisons) else [known]


def _comparison(written: Term, ctx: Context, goal: Term) -> Theorem | None:
    if not is_comparison(goal):
        return ctx.quick(goal)
    if goal.op == "eq" and not _entries(ctx, goal):
        first = _comparison(written, ctx, le(*goal.args))
        second = first and _comparison(written, ctx, le(*reversed(goal.args)))
        return first and second and by_logic(goal, first, second)
    absurd, known = None, Known()
    for known in in_widening_circles(ctx, op("and", goal, written)):
        attempts = (_contradiction(ctx, goal, each, with_norms=False) for each in _lightest_first(ctx, known))
        if absurd := next(filter(None, attempts), None):
            break
    absurd = absurd or _contradiction(ctx, goal, known, with_norms=True)
    return absurd and by_logic(goal, kernel.discharge(negate(goal), absurd))


def _membership(ctx: Context, goal: Term) -> Theorem | None:
    sight = Sight.of(ctx, [goal])
    rules = (rule for rule in sight.lemmas() if rule.conclusion.op == goal.op)
    return next((each for rule in rules for each in sight.instances(rule) if each.conclusion is goal), None)


def at_points(ctx: Context, goal: Term) -> Theorem | None:
    if not is_comparison(goal):
        return _membership(ctx, goal)
    same = rewriting(ctx, goal)
    theorem = _comparison(goal, ctx, same.conclusion.args[1])
    return theorem and kernel.transport(kernel.symmetry(same), theorem)


def by_simpler_formula(ctx: Context, goal: Term) -> Theorem | None:
    """The rules for a property speak of a function in its standard form."""
    simpler = [same for arg in filter(is_formula, goal.args) if (same := simplify(ctx, arg))]
    equation = kernel.congruence(goal, *simpler)
    theorem = ctx.prove(equation.conclusion.args[1]) if simpler else None
    return theorem and kernel.transport(kernel.symmetry(equation), theorem)


def has_formula(ctx: Context, goal: Term) -> bool:
    is_folded = is_notion(goal) and goal.op not in unfoldable(ctx, goal)
    return ctx.depth > QUICK and is_folded and any(map(is_formula, goal.args))


def has_points(ctx: Context, goal: Term) -> bool:
    """Whether a lemma marked `points` may bear on the goal, or it compares norms of combinations."""
    if ctx.depth == QUICK or not (is_comparison(goal) or (goal.op == "app" and points_in(goal))):
        return False
    atoms = all_atoms([goal])
    if any(atom.op == "integral" and symbols(atom) for atom in atoms):
        return False  # its integrand comes first
    if goal.op in ("le", "lt") and "sum" not in operators(goal):
        if any(
            atom.op == "app" and atom.args[0].sort is VECTOR and atom.args[1] in ctx.knowledge.fixed[-1:]
            for atom in atoms
        ):
            return False  # on one coordinate
    active = (each for known, each, _ in ctx.session.active if known.fixed == ctx.knowledge.fixed)
    if any(each is not goal and is_comparison(each) for each in active):
        return False  # a guess on the way to such a goal
    if goal.op != "le" and any(is_on_pairs(each) for _, each, _ in ctx.session.active):
        return False  # that a function reads only the coordinates is a premise of the lemmas themselves
    if any(citation.guessed for citation in ctx.citations):
        return False
    if any(ctx.library.marked(POINTS, head) for head in ctx.properties):
        return True
    return operators(goal).isdisjoint({"E", "cond"}) and any(is_norm(atom) for atom in atoms)
