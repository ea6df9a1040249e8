"""Properties that a sentence gives as its reason: "by convexity", "by the $L$-smoothness of $f$"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.language.latex.tokens import Tokens
from derive.papers.text.structure import FORMULA as F
from derive.papers.text.structure import Sentence
from derive.papers.text.symbols import spelling

# Each with its property, and the letters that authors use for its constant.
_REASONS = {
    r"strong(ly)?[- ]convex(ity)?": ("strongly_convex(S, P)", r"\mu \alpha \sigma \lambda m"),
    r"(?<!strong.)(?<!strongly.)convexity": ("convex(S)", ""),
    r"(?<!strong.)concavity": ("concave(S)", ""),
    r"smoothness|descent lemma": ("smooth(S, P)", r"L \beta M"),
    r"Lipschitz(ness| continuity| property| assumption| condition)(?! of (the )?grad)": (
        "lipschitz(S, P)",
        r"L G \rho",
    ),
}
_ANY_REASON = re.compile(rf"\b(?:{'|'.join(_REASONS)})", re.IGNORECASE)
_FUNCTIONS = frozenset(r"f g h F J R \ell \phi \varphi \psi \Phi \Psi".split())
_DENIED = re.compile(r"\b(not|no|non|without|lack\w*|prove|show|verify|check|establish\w*)\b", re.IGNORECASE)


class Reason(NamedTuple):
    template: str
    subject: Tokens
    parameter: Tokens | None
    proviso: str  # what its words leave open


def reasons_in(sentence: Sentence) -> Iterator[Reason]:
    """One that names no function or constant is taken for that of the sentence's displays."""
    tokens = [token for maths in sentence.formulas if maths.is_display for token in maths.tokens]
    text = f"{sentence.text} {spelling(tokens)}" if tokens else ""
    for words, (template, letters) in _REASONS.items() if _ANY_REASON.search(text) else ():
        pattern = rf"((?P<P>{F})-|(?<![\w-]))({words})\b( (of|on) (the \w+ )?(?P<S>{F}))?"
        found = re.search(pattern, text, re.IGNORECASE)
        if not found or _DENIED.search(text[max(0, found.start() - 25) : found.start()]):
            continue
        named = {name: sentence.formula(found[name]) for name in "SP" if found[name]}
        if any(maths.is_display or maths.fault for maths in named.values()):
            continue
        subject = named["S"].tokens if "S" in named else _function_in(tokens)
        constant = named["P"].tokens if "P" in named else _first_of(letters.split(), tokens)
        if subject and (constant or not letters):
            unsaid = [part for name, part in (("S", subject), ("P", constant)) if part and name not in named]
            proviso = " and ".join(f"`{spelling(part)}`" for part in unsaid)
            proviso = proviso and f"its reason speaks of {proviso}"
            yield Reason(template, subject, constant if letters else None, proviso)


def _function_in(tokens: Tokens) -> Tokens:
    """The first whose gradient is written, or else the first that is applied."""
    triples = list(zip(tokens, tokens[1:], tokens[2:], strict=False))
    applied = [(a, b) for a, b, c in triples if b.text in _FUNCTIONS and c.text in ("(", r"\left")]
    applied = [(before, letter) for before, letter in applied if before.text not in ("_", "^")]
    return [letter for before, letter in sorted(applied, key=lambda pair: pair[0].text != r"\nabla")][:1]


def _first_of(letters: list[str], tokens: Tokens) -> Tokens:
    plain = [a for a, b in zip(tokens, tokens[1:], strict=False) if b.text not in ("_", "(")]
    return [token for letter in letters for token in plain if token.text == letter][:1]
