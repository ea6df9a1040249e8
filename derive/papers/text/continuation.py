"""A display that starts with `=` or `\\le` goes on from the last side of the display before it."""

from __future__ import annotations

import re

from derive.language.latex.tokens import Token, Tokens
from derive.papers.tex.page import Finished, Maths

_RELATIONS = frozenset(r"= < > <= >= \le \leq \ge \geq \leqslant \geqslant".split())
_OPENING, _CLOSING = frozenset(r"( [ { \{".split()), frozenset(r") ] } \}".split())
_BLANK = frozenset(r"\[ \] & \\ \, \; \! \quad \qquad ~ \nonumber \notag".split()) | {"\\ "}
_FRAMES = frozenset(r"\begin \end \tag \label".split())
# After one of these, the end of a display may be no side of its chain.
_OTHER = re.compile(
    r"[,;:]|\\(q?quad|text\w*|mbox|intertext|forall|exists|in|to|approx|sim\w*|equiv|propto|neq?|ll|gg|cong"
    r"|\w+sim|prec\w*|succ\w*|su[bp]set\w*|\w*arrow|implies|iff|begin|end)"
)
# Other words may speak of the first side, as "and" and "hence" do, or of a part, as "the first term" does.
_BETWEEN = re.compile(
    r"\W*((and )?(which|this)\W+((is|then|now|further|in turn)\W+)*)?"
    r"((by|using)\b(?!.*\b(terms?|sides?|[lr]hs|parts?|factors?|sum|left|right)\b)[^\ue000-\ue0ff]{0,60})?",
    re.IGNORECASE,
)


def carry_on(display: Maths, previous: Maths, between: str) -> None:
    start, _ = _shown(display.tokens)
    if start == len(display.tokens) or display.tokens[start].text not in _RELATIONS or previous.fault:
        return
    if _BETWEEN.fullmatch(between + " ") and (side := _last_side(previous.tokens)):
        display.tokens = Finished([*display.tokens[:start], *side, *display.tokens[start:]])
        display.labels = [(label, place + len(side) * (place > start)) for label, place in display.labels]


def _shown(tokens: Tokens) -> tuple[int, int]:
    """Where the formula starts and ends, within its environment, tags and punctuation."""
    places, in_a_frame = [], False
    for place, token in enumerate(tokens):
        in_a_frame |= token.text in _FRAMES
        if not in_a_frame and token.text not in _BLANK and token.text not in ".,":
            places.append(place)
        in_a_frame &= token.text != "}"
    return (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))


def _last_side(tokens: Tokens) -> list[Token]:
    start, end = _shown(tokens)
    depth, side, is_plain = 0, list[Token](), True
    for token in tokens[start:end]:
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
        if not depth and token.text in _RELATIONS:
            side = []
        elif token.text != "&":
            side.append(token)
            is_plain &= bool(depth) or not _OTHER.fullmatch(token.text)
    return side if is_plain and not depth and all(token.text != "\\\\" for token in side) else []
