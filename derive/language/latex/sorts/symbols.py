"""Undeclared symbols: how each is written, what is known of it, and the name that it gets."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from derive.language.elaboration.builtins import BUILTINS
from derive.language.elaboration.scope import CONSTANTS
from derive.language.formulas import Formula, Name
from derive.language.latex.typography.vocabulary import (
    MATRIX_PROPERTIES,
    OF_FUNCTIONS,
    READ_BY_SORT,
    WORD_FONTS,
)
from derive.language.plain.tokens import WORDS

Shape = Literal["number", "vector", "matrix", "truth", "set", "law"]
Chance = Literal["random", "constant", "open"]
# `spelled` is a letter in its font, `written` stands without arguments, `bare` also before no bracket,
# `called` is `f(x)`, `factor` is `2f`, `varied` has an index that is not a numeral.
# `counted` runs over a range of integers somewhere, and `variable` is for `e` and `pi`.
# `described` is a function that stands without arguments only to be called convex or smooth.
# `level` stands elsewhere than in `x^k` or as a subscript, `shifted` is the `k` of `x^{k+1}`,
# `rate` is set against 1, and an `upper index` stands above a vector.
Use = Literal[
    "spelled",
    "written",
    "bare",
    "called",
    "factor",
    "varied",
    "whole",
    "said whole",
    "counted",
    "variable",
    "described",
    "level",
    "shifted",
    "rate",
    "upper index",
]

COUNTERS = frozenset("ijklmn")
TIMES = COUNTERS | {"t"}
SIZES = frozenset("NTKd")
FUNCTION_LETTERS = frozenset("f g h F G H phi psi Phi Psi ell Gamma".split())

# These fonts are no part of a name, unless the letter is written without them too.
SOFT_FONTS = WORD_FONTS | {"var"}

_SIGNS = {"*": "star", "+": "plus", "-": "minus"}
_RESERVED = {*BUILTINS, *CONSTANTS, *WORDS, "e", "E", "Var", "dimension", *READ_BY_SORT}
_RESERVED |= {"argmin", "argmax", *OF_FUNCTIONS, *MATRIX_PROPERTIES}


class Look(NamedTuple):
    """A letter or word with all that is part of its name."""

    stem: str
    font: str = ""
    marks: tuple[str, ...] = ()
    label: str = ""

    @property
    def is_capital(self) -> bool:
        return self.stem[0].isupper()

    @property
    def identifier(self) -> str:
        font = self.font.replace(" ", "")
        before = [mark + "_" for mark in self.marks if mark in ("grad", "hess", "partial", "Delta", "d")]
        after = [mark for mark in self.marks if mark + "_" not in before]
        stem = "var" + self.stem if font == "var" else self.stem + font
        label = _SIGNS.get(self.label, self.label)
        name = "".join([*before, stem, *after]) + ("_" + label if label else "")
        return re.sub(r"[\W_]+", "_", name)[:32].strip("_") or "unknown"


class Symbol(NamedTuple):
    """`x`, `x_i`, `x^{(i)}` and `x(t)` are four symbols. An `unknown` one is known by its text alone."""

    look: Look
    below: int = 0
    above: int = 0
    arguments: str = ""  # the bracket and the separators, such as `(,|`
    unknown: bool = False

    @property
    def head(self) -> Symbol:
        return self._replace(arguments="")

    @property
    def is_plain(self) -> bool:
        return not (self.below or self.above or self.arguments or self.unknown)


BASELESS_LOG = Symbol(Look("log", "roman"))  # as against `\ln`


class Slot(NamedTuple):
    """The place of a function's argument, or the members of a set."""

    symbol: Symbol
    position: int


def slot_of(symbol: Symbol, position: int) -> Slot:
    """A function, its gradient and its estimates take the same arguments."""
    return Slot(Symbol(Look(symbol.look.stem), arguments=symbol.arguments), position)


@dataclass
class Sorts:
    """What the use of symbols in a stretch of text shows. The text around it settles the rest."""

    outer: Sorts | None = None
    shapes: dict[Symbol | Slot, Shape] = field(default_factory=dict)
    likely: set[Symbol | Slot] = field(default_factory=set)  # shapes that only custom suggests
    unshown: set[Symbol | Slot] = field(default_factory=set)  # numbers for want of any sign
    chances: dict[Symbol, Chance] = field(default_factory=dict)
    uses: set[tuple[Use, Symbol]] = field(default_factory=set)

    def levels(self) -> Iterator[Sorts]:
        level: Sorts | None = self
        while level:
            yield level
            level = level.outer

    def shape(self, key: Symbol | Slot) -> Shape:
        return next((level.shapes[key] for level in self.levels() if key in level.shapes), "number")

    def sure_shape(self, key: Symbol | Slot) -> Shape | None:
        level = next((level for level in self.levels() if key in level.shapes), None)
        return level.shapes[key] if level and key not in level.likely else None

    def shown_shape(self, key: Symbol | Slot) -> Shape | None:
        shown = (level for level in self.levels() if key in level.shapes and key not in level.unshown)
        return next((level.shapes[key] for level in shown), None)

    def before_a_bracket(self, head: Symbol) -> tuple[bool, bool]:
        """Whether the nearest text that shows it uses the symbol as a function, and as a factor."""
        for level in self.levels():
            called, factor = ("called", head) in level.uses, ("factor", head) in level.uses
            if head.look.stem not in FUNCTION_LETTERS and self.has("bare", head):
                factor |= head in level.shapes and head not in level.likely
            if called or factor:
                return called, factor
        return False, False

    def chance(self, symbol: Symbol) -> Chance:
        for level in self.levels():
            if symbol in level.chances:
                return level.chances[symbol]
        look = symbol.look
        function = bool(symbol.arguments) and symbol.head == Symbol(Look(look.stem, label=look.label))
        counter = symbol.is_plain and look.stem in COUNTERS | {"d"}
        moment = look.stem in ("mu", "sigma") and look.label in ("X", "Y", "Z") and not look.marks
        return "constant" if function or counter or moment or self.shape(symbol) in ("set", "law") else "open"

    def has(self, use: Use, symbol: Symbol) -> bool:
        return any((use, symbol) in level.uses for level in self.levels())


@dataclass(frozen=True)
class Entry:
    """What a name stands for. `domains` are those of its indices, its arguments and what it may hide."""

    symbol: Symbol
    shape: Shape = "number"
    domains: tuple[Formula, ...] = ()
    suffix: str = ""  # the 1 of `x_1`, where no other index is written
    shown: str = field(default="", compare=False)
    members: Shape = "number"  # of a set or a law


class Names:
    """Gives each entry a name that nothing else has."""

    def __init__(self, declared: Collection[str], sorts: Sorts, surveying: bool = False) -> None:
        self.sorts = sorts
        self.surveying = surveying  # this is the first reading, which only finds how symbols are used
        self.entries: dict[str, Entry] = {}
        self.ranges: dict[object, Formula] = {}  # made up for a bare index, by its letter and by its families
        self._declared = declared
        self._names: dict[Entry, str] = {}

    def record(self, use: Use, symbol: Symbol) -> None:
        if self.surveying:
            self.sorts.uses.add((use, symbol))

    def plain(self, look: Look) -> str:
        return self.name(self.with_members(Entry(Symbol(look), self.sorts.shape(Symbol(look)))))

    def with_members(self, entry: Entry) -> Entry:
        has_members = entry.shape in ("set", "law")
        return replace(entry, members=self.sorts.shape(Slot(entry.symbol, -1))) if has_members else entry

    def function_for(self, formula: Formula) -> Formula:
        """`f` alone stands for the function `f`, where the text has one of one argument."""
        entry = self.entries.get(formula.name) if isinstance(formula, Name) else None
        if entry is None or not self.sorts.has("called", entry.symbol):
            return formula
        symbol = entry.symbol._replace(arguments="(")
        for name, known in self.entries.items():
            if known.symbol == symbol and len(known.domains) == 1:
                return Name(name, span=formula.span)
        shape = self.sorts.shape(slot_of(symbol, 0))
        domain = Name(shape if shape in ("vector", "matrix") else "real")
        return Name(self.name(Entry(symbol, self.sorts.shape(symbol), (domain,))), span=formula.span)

    def family_for(self, formula: Formula) -> Formula:
        entry = self.entries.get(formula.name) if isinstance(formula, Name) else None
        if entry is None or not entry.symbol.is_plain:
            return formula
        symbol = entry.symbol._replace(below=1)
        self.record("varied", symbol)
        return Name(self.name(Entry(symbol, "number", (Name("real"),))), span=formula.span)

    def name(self, entry: Entry) -> str:
        if entry not in self._names:
            look = entry.symbol.look
            if look.font in SOFT_FONTS and not self.sorts.has("spelled", Symbol(Look(look.stem))):
                look = look._replace(font="")
            name = look.identifier + entry.suffix
            name = "u" * name[0].isdigit() + name
            plain = Symbol(entry.symbol.look)
            own = replace(entry, shape="number", members="number") == Entry(plain) or bool(entry.suffix)
            used = self.sorts.has("factor", plain) or self.sorts.has("variable", plain)
            if not own and (used or (not entry.symbol.arguments and self.sorts.sure_shape(plain))):
                name += "_"
            name += "_" * (own and not used and self.sorts.has("described", plain))
            stem, count = name.rstrip("_"), 1
            while name in self.entries or name in self._declared or name in _RESERVED:
                name, count = stem + "_" * count, count + 1
            self.entries[name], self._names[entry] = entry, name
        return self._names[entry]
