"""A symbol that is not declared, with its indices and arguments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.language.formulas import Binary, Formula, Name, Number
from derive.language.latex.grammar.reader import Inexact, Reader, call
from derive.language.latex.naming.unknowns import applied, domain_of, names_of, text_of, varying_letters
from derive.language.latex.operators import matrices
from derive.language.latex.sorts.shape_rules import NUMBER_LETTERS
from derive.language.latex.sorts.superscripts import is_a_member
from derive.language.latex.sorts.symbols import COUNTERS, FUNCTION_LETTERS, TIMES, Entry, Look, Symbol
from derive.language.latex.tokens import (
    OPERATORS,
    RELATIONS,
    Token,
    Tokens,
    closing,
    enclosed,
    find,
    spelled,
    split,
    unbraced,
)
from derive.language.latex.typography.vocabulary import ACCENTS, GREEK, SET_FONTS, UNKNOWN_FUNCTIONS

_SEPARATORS = frozenset({",", ";", r"\mid"})
_ORDERS_OF_GROWTH = frozenset({"O", "o", "Theta", "Omega", "poly", "polylog"})
_COUNTING_CAPITALS = frozenset("IJKLMNT")
_DERIVED = frozenset(
    {"grad", "hess", "partial", "Delta", "d", "plus", "minus", "inv", "dagger", "dot", "ddot"}
)
_VAGUE = re.compile(r"^[cC]onst|terms$|^something|^stuff")
_SHORT_LABELS = frozenset("min max opt old new out tot avg est val obs err eff lin mix sum inf".split())
_OF_A_LAW = frozenset("f p F G M m mu sigma phi psi".split())  # `F_X` does not vary with the value of `X`
_DENSITIES = frozenset({"p", "q", "P", "Q"})


def read_undeclared(reader: Reader, look: Look, subscript: Tokens | None, start: Token) -> Formula:
    names = names_of(reader, [start])
    below, labelled = _read_indices(reader, look, subscript) if subscript is not None else ([], [])
    if labelled:
        look = look._replace(label=text_of(labelled))
    above = _read_upper_indices(reader, Symbol(look, len(below)))
    head = Symbol(look, len(below), len(above))
    hidden = varying_letters(reader, _bound_among(reader, labelled) if _is_word(labelled) else labelled)
    if look.stem in _OF_A_LAW and labelled and all(token.text in tuple("XYZ,|") for token in labelled):
        hidden = [part for part in hidden if isinstance(part, Name) and reader.scope.binder(part.name)]
    if not all(isinstance(index, Number) for index in below):
        names.record("varied", head)
    before = reader.position
    power = reader.script() if reader.at("^") else None
    grows = look.stem in _ORDERS_OF_GROWTH and (
        look.stem == "O" or spelled(subscript or ()) in ("", "p", "P")
    )
    if grows and (reader.at("(", "[") or (reader.at("{") and reader.peek(1).symbol == "(")):
        raise Inexact(f"`{look.stem}(...)` gives an order of growth, not a value", reader.since(start))
    if (inner := _call_brackets(reader, head, power)) is None:
        reader.position = before
        value = _value(reader, head, [*below, *above], hidden, start)
        return call("factor or function", value) if names.surveying and reader.at("(", "[", r"\{") else value
    if power is not None and spelled(power) != "2":
        head = head._replace(look=look._replace(label=f"{look.label} ^ {text_of(power)}"))
        hidden += varying_letters(reader, power)
    formula = _call(reader, head, [*below, *above], inner, hidden, start)
    return Binary("^", formula, Number("2")) if power is not None and spelled(power) == "2" else formula


def _is_word(tokens: Tokens) -> bool:
    letters = all(token.kind == "letter" and len(token.text) == 1 for token in tokens)
    return len(tokens) > 2 and letters and not {token.text for token in tokens} <= COUNTERS | {"t", "s"}


def _bound_among(reader: Reader, word: Tokens) -> Tokens:
    """The three letters of `a_{ijp}` may be indices, and those of `x_{min}` are not."""
    if len(word) > 3 or spelled(word) in _SHORT_LABELS:
        return ()
    return [token for token in word if reader.scope.bound_as(Look(token.text))]


def _is_label(reader: Reader, part: Tokens) -> bool:
    """Whether a part of a subscript names something, as in `x_{max}` and `\\sigma_X`, rather than counts."""
    first = part[0]
    if len(part) == 1 and first.kind in ("letter", "word"):
        if reader.scope.bound_as(Look(first.text, first.font)):
            return False
        if first.text in reader.scope.declared:
            return reader.scope.word(Name(first.text)) not in ("real", "int", "nat", "element", "vector") or (
                reader.scope.is_function(Name(first.text)) or reader.scope.is_family(first.text)
            )
        return first.kind == "word" or (first.text[0].isupper() and first.text not in _COUNTING_CAPITALS)
    return (
        _is_word(part) or first.symbol in ("-", "(", "[", r"\{", "*", "+", r"\infty") or first.kind == "text"
    )


def _read_indices(reader: Reader, look: Look, subscript: Tokens) -> tuple[list[Formula], list[Token]]:
    """The indices, and the tokens that are part of the name instead."""
    indices: list[Formula] = []
    label: list[Token] = []
    parts = split(unbraced(subscript), {","})
    two_numerals = reader.scope.names and reader.scope.names.sorts.has("varied", Symbol(look, 2))
    for position, part in enumerate(parts):
        adjacent = 1 < len(part) < 4 and all(token.kind in ("letter", "digit") for token in part)
        read = None
        if part and not _is_label(reader, part) and not find(part, RELATIONS):
            if adjacent and (part[0].kind == "letter" or two_numerals or re.match(r"0|1\D", spelled(part))):
                read = [reader.value([token]) for token in part]
            else:
                read = reader.attempt(lambda part=part: [reader.value(part)])  # type: ignore[misc]
        if read and not all(domain_of(reader, index) for index in read):
            read = None
        indices += read or []
        label += [] if read else [*[Token(",")] * position, *part]
    return indices, label


def _read_upper_indices(reader: Reader, head: Symbol) -> list[Formula]:
    """`w^{(t)}`, and `w^t` on a vector or on a number that goes with one."""
    if not reader.at("^"):
        return []
    start, scope = reader.position, reader.scope
    script = unbraced(reader.script())
    if script and script[-1].text in (r"\top", "T") and enclosed(script[:-1]) == "()":  # `x^{(k)\top}`
        *script, mark = script
        reader.splice(start, reader.position, [Token("^", mark.span), mark])
    if enclosed(script) == "()":
        if not any(token.text in COUNTERS | set("tsTKNr") for token in script) and not scope.bound:
            reader.doubt(f"the superscript of `{head.look.identifier}` is taken for an index, not a power")
        return list(reader.values(script[1:-1]))
    iterate = scope.names is not None and scope.names.sorts.shape(head) == "vector"
    if iterate and spelled(script) not in (r"\top", "T", "2") and scope.names:
        scope.names.sorts.shapes.setdefault(head._replace(above=1), "vector")
        return [reader.value(script)]
    if scope.names and script and re.fullmatch(r"([-+]\d)?", spelled(script[1:])):
        if is_a_member(head, Symbol(Look(script[0].text, script[0].font)), scope.names.sorts):
            reader.doubt(f"the superscript of `{head.look.identifier}` is taken for an index, not a power")
            return [reader.value(script)]
    reader.position = start
    return []


def _is_atom(tokens: Tokens) -> bool:
    """One symbol, which nobody puts in brackets to multiply by it."""
    rest = [token for token in tokens if token.symbol not in ACCENTS]
    if rest and rest[0].symbol == "{":
        rest = [*rest[1 : closing(rest, 0)], *rest[closing(rest, 0) + 1 :]]
    if all(token.kind == "digit" for token in rest) or spelled(rest) == r"\cdot":
        return bool(rest)
    while len(rest) > 1 and rest[1].symbol in ("_", "^", "'", "("):
        start = 1 if rest[1].symbol in ("'", "(") else 2
        end = closing(rest, start) if start < len(rest) and rest[start].symbol in ("{", "(") else start
        if rest[1].symbol == "^" and spelled(rest[start : end + 1]).strip("{}-").isdigit():
            return False
        rest = [rest[0], *rest[end + 1 :]]
    return len(rest) == 1 and rest[0].kind in ("letter", "word")


def _separators(inner: Tokens) -> list[int]:
    """A lone bar separates too, as in `p(x | y)` and `D(P \\| Q)`."""
    bars = [found for bar in ("|", r"\|") if len(found := find(inner, {bar})) == 1]
    doubled = find(inner, {"|"})
    doubled = doubled if len(doubled) == 2 and doubled[1] - doubled[0] == 1 and doubled[0] else []
    return sorted([*find(inner, _SEPARATORS), *doubled, *(found[0] for found in bars)])


def _call_brackets(reader: Reader, head: Symbol, power: Tokens | None) -> Tokens | None:
    """Takes the bracket that comes next if it holds arguments, and not a factor."""
    start, look = reader.position, head.look
    word = look.stem not in GREEK and len(look.stem) > 1
    if reader.at("{") and reader.peek(1).symbol == "(" and enclosed(unbraced(reader.bracketed())) == "()":
        reader.splice(start, reader.position, reader.tokens[start + 1 : reader.position - 1])
    reader.position = start
    if look.stem in UNKNOWN_FUNCTIONS and not reader.at("(", "[", r"\{") and reader.at_factor():
        mark = reader.mark()
        reader.factor()
        if reader.at_factor():
            reader.choose(f"`{look.stem}` takes one factor", "it takes more", reader.peek().span)
        return reader.taken(mark)
    if not reader.at("(", "[", r"\{") or spelled(power or ()) in (r"\top", "T"):
        return None
    opener, inner = reader.peek(), reader.bracketed()
    of_set = (
        any(token.symbol in (r"\cup", r"\cap") or token.font in SET_FONTS for token in inner[:3])
        or look.font in SET_FONTS
    )
    if (
        word
        or of_set
        or (matrices.function_written(look) and any(token.text[0].isupper() for token in inner))
        or _separators(inner)
        or set(look.marks) & _DERIVED - {"Delta", "d"}
        or find(inner, RELATIONS | {r"\mapsto"})
    ):
        is_call = True
    elif opener.symbol != "(":
        is_call = look.font == "blackboard" or (opener.symbol == "[" and _is_atom(inner))
        may_be_one = look.stem in FUNCTION_LETTERS or re.fullmatch(r"[ijkmnt][-+]\d", spelled(inner))
        if not is_call and may_be_one and not names_of(reader, inner).sorts.has("factor", head):
            reader.assume(f"`{look.identifier}` before a bracket is a factor", opener.span)
    else:
        is_call = _is_call(reader, head, opener, inner)
    reader.position = reader.position if is_call else start
    return inner if is_call else None


def _is_call(reader: Reader, head: Symbol, opener: Token, inner: Tokens) -> bool:
    """`c(x + 1)`: the nearest text that uses `c` as a function or as a factor decides."""
    names, look = names_of(reader, inner), head.look
    lettered = look.stem in FUNCTION_LETTERS
    followers = [*(token.symbol for token in inner[1:]), ""]
    own = (
        token.text == look.stem and after not in ("(", "_")
        for token, after in zip(inner, followers, strict=False)
    )
    if head == Symbol(Look(look.stem)) and not _is_atom(inner) and any(own):
        return False  # `p(1 - p)`
    if reader.at("^") and _is_atom(inner) and find(inner, {"^"}):  # `(x^t)^2` needs its brackets
        if look.stem in NUMBER_LETTERS:
            return names.sorts.before_a_bracket(head) == (True, False)
        if not lettered and not names.surveying:
            reader.assume(f"`{look.identifier}` before a bracket is a function", reader.since(opener))
    is_activated = look.stem == "sigma" and inner[0].text == "W" and not reader.at("^") if inner else False
    if _is_atom(inner) or is_activated:
        names.record("called", head)
    if names.surveying or is_activated:
        return _is_atom(inner) or lettered or is_activated
    called, factor = names.sorts.before_a_bracket(head)
    factor |= not called and not lettered and names.sorts.shape(head) == "matrix"
    factor |= head.is_plain and bool(reader.scope.bound_as(look)) and not lettered and not called
    name, span = look.identifier, reader.since(opener)
    if called and factor and (not _is_atom(inner) or reader.at("^")):
        function = lettered or _is_atom(inner) or (len(inner) == 3 and inner[0].text in TIMES)
        reader.assume(f"`{name}` before a bracket is a {'function' if function else 'factor'}", span)
        return function
    if called or factor:
        return called
    if not lettered and (reader.at("^", "!") or opener.gap == "thin" or names.sorts.has("bare", head)):
        reader.assume(f"`{name}` before a bracket is a factor", span)
        return False
    if not lettered:
        reader.doubt(f"`{name}` may be a factor rather than a function")
    return True


def _value(
    reader: Reader, head: Symbol, indices: list[Formula], hidden: list[Formula], start: Token
) -> Formula:
    names, look = names_of(reader, [start]), head.look
    if _VAGUE.search(look.stem):
        raise Inexact(f"`{look.stem}` stands for no one value", reader.since(start))
    names.record("written", head)
    if not reader.at("(", "[", r"\{"):
        names.record("bare", head)
    if not reader.at("(", "[", r"\{") and (
        reader.at_factor() or reader.at("^", "/") or _follows_factor(reader, start)
    ):
        names.record("factor", head)
    if len(look.stem) > 1 and look.stem.islower() and look.stem not in GREEK and reader.at_factor():
        reader.assume(f"`{look.stem}` is a factor, not an operator", reader.since(start))
    entry = Entry(head, names.sorts.shape(head))
    if entry.shape == "matrix" and look.font in SET_FONTS and reader.at_factor():
        reader.assume(f"`{look.identifier}` is a linear operator", reader.since(start))
    if head.is_plain and (bound := reader.scope.bound_as(look)):
        return Name(bound)
    if head.below == 1 and not head.above and isinstance(indices[0], Number) and indices[0].text.isdigit():
        numbered = Look(look.stem, look.font, look.marks, indices[0].text)
        if bound := reader.scope.bound_as(numbered):
            return Name(bound)
        if not names.surveying and not names.sorts.has("varied", head):
            entry, indices = replace(entry, suffix="_" + indices[0].text), []
    return applied(reader, entry, reader.since(start), indices, hidden=[*hidden, *_own_letter(reader, entry)])


def _follows_factor(reader: Reader, start: Token) -> bool:
    written = next((place for place, token in enumerate(reader.tokens) if token is start), 0)
    before = list(reader.tokens[written - 1 : written]) if written else []
    return bool(before) and (
        before[0].kind in ("letter", "digit") or before[0].symbol in OPERATORS - {"+", "-"}
    )


def _own_letter(reader: Reader, entry: Entry) -> list[Formula]:
    """Where `x` varies, so do `x_i` as its coordinate, `x(t)` as its value, and `\\nabla x`."""
    scope, symbol, look = reader.scope, entry.symbol, entry.symbol.look
    names = names_of(reader, ())
    found: list[Formula] = []
    bases = {Look(look.stem, look.font, look.marks), Look(look.stem, look.font), Look(look.stem)}
    bases |= {Look(look.stem, font, look.marks) for font in ("bold", "arrow")}
    for base in sorted(bases):
        name = scope.bound_as(base) or (names.plain(base) if base in scope.parameters else "")
        if not name or Symbol(base) == symbol:
            continue
        shape = scope.shape(Name(name))
        coordinate = (
            bool(symbol.below or symbol.above) and entry.shape == "number" and base.marks == look.marks
        )
        if shape == "number":
            open_shape = names.sorts.sure_shape(Symbol(base)) is None
            passed_too = scope.binder(name) is None and look._replace(label="indexed") in scope.parameters
            coordinate &= open_shape and not entry.suffix and not passed_too and not symbol.arguments
        value = (
            bool(symbol.arguments)
            and not symbol.below
            and (base.marks == look.marks or "prime" in look.marks)
        )
        derived = set(look.marks) & (_DERIVED if scope.binder(name) else {"grad", "hess", "partial", "inv"})
        if coordinate or value or derived:
            found.append(Name(name))
    return found


def _call(
    reader: Reader, head: Symbol, indices: list[Formula], inner: Tokens, hidden: list[Formula], start: Token
) -> Formula:
    names = names_of(reader, inner)
    cuts = _separators(inner)
    symbol = head._replace(arguments="(" + "".join(inner[cut].text.replace(r"\mid", "|") for cut in cuts))
    if head.look.stem in _DENSITIES and not head.below:  # `p(x)` and `p(y)` may be two densities
        letters = " ".join(
            token.text for token in inner if token.kind == "letter" and token.text not in TIMES
        )
        symbol = symbol._replace(look=head.look._replace(label=f"{head.look.label} {letters}".strip()))
    span = reader.since(start)

    def read() -> Formula:
        ends = zip([-1, *cuts], [*cuts, len(inner)], strict=True)
        arguments = [reader.value(inner[a + 1 : b]) for a, b in ends if b - a > 1 or not cuts]
        if not cuts and not indices and (name := matrices.function_written(head.look)):
            if not names.surveying and reader.scope.shape(arguments[0]) == "matrix":
                return matrices.function_of(reader, name, arguments[0])
        entry = Entry(symbol, names.sorts.shape(symbol))
        return applied(reader, entry, span, indices, arguments, [*hidden, *_own_letter(reader, entry)])

    return reader.attempt(read) or _by_text(reader, symbol, indices, inner, hidden, start)


def _by_text(
    reader: Reader,
    symbol: Symbol,
    indices: Sequence[Formula],
    inner: Tokens,
    hidden: list[Formula],
    start: Token,
) -> Formula:
    """`f(X_1, \\dots, X_n)` and `KL(P^n \\| Q^n)`, whose arguments are not values of the language."""
    names = names_of(reader, inner)
    label = f"{symbol.look.label} ( {text_of(inner)} )"
    symbol = symbol._replace(look=symbol.look._replace(label=label), unknown=True)
    entry = Entry(symbol, names.sorts.shape(symbol), shown=f"{symbol.look.stem}({spelled(inner)})")
    hidden = [*hidden, *varying_letters(reader, [start, *inner])]
    return applied(reader, entry, reader.since(start), indices, hidden=hidden)
