"""Expectations, variances, probabilities, indicators and named laws."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import pairwise

from derive.language.binding import ungrouped
from derive.language.formulas import (
    Binary,
    Clause,
    Comparison,
    Formula,
    Group,
    Index,
    Moment,
    Name,
    Number,
)
from derive.language.latex.grammar.reader import Reader, call
from derive.language.latex.naming.unknowns import applied, unknown
from derive.language.latex.operators import subscripts
from derive.language.latex.operators.ellipses import read_dotted
from derive.language.latex.operators.ranges import conjoined
from derive.language.latex.sorts.symbols import Entry, Look, Symbol
from derive.language.latex.tokens import (
    OPERATORS,
    ORDERS,
    RELATIONS,
    Token,
    Tokens,
    argument_at,
    closing,
    enclosed,
    find,
    span_of,
    spelled,
    split,
    unbraced,
)
from derive.language.latex.typography.vocabulary import SET_FONTS
from derive.source import InputError

BRACKETS = ("(", "[", r"\{")
_OPERATORS = {"E": "E", "P": "P", "Pr": "P", "Prob": "P", "Var": "Var", "var": "Var", "V": "Var"}
_OPERATORS |= {"Cov": "Cov", "cov": "Cov", "1": "indicator", "I": "indicator", "chi": "indicator"}
_AVERAGED_LETTERS = frozenset({"x", "y", "z", "xi"})  # as a subscript of `E`, they are random
_ON_EVENTS = frozenset({r"\cup", r"\cap", r"\bigcup", r"\bigcap", r"\exists", r"\forall"})
_EVENT_LETTERS = frozenset("A B C D E F G H Omega".split())


def operator_at(reader: Reader) -> str:
    """Which of E, P, Var, Cov and indicator comes next, if any. A declared plain letter is a name."""
    token, following, scope = reader.peek(), reader.peek(1).symbol, reader.scope
    operator = _OPERATORS.get(token.text, "")
    if not operator or token.font in SET_FONTS or token.kind == "text":
        return ""
    if operator == "indicator" and following == "_" and scope.names and _is_transposed(reader):
        return ""
    if token.kind == "digit":
        return operator if following == "_" or (following in BRACKETS and _holds_relation(reader)) else ""
    if token.font != "blackboard" and (scope.knows(token.text) or scope.declared_as(token) == "P_"):
        return operator if token.kind == "word" and token.text in "EP" and following in BRACKETS else ""
    if token.kind == "word" and (scope.names is None or token.font == "blackboard" or len(token.text) > 1):
        return operator if scope.names is None or _has_operand(reader, operator) else ""
    if operator == "indicator" and following == "_":
        below = argument_at(reader.tokens, reader.position + 2)[0]
        events = [part for part in below if scope.word(Name(part.text)) == "event"]
        return (
            operator if events or token.text == "1" or any(part.symbol in RELATIONS for part in below) else ""
        )
    if operator == "indicator":
        return operator if following in BRACKETS and (token.text == "1" or _holds_relation(reader)) else ""
    if token.text == "V":
        beside_a_mean = scope.names and any(other.text == "E" for other in reader.whole)
        return (
            operator
            if beside_a_mean and following in BRACKETS and reader.peek(2).text in tuple("XYZ")
            else ""
        )
    if scope.names and token.text == "P":
        return operator if _holds_event(reader) else ""
    operand = reader.peek(1)
    random = operand.kind == "letter" and (
        scope.word(Name(operand.text)) == "random" or operand.text in "XYZ"
    )
    bare = random or operand.kind == "word" or operand.text == "e" or following in ("|", r"\|", r"\sum")
    if token.text == "E" and (
        bare or (scope.names and (token.kind == "word" or _bracket_after_scripts(reader)))
    ):
        return operator
    return operator if following in BRACKETS else ""


def _is_transposed(reader: Reader) -> bool:
    scripts = reader.tokens[reader.position : reader.position + _after_scripts(reader)]
    return any(token.symbol == r"\top" for token in scripts[-2:])


def _after_scripts(reader: Reader) -> int:
    position = reader.position + 1
    while position + 1 < len(reader.tokens) and reader.tokens[position].symbol in ("_", "^"):
        position = argument_at(reader.tokens, position + 1)[1]
    return position - reader.position


def _bracket_after_scripts(reader: Reader) -> bool:
    is_squared = spelled(reader.tokens[reader.position + 1 : reader.position + 4]) == "^2("
    return is_squared or reader.peek(_after_scripts(reader)).symbol in ("[", r"\{")


def _has_operand(reader: Reader, operator: str) -> bool:
    """Alone, `\\mathbb{P}` is a law and `\\mathbb{1}` a vector."""
    following = reader.peek(_after_scripts(reader))
    if operator == "indicator":
        return reader.peek(1).symbol in ("_", "{", *BRACKETS)
    return following is not reader.end and following.symbol not in RELATIONS | OPERATORS | {",", r"\otimes"}


def _holds_event(reader: Reader) -> bool:
    """`P(X > t)` and `P(A)`, but not the density `P(x)` or the mean `P[X]`."""
    start = reader.position + _after_scripts(reader)
    if reader.peek(start - reader.position).symbol not in BRACKETS:
        return False
    inner = reader.tokens[start + 1 : closing(reader.tokens, start)]
    if any(token.symbol in RELATIONS | _ON_EVENTS for token in inner):
        return True
    first = next((token for token in inner if token.kind in ("letter", "word", "text")), reader.end)
    declared = reader.scope.word(Name(name)) if (name := reader.scope.declared_as(first)) else ""
    is_worded = len(first.text) > 7 or (len(first.text) > 2 and first.kind != "letter" and len(inner) == 1)
    return declared == "event" or (not declared and (first.text in _EVENT_LETTERS or is_worded))


def _holds_relation(reader: Reader) -> bool:
    start = reader.position + 1
    inner = reader.tokens[start + 1 : closing(reader.tokens, start)]
    return bool(find(inner[1:-1] if enclosed(inner) == r"\{\}" else inner, RELATIONS))


def read_operator(reader: Reader, operator: str) -> Formula:
    mark, start = reader.mark(), reader.take()
    if operator == "indicator":
        return _read_indicator(reader, mark)
    if (start.text, start.font) == ("V", ""):
        reader.assume("`V` is the variance", start.span)
    below, above = reader.scripts()
    scope, below = reader.scope, unbraced(below) if below else None
    if scope.names and _has_a_parameter(reader):
        reader.bracketed()
        return unknown(reader, reader.taken(mark))
    if below and above is None and operator in ("E", "Var") and subscripts.is_a_time(reader, below):
        return _read_given_history(reader, operator, below, mark)
    if below and operator == "E" and scope.surveying and spelled(below) in _AVERAGED_LETTERS:
        reader.evidence.append(call("distributed", reader.value(below)))
    clauses = (below and reader.attempt(partial(subscripts.draws, reader, below))) or ()
    own_law = bool(below and not clauses and scope.names and not subscripts.names_random(reader, below))
    if below and own_law and not scope.surveying:
        clauses = (subscripts.unknown_law(reader, below),)
    outcomes = scope.outcomes
    scope.outcomes = [*outcomes, *(clause.name for clause in clauses if own_law)]
    reader.means += 1
    try:
        with scope.binding(*clauses):
            formula = _read_operand(reader, operator, clauses, start)
    finally:
        reader.means -= 1
        scope.outcomes = outcomes
    if formula is None or (own_law and not scope.surveying and subscripts.is_out_of_reach(reader, formula)):
        return unknown(reader, reader.taken(mark))
    if below and own_law and isinstance(formula, Moment):
        subscripts.note_parameter(reader, below, formula)
    if below and not clauses and not own_law:
        if not reader.attempt(partial(subscripts.check_averages_all, reader, formula, below)):
            return unknown(reader, reader.taken(mark), scope.shape(formula))
    if above is None:
        return formula
    if spelled(above) == "2":
        return Binary("^", reader.placed(formula, start), Number("2"))
    if scope.names is None:
        raise InputError(f"cannot read this superscript on `{start.text}`", span_of(above))
    return unknown(reader, reader.taken(mark), None if scope.surveying else scope.shape(formula))


def _read_given_history(reader: Reader, operator: str, time: Tokens, mark: tuple[Tokens, int]) -> Formula:
    reader.means += 1
    try:
        mean = _read_moment(reader, operator, (), mark[0][mark[1]])
    finally:
        reader.means -= 1
    if not isinstance(mean, Moment) or mean.conditions:
        return unknown(reader, reader.taken(mark))
    reader.assume(f"`{operator}_{time[0].text}` is given what is known at that time", span_of(time))
    entry = Entry(Symbol(Look("F", "cal", label="history"), below=1))
    given = replace(mean, conditions=(applied(reader, entry, span_of(time), [reader.value(time)]),))
    if id(mean) in reader.unbracketed:
        reader.unbracketed[id(given)] = given
    return given


def _has_a_parameter(reader: Reader) -> bool:
    """`P(A; \\theta)`, whose law depends on what follows the semicolon."""
    if not reader.at(*BRACKETS):
        return False
    _, *later = split(reader.tokens[reader.position + 1 : closing(reader.tokens, reader.position)], {";"})
    letters = [
        next((t.text for t in part if t.kind == "letter"), "") for part in later if not find(part, RELATIONS)
    ]
    return any(letter.islower() and letter not in reader.scope.declared for letter in letters)


def _read_operand(reader: Reader, operator: str, clauses: tuple[Clause, ...], start: Token) -> Formula | None:
    """None for a probability or a covariance of which nothing is known."""
    if operator in ("E", "Var"):
        return _read_moment(reader, operator, clauses, start)
    read = _read_probability if operator == "P" else _read_covariance
    formula = reader.attempt(partial(read, reader, clauses)) if operator == "Cov" else read(reader, clauses)
    if formula is None:
        _bracketed_operand(reader)
    return formula


def _split_condition(tokens: Tokens) -> tuple[Tokens, Tokens | None]:
    """Of an odd number of plain bars, one is the conditional's: the first that no absolute value needs."""
    bars = find(tokens, {r"\mid"})
    if not bars and len(plain := find(tokens, {"|"})) % 2:
        after_operand = [
            bar for bar in plain[::2] if bar and tokens[bar - 1].symbol not in RELATIONS | OPERATORS
        ]
        bars = [bar for bar in after_operand if bar + 1 in plain or bar == plain[-1]]
    return (tokens[: bars[0]], tokens[bars[0] + 1 :]) if bars else (tokens, None)


def _read_conditions(reader: Reader, tokens: Tokens) -> tuple[Formula, ...]:
    parts = split(tokens, {","})
    if reader.scope.names and any(spelled(part) == r"\dots" for part in parts):
        if not any(token.text in reader.scope.declared for token in parts[0][:1]):
            relations = any(token.symbol in RELATIONS for token in tokens)
            return (unknown(reader, tokens, "truth" if relations else "number"),)
    if dotted := read_dotted(reader, parts):
        member, clause = dotted
        if isinstance(member, Index) and member.indices == (Name(clause.name),):
            return (Index(member.base, (clause.domain,), span=span_of(tokens)),)
    conditions = reader.values(tokens)
    for condition in conditions if reader.scope.surveying else ():
        entry = reader.scope.entry(condition)
        if reader.scope.names and entry and entry.symbol.look.stem in "ABE" and not entry.symbol.look.font:
            reader.scope.names.sorts.shapes[entry.symbol] = "truth"
        elif reader.scope.names and entry and entry.symbol.look.font in SET_FONTS:
            if entry.symbol.look.stem in "FGH":  # information, which is read as what generates it
                reader.scope.names.sorts.shapes[entry.symbol] = "number"
            elif entry.symbol.look.stem in "AE":
                reader.scope.names.sorts.shapes[entry.symbol] = "truth"
    return conditions


def _given_event(reader: Reader, conditions: tuple[Formula, ...]) -> Formula | None:
    """The event on which a mean or a probability is conditioned, if it is one."""
    events = [reader.scope.shape(condition) == "truth" for condition in conditions]
    if not any(events):
        return None
    if not all(events):
        raise InputError("cannot condition on an event and a variable at once", conditions[0].span)
    if reader.scope.names and any(isinstance(c, Comparison) and "=" in c.relations for c in conditions):
        reader.assume("what is conditioned on has a positive probability", conditions[0].span)
    reader.gap("what is conditioned on may be meant to have a positive probability")
    return conjoined(list(conditions))


def _read_moment(reader: Reader, operator: str, clauses: tuple[Clause, ...], start: Token) -> Formula:
    if not reader.at(*BRACKETS, "{"):
        return _read_bare_moment(reader, operator, clauses)
    position, opener = reader.position, reader.peek().symbol
    inner = reader.bracketed()
    if opener == "{" and enclosed(inner) in ("[]", "()"):
        opener, inner = inner[0].symbol, inner[1:-1]
    tokens, given = _split_condition(inner)
    if operator == "E" and given is None and opener != "[" and reader.at("^", "_"):
        if opener != "{" or len(inner) > 1:
            advice = r"write `\mathbb{E}[(X)^2]` or `\mathbb{E}[X]^2`"
            reader.choose("this is the mean of a power", "a power of the mean", reader.since(start), advice)
        reader.position = position
        return _read_bare_moment(reader, operator, clauses)
    tokens, *events = split(tokens, {";"})
    body = reader.value(tokens)
    for on in events:  # `E[X; A]` is the mean on `A`
        body = Binary("*", body, call("indicator", _read_event(reader, on)), span=body.span)
    conditions = _read_conditions(reader, given) if given is not None else ()
    is_sum = isinstance(body, Binary) and body.operator in "+-"
    if opener == "{" and is_sum:
        reader.choose("the braces group", "they do not, as printed", reader.since(start))
    if reader.scope.names and operator == "E" and reader.at("^") and is_sum and find(tokens, {"-"}):
        reader.assume("the power after `E[...]` is a power of the mean", reader.since(start))
    if event := _given_event(reader, conditions):
        return _given(operator, body, event, clauses)
    if operator == "Var" and reader.scope.shape(body) != "number" and reader.scope.names:
        return unknown(reader, [start, *inner])
    moment = reader.placed(Moment(operator, body, conditions, clauses), start)
    if opener != "[" and operator == "E" and not conditions:
        reader.unbracketed[id(moment)] = moment  # `E(X - a)(Y - b)` may go on
    return moment


def _given(operator: str, body: Formula, event: Formula, clauses: tuple[Clause, ...]) -> Formula:
    def mean(value: Formula) -> Formula:
        weighted = Moment("E", Binary("*", value, call("indicator", event)), (), clauses, span=body.span)
        return Binary("/", weighted, call("P", event, clauses=clauses), span=body.span)

    return mean(body) if operator == "E" else mean(Binary("^", Binary("-", body, mean(body)), Number("2")))


def _read_bare_moment(reader: Reader, operator: str, clauses: tuple[Clause, ...]) -> Formula:
    """`E XY` takes the factors up to the next operator of its own kind."""
    start = reader.tokens[reader.position - 1]
    factors = [reader.factor()]
    while reader.at_factor() and operator_at(reader) in ("", "indicator"):
        factors.append(reader.factor())
    moment = reader.placed(Moment(operator, reader.product(factors), (), clauses), start)
    if operator == "Var" and len(factors) > 1 and not reader.scope.random_parts(factors[-1].formula):
        reader.choose("this factor is under the variance", "it follows it", factors[-1].formula.span)
    reader.unbracketed[id(moment)] = moment
    return moment


def _bracketed_operand(reader: Reader) -> Tokens:
    if not reader.at(*BRACKETS, "{"):
        raise reader.unexpected("a bracket")
    inner = reader.bracketed()
    return inner[1:-1] if enclosed(inner) in ("()", "[]", r"\{\}") else inner


def _read_probability(reader: Reader, clauses: tuple[Clause, ...]) -> Formula:
    tokens, given = _split_condition(_bracketed_operand(reader))
    event = _as_event(reader, _read_event(reader, tokens), tokens)
    if given is None:
        return call("P", event, clauses=clauses)
    conditions = _read_conditions(reader, given)
    condition = _given_event(reader, conditions)
    if condition is None:
        return Moment("E", call("indicator", event), conditions, clauses)
    both = call("P", Binary("and", event, condition, span=event.span), clauses=clauses)
    return Binary("/", both, call("P", condition, clauses=clauses))


def _as_event(reader: Reader, formula: Formula, tokens: Tokens) -> Formula:
    """The `A` of `P(A)` may be a set elsewhere in the text, and the `x` of `\\Pr[x]` a point."""
    scope = reader.scope
    is_a_value = (
        scope.names and not scope.surveying and scope.entry(formula) and scope.shape(formula) != "truth"
    )
    return unknown(reader, tokens, "truth") if is_a_value else formula


def _read_event(reader: Reader, tokens: Tokens) -> Formula:
    """Here a comma is always `and`."""
    tokens = _with_braced_relations(tokens)
    commas = find(tokens, {","})
    marked = [Token(",", t.span, font="and") if i in commas else t for i, t in enumerate(tokens)]
    reader.events += 1
    outer, reader.is_among_events = reader.is_among_events, not any(t.symbol in RELATIONS for t in tokens)
    try:
        event = (
            ungrouped(reader.statement(marked))
            if reader.scope.names is None
            else _known_event(reader, marked)
        )
    finally:
        reader.events -= 1
        reader.is_among_events = outer
    return event


def _with_braced_relations(tokens: Tokens) -> Tokens:
    """`X > 1 \\cap Y > 2` and `\\bigcup_i X_i > t` are meant of events."""

    def braced(part: Tokens) -> Tokens:
        return [Token(r"\{", part[0].span), *part, Token(r"\}", part[-1].span)]

    cuts = find(tokens, {r"\cap", r"\cup", r"\bigcap", r"\bigcup"})
    if not cuts or find(tokens, {",", r"\in", r"\subseteq", r"\subset"}):
        return tokens
    if cuts == [0]:
        start = 1
        while start + 1 < len(tokens) and tokens[start].symbol in ("_", "^"):
            start = argument_at(tokens, start + 1)[1]
        return [*tokens[:start], *braced(tokens[start:])] if find(tokens[start:], ORDERS) else tokens
    parts = [tokens[start + 1 : end] for start, end in pairwise([-1, *cuts, len(tokens)])]
    if not all(find(part, RELATIONS) and part[0].symbol not in ("_", "^") for part in parts):
        return tokens
    signs = (replace(tokens[cut], text=tokens[cut].text.replace("big", "")) for cut in cuts)
    return [
        *braced(parts[0]),
        *(t for sign, part in zip(signs, parts[1:], strict=True) for t in (sign, *braced(part))),
    ]


def _known_event(reader: Reader, tokens: Tokens) -> Formula:
    """An event in words or with dots is an unknown one."""
    if any(token.kind == "text" or token.symbol in (r"\dots", ":") for token in tokens):
        return ungrouped(reader.attempt(lambda: reader.statement(tokens)) or unknown(reader, tokens, "truth"))
    return ungrouped(reader.statement(tokens))


def _read_covariance(reader: Reader, clauses: tuple[Clause, ...]) -> Formula:
    tokens = _bracketed_operand(reader)
    variables = reader.values(tokens)
    if len(variables) == 1 and not clauses:
        if reader.scope.surveying or reader.scope.shape(variables[0]) == "vector":
            return call("Cov", *variables)
    if len(variables) != 2:
        raise InputError("a covariance has two arguments", span_of(tokens))
    if any(reader.scope.shape(variable) != "number" for variable in variables):
        raise InputError("a covariance is one of numbers", span_of(tokens))
    if not clauses:
        return call("Cov", *variables)
    left, right = (Group(Binary("-", x, Moment("E", x, (), clauses))) for x in variables)
    return Moment("E", Binary("*", left, right), (), clauses)


def _read_indicator(reader: Reader, mark: tuple[Tokens, int]) -> Formula:
    if not reader.at("_"):
        return call("indicator", _read_event(reader, _bracketed_operand(reader)))
    tokens = reader.script()
    if reader.scope.names and reader.at("(") and reader.peek().gap != "thin":
        if not any(token.symbol in RELATIONS for token in tokens) or find(tokens[1:-1], {":"}):
            if not any(
                reader.scope.word(Name(token.text)) == "event" and token.text in reader.scope.declared
                for token in tokens
            ):
                return _indicator_of_set(reader, tokens, mark)
    if reader.scope.names and spelled(tokens) in ("n", "d", "m", "p", "N"):
        return unknown(reader, reader.taken(mark), "vector")
    event = _read_event(reader, tokens[1:-1] if enclosed(tokens) == "[]" else tokens)
    if reader.scope.shape(event) == "set" and reader.at("("):
        event = Binary("in", reader.value(reader.bracketed()), event, span=event.span)
    return call("indicator", event)


def _indicator_of_set(reader: Reader, members: Tokens, mark: tuple[Tokens, int]) -> Formula:
    """`1_A(x)`. With a sum in the brackets, `A` may be an event and the sum a factor."""
    point = reader.bracketed()
    if find(point, {"+", "-"}) and not enclosed(members):
        reader.assume("the brackets after the indicator hold its argument", span_of(point))
    membership = [*point, Token(r"\in", span_of(point)), *members]
    event = reader.attempt(lambda: reader.statement(membership)) or unknown(
        reader, reader.taken(mark), "truth"
    )
    return call("indicator", event)
