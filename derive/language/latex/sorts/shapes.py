"""Which symbols are numbers, vectors, matrices, events, sets or laws. Surer signs are heeded first."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from derive.language.latex.sorts import shape_rules as rules
from derive.language.latex.sorts.network import Constraint
from derive.language.latex.sorts.passage import Passage
from derive.language.latex.sorts.shape_rules import MATRIX, NUMBER, VECTOR, Rank, one_of
from derive.language.latex.sorts.signs import Key, Signs, Unknowns
from derive.language.latex.sorts.symbols import Shape, Sorts, Symbol, Use
from derive.language.latex.typography.vocabulary import SET_FONTS, VECTOR_FONTS

Vote = tuple[Key, Shape, bool]  # a shape that one passage shows, and whether it is sure of it

_SHAPES = {bit: shape for shape, bit in rules.BITS.items()}


def infer_shapes(passages: Sequence[Passage], sorts: Sorts, keeps: bool = False) -> set[int]:
    """Completes the shapes that the prose states, and gives the places of the passages that do not fit.

    If it `keeps` the shapes of the text around, it departs from them only where the passages need that.
    """
    solver = _Solver(passages, sorts, keeps)
    for rank in Rank:
        solver.heed(rank)
    return solver.misfits


def votes_of(passage: Passage, uses: set[tuple[Use, Symbol]]) -> list[Vote]:
    own = Sorts(uses=uses)
    if len(passage.nodes) > 1:
        infer_shapes([passage], own)
    return [
        (key, shape, key not in own.likely) for key, shape in own.shapes.items() if key not in own.unshown
    ]


def elect_shapes(cast: Iterable[Vote], sorts: Sorts) -> None:
    """Over a whole document letters change their roles, so each gets the shape that most passages show."""
    votes: dict[Key, Counter[Shape]] = defaultdict(Counter)
    sure: set[tuple[Key, Shape]] = set()
    for key, shape, is_sure in cast:
        votes[key][shape] += 1 + is_sure
        sure |= {(key, shape)} if is_sure else set()
    for key, counts in votes.items():
        sorts.shapes[key] = shape = counts.most_common(1)[0][0]
        sorts.likely |= set() if (key, shape) in sure else {key}


class _Solver:
    def __init__(self, passages: Sequence[Passage], sorts: Sorts, keeps: bool) -> None:
        self.sorts, self.keeps, self.unknowns = sorts, keeps, Unknowns()
        self.stated = sorts.outer.shapes if keeps and sorts.outer else dict(sorts.shapes)
        self.signs = [Signs(passage, self.unknowns, sorts) for passage in passages]
        self.misfits: set[int] = set()
        for key in sorts.shapes:
            self.unknowns.of(key)
        self.open = dict(self.unknowns.keys)  # those that may still have several shapes

    def heed(self, rank: Rank) -> None:
        require = self.unknowns.require
        for constraint in self._of_symbols(rank):
            require([constraint])
        # A passage that is at odds with the others yields to all of them.
        clashing = [place for place, signs in enumerate(self.signs) if not require(signs.found.get(rank, ()))]
        for place in clashing:
            for constraint in self.signs[place].found[rank]:
                require([constraint])
        if rank <= Rank.MARKED:
            self.misfits.update(clashing)
        elif rank is Rank.COMPUTED:
            for laws in (laws for signs in self.signs for laws in signs.laws):
                require(laws)
        elif rank is Rank.DEFAULT:
            self._choose()
        self._record(rank)

    def _of_symbols(self, rank: Rank) -> Iterator[Constraint]:
        """What is known or customary of a symbol, wherever it stands."""
        if rank in (Rank.KIN, Rank.INDEXED_KIN):
            yield from self._of_kin(rank is Rank.INDEXED_KIN)
        for key, unknown in self.open.items():
            if shapes := self._suggested(rank, key):
                yield one_of(shapes), (unknown,)

    def _suggested(self, rank: Rank, key: Key) -> int:
        if rank is Rank.FORM:
            return rules.NAMED - MATRIX if len(self.signs) > 1 and self._is_small(key) else 0
        if rank is Rank.STATED:
            shape = self.stated.get(key)
        elif rank is Rank.ELSEWHERE:
            shape = self.sorts.outer.shown_shape(key) if self.sorts.outer else None
        else:
            return _by_look(rank, key) if isinstance(key, Symbol) and not key.unknown else 0
        return rules.BITS[shape] if shape else 0

    def _is_small(self, key: Key) -> bool:
        """A passage that needs a small letter to be a matrix does not make it one for the others."""
        if not isinstance(key, Symbol) or key.unknown or key.look.is_capital or key.look.marks:
            return False
        outer = self.sorts.outer
        return len(key.look.stem) == 1 and "matrix" not in (
            self.stated.get(key),
            outer and outer.sure_shape(key),
        )

    def _of_kin(self, indexed: bool) -> Iterator[Constraint]:
        """`x`, `\\hat{x}` and `x_t` are alike, unless something shows that they are not."""
        families: dict[object, Shape] = {
            _family(key): shape
            for key, shape in self.sorts.shapes.items()
            if isinstance(key, Symbol) and (shape == "vector" or (shape == "matrix" and not indexed))
        }
        for key, unknown in self.open.items():
            if isinstance(key, Symbol) and key.below == indexed and (shape := families.get(_family(key))):
                yield one_of(rules.BITS[shape]), (unknown,)

    def _record(self, rank: Rank) -> None:
        sorts = self.sorts
        is_sure = rank in rules.SURE or (rank is Rank.STATED and not self.keeps)
        for key, unknown in list(self.open.items()):
            if shape := _SHAPES.get(self.unknowns.possible[unknown]):
                del self.open[key]
                sorts.shapes[key] = shape
                if not is_sure and not (sorts.outer and sorts.outer.sure_shape(key) == shape):
                    sorts.likely.add(key)
                if shape == "number" and rank >= Rank.PLACE:
                    sorts.unshown.add(key)

    def _choose(self) -> None:
        """Whatever can be a number is one. Of the rest, capitals are matrices."""
        for shapes in (NUMBER, MATRIX, VECTOR, rules.TRUTH):
            for key, unknown in self.open.items():
                if shapes != MATRIX or (isinstance(key, Symbol) and key.look.is_capital):
                    self.unknowns.require([(one_of(shapes), (unknown,))])


def _family(symbol: Symbol) -> object:
    look = symbol.look
    derived = {"grad", "hess", "partial"}.intersection(look.marks)
    return symbol if symbol.unknown or derived else (look.stem, look.font, symbol.arguments)


def _by_look(rank: Rank, symbol: Symbol) -> int:
    look = symbol.look
    if rank is Rank.TRANSPOSED and not look.is_capital:
        return rules.NAMED - MATRIX
    if rank is Rank.FONT and look.font.split(" ")[0] in VECTOR_FONTS and symbol.arguments != "(,":
        return VECTOR | MATRIX if look.is_capital and look.font != "arrow" else VECTOR
    if (
        rank is Rank.PLACE
        and look.stem in rules.NUMBER_LETTERS
        and not look.marks
        and look.font not in SET_FONTS
    ):
        return NUMBER
    return 0
