"""The declarations of a step's undeclared names, in the most general reading and in the narrowest."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from derive.language.binding import free_names
from derive.language.formulas import (
    Binary,
    Call,
    Comparison,
    Formula,
    Index,
    Moment,
    Name,
    Node,
    Number,
    Range,
)
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.sorts.chance import layers_of
from derive.language.latex.sorts.counting import whole_symbols
from derive.language.latex.sorts.symbols import COUNTERS, SIZES, Entry, Sorts
from derive.language.latex.typography.vocabulary import SET_FONTS
from derive.language.proofs import Declaration, Kind
from derive.language.walk import descendants

_COUNTING = frozenset({"sum", "prod", "card"})
_SHOWING_SIZE = frozenset({"trace", "det", "frobenius_norm", "identity"})
_PARAMETERS = frozenset("t s eta alpha gamma delta".split())
_DEFINITE_LETTERS = frozenset("A B C H K M Sigma".split())


@dataclass
class Inferred:
    general: list[Declaration] = field(default_factory=list)
    narrow: list[Declaration] = field(default_factory=list)
    facts: list[Formula] = field(default_factory=list)  # that hold in both readings
    narrow_facts: list[Formula] = field(default_factory=list)
    narrowing: list[str] = field(default_factory=list)


def infer_declarations(formulas: Sequence[Formula], scope: Scope, sorts: Sorts) -> Inferred:
    entries = {name: entry for name in free_names(formulas) if (entry := scope.entry(Name(name)))}
    nodes = [node for formula in formulas for node in descendants(formula)]
    varying = _may_be_random(formulas, scope, sorts)
    counted, picked = _sets_in(nodes, _COUNTING), _sets_in(nodes, frozenset({"max", "min", "sup", "inf"}))
    indices = {index for node in nodes if isinstance(node, Index) for index in node.indices}
    counting = set(whole_symbols(nodes, scope))
    martingales = _martingales(nodes)
    processes = {name for pair in martingales for name in pair} | _filtrations(nodes, scope)
    described = {
        side
        for formula in formulas[:-1]
        for node in descendants(formula)
        if isinstance(node, Comparison) and "=" in node.relations
        for side in node.operands[:1]
    }
    homes = _homes(nodes, scope)
    found = Inferred()
    for name, entry in entries.items():
        symbol, look = entry.symbol, entry.symbol.look
        random = name in varying
        # Were an event, or the one thing under a mean, not random, the formula would claim nothing.
        is_needed = entry.shape == "truth" or (symbol.unknown and varying == {name})
        surely_random = random and (sorts.chance(symbol) == "random" or is_needed)
        whole = entry.shape == "number" and (symbol in counting or sorts.has("said whole", symbol))
        lettered = look.stem in COUNTERS | SIZES or (Name(name) in indices and look.stem in ("s", "t"))
        whole_elsewhere = entry.shape == "number" and sorts.has("whole", symbol)
        counts = (
            whole
            or whole_elsewhere
            or (entry.shape == "number" and not entry.domains and not symbol.unknown and lettered)
        )
        finite = name in counted
        if name in homes and entry.shape == "number":
            for declarations, is_random in ((found.general, random), (found.narrow, surely_random)):
                kind = Kind("random" if is_random else "element", homes[name], entry.domains)
                declarations.append(Declaration(name, kind))
            found.narrowing += [f"`{entry.shown or name}` is not random"] * (random and not surely_random)
            continue
        found.general.append(_declaration(name, entry, random, whole, finite))
        found.narrow.append(_declaration(name, entry, surely_random, counts, finite or name in picked))
        if name in processes:
            is_filtration = not any(name == process for process, _ in martingales)
            kind = Kind("element", Name("filtration")) if is_filtration else Kind("random")
            found.general[-1] = found.narrow[-1] = Declaration(name, kind, (Range(Number("0"), Name("oo")),))
            continue
        if may_be_definite(entry, formulas[-1]) and Name(name) not in described:
            found.narrow_facts.append(Call(Name("positive_definite"), (Name(name),)))
            found.narrowing.append(f"`{name}` is positive definite")
        if random and not surely_random:
            found.narrowing.append(f"`{entry.shown or name}` is not random")
        if counts and not entry.domains and not (symbol.unknown and look.stem == "count"):
            from_one = Comparison((Name(name), Number("1")), (">=",))
            (found.facts if symbol.unknown else found.narrow_facts).append(from_one)
            found.narrowing += [f"`{name}` is {'' if whole else 'whole and '}at least 1"] * (
                not symbol.unknown
            )
        if entry.shape == "set" and not entry.domains and (finite or name in picked):
            found.narrow_facts.append(Call(Name("nonempty"), (Name(name),)))
            found.narrowing.append(f"`{entry.shown or name}` is {'' if finite else 'finite and '}not empty")
    for name in dimension_letters(entries, list(descendants(formulas[-1])))[:1]:
        if name in ("d", "n") and entries[name].symbol not in counting:
            found.narrow_facts.append(Comparison((Name(name), Name("dimension")), ("=",)))
            found.narrowing.append(f"`{name}` is the dimension")
    return found


def _homes(nodes: Sequence[Node], scope: Scope) -> dict[str, Formula]:
    """What is given to a declared function on a set that holds no numbers is a member of that set."""
    return {
        free_names([argument])[0]: domain
        for node in nodes
        if isinstance(node, Call) and (function := scope.declaration(node))
        for argument, domain in zip(node.arguments, function.kind.arguments, strict=False)
        if scope.entry(argument) and isinstance(domain, Name) and scope.word(domain) in ("set", "finite set")
    }


def dimension_letters(entries: Mapping[str, Entry], nodes: Sequence[Node]) -> list[str]:
    """Those that may name the size of an inferred vector or matrix, where the size matters."""
    calls = [node for node in nodes if isinstance(node, Call)]
    norms = [call for call in calls if call.function == Name("norm") and len(call.arguments) > 1]
    orders = {call.arguments[1] for call in norms}
    if not norms and not any(getattr(call.function, "name", "") in _SHOWING_SIZE for call in calls):
        return []
    if (
        not any(entry.shape in ("vector", "matrix") for entry in entries.values())
        and Name("dimension") not in nodes
    ):
        return []
    letters = (name for name in "dnmpkrsND" if name in entries and Name(name) not in orders)
    return [name for name in letters if entries[name].shape == "number"]


def may_be_definite(entry: Entry, claim: Formula) -> bool:
    """Whether the narrowest that its letter suggests is a positive definite matrix. `U` may be orthogonal."""
    look = entry.symbol.look
    is_the_claim = isinstance(claim, Call) and len(free_names(claim.arguments)) == 1
    if isinstance(claim, Comparison) and Number("0") in claim.operands:
        is_the_claim = any(getattr(side, "function", None) == Name("dot") for side in claim.operands)
    is_plain = not entry.domains and not look.marks and not look.label and not is_the_claim
    return entry.shape == "matrix" and is_plain and look.stem in _DEFINITE_LETTERS


def _martingales(nodes: Sequence[Node]) -> set[tuple[str, ...]]:
    """Each process that is said to be one, with its filtration."""
    return {
        tuple(free_names(node.arguments))
        for node in nodes
        if isinstance(node, Call) and getattr(node.function, "name", "").endswith("martingale")
        if len(free_names(node.arguments)) == 2
    }


def _filtrations(nodes: Sequence[Node], scope: Scope) -> set[str]:
    """`\\mathcal{F}_t` grows with `t`. That matters only where it is conditioned on at two times."""
    conditions = [part for node in nodes if isinstance(node, Moment) for part in node.conditions]
    times: dict[str, set[Formula]] = {}
    for part in conditions:
        entry = scope.entry(part)
        if isinstance(part, Index) and entry and len(entry.domains) == 1 and entry.shape == "number":
            if entry.symbol.look.stem == "F" and entry.symbol.look.font in SET_FONTS:
                times.setdefault(free_names([part])[0], set()).add(part)
    return {name for name, parts in times.items() if len(parts) > 1}


def _sets_in(nodes: Sequence[Node], operators: frozenset[str]) -> set[str]:
    calls = [
        node for node in nodes if isinstance(node, Call) and getattr(node.function, "name", "") in operators
    ]
    sets = [clause.domain for call in calls for clause in call.clauses]
    sets += [call.arguments[0] for call in calls if call.function == Name("card")]
    return {names[0] for members in sets if (names := free_names([members]))}


def _parameters(formulas: Sequence[Formula], scope: Scope) -> set[str]:
    """Times and step sizes, which do not become random by standing beside what is. An equation may say so."""
    nodes = [node for formula in formulas for node in descendants(formula)]
    entries = ((name, scope.entry(Name(name))) for name in free_names(formulas))
    lettered = {
        n for n, entry in entries if entry and entry.symbol.is_plain and entry.symbol.look.stem in _PARAMETERS
    }
    equations = (node.operands for node in nodes if isinstance(node, Comparison) and "=" in node.relations)
    defined = (side for sides in equations if not lettered.issuperset(free_names(sides)) for side in sides)
    return lettered - {side.name for side in defined if isinstance(side, Name)}


def _may_be_random(formulas: Sequence[Formula], scope: Scope, sorts: Sorts) -> set[str]:
    """What stands under `E` or `P`, and whatever a formula ties to that, unless it is a constant."""
    layered = [layers_of(formula, scope) for formula in formulas]
    if not any(layers.averaged for layers in layered):
        return set()

    def chance(name: str) -> str:
        entry = scope.entry(Name(name))
        return sorts.chance(entry.symbol) if entry and entry.shape not in ("set", "law") else "constant"

    under = [layer for layers in layered for layer in (*layers.averaged, layers.conditions)]
    found = {name for layer in under for name in layer.names if chance(name) != "constant"}
    found |= {name for layers in layered for name in layers.outside.names if chance(name) == "random"}
    parameters = _parameters(formulas, scope)
    count = -1
    while count < (count := len(found)):
        for layers in layered:
            if layers.conditional or layers.outside.random or found.intersection(layers.outside.names):
                found |= {name for name in layers.outside.names if chance(name) != "constant"} - parameters
    return found


def _declaration(name: str, entry: Entry, random: bool, whole: bool, finite: bool) -> Declaration:
    def values(shape: str) -> Name:
        return Name(
            shape if shape in ("vector", "matrix") else "nat" if whole and shape == entry.shape else "real"
        )

    if entry.shape in ("set", "law"):
        word = "law" if entry.shape == "law" else "finite subset" if finite else "subset"
        members = values(entry.members)
        kind = Kind("subset" if members.name != "real" and word != "law" else word, members, entry.domains)
    elif entry.shape == "truth":
        kind = Kind("event" if random else "bool", None, entry.domains)
    elif entry.shape == "matrix" and not random:
        kind = Kind("element", Name("matrix"), entry.domains)
    elif random:
        kind = Kind(
            "random", None if values(entry.shape).name == "real" else values(entry.shape), entry.domains
        )
    else:
        kind = Kind(values(entry.shape).name, None, entry.domains)
    return Declaration(name, kind)


def naturals(givens: Sequence[Formula]) -> list[Formula]:
    """What the hypotheses put among the natural numbers, which for many authors start at 1."""
    return [
        given.left
        for given in givens
        if isinstance(given, Binary) and (given.operator, given.right) == ("in", Name("nat"))
    ]
