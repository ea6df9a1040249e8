"""Named functions, with or without brackets round their argument."""

from __future__ import annotations

from derive.language.binding import ungrouped
from derive.language.elaboration.builtins import BUILTINS
from derive.language.formulas import (
    Binary,
    Call,
    Comparison,
    Conditional,
    Formula,
    Group,
    Name,
    Number,
    Unary,
)
from derive.language.latex.grammar.reader import Factor, Reader, call
from derive.language.latex.guesses import ambiguous
from derive.language.latex.naming.unknowns import operation, unknown
from derive.language.latex.operators import matrices
from derive.language.latex.operators.domains import read_variables
from derive.language.latex.operators.probability import BRACKETS
from derive.language.latex.operators.ranges import clauses_for
from derive.language.latex.sorts.symbols import BASELESS_LOG
from derive.language.latex.tokens import Token, Tokens, closing, enclosed, find, span_of, spelled
from derive.language.latex.typography.vocabulary import FUNCTIONS, OF_FUNCTIONS, READ_BY_SORT, TRACES
from derive.source import InputError


def curve(reader: Reader, name: str, argument: Formula) -> Formula:
    """Of a vector or a matrix, a function such as `exp` obeys other laws."""
    shape = reader.scope.shape(argument)
    if reader.scope.names and shape in ("vector", "matrix"):
        return operation(reader, f"{shape}_{name}", [argument], shape, argument.span)
    return call(name, argument)


def power(reader: Reader, base: Formula, exponent: Formula) -> Formula:
    shape = reader.scope.shape(base)
    if shape == "matrix" and (known := matrices.power_of(reader, base, exponent)):
        return known
    if reader.scope.names and shape in ("vector", "matrix"):
        return operation(reader, f"{shape}_power", [base, exponent], shape, base.span)
    if reader.scope.names and shape != "number" and not reader.scope.declaration(base):
        raise InputError("cannot read this power", exponent.span)
    match ungrouped(exponent):
        case Binary("/", _, divisor) | Unary("-", Binary("/", _, divisor)) if divisor != Number("2"):
            reader.gap("an odd root of a negative number may be meant")
    return Binary("^", base, exponent)


def quotient(reader: Reader, upper: Formula, lower: Formula) -> Formula:
    if reader.scope.names and reader.scope.shape(lower) in ("vector", "matrix"):
        return operation(reader, "divided", [upper, lower], reader.scope.shape(lower), upper.span)
    return Binary("/", upper, lower)


def root(reader: Reader, radicand: Formula, degree: Formula | None) -> Formula:
    """An odd root of a negative number is negative."""
    if degree is None:
        return curve(reader, "sqrt", radicand)
    exponent = Binary("/", Number("1"), degree, span=degree.span)
    positive = power(reader, radicand, exponent)
    match degree:
        case Number(text) if text[-1] in "13579" and text.isdigit():
            pass
        case Binary("+" | "-", Binary("*", Number("2"), whole), Number("1")) if reader.scope.is_integer(
            whole
        ):
            pass
        case _:
            return positive
    if isinstance(radicand, Number) or not isinstance(positive, Binary):
        return positive
    negative = Unary("-", Binary("^", Unary("-", radicand), exponent))
    return Conditional(Comparison((radicand, Number("0")), (">=",)), positive, negative)


def read_function(reader: Reader) -> Formula:
    mark, start = reader.mark(), reader.take()
    name = "log" if start.text == "ln" else start.text
    base, exponent = reader.scripts()
    if base is not None and name != "log":
        raise InputError(f"`{name}` takes no subscript", span_of(base))
    if exponent is not None and spelled(exponent).startswith(("-", "(", "+", "*")):
        if reader.scope.names is None:
            raise ambiguous(
                "a power", "an inverse or iterated function", span_of(exponent), "write the power last"
            )
        _read_argument(reader, start)
        return unknown(reader, reader.taken(mark))
    argument = _read_argument(reader, start)
    formula = curve(reader, name, argument)
    if name == "log" and base is None:
        reader.logarithms.add(start.text)
        if reader.scope.names and start.text == "log":
            reader.scope.names.record("spelled", BASELESS_LOG)
    if name == "tan":
        formula = Binary("/", call("sin", argument), call("cos", argument))
    if base is not None and spelled(base) != "e":
        formula = Binary("/", formula, call("log", reader.value(base)))
    return (
        power(reader, reader.placed(formula, start), reader.value(exponent))
        if exponent is not None
        else formula
    )


def _read_argument(reader: Reader, function: Token) -> Formula:
    if not reader.at(*BRACKETS, "{"):
        return _read_bare_argument(reader, function)
    start = reader.position
    braced = reader.at("{")
    inner = reader.bracketed()
    if braced and enclosed(inner) not in ("()", "[]", r"\{\}"):
        # Braces do not print, so what follows may look like more of the argument.
        readings = "the braces hold the argument", "they do not group, as printed"
        if reader.at("^", "_", "("):
            reader.position = start
            if len(inner) > 1 and reader.peek(len(inner) + 2).symbol == "^":
                reader.choose(*readings, span_of(inner))
            return _read_bare_argument(reader, function)
        if [cut for cut in find(inner, {"+", "-"}) if cut] or (
            reader.at_factor() and not _at_function(reader)
        ):
            reader.choose(*readings, span_of(reader.tokens[start : reader.position]))
    elif function.text in ("log", "ln") and (reader.at("^", "!") or _sums_in_a_row(reader, inner)):
        advice = r"write `\log((x)^n)` or `(\log x)^n`"
        reader.choose("the logarithm is taken last", "first", reader.since(function), advice)
        reader.position = start
        return _read_bare_argument(reader, function)
    elif braced:
        inner = inner[1:-1]
    elif function.text in ("sin", "cos", "tan") and reader.scope.names and _before_an_angle(reader, inner):
        reader.assume(
            f"the letter after `{function.text}(...)` is no part of its argument", reader.peek().span
        )
    return reader.value(inner)


def _before_an_angle(reader: Reader, inner: Tokens) -> bool:
    """`\\sin(n + 1)x`."""
    is_an_angle = (
        reader.peek().text in ("x", "t", "theta", "pi", "phi", "alpha") and reader.peek().gap != "thin"
    )
    return is_an_angle and bool(find(inner[1:], {"+", "-"}))


def _sums_in_a_row(reader: Reader, inner: Tokens) -> bool:
    """`\\log(1 + x)(1 + y)`."""
    if not reader.at("(") or reader.peek().gap == "thin" or not find(inner[1:], {"+", "-"}):
        return False
    return bool(
        find(reader.tokens[reader.position + 2 : closing(reader.tokens, reader.position)], {"+", "-"})
    )


def _at_function(reader: Reader, ahead: int = 0) -> bool:
    token = reader.peek(ahead)
    return token.kind == "word" and token.text in FUNCTIONS


def _read_bare_argument(reader: Reader, function: Token) -> Formula:
    """One factor, or a monomial such as `2\\pi t`. It ends at `+`, `-` or the next function."""
    factors = [reader.factor()]
    while reader.at_factor() and not _at_function(reader) and _goes_on(reader, factors):
        factors.append(reader.factor())
    argument = reader.product(factors)
    if spelled(reader.tokens[reader.position - 2 : reader.position + 1]) == function.text + "1/":
        reader.take()  # nobody writes log(1) to divide it
        argument = Binary("/", argument, reader.factor().formula, span=argument.span)
    goes_on = reader.at("/", "*", r"\cdot") or reader.at_factor()
    if goes_on and not _at_function(reader, ahead=int(not reader.at_factor())):
        readings = f"this follows the `{function.text}`", "it belongs to its argument"
        reader.choose(*readings, reader.peek().span, "put the argument in brackets")
    return argument


def _goes_on(reader: Reader, factors: list[Factor]) -> bool:
    token, before = reader.peek(), reader.tokens[reader.position - 1]
    if all(isinstance(factor.formula, Group) for factor in factors):
        return reader.at("(")
    if token.kind != "letter" or token.gap == "thin" or (token.text, reader.peek(1).symbol) == ("e", "^"):
        return False
    if reader.peek(1).symbol == "(" or not all(
        isinstance(factor.formula, Number | Name) for factor in factors
    ):
        return False
    repeated = Name(token.text) in [factor.formula for factor in factors]
    return not repeated and (not token.gap or before.text in ("pi", "omega", "lambda") or len(factors) > 1)


def is_built_in(reader: Reader, word: str) -> bool:
    if reader.scope.names is None:
        return True
    if word in READ_BY_SORT - {"log2"}:
        return word in ("transpose", "outer", "inverse", "operator_norm", "psd") and _has_a_declared_name(
            reader
        )
    if word in reader.scope.notions.of_numbers:
        return True
    if word in reader.scope.notions.words:
        return word in OF_FUNCTIONS or _has_a_declared_name(reader)
    return word in BUILTINS and word not in ("law", "uniform", "tilt", "diff", "matrix", "vector")


def _has_a_declared_name(reader: Reader) -> bool:
    return any(token.text in reader.scope.declared for token in reader.tokens[reader.position :])


def read_operator_name(reader: Reader, name: Name) -> Formula:
    """A built-in set upright, as in `\\operatorname{subgaussian}(X, v)`."""
    below: Tokens | None = reader.script() if reader.at("_") else None
    variables = read_variables(reader, below) if below is not None else []
    if not reader.at("(", "["):
        raise reader.unexpected("a bracket")
    with reader.scope.binding(*(variable.provisional for variable in variables)):
        arguments = reader.values(reader.bracketed())
    name = Name("trace", span=name.span) if name.name in TRACES else name
    if not variables:
        return reader.said(name.name, *arguments)
    return Call(name, arguments, clauses_for(reader, variables, arguments[0], "all"))
