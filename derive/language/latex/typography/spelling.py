"""Reduces tokens to one spelling: no sizes, spaces or labels, and fonts and prose as single tokens."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from itertools import accumulate

from derive.language.latex.guesses import ambiguous
from derive.language.latex.tokens import (
    CLOSERS,
    CONNECTIVES,
    OPENERS,
    OPERATORS,
    RELATIONS,
    Token,
    Tokens,
    argument_at,
    closing,
    covering,
    find,
    span_of,
    spelled,
    split,
    unbraced,
)
from derive.language.latex.typography import vocabulary as words
from derive.language.latex.typography.fractions import with_prefixes
from derive.language.latex.typography.notes import is_label, plain_words
from derive.limits import MAX_NESTING
from derive.source import InputError

MAX_FONT_DEPTH = 20

_SIDED = {
    "l": {"|": r"\lvert", r"\|": r"\lVert", "<": r"\langle", r"\rvert": r"\lvert"},
    "r": {"|": r"\rvert", r"\|": r"\rVert", ">": r"\rangle", r"\lvert": r"\rvert"},
    "m": {"|": r"\mid"},
}
_SIDES = {r"\left": "l", r"\mleft": "l", r"\right": "r", r"\mright": "r", r"\middle": "m"}
_MERGED = {(r"\not", "="): "!=", (r"\not", r"\in"): r"\notin", (":", "="): ":=", ("=", ":"): "=:"}
_MERGED |= {(r"\perp", r"\perp"): r"\perp"}
_WORDS = {("V", "ar"): "Var", ("C", "ov"): "Cov", ("arg", "min"): "argmin", ("arg", "max"): "argmax"}
_WORDS |= {("lim", "sup"): "limsup", ("lim", "inf"): "liminf", ("ess", "sup"): "esssup"}
_TYPED = {"a.s": r"\as", "s.t": r"\with"}  # in italics, before their last point
_PADDED = RELATIONS | OPERATORS | {"&"}
_CHARACTER_FONTS = {
    "DOUBLE-STRUCK": "blackboard",
    "BOLD": "bold",
    "SCRIPT CAPITAL": "cal",
    "FRAKTUR": "fraktur",
}
_VARIANT_CHARACTERS = "εφϑϱϰ"
# What a word above a relation turns it into.
_MARKED = {
    **{("=", word): [":="] for word in ("def", "defn", "df", "delta", "triangle")},
    **{("=", word): ["=d"] for word in ("d", "l", "law", "dist", "distr")},
    **{(r"\sim", word): [r"\sim", r"\iid"] for word in ("iid", "ind", "indep")},
}


def normalize(tokens: Tokens) -> list[Token]:
    depths = accumulate((token.symbol == "{") - (token.symbol == "}") for token in tokens)
    if max(depths, default=0) > MAX_NESTING:
        raise InputError(f"braces nest more than {MAX_NESTING} deep", span_of(tokens))
    result = _normalize([_respell(token) for token in with_prefixes(tokens)], 0)
    for left, right, bar in ((r"\lvert", r"\rvert", "|"), (r"\lVert", r"\rVert", r"\|")):
        sided = [token.symbol for token in result if token.symbol in (left, right)]
        if sided.count(left) != sided.count(right) or sided[:1] == [right]:
            result = [
                replace(token, text=bar) if token.symbol in (left, right) else token for token in result
            ]
    return result


def _respell(token: Token) -> Token:
    text = words.SYNONYMS.get(token.text, token.text)
    if token.kind != "symbol":
        return token
    if len(text) == 1 and not text.isascii() and text.isalnum():
        return _respell_character(token)
    name = text.removeprefix("\\")
    if name in words.GREEK:
        return replace(token, text=name, kind="letter")
    if name.removeprefix("var") in words.GREEK:
        return replace(token, text=name.removeprefix("var"), kind="letter", font="var")
    if name in words.NAMED_OPERATORS:
        return replace(token, text=name, kind="word", font="roman")
    if text in (r"\imath", r"\jmath"):
        return replace(token, text=text[1], kind="letter")
    if text == r"\equiv":
        return replace(token, text="=", font="equiv")
    if text == r"\times":
        return replace(token, text=r"\cdot", font="cross")
    if token.text in (r"\ast", r"\star", r"\doteq"):
        return replace(token, text=text, font=token.text[1:])
    return token if text == token.text else replace(token, text=text)


def _respell_character(token: Token) -> Token:
    """A letter pasted from a PDF."""
    if token.text == "\N{SCRIPT SMALL L}":
        return replace(token, text="ell", kind="letter")
    description = unicodedata.name(token.text, "")
    plain = unicodedata.normalize("NFKC", token.text)[0]
    font = next((font for mark, font in _CHARACTER_FONTS.items() if mark in description), "")
    if ("SCRIPT" in description and not font) or "MODIFIER" in description or token.text in "ªºϖς":
        return token  # a raised or lowered character must not pass for an ordinary one
    if unicodedata.name(plain, "").startswith("GREEK"):
        name = unicodedata.name(plain).split()[-1].lower().replace("lamda", "lambda")
        font = font or "var" * (token.text in _VARIANT_CHARACTERS)
        return replace(token, text=name.capitalize() if plain.isupper() else name, kind="letter", font=font)
    if plain.isascii() and font:
        return replace(token, text=plain, kind="word", font=font)
    return replace(token, text=plain, kind="letter") if plain.isalpha() else token


def _normalize(tokens: Tokens, depth: int) -> list[Token]:
    if depth > MAX_FONT_DEPTH:
        raise InputError(f"fonts and text nest more than {MAX_FONT_DEPTH} deep", span_of(tokens))
    result: list[Token] = []
    position, thin = 0, False
    while position < len(tokens):
        token = tokens[position]
        if token.symbol in words.THIN_SPACES:
            position, thin = position + 1, True
            continue
        pieces, position = _read(tokens, position, depth)
        if len(pieces) > 1 and result and result[-1].symbol in ("_", "^") and token.symbol in words.TEXT:
            pieces = _braced(token, pieces)
        for piece in pieces:
            _append(result, replace(piece, gap="thin") if thin else piece)
            thin = False
    return result


def _append(result: list[Token], token: Token) -> None:
    """Adds a token, merging what authors type in several."""
    last = result[-1] if result else Token("")
    before = result[-2].symbol if len(result) > 1 else ""
    if merged := _MERGED.get((last.symbol, token.symbol)):
        result[-1] = replace(last, text=merged)
    elif last.symbol == "!" and token.symbol == "=" and last.gap and not token.gap:
        raise ambiguous("a factorial before `=`", "unequal", last.span, r"write `\ne`")
    elif token.kind == "word" and (word := _WORDS.get((last.text, token.text))):
        result[-1] = replace(last, text=word, kind="word", font="roman")
    elif token.symbol == "^" and last.text in ("2", "e") and len(result) > 1 and result[-2].font == "doteq":
        result[-2:] = [replace(result[-2], text=r"\approx"), last, token]  # equal in the exponent
    elif token.symbol == "." and (typed := _TYPED.get(spelled(result[-3:]))):
        result[-3:] = [replace(result[-3], text=typed, kind="symbol", font="prose")]
    elif (before, last.symbol, token.symbol) == (".", ".", "."):
        result[-2:] = [replace(token, text=r"\dots")]
    elif (before, token.symbol) == ("{", "}") and last.symbol == ",":
        in_number = len(result) > 2 and result[-3].kind == "digit"
        result[-2:] = [replace(last, text="{,}" if in_number else ",")]
    elif token.symbol == r"\perp" and last.symbol in ("^", "_", "{") and {last.symbol, before} & {"^", "_"}:
        result.append(replace(token, text=r"\bot"))  # a mark, not a relation
    elif (
        (before, last.symbol, token.symbol) == ("{", "}", "^") and result[-3:-2] and _ends_operand(result[-3])
    ):
        result[-2:] = [token]
    elif (before, token.symbol) == ("{", "}") and _needs_no_braces(last):
        result[-2:] = [replace(last, gap=result[-2].gap)]
    elif (before, last.symbol) == ("{", "}") and (token.symbol in _PADDED or token.kind == "word"):
        if len(result) > 2 and result[-3].symbol in (r"\frac", r"\binom", r"\sqrt", *words.ACCENTS):
            result.append(token)
        else:
            result[-2:] = [token]
    elif (last.symbol, token.symbol) == ("{", "}") and before in _PADDED:
        result.pop()
    elif (last.symbol, token.symbol) == ("{", "}") and before in ("^", "_"):
        del result[-2:]
    else:
        result.append(token)


def _ends_operand(token: Token) -> bool:
    return token.symbol in CLOSERS - {"}"} | {"|", r"\|"}


def _needs_no_braces(token: Token) -> bool:
    return token.kind in ("word", "text") or token.symbol in RELATIONS | OPERATORS | OPENERS | CLOSERS - {"}"}


def _read(tokens: Tokens, position: int, depth: int) -> tuple[Tokens, int]:
    """What the command at `position` leaves, and the position after it."""
    token = tokens[position]
    symbol = token.symbol
    position += 1
    if len(symbol) < 2:
        return [token], position
    following = tokens[position].symbol if position < len(tokens) else ""
    if following == "*" and symbol in (r"\tag", r"\operatorname", r"\hspace", r"\vspace", "\\\\"):
        position += 1
    if symbol in words.INVISIBLE:
        return [], position
    if symbol == r"\MoveEqLeft":  # a number in brackets after it is a distance
        distance = re.match(r"\[-?[\d.]+\]", spelled(tokens[position : position + 8]))
        return [], position + (distance.end() if distance else 0)
    if symbol in words.KERNS:
        size = re.match(r"[-+]?[\d.]+(pt|em|ex|mu|cm|mm|in)", spelled(tokens[position : position + 12]))
        return ([], position + size.end()) if size else ([token], position)
    if symbol in words.STACKED:
        return _stacked(tokens, position, depth)
    if symbol in words.SIZES and following == "{":
        return [], position
    if symbol in words.SIZES and following:
        side = _SIDES.get(symbol, symbol[-1])
        text = _SIDED.get(side, {}).get(following, following)
        span = covering(token.span, tokens[position].span)
        return [replace(token, text=text, span=span)] if text != "." else [], position + 1
    if symbol == "\\\\" and following == "[" and not tokens[position].gap:
        return [token], closing(tokens, position) + 1  # `\\[2pt]`
    if symbol in (r"\llbracket", r"\rrbracket"):  # Iverson's bracket
        indicator = [replace(token, text="1", kind="word", font="blackboard")] * (symbol == r"\llbracket")
        return [*indicator, replace(token, text="[" if indicator else "]")], position
    if symbol in (r"\begin", r"\end"):
        return _environment(tokens, position)
    if symbol in (r"\underbrace", r"\overbrace"):
        return _with_brace(tokens, position, depth)
    if symbol in words.FONT_SWITCHES:
        end = position + len(split(tokens[position:], {"}"})[0])
        return _in_font(token, tokens[position:end], depth), end
    if symbol not in _WITH_ARGUMENT:
        return [token], position
    body, position = _argument(tokens, position)
    return _applied(
        replace(token, span=covering(token.span, tokens[position - 1].span)), body, depth
    ), position


_WITH_ARGUMENT = words.TRANSPARENT | words.ANNOTATIONS | words.REFERENCES | words.REMARKS | words.TEXT
_WITH_ARGUMENT |= {*words.FONTS, *words.STRIKING, r"\hspace", r"\mspace", r"\xrightarrow"}


def _argument(tokens: Tokens, start: int) -> tuple[Tokens, int]:
    """Without braces, a command comes with its own argument, as in `\\mathbf\\hat{x}`."""
    body, end = argument_at(tokens, start)
    if end == start + 1 and body[0].symbol in _WITH_ARGUMENT | words.ACCENTS:
        end = argument_at(tokens, end)[1]
        return tokens[start:end], end
    return body, end


def _applied(command: Token, body: Tokens, depth: int) -> Tokens:
    symbol = command.symbol
    if symbol in words.STRIKING:
        struck = [] if symbol == r"\cancelto" else _applied(replace(command, text=r"\boxed"), body, depth)
        return [replace(command, text="", kind="note", font="struck"), *struck]
    if symbol in words.ANNOTATIONS:
        return []
    if symbol == r"\mspace":
        return []
    if symbol == r"\hspace":
        return [] if spelled(body).startswith("-") else [replace(command, text=r"\quad")]
    if symbol == r"\xrightarrow":
        return [replace(command, text=r"\to")]
    if symbol in words.REFERENCES:
        return [replace(command, text=rf"\ref{{{spelled(body)}}}", kind="text")]
    if symbol == r"\tag" and "".join(plain_words(_as_prose(body))[:1]).lower() in ("since", "because", "as"):
        return [replace(command, text=r"\quad"), *_text(body, command, depth)]
    if symbol in words.REMARKS:
        return [replace(command, text=_as_prose(body), kind="note", font=symbol[1:])]
    if symbol == r"\textbf" and len(body) == 1:
        return _in_font(replace(command, text=r"\mathbf"), body, depth)
    if symbol in words.TEXT and body and all(token.kind == "digit" for token in body):
        return body
    if symbol in words.TEXT:
        return _text(body, command, depth)
    if symbol in words.FONTS:
        return _in_font(command, body, depth)
    inner = _normalize(body, depth + 1)
    bare = len(inner) < 2 or symbol in (r"\mathopen", r"\mathclose", r"\mathop") or find(inner, RELATIONS)
    return inner if bare else _braced(command, inner)


def _with_brace(tokens: Tokens, position: int, depth: int) -> tuple[Tokens, int]:
    command = tokens[position - 1]
    body, position = argument_at(tokens, position)
    result = _normalize(body, depth + 1)
    result = list(_braced(command, result)) if find(result[1:], {"+", "-"}) else result
    if position < len(tokens) and tokens[position].symbol in ("_", "^"):
        label, position = _argument(tokens, position + 1)
        result.append(replace(command, text=_as_prose(label), kind="note", font="brace"))
    return result, position


def _stacked(tokens: Tokens, position: int, depth: int) -> tuple[Tokens, int]:
    """Words on a relation may change it, and else are a note. On anything else they are a script."""
    command = tokens[position - 1]
    note, position = argument_at(tokens, position)
    base, position = _argument(tokens, position)
    base = unbraced(_normalize(base, depth + 1))
    if len(base) != 1 or base[0].symbol not in RELATIONS | CONNECTIVES:
        mark = replace(command, text="_" if command.symbol == r"\underset" else "^")
        return [*base, mark, *_braced(command, _normalize(note, depth + 1))], position
    text, relation = _as_prose(note), base[0]
    said = "".join(plain_words(text.replace(r"\triangle", "triangle"))).lower()
    if said == "as":
        return [replace(relation, font="almost surely")], position
    if not is_label(text) and (marked := _MARKED.get((relation.symbol, said))):
        return [replace(relation, text=symbol) for symbol in marked], position
    return [replace(command, text=text, kind="note", font=relation.symbol), relation], position


def _braced(command: Token, tokens: Tokens) -> Tokens:
    return [Token("{", command.span, gap=command.gap), *tokens, Token("}", command.span)]


def _environment(tokens: Tokens, position: int) -> tuple[Tokens, int]:
    """`\\begin` or `\\end`, with the environment's name as its font."""
    token = tokens[position - 1]
    name, position = argument_at(tokens, position)
    environment = spelled(name).rstrip("*")
    if token.symbol == r"\begin":
        if spelled(tokens[position : position + 3]) in ("[t]", "[b]", "[c]") and environment.endswith("ed"):
            position += 3
        if environment in ("alignat", "alignedat", "array", "subarray"):
            position = argument_at(tokens, position)[1]
    return [replace(token, font=environment)], position


def _in_font(command: Token, written: Tokens, depth: int) -> Tokens:
    font = words.FONTS[command.text]
    if font in words.WORD_FONTS and " ".join(_as_prose(written).split()) in {*words.PHRASES, *words.PROBLEMS}:
        return _prose(_as_prose(written), command)
    body = unbraced(_normalize(written, depth + 1))
    name = spelled(body).replace(r"\_", "_")
    if name == "0":
        return body
    if font in words.WORD_FONTS and re.fullmatch(r"\w\w+(-\w+)+|(\w\.){2,}", name):
        return [replace(command, text=name, kind="text")]
    whole = font in words.WORD_FONTS or len(body) == 1 or name in words.NAMED_OPERATORS | {"Var", "Cov"}
    if whole and (name.isidentifier() or name == "1") and not find(body, {"_"}):
        if len(body) == 1 and body[0].font and font in words.WORD_FONTS:
            return body
        if len(body) == 1 and body[0].font == "var":
            font += " var"
        is_word = len(body) > 1 or command.text == r"\operatorname" and len(name) > 1
        return [replace(command, text=name, kind="word", font="roman" if is_word else font)]
    # In `\mathbf{w_t}` the font means nothing for the subscript.
    marked = list(body)
    for position, token in enumerate(body):
        if token.symbol in ("_", "^"):
            break
        if token.kind == "letter" or (token.font in words.WORD_FONTS and len(token.text) == 1):
            marked[position] = replace(token, kind="word", font=font)
    return _braced(command, marked) if find(body, OPERATORS) else marked


def _as_prose(tokens: Tokens) -> str:
    """With a space after each command, so that it does not run into the next word."""
    pieces = []
    for token in tokens:
        text = " " if token.symbol in words.THIN_SPACES else token.text
        apart = len(text) > 1 and text[-1].isalpha()
        pieces.append(" " * bool(token.gap) + text + " " * apart)
    return "".join(pieces)


def _text(body: Tokens, command: Token, depth: int) -> Tokens:
    """`\\text{(for all $t > 0$)}` alternates between prose and formula."""
    body = [token for token in body if token.symbol not in words.INVISIBLE | words.TEXT | words.FONT_SWITCHES]
    body = unbraced(body)
    marks = [token.symbol for token in body]
    if marks[:1] in (["("], ["["]) and marks[-1] in (")", "]"):
        opener = replace(body[0], font="in text")
        return [opener, *_text(body[1:-1], command, depth + 1), body[-1]] if depth < MAX_FONT_DEPTH else body
    if marks[:1] == ["("] and ")" not in marks:
        return [body[0], *_text(body[1:], command, depth + 1)] if depth < MAX_FONT_DEPTH else body
    if marks[-1:] == [")"] and "(" not in marks:
        return [*_text(body[:-1], command, depth + 1), body[-1]] if depth < MAX_FONT_DEPTH else body
    cuts = [-1, *(place for place, mark in enumerate(marks) if mark in ("$", r"\(", r"\)")), len(body)]
    result: list[Token] = []
    for number, (start, end) in enumerate(zip(cuts, cuts[1:], strict=False)):
        piece = body[start + 1 : end]
        result += _normalize(piece, depth + 1) if number % 2 else _prose(_as_prose(piece), command)
    return result


def _prose(text: str, command: Token) -> Tokens:
    """The symbols that words stand for, or else the words as one token."""
    phrase = " ".join(text.lower().split()).strip(",;: ")
    symbol = words.PHRASES.get(phrase, words.PHRASES.get(phrase.rstrip(".")))
    if symbol is None or text.strip() in ("AS", "OR", "AND", "IF", "SO"):
        return [replace(command, text=text, kind="text")]
    symbol = symbol or text.strip()[:1].strip(".")
    return [replace(command, text=symbol, font=f"prose {phrase}")] if symbol else []
