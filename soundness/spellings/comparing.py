"""Reads each spelling in each way that derive can, and evaluates it at the formula's point."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from random import Random
from typing import Any

from flint import fmpq

from derive.checking.project.loading import standard_notions
from derive.language.defining import spellings_of
from derive.language.elaboration.elaborate import step_statement
from derive.language.formulas import Binary, Call, Comparison, Formula, Name, Number
from derive.language.latex.context import Context, Reading, Version, read_step
from derive.language.latex.formula import parse_latex
from derive.language.latex.tokens import tokenize
from derive.language.looks import Spelling
from derive.language.plain.formula_parser import parse_declarations, parse_formula
from derive.language.printing import plain as printed
from derive.models.evaluating.confirming import judge
from derive.models.evaluating.metering import Undefined
from derive.models.evaluating.model_values import Assignment, Law
from derive.source import InputError
from derive.terms.statement import AMBIENT_LAW, DIMENSION, OUTCOME, Variable
from soundness.findings import Batch, Findings
from soundness.spellings import latex, meanings, plain

CASES = 20_000
_BATCH = 1000
_IN_A_FILE = "LaTeX in a proof file"
_LET = (
    "x, y, c, lambda: real",
    "n: nat",
    "a[0..n+1]: real",
    "u, v: vector",
    "A, B: matrix",
    "X, Y: random",
    "f: real -> real",
)
DECLARED = {declaration.name: declaration for text in _LET for declaration in parse_declarations(text)}


@cache
def _looks() -> Sequence[Spelling]:
    return spellings_of(standard_notions())


def _with_declarations(formula: Formula) -> Reading:
    return Reading(Version(tuple(DECLARED.values()), (), formula))


def _in_a_document(text: str) -> Reading:
    tokens = tokenize(rf"\[ {text} \]")
    context = Context([tokens], spellings=_looks())
    link, *others = context.read(tokens)
    if others:
        raise InputError("it was read as several links")
    return context.reading([], link)


WAYS: dict[str, Callable[[str], Reading]] = {
    _IN_A_FILE: lambda text: _with_declarations(parse_latex(text, DECLARED, spellings=_looks())),
    "LaTeX in a step, declared": lambda text: read_step({"claim": text}, DECLARED, _looks()),
    "LaTeX in a step, undeclared": lambda text: read_step({"claim": text}, {}, _looks()),
    "LaTeX in a document": _in_a_document,
}


def _exact(number: float) -> fmpq:
    return fmpq(*Fraction(number).as_integer_ratio())


def _listed(values: Any, first: int) -> Callable[[Any], fmpq]:
    def member(index: Any) -> fmpq:
        if index not in range(first, first + len(values)):
            raise Undefined
        return _exact(values[int(index) - first])

    return member


def _value_of(variable: Variable, point: meanings.Point) -> Any:
    """A reading may be more general than the meaning, which is then one of its models."""
    name, arity = variable.term.data.rstrip("_"), len(variable.domains) + (variable.kind == "vector")
    if name in point.variables:
        return _listed(point.variables[name], 0) if variable.random and not arity else None
    if name in point.vectors:
        found: Any = _listed(point.vectors[name], 1) if arity == 1 else None
    elif name in point.matrices:
        rows = [_listed(row, 1) for row in point.matrices[name]]
        found = (lambda row: rows[int(row) - 1]) if arity == 2 else None
    elif name in point.numbers and variable.kind == "vector":  # bars within bars are read as a norm
        found = _listed((point.numbers[name], 0), 1)
    elif name in point.numbers:
        number = _exact(point.numbers[name])
        found = [number, lambda factor: number * factor, None][min(arity, 2)]
    else:
        found = {"a": _listed(point.a, 0), "f": meanings.f}.get(name) if arity == 1 else None
    return _at_each_outcome(found, len(variable.domains)) if variable.random and found is not None else found


def _at_each_outcome(value: Any, indices: int) -> Any:
    """The outcome comes after a variable's indices."""
    if indices:
        return lambda index: _at_each_outcome(value(index), indices - 1)
    return lambda outcome: value


def _compare(
    way: str,
    text: str,
    read: Callable[[str], Reading],
    expected: float,
    point: meanings.Point,
    findings: Findings,
) -> None:
    try:
        reading = read(text + " = 0")
        declarations, _, claim = reading.general
        if reading.conditions:
            findings.counts[f"{way}: read under a named condition"] += 1
            return
        if not isinstance(claim, Comparison):
            raise InputError("it was not read as an equation")
        error = Call(Name("abs"), (Binary("-", claim.operands[0], parse_formula(f"{Fraction(expected)}")),))
        close = Comparison((error, Number(f"{1e-7 * (1 + abs(expected)):.12f}")), ("<=",))
        statement = step_statement(declarations, (), close, standard_notions())
        names = {each.term.data for each in statement.variables if each.kind == "real"}
        if way == _IN_A_FILE and names - DECLARED.keys():
            raise InputError("a proof file declares every name")
    except InputError as refusal:
        findings.counts[f"{way}: refused"] += 1
        findings.notes.append(f"{way}: `{text}` is refused: {refusal}")
        return
    values: dict[Any, Any] = {
        AMBIENT_LAW: Law((fmpq(1), k) for k in range(meanings.OUTCOMES)),
        DIMENSION: fmpq(2),
    }
    for variable in statement.variables:
        values.setdefault(variable.term, _value_of(variable, point))
    if any(values[variable] is None for variable in statement.claim.free):
        answer = "unknown" if reading.doubts else "misread"
    else:
        answer = judge(statement.claim, Assignment(values, {OUTCOME: meanings.OUTCOMES}))
    if answer in ("false", "undefined", "misread"):
        findings.faults.append(
            f"{way}: `{text}` is read as `{printed(claim.operands[0])}`, which is not {expected}"
        )
    findings.counts[f"{way}: {'values compared' if answer in ('true', 'false') else 'not evaluated'}"] += 1


def run(seeds: range) -> Findings:
    findings = Findings()
    for seed in seeds:
        random = Random(seed)
        formula, point = meanings.random_formula(random, random.randint(1, 4)), meanings.random_point(random)
        try:
            expected = float(meanings.value(formula, point, {}))
        except (ArithmeticError, ValueError):
            continue
        text = latex.Speller(random).spell(formula).latex
        for way, read in WAYS.items():
            _compare(way, text, read, expected, point, findings)
        typed = plain.spell(formula, random)
        _compare(
            "plain", typed, lambda text: _with_declarations(parse_formula(text)), expected, point, findings
        )
    return findings


def batches(size: float, seed: int) -> Iterator[Batch]:
    seeds = range(seed * 10**6, seed * 10**6 + max(1, round(CASES * size)))
    for start in range(0, len(seeds), _BATCH):
        yield partial(run, seeds[start : start + _BATCH])
