"""The sorts of a whole document, and the stretches of it in which a letter keeps one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial

from derive.checking.faults import as_input_error
from derive.checking.project.checker import Progress
from derive.language.formulas import Formula
from derive.language.latex.context import Around, Context, Link
from derive.language.latex.sorts.chance import Evidence, infer_chances
from derive.language.latex.sorts.shapes import Vote, elect_shapes, votes_of
from derive.language.latex.sorts.symbols import Sorts, Symbol, Use
from derive.language.latex.surveys import Surveys
from derive.language.latex.tokens import Tokens
from derive.language.latex.typography.patterns import notions_of
from derive.language.looks import Spelling
from derive.language.proofs import Declaration
from derive.papers.memory.fingerprints import NOT_PRINTED, Fingerprints
from derive.papers.memory.keeping import Memory
from derive.papers.memory.watching import Watch, Watched
from derive.papers.tex.page import Maths
from derive.papers.text.structure import Region, Sentence

MAX_SENTENCES = 25  # of running text that share one choice of sorts
_TOLD_EVERY = 200  # formulas


class Document:
    """Its sorts are put together from what each formula shows alone, so an edit has few read again."""

    def __init__(
        self, sentences: Sequence[Sentence], spellings: Sequence[Spelling], memory: Memory, progress: Progress
    ) -> None:
        self.memory, self.fingerprints = memory, Fingerprints()
        self.surveys = Surveys(notions_of(tuple(spellings)))
        passages = [maths.tokens for sentence in sentences for maths in sentence.formulas if not maths.fault]
        keys = list(map(self.fingerprints.of_tokens, passages))
        distinct = dict(zip(keys, passages, strict=True))

        def each(doing: str) -> Iterator[tuple[str, Tokens]]:
            for done, pair in enumerate(distinct.items(), 1):
                yield pair
                if done % _TOLD_EVERY == 0:
                    progress(done, len(distinct), doing)

        shown = {
            key: memory.recall(("uses", key), partial(self._shown, tokens))
            for key, tokens in each("reading formulas")
        }
        sorts = Sorts(uses=set().union(*(uses for uses, _ in shown.values())))
        used, votes = Watched(sorts), {}
        for key, tokens in each("inferring sorts"):
            watch = used.watch()
            votes[key] = memory.recall(("votes", key), partial(self._votes, tokens, watch), watch)
        elect_shapes((vote for key in keys for vote in votes[key]), sorts)
        infer_chances([evidence for key in keys for evidence in shown[key][1]], sorts)
        self.sorts = Watched(sorts)

    def _shown(self, tokens: Tokens) -> tuple[set[tuple[Use, Symbol]], tuple[Evidence, ...]]:
        with suppress(Exception):  # it recurs in the formula's own stretch, and is reported there
            survey = self.surveys.of(tokens, {})
            return survey.found.uses, survey.chances
        return set(), ()

    def _votes(self, tokens: Tokens, watch: Watch) -> list[Vote]:
        with suppress(Exception):
            return votes_of(self.surveys.of(tokens, {}).passage, watch.sorts.uses)
        return []


@dataclass(eq=False)
class Stretch:
    """A theorem and its proof share one, in which a letter may have another sort than elsewhere."""

    formulas: list[Maths]
    stated: list[tuple[Tokens, str]]  # sorts that are given in words
    declared: Mapping[str, Declaration]
    document: Document = field(metadata=NOT_PRINTED)

    @cached_property
    def watch(self) -> Watch:
        return self.document.sorts.watch()

    @cached_property
    def context(self) -> Context:
        """Its displays are read first, so that their names do not depend on what else is read."""
        outer = Around(self.document.surveys, self.watch.sorts)
        context = Context([maths.tokens for maths in self.formulas], self.declared, outer, self.stated)
        for maths in self._displays:
            with suppress(Exception):
                context.read(maths.tokens)
        return context

    def read(self, maths: Maths) -> list[Link]:
        """A fault of our own costs this display, and not the document."""
        try:
            return self.context.read(maths.tokens) or [Link(maths.span, "expression")]
        except Exception as error:
            return [Link(maths.span, "unread", error=as_input_error(error, maths.span))]

    @cached_property
    def links(self) -> dict[Maths, list[Link]]:
        key = "links", self.document.fingerprints.of(self).digest
        found = self.document.memory.recall(key, lambda: [*map(self.read, self._displays)], self.watch)
        return dict(zip(self._displays, found, strict=True))

    @cached_property
    def shown(self) -> list[Formula]:
        return [link.formula for links in self.links.values() for link in links if link.formula]

    @property
    def _displays(self) -> list[Maths]:
        return [maths for maths in self.formulas if maths.is_display]


def sharing_sorts(sentences: Sequence[Sentence]) -> dict[Sentence, list[Sentence]]:
    """The sentences that share a context: those of a statement and its proof, or a run of the others."""
    stretches: dict[Sentence, list[Sentence]] = {}
    of_region: dict[Region, list[Sentence]] = {}
    running: list[Sentence] = []
    for sentence in sentences:
        closed = [
            region for region in sentence.region.around() if region.kind in ("statement", "proof", "example")
        ]
        if closed:
            owner = closed[0].statement or closed[0]
            stretch = of_region.setdefault(owner, [])
            running = []
        else:
            if len(running) >= MAX_SENTENCES or (
                running
                and running[-1].region.home is not sentence.region.home
                and sentence.region.home.kind == "section" == running[-1].region.home.kind
            ):
                running = []
            stretch = running
        stretch.append(sentence)
        stretches[sentence] = stretch
    return stretches
