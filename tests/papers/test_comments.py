"""One comment may say several things, in formulas and in words, and may confirm a condition."""

from pathlib import Path

import pytest

from derive.checking.options import Options
from derive.papers.paper import check_paper


@pytest.fixture
def checked(write):
    def run(comment, *displays):
        text = f"% derive: {comment}\n" + "".join(f"\\[ {display} \\]\n" for display in displays)
        return check_paper(write("paper.tex", text), Options(jobs=1, timeout=600)).results

    return run


def verdicts(results):
    return [result.verdict for result in results]


def test_one_comment_holds_several_commands(checked):
    results = checked(r"let a, b: real; given a > 0; $b > a$", "b^2 > a^2", "b > 2a")
    assert verdicts(results) == ["proved", "refuted"]


def test_an_error_in_a_later_command_has_its_own_place(checked):
    fault = checked("given 1 > 0; 2 > ?", "1 = 1")[0].diagnostics[0]
    assert fault.span.column == len("% derive: given 1 > 0; 2 > ?")


def test_words_give_properties_and_sorts(checked):
    comment = r"given $f$ is convex; $n$ is a positive integer"
    displays = r"f(y) \ge f(x) + \nabla f(x)^\top (y - x)", r"n^2 \ge n"
    assert verdicts(checked(comment, *displays)) == ["proved", "proved"]


@pytest.mark.parametrize(
    "words", ["$f$ is convex near $0$", "$f$ is convex or concave", "$f$ is convex unless $c > 0$"]
)
def test_no_word_of_a_comment_is_passed_over(checked, words):
    results = checked(f"given {words}", r"f(y) \ge f(x) + \nabla f(x)^\top (y - x)")
    assert set(verdicts(results)) == {"error"}


def test_a_comment_holds_at_each_index_that_the_link_sums_over(checked):
    assert verdicts(checked(r"given $a_i \le b_i^2$", r"\sum_{i=1}^3 a_i \le \sum_{i=1}^3 b_i^2")) == [
        "proved"
    ]


@pytest.mark.parametrize(
    ("ending", "verdict"), [("", "conditional"), (" for all $t$; $t$ is an integer", "proved")]
)
def test_a_comment_on_the_links_own_index_may_be_that_of_an_induction(checked, ending, verdict):
    (result,) = checked(r"given $a_t \le b_t^2$" + ending, r"a_t + a_{t+1} \le b_t^2 + b_{t+1}^2")
    assert result.verdict == verdict


def test_an_index_that_nothing_runs_over_may_name_one_member(checked):
    (result,) = checked(r"given $a_j = 0$", r"\sum_{i=1}^3 a_i^2 = 0")
    assert result.verdict != "proved"


def test_a_confirmed_condition_becomes_a_ground(checked):
    first, second = checked("confirm a != 0", r"a \cdot \frac{1}{a} = 1", r"b \cdot \frac{1}{b} = 1")
    assert verdicts([first, second]) == ["proved", "conditional"]
    assert [(ground.kind, ground.formula) for ground in first.lines[0].grounds] == [("comment", "a != 0")]


def test_the_documented_comments_prove_their_links(write):
    page = (Path(__file__).parents[2] / "docs" / "papers.md").read_text()
    example = page.split("## Comments")[1].split("```latex\n")[1].split("```")[0]
    (result,) = check_paper(write("paper.tex", example), Options(jobs=1, timeout=600)).results
    assert [line.verdict for line in result.lines] == ["proved"] * 3
