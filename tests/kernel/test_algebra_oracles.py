"""The normal form and Z3, also on the inputs where the libraries alone would go wrong."""

import random
from fractions import Fraction
from math import prod

import pytest

from derive.kernel.algebra import entail, normal_form
from derive.kernel.meaning import defined, total
from derive.kernel.oracles.polynomials import TooLarge, normalize
from derive.kernel.theorem import assume
from derive.language.elaboration.elaborate import step_statement
from derive.language.plain.formula_parser import parse_declarations, parse_formula
from derive.language.reify import show
from derive.terms.build import TRUE, add, conjuncts, div, le, mul, power, sub
from derive.terms.term import num, var

MODES = ("linear", "mixed", "polynomial")
NAMES = parse_declarations("f: real -> real") + parse_declarations("X: random")


def term(text):
    return step_statement(NAMES, [], parse_formula(text)).claim


def follows(goal, *premises):
    theorems = [assume(total(term(premise))) for premise in premises]
    return [mode for mode in MODES if entail(total(term(goal)), theorems, mode, 5)]


@pytest.mark.parametrize(
    "equation",
    [
        "(x + y)^2 = x^2 + 2*x*y + y^2",
        "1/(x^2 - y^2) = 1/(x - y)/(x + y)",
        "exp(x)/exp(x + y) = exp(-y)",
        "E[exp(t*X)*exp(s*X)] = E[exp((s + t)*X)]",
        "0.1*x + 0.2*x = 0.3*x",
    ],
)
def test_equal_terms_have_one_normal_form(equation):
    assert normal_form(total(term(equation))).conclusion.args[1] is TRUE


@pytest.mark.parametrize(
    "equation",
    [
        "x/x = 1",
        "(x^2 - 1)/(x - 1) = x + 1",
        "sqrt(x)^2 = x",
        "exp(log(x)) = x",
        "(x^(1/3))^3 = x",
        "(x^2)^(1/2) = x",
        "sum(k*j for k in 1..3) = sum(k*k for k in 1..3)",
    ],
)
def test_the_normal_form_needs_no_side_condition(equation):
    assert normalize(total(term(equation))) is not TRUE


def test_the_normal_form_keeps_the_value_even_at_poles():
    chance, names = random.Random(0), [var("x"), var("y")]

    def made(depth):
        if depth == 0:
            return chance.choice([*names, num(chance.randint(-2, 2))])
        if chance.random() < 0.2:
            return power(made(depth - 1), chance.randint(-2, 2))
        return chance.choice([add, sub, mul, div])(made(depth - 1), made(depth - 1))

    def value(node, point):
        parts = [value(arg, point) for arg in node.args]
        if node.op in ("inv", "pow"):
            exponent = parts[1] if node.op == "pow" else -1
            return parts[0] ** exponent if parts[0] or exponent >= 0 else Fraction(0)
        return {"add": sum, "mul": prod}[node.op](parts) if parts else point.get(node, node.data)

    for _ in range(300):
        expression, point = made(3), {name: Fraction(chance.randint(-2, 2)) for name in names}
        assert value(normalize(expression), point) == value(expression, point)


def test_a_huge_expansion_is_refused():
    with pytest.raises(TooLarge):
        normalize(total(term("(a + b + c + d + x + y)^60 >= 0")))


def test_what_each_mode_of_z3_sees():
    assert follows("i + k + 1 <= n", "integer(i) and integer(k) and integer(n)", "i + k < n") == list(MODES)
    assert follows("x/c <= y/c", "x <= y", "c > 0") == ["mixed", "polynomial"]
    assert follows("E[f(x)*X] = E[f(y)*X]", "x = y") == ["linear", "mixed"]


@pytest.mark.parametrize(
    ("goal", "premises"),
    [
        ("x/x = 1", ()),
        ("sqrt(-1) >= 0", ()),
        ("(-8)^(1/3) = -2", ()),
        ("x = 2*y", ("x/y = 0",)),
        ("1/2 = 0", ()),
        ("i + 1 <= n", ("integer(i)", "i < n")),
        ("integer(n/2)", ("integer(n)",)),
        ("integer(n^(-1))", ("integer(n)",)),
        ("sum(x*k for k in 1..n) = sum(k*k for k in 1..n)", ("x = k",)),
    ],
)
def test_z3_refuses(goal, premises):
    assert follows(goal, *premises) == []


def test_z3_takes_a_number_of_thousands_of_digits():
    x = var("x")
    assert entail(le(x, num(10**5000)), [assume(le(x, num(1)))], "linear")
    assert not entail(le(x, num(1)), [assume(le(x, num(10**5000)))], "linear")


def test_only_the_needed_premises_are_kept():
    premises = [assume(term(text)) for text in ("x <= y", "c > 0", "y <= z")]
    assert entail(term("x <= z"), premises).hypotheses == {term("x <= y"), term("y <= z")}


@pytest.mark.parametrize(
    ("formula", "conditions"),
    [
        ("0*log(x) = x/x", ["x > 0", "x != 0"]),
        ("x > 0 and log(x) < 1", []),
        ("log(x) < 1 and x > 0", ["x > 0"]),
        ("x^(1/3) = x^(-1/3)", ["x >= 0", "x > 0"]),
        ("E[X/t] = 0", ["t != 0", "integrable(X/t)"]),
        ("sum(1/i for i in 1..n) > 0", ["all(i != 0 for i in 1..n)"]),
        ("factorial(n) > 0", ["integer(n)", "n >= 0"]),
    ],
)
def test_where_a_formula_is_defined(formula, conditions):
    assert [show(part) for part in conjuncts(defined(term(formula)))] == conditions


@pytest.mark.parametrize(
    "formula",
    [
        "x > 0 or log(x) < 1",
        "(x > 0 implies y > 0) and log(x) < 1",
        "(if x > 0 then 0 else log(x)) = 0",
        "x > 0 and all(log(x) < 1 for x in real)",
        "P(log(X) > 0) >= 0",
    ],
)
def test_a_guard_excuses_only_what_it_guards(formula):
    assert normalize(defined(term(formula))) is not TRUE


def test_a_quantifier_folds_only_where_an_empty_range_agrees():
    assert normalize(total(term("all(true for i in 1..n)"))) is TRUE
    for formula in ("any(true for i in 1..n)", "all(false for i in 1..n)", "any(i in 1..n for i in 1..n)"):
        assert normalize(total(term(formula))).op in ("any", "all")
