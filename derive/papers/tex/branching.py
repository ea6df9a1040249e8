"""Takes one branch of a conditional. Where the outcome is not known, what either branch does is in doubt."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derive.papers.tex import tokens as t
from derive.papers.tex.expander import Branch, Expander, is_named_as_conditional
from derive.papers.tex.meanings import Macro, Primitive
from derive.papers.tex.page import Page
from derive.papers.tex.standard import DEFINERS, DISPLAYS, INPUTS, LAYOUT
from derive.papers.tex.tokens import TexToken
from derive.source import InputError, Span

_ENDS = (r"\else", r"\or", r"\fi")


class Branching(Expander):
    def __init__(self) -> None:
        super().__init__()
        self.page = Page()

    def standing_doubt(self) -> str:
        """Why it is not known that TeX comes here."""
        return next((branch.doubt for branch in self.branches if branch.doubt), "")

    def branch(self, test: Primitive | None, token: TexToken, negated: bool = False) -> None:
        mark = len(self.doubts)
        self.meaning(token)
        if test is None:
            self.doubts.append(unknown(f"the outcome of `{token.text}`", token.span))
        # A test that expands its operands may meet its own `\fi`, which must wait.
        self.branches.append(branch := Branch(True, "", token.span, testing=True))
        try:
            outcome = test.run(self, token) if test else False
        except InputError:
            self.branches.remove(branch)
            raise
        branch.testing, branch.doubt = False, self.doubt_since(mark)
        cases = outcome if type(outcome) is int else 0 if outcome != negated else -1
        inner = len(self.branches) - 1 - self.branches.index(branch)
        while cases:
            end = self.skip(branch)
            if inner:  # a conditional in the test, as in `\if\iftrue a\fi b`, may still be open
                inner -= end == r"\fi"
                if end == r"\fi":
                    self.branches.pop()
            elif end == r"\or":
                cases -= 1
            else:
                if end != r"\else":
                    self.branches.pop()
                branch.taken = False
                return

    def skip(self, branch: Branch) -> str:
        """Passes over tokens up to the `\\else`, `\\or` or `\\fi` that ends them, and names it."""
        skipped: list[TexToken] = []
        depth, end = 0, r"\fi"
        while token := self.take():
            if token.category == t.COMMAND:
                meaning = self.values.get(token.text)
                if isinstance(meaning, Primitive) and meaning.name in _ENDS:
                    if not depth:
                        end = meaning.name
                        break
                    depth -= meaning.name == r"\fi"
                elif isinstance(meaning, Primitive):
                    depth += meaning.kind == "conditional"
                elif meaning is None and self._is_foreign_conditional(token, skipped):
                    depth += 1
            skipped.append(token)
        else:
            if not self.input.is_package and self.input.lines:
                message = "this conditional has no `\\fi`, so the rest of its file is not checked"
                self.page.fault(InputError(message, branch.span))
        if branch.doubt:
            self.distrust(skipped, branch.doubt, branch.span)
        return end

    def _is_foreign_conditional(self, token: TexToken, before: list[TexToken]) -> bool:
        """One of a package that is not read, unless it is only being named, as by `\\newif`."""
        if not is_named_as_conditional(token.text) or (before and before[-1].text in _NAMING):
            return False
        return self._opens_unknown_conditional(token)

    def distrust(self, tokens: list[TexToken], doubt: str, span: Span) -> None:
        """TeX may have carried out these tokens, which we pass over."""
        reported = self.input.is_package
        for body in self._with_their_macros(tokens):
            for position, token in enumerate(body):
                if token.category != t.COMMAND and token.category != t.SHIFT:
                    continue
                following = body[position + 1 : position + 24]
                if token.text in DEFINERS and (name := _defined_name(token, following)):
                    if name not in LAYOUT:
                        self.state.assign("doubt " + name, doubt, everywhere=True)
                elif not reported and _may_print_a_display(token, following):
                    place = token.span if body is tokens else span
                    self.page.fault(InputError(f"cannot tell whether TeX prints this: {doubt}", place))
                    reported = body is not tokens

    def _with_their_macros(self, tokens: list[TexToken]) -> Iterator[list[TexToken]]:
        seen: set[str] = set()
        bodies = [tokens]
        while bodies:
            yield (body := bodies.pop())
            self.budget -= len(body)
            for position, token in enumerate(body):
                name = token.text
                if name == r"\begin":
                    name = "\\" + _braced_name(body[position + 1 : position + 24])
                macro = self.values.get(name) if token.category == t.COMMAND else None
                is_named = any(before.text in DEFINERS for before in body[max(0, position - 2) : position])
                if isinstance(macro, Macro) and name not in seen and not is_named and self.budget > 0:
                    seen.add(name)
                    bodies.append(list(macro.body))

    def choose(self, outcome: bool, mark: int, token: TexToken) -> None:
        """Reads two arguments and carries out one, as `\\ifthenelse` does. The test began at `mark`."""
        first, second = self.argument(), self.argument()
        self.carry_out(*((first, second) if outcome else (second, first)), self.doubt_since(mark), token)

    def carry_out(self, chosen: list[TexToken], other: list[TexToken], doubt: str, token: TexToken) -> None:
        if doubt:
            self.distrust(other, doubt, token.span)
            # A last command, as in `\@ifstar`, may take what follows as its arguments.
            if len(chosen) > 1:
                self.branches.append(Branch(True, doubt, token.span))
                chosen = [*chosen, t.command(r"\fi", token.span)]
            else:
                self.distrust(chosen, doubt, token.span)
        self.charge(1 + len(chosen), token)
        self.push(chosen)


_NAMING = frozenset({r"\newif", r"\let", r"\def", r"\ifx", r"\ifdefined", r"\string"})


def unknown(what: str, span: Span) -> str:
    name = span.path.replace("\\", "/").rpartition("/")[2]
    return f"{what} at {name}:{span.line} is not known"


def _braced_name(tokens: Iterable[TexToken]) -> str:
    return t.text_of(tokens).partition("{")[2].partition("}")[0]


def _defined_name(definer: TexToken, following: list[TexToken]) -> str:
    if DEFINERS[definer.text] == "name":
        return "\\" + _braced_name(following)
    return next((token.text for token in following[:4] if token.category == t.COMMAND), "")


def _may_print_a_display(token: TexToken, following: list[TexToken]) -> bool:
    if token.category == t.SHIFT:
        return bool(following) and following[0].category == t.SHIFT
    name = _braced_name(following) if token.text == r"\begin" else token.text[1:]
    return name == "[" or name.rstrip("*") in DISPLAYS or token.text in INPUTS
