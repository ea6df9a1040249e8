"""Which symbols are numbers, vectors, matrices, events, sets or laws, and which numbers are whole."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from derive.language.binding import ungrouped
from derive.language.formulas import (
    Binary,
    Call,
    Clause,
    Comparison,
    Conditional,
    Formula,
    Group,
    Index,
    Moment,
    Name,
    Node,
    Number,
    Range,
    Unary,
)
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.sorts.symbols import COUNTERS, SIZES, Look, Shape, Slot, Sorts, Symbol, slot_of
from derive.language.latex.typography.vocabulary import (
    GREEK,
    MATRIX_PROPERTIES,
    OF_MATRICES,
    SET_FONTS,
    VECTOR_FONTS,
)

Key = Symbol | Slot

_CURVES = frozenset({"exp", "log", "sqrt", "sin", "cos", "sinh", "cosh", "tanh"})
_OF_NUMBERS = frozenset({"floor", "ceil", "factorial", "binomial", "max", "min", "sup", "inf"})
_KEEPING = _CURVES | {
    "sum",
    "integral",
    "limit",
    "diff",
    "transpose",
    "prod",
    "alike",
}  # the shape of their body
_OF_TRUTH = frozenset({"P", "indicator", "all", "any", "almost_surely"})
_CONNECTIVES = ("and", "or", "implies", "iff")
_LAW_LETTERS = frozenset("P Q R p q mu nu pi rho".split())
_ROUNDS = 6


@dataclass(frozen=True)
class Passage:
    """The first reading of some formulas, in which every undeclared name is a number."""

    scope: Scope
    formulas: tuple[Formula, ...]
    nodes: tuple[Node, ...]

    def symbol(self, node: Node) -> Symbol | None:
        entry = self.scope.entry(node) if isinstance(node, Formula) else None
        return entry.symbol if entry else None


def infer_shapes(passages: Sequence[Passage], sorts: Sorts) -> None:
    """Surer signs come first, and a symbol keeps the first shape that it gets."""
    solvers = [_Solver(passage, sorts) for passage in passages]

    def apply(*rules: Callable[[_Solver, Node], None], likely: bool = False) -> None:
        known = set(sorts.shapes)
        for rule in rules:
            for solver in solvers:
                for node in solver.passage.nodes:
                    rule(solver, node)
        count = 0 if rules[0] is _Solver.operator else len(known)
        for _ in range(_ROUNDS):
            if count == (count := len(sorts.shapes)):
                break
            for solver in solvers:
                for node in solver.agreeing:
                    solver.agree(node)
        if likely:
            sorts.likely |= sorts.shapes.keys() - known

    apply(_Solver.operator, _Solver.counting, _Solver.structure, _Solver.order)
    apply(_Solver.computed, _Solver.from_outside)
    apply(_Solver.font, likely=True)
    apply(_Solver.norm, likely=True)
    apply(_Solver.number, likely=True)
    apply(_Solver.product, likely=True)
    apply(_Solver.law, likely=True)
    apply(_Solver.custom, likely=True)
    for passage in passages:
        sorts.uses |= {("whole", symbol) for symbol in whole_symbols(passage.nodes, passage.scope)}


def _factors(formula: Formula) -> list[Formula]:
    match formula:
        case Binary("*", left, right):
            return [*_factors(left), *_factors(right)]
        case Binary("/", left) | Unary("-", left):
            return _factors(left)
    return [formula]


def _transposed(formula: Formula) -> Formula | None:
    match formula:
        case Call(Name("transpose" | "transpose or power"), (inner,)):
            return inner
    return None


def _terms(formula: Formula) -> Iterator[Formula]:
    match ungrouped(formula):
        case Binary("+" | "-", left, right):
            yield from _terms(left)
            yield from _terms(right)
        case Call(Name("sum" | "integral"), (body,)) | Moment(body=body):
            yield from _terms(body)
        case term:
            yield term


class _Solver:
    def __init__(self, passage: Passage, sorts: Sorts) -> None:
        self.passage, self.sorts = passage, sorts
        self.agreeing = [
            node
            for node in passage.nodes
            if isinstance(node, Comparison | Clause | Call)
            or (isinstance(node, Binary) and node.operator in ("+", "-", "in"))
        ]

    def shape(self, formula: Formula) -> Shape | None:
        if symbol := self.passage.symbol(formula):
            return self.sorts.shapes.get(symbol)
        match formula:
            case Number("0"):
                return None
            case Group(inner) | Unary("-", inner) | Moment("E", inner) | Binary("/" | "^", inner):
                shape = self.shape(inner)
                return None if shape == "vector" and _operator(formula) == "^" else shape
            case Binary("+" | "-", left, right) | Conditional(_, left, right):
                return self.shape(left) or self.shape(right)
            case Binary("*"):
                return self._product_shape(_factors(formula))
            case Call(Name("transpose or power"), (inner,)):
                return self.shape(inner)
            case Call(Name("factor or function"), (inner,)):
                look = self._look(inner)
                return self.shape(inner) or (None if look and look.is_capital else "number")
            case Call(Name(name), (inner, *_)) if name in _KEEPING:
                return self.shape(inner)
        return self.passage.scope.shape(formula)

    def _product_shape(self, factors: list[Formula]) -> Shape | None:
        shapes = [self.shape(factor) for factor in factors]
        linear = [(shape, factor) for shape, factor in zip(shapes, factors, strict=True) if shape != "number"]
        vectors = [bool(_transposed(factor)) for shape, factor in linear if shape == "vector"]
        if not linear:
            return "number"
        if linear[-1][0] == "vector" or (vectors and not any(map(_transposed, factors))):
            return "matrix" if vectors[-1] else "vector" if len(vectors) % 2 else "number"
        return "matrix" if linear[-1][0] == "matrix" and not vectors else None

    def expect(self, formula: Formula, shape: Shape | None) -> None:
        if shape is None:
            return
        if symbol := self.passage.symbol(formula):
            self.sorts.shapes.setdefault(symbol, shape)
            return
        match formula:
            case Group(inner) | Unary(_, inner) | Moment("E", inner) | Binary("/", inner):
                self.expect(inner, shape)
            case Binary("^", inner, power):
                if shape != "vector" or not isinstance(power, Number):
                    self.expect(inner, shape)
            case Binary("+" | "-" | "and" | "or", left, right) | Conditional(_, left, right):
                self.expect(left, shape)
                self.expect(right, shape)
            case Binary("*"):
                self._expect_product(_factors(formula), shape)
            case Call(Name("factor or function"), (inner,)) if shape == "matrix":
                self.expect(inner, shape)
            case Call(Name(name), (inner, *_)) if name in _KEEPING:
                if shape != "number" or name != "transpose":
                    self.expect(inner, shape)

    def _expect_product(self, factors: list[Formula], shape: Shape) -> None:
        shapes = [self.shape(factor) for factor in factors]
        unknown = [factor for factor, known in zip(factors, shapes, strict=True) if known is None]
        if not unknown or any(map(_transposed, factors)):
            return
        if shape == "number" and set(shapes) <= {None, "number"}:
            for factor in unknown:
                self.expect(factor, "number")
        elif shape == "number" and shapes.count("vector") == 1:
            self.expect(unknown[-1], "vector")
        elif shape in ("vector", "matrix") and shape not in shapes:
            self.expect(max(reversed(unknown), key=self._carries), shape)

    def _look(self, formula: Formula) -> Look | None:
        while isinstance(formula, Binary) and formula.operator == "^":
            formula = formula.left
        if isinstance(formula, Call) and _name(formula) == "factor or function":
            formula = formula.arguments[0]
        symbol = self.passage.symbol(_transposed(formula) or formula)
        return symbol.look if symbol else None

    def _carries(self, factor: Formula) -> int:
        """How apt a factor is to be the vector of a product, rather than a number before it."""
        look = self._look(factor)
        if look and not look.is_capital and Call(Name("norm"), (factor,)) in self.agreeing:
            return 4
        if look is None:
            return 0 if any(isinstance(term, Number) for term in _terms(factor)) else 2
        return 3 if look.font in VECTOR_FONTS or "grad" in look.marks else 1 + (look.stem not in GREEK)

    def _is_capital(self, formula: Formula) -> bool:
        looks = [self._look(max(reversed(_factors(term)), key=self._carries)) for term in _terms(formula)]
        return any(looks) and all(look.is_capital and "grad" not in look.marks for look in looks if look)

    @property
    def _has_identity(self) -> bool:
        return Name("I") in self.passage.nodes

    def _expect_linear(self, formula: Formula) -> None:
        """A vector, or a matrix if it is written with capitals."""
        self.expect(formula, self.shape(formula) or ("matrix" if self._is_capital(formula) else "vector"))

    def _same(self, formulas: Sequence[Formula]) -> None:
        shapes = [self.shape(formula) for formula in formulas]
        shape = next((shape for shape in shapes if shape), None)
        for formula in formulas:
            self.expect(formula, shape)

    def _fill(self, slot: Slot, formula: Formula) -> None:
        shape = None if isinstance(formula, Number) else self.shape(formula)
        if shape := shape or self.sorts.shapes.get(slot):
            self.sorts.shapes.setdefault(slot, shape)
            self.expect(formula, shape)

    def _member(self, member: Formula, members: Formula) -> None:
        if symbol := self.passage.symbol(members):
            self._fill(Slot(symbol, -1), member)
        elif members in (Name("vector"), Name("matrix")):
            self.expect(member, "vector" if members == Name("vector") else "matrix")

    def agree(self, node: Node) -> None:
        match node:
            case Comparison(operands):
                self._same(operands)
            case Call(Name("alike"), operands):
                self._same(operands[:2])
            case Binary("+" | "-", left, right):
                self._same([left, right])
            case Binary("in", member, members):
                self._member(member, members)
            case Clause(name, members):
                self._member(Name(name), members)
            case Call(_, arguments) if (symbol := self.passage.symbol(node)) and not symbol.unknown:
                for position, argument in enumerate(arguments):
                    self._fill(slot_of(symbol, position), argument)

    def structure(self, node: Node) -> None:
        match node:
            case Call(Name("dot"), sides):
                capitals = all((look := self._look(side)) and look.is_capital for side in sides)
                for side in sides:
                    self.expect(side, "matrix" if capitals and self.shape(side) == "matrix" else "vector")
            case Call(Name("transpose"), (inner,)):
                self._expect_linear(inner)
            case Binary("^", inner, Unary("-", Number("1"))) if self._has_identity and self._is_capital(
                inner
            ):
                self.expect(inner, "matrix")
            case Call(Name("ordered"), sides):
                linear = [side for side in sides if not isinstance(side, Number)] or sides
                self._expect_linear(next((side for side in linear if self.shape(side)), linear[0]))
                self._same(sides)
            case Call(Name(name), (inner,)) if name in MATRIX_PROPERTIES | {"matrix norm"}:
                self.expect(inner, "matrix")
            case Call(Name("Cov"), (inner,)):
                self.expect(inner, "vector")
            case Call(Name("smooth" | "strongly_convex"), (inner, _)) if symbol := self.passage.symbol(inner):
                self.sorts.shapes.setdefault(slot_of(symbol._replace(arguments="("), 0), "vector")
            case Call(Name(name), (body,)) if name in _OF_TRUTH:
                self.expect(body, "truth")
            case Binary(operator, left, right) if operator in _CONNECTIVES:
                self.expect(left, "truth")
                self.expect(right, "truth")
            case Binary("in", member, members):
                self.expect(members, "set")
                self._member(member, members)
            case Clause(name, members, drawn):
                self.expect(members, "law" if drawn else "set")
                self._member(Name(name), members)

    def operator(self, node: Node) -> None:
        symbol = self.passage.symbol(node)
        if not (isinstance(node, Call) and symbol):
            return
        look, arguments = symbol.look, node.arguments
        if "grad" in look.marks or "hess" in look.marks:
            self.sorts.shapes.setdefault(symbol, "vector" if "grad" in look.marks else "matrix")
            if len(arguments) == 1:
                self.sorts.shapes.setdefault(slot_of(symbol, 0), "vector")
        elif look.stem in OF_MATRICES or (look.stem in ("lambda", "sigma") and _is_extreme(look)):
            self.sorts.shapes.setdefault(symbol, "number")
            self.expect(arguments[0], "matrix")

    def counting(self, node: Node) -> None:
        """What is divided by, counted with or bounded by a numeral is a number."""
        match node:
            case Binary("/", _, divisor):
                numbers = [] if self._may_be_dotted(divisor) or self._is_bold(divisor) else [divisor]
            case Range(low, high):
                numbers = [low, high]
            case Comparison(sides, ("<" | ">" | "<=" | ">=", *_)) if all(
                isinstance(s, Name | Number) for s in sides
            ):
                numbers = [side for side in sides if not self._is_bold(side)]
            case Call(Name("sum" | "prod"), _, clauses):
                numbers = [Name(clause.name) for clause in clauses]
            case Clause(name, Range()) | Binary("in", Name(name), Name("real" | "int" | "nat") | Range()):
                numbers = [Name(name)]
            case _:
                numbers = []
        for number in numbers:
            self.expect(number, "number")

    def order(self, node: Node) -> None:
        if isinstance(node, Comparison) and set(node.relations) - {"=", "!=", ":=", "=:"}:
            for side in node.operands:
                if not self._may_be_dotted(side) and not self._is_bold(side):
                    self.expect(side, "number")

    def _is_bold(self, formula: Formula) -> bool:
        symbol = self.passage.symbol(formula)
        return symbol is not None and not symbol.arguments and symbol.look.font.split(" ")[0] in VECTOR_FONTS

    def _may_be_dotted(self, side: Formula) -> bool:
        """`u \\cdot v` is a number whichever `u` and `v` are."""
        normed = [
            node.arguments[0] for node in self.agreeing if _name(node) == "norm" and isinstance(node, Call)
        ]
        return any(sum(factor in normed for factor in _factors(term)) > 1 for term in _terms(side))

    def computed(self, node: Node) -> None:
        """What is averaged or compared with a numeral is no event or set, whatever it is elsewhere."""
        match node:
            case Moment("E" | "Var", body):
                values = [body]
            case Comparison(sides) if any(isinstance(side, Number) for side in sides):
                values = list(sides)
            case _:
                return
        for factor in (factor for value in values for term in _terms(value) for factor in _factors(term)):
            if (symbol := self.passage.symbol(factor)) and self.sorts.shape(symbol) in ("truth", "set"):
                self.sorts.shapes.setdefault(symbol, "number")

    def from_outside(self, node: Node) -> None:
        if self.sorts.outer and (symbol := self.passage.symbol(node)):
            for key in (symbol, Slot(symbol, -1), slot_of(symbol, 0)):
                if shape := self.sorts.outer.sure_shape(key):
                    if shape != "number" or not self._stands_in_norm(node):
                        self.sorts.shapes.setdefault(key, shape)

    def _stands_in_norm(self, node: Node) -> bool:
        normed = (
            call.arguments[0] for call in self.agreeing if isinstance(call, Call) and _name(call) == "norm"
        )
        return any(node in list(_terms(inner)) for inner in normed)

    def font(self, node: Node) -> None:
        if (symbol := self.passage.symbol(node)) and symbol.look.font.split(" ")[0] in VECTOR_FONTS:
            capital = symbol.look.is_capital and symbol.look.font != "arrow"
            self.sorts.shapes.setdefault(symbol, "matrix" if capital else "vector")

    def norm(self, node: Node) -> None:
        match node:
            case Call(Name("norm"), (inner,)):
                self._expect_linear(inner)
            case Call(Name("transpose or power"), (inner,)):
                if not any(isinstance(term, Number) for term in _terms(inner)):
                    self._expect_linear(inner)
            case Call(Name("abs"), (inner,)) if (look := self._look(inner)) and look.font in SET_FONTS:
                self.expect(inner, "set")

    def number(self, node: Node) -> None:
        match node:
            case Call(Name(name), arguments) if name in _OF_NUMBERS | _CURVES:
                for argument in arguments:
                    self.expect(argument, self.shape(argument) or "number")
            case Binary("^", _, power):
                self.expect(power, self.shape(power) or "number")

    def product(self, node: Node) -> None:
        """`u^\\top A v`: after a row comes a column, and capitals before a column are matrices."""
        if not isinstance(node, Binary) or node.operator != "*":
            return
        factors = _factors(node)
        rows = [place for place, f in enumerate(factors) if _transposed(f) and self.shape(f) == "vector"]
        for row in rows:
            rest = factors[row + 1 :]
            later = [f for f in rest if self.shape(f) != "number" and not _transposed(f)]
            columns = [
                f for f in later if not ((look := self._look(f)) and look.is_capital and not look.marks)
            ]
            if later and not any(self.shape(factor) == "vector" for factor in later):
                if not self.shape(column := max(columns or later[::-1], key=self._carries)):
                    self.expect(column, "vector")
        for factor, following in zip(factors, factors[1:], strict=False):
            look = self._look(factor)
            is_scaled = following == Name("I")
            if look and look.is_capital and self.shape(following) in ("vector", "matrix") and not is_scaled:
                self.expect(factor, "matrix")

    def law(self, node: Node) -> None:
        """The arguments of a divergence are laws, unless they are computed with."""
        if not isinstance(node, Call) or _name(node) != "laws":
            return
        binaries = (other for other in self.passage.nodes if isinstance(other, Binary))
        operands = {part for other in binaries for part in (other.left, other.right)}
        laws = [
            law.left if isinstance(law, Binary) and law.operator == "^" else law for law in node.arguments
        ]
        powers = {law.left for law in node.arguments if isinstance(law, Binary)}
        for law in laws:
            symbol = self.passage.symbol(law)
            is_lettered = symbol and symbol.look.stem in _LAW_LETTERS and not symbol.arguments
            if self.shape(law) != "law" and (self.shape(law) or not is_lettered or law in operands - powers):
                return
        for law in laws:
            self.expect(law, "law")

    def custom(self, node: Node) -> None:
        if self.sorts.outer and (symbol := self.passage.symbol(node)):
            if (shape := self.sorts.outer.shape(symbol)) != "number":
                self.sorts.shapes.setdefault(symbol, shape)
        if isinstance(node, Comparison) and "=" in node.relations:
            self._same(node.operands)


def whole_symbols(nodes: Sequence[Node], scope: Scope) -> Iterator[Symbol]:
    """Those that end a range or stand under a factorial, and counting letters that are indices."""
    integrals = (node for node in nodes if isinstance(node, Call) and _name(node) == "integral")
    integrated = [clause for integral in integrals for clause in integral.clauses]
    for node in nodes:
        match node:
            case Clause(_, Range(low, high)) if node not in integrated:
                places, letters = [low, high], None
            case Call(Name("factorial"), arguments):
                places, letters = list(arguments), None
            case Index(_, arguments) | Call(Name("binomial"), arguments):
                places, letters = list(arguments), COUNTERS | SIZES - {"T"}
            case _:
                continue
        for part in (factor for place in places for term in _terms(place) for factor in _whole_factors(term)):
            entry = scope.entry(part)
            if entry and (letters is None or (entry.symbol.is_plain and entry.symbol.look.stem in letters)):
                yield entry.symbol


def _whole_factors(term: Formula) -> list[Formula]:
    """Of `2n` the `n`, but of `\\epsilon n` nothing."""
    factors = _factors(term)
    letters = [factor for factor in factors if not isinstance(factor, Number)]
    return letters if len(letters) == 1 else []


def _is_extreme(look: Look) -> bool:
    return look.label.replace(" ", "") in ("max", "min")


def _name(node: Node) -> str:
    return node.function.name if isinstance(node, Call) and isinstance(node.function, Name) else ""


def _operator(node: Node) -> str:
    return node.operator if isinstance(node, Binary) else ""
