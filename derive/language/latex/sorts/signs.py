"""What each operation in a formula shows of the shapes of its parts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from derive.language.binding import free_names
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
from derive.language.latex.grammar.reader import Dotted, Unread
from derive.language.latex.sorts import shape_rules as rules
from derive.language.latex.sorts.network import Constraint, Network, Rule
from derive.language.latex.sorts.passage import Passage, factors_of, terms_of
from derive.language.latex.sorts.shape_rules import (
    ANY,
    LAW,
    MATRIX,
    NUMBER,
    ROW,
    SET,
    TRUTH,
    VALUES,
    VECTOR,
    Rank,
    one_of,
    same,
)
from derive.language.latex.sorts.symbols import TIMES, Look, Slot, Sorts, Symbol, slot_of
from derive.language.latex.tokens import ORDERS
from derive.language.latex.typography.vocabulary import (
    MATRIX_PROPERTIES,
    OF_MATRICES,
    SET_FONTS,
    VECTOR_FONTS,
)
from derive.language.walk import children, descendants

Key = Symbol | Slot

_SPACES = {"real": NUMBER, "int": NUMBER, "nat": NUMBER, "vector": VECTOR, "matrix": MATRIX}
# What an operation shows of each of its arguments.
_ARGUMENTS: dict[str, tuple[Rank, int]] = {
    **dict.fromkeys(("P", "indicator", "all", "any", "almost_surely"), (Rank.FORM, TRUTH)),
    **dict.fromkeys((*MATRIX_PROPERTIES, "matrix norm"), (Rank.MARKED, MATRIX)),
    "vector norm": (Rank.DEFAULT, VECTOR),
    **dict.fromkeys(("dot", "ordered"), (Rank.MARKED, VECTOR | MATRIX)),
    **dict.fromkeys("floor ceil factorial binomial max min sup inf".split(), (Rank.COMPUTED, NUMBER)),
    **dict.fromkeys("exp log sqrt sin cos sinh cosh tanh".split(), (Rank.CUSTOM, NUMBER)),
}
_OF_ONE_SHAPE = frozenset({"dot", "ordered", "alike"})  # their first two arguments
_KEEPING = frozenset(  # the shape of their first argument
    "exp log sqrt sin cos sinh cosh tanh sum prod integral limit diff alike".split() + ["factor or function"]
)
_MARKS_OF_A_FACTOR = ("transpose", "transpose or power", "factor or function")


class Unknowns(Network):
    """One for the shape of each symbol and slot, and one for that of each intermediate value."""

    def __init__(self) -> None:
        super().__init__()
        self.keys: dict[Key, int] = {}

    def of(self, key: Key) -> int:
        if key not in self.keys:
            self.keys[key] = self.unknown(rules.NAMED)
        return self.keys[key]


class Signs:
    """The constraints of one passage, by their rank."""

    def __init__(self, passage: Passage, unknowns: Unknowns, sorts: Sorts) -> None:
        self.passage, self.unknowns, self.sorts = passage, unknowns, sorts
        self.found: dict[Rank, list[Constraint]] = defaultdict(list)
        self.laws: list[list[Constraint]] = []  # the arguments of a divergence are laws all or none
        self._applied: dict[int, Symbol] = {}  # by id: brackets that turn out to hold an argument
        for key, shape in passage.scope.names.sorts.shapes.items() if passage.scope.names else ():
            self._is(Rank.FORM, rules.BITS[shape], unknowns.of(key))
        for formula in passage.formulas:
            self._shape(formula)

    def _add(self, rank: Rank, rule: Rule, *unknowns: int) -> None:
        self.found[rank].append((rule, unknowns))

    def _is(self, rank: Rank, shapes: int, unknown: int) -> int:
        self._add(rank, one_of(shapes), unknown)
        return unknown

    def _result(self, rule: Rule, *operands: int) -> int:
        self._add(Rank.FORM, rule, *operands, result := self.unknowns.unknown(ANY))
        return result

    def _agreeing(self, parts: Sequence[int], shapes: int) -> int:
        for part in parts[1:]:
            self._add(Rank.FORM, same(shapes), parts[0], part)
        return parts[0]

    def _shape(self, node: Node) -> int:
        """The unknown that stands for the shape of the node."""
        if symbol := self.passage.symbol(node):
            return self._symbol(symbol, node)
        match node:
            case Number(text):
                return self.unknowns.unknown(VALUES | ROW if text == "0" else NUMBER)
            case Name("e" | "pi" as name) if self.sorts.has("variable", Symbol(Look(name))):
                return self.unknowns.of(Symbol(Look(name)))
            case Group(inner) if id(node) in self._applied:
                return self._application(self._applied[id(node)], [inner])
            case Group(inner) | Unary("-", inner):
                return self._shape(inner)
            case Binary("+" | "-", left, right):
                total = self._agreeing([self._shape(left), self._shape(right)], ANY - TRUTH)
                if self._is_identity(left, right) or self._is_identity(right, left):
                    self._is(Rank.TRANSPOSED, MATRIX, total)
                return self._is(Rank.COMPUTED, VALUES, self._is(Rank.MARKED, ANY - ROW, total))
            case Binary("*"):
                return self._product(node)
            case Binary("/", dividend, divisor):
                self._is(Rank.COMPUTED, NUMBER, self._is(Rank.FORM, VALUES, self._shape(divisor)))
                return self._is(Rank.FORM, VALUES | ROW, self._shape(dividend))
            case Binary("^", base, exponent):
                return self._power(base, exponent)
            case Binary("in", member, members):
                self._member(Rank.FORM, self._shape(member), members, SET)
            case Binary("and" | "or" | "implies" | "iff") | Unary():
                for part in children(node):
                    self._is(Rank.FORM, TRUTH, self._shape(part))
            case Comparison(operands, relations):
                sides = [self._shape(side) for side in operands]
                for first, relation, second in zip(sides, relations, sides[1:], strict=False):
                    self._agreeing([first, second], VALUES if relation in ORDERS else ANY)
                    self._is(Rank.MARKED, ANY - ROW, first)
                    if relation in ORDERS:
                        self._is(Rank.COMPUTED, NUMBER, first)
            case Conditional(condition, then, otherwise):
                self._is(Rank.FORM, TRUTH, self._shape(condition))
                return self._agreeing([self._shape(then), self._shape(otherwise)], ANY)
            case Moment(operator, body, conditions, clauses):
                for part in (*conditions, *clauses):
                    self._shape(part)
                mean = self._is(Rank.FORM, VALUES | ROW, self._shape(body))
                return mean if operator == "E" else self._result(rules.VARIANCE, mean)
            case Clause():
                self._clause(node)
            case Range(low, high):
                self._is(Rank.FORM, NUMBER, self._shape(low))
                self._is(Rank.FORM, NUMBER, self._shape(high))
            case Call(Name(name)):
                return self._operation(name, node)
            case _:
                for part in children(node):
                    self._shape(part)
        return self._known(node)

    def _known(self, node: Node) -> int:
        """The grammar takes for a number whatever it knows no better, as a property is."""
        scope = self.passage.scope
        if isinstance(node, Unread) or not isinstance(node, Formula):
            return self.unknowns.unknown(ANY)
        shape = scope.shape(node)
        is_open = shape == "number" and isinstance(node, Call) and not scope.is_number(node)
        return self.unknowns.unknown(NUMBER | TRUTH if is_open else rules.BITS[shape])

    def _symbol(self, symbol: Symbol, node: Node) -> int:
        member = node.function if isinstance(node, Call) else node
        for index in member.indices if isinstance(member, Index) else ():
            self._is(Rank.DEFAULT, NUMBER, self._shape(index))
        return self._application(symbol, node.arguments if isinstance(node, Call) else ())

    def _application(self, symbol: Symbol, arguments: Sequence[Formula]) -> int:
        look, value = symbol.look, self.unknowns.of(symbol)
        shapes = [self._shape(argument) for argument in arguments]
        if symbol.unknown:
            return value
        for position, (argument, shape) in enumerate(zip(arguments, shapes, strict=True)):
            self._is(Rank.MARKED, ANY - ROW, shape)
            if not isinstance(argument, Number):
                self._add(Rank.PASSED, same(VALUES), self.unknowns.of(slot_of(symbol, position)), shape)
        if "grad" in look.marks or "hess" in look.marks:
            self._is(Rank.MARKED, VECTOR if "grad" in look.marks else MATRIX, value)
            is_of_its_argument = look.label[:1] in {"", *(name[0] for name in free_names(arguments))}
            for shape in shapes if len(shapes) == 1 and is_of_its_argument else ():
                self._is(Rank.MARKED, VECTOR, shape)
        elif shapes and (look.stem in OF_MATRICES or _is_an_eigenvalue(look)):
            self._is(Rank.MARKED, NUMBER, value)
            self._is(Rank.MARKED, MATRIX, shapes[0])
        return value

    def _operation(self, name: str, node: Call) -> int:
        for clause in node.clauses:
            self._clause(clause, is_counted=name in ("sum", "prod"))
        shapes = [self._shape(argument) for argument in node.arguments]
        for shape in shapes if name in _ARGUMENTS else ():
            self._is(*_ARGUMENTS[name], shape)
        declaration = self.passage.scope.declaration(node)
        for space, shape in zip(declaration.kind.arguments if declaration else (), shapes, strict=False):
            if isinstance(space, Name) and space.name in _SPACES:
                self._is(Rank.MARKED, _SPACES[space.name], shape)
        if name in _OF_ONE_SHAPE:
            self._agreeing(shapes[:2], VALUES)
        match name, node.arguments:
            case "transpose", (inner,):
                self._acting(inner, shapes[0])
                return self._result(rules.TRANSPOSE, shapes[0])
            case "transpose or power", (inner,):
                self._acting(inner, shapes[0])
                if self._is_capital(inner):
                    self._is(Rank.TRANSPOSED, VECTOR | MATRIX, shapes[0])
                return self._result(rules.TRANSPOSE_OR_POWER, shapes[0])
            case "norm", (inner,):
                looks = self._looks(inner)
                may_be_none = all(look.is_capital or look.stem in rules.NORMED_FUNCTIONS for look in looks)
                self._is(Rank.CUSTOM if may_be_none else Rank.MARKED, VECTOR | MATRIX | ROW, shapes[0])
            case "dot", _:
                self._is(Rank.DEFAULT, VECTOR, shapes[0])
            case "Cov", (_,):
                self._is(Rank.MARKED, VECTOR, shapes[0])
            case "abs", (inner,) if (look := self._look(inner)) and look.font in SET_FONTS:
                self._is(Rank.CUSTOM, SET, shapes[0])
            case "abs", _:
                self._is(Rank.CUSTOM, NUMBER | SET, shapes[0])
            case "smooth" | "strongly_convex", (inner, _) if symbol := self.passage.symbol(inner):
                self._is(Rank.PASSED, VECTOR, self.unknowns.of(slot_of(symbol._replace(arguments="("), 0)))
            case "laws", laws if all(map(self._may_be_a_law, laws)):
                self.laws.append([(one_of(LAW), (shape,)) for shape in shapes])
        return shapes[0] if name in _KEEPING and shapes else self._known(node)

    def _acting(self, transposed: Formula, shape: int) -> None:
        symbol = self.passage.symbol(transposed)
        if symbol and symbol.is_plain and symbol.look.stem in rules.MATRIX_LETTERS:
            self._is(Rank.PLACE, MATRIX, shape)

    def _may_be_a_law(self, formula: Formula) -> bool:
        symbol = self.passage.symbol(formula.left if isinstance(formula, Binary) else formula)
        if symbol is None:
            return not isinstance(formula, Number)
        return symbol.look.stem in rules.LAW_LETTERS and not symbol.arguments

    def _clause(self, clause: Clause, is_counted: bool = False) -> None:
        """The first reading may have made the range up, taking the variable for a number."""
        variable = self._shape(Name(clause.name))
        rank = Rank.FORM
        if clause.domain == Name("real") or isinstance(clause.domain, Range):
            rank = Rank.COMPUTED if isinstance(clause.domain, Range) else Rank.DEFAULT
        self._member(rank, variable, clause.domain, LAW if clause.drawn else SET)
        if is_counted:
            self._is(Rank.COMPUTED, NUMBER, variable)
        if clause.condition:
            self._is(Rank.FORM, TRUTH, self._shape(clause.condition))

    def _member(self, rank: Rank, member: int, members: Formula, kind: int) -> None:
        self._is(Rank.FORM, kind, self._shape(members))
        if symbol := self.passage.symbol(members):
            self._add(rank, same(VALUES), self.unknowns.of(Slot(symbol, -1)), member)
        elif isinstance(members, Range):
            self._is(rank, NUMBER, member)
        elif isinstance(members, Name) and members.name in _SPACES:
            self._is(rank, _SPACES[members.name], member)

    def _power(self, base: Formula, exponent: Formula) -> int:
        """On a vector a superscript is an index, as in `x^k` and `\\beta^0`."""
        shape = self._is(Rank.FORM, ANY - ROW, self._shape(base))
        self._is(Rank.CUSTOM, NUMBER, self._shape(exponent))
        is_a_power = exponent == Number("2") or isinstance(exponent, Unary) or not self.passage.symbol(base)
        if is_a_power or (isinstance(exponent, Binary) and exponent.operator == "/"):
            self._is(Rank.COMPUTED, NUMBER | MATRIX, shape)
        elif exponent == Number("0"):
            self._is(Rank.CUSTOM, VECTOR, shape)
        if exponent == Unary("-", Number("1")) and self._is_capital(base):
            if any(map(_is_transposed, descendants(base))):  # `(X^\top X)^{-1}`
                self._is(Rank.CUSTOM, MATRIX, shape)
        if exponent == Unary("-", Number("1")) and Name("I") in self.passage.nodes and self._is_capital(base):
            self._is(Rank.MARKED, MATRIX, shape)
        return shape

    def _product(self, product: Formula) -> int:
        written: list[tuple[Formula, Rule]] = []
        while isinstance(product, Binary) and product.operator == "*":
            written.append(
                (product.right, rules.DOTTED_PRODUCT if isinstance(product, Dotted) else rules.PRODUCT)
            )
            product = product.left
        written = [(product, rules.PRODUCT), *reversed(written)]
        followers = [*(factor for factor, _ in written[1:]), None]
        written = [
            pair for pair, after in zip(written, followers, strict=True) if not self._takes(pair[0], after)
        ]
        factors = [factor for factor, _ in written]
        shapes = [self._shape(factor) for factor in factors]
        total = shapes[0]
        is_inner = sum(map(self._shows_a_vector, factors)) == 2 and not any(map(_is_transposed, factors))
        for place in range(1, len(factors)):
            total = self._result(
                rules.DOTTED_PRODUCT if is_inner else written[place][1], total, shapes[place]
            )
            self._neighbours(factors[place - 1], factors[place], shapes[place - 1], shapes[place])
            if (
                place < len(factors) - 1
                and _is_transposed(factors[place - 1])
                and self._is_capital(factors[place])
            ):
                self._add(Rank.TRANSPOSED, rules.BETWEEN_VECTORS, shapes[place], shapes[place + 1])
        return total

    def _shows_a_vector(self, factor: Formula) -> bool:
        """A gradient, a small bold letter or a declared vector, or a sum of such."""
        looks = self._looks(factor)
        if not looks:
            return self.passage.scope.shape(factor) == "vector"
        return all(
            "grad" in look.marks or (look.font in VECTOR_FONTS and not look.is_capital) for look in looks
        )

    def _takes(self, factor: Formula, following: Formula | None) -> bool:
        """Whether the factor is in truth a function, and the bracket that follows holds its argument."""
        if following is None or not (
            isinstance(factor, Call) and factor.function == Name("factor or function")
        ):
            return False
        symbol, brackets = self.passage.symbol(factor.arguments[0]), _core(following)
        if not (symbol and isinstance(brackets, Group) and self._is_a_function(symbol, brackets.inner)):
            return False
        self._applied[id(brackets)] = symbol._replace(arguments="(")
        return True

    def _is_a_function(self, symbol: Symbol, argument: Formula) -> bool:
        """As the second reading will find."""
        called, factor = self.sorts.before_a_bracket(symbol)
        if called and factor:
            return isinstance(argument, Binary) and getattr(argument.left, "name", "") in TIMES
        if symbol.look.is_capital and not called:
            return False  # it may be a matrix
        return called or not (factor or self.sorts.has("bare", symbol))

    def _neighbours(self, left: Formula, right: Formula, first: int, second: int) -> None:
        look = self._look(left)
        self._add(Rank.PLACE, rules.NUMBERS_FIRST, first, second)
        if look and look.is_capital and right != Name("I"):
            self._add(Rank.PLACE, rules.CAPITAL_ACTS, first, second)
        if _may_be_transposed(left):
            is_a_column = look is not None and look.stem in rules.COLUMN_LETTERS
            self._is(Rank.MARKED if is_a_column else Rank.TRANSPOSED, ROW | MATRIX, first)
        if _may_be_transposed(right) and _core(right) == _core(left):
            self._is(Rank.TRANSPOSED, ROW | MATRIX, second)

    def _look(self, factor: Formula) -> Look | None:
        symbol = self.passage.symbol(_core(factor))
        return symbol.look if symbol else None

    def _looks(self, formula: Formula) -> list[Look]:
        """That of the last factor of each term, which is where a vector or a matrix stands."""
        looks = (self._look(factors_of(term)[-1]) for term in terms_of(formula))
        return [look for look in looks if look]

    def _is_identity(self, term: Formula, other: Formula) -> bool:
        """The `I` of `I - \\eta H`. Beside a random variable it is more likely an indicator."""
        look, others = self._look(factors_of(term)[-1]), self._looks(other)
        is_one = look is not None and look._replace(font="") == Look("I") and look.font not in SET_FONTS
        symbol = self.passage.symbol(factors_of(term)[-1])
        capitals = bool(others) and all(o.is_capital and o.stem not in "IJXYZ" for o in others)
        return is_one and symbol is not None and not symbol.arguments and capitals

    def _is_capital(self, formula: Formula) -> bool:
        looks = self._looks(formula)
        return bool(looks) and all(look.is_capital for look in looks)


def _core(factor: Formula) -> Formula:
    """Without its superscripts."""
    match factor:
        case Binary("^", inner):
            return _core(inner)
        case Call(Name(name), (inner,)) if name in _MARKS_OF_A_FACTOR:
            return _core(inner)
    return factor


def _is_transposed(factor: Node) -> bool:
    return _may_be_transposed(factor) or getattr(factor, "function", None) == Name("transpose")


def _may_be_transposed(factor: Node) -> bool:
    return isinstance(factor, Call) and factor.function == Name("transpose or power")


def _is_an_eigenvalue(look: Look) -> bool:
    return look.stem in ("lambda", "sigma") and look.label.replace(" ", "") in ("max", "min")
