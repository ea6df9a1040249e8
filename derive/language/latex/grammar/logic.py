"""Connectives, quantifiers and lists of statements."""

from __future__ import annotations

from dataclasses import replace
from functools import partial, reduce

from derive.language.binding import free_names
from derive.language.formulas import (
    Binary,
    Call,
    Clause,
    Comparison,
    Formula,
    Function,
    Index,
    Name,
    Number,
    Unary,
)
from derive.language.latex.grammar.reader import Declares, call, joined
from derive.language.latex.grammar.relations import EVENT_OPERATORS, Relations
from derive.language.latex.grammar.scope import mentions
from derive.language.latex.guesses import ambiguous
from derive.language.latex.naming.names import join_letters, read_plain_name
from derive.language.latex.naming.unknowns import unknown
from derive.language.latex.operators.domains import read_variables
from derive.language.latex.operators.ellipses import read_dotted
from derive.language.latex.operators.independence import of_family, of_variables
from derive.language.latex.operators.ranges import Variable, clauses_for, conjoined, conjuncts
from derive.language.latex.operators.unstated import with_ranges
from derive.language.latex.sorts.symbols import TIMES
from derive.language.latex.tokens import (
    CONNECTIVES,
    ORDERS,
    RELATIONS,
    Token,
    Tokens,
    enclosed,
    find,
    span_of,
    spelled,
    split,
    trimmed,
)
from derive.language.latex.typography.vocabulary import GRADED, PROPERTIES
from derive.source import InputError

_QUANTIFIERS = {r"\forall": "all", r"\exists": "any"}
_JOINTS = CONNECTIVES | {r"\neg", r"\mapsto", ":"}
_BEFORE_NOTIONS = _JOINTS - {r"\land"} | {*_QUANTIFIERS, r"\if"}
# From the loosest to the tightest.
_LEVELS = ((r"\iff", "iff"), (r"\implies", "implies"), (r"\lor", "or"), (r"\land", "and"))
_STRUCTURE = _JOINTS | RELATIONS | {*_QUANTIFIERS, *EVENT_OPERATORS, ",", ";", r"\if", r"\as"}


class Logic(Relations):
    def statement(self, tokens: Tokens) -> Formula:
        if said := self._notion_stated(tokens):
            return replace(said, span=span_of(tokens))
        if not find(tokens, _STRUCTURE) and not (tokens and tokens[-1].kind == "text"):
            return self.within(tokens, self.expression)
        if len(tokens) == 1 and self.level and self.scope.names:
            return unknown(self, tokens) if tokens[0].kind == "text" else self.within(tokens, self.expression)
        with self.nested():
            return replace(self._structure(tokens), span=span_of(tokens))

    def _notion_stated(self, tokens: Tokens) -> Formula | None:
        if not self.scope.notions.statements or find(tokens, _BEFORE_NOTIONS):
            return None
        match = self.scope.notions.statement(tokens)
        if match and any(find(argument, _STRUCTURE) for argument in match.arguments):
            return None
        return self.notion(match, is_a_phrase=any(token.kind == "text" for token in tokens))

    def _structure(self, tokens: Tokens) -> Formula:
        if tokens[0].symbol in _QUANTIFIERS:
            return self._quantified_before(tokens)
        if tokens[-1].kind == "text" and (name := PROPERTIES.get(tokens[-1].text.strip(" ."))):
            written = trimmed(tokens[:-1], {",", r"\land"})
            subjects, *related = split(written, RELATIONS)  # `X, Y \sim N(0, 1) \text{ independent}`
            said = self._property(name, split(subjects, {",", r"\land"}))
            if len(related) > 1:
                raise InputError("cannot tell of what these words are said", tokens[-1].span)
            return joined("and", self.statement(written), said) if related else said
        if tokens[-1].kind == "text" and (name := GRADED.get(tokens[-1].text.strip(" ."))):
            verbs = [
                at for at, token in enumerate(tokens) if (token.kind, token.text.strip()) == ("text", "is")
            ]
            if len(verbs) == 1 and not find(tokens, _STRUCTURE):
                return self.said(name, self.value(tokens[: verbs[0]]), self.value(tokens[verbs[0] + 1 : -1]))
        if tokens[-1].symbol == r"\as" and len(find(tokens, {r"\as", r"\if"})) == 1:
            return self._almost_surely(trimmed(tokens[:-1], {","}))
        if (
            self.scope.names
            and (colons := find(tokens, {":"}))
            and find(tokens[colons[0] :], {r"\to", r"\mapsto"})
        ):
            return self._signature(tokens[: colons[0]], tokens[colons[0] + 1 :])
        arrows = find(tokens, {r"\mapsto"})
        if arrows and not find(tokens[: arrows[0]], _STRUCTURE):
            return self._function(tokens[: arrows[0]], tokens[arrows[0] + 1 :])
        quantifiers = find(tokens, _QUANTIFIERS)
        # What follows a quantifier that stands after a connective is all its body.
        reach = next((cut for cut in quantifiers if tokens[cut - 1].symbol in _JOINTS), len(tokens))
        if trailing := [cut for cut in quantifiers if cut < reach]:
            cut = trailing[-1]
            if tokens[cut].font != "prose for" or not _states_values(tokens[cut + 1 :]):
                return self._quantified_after(tokens[:cut], tokens[cut:])
            return self._implication(
                self.statement(tokens[cut + 1 :]), self.statement(_without_comma(tokens[:cut]))
            )
        head = tokens[:reach]
        if cuts := find(head, {r"\if"}):
            if not cuts[0]:
                raise InputError("cannot tell where this condition ends", tokens[0].span, r"write `\implies`")
            claim = self.statement(_without_comma(tokens[: cuts[0]]))
            return self._implication(self.statement(tokens[cuts[0] + 1 :]), claim)
        if comma := self._range_after_comma(head):
            return self._quantified_after(
                tokens[:comma], [Token(r"\forall", tokens[comma].span), *tokens[comma + 1 :]]
            )
        if self.scope.names and _lists_values(tokens):
            return self.relation(
                [
                    tokens[0],
                    replace(tokens[1], text=r"\in"),
                    Token(r"\{", tokens[1].span),
                    *tokens[2:],
                    Token(r"\}", tokens[-1].span),
                ]
            )
        if commas := find(head, {",", ";"}):
            if not (cuts := find(head, {r"\implies", r"\iff"})):
                return self._listing(tokens, reach)
            if not all(cut + 1 in cuts for cut in commas):
                self.choose("the comma binds tighter than the arrow", "looser", tokens[cuts[0]].span)
        arrows = find(head, {r"\implies", r"\iff"})
        if self.lenient and not self.level and len({tokens[cut].symbol for cut in arrows}) == 2:
            return self._connected(tokens, arrows, "implies")
        for symbol, operator in _LEVELS:
            cuts = find(head, {symbol})
            if cuts and not (self.scope.names and _is_extremum(tokens, cuts)):
                return self._connected(tokens, cuts, operator)
        if tokens[0].symbol == r"\neg":
            return Unary("not", self.statement(tokens[1:]))
        return self.relation(tokens)

    def _almost_surely(self, tokens: Tokens) -> Formula:
        """A whole formula holds almost surely anyway. A part of one does only where it says so."""
        formula = self.statement(tokens)
        cuts = find(tokens, {r"\lor", r"\implies", r"\iff"})
        if cuts and isinstance(formula, Binary) and self.scope.random_parts(formula.left):
            self.choose("`a.s.` covers the whole formula", "its last part", tokens[-1].span)
        if self.scope.surveying or self.depth > 1 or find(tokens, _QUANTIFIERS):
            return self.surely_almost(formula)
        return formula

    def _implication(self, premise: Formula, conclusion: Formula, operator: str = "implies") -> Formula:
        """In `X \\ge 0 \\implies E[X] \\ge 0` the premise is meant almost surely, not at one outcome."""
        sides = [premise, conclusion]
        random = [bool(self.scope.random_parts(side)) for side in sides]
        if not self.events and random[0] != random[1] and (random[0] or operator == "iff"):
            place = random.index(True)
            variables = free_names(self.scope.random_parts(sides[place]))
            if not any(mentions(sides[1 - place], name) for name in variables):
                return joined(operator, *sides)
            advice = r"write `\text{a.s.}` after it"
            self.choose("this holds almost surely", "it holds at one outcome", sides[place].span, advice)
            sides[place] = self.surely_almost(sides[place])
        return joined(operator, *sides)

    def _signature(self, head: Tokens, mapping: Tokens) -> Formula:
        """`f: \\mathbb{R}^d \\to \\mathbb{R}` claims nothing, but shows what `f` is."""
        names, sides = self.scope.names, split(mapping, {r"\to", r"\mapsto"})
        if names and names.surveying and len(sides) == 2:
            for name in split(head, {","}):
                call_of = [*name, Token("("), Token("anypoint", kind="word", font="roman"), Token(")")]
                for part, members in zip((call_of[-2:-1], call_of), sides, strict=True):
                    membership = [*part, Token(r"\in"), *members]
                    if not find(members, {r"\cdot"}) and (
                        shown := self.attempt(partial(self.statement, membership))
                    ):
                        self.evidence.append(shown)
        raise Declares("this only declares a function", span_of([*head, *mapping]))

    def _property(self, name: str, subjects: list[Tokens]) -> Formula:
        """`f \\text{ is convex}`, or `X_1, \\dots, X_n \\text{ are independent}`."""
        dotted = read_dotted(self, subjects)
        if dotted is not None:
            return of_family(self.scope, name, *dotted)
        values = [self.value(subject) for subject in subjects if subject]
        if not values:
            raise self.unexpected("what these words are said of")
        return of_variables(name, values) if name == "iid" else self.said(name, *values)

    def _range_after_comma(self, tokens: Tokens) -> int | None:
        """Where `, i = 1, \\dots, n` or `, i \\in [n]` follows a statement about `i`."""
        for cut in find(tokens, {","}):
            name, rest = spelled(tokens[cut + 1 : cut + 2]), tokens[cut + 2 :]
            if any(token.text == name for token in tokens[:cut]) and len(find(rest, RELATIONS)) == 1:
                dotted = any(token.symbol == r"\dots" for token in rest)
                counted = dotted or (enclosed(rest[1:]) == "[]" and not find(rest[2:-1], {","}))
                if (rest[0].symbol == "=" and (dotted or _lists_values(tokens[cut + 1 :]))) or (
                    rest[0].symbol == r"\in" and counted and not self.scope.knows(name)
                ):
                    return cut
        return None

    def _quantified(self, quantifier: Token, variables: list[Variable], body: Formula) -> Formula:
        """Binding anew a name that is random, or the length of a family, would change what it means."""
        used = [self.scope.declaration(Name(name)) for name in free_names([body])]
        lengths = free_names(span for declaration in used if declaration for span in declaration.ranges)
        for variable in variables:
            declared = variable.name in self.scope.declared
            if variable.name in lengths or (
                declared and self.scope.word(Name(variable.name)) in ("random", "event")
            ):
                readings = f"`{variable.name}` is a new variable", "it is the declared one"
                raise ambiguous(*readings, variable.span, "state the condition as a hypothesis")
        operator = _QUANTIFIERS[quantifier.text]
        return call(operator, body, clauses=clauses_for(self, variables, body, operator))

    def _connected(self, tokens: Tokens, cuts: list[int], operator: str) -> Formula:
        self.check_length(len(cuts))
        pieces = [tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]
        pieces = [_without_comma(piece) for piece in pieces]
        if operator in ("implies", "iff") and len(pieces) > 2:
            self.choose("this is a chain of deductions", "nested implications", tokens[cuts[1]].span)
        if not pieces[0] and self.lenient and not self.level:
            self.doubt("it goes on from something before it")
            pieces.pop(0)
        operands = [self.statement(piece) for piece in pieces]
        if operator in ("implies", "iff") and len(operands) > 1:
            arrows = [tokens[cut].symbol[1:] for cut in cuts[1 - len(operands) :]]
            return conjoined(list(map(self._implication, operands, operands[1:], arrows)))
        if operator in ("and", "or") and not tokens[cuts[0]].font.startswith("prose"):
            of_events = (
                self.scope.surveying and self.events and all(piece[0].text in "ABCE" for piece in pieces)
            )
            if not of_events and all(self.scope.is_number(operand) for operand in operands):
                if any(find(piece[1:], {"+", "-"}) for piece in pieces):
                    raise ambiguous("the sum is taken first", "last", tokens[cuts[0]].span)
                return call("min" if operator == "and" else "max", *operands)
        return reduce(lambda left, right: joined(operator, left, right), operands)

    def _function(self, head: Tokens, body: Tokens) -> Formula:
        def name() -> str:
            join_letters(self)
            return read_plain_name(self)

        parts = split(head[1:-1], {","}) if enclosed(head) == "()" else [head]
        parameters = tuple(self.within(part, name) for part in parts)
        with self.scope.binding(*(Clause(parameter, Name("real")) for parameter in parameters)):
            return Function(parameters, self.statement(body))

    def _quantified_before(self, tokens: Tokens) -> Formula:
        """`\\forall t > 0: body`. A comma serves as the colon where the range cannot go on."""
        cuts = find(tokens, {":"}) or [c for c in find(tokens, {r"\with"}) if tokens[0].symbol == r"\exists"]
        inner = [cut for cut in find(tokens, _QUANTIFIERS) if cut and not (cuts and cuts[0] < cut)]
        if inner:
            header, rest = _without_comma(tokens[1 : inner[0]]), tokens[inner[0] :]
        else:
            end = cuts[0] if cuts else _end_of_header(tokens)
            header, rest = tokens[1:end], tokens[end + 1 :]
        variables = read_variables(self, with_ranges(self, header) if self.events else header)
        with self.scope.binding(*(variable.provisional for variable in variables)):
            body = self.statement(rest)
        return self._quantified(tokens[0], variables, body)

    def _quantified_after(self, claim: Tokens, suffix: Tokens) -> Formula:
        """`claim \\text{ for all } t > 0`. Of a list, it covers the statements that mention `t`."""
        if find(claim, _QUANTIFIERS.keys() - {suffix[0].text}):
            raise ambiguous(
                "this quantifier is the outer one", "the inner one", suffix[0].span, "put them first"
            )
        variables = read_variables(self, suffix[1:])
        with self.scope.binding(*(variable.provisional for variable in variables)):
            claim = _without_comma(claim)
            body = self.statement(
                claim[:-1] if claim and claim[-1].symbol == r"\as" and not self.level else claim
            )
        free: list[Formula] = []
        parts = conjuncts(body)
        while len(parts) > 1 and not any(mentions(parts[0], variable.name) for variable in variables):
            free.append(parts.pop(0))
        quantified = self._quantified(suffix[0], variables, conjoined(parts))
        return conjoined([*free, replace(quantified, span=span_of([*claim, *suffix]))])

    def _listing(self, tokens: Tokens, reach: int) -> Formula:
        """Statements between commas. In `a, b \\ge 0` the relation holds for each."""
        cuts = find(tokens[:reach], {",", ";"})
        self.check_length(len(cuts))
        found: list[Formula] = []
        subjects: list[Tokens] = []
        for start, end in zip([-1, *cuts], [*cuts, len(tokens)], strict=True):
            part = tokens[start + 1 : end]
            part = part[1:] if start >= 0 and part and part[0].symbol == r"\land" else part
            if not part:
                continue
            relations = find(part, RELATIONS)
            if not relations and self._is_subject(part):
                subjects.append(part)
            elif subjects and len(relations) == 1:
                found += self._shared_relation([*subjects, part[: relations[0]]], part[relations[0] :])
                subjects = []
            elif subjects:
                break
            else:
                formula = self.statement(part)
                comma = tokens[start].font if found and tokens[start].symbol == "," else "and"
                if comma in ("", "wide") and self._is_condition(formula, found, comma):
                    found = [self._implication(formula, conjoined(found))]
                else:
                    found += [formula, *(self._shared_bounds(found[-1], formula) if not comma else [])]
        if subjects and self.lenient and not self.level and not found:
            self.evidence += [self.statement(subject) for subject in subjects if spelled(subject) != r"\dots"]
            raise Declares("this only lists symbols", span_of(tokens))
        if subjects or not found:
            place = span_of(subjects[0] if subjects else tokens)
            raise InputError(
                "cannot tell what is said of this", place, r"write `a, b \ge 0`, or each relation in full"
            )
        return conjoined(found)

    def _is_condition(self, formula: Formula, before: list[Formula], comma: str) -> bool:
        """In `\\log(1 + x) \\le x, \\quad x > -1` the second relation limits the first."""
        name = _limited_name(formula)
        limiting = name and any(mentions(claim, name) and not _limited_name(claim) for claim in before)
        if not limiting or self.level or self.assumed or not (comma or self.scope.names):
            return False
        advice = r"write `\text{ if }` before a condition, and `\text{ and }` before a claim"
        self.choose("this is a condition", "it is claimed too", formula.span, advice)
        return True

    def _shared_bounds(self, first: Formula, second: Formula) -> list[Formula]:
        """`0 \\le a, b \\le 1` may bound each name on both sides."""
        match first, second:
            case Comparison((low, left), (above,)), Comparison((right, high), (below,)):
                named = all(isinstance(side, Name | Index) for side in (left, right)) and left != right
                if named and {above, below} <= ORDERS and above[0] == below[0]:
                    advice = r"write `\text{ and }`, or `a, b \in [0, 1]`"
                    self.choose(
                        "both bounds hold for both names", "these are two relations", right.span, advice
                    )
                    others = Comparison((low, right), (above,)), Comparison((left, high), (below,))
                    return [replace(other, span=right.span) for other in others]
        return []

    def _is_subject(self, tokens: Tokens) -> bool:
        if spelled(tokens) == r"\dots":
            return True
        value = self.statement(tokens)
        return self.scope.is_number(value) or self.scope.shape(value) in ("vector", "matrix", "set", "law")

    def _shared_relation(self, subjects: list[Tokens], predicate: Tokens) -> list[Formula]:
        together = predicate[1:2] and predicate[1].symbol == r"\iid"
        if predicate[0].symbol == r"\perp":
            raise ambiguous("each is independent of it", "they are so together", span_of(predicate))
        if dotted := read_dotted(self, subjects):
            member, clause = dotted
            claims = [call("all", self.predicate(member, subjects[0], predicate), clauses=(clause,))]
            claims += [call("independent", member, clauses=(clause,))] * bool(together)
            return [replace(claim, span=span_of(predicate)) for claim in claims]
        values = [self.value(subject) for subject in subjects]
        if numbers := [value for value in values if isinstance(value, Number)]:
            raise ambiguous(
                "one number with a comma", "a list", numbers[0].span, "write numbers without commas"
            )
        pairs = zip(values, subjects, strict=True)
        each = [
            replace(self.predicate(value, written, predicate), span=value.span) for value, written in pairs
        ]
        return each + [replace(call("independent", *values), span=span_of(predicate))] * bool(together)


def _without_comma(tokens: Tokens) -> Tokens:
    return tokens[:-1] if tokens and tokens[-1].symbol == "," else tokens


def _end_of_header(tokens: Tokens) -> int:
    """The comma after `\\forall i = 1, \\dots, n` or `\\forall x, y > 0`."""
    commas = find(tokens, {","})
    parts = split(tokens, {","})
    related = [position for position, part in enumerate(parts) if find(part, RELATIONS)]
    if len(related) > 1:
        return commas[related[1] - 1 if find(parts[related[0]], {"="}) else related[0]]
    if not commas:
        raise InputError("cannot tell where the range ends", tokens[0].span, "put a colon after it")
    return commas[-1]


def _is_extremum(tokens: Tokens, cuts: list[int]) -> bool:
    """In `a \\wedge b \\le a` the wedge joins numbers, not statements."""
    ends = zip([-1, *cuts], [*cuts, len(tokens)], strict=True)
    related = [bool(find(tokens[start + 1 : end], RELATIONS)) for start, end in ends]
    return (
        not tokens[cuts[0]].font
        and tokens[cuts[0]].symbol in (r"\land", r"\lor")
        and any(related)
        and not all(related)
        and all(token.text not in "ABCE" for token in tokens)
    )


def _lists_values(tokens: Tokens) -> bool:
    """`t = 1, \\dots, T` and `i = 1, 2`."""
    parts = split(tokens[2:], {","})
    is_a_list = len(parts) > 1 and all(parts) and find(tokens, _STRUCTURE - {","}) == [1]
    counts = all(len(part) == 1 and part[0].kind == "digit" for part in parts) or r"\dots" in map(
        spelled, parts
    )
    if is_a_list and counts and len(parts) == 2 and spelled(tokens[2:]) not in ("0,1", "1,2", "2,3"):
        return False  # it may be a decimal comma
    is_a_counter = is_a_list and (tokens[0].text in TIMES | {"s", "r"} or len(parts) > 2)
    return is_a_counter and counts and tokens[1].symbol == "="


def _states_values(tokens: Tokens) -> bool:
    """`\\text{for } \\eta = 1/L` is a condition, not a range."""
    if (
        _lists_values(tokens)
        or any(token.symbol == r"\dots" for token in tokens)
        or not (cuts := find(tokens, RELATIONS))
    ):
        return False
    return tokens[cuts[0]].symbol == "=" or (
        len(cuts) == 1 and len(tokens[: cuts[0]]) > 1 and not find(tokens, {","})
    )


def _limited_name(formula: Formula) -> str:
    """The name of which the formula gives a value, a bound or a set."""
    match formula:
        case Comparison((Name(name), _) | (Number() | Unary(), Name(name), *_)) | Binary("in", Name(name)):
            return name
        case Comparison((_, Name(name), _)) | Comparison((Call(Name("abs"), (Name(name),)), _)):
            return name
    return ""
