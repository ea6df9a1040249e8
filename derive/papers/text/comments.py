"""What the `% derive:` comments have declared and assumed. They overrule the text."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property, reduce

from derive.language.binding import free_names
from derive.language.formulas import Binary, Call, Comparison, Formula, Index, Name, Node
from derive.language.latex.context import Context
from derive.language.latex.tokens import Tokens
from derive.language.plain.formula_parser import FormulaParser
from derive.language.plain.tokens import tokenize_line
from derive.language.proofs import Declaration
from derive.language.walk import rewritten
from derive.papers.tex.directives import COMMANDS
from derive.papers.tex.page import Directive, Maths
from derive.papers.text.comment_words import Said, said_in
from derive.papers.text.facts import Fact
from derive.papers.text.structure import Region
from derive.papers.text.symbols import letters_of
from derive.source import InputError, Span

_LABEL = re.compile(r"\w+\s*:(?!=)\s*")


@dataclass(frozen=True)
class Confirmed:
    text: str  # a condition, as an answer words it
    span: Span
    region: Region  # it ends with that


@dataclass(frozen=True, eq=False)
class Comments:
    declarations: tuple[Declaration, ...] = ()
    givens: tuple[Fact, ...] = ()
    formulas: tuple[Maths, ...] = ()  # whose use of symbols shows sorts, like that of the text
    sorts: tuple[tuple[Tokens, str], ...] = ()  # that are given in words
    confirmed: tuple[Confirmed, ...] = ()
    fault: Span | None = None  # a comment that could not be read, without which lines might seem false
    outer: Comments | None = None  # as they were at the `begin` that is still open
    next_display: str = ""  # `skip` or `assume`

    @cached_property
    def declared(self) -> dict[str, Declaration]:
        return {(name := self._name_for(d)): replace(d, name=name) for d in self.declarations}

    def _name_for(self, declaration: Declaration) -> str:
        """A family `lambda` beside a number `lambda` is called `lambda_`, and a function `P` is `P_`."""
        is_shared = declaration.name in self._shared and bool(declaration.ranges)
        hides_probability = declaration.name == "P" and bool(declaration.kind.arguments)
        return declaration.name + "_" * (is_shared or hides_probability)

    @cached_property
    def _shared(self) -> set[str]:
        families = {d.name for d in self.declarations if d.ranges}
        return families & {d.name for d in self.declarations if not d.ranges}

    def still_hold_in(self, later: Comments, letters: frozenset[str]) -> bool:
        """Whether a line with these letters, found under these comments, stands under the later ones."""
        same = all(self.declared.get(letter) == later.declared.get(letter) for letter in letters)
        return same and set(self.givens) <= set(later.givens)

    def named_apart(self, formula: Formula) -> Formula:
        """Renames a shared name where it stands for the family: before an index, and in `independent(X)`."""

        def family(part: Formula) -> Formula:
            return (
                replace(part, name=part.name + "_")
                if isinstance(part, Name) and part.name in self._shared
                else part
            )

        def visit(node: Node) -> Node:
            match node:
                case Index(base):
                    return replace(node, base=family(base))
                case Call(Name("independent"), (only,), ()):
                    return replace(node, arguments=(family(only),))
            return node

        if "P_" in self.declared and "P" not in self.declared and "P" in free_names([formula]):
            formula = rewritten(formula, _with_own_p)
        return rewritten(formula, visit) if self._shared else formula

    def after(self, directive: Directive, region: Region) -> Comments:
        command, *rest = directive.text.split(maxsplit=1) or [""]
        if command not in COMMANDS:
            near = get_close_matches(command, COMMANDS, 1)
            advice = f"did you mean `{near[0]}`?" if near else f"the commands are {', '.join(COMMANDS)}"
            raise InputError(f"`{command}` is not a command of `% derive:`", directive.span, advice)
        if directive.formula:
            if directive.formula.fault:
                raise directive.formula.fault
            return self._saying(said_in(directive.formula, "let" if command == "let" else "suppose"))
        if command == "confirm":
            if not rest:
                raise InputError("`confirm` needs a condition, as an answer words it", directive.span)
            return replace(self, confirmed=(*self.confirmed, Confirmed(rest[0], directive.span, region.home)))
        if command in ("let", "given"):
            return self._with_plain(command, directive)
        if rest and command != "skip":  # `skip` may say why
            advice = "a hypothesis is written `given ...`" if command == "assume" else ""
            raise InputError(f"nothing may follow `{command}`", directive.span, advice)
        if command == "end" and not self.outer:
            raise InputError("this `end` has no `begin`", directive.span)
        changed = {"begin": replace(self, outer=self), "end": self.outer, "reset": Comments(outer=self.outer)}
        return changed.get(command) or replace(self, next_display=command)

    def assuming(self, maths: Maths) -> Comments:
        if maths.fault:
            raise maths.fault
        fact = Fact("comment", maths.span, letters_of(maths.tokens), maths.tokens, mood="suppose")
        return self._saying(Said(facts=[fact]))

    def _saying(self, said: Said) -> Comments:
        formulas, sorts = (*self.formulas, *said.formulas), (*said.sorts, *self.sorts)
        passages = [fact.tokens for fact in said.facts if fact.tokens] + [maths.tokens for maths in formulas]
        context = Context(passages, self.declared, stated=sorts)
        for link in (link for fact in said.facts for link in fact.links(context)):
            if link.error or (link.role != "declaration" and link.role != "condition" and not link.formula):
                raise link.error or InputError("this states nothing that can be assumed", link.span)
        return replace(self, givens=(*self.givens, *said.facts), formulas=formulas, sorts=sorts)

    def _with_plain(self, command: str, directive: Directive) -> Comments:
        text, place = directive.text[len(command) :].lstrip(), directive.span
        if command == "given" and (label := _LABEL.match(text)):
            text = text[label.end() :]
        offset = place.end_column - 1 - len(text)
        parser = FormulaParser(tokenize_line(text, place.path, place.line, offset), place.path)
        if command == "let":
            comments = reduce(Comments._declaring, parser.declarations(), self)
        else:
            formula = parser.formula()
            fact = Fact("comment", place, frozenset(free_names([formula])), formula=formula, mood="suppose")
            comments = replace(self, givens=(*self.givens, fact))
        parser.finish()
        return comments

    def _declaring(self, new: Declaration) -> Comments:
        """A name declared again is a new one: what was said of the old is dropped."""
        kept = tuple(d for d in self.declarations if (d.name, bool(d.ranges)) != (new.name, bool(new.ranges)))
        if len(kept) == len(self.declarations):
            return replace(self, declarations=(*kept, new))
        name = self._name_for(next(d for d in self.declarations if d not in kept))
        givens = tuple(given for given in self.givens if name not in self._names_in(given))
        return replace(self, declarations=(*kept, new), givens=givens)

    def _names_in(self, given: Fact) -> list[str]:
        links = given.links(Context([given.tokens, *given.described], self.declared, stated=self.sorts))
        return free_names(self.named_apart(link.formula) for link in links if link.formula)


def _with_own_p(node: Node) -> Node:
    """`P` is the declared function, except in `P(X > t)`."""
    match node:
        case Name("P"):
            return replace(node, name="P_")
        case Call(Name("P_") as head, (Comparison() | Binary("and" | "or" | "in"),)):
            return replace(node, function=replace(head, name="P"))
    return node
