"""An earlier bound with a parameter that the link has lost, as after "optimising over $\\lambda$"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.language.binding import free_names
from derive.language.formulas import Call, Clause, Comparison, Formula, Index, Name, Range
from derive.language.walk import descendants
from derive.papers.judging.generality import General
from derive.papers.judging.premises import Premise, is_a_bound, is_an_equation, under

_PARAMETERS = ("lambda", "theta", "s", "t", "eta", "u")


def for_every_value(
    premise: Premise, general: General, granted: Sequence[Premise], claim: Formula
) -> Iterator[Premise]:
    """Only of a parameter that the text bounds, and of which it supposes nothing else."""
    if not premise.is_claimed or not isinstance(premise.said, Comparison) or is_an_equation(premise.said):
        return
    written = {node.name for node in descendants(claim) if isinstance(node, Name | Clause)}
    for name in _PARAMETERS:
        if name in written or name not in free_names([premise.said]) or not _is_a_number(name, premise.said):
            continue
        supposed = [other for other in granted if name in other.names]
        is_free = name in general.variables
        said = {fact for fact in premise.fact.supposing if name in fact.letters}
        is_read = is_free or (bool(supposed) and said <= {other.fact for other in supposed})
        if not is_read or not all(is_a_bound(other.formula) for other in supposed):
            continue
        body = under([] if is_free else [other.formula for other in supposed], general.formula)
        found = replace(premise, formula=Call(Name("all"), (body,), (Clause(name, Name("real")),)))
        # A regret depends on the step size unseen, so its bound is the best one only at that step size.
        is_any = is_free or all(other.fact.introduces for other in supposed)
        if name in general.doubtful or not is_any or not premise.is_tuned:
            found.proviso = found.proviso or f"what {premise.fact.span.place} says holds for every `{name}`"
        yield found


def _is_a_number(name: str, formula: Formula) -> bool:
    """Not an index, a function or a vector."""
    heads = (Name(name), Name("norm"), Name("dot"))
    nodes = descendants(formula)
    return name not in free_names(
        node
        for node in nodes
        if isinstance(node, Index | Range) or (isinstance(node, Call) and node.function in heads)
    )
