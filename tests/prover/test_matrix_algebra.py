"""The algebra of matrices: its standard form, and the inequalities that need no hint."""

import pytest

from derive.checking.project.loading import standard_library
from derive.checking.steps.one_off import Step
from derive.kernel.meaning import total
from derive.kernel.statements import closure
from derive.prover.algebra.contraction import algebra_of
from derive.prover.statements import prove_statement, start
from derive.source import InputError

NAMES = [
    "m, d: 1..oo",
    "A, B, C: matrix(d, d)",
    "X: matrix(m, d)",
    "u, v: vector(d)",
    "Z: random vector(d)",
]


def statement(claim, given):
    return Step(claim, NAMES, given).read().statement()


@pytest.mark.parametrize(
    ("left", "right", "given", "is_same"),
    [
        ("trace(A*B*C)", "trace(C*A*B)", [], True),
        ("trace(A*B*C)", "trace(B*A*C)", [], False),
        ("trace(A*B*C)", "trace(B*A*C)", ["symmetric(A)", "symmetric(B)", "symmetric(C)"], True),
        ("dot(u, A*v)", "dot(transpose(A)*u, v)", [], True),
        ("dot(u, A*v)", "dot(A*u, v)", [], False),
        ("trace(A*outer(u, v))", "dot(v, A*u)", [], True),
        ("trace(identity(d)*identity(d))", "d", [], True),
        ("dot(X*u, X*v)", "dot(u, v)", ["transpose(X)*X = identity(d)"], True),
        ("dot(X*u, X*v)", "dot(u, v)", ["X*transpose(X) = identity(m)"], False),
        ("dot(u, inverse(A + B)*A*v)", "dot(u, v - inverse(A + B)*B*v)", ["det(A + B) != 0"], True),
        ("dot(u, inverse(A)*A*v)", "dot(u, v)", [], False),
        ("det(A*(B + C))", "det(A)*det(C + B)", [], True),
    ],
)
def test_terms_have_one_standard_form_just_if_they_are_equal(left, right, given, is_same):
    stated = statement(f"{left} = {right}", given)
    ctx = start(standard_library(), closure(stated)).assume(closure(stated).args[0])
    one, other = map(algebra_of(ctx).form, total(stated.claim).args)
    assert (one is other) == is_same


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("positive_definite(transpose(X)*X + c*identity(d))", ["c > 0"]),
        ("lambda_max(A) <= lambda_max(B)", ["symmetric(A)", "psd(B - A)"]),
        ("norm(A*u - A*v) <= operator_norm(A)*norm(u - v)", []),
        ("A*v = u", ["v = inverse(A)*u"]),
        ("E[norm(Z - E[Z])^2] = trace(Cov[Z])", []),
    ],
)
def test_a_routine_step_needs_no_hint(claim, given):
    assert prove_statement(statement(claim, given), standard_library(), assume_finite=True).theorem


def test_an_inverse_must_be_shown_to_exist():
    stated = statement("dot(u, inverse(A)*A*u) = dot(u, u)", [])
    attempt = prove_statement(stated, standard_library(), effort=0.05)
    assert attempt.theorem is None and "lib.det" in str(attempt.needs)


def test_a_mismatch_of_dimensions_names_both():
    with pytest.raises(InputError, match=r"matrix\(m, d\).*matrix\(d, d\)"):
        statement("A*X = A", [])


def test_an_equation_that_writes_a_mean_is_not_unfolded_for_ever():
    names = ["d: 1..oo", "u: vector(d)", "Y, Z: random vector(d)"]
    stated = Step("E[dot(Y, u)] = 1", names, ["Y = Z - E[Z]"]).read().statement()
    ctx = start(standard_library(), closure(stated)).assume(closure(stated).args[0])
    mean = total(stated.claim).args[0]
    assert algebra_of(ctx).standard(mean).conclusion.args[0] is mean
