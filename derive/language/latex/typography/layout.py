"""Turns a display, with its rows, columns and notes, into the statements that it makes."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Literal

from derive.language.latex.guesses import Guess, ambiguous
from derive.language.latex.tokens import (
    CLOSERS,
    CONNECTIVES,
    OPENERS,
    OPERATORS,
    RELATIONS,
    Token,
    Tokens,
    closing,
    enclosed,
    find,
    outermost,
    span_of,
    spelled,
    split,
    trimmed,
    unbraced,
)
from derive.language.latex.typography.notes import (
    Note,
    is_a_condition,
    is_a_title,
    is_label,
    is_reason,
    plain_words,
    read_note,
)
from derive.language.latex.typography.vocabulary import EXTREMA, GRADED, PROBLEMS, PROPERTIES, UNKNOWN_BINDERS
from derive.source import InputError

ENVIRONMENTS = frozenset(
    {"align", "aligned", "alignat", "alignedat", "flalign", "eqnarray", "equation", "gather", "gathered"}
    | {"split", "multline", "multlined", "displaymath", "math", "subequations"}
)

_DELIMITERS = frozenset({"$", r"\[", r"\]", r"\(", r"\)"})
_ROW = "\\\\"
_WIDE = frozenset({"&", r"\quad"})
_PUNCTUATION = frozenset({".", ",", ";"})
_TRAILING = _WIDE | _PUNCTUATION
_CONDITIONS = frozenset({r"\forall", r"\if"})
_ASIDES = frozenset({r"\where", r"\since"})
_JOINING = RELATIONS | OPERATORS | CONNECTIVES | _CONDITIONS | {r"\exists", r"\with", r"\iid", ":"}
_OPERATORS = EXTREMA | UNKNOWN_BINDERS
_MODULI = frozenset("mnpq")
_PROBLEM = re.compile(rf"\s*({'|'.join(PROBLEMS)})\b", re.IGNORECASE)
_SUCH_THAT = re.compile(r"s\.t\b|\\with")


@dataclass
class Statement:
    """`where` and `since` start statements of their own. A `problem` is one of optimisation."""

    tokens: list[Token]
    kind: Literal["", "where", "since", "problem", "unread"] = ""
    notes: list[Note] = field(default_factory=list)
    conditions: list[Token] = field(default_factory=list)  # from the ends of rows that the chain goes on from


def statements(tokens: Tokens, phrases: Collection[str] = ()) -> list[Statement]:
    """The `phrases` are words that say something of a symbol, as `is convex` does."""
    kept = {*PROPERTIES, *GRADED, "is", *phrases}
    tokens = [
        replace(t, font="phrase") if t.kind == "text" and t.text.strip(" .") in kept else t for t in tokens
    ]
    rows = _rows(tokens)
    if _is_a_problem(tokens, rows):
        return [Statement(list(tokens), "problem")]
    found: list[Statement] = []
    asides: list[Statement] = []
    waiting: list[Note] = []
    one_formula = any(token.font.startswith("multline") for token in tokens)
    labels = {"".join(plain_words(token.text)) for token in tokens if token.kind == "note"}
    for row in rows:
        waiting += [_note(token, labels) for token in row if token.kind == "note"]
        row = _without_words(
            _without_title([token for token in row if token.kind != "note"], waiting), waiting, asides
        )
        content = [token for token in row if token.symbol not in _WIDE]
        if all(token.symbol in (r"\vdots", r"\dots", *_PUNCTUATION) for token in content):
            if trimmed(content, _PUNCTUATION) and not (found and found[-1].tokens[-1].symbol in _JOINING):
                found.append(Statement([replace(content[0], text=r"\dots")]))
                continue
        if not trimmed(content, _PUNCTUATION):
            continue
        previous = found[-1].tokens if found else []
        if previous and ((one_formula and previous[-1].symbol != ",") or _continues(previous, row, content)):
            previous = trimmed(previous, _TRAILING) if content[0].symbol in _JOINING else previous
            if content[0].symbol in (r"\cdot", "+", "=") and spelled(previous[-1:]) == content[0].symbol:
                previous.pop()  # a sign repeated across the break
            if content[0].symbol in RELATIONS:
                previous = _without_condition(previous, found[-1])
            found[-1].tokens = previous + _without_columns(row)
        else:
            found.append(Statement(_without_columns(row)))
        found[-1].notes += waiting
        waiting = []
    if found:
        found[-1].notes += waiting
    parts = [part for statement in found for part in _with_where(_with_conditions(statement))] + asides
    return [replace(part, tokens=rest) for part in parts if (rest := trimmed(part.tokens, _TRAILING))]


def _is_a_problem(tokens: Tokens, rows: list[list[Token]]) -> bool:
    if any(token.kind in ("text", "word") and _PROBLEM.match(token.text) for token in tokens):
        return True
    starts = [spelled([token for token in row if token.symbol not in _WIDE][:4]) for row in rows]
    signs = [rows[0][place].symbol for place in find(rows[0], RELATIONS | {":", r"\with"})]
    is_constrained = signs[:1] in ([":"], [r"\with"]) or any(map(_SUCH_THAT.match, starts[1:]))
    return starts[0].startswith(("min", "max")) and is_constrained


def _without_title(row: list[Token], notes: list[Note]) -> list[Token]:
    """`\\text{Gaussian:}` counts as a tag. A title with a formula in it may be a condition, and stays."""
    shown = [place for place, token in enumerate(row) if token.symbol not in _WIDE]
    if len(shown) < 3 or row[shown[0]].kind != "text":
        return row
    title, has_colon = row[shown[0]].text.strip(), row[shown[1]].symbol == ":"
    if not (has_colon or title.endswith(":")) or not is_a_title(title) or find(row, {r"\to", r"\mapsto"}):
        return row
    notes.append(replace(read_note(title.rstrip(":"), row[shown[0]].span, "tag"), leads=True))
    return row[shown[1 + has_colon] :]


def _without_condition(tokens: list[Token], statement: Statement) -> list[Token]:
    """In a chain, the next row does not go on from the `x > 0` at the end of this one."""
    relations = find(tokens, RELATIONS)
    cut = next((cut for cut in find(tokens, _CONDITIONS) if relations and cut > relations[0]), None)
    if cut is None or not find(tokens[cut:], RELATIONS) and tokens[cut].symbol == r"\if":
        return tokens
    statement.conditions += tokens[cut:]
    return trimmed(tokens[:cut], _TRAILING)


def _with_conditions(statement: Statement) -> Statement:
    """Several rows with conditions may be cases, or steps with their reasons."""
    if not statement.conditions:
        return statement
    tokens = _without_condition(trimmed(statement.tokens, _TRAILING), statement)
    cuts = [*find(statement.conditions, _CONDITIONS), len(statement.conditions)]
    pieces = (trimmed(statement.conditions[start:end], _TRAILING) for start, end in pairwise(cuts))
    distinct = sorted({spelled(piece): piece for piece in pieces}.values(), key=lambda p: p[0].text != r"\if")
    supposed = [piece for piece in distinct if piece[0].symbol == r"\if"]
    if len(supposed) > 1 and any(piece[0].font for piece in supposed):
        return replace(statement, tokens=tokens, kind="unread")
    notes = list(statement.notes)
    if len(supposed) > 1:
        distinct = [piece for piece in distinct if piece not in supposed]
        notes += [read_note("if " + spelled(piece[1:]), span_of(piece)) for piece in supposed]
    return Statement([*tokens, *(token for piece in distinct for token in piece)], statement.kind, notes)


def _rows(tokens: Tokens) -> list[list[Token]]:
    """Brackets may stay open across rows, so only braces and inner environments hide a break."""
    tokens = unbraced([token for token in tokens if token.symbol not in _DELIMITERS])
    shown = [token for token in trimmed(tokens, _TRAILING) if token.font not in ENVIRONMENTS]
    if shown and shown[0].font == "array" and enclosed(trimmed(shown, _TRAILING)):
        tokens = trimmed(shown, _TRAILING)[1:-1]
    rows: list[list[Token]] = [[]]
    position = 0
    while position < len(tokens):
        token = tokens[position]
        end = position
        if token.symbol == _ROW:
            rows.append([])
        elif token.kind == "note" and token.font.endswith("intertext"):
            rows.append([token])
        elif token.font not in ENVIRONMENTS:
            if token.symbol in ("{", r"\begin"):
                end = closing(tokens, position)
            inner = tokens[position : end + 1]
            rows[-1] += [part for part in inner if end == position or part.symbol != r"\quad"]
        position = end + 1
    return rows


def _note(token: Token, labels: set[str]) -> Note:
    """`(d)` on `=` is the label after `(c)`, or says that the laws are equal."""
    letter = "".join(plain_words(token.text))
    in_law = token.font in ("=", r"\sim") and letter.lower() in ("d", "l", "p")
    is_bare = token.font in RELATIONS and letter in ("c", "d", "p") and "(" not in token.text
    if (in_law or is_bare) and chr(ord(letter) - 1) not in labels:
        readings = (
            f"`({letter})` is a label",
            "the relation holds in a weaker sense, such as in law",
        )
        return Note(token.span, error=ambiguous(*readings, token.span, "use another label"))
    return read_note(token.text, token.span, token.font)


def _prose(tokens: Tokens) -> str:
    return " ".join(t.font.removeprefix("prose ") if t.font.startswith("prose") else t.text for t in tokens)


def _without_words(row: list[Token], notes: list[Note], asides: list[Statement]) -> list[Token]:
    """Takes labels and reasons off a row, and turns its other words into names and conditions."""
    row = _without_brackets_at_end(row, notes, asides)
    outer = set(outermost(row))
    kept: list[Token] = []
    for position, token in enumerate(row):
        if token.kind != "text" and not (token.symbol == r"\since" and position in outer):
            kept.append(token)
            continue
        formula = trimmed(kept, _TRAILING)
        rest = [later for later in row[position + 1 : position + 20] if later.symbol not in _TRAILING]
        before_relation = bool(rest) and rest[0].symbol in RELATIONS
        follows = bool(formula) and formula[-1].symbol not in _JOINING | OPENERS | {"_", "^"}
        apart = len(formula) < len(kept) or not token.text.isidentifier() or is_reason(token.text)
        after = row[position + 1].symbol if position + 1 < len(row) else ")"
        alone = not follows and after in _JOINING | _TRAILING | CLOSERS | {"(", "_", "^"}
        if token.font == "phrase":
            kept.append(token)
        elif token.kind == "text" and (position not in outer or (formula and not (follows and apart))):
            spaced = follows and token.gap == "thin" and token.text.islower() and after not in ("(", "_")
            kept.append(_as_name(token) if alone or (token.text.isidentifier() and not spaced) else token)
        elif before_relation and (follows or (is_reason(token.text) and row[position + 1].symbol in _WIDE)):
            notes.append(replace(read_note(token.text, token.span), leads=True))
        elif follows or (token.symbol or (not rest and (is_reason(token.text) or is_label(token.text)))):
            _take_tail(trimmed(row[position:], _TRAILING), notes, asides)
            return kept
        else:
            is_applied = after == "(" and token.text.istitle() and not token.text.endswith(" ")
            kept.append(
                _as_name(token) if before_relation or is_applied or token.text.isidentifier() else token
            )
    return kept


def _as_name(token: Token) -> Token:
    name = re.sub(r"(?<=\w)[- ]+(?=\w)", "_", token.text.replace(r"\_", "_").strip())
    return replace(token, text=name, kind="word", font="roman") if name.isidentifier() else token


def _without_brackets_at_end(row: list[Token], notes: list[Note], asides: list[Statement]) -> list[Token]:
    """`\\quad (3)`, `\\quad (x > 0)` and `\\quad (\\text{by Jensen})`."""
    content = trimmed(row, _TRAILING)
    if not content or content[-1].symbol not in (")", "]"):
        return row
    depths = accumulate((token.symbol in CLOSERS) - (token.symbol in OPENERS) for token in reversed(content))
    start = len(content) - 1 - next((back for back, depth in enumerate(depths) if not depth), 0)
    if sum((token.symbol in OPENERS) - (token.symbol in CLOSERS) for token in content[:start]) > 0:
        return row
    if enclosed(content[start:]) not in ("()", "[]"):
        return row
    formula, inner = trimmed(content[:start], _TRAILING), content[start + 1 : -1]
    if not inner or (formula and formula[-1].symbol in _JOINING):
        return row
    wide = len(formula) < start
    worded = inner[0].symbol in _CONDITIONS | _ASIDES | {r"\as"} or is_reason(_prose(inner[:1]))
    has_words = any(token.kind == "text" and len(token.text) > 3 for token in inner)
    is_an_aside = content[start].font == "in text" and has_words  # `\text{($x_i$ are independent)}`
    worded |= is_an_aside and bool(formula) and bool(content[start].gap)
    spaced = (
        content[start].gap == "thin"
        and formula
        and formula[-1].kind != "word"
        and formula[-1].text not in "PI"
        and formula[-1].symbol not in CLOSERS
    )
    if not (wide and formula) and not worded and not (spaced and find(inner, RELATIONS)):
        return row
    if worded and not wide and formula and formula[-1].kind == "word" and inner[0].symbol != r"\as":
        return row  # `\Pr(\forall i: ...)`
    if worded and not wide and spelled(formula[-1:]) in ("P", "E", "I", "1"):
        return row
    if not wide and inner[0].symbol == r"\forall" and not inner[0].font and spelled(formula[-1:]) == "}":
        return row  # `\Pr_{S}(\forall i: ...)`
    if inner[0].symbol in _CONDITIONS | {r"\as", r"\where"}:
        return [*formula, *inner]
    is_a_formula = inner[0].symbol != r"\since" and inner[0].kind != "text" and not is_an_aside
    if find(inner, RELATIONS - {r"\to"}) and is_a_formula:
        listed = any(token.symbol == r"\dots" for token in inner)
        return [*formula, replace(content[start], text=r"\forall" if listed else r"\if"), *inner]
    is_a_label = is_label(spelled(content[start:])) and spelled(inner) not in _MODULI
    if is_a_label and (inner[0].kind != "letter" or find(formula, RELATIONS)):
        notes.append(read_note(spelled(content[start:]), span_of(inner)))
    elif (
        inner[0].symbol == r"\since" or any(token.kind == "text" for token in inner) or find(inner, {r"\to"})
    ):
        _take_tail(inner, notes, asides, in_brackets=True)
    else:
        return row
    return _without_brackets_at_end(formula, notes, asides) if len(notes) + len(asides) < 50 else formula


def _take_tail(tail: Tokens, notes: list[Note], asides: list[Statement], in_brackets: bool = False) -> None:
    """Words at the end of a row. A relation among them may be a further claim, which is never passed over."""
    span, text = span_of(tail), _prose(tail)
    note = read_note(text, span)
    end = next(
        (at for at, token in enumerate(tail) if at and (token.kind == "text" or token.symbol == r"\since")),
        len(tail),
    )
    words = tail[end:]
    if note.error or not any(token.symbol in RELATIONS for token in tail):
        notes.append(note)
    elif tail[0].symbol == r"\since" and not any(token.symbol in RELATIONS for token in words):
        asides.append(Statement(_without_columns(tail[1:end]), "since"))
        notes.append(Note(span, guess=Guess("doubt", "its reason may rest on a hypothesis")))
        notes += [read_note(_prose(words), span)] if words else []
    elif in_brackets or is_a_condition(text):
        notes.append(note)
    else:
        asides.append(Statement(list(tail), "unread"))
        notes.append(note)


def _with_where(statement: Statement) -> list[Statement]:
    tokens = statement.tokens
    quantified = find(tokens, {r"\forall", r"\exists"})
    cuts = find(tokens, {r"\where"} if quantified else {r"\where", r"\with"})
    if not cuts:
        return [statement]
    if quantified and quantified[0] < cuts[0]:
        return [
            replace(
                statement, tokens=[replace(t, text=r"\with") if t.symbol == r"\where" else t for t in tokens]
            )
        ]
    rest = [replace(t, text=",") if t.symbol == r"\where" else t for t in tokens[cuts[0] + 1 :]]
    return [replace(statement, tokens=tokens[: cuts[0]]), Statement(rest, "where")]


def _continues(previous: Tokens, row: Tokens, content: Tokens) -> bool:
    depth = sum((token.symbol in OPENERS) - (token.symbol in CLOSERS) for token in previous)
    if depth > 0 or previous[-1].symbol in _JOINING | {r"\where"}:
        return True
    if content[0].symbol == "-" and find(previous, RELATIONS):
        # `-x &= y` starts a statement, and `&\quad - x` carries a side on.
        relations = find(content, RELATIONS)
        if relations and row[0].symbol == "&" and row[1].symbol != r"\quad":
            raise InputError(
                "this row has two readings: it starts a statement, or carries on the row above",
                content[0].span,
                r"put `&` before its relation to start one, or `&\quad` before it to carry on",
            )
        return not relations or row[0].symbol in _WIDE
    if content[0].symbol in (r"\forall", r"\exists", r"\if") and len(find(content, RELATIONS | {":"})) > 1:
        return not find(content, {":"}) and not find(content, {","})
    return content[0].symbol in _JOINING | {r"\as", r"\where"}


def _without_columns(row: Tokens) -> list[Token]:
    """A wide space between two formulas separates them, as a comma does."""
    result: list[Token] = []
    inner_environments = 0
    for position, token in enumerate(row):
        inner_environments += (token.symbol == r"\begin") - (token.symbol == r"\end")
        if token.symbol not in _WIDE or inner_environments:
            result.append(token)
        elif result and result[-1].symbol == ",":
            result[-1] = replace(result[-1], font="wide")
        elif result and position + 1 < len(row) and _separates(result, token, row[position + 1 :]):
            result.append(replace(token, text=",", font="wide"))
    return result


def _ends_with_operator(tokens: Tokens) -> bool:
    """As `\\min_{x}` does, which waits for its body."""
    last = [tokens[place] for place in outermost(tokens) if tokens[place].symbol != "}"]
    marks = [place for place, token in enumerate(last) if token.symbol == "_"]
    return (
        bool(marks)
        and marks[-1] >= len(last) - 2
        and marks[-1] > 0
        and last[marks[-1] - 1].text in _OPERATORS
    )


def _separates(before: Tokens, space: Token, after: Tokens) -> bool:
    if before[-1].symbol in _JOINING | {r"\where"} or _ends_with_operator(before):
        return False
    if after[0].symbol in (_JOINING - {"-"}) | _TRAILING | {r"\as", r"\where"}:
        return False
    if (
        space.symbol == r"\quad"
        and after[0].symbol not in CLOSERS | {"-"}
        and before[-1].symbol not in OPENERS
    ):
        return after[0].kind != "text"
    return bool(find(split(before, {","})[-1], RELATIONS) and find(after, RELATIONS))
