"""What stands under a sum or after `for all`: the variables and where they range."""

from __future__ import annotations

from dataclasses import replace

from derive.language.formulas import (
    Comparison,
    Enumeration,
    Formula,
    Group,
    Name,
    Number,
    Range,
    Subset,
    Unary,
)
from derive.language.latex.grammar.reader import Reader
from derive.language.latex.guesses import Ambiguous, Guess
from derive.language.latex.naming.names import join_letters, read_plain_name
from derive.language.latex.naming.unknowns import unknown
from derive.language.latex.operators.ranges import (
    INFINITY,
    REAL,
    End,
    Variable,
    clauses_for,
    conjoined,
    counts_down,
    dotted_range,
    shifted,
    space_of,
)
from derive.language.latex.tokens import (
    COMPARISONS,
    ORDERS,
    RELATIONS,
    Tokens,
    enclosed,
    find,
    span_of,
    spelled,
    split,
    unbraced,
)
from derive.source import InputError, Span

_SUCH_THAT = frozenset({":", r"\with", r"\mid", ";"})


def read_variables(reader: Reader, below: Tokens, above: Tokens | None = None) -> list[Variable]:
    count = len(reader.guesses)
    try:
        return _read_stated(reader, unbraced(below), above)
    except InputError as error:
        is_final = isinstance(error, Ambiguous) and not reader.lenient
        if reader.scope.names is None or is_final or above is not None or reader.work_left < 0:
            raise
        del reader.guesses[count:]
        if not (variables := reader.attempt(lambda: _read_described(reader, unbraced(below)))):
            raise
        return variables


def _read_described(reader: Reader, header: Tokens) -> list[Variable]:
    """`(i, j) \\in E` or `f \\in L^2(\\mu)`: the variables meet a condition of which nothing is known."""
    subjects, *sets = split(header, {r"\in"})
    if len(sets) != 1 or find(sets[0], RELATIONS) or not subjects:
        return []
    subjects = subjects[1:-1] if enclosed(subjects) == "()" else subjects
    names = [_name(reader, part) for part in split(subjects, {",", "!="})]
    shapes = {reader.scope.shape(Name(name)) for name in names}
    if any(name in reader.scope.declared for name in names) or not shapes <= {"number", "vector", "matrix"}:
        return []
    variables = [Variable(name, span_of(header), space_of(reader, name), is_described=True) for name in names]
    with reader.scope.binding(*(variable.provisional for variable in variables)):
        return [*variables[:-1], replace(variables[-1], condition=unknown(reader, header, "truth"))]


def _read_stated(reader: Reader, below: Tokens, above: Tokens | None) -> list[Variable]:
    if below and (below[0].symbol == r"\substack" or below[0].font == "subarray"):
        rows = below[1:-1] if below[0].font else reader.within(below[1:], reader.argument)
        below = [replace(token, text=",") if token.symbol == "\\\\" else token for token in rows]
    if (
        reader.scope.names
        and above is None
        and below
        and below[0].symbol in ("|", r"\|", r"\lvert", r"\lVert")
    ):
        name = split(below[1:], {"|", r"\|", r"\rvert", r"\rVert"})[0]
        below = [*name, replace(below[0], text=":"), *below]  # `\|x\| \le 1` brings in `x`
    if reader.lenient and above is not None and len(below) == 3 and below[1].symbol == "!=":
        reader.assume("a sum with only an upper end starts at 1", span_of(below))  # `\sum_{j \ne i}^n`
        equals, colon = (replace(below[1], text=text) for text in "=:")
        below = [below[0], equals, replace(below[1], text="1", kind="digit"), colon, *below]
    cuts = find(below, _SUCH_THAT)
    header = by_coordinates(below[: cuts[0]] if cuts else below)
    variables: list[Variable] = []
    conditions = [below[cuts[0] + 1 :]] if cuts else []
    parts = split(header, {",", r"\land"})
    while parts:
        count = _group_length(parts)
        group, parts = parts[:count], parts[count:]
        names = {variable.name for variable in variables}
        if len(group) == 1 and find(group[0], COMPARISONS) and names and _is_condition(group[0], names):
            conditions.append(group[0])
            continue
        with reader.scope.binding(*(variable.provisional for variable in variables)):
            variables += _read_group(reader, group, above)
    if above is not None and not find(header, {"="}):
        raise InputError("an upper limit needs a lower one, as in `_{i=1}^{n}`", span_of(above))
    if conditions:
        with reader.scope.binding(*(variable.provisional for variable in variables)):
            parsed = [reader.statement(condition) for condition in conditions]
        earlier = [variables[-1].condition] if variables[-1].condition else []
        variables[-1] = replace(variables[-1], condition=conjoined(earlier + parsed))
    return variables


def by_coordinates(tokens: Tokens) -> Tokens:
    """`(i, j) \\in [n]^2` and `(i, j) \\in [m] \\times [n]`, as one membership for each letter."""
    pair, *sets = split(tokens, {r"\in"})
    if len(sets) != 1 or enclosed(pair) != "()":
        return tokens
    letters, factors = split(pair[1:-1], {","}), split(sets[0], {r"\cdot"})
    base, *powers = split(sets[0], {"^"})
    if len(powers) == 1 and spelled(unbraced(powers[0])) == str(len(letters)):
        factors = [base] * len(letters)
    are_ranges = all(enclosed(factor) == "[]" and not find(factor[1:-1], {","}) for factor in factors)
    if not are_ranges or len(factors) != len(letters) or any(len(letter) != 1 for letter in letters):
        return tokens
    sign = tokens[len(pair)]
    parts = zip(letters, factors, strict=True)
    return [token for letter, ends in parts for token in (replace(sign, text=","), *letter, sign, *ends)][1:]


def _group_length(parts: list[Tokens]) -> int:
    """A group runs to its relation, and after `=` on through the values listed."""
    related = [position for position, part in enumerate(parts) if find(part, RELATIONS)]
    if not related:
        return len(parts)
    if not find(parts[related[0]], {"="}):
        return related[0] + 1
    return related[1] if len(related) > 1 else len(parts)


def _is_condition(tokens: Tokens, names: set[str]) -> bool:
    """`i \\ne j` narrows `i`, whereas `1 \\le j \\le i` and `j = 1` bring in `j`."""
    sides = split(tokens, COMPARISONS)
    subject = sides[1] if len(sides) > 2 else sides[0]
    return len(subject) != 1 or subject[0].text in names or subject[0].kind == "digit"


def _name(reader: Reader, tokens: Tokens) -> str:
    def read() -> str:
        join_letters(reader)
        return read_plain_name(reader)

    return reader.within(tokens, read)


def _read_group(reader: Reader, parts: list[Tokens], above: Tokens | None) -> list[Variable]:
    """Names that share one range: `i, j = 1, \\dots, n`."""
    main = next((i for i, part in enumerate(parts) if find(part, RELATIONS)), None)
    span = span_of([token for part in parts for token in part]) if any(parts) else reader.peek().span
    if main is None:
        bare = [_name(reader, part) for part in parts]
        return [Variable(name, span, space_of(reader, name)) for name in bare]
    relations = [parts[main][position].text for position in find(parts[main], RELATIONS)]
    sides = split(parts[main], RELATIONS)
    if len(relations) > 1 and main == 0 and set(relations) <= {"<", "<="}:
        return _read_chain(reader, sides, relations, span)
    if len(relations) > 1:
        raise InputError("cannot read this range", span, r"write it as `1 \le i \le n` or `i \in S`")
    relation, (left, right) = relations[0], sides
    if relation in ORDERS and main == 0 and left and left[0].kind == "digit":
        left, right, relation = right, left, relation.translate(str.maketrans("<>", "><"))
    names = [_name(reader, part) for part in [*parts[:main], left]]
    template = Variable("", span)
    if relation == "=" and above is not None and len(parts) == main + 1:
        template = replace(template, domain=_scripted_range(reader, right, above, span))
    elif relation == "=" and (len(parts) > main + 1 or find(right, {r"\dots"})):
        template = replace(template, domain=_listed_range(reader, [right, *parts[main + 1 :]], span))
    elif relation == "=" and right and right[0].symbol in ("{", r"\{") and len(split(right[1:-1], {","})) > 2:
        template = replace(template, domain=_listed_range(reader, split(right[1:-1], {","}), span))
    elif relation == r"\sim":
        template = replace(template, domain=reader.value(right), drawn=True)
    elif relation == r"\in" and (ends := read_interval(reader, right)):
        template = replace(template, domain=REAL, low=ends[0], high=ends[1])
    elif relation == r"\in":
        members = read_set(reader, right)
        template = replace(template, domain=members)
        if (
            reader.scope.entry(members)
            and not reader.scope.surveying
            and reader.scope.shape(members) != "set"
        ):
            raise InputError("cannot tell what kind of set this is", span)
        entry = None if reader.scope.surveying else reader.scope.entry(members)
        if entry and any(space_of(reader, name) not in (None, Name(entry.members)) for name in names):
            raise InputError("cannot tell what kind of set this is", span)
        if template.domain == Name("nat") and reader.scope.names:
            reader.guesses.append(Guess("restriction", "the natural numbers are taken to start at 0"))
    elif relation in ORDERS:
        end = End(reader.value(right), "=" not in relation)
        template = replace(template, low=end) if ">" in relation else replace(template, high=end)
    elif relation == "!=":
        excluded = reader.value(right)
        return [
            Variable(
                name,
                span,
                space_of(reader, name),
                condition=Comparison((Name(name), excluded), ("!=",), span=span),
            )
            for name in names
        ]
    else:
        raise InputError("cannot read this range", span)
    return [replace(template, name=name) for name in names]


def _scripted_range(reader: Reader, below: Tokens, above: Tokens, span: Span) -> Range:
    """`\\prod_{i=n}^1` orders its factors, and is not meant to be empty."""
    first, last = reader.value(below), reader.value(above)
    if reader.scope.entry(first) and isinstance(last, Number) and counts_down(first, last):
        reader.assume("the range counts down", span)
        first, last = last, first
    return Range(first, last, span=span)


def _read_chain(reader: Reader, sides: list[Tokens], relations: list[str], span: Span) -> list[Variable]:
    """`1 \\le i < j \\le n`: each variable lies above the one before it, and under the last side."""
    low, high = reader.value(sides[0]), reader.value(sides[-1])
    variables = []
    for position, side in enumerate(sides[1:-1]):
        name = _name(reader, side)
        ends = End(low, relations[position] == "<"), End(high, "<" in relations[position + 1 :])
        variables.append(Variable(name, span, low=ends[0], high=ends[1]))
        low = Name(name, span=span_of(side))
    return variables


def _listed_range(reader: Reader, items: list[Tokens], span: Span) -> Formula:
    """`1, \\dots, n`, `0, 1, \\dots` or `1 \\dots n`; without dots, the members themselves."""
    if len(items) == 1 and len(ends := split(items[0], {r"\dots"})) == 2:
        return dotted_range(reader.value(ends[0]), reader.value(ends[1]), span)
    if len(items[-1]) > 1 and items[-1][0].symbol == r"\dots":
        items = [*items[:-1], items[-1][:1], items[-1][1:]]
    dots = [position for position, item in enumerate(items) if spelled(item) == r"\dots"]
    if not dots:
        return Enumeration(tuple(reader.value(item) for item in items), span=span)
    first = [reader.value(item) for item in items[: dots[0]]]
    last = [reader.value(item) for item in items[dots[0] + 1 :]]
    steps = zip(first, first[1:], strict=False)
    if not first or len(last) > 1 or any(shifted(before, "+") != after for before, after in steps):
        raise InputError("dots can stand only for a range that counts up by 1", span)
    return dotted_range(first[0], last[0] if last else INFINITY, span)


def read_interval(reader: Reader, tokens: Tokens) -> tuple[End | None, End | None] | None:
    """The finite ends of `(a, b]` or `\\mathbb{R}_{>0}`, if the tokens are an interval."""
    if (
        len(tokens) > 2
        and (tokens[0].text, tokens[0].font) == ("R", "blackboard")
        and tokens[1].symbol == "_"
    ):
        sign = spelled(tokens[2:]).strip("{}")
        if sign not in (">0", "++", ">=0"):
            if sign != "+":
                return None
            reader.choose(
                "these are the reals from 0 on", "those above 0", span_of(tokens), r"write `(0, \infty)`"
            )
        return End(Number("0"), sign in (">0", "++")), None
    brackets = enclosed(tokens)
    if brackets not in ("()", "(]", "[)", "[]") or len(ends := split(tokens[1:-1], {","})) != 2:
        return None
    low = None if spelled(ends[0]) == r"-\infty" else End(reader.value(ends[0]), brackets[0] == "(")
    high = (
        None if spelled(ends[1]).lstrip("+") == r"\infty" else End(reader.value(ends[1]), brackets[1] == ")")
    )
    if reader.scope.names and ((brackets[0] == "[" and not low) or (brackets[1] == "]" and not high)):
        reader.assume("what lies in an interval that holds infinity is finite", span_of(tokens))
    return low, high


def read_set(reader: Reader, tokens: Tokens) -> Formula:
    """Where a set is due, `[n]` is a range and `\\{a\\}` has one member."""
    if enclosed(tokens) == "[]":
        return Range(Number("1"), reader.value(tokens[1:-1]), span=span_of(tokens))
    if enclosed(tokens) == r"\{\}":
        braces = read_braces(reader, tokens[1:-1], span_of(tokens))
        return Enumeration((braces.inner,), span=braces.span) if isinstance(braces, Group) else braces
    return reader.value(tokens)


def read_braces(reader: Reader, inner: Tokens, span: Span) -> Formula:
    """What `\\{ \\}` hold: a subset, a range, members, or an event."""
    cuts = find(inner, {":", r"\mid"})
    if cuts and find(inner[: cuts[0]], {r"\in"}) and inner[0].symbol not in (r"\forall", r"\exists"):
        variables = read_variables(reader, inner)
        if len(variables) > 1:
            raise InputError("a subset has one variable", span)
        return Subset(clauses_for(reader, variables, Name(""), "subset")[0], span=span)
    if cuts and inner[0].symbol not in (r"\forall", r"\exists"):
        raise InputError("cannot read this set", span, r"write it as `\{x \in S : ...\}`")
    items = split(inner, {","})
    if find(inner, RELATIONS):
        return Group(reader.statement(inner), span=span)
    if len(inner) == 2 and inner[0].symbol == r"\pm":
        size = reader.value(inner[1:])
        return Enumeration((Unary("-", size, span=span), size), span=span)
    if len(items) == 1 and not find(inner, {r"\dots"}):
        return Group(reader.value(inner), span=span)
    return _listed_range(reader, items, span)
