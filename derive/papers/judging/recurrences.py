"""A fact that leads from each member of a sequence to the next, taken at all the steps that a link spans."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from derive.language.binding import binds, free_names
from derive.language.formulas import Call, Clause, Formula, Index, Name, Node, Number, Range
from derive.language.walk import descendants
from derive.papers.judging.generality import General
from derive.papers.judging.instances import joined, split
from derive.papers.judging.premises import conclusion, without_brackets
from derive.papers.text.facts import substituted

_STEP = "step"

Places = dict[Formula, dict[Node | None, set[int]]]  # by sequence and by index, the numbers added to it


def unrolled(general: General, claim: Formula) -> Iterator[Formula]:
    """`a[t + 1] <= r*a[t]` for each `t` from 1 on, where the claim compares `a[n]` with `a[1]`."""
    fact = without_brackets(general.formula)
    if _STEP in {*free_names([fact, claim]), *(name for node in descendants(fact) for name in binds(node))}:
        return
    spanned = _places(descendants(claim))
    for sequence, places in _places(descendants(conclusion(fact))).items():
        for index, steps in places.items():
            is_free = isinstance(index, Name) and index.name in general.variables & set(free_names([fact]))
            if isinstance(index, Name) and is_free and len(steps) > 1:
                for domain in _spans(spanned.get(sequence, {}), steps, free_names([claim])):
                    body = substituted(fact, {index.name: Name(_STEP)})
                    yield Call(Name("all"), (body,), (Clause(_STEP, domain),))


def _spans(places: dict[Node | None, set[int]], steps: set[int], free: list[str]) -> Iterator[Range]:
    for end, offsets in places.items() if None in places else ():
        low, high = joined(None, min(places[None]) - min(steps)), joined(end, max(offsets) - max(steps))
        if isinstance(end, Name) and end.name in free and isinstance(low, Number) and high:
            yield Range(low, high)


def _places(nodes: Iterable[Node]) -> Places:
    places: Places = defaultdict(lambda: defaultdict(set))
    for node in nodes:
        if isinstance(node, Index) and len(node.indices) == 1:
            index, step = split(node.indices[0])
            places[node.base][index].add(step)
    return places
