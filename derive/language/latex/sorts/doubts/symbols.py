"""Symbols that may name something particular, or be related to each other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from derive.language.binding import free_names
from derive.language.formulas import Call, Comparison, Index, Name
from derive.language.latex.grammar.scope import mentions
from derive.language.latex.guesses import Guess
from derive.language.latex.sorts.doubts.step import Step, called, name_of
from derive.language.latex.sorts.inferred import may_be_definite
from derive.language.latex.sorts.symbols import Entry, Look
from derive.language.latex.typography.vocabulary import GREEK, SET_FONTS
from derive.language.walk import descendants

# These stand for any function. Other letters often name a particular one, such as Phi or a density.
_ANY_FUNCTION = frozenset({"f", "g", "h", "l", "ell"})
_MERE_MARKS = frozenset({"hat", "tilde", "star", "check", "breve"})
_SIMILAR = {"ell": "l", "eps": "epsilon"}
# By letter and number of indices.
_CUSTOMARY = {
    ("delta", 2): "Kronecker's delta",
    ("H", 1): "a harmonic number",
    ("F", 1): "a Fibonacci number",
}
_STATISTICS = {"mu": "a mean", "sigma": "a standard deviation", "rho": "a correlation"}


def _unknown(step: Step) -> Iterator[Guess]:
    defined = {g.operands[0] for g in step.givens if isinstance(g, Comparison) and g.relations == ("=",)}
    for name, entry in step.entries.items():
        symbol, look = entry.symbol, entry.symbol.look
        values = [call for call in step.calls if name_of(call) == name] if symbol.arguments else []
        has_value = bool(symbol.arguments) and not symbol.unknown and set(values) <= defined
        hides = len(entry.domains) > symbol.below + symbol.above + len(symbol.arguments)
        word = len(look.stem) > 1 and look.stem not in GREEK
        unknown = (
            symbol.unknown
            or hides
            or entry.shape == "law"
            or (entry.shape == "matrix" and not may_be_definite(entry, step.claim))
            or (bool(symbol.arguments) and not _is_any_function(entry, values) and not has_value)
            or (not symbol.arguments and not set(look.marks) <= _MERE_MARKS | {"bar"})
            or (bool(look.label) and not look.label.isdigit() and not has_value)
            or (look.font in SET_FONTS and entry.shape != "set")
            or look.font == "blackboard"
            or look in (Look("e"), Look("pi"), Look("Omega"), Look("I"))
            or (word and not any(mentions(given, name) for given in step.givens))
        )
        if unknown:
            yield Guess("doubt", f"nothing is known of `{entry.shown or name}`")


def _is_any_function(entry: Entry, values: list[Call]) -> bool:
    """`h(X)` and `h(p)` may be entropies."""
    look = entry.symbol.look
    arguments = free_names(argument for value in values for argument in value.arguments)
    is_an_entropy = look.stem == "h" and any(name in ("X", "Y", "Z", "p", "q") for name in arguments)
    return look.stem in _ANY_FUNCTION and set(look.marks) <= _MERE_MARKS and not (look.label or is_an_entropy)


def _customary(step: Step) -> Iterator[Guess]:
    for name, entry in step.entries.items():
        meaning = _CUSTOMARY.get((entry.symbol.look.stem, entry.symbol.below))
        if meaning and entry.shape == "number" and not any(mentions(given, name) for given in step.givens):
            yield Guess("excuse", f"`{name}` may be {meaning}")
    for power in step.powers:
        base = step.number(power.left)
        if base and step.stem(power.left) == "C" and (base.suffix or isinstance(power.left, Index)):
            yield Guess("excuse", "`C` with two scripts may be a binomial coefficient")


def _statistics(step: Step) -> Iterator[Guess]:
    """Beside a mean, `\\mu` and `\\sigma` go without saying, and so does `q` beside the `p` of a law."""
    unsaid = step.entries.keys() - set(free_names(step.givens))
    has_chance = bool(step.means) or any(called(call) in ("P", "Cov") for call in step.calls)
    for name in sorted(unsaid) if has_chance else ():
        entry = step.number(Name(name))
        if entry and step.sorts.chance(entry.symbol) != "random":
            if meaning := _STATISTICS.get(entry.symbol.look.stem):
                yield Guess("doubt", f"`{name}` may stand for {meaning}")
            elif name == "q" and "p" in step.entries.keys() - unsaid:
                yield Guess("doubt", "`q` may stand for `1 - p`")


def _optima(step: Step) -> Iterator[Guess]:
    """`f^*` beside `f(x)`, and `\\mu^*` beside `\\mu_i`."""
    varying = {entry.symbol.look.stem for entry in step.entries.values() if entry.domains}
    for name, entry in step.entries.items():
        look = entry.symbol.look
        if look.marks == ("star",) and look.stem in varying and entry.shape == "number" and not entry.domains:
            if not any(mentions(given, name) for given in step.givens):
                yield Guess("doubt", f"`{name}` may be the best value of `{look.stem}`")


def _conjugates(step: Step) -> Iterator[Guess]:
    orders = [call.arguments[-1] for call in step.calls if called(call) == "norm"]
    exponents = set(free_names([*orders, *(power.right for power in step.powers)]))
    if {"p", "q"} <= (exponents & step.entries.keys()) - set(free_names(step.givens)):
        yield Guess("doubt", "`p` and `q` may be conjugate exponents")


def _is_given_as_a_mean(step: Step, name: str, stem: str) -> bool:
    """`\\bar x = (x_1 + x_2)/2` says how the symbols are related, but `\\bar x = 3` does not."""
    for given in step.givens:
        match given:
            case Comparison((Name(left), value), ("=",)) if left == name:
                members = (step.entries.get(other) for other in free_names([value]))
                operations = {getattr(node, "operator", called(node)) for node in descendants(value)}
                is_a_mean = "/" in operations and bool(operations & {"+", "sum"})
                if is_a_mean and any(entry and entry.symbol.look.stem == stem for entry in members):
                    return True
    return False


def _related(step: Step) -> Iterator[Guess]:
    """`x`, `x_i`, `\\bar{x}` and `\\mathbf{x}` are read as unrelated, but seldom are."""
    entries, scope = step.entries, step.scope
    families: dict[str, set[object]] = defaultdict(set)
    functions = (call for call in step.calls if not step.is_built_in(call) or called(call) == "gradient")
    passed = {part for call in functions for part in call.arguments}
    for name, entry in entries.items():
        symbol, look = entry.symbol, entry.symbol.look
        if set(look.marks) <= _MERE_MARKS and look.marks:
            if (
                Name(name) in passed
                or symbol.arguments
                or look.is_capital
                or (look.stem, entry.shape) == ("z", "number")
            ):
                yield Guess("doubt", f"`{name}` may be more than another name")
        elif not symbol.unknown and not (
            look.marks == ("bar",) and _is_given_as_a_mean(step, name, look.stem)
        ):
            families[_SIMILAR.get(look.stem, look.stem)].add((symbol, entry.shape, entry.domains))
    for name in {*scope.declared, *step.free} - entries.keys():
        families[_SIMILAR.get(name, name.rstrip("_"))].add(name)
    for stem, members in families.items():
        numbered = any(entry.suffix and entry.symbol.look.stem == stem for entry in entries.values())
        plain_number = scope.shape(Name(stem)) == "number" and not scope.is_family(stem) and len(members) == 2
        is_marked = any(isinstance(member, tuple) and member[0].look.marks for member in members)
        if len(members) > 1 and (is_marked or not (numbered and plain_number)):
            yield Guess("doubt", f"the symbols written with `{stem}` are read as unrelated")


RULES = (_unknown, _customary, _statistics, _optima, _conjugates, _related)
