"""The walk over a formula: it decides the brackets, and lays everything out on one line."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum, auto

from derive.language import formulas as tree
from derive.language.printing.boxes import (
    Box,
    Digits,
    Glyph,
    Phrase,
    Word,
    fenced,
    joined,
    relation,
    row,
)


class Level(IntEnum):
    """How tightly a form binds, loosest first."""

    BINDER = auto()
    IFF = auto()
    IMPLIES = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    RELATION = auto()
    RANGE = auto()
    SUM = auto()
    NEGATIVE = auto()
    PRODUCT = auto()
    FRACTION = auto()
    POWER = auto()
    ATOM = auto()


@dataclass(frozen=True, slots=True)
class Piece:
    box: Box
    level: Level = Level.ATOM
    open_ended: bool = False  # it ends in the body of a big operator, which would swallow a next factor


RELATIONS = {"=": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
MINUS = "\N{MINUS SIGN}"
DRAWN_FROM = "\N{TILDE OPERATOR}"

# The symbol, its level, and the loosest levels that stand bare on its left and on its right.
INFIX: dict[str, tuple[Box, Level, Level, Level]] = {
    "iff": (relation("⟺"), Level.IFF, Level.IMPLIES, Level.IMPLIES),
    "implies": (relation("⟹"), Level.IMPLIES, Level.OR, Level.IMPLIES),
    "or": (Phrase(" or "), Level.OR, Level.OR, Level.AND),
    "and": (Phrase(" and "), Level.AND, Level.AND, Level.NOT),
    "in": (relation("∈"), Level.RELATION, Level.SUM, Level.RANGE),
    "~": (relation(DRAWN_FROM), Level.RELATION, Level.SUM, Level.RANGE),
    "+": (Glyph("+", "operator"), Level.SUM, Level.SUM, Level.PRODUCT),
    "-": (Glyph(MINUS, "operator"), Level.SUM, Level.SUM, Level.PRODUCT),
    "*": (Glyph("*"), Level.PRODUCT, Level.PRODUCT, Level.FRACTION),
    "/": (Glyph("/"), Level.PRODUCT, Level.PRODUCT, Level.POWER),
    "^": (Glyph("^"), Level.POWER, Level.ATOM, Level.POWER),
}


class Printer:
    """Lays a formula out as the plain notation writes it. `Typesetter` refines single forms."""

    def piece(self, formula: tree.Formula) -> Piece:
        match formula:
            case tree.Number():
                return self.number(formula)
            case tree.Name(name):
                return Piece(self.name(name))
            case tree.Group():
                return self.group(formula)
            case tree.Unary():
                return self.unary(formula)
            case tree.Binary():
                return self.binary(formula)
            case tree.Comparison():
                return self.comparison(formula)
            case tree.Range():
                return self.range(formula)
            case tree.Call():
                return self.call(formula)
            case tree.Moment():
                return self.moment(formula)
            case tree.Index():
                return self.index(formula)
            case tree.Update(base, index, value):
                change = row(self.box(index, Level.SUM), relation("←"), self.box(value))
                return Piece(row(self.box(base, Level.ATOM), self.fence("[", change, "]")))
            case tree.Prime():
                return self.prime(formula)
            case tree.Function(parameters, body):
                names = joined(map(self.name, parameters))
                head = names if len(parameters) == 1 else self.fence("(", names, ")")
                return Piece(row(head, relation("↦"), self.box(body)), Level.BINDER)
            case tree.Conditional():
                return self.conditional(formula)
            case tree.Enumeration(members):
                return Piece(self.fence("{", self.listed(members), "}"))
            case tree.Subset(clause):
                return Piece(self.fence("{", self.clause(clause), "}"))
        raise TypeError(f"no layout for {type(formula).__name__}")

    def operand(self, formula: tree.Formula, loosest: Level) -> Piece:
        piece = self.piece(formula)
        return piece if piece.level >= loosest else self.bracketed(piece)

    def box(self, formula: tree.Formula, loosest: Level = Level.BINDER) -> Box:
        return self.operand(formula, loosest).box

    def listed(self, formulas: tuple[tree.Formula, ...]) -> Box:
        return joined(map(self.box, formulas))

    def fence(self, opening: str, body: Box, closing: str) -> Box:
        return fenced(opening, body, closing, tallest=0)

    def bracketed(self, piece: Piece) -> Piece:
        return Piece(self.fence("(", piece.box, ")"))

    def number(self, number: tree.Number) -> Piece:
        return Piece(Digits(number.text))

    def name(self, name: str) -> Box:
        return Word(name)

    def group(self, group: tree.Group) -> Piece:
        return self.bracketed(self.piece(group.inner))

    def unary(self, unary: tree.Unary) -> Piece:
        if unary.operator == "not":
            return Piece(row(Phrase("not "), self.box(unary.operand, Level.NOT)), Level.NOT)
        operand = self.operand(unary.operand, Level.PRODUCT)
        return Piece(row(Glyph(MINUS), operand.box), Level.NEGATIVE)

    def binary(self, binary: tree.Binary) -> Piece:
        symbol, level, left, right = INFIX[binary.operator]
        if level != Level.SUM:
            return Piece(row(self.box(binary.left, left), symbol, self.box(binary.right, right)), level)
        # A long sum is a tree as deep as it is long, so a loop walks it, from its last term.
        items: list[Box] = []
        later: list[tree.Formula] = []
        rest: tree.Formula = binary
        while isinstance(rest, tree.Binary) and rest.operator in ("+", "-"):
            items += [self.box(self.term(rest.right, later), right), INFIX[rest.operator][0]]
            later.append(rest.right)
            rest = rest.left
        return Piece(row(self.box(self.term(rest, later), left), *reversed(items)), level)

    def term(self, term: tree.Formula, later: list[tree.Formula]) -> tree.Formula:
        """A term of a sum, with any brackets that the later terms call for."""
        return term

    def comparison(self, comparison: tree.Comparison) -> Piece:
        items = [self.box(comparison.operands[0], Level.SUM)]
        for symbol, operand in zip(comparison.relations, comparison.operands[1:], strict=True):
            items += [relation(RELATIONS.get(symbol, symbol)), self.box(operand, Level.SUM)]
        return Piece(row(*items), Level.RELATION)

    def range(self, span: tree.Range) -> Piece:
        ends = self.box(span.low, Level.SUM), self.box(span.high, Level.SUM)
        return Piece(joined(ends, Glyph("…")), Level.RANGE)

    def membership(self, clause: tree.Clause) -> Box:
        symbol = relation(DRAWN_FROM if clause.drawn else "∈")
        return row(self.name(clause.name), symbol, self.box(clause.domain, Level.RANGE))

    def clause(self, clause: tree.Clause) -> Box:
        if clause.condition is None:
            return self.membership(clause)
        return row(self.membership(clause), Phrase(" if "), self.box(clause.condition, Level.IFF))

    def bound(self, body: Box, clauses: tuple[tree.Clause, ...]) -> Box:
        return joined([body, *map(self.clause, clauses)], Phrase(" for "))

    def call(self, call: tree.Call) -> Piece:
        arguments = self.bound(self.listed(call.arguments), call.clauses)
        return Piece(row(self.box(call.function, Level.ATOM), self.fence("(", arguments, ")")))

    def conditioned(self, moment: tree.Moment) -> Box:
        if not moment.conditions:
            return self.box(moment.body)
        return row(self.box(moment.body), relation("\N{DIVIDES}"), self.listed(moment.conditions))

    def moment(self, moment: tree.Moment) -> Piece:
        body = self.bound(self.conditioned(moment), moment.clauses)
        brackets = "()" if moment.operator == "P" else "[]"
        return Piece(row(Word(moment.operator), self.fence(brackets[0], body, brackets[1])))

    def index(self, index: tree.Index) -> Piece:
        return Piece(row(self.box(index.base, Level.ATOM), self.fence("[", self.listed(index.indices), "]")))

    def prime(self, prime: tree.Prime) -> Piece:
        return Piece(row(self.box(prime.function, Level.ATOM), Glyph("\N{PRIME}")))

    def conditional(self, conditional: tree.Conditional) -> Piece:
        condition, then = self.box(conditional.condition, Level.IFF), self.box(conditional.then, Level.IFF)
        otherwise = self.box(conditional.otherwise)
        return Piece(
            row(Phrase("if "), condition, Phrase(" then "), then, Phrase(" else "), otherwise), Level.BINDER
        )
