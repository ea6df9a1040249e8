"""TeX's conditionals, and the tests of LaTeX, ifthen and xparse that choose between two arguments."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from derive.papers.tex import quantities
from derive.papers.tex import tokens as t
from derive.papers.tex.arguments import NO_VALUE
from derive.papers.tex.branching import unknown
from derive.papers.tex.commands.expansion import name_up_to_endcsname
from derive.papers.tex.engine import Engine
from derive.papers.tex.meanings import Macro, Primitive, Primitives, Standard
from derive.papers.tex.tokens import TexToken

COMMANDS = Primitives()

_RELATIONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


@COMMANDS("else or fi", "expandable")
def _end_of_branch(tex: Engine, token: TexToken) -> list[TexToken]:
    if not tex.branches:
        return []
    branch = tex.branches[-1]
    if branch.testing:
        return [t.command(r"\relax", token.span), token]
    if tex.values[token.text].name != r"\fi":
        while tex.skip(branch) != r"\fi":
            pass
    tex.branches.pop()
    return []


@COMMANDS("unless", "expandable")
def _unless(tex: Engine, token: TexToken) -> None:
    if following := tex.take():
        test = tex.values.get(following.text)
        tex.branch(
            test if isinstance(test, Primitive) and test.kind == "conditional" else None, following, True
        )


COMMANDS("iftrue", "conditional")(lambda tex, token: True)
COMMANDS("iffalse", "conditional")(lambda tex, token: False)
COMMANDS("ifmmode", "conditional")(lambda tex, token: bool(tex.values.get("in maths")))
COMMANDS("ifcase", "conditional")(lambda tex, token: max(quantities.integer(tex), -1))
COMMANDS("ifodd", "conditional")(lambda tex, token: quantities.integer(tex) % 2 == 1)


def _comparison(tex: Engine, operand: Callable[[Engine], Any]) -> bool:
    left = operand(tex)
    relation = next((test for sign, test in _RELATIONS.items() if quantities.accept(tex, sign)), operator.eq)
    return bool(relation(left, operand(tex)))


COMMANDS("ifnum", "conditional")(lambda tex, token: _comparison(tex, quantities.integer))
COMMANDS("ifdim", "conditional")(lambda tex, token: _comparison(tex, quantities.length))


@COMMANDS("if ifcat", "conditional")
def _same_character(tex: Engine, token: TexToken) -> bool:
    def operand() -> object:
        found = tex.expanded()
        meaning = tex.meaning(found) if found else None
        if found and meaning is None and not tex.is_relax(found.text):  # it may be a macro of a package
            tex.doubts.append(unknown(f"the meaning of `{found.text}`", found.span))
        if not isinstance(meaning, TexToken):
            return None
        return meaning.category if tex.values[token.text].name == r"\ifcat" else meaning.text

    return operand() == operand()


def _is_defined(tex: Engine, name: str, token: TexToken) -> bool:
    tex.meaning(t.command(name, token.span))
    is_foreign = "@" in name and name[1:].partition("@")[0] not in tex.tables
    if is_foreign and tex.values.get(name) is None and "undefined" not in name.lower():
        tex.doubts.append(unknown(f"whether `{name}` is defined", token.span))
    return tex.is_defined(name)


@COMMANDS("ifx", "conditional")
def _same_meaning(tex: Engine, token: TexToken) -> bool:
    def operand() -> object:
        found = tex.take() or token
        meaning = tex.meaning(found)
        if isinstance(meaning, TexToken):
            return meaning[:2]
        if not _is_defined(tex, found.text, found):
            return None
        return Standard(found.text) if meaning is None else meaning

    return operand() == operand()


@COMMANDS("ifdefined", "conditional")
def _ifdefined(tex: Engine, token: TexToken) -> bool:
    found = tex.take()
    return found is not None and (found.category != t.COMMAND or _is_defined(tex, found.text, token))


@COMMANDS("ifcsname", "conditional")
def _ifcsname(tex: Engine, token: TexToken) -> bool:
    return _is_defined(tex, name_up_to_endcsname(tex, token), token)


@COMMANDS("ifvmode ifhmode ifinner ifvoid ifhbox ifvbox ifeof", "conditional")
def _not_followed(tex: Engine, token: TexToken) -> bool:
    if token.text in (r"\ifvoid", r"\ifhbox", r"\ifvbox", r"\ifeof"):
        quantities.integer(tex)
    tex.doubts.append(unknown(f"the outcome of `{token.text}`", token.span))
    return token.text in (r"\ifeof", r"\ifhmode")


@COMMANDS("newif")
def _newif(tex: Engine, token: TexToken) -> None:
    name = tex.name()
    tex.define(name, tex.values[r"\iffalse"])
    for outcome in ("true", "false"):
        body = tuple(TexToken(text, t.COMMAND) for text in (r"\let", name, r"\if" + outcome))
        tex.define(f"\\{name[3:]}{outcome}", Macro((), body, long=False))


@COMMANDS("@ifundefined", "expandable")
def _ifundefined(tex: Engine, token: TexToken) -> None:
    mark, name = len(tex.doubts), "\\" + tex.word()
    tex.choose(not _is_defined(tex, name, token) or tex.is_relax(name), mark, token)


@COMMANDS("derive@unknown", "expandable")
def _unknown_choice(tex: Engine, token: TexToken) -> None:
    mark = len(tex.doubts)
    tex.doubts.append(unknown("the outcome of the test", token.span))
    tex.choose(False, mark, token)


@COMMANDS("IfNoValueTF IfBooleanTF ifblank ifstrempty ifstrequal", "expandable")
def _test_of_argument(tex: Engine, token: TexToken) -> None:
    text, name = t.text_of(tex.argument()), tex.values[token.text].name
    if name == r"\ifstrequal":
        outcome = text == t.text_of(tex.argument())
    else:
        wanted = {r"\IfNoValueTF": NO_VALUE, r"\IfBooleanTF": r"\BooleanTrue"}.get(name, "")
        outcome = (text if name == r"\ifstrempty" else text.strip()) == wanted
    tex.choose(outcome, len(tex.doubts), token)


@COMMANDS("ifthenelse")
def _ifthenelse(tex: Engine, token: TexToken) -> None:
    mark = len(tex.doubts)
    with tex.reading(tex.argument()):
        outcome = _formula(tex)
    tex.choose(outcome, mark, token)


def _formula(tex: Engine) -> bool:
    """`\\and` and `\\or` have one precedence, from left to right."""
    outcome = _test(tex)
    while (word := tex.next_visible()) and word.text != r"\)":
        if word.text.lower() in (r"\and", r"\or"):
            other = _test(tex)
            outcome = (outcome and other) if word.text.lower() == r"\and" else (outcome or other)
        elif not tex.is_relax(word.text):
            tex.doubts.append(unknown("the outcome of `\\ifthenelse`", word.span))
    return outcome


def _test(tex: Engine) -> bool:
    if not (token := tex.next_visible()):
        return False
    match token.text:
        case r"\not" | r"\NOT":
            return not _test(tex)
        case r"\(":
            return _formula(tex)
        case r"\equal":
            return t.text_of(tex.fully_expanded(tex.argument())) == t.text_of(
                tex.fully_expanded(tex.argument())
            )
        case r"\isempty":
            return not t.text_of(tex.argument()).strip()
        case r"\isundefined":
            return not _is_defined(tex, tex.name(), token)
        case r"\boolean":
            switch = tex.meaning(t.command(r"\if" + tex.word(), token.span))
            if isinstance(switch, Primitive) and switch.name in (r"\iftrue", r"\iffalse", r"\ifmmode"):
                return bool(switch.run(tex, token))
            tex.doubts.append(unknown("the value of this boolean", token.span))
            return False
    # A number ends where a connective begins, and `\or` must not be taken for TeX's.
    tokens = [token]
    while (following := tex.take()) and following.text.lower() not in (r"\and", r"\or", r"\)"):
        tokens.append(following)
    tex.push([following] if following else [])
    with tex.reading(tokens[token.text == r"\isodd" :]):
        return (
            quantities.integer(tex) % 2 == 1
            if token.text == r"\isodd"
            else _comparison(tex, quantities.integer)
        )
