"""A document's formulas as MathML, as their author wrote them. Only known tags and attributes get through."""

from __future__ import annotations

import html
import re
from contextlib import suppress
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from derive.language.latex.tokens import Tokens
from derive.papers.text.symbols import spelling

MAX_TOKENS = 3_000

_TAGS = frozenset(
    """mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover munderover mtable mtr mtd
    mstyle mpadded mphantom""".split()
)
_ATTRIBUTES = frozenset(
    "displaystyle mathvariant stretchy fence form accent linethickness width minsize maxsize".split()
)
_RELATIONS = frozenset("⩽⩾≲≳≼≽≜")  # the converter takes them for letters
_ROWS = "align|eqnarray|aligned|split|gather|gathered|multline|multlined|alignedat"
_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
# What the converter lacks, in terms that it has.
_RESPELLINGS = (
    (r"(\\[A-Za-z]+) (?=[{*])", r"\1"),
    (r"\\\[(?!\d)|\\\]|\\(begin|end)\{equation\}|\\(nonumber|notag|qedhere|limits|allowdisplaybreaks)\b", ""),
    (r"(\(?\\eqref\{[^{}]*\}\)?)+", "(ref.)"),
    (r"(?<!\\)~", " "),
    (r"\\(raisebox|[hv]space\*?)\{[^{}]*\}|\\(scriptsize|footnotesize|small|tiny)\b", ""),
    (r"\\arg\b", r"\\operatorname{arg}"),
    (rf"\\(?:tag|intertext)\*?{_GROUP}", r"\\quad\\text{(\1)}"),
    (rf"\\begin\{{(?:{_ROWS})\}}(\[.\])?", r"\\begin{array}{rllll}"),
    (rf"\\end\{{(?:{_ROWS})\}}", r"\\end{array}"),
    (r"\\(mathbbm|mathds)\b", r"\\mathbb"),
    (r"\\bm\b", r"\\boldsymbol"),
    (r"\\coloneqq?\b", ":="),
    (r"\\(min|max|sup|inf|lim)(?= ?_)", r"\\\1\\limits"),
    (r"\\(mathopen|mathclose|mathop|mathrel|mathbin)\b", ""),
)
_PROSE = rf"\\(?:text(?:rm|normal|it|up)?|mbox|hbox){_GROUP}"


def typeset(tokens: Tokens, is_display: bool) -> Markup:
    source = latex = spelling(tokens)
    for pattern, replacement in _RESPELLINGS if len(tokens) <= MAX_TOKENS else ():
        latex = re.sub(pattern, replacement, latex)
    latex = re.sub(_PROSE, _formulas_outside, latex)
    if len(tokens) <= MAX_TOKENS and not re.search(r"\\(newcommand|def|newenvironment|DeclareMath)", latex):
        with suppress(Exception):  # the converter raises errors of many kinds on what it does not know
            inner = "".join(
                map(_written, convert_to_element(latex, display="block" if is_display else "inline"))
            )
            return Markup(f'<math display="{"block" if is_display else "inline"}">{inner}</math>')
    return Markup("<code>{}</code>").format(source)


def _formulas_outside(prose: re.Match[str]) -> str:
    pieces = re.sub(r"\\(rm|it|bf)\b ?", "", prose[1]).split("$")
    return "".join(f"{{{each}}}" if n % 2 else f"\\text{{{each}}}" for n, each in enumerate(pieces) if each)


def _written(element: Element) -> str:
    tag = element.tag if element.tag in _TAGS else "mrow"
    attributes = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    text = html.unescape(element.text or "")
    if tag == "mi" and text in _RELATIONS:
        tag = "mo"
    elif tag == "mi" and len(text) == 1 and "Γ" <= text <= "Ω":
        attributes["mathvariant"] = "normal"
    elif tag == "mo" and text in ("‖", "|"):
        attributes = {"stretchy": "false", "lspace": "0", "rspace": "0"} | attributes
    if tag == "mtd":
        attributes = {
            "displaystyle": "true",
            "class": "right" if element.get("columnalign") == "right" else "left",
        }
    shown = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f"<{tag}{shown}>{escape(text)}{''.join(map(_written, element))}</{tag}>"
