from model_steps import step

from derive.models.numerics import curves, sample
from derive.report import Counterexample


def test_sampling_includes_the_edge_where_the_margin_is_smallest():
    found = sample(step("exp(x) + 1 >= x + 1/2", "0 <= x <= 1"))
    assert found.points > 50
    assert (found.digits, found.smallest_margin) == (50, "1.5")


def test_an_identity_is_sampled_with_margin_zero():
    assert sample(step("sin(x)^2 + cos(x)^2 = 1")).smallest_margin == "0"


def test_an_integral_is_sampled_to_fewer_digits():
    found = sample(step("integral(exp(-x^2/2) for x in -oo..oo) = sqrt(2*pi)"))
    assert (found.points, found.digits) == (1, 9)


def test_structured_steps_are_sampled_on_finite_models():
    assert sample(step("E[X]^2 <= E[X^2]", let="X: random")).points > 50


def test_a_failing_sample_is_confirmed_and_shown():
    assert isinstance(sample(step("exp(x) <= 1 + x + x^2")), Counterexample)


def test_a_failure_that_cannot_be_confirmed_is_not_called_tested():
    assert sample(step("x > 1", "all(sin(t)^2 + cos(t)^2 <= x for t in real)", "x >= 1")) is None


def test_nothing_is_sampled_under_contradictory_hypotheses():
    assert sample(step("x = 7", "x > 1", "x < 0")) is None


def test_curves_follow_the_hypotheses_and_leave_gaps():
    found = curves(step("log(x) <= x", "0 <= x <= 2"))
    assert (found.variable, found.points[0], found.points[-1]) == ("x", 0, 2)
    (_, logarithm), (_, line) = found.sides
    assert (logarithm[0], logarithm[100], line[100]) == (None, 0, 1)


def test_curves_need_exactly_one_variable():
    assert curves(step("x <= y")) is None
