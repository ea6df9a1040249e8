"""Finds the library's lemmas that fit a goal, and tries them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from derive.kernel.meaning import total
from derive.kernel.oracles.polynomials import normalize
from derive.prover.context import Citation, Context
from derive.prover.instances import may_match, triggers
from derive.prover.library import Lemma, Library
from derive.prover.matching import matches
from derive.prover.rules import claim_of, rules_of
from derive.prover.shapes import BINDERS, OPAQUE, PROPERTIES, atoms, operators
from derive.prover.simplify import simple_form
from derive.terms.build import unbind
from derive.terms.term import Term, subterms

_MAX_TRIED = 8
_MAX_TOGETHER = 4
_LAWS = frozenset({"product", "uniform", "unit_uniform", "tilt", "image"})
# A lemma that assumes one of these fits only where something like it is known.
_SOURCES = {
    "subgaussian": PROPERTIES - {"convex", "concave", "increasing", "lipschitz"} | {"ae"},
    "independent": {"independent", "product"},
    **{name: {name} for name in ("normal", "bernoulli", "rademacher", "lipschitz", "cond")},
}


@cache
def _profile(lemma: Lemma) -> tuple[frozenset[str], frozenset[str]]:
    """The operators that a goal must have one of, and those that the setting must have."""
    claim = operators(total(lemma.statement.claim))
    given = frozenset().union(*(operators(h.formula) for h in lemma.statement.hypotheses))
    heads = claim & (BINDERS | OPAQUE) - {"all", "ae", "any"}
    return heads | {"E"} if "subgaussian" in heads else heads, (claim | given) & (_LAWS | {"cond"}) | given & PROPERTIES


def _deep_atoms(term: Term, depth: int = 3) -> Iterator[Term]:
    for atom in atoms(term):
        yield atom
        for fn in atom.args[1:2] if depth and (atom.op in BINDERS or atom.op in ("all", "ae")) else ():
            if fn.sort.is_function:
                yield from _deep_atoms(normalize(unbind(fn, term)[1]), depth - 1)


@cache
def _rigid_size(pattern: Term) -> int:
    return sum(part.op not in ("var", "bound", "app", "lam") for part in subterms(pattern))


def _fit(lemma: Lemma, targets: list[Term], forward: tuple[Lemma, ...]) -> float:
    """How much of the lemma's claim is found in the targets."""
    best = 0.0
    for rule in rules_of(claim_of(lemma), forward):
        patterns = [rule.conclusion]
        if rule.conclusion.op == "ae":
            patterns = [normalize(unbind(rule.conclusion.args[1], *targets)[1])]
        wanted = [t for p in patterns for t in triggers(p) if t.op in BINDERS or t.op in OPAQUE]
        score = missed = 0.0
        for trigger in wanted:
            alike = [target for target in targets if may_match(trigger, target)]
            if any(matches(trigger, target) for target in alike):
                score += _rigid_size(trigger)
            elif any(matches(trigger, target, 1) for target in alike):
                score += _rigid_size(trigger) * 0.7
            else:
                missed += _rigid_size(trigger)
        best = max(best, score * score / (score + missed) if score else 0)
    return best


def fitting_lemmas(library: Library, *formulas: Term, setting: frozenset[str] | None = None) -> list[Lemma]:
    """The lemmas whose claims fit total formulas, best first. `setting` is the operators that are known."""
    present = frozenset().union(*map(operators, formulas))
    targets = list(dict.fromkeys(atom for formula in formulas for atom in _deep_atoms(normalize(formula))))
    scored = []
    for lemma in library.marked(None) if setting is not None else library:
        heads, required = _profile(lemma)
        if heads.isdisjoint(present):
            continue
        if setting is not None:
            known = setting | present
            if any(known.isdisjoint(_SOURCES.get(name, {name} & _LAWS) or known) for name in required):
                continue
        if (score := _fit(lemma, targets, library.marked("forward"))) > 0:
            scored.append((score * (1 + len(required & (setting or present))), lemma))
    return [lemma for _, lemma in sorted(scored, key=lambda pair: -pair[0])]


def guesses(ctx: Context, goal: Term) -> Iterator[tuple[Citation, ...]]:
    """Lemmas to try as if they were cited: each fitting one, then the best ones together."""
    setting = frozenset().union(*map(operators, ctx.knowledge.facts))
    cited = [citation.source for citation in ctx.citations]
    found = fitting_lemmas(ctx.library, goal, simple_form(ctx, normalize(goal)), setting=setting)
    citations = [Citation(lemma, guessed=True) for lemma in found if lemma not in cited]
    groups = [(citation,) for citation in citations[:_MAX_TRIED]]
    if len(citations) > 1:
        groups.insert(_MAX_TOGETHER, tuple(citations[:_MAX_TOGETHER]))
    yield from groups
    # What a lemma leaves open may be within reach of the lemmas that fit that.
    for first, needed in list(ctx.session.wanted.items())[:_MAX_TOGETHER]:
        helpers = [lemma for lemma in fitting_lemmas(ctx.library, *needed, setting=setting) if lemma is not first]
        if helpers and first in found:
            yield tuple(Citation(lemma, guessed=True) for lemma in (first, *helpers[:_MAX_TOGETHER]))
