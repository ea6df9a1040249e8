"""Relations and their chains."""

from __future__ import annotations

from abc import ABC
from dataclasses import replace
from functools import partial

from derive.language.binding import ungrouped
from derive.language.formulas import (
    Binary,
    Call,
    Clause,
    Comparison,
    Formula,
    Index,
    Moment,
    Name,
    Number,
    Range,
    Unary,
)
from derive.language.latex.grammar.arithmetic import Arithmetic
from derive.language.latex.grammar.reader import Declares, Inexact, Unread, call, joined
from derive.language.latex.guesses import ambiguous
from derive.language.latex.naming.unknowns import names_of, unknown
from derive.language.latex.operators import matrices, optimisation
from derive.language.latex.operators.domains import by_coordinates, read_interval, read_set
from derive.language.latex.operators.laws import read_distributed
from derive.language.latex.operators.ranges import INFINITY, between, conjoined
from derive.language.latex.sorts.symbols import Look
from derive.language.latex.tokens import (
    COMPARISONS,
    DEFINING,
    INEXACT,
    ORDERS,
    RELATIONS,
    Token,
    Tokens,
    find,
    span_of,
    spelled,
    split,
    unbraced,
)
from derive.language.walk import descendants
from derive.source import InputError

EVENT_OPERATORS = {r"\cup": "or", r"\cap": "and", r"\setminus": "and"}

_UNBOUNDED = frozenset({"sum", "integral", "sup", "limit", "KL", "entropy", "mutual_information"})


class Relations(Arithmetic, ABC):
    def relation(self, tokens: Tokens) -> Formula:
        cuts = find(tokens, RELATIONS)
        if not cuts:
            return self.within(tokens, self._operand)
        self.check_length(len(cuts))
        if colons := find(tokens, {":"}):
            return self.within(tokens[colons[0] :], self.expression)  # reports the colon
        if (members := by_coordinates(tokens)) is not tokens:
            return conjoined([self.relation(member) for member in split(members, {","})])
        first = tokens[: cuts[0]]
        if self.lenient and find(tokens, {r"\sim"}) and len(find(first, {"|", r"\mid"})) == 1:
            return unknown(self, tokens, "truth")  # a conditional law
        if find(tokens, {r"\iid"}):
            return self._independent_members(self._side(first, tokens), first, tokens[cuts[0] :])
        return self.predicate(self._side(first, tokens), first, tokens[cuts[0] :])

    def surely_almost(self, formula: Formula) -> Formula:
        return replace(call("almost_surely", formula), span=formula.span)

    def _independent_members(self, member: Formula, written: Tokens, rest: Tokens) -> Formula:
        """`X_i \\overset{iid}{\\sim} N(0, 1)` does not say for which `i`."""
        if not (self.scope.names and (self.assumed or self.lenient)):
            raise ambiguous("it is one variable", "a family", span_of(written), r"write `X_1, \dots, X_n`")
        self.doubt("`iid` was not read")
        law = self.predicate(member, written, rest)
        return joined("and", law, replace(unknown(self, [*written, *rest], "truth"), span=law.span))

    def _side(self, side: Tokens, whole: Tokens) -> Formula:
        """In a document, a side that cannot be read loses only its own links."""
        count = len(self.guesses)
        try:
            if spelled(side) == r"\dots":
                raise Inexact("dots stand for steps that are left out", span_of(side))
            if not side:
                raise InputError("a side of this relation is missing", span_of(whole))
            formula = self.within(side, self._operand)
        except InputError as error:
            if self.level or not self.lenient:
                raise
            formula = Unread(error, span=span_of(side or whole))
        if not self.level:
            self.sides.append((formula, self.guesses[count:]))
            del self.guesses[count:]
        return formula

    def predicate(self, subject: Formula, written: Tokens, tokens: Tokens) -> Formula:
        """The subject with the relations that follow it. Comparisons in a row stay one chain."""
        signs = [tokens[cut] for cut in find(tokens, RELATIONS)]
        sides = [written, *split(tokens, RELATIONS)[1:]]
        found: list[Formula] = []
        left: Formula | None = subject
        chained = False
        for sign, before, after in zip(signs, sides, sides[1:], strict=False):
            left = left or self._side(before, tokens)
            if optimal := self._optimal(left, before, sign, after):
                found.append(optimal)
                left, chained = None, False
                continue
            if sign.symbol not in COMPARISONS | DEFINING:
                found.append(self._tolerantly(left, [*before, sign, *after], sign, after))
                left, chained = None, False
                continue
            right = self._side(after, tokens)
            count = len(self.guesses)
            link = self._comparison(left, sign, right, [*before, sign, *after])
            if not self.level and not isinstance(link, Comparison):
                self.sides.append((link, self.guesses[count:]))
                del self.guesses[count:]
            last = found[-1] if chained else None
            if isinstance(last, Comparison) and isinstance(link, Comparison):
                found[-1] = Comparison((*last.operands, right), (*last.relations, *link.relations))
            else:
                found.append(link)
            left, chained = right, isinstance(link, Comparison)
        return conjoined(found)

    def _optimal(self, point: Formula, before: Tokens, sign: Token, after: Tokens) -> Formula | None:
        """`x \\in \\arg\\min`. Where sorts are inferred, `x = \\arg\\min` too."""
        signs = (r"\in", "=", ":=") if self.scope.names and not self.level else (r"\in",)
        if sign.symbol not in signs or not optimisation.is_optimum(after):
            return None
        if optimisation.is_optimum(before):
            is_an_equation = sign.symbol == "=" and not self.scope.surveying
            return (
                self.attempt(partial(optimisation.read_same_optimisers, self, before, after))
                if is_an_equation
                else None
            )
        if self.scope.surveying and sign.symbol == r"\in":
            return Comparison((point, self._side(after, after)), ("=",))
        if self.scope.surveying or isinstance(point, Unread):
            return None
        found = self.attempt(lambda: self.within(after, partial(optimisation.read_optimisers, self, point)))
        if found and sign.symbol == r"\in":
            return joined("in", point, found)
        return found and Comparison((point, found), (sign.symbol,), span=found.span)

    def _comparison(self, left: Formula, sign: Token, right: Formula, tokens: Tokens) -> Formula:
        scope, relation = self.scope, sign.symbol
        if relation in DEFINING and (self.level or scope.names is None):
            if scope.names is None:
                raise InputError(
                    "cannot read `:=` here", sign.span, "state a definition as a hypothesis with `=`"
                )
            relation = "="
        if sign.font == "equiv":
            self.assume(r"`\equiv` means equality", sign.span, "write `=`")
        link: Formula = Comparison((left, right), (relation,), span=right.span)
        if scope.names and not isinstance(left, Unread) and not isinstance(right, Unread):
            if {left, right} & {INFINITY, Unary("-", INFINITY)}:
                return replace(self._with_infinity(left, relation, right, tokens), span=right.span)
            shapes = {scope.shape(side) for side in (left, right) if side != Number("0")}
            if relation in ORDERS and shapes == {"vector"} and self.lenient:
                self.assume("vectors are compared coordinate by coordinate", sign.span)
                return self._for_all_coordinates(link, (left, right))
            if shapes & {"set", "law"} or (relation in ORDERS and shapes in ({"vector"}, {"matrix"})):
                if relation in DEFINING:
                    raise Declares("this defines a set or a law", span_of(tokens))
                return replace(unknown(self, tokens, "truth"), span=right.span)
            try:
                self.check_alike([left, right])
            except InputError as error:
                if self.level:
                    raise
                return Unread(error, span=right.span)
            if relation == "=" and _is_rounded(left, right):
                self.doubt("a decimal may be rounded")
        return self.surely_almost(link) if sign.font == "almost surely" and self.depth > 1 else link

    def _with_infinity(self, left: Formula, relation: str, right: Formula, tokens: Tokens) -> Formula:
        """`E|X| < \\infty` says that the mean exists. A mere name may stand for infinity."""
        outermost = ungrouped(left)
        # A counterexample with a finite mean meets this hypothesis however it is meant.
        is_supposed = self.assumed and len(tokens) == len(self.whole)
        if not (is_supposed and relation == "<" and isinstance(outermost, Moment)):
            self.doubt("infinity is not a value of the language")
        unbounded = isinstance(outermost, Moment) or (
            isinstance(outermost, Call) and getattr(outermost.function, "name", "") in _UNBOUNDED
        )
        if (relation, right) == ("<", INFINITY) and unbounded:
            return call("defined", left)
        if (relation, right) == ("<", INFINITY) and self._is_arithmetic(outermost):
            self.assume("each letter stands for a finite number", left.span)
            return call("defined", left)
        return unknown(self, tokens, "truth")

    def _is_arithmetic(self, formula: Formula) -> bool:
        """More than a name, but with no function, mean or unknown notation that may be infinite."""
        nodes = list(descendants(formula))
        entries = (self.scope.entry(node) for node in nodes if isinstance(node, Name))
        is_known = not any(entry and entry.symbol.unknown for entry in entries) and INFINITY not in nodes
        is_plain = not any(isinstance(node, Call | Moment) for node in nodes)
        return isinstance(formula, Binary | Number) and is_known and is_plain

    def _tolerantly(self, subject: Formula, tokens: Tokens, sign: Token, rest: Tokens) -> Formula:
        try:
            if isinstance(subject, Unread) and sign.symbol not in INEXACT:
                return subject
            known = self.attempt(partial(self._other_relation, subject, sign, rest))
            return replace(known or self._unknown_relation(subject, tokens, sign, rest), span=span_of(tokens))
        except InputError as error:
            if self.level or not self.lenient:
                raise
            return Unread(error, span=span_of(tokens))

    def _other_relation(self, subject: Formula, sign: Token, rest: Tokens) -> Formula:
        scope, relation = self.scope, sign.symbol
        if relation in INEXACT:
            raise Inexact(f"cannot read `{sign.text}` here", sign.span, "only = != < <= > >= can be checked")
        if relation == r"\sim":
            law = [token for token in rest if token.symbol != r"\iid"]
            return self.within(law, lambda: read_distributed(self, subject))
        if relation == r"\perp":
            other = self.value(rest)
            if scope.shape(subject) == "vector":
                return Comparison((call("dot", subject, other), Number("0")), ("=",))
            if not scope.surveying and not all(map(scope.random_parts, (subject, other))):
                self.assume(r"`\perp` means independence", sign.span)
            return call("independent", subject, other)
        if relation in matrices.ORDERS and not scope.surveying:
            if order := matrices.ordered(self, subject, relation, self.value(rest)):
                return order
        if relation == r"\in" and rest and rest[0].symbol == r"\partial":
            return optimisation.read_subgradient(self, subject, rest[1:])
        if relation in (r"\in", r"\notin"):
            member = self._membership(subject, rest)
            return Unary("not", member) if relation == r"\notin" else member
        if relation in (r"\subseteq", r"\subset") and scope.shape(subject) == "truth" and scope.names:
            self.doubt("one event is taken to lie in the other almost surely")
            return joined("implies", subject, self.value(rest))
        raise InputError(f"cannot read `{sign.text}` here", sign.span)

    def _membership(self, subject: Formula, tokens: Tokens) -> Formula:
        scope = self.scope
        if ends := read_interval(self, tokens):
            if scope.shape(subject) != "number":
                raise InputError("cannot read an interval of vectors", span_of(tokens))
            if scope.names and scope.is_integer(subject):
                self.doubt("an interval may stand for its whole numbers")
            return between(ends[0], subject, ends[1]) or Binary("in", subject, Name("real"))
        if scope.names and (box := self._in_a_box(subject, tokens)):
            return box
        members = read_set(self, tokens)
        if scope.names and not scope.surveying and not scope.declaration(members):
            entry = scope.entry(members)
            slot = entry.members if entry else None
            wanted = slot or (
                members.name
                if members in (Name("vector"), Name("matrix")) and isinstance(members, Name)
                else "number"
            )
            tuples = isinstance(members, Binary) and scope.declaration(subject)
            alike = {wanted, scope.shape(subject)} in ({"number"}, {"vector"}, {"matrix"})
            if not tuples and (scope.shape(members) != "set" or not alike):
                raise InputError("cannot tell what kind of set this is", span_of(tokens))
        return Binary("in", subject, members)

    def _in_a_box(self, subject: Formula, tokens: Tokens) -> Formula | None:
        """`x \\in [0, 1]^d`."""
        base, *powers = split(tokens, {"^"})
        if len(powers) != 1 or find(unbraced(powers[0]), {r"\cdot"}) or not self.scope.entry(subject):
            return None
        if not (ends := read_interval(self, base)):
            return None
        if self.scope.surveying:
            return Binary("in", subject, Name("vector"))
        self.doubt(f"vectors are taken to have any dimension, not `{spelled(unbraced(powers[0]))}`")
        limits = between(ends[0], subject, ends[1])
        is_a_vector = self.scope.shape(subject) == "vector"
        return self._for_all_coordinates(limits, (subject,)) if limits and is_a_vector else None

    def _for_all_coordinates(self, comparison: Formula, vectors: tuple[Formula, ...]) -> Formula:
        index = names_of(self, ()).plain(Look("coordinate"))
        if isinstance(comparison, Comparison):
            sides = (
                Index(side, (Name(index),), span=side.span)
                if side in vectors and side != Number("0")
                else side
                for side in comparison.operands
            )
            comparison = replace(comparison, operands=tuple(sides))
        clause = Clause(index, Range(Number("1"), Name("dimension")))
        return replace(call("all", comparison, clauses=(clause,)), span=comparison.span)

    def _unknown_relation(self, subject: Formula, tokens: Tokens, sign: Token, rest: Tokens) -> Formula:
        if (
            sign.symbol == r"\sim"
            and rest
            and rest[0].kind != "word"
            and len(rest) > 1
            and rest[1].symbol not in "(^_"
        ):
            raise Inexact(r"`\sim` between two values is not an exact relation", sign.span)
        if self.scope.surveying and sign.symbol in matrices.ORDERS:
            other = self.attempt(lambda: self.value(rest))
            self.evidence.append(call("ordered", subject, other or subject))
        if self.scope.surveying and sign.symbol in (r"\sim", "=d"):
            self.evidence.append(call("distributed", subject))
        return unknown(self, tokens, "truth")

    def _operand(self) -> Formula:
        """An expression, or events joined by one of union, intersection and difference."""
        mark = self.mark()
        formula = self.expression()
        first = self.peek()
        self.check_length(len(find(self.tokens, EVENT_OPERATORS)))
        while self.at(*EVENT_OPERATORS, r"\land", r"\lor"):
            operator = self.take()
            if operator.text != first.text:
                self.choose(f"`{first.text}` is taken first", f"`{operator.text}` is", operator.span)
            right = self.expression()
            if operator.symbol not in EVENT_OPERATORS:
                if any(isinstance(side, Binary) and side.operator in "+-" for side in (formula, right)):
                    raise ambiguous("the sum is taken first", "last", operator.span)
                formula = replace(
                    call("min" if operator.symbol == r"\land" else "max", formula, right), span=right.span
                )
                continue
            right = Unary("not", right, span=right.span) if operator.symbol == r"\setminus" else right
            formula = joined(EVENT_OPERATORS[operator.text], formula, right)
        if first.symbol in EVENT_OPERATORS and self.scope.names and not self.events:
            parts = [part for part in descendants(formula) if isinstance(part, Name)]
            if self.scope.surveying or any(self.scope.shape(part) != "truth" for part in parts[:1]):
                return unknown(self, self.taken(mark), "set")
        return formula


def _is_rounded(left: Formula, right: Formula) -> bool:
    """`\\ln 2 = 0.693`."""
    for decimal, other in ((left, right), (right, left)):
        if isinstance(decimal, Number) and len(decimal.text.partition(".")[2]) > 1:
            return any(
                isinstance(node, Name) or getattr(node, "operator", "") in ("/", "^")
                for node in descendants(other)
            )
    return False
