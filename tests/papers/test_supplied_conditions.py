"""The conditions that are supplied for a link, before any is found to be idle."""

import pytest

from derive.checking.domains import domain_of, given
from derive.checking.steps.one_off import Step
from derive.language.reify import show
from derive.papers.judging.conditions import signs_of
from derive.papers.judging.satisfiable import Satisfiable

ON_A_SET = ["K: subset of vector", "f: vector -> real", "u: vector"]


def supplied(claim, declared=(), hypotheses=()):
    statement = Step(claim, declared, hypotheses).read().statement()
    domain = domain_of(statement)
    conditions = [*domain, *signs_of(given(statement, domain), (), Satisfiable())]
    assert Satisfiable()(given(statement, conditions))
    return [show(condition, statement.variables) for condition in conditions]


@pytest.mark.parametrize(
    ("claim", "declared", "condition"),
    [
        ("f(u) <= sup(f(w) for w in K)", ON_A_SET, "u in K"),
        ("f(u) >= min(f(w) for w in K)", ON_A_SET, "defined(min(f(s) for s in K))"),
        ("sum(a(k) for k in 0..oo) >= a(0)", ["a: real -> real"], "all(a(t) >= 0 for t in real)"),
        ("E[X*Y*Z] = E[X]*E[Y]*E[Z]", ["X, Y, Z: random"], "independent(X, Y, Z)"),
        ("P(abs(X - E[X]) >= 2*sqrt(Var[X])) <= 1/4", ["X: random"], "Var[X] > 0"),
    ],
)
def test_a_plain_condition_is_supplied(claim, declared, condition):
    assert condition in supplied(claim, declared)


def test_a_series_that_is_written_out_is_not_taken_to_converge():
    assert supplied("sum(1/k for k in 1..oo) >= 1") == []


def test_a_sign_that_the_text_rules_out_is_not_supplied():
    assert supplied("x*y <= 1", hypotheses=["x < 0"]) == ["y > 0"]


@pytest.mark.parametrize(
    ("claim", "signs"),
    [
        ("P(X = 0) <= c", ["c > 0"]),
        ("P(X + c > 0) >= 1/2", ["c > 0"]),
        ("P(abs(X - m) >= c) <= 1/2", ["c > 0"]),
        ("E[exp(X - E[X])] <= c", ["c > 0"]),
        ("P(X >= c) <= E[X]/c", ["c != 0", "c > 0", "X > 0"]),
    ],
)
def test_no_sign_decides_an_event_or_a_size(claim, signs):
    assert sorted(supplied(claim, ["X: random"])) == sorted(signs)


def test_a_model_serves_for_fewer_hypotheses_and_never_for_more():
    has_a_model = Satisfiable()
    answers = [
        has_a_model(Step("x = x", ["x: real"], hypotheses).read().statement(), steps)
        for hypotheses, steps in [
            (["x > 0", "x < 1"], 2000),
            (["x > 0"], 0),
            (["x > 0", "x < 1", "x > 2"], 2000),
        ]
    ]
    assert answers == [True, True, False]
