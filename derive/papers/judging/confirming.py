"""The conditions of an answer that its author has confirmed in a comment."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.papers.text.comments import Confirmed
from derive.report import Ground, LineReport

# One comment confirms that all the terms of a kind exist.
_EXISTING = {
    "means": "integrable",
    "integrals": "has_integral",
    "suprema": "(bounded_above|nonempty)",
    "minima": r"defined\(min",
    "maxima": r"defined\(max",
    "limits": r"defined\(limit",
}


def _gist(text: str) -> str:
    """Lines move, and nobody types backticks."""
    return re.sub(r"^at .*?, column \d+,|, as at \S+$|(?<=\.tex):\d+|[`\s]", "", text)


def _confirms(text: str, condition: str) -> bool:
    kind = re.fullmatch(r"(?:the |all )?(\w+) exist", text)
    if kind and kind[1] in _EXISTING:
        return bool(re.match(rf"(all\()*{_EXISTING[kind[1]]}\(", condition))
    return _gist(text) == _gist(condition)


def take_confirmed(line: LineReport, confirmed: Sequence[Confirmed]) -> None:
    """They become grounds, so the answer still shows them."""
    for condition in list(line.conditions):
        if comment := next((each for each in confirmed if _confirms(each.text, condition)), None):
            line.conditions.remove(condition)
            line.grounds = [
                *(line.grounds or ()),
                Ground("comment", comment.span, condition.replace("`", "")),
            ]
