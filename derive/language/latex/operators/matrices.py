"""The identity, powers, norms and the order of matrices, and the functions of one."""

from __future__ import annotations

from derive.language.binding import ungrouped
from derive.language.formulas import Binary, Call, Formula, Group, Index, Name, Number, Unary
from derive.language.latex.grammar.reader import Reader, call
from derive.language.latex.sorts.symbols import COUNTERS, Look
from derive.language.latex.typography.vocabulary import TRACES
from derive.source import Span

ORDERS = frozenset({r"\preceq", r"\prec", r"\succeq", r"\succ"})

_FUNCTIONS = {
    **{(word, ""): "trace" for word in TRACES},
    ("det", ""): "det",
    ("Det", ""): "det",
    ("lambda", "max"): "lambda_max",
    ("lambda", "min"): "lambda_min",
    ("sigma", "max"): "operator_norm",
}
_NORMS = dict.fromkeys(("F", "Fro", "fro", "Frob", "HS"), "frobenius_norm")
_NORMS |= dict.fromkeys(("op", "Op", "OP", "sp", "spec", r"2\to2", "2"), "operator_norm")


def function_written(look: Look) -> str:
    """The notion that `\\det` or `\\lambda_{\\max}` stands for, before a matrix."""
    return "" if look.marks else _FUNCTIONS.get((look.stem, look.label.replace(" ", "")), "")


def function_of(reader: Reader, name: str, matrix: Formula) -> Formula:
    if name.startswith("lambda"):
        reader.gap("an eigenvalue may be meant of a matrix that is not symmetric")
    return call(name, matrix)


def norm_of(reader: Reader, matrix: Formula, label: str, span: Span) -> Formula | None:
    if not label:
        reader.assume("the norm of a matrix is its operator norm", span, r"write `_{\mathrm{op}}` or `_F`")
    elif label == "2":
        reader.doubt("the 2-norm of a matrix may be meant entry by entry")
    name = _NORMS.get(label or "op")
    return call(name, matrix) if name else None


def power_of(reader: Reader, matrix: Formula, exponent: Formula) -> Formula | None:
    """None for a root, or a power that need not be whole."""
    match ungrouped(exponent):
        case Unary("-", Number(text) as size) if text.isdigit():
            reader.gap("the matrix may be meant to be invertible")
            inverse = call("inverse", ungrouped(matrix))
            return inverse if text == "1" else power_of(reader, inverse, size)
        case Number("2"):
            return Binary("*", matrix, matrix)
        case Name(name) if name in COUNTERS:
            return Binary("^", matrix, exponent)
    return Binary("^", matrix, exponent) if reader.scope.is_integer(exponent) else None


def as_identity(reader: Reader, formula: Formula) -> Formula:
    """An undeclared matrix that is written `I`, `I_d` or `\\mathrm{Id}`."""
    scope = reader.scope
    if scope.names is None:
        is_undeclared = formula in (Name("I"), Name("Ibold")) and not scope.declaration(formula)
        return call("identity", size) if is_undeclared and (size := _only_size(reader)) else formula
    entry = scope.entry(formula)
    if scope.surveying or not entry or entry.shape != "matrix" or entry.symbol.arguments:
        return formula
    look, base = entry.symbol.look, formula.function if isinstance(formula, Call) else formula
    if look.stem not in ("I", "Id") or look.marks or look.label or look.font in ("cal", "script"):
        return formula
    sizes = base.indices if isinstance(base, Index) else ()
    if entry.suffix or any(size in (Name("i"), Name("j"), Name("t")) for size in sizes):
        return formula
    if sizes and sizes[0] in _declared_sizes(reader):
        return call("identity", sizes[0])
    if sizes:
        reader.identities.add(sizes[0])
        reader.doubt("the size of the identity is taken to be that of the other matrices")
    size = _only_size(reader) if _declared_sizes(reader) else Name("dimension")
    return call("identity", size) if size else formula


def _declared_sizes(reader: Reader, square: bool = False) -> set[Formula]:
    sizes: set[Formula] = set()
    for declaration in reader.scope.declared.values():
        match declaration.kind.of or Name(declaration.kind.word):
            case Call(Name("matrix" | "vector"), written) if not square or written == written[:1] * 2:
                sizes.update(written)
            case Name("matrix" | "vector") as array if not square or array == Name("matrix"):
                sizes.add(Name("dimension"))
    return sizes


def _only_size(reader: Reader) -> Formula | None:
    sizes = _declared_sizes(reader, square=True) or _declared_sizes(reader)
    return sizes.pop() if len(sizes) == 1 else None


def ordered(reader: Reader, left: Formula, relation: str, right: Formula) -> Formula | None:
    """Loewner's order. None between vectors, which are compared entry by entry."""
    if {reader.scope.shape(side) for side in (left, right) if side != Number("0")} != {"matrix"}:
        return None
    low, high = (left, right) if "prec" in relation else (right, left)
    name = "psd" if relation.endswith("eq") else "positive_definite"
    if low == Number("0"):
        return call(name, high)
    low = Group(low) if isinstance(low, Unary) or getattr(low, "operator", "") in ("+", "-") else low
    return call(name, Unary("-", low) if high == Number("0") else Binary("-", high, low))
