"""Notation whose meaning is not known. It stands for some function of all that it shows or may hide."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.language.binding import ungrouped
from derive.language.formulas import Call, Formula, Index, Name, Range
from derive.language.latex.grammar.reader import Reader
from derive.language.latex.sorts.symbols import Entry, Look, Names, Shape, Symbol
from derive.language.latex.tokens import Tokens, span_of, trimmed
from derive.language.walk import descendants
from derive.source import InputError, Span

_SETS = {"number": Name("real"), "vector": Name("vector"), "matrix": Name("matrix")}


def names_of(reader: Reader, tokens: Tokens) -> Names:
    if reader.scope.names is None:
        raise InputError("cannot read this notation", span_of(tokens))
    return reader.scope.names


def text_of(tokens: Tokens) -> str:
    """Equal for two runs of tokens only if they print alike."""
    single = {
        place + side
        for place, token in enumerate(tokens[:-2])
        if (token.symbol, tokens[place + 2].symbol) == ("{", "}")
        for side in (0, 2)
    }
    shown = (token for place, token in enumerate(tokens) if place not in single)
    return " ".join(t.text + (f"<{t.font}>" if t.font not in ("", "roman", "wide") else "") for t in shown)


def domain_of(reader: Reader, argument: Formula) -> Formula | None:
    """The set that an unknown function takes this argument from. A law, a set or a function has none."""
    scope, argument = reader.scope, ungrouped(argument)
    if Name("oo") in descendants(argument) and not any(isinstance(n, Range) for n in descendants(argument)):
        return None
    clause = scope.binder(argument.name) if isinstance(argument, Name) else None
    if clause and (members := scope.declaration(clause.domain)):
        return members.kind.of or clause.domain
    declaration = scope.declaration(argument)
    if declaration and isinstance(argument, Name) and (declaration.ranges or declaration.kind.arguments):
        return None
    if declaration and declaration.kind.word == "element" and not isinstance(declaration.kind.of, Range):
        return declaration.kind.of
    return _SETS.get(scope.shape(argument))


def varying_letters(reader: Reader, tokens: Tokens) -> list[Formula]:
    """The variables that are written among the tokens: the bound ones, and the plain letters."""
    scope, names = reader.scope, names_of(reader, tokens)
    found: list[Formula] = []
    for token in tokens:
        if token.kind not in ("letter", "word") or not token.text.isidentifier():
            continue
        for clause in scope.bound:
            entry = scope.entry(Name(clause.name))
            if (entry.symbol.look.stem if entry else clause.name[: len(token.text)]) == token.text:
                found.append(Name(clause.name, span=token.span))
        look = Look(token.text, token.font)
        if (declared := scope.declared_as(token)) or names.sorts.has("written", Symbol(look)):
            free = Name(declared or names.plain(look), span=token.span)
            found += [free] * (domain_of(reader, free) is not None)
    return list(dict.fromkeys(found))


def applied(
    reader: Reader,
    entry: Entry,
    span: Span,
    indices: Sequence[Formula] = (),
    arguments: Sequence[Formula] = (),
    hidden: Sequence[Formula] = (),
) -> Formula:
    """The entry at its indices, its arguments, and the variables that it may depend on unseen."""
    scope, names = reader.scope, names_of(reader, ())
    if names.surveying:
        return _at(Name(names.name(entry), span=span), indices, arguments)
    if names.sorts.chance(entry.symbol) != "constant":
        hidden = [*hidden, *(Name(outcome, span=span) for outcome in sorted(scope.outcomes))]
    hidden = [
        name for name in dict.fromkeys(hidden) if name not in (*indices, *arguments) or entry.symbol.unknown
    ]
    domains = [domain_of(reader, part) for part in (*indices, *arguments, *hidden)]
    if not all(domains):
        raise InputError("an unknown function cannot take a law, a set or a function", span)
    entry = names.with_members(replace(entry, domains=tuple(filter(None, domains))))
    return _at(Name(names.name(entry), span=span), indices, [*arguments, *hidden])


def _at(name: Name, indices: Sequence[Formula], arguments: Sequence[Formula]) -> Formula:
    member = Index(name, tuple(indices), span=name.span) if indices else name
    return Call(member, tuple(arguments), span=name.span) if arguments else member


def unknown(reader: Reader, tokens: Tokens, shape: Shape | None = None) -> Formula:
    """Whatever these tokens mean. Only the same tokens are known to mean the same."""
    names = names_of(reader, tokens)
    tokens = trimmed(tokens, {",", "."})
    symbol = Symbol(Look("_", label=text_of(tokens)), unknown=True)
    if shape and names.surveying:
        names.sorts.shapes[symbol] = shape
    shown = "".join(" " * bool(token.gap) + token.shown for token in tokens).strip()
    entry = Entry(symbol, shape or names.sorts.shape(symbol), shown=shown)
    return applied(reader, entry, span_of(tokens), hidden=varying_letters(reader, tokens))


def operation(reader: Reader, name: str, arguments: Sequence[Formula], shape: Shape, span: Span) -> Formula:
    """An operation that the language lacks, such as the exponential of a matrix."""
    names = names_of(reader, ())
    symbol = Symbol(Look(name), arguments="(", unknown=True)
    names.sorts.chances[symbol] = "constant"
    return applied(reader, Entry(symbol, shape, shown=name.replace("_", " ")), span, arguments=arguments)
