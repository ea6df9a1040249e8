"""Sums, products, unions and extrema, and how far their bodies reach."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise

from derive.language.binding import binds
from derive.language.formulas import Call, Clause, Formula, Group, Name, Number, Range, Unary
from derive.language.latex.grammar.reader import Factor, Reader, call, joined
from derive.language.latex.grammar.scope import mentions
from derive.language.latex.naming.unknowns import applied, names_of, text_of, unknown, varying_letters
from derive.language.latex.operators.domains import read_variables
from derive.language.latex.operators.ellipses import read_dotted
from derive.language.latex.operators.ranges import Variable, clauses_for, space_of
from derive.language.latex.operators.unstated import completed
from derive.language.latex.sorts.symbols import Entry, Look, Symbol
from derive.language.latex.tokens import (
    RELATIONS,
    Tokens,
    argument_at,
    find,
    span_of,
    spelled,
    split,
    unbraced,
)
from derive.language.latex.typography.vocabulary import EXTREMA, FUNCTIONS, UNKNOWN_BINDERS
from derive.language.walk import descendants, rewritten
from derive.source import InputError

BIG_OPERATORS = {
    r"\sum": "sum",
    r"\prod": "prod",
    r"\bigcup": "any",
    r"\cup": "any",
    r"\bigvee": "any",
    r"\bigcap": "all",
    r"\cap": "all",
    r"\bigwedge": "all",
}
_LETTERS = {"Sigma": "sum", "Pi": "prod"}
_BINDING = {*BIG_OPERATORS, *EXTREMA, *UNKNOWN_BINDERS, "lim", r"\int"}


def operator_at(reader: Reader) -> str:
    """`\\Sigma_{i=1}^n` is a sum too."""
    token = reader.peek()
    if token.kind == "letter" and token.text in _LETTERS and reader.peek(1).symbol == "_":
        ranged = find(argument_at(reader.tokens, reader.position + 2)[0], RELATIONS)
        return _LETTERS[token.text] if ranged else ""
    return BIG_OPERATORS.get(token.symbol, "")


def read_big_operator(reader: Reader, operator: str) -> Formula:
    mark, start, scope = reader.mark(), reader.take(), reader.scope
    below, above = reader.scripts()
    if below is None and operator in EXTREMA and above is None and reader.at("(", "[", r"\{"):
        if listed := reader.attempt(lambda: _listed_extremum(reader, operator)):
            return listed
        reader.bracketed()
        return unknown(reader, reader.taken(mark))
    if below and operator in EXTREMA and scope.names and reader.at(r"\{"):
        if not (below := _with_constraint(reader, below)):
            return unknown(reader, reader.taken(mark), "number")
    below, above = completed(reader, operator, below, above)
    if scope.names is None and (below is None or operator in UNKNOWN_BINDERS):
        raise InputError(
            f"cannot read `{start.text}`: it needs its variable and range in a subscript", start.span
        )
    variables: list[Variable] = (below and reader.attempt(lambda: read_variables(reader, below, above))) or []
    ranging = "max" if operator in ("all", "any") and scope.names else operator  # a union ranges like these
    letters = [variable.name for variable in variables] or [
        t.text for t in below or () if t.kind in ("letter", "word")
    ][:1]
    with scope.binding(*(variable.provisional for variable in variables)):
        body = read_body(reader, operator, letters, _is_an_operand(*mark))
        shape = scope.shape(body)
    if (
        variables
        and operator not in UNKNOWN_BINDERS
        and (operator == "sum" or shape not in ("vector", "matrix") or not scope.names)
    ):
        if clauses := reader.attempt(lambda: clauses_for(reader, variables, body, ranging)):
            if operator in ("max", "min") and not all(isinstance(clause.domain, Range) for clause in clauses):
                reader.gap(f"`{operator}` may be meant where it is not attained")
            return call(operator, body, clauses=clauses)
    if below and operator == "sum" and len(variables) == 1 and space_of(reader, variables[0].name):
        if listed := reader.attempt(lambda: _sum_of_listed(reader, variables[0].name, body, below)):
            return listed
    chosen = scope.shape(Name(variables[0].name)) if variables and operator.startswith("arg") else shape
    value = unknown(reader, reader.taken(mark), None if scope.surveying else chosen)
    if scope.surveying and variables and operator.startswith("arg"):
        return call("alike", value, Name(variables[0].name), body, clauses=(variables[0].provisional,))
    return value


def _with_constraint(reader: Reader, below: Tokens) -> Tokens:
    """Moves the constraint of `\\inf_x \\{f(x) : g(x) \\le 0\\}` into the subscript.

    Gives nothing if the constraint may bring in variables of its own.
    """
    start = reader.position
    inner = reader.bracketed()
    if cuts := find(inner, {":", r"\mid"}):
        body, constraint = inner[: cuts[0]], inner[cuts[0] + 1 :]
        if find(constraint, {r"\in", ";"}) or find(below, {":", r"\mid"}) or reader.at("^", "_"):
            return ()
        colon = replace(inner[cuts[0]], text=":")
        opener, closer = reader.tokens[start], reader.tokens[reader.position - 1]
        reader.splice(start, reader.position, [replace(opener, text="("), *body, replace(closer, text=")")])
        below = [*unbraced(below), colon, *constraint]
    reader.position = start
    return below


def _is_an_operand(tokens: Tokens, start: int) -> bool:
    """In `1/\\sum_i a_i \\cdot c` and `\\log \\sum_i a_i / n` it matters where a sum ends."""
    return start > 0 and (tokens[start - 1].symbol == "/" or tokens[start - 1].text in FUNCTIONS)


def _sum_of_listed(reader: Reader, name: str, body: Formula, header: Tokens) -> Formula | None:
    """The language sums over no set of vectors, so its members are numbered."""
    names, span, variable = names_of(reader, header), span_of(header), Name(name)
    if any(name in binds(node) for node in descendants(body)) or reader.scope.binder(
        number := names.plain(Look("place"))
    ):
        return None
    if reader.means and find(header, RELATIONS):  # the set may be random
        return None
    hidden = [letter for letter in varying_letters(reader, header) if letter != variable]
    member, count = (Symbol(Look(stem, label=text_of(header)), unknown=True) for stem in ("member", "count"))
    names.sorts.uses.add(("whole", count))
    names.sorts.chances |= {member: "constant", count: "constant"}
    entry = Entry(member, reader.scope.shape(variable), shown=f"each {spelled(header)}")
    point = applied(reader, entry, span, hidden=[Name(number), *hidden])
    last = applied(reader, Entry(count, shown=f"the number of {spelled(header)}"), span, hidden=hidden)
    term = rewritten(body, lambda node: point if node == variable else node)
    return call("sum", term, clauses=(Clause(number, Range(Number("1"), last), span=span),))


def _listed_extremum(reader: Reader, operator: str) -> Formula:
    """`\\max\\{a, b\\}`, `\\max(a_1, \\dots, a_n)` or `\\sup\\{g(s) : s \\in S\\}`."""
    inner = reader.bracketed()
    if cuts := find(inner, {":", r"\mid"}):
        variables = read_variables(reader, inner[cuts[0] + 1 :])
        with reader.scope.binding(*(variable.provisional for variable in variables)):
            body = reader.value(inner[: cuts[0]])
        return call(operator, body, clauses=clauses_for(reader, variables, body, operator))
    if dotted := read_dotted(reader, split(inner, {","})):
        return call(operator, dotted[0], clauses=(dotted[1],))
    values = reader.values(inner)
    if reader.scope.names and (len(values) < 2 or operator in ("sup", "inf")):
        raise InputError(f"cannot tell what this `{operator}` runs over", values[0].span)
    return call(operator, *values)


def read_body(reader: Reader, operator: str, names: list[str], is_an_operand: bool = False) -> Formula:
    """Runs to the next `+` or `-`. Only for a sum is it all one whether it takes in a constant factor."""
    before = reader.tokens[: reader.position]
    negated = reader.accept("-")
    factors = reader.factors()
    end_matters = len(factors) > 1 and (operator != "sum" or (is_an_operand and reader.scope.names))
    if end_matters and _may_end_early(reader, operator, names, factors):
        reader.choose(f"this factor follows the `{operator}`", "it is under it", factors[-1].formula.span)
        reader.position = factors.pop().start
    elif end_matters and operator == "prod" and not any(mentions(factors[-1].formula, n) for n in names):
        reader.doubt("the last factor may follow the product")
    body = reader.product(factors)
    body = body.inner if isinstance(body, Group) else body
    body = Unary("-", body, span=body.span) if negated else body
    if operator == "sum" and names and _is_compared_next(reader, body, before):
        reader.choose("this term is under the sum", "it follows it", reader.peek(1).span)
        body = joined(reader.take().text, body, reader.product(reader.factors()))
    while operator != "diff" and reader.at("+", "-") and _next_term_mentions(reader, names):
        readings = f"this term is under the operator that binds `{names[0]}`", "it follows it"
        if not _cannot_be_free(reader, names, reader.tokens[len(before) : reader.position]):
            reader.choose(*readings, reader.peek(1).span, "put the operator's body in brackets")
        body = joined(reader.take().text, body, reader.product(reader.factors()))
    return body


def _is_compared_next(reader: Reader, body: Formula, before: Tokens) -> bool:
    """`\\sum_t f(x_t) - f(x^*)` is a sum of differences. After `\\frac1T` both readings agree."""
    entry = reader.scope.entry(body)
    if not (
        reader.lenient and reader.at("-") and entry and entry.symbol.arguments and isinstance(body, Call)
    ):
        return False
    starts_its_term = [token.text for token in split(before, RELATIONS | {"+", "-"})[-1][:1]] == [r"\sum"]
    return starts_its_term and (reader.peek(1).text, reader.peek(2).symbol) == (entry.symbol.look.stem, "(")


def _next_term(reader: Reader) -> Tokens:
    return split(reader.tokens[reader.position + 1 :], {"+", "-", ",", reader.open_bar or ","})[0]


def _cannot_be_free(reader: Reader, names: list[str], body: Tokens) -> bool:
    """In `g(y) = \\max_x xy - f(x)` a free `x` would make one side vary and not the other.

    A term that is like the body may well be compared with it, as in `d = \\max_x f(x) - f(x)`.
    """
    scope, term = reader.scope, split(_next_term(reader), RELATIONS)[0]
    entry = scope.entry(Name(names[0]))
    if not (reader.lenient and entry and len(names) == 1) or reader.means:
        return False
    if [clause.name for clause in scope.bound].count(names[0]) != 1:
        return False
    look, whole = entry.symbol.look, reader.whole
    here = next((place for place, token in enumerate(whole) if token is reader.peek()), 0)
    relations = {whole[place].symbol for place in find(whole, RELATIONS) if place < here}
    first, *others = split(whole, RELATIONS)
    if not relations or relations - {"=", ":="} or any(token.text == look.stem for token in first):
        return False
    for side in others:
        if (uses := _bare_uses(side, look)) and not any(token.text in _BINDING for token in side[: uses[0]]):
            return False
    is_alike = _carriers(term) & _carriers(body) or _letters(term) <= _letters(body)
    return bool(_bare_uses(term, look)) and not is_alike


def _bare_uses(tokens: Tokens, look: Look) -> list[int]:
    """Where the letter stands for itself, and is not `x_t`, `x'` or `x^*`."""
    return [
        place
        for place, token in enumerate(tokens)
        if Look(token.text, token.font) == look
        and not re.match(r"[_']|\^(?!\{?2)", spelled(tokens[place + 1 : place + 4]))
    ]


def _letters(tokens: Tokens) -> set[str]:
    return {token.text for token in tokens if token.kind in ("letter", "word")}


def _carriers(tokens: Tokens) -> set[str]:
    """The letters that have an argument or an index."""
    return _letters([token for token, after in pairwise(tokens) if after.symbol in ("(", "[", "_")])


def _next_term_mentions(reader: Reader, names: list[str]) -> bool:
    """In `\\sum_i a_i + b_i` the author meant the sum to go on."""
    term = _next_term(reader)
    binders = [place for place, token in enumerate(term) if token.text in _BINDING or token.text in _LETTERS]
    if binders and (not reader.lenient or any(_may_bind(term, place, names) for place in binders)):
        return False
    scope = reader.scope
    outer = [clause.name for clause in scope.bound]
    entries = {name: scope.entry(Name(name)) for name in names if outer.count(name) < 2}
    looks = {entry.symbol.look if entry else Look(name) for name, entry in entries.items()}
    followers = [*(token.symbol for token in term[1:]), ""]
    bound = all(map(scope.binder, names))  # else the variable could not be read, and may have a subscript
    return any(
        after not in ("_", "'") and Look(token.text, token.font) in looks if bound else token.text in names
        for token, after in zip(term, followers, strict=False)
    )


def _may_bind(term: Tokens, place: int, names: list[str]) -> bool:
    """All but an operator whose subscript starts with another letter and a relation, or is that letter."""
    if term[place].text in EXTREMA and spelled(term[place + 1 : place + 2]) in ("(", "[", r"\{"):
        return bool(find(term[place + 2 :], {":", r"\mid"}))
    if spelled(term[place + 1 : place + 2]) != "_" or term[place].symbol == r"\int":
        return True
    variable = split(argument_at(term, place + 2)[0], {"=", r"\in", ">=", ">"})[0]
    return len(variable) != 1 or any(name.startswith(variable[0].text) for name in names)


def _may_end_early(reader: Reader, operator: str, names: list[str], factors: list[Factor]) -> bool:
    """Whether the body could as well end before its last factor, with another value."""
    last = factors[-1].formula
    constant = not any(mentions(last, name) for name in names)
    if operator == "diff":
        return isinstance(factors[0].formula, Group) and not constant
    if operator == "limit" or (isinstance(last, Number) and operator in EXTREMA):
        return False
    varies = any(mentions(factor.formula, name) for factor in factors for name in names)
    return (
        constant
        and (varies or not reader.lenient)
        and bool(factors[-1].join or (isinstance(last, Call) and id(last) in reader.unbracketed))
    )
