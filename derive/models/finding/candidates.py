"""A model that is filled in as it is read, and that can be changed one cell at a time."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from random import Random
from typing import Any, NamedTuple

from flint import arb, fmpq

from derive.models.calculus.quadratics import VECTOR
from derive.models.evaluating import numbers, sets
from derive.models.evaluating.closed_forms import Form
from derive.models.evaluating.evaluator import Evaluation
from derive.models.evaluating.instantiating import Written
from derive.models.evaluating.metering import METER, Undecided
from derive.models.evaluating.model_values import (
    Continuum,
    ConvexSet,
    Filter,
    Interval,
    Law,
    Model,
    Points,
    Value,
)
from derive.models.evaluating.numbers import HALF, ONE, ZERO, Number, decided, equal
from derive.models.finding.cells import EACH, NUMERIC, OTHER, SPREAD, Cell, Path, extent
from derive.models.finding.function_shapes import IDENTITY, PROFILES, PROFILES_WITH, SQUARE, Curve
from derive.models.finding.hints import Hints
from derive.models.finding.table_patterns import TablePattern
from derive.models.finding.vector_sets import SHAPES, VectorSet
from derive.models.laws.sources import STANDARD_NORMAL, Source
from derive.terms.sorts import BOOL, FILTER, REAL, Sort
from derive.terms.statement import AMBIENT_LAW, DIMENSION, OUTCOME, Variable
from derive.terms.term import Term, subterms

ENTRIES = range(-2, 10)
ENTRIES_OF_ENDLESS = range(5)
SET_CANDIDATES = (1, 2, 0, 3, -1)
MAX_OUTCOMES = 128
_WIDTHS = (3, 2)  # the most branches that a node in a tree of outcomes has at times 1, 2, ...
LAST_TIME = len(_WIDTHS)
# How much of a path a variable reads: all of it, the part up to its own time, or one or more steps less.
LAGS = range(LAST_TIME + 3)
_FILTERS = (Filter(None, (1,)), Filter(ZERO, (1, -1)), Filter(ONE, (1,)), Filter(None, (1,), whole=True))
_ANY_PROFILE = tuple(range(len(PROFILES)))
_CHOICES: dict[str, tuple[tuple[Value, ...], ...]] = {  # by style
    "size": ((1, 2, 2, 2), (1, 2, 2, 2, 2), (1, 2, 2, 3, 3, 4), (2, 2, 3, 4)),
    "weight": ((1,), (1, 1, 1, 2, 3, 9), (1, 1, 1, 1, 2, 3, 3, 0), (1, 1, 1, 2, 4, 9, 19, 99, 999)),
    "truth": ((False, True),) * 4,
    "member": ((True,), (True,), (True,) * 9 + (False,), (True,) * 9 + (False,)),
    "rare": ((False,), (False,), (False,) * 5 + (True,), (False,) * 3 + (True,)),
    "lag": ((1,), (1,), (1, 1, 1, 1, 1, 0, 2), (1, 1, 1, 1, 0, 2)),
    "pick": (tuple(range(12)),) * 4,
    "profile": ((0, 1, 2), (0, 1, 2, 3), _ANY_PROFILE, _ANY_PROFILE),
    "source": ((STANDARD_NORMAL,),) * 4,
    "factor": ((0,), (0, 0, 0, 0, 1, -1), (0, 0, 0, 1, -1, 2), (0, 1, -1, 2)),
}


class Noisy(NamedTuple):
    """An outcome that also holds draws from laws with infinitely many values."""

    atom: int
    draw: Callable[[Hashable, Source], Number]


@dataclass
class Space:
    """The ambient outcomes. Each source is a variable with a coordinate of its own."""

    sources: dict[tuple[Term, Path], int]
    rows: list[tuple[int, ...]]
    originals: list[int]  # for each coordinate, the one whose size and weights it has


class Candidate(Model):
    def __init__(self, hints: Hints, rng: Random, style: int, cells: dict[Cell, Value] | None = None) -> None:
        self.hints, self.rng, self.style = hints, rng, style
        self.cells = cells or {}
        self.passed: set[Term] = set()  # the demands that were not seen to fail, and have not changed since
        self._log: dict[Cell, None] | None = None
        self._built: dict[Term, Value] = {}
        self._curves: dict[Term, dict[tuple[Path, int], Curve]] = {}  # by path and number of inputs
        self._space: Space | None = None
        self._first_value = self.draw if cells else TablePattern(hints, rng, self.draw).first_value

    def copy(self) -> Candidate:
        found = Candidate(self.hints, self.rng, self.style, dict(self.cells))
        found.passed = set(self.passed)
        return found

    def fingerprint(self) -> str:
        return " ".join(map(str, self.cells.values()))

    def draw(self, cell: Cell) -> Value:
        METER.spend(8)
        if (shaping := self._shaping(cell)) is not None:
            return shaping
        if cell.kind in _CHOICES:
            found = self.rng.choice(_CHOICES[cell.kind][self.style])
            return fmpq(found) if cell.kind in NUMERIC else found
        if cell.owner is DIMENSION:
            return fmpq(self.rng.randint(1, max(self.style, 1)))
        return self.hints.number(cell.owner, self.rng, self.style, whole=cell.kind != "real")

    def _shaping(self, cell: Cell) -> Value | None:
        """A part of a function or a set, chosen to suit the properties that hypotheses give it."""
        if cell.kind == "shape":
            is_convex = "lib.convex_set" in self.hints.properties[cell.owner]
            return self.rng.choice(
                range(len(SHAPES) - 1) if is_convex else (*range(len(SHAPES)), *[len(SHAPES) - 1] * 3)
            )
        if cell.path[-1:] not in (("profile",), ("scale",), ("bend",)):
            return None
        properties = self.hints.properties[cell.owner] & PROFILES_WITH.keys()
        if not properties or self.rng.random() < 0.05:
            return None
        if cell.kind == "profile":
            fitting = [k for k in _ANY_PROFILE if all(k in PROFILES_WITH[name] for name in properties)]
            if len(self.coordinates(cell.owner, len(cell.path) - 2)) > 1:  # only quadratics are then decided
                fitting = [k for k in fitting if k in (IDENTITY, SQUARE)]
            return self.rng.choice(fitting + [SQUARE] * 2 * (SQUARE in fitting))
        if cell.path[-1] == "bend":
            is_needed = "lib.strongly_convex" in properties
            return self.rng.choice((HALF, ONE, ZERO)) if is_needed else ZERO if self.style < 3 else None
        size = self.hints.number(cell.owner, self.rng, self.style, whole=False) or HALF
        return size if properties <= {"lib.smooth", "lib.lipschitz_on_vectors"} else abs(size)

    def read(self, owner: Term, path: Path, kind: str) -> Value:
        key: Any = owner, path, kind  # it equals the cell, which takes much longer to make
        found = self.cells.get(key)
        if self._log is not None and key not in self._log:
            self._log[Cell(*key)] = None
        if found is None:
            cell = Cell(*key)
            found = self.cells[cell] = self._first_value(cell)
        return found.enclosure() if type(found) is Form and numbers.in_balls() else found

    def write(self, cell: Cell, value: Value) -> None:
        self.cells[cell] = value
        self._curves.pop(cell.owner, None)
        is_local = cell.kind in ("real", "factor")
        self.passed = {formula for formula in self.passed if is_local and cell.owner not in formula.free}
        if cell.kind != "real" or not cell.path:
            self._built.clear()
            self._space = None

    @contextmanager
    def reads(self) -> Iterator[dict[Cell, None]]:
        """Collects the cells that are read, in order."""
        self._built.clear()
        self._curves.clear()
        self._space, self._log = None, {}
        try:
            yield self._log
        finally:
            self._log = None

    def size(self, sort: Sort) -> int | None:
        if sort is OUTCOME:
            return None if self.is_noisy() else len(self.space().rows)
        found: int = self.read(extent(sort), (), "size")
        return found

    def coordinates(self, function: Term, position: int) -> list[int]:
        indices = self.hints.tuples.get((function, position))
        if indices is None:
            return [1, 2]
        world = Evaluation(self)
        return [int(index) for index in sets.finite_members(world.evaluate(indices), REAL, world)]

    def settled_from(self, family: Term) -> int | None:
        domains = self.hints.variables[family].domains
        return ENTRIES_OF_ENDLESS.stop if domains and domains[0].op == "from" else None

    def is_noisy(self) -> bool:
        return self.hints.has_draws and not self.read(extent(OUTCOME), ("constant",), "rare")

    def space(self) -> Space:
        if self._space is None and self.hints.has_tree:
            start = 1 + self.read(extent(OUTCOME), ("start",), "rare")
            sizes = [min(self.read(extent(OUTCOME), (k,), "size"), most) for k, most in enumerate(_WIDTHS, 1)]
            self._space = Space({}, list(itertools.product(*map(range, (start, *sizes)))), [0, 1, 2])
        if self._space is None:
            sources = [] if self.is_shared() else self._sources()
            kinds = [term if term in self.hints.alike else (term, path) for term, path in sources]
            originals = [kinds.index(kind) for kind in kinds] or list(range(1 + self.hints.pairwise))
            sizes = [self.read(extent(OUTCOME), (k,), "size") for k in originals]
            sizes = sizes if math.prod(sizes) <= MAX_OUTCOMES // 4 else [min(size, 2) for size in sizes]
            if math.prod(sizes) > MAX_OUTCOMES:
                raise Undecided
            rows = list(itertools.product(*map(range, sizes)))
            self._space = Space({source: k for k, source in enumerate(sources)}, rows, originals)
        return self._space

    def is_shared(self) -> bool:
        """Whether all variables are functions of one coordinate, and of one draw from each law."""
        if not self.hints.independent and not self.hints.with_laws:
            return True
        # Variables that are independent only in pairs must be able to share their outcomes.
        may_depend = self.hints.pairwise or not self.hints.independent
        found: bool = self.read(extent(OUTCOME), ("shared",), "truth" if may_depend else "rare")
        return found

    def member(self, variable: Variable, path: Path) -> Path:
        """The keys that tell apart the independent members of a family."""
        return path[: len(path) - variable.rank] if variable.term in self.hints.whole_vectors else path

    def coordinate_of(self, cell: Cell) -> int | None:
        """The coordinate of the outcome that selects this value of a random variable, if one does."""
        space, member = self.space(), self.member(self.hints.variables[cell.owner], cell.path[:-1])
        alike = (k for (term, _), k in space.sources.items() if term is cell.owner and EACH in member)
        return space.sources.get((cell.owner, member), next(alike, None))

    def branch(self, variable: Variable, path: Path, atom: int) -> Path:
        """The part of an outcome's path through the tree on which this member of a variable depends."""
        row = self.space().rows[atom % len(self.space().rows)]
        time = path[0] if path and isinstance(path[0], int) and path[0] >= 0 else LAST_TIME
        if variable.is_filtration:
            return row[: time + 1]
        lag = self.read(variable.term, path, "lag")
        return row[: max(min(time, LAST_TIME + 1) + 2 - lag, 0)] if lag else row

    def node(self, branch: Path) -> fmpq:
        """The number of a node among those of its time, which is the value shown for a filtration."""
        nodes = dict.fromkeys(row[: len(branch)] for row in self.space().rows)
        return fmpq(list(nodes).index(branch) + 1)

    def process(self, term: Term, time: Value, row: Path) -> Value:
        """A martingale, built from centred steps. A sub- or supermartingale may also drift."""
        value, last = self.read(term, (0, row[0]), "real"), self.space().rows[-1]
        for k in range(1, 1 + min(time if isinstance(time, int) else LAST_TIME, LAST_TIME)):
            weights = self._weights(AMBIENT_LAW, (k,), last[k] + 1)
            moves = [self.read(term, (k, *row[:k], child), "real") for child in range(len(weights))]
            METER.left -= 4 * len(moves)
            total = sum((weight * move for weight, move in zip(weights, moves, strict=True)), ZERO)
            value = value + moves[row[k]] - total * (1 / sum(weights, ZERO))
            if side := self.hints.drifts[term]:
                value = value + side * abs(self.read(term, (k, "drift"), "factor"))
        return value

    def _sources(self) -> list[tuple[Term, Path]]:
        world, found = Evaluation(self), []
        for term in dict.fromkeys((*self.hints.independent, *self.hints.with_laws)):
            variable, keys = self.hints.variables[term], []
            for position, domain in enumerate(self.member(variable, variable.domains)):
                members = sets.finite_members(world.evaluate(domain), domain.sort.args[0], world)
                keys.append([self.key(variable, position, member) for member in members])
            found += [(term, path) for path in dict.fromkeys(itertools.product(*keys))]
        return found

    def key(self, variable: Variable, position: int, index: Value) -> Value:
        """The entry of a table that an index, an element or a truth value selects."""
        if isinstance(index, int):
            return index
        endless = position < len(variable.domains) and variable.domains[position].op != "range"
        entries = ENTRIES_OF_ENDLESS if endless else ENTRIES
        if type(index) is fmpq:
            return int(index.p) if index.q == 1 and entries.start <= index.p < entries.stop else OTHER
        if not isinstance(index, numbers.Special | arb):
            raise Undecided
        if numbers.less(fmpq(entries.stop - 1), index):
            return OTHER
        return next((entry for entry in entries if decided(equal(fmpq(entry), index))), OTHER)

    def value(self, variable: Term) -> Value:
        found = self._built.get(variable)
        if found is None:
            found = self.build(self.hints.variables[variable], variable.sort, (), 0, ())
            if type(found) is fmpq or isinstance(found, FunctionTable) or variable is AMBIENT_LAW:
                self._built[variable] = found
        return found

    def build(self, variable: Variable, sort: Sort, path: Path, position: int, inputs: Path) -> Value:
        """The value left after `position` arguments: `path` are their keys, `inputs` the continuous ones."""
        term = variable.term
        if sort is REAL:
            if term in self.hints.whole:
                return self.read(term, self._stepped(term, path, inputs), "int")
            return self.curve(term, path, inputs) if inputs else self.read(term, path, "real")
        if sort.is_function and not (variable.kind == "set" and sort.args == (REAL, BOOL)):
            return FunctionTable(self, variable, sort, path, position, inputs)
        if any(isinstance(value, Written) for value in inputs):
            raise Undecided
        if sort is BOOL and inputs and variable.kind == "set" and path[-1:] == ((),):
            return self.vector_set(term, path[:-1]).holds(inputs)  # the vector adds an empty key
        path = self._stepped(term, path, inputs)
        if sort.is_function:
            return self._set_of_reals(term, path)
        if sort is BOOL:
            whole_sort = variable.kind == "set" and variable.of is None
            return self.read(term, path, "member" if whole_sort else "truth")
        if sort is FILTER:
            return _FILTERS[self.read(term, path, "pick") % len(_FILTERS)]
        if sort.is_variable:
            return self.read(term, path, "pick") % self._finite_size(sort)
        return self._ambient_law() if term is AMBIENT_LAW else self._law(variable, sort.args[0], path)

    def is_symmetric(self, variable: Variable) -> bool:
        """Whether the two halves of a matrix share their cells."""
        if variable.rank != 2 or variable.domains[-1] is not variable.domains[-2]:
            return False
        return variable.term in self.hints.symmetric and self.read(variable.term, (), "member")

    def vector_set(self, term: Term, path: Path) -> VectorSet:
        shape = SHAPES[self.read(term, path, "shape")]
        low = ZERO if shape in ("everything", "ball") else self.read(term, (*path, "low"), "real")
        size = ZERO if shape in ("everything", "half-space") else self.read(term, (*path, "size"), "real")
        return VectorSet(shape, low, numbers.absolute(size))

    def _finite_size(self, sort: Sort) -> int:
        size = self.size(sort)
        if size is None:
            raise Undecided
        return size

    def _stepped(self, term: Term, path: Path, inputs: Path) -> Path:
        """What cannot vary continuously with its inputs changes at one threshold."""
        if not inputs:
            return path
        if any(isinstance(value, Written) for value in inputs):
            raise Undecided
        above = decided(numbers.less(self.read(term, (*path, "threshold"), "real"), sum(inputs, ZERO)))
        return (*path, "above" if above else "below")

    def curve(self, term: Term, path: Path, inputs: Path) -> Value:
        if known := self._curves.setdefault(term, {}).get((path, len(inputs))):
            return known.at(inputs)

        def part(name: object, kind: str) -> Value:
            return self.read(term, (*path, name), kind)

        is_shaped = not self.hints.properties[term].isdisjoint(PROFILES_WITH)
        curve = Curve(
            part("shift", "factor"),
            [part(f"weight {k}", "real") for k in range(len(inputs) - 1)],
            part("profile", "profile"),
            part("scale", "real"),
            part("slope", "factor"),
            part("level", "factor"),
            part("bend", "factor") if is_shaped else ZERO,
        )
        if curve.is_rational:  # other numbers depend on the arithmetic in which they are read
            self._curves[term][path, len(inputs)] = curve
        return curve.at(inputs)

    def _set_of_reals(self, term: Term, path: Path) -> Points | Interval:
        if self.read(term, (*path, "interval"), "rare"):
            return Interval(ZERO, ONE if self.read(term, (*path, "bounded"), "truth") else None, closed=False)
        return Points(tuple(fmpq(k) for k in sorted(SET_CANDIDATES) if self.read(term, (*path, k), "truth")))

    def _weights(self, owner: Term, path: Path, count: int) -> list[fmpq]:
        weights = [self.read(owner, (*path, k), "weight") for k in range(count)]
        return weights if any(weights) else [ONE] * count

    def _ambient_law(self) -> Law:
        rows = self.space().rows
        METER.spend(4 * len(rows))
        weights = [
            self._weights(AMBIENT_LAW, (k,), last + 1)
            for k, last in zip(self.space().originals, rows[-1], strict=True)
        ]
        noisy = self.is_noisy()

        def part(atom: int) -> Value:
            return Continuum(partial(Noisy, atom)) if noisy else atom

        return Law(
            (math.prod(factor[k] for factor, k in zip(weights, row, strict=True)), part(atom))
            for atom, row in enumerate(rows)
        )

    def _law(self, variable: Variable, outcome: Sort, path: Path) -> Law:
        if outcome.is_variable:
            outcomes: list[Value] = list(range(self._finite_size(outcome)))
        else:
            count = self.read(variable.term, path, "size")
            drawn = Variable(variable.term, "real")
            outcomes = [self.build(drawn, outcome, (*path, "value", k), 0, ()) for k in range(count)]
        METER.spend(6 * len(outcomes))
        return Law(zip(self._weights(variable.term, path, len(outcomes)), outcomes, strict=True))


def is_continuous(variable: Variable, position: int) -> bool:
    return position < len(variable.domains) and _is_continuum(variable.domains[position])


@cache
def _is_continuum(domain: Term) -> bool:
    discrete = domain.op in ("range", "from", "var") or any(
        n.op in ("integer", "eq") for n in subterms(domain)
    )
    return domain.sort.args[0] is REAL and not discrete


class FunctionTable(ConvexSet):
    """A declared function, applied to some of its arguments."""

    __slots__ = ("candidate", "inputs", "path", "position", "sort", "variable")

    def __init__(
        self, candidate: Candidate, variable: Variable, sort: Sort, path: Path, position: int, inputs: Path
    ) -> None:
        self.candidate, self.variable, self.sort = candidate, variable, sort
        self.path, self.position, self.inputs = path, position, inputs

    def coordinates(self) -> list[int]:
        return self.candidate.coordinates(self.variable.term, self.position)

    def is_convex(self) -> bool:
        is_set = self.variable.kind == "set" and self.sort.args == (VECTOR, BOOL) and not self.inputs
        found = self.candidate.vector_set(self.variable.term, self.path) if is_set else None
        return found is not None and bool(self.coordinates()) and found.is_convex

    def _at_outcome(self, outcome: Value) -> Value:
        candidate, variable, path, result = self.candidate, self.variable, self.path, self.sort.args[1]
        space, term = candidate.space(), variable.term
        atom = outcome.atom if isinstance(outcome, Noisy) else outcome
        row = space.rows[atom % len(space.rows)]
        if not candidate.hints.has_tree:
            member = candidate.member(variable, path)
            source = space.sources.get((term, member))
            path = (EACH, *path[len(member) :]) if term in candidate.hints.alike else path
            path = (*path, atom if source is None else row[source])
        elif variable.is_filtration:
            return candidate.node(candidate.branch(variable, path, atom))
        elif term in candidate.hints.drifts:
            return candidate.process(term, path[0], row)
        else:
            path = (*path, *candidate.branch(variable, path, atom))
        level = candidate.build(variable, result, path, self.position + 1, self.inputs)
        if not isinstance(outcome, Noisy) or result is not REAL or self.inputs:
            return level
        spread = candidate.read(term, (*path, SPREAD), "factor")
        if numbers.sign(spread) == 0:
            return level
        index = () if candidate.is_shared() else (term, self.path)
        return outcome.draw(index, candidate.read(term, path, "source")) * spread + level

    def __call__(self, argument: Value) -> Value:
        candidate, variable, path, inputs = self.candidate, self.variable, self.path, self.inputs
        given, result = self.sort.args
        METER.left -= 3
        if given is OUTCOME:
            return self._at_outcome(argument)
        if given.is_function:
            key, inputs = self._function_key(argument, given)
            path = (*path, key)
        elif given is REAL and is_continuous(variable, self.position):
            inputs = (*inputs, argument)
        elif given is REAL or given is BOOL or given.is_variable:
            path = (*path, candidate.key(variable, self.position, argument))
            if self.position == len(variable.domains) - 1 and candidate.is_symmetric(variable):
                path = (*path[:-2], *sorted(path[-2:], key=str))
        return candidate.build(variable, result, path, self.position + 1, inputs)

    def _function_key(self, argument: Value, sort: Sort) -> tuple[Path, Path]:
        if sort.args[1].is_function:  # a function of a tuple of tuples is constant
            return (), self.inputs
        if sort.args[0] is REAL:
            values = [argument(fmpq(index)) for index in self.coordinates()]
        else:
            values = [argument(key) for key in sets.universe(sort.args[0], Evaluation(self.candidate)) or ()]
        if sort.args[1] is REAL:
            return (), (*self.inputs, *values)
        if not all(isinstance(value, int) for value in values):
            raise Undecided
        return tuple(values), self.inputs
