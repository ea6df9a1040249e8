import doctest
from pathlib import Path

import pytest
import sympy
from sympy import Eq, Ge, Rational, Symbol

import derive
from derive.api.sympy_in import SympyReader

x, y = sympy.symbols("x y", real=True)
p = Symbol("p", positive=True)
n, k = Symbol("n", integer=True, nonnegative=True), Symbol("k", integer=True)


def unevaluated(relation, left, right):
    return relation(left, right, evaluate=False)


def test_the_documented_examples(write):
    page = Path(__file__).parents[2] / "docs/python.md"
    text = page.read_text(encoding="utf-8").replace("```", "")
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0))
    assert outcome.attempted and not outcome.failed


def test_only_what_is_proved_is_true():
    results = [
        derive.step(claim, counterexamples=claim != "x > 1") for claim in ("1 = 1", "x > 0", "x > 1", "(")
    ]
    assert [(result.verdict, bool(result)) for result in results] == [
        ("proved", True),
        ("refuted", False),
        ("unknown", False),
        ("error", False),
    ]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (p + 1 / p >= 2, "proved"),
        (x + 1 / x >= 2, "refuted"),
        (unevaluated(Ge, k**2, k), "proved"),
        (x**2 >= x, "refuted"),
        (unevaluated(Ge, Symbol("m", odd=True) ** 2, 1), "proved"),
        (unevaluated(Ge, Symbol("e", real=True), 2), "refuted"),
        (unevaluated(Eq, sympy.Float(0.1) * x, x / 10), "proved"),
        (unevaluated(Ge, sympy.Max(x, y, 1), sympy.Piecewise((x, x > y), (y, True))), "proved"),
        (sympy.Implies(x > 1, sympy.And(x > 0, sympy.Ne(x, -1))), "proved"),
        (unevaluated(Eq, sympy.Sum(k, (k, 1, 3)), 6), "proved"),
        (unevaluated(Ge, sympy.Function("f")(x), 0), "refuted"),
        (Symbol(r"\lambda", positive=True) + p > p / 2 - x**2 + y - y**2 - Rational(1, 4), "proved"),
    ],
    ids=str,
)
def test_sympy_expressions_bring_their_assumptions(claim, verdict):
    assert derive.step(claim).verdict == verdict


@pytest.mark.parametrize(
    "claim",
    [
        sympy.log(1 + Rational(1, 10**12)) <= 0,
        x == x,
        Symbol("x", positive=True) >= x,
        Symbol("q", prime=True) >= 3,
        Symbol("1 or x") >= 0,
        Symbol("pi") >= 3,
        sympy.tan(x) >= x,
        sympy.Integral(x, x) >= 0,
        None,
    ],
    ids=str,
)
def test_what_would_be_misread_is_an_error(claim):
    assert derive.step(claim).verdict == "error"


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        (sympy.exp(-x) <= 1 - x / 2, "exp(-x) <= 1 - x/2"),
        (x * (1 + y) / (3 * y**2) <= -(x**2), "x*(1 + y)/(3*y^2) <= -x^2"),
        (sympy.Mul(x, 1 / x, evaluate=False) >= y - Rational(2, 3), "x/x >= y - 2/3"),
        (sympy.Pow(-2, x) <= (x - y) ** (-x), "(-2)^x <= (x - y)^(-x)"),
    ],
)
def test_sympy_expressions_are_shown_as_one_would_type_them(claim, text):
    assert SympyReader().text(claim) == text


def test_the_step_comes_back_as_sympy_with_the_callers_symbols():
    claim = derive.step(p + 1 / p >= 2).sympy
    assert claim.rel_op == ">=" and sympy.simplify(claim.lhs - p - 1 / p) == 0
    assert derive.step("x/x = 1").sympy.lhs.has(x)
    assert derive.step("sum(k for k in 1..n) < 0", let="n: nat").sympy.lhs == sympy.Sum(k, (k, 1, n))
    assert str(derive.step("E[X] < 0 and convex(f)", let=["X: random", "f: real -> real"]).sympy).count(
        "E(X)"
    )


def test_a_notebook_shows_mathematics():
    result = derive.step("x/2 < 1")
    assert r"\frac{x}{2}" in result._repr_latex_() and "<mfrac>" in result._repr_html_()
    assert "<script>" not in derive.step("x <script>")._repr_html_()


def test_files_with_no_result_are_not_true(write):
    assert not derive.check(write("empty.proof", "title Nothing"))
