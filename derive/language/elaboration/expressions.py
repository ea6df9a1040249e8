"""The meaning of each node of a formula."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from derive.language import formulas as syntax
from derive.language.elaboration import arithmetic, arrays, binders, calculus, probability
from derive.language.elaboration.builtins import BUILTINS, CURVES, SHADOWABLE, choose, curve
from derive.language.elaboration.faults import UnknownName
from derive.language.elaboration.notions import bare_notion, call_notion, notions_for, stands_alone
from derive.language.elaboration.scope import CONSTANTS, Declared, Macro, Notions, Scope, nearest
from derive.language.elaboration.values import (
    NUMBER,
    TRUTH,
    VECTOR,
    Closure,
    FunctionOn,
    Meaning,
    Scalar,
    SetOf,
    Value,
    bound_variable,
    call,
    contains,
    equal,
    fit,
    mentions,
    mismatch,
    pointwise,
    within,
)
from derive.language.formulas import Formula
from derive.source import InputError, Span
from derive.terms.build import FALSE, TRUE, ZERO, eq, everything, le, lt, neg, negate
from derive.terms.sorts import REAL
from derive.terms.statement import DIMENSION
from derive.terms.term import Term, apply, lam, num, op, substitute, var

_CONSTANTS = {
    "pi": Value(op("pi"), NUMBER),
    "true": Value(TRUE, TRUTH),
    "false": Value(FALSE, TRUTH),
    "real": Value(everything(REAL), binders.NUMBERS),
    "int": Value(binders.INTEGERS, binders.NUMBERS),
    "nat": Value(op("from", ZERO), binders.NUMBERS),
    "vector": Value(everything(VECTOR.sort), SetOf(VECTOR)),
}


def interpret(formula: Formula, scope: Scope) -> Meaning:
    match formula:
        case syntax.Name():
            return _name(formula, scope)
        case syntax.Number(text):
            return Value(num(Fraction(text)), NUMBER)
        case syntax.Binary():
            return _binary(formula, scope)
        case syntax.Call():
            return _call(formula, scope)
        case syntax.Group(inner):
            return scope.meaning(inner)
        case syntax.Comparison(operands, relations):
            return Value(_conjunction(comparisons(operands, relations, scope)), TRUTH)
        case syntax.Index():
            return _index(formula, scope)
        case syntax.Moment():
            return probability.moment(formula, scope)
        case syntax.Unary("not", operand):
            return Value(negate(scope.truth(operand)), TRUTH)
        case syntax.Unary("-", operand):
            return arrays.linear(scope.meaning(operand), neg, operand.span)
        case syntax.Range():
            return binders.integer_range(formula, scope)
        case syntax.Update():
            return _update(formula, scope)
        case syntax.Prime(function):
            return calculus.derivative(scope.meaning(function), function.span)
        case syntax.Function(parameters, body):
            return _abstraction(parameters, scope, lambda inner, _: inner.meaning(body), formula.span)
        case syntax.Conditional(condition, then, otherwise):
            return choose(
                scope.truth(condition), scope.meaning(then), scope.meaning(otherwise), otherwise.span
            )
        case syntax.Enumeration():
            return binders.enumeration(formula, scope)
        case syntax.Subset(clause):
            return binders.subset(clause, scope)
    raise InputError("this is not a formula", formula.span)


def unknown_name(name: syntax.Name, scope: Scope) -> InputError:
    advice = nearest(name.name, [*scope.names, *BUILTINS, *sorted(CONSTANTS)])
    return UnknownName(f"`{name.name}` is not declared here", name.span, advice or "declare it with `let`")


def _name(formula: syntax.Name, scope: Scope) -> Meaning:
    name = formula.name
    match entry := scope.names.get(name):
        case Declared(value):
            here = {scope.own_outcome: scope.outcome, **scope.varied}
            return Value(substitute(value.term, here), value.shape)
        case Macro():
            return _expand(entry, scope, formula.span)
        case Notions() if name not in CURVES and (stands_alone(entry) or scope.ledger.undeclared is None):
            return bare_notion(entry, formula, scope)
        case Value() | Closure():
            return entry
    if name in _CONSTANTS:
        return _CONSTANTS[name]
    if name == "oo":
        raise InputError("`oo` is not a number", formula.span, "it can end a range, or be where a limit goes")
    if name == "e":
        return Value(arithmetic.EULER, NUMBER)
    if name in CURVES:
        return curve(name)
    if name == "matrix":
        return arrays.all_of(arrays.SQUARE)
    if name == "dimension" and _has_unnamed_dimension(scope):
        return Value(DIMENSION, NUMBER)
    if scope.ledger.undeclared is None:
        raise unknown_name(formula, scope)
    return Value(scope.ledger.undeclared.setdefault(name, var(name)), NUMBER)


def _has_unnamed_dimension(scope: Scope) -> bool:
    """Whether a vector or a matrix is declared without a dimension. Otherwise the word is any name."""
    declared = (entry.value for entry in scope.names.values() if isinstance(entry, Declared))
    return any(mentions(value.shape, DIMENSION) for value in declared)


def _abstraction(
    parameters: Sequence[str], scope: Scope, body: Callable[[Scope, Span], Meaning], span: Span
) -> Meaning:
    if not parameters:
        return body(scope, span)
    return Closure(
        lambda argument, at: _abstraction(
            parameters[1:], scope.with_name(parameters[0], argument, span), body, at
        )
    )


def _expand(macro: Macro, scope: Scope, span: Span) -> Meaning:
    """The body is read at the outcome where the name is used. Arguments keep the outcome they came with."""
    definition = macro.definition

    def body(inner: Scope, _: Span) -> Meaning:
        try:
            return inner.meaning(definition.body)
        except InputError as error:
            cause = error.message.partition("`: ")[2] if error.message.startswith("in `") else error.message
            raise InputError(f"in `{definition.name}`: {cause}", span, error.advice) from None

    return _abstraction(
        definition.indices + definition.parameters, replace(scope, names=macro.names), body, span
    )


def _conjunction(parts: Sequence[Term]) -> Term:
    return parts[0] if len(parts) == 1 else op("and", *parts)


def _binary(formula: syntax.Binary, scope: Scope) -> Value:
    operator = formula.operator
    if operator in ("+", "-"):
        return arithmetic.addition(formula, scope)
    if operator in ("*", "/"):
        return arithmetic.multiplication(formula, scope)
    if operator == "^":
        return arithmetic.exponentiation(formula, scope)
    if operator == "~":
        return call_notion(
            notions_for("~", scope, formula.span), (formula.left, formula.right), (), formula.span, scope
        )
    if operator == "in":
        members, member = scope.set(formula.right)
        left = arrays.zero_like(scope.meaning(formula.left), member)
        return Value(contains(members, member, left, formula.left.span), TRUTH)
    sides = [scope.truth(formula.left), scope.truth(formula.right)]
    if operator in ("and", "or"):
        sides = [part for side in sides for part in (side.args if side.op == operator else (side,))]
    return Value(op("eq" if operator == "iff" else operator, *sides), TRUTH)


def _zero_like(meaning: Meaning, other: Meaning) -> Meaning:
    return arrays.zero_like(meaning, other.shape) if isinstance(other, Value) else meaning


def relate(left: Meaning, relation: str, right: Meaning, spans: tuple[Span, Span]) -> Term:
    if relation in ("=", ":=", "=:", "!="):  # LaTeX may define a symbol inside a larger formula
        same = equal(_zero_like(left, right), _zero_like(right, left), spans[1])
        return negate(same) if relation == "!=" else same
    one, other = fit(left, NUMBER, spans[0]), fit(right, NUMBER, spans[1])
    if relation.startswith(">"):
        one, other = other, one
    return le(one, other) if relation.endswith("=") else lt(one, other)


def comparisons(operands: Sequence[Formula], relations: Sequence[str], scope: Scope) -> list[Term]:
    sides = [scope.meaning(operand) for operand in operands]
    return [
        relate(sides[at], relation, sides[at + 1], (operands[at].span, operands[at + 1].span))
        for at, relation in enumerate(relations)
    ]


def _callee(formula: Formula, example: str, scope: Scope) -> Meaning:
    if isinstance(formula, syntax.Name) and formula.name not in scope.names:
        advice = nearest(formula.name, [*scope.names, *BUILTINS]) if len(formula.name) > 1 else ""
        advice = advice or f"declare it, as in `{formula.name}{example}`; a product needs `*`"
        raise UnknownName(f"`{formula.name}` is not a known function or family", formula.span, advice)
    callee = scope.meaning(formula)
    if isinstance(callee, Value) and not isinstance(callee.shape, FunctionOn | SetOf):
        advice = "a product needs `*`" if callee.shape == NUMBER else ""
        raise InputError(
            mismatch(callee, "a function or a family", formula.span).message, formula.span, advice
        )
    return callee


def _call(formula: syntax.Call, scope: Scope) -> Meaning:
    head = formula.function
    name = head.name if isinstance(head, syntax.Name) else ""
    entry = scope.names.get(name)
    notions = entry if isinstance(entry, Notions) and entry.signatures[0].parameters else None
    if name in BUILTINS and entry and not notions and name not in SHADOWABLE:
        raise InputError(f"`{name}` is built in, and also your own name", head.span, "rename yours")
    fault = None
    if name in BUILTINS and (notions or not entry):
        try:
            return BUILTINS[name](name, formula, scope)
        except InputError as error:
            counts = [len(each.parameters) for each in notions.signatures] if notions else []
            if len(formula.arguments) not in counts:
                raise
            fault = error if len(formula.arguments) in BUILTINS[name].counts else None
    if notions:
        try:
            return call_notion(notions, formula.arguments, formula.clauses, formula.span, scope)
        except InputError as error:
            raise fault or error from None
    callee = _callee(head, ": real -> real", scope)
    if formula.clauses:
        raise InputError(
            "only a built-in binder, such as `sum` or `all`, takes `for`", formula.clauses[0].span
        )
    for argument in formula.arguments:
        meaning = scope.meaning(argument)
        if isinstance(callee, Value) and isinstance(callee.shape, FunctionOn):
            meaning = arrays.zero_like(meaning, callee.shape.argument)
        callee = call(callee, meaning, argument.span)
    return callee


def _index(formula: syntax.Index, scope: Scope) -> Meaning:
    entry = scope.names.get(formula.base.name) if isinstance(formula.base, syntax.Name) else None
    if isinstance(entry, Notions) and entry.signatures[0].parameters:  # as in Cov[X, Y]
        return call_notion(entry, formula.indices, (), formula.span, scope)
    family = _callee(formula.base, "[1..n]: real", scope)
    for index in formula.indices:
        if isinstance(index, syntax.Range):
            if len(formula.indices) > 1:
                raise InputError("a range of indices must stand alone in its brackets", index.span)
            return _slice(family, scope.set(index)[0], index.span)
        if isinstance(family, Value) and isinstance(family.shape, FunctionOn) and family.shape.is_filtration:
            family = _history(family, family.shape, scope.number(index), index.span)
        else:
            family = call(family, scope.meaning(index), index.span)
    return family


def _history(filtration: Value, shape: FunctionOn, time: Term, span: Span) -> Value:
    """A filtration is a family of observations, and `F[k]` is all of them up to k."""
    so_far = Value(filtration.term, FunctionOn(op("range", shape.domain.args[0], time), NUMBER, NUMBER))
    term = probability.observed(so_far, span)
    return Value(within(apply(shape.domain, time), term), Scalar(term.sort))


def _slice(family: Meaning, indices: Term, span: Span) -> Value:
    """`Z[1..i]`."""
    if isinstance(family, Closure):
        index = bound_variable("j", NUMBER)
        member = call(family, index, span)
        if isinstance(member, Closure):
            raise mismatch(member, "a family of values", span)
        return Value(lam(index.term, member.term), FunctionOn(indices, NUMBER, member.shape))
    whole = family.shape
    if not isinstance(whole, FunctionOn) or whole.argument != NUMBER:
        raise mismatch(family, "a family", span)
    part = replace(whole, domain=indices, is_dimension=False)
    return Value(within(pointwise(part, lambda index: apply(whole.domain, index.term)), family.term), part)


def _update(formula: syntax.Update, scope: Scope) -> Meaning:
    family, span = _callee(formula.base, "[1..n]: real", scope), formula.span
    place, new = scope.number(formula.index), scope.meaning(formula.value)
    if isinstance(family, Closure):
        return Closure(
            lambda at, where: choose(eq(fit(at, NUMBER, where), place), new, family.call(at, where), span)
        )
    if not isinstance(family.shape, FunctionOn) or family.shape.argument != NUMBER:
        raise mismatch(family, "a tuple", formula.base.span)
    index = bound_variable("j", NUMBER).term
    member = fit(new, family.shape.result, formula.value.span)
    return Value(lam(index, op("ite", eq(index, place), member, apply(family.term, index))), family.shape)
