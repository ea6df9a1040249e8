"""Goals that follow by arithmetic from the facts that bear on them and from instances of rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from derive.kernel import theorem as kernel
from derive.kernel.meaning import total
from derive.kernel.theorem import Theorem
from derive.prover.arithmetic import is_hopeless, linear, on_credit
from derive.prover.context import CAREFUL, QUICK, Context
from derive.prover.instances import Chooser, targets_of, triggers
from derive.prover.library import Lemma
from derive.prover.logic import assume, assuming, normalized
from derive.prover.matching import Binding, matches, resolve, unknowns
from derive.prover.rules import Rule, claim_of, instantiated, rules_of
from derive.prover.scalar.facts import elementary_facts
from derive.prover.shapes import BINDERS, OPAQUE, all_atoms, is_plain, operators, outer_atoms, symbols
from derive.prover.simplify import simplified, simplify
from derive.terms.build import TRUE, conj, conjuncts, eq, le
from derive.terms.sorts import REAL
from derive.terms.term import Term

_MAX_FACTS = 60
_MAX_INSTANCES = 12
_MAX_PAIRS = 10
_ORDERED = ("E", "sum", "sup", "prod", "integral")
_MONOTONE = ("exp", "log", "sqrt")


def ground(ctx: Context, goal: Term) -> Theorem | None:
    premises = premises_for(ctx, goal)
    sure = [premise for premise in premises if ctx.admits(premise)]
    if theorem := linear(ctx, goal, sure):
        return theorem
    equation = simplify(ctx, goal) if ctx.depth > QUICK else None
    simple = equation.conclusion.args[1] if equation else goal
    if ctx.depth > QUICK:
        if equation:
            premises = premises_for(ctx, goal, simple)
        if ctx.depth >= CAREFUL:
            premises += _comparisons(ctx, goal, simple, [p for p in premises if ctx.admits(p)])
        premises = _distinct(simplified(ctx, premise) for premise in premises)
    theorem = _decide(ctx, simple, premises)
    return kernel.transport(kernel.symmetry(equation), theorem) if theorem and equation else theorem


def _distinct(theorems: Iterable[Theorem]) -> list[Theorem]:
    found: dict[Term, Theorem] = {}
    for theorem in theorems:
        if theorem.conclusion is not TRUE:
            known = found.setdefault(theorem.conclusion, theorem)
            if theorem.hypotheses < known.hypotheses:
                found[theorem.conclusion] = theorem
    return list(found.values())


def _decide(ctx: Context, goal: Term, premises: list[Theorem]) -> Theorem | None:
    def with_facts(chosen: list[Theorem]) -> list[Theorem]:
        return chosen + elementary_facts(ctx, all_atoms((goal, *(p.conclusion for p in chosen))), False)

    sure = [premise for premise in premises if ctx.admits(premise)]
    if theorem := linear(ctx, goal, sure):
        return theorem
    effort = 1 if ctx.depth == QUICK else 3
    if is_hopeless(ctx, goal, with_facts(premises), effort):
        return None
    near = _within(all_atoms((goal, *(fact.conclusion for fact in ctx.focus))), premises)
    attempts = [[premise for premise in near if ctx.admits(premise)], sure, near, premises]
    for chosen in dict.fromkeys(map(tuple, attempts)):
        if theorem := on_credit(ctx, goal, with_facts(list(chosen)), effort):
            return theorem
    return None


def scalar_problem(ctx: Context, goal: Term) -> list[Theorem]:
    """The simplified premises for a simplified goal, for methods that treat binders as numbers."""
    premises = []
    for premise in premises_for(ctx, goal):
        if ctx.admits(premise):
            premises.append(simplified(ctx, premise))
    return _distinct(premises)


def _within(atoms: Sequence[Term], premises: list[Theorem]) -> list[Theorem]:
    """The premises that bring in no new atom but variables."""
    known = set(atoms)
    return [p for p in premises if all(a in known or a.op == "var" for a in outer_atoms(p.conclusion))]


def premises_for(ctx: Context, *goals: Term) -> list[Theorem]:
    """Facts and rule instances that bear on the goals. Some have hypotheses that are still to be proved."""
    return list(ctx.cached(("premises", goals, ctx.focus, ctx.depth > QUICK), lambda: _premises(ctx, goals)))


def _premises(ctx: Context, goals: tuple[Term, ...]) -> list[Theorem]:
    focus = [fact for fact in ctx.focus if is_plain(fact.conclusion)]
    formulas = [*goals, *(fact.conclusion for fact in focus)]
    found = focus + _instances(ctx, goals[0], targets_of(*formulas))
    formulas += [theorem.conclusion for theorem in found]
    facts = _relevant(ctx, formulas)
    if ctx.depth > QUICK:
        seen = set(targets_of(*goals, *(fact.conclusion for fact in focus)))
        formulas += [fact.conclusion for fact in facts]
        new = [atom for atom in targets_of(*formulas) if atom not in seen]
        found += _instances(ctx, goals[0], new[:_MAX_INSTANCES])
        facts = _relevant(ctx, [*goals, *(theorem.conclusion for theorem in found)])
    return _distinct(facts + found)


@cache
def _landmarks(formula: Term) -> tuple[frozenset[Term], frozenset[Term]]:
    """A formula's compound atoms, and the variables that Z3 sees in it."""
    seen = outer_atoms(formula)
    return frozenset(a for a in seen if a.op != "var"), frozenset(a for a in seen if a.op == "var")


def _relevant(ctx: Context, formulas: list[Term]) -> list[Theorem]:
    """Facts linked to the formulas through atoms, the closest and latest first."""
    compound = set().union(*(_landmarks(formula)[0] for formula in formulas))
    variables = set().union(*(formula.free for formula in formulas))
    about = set().union(*(symbols(atom) for atom in compound if atom.op in BINDERS))
    pending = [fact for formula, fact in reversed(ctx.knowledge.facts.items()) if _is_usable(formula, compound)]
    chosen: list[Theorem] = []
    for round_ in range(3):
        linked = []
        for fact in pending:
            own, names = _landmarks(fact.conclusion)
            heavy = [atom for atom in own if atom.op in BINDERS]
            if (
                not own.isdisjoint(compound)
                or (not heavy and (not names.isdisjoint(variables) or round_ == 2))
                or (heavy and not names.isdisjoint(variables) and len(heavy) == 1 and ctx.depth > QUICK)
                or (ctx.depth > QUICK and round_ == 0 and any(not about.isdisjoint(symbols(a)) for a in heavy))
            ):
                linked.append(fact)
        chosen += linked
        if len(chosen) >= _MAX_FACTS:
            break
        for fact in linked:
            compound |= _landmarks(fact.conclusion)[0]
            variables |= _landmarks(fact.conclusion)[1]
        taken = set(linked)
        pending = [fact for fact in pending if fact not in taken]
    return chosen[:_MAX_FACTS] + [fact for fact in chosen[_MAX_FACTS:] if fact.conclusion.size < 8]


def _is_usable(formula: Term, wanted: set[Term]) -> bool:
    return formula.op not in OPAQUE or formula in wanted


@cache
def _speaks_of(lemma: Lemma) -> str:
    """The operator of the atoms for which an automatic fact is used."""
    found = triggers(rules_of(claim_of(lemma))[0].conclusion)
    return found[0].op if found else ""


def _instances(ctx: Context, goal: Term, targets: list[Term]) -> list[Theorem]:
    if not (targets := [target for target in targets if target.op != "var"]):
        return []
    chooser = Chooser(ctx, goal, targets)
    mentioned = frozenset().union(*map(symbols, targets))
    found = []
    for rule in ctx.knowledge.rules.values():
        own = symbols(rule.conclusion)
        if is_plain(rule.conclusion) and (not own or not own.isdisjoint(mentioned)):
            for binding in islice(chooser.bindings(rule), _MAX_INSTANCES):
                found.append(_owing(instantiated(rule.theorem, binding)))
    heads = {target.op for target in targets}
    for lemma in ctx.library.marked("fact"):
        if heads.isdisjoint(operators(total(lemma.statement.claim))) or _speaks_of(lemma) not in heads:
            continue
        for rule in rules_of(claim_of(lemma)):
            found += _fact_instances(chooser, rule)
    return found


def _fact_instances(chooser: Chooser, rule: Rule) -> Iterator[Theorem]:
    for target in chooser.targets:
        for seed in _seeds(rule, target):
            bindings = list(islice(chooser.bindings(rule, seed), _MAX_INSTANCES // 2))
            left = unknowns(resolve(rule.theorem.conclusion, seed))
            if len(left) == 1 and (target.op == "sup" or chooser.ctx.knowledge.witnesses):
                fixed = [value for value in chooser.ctx.knowledge.fixed if value.sort is left[0].sort]
                bindings += filter(None, (seed.with_value(left[0], value) for value in fixed[-3:]))
            for binding in dict.fromkeys(bindings):
                yield _owing(instantiated(rule.theorem, binding))


@cache
def _seeds(rule: Rule, target: Term) -> tuple[Binding, ...]:
    trigger = triggers(rule.conclusion)[0]
    return matches(trigger, target)[:1] if trigger.op == target.op else ()


@cache
def _owing(instance: Theorem) -> Theorem:
    """An implication with the premises that Z3 cannot see into moved among its hypotheses."""
    instance = normalized(instance)
    if instance.conclusion.op != "implies":
        return instance
    premise = instance.conclusion.args[0]
    plain = conj(*filter(is_plain, conjuncts(premise)))
    conclusion = kernel.modus_ponens(instance, assuming(premise))
    return conclusion if plain is TRUE else kernel.discharge(plain, conclusion)


def _comparisons(ctx: Context, goal: Term, simple: Term, premises: list[Theorem]) -> list[Theorem]:
    """Unproved comparisons between similar atoms, to be proved if Z3 turns out to need them."""
    pairs: dict[tuple[Term, Term], None] = {}
    for version, formulas in ((goal, [p.conclusion for p in premises]), (simple, [simplified(ctx, p).conclusion for p in premises])):
        own = outer_atoms(version)
        for first in own:
            for second in all_atoms((version, *(fact.conclusion for fact in ctx.focus), *formulas)):
                if _are_alike(first, second) and (second, first) not in pairs:
                    pairs[first, second] = None
    ranked = sorted(pairs, key=lambda pair: len(pair[0].free ^ pair[1].free) + abs(pair[0].size - pair[1].size) / 8)
    guesses = []
    for first, second in ranked[:_MAX_PAIRS]:
        if first.op in _MONOTONE:
            first, second = first.args[0], second.args[0]
        elif first.op not in _ORDERED:
            guesses.append(eq(first, second))
            continue
        guesses += [le(first, second), le(second, first)]
    return [assume(guess) for guess in dict.fromkeys(guesses) if guess is not goal and guess is not simple]


def _are_alike(first: Term, second: Term) -> bool:
    if first is second or first.op != second.op or first.sort is not second.sort:
        return False
    if [arg.sort for arg in first.args] != [arg.sort for arg in second.args]:
        return False
    if first.op in _MONOTONE:
        return not BINDERS.isdisjoint(operators(first)) or not BINDERS.isdisjoint(operators(second))
    if first.op == "app":
        return first.args[0] is second.args[0] and first.args[1].sort.is_function
    related = not symbols(first).isdisjoint(symbols(second)) or not (symbols(first) and symbols(second))
    return first.op in BINDERS and first.sort is REAL and (related or first.args[0] is second.args[0])
