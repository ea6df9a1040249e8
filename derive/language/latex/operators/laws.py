"""Named laws, and the divergences and entropies of laws."""

from __future__ import annotations

import re
from functools import partial

from derive.language.binding import ungrouped
from derive.language.formulas import Binary, Call, Formula, Group, Name, Number, Range
from derive.language.latex.grammar.reader import Reader, call
from derive.language.latex.operators.domains import read_set
from derive.language.latex.sorts.symbols import Look, Symbol
from derive.language.latex.tokens import Tokens, enclosed, find, span_of, spelled, split, unbraced
from derive.language.latex.typography.vocabulary import LAWS
from derive.source import InputError

_PARAMETERS = {"Normal": 2, "Binomial": 2, "uniform": 2, "signs": 0}  # the others have one
# The library states what it knows of these laws as properties of a variable.
_PROPERTIES = {"Normal": "normal", "Bernoulli": "bernoulli", "signs": "rademacher"}
_MEASURE = re.compile(
    r"(?P<KL>([Dd]_)?KL)|(?P<D>D)|(?P<TV>(([Dd]|delta)_)?(TV|tv))|(?P<entropy>H)|(?P<mutual_information>I)"
)
_RANDOM_LETTERS = frozenset("UVWXYZ")


def _read_named_law(reader: Reader) -> Call:
    token = reader.peek()
    if len(word := _letters_ahead(reader)) > 1 and word in LAWS:
        reader.position += len(word) - 1
    elif (word := token.text) not in LAWS or (token.kind == "letter" and reader.scope.knows(word)):
        raise reader.unexpected("a named law")
    reader.take()
    name = LAWS[word]
    parameters: tuple[Formula, ...] = ()
    if name == "ChiSquared":
        below, above = reader.scripts()
        if word == "chi" and spelled(above or ()) != "2":
            raise reader.unexpected("a named law")
        parameters = (reader.value(below),) if below else ()
    if name == "uniform":
        return _read_uniform(reader)
    if not parameters and reader.at("("):
        parameters = reader.values(reader.bracketed())
    if name == "Binomial" and word == "B" and len(parameters) == 2:
        reader.assume("`B` is the binomial law, not the beta law", token.span, r"write `\mathrm{Bin}`")
    if len(parameters) != _PARAMETERS.get(name, 1):
        raise InputError(f"cannot read these parameters of `{word}`", reader.since(token))
    if any(reader.scope.shape(value) != "number" or _is_identity(reader, value) for value in parameters):
        raise InputError("cannot read the law of a vector", reader.since(token))
    _note_convention(reader, name, parameters)
    return call(name, *parameters)


def _letters_ahead(reader: Reader) -> str:
    """`Bin(n, p)`, typed in italics."""
    count = 0
    while reader.peek(count).kind == "letter" and len(reader.peek(count).text) == 1:
        count += 1
    return spelled(reader.tokens[reader.position : reader.position + count])


def _is_identity(reader: Reader, value: Formula) -> bool:
    value = value.right if isinstance(value, Binary) and value.operator == "*" else value
    entry = reader.scope.entry(value)
    return entry.symbol.look.stem == "I" if entry else value == Name("I") and not reader.scope.knows("I")


def _note_convention(reader: Reader, name: str, parameters: tuple[Formula, ...]) -> None:
    """Authors differ on these. A proof file has the conventions of the plain notation."""
    last = parameters[-1] if parameters else Number("1")
    if name == "Normal" and last == Name("sigma"):
        advice = r"write `\sigma^2`, or use another letter for the variance"
        reader.choose("`sigma` is the variance", "the standard deviation", last.span, advice)
    elif name == "Normal" and reader.scope.names and _is_a_deviation(reader, last):
        reader.assume("the second parameter of the normal law is its variance", last.span)
    elif name == "Geometric" and reader.scope.names:
        reader.assume("the geometric law starts at 1", last.span)
    elif name == "Exponential" and reader.scope.names and last not in (Number("1"), Name("lambda")):
        reader.assume("the parameter of the exponential law is its rate, not its mean", last.span)


def _is_a_deviation(reader: Reader, formula: Formula) -> bool:
    """`2\\sigma`, `\\sigma_1` and `1/\\sqrt{n}`."""
    match ungrouped(formula):
        case Binary("*" | "/", left, right):
            return _is_a_deviation(reader, left) or _is_a_deviation(reader, right)
        case Call(Name("sqrt")):
            return True
    entry = reader.scope.entry(formula)
    return entry is not None and entry.symbol.look.stem == "sigma"


def _read_uniform(reader: Reader) -> Call:
    """On `(a, b)`, `[a, b]` or `([a, b])`, or on a finite set."""
    start = reader.position
    if not reader.at("(", "[", r"\{"):
        raise reader.unexpected("a bracket")
    inner = reader.bracketed()
    written = inner if enclosed(inner) else reader.tokens[start : reader.position]
    ends = split(written[1:-1], {","})
    if reader.scope.names and len(ends) == 2 and spelled(ends[0]) in ("0", "1"):
        if enclosed(written) == r"\{\}" and spelled(ends[1]) not in ("1", "2", "-1"):
            reader.assume("the uniform law has these two values only", span_of(written))
        elif spelled(ends[1]) in ("n", "m", "k", "N", "K"):
            reader.assume("the uniform law is continuous", span_of(written))
    if enclosed(written) != r"\{\}" and len(ends) == 2:
        return call("uniform", *map(reader.value, ends))
    members = read_set(reader, inner if enclosed(written) == "()" else written)
    if not (isinstance(members, Range) or enclosed(written) == r"\{\}" or reader.scope.declaration(members)):
        raise InputError("cannot tell on what this law is uniform", span_of(written))
    return call("uniform", members)


def read_distributed(reader: Reader, variable: Formula) -> Formula:
    """What follows `X \\sim`."""
    tokens = reader.tokens[reader.position :]
    reader.position = len(reader.tokens)
    if tokens and tokens[0].text in reader.scope.declared:
        law = reader.value(tokens)
        if reader.scope.shape(law) == "law" and reader.scope.random_parts(variable):
            return Binary("~", variable, law)
    law = reader.within(tokens, partial(_read_named_law, reader))
    if reader.scope.shape(variable) != "number":
        raise InputError("cannot read the law of a vector", variable.span)
    if name := _PROPERTIES.get(getattr(law.function, "name", "")):
        return call(name, variable, *law.arguments)
    return Binary("~", variable, law)


def named_law(reader: Reader, tokens: Tokens) -> Formula | None:
    if tokens and (tokens[0].text in LAWS or len(tokens) > 3 and tokens[1].kind == "letter"):
        return reader.attempt(lambda: reader.within(tokens, partial(_read_named_law, reader)))
    return None


def _law(reader: Reader, tokens: Tokens) -> Formula:
    if named := named_law(reader, tokens):
        return named
    base, *powers = split(tokens, {"^"})
    if len(powers) == 1 and (power := unbraced(powers[0])) and power[0].symbol == r"\otimes":
        return Binary("^", _law(reader, base), reader.value(power[1:]))
    return reader.value(tokens)


def _is_a_law(reader: Reader, formula: Formula) -> bool:
    formula = formula.left if isinstance(formula, Binary) and formula.operator == "^" else formula
    # An undeclared law under `E` may be random, as a posterior is.
    return reader.scope.shape(formula) == "law" and not (reader.means and reader.scope.entry(formula))


def read_measure(reader: Reader) -> Formula | None:
    """A divergence, an entropy or a mutual information, if one comes next and is one of laws."""
    token = reader.peek()
    if token.text[:1] not in "KDdTtHI" or reader.scope.knows(token.text) or token.font == "cal":
        return None
    size = next((ahead for ahead in range(1, 7) if reader.peek(ahead).symbol in ("(", "[")), 0)
    head = reader.tokens[reader.position : reader.position + size]
    found = _MEASURE.fullmatch("".join(part.text for part in head if part.symbol not in ("{", "}")))
    if not found or (len(head) == 2 and any(reader.scope.knows(part.text) for part in head)):
        return None

    def read() -> Formula:
        reader.position += size
        inner, word = reader.bracketed(), found.lastgroup
        if word == "entropy":
            formula = _entropy(reader, inner, is_upright=token.kind == "word")
        elif word == "mutual_information":
            formula = _information(reader, split(inner, {";"}))
        else:
            formula = _divergence(reader, "TV" if word == "TV" else "KL", inner, needs_bars=word == "D")
        if formula is None:
            raise InputError("this is not one of laws", span_of(inner))
        return formula

    start = reader.position
    try:
        return reader.attempt(read)
    except InputError:
        reader.position = start
        return None


def _divergence(reader: Reader, word: str, inner: Tokens, needs_bars: bool) -> Formula | None:
    sides = [side for side in split(inner, {r"\|", "|", r"\mid", ","}) if side]
    has_bars = bool(find(inner, {r"\|"})) or len(find(inner, {"|"})) == 2
    if len(sides) != 2 or (needs_bars and not has_bars):
        return None
    laws = [_law(reader, side) for side in sides]
    if reader.scope.surveying:
        reader.evidence.append(call("laws", *laws))
    if reader.scope.surveying or not all(_is_a_law(reader, law) for law in laws):
        return None
    if needs_bars:
        reader.assume("`D` is the Kullback-Leibler divergence", span_of(inner), r"write `\mathrm{KL}`")
    return call(word, *laws)


def read_total_variation(reader: Reader, difference: Formula) -> Formula | None:
    """`\\|P - Q\\|_{TV}`, which for some authors is twice the distance."""
    if not (isinstance(difference, Binary) and difference.operator == "-"):
        return None
    laws = difference.left, difference.right
    if not all(_is_a_law(reader, law) for law in laws):
        return None
    advice = r"write `\mathrm{TV}(P, Q)`"
    reader.assume("the total variation norm is at most 1, not 2", difference.span, advice)
    return call("TV", *laws)


def _variables(reader: Reader, parts: list[Tokens]) -> list[Formula] | None:
    """Under `E`, `H(X)` is a function of the value of `X`."""
    scope = reader.scope
    if (
        reader.means
        or not all(parts)
        or any(find(part, {r"\dots", "=", ",", "|", r"\mid"}) for part in parts)
    ):
        return None
    values = [reader.value(part) for part in parts]
    for value in values:
        entry = scope.entry(value)
        lettered = entry and entry.symbol.look.stem in _RANDOM_LETTERS and not entry.symbol.arguments
        if not (lettered and entry and entry.shape == "number" or not entry and scope.random_parts(value)):
            return None
    return values


def _information(reader: Reader, parts: list[Tokens]) -> Formula | None:
    if len(parts) != 2:
        return None
    variables = _variables(reader, [parts[0], *split(parts[1], {"|", r"\mid"})])
    word = {2: "mutual_information", 3: "conditional_information"}.get(len(variables or ()))
    return call(word, *variables) if word and variables else None


def _entropy(reader: Reader, inner: Tokens, is_upright: bool) -> Formula | None:
    """Conditional and joint entropies are written with the mutual information."""
    names = reader.scope.names
    if not is_upright and (names is None or names.sorts.has("called", Symbol(Look("H")))):
        return None
    parts = split(inner, {",", "|", r"\mid"})
    if len(parts) == 1 and _is_a_law(reader, law := _law(reader, inner)):
        return call("entropy", law)
    variables = _variables(reader, parts) if len(parts) <= 2 else None
    if not variables:
        return None
    first, *second = (call("entropy", call("law", variable)) for variable in variables)
    if not second:
        return first
    total = Binary("+", first, second[0]) if find(inner, {","}) else first
    return Group(Binary("-", total, call("mutual_information", *variables)))
