"""Plain TeX's `a \\over b` and `n \\choose k`, which take all of the group that they stand in."""

from __future__ import annotations

from dataclasses import replace

from derive.language.latex.tokens import Token, Tokens

_INFIXES = {r"\over": r"\frac", r"\choose": r"\binom"}
_OPENING = frozenset({"{", r"\left", r"\mleft", r"\begin"})
_CLOSING = frozenset({"}", r"\right", r"\mright", r"\end"})


def with_prefixes(tokens: Tokens) -> Tokens:
    if not any(token.symbol in _INFIXES for token in tokens):
        return tokens
    result: list[Token] = []
    groups: list[tuple[int, list[int]]] = []  # where each open one starts, and where its infixes stand
    for token in tokens:
        if token.symbol in _CLOSING and groups:
            start, infixes = groups.pop()
            if len(infixes) == 1 and token.symbol != r"\end":
                infix, upper, lower = result[infixes[0]], result[start : infixes[0]], result[infixes[0] + 1 :]
                opener, closer = Token("{", infix.span), Token("}", infix.span)
                command = replace(result[start], text=_INFIXES[infix.text], kind="symbol", font="")
                result[start:] = [command, opener, *upper, closer, opener, *lower, closer]
        elif token.symbol in _OPENING:
            groups.append((len(result) + (1 if token.symbol == "{" else 2), []))
        elif token.symbol in _INFIXES and groups:
            groups[-1][1].append(len(result))
        result.append(token)
    return result
