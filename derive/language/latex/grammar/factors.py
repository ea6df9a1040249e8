"""One factor: a number, a name, a bracket or an operator, with its powers and other suffixes."""

from __future__ import annotations

from functools import partial

from derive.language.formulas import (
    Binary,
    Call,
    Formula,
    Index,
    Name,
    Number,
    Prime,
    Unary,
)
from derive.language.latex.grammar import brackets, functions, norms
from derive.language.latex.grammar.numerals import read_number
from derive.language.latex.grammar.reader import Factor, Reader, call
from derive.language.latex.grammar.suffixes import EVENT_LETTERS, read_suffixes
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
from derive.language.latex.sorts.symbols import Look, Symbol
from derive.language.latex.tokens import (
    OPENERS,
    OPERATORS,
    RELATIONS,
    Token,
    Tokens,
    argument_at,
    closing,
    find,
    span_of,
    spelled,
    unbraced,
)
from derive.language.latex.typography.vocabulary import ACCENTS, EXTREMA, FUNCTIONS, UNKNOWN_BINDERS

_STARTERS = OPENERS | ACCENTS | {*binders.BIG_OPERATORS, *names.PREFIXES, *calculus.INTEGRALS}
_STARTERS = _STARTERS - {r"\cup", r"\cap"} | {r"\frac", r"\binom", r"\sqrt", r"\infty", r"\#"}
_DEVIATIONS = frozenset({"sd", "SD"})
_NUMBER_SETS = {"R": "real", "Z": "int", "N": "nat"}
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
    return read_suffixes(reader, formula, start, mark)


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
    if token.text in _DEVIATIONS and scope.names and reader.peek(1).symbol in ("(", "["):
        return call("sqrt", probability.read_operator(reader, "Var"))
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
    stands_alone = reader.scope.surveying and reader.is_among_events
    is_one = _is_event(reader, tokens[0], (is_indexed,)) or (stands_alone and tokens[0].text in EVENT_LETTERS)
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
        if token.symbol == r"\binom" and reader.scope.names and find(lower, {","}):
            return unknown(reader, reader.taken(mark), "number")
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
