"""What brackets and braces hold: a group, an inner product, a set, a tuple or cases."""

from __future__ import annotations

from collections.abc import Callable

from derive.language.formulas import Binary, Conditional, Formula, Group, Name, Number
from derive.language.latex.grammar.inner_products import note_a_product, subscripted
from derive.language.latex.grammar.reader import Reader, call
from derive.language.latex.naming.unknowns import unknown
from derive.language.latex.operators.domains import read_braces
from derive.language.latex.sorts.symbols import FUNCTION_LETTERS, Look, Symbol
from derive.language.latex.tokens import (
    CLOSERS,
    CONNECTIVES,
    RELATIONS,
    Tokens,
    closing,
    find,
    span_of,
    spelled,
    split,
    trimmed,
    unbraced,
)
from derive.language.latex.typography.vocabulary import ACCENTS
from derive.source import InputError

_CASES = ("cases", "dcases", "array")


def read_brackets(reader: Reader, read_atom: Callable[[], Formula]) -> Formula:
    opener, mark = reader.peek(), reader.mark()
    start, inferring = reader.position, reader.scope.names is not None
    if opener.symbol == r"\{" and reader.peek(1).font == "array":  # `\left\{ ... \right.`
        reader.take()
        opener = reader.peek()
    elif opener.symbol in ("(", "[") and inferring:
        end = closing(reader.tokens, start)
        if find(reader.tokens[start + 1 : end], {",", ";"}) and not find(
            reader.tokens[start + 1 : end], RELATIONS
        ):
            reader.position = end + 1
            if reader.at("_"):
                reader.scripts()
            return unknown(reader, reader.taken(mark))
    inner = reader.bracketed()
    if inferring and opener.symbol in ("[", r"\{") and _is_needless(reader, inner, start):
        reader.assume("the brackets only group, and take no whole or fractional part", reader.since(opener))
    if opener.symbol == r"\langle":
        return _inner_product(reader, inner, mark)
    if opener.symbol == r"\begin":
        if opener.font in _CASES and (opener.font != "array" or mark[0][start].symbol == r"\{"):
            cases = reader.attempt(lambda: _read_cases(reader, inner, mark))
            is_a_system = not cases and any(
                find(split(row, {"&"})[0], RELATIONS) for row in split(inner, {"\\\\"})
            )
            return cases or (
                _read_cases(reader, inner, mark) if is_a_system else unknown(reader, reader.taken(mark))
            )
        if inferring and opener.font.endswith(("matrix", "array")):
            return unknown(reader, reader.taken(mark))
        raise InputError(f"cannot read the environment `{opener.font}`", opener.span)
    if opener.symbol == r"\{" and not _is_a_sum_in_a_product(reader, inner, start):
        members = reader.attempt(lambda: read_braces(reader, inner, reader.since(opener)))
        if members is None or (inferring and reader.at("_") and reader.scripts()):
            return unknown(reader, reader.taken(mark), "set")
        return members
    if opener.symbol == "{":
        return _read_group(reader, inner, start, read_atom)
    if inferring and _is_applied(reader, inner):
        reader.bracketed()
        return unknown(reader, reader.taken(mark))
    return Group(reader.statement(inner) if find(inner, RELATIONS | {r"\mapsto"}) else reader.value(inner))


def _is_a_sum_in_a_product(reader: Reader, inner: Tokens, start: int) -> bool:
    """`c \\{a + b\\}` is no set, even if `a + b` cannot be read."""
    before = reader.tokens[start - 1] if start else reader.end
    follows_a_factor = before.kind in ("letter", "digit") or before.symbol in ("}", ")")
    lists = find(inner, RELATIONS | {",", ";", ":", "|", r"\mid", r"\dots"}) or reader.at("_")
    return follows_a_factor and not lists and any(find(inner, {"+", "-"}))


def _is_needless(reader: Reader, inner: Tokens, start: int) -> bool:
    """`[n/2]` and `\\{x\\}` as whole terms."""
    is_simple = len(inner) < 4 and all(t.kind in ("letter", "digit") or t.symbol == "/" for t in inner)
    is_first = not start or reader.tokens[start - 1].symbol in ("+", "-")
    return is_simple and is_first and not (reader.events or reader.at("^", "_") or reader.at_factor())


def _is_applied(reader: Reader, inner: Tokens) -> bool:
    """`(f + g)(x)` and `(Tf)(x)`."""
    if not (inner and reader.at("(")) or reader.scope.names is None or find(inner, {r"\mapsto"}):
        return False
    sorts, scope = reader.scope.names.sorts, reader.scope
    followers = [*(token.symbol for token in inner[1:]), ""]
    bare = [
        t
        for t, after in zip(inner, followers, strict=True)
        if t.kind == "letter" and after not in ("(", "_", "'")
    ]
    one_argument = reader.peek(2).symbol == ")" and reader.peek(1).kind in ("letter", "word")
    return bool(find(inner, {r"\circ"})) or any(
        scope.is_function(Name(t.text))
        or (
            not scope.knows(t.text)
            and one_argument
            and (t.text in FUNCTION_LETTERS or sorts.has("called", Symbol(Look(t.text))))
        )
        for t in bare
    )


def _inner_product(reader: Reader, inner: Tokens, mark: tuple[Tokens, int]) -> Formula:
    scope = reader.scope
    sides = split(inner, {","})
    below = unbraced(reader.script()) if scope.names and reader.at("_") else ()
    if scope.names and (len(sides) != 2 or r"\cdot" in map(spelled, sides) or find(below, {",", r"\cdot"})):
        return unknown(reader, reader.taken(mark))
    if below and spelled(below) not in ("2", "F"):
        known = reader.attempt(lambda: _in_a_space(reader, tuple(map(reader.value, sides)), below))
        return known or unknown(reader, reader.taken(mark), "number")
    if len(sides) != 2:
        raise InputError("an inner product has two arguments", span_of(reader.taken(mark)))
    left, right = map(reader.value, sides)
    if not scope.surveying and scope.shape(left) == "matrix":
        return call("trace", Binary("*", call("transpose", left), right))
    if reader.lenient and not scope.surveying and not any(map(scope.declaration, (left, right))):
        if any(scope.shape(side) != "vector" and side != Number("0") for side in (left, right)):
            raise InputError("cannot tell of what this is an inner product", span_of(inner))
    return call("dot", left, right)


def _in_a_space(reader: Reader, vectors: tuple[Formula, ...], below: Tokens) -> Formula | None:
    note_a_product(reader, below)
    if reader.scope.surveying:
        reader.evidence += [call("vector norm", vector) for vector in vectors]
    return subscripted(reader, vectors, below)


def _read_group(reader: Reader, inner: Tokens, start: int, read_atom: Callable[[], Formula]) -> Formula:
    """Braces do not print, so they are read only where the printed formula groups as they do."""
    opener, before = reader.tokens[start], reader.tokens[start - 1] if start else None
    if _is_one_symbol(unbraced(inner)) and not (
        reader.at("^", "_") and find(unbraced(inner), {reader.peek().symbol})
    ):
        reader.splice(start, reader.position, unbraced(inner))
        return read_atom()
    formula = reader.value(inner)
    free_before = before is None or before.symbol in RELATIONS | CONNECTIVES | {"+", ","}
    free_after = reader.peek() is reader.end or reader.at(*RELATIONS, *CONNECTIVES, *CLOSERS, "+", "-", ",")
    is_sum = bool(find(inner, {"+", "-"} | RELATIONS))
    is_product = isinstance(formula, Binary) and inner[0].symbol != r"\frac" and formula.operator != "^"
    divides = before is not None and before.symbol == "/"
    if (is_sum and not (free_before and free_after)) or (is_product and (divides or reader.at("^", "!"))):
        reader.choose(
            "the braces group", "they do not, as printed", reader.since(opener), "use round brackets"
        )
    return formula


def _is_one_symbol(tokens: Tokens) -> bool:
    """A letter with its accents and scripts."""
    position = 0
    while position < len(tokens) and tokens[position].symbol in ACCENTS:
        position += 1
    wanted = True
    while position < len(tokens):
        token = tokens[position]
        if wanted and (token.symbol == "{" and position or token.kind in ("letter", "word") or position > 1):
            position, wanted = closing(tokens, position) if token.symbol == "{" else position, False
        elif not wanted and token.symbol in ("_", "^", "'"):
            wanted = token.symbol != "'"
        else:
            return False
        position += 1
    return not wanted


def _read_cases(reader: Reader, inner: Tokens, mark: tuple[Tokens, int]) -> Formula:
    branches = []
    for row in split(inner, {"\\\\"}):
        cells = [
            trimmed([t for t in cell if t.symbol != r"\quad"], {",", ".", ";"}) for cell in split(row, {"&"})
        ]
        cells = [cell for cell in cells if cell]
        if len(cells) == 1 and (cuts := find(cells[0], {r"\if", r"\forall", r"\otherwise"})):
            cells = [trimmed(cells[0][: cuts[0]], {","}), cells[0][cuts[0] :]]
        if len(cells) > 1:
            condition = [token for cell in cells[1:] for token in cell]
            branches.append((cells[0], condition[condition[0].symbol in (r"\if", r"\forall") :]))
        elif cells:
            raise InputError("a case has a value, then `&`, then its condition", span_of(row))
    if reader.scope.names and any(spelled(value).lstrip("+-") == r"\infty" for value, _ in branches):
        return unknown(reader, reader.taken(mark))
    if branches and spelled(branches[-1][1]) == r"\otherwise":
        formula = reader.value(branches.pop()[0])
    elif branches and reader.scope.names:
        formula = unknown(reader, reader.taken(mark), reader.scope.shape(reader.value(branches[0][0])))
    else:
        raise InputError(r"the last case must be `\text{otherwise}`", span_of(reader.taken(mark)))
    for value, condition in reversed(branches):
        formula = Conditional(reader.statement(condition), reader.value(value), formula, span=span_of(value))
    return formula
