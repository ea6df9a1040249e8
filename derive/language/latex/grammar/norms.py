"""Absolute values, norms, floors and ceilings."""

from __future__ import annotations

from derive.language.binding import free_names
from derive.language.formulas import Binary, Call, Clause, Formula, Index, Name, Number
from derive.language.latex.grammar.inner_products import subscripted
from derive.language.latex.grammar.reader import Reader, call
from derive.language.latex.naming.unknowns import operation, text_of, unknown, varying_letters
from derive.language.latex.operators import laws, matrices
from derive.language.latex.operators.ranges import INFINITY
from derive.language.latex.sorts.symbols import FUNCTION_LETTERS
from derive.language.latex.tokens import OPENERS, Token, Tokens, argument_at, span_of, spelled, unbraced
from derive.language.latex.typography.vocabulary import SET_FONTS, VECTOR_FONTS
from derive.source import InputError

DELIMITED = {
    r"\lvert": "abs",
    "|": "abs",
    r"\lVert": "norm",
    r"\|": "norm",
    r"\lfloor": "floor",
    r"\lceil": "ceil",
}


def read_delimited(reader: Reader) -> Formula:
    opener, mark = reader.peek(), reader.mark()
    name = DELIMITED[opener.symbol]
    doubled = name == "abs" and _is_doubled(reader)
    inner = _read_inside(reader, opener)
    scope = reader.scope
    if doubled and isinstance(inner, Call) and inner.function in (Name("abs"), Name("norm")):
        name, inner = "norm", inner.arguments[0]
        if scope.shape(inner) == "number" and not scope.surveying and not reader.at("_", "^"):
            name = "abs" if scope.names is None else name
    if name == "abs" and scope.names and reader.at("_") and not reader.open_bar:
        order = spelled(argument_at(reader.tokens, reader.position + 1)[0])
        has_ends = reader.peek(2).symbol == "^" and reader.peek(3).text != order
        name = "norm" if order in ("1", "2", r"\infty") and not has_ends else name
    if name == "abs":
        shape = scope.shape(inner)
        entry = scope.entry(inner)
        of_vectors = entry and entry.members != "number"
        if scope.names and (shape in ("truth", "law") or (shape == "set" and of_vectors)):
            return call("abs", unknown(reader, reader.taken(mark), "number"))
        if shape == "matrix" and scope.names and entry and entry.symbol.look.stem == "Sigma":
            reader.assume("bars round a covariance matrix are its determinant", opener.span)
            return call("det", inner)
        if shape == "matrix":
            return operation(reader, "bars", [inner], "number", span_of(reader.taken(mark)))
        return call({"set": "card", "vector": "norm"}.get(shape, name), inner)
    if name != "norm":
        return call(name, inner)
    written = reader.taken(mark)
    below = _subscript(reader)
    return _norm(reader, inner, below, [*written, *([Token("_", below[0].span), *below] if below else [])])


def _is_doubled(reader: Reader) -> bool:
    return reader.peek(1).symbol in ("|", r"\lvert")


def _read_inside(reader: Reader, opener: Token) -> Formula:
    if opener.symbol in OPENERS:
        tokens = reader.bracketed()
        return unknown(reader, tokens) if spelled(tokens) == r"\cdot" else reader.value(tokens)
    outer, reader.open_bar = reader.open_bar, reader.take().symbol
    mark = reader.mark()
    inner = unknown(reader, [reader.take()]) if reader.at(r"\cdot") else reader.expression()
    while reader.scope.names and reader.accept(r"\cap", r"\cup", r"\setminus"):
        reader.expression()
        inner = unknown(reader, reader.taken(mark), "set")
    if not reader.accept(opener.symbol):
        raise reader.unexpected(f"the closing `{opener.text}`")
    reader.open_bar = outer
    return inner


def _subscript(reader: Reader) -> Tokens:
    """Takes the subscript, and leaves a power on either side of it to be read."""
    start = reader.position
    below, above = reader.scripts()
    if above is not None:
        span = reader.tokens[reader.position - 1].span
        reader.splice(start, reader.position, [Token("^", span), Token("{", span), *above, Token("}", span)])
    return unbraced(below or ())


def _norm(reader: Reader, inner: Formula, below: Tokens, tokens: Tokens) -> Formula:
    scope, label = reader.scope, spelled(below).replace("ell_", "").strip("{}")
    label += "cal" * any(token.font in SET_FONTS for token in below)
    shape, order = scope.shape(inner), [token for token in below if token.symbol != "}"]
    if label in ("TV", "tv") and scope.surveying:
        reader.evidence += [call("laws", inner.left, inner.right)] if isinstance(inner, Binary) else []
        return unknown(reader, tokens, "number")
    if of_a_product := subscripted(reader, (inner,), below):
        return of_a_product
    if scope.surveying:
        if label not in ("", "2", "F", "op", "*", "Fro", "HS"):
            reader.evidence.append(call("vector norm", inner))
        return call("matrix norm" if label in ("F", "op") else "norm", inner)
    if label in ("TV", "tv") and (distance := laws.read_total_variation(reader, inner)):
        return distance
    if shape == "matrix" and (known := matrices.norm_of(reader, inner, label, span_of(tokens))):
        return known
    declaration = scope.declaration(inner) if isinstance(inner, Name) else None
    coordinates = declaration.ranges if declaration and shape == "number" else ()
    if (
        len(coordinates) == 1
        and label not in ("", "2")
        and (label.isdigit() or label in (r"\infty", "p", "q"))
    ):
        index = next(letter for letter in ("j", "i", "k", "j_", "i_") if not scope.knows(letter))
        return _of_coordinates(
            inner, reader.value(below[-1:] if len(label) == 1 else below), Clause(index, coordinates[0])
        )
    if shape == "vector" or coordinates or scope.names is None:
        reader.norms.add(label)
        if label in ("", "2"):
            return call("norm", inner)
        if shape == "vector" and (label in (r"\infty", "p", "q") or (label.isdigit() and int(label))):
            _note_functions(reader, inner)
            reader.gap("the order of a norm may be meant to be at least 1")
            return call("norm", inner, Number(label) if label.isdigit() else reader.value([order[-1]]))
    if scope.names is None:
        raise InputError("cannot tell which norm this is", span_of(below))
    if shape not in ("vector", "matrix") or coordinates:  # of a function or a random variable
        return call("abs", unknown(reader, tokens, "number"))
    name = "_".join(
        filter(None, ["matrix" * (shape == "matrix"), "norm", text_of(below).replace("*", "dual")])
    )
    arguments = [inner, *varying_letters(reader, below)]
    return call("abs", operation(reader, name, arguments, "number", span_of(tokens)))


def _note_functions(reader: Reader, vector: Formula) -> None:
    """The norms of a function, or of a random variable, compare otherwise than those of a vector."""
    scope = reader.scope
    for name in free_names([vector]):
        entry = scope.entry(Name(name))
        if (
            scope.names
            and entry
            and entry.shape == "vector"
            and not scope.names.sorts.sure_shape(entry.symbol)
        ):
            look = entry.symbol.look
            if look.stem in FUNCTION_LETTERS | {"xi"} and look.font not in VECTOR_FONTS:
                reader.assume(f"`{name}` is a vector, not a function", vector.span)
            elif look.is_capital and look.font not in VECTOR_FONTS:
                reader.assume(f"`{name}` is a vector, not a matrix or a random variable", vector.span)


def _of_coordinates(family: Formula, order: Formula, clause: Clause) -> Formula:
    size: Formula = call("abs", Index(family, (Name(clause.name),), span=family.span))
    if order == INFINITY:
        return call("max", size, clauses=(clause,))
    if order == Number("1"):
        return call("sum", size, clauses=(clause,))
    total = call("sum", Binary("^", size, order), clauses=(clause,))
    return Binary("^", total, Binary("/", Number("1"), order))
