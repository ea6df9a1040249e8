"""What a comment declares overrules what the use of a letter suggests."""

import pytest

from derive.checking.options import Options
from derive.papers.paper import check_paper


@pytest.fixture
def verdicts(write):
    def run(comments, *displays):
        text = "".join(f"% derive: {comment}\n" for comment in comments)
        text += "".join(f"\\[ {display} \\]\n" for display in displays)
        paper = check_paper(write("paper.tex", text), Options(jobs=1, timeout=600))
        return [line.verdict for result in paper.results for line in result.lines]

    return run


def test_a_function_may_be_called_p_beside_the_probability(verdicts):
    comments = ["let P: real -> real", "let X: random", "given P(0) = 2 and P(X > 0) = 1/2"]
    assert verdicts(comments, r"P(0) \Pr(X > 0) \ge 1", r"P(1) \le 1") == ["proved", "refuted"]


def test_a_bold_variable_is_found_in_the_subscript_of_a_mean(verdicts):
    display = r"\mathbb{E}_{\mathbf{X}}[\mathbf{X}] \le 1"
    assert verdicts(["let Xbold: random", "given E[Xbold] = 0"], display) == ["proved"]


def test_a_declared_function_gives_its_argument_a_shape(verdicts):
    assert verdicts(["let f: vector -> real"], r"f(u)^2 \ge 0") == ["proved"]


def test_a_gradient_before_a_vector_is_an_inner_product(verdicts):
    comments = ["let f: vector -> real", "let x, y: vector"]
    assert verdicts(comments, r"\nabla f(x)(y - x) \le \langle y - x, \nabla f(x) \rangle") == ["proved"]


def test_the_argument_of_a_function_on_a_set_is_a_member(verdicts):
    comments = ["let S: finite set", "let q: S -> real", "given all(q(s) >= 1 for s in S)"]
    assert verdicts(comments, r"q(x) \ge 0") == ["proved"]


@pytest.mark.parametrize(
    ("mean", "verdict"),
    [
        (r"\mathbb{E}_{W | X}[X W \mid X]", "proved"),
        (r"\mathbb{E}_{W | Z}[X W \mid X]", "unknown"),
        (r"\mathbb{E}_{Z}[X W \mid X]", "unknown"),
    ],
)
def test_a_subscript_may_repeat_what_a_mean_is_conditioned_on(verdicts, mean, verdict):
    comments = ["let X, W, Z: random", "given E[X*W | X] <= 0"]
    assert verdicts(comments, mean + r" \le 1") == [verdict]


def test_a_declared_family_leaves_its_plain_letter_free(verdicts):
    comments = ["let x[1..oo]: vector, t: 1..oo"]
    displays = r"\|x - x_t\| \le \|x\| + \|x^t\|", r"\|x - x_t\| \le 0"
    assert verdicts(comments, *displays) == ["proved", "unknown"]


def test_the_second_index_of_a_declared_family_may_stand_in_brackets(verdicts):
    comments = ["let w[1..2, 1..2]: real; given w[1, 2] = 3 and w[2, 1] = 4"]
    assert verdicts(comments, r"w_1(2) = 3", r"w_2^{(1)} = 4") == ["proved", "proved"]
