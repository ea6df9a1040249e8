"""What the methods for real numbers register with the search."""

from __future__ import annotations

from derive.kernel import theorem as kernel
from derive.kernel.theorem import Theorem
from derive.prover.engine.context import QUICK, ROUTINE, Context, Method, Procedures
from derive.prover.engine.logic import detach, normalized
from derive.prover.engine.marks import is_opaque
from derive.prover.engine.shapes import BINDERS, all_atoms, is_comparison, is_compound, operators
from derive.prover.methods.quantifier_free import scalar_problem
from derive.prover.rewriting.simplify import on_simple_form
from derive.prover.scalar.elementary import by_lemmas, elementary_facts
from derive.prover.scalar.geometry.method import at_points, by_simpler_formula, has_formula, has_points
from derive.prover.scalar.inequalities.abstraction import from_own_facts, prove_scalar
from derive.prover.scalar.inequalities.inner_products import by_inner_products, has_inner_products
from derive.prover.scalar.marks import is_function
from derive.terms.build import ZERO, conj, le
from derive.terms.term import Term, apply, subterms


def _premises(ctx: Context, goal: Term) -> list[Theorem]:
    """Also the sign of each sum or mean, and that a sum is at least a term of it that the goal has."""
    atoms, wanted = all_atoms((goal,)), []
    for whole in (atom for atom in atoms if atom.op in ("sum", "E")):
        members = (atom.args[1] for atom in atoms if atom.op == "app" and whole.op == "sum")
        terms = (apply(whole.args[1], i) for i in members if i.sort is whole.args[1].sort.args[0])
        wanted += [le(low, whole) for low in dict.fromkeys((ZERO, *terms))]
    return [*scalar_problem(ctx, goal), *map(normalized, filter(None, map(ctx.quick, wanted)))]


def _scalar(ctx: Context, goal: Term) -> Theorem | None:
    return on_simple_form(ctx, goal, lambda _, simple: prove_scalar(ctx, simple, _premises(ctx, simple)))


def _alone(ctx: Context, goal: Term) -> Theorem | None:
    return on_simple_form(
        ctx, goal, lambda _, own: prove_scalar(ctx, own, _premises(ctx, own), from_own_facts)
    )


def _is_among_others(ctx: Context, goal: Term) -> bool:
    """A line on elementary functions, where other terms would lead the general methods astray."""
    if ctx.depth != ROUTINE or sum(is_comparison(each) for _, each, _ in ctx.session.active) > 1:
        return False
    atoms = all_atoms((goal,)) if is_comparison(goal) else ()
    if "E" in operators(goal) - ctx.operators and "ite" in operators(goal) and not ctx.citations:
        return False  # nothing bounds this probability yet
    is_mixed = bool(ctx.knowledge.rules or ctx.citations) or any(atom.op in BINDERS for atom in atoms)
    return is_mixed and any(is_function(atom) and atom.op != "sqrt" and atom.free for atom in atoms)


def _power_of_parts(ctx: Context, term: Term) -> Theorem | None:
    """A power of a product, a reciprocal or a power, in powers of the parts. Sums can then lose factors."""
    if term.args[0].op not in ("mul", "inv", "pow") or not term.args[1].free:
        return None
    for equation in by_lemmas(ctx, term, "pow"):
        if (
            term.args[0] not in subterms(equation.conclusion.args[1])
            and equation.conclusion.args[1].op != "num"
        ):
            needed = conj(*sorted(equation.hypotheses, key=lambda each: each.key))
            if theorem := detach(kernel.discharge(needed, equation), ctx.quick):
                return theorem
    return None


def _is_costly(ctx: Context, goal: Term) -> bool:
    return ctx.thorough and ctx.depth > QUICK and not is_opaque(goal) and not is_compound(goal)


_METHODS = (
    Method("simpler formula", by_simpler_formula, has_formula, 15),
    Method("at points", at_points, has_points, 190, "algebra"),
    Method("inner products", by_inner_products, has_inner_products, 280, "algebra"),
    Method("scalar, alone", _alone, _is_among_others, 720, "calculus"),
    Method("scalar", _scalar, _is_costly, 800, "calculus"),
)
PROCEDURES = Procedures(_METHODS, {"pow": (_power_of_parts,)}, facts=(elementary_facts,))
