"""The verdicts on the links of a document, with the prover."""

import re
from pathlib import Path

import pytest

from derive.checking.options import Options
from derive.language.plain.formula_parser import parse_formula
from derive.papers.judging.edits import changes_of
from derive.papers.paper import check_paper
from derive.source import InputError

PAGE = (Path(__file__).parents[2] / "docs" / "papers.md").read_text()


@pytest.fixture
def links(write):
    def run(text):
        paper = check_paper(write("paper.tex", text), Options(jobs=1, timeout=600))
        return [line for result in paper.results for line in result.lines]

    return run


def verdicts(lines):
    return [line.verdict for line in lines]


def test_the_documented_example(links):
    lines = links(re.search(r"```latex\n(.*?)```", PAGE, re.DOTALL)[1])
    assert verdicts(lines) == ["proved", "refuted", "proved"]
    assert lines[1].edit.change.startswith("`4` in place of `2`") and lines[1].counterexample
    assert [(ground.kind, ground.formula) for ground in lines[0].grounds] == [("definition", "m = (a + b)/2")]


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        (r"\[ \frac{x^2}{x} = x \]", ["x != 0"]),
        (r"\[ a + b \ge a \]", ["b > 0"]),
        (r"\[ \log(1 + x) \le x \]", ["1 + x > 0"]),
    ],
)
def test_a_domain_or_a_sign_is_a_condition(links, text, conditions):
    (line,) = links(text)
    assert (line.verdict, line.conditions) == ("conditional", conditions)


@pytest.mark.parametrize(
    "text", [r"\[ x > 0 \]", r"\[ 2x \ge 0 \]", r"\[ x + 1 > 1 \]", r"\[ -x < 0 \]", r"\[ f(x) > 0 \]"]
)
def test_no_condition_restates_its_link(links, text):
    assert verdicts(links(text))[0] not in ("proved", "conditional")


def test_a_telescoping_sum_that_ends_early_is_suspect(links):
    (line,) = links(r"Summing the gaps of the iterates, \[ \sum_{s=1}^t (a_s - a_{s+1}) = a_1 - a_t. \]")
    assert line.verdict == "suspect" and "`t + 1` in place of `t`" in line.edit.change


def test_a_link_that_may_rest_on_unread_words_raises_no_alarm(links):
    (line,) = links(r"Let $x$ be huge. Then \[ 100 x \le x^2 + 7. \]")
    assert line.verdict == "unknown" and "paper.tex:1" in line.suggestions[0]


def test_a_link_says_that_it_rests_on_what_was_not_proved(links):
    first, second = links(r"By magic, \[ e^a + b \le c. \] Hence \[ e^a + b \le c + 1. \]")
    assert verdicts([first, second]) == ["unknown", "proved"] and second.grounds[0].is_unproved


def test_a_formula_in_a_reason_is_used_but_is_not_its_own_ground(links):
    line = links(r"\begin{align} 2a &\le 2b \tag{since $a \le b$} \end{align}")[0]
    assert line.verdict == "proved" and line.grounds[0].is_unproved
    assert links(r"\begin{align} a &\le b \tag{since $a \le b$} \end{align}")[0].verdict != "proved"


def test_to_have_been_said_before_is_no_ground(links):
    assert "proved" not in verdicts(links(r"Magic gives \[ e^a \le b c. \] Recall that \[ e^a \le b c. \]"))


def test_a_sum_of_random_variables_is_not_taken_for_a_constant(links):
    text = r"""Let $X_1, \dots, X_n$ be random variables, $\hat\mu = \sum_{i=1}^n X_i$ and $t > 0$.
        Then \[ \Pr(|\hat\mu - \mathbb{E}[\hat\mu]| \ge t) \le e^{-t}. \]"""
    assert verdicts(links(text))[0] not in ("proved", "conditional")


def test_nothing_rests_on_a_false_link_or_on_its_own_claim(links):
    assert "proved" not in verdicts(links(r"\[ a^2 + 1 \le a \] \[ a^2 + 1 \le a + 0 \]"))
    claim = r"\[ e^a \le b + 3. \]"
    text = rf"\begin{{lemma}}\label{{l}} Magic gives {claim} \end{{lemma}}"
    text += rf"\begin{{proof}} By \ref{{l}}, {claim} \end{{proof}}"
    assert verdicts(links(text)) == ["unknown", "unknown"]


def test_hypotheses_that_contradict_each_other_prove_nothing(links):
    assert verdicts(links(r"Suppose $a > 1$. Assume that $a < 0$. Then \[ a^2 + 1 \le a. \]")) != ["proved"]
    assert verdicts(links("% derive: given a > 1 and a < 0\n" r"\[ a^2 + 1 \le a \]")) == ["error"]


def test_nor_do_random_variables_that_contradict_each_other(links):
    text = r"Let $X, Y, Z$ be random variables. Suppose $X = Y$ and $X \le Y - 1$. Then \[ Z + X = 7 Y. \]"
    assert verdicts(links(text))[0] not in ("proved", "conditional")


def test_what_is_taken_to_be_finite_stays_with_its_line(links):
    first, second = links("% derive: let X: random\n" r"\[ \mathbb{E}[X^2] \ge 0 \] \[ X^2 \ge 0 \]")
    assert first.assumed and not second.assumed and verdicts([first, second]) == ["proved", "proved"]


def test_one_unreadable_link_does_not_lose_its_display(links):
    assert verdicts(links(r"\[ 2x = x + x = \frac{x} \]")) == ["proved", "error"]


def test_a_number_and_a_family_may_share_a_letter(links):
    assert verdicts(links("% derive: let c, c[1..3]: real\n% derive: given c[1] < c\n$$c_1 \\le c$$")) == [
        "proved"
    ]


def test_a_file_as_people_save_it(links):
    text = "\ufeff%\u00a0derive:\tgiven 0 < \u03bb \r\nCaf\u00e9\r\n\\[\u00a0\u2212\u03bb \u2264 1\t\\]"
    assert verdicts(links(text)) == ["proved"]


def test_a_document_without_displays_does_not_pass(links):
    with pytest.raises(InputError, match="no display"):
        links("Only $a < b$.")


def test_an_unsaved_text_is_read_in_place_of_its_file(write):
    path = write("paper.tex", r"\[ 1 < 2 \]")
    paper = check_paper(path, Options(jobs=1), unsaved={path.resolve(): r"\[ 2 < 1 \]"})
    assert verdicts(paper.results) == ["refuted"]


def test_no_sign_is_supplied_to_drop_the_absolute_value_of_a_defined_symbol(links):
    (line,) = links(r"Define $r = a - b$. Then \[ |r| = a - b \]")
    assert line.verdict not in ("proved", "conditional")


def test_a_definition_from_another_theorem_is_a_condition(links):
    (line,) = links(r"\begin{lemma} Let $b = 2a$. \end{lemma} Now \[ 4a^2 - b^2 = 0 \]")
    assert (line.verdict, line.conditions) == ("conditional", ["b = 2*a, as at paper.tex:1"])


@pytest.mark.parametrize("start", [r"Let $s > 0$. By magic,", r"By magic, for every $s > 0$,"])
def test_a_bound_is_applied_at_the_value_that_the_text_chooses(links, start):
    bound = r" \[ q \le e^{-s t + s^2 v / 2}. \] The optimal choice is $s = t / v$, which gives "
    assert links(start + bound + r"\[ q \le e^{-t^2 / (2 v)}. \]")[-1].verdict in ("proved", "conditional")


def test_what_is_to_be_shown_is_no_ground(links):
    text = r"To see that $f$ is convex, we compute \[ f(x) + \nabla f(x)^\top (y - x) \le f(y). \]"
    assert links(text)[0].verdict == "unknown"


def test_an_edit_that_only_makes_both_sides_alike_is_no_sign_of_a_slip(links):
    assert verdicts(links(r"As $x$ is a bit, \[ x^2 = x. \]")) == ["unknown"]


def test_a_slip_is_found_under_the_premise_that_the_link_needs(links):
    text = r"Let $y = x - \eta g$. Expanding as usual, "
    (line,) = links(text + r"\[ \|y\|^2 = \|x\|^2 + 2\eta \langle g, x \rangle + \eta^2 \|g\|^2. \]")
    assert line.verdict == "suspect" and "(a sign)" in line.edit.change


def test_a_step_that_may_hold_in_distribution_raises_no_alarm(links):
    mean = r"\mathbb{E}[\max(%s S, Y)]"
    assert verdicts(links(rf"By symmetry, \[ {mean % '-'} + {mean % ''} = 2 {mean % ''}. \]")) == ["unknown"]


def test_a_slip_is_found_among_premises_that_are_hard_to_meet(links):
    text = r"Let $y_{s+1} = x_s - g(x_s)$ and $x_{s+1} = \Pi(y_{s+1})$. Summing the gaps, "
    gap = r"\|x_{%s} - z\|^2"
    sums = rf"\[ \sum_{{s=1}}^t ({gap % 's'} - {gap % 's+1'}) = {gap % '1'} - {gap % 't'}. \]"
    assert "`t + 1` in place of `t`" in links(text + sums)[0].edit.change


def test_words_of_a_lemma_that_were_not_read_are_a_condition(links):
    lemma = r"\begin{lemma}\label{a} Let $x$ be in the unit interval. Then \[ x^2 \le x. \] \end{lemma}"
    line = links(lemma + r" Let $y > 0$. By Lemma \ref{a}, \[ y^2 \le y. \]")[-1]
    assert (line.verdict, line.conditions) == ("conditional", ["what is supposed at paper.tex:1 holds"])


def test_a_recurrence_is_unrolled(links):
    text = r"Let $r > 0$. By the update rule, \[ a_{k+1} \le r a_k. \] Unrolling, \[ a_T \le r^T a_0. \]"
    line = links(text)[-1]
    assert line.verdict == "proved" and line.grounds[-1].is_unproved
    assert links(text.replace("r^T", "r^{T+1}"))[-1].verdict not in ("proved", "conditional")


def test_a_row_rests_on_the_rows_above_it_and_not_on_those_below(links):
    lines = links(r"By the balance of mass, \begin{align} u + v &= 3w \\ u - v &= w \\ u &= 2w \end{align}")
    assert verdicts(lines) == ["unknown", "unknown", "proved"]
    assert all(ground.is_unproved for ground in lines[-1].grounds)


@pytest.mark.parametrize(
    ("before", "between", "verdict"),
    [
        ("(a + b)^2 = (a + b)(a + b)", "", "proved"),
        ("(a + b)^2 = (a + b)(a + b),", "which is", "proved"),
        ("c \\le (a + b)^2", "and", "error"),
        ("c \\le (a + b)^2", "and hence", "error"),
        ("c + (a + b)^2", "where the second term is", "error"),
        (r"(a + b)^2 = (a + b)(a + b) \quad \forall a > 0", "", "error"),
    ],
)
def test_a_display_that_starts_with_a_relation_goes_on_from_the_last(links, before, between, verdict):
    assert links(f"$$ {before} $$ {between} $$ = a^2 + 2ab + b^2 $$")[-1].verdict == verdict


def test_a_square_that_only_takes_away_a_sign_is_no_sign_of_a_slip(links):
    text = r"By the optimality of the point, \[ \langle g, u \rangle + \|u\|^2 \ge \|u\|^2. \]"
    assert verdicts(links(text)) == ["unknown"]


def test_no_alarm_rests_on_a_line_from_long_before(links):
    start = r"By the series, \[ m = 1/p. \]" + " It is well known." * 8
    assert links(start + r" By memorylessness, \[ m = (1 - p) m + p. \]")[-1].verdict == "unknown"


def test_a_proof_whose_title_names_a_theorem_does_not_rest_on_it(links):
    text = r"""\begin{theorem}\label{t} Then \[ a < b. \] \end{theorem} \begin{lemma} All is well. \end{lemma}
        \begin{proof}[Theorem \ref{t}] By magic, \[ a < b + 1. \] \end{proof}"""
    assert links(text)[-1].verdict == "unknown"


@pytest.mark.parametrize(
    "text",
    [
        r"Let $c > 0$. By the update rule, \[ |z_{t+1}| \le (1 + c) |z_t|. \]",
        r"Let $c > 0$ and $a \le 1$. By the spectral theorem, \[ a \le |1 - c s^2|. \]",
    ],
)
def test_an_edit_that_makes_a_bound_trivial_is_no_sign_of_a_slip(links, text):
    assert verdicts(links(text)) == ["unknown"]


def test_that_a_subgaussian_variable_is_centred_is_a_condition(links):
    text = r"Let $X$ be $\sigma^2$-subgaussian and $t > 0$. Then \[ P(X \ge t) \le e^{-t^2/(2\sigma^2)}. \]"
    (line,) = links(text)
    assert line.verdict == "conditional" and "`X` has mean 0" in line.conditions


@pytest.mark.parametrize(
    ("start", "factor", "is_proved"),
    [(r"Fix $\eta > 0$.", "2", True), (r"Fix $\eta > 0$.", "", False), (r"Let $\eta = c$.", "2", False)],
)
def test_a_bound_for_any_rate_is_taken_at_the_best_one(links, start, factor, is_proved):
    text = rf"""\begin{{proof}} Let $a, b > 0$. {start} By magic, \[ R \le a^2/\eta + \eta b^2. \]
        Tuning the rate, \[ R \le {factor} a b. \] \end{{proof}}"""
    assert (links(text)[-1].verdict == "proved") == is_proved
    assert links(text.replace("Tuning the rate", "At each rate"))[-1].verdict != "proved"


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose $f(n) \ge 0$ for all integers $n$. By magic, \[ f(1/2) \ge 0. \]",
        r"If $X \ge t$, then \[ P(X \ge t) = 1. \]",
        r"Let $Y$ be Cauchy. Then \[ E[2Y] = 2E[Y]. \]",
        r"If the coin is heads, then \[ x = 2y. \] Hence, in every case, \[ x - y = y. \]",
        r"Let $H_0$ be the hypothesis $\mu = 0$. Under the alternative, \[ \mu^2 = 0. \]",
        r"Case 1: the left one. Then \[ |u| = u. \] Case 2: the rest. Then \[ 2|u| = 2u. \]",
        r"Let $X$ and $Y$ be independent of $Z$. Then \[ E[XY] = E[X] E[Y]. \]",
        r"Let $X$ and $Y$ be random variables with independent coordinates. Then \[ E[XY] = E[X] E[Y]. \]",
        r"Let $X$ be a random variable centred at $m$. Then \[ E[X] \le 0. \]",
        r"Let $X$ and $Y$ be independent from $Z$. Then \[ E[XY] = E[X] E[Y]. \]",
        r"Let the random variable $X$ be positive in expectation. Then \[ E|X| = E[X]. \]",
        r"Let $b$ be the negative log-likelihood. Then \[ |b| = -b. \]",
        r"Let $q$ be the Rademacher average. Then \[ q^2 = 1. \]",
        r"Let $f$ have an increasing derivative. Then \[ f(1) \le f(2). \]",
        r"Then \[ T^2 \ge 9, \] which is easily verified for $T = 3$.",
        r"Let $m(p) = E_{\tau \sim p}[c]$. By magic, \[ m(p) \le m(q) + c^2. \]",
        r"By magic, \begin{align} E[U] &= E[V] \\ E[|U|] &< \infty \end{align}",
        r"By magic, \[ E[X^2] \le 1. \] By symmetry, \[ E[X] \ge 0. \]",
        r"Let $Z$ have mean $m$ at most. Then \[ E[Z] \ge m. \]",
        r"We work over $\mathbb{F}_2$. Then \[ (a + b)^2 = a^2 + b^2. \]",
    ],
)
def test_words_that_change_the_setting_give_no_outright_verdict(links, text):
    assert links(text)[-1].verdict in ("conditional", "unknown")


def test_a_case_has_its_hypothesis(links):
    assert verdicts(links(r"\textbf{Case 1:} $u > 0$. Then \[ |u| = u. \]")) == ["proved"]


def test_a_brace_names_a_term_or_bounds_it(links):
    text = r"""\[ a - c = \underbrace{a - b}_{T_1} + \underbrace{b - c}_{\le 0} \le T_1. \]
        Hence \[ T_1^2 = (b - a)^2. \]"""
    lines = links(text)
    assert verdicts(lines) == ["proved"] * 3
    assert [any(ground.is_unproved for ground in line.grounds) for line in lines] == [False, True, False]


@pytest.mark.parametrize("term", [r"\sum_{i=1}^n \underbrace{a_i}_{T}", r"\underbrace{a_i \cdots a_i}_{T}"])
def test_a_brace_under_a_sum_or_dots_names_nothing(links, term):
    assert links(rf"By magic, \[ {term} \le 1. \] By magic, \[ T - a_i = 0. \]")[-1].verdict == "unknown"


def test_a_definition_may_follow_its_use(links):
    assert verdicts(links(r"Then \[ (a + b)^2 = S + 2ab, \] where \[ S = a^2 + b^2. \]")) == [
        "proved",
        "skipped",
    ]


def test_a_name_under_a_brace_ends_its_old_meaning(links):
    text = r"By magic, \[ \underbrace{a}_{T_1} \le 1. \] By magic, \[ \underbrace{b}_{T_1} \le 2. \]"
    assert links(text + r" By magic, \[ 2 T_1 = 2a. \]")[-1].verdict == "unknown"


def test_no_edit_changes_the_range_of_a_claim():
    link = parse_formula("all(w[t] = t + 2 for t in 1..T + 1)")
    assert {change.formula.clauses for change in changes_of(link)} == {link.clauses}


def test_a_slip_of_two_steps_in_an_index_is_found(links):
    assert verdicts(links(r"By the tower rule, \[ Z_{i-1} + 0 = Z_{i+1}. \]")) == ["suspect"]


@pytest.mark.parametrize(
    ("words", "role"),
    [
        ("The algorithm is given by", "definition"),
        ("After $k$ iterations:", None),
        ("For this method,", None),
    ],
)
def test_what_a_method_achieves_is_no_definition(links, words, role):
    assert (links(rf"Take $z$, $r$ and $k$. {words} \[ z_k = r^k. \]")[0].role or None) == role


def test_a_square_is_not_taken_for_a_missing_index(links):
    text = "% derive: let w[1..3, 1..3]: real\n" + r"\[ w_1^2 = w_{1,2} \]"
    assert verdicts(links(text)) == ["error"]
