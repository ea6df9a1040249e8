"""Fills in what an author leaves off an operator: its variable, or a range that stands elsewhere."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.language.formulas import Name
from derive.language.latex.grammar.reader import Reader
from derive.language.latex.sorts.symbols import TIMES, Look
from derive.language.latex.tokens import RELATIONS, Token, Tokens, argument_at, find, span_of, spelled, split
from derive.language.latex.typography.vocabulary import EXTREMA, UNKNOWN_BINDERS

_BINDERS = {r"\sum", r"\prod", r"\bigcup", r"\bigcap", r"\cup", r"\cap", *EXTREMA, *UNKNOWN_BINDERS}
_INDICES = TIMES - {"m"}


def completed(
    reader: Reader, operator: str, below: Tokens | None, above: Tokens | None
) -> tuple[Tokens | None, Tokens | None]:
    """The two scripts in full. The operator's body comes next."""
    scope = reader.scope
    if scope.names is None:
        return below, above
    term = split(reader.tokens[reader.position + reader.at("-") :], RELATIONS | {"+", "-", ","})[0]
    if below is None and above is None:
        below = _only_index(reader, term) or _only_argument(reader, operator, term)
    elif below and above and spelled(below).isdigit() and (index := _only_index(reader, term)):
        return [*index, _symbol("=", index[0]), *below], above
    elif below and above is None and operator == "sum" and spelled(below[1:]) == "=1":
        below = below[:1]
    if not below or above is not None:
        return below, above
    if _binds_a_pair(reader, below):
        reader.choose(f"`{below[2].text}` is bound here too", "it is fixed", span_of(below), "give the range")
        pair = [below[0], _symbol(",", below[0]), below[2]]
        members = _range_elsewhere(reader, below[0]) or _range_elsewhere(reader, below[2])
        return [*pair, *members, _symbol(":", below[0]), *below], None
    return with_ranges(reader, below, counters_only=operator not in ("sum", "prod", "any", "all")), None


def with_ranges(reader: Reader, header: Tokens, counters_only: bool = False) -> Tokens:
    """In `\\min_x` the variable is free to be anything, but in `\\max_i` it is not."""
    if cuts := find(header, {":"}):  # `\sum_{i : a_i > 0}`
        return [*with_ranges(reader, header[: cuts[0]], counters_only), *header[cuts[0] :]]
    letters = split(header, {","})
    if not all(len(part) == 1 and (part[0].text in TIMES or not counters_only) for part in letters):
        return header
    if reader.scope.names is None or any(_has_a_domain(reader, token) for token in reader.whole):
        return header
    ranges = [_range_elsewhere(reader, letter) for (letter,) in letters]
    if not all(ranges):
        return header
    for (letter,) in letters:
        reader.assume(f"a bare `{letter.text}` has the range that it has elsewhere", letter.span)
    comma = _symbol(",", header[0])
    return [token for pair in zip(letters, ranges, strict=True) for token in (comma, *pair[0], *pair[1])][1:]


def _has_a_domain(reader: Reader, token: Token) -> bool:
    return reader.scope.is_family(token.text) or reader.scope.is_function(Name(token.text))


def _symbol(text: str, place: Token) -> Token:
    return Token(text, place.span)


def _scripts(tokens: Tokens) -> Iterator[tuple[Token, Tokens, Tokens]]:
    """Each subscript, between the token that bears it and its superscript."""
    for place, token in enumerate(tokens[:-1]):
        found: dict[str, Tokens] = {}
        while place + 2 < len(tokens) and tokens[place + 1].symbol in {"_", "^"} - found.keys():
            mark = tokens[place + 1].symbol
            found[mark], after = argument_at(tokens, place + 2)
            place = after - 1
        if found:
            yield token, found.get("_", ()), found.get("^", ())


def _only_index(reader: Reader, term: Tokens) -> Tokens | None:
    """The `i` of `\\sum a_i b_i`."""
    indices: dict[str, Token] = {}
    inner: set[str] = set()
    for bearer, below, above in _scripts(term):
        if bearer.text in _BINDERS:
            inner |= {token.text for token in below}
        for token in (*below, *(above if spelled(above[:1]) == "(" else ())):
            if token.kind == "letter" and token.text in _INDICES and _is_free(reader, token):
                indices[token.text] = token
    return list(indices.values()) if len(indices) == 1 and not inner & indices.keys() else None


def _only_argument(reader: Reader, operator: str, term: Tokens) -> Tokens | None:
    """The `x` of `\\min f(x)`."""
    is_a_value = len(term) == 4 and (term[1].symbol, term[3].symbol) == ("(", ")")
    if operator not in EXTREMA or not is_a_value or not _is_free(reader, term[2]):
        return None
    reader.assume(f"a bare `{operator}` runs over `{term[2].text}`", term[2].span)
    return term[2:3]


def _is_free(reader: Reader, token: Token) -> bool:
    is_known = token.text in reader.scope.declared or reader.scope.bound_as(Look(token.text, token.font))
    return token.kind in ("letter", "word") and not is_known


def _binds_a_pair(reader: Reader, header: Tokens) -> bool:
    """`\\sum_{i \\ne j}`, where `j` stands under no other operator and nowhere outside one."""
    if not reader.lenient or len(header) != 3 or header[1].symbol not in ("!=", "<", ">", "<="):
        return False
    pair = header[::2]
    if not all(token.text in "ijkl" and _is_free(reader, token) for token in pair):
        return False
    sides = split(reader.whole, RELATIONS | {"+", "-"})
    outside = (token for side in sides for token in _before_binders(side))
    return not any(token.text in (pair[0].text, pair[1].text) for token in outside)


def _before_binders(term: Tokens) -> Tokens:
    return term[: next((place for place, token in enumerate(term) if token.text in _BINDERS), len(term))]


def _range_elsewhere(reader: Reader, letter: Token) -> Tokens:
    """`\\in` and the one set that the letter runs over under the other operators of the statement."""
    found: dict[str, Tokens] = {}
    for bearer, below, above in _scripts(reader.whole):
        if bearer.text not in _BINDERS or len(below) < 3 or len(find(below, RELATIONS)) != 1:
            continue
        if (below[0].text, below[0].font) != (letter.text, letter.font):
            continue
        if below[1].symbol == r"\in" and not find(below, {",", ":"}):
            found[spelled(below)] = below[1:]
        elif below[1].symbol == "=" and above:
            member, opener, comma, dots, closer = (_symbol(t, letter) for t in r"\in \{ , \dots \}".split())
            members = [member, opener, *below[2:], comma, dots, comma, *above, closer]
            found[spelled(members)] = members
    if len(found) != 1 or any(token.text in tuple("ijl") for token in next(iter(found.values()))):
        return ()
    return [replace(token, span=letter.span) for token in found.popitem()[1]]
