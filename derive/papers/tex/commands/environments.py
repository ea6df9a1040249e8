"""`\\begin` and `\\end`, displays, and the commands that mark a document's structure."""

from __future__ import annotations

from collections.abc import Iterable

from derive.papers.tex import quantities, standard
from derive.papers.tex import tokens as t
from derive.papers.tex.branching import unknown
from derive.papers.tex.engine import Engine
from derive.papers.tex.meanings import Group, Macro, Primitives
from derive.papers.tex.tokens import TexToken
from derive.source import InputError

COMMANDS = Primitives()

HEADINGS = "part chapter section subsection subsubsection paragraph subparagraph"
_REFERENCES = "ref eqref cref Cref autoref vref nameref labelcref"


def _hook(tex: Engine, name: str, token: TexToken) -> list[TexToken]:
    return [t.command(f"\\hook {name}", token.span)] if tex.values.get(f"\\hook {name}") else []


@COMMANDS("begin")
def _begin(tex: Engine, token: TexToken) -> None:
    name = tex.word()
    if name == "document":
        tex.push([t.command(r"\derive@document", token.span)])
    else:
        start = [
            t.command(r"\derive@begin", token.span),
            *t.braced(t.characters(name, token.span), token.span),
        ]
        tex.push([*_hook(tex, f"env/{name}/before", token), *start])


@COMMANDS("derive@begin")
def _begin_group(tex: Engine, token: TexToken) -> None:
    name, span = tex.word(), token.span
    tex.page.mark("begin", name, span, tex.values.get("title of " + name) or "")
    tex.state.begin(Group(r"\begin", name, span))
    tex.state.assign(r"\@currenvir", Macro((), tuple(TexToken(letter, t.LETTER) for letter in name), False))
    if name in standard.PICTURES:
        tex.state.assign("in a picture", True)
    if name == "lrbox":
        tex.state.assign("in a box", unknown("the use of the box", span))
    if name.rstrip("*") in standard.TABLES and not tex.page.formula:
        tex.state.begin(Group("cell", span=span))
    if tex.values.get("\\" + name):
        tex.push([t.command("\\" + name, span)])
    elif tex.page.formula:
        tex.print_all(r"\begin", name, span)
    if (doubt := tex.values.get("doubt \\" + name)) and not tex.page.formula:
        tex.state.assign("in a box", doubt)
    tex.push(_hook(tex, f"env/{name}/begin", token))


@COMMANDS("end")
def _end(tex: Engine, token: TexToken) -> None:
    last = tex.argument()
    name = t.text_of(tex.fully_expanded(last)).strip()
    span = t.reaching(token.span, last[-1].span) if last else token.span
    if name == "document":
        tex.push([t.command(r"\derive@enddocument", span)])
        return
    ending = [t.command(r"\end" + name, span)] if tex.values.get(r"\end" + name) else []
    if not tex.values.get("\\" + name) and tex.page.formula and _is_inside_formula(tex, name):
        tex.print_all(r"\end", name, span)
    closing = [t.command(r"\derive@endgroup", span), *t.braced(t.characters(name, span), span)]
    tex.push(
        [*_hook(tex, f"env/{name}/end", token), *ending, *closing, *_hook(tex, f"env/{name}/after", token)]
    )


def _is_inside_formula(tex: Engine, name: str) -> bool:
    depth = tex.page.formula.depth if tex.page.formula else 0
    return any(group.name == name for group in tex.state.groups[depth:])


@COMMANDS("derive@endgroup")
def _end_group(tex: Engine, token: TexToken) -> None:
    name = tex.word()
    if tex.end_groups_to((r"\begin",), token.span, name):
        tex.end_group(token.span)
    tex.page.mark("end", name, token.span)


def _starred(names: Iterable[str]) -> str:
    return " ".join(f"{name} {name}*" for name in names)


@COMMANDS(_starred(standard.DISPLAYS))
def _open_display(tex: Engine, token: TexToken) -> None:
    environment, _, signature = standard.DISPLAYS[token.text[1:].rstrip("*")].partition(" ")
    for kind in signature:
        _ = tex.option() if kind == "o" else tex.argument()
    if tex.page.formula:
        tex.state.begin(Group("display", span=token.span))
        tex.state.assign("in maths", True)
    else:
        tex.open_formula("display", "display", token.span)
    tex.state.assign("display", environment)
    tex.print_all(r"\begin", environment, token.span)
    if environment != "equation":
        tex.state.begin(Group("cell", span=token.span))


@COMMANDS(_starred("end" + name for name in standard.DISPLAYS))
def _close_display(tex: Engine, token: TexToken) -> None:
    if not (formula := tex.page.formula):
        return
    if not tex.end_groups_to(("display",), token.span):
        tex.shift(False, token)
        return
    tex.print_all(r"\end", tex.values.get("display") or "equation", token.span)
    if len(tex.state.groups) > formula.depth + 1:
        tex.end_group(token.span)
    else:
        tex.close_formula(token.span)


@COMMANDS("empheq")
def _empheq(tex: Engine, token: TexToken) -> None:
    options, name = t.text_of(tex.option() or []), tex.word().partition("=")[0]
    environment = standard.DISPLAYS.get(name.rstrip("*"), "align").split()[0]
    _open_display(tex, t.command("\\" + environment, token.span))
    if "=" in options and any(side in options for side in ("left", "right")):
        tex.page.fault(InputError("cannot read what `empheq` sets beside this display", token.span))


COMMANDS("endempheq")(_close_display)


@COMMANDS(_starred(standard.INNER_ENVIRONMENTS))
def _open_inner(tex: Engine, token: TexToken) -> None:
    if not tex.page.formula:
        tex.open_formula("display", "display", token.span)
        tex.state.assign("bare", len(tex.state.groups))
    tex.print_all(r"\begin", token.text[1:], token.span)


@COMMANDS(_starred("end" + name for name in standard.INNER_ENVIRONMENTS))
def _close_inner(tex: Engine, token: TexToken) -> None:
    tex.print_all(r"\end", token.text[4:], token.span)
    if tex.values.get("bare") == len(tex.state.groups):
        tex.close_formula(token.span)


COMMANDS("[")(lambda tex, token: tex.shift(True, token, display=True))
COMMANDS("( math")(lambda tex, token: tex.shift(True, token))
COMMANDS("] ) endmath")(lambda tex, token: tex.shift(False, token))
COMMANDS("derive@close")(lambda tex, token: tex.close_formula(token.span))
COMMANDS("par")(lambda tex, token: tex.end_paragraph(token.span))


@COMMANDS("\\")
def _new_row(tex: Engine, token: TexToken) -> None:
    tex.next_cell()
    tex.print(token)


@COMMANDS("left right")
def _fence(tex: Engine, token: TexToken) -> None:
    """The pair is a group, on whose end `\\aftergroup` may rely."""
    tex.print(token)
    if token.text == r"\left":
        tex.state.begin(Group(r"\left", span=token.span))
    elif tex.state.groups and tex.state.groups[-1].kind == r"\left":
        if delimiter := quantities.visible(tex):
            tex.execute(delimiter)
        if tex.state.groups and tex.state.groups[-1].kind == r"\left":
            tex.end_group(token.span)


@COMMANDS(HEADINGS)
def _heading(tex: Engine, token: TexToken) -> None:
    tex.accept("*")
    tex.option()
    title, span = tex.argument(), token.span
    words = t.text_of(part for part in title if part.category in (t.LETTER, t.OTHER, t.SPACE))
    tex.page.mark("heading", token.text[1:], span, words)
    tex.charge(1 + len(title), token)
    tex.push([*t.braced(title, span), t.command(r"\par", span)])


@COMMANDS("item")
def _item(tex: Engine, token: TexToken) -> None:
    tex.page.mark("item", "", token.span)


@COMMANDS("label")
def _label(tex: Engine, token: TexToken) -> None:
    tex.option()
    mark, name = len(tex.doubts), tex.word()
    del tex.doubts[mark:]
    if formula := tex.page.formula:
        formula.labels.append((name, len(formula.tokens)))
    tex.page.mark("label", name, token.span)


@COMMANDS(_REFERENCES)
def _reference(tex: Engine, token: TexToken) -> None:
    tex.accept("*")
    for name in tex.word().split(","):
        if tex.page.formula:
            tex.print_all(r"\eqref", name.strip(), token.span)
        tex.page.mark("reference", name.strip(), token.span)


@COMMANDS("derive@theorem")
def _new_theorem(tex: Engine, token: TexToken) -> None:
    name = tex.word()
    title = t.text_of(part for part in tex.fully_expanded(tex.argument()) if part.category == t.LETTER)
    tex.state.assign("title of " + name, title, everywhere=True)
    if not tex.is_authors("\\" + name):
        tex.define("\\" + name, Macro((), ()), everywhere=True)
        tex.define(r"\end" + name, Macro((), ()), everywhere=True)


@COMMANDS("derive@mark")
def _mark(tex: Engine, token: TexToken) -> None:
    kind, name = tex.word(), tex.word()
    tex.page.mark(kind, name, token.span, tex.values.get("title of " + name) or "")
