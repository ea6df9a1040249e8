"""A formula of the plain notation as MathML, with the symbols that its names were made from."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from markupsafe import Markup

from derive.language.formulas import Call, Formula, Index, Name, Node
from derive.language.plain.formula_parser import parse_formula
from derive.language.printing import mathml
from derive.language.printing.boxes import Accent, Box, Digits, Glyph, Letter, attach, row
from derive.language.printing.names import LETTERS, PRIME, STAR, Scope, spelled
from derive.language.walk import descendants, rewritten

_FONTS = "cal|bold|blackboard"
_MARKS = "hat|bar|tilde|star|prime"
_NAME = re.compile(
    rf"(grad_)?(?:var(?=[a-z]{{2}}))?({'|'.join(LETTERS)}|[A-Za-z])({_FONTS})?((?:{_MARKS})*)(?:_([^\W_]+))?_*"
)


def formula_markup(text: str) -> Markup:
    """As code, if it is no formula."""
    with suppress(Exception):  # the text may parse, and still be nothing that has a look
        formula: Formula = rewritten(parse_formula(text), _with_a_nabla)
        looks = _looks(formula)
        # Any letter may be a function, so a product with a bracket keeps its sign.
        return Markup(mathml(formula, Scope(looks, functions=frozenset(looks))))
    return Markup("<code>{}</code>").format(text)


def _with_a_nabla(node: Node) -> Node:
    match node:
        case Call(Name("gradient"), (Name(function), point)):
            return Call(Name("grad_" + function), (point,))
    return node


def _looks(formula: Formula) -> dict[str, Box]:
    """Two names look alike only if an index or an argument tells them apart."""
    nodes = list(descendants(formula))
    uses = {node.name: "" for node in nodes if isinstance(node, Name)}
    for node in nodes:
        head = node.base if isinstance(node, Index) else node.function if isinstance(node, Call) else None
        if isinstance(head, Name):
            uses[head.name] = type(node).__name__
    looks = {name: _look(name) or spelled(name) for name in uses}
    counts = Counter((look, uses[name]) for name, look in looks.items())
    return {name: look for name, look in looks.items() if _look(name) and counts[look, uses[name]] == 1}


def _look(name: str) -> Box | None:
    found = _NAME.fullmatch(name)
    if not found or name in ("pi", "e", "P"):
        return None
    nabla, stem, font, marks, label = found.groups()
    look = spelled(stem)
    if font and isinstance(look, Letter):
        if not stem.isupper() and not (font == "bold" and len(stem) == 1):
            return None
        look = replace(look, font=font)  # type: ignore[arg-type]
    for mark in re.findall(_MARKS, marks):
        above = {"star": STAR, "prime": PRIME}.get(mark)
        look = attach(look, above=above) if above else Accent(mark, look)
    if label:
        look = attach(look, below=Digits(label) if label.isdigit() else spelled(label))
    return row(Glyph("\N{NABLA}"), look) if nabla else look
