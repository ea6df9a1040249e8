"""A full stop between two factors, which some authors type for `\\cdot`."""

from __future__ import annotations

from derive.language.formulas import Formula
from derive.language.latex.grammar.reader import Reader
from derive.language.latex.grammar.scope import mentions
from derive.language.latex.tokens import RELATIONS, Token, find
from derive.language.latex.typography.vocabulary import FUNCTIONS
from derive.source import Span

_ABBREVIATIONS = frozenset("as ae ie eg st wp wr wh wl ii io rv cf pd cd qe lh rh".split())


def at_a_multiplying_stop(reader: Reader) -> bool:
    """Not that of `\\forall x. P(x)`, `\\lambda x. f(x)`, `a.s.`, `X.T` or `2. 5`."""
    if not (reader.at(".") and reader.lenient):
        return False
    earlier, after = reader.tokens[: reader.position], reader.peek(1)
    before = earlier[-1]
    if (
        any(token.symbol in (r"\forall", r"\exists") for token in reader.whole)
        or [token.text for token in earlier[-2:-1]] == ["lambda"]
        or before.text + after.text in _ABBREVIATIONS
        or before.kind == after.kind == "digit"
        or (after.text == "T" and before.kind == "letter")
        or (after.font == "roman" and after.text not in FUNCTIONS)
        or after.gap not in ("", "blank")
    ):
        return False
    reader.position += 1
    found = reader.at_factor()
    reader.position -= 1
    return found


def note_the_stop(reader: Reader, stop_span: Span, first: Token, factor: Formula) -> None:
    """After the factor that starts with `first`. In `a = b. c = d` the stop may end a sentence."""
    is_bound = any(mentions(factor, clause.name) for clause in reader.scope.bound)
    whole = reader.whole
    stop = next((place for place in find(whole, {"."}) if whole[place].span == stop_span), len(whole))
    may_end_a_sentence = find(whole[:stop], RELATIONS) and find(whole[stop:], RELATIONS) and not is_bound
    if may_end_a_sentence or first.kind == "digit":
        reader.choose("the full stop multiplies", "it does not", first.span, r"write `\cdot`")
