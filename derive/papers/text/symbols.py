"""What can be seen of a formula without reading it: its letters, and what it is about."""

from __future__ import annotations

import re

from derive.language.latex.tokens import Tokens
from derive.papers.tex.page import once_for_each_formula

_GREEK = re.compile(
    r"\\(?:var)?(alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau"
    r"|upsilon|phi|chi|psi|omega|ell)",
    re.IGNORECASE,
)
_NOT_SYMBOLS = re.compile(r"\\(begin|end|eqref|tag|label|operatorname|mathbb|color|text\w*|mbox|intertext)")
_UNSEEN = frozenset(r"\] \\ \, \; \! \quad \qquad ~ & \nonumber \notag \qedhere { }".split()) | {"\\ "}
_RELATION = re.compile(
    r"(:?=|<=?|>=?|:|\\(?:leq?|geq?|leqslant|geqslant|neq?|in|sim|colon|coloneqq|triangleq|equiv"
    r"|(?:subset|succ|prec)(?:eq)?)\b)"
)
_SYMBOL = re.compile(
    r"((?:\\[A-Za-z]+ ?)*(?:[A-Za-z]+|\\[A-Za-z]+)(?:\^(?:\*|\+|\\star|\\ast)|')?)"
    r" ?(_[^(]*)?(?:\^\(.*\))?(?:\(.*\))?"
)


@once_for_each_formula
def spelling(tokens: Tokens) -> str:
    """As LaTeX."""
    pieces = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        after_a_name = before and before.text[0] == "\\" and before.text[-1].isalpha()
        pieces.append(
            " " * bool(before and (token.gap or (after_a_name and token.text.isalpha()))) + token.text
        )
    return "".join(pieces)


@once_for_each_formula
def letters_of(tokens: Tokens) -> frozenset[str]:
    """Greek ones are spelled out. Words of prose hold none, but the formulas among them do."""
    letters = set()
    depth, in_prose_from, in_formula = 0, 0, False
    for before, token in zip([None, *tokens], tokens, strict=False):
        text = token.text
        if text == "{":
            depth += 1
            if not in_prose_from and before and _NOT_SYMBOLS.fullmatch(before.text):
                in_prose_from, in_formula = depth, False
        elif text == "}":
            in_prose_from *= depth != in_prose_from
            depth -= 1
        elif text == "$":
            in_formula = not in_formula
        elif in_formula or not in_prose_from:
            if len(text) == 1 and text.isalpha():
                letters.add(text)
            elif greek := _GREEK.fullmatch(text):
                letters.add(greek[1])
    return frozenset(letters)


def visible_end(tokens: Tokens) -> str:
    """The last thing that it prints, which may be the punctuation of its sentence."""
    tail = re.sub(r"\\(end|tag\*?)\{[^{}]*\}", "", "".join(token.text for token in tokens[-60:]))
    while ending := next((text for text in _UNSEEN if tail.endswith(text)), None):
        tail = tail[: -len(ending)]
    return "" if tail.endswith(("..", r"\right.")) else tail[-1:]


@once_for_each_formula
def states_a_relation(tokens: Tokens) -> bool:
    return bool(_RELATION.search(spelling(tokens)))


def gives_a_value(tokens: Tokens) -> bool:
    """As `x = 0` does."""
    return len(letters_of(tokens)) == 1 and bool(re.fullmatch(r"\\?\w+ ?= ?[-\d/., ]+", spelling(tokens)))


@once_for_each_formula
def subjects_of(tokens: Tokens) -> frozenset[str]:
    """The symbols that `x, y > 0`, `0 < x < 1` or `f(x) = ...` are about. A family ends with `_`."""
    text = re.sub(r"\\(begin|end)\{[^{}]*\}|\\[][,;! ]|[{}&]", "", spelling(tokens[:80]))
    for side in _RELATION.split(text)[::2][:2]:
        parts = re.split(r",(?![^()]*\))", side.strip(" .,"))
        found = [_SYMBOL.fullmatch(part.strip()) for part in parts if "dots" not in part]
        if found and all(found):
            return frozenset(_subject(symbol) for symbol in found if symbol)
        if re.search("[A-Za-z]", side):
            break
    return frozenset()


def _subject(symbol: re.Match[str]) -> str:
    subscript = (symbol[2] or "").replace(" ", "")
    return symbol[1].replace(" ", "") + (
        subscript if re.fullmatch(r"_\d+|_\\[A-Za-z]+", subscript) else subscript[:1]
    )
