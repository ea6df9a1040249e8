"""Bound variables, and the range that each has given how its body uses it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce

from derive.language.binding import free_names
from derive.language.formulas import (
    Binary,
    Call,
    Clause,
    Comparison,
    Formula,
    Index,
    Name,
    Node,
    Number,
    Range,
    Unary,
)
from derive.language.latex.grammar.reader import Reader, joined
from derive.language.latex.grammar.scope import mentions
from derive.language.latex.guesses import ambiguous
from derive.language.latex.naming.unknowns import applied
from derive.language.latex.sorts.symbols import COUNTERS, SIZES, Entry, Look, Symbol
from derive.language.latex.tokens import argument_at, spelled
from derive.language.latex.typography.vocabulary import EXTREMA
from derive.language.walk import descendants
from derive.source import InputError, Span

INFINITY = Name("oo")
REAL = Name("real")


@dataclass(frozen=True)
class End:
    value: Formula
    strict: bool = False


@dataclass(frozen=True)
class Variable:
    """A bound variable with a `domain`, or with ends between which it may be whole or real."""

    name: str
    span: Span
    domain: Formula | None = None
    low: End | None = None
    high: End | None = None
    drawn: bool = False
    condition: Formula | None = None
    is_described: bool = False  # its condition is unknown, and says all that is known of its range

    @property
    def provisional(self) -> Clause:
        """Enough of its clause to read the body with."""
        return Clause(self.name, self.domain or REAL, self.drawn)


def conjoined(formulas: list[Formula]) -> Formula:
    return reduce(lambda left, right: joined("and", left, right), formulas)


def conjuncts(formula: Formula) -> list[Formula]:
    later: list[Formula] = []
    while isinstance(formula, Binary) and formula.operator == "and":
        later.insert(0, formula.right)
        formula = formula.left
    return [formula, *later]


def shifted(formula: Formula, sign: str) -> Formula:
    if isinstance(formula, Number) and formula.text.isdigit() and (sign == "+" or int(formula.text) > 0):
        return Number(str(int(formula.text) + int(sign + "1")), span=formula.span)
    return Binary(sign, formula, Number("1"), span=formula.span)


def counts_down(first: Formula, last: Formula) -> bool:
    """`n, \\dots, 1`, `t, \\dots, t - k` and `5, \\dots, 2`."""
    match first, last:
        case Number(high), Number(low):
            return float(high) > float(low) + 1
        case _, Number("0" | "1"):
            return not isinstance(first, Unary) and getattr(first, "left", None) not in (
                Number("0"),
                Number("1"),
            )
        case Number(), Unary("-"):
            return True
        case Binary("-", start, Number()), Binary("-", end, Name()):
            return start == end
        case _, Binary("-", end, size):
            return first == end and size != Number("1")
    return False


def dotted_range(first: Formula, last: Formula, span: Span) -> Range:
    return Range(last, first, span=span) if counts_down(first, last) else Range(first, last, span=span)


def between(low: End | None, value: Formula, high: End | None) -> Formula | None:
    if low and not high:
        return Comparison((value, low.value), (">" if low.strict else ">=",), span=value.span)
    operands = (*([low.value] if low else []), value, *([high.value] if high else []))
    relations = tuple("<" if end.strict else "<=" for end in (low, high) if end)
    return Comparison(operands, relations, span=value.span) if relations else None


def clauses_for(
    reader: Reader, variables: list[Variable], body: Formula, operator: str
) -> tuple[Clause, ...]:
    """Settles each range from how the body uses the variable. A sum's variables are whole numbers."""
    clauses: list[Clause] = []
    for variable in variables:
        with reader.scope.binding(*clauses):
            clauses.append(_clause(reader, variable, body, operator))
    return tuple(clauses)


def _clause(reader: Reader, variable: Variable, body: Formula, operator: str) -> Clause:
    name, domain, low, high = variable.name, variable.domain, variable.low, variable.high
    whole = operator in ("sum", "prod")
    used = _domains_in_use(reader, name, body)
    _check_ends(reader, variable, body, operator)
    if domain == REAL and (low or high) and (whole or indexes(name, body)):
        if whole or name in COUNTERS or used:
            domain = None  # `i \in [1, n]`
        else:
            reader.assume(f"`{name}` runs over all reals of its interval", variable.span)
    if domain is None and not low and not high:
        domain = _implied_domain(reader, variable, body, operator)
    elif domain is None and (whole or _counts(reader, variable, body)):
        if low is None and not (len(used) == 1 and isinstance(used[0], Range)):
            reader.choose(f"`{name}` starts at 1", "at 0", variable.span, "give the lower end")
        first = _low_end(used[0]) if used else Number("1")
        start, low = _whole_end(reader, low, "+") if low else (first, None)
        stop, high = _whole_end(reader, high, "-") if high else (INFINITY, None)
        domain = Range(start, stop, span=variable.span)
    if whole and reader.scope.names and isinstance(domain, Range) and domain.low == Unary("-", INFINITY):
        raise InputError("cannot read a sum that has no first term", variable.span)
    if whole and space_of(reader, name):
        raise InputError("cannot read a sum over vectors", variable.span)
    if operator != "all" and domain == Name("nat") and reader.scope.names:
        reader.assume("the natural numbers start at 0", variable.span)
    if isinstance(variable.domain, Range) and reader.scope.names:
        reader.scope.names.record("counted", Symbol(Look(name)))
    limits = between(low, Name(name, span=variable.span), high)
    conditions = [condition for condition in (limits, variable.condition) if condition]
    condition = conjoined(conditions) if conditions else None
    return Clause(name, domain or REAL, variable.drawn, condition, span=variable.span)


def _check_ends(reader: Reader, variable: Variable, body: Formula, operator: str) -> None:
    """In `\\sum_{i < j} a_i a_j` the author may be summing over `j` too."""
    limits = [end.value for end in (variable.low, variable.high) if end]
    for name in free_names([*limits, variable.condition] if variable.condition else limits):
        if (
            name in COUNTERS - {"n", "m", variable.name}
            and not reader.scope.knows(name)
            and indexes(name, body)
        ):
            advice = r"write the whole range, as in `1 \le i < j \le n`"
            if operator != "all":
                raise ambiguous(f"`{name}` is bound here too", "it is fixed", variable.span, advice)
            reader.choose(f"`{name}` is fixed", "it is bound here too", variable.span, advice)


def _low_end(domain: Formula) -> Formula:
    return domain.low if isinstance(domain, Range) else domain


def _whole_end(reader: Reader, end: End, inwards: str) -> tuple[Formula, End | None]:
    """The end of the range, and what is left to say by a condition."""
    if not end.strict or end.value == INFINITY:
        return end.value, None
    return (shifted(end.value, inwards), None) if reader.scope.is_integer(end.value) else (end.value, end)


def _domains_in_use(reader: Reader, name: str, body: Formula) -> list[Formula]:
    """The declared ranges and sets in which the body uses the name as an index or argument."""
    found: list[Formula] = []
    for node in descendants(body):
        if isinstance(node, Index | Call) and (declaration := reader.scope.declaration(node)):
            if isinstance(node, Index):
                places = zip(node.indices, declaration.ranges, strict=False)
            else:
                places = zip(node.arguments, declaration.kind.arguments, strict=False)  # type: ignore[arg-type]
            found += [domain for place, domain in places if place == Name(name)]
    return list(dict.fromkeys(found))


def _implied_domain(reader: Reader, variable: Variable, body: Formula, operator: str) -> Formula:
    """`\\sum_i a_i` runs over all of `a`."""
    name, used = variable.name, _domains_in_use(reader, variable.name, body)
    whole = operator in ("sum", "prod")
    indices = (index for node in descendants(body) if isinstance(node, Index) for index in node.indices)
    moved = any(index != Name(name) and mentions(index, name) for index in indices)
    word = reader.scope.word(Name(name)) if name in reader.scope.declared else ""
    if variable.is_described and not whole:
        return space_of(reader, name) or REAL
    if variable.is_described and reader.scope.names:
        return _unknown_domain(reader, variable, body, operator)
    if not moved and len(used) == 1:
        return used[0]
    if not moved and not used and not whole and word in ("real", "int", "nat", "vector"):
        return Name(word)
    is_summed = reader.scope.names and operator in EXTREMA and _is_summed_bare(reader, name)
    if not used and not whole and name not in COUNTERS and not indexes(name, body) and not is_summed:
        reader.doubt(f"`{name}` is taken to run over all reals")
        return REAL
    if reader.scope.names and not used:
        return _unknown_domain(reader, variable, body, operator)
    message = f"it is not clear where `{variable.name}` ranges"
    raise InputError(message, variable.span, rf"give the range, as in `{variable.name} \in [n]`")


def _is_summed_bare(reader: Reader, name: str) -> bool:
    """The `a` of `\\max_a` beside `\\sum_a`."""
    whole = reader.whole
    sums = (place for place in range(len(whole) - 2) if spelled(whole[place : place + 2]) == r"\sum_")
    return any(spelled(argument_at(whole, place + 2)[0]) == name for place in sums)


def _unknown_domain(reader: Reader, variable: Variable, body: Formula, operator: str) -> Formula:
    """Some finite set, which is the same wherever the letter or a family that it indexes stands bare."""
    name, names = variable.name, reader.scope.names
    places = [
        (free_names([node])[0], position)
        for node in descendants(body)
        for position, index in enumerate(_indices(reader, node, name))
        if index == Name(name)
    ]
    limits = descendants(variable.condition) if variable.condition else ()
    only_index = len(places) == sum(node == Name(name) for node in descendants(body)) and not any(
        isinstance(node, Number) for node in limits
    )
    if operator in ("all", "any") or names is None:
        if only_index and operator == "all":
            reader.doubt(f"the range of `{name}` is not stated")
            return Name("int")
        reader.assume(f"`{name}` runs over 1, 2, ...", variable.span)
        return Range(Number("1"), INFINITY, span=variable.span)
    keys = [(only_index, key) for key in (*places, name)]
    domain = next((names.ranges[key] for key in keys if key in names.ranges), None)
    if domain is None:
        symbol = Symbol(Look("range", label=name + " of values" * (not only_index)), unknown=True)
        names.sorts.chances[symbol] = "constant"
        names.sorts.uses.add(("whole", symbol))
        entry = Entry(symbol, "number" if only_index else "set", shown=f"the range of {name}")
        domain = applied(reader, entry, variable.span)
        domain = Range(Number("1"), domain, span=variable.span) if only_index else domain
    for key in keys:
        names.ranges.setdefault(key, domain)
    return domain


def _indices(reader: Reader, node: Node, name: str) -> tuple[Formula, ...]:
    """To a counting letter, the arguments of an unknown function are indices too."""
    if isinstance(node, Call) and name in COUNTERS and reader.scope.entry(node):
        return node.arguments
    return node.indices if isinstance(node, Index) else ()


def indexes(name: str, body: Formula) -> bool:
    """Whether the name occurs in an index."""
    return any(
        isinstance(node, Index) and any(mentions(i, name) for i in node.indices) for node in descendants(body)
    )


def _counts(reader: Reader, variable: Variable, body: Formula) -> bool:
    """Whether `1 \\le t \\le T` means whole numbers."""
    name, scope = variable.name, reader.scope
    word = scope.word(Name(name)) if name in scope.declared else ""
    ends = [end.value for end in (variable.low, variable.high) if end]
    if word in ("int", "nat") or _must_be_whole(reader, name, body):
        return True
    if word == "real":
        return False
    whole_end = any(free_names([end]) and scope.is_integer(end) for end in ends)
    from_zero = variable.low == End(Number("0"), strict=True)  # of a whole number one writes `k \ge 1`
    if not from_zero and ((name in "ijk" and whole_end) or (name == "n" and variable.high is None)):
        return True
    if name not in COUNTERS and not whole_end and not indexes(name, body):
        if name in SIZES:
            reader.doubt(f"`{name}` may be meant to be whole")
        return False
    in_unit = (
        from_zero
        or any(isinstance(end, Number) and end.text[0] == "0" for end in ends[1:])
        or ends == [Number("0"), Number("1")]
    )
    readings = [f"`{name}` is a whole number", f"`{name}` is any real number"]
    chosen, other = readings[:: -1 if in_unit else 1]
    if reader.scope.names and indexes(name, body):
        reader.assume(chosen, variable.span)
    else:
        reader.choose(chosen, other, variable.span, r"write `\in \{1, \dots, n\}` or `\in [1, n]`")
    return not in_unit


def _must_be_whole(reader: Reader, name: str, body: Formula) -> bool:
    """It is an index, the end of a range or under a factorial. `X_t` may also be a process in real time."""
    for node in descendants(body):
        match node:
            case Index(_, places) if name in COUNTERS or reader.scope.entry(node) is None:
                pass
            case Index(_, places) if reader.scope.names and reader.scope.names.sorts.has(
                "counted", Symbol(Look(name))
            ):
                pass
            case Call(Name("factorial" | "binomial"), places):
                pass
            case Call(Name("sum" | "prod"), _, (Clause(domain=Range(low, high)), *_)):
                places = (low, high)
            case _:
                continue
        if any(mentions(place, name) for place in places):
            return True
    return False


def space_of(reader: Reader, name: str) -> Formula | None:
    entry = reader.scope.entry(Name(name))
    return Name(entry.shape) if entry and entry.shape in ("vector", "matrix") else None
