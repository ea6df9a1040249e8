"""Kinds of step that papers often take. A link gets few steps of the search, so each must need few."""

import pytest

from derive.checking.engines import prove_renamed
from derive.checking.project.loading import standard_library
from derive.checking.steps.one_off import Step

LINK_EFFORT = 0.04
ITERATES = ["T: 1..oo", "x: real -> vector", "u: vector"]
FAMILY = ["n: 1..oo", "X[1..n], Z: random", "a[1..n]: real"]
GRADIENTS = ["G, U: random vector", "Y: random"]


def is_proved(claim, declared, given):
    statement = Step(claim, declared, given).read().statement()
    return prove_renamed(statement, standard_library(), True, LINK_EFFORT).theorem is not None


@pytest.mark.parametrize(
    ("claim", "declared", "given"),
    [
        (
            "sum(t*(t - 1)*norm(x(t) - u)^2 - t*(t + 1)*norm(x(t + 1) - u)^2 for t in 1..T) <= 0",
            ITERATES,
            [],
        ),
        ("sum(1/(n - i + 3) for i in 1..n) = sum(1/i for i in 3..n + 2)", ["n: 1..oo"], []),
        ("E[Z] = sum(E[X[i]] for i in 1..n)", FAMILY, ["Z = sum(X[i] for i in 1..n)"]),
        (
            "P(Z - E[Z] >= t) <= exp(-t^2/(2*n))",
            FAMILY,
            [
                "Z = sum(X[i] for i in 1..n)",
                "independent(X)",
                "all(subgaussian(X[i], 1) for i in 1..n)",
                "t > 0",
            ],
        ),
        (
            "sum(exp(-a[i]) for i in 1..n) <= sum(1 - a[i] + a[i]^2 for i in 1..n)",
            FAMILY,
            ["all(a[i] > 0 for i in 1..n)"],
        ),
        ("E[norm(G + U, oo)] <= log(E[exp(r*norm(G + U, oo))])/r", GRADIENTS, ["r > 0"]),
        ("prod(q^a[i] for i in 1..n) = q^sum(a[i] for i in 1..n)", FAMILY, ["q > 0"]),
        ("E[norm(G + U)^2 | Y] = E[norm(G)^2 + 2*dot(G, U) + norm(U)^2 | Y]", GRADIENTS, []),
        (
            "E[dot(U, G) | U] = dot(U, E[G | U])",
            ["d: nat", "G, U: random vector(d)"],
            ["all(integrable(U[i]*G[i]) for i in 1..d)"],
        ),
        (
            "inverse(transpose(A)*A)*transpose(A)*A*u = u",
            ["A: matrix", "u: vector"],
            ["det(transpose(A)*A) != 0"],
        ),
        (
            "E[norm(G)^2] <= q*E[norm(U)^2] + c",
            GRADIENTS,
            ["E[norm(G)^2 | U] <= q*norm(U)^2 + c"],
        ),
        (
            "P(Z >= t) <= exp(-t^2/2)",
            FAMILY,
            ["t > 0", "all(P(Z >= t) <= exp(-s*t + s^2/2) for s in real if s > 0)"],
        ),
        (
            "norm(x(T) - u)^2 <= sum(norm(x(t) - u)^2 for t in 1..T)/T",
            ITERATES,
            ["all(norm(x(t + 1) - u)^2 <= norm(x(t) - u)^2 for t in 1..T)"],
        ),
        (
            "(1 - q)*norm(x(T) - u)^2 <= (1 - q)^T*norm(x(1) - u)^2",
            ITERATES,
            ["q < 1", "all(norm(x(t + 1) - u)^2 <= (1 - q)*norm(x(t) - u)^2 for t in 1..T)"],
        ),
        (
            "f(sum(2*t/(T*(T + 1))*x(t) for t in 1..T)) <= sum(2*t/(T*(T + 1))*f(x(t)) for t in 1..T)",
            [*ITERATES, "f: vector -> real"],
            ["convex(f)"],
        ),
        ("H(n) >= 1", [*FAMILY, "H: real -> real"], ["H(n) = sum(1/i for i in 1..n)"]),
    ],
)
def test_a_usual_step_is_proved_at_once(claim, declared, given):
    assert is_proved(claim, declared, given)


def test_a_mean_is_not_taken_of_a_bound_in_the_other_direction():
    assert not is_proved("E[norm(U)^2] <= E[norm(G)^2]", GRADIENTS, ["E[norm(G)^2 | U] <= norm(U)^2"])


def test_a_named_inner_product_is_given_no_sign():
    assert not is_proved("sum(dot(x(t), u) - dot(x(t + 1), u) for t in 1..T) <= dot(x(1), u)", ITERATES, [])


def test_the_outcome_of_a_random_coefficient_is_not_taken_for_a_number():
    declared = ["Y: random", "Q: law on real", "g, h: real -> real"]
    given = "surely(integrable(Y*g(w) for w ~ Q))"
    assert not is_proved("almost_surely(integrable(Y*h(w) for w ~ Q))", declared, [given])
