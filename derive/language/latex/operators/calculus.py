"""Integrals, derivatives and limits."""

from __future__ import annotations

from functools import partial
from itertools import accumulate

from derive.language.binding import ungrouped
from derive.language.formulas import (
    Binary,
    Call,
    Clause,
    Conditional,
    Formula,
    Group,
    Index,
    Name,
    Number,
    Range,
    Unary,
)
from derive.language.latex.grammar.reader import Factor, Reader, call
from derive.language.latex.grammar.scope import mentions
from derive.language.latex.guesses import ambiguous
from derive.language.latex.naming.names import read_plain_name
from derive.language.latex.naming.unknowns import unknown
from derive.language.latex.operators.binders import read_body
from derive.language.latex.operators.measures import is_d, read_weighted_mean
from derive.language.latex.operators.ranges import INFINITY, indexes
from derive.language.latex.sorts.symbols import COUNTERS, Look
from derive.language.latex.tokens import RELATIONS, Tokens, find, span_of, spelled, split, unbraced
from derive.language.latex.typography.vocabulary import ACCENTS
from derive.language.walk import descendants
from derive.source import InputError

INTEGRALS = frozenset({r"\int", r"\iint", r"\oint"})

_APPROACHES = {r"\to": "", r"\downarrow": "right", r"\uparrow": "left"}
_PROCESSES = frozenset("BFGMNWXYZ")
_MEASURES = _PROCESSES | {"mu", "nu", "pi", "P", "Q", "H"}
_SIDES = {"+": "right", "-": "left"}
_SMOOTH_IN_N = frozenset({"exp", "log", "sqrt", "abs", "max", "min", "sinh", "cosh", "tanh"})


def at_differential(reader: Reader) -> bool:
    """Whether `dx` comes next in an integral. A declared `d` is a factor while others follow it."""
    if not (reader.integrals and is_d(reader.peek()) and reader.peek(1).kind in ("letter", "word")):
        return False
    if reader.peek().kind == "word" or not reader.scope.knows("d"):
        return True
    later = reader.tokens[reader.position + 2 :]
    later = split(later, {"=", "<", "<=", ">", ">=", r"\int"})[0]
    pairs = zip(later, later[1:], strict=False)
    return sum(is_d(first) and second.kind == "letter" for first, second in pairs) < reader.integrals


def read_integral(reader: Reader) -> Formula:
    return reader.attempt(lambda: _read_integral(reader)) or _read_unknown_integral(reader)


def _read_unknown_integral(reader: Reader) -> Formula:
    """Against a measure, over a set, or with no ends. It runs through its differentials."""
    mark = reader.mark()
    is_single = reader.take().symbol == r"\int"
    has_ends = reader.scripts()[1] is not None
    scripts, start = reader.taken(mark)[1:], reader.position
    rest = split(reader.tokens[reader.position :], RELATIONS | {",", reader.open_bar or ","})[0]
    terms = [*find(rest, {"+", "-"}), len(rest)]
    differentials = [
        place
        for place, token in enumerate(rest[:-1])
        if is_d(token) and rest[place + 1].kind in ("letter", "word")
    ]
    if not differentials and len(terms) > 1:
        reader.choose("the integral ends at the next `+` or `-`", "it goes on", rest[terms[0]].span)
    reader.position += next(end for end in terms if end > min(differentials, default=0) or end == len(rest))
    term = reader.tokens[start : reader.position]
    depths = accumulate((token.symbol == "{") - (token.symbol == "}") for token in term)
    unscripted = (token for token, depth in zip(term, depths, strict=True) if not depth)
    is_closed = sum(token.symbol in INTEGRALS for token in term) + 1 == sum(
        is_d(token) for token in unscripted
    )
    read = partial(read_weighted_mean, reader, scripts, term, has_ends)
    return (reader.attempt(read) if is_single and is_closed else None) or unknown(reader, reader.taken(mark))


def _read_integral(reader: Reader) -> Formula:
    if not reader.at(r"\int"):
        raise reader.unexpected()
    start = reader.take()
    below, above = reader.scripts()
    if below is not None and above is not None:
        below = split(below, {"="})[-1]
        low, high = reader.value(below), reader.value(above)
    elif below and above is None and (spelled(below), below[0].font) == ("R", "blackboard"):
        low, high = Unary("-", INFINITY), INFINITY
    else:
        raise InputError("an integral needs both of its ends", reader.since(start))
    ends = Range(low, high, span=reader.since(start))
    reader.integrals += 1
    if reader.at(r"\frac") and _starts_with_differential(reader):
        name, body = _fraction_with_differential(reader)
    else:
        with reader.scope.binding(*_coming_variable(reader)):
            body = Number("1") if at_differential(reader) else reader.expression()
        if not at_differential(reader):
            raise reader.unexpected("a differential such as `dx`")
        reader.take()
        measure = reader.scope.names and (
            reader.peek().text in _MEASURES and not mentions(body, reader.peek().text)
        )
        if (
            reader.scope.names
            and reader.peek().text in _PROCESSES
            and reader.peek().text not in reader.scope.declared
        ):
            reader.assume(f"`{reader.peek().text}` is a real variable, not a process", reader.peek().span)
        name = read_plain_name(reader)
        if (reader.at("(") and not reader.peek().gap) or reader.at("_") or measure:
            raise InputError(
                "cannot read an integral against a measure", reader.peek().span, "write a density"
            )
    reader.integrals -= 1
    if reader.at_factor() and not reader.at(r"\int") and _written_next(reader, name):
        raise ambiguous("this factor is integrated", "it follows the integral", reader.peek().span)
    body = body.inner if isinstance(body, Group) else body
    return call("integral", body, clauses=(Clause(name, ends, span=ends.span),))


def _coming_variable(reader: Reader) -> list[Clause]:
    """The variable of the differential that will close this integral, where names are inferred."""
    rest, names = reader.tokens[reader.position :], reader.scope.names
    inner = 0
    for token, following in zip(rest, rest[1:], strict=False):
        inner += token.symbol in INTEGRALS
        if names and is_d(token) and following.kind == "letter" and (inner := inner - 1) < 0:
            declared = following.text in reader.scope.declared
            return [
                Clause(
                    following.text if declared else names.plain(Look(following.text, following.font)),
                    Name("real"),
                )
            ]
    return []


def _written_next(reader: Reader, name: str) -> bool:
    """Whether the name is written in what is left of the term."""
    rest = split(reader.tokens[reader.position :], {"+", "-", "=", "<", "<=", ">", ">=", ","})[0]
    return any(token.text == name for token in rest)


def _starts_with_differential(reader: Reader) -> bool:
    brace, d, variable, end = (reader.peek(ahead) for ahead in range(1, 5))
    is_one = is_d(d) and (d.kind == "word" or not reader.scope.knows("d"))
    return brace.symbol == "{" and is_one and variable.kind == "letter" and end.symbol == "}"


def _fraction_with_differential(reader: Reader) -> tuple[str, Formula]:
    """`\\frac{dx}{1 + x}`."""
    start = reader.take()
    name = reader.within(reader.argument()[1:], lambda: read_plain_name(reader))
    divisor = Factor(reader.value(reader.argument()), "/")
    return name, reader.placed(reader.product([Factor(Number("1")), divisor]), start)


def read_derivative(
    reader: Reader, numerator: Tokens, denominator: Tokens, mark: tuple[Tokens, int]
) -> Formula | None:
    """What `\\frac{d}{dx}` or `\\frac{d^2}{dx^2}` is applied to, if the fraction is one of them."""
    if len(denominator) < 2 or not numerator or numerator[0].text != denominator[0].text:
        return None
    d = numerator[0]
    if d.symbol != r"\partial" and not (is_d(d) and (d.kind == "word" or not reader.scope.knows("d"))):
        return None
    if denominator[1].kind not in ("letter", "word") and denominator[1].symbol not in {"{", "(", *ACCENTS}:
        return None
    order = spelled(numerator[1:]).replace("{", "").replace("}", "")
    plain = order in ("", "^2", "^3", "^4") and spelled(denominator[2:]) == spelled(numerator[1:])
    variable = reader.value(denominator[1:2]) if plain else None
    if not plain and (derivative := reader.attempt(partial(_of_numerator, reader, numerator, denominator))):
        return derivative
    if not isinstance(variable, Name) or reader.scope.shape(variable) != "number":
        if reader.scope.names is None:
            raise InputError("cannot read this derivative", span_of(numerator), r"write `\frac{d}{dx} f(x)`")
        if reader.at_factor() and not any(token.kind in ("letter", "word") for token in numerator[1:]):
            reader.factors()
        elif reader.at("("):  # the point at which it is taken
            reader.bracketed()
        return unknown(reader, reader.taken(mark))
    with reader.scope.binding(*[Clause(variable.name, Name("real"))] * bool(reader.scope.names)):
        body = read_body(reader, "diff", [variable.name])
        if reader.scope.names and reader.scope.shape(body) != "number":
            return unknown(reader, reader.taken(mark), reader.scope.shape(body))
    for _ in range(int(order[1:] or 1)):
        body = call("diff", body, variable)
    return body


def _of_numerator(reader: Reader, numerator: Tokens, denominator: Tokens) -> Formula | None:
    """`\\frac{d f(x)}{dx}`. In `\\frac{dy}{dx}` and `\\frac{dP(x)}{dx}` more is meant than is shown."""
    scope = reader.scope
    is_shown = numerator[-1].symbol in (")", "]") and numerator[1].text not in ("^", "P", "Q", "mu", "nu")
    if scope.names is None or len(denominator) != 2 or not is_shown:
        return None
    variable = reader.value(denominator[1:])
    if not isinstance(variable, Name) or scope.shape(variable) != "number":
        return None
    with scope.binding(Clause(variable.name, Name("real"))):
        body = ungrouped(reader.value(numerator[1:]))
        if scope.surveying:  # by a vector or a matrix, it would not have the shape of its body
            reader.evidence.append(body)
            return None
        values = [node for node in descendants(body) if isinstance(node, Call) and scope.entry(node)]
        is_plain = all(value.arguments == (variable,) for value in values) and mentions(body, variable.name)
        return call("diff", body, variable) if is_plain and scope.shape(body) == "number" else None


def read_limit(reader: Reader) -> Formula:
    mark, start = reader.mark(), reader.take()
    below, above = reader.scripts()
    below = unbraced(below or ())
    arrows = find(below, _APPROACHES)
    if above is not None or len(arrows) != 1 or (reader.scope.names and arrows[0] != 1):
        if reader.scope.names:
            read_body(reader, "limit", [token.text for token in below if token.kind == "letter"])
            return unknown(reader, reader.taken(mark))
        raise InputError(r"a limit needs a subscript such as `x \to 0`", reader.since(start))
    name = reader.within(below[: arrows[0]], lambda: read_plain_name(reader))
    target, side = _one_sided(below[arrows[0] + 1 :])
    side = side or _APPROACHES[below[arrows[0]].text]
    point = reader.value(target)
    whole = reader.scope.word(Name(name)) in ("int", "nat")
    with reader.scope.binding(Clause(name, Name("real"))):
        body = read_body(reader, "limit", [name])
    if reader.scope.names and reader.scope.shape(body) != "number":
        return unknown(reader, reader.taken(mark), reader.scope.shape(body))
    reader.gap("the limit may be meant within the domain of its formula, or be infinite")
    counted = name in COUNTERS | {"N"} and name not in reader.scope.declared and not _is_smooth(body, name)
    if point == INFINITY and (whole or counted or indexes(name, body)):
        return call("limit", body, clauses=(Clause(name, Range(_first_index(reader, body), INFINITY)),))
    side = side or _only_side(body, Name(name), point)
    sides = [Name(side)] if side and point not in (INFINITY, Unary("-", INFINITY)) else []
    return call("limit", body, Name(name, span=below[0].span), point, *sides)


def _is_smooth(body: Formula, name: str) -> bool:
    """Whether a limit along the reals is as good as one along the whole numbers."""
    for node in descendants(body):
        match node:
            case Call(function) if mentions(node, name) and getattr(function, "name", "") not in _SMOOTH_IN_N:
                return False
            case Binary("^", base, exponent) if mentions(exponent, name) and isinstance(
                ungrouped(base), Unary
            ):
                return False
    return True


def _only_side(body: Formula, variable: Name, point: Formula) -> str:
    """The side of the point on which the body is defined, if a logarithm or a root rules one out."""
    signs = set()
    for node in descendants(body):
        match node:
            case Call(Name("log" | "sqrt"), (inner,)):
                signs.add(_crossing(inner, variable, point))
            case Binary("^", inner, exponent) if mentions(exponent, variable.name) or _is_half(exponent):
                signs.add(_crossing(inner, variable, point))
    guarded = any(isinstance(node, Conditional) for node in descendants(body))
    return "" if guarded else {1: "right", -1: "left"}.get(sum(signs), "")


def _is_half(exponent: Formula) -> bool:
    match ungrouped(exponent):
        case Binary("/", Number(odd), Number("2" | "4")):
            return odd[-1] in "13579" and odd.isdigit()
    return False


def _crossing(formula: Formula, variable: Name, point: Formula) -> int:
    """1 if the formula plainly goes from negative to positive at the point, -1 if the other way, else 0."""
    match ungrouped(formula):
        case Name() as name:
            return int(name == variable and point == Number("0"))
        case Binary("-", left, right) if {left, right} == {variable, point}:
            return 1 if left == variable else -1
        case Binary("-", Number("1"), Binary("^", base, Number())) if (base, point) == (
            variable,
            Number("1"),
        ):
            return -1
        case Unary("-", inner):
            return -_crossing(inner, variable, point)
        case Binary("*" | "/", Number(text), inner) | Binary("/", inner, Number(text)) if float(text):
            return _crossing(inner, variable, point)
        case Call(Name("sin" | "sinh" | "tanh"), (inner,)) if ungrouped(inner) == variable:
            return _crossing(inner, variable, point)
    return 0


def _first_index(reader: Reader, body: Formula) -> Formula:
    """A sequence starts at 1, or later if a family in it does."""
    declarations = (reader.scope.declaration(node) for node in descendants(body) if isinstance(node, Index))
    lows = [span.low for declaration in declarations if declaration for span in declaration.ranges]
    return next((low for low in lows if low not in (Number("0"), Number("1"))), Number("1"))


def _one_sided(tokens: Tokens) -> tuple[Tokens, str]:
    """Takes the sign off `0^+`, `0_+` and `0+`."""
    if len(tokens) > 1 and tokens[-1].symbol in _SIDES:
        return tokens[: -2 if tokens[-2].symbol in ("^", "_") else -1], _SIDES[tokens[-1].text]
    return tokens, ""
