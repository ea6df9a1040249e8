"""Statisticians write the transpose as `X'` or `X^t`. A formula shows that by a product such as `X'X`."""

from __future__ import annotations

from dataclasses import replace

from derive.language.latex.tokens import Token, Tokens, closing


def with_transposes(tokens: list[Token]) -> list[Token]:
    primes = [place for place, token in enumerate(tokens) if token.symbol == "'" and place]
    if any(_is_between_twins(tokens, place, place + 1) for place in primes):
        return [
            part
            for place, token in enumerate(tokens)
            for part in ((replace(token, text="^"), _top(token)) if place in primes else (token,))
        ]
    raised = [
        p for p, token in enumerate(tokens) if p > 1 and (tokens[p - 1].symbol, token.text) == ("^", "t")
    ]
    if any(
        tokens[place - 2].kind != "symbol" and _is_between_twins(tokens, place - 1, place + 1)
        for place in raised
    ):
        return [_top(token) if place in raised else token for place, token in enumerate(tokens)]
    return tokens


def _top(mark: Token) -> Token:
    return Token(r"\top", mark.span, font=mark.text)


def _is_between_twins(tokens: Tokens, start: int, end: int) -> bool:
    """The same capital or bold letter, or the same bracket, on both sides of the mark."""
    if end >= len(tokens):
        return False
    after = tokens[end]
    is_a_letter = after.kind in ("letter", "word") and (
        after.text in tuple("ABCHQWXZ") or after.font == "bold"
    )
    is_closed = after.symbol == "(" and sum((t.symbol == "(") - (t.symbol == ")") for t in tokens[end:]) == 0
    size = 1 if is_a_letter else closing(tokens, end) + 1 - end if is_closed else 0
    left, right = tokens[max(0, start - size) : start], tokens[end : end + size]
    return size > 0 and [(t.text, t.font) for t in left] == [(t.text, t.font) for t in right]
