"""Reads formulas with undeclared names: first to see how symbols are used, then with their sorts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import NamedTuple

from derive.language.formulas import Binary, Clause, Comparison, Formula
from derive.language.latex.derivatives import with_derivatives
from derive.language.latex.grammar.logic import Logic
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.guesses import Guess
from derive.language.latex.hypotheses import as_step
from derive.language.latex.links import Link, failed, links_of, read_statement
from derive.language.latex.operators.ellipses import read_dotted
from derive.language.latex.operators.ranges import conjoined
from derive.language.latex.presupposed import taken_for_granted, with_gradients, with_minimisers
from derive.language.latex.reading import Reading, Version, reading_of
from derive.language.latex.sorts.chance import infer_chances
from derive.language.latex.sorts.coordinates import with_coordinates
from derive.language.latex.sorts.outcomes import has_a_law, with_one_law, with_plain_mean
from derive.language.latex.sorts.shapes import infer_shapes
from derive.language.latex.sorts.superscripts import note_upper_indices
from derive.language.latex.sorts.survey import note_stated
from derive.language.latex.sorts.symbols import Names, Sorts
from derive.language.latex.surveys import Survey, Surveys
from derive.language.latex.tokens import Tokens, closing, span_of, split, tokenize
from derive.language.latex.typography.layout import Statement
from derive.language.latex.typography.patterns import notions_of
from derive.language.looks import Spelling
from derive.language.proofs import Declaration
from derive.limits import MAX_FORMULA_DEPTH
from derive.source import InputError, Span

__all__ = ["Around", "Context", "Link", "Reading", "Version", "read_step"]

_AFTER_A_SUBJECT = frozenset({":", ":=", "=", r"\in", r"\sim", r"\subseteq", r"\subset"})


class Around(NamedTuple):
    """The text around a context."""

    surveys: Surveys
    sorts: Sorts


def _unread(links: list[Link]) -> int:
    return sum(link.error is not None for link in links)


class Context:
    """The sorts that some passages show. `outer` settles the rest, and `stated` is what prose says.

    A symbol may have another name in another context, so a link's hypotheses are read in the link's own.
    """

    def __init__(
        self,
        passages: Sequence[Tokens],
        declared: Mapping[str, Declaration] | None = None,
        outer: Around | None = None,
        stated: Sequence[tuple[Tokens, str]] = (),
        spellings: Sequence[Spelling] = (),
    ) -> None:
        self.surveys = outer.surveys if outer else Surveys(notions_of(tuple(spellings)))
        self.notions, self.declared = self.surveys.notions, dict(declared or {})
        self._links: dict[int, list[Link]] = {}
        sorts = Sorts(outer.sorts if outer else None)
        for tokens, word in stated:
            note_stated(self._survey(tokens).passage, word, sorts)
        surveys = [self._survey(tokens) for tokens in (*passages, *(tokens for tokens, _ in stated))]
        for survey in surveys:
            sorts.uses |= survey.found.uses
        misfits = infer_shapes([survey.passage for survey in surveys], sorts)
        note_upper_indices([survey.passage for survey in surveys], sorts)
        self._fitting = {id(survey) for place, survey in enumerate(surveys) if place not in misfits}
        infer_chances([evidence for survey in surveys for evidence in survey.chances], sorts)
        self.names: Names = Names(self.declared, sorts)

    def _survey(self, tokens: Tokens) -> Survey:
        return self.surveys.of(tokens, self.declared)

    def _reader(self, survey: Survey, statement: Statement, lenient: bool) -> Logic:
        return Logic(
            Scope(self.declared, self.names, survey.parameters, self.notions),
            statement.tokens,
            {},
            lenient,
        )

    def read(self, tokens: Tokens) -> list[Link]:
        """The links of a display or of an inline formula."""
        survey = self._survey(tokens)
        if isinstance(survey.statements, InputError):
            return [failed(survey.statements, span_of(tokens))]
        if id(tokens) not in self._links:
            with nullcontext() if id(survey) in self._fitting else self._alone(survey, keeps=True):
                links = self._links_of(survey, survey.statements)
            if any(link.error for link in links):
                with self._alone(survey, keeps=False):
                    links = min(links, self._links_of(survey, survey.statements), key=_unread)
            scope = Scope(self.declared, self.names, notions=self.notions)
            self._links[id(tokens)] = [with_plain_mean(link, scope) for link in links]
        return list(self._links[id(tokens)])

    def _links_of(self, survey: Survey, statements: list[Statement]) -> list[Link]:
        links: list[Link] = []
        for statement in statements:
            chain = links[-1].chain + 1 if links else 0
            links += links_of(self._reader(survey, statement, lenient=True), statement, chain)
        return links

    @contextmanager
    def _alone(self, survey: Survey, keeps: bool) -> Iterator[None]:
        """With the shapes that this passage needs: a letter may change its role within a context."""
        shared = self.names.sorts
        own = Sorts(shared if keeps else None, chances=shared.chances, uses=shared.uses)
        infer_shapes([survey.passage], own, keeps)
        self.names.sorts = replace(own, outer=shared)
        try:
            yield
        finally:
            self.names.sorts = shared

    def read_whole(self, tokens: Tokens, assumed: bool, place: Span) -> Link:
        """A hypothesis or the claim of a step. Its author can reword it, so two readings are an error."""
        survey = self._survey(tokens)
        if isinstance(survey.statements, InputError):
            raise survey.statements
        if not survey.statements:
            raise InputError("there is no formula here", place)
        if len(survey.statements) > MAX_FORMULA_DEPTH:
            raise InputError(f"a formula may have at most {MAX_FORMULA_DEPTH} statements", place)
        said: list[Formula] = []
        supposed: list[Formula] = []
        guesses: list[Guess] = []
        for statement in survey.statements:
            reader = self._reader(survey, statement, lenient=False)
            reader.assumed = assumed or statement.kind == "where"
            formula = read_statement(reader, statement)
            (supposed if statement.kind == "where" and not assumed else said).append(formula)
            guesses += [*reader.guesses, *(guess for _, own in reader.sides for guess in own)]
            guesses += [note.guess for note in statement.notes if note.guess]
        if not said:
            raise InputError("there is no formula here", place)
        whole = conjoined(said)
        whole = Binary("implies", conjoined(supposed), whole, span=whole.span) if supposed else whole
        return Link(whole.span, "claim", whole, guesses=tuple(guesses))

    def subjects(self, tokens: Tokens) -> list[tuple[Formula, Clause | None]]:
        """What an adjective is said of: `f`, `X_i`, `a, b`, or the member and range of `X_1, \\dots, X_n`."""
        survey = self._survey(tokens)
        if isinstance(survey.statements, InputError) or len(survey.statements) != 1:
            raise InputError("this is not one symbol", span_of(tokens))
        (statement,) = survey.statements
        reader = self._reader(survey, statement, lenient=False)
        written = split(statement.tokens, _AFTER_A_SUBJECT)[0]
        if written and written[0].symbol in ("(", r"\{"):
            written = written[1 : closing(written, 0)]  # `(X_t)_{t \ge 0}`
        if dotted := read_dotted(reader, split(written, {","})):
            return [dotted]
        values = reader.values(written)
        if any(isinstance(value, Comparison) for value in values):
            raise InputError("this is not one symbol", span_of(tokens))
        return [(self.names.function_for(value), None) for value in values]

    def reading(self, givens: Sequence[Link | Formula], claim: Link | Formula) -> Reading:
        links = [
            part if isinstance(part, Link) else Link(part.span, "claim", part) for part in (*givens, claim)
        ]
        scope = Scope(self.declared, self.names, notions=self.notions)
        links = with_derivatives(with_coordinates(with_one_law(links, scope), scope), scope)
        *assumed, claimed = with_gradients(links, scope, always=False)
        existing = dict.fromkeys(taken_for_granted(claimed.formula, scope) if claimed.formula else ())
        assumed = [with_minimisers(link, False) for link in assumed]
        assumed += [Link(claimed.span, "claim", formula) for formula in existing]
        return reading_of(assumed, with_minimisers(claimed, True), scope)


def read_step(
    pieces: Mapping[str, str], declared: Mapping[str, Declaration], spellings: Sequence[Spelling] = ()
) -> Reading:
    """The pieces are the hypotheses and then the claim, each under the name that stands for its file."""
    passages = [tokenize(text, path) for path, text in pieces.items()]
    context = Context(passages[::-1], declared, spellings=spellings)
    links = [
        context.read_whole(tokens, tokens is not passages[-1], Span(path, 1, 1, 1, 2))
        for path, tokens in zip(pieces, passages, strict=True)
    ]
    scope = Scope(declared, context.names)
    plain = [with_plain_mean(link, scope) for link in links]
    if len({link.subscript for link in plain} - {""}) == 1 and not any(
        has_a_law(link, scope) for link in plain
    ):
        links = with_one_law(plain, scope)
    *givens, claim = with_gradients(links, scope, always=True)
    givens, claim = as_step([with_minimisers(given, False) for given in givens], claim, scope)
    return context.reading(givens, claim)
