"""Chooses and names the reasons that are printed beside a line."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from derive.render.catalogue import Catalogue, Known
from derive.render.document import Inline, Reference
from derive.render.english import listing
from derive.report import LineReport
from derive.syntax.proofs import Reason

MOST_FOUND_REASONS = 3

Facts = Mapping[str, Inline]  # how each hypothesis and local fact is called; nothing, if it is not shown


@dataclass
class Citations:
    """Names reasons, and remembers which results of other files it has named."""

    catalogue: Catalogue
    named: dict[str, Known] = field(default_factory=dict)

    def telling(self, line: LineReport | None, written: Sequence[Reason], facts: Facts) -> list[str]:
        """Those of the author's reasons that the proof used, or else the found ones that are not routine."""
        if line is None:
            return []
        used = [name for name in dict.fromkeys(line.reasons) if self.call(name, facts)]
        chosen = [name for reason in written for name in used if f".{name}".endswith(f".{reason.name}")]
        if chosen:
            return list(dict.fromkeys(chosen))
        found = [name for name in used if name in facts or not self.catalogue.results[name].is_routine]
        return found[:MOST_FOUND_REASONS] or ([] if line.method else used[:1])

    def printed(self, line: LineReport | None, written: Sequence[Reason], facts: Facts) -> list[Inline]:
        names = self.telling(line, written, facts)
        self.named |= {name: self.catalogue.results[name] for name in names if name not in facts}
        return [self.call(name, facts) for name in names]

    def every(self, line: LineReport | None, facts: Facts) -> list[Inline]:
        return [self.call(name, facts) or (name,) for name in dict.fromkeys(line.reasons)] if line else []

    def call(self, name: str, facts: Facts) -> Inline:
        if name in facts:
            return facts[name]
        known = self.catalogue.results.get(name)
        return (Reference(known.citation, known.anchor),) if known else ()


def beside_a_line(reasons: Sequence[Inline]) -> Inline:
    """A title stands alone. A number needs "by", or it would look like the line's own."""
    if not reasons:
        return ()
    first = reasons[0][0]
    is_title = isinstance(first, Reference) and not first.text.startswith("(")
    return (*(() if is_title else ("by ",)), *listing(reasons, ", "))


def in_a_sentence(reasons: Sequence[Inline]) -> Inline:
    def lowered(reference: Reference) -> Reference:
        return replace(
            reference, text=re.sub("^(The|An?) ", lambda article: article[0].lower(), reference.text)
        )

    return tuple(lowered(run) if isinstance(run, Reference) else run for run in listing(reasons))
