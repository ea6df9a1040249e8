"""The primitives that steer expansion, and those that turn values into tokens."""

from __future__ import annotations

from derive.papers.tex import quantities
from derive.papers.tex import tokens as t
from derive.papers.tex.arguments import Mismatch
from derive.papers.tex.branching import unknown
from derive.papers.tex.engine import Engine
from derive.papers.tex.meanings import Macro, Primitive, Primitives
from derive.papers.tex.tokens import TexToken

COMMANDS = Primitives()

_ROMAN = dict(m=1000, cm=900, d=500, cd=400, c=100, xc=90, l=50, xl=40, x=10, ix=9, v=5, iv=4, i=1)
_SELECTORS = (r"\@firstoftwo", r"\@secondoftwo", r"\@gobble", r"\@firstofone")


@COMMANDS("expandafter", "expandable")
def _expandafter(tex: Engine, token: TexToken) -> list[TexToken]:
    first, second = tex.take(), tex.take()
    doubt = tex.branches[-1].doubt if tex.branches and second and second.text in (r"\else", r"\fi") else ""
    if second and not (second.category == t.COMMAND and tex.expand(second)):
        tex.push([second])
    if doubt and first and first.text in _SELECTORS:  # the choice is made after the conditional has ended
        one, two = tex.argument(), tex.argument() if "two" in first.text else []
        chosen, other = (one, two) if "first" in first.text else (two, one)
        tex.carry_out(chosen, other, doubt, token)
        return []
    return [first] if first else []


@COMMANDS("noexpand", "expandable")
def _noexpand(tex: Engine, token: TexToken) -> list[TexToken]:
    following = tex.take()
    if following and following.category == t.COMMAND:
        following = following._replace(category=t.UNEXPANDED)
    return [following] if following else []


def name_up_to_endcsname(tex: Engine, token: TexToken) -> str:
    taken = []
    while (part := tex.expanded()) and part.category != t.COMMAND:
        taken.append(part)
    if not part or tex.values.get(part.text) is not tex.supplied.get(
        r"\endcsname", tex.values[r"\endcsname"]
    ):
        tex.push([part] if part else [])
        tex.doubts.append(unknown("the name that `\\csname` makes", token.span))
    return "\\" + t.text_of(taken)


@COMMANDS("csname", "expandable")
def _csname(tex: Engine, token: TexToken) -> list[TexToken]:
    mark = len(tex.doubts)
    name = name_up_to_endcsname(tex, token)
    if tex.values.get(name) is None and not tex.is_defined(name):
        tex.state.assign(name, tex.values[r"\relax"])
        tex.state.assign("never defined " + name, True)
        if doubt := tex.doubt_since(mark):
            tex.state.assign("doubt " + name, doubt)
    return [t.command(name, token.span)]


def _general_text(tex: Engine) -> list[TexToken]:
    opener = quantities.visible(tex)
    tex.push([opener] if opener else [])
    if not opener or opener.category != t.OPEN:
        raise Mismatch("a `{` is missing")
    return tex.argument()


@COMMANDS("unexpanded", "final")
def _unexpanded(tex: Engine, token: TexToken) -> list[TexToken]:
    return _general_text(tex)


@COMMANDS("expanded", "expandable")
def _expanded(tex: Engine, token: TexToken) -> list[TexToken]:
    return tex.fully_expanded(_general_text(tex))


def _written(tokens: tuple[TexToken, ...] | list[TexToken]) -> str:
    return "".join(
        part.text + " " * (part.category == t.COMMAND and part.text[1:].isalpha()) for part in tokens
    )


@COMMANDS("detokenize", "expandable")
def _detokenize(tex: Engine, token: TexToken) -> list[TexToken]:
    return t.characters(_written(_general_text(tex)), token.span)


@COMMANDS("scantokens", "expandable")
def _scantokens(tex: Engine, token: TexToken) -> list[TexToken]:
    return [part._replace(span=token.span) for part in tex.lexed(_written(_general_text(tex)), token.span)]


@COMMANDS("string", "expandable")
def _string(tex: Engine, token: TexToken) -> list[TexToken]:
    following = tex.take()
    return t.characters(following.text if following else "", token.span)


@COMMANDS("jobname", "expandable")
def _jobname(tex: Engine, token: TexToken) -> list[TexToken]:
    return t.characters(tex.files[0].stem, token.span)


@COMMANDS("char")
def _char(tex: Engine, token: TexToken) -> None:
    if tex.page.formula:
        tex.print(token)
    else:
        quantities.integer(tex)


@COMMANDS("meaning", "expandable")
def _meaning(tex: Engine, token: TexToken) -> list[TexToken]:
    following = tex.take()
    meaning = tex.meaning(following) if following else None
    if not isinstance(meaning, Macro) or meaning.parameters:
        tex.doubts.append(unknown("what `\\meaning` gives", token.span))
    return t.characters("macro:->" + _written(meaning.body) if isinstance(meaning, Macro) else "", token.span)


@COMMANDS("number", "expandable")
def _number(tex: Engine, token: TexToken) -> list[TexToken]:
    return t.characters(str(quantities.integer(tex)), token.span)


@COMMANDS("romannumeral", "expandable")
def _romannumeral(tex: Engine, token: TexToken) -> list[TexToken]:
    value, numeral = max(quantities.integer(tex), 0), ""
    tex.charge(value // 1000, token)
    for letters, worth in _ROMAN.items():
        times, value = divmod(value, worth)
        numeral += letters * times
    return t.characters(numeral, token.span)


@COMMANDS("the", "final")
def _the(tex: Engine, token: TexToken) -> list[TexToken]:
    if not (following := quantities.visible(tex)):
        return []
    source = quantities.register(tex, following)
    if source and source.kind == "tokens":
        return [part._replace(span=token.span) for part in tex.values.get(source.key) or ()]
    if source and source.kind == "count":
        return t.characters(str(quantities.count(tex, source)), token.span)
    meaning = tex.values.get(following.text)
    if source or not isinstance(meaning, Primitive | int):
        tex.doubts.append(unknown(f"the value of `{following.text}`", token.span))
        return t.characters("0", token.span)
    tex.push([following])
    return t.characters(str(quantities.integer(tex)), token.span)


@COMMANDS("uppercase lowercase")
def _change_case(tex: Engine, token: TexToken) -> None:
    change = str.upper if token.text == r"\uppercase" else str.lower
    tokens = _general_text(tex)
    tex.charge(1 + len(tokens), token)
    tex.push(
        [part._replace(text=change(part.text)) if part.category == t.LETTER else part for part in tokens]
    )


@COMMANDS("@ifnextchar kernel@ifnextchar new@ifnextchar")
def _ifnextchar(tex: Engine, token: TexToken) -> None:
    wanted, yes, no = t.text_of(tex.argument()), tex.argument(), tex.argument()
    if following := tex.next_visible():
        tex.push([following])
    found = following is not None and following.text == {r"\bgroup": "{"}.get(wanted, wanted)
    tex.carry_out(yes if found else no, [], "", token)
