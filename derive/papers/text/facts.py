"""Something that a document says, which a later link may rest on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from derive.language.binding import free_in
from derive.language.formulas import Call, Clause, Formula, Index, Name, Node, Number
from derive.language.latex.context import Context, Link
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.operators.independence import of_family, of_variables
from derive.language.latex.operators.ranges import conjuncts
from derive.language.latex.tokens import Tokens, split
from derive.language.latex.typography.vocabulary import OF_FUNCTIONS
from derive.language.plain.formula_parser import parse_formula
from derive.language.walk import children, with_children
from derive.source import InputError, Span

if TYPE_CHECKING:
    from derive.papers.text.comments import Comments
    from derive.papers.text.structure import Sentence

# A `display` and an `assertion` are claimed by the text. The others are granted.
FactKind = Literal["comment", "hypothesis", "definition", "assertion", "display"]


@dataclass(eq=False)
class Fact:
    kind: FactKind
    span: Span
    letters: frozenset[str]
    tokens: Tokens = ()
    formula: Formula | None = None  # of a comment in the plain notation
    template: str = ""  # of an adjective, whose symbols are `described`
    described: tuple[Tokens, ...] = ()
    parameter: Tokens | str | None = None
    proviso: str = ""  # what a proof from it takes for granted beyond the words
    sentence: Sentence | None = None
    position: int = 0  # of its sentence
    mood: str = ""
    subjects: frozenset[str] = frozenset()
    guards: tuple[Fact, ...] = ()  # what its sentence supposes, without which it is not said
    supposing: tuple[Fact, ...] = ()  # what was granted where it was claimed
    variables: frozenset[str] = frozenset()  # the letters for all of whose values it is said
    picked: frozenset[str] = frozenset()  # and those of which it may mean only some values
    is_vague: bool = False  # it only introduces a symbol, in words that were not all read
    comments: Comments | None = None  # those that held where it was said
    only: frozenset[int] | None = None  # the places of its links, if it is a part of a display

    @property
    def is_claimed(self) -> bool:
        """By the text, which may not have proved it."""
        return self.kind in ("display", "assertion")

    @property
    def introduces(self) -> bool:
        return self.mood in ("let", "define", "each")

    def links(self, context: Context) -> list[Link]:
        """What it says, under the names of that context. A part that is not read has no formula."""
        if self.formula:
            return [Link(self.span, "claim", part) for part in conjuncts(self.formula)]
        if not self.template:
            return context.read(self.tokens)
        try:
            return [Link(self.span, "claim", formula) for formula in self._properties(context)]
        except InputError as error:
            return [Link(self.span, "unread", error=error)]

    def _properties(self, context: Context) -> Iterator[Formula]:
        template = parse_formula(self.template)
        members = [member for tokens in self.described for member in context.subjects(tokens)]
        values: dict[str, Formula] = {}
        if isinstance(self.parameter, str):
            values["P"] = Number(self.parameter)
        elif self.parameter:
            (value, clause), *others = context.subjects(split(self.parameter, {">", r"\geq", r"\ge"})[0])
            values["P"] = self._as_a_function(value) if "P(" in self.template else value
            if others or (clause and clause != members[0][1]):
                raise InputError("it is not clear which parameter belongs to which symbol", self.span)
        if "FAMILY" in self.template and isinstance(template, Call) and isinstance(template.function, Name):
            yield self._of_a_family(context, template.function.name, members, values.get("P"))
            return
        for member, clause in members:
            if isinstance(template, Call) and getattr(template.function, "name", "") in OF_FUNCTIONS:
                member = self._as_a_function(member)
            formula = substituted(template, {**values, "S": member})
            yield Call(Name("all"), (formula,), (clause,)) if clause else formula

    def _as_a_function(self, member: Formula) -> Formula:
        """ "$h(x)$ is convex" is said of `h`."""
        if isinstance(member, Call) and all(isinstance(part, Name) for part in member.arguments):
            member = member.function
        if not isinstance(member, Name | Index):
            raise InputError("it is not clear of which function this is said", self.span)
        return member

    def _of_a_family(
        self, context: Context, name: str, members: list[tuple[Formula, Clause | None]], time: Formula | None
    ) -> Formula:
        (member, clause), *others = members
        if name.endswith("martingale"):
            if not others and isinstance(member, Index) and isinstance(time, Index):
                return Call(Name(name), (member.base, time.base))
        elif clause and not others:
            return of_family(Scope(context.declared), name, member, clause)
        elif not any(clause for _, clause in members) and (others or isinstance(member, Index)):
            return of_variables(name, [member for member, _ in members])
        raise InputError(f"it is not clear of what `{name}` is said", self.span)


def substituted(formula: Formula, values: dict[str, Formula]) -> Formula:
    """The caller sees to it that no name is captured."""

    def visit(node: Node) -> Any:
        if isinstance(node, Name):
            return values.get(node.name, node)
        is_touched = not values.keys().isdisjoint(free_in(node))
        return with_children(node, [*map(visit, children(node))]) if is_touched else node

    result: Formula = visit(formula)
    return result
