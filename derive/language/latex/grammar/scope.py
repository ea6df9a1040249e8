"""What is known of the names in a formula: enough to choose between readings, and no sort check."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from derive.language.binding import free_names, ungrouped
from derive.language.formulas import (
    Binary,
    Call,
    Clause,
    Comparison,
    Conditional,
    Enumeration,
    Formula,
    Group,
    Index,
    Moment,
    Name,
    Node,
    Number,
    Range,
    Subset,
    Unary,
)
from derive.language.latex.sorts.symbols import Entry, Look, Names, Shape, Symbol
from derive.language.latex.tokens import Token
from derive.language.latex.typography.patterns import Notions
from derive.language.latex.typography.vocabulary import LAWS, MATRIX_PROPERTIES, OF_FUNCTIONS
from derive.language.proofs import Declaration
from derive.language.walk import children

_ARITHMETIC = ("+", "-", "*", "/", "^")
_SHAPES: dict[str, Shape] = {
    "vector": "vector",
    "event": "truth",
    "bool": "truth",
    "space": "set",
    "law": "law",
}
_WORDS = {"number": "real", "truth": "event", "set": "subset"}
_RESULTS: dict[str, Shape] = {"gradient": "vector", "argmin": "set", "argmax": "set"}
_RESULTS |= dict.fromkeys(("outer", "identity", "inverse"), "matrix")
_RESULTS |= dict.fromkeys(("law", *LAWS.values()), "law")
_RESULTS |= dict.fromkeys(MATRIX_PROPERTIES | OF_FUNCTIONS, "truth")
# With the library's notions that the grammar writes whether or not their spellings are at hand.
_AVERAGING = frozenset(
    """P almost_surely surely independent integrable distributed normal bernoulli rademacher
    subgaussian Cov law mutual_information conditional_information""".split()
)
_NUMERIC_CALLS = frozenset(
    """P indicator dot norm abs sqrt exp log max min sup inf sum prod card floor ceil sin cos integral
    trace det lambda_max lambda_min operator_norm frobenius_norm KL TV entropy mutual_information Cov
    log2 conditional_information""".split()
)


def mentions(node: Node, name: str) -> bool:
    return name in free_names([node])


@dataclass
class Scope:
    """Without `names`, as in a proof file, nothing is inferred."""

    declared: Mapping[str, Declaration]
    names: Names | None = None
    parameters: frozenset[Look] = frozenset()  # letters that this passage gives to a function as they are
    notions: Notions = field(default_factory=Notions)
    bound: list[Clause] = field(default_factory=list)
    outcomes: list[str] = field(default_factory=list)  # the variables that each `E` with a subscript binds

    @property
    def surveying(self) -> bool:
        return self.names is not None and self.names.surveying

    @contextmanager
    def binding(self, *clauses: Clause) -> Iterator[None]:
        outer, self.bound = self.bound, [*self.bound, *clauses]
        try:
            yield
        finally:
            self.bound = outer

    def binder(self, name: str) -> Clause | None:
        return next((clause for clause in reversed(self.bound) if clause.name == name), None)

    def bound_as(self, look: Look) -> str:
        """The name of the bound variable that is written so, if there is one."""
        for clause in self.bound:
            entry = self.entry(Name(clause.name))
            if entry.symbol == Symbol(look) if entry else clause.name == look.identifier:
                return clause.name
        return ""

    def knows(self, name: str) -> bool:
        return name in self.declared or self.binder(name) is not None

    def declared_as(self, token: Token) -> str:
        """The declared name of a letter, if it has one: `Xbold` for a bold `X`, `P_` for a function `P`."""
        own = Look(token.text, token.font).identifier if token.kind in ("letter", "word") else ""
        hidden = "P_" if own == "P" and self.is_function(Name("P_")) else ""
        return next((name for name in (own, token.text, hidden) if name in self.declared), "")

    def declaration(self, formula: Formula) -> Declaration | None:
        """That of a name, or of the family or function of which the formula is a value."""
        name = _head(formula)
        return self.declared.get(name) if self.binder(name) is None else None

    def entry(self, formula: Formula) -> Entry | None:
        """The same for a name that is not declared."""
        return self.names.entries.get(_head(formula)) if self.names else None

    def word(self, formula: Formula) -> str:
        """The kind with which it is declared or would be, such as `real` or `event`."""
        if self.names and (entry := self.entry(formula)) and self.binder(_head(formula)) is None:
            sorts = self.names.sorts
            if entry.shape == "number" and sorts.chance(entry.symbol) == "random":
                return "random"
            if entry.shape == "number":
                return "nat" if sorts.has("whole", entry.symbol) else ""
            return _WORDS.get(entry.shape, entry.shape)
        declaration = self.declaration(formula)
        return declaration.kind.word if declaration else ""

    def is_function(self, formula: Formula) -> bool:
        declaration = self.declaration(formula)
        return declaration is not None and bool(declaration.kind.arguments)

    def is_family(self, name: str) -> bool:
        declaration = self.declaration(Name(name))
        if declaration is None:
            return False
        tuples = declaration.kind.word == "element" and isinstance(declaration.kind.of, Binary)
        return bool(declaration.ranges) or (tuples and not declaration.kind.arguments)

    def shape(self, formula: Formula) -> Shape:
        match formula:
            case Group(inner) | Unary("-", inner) | Moment(body=inner) | Conditional(_, inner):
                return self.shape(inner)
            case Call(Name("sum"), (inner,)):
                return self.shape(inner)
            case Call(Name("transpose"), (inner,)):
                return self.shape(inner) if self.surveying else "matrix"
            case Call(Name("Cov"), (_,)):
                return "matrix"
            case Call(Name(name)) if name in _RESULTS and not self.knows(name) and not self.entry(formula):
                return _RESULTS[name]
            case Binary(operator, left, right) if operator in _ARITHMETIC:
                shapes = self.shape(right), self.shape(left)
                if self.surveying and operator == "*" and "number" not in shapes:
                    return "number"  # the first reading leaves `u^\\top v` as a product
                return "vector" if "vector" in shapes else "matrix" if "matrix" in shapes else "number"
            case Comparison() | Binary() | Unary() | Call(Name("all" | "any" | "almost_surely")):
                return "truth"
            case Range() | Enumeration() | Subset() | Name("real" | "int" | "nat" | "vector" | "matrix"):
                return "set"
            case Name(name) if clause := self.binder(name):
                return self._member_shape(clause)
        if entry := self.entry(formula):
            return entry.shape
        if (
            isinstance(formula, Index)
            and isinstance(formula.base, Name)
            and not self.is_family(formula.base.name)
        ):
            return "number"  # a coordinate
        declaration = self.declaration(formula)
        if declaration and declaration.ranges and isinstance(getattr(formula, "base", None), Index):
            return "number"  # a coordinate of a member
        if (
            declaration
            and declaration.kind.word in ("random", "element")
            and (array := _array(declaration.kind.of))
        ):
            return array
        word = declaration.kind.word if declaration else ""
        return "set" if word.endswith("set") else _SHAPES.get(word, "number")

    def _member_shape(self, clause: Clause) -> Shape:
        declaration, entry = self.declaration(clause.domain), self.entry(Name(clause.name))
        if entry and entry.shape in ("vector", "matrix") and self.entry(clause.domain):
            return entry.shape
        return _array(declaration.kind.of if declaration else clause.domain) or "number"

    def is_number(self, formula: Formula) -> bool:
        """Whether it is surely one: a built-in property or a definition may be a truth value."""
        match ungrouped(formula):
            case value if self.entry(value):
                pass
            case Name() | Index() | Call() as value if self.declaration(value):
                if isinstance(value, Call) and not self.names:
                    return False
                return self.word(value) in ("real", "int", "nat", "random") or (
                    self.word(value) == "element" and self.shape(value) == "number"
                )
            case Call(Name(name)):
                return name in _NUMERIC_CALLS
        return self.shape(formula) == "number"

    def is_integer(self, formula: Formula) -> bool:
        match formula:
            case Number(text):
                return text.isdigit()
            case Group(inner) | Unary("-", inner):
                return self.is_integer(inner)
            case Binary("+" | "-" | "*", left, right):
                return self.is_integer(left) and self.is_integer(right)
            case Name(name) if clause := self.binder(name):
                return isinstance(clause.domain, Range)
        return self.word(formula) in ("int", "nat")

    def averages(self, word: str) -> bool:
        """Whether it takes whole random variables, and so is not random itself."""
        return word in _AVERAGING or word in self.notions.averaging

    def random_parts(self, formula: Formula) -> list[Formula]:
        """The random variables and events on which its value depends, or by their letter may."""
        found: list[Formula] = []
        pending: list[Node] = [formula]
        while pending:
            match node := pending.pop():
                case Moment(conditions=conditions):
                    pending.extend(conditions)
                case Call(Name(name)) if self.averages(name):
                    pass
                case Binary("~"):
                    pass
                case Name(name) if clause := self.binder(name):
                    found += [node] * clause.drawn
                case Name() | Index() if self._is_random(node):
                    found.append(node)
                case _:
                    pending.extend(children(node))
        return found

    def _is_random(self, formula: Formula) -> bool:
        if self.names and (entry := self.entry(formula)):
            chance = self.names.sorts.chance(entry.symbol)
            return chance == "random" or (chance == "open" and entry.symbol.look.stem in tuple("UVWXYZ"))
        return self.word(formula) in ("random", "event")


def _array(members: Formula | None) -> Shape | None:
    """Of `vector`, `vector(d)`, `matrix` and `matrix(m, n)`."""
    name = _head(members) if members else ""
    return "vector" if name == "vector" else "matrix" if name == "matrix" else None


def _head(formula: Formula) -> str:
    while isinstance(formula, Index | Call):
        formula = formula.base if isinstance(formula, Index) else formula.function
    return formula.name if isinstance(formula, Name) else ""
