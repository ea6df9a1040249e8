"""Multiplies factors that may be numbers, vectors, transposed vectors and matrices."""

from __future__ import annotations

from dataclasses import replace
from functools import partial, reduce

from derive.language.formulas import Call, Formula, Moment, Name, Number
from derive.language.latex.grammar.reader import Dotted, Factor, Reader, call, joined
from derive.language.latex.naming.unknowns import operation
from derive.language.latex.tokens import covering
from derive.language.latex.typography.vocabulary import VECTOR_FONTS
from derive.source import InputError


def multiplied(reader: Reader, factors: list[Factor]) -> Formula:
    factors = _with_divisors(reader, _under_expectation(reader, factors))
    if len(factors) > 1 and reader.events and all(_is_an_event(reader, factor) for factor in factors):
        return reduce(partial(joined, "and"), (factor.formula for factor in factors))  # `P(AB)`
    if reader.scope.surveying:
        factors = [replace(f, formula=call("transpose", f.formula)) if f.transposed else f for f in factors]
    elif len(factors) > 1 or factors[0].transposed:
        factors = _without_matrices(reader, _inner_products(reader, factors))
    formula = factors[0].formula
    for factor in factors[1:]:
        formula = joined("/" if factor.join == "/" else "*", formula, factor.formula)
        if reader.scope.surveying and factor.join == r"\cdot":
            formula = Dotted(**vars(formula))
    return formula


def _is_an_event(reader: Reader, factor: Factor) -> bool:
    return not factor.join and reader.scope.shape(factor.formula) == "truth"


def _under_expectation(reader: Reader, factors: list[Factor]) -> list[Factor]:
    """In `E X \\cdot Y`, the mean may or may not take in `Y`."""
    for position, factor in enumerate(factors):
        mean = factor.formula
        if isinstance(mean, Moment) and id(mean) in reader.unbracketed:
            random = [f for f in factors[position + 1 :] if reader.scope.random_parts(f.formula)]
            if random:
                reader.choose("this factor is under the expectation", "it follows it", random[0].formula.span)
                if mean.clauses:
                    raise InputError("cannot tell where this expectation ends", mean.span, "add brackets")
                end = factors.index(random[-1]) + 1
                body = multiplied(
                    reader, [Factor(mean.body, transposed=factor.transposed), *factors[position + 1 : end]]
                )
                wider = replace(mean, body=body, span=covering(mean.span, body.span))
                return [*factors[:position], Factor(wider, factor.join), *factors[end:]]
    return factors


def _with_divisors(reader: Reader, factors: list[Factor]) -> list[Factor]:
    """`t^2/2\\sigma^2`."""
    result = factors[:1]
    for before, factor in zip(factors, factors[1:], strict=False):
        if result[-1].join == "/" and not factor.join:
            advice = r"put the divisor in brackets, or use `\frac`"
            span = factor.formula.span
            touching = (before.formula.span.end_line, before.formula.span.end_column) >= (
                span.line,
                span.column,
            )
            coefficient = len(result) == 2 and all(isinstance(f.formula, Number) for f in result)
            if reader.scope.shape(factor.formula) == "number" and (touching or not coefficient):
                reader.choose("this factor is part of the divisor", "it is not", span, advice)
                result[-1] = replace(result[-1], formula=joined("*", result[-1].formula, factor.formula))
                continue
            reader.choose("this factor is not part of the divisor", "it is", span, advice)
        result.append(factor)
    return result


def _inner_products(reader: Reader, factors: list[Factor]) -> list[Factor]:
    """Joins `u^\\top v` and `u \\cdot v`, with any numbers and matrices between the two vectors."""
    scope = reader.scope
    result: list[Factor] = []
    waiting: int | None = None  # where in the result a vector waits for its partner
    for factor in factors:
        shape = scope.shape(factor.formula)
        if factor.transposed and shape not in ("vector", "matrix"):
            raise InputError("only a vector can be transposed", factor.formula.span)
        if shape == "vector" and waiting is not None and not factor.transposed:
            left, *between = result[waiting:]
            joins = {part.join for part in (*between, factor)}
            crossed = r"\times" in joins and not left.transposed
            side_by_side = not (left.transposed or r"\cdot" in joins)
            if (
                (side_by_side and not _are_the_two_vectors(reader, factors))
                or crossed
                or "/" in (left.join, factor.join)
            ):
                advice = r"write `\langle u, v \rangle`"
                raise InputError("cannot read this product of vectors", factor.formula.span, advice)
            if side_by_side and getattr(left.formula, "function", None) != Name("gradient"):
                reader.assume("two vectors side by side are an inner product", factor.formula.span)
            elif not left.transposed and not any(_is_plainly_a_vector(reader, f) for f in (left, factor)):
                reader.assume(r"`\cdot` is an inner product", factor.formula.span)
            matrices = [part for part in between if scope.shape(part.formula) == "matrix"]
            right = _times(reader, [*matrices, factor])
            dot = Call(
                Name("dot"), (left.formula, right), span=covering(left.formula.span, factor.formula.span)
            )
            result[waiting:] = [Factor(dot, left.join), *(part for part in between if part not in matrices)]
            waiting = None
            continue
        if shape == "vector":
            waiting = len(result)
        result.append(factor)
    return result


def _are_the_two_vectors(reader: Reader, factors: list[Factor]) -> bool:
    """Whether, in a document, a product has two vectors and otherwise numbers."""
    linear = [factor for factor in factors if reader.scope.shape(factor.formula) != "number"]
    return reader.lenient and len(linear) == 2 and all(_is_plainly_a_vector(reader, f) for f in linear)


def _is_plainly_a_vector(reader: Reader, factor: Factor) -> bool:
    """Not just by its place in a product. A bold capital is more often a matrix."""
    entry, names = reader.scope.entry(factor.formula), reader.scope.names
    if entry is None or names is None or names.sorts.sure_shape(entry.symbol):
        return True
    return entry.symbol.look.font in VECTOR_FONTS and not entry.symbol.look.is_capital


def _without_matrices(reader: Reader, factors: list[Factor]) -> list[Factor]:
    """What is left of vectors and matrices becomes one factor, in the place of the last."""
    linear = [factor for factor in factors if reader.scope.shape(factor.formula) in ("vector", "matrix")]
    if not linear or (len(linear) == 1 and not linear[0].transposed):
        return factors
    if any(factor.join == "/" for factor in linear):
        raise InputError("cannot divide by a vector or a matrix", linear[-1].formula.span)
    last = Factor(_times(reader, linear), linear[-1].join)
    result = [
        last if f is linear[-1] else f for f in factors if f is linear[-1] or all(f is not g for g in linear)
    ]
    return [Factor(Number("1")), *result] if result[0].join == "/" else result


def _times(reader: Reader, factors: list[Factor]) -> Formula:
    """The product of matrices, columns and rows, in their order."""
    scope = reader.scope
    operands: list[Formula] = []
    for factor in factors:
        formula, span = factor.formula, factor.formula.span
        if not factor.transposed:
            operands.append(formula)
        elif scope.shape(formula) == "matrix":
            operands.append(Call(Name("transpose"), (formula,), span=span))
        elif operands and scope.shape(operands[-1]) == "vector":
            operands[-1] = Call(
                Name("outer"), (operands[-1], formula), span=covering(operands[-1].span, span)
            )
        elif scope.names is None:
            raise InputError("a transposed vector must be followed by a vector", span)
        else:
            operands.append(operation(reader, "row", [formula], "matrix", span))
    if any(scope.shape(operand) == "vector" for operand in operands[:-1]):
        raise InputError(
            "cannot read this product of vectors", operands[-1].span, r"write `\langle u, v \rangle`"
        )
    return reduce(partial(joined, "*"), operands)
