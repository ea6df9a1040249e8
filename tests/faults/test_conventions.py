"""Where a convention of the language once differed from paper."""

import pytest

import derive

SQUARE = "A[1..2, 1..2]: random"
TRUE = [
    ("not defined(log(x))", ["x < 0"], []),
    ("defined(log(x)) implies x > 0", [], []),
    ("(if defined(1/x) then x/x else 1) = 1", [], []),
    ("not defined(a[n + 1])", [], ["n: nat", "a[1..n]: real"]),
    ("P(defined(log(X))) = P(X > 0)", [], ["X: random"]),
    ("exp(x) = 1 + integral(exp(t) for t in 0..x)", [], []),
    ("integral(t for t in 2..0) = -2", [], []),
    ("integral(exp(-t) for t in oo..0) = -1", [], []),
    ("integral(1/t for t in 1..x) = log(x)", ["x > 0"], []),
    ("integral(integral(x*y for x in 0..y) for y in 1..0) = -1/8", [], []),
    ("integral(1 for t in interval(0, x)) = 0", ["x < 0"], []),
    (
        "integral(f(t) for t in a..b) = -integral(f(t) for t in b..a)",
        ["has_integral(f(t) for t in a..b)"],
        ["f: real -> real"],
    ),
    ("E[A[1, 1]*A[1, 2]] = E[A[1, 1]]*E[A[1, 2]]", ["independent(A)"], [SQUARE]),
    ("independent(A[i] for i in 1..2)", ["independent(A)"], [SQUARE]),
    ("independent(A[i, j] for i in 1..2 for j in 1..2)", ["independent(A)"], [SQUARE]),
]
FALSE = [
    ("defined(log(x))", [], []),
    ("not defined(log(x))", [], []),
    ("defined(Var[X])", ["integrable(X)"], ["X: random"]),
    ("integral(1 for t in 0..x) = 0", ["x < 0"], []),
    ("integral(t^2 for t in 0..x) >= 0", [], []),
    ("integral(1/t for t in 1..x) = log(abs(x))", ["x < 0"], []),
    ("independent(A)", ["A[1, 1] = A[1, 2]", "rademacher(A[1, 1])"], ["A[1..1, 1..2]: random"]),
]


@pytest.mark.parametrize(("claim", "given", "let"), TRUE)
def test_what_is_true_on_paper_is_proved(claim, given, let):
    assert derive.step(claim, given, let).verdict == "proved"


@pytest.mark.parametrize(("claim", "given", "let"), FALSE)
def test_what_is_false_on_paper_is_refuted(claim, given, let):
    assert derive.step(claim, given, let).verdict == "refuted"


def test_the_coordinates_of_a_random_tuple_are_not_members_of_the_family():
    let = ["n: nat", "A[1..n]: random in real^2"]
    assert derive.step("independent(A)", "independent(A[i] for i in 1..n)", let).verdict == "proved"


@pytest.mark.parametrize("ends", ["0..x", "interval(0, x)", "x..oo", "0..1"])
def test_an_integral_is_shown_with_the_range_that_it_has(ends):
    claim = f"integral(exp(-t) for t in {ends}) = y"
    assert derive.step(claim, counterexamples=False, timeout=0.5).claim == claim


def test_the_word_dimension_is_any_number_unless_a_vector_has_it():
    assert derive.step("dimension >= 1").verdict == "refuted"
    assert derive.step("dimension >= 1", let="u: vector").verdict == "proved"
