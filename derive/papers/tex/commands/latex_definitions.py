"""`\\newcommand`, `\\newenvironment` and their kin in LaTeX, xparse and xargs."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.papers.tex import tokens as t
from derive.papers.tex.arguments import Mismatch
from derive.papers.tex.branching import unknown
from derive.papers.tex.commands.definitions import body_of, copy_meaning
from derive.papers.tex.engine import Engine
from derive.papers.tex.meanings import Macro, Parameter, Primitives, Standard
from derive.papers.tex.tokens import TexToken

COMMANDS = Primitives()

_MANDATORY = Parameter("m")
_BRACKET = (("]", t.OTHER),)


def _takes_effect(tex: Engine, command: TexToken, name: str) -> tuple[bool, str]:
    """Whether the definition is made, and the doubt on it. LaTeX keeps a meaning that `\\new...` meets."""
    verb, mark = command.text[1:].lower(), len(tex.doubts)
    tex.meaning(t.command(name, command.span))
    doubt = tex.doubt_since(mark)
    del tex.doubts[mark:]
    if verb.startswith("provide"):
        return not tex.is_defined(name) or tex.is_relax(name), doubt
    if not verb.startswith("new"):
        return True, ""
    if tex.is_authors(name):
        return bool(doubt), doubt
    if tex.values.get("has a class") and tex.is_defined(name) and not tex.is_relax(name):
        return True, f"LaTeX refuses to define `{name}` anew, and prints it in its old meaning"
    return True, ""


def _define(tex: Engine, command: TexToken, name: str, macro: Macro, doubt: str = "") -> bool:
    made, other_doubt = _takes_effect(tex, command, name)
    if made:
        tex.define(name, macro, doubt or other_doubt)
    return made


def _counted(tex: Engine) -> tuple[Parameter, ...]:
    """`[2][default]`."""
    count = t.text_of(tex.fully_expanded(tex.option() or [])).strip() or "0"
    if not re.fullmatch("[0-9]", count):
        raise Mismatch("the number of arguments must be a digit")
    default = tex.option()
    if default is None or count == "0":
        return (_MANDATORY,) * int(count)
    return Parameter("o", "[", _BRACKET, body_of(default, 0)), *(_MANDATORY,) * (int(count) - 1)


@COMMANDS("newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd")
def _newcommand(tex: Engine, token: TexToken) -> None:
    starred, name, parameters = tex.accept("*"), tex.name(), _counted(tex)
    robust = "obust" in token.text or any(parameter.kind == "o" for parameter in parameters)
    body = body_of(tex.argument(), len(parameters))
    old = tex.values.get(name)
    is_made = _define(tex, token, name, Macro(parameters, body, bool(parameters) and not starred, robust))
    if is_made and robust and isinstance(old, Macro) and old.protected and old is not tex.supplied.get(name):
        # LaTeX keeps the body of such a command under a second name, which a copy by `\let` goes on calling.
        tex.charge(len(tex.values) // 10, token)
        for copy in [key for key, meaning in tex.values.items() if meaning is old]:
            tex.state.assign("doubt " + copy, unknown(f"what is left of `{copy}`", token.span))


@COMMANDS("newcommandx renewcommandx providecommandx")
def _newcommandx(tex: Engine, token: TexToken) -> None:
    tex.accept("*")
    name, count = tex.name(), t.text_of(tex.option() or []).strip()
    parameters = [_MANDATORY] * (int(count) if re.fullmatch("[0-9]", count) else 0)
    comma = Macro((Parameter("u", closer=((",", t.OTHER),)),), ())
    with tex.reading([*(tex.option() or []), TexToken(",", t.OTHER)]):
        while key := tex.next_visible():
            if key.text in "123456789"[: len(parameters)] and key.category == t.OTHER:
                tex.accept("=")
                default = tex.arguments_of(comma, token)[0][0]
                parameters[int(key.text) - 1] = Parameter("o", "[", _BRACKET, body_of(default, 0))
    _define(tex, token, name, Macro(tuple(parameters), body_of(tex.argument(), len(parameters)), True, True))


@COMMANDS("newenvironment renewenvironment provideenvironment")
def _newenvironment(tex: Engine, token: TexToken) -> None:
    tex.accept("*")
    name, parameters = tex.word(), _counted(tex)
    start, end = body_of(tex.argument(), len(parameters)), body_of(tex.argument(), 0)
    _define_environment(tex, token, name, Macro(parameters, start), Macro((), end))


def _define_environment(
    tex: Engine, token: TexToken, name: str, start: Macro, end: Macro, doubt: str = ""
) -> None:
    old_start, old_end = tex.values.get("\\" + name), tex.values.get(r"\end" + name)
    if _define(tex, token, "\\" + name, start, doubt) and tex.values.get("\\" + name) is not old_start:
        tex.define(r"\end" + name, end)
        if tex.values[r"\end" + name] is old_end:  # one half rests on LaTeX's internals, so both are ours
            tex.state.assign("\\" + name, old_start)


@COMMANDS("NewEnviron RenewEnviron")
def _newenviron(tex: Engine, token: TexToken) -> None:
    name, parameters = tex.word(), _counted(tex)
    code, final = tex.argument(), tex.option() or []
    span, count = token.span, len(parameters) + 1
    body = [TexToken("#", t.PARAMETER), *t.characters(str(count), span)]
    start = [
        t.command(r"\derive@store", span),
        t.command(r"\BODY", span),
        *t.braced(body, span),
        *code,
        *final,
    ]
    macro = Macro((*parameters, Parameter("b")), body_of(start, count))
    _define_environment(tex, token, name, macro, Macro((), ()))


def _signature(tex: Engine, token: TexToken) -> tuple[tuple[Parameter, ...], str]:
    """The arguments that xparse's letters describe, and the doubt if one is not understood."""
    parameters: list[Parameter] = []
    doubt = ""

    def default(present: bool) -> tuple[TexToken, ...] | None:
        return body_of(tex.argument(), 0) if present else None

    with tex.reading(tex.argument()):
        while letter := tex.next_visible():
            kind, has_default = letter.text.lower(), letter.text.isupper()
            if kind in ("m", "b"):
                parameters.append(Parameter(kind))
            elif kind in ("s", "t"):
                parameters.append(Parameter("t", "*" if kind == "s" else t.text_of(tex.argument())))
            elif kind == "o":
                parameters.append(Parameter("d", "[", _BRACKET, default(has_default)))
            elif kind == "g":
                parameters.append(Parameter("d", "{", (("}", t.CLOSE),), default(has_default)))
            elif kind in ("d", "r"):
                opener, closer = t.text_of(tex.argument()), tuple(part[:2] for part in tex.argument())
                parameters.append(Parameter("d", opener, closer or _BRACKET, default(has_default)))
            elif kind == "u":
                parameters.append(
                    Parameter("u", closer=tuple(part[:2] for part in tex.argument()) or _BRACKET)
                )
            elif kind == "e":
                marks = [mark.text for mark in tex.argument() if mark.category != t.SPACE]
                with tex.reading(tex.argument() if has_default else []):
                    parameters += [Parameter("e", mark, default=default(bool(tex.peek()))) for mark in marks]
            elif kind not in ("+", "!"):
                doubt = unknown(f"the argument `{letter.text}`", token.span)
                default(kind in (">", "="))
    return tuple(parameters), doubt


@COMMANDS(
    """NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand
    NewExpandableDocumentCommand RenewExpandableDocumentCommand DeclareExpandableDocumentCommand"""
)
def _document_command(tex: Engine, token: TexToken) -> None:
    name, (parameters, doubt) = tex.name(), _signature(tex, token)
    body = body_of(tex.argument(), len(parameters))
    _define(tex, token, name, Macro(parameters, body, True, "Expandable" not in token.text), doubt)


@COMMANDS(
    "NewDocumentEnvironment RenewDocumentEnvironment ProvideDocumentEnvironment DeclareDocumentEnvironment"
)
def _document_environment(tex: Engine, token: TexToken) -> None:
    """The end may use the arguments too, so the start stores it."""
    name, (parameters, doubt) = tex.word(), _signature(tex, token)
    start, end, span = tex.argument(), tex.argument(), token.span
    start = [t.command(r"\derive@store", span), t.command(r"\derive@end", span), *t.braced(end, span), *start]
    ending = Macro((), (TexToken(r"\derive@end", t.COMMAND),))
    _define_environment(tex, token, name, Macro(parameters, body_of(start, len(parameters))), ending, doubt)


@COMMANDS("derive@store")
def _store(tex: Engine, token: TexToken) -> None:
    """As `\\def`, but a `#` stays as it is."""
    tex.define(tex.name(), Macro((), tuple(tex.argument())))


@COMMANDS("LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy")
def _copy(tex: Engine, token: TexToken) -> None:
    name = tex.name()
    copy_meaning(tex, name, t.command(tex.name(), token.span))
    if isinstance(macro := tex.values.get(name), Macro):
        tex.state.assign(name, replace(macro))  # unlike `\let`, this copies the body too


@COMMANDS("derive@symbol")
def _symbol(tex: Engine, token: TexToken) -> None:
    """A new symbol or alphabet is printed under its own name."""
    name = t.text_of(tex.argument()).strip()
    if name.startswith("\\"):
        tex.define(name, Standard(name))


@COMMANDS("newunicodechar DeclareUnicodeCharacter")
def _unicode_character(tex: Engine, token: TexToken) -> None:
    character = t.text_of(tex.argument()).strip()
    body = body_of(tex.argument(), 0)
    if token.text == r"\DeclareUnicodeCharacter" and re.fullmatch("(?i)[0-9a-f]{2,5}", character):
        character = chr(int(character, 16))
    if len(character) == 1 and not character.isascii():
        tex.state.set_category(character, t.ACTIVE)
        tex.define(character, Macro((), body))


@COMMANDS("appto gappto g@addto@macro preto gpreto")
def _extend(tex: Engine, token: TexToken) -> None:
    name, added = tex.name(), body_of(tex.argument(), 0)
    old = tex.values.get(name) or Macro((), ())
    if isinstance(old, Macro) and (tex.values.get(name) or not tex.is_defined(name)):
        tex.charge(len(old.body), token)
        body = (*added, *old.body) if "pre" in token.text else (*old.body, *added)
        doubt = tex.values.get("doubt " + name) or ""
        tex.define(name, Macro(old.parameters, body, old.long), doubt, token.text.startswith(r"\g"))
