"""A step as it was read: what may be proved of it, what may refute it, and what both rest on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from derive.language.binding import free_names
from derive.language.formulas import Binary, Call, Comparison, Formula, Name, Number, Range
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.guesses import Guess
from derive.language.latex.links import Link
from derive.language.latex.sorts.doubts import guesses_about
from derive.language.latex.sorts.inferred import infer_declarations, naturals
from derive.language.latex.sorts.symbols import Entry, Sorts
from derive.language.printing import plain
from derive.language.proofs import Declaration
from derive.language.walk import descendants
from derive.source import InputError

_COUNTING = (Name("sum"), Name("prod"))
_POSITIVE = frozenset({"epsilon", "delta", "eta", "lambda", "sigma"})
_FRACTIONS = frozenset("p q alpha beta gamma delta epsilon lambda theta".split())
_FIRST = (Number("0"), Number("1"), Number("2"))


class Version(NamedTuple):
    """The arguments of `step_statement`."""

    declarations: tuple[Declaration, ...]
    givens: tuple[Formula, ...]
    claim: Formula


@dataclass(frozen=True)
class Reading:
    """A proof of `general` holds under the `conditions`, and one of `narrow` under the `narrowing` too.

    Only a counterexample to `narrow`, or to `general` if that is all, can refute, and only without `doubts`.
    """

    general: Version
    narrow: Version | None = None  # with the strongest sorts that may be meant
    narrowing: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()  # doubts about a counterexample that only makes something undefined
    inferred: tuple[str, ...] = ()
    excuses: tuple[str, ...] = ()  # doubts that rule out any alarm
    unlimited: tuple[str, ...] = ()  # the undeclared names that no hypothesis gives a range
    positive: tuple[str, ...] = ()  # those of them whose letter is usually a positive number
    fractions: tuple[str, ...] = ()  # and those that are usually below 1 too


def reading_of(givens: Sequence[Link], claim: Link, scope: Scope) -> Reading:
    if claim.formula is None:
        raise claim.error or InputError("this claims nothing that can be checked", claim.span)
    assumed = tuple(link.formula for link in givens if link.formula)
    sorts = scope.names.sorts if scope.names else Sorts()
    found = infer_declarations([*assumed, claim.formula], scope, sorts)
    for number in naturals(assumed):
        if (from_one := Comparison((number, Number("1")), (">=",))) not in found.narrow_facts:
            found.narrow_facts.append(from_one)
            found.narrowing.append(f"`{plain(number)}` is at least 1")
    for ends in _open_ranges(claim.formula, scope):
        found.narrow_facts.append(ends)
        found.narrowing.append(f"`{plain(ends)}`")
    stated = [fact for fact in found.narrow_facts if fact in assumed]
    declared = tuple(scope.declared.values())
    general = Version((*declared, *found.general), (*found.facts, *assumed), claim.formula)
    extra = [fact for fact in found.narrow_facts if fact not in stated]
    narrow = Version((*declared, *found.narrow), (*general.givens, *extra), claim.formula)
    own = [*claim.guesses, *guesses_about(assumed, claim.formula, scope, sorts)]
    inherited = [guess for link in givens for guess in link.guesses]
    conditions = _texts(own, "choice", "condition") + _texts(inherited, "choice", "condition", "restriction")
    unlimited = _unlimited(assumed, claim.formula, scope)
    fractions = [name for name, entry in unlimited.items() if _is_a_fraction(name, entry, claim.formula)]
    return Reading(
        general,
        None if narrow == general else narrow,
        () if narrow == general else tuple(found.narrowing),
        tuple(dict.fromkeys(conditions)),
        _texts([*own, *inherited], "choice", "condition", "restriction", "doubt", "excuse"),
        _texts(own, "gap"),
        tuple(_described(declaration) for declaration in found.general),
        _texts(own, "restriction", "excuse"),
        tuple(unlimited),
        tuple(name for name, entry in unlimited.items() if _letter(entry) in _POSITIVE or name in fractions),
        tuple(fractions),
    )


def _unlimited(givens: Sequence[Formula], claim: Formula, scope: Scope) -> dict[str, Entry]:
    """A hypothesis `X \\sim N(0, \\sigma^2)` leaves the sign of `\\sigma` open."""
    limited = free_names(given for given in givens if getattr(given, "function", None) != Name("normal"))
    names = (name for name in free_names([claim]) if name not in limited)
    return {name: entry for name in names if (entry := scope.entry(Name(name)))}


def _letter(entry: Entry) -> str:
    return entry.symbol.look.stem if entry.shape == "number" and not entry.domains else ""


def _is_a_fraction(name: str, entry: Entry, claim: Formula) -> bool:
    """The `p` of `1 - p`, and the `\\delta` of `1/\\delta`."""
    shown = Binary("/" if _letter(entry) == "delta" else "-", Number("1"), Name(name))
    return _letter(entry) in _FRACTIONS and shown in descendants(claim)


def _open_ranges(claim: Formula, scope: Scope) -> list[Comparison]:
    """Who sums from `m` to `n` takes `m` to come first."""
    sums = (node for node in descendants(claim) if isinstance(node, Call) and node.function in _COUNTING)
    ranges = [clause.domain for node in sums for clause in node.clauses if isinstance(clause.domain, Range)]
    late = [span for span in dict.fromkeys(ranges) if span.low not in _FIRST]
    undeclared = {name for name in free_names([claim]) if scope.entry(Name(name))} if late else set()
    return [
        Comparison((span.low, span.high), ("<=",))
        for span in late
        if set() < set(free_names([span])) <= undeclared
    ]


def _texts(guesses: Iterable[Guess], *kinds: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(guess.text for guess in guesses if guess.kind in kinds))


def _described(declaration: Declaration) -> str:
    kind = declaration.kind
    words = {"element": "", "random": "random in ", "law": "law on "}.get(kind.word, kind.word + " of ")
    arguments = ", ".join(map(plain, kind.arguments)) + " -> " * bool(kind.arguments)
    return f"{declaration.name}: {arguments}{words + plain(kind.of) if kind.of else kind.word}"
