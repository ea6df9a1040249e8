"""Sums and products."""

from __future__ import annotations

from abc import ABC
from dataclasses import replace
from functools import partial

from derive.language.binding import binds
from derive.language.formulas import Call, Formula, Name, Number, Unary
from derive.language.latex.grammar.factors import at_factor, read_factor
from derive.language.latex.grammar.full_stops import at_a_multiplying_stop, note_the_stop
from derive.language.latex.grammar.products import multiplied
from derive.language.latex.grammar.reader import Factor, Reader, joined
from derive.language.latex.grammar.scope import mentions
from derive.language.latex.guesses import ambiguous
from derive.language.latex.naming.unknowns import unknown
from derive.language.latex.operators.ellipses import generalize
from derive.language.latex.operators.evaluation import at_evaluation, between_ends, variable_of
from derive.language.latex.tokens import Tokens, covering
from derive.language.walk import descendants
from derive.limits import MAX_FORMULA_DEPTH
from derive.source import InputError

_UNKNOWN_OPERATORS = frozenset({r"\dots", r"\otimes", r"\odot", r"\circ", r"\bullet", r"\oplus", r"\bmod"})
_ARROWS = frozenset("abcuvw")


class Arithmetic(Reader, ABC):
    def at_factor(self) -> bool:
        return at_factor(self)

    def factor(self) -> Factor:
        return read_factor(self)

    def check_length(self, count: int) -> None:
        if count > MAX_FORMULA_DEPTH:
            raise InputError(f"more than {MAX_FORMULA_DEPTH} operands in a row", self.peek().span)

    def check_alike(self, formulas: list[Formula]) -> None:
        """Inferred sorts that clash here may be right elsewhere in the text, so a context tries again."""
        if len(formulas) > 1 and self.lenient and not self.scope.surveying:
            shapes = sorted({self.scope.shape(formula) for formula in formulas if formula != Number("0")})
            if len(shapes) > 1:
                raise InputError(f"a {shapes[0]} and a {shapes[1]} do not go together", formulas[-1].span)

    def expression(self) -> Formula:
        mark = self.mark()
        terms = [("+", self._term())]
        while self.at("+", "-") or at_evaluation(self):
            if at_evaluation(self):
                terms = self._evaluated(terms, mark)
                continue
            sign = self.take().text
            if self.at(r"\dots"):
                terms = [
                    ("+", self.attempt(partial(self._with_dots, terms, sign)) or self._unknown_sum(mark))
                ]
            else:
                terms.append((sign, self._term()))
            self.check_length(len(terms))
        self._check_indices_stay_inside([term for _, term in terms])
        self.check_alike([term for _, term in terms])
        formula = terms[0][1]
        for sign, term in terms[1:]:
            formula = joined(sign, formula, term)
        return formula

    def _evaluated(
        self, terms: list[tuple[str, Formula]], mark: tuple[Tokens, int]
    ) -> list[tuple[str, Formula]]:
        """The bar reaches back over one term. Where more of them vary, the whole is unknown."""
        bar = self.take()
        below, above = self.scripts()
        *earlier, (sign, last) = terms

        def read() -> Formula:
            name = variable_of(self, last, below or ()).name
            if not (below and above) or any(mentions(term, name) for _, term in earlier):
                raise InputError("cannot tell how far back this bar reaches", bar.span)
            if earlier:
                self.choose("the bar takes one term", "it takes more", bar.span)
            return between_ends(self, last, below, above)

        value = self.attempt(read)
        return [*earlier, (sign, value)] if value else [("+", unknown(self, self.taken(mark)))]

    def _with_dots(self, terms: list[tuple[str, Formula]], sign: str) -> Formula:
        dots = self.take()
        is_a_series = self.peek() is self.end
        goes_on = is_a_series or self.accept("+") or self.at_factor()  # the `+` after dots is often left out
        if sign == "-" or any(sign == "-" for sign, _ in terms) or not goes_on:
            raise InputError("cannot tell what the dots stand for", dots.span, r"write the sum with `\sum`")
        last = [] if is_a_series else [self._term()]
        body, clause = generalize(self, [term for _, term in terms], last, dots.span, in_a_row=True)
        return Call(Name("sum"), (body,), (clause,), span=covering(terms[0][1].span, self.since(dots)))

    def _unknown_sum(self, mark: tuple[Tokens, int]) -> Formula:
        while self.accept(r"\dots", "+", "-"):
            if self.at_factor():
                self._term()
        return unknown(self, self.taken(mark))

    def _check_indices_stay_inside(self, terms: list[Formula]) -> None:
        """In `\\sum_i a_i + b_i` the author meant the sum to go on."""
        indices: dict[str, None] = {}
        for term in terms:
            entries = (self.scope.entry(node) for node in descendants(term) if isinstance(node, Name))
            known = indices and not any(entry and entry.symbol.unknown for entry in entries)
            for name in indices if known else ():
                is_rebound = any(name in _limit_variable(node) for node in descendants(term))
                if mentions(term, name) and not self.scope.binder(name) and not is_rebound:
                    readings = f"this term is under the operator that binds `{name}`", "it follows it"
                    raise ambiguous(*readings, term.span, "put the operator's body in brackets")
            if self.unbracketed and len(terms) > 1:
                ends_here = (node for node in descendants(term) if id(node) in self.unbracketed)
                for node in ends_here:
                    if (node.span.end_line, node.span.end_column) == (
                        term.span.end_line,
                        term.span.end_column,
                    ):
                        indices |= dict.fromkeys(binds(node) or _limit_variable(node))

    def _term(self) -> Formula:
        start = self.peek()
        if not self.accept("-", "+"):
            return self.product(self.factors())
        with self.nested():
            operand = self._term()
        return Unary("-", operand, span=self.since(start)) if start.symbol == "-" else operand

    def factors(self) -> list[Factor]:
        mark = self.mark()
        factors = [replace(self.factor(), start=self.position - 1)]
        while (
            self.at("/", "*", r"\cdot", *_UNKNOWN_OPERATORS)
            or self.at_factor()
            or at_a_multiplying_stop(self)
        ):
            start, sign = self.position, self.peek()
            if self.at(*_UNKNOWN_OPERATORS) or self.peek(1).symbol == r"\dots" and self.at(r"\cdot"):
                return [Factor(self._unknown_product(mark, factors))]
            join = "" if self.at_factor() else self.take().symbol
            if sign.font in ("ast", "star") and self.scope.names:
                self.assume(f"`\\{sign.font}` is a product", sign.span)
            join = r"\times" if join and (sign.font == "cross" or join == "*") else join
            is_a_cross, sign = sign.font == "cross", self.peek()
            negated = bool(join) and self.accept("-")
            previous = self.tokens[self.position - 1]
            factor = self.factor()
            if not join and isinstance(factor.formula, Number) and previous.kind == "letter" and not sign.gap:
                if isinstance(factors[-1].formula, Name):
                    self.choose("this digit is a factor", "a subscript", sign.span, r"write `_` or `\cdot`")
            if is_a_cross and all(map(self._may_be_an_arrow, (factors[-1].formula, factor.formula))):
                self.assume(r"`\times` is no cross product", sign.span)
            if join == ".":
                note_the_stop(self, previous.span, sign, factor.formula)
                join = r"\cdot"
            formula = Unary("-", factor.formula, span=self.since(sign)) if negated else factor.formula
            factors.append(Factor(formula, join, factor.transposed, start))
            self.check_length(len(factors))
        return factors

    def _may_be_an_arrow(self, formula: Formula) -> bool:
        entry = self.scope.entry(formula)
        return isinstance(formula, Name) and entry is not None and entry.symbol.look.stem in _ARROWS

    def _unknown_product(self, mark: tuple[Tokens, int], factors: list[Factor]) -> Formula:
        """`a_1 a_2 \\cdots a_n`, or a term with an operator such as `\\otimes`."""
        if self.scope.names is None:
            raise self.unexpected()
        dots, count = self.peek().span, len(self.tokens) - self.position
        later = []
        while self.accept("/", "*", r"\cdot", *_UNKNOWN_OPERATORS) or self.at_factor():
            later += [self.factor().formula] if self.at_factor() else []
        tokens = self.taken(mark)
        between = {token.symbol for token in mark[0][len(mark[0]) - count :][: len(tokens)]}
        if not between & (_UNKNOWN_OPERATORS - {r"\dots"} | {"/"}) and not any(
            f.join == "/" for f in factors
        ):
            first = [factor.formula for factor in factors]
            if all(self.scope.shape(formula) == "number" for formula in first):
                if dotted := self.attempt(lambda: generalize(self, first, later, dots, in_a_row=bool(later))):
                    return Call(Name("prod"), (dotted[0],), (dotted[1],), span=dots)
        if between & {r"\oplus", r"\bmod"} and self.at("+", "-"):
            raise ambiguous("the sum is taken last", "first", dots)
        return unknown(self, tokens)

    def product(self, factors: list[Factor]) -> Formula:
        return multiplied(self, factors)


def _limit_variable(node: object) -> list[str]:
    match node:
        case Call(Name("limit"), (_, Name(name), *_)):
            return [name]
    return []
