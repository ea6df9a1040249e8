"""Gradients of declared functions, subgradients and minimisers."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from derive.language.formulas import Binary, Call, Clause, Formula, Index, Name
from derive.language.latex.grammar.reader import Reader, call
from derive.language.latex.naming.unknowns import names_of
from derive.language.latex.operators.binders import read_body
from derive.language.latex.operators.domains import read_variables
from derive.language.latex.operators.ranges import clauses_for
from derive.language.latex.sorts.symbols import Look
from derive.language.latex.tokens import Tokens, argument_at, span_of, spelled
from derive.source import InputError


def _function_and_point(reader: Reader, value: Formula) -> tuple[Formula, Formula]:
    """The `f` and `x` of `f(x)`, or the `f_t` and `x` of `f_t(x)`."""
    scope = reader.scope
    if isinstance(value, Call) and not value.clauses and (scope.entry(value) or scope.declaration(value)):
        *indices, point = value.arguments
        is_a_family = not indices or scope.declaration(value)
        if is_a_family and (
            scope.surveying or (scope.shape(point), scope.shape(value)) == ("vector", "number")
        ):
            return Index(value.function, tuple(indices)) if indices else value.function, point
    raise InputError("this is not the value of a function of a vector", value.span)


def read_gradient(reader: Reader) -> Formula:
    """`\\nabla f(x)` and `\\nabla_x f(x)`, for a declared `f`."""
    reader.take()
    below = reader.script() if reader.at("_") else None
    mark = reader.mark()
    reader.take()
    if reader.at("_"):
        reader.script()
    if not reader.at("("):
        raise reader.unexpected("a bracket")
    inner = reader.bracketed()
    if below is not None and spelled(below) != spelled(inner):
        raise InputError("cannot tell which gradient this is", span_of(below))
    function, point = _function_and_point(reader, reader.value(reader.taken(mark)))
    if reader.scope.surveying:
        reader.evidence.append(call("dot", point, point))
    return call("gradient", function, point)


def at_gradient(reader: Reader) -> bool:
    if not reader.at(r"\nabla"):
        return False
    place = reader.position + 1
    place = argument_at(reader.tokens, place + 1)[1] if reader.peek(1).symbol == "_" else place
    return reader.scope.is_function(Name(reader.peek(place - reader.position).text))


def read_subgradient(reader: Reader, member: Formula, tokens: Tokens) -> Formula:
    """What follows `g \\in \\partial`."""
    function, point = _function_and_point(reader, reader.value(tokens))
    if reader.scope.surveying:
        reader.evidence.append(call("dot", member, point))
    elif reader.scope.shape(member) != "vector":
        raise InputError("a subgradient is a vector", member.span)
    return call("subgradient", member, function, point)


def is_optimum(tokens: Tokens) -> bool:
    return bool(tokens) and tokens[0].kind == "word" and tokens[0].text in ("argmin", "argmax")


def read_same_optimisers(reader: Reader, left: Tokens, right: Tokens) -> Formula:
    """`\\arg\\min f = \\arg\\min g`: the same points are optimal."""
    first, second = (reader.within(side, partial(read_optimisers, reader)) for side in (left, right))
    (own,), (other,) = first.clauses, second.clauses
    if own.domain != other.domain:
        raise InputError("these run over different sets", span_of(right))
    reader.excuse("what was dropped may be meant to be positive, or not to vary")
    point = Name(names_of(reader, right).plain(Look("optimum")))
    same = Binary("iff", Binary("in", point, first), Binary("in", point, second), span=span_of(right))
    return replace(call("all", same, clauses=(Clause(point.name, own.domain),)), span=span_of(right))


def read_optimisers(reader: Reader, member: Formula | None = None) -> Call:
    """The set that `\\arg\\min` stands for, on the right of this member."""
    start, scope = reader.take(), reader.scope
    below, above = reader.scripts()
    variables = read_variables(reader, below) if below and above is None else []
    if len(variables) != 1:
        raise InputError(f"`{start.text}` needs one variable and its range in a subscript", start.span)
    with scope.binding(variables[0].provisional):
        body = read_body(reader, start.text, [variables[0].name])
        shapes = scope.shape(body), scope.shape(Name(variables[0].name))
    if shapes[0] != "number" or (member and shapes[1] != scope.shape(member)):
        raise InputError(f"cannot tell what this `{start.text}` runs over", start.span)
    return reader.placed(call(start.text, body, clauses=clauses_for(reader, variables, body, "min")), start)
