"""The first reading of a formula, which only finds how its symbols are used."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from derive.language.formulas import Formula
from derive.language.latex.grammar.logic import Logic
from derive.language.latex.grammar.scope import Scope
from derive.language.latex.links import read_statement, statements_in
from derive.language.latex.sorts.chance import Evidence, evidence_in
from derive.language.latex.sorts.counting import whole_symbols
from derive.language.latex.sorts.passage import Passage
from derive.language.latex.sorts.superscripts import uses_of_superscripts
from derive.language.latex.sorts.survey import note_variables, parameters_of
from derive.language.latex.sorts.symbols import Look, Names, Sorts
from derive.language.latex.tokens import Tokens
from derive.language.latex.typography.layout import Statement
from derive.language.latex.typography.patterns import Notions
from derive.language.proofs import Declaration
from derive.language.walk import descendants
from derive.source import InputError


@dataclass(frozen=True)
class Survey:
    tokens: Tokens  # kept, so that no other list takes their identity
    statements: list[Statement] | InputError
    passage: Passage
    found: Sorts
    parameters: frozenset[Look]
    chances: tuple[Evidence, ...]


def _survey(tokens: Tokens, declared: Mapping[str, Declaration], notions: Notions) -> Survey:
    names = Names(declared, Sorts(), surveying=True)
    formulas: list[Formula] = []
    statements: list[Statement] | InputError
    try:
        statements = statements_in(tokens, notions)
    except InputError as error:
        statements = error
    for statement in statements if isinstance(statements, list) else ():
        reader = Logic(Scope(declared, names, notions=notions), statement.tokens, {}, lenient=True)
        with suppress(InputError):
            formulas.append(read_statement(reader, replace(statement, notes=[])))
        formulas += reader.evidence
    nodes = tuple(node for formula in formulas for node in descendants(formula))
    passage = Passage(Scope(declared, names, notions=notions), tuple(formulas), nodes)
    note_variables(passage, names.sorts)
    names.sorts.uses |= {("whole", symbol) for symbol in whole_symbols(nodes, passage.scope)}
    names.sorts.uses |= uses_of_superscripts(passage)
    return Survey(tokens, statements, passage, names.sorts, parameters_of(passage), evidence_in(passage))


class Surveys:
    """Makes each one once."""

    def __init__(self, notions: Notions) -> None:
        self.notions = notions
        self._made: dict[tuple[int, tuple[Declaration, ...]], Survey] = {}

    def of(self, tokens: Tokens, declared: Mapping[str, Declaration]) -> Survey:
        key = id(tokens), tuple(declared.values())
        if key not in self._made:
            self._made[key] = _survey(tokens, declared, self.notions)
        return self._made[key]
