"""What the subscript of `E` or `P` names: a draw, a time, the variables averaged over, or a law."""

from __future__ import annotations

from functools import partial

from derive.language.formulas import (
    Binary,
    Clause,
    Formula,
    Index,
    Moment,
    Name,
)
from derive.language.latex.grammar.reader import Reader
from derive.language.latex.naming.names import read_plain_name
from derive.language.latex.naming.unknowns import applied, names_of, text_of, varying_letters
from derive.language.latex.operators.domains import read_variables
from derive.language.latex.operators.laws import named_law
from derive.language.latex.operators.ranges import clauses_for
from derive.language.latex.sorts.symbols import Entry, Look, Names, Symbol
from derive.language.latex.tokens import (
    Tokens,
    enclosed,
    find,
    span_of,
    spelled,
    split,
)
from derive.language.walk import descendants
from derive.source import InputError


def is_a_time(reader: Reader, subscript: Tokens) -> bool:
    is_undeclared = reader.scope.names is not None and subscript[0].text not in reader.scope.declared
    return is_undeclared and spelled(subscript) in ("t", "t-1", "t+1", "k", "k-1", "k+1")


def note_parameter(reader: Reader, subscript: Tokens, mean: Moment) -> None:
    """The `a` of `E_a[aX]` may be what is averaged over."""
    name = Name(spelled(subscript))
    entry = reader.scope.entry(name)
    if (
        entry
        and name in descendants(mean.body)
        and names_of(reader, ()).sorts.chance(entry.symbol) == "constant"
    ):
        reader.assume(f"the mean does not average over `{name.name}`", span_of(subscript))


def names_random(reader: Reader, subscript: Tokens) -> bool:
    declared = (Name(name) for name in map(reader.scope.declared_as, subscript) if name)
    return any(reader.scope.word(name) == "random" for name in declared)


def draws(reader: Reader, subscript: Tokens) -> tuple[Clause, ...]:
    """`x \\sim D`. An undeclared sample `S` is no such draw, since other symbols depend on it unseen."""
    if not find(subscript, {r"\sim"}):
        return ()
    scope, (variable, *laws) = reader.scope, split(subscript, {r"\sim"})
    if len(variable) == len(laws) == 1 and variable[0].kind == "letter" and variable[0].text.islower():
        if law := named_law(reader, laws[0]):
            name = reader.within(variable, partial(read_plain_name, reader))
            return (Clause(name, law, drawn=True, span=span_of(subscript)),)
    clauses = clauses_for(reader, read_variables(reader, subscript), Name(""), "draw")
    for clause in clauses if scope.names else ():
        law = clause.domain.left if isinstance(clause.domain, Binary) else clause.domain
        if not scope.declaration(law) and (clause.name[0].isupper() or not scope.entry(clause.domain)):
            return ()
    return clauses


def unknown_law(reader: Reader, subscript: Tokens) -> Clause:
    """`E_S` averages over some outcome of its own, on which all that may be random depends."""
    names, span, text = names_of(reader, subscript), span_of(subscript), text_of(subscript)
    letters = [name for name in varying_letters(reader, subscript) if not reader.scope.random_parts(name)]
    outer = [Name(outcome) for outcome in reader.scope.outcomes] if find(subscript, {"|", r"\mid"}) else []
    entry = Entry(
        Symbol(Look("law", label=text), unknown=True), "law", shown=f"the law of E_{spelled(subscript)}"
    )
    law = applied(reader, entry, span, hidden=[*letters, *outer])
    return Clause(_fresh_outcome(reader, text, names), law, drawn=True, span=span)


def _fresh_outcome(reader: Reader, label: str, names: Names) -> str:
    while reader.scope.binder(name := names.plain(Look("outcome", label=label))):
        label += " 2"
    return name


def is_out_of_reach(reader: Reader, formula: Formula) -> bool:
    """Whether a declared variable or a condition stands under an `E` that has a law of its own."""
    return any(
        (isinstance(node, Moment) and bool(node.conditions and node.clauses))
        or (
            isinstance(node, Name)
            and node.name in reader.scope.declared
            and reader.scope.word(node) in ("random", "event")
        )
        for node in descendants(formula)
    )


def check_averages_all(reader: Reader, formula: Formula, subscript: Tokens) -> bool:
    """`E_X` is plain `E` if nothing but `X` is random under it, apart from what it is conditioned on."""
    listed, *after_bar = split(subscript[1:-1] if enclosed(subscript) == "()" else subscript, {"|", r"\mid"})
    averaged = reader.values(listed)
    given = [{*reader.values(part)} for part in after_bar]
    if isinstance(formula, Moment) and given in ([], [{*formula.conditions}]):
        parts = [part for part in reader.scope.random_parts(formula.body) if part not in formula.conditions]
        if all(part in averaged or (isinstance(part, Index) and part.base in averaged) for part in parts):
            if all(reader.scope.random_parts(variable) for variable in averaged):
                return True
    message = "cannot read an average over only some of the random variables"
    raise InputError(message, span_of(subscript), r"condition on the others, as in `\mathbb{E}[X \mid Y]`")
