"""Which numbers are whole."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.language.formulas import Call, Clause, Formula, Index, Name, Node, Number, Range
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.sorts.passage import factors_of, terms_of
from derive.language.latex.sorts.symbols import COUNTERS, SIZES, Symbol


def whole_symbols(nodes: Sequence[Node], scope: Scope) -> Iterator[Symbol]:
    """Those that end a range or stand under a factorial, and counting letters that are indices."""
    integrals = (node for node in nodes if isinstance(node, Call) and node.function == Name("integral"))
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
        for part in (
            factor for place in places for term in terms_of(place) for factor in _whole_factors(term)
        ):
            entry = scope.entry(part)
            if entry and (letters is None or (entry.symbol.is_plain and entry.symbol.look.stem in letters)):
                yield entry.symbol


def _whole_factors(term: Formula) -> list[Formula]:
    """Of `2n` the `n`, but of `\\epsilon n` nothing."""
    letters = [factor for factor in factors_of(term) if not isinstance(factor, Number)]
    return letters if len(letters) == 1 else []
