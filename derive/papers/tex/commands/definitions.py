"""TeX's own definitions and assignments."""

from __future__ import annotations

from collections.abc import Sequence

from derive.papers.tex import quantities
from derive.papers.tex import tokens as t
from derive.papers.tex.arguments import Mismatch
from derive.papers.tex.branching import unknown
from derive.papers.tex.engine import Engine
from derive.papers.tex.meanings import Group, Macro, Meaning, Parameter, Primitives, Register, Standard
from derive.papers.tex.tokens import TexToken

COMMANDS = Primitives()


def body_of(tokens: Sequence[TexToken], count: int) -> tuple[TexToken, ...]:
    """`#1` becomes a place for an argument, and `##` one `#`. A body has no places of its own."""
    body: list[TexToken] = []
    after_sign = False
    for text, category, _ in tokens:
        if after_sign and text in "123456789"[:count] and len(text) == 1:
            body[-1] = TexToken(str(int(text) - 1), t.ARGUMENT)
        elif not (after_sign and category == t.PARAMETER):
            body.append(TexToken(text, category))
        after_sign = category == t.PARAMETER and not after_sign
    return tuple(body)


def _defined_name(tex: Engine) -> str:
    token = tex.next_visible()
    if token is None or token.category != t.COMMAND:
        tex.push([token] if token else [])
        raise Mismatch("the name of a command is missing")
    return token.text


@COMMANDS("global long protected outer")
def _prefix(tex: Engine, token: TexToken) -> None:
    tex.prefixes.add(token.text)
    while (following := quantities.visible(tex)) and tex.is_relax(following.text):
        pass
    if following:
        tex.execute(following)
    tex.prefixes.clear()


@COMMANDS("def gdef edef xdef")
def _def(tex: Engine, token: TexToken) -> None:
    name, mark = _defined_name(tex), len(tex.doubts)
    pattern: list[TexToken] = []
    while (following := tex.take()) and following.category not in (t.OPEN, t.CLOSE):
        pattern.append(following)
    if not following or following.category == t.CLOSE:
        tex.push([*pattern, following] if following else pattern)
        raise Mismatch(f"the definition of `{name}` has no body", token.span)
    tex.push([following])
    body = tex.argument()
    if token.text in (r"\edef", r"\xdef"):
        body = tex.fully_expanded(body)
    if pattern and pattern[-1].category == t.PARAMETER:  # `#{` reads up to a brace, and leaves it
        pattern[-1] = following
        body.append(following)
    parameters = _parameters(pattern)
    count = sum(parameter.kind != "=" for parameter in parameters)
    macro = Macro(parameters, body_of(body, count), r"\long" in tex.prefixes, r"\protected" in tex.prefixes)
    tex.define(name, macro, tex.doubt_since(mark), token.text in (r"\gdef", r"\xdef"))


def _parameters(pattern: list[TexToken]) -> tuple[Parameter, ...]:
    delimiters: list[list[tuple[str, int]]] = [[]]
    tokens = iter(pattern)
    for token in tokens:
        if token.category == t.PARAMETER:
            next(tokens, None)
            delimiters.append([])
        else:
            delimiters[-1].append((token.text, token.category))
    start = [Parameter("=", closer=tuple(delimiters[0]))] if delimiters[0] else []
    return (*start, *(Parameter("u" if end else "m", closer=tuple(end)) for end in delimiters[1:]))


def copy_meaning(tex: Engine, name: str, source: TexToken) -> None:
    mark = len(tex.doubts)
    meaning: Meaning | None = tex.meaning(source)
    if isinstance(meaning, TexToken):
        meaning = TexToken(meaning.text, meaning.category)
    elif meaning is None:
        meaning = Standard(source.text)
    tex.define(name, meaning, tex.doubt_since(mark))
    del tex.doubts[mark:]


@COMMANDS("let")
def _let(tex: Engine, token: TexToken) -> None:
    name, source = _defined_name(tex), tex.next_visible()
    if t.is_character(source, "=") and (source := tex.take()) and source.category == t.SPACE:
        source = tex.take()
    if source:
        copy_meaning(tex, name, source)


@COMMANDS("futurelet")
def _futurelet(tex: Engine, token: TexToken) -> None:
    name, first = _defined_name(tex), tex.take()
    copy_meaning(tex, name, tex.peek() or t.command(r"\relax", token.span))
    tex.push([first] if first else [])


@COMMANDS("chardef mathchardef")
def _chardef(tex: Engine, token: TexToken) -> None:
    name = _defined_name(tex)
    quantities.accept(tex, "=")
    tex.define(name, quantities.integer(tex))


@COMMANDS("catcode mathcode")
def _code(tex: Engine, token: TexToken) -> None:
    character = quantities.character(tex)
    quantities.accept(tex, "=")
    mark, everywhere = len(tex.doubts), r"\global" in tex.prefixes
    code = quantities.integer(tex)
    if token.text == r"\mathcode":
        tex.state.assign("active in maths " + character, code == 0x8000, everywhere)
    elif 0 <= code <= t.INVALID and not tex.doubt_since(mark):
        tex.charge(100, token)
        tex.state.set_category(character, code, everywhere)


@COMMANDS("newcount newdimen newskip newmuskip newlength newtoks")
def _new_register(tex: Engine, token: TexToken) -> None:
    name = tex.name()
    kind = {r"\newcount": "count", r"\newtoks": "tokens"}.get(token.text, "length")
    tex.define(name, Register("register " + name, kind), everywhere=True)


@COMMANDS("count toks dimen skip")
def _numbered_register(tex: Engine, token: TexToken) -> None:
    if target := quantities.register(tex, token):
        quantities.assign_register(tex, target)


@COMMANDS("advance multiply divide")
def _arithmetic(tex: Engine, token: TexToken) -> None:
    mark, name = len(tex.doubts), quantities.visible(tex)
    target = quantities.register(tex, name) if name else None
    quantities.accept(tex, "by")
    if target and target.kind == "count":
        old = quantities.count(tex, target)
        by = quantities.integer(tex)
        new = {r"\advance": old + by, r"\multiply": old * by}.get(token.text, int(old / by) if by else old)
        quantities.store(tex, target.key, new if abs(new) <= quantities.LARGEST else old, mark)


@COMMANDS("derive@own")
def _if_own_counter(tex: Engine, token: TexToken) -> None:
    """Carries out its second argument if the document made the counter."""
    is_own, code = isinstance(tex.values.get(r"\c@" + tex.word()), Register), tex.argument()
    tex.push(code if is_own else [])


@COMMANDS("derive@distrust")
def _distrust(tex: Engine, token: TexToken) -> None:
    """The command or register that follows is changed in a way that we do not follow."""
    name = tex.name()
    meaning = tex.values.get(name)
    key = meaning.key if isinstance(meaning, Register) else name
    tex.state.assign(
        "doubt " + key, unknown(f"the value given to `{name}`", token.span), r"\global" in tex.prefixes
    )


@COMMANDS("derive@suspect")
def _suspect(tex: Engine, token: TexToken) -> None:
    """The code that follows may be carried out here."""
    tex.distrust(tex.argument(), unknown("what the keys set", token.span), token.span)


@COMMANDS("globaldefs")
def _globaldefs(tex: Engine, token: TexToken) -> None:
    quantities.accept(tex, "=")
    if quantities.integer(tex) and not tex.input.is_package:
        tex.state.assign(
            "in a box", unknown("the reach of definitions after `\\globaldefs`", token.span), True
        )


@COMMANDS("begingroup")
def _begingroup(tex: Engine, token: TexToken) -> None:
    tex.state.begin(Group(r"\begingroup", span=token.span))


@COMMANDS("endgroup")
def _endgroup(tex: Engine, token: TexToken) -> None:
    groups = tex.state.groups
    if groups and groups[-1].kind in (r"\begingroup", r"\begin") and groups[-1].name != "document":
        tex.end_group(token.span)


@COMMANDS("aftergroup")
def _aftergroup(tex: Engine, token: TexToken) -> None:
    if (following := tex.take()) and tex.state.groups:
        tex.state.groups[-1].after.append(following)


@COMMANDS("relax protect ignorespaces unskip leavevmode noindent immediate numexpr endcsname maketitle")
def _nothing(tex: Engine, token: TexToken) -> None:
    pass


@COMMANDS("write openout openin read")
def _stream(tex: Engine, token: TexToken) -> None:
    """No file is opened and no program is run."""
    quantities.integer(tex)
    if token.text == r"\write":
        tex.argument()
    elif token.text == r"\read" and quantities.accept(tex, "to"):
        _distrust(tex, token)


@COMMANDS("setbox")
def _setbox(tex: Engine, token: TexToken) -> None:
    """Whether a box is printed is not followed."""
    mark = len(tex.doubts)
    quantities.integer(tex)
    del tex.doubts[mark:]
    quantities.accept(tex, "=")
    box = quantities.visible(tex)
    if box and box.text in (r"\vbox", r"\vtop", r"\hbox") and (opener := quantities.visible(tex)):
        tex.execute(opener)
        if opener.category == t.OPEN or opener.text == r"\bgroup":
            tex.state.assign("in a box", unknown("the use of the box", token.span))
    if tex.page.formula:
        tex.doubts.append(unknown("the use of the box", token.span))
