"""Carries out the tokens that expansion leaves: groups, modes, assignments, and printing."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from derive.papers.tex import standard
from derive.papers.tex import tokens as t
from derive.papers.tex.arguments import Mismatch
from derive.papers.tex.branching import Branching, unknown
from derive.papers.tex.directives import first_and_rest, latex_in, with_dollars_printed
from derive.papers.tex.expander import MAX_RUN, Runaway
from derive.papers.tex.lexer import Input
from derive.papers.tex.meanings import Group, Macro, Meaning, Primitive, Register, Standard
from derive.papers.tex.page import Directive, Finished, Maths, OpenFormula
from derive.papers.tex.quantities import assign_register
from derive.papers.tex.tokens import TexToken
from derive.source import InputError, Span

_MATH_GROUPS = ("$", "display")


class Engine(Branching):
    def __init__(self, folder: Path, unsaved: Mapping[Path, str]) -> None:
        super().__init__()
        self.unsaved = unsaved  # by real path, texts that stand for files
        self.folder = folder  # of the root file, against which the names of files are resolved
        self.files: list[Path] = []  # all that were read, and those that were sought in vain
        self.bytes_read = 0
        self.supplied: dict[str, Any] = {}  # our stand-ins, which a document may or may not have loaded
        self.standard: set[str] = set()  # what LaTeX and the loaded packages define
        self.prefixes: set[str] = set()
        self.tables: set[str] = set()  # of names that only the document's own files define
        self.finished = False
        self.passes_over = False  # what is printed now is of no interest
        self._unknown_command = ""  # the one just met, of which the next group may be an argument
        self._stray_maths = False  # reported in this paragraph

    def read(self) -> None:
        """Carries out the open files to their end."""
        while not self.finished:
            source = self.input
            try:
                is_unread = self.passes_over or not self.page.formula
                if not source.pending and is_unread and (prose := source.prose()):
                    self.run, self._unknown_command = 0, ""
                    if not self.passes_over:
                        self.page.write(prose, source.span_of_last(prose))
                elif token := self.expanded():
                    self.execute(token)
                elif not self._close_input():
                    break
            except RecursionError:
                place = Span(source.path, source.number, 1, source.number, 1)
                self._recover(Runaway("macros nest too deeply here", place))
            except InputError as error:
                self._recover(error)
        self.close_formulas()
        self.page.flush()

    def open_input(self, source: Input) -> None:
        self.outer_inputs.append(self.input)
        self.input = source

    def _close_input(self) -> bool:
        if not self.outer_inputs:
            return False
        source, self.input = self.input, self.outer_inputs.pop()
        if source.on_end:
            source.on_end()
        return True

    def _recover(self, error: InputError) -> None:
        self.prefixes.clear()
        if isinstance(error, Mismatch):  # TeX would go on too, and nothing has been lost
            if self.page.formula:
                self.page.fault(error)
            return
        if self.budget < 0:
            error = InputError(
                "this document expands to too many tokens; the rest is not checked", error.span
            )
            self.finished = True
        elif isinstance(error, Runaway):
            self.input.pending.clear()
            self.budget -= max(0, MAX_RUN - self.run)
            self.run = 0
            if self.input.is_package and not self.page.formula:
                return  # a loop that one of LaTeX's internals would have ended
        elif "nest too deeply" in error.message:
            self.finished = True
        self.page.fault(error)

    # Meanings

    def is_defined(self, name: str) -> bool:
        meaning = self.values.get(name)
        if isinstance(meaning, Standard):
            return meaning.name in self.standard or meaning.name == name
        if meaning is None or meaning is self.supplied.get(name):
            return name in self.standard or (meaning is not None and not name[1:].isalpha())
        return True

    def is_authors(self, name: str) -> bool:
        """Whether the document gave it a meaning, other than `\\relax`, that `\\newcommand` would refuse."""
        meaning = self.values.get(name)
        return meaning is not self.supplied.get(name) and self.is_defined(name) and not self.is_relax(name)

    def is_relax(self, name: str) -> bool:
        return self.values.get(name) is self.supplied.get(r"\relax")

    def define(self, name: str, meaning: Meaning | None, doubt: str = "", everywhere: bool = False) -> None:
        everywhere |= r"\global" in self.prefixes
        self.prefixes.clear()
        if isinstance(self.values.get(name), Primitive) and self._rests_on_internals(meaning):
            return  # a class sets `equation` or `\section` in its own style
        self.state.assign(name, meaning, everywhere)
        if (doubt := doubt or self.standing_doubt()) or self.values.get("doubt " + name):
            self.state.assign("doubt " + name, doubt, everywhere)

    def _rests_on_internals(self, meaning: Meaning | None) -> bool:
        if isinstance(meaning, Macro):
            return any("@" in text[1:] and not self.values.get(text) for text, _, _ in meaning.body)
        return isinstance(meaning, Standard) and "@" in meaning.name

    # Tokens

    def execute(self, token: TexToken) -> None:
        category = token.category
        owner, self._unknown_command = self._unknown_command, ""
        if category == t.COMMAND:
            self._command(token)
        elif category == t.OPEN:
            self.print(token.spelled("{"))
            self.state.begin(Group("{", owner, token.span))
            if owner in standard.TEXT_BOXES:
                self.state.assign("in maths", False)
        elif category == t.CLOSE:
            self._close_brace(token)
        elif category == t.SHIFT:
            self._shift(token)
        elif category == t.DIRECTIVE:
            self._directive(token)
        elif self.values.get("in maths") and self.values.get("active in maths " + token.text):
            self.charge(1, token)
            self.push([token._replace(category=t.COMMAND)])
        else:
            if category == t.TAB:
                self.next_cell()
            elif category == t.SUPERSCRIPT:
                self._expect_maths(token)
            elif category == t.SPACE or token.text == "*":
                self._unknown_command = owner
            self.print(token)

    def _command(self, token: TexToken) -> None:
        meaning = self.values.get(token.text)
        if isinstance(meaning, Primitive):
            if (
                self.page.formula
                and self.values.get("never defined " + token.text)
                and self.is_relax(token.text)
            ):
                # A package that is not read may define it, so it must not pass for nothing.
                self.doubts.append(unknown(f"`{token.text}`", token.span))
            if meaning.kind == "command":
                meaning.run(self, token.spelled(meaning.name))
        elif isinstance(meaning, TexToken):
            self.execute(meaning._replace(span=token.span))
        elif isinstance(meaning, Register) and not self.values.get("in maths"):
            assign_register(self, meaning)
        elif not isinstance(meaning, Macro):
            name = meaning.name if isinstance(meaning, Standard) else token.text
            if name in standard.MATHS_ONLY:
                self._expect_maths(token)
            if name in standard.TEXT_BOXES or name not in self.standard:
                self._unknown_command = name
            self.print(token.spelled(name))

    def print(self, token: TexToken) -> None:
        if self.passes_over:
            pass
        elif formula := self.page.formula:
            formula.add(token)
        elif token.category in (t.LETTER, t.OTHER, t.SPACE):
            self.page.write(token.text, token.span)
        elif token.category == t.COMMAND and token.text in standard.PRINTED_AS:
            self.page.write(standard.PRINTED_AS[token.text], token.span)

    def print_all(self, name: str, argument: str, span: Span) -> None:
        """`\\name{argument}`, in a formula."""
        for token in (t.command(name, span), *t.braced(t.characters(argument, span), span)):
            self.print(token)

    def _expect_maths(self, token: TexToken) -> None:
        """Mathematics in running text shows that a command or an environment that we lack opened it."""
        if self.page.formula or self._stray_maths or self.input.is_package or self.values.get("in a picture"):
            return
        if self.values.get("in the preamble"):
            return
        self._stray_maths = True
        names = [group.name for group in self.state.groups if group.kind == r"\begin"]
        strange = [name for name in names if not self.values.get("\\" + name)]
        opener = f"the environment `{strange[-1]}`" if strange else "a command that is not defined here"
        message = f"cannot tell whether this is a display: {opener} may open one"
        self.page.fault(InputError(message, token.span, "define it in the document, or use `equation`"))

    def _directive(self, token: TexToken) -> None:
        if doubt := self.standing_doubt():
            self.page.add(InputError(f"cannot tell whether this comment counts: {doubt}", token.span))
            return
        token, rest = first_and_rest(token)
        self.push(rest)
        self.page.add(Directive(token.text, token.span))
        if latex := latex_in(token):
            span = token.span
            place = Span(span.path, span.line, span.end_column - len(latex), span.line, span.end_column)
            tokens = with_dollars_printed(self.lexed(latex, place))
            self.open_formula("directive", "display", place)
            self.push([*tokens, t.command(r"\derive@close", place)])

    # Groups

    def end_group(self, span: Span) -> Group:
        """A formula that is still open inside the group ends with it."""
        if (formula := self.page.formula) and len(self.state.groups) == formula.depth + 1:
            formula.fault = formula.fault or InputError("this formula is never closed", formula.span)
            self._finish(formula, span)
        group = self.state.end()
        self.push(group.after)
        return group

    def end_groups_to(self, kinds: tuple[str, ...], span: Span, name: str | None = None) -> bool:
        """Ends the groups inside the innermost of these kinds, if there is one."""
        groups = self.state.groups
        for depth in range(len(groups), 0, -1):
            if groups[depth - 1].kind in kinds and name in (None, groups[depth - 1].name):
                while len(groups) > depth:
                    self.end_group(span)
                return True
        return False

    def _innermost(self) -> str:
        return next((g.kind for g in reversed(self.state.groups) if g.kind not in (r"\left", "cell")), "")

    def _close_brace(self, token: TexToken) -> None:
        if self._innermost() in ("{", "$") and self.end_groups_to(("{",), token.span):
            group = self.end_group(token.span)
            if group.name and group.name not in standard.TEXT_BOXES:
                self._unknown_command = group.name
                for name in (key for key in group.saved if key.startswith("\\")):
                    doubt = unknown(f"what `{group.name}` does with its argument", group.span)
                    self.state.assign("doubt " + name, doubt)
        self.print(token.spelled("}"))

    def next_cell(self) -> None:
        """A definition ends with its cell of an alignment."""
        if self.state.groups and self.state.groups[-1].kind == "cell":
            self.state.begin(Group("cell", span=self.end_group(self.state.groups[-1].span).span))

    # Formulas

    def open_formula(self, kind: str, group: str, span: Span) -> None:
        formula = OpenFormula(kind, span, len(self.state.groups), len(self.doubts), self.page.formula)
        self.state.begin(Group(group, span=span))
        self.state.assign("in maths", True)
        self.page.formula = formula
        if code := self.values.get("register \\every" + ("display" if kind == "display" else "math")):
            self.distrust(code, unknown("what is set at the start of each formula", span), span)
        if doubt := self.standing_doubt() or self._hidden_by():
            formula.fault = InputError(f"cannot tell whether TeX prints this: {doubt}", span)

    def _hidden_by(self) -> str:
        for group in self.state.groups:
            if group.kind == "{" and group.name.lower().lstrip("\\@").startswith("if"):
                return unknown(f"the outcome of `{group.name}`", group.span)
        return self.values.get("in a box") or ""

    def close_formula(self, span: Span) -> None:
        if not (formula := self.page.formula):
            return
        while len(self.state.groups) > formula.depth + 1:
            self.end_group(span)
        self._finish(formula, span)
        self.push(self.state.end().after)

    def close_formulas(self) -> None:
        while formula := self.page.formula:
            self.page.fault(InputError("this formula is never closed", formula.span))
            self.close_formula(formula.span)

    def _finish(self, formula: OpenFormula, end: Span) -> None:
        self.page.formula = formula.outer
        span, fault = t.reaching(formula.span, end), formula.fault
        if not fault and (doubt := self.doubt_since(formula.mark)):
            fault = InputError(f"cannot tell what a macro means here: {doubt}", span)
        maths = Maths(Finished(formula.tokens), span, formula.kind == "display", fault, formula.labels)
        if formula.kind != "directive":
            self.page.add(maths)
        elif isinstance(directive := self.page.items[-1], Directive):
            directive.formula = maths

    def shift(self, opens: bool, token: TexToken, display: bool = False) -> None:
        """`$`, `\\(`, `\\[` and their closers. Inside a formula they belong to its text."""
        formula = self.page.formula
        if formula and opens:
            self.print(token.spelled("$"))
            self.state.begin(Group("$", span=token.span))
            self.state.assign("in maths", True)
        elif opens:
            self.open_formula("display" if display else "inline", "$", token.span)
            if display:
                self.print(token.spelled(r"\["))
        elif formula and self.end_groups_to(_MATH_GROUPS, token.span):
            if len(self.state.groups) > formula.depth + 1:
                self.end_group(token.span)
                self.print(token.spelled("$"))
                return
            if formula.kind == "display":
                self.print(token.spelled(r"\]"))
            self.close_formula(token.span)

    def _shift(self, token: TexToken) -> None:
        formula = self.page.formula
        closes = self._innermost() == "$"
        ends_display = formula and formula.kind == "display" and len(self.state.groups) <= formula.depth + 1
        if not formula or (closes and ends_display):
            following = self.expanded() if formula else self.take()
            if following and following.category == t.SHIFT:
                self.shift(not formula, token._replace(span=t.reaching(token.span, following.span)), True)
                return
            self.push([following] if following else [])
            if formula:
                self.page.fault(InputError("a display must end with `$$`", token.span))
        self.shift(not (formula and closes), token)

    def end_paragraph(self, span: Span) -> None:
        if self.values.get("in maths"):
            formula = self.page.formula
            if formula and formula.kind == "inline":
                self.close_formulas()
        self._stray_maths = False
        self.page.mark("paragraph", "", span)
