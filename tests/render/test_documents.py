"""What a document says."""

import html
import re

import made_up
import pytest

from derive.render.build import source
from derive.render.catalogue import Catalogue
from derive.render.compose import compose
from derive.render.markup import HTML
from derive.report import Counterexample


def words(made, solutions=True):
    """The text of the page as a reader sees it before opening anything, without its spaces."""
    catalogue = made_up.catalogue(made) if isinstance(made, str) else Catalogue(made, made_up.LIBRARY)
    page = source(compose(catalogue, solutions=solutions), HTML)
    page = re.sub(r'<head>.*</head>|<details class="uses">.*?</details>', "", page, flags=re.DOTALL)
    page = re.sub(r"<p><em>(Verdict|Method|Uses|Side conditions)\..*", "", page)
    return Words(re.sub(r"\s|<[^>]*>", "", page))


class Words(str):
    def __contains__(self, phrase):
        return re.sub(r"\s", "", phrase) in re.sub(r"\s", "", html.unescape(str(self)))


@pytest.fixture(scope="module")
def solutions():
    return words(made_up.showcase())


@pytest.fixture(scope="module")
def handout():
    return words(made_up.showcase(), solutions=False)


@pytest.mark.parametrize(
    "phrase",
    [
        "Statistical Learning 101",
        "Exercise 1 Bounded differences (6 points)",
        "Let Z be a space, n a natural number, and μ1,…,μn probability distributions on Z.",
        "Assume that n≥1, and that (H1)",
        "Explain in words why independence matters here.",
        "X≥0 almost surely",
        "Exercise 2 Symmetrization [tested, not proved]",
        "It does not follow that",
        "is taken to be measurable",
        "Prose is not checked",
    ],
)
def test_both_documents_say(phrase, solutions, handout):
    assert phrase in solutions and phrase in handout


@pytest.mark.parametrize(
    "phrase",
    [
        "We show that f(z) is sub-Gaussian",
        "Hoeffding's lemma, (H1)",
        "Exercise 1.1 (3)",
        "by the induction hypothesis",
        "The claim follows from (2) and (1).",
        "In (3), choose λ=",
        "the optimal choice",
        "Choose s∈ℱ such that",
        "Case B>0.",
        "Base case: k=0.",
        "The constant cannot be improved.",
        "Suppose that σ=0, with these outcomes.",
        "No counterexample among 200 points",
        "Results that the solutions quote",
        "taken as given: Resampling one coordinate; Monotonicity of expectation.",
    ],
)
def test_only_the_solutions_say(phrase, solutions, handout):
    assert phrase in solutions and phrase not in handout


def test_the_handout_asks_the_question_and_gives_the_hint(handout):
    assert "Find a variance proxy of f(z). Hint. Reveal the coordinates one at a time." in handout


def test_of_the_reasons_found_only_results_with_a_name_are_printed():
    made = made_up.sheet(theorem("let x: real", proof="  have x = x\n  have x < x + 1\n"))
    first, second, _ = made.reports[0].lines
    first.reasons = ["lib.resampling", "lib.monotone"]
    second.reasons = ["lib.resampling", "lib.markov", "lib.monotone"]
    assert "x=x algebra Moreover, x<x+1 Markov's inequality The claim" in words(made)


def test_a_restated_result_shows_its_setting_definitions_and_proof(solutions):
    assert "Exercise 3 Markov's inequality Let X be a random variable" in solutions
    assert "Solution. Recall the definition excess(X,t)=𝟏{X≥t}." in solutions


def theorem(setting, claim="0 = 0", proof=""):
    lines = "".join(f"  {line}\n" for line in setting.split("; "))
    return f"theorem it\n{lines}  claim {claim}\nproof\n{proof}qed\n"


def test_a_claim_shows_the_definitions_behind_it_unless_its_own_names_shadow_them():
    define = "define twice(X) = 2*excess(X, 1)\n"
    shown = words(define + theorem("let Y: random", "twice(Y) >= 0"), solutions=False)
    assert "Theorem 1 Recall the definitions excess(X,t)=𝟏{X≥t} and twice(X)=2" in shown
    assert "Recall" not in words(theorem("let excess: real", "excess = excess"))


def test_a_part_does_not_lose_a_definition_that_another_part_shadows():
    text = "exercise two\n  let X: random\n"
    text += "part a\n  let excess: real\n  claim excess = excess\nproof\nqed\n"
    text += "part b\n  claim excess(X, 1) >= 0\nproof\nqed\n"
    assert "1.2 Recall the definition excess(X,t)" in words(text)


@pytest.mark.parametrize(
    ("claim", "wording"),
    [
        ("X >= 0", "Then X≥0 almost surely."),
        ("E[X] >= P(X > 0)", "Then 𝔼[X]≥ℙ(X>0)."),
        ("E[X | X] = 0", "=0 almost surely."),
        ("D = 0", "Then D=0 almost surely."),
        ("E[X*w for w ~ signs] = 0", "=0 almost surely"),
        ("any(X <= c for c in real)", "there is c∈ℝ such that X≤c almost surely"),
        ("any(X <= c for c in nat)", "almost surely, ∃c∈ℕ:X≤c"),
        ("1 > 0 implies X > 0", "if 1>0, then X>0 almost surely"),
        ("X > 0 or X < 1", "almost surely, X>0 or X<1"),
        ("all(X >= 0 for X in nat)", "X≥0 for all X∈ℕ."),
    ],
)
def test_almost_surely_is_said_where_the_outcome_is_free(claim, wording):
    assert wording in words(theorem("let X: random; define D = X - 1", claim))


def test_a_reason_that_was_not_used_is_not_printed():
    made = made_up.sheet(theorem("let x: real", proof="  have x = x by markov\n"))
    made.reports[0].lines[0].reasons = ["lib.jensen"]
    assert "x=x Jensen's inequality" in words(made) and "Markov" not in words(made)


def test_a_hidden_step_is_shown_only_if_it_is_not_proved():
    assert "777" not in words(theorem("let x: real", proof="  hidden have x < x + 777\n"))
    assert "777 [tested, not proved]" in words(
        theorem("let x: real", proof="  hidden have x < x + 777 by numerics\n")
    )


def test_a_hidden_step_does_not_hide_a_name_that_the_proof_goes_on_to_use():
    proof = "  hidden obtain c: real with c > 777\n  have c > 0\n"
    assert "Choose c∈ℝ such that c>777" in words(theorem("let x: real", proof=proof))


def test_a_choice_is_called_optimal_only_if_that_was_proved():
    made = made_up.sheet(theorem("let t: real", proof="  have b for s: real: s = s\n  optimize b over s\n"))
    line = made.reports[0].lines[1]
    line.choice, line.choice_is_optimal, line.choice_is_limit = "oo", False, True
    assert "In (1), let s→∞" in words(made) and "optimal" not in words(made)


@pytest.mark.parametrize(
    ("value", "wording"),
    [
        ("~2.71828", "a≈2.71828"),
        ("(0, 1/2)", "a=(0,1/2)"),
        ("1 -> 0, 2 -> 5", "a maps 1↦0, 2↦5"),
        ("{1, 2}", "a={1,2}"),
        ("false", "a is false"),
        ("z1 with probability 1", "a is z1 with probability 1"),
    ],
)
def test_the_values_of_a_counterexample(value, wording):
    made = made_up.sheet("false it\n  let a: real\n  claim a = 0\n")
    made.reports[0].counterexample = Counterexample({"a": value}, [{"probability": "1", "X": "3"}])
    assert f"Suppose that {wording} and that with probability 1, X=3." in words(made)


def test_a_result_without_a_report_is_marked():
    made = made_up.sheet(theorem("let x: real", proof="  have x = x\n"))
    made.reports.clear()
    assert "Theorem 1 [not checked]" in words(made) and "x=x [not checked]" in words(made)


def test_a_name_keeps_one_look_in_all_the_parts_of_an_exercise():
    text = (
        "exercise two\n  let Rh: real\n  notation Rh = R\npart a\n  let R: real\n  claim R = Rh\nproof\nqed\n"
    )
    assert "Let Rh be a real number" in words(text)
