"""Inner products and norms with a subscript: those of a matrix, or of a space that is not known."""

from __future__ import annotations

import re

from derive.language.formulas import Binary, Formula
from derive.language.latex.grammar.reader import Reader, call
from derive.language.latex.naming.unknowns import applied, text_of, varying_letters
from derive.language.latex.sorts.symbols import Entry, Look, Symbol
from derive.language.latex.tokens import Tokens, span_of, spelled

_SQUARE_INTEGRABLE = re.compile(r"L[_^]\{?2\}?(\(.*\))?")


def _space(below: Tokens) -> Symbol:
    return Symbol(Look("embedding", label=text_of(below)), unknown=True)


def note_a_product(reader: Reader, below: Tokens) -> None:
    if reader.scope.names:
        reader.scope.names.record("written", _space(below))


def subscripted(reader: Reader, vectors: tuple[Formula, ...], below: Tokens) -> Formula | None:
    """The norm of one vector, or the inner product of two."""
    scope = reader.scope
    if scope.names is None or not below:
        return None
    matrix = _matrix(reader, below)
    if scope.surveying or any(scope.shape(vector) != "vector" for vector in vectors):
        return None
    if matrix:
        reader.assume(f"the norm is that of the quadratic form of `{spelled(below)}`", span_of(below))
        form = call("dot", vectors[0], Binary("*", matrix, vectors[-1]))
        return form if len(vectors) == 2 else call("sqrt", form)
    space = _space(below)
    if not (scope.names.sorts.has("written", space) or _SQUARE_INTEGRABLE.fullmatch(spelled(below))):
        return None
    # Every inner product is the usual one after some linear map.
    scope.names.sorts.chances[space] = "constant"
    entry = Entry(space, "matrix", shown=f"the inner product of {spelled(below)}")
    embedding = applied(reader, entry, span_of(below), hidden=varying_letters(reader, below))
    return call("dot" if len(vectors) == 2 else "norm", *(Binary("*", embedding, each) for each in vectors))


def _matrix(reader: Reader, below: Tokens) -> Formula | None:
    """The matrix of `\\|x\\|_A`. A capital there may name a space, so only an inverse shows a matrix."""
    scope, label = reader.scope, spelled(below).replace("{", "")
    if label in ("F", "HS") or not (below[0].text[0].isupper() or below[0].symbol):
        return None
    if scope.surveying and "^-1" not in label:
        return None
    matrix = reader.attempt(lambda: reader.value(below))
    if matrix and scope.surveying:
        reader.evidence.append(call("matrix norm", matrix))
    return matrix if matrix and scope.shape(matrix) == "matrix" else None
