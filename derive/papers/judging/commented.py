"""What the comments say at the indices and arguments that a link writes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from derive.language.binding import binds, free_names
from derive.language.formulas import Formula, Name
from derive.language.walk import descendants
from derive.papers.judging.generality import COUNTERS, General, of_a_comment
from derive.papers.judging.instances import Terms, instances
from derive.papers.judging.premises import Premise, opened, without_brackets
from derive.papers.judging.recurrences import unrolled
from derive.papers.text.facts import substituted

_ROUNDS = 3  # a definition may lead to another, and that to a bound
_MOST_INSTANCES = 14


def bound_letters(formulas: Iterable[Formula]) -> frozenset[str]:
    """Those that some sum or quantifier runs over. Any other index may name one member."""
    return frozenset(name for formula in formulas for node in descendants(formula) for name in binds(node))


def at_the_link(comments: Sequence[Premise], claim: Formula, declared: Collection[str]) -> list[Premise]:
    """As they stand, unless that is at an index which the link does not write, and then their instances."""
    bare, written = without_brackets(claim), set(free_names([claim]))
    generals = [(premise, of_a_comment(premise, bare, declared)) for premise in comments]
    kept = {
        premise.bare: premise
        for premise, general in generals
        if (general.variables - general.doubtful) & premise.names <= written
    }
    terms, limit = Terms(), len(kept) + _MOST_INSTANCES
    terms.add(bare)
    for _ in range(_ROUNDS):
        at_hand = [*kept.values()]
        at_hand += (
            each for premise, general in generals for each in _instances(premise, general, terms, bare)
        )
        defining = [each for each in at_hand if each.defined in terms.all or _is_named(each, written)]
        for premise in at_hand:
            if len(kept) < limit:
                kept.setdefault(premise.bare, premise)
        for premise in defining:
            terms.add(premise.bare)
            written |= premise.names
    return list(kept.values())


def _is_named(premise: Premise, written: set[str]) -> bool:
    is_quantified = bool(opened(premise.bare)[0])
    return premise.defined is not None and (is_quantified or getattr(premise.defined, "name", "") in written)


def _instances(premise: Premise, general: General, terms: Terms, claim: Formula) -> list[Premise]:
    """Only those that need no condition."""
    sure = replace(general, variables=general.variables - general.doubtful)
    defined = None if isinstance(premise.defined, Name) else premise.defined
    written = set(free_names([claim]))
    loose = (sure.variables & set(free_names([sure.formula]))) - written
    found = [*instances(sure, terms, defined)]
    for steps in unrolled(sure, claim):  # those of `w_t(i)` are wanted at the link's `j`
        others = sorted((written & COUNTERS) - bound_letters([steps]))[:1]
        found.append(substituted(steps, {name: Name(other) for name in loose & COUNTERS for other in others}))
    return [replace(premise, formula=each) for each in found if loose.isdisjoint(free_names([each]))]
