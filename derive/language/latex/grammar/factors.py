"""One factor: a number, a name, a bracket or an operator, with its powers and other suffixes."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from derive.language.binding import ungrouped
from derive.language.formulas import (
    Binary,
    Call,
    Formula,
    Function,
    Group,
    Index,
    Name,
    Number,
    Prime,
    Unary,
    Update,
)
from derive.language.latex.grammar import brackets, functions, norms
from derive.language.latex.grammar.numerals import read_number
from derive.language.latex.grammar.reader import Factor, Reader, call
from derive.language.latex.guesses import ambiguous
from derive.language.latex.naming import names
from derive.language.latex.naming.unknowns import unknown
from derive.language.latex.operators import (
    binders,
    calculus,
    evaluation,
    laws,
    matrices,
    optimisation,
    probability,
)
from derive.language.latex.operators.ranges import INFINITY
from derive.language.latex.sorts.symbols import COUNTERS, Look, Symbol
from derive.language.latex.tokens import (
    OPENERS,
    OPERATORS,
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
from derive.language.latex.typography.vocabulary import ACCENTS, EXTREMA, FUNCTIONS, UNKNOWN_BINDERS
from derive.source import InputError

_STARTERS = OPENERS | ACCENTS | {*binders.BIG_OPERATORS, *names.PREFIXES, *calculus.INTEGRALS}
_STARTERS = _STARTERS - {r"\cup", r"\cap"} | {r"\frac", r"\binom", r"\sqrt", r"\infty", r"\#"}
_NUMBER_SETS = {"R": "real", "Z": "int", "N": "nat"}
_EVENT_LETTERS = frozenset("A B E F G Omega".split())
_NOT_OPERANDS = frozenset({r"\pm", r"\mp", r"\dots", r"\not", r"\cancel", r"\pmod", r"\mod", r"\neg"})


def at_factor(reader: Reader) -> bool:
    token = reader.peek()
    if token.symbol in ("|", r"\|"):
        return token.symbol != reader.open_bar and not evaluation.at_evaluation(reader)
    return (
        token.kind in ("letter", "digit", "word") or token.symbol in _STARTERS
    ) and not calculus.at_differential(reader)


def read_factor(reader: Reader) -> Factor:
    names.join_letters(reader)
    start, mark = reader.peek(), reader.mark()
    with reader.nested():
        formula = _read_atom(reader)
    if id(formula) not in reader.unbracketed:
        formula = reader.placed(formula, start)
    if _is_open_ended(start, formula):
        reader.unbracketed[id(formula)] = formula
    return _read_suffixes(reader, formula, start, mark)


def _is_open_ended(start: Token, formula: Formula) -> bool:
    binder = start.symbol in binders.BIG_OPERATORS or (
        start.kind == "word" and start.text in EXTREMA | {"lim"}
    )
    return binder and isinstance(formula, Call) and (bool(formula.clauses) or start.text == "lim")


def _read_atom(reader: Reader) -> Formula:
    token = reader.peek()
    if measure := laws.read_measure(reader):
        return measure
    if reader.scope.names and optimisation.at_gradient(reader):
        if gradient := reader.attempt(partial(optimisation.read_gradient, reader)):
            return gradient
    has_a_meaning = reader.scope.knows(token.text) if token.kind == "letter" else token.text in FUNCTIONS
    if reader.scope.notions.operands and not has_a_meaning:
        match = reader.scope.notions.operand_at(reader.tokens, reader.position)
        events = (
            t
            for part in (match.arguments if match else ())
            for t in part
            if t.symbol in RELATIONS or _is_event(reader, t)
        )
        indicates = probability.operator_at(reader) == "indicator" and any(events)
        if match and not indicates and (notion := reader.notion(match)):
            reader.position = match.end
            return notion
    if operator := probability.operator_at(reader):
        return probability.read_operator(reader, operator)
    if token.kind == "digit" or (token.symbol == "." and reader.peek(1).kind == "digit"):
        return read_number(reader)
    if token.kind == "word" and (formula := _read_word(reader)):
        return formula
    if token.symbol == r"\bar" and (formula := _read_complement(reader)):
        return formula
    if operator := binders.operator_at(reader):
        return binders.read_big_operator(reader, operator)
    if token.kind in ("letter", "word"):
        return _read_applied_name(reader)
    if token.symbol in ACCENTS or token.symbol in names.PREFIXES:
        return reader.attempt(lambda: _read_applied_name(reader)) or _read_unknown_operator(reader)
    if token.symbol in norms.DELIMITED:
        return norms.read_delimited(reader)
    if token.symbol in OPENERS:
        return brackets.read_brackets(reader, lambda: _read_atom(reader))
    return _read_command(reader)


def _read_unknown_operator(reader: Reader) -> Formula:
    """An accent over a formula, or `\\nabla` before one, which may reach to the end of the term."""
    mark = reader.mark()
    if reader.take().symbol in ACCENTS:
        reader.argument()
    else:
        reader.scripts()
        if reader.at_factor():
            reader.factors()
    return unknown(reader, reader.taken(mark))


def _read_word(reader: Reader) -> Formula | None:
    token, scope = reader.peek(), reader.scope
    bold_set = (
        token.font == "bold"
        and scope.names
        and reader.position == 0
        and reader.peek(1).symbol in ("", "^", "_")
    )
    if token.text in _NUMBER_SETS and (token.font == "blackboard" or (bold_set and token.text == "R")):
        return _read_number_set(reader)
    if token.text == "1" and scope.names:  # the vector of ones
        mark = reader.mark()
        if reader.take() and reader.at("_"):
            reader.script()
        return unknown(reader, reader.taken(mark), "vector")
    if token.font != "roman":
        return None
    if token.text == "e":
        reader.take()
        return functions.curve(
            reader, "exp", reader.value(reader.script()) if reader.at("^") else Number("1")
        )
    if scope.knows(token.text):
        return None
    if token.text in FUNCTIONS:
        return functions.read_function(reader)
    if token.text in EXTREMA | UNKNOWN_BINDERS:
        return binders.read_big_operator(reader, token.text)
    if token.text == "lim":
        return calculus.read_limit(reader)
    if len(token.text) > 1 and functions.is_built_in(reader, token.text) and _takes_arguments(reader):
        return functions.read_operator_name(reader, Name(reader.take().text, span=token.span))
    return None


def _read_number_set(reader: Reader) -> Formula:
    letter, scope = reader.take().text, reader.scope
    if letter == "R" and reader.at("^"):
        start = reader.position
        size = unbraced(reader.script())
        if scope.names and find(size, {r"\cdot"}):
            return Name("matrix")
        if spelled(size) == "d" and not scope.knows("d"):
            return Name("vector")
        if scope.names and not scope.knows(spelled(size)):
            if spelled(size).isdigit() or scope.names.sorts.has(
                "written", Symbol(Look(spelled(size) or "d"))
            ):
                reader.doubt(f"vectors are taken to have any dimension, not `{spelled(size)}`")
            return Name("vector")
        reader.position = start
    return Name(_NUMBER_SETS[letter])


def _takes_arguments(reader: Reader) -> bool:
    """An undeclared upright word before a bracket is a built-in, or an unknown function: never a factor."""
    if reader.peek(1).symbol == "_":
        return bool(find(argument_at(reader.tokens, reader.position + 2)[0], RELATIONS))
    return reader.peek(1).symbol == "(" and reader.peek(1).gap != "thin"


def _read_complement(reader: Reader) -> Formula | None:
    """A bar over an event."""
    tokens, after = argument_at(reader.tokens, reader.position + 1)
    if not tokens:
        return None
    is_indexed = bool(find(tokens, {"_"})) or reader.peek(after - reader.position).symbol == "_"
    stands_alone = reader.scope.surveying and reader.events and not find(reader.tokens, RELATIONS)
    is_one = _is_event(reader, tokens[0], (is_indexed,)) or (
        stands_alone and tokens[0].text in _EVENT_LETTERS
    )
    if not (is_one or find(tokens, {r"\cup", r"\cap"})):
        return None
    reader.position = after
    subscript = [Token("_"), Token("{"), *reader.script(), Token("}")] if reader.at("_") else []
    return Unary("not", reader.value([*tokens, *subscript]))


def _is_event(reader: Reader, token: Token, indices: tuple[int, ...] = (0, 1)) -> bool:
    scope = reader.scope
    if token.text in scope.declared or scope.names is None or token.kind not in ("letter", "word"):
        return scope.word(Name(token.text)) == "event"
    look = Look(token.text, token.font)
    return any(scope.names.sorts.shape(Symbol(look, below)) == "truth" for below in indices)


def _read_applied_name(reader: Reader) -> Formula:
    formula = matrices.as_identity(reader, names.read_name(reader))
    if formula == Name("e") and not reader.scope.knows("e") and reader.at("^"):
        start = reader.position
        if spelled(exponent := reader.script()) != r"\top":
            return functions.curve(reader, "exp", reader.value(exponent))
        reader.position = start
    if isinstance(formula, Name) and reader.scope.is_family(formula.name) and reader.at("["):
        if not find(
            reader.tokens[reader.position + 1 : closing(reader.tokens, reader.position)], {r"\leftarrow"}
        ):
            formula = Index(formula, names.read_indices(reader, reader.bracketed()))
    if not isinstance(formula, Prime) and (
        isinstance(formula, Call) or not reader.scope.is_function(formula)
    ):
        return formula
    start = reader.position
    power = reader.script() if reader.at("^") else None
    if reader.at("{") and reader.peek(1).symbol == "(":
        arguments = reader.within(reader.bracketed(), reader.bracketed)
    elif reader.at("(", "[", r"\{"):
        arguments = reader.bracketed()
    else:
        reader.position = start
        return formula
    applied = Call(formula, reader.values(arguments), span=formula.span)
    if power is not None and spelled(power) != "2":
        raise ambiguous("a power", "an inverse or iterated function", span_of(power), "write the power last")
    return applied if power is None else Binary("^", applied, Number("2"))


def _read_command(reader: Reader) -> Formula:
    token, mark = reader.peek(), reader.mark()
    if reader.accept(r"\infty"):
        return INFINITY
    if reader.at(*calculus.INTEGRALS):
        return calculus.read_integral(reader)
    if reader.accept(r"\sqrt"):
        degree = reader.value(reader.bracketed()) if reader.at("[") else None
        return functions.root(reader, reader.value(_last_argument(reader)), degree)
    if reader.accept(r"\frac", r"\binom"):
        upper, lower = reader.argument(), _last_argument(reader)
        if token.symbol == r"\binom":
            reader.gap("a binomial coefficient may be meant outside its range")
            return call("binomial", reader.value(upper), reader.value(lower))
        derivative = calculus.read_derivative(reader, upper, lower, mark)
        return derivative or functions.quotient(reader, reader.value(upper), reader.value(lower))
    if reader.scope.names and _is_unknown_command(reader):
        reader.take()
        reader.scripts()
        if reader.at("(", "[", r"\{", "{"):
            reader.bracketed()
        elif token.symbol == r"\#":
            reader.factor()
        return unknown(reader, reader.taken(mark))
    raise reader.unexpected("a number, a name or a bracket")


def _is_unknown_command(reader: Reader) -> bool:
    """Where an operand is due, a command before a round bracket can only be a function."""
    symbol, following = reader.peek().symbol, reader.peek(1).symbol
    named = symbol[1:].isalpha() and symbol not in _NOT_OPERANDS | RELATIONS | OPERATORS
    return symbol in (r"\#", r"\emptyset") or (named and following == "(")


def _last_argument(reader: Reader) -> Tokens:
    unbraced_digit = reader.peek().kind == "digit"
    tokens = reader.argument()
    if unbraced_digit and reader.peek().kind == "digit" and not reader.peek().gap:
        raise ambiguous("this digit ends the argument", "it is a factor", reader.peek().span, "add braces")
    return tokens


def _read_suffixes(reader: Reader, formula: Formula, start: Token, mark: tuple[Tokens, int]) -> Factor:
    while True:
        if reader.at("_", "^"):
            before = reader.taken(mark)
            below, above = reader.scripts()
            if (
                below
                and above
                and reader.scope.names
                and before[0].symbol in ("[", "(")
                and _may_be_ends(reader, below)
            ):
                if difference := reader.attempt(
                    partial(evaluation.between_ends, reader, formula, below, above)
                ):
                    formula = reader.placed(difference, start)
                    continue
            if isinstance(formula, Group) and "+" in (spelled(below or ()), spelled(above or ())):
                if reader.scope.surveying and above and _is_a_gram_matrix(before):
                    above = None
                    reader.evidence.append(call("matrix norm", formula))
                elif reader.scope.shape(formula) == "number":
                    formula = reader.placed(call("max", formula.inner, Number("0")), start)
                    below, above = (None, above) if spelled(below or ()) == "+" else (below, None)
            if below and above and reader.scope.names and isinstance(formula, Group) and _is_an_end(below):
                return Factor(unknown(reader, reader.taken(mark)))
            if below is not None:
                formula = reader.placed(_subscripted(reader, formula, below, before), start)
            if above is None:
                continue
            if transposed := _transposed(reader, formula, above):
                return transposed
            power = reader.attempt(partial(_raised, reader, formula, above))
            formula = power or unknown(reader, reader.taken(mark))
            if reader.at("^"):
                raise ambiguous("a power of a power", "a tower", reader.peek().span, "add braces")
        elif reader.accept("!"):
            if reader.at("!"):
                raise ambiguous("a factorial of a factorial", "a double factorial", reader.peek().span)
            formula = call("factorial", ungrouped(formula))
        elif reader.at("[") and len(sides := _update_sides(reader)) == 2:
            reader.bracketed()
            formula = Update(formula, reader.value(sides[0]), reader.value(sides[1]))
        elif reader.at("(") and isinstance(ungrouped(formula), Function):
            formula = Call(formula, reader.values(reader.bracketed()))
        elif reader.at("'") and isinstance(ungrouped(formula), Function | Prime):
            reader.take()
            formula = Prime(formula)
            if reader.at("("):
                formula = Call(formula, reader.values(reader.bracketed()))
        elif reader.scope.names and reader.at(*probability.BRACKETS) and _holds_event(reader):  # a measure
            reader.bracketed()
            formula = unknown(reader, reader.taken(mark), "number")
        elif reader.scope.names and reader.accept("'"):
            formula = unknown(reader, reader.taken(mark))
        else:
            return Factor(formula)
        formula = replace(formula, span=reader.since(start))


def _is_an_end(below: Tokens) -> bool:
    """`[F(x)]_0^2` is a difference of two values, but `[Ax]_i^2` a square."""
    return not any(token.text in COUNTERS for token in below)


def _is_a_gram_matrix(tokens: Tokens) -> bool:
    """`(X^\\top X)`, on which a raised plus is the pseudo-inverse and not the positive part."""
    letters = [token.text for token in tokens if token.kind in ("letter", "word") and token.text != "T"]
    half = letters[: len(letters) // 2]
    return bool(half) and half * 2 == letters and half[0].isupper() and not find(tokens[1:-1], {"+", "-"})


def _may_be_ends(reader: Reader, below: Tokens) -> bool:
    """Unlike the scripts of `(x)_+^2`, `(Ax)_i^2` and `(a_i)_{i=1}^n`."""
    integrates = any(token.symbol in calculus.INTEGRALS for token in reader.whole)
    return integrates and below[0].text not in COUNTERS and spelled(below) not in ("+", "-")


def _holds_event(reader: Reader) -> bool:
    return bool(find(reader.tokens[reader.position + 1 : closing(reader.tokens, reader.position)], RELATIONS))


def _subscripted(reader: Reader, formula: Formula, below: Tokens, before: Tokens) -> Formula:
    inner = ungrouped(formula)
    if reader.scope.names and not (isinstance(inner, Update) or reader.scope.declaration(inner)):
        return unknown(reader, [*before, Token("_", below[0].span if below else before[-1].span), *below])
    if not isinstance(formula, Group | Update | Call):
        raise InputError("cannot read this subscript", span_of(below))
    return Index(formula, names.read_indices(reader, below))


def _transposed(reader: Reader, formula: Formula, above: Tokens) -> Factor | None:
    """`^T` is a power on a number. On an undeclared symbol it shows a vector, if nothing else decides."""
    scope, above = reader.scope, unbraced(above)
    if spelled(above) in (r"-\top", "-T") and scope.shape(formula) == "matrix":
        return Factor(functions.power(reader, formula, Unary("-", Number("1"))), transposed=True)
    if spelled(above) not in (r"\top", "T") or isinstance(formula, Number):
        return None
    if above[0].kind != "letter":
        return Factor(formula, transposed=True)
    entry = scope.entry(ungrouped(formula))
    if scope.names is None:
        return Factor(formula, transposed=True) if scope.shape(formula) in ("vector", "matrix") else None
    horizon = scope.knows("T") or scope.names.sorts.has("written", Symbol(Look("T")))
    if scope.surveying:
        return Factor(call("transpose or power", formula))
    linear = scope.shape(formula) in ("vector", "matrix")
    if entry and scope.names.sorts.sure_shape(entry.symbol) is None and (horizon or not linear):
        reader.assume(f"`^T` is a {'transpose' if linear else 'power'}", span_of(above))
    return Factor(formula, transposed=True) if linear else None


def _raised(reader: Reader, formula: Formula, above: Tokens) -> Formula:
    scope = reader.scope
    if spelled(above) == r"\infty":
        raise InputError("cannot read an infinite power", span_of(above))
    if isinstance(formula, Name | Index) and len(above) == 3 and enclosed(above) == "()":
        raise ambiguous("a power", "an index", span_of(above), "drop the brackets, or declare a family")
    if spelled(above) in ("c", "C", r"\complement"):
        entry = scope.entry(formula)
        lettered = entry is not None and (
            entry.symbol.look.stem in _EVENT_LETTERS or entry.symbol.look.font == "cal"
        )
        if scope.shape(formula) == "truth" or (scope.surveying and lettered):
            return Unary("not", formula)
    return functions.power(reader, formula, reader.value(above))


def _update_sides(reader: Reader) -> list[Tokens]:
    return split(
        reader.tokens[reader.position + 1 : closing(reader.tokens, reader.position)], {r"\leftarrow"}
    )
