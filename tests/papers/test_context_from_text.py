"""What each link of a document is offered, and which links claim something. No prover runs."""

import pytest

from derive.language.printing import plain
from derive.papers.judging.batches import Display
from derive.papers.judging.displays import Displays
from derive.papers.tex.document import expand_document
from derive.papers.text.structure import structure_of


@pytest.fixture
def read(tmp_path):
    def run(text):
        (tmp_path / "paper.tex").write_text(text)
        return list(Displays(structure_of(expand_document(tmp_path / "paper.tex").items), is_a_chapter=False))

    return run


def offered(display):
    claim = next(iter(display.claims.values()))
    return sorted(plain(premise.formula) for premise in claim.levels()[-1])


@pytest.mark.parametrize(
    ("text", "premises"),
    [
        (r"Let $a > 0$. Then", ["a > 0"]),
        (r"Suppose that $a > 0$ and $b > 1$, and fix $c > 2$. We get", ["a > 0", "b > 1"]),
        (r"If $a > 0$, then", ["a > 0"]),
        (r"Since $a < 1$,", ["a < 1"]),
        (r"Let $a$ be a positive number. Then", ["a > 0"]),
        (r"For any non-negative $a$,", ["a >= 0"]),
        (r"Assume that \[ a < 1. \] Then", ["a < 1"]),
        (r"Define $b = 2c$, where $c > 0$. Then", ["b = 2*c", "c > 0"]),
        (r"\begin{lemma} If $a > 0$, then \[ a < 7. \] \end{lemma} \begin{proof}", ["a > 0"]),
        (
            r"\begin{lemma}\label{x} Let $a > 0$. \end{lemma} \begin{lemma} Let $a < 0$. \end{lemma}"
            r"\begin{proof}[Proof of Lemma \ref{x}]",
            ["a > 0"],
        ),
        (r"\begin{assumption}\label{x} Let $a > 0$. \end{assumption} By \ref{x},", ["a > 0"]),
        (r"Let $a > 0$. That is all. Now let $a < 0$. Then", ["a < 0"]),
        (r"The least value is at $a = 0$. Taking $b = 1$, we are done. Now", []),
        (r"If (1) holds for all $a < 1$, then it holds for $a = b$. \begin{proof}", []),
        (r"Suppose that for all $c$, $a \le 1$. Then", ["a <= 1"]),
        (r"We have $a < 1$ and $b < 2$. Hence", ["a < 1", "b < 2"]),
        (r"The best choice is $a = 2c$, which gives", ["a = 2*c"]),
        (r"In our experiments we set $a = 0.9$. In theory,", []),
        (r"Let $a > 0$. \section{Next} We have", []),
        (r"Suppose $0 < a < b$. Swapping the roles of $a$ and $b$,", []),
        (r"A number $a$ is called small when \[ a < 1. \] Now", []),
        (r"If $a > 0$, we are done. We have", []),
        (r"If $a > 0$ or $b > 0$, then", []),
        (r"If $c > 0$, $a > 1$. Now", []),
        (r"We do not assume that $a > 0$. Still,", []),
        (r"Let $a$ be not positive. Then", []),
        (r"Define $a$ such that $a = 1$ iff the coin shows heads. Then", []),
        (r"Let $a = 1$ with probability one half, and $a = 2$ otherwise. Then", []),
        (r"Let $a = 1$ if we win. Then", []),
        (r"Let $a$ be real, e.g., $a = 1$. Then", []),
        (r"Except when $a > 0$,", []),
        (r"We have, with equality if $a = b$,", []),
        (r"Suppose $a = b$ up to a constant. Then", []),
        (r"Let $a$ be a random variable with positive variance. Then", []),
        (r"Let $a$ be a real number and $d$ positive. Then", []),
        (r"First suppose $a > 0$. In general,", []),
        (r"Suppose $a > 0$. This is impossible. So", []),
        (r"When $a > 0$ we have \[ c = 2c, \] and when $a < 0$ we have", ["a < 0"]),
        (r"There exists $a > 0$ with a property. Now", []),
        (r"We will show that \[ a < 2b. \] First,", []),
        (r"\begin{lemma} Let $a > 0$. \end{lemma} Now", []),
        (r"\section{One} Let $a > 0$. \section{Two} Now", []),
        (r"Let $a = 3$. \begin{theorem} We have", []),
        (r"\begin{proof} Assume $a > 0$. It is easy. Otherwise, we have", []),
        (r"\begin{itemize} \item Let $a > 0$. This is easy. \item Now", []),
        (r"\begin{itemize} \item Let $a > 0$. \item Now", ["a > 0"]),
        (
            r"Suppose that: \begin{enumerate} \item $a > 0$. \item $b > 1$. \end{enumerate} Then",
            ["a > 0", "b > 1"],
        ),
        (r"Assume one of the following: \begin{itemize} \item $a > 0$. \item $a < 0$. \end{itemize} So", []),
        (r"First, set $a = 2b$. Then", ["a = 2*b"]),
        (r"Letting $a = b$, all is well. Then", []),
        (r"We let $a = b$ to get the first case. Then", []),
        (r"Assume that: \begin{itemize} \item either $a > 0$, \item or $a = -1$. \end{itemize} So", []),
        (r"Since we can set $a = 2b$, we get", ["a = 2*b"]),
        (r"But $a < 2b$. Then", ["a < 2*b"]),
        (r"Setting the derivative to zero gives $a = 2b$, so", ["a = 2*b"]),
        (
            r"Let $|a| \le 1$ have mean zero. Let $X$ be $\sigma$-subgaussian, $b$ be any. Now",
            ["abs(a) <= 1"],
        ),
        (r"\begin{lemma} If $a > 0$, all is well. If $a < 0$, too. \end{lemma} \begin{proof}", []),
        ("% derive: begin\n% derive: given a > 0\n\\[ a < 2 \\]\n% derive: end\n", []),
        ("% derive: given a > 0\n% derive: reset\n", []),
        (
            "% derive: let a, b: real\n% derive: given b < a\n% derive: given b < 5\n% derive: let a: real\n",
            ["b < 5"],
        ),
        ("\\begin{lemma}\n%derive: given small: $b > 1$\n\\end{lemma}", ["b > 1"]),
        ("% derive: assume\n\\[ t = 2a \\]\n% derive: skip a figure\n\\[ \\oops \\]", ["t = 2*a"]),
    ],
)
def test_what_reaches_a_link(read, text, premises):
    assert offered(read(text + r" \[ a + b \le a b \]")[-1]) == premises


def test_what_follows_a_display_in_its_sentence_counts(read):
    assert offered(read(r"We have \[ a \le a b, \] where $b > 1$. Let $a > 5$.")[0]) == ["b > 1"]


def test_a_definition_is_taken_at_the_indices_and_arguments_of_the_link(read):
    text = r"Define \[ x_{t+1} = 2 x_t \] and let $g(y) = y^2$. Then \[ x_{s+1} \le g(3) x_s. \]"
    assert offered(read(text)[-1]) == ["g(3) = 3^2", "x[s + 1] = 2*x[s]"]


def test_a_free_index_runs_over_the_range_of_the_link(read):
    (display,) = read(r"Suppose $a_i \le 1$. Then \[ \sum_{j=1}^n a_j \le n. \]")
    assert offered(display) == ["all(a[j] <= 1 for j in 1..n)"]


def test_an_earlier_display_keeps_the_hypothesis_of_its_sentence(read):
    (claim,) = read(r"If $a > 1$, then \[ a b < 2. \] Now \[ a b < 3. \]")[-1].claims.values()
    said = {plain(premise.bare): premise.is_borrowed for premise in claim.levels()[-1]}
    assert said == {"a > 1 implies a*b < 2": False, "a > 1": True}


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (r"We bound the probability of the event $A$, \[ \Pr(A) \le a \le b \]", ["claim", "claim"]),
        (r"Define \[ m = a + b \le 2c. \]", ["definition", "claim"]),
        (r"The mean is defined as \[ m = a + b. \]", ["definition"]),
        (r"Suppose that \[ a < b < c. \]", ["hypothesis", "hypothesis"]),
        (r"Let $a$ be such that \[ a^2 < b. \]", ["hypothesis"]),
        (r"Consider the event \[ a < b. \]", ["event"]),
        (r"\begin{definition} A pair is good if \[ a < b. \] \end{definition}", ["definition"]),
        (r"Take any $a$. Its double is \[ m = 2a. \]", ["definition"]),
        (r"Take any $a$ and $m$. Then \[ m = 2a. \]", ["claim"]),
        (r"Let $g$ be a map. Consider \[ g(a) = g(0) + a. \]", ["claim"]),
        (r"If $a > 0$, \[ a < b. \]", ["claim"]),
        (r"Let $a > 0$, then the method with $b = 1$ satisfies \[ a < b. \]", ["claim"]),
        (r"Setting $a = 1$, we get \[ b = 2a. \]", ["claim"]),
        (r"By the definition of $m$, \[ m = a + b. \]", ["claim"]),
        (r"It suffices to show that \[ a < b. \]", ["claim"]),
        (r"Define $c$ as above, so \[ m = a + c. \]", ["claim"]),
    ],
)
def test_roles(read, text, roles):
    assert read(text)[0].roles == roles


@pytest.mark.parametrize(
    ("text", "is_clear"),
    [
        (r"\[ a + b \le a b \]", True),
        (r"Let $a > 0$. Then we have \[ a + b \le a b. \]", True),
        (r"Let $a$ be huge. Then \[ a + b \le a b. \]", False),
        (r"Sei $a$ groß. Dann gilt \[ a + b \le a b. \]", False),
        (r"With high probability, \[ a + b \le a b. \]", False),
        (r"We solve \[ a + b = a b. \]", False),
        (r"\[ c = a b \]", False),
        ("Let $a$ be huge.\n% derive: let a, b: real\nThen \\[ a + b \\le a b. \\]", True),
    ],
)
def test_a_link_can_be_refuted_only_if_all_on_its_symbols_was_read(read, text, is_clear):
    assert (not read(text)[0].claims[0].unclear) == is_clear


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("% derive: giben a > 0\n", "not a command"),
        ("% derive: end\n", "no `begin`"),
        ("% derive: assume x\n", "nothing may"),
    ],
)
def test_no_link_is_judged_in_the_reach_of_a_comment_that_is_not_read(read, text, cause):
    fault, display = read(text + r"\[ a < 1 \]")
    assert cause in fault.message and "not checked" in display.fault.message


def test_skip_passes_over_a_whole_input(read, tmp_path):
    (tmp_path / "part.tex").write_text(r"\[ 1 < a \] \[ 2 < a \]")
    found = read("% derive: skip\n\\input{part}\n% derive: skip\n\\input{gone}\n\\[ 3 < a \\]")
    assert [type(item) for item in found] == [Display] and found[0].roles == ["claim"]


@pytest.mark.parametrize(
    ("text", "premise"),
    [
        (r"Let $f \colon \mathbb{R}^d \to \mathbb{R}$ be $L$-smooth. \[ f(x) \le L\|x\| \]", "smooth(f, L)"),
        (
            r"Let $f$ be $2$-strongly convex. Let $y$ be a minimum of $f$. \[ f(y) \le \|y\| \]",
            "strongly_convex(f, 2)",
        ),
        (r"By the $M$-smoothness of $g$, \[ g(x) \le \|\nabla g(y)\| \]", "smooth(g, M)"),
        (r"\[ f(x) \le \|\nabla f(y)\| \tag{convexity} \]", "convex(f)"),
        (r"We look at a Rademacher variable $Z$. \[ \mathbb{E}[Z] = 0 \]", "rademacher(Z)"),
        (r"Let $A$ be positive definite. \[ x^\top A x \ge 1 \]", "positive_definite(A)"),
        (
            r"Let $X, Y$ be i.i.d. Then \[ \mathbb{E}[X] = \mathbb{E}[Y] \]",
            "independent(X, Y) and Y ~ law(X)",
        ),
        (
            r"Let $(M_t)$ be a martingale with respect to $(\mathcal{F}_t)$. \[ \mathbb{E}[M_t] \le 1 \]",
            "martingale(M, Fcal)",
        ),
    ],
)
def test_an_adjective_becomes_its_notion(read, text, premise):
    assert premise in offered(read(text)[-1])


def test_what_another_theorem_supposes_is_only_borrowed(read):
    (display,) = read(r"\begin{lemma} Let $f$ be convex. \end{lemma} Now \[ f(x) \le f(2x) \]")
    (premise,) = display.claims[0].levels()[-1]
    assert (plain(premise.formula), premise.is_borrowed) == ("convex(f)", True)


def test_an_event_elsewhere_may_be_a_variable_here(read):
    text = r"\section{One} \[ \Pr(A \cup B) \le 1 \] \section{Two} \[ \mathrm{Var}(A) \le \mathbb{E}[A^2] \]"
    assert plain(read(text)[-1].links[0].formula) == "Var[A] <= E[A^2]"


def test_a_root_may_put_a_space_before_the_name_of_a_chapter(tmp_path):
    (tmp_path / "one.tex").write_text(r"\[ a = a \]")
    (tmp_path / "book.tex").write_text(r"\documentclass{book}\begin{document}\include {one}\end{document}")
    assert expand_document(tmp_path / "one.tex").root == tmp_path / "book.tex"


@pytest.mark.parametrize(
    ("text", "is_singled_out"),
    [
        (r"Fix $k$ with $a_k = 0$.", True),
        (r"At the last step $k$, we have \[ a_k \le 0. \]", True),
        (r"Let $k$ be the best arm, and suppose $a_k = 0$.", True),
        (r"Suppose $a_k = 0$ outside $S$.", True),
        (r"If we err, then \[ a_k \le 0. \]", True),
        (r"Suppose $a_k = 0$ for all $k$.", False),
        (r"At each step $k$, we have \[ a_k \le 0. \]", False),
    ],
)
def test_an_index_that_words_single_out_is_any_index_only_under_a_condition(read, text, is_singled_out):
    (claim,) = read(text + r" Then \[ a_{k+1} \le 1. \]")[-1].claims.values()
    (taken,) = (premise for premise in claim.chosen if "k + 1" in plain(premise.formula))
    assert bool(taken.proviso) == is_singled_out


@pytest.mark.parametrize(
    ("words", "is_outright"),
    [("with high probability", False), ("on $A$", False), ("stochastically", False), ("and $b > 0$", True)],
)
def test_words_after_a_hypothesis_may_weaken_it(read, words, is_outright):
    (claim,) = read(rf"Suppose $a \le 1$ {words}. Then \[ a \le 2. \]")[0].claims.values()
    assert [not premise.fact.proviso for premise in claim.chosen] == [is_outright]


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        (r"Let $\|\cdot\|$ be an arbitrary norm. \[ \|x\|^2 \ge \langle x, x \rangle \]", "Euclidean"),
        (r"All logarithms are to base 2. \[ \log 2 \le 0.7 \]", "natural"),
        (r"Let $z$ be a complex number. \[ z^2 \ge 0 \]", "real"),
        (r"Let $y = x^2$. Then \[ \int_0^1 y\,dx \le y \]", "vary"),
        (r"Let $e$ denote the error. \[ e > 2 \]", "Euler"),
        (r"Let $\|\cdot\|$ be the Euclidean norm. \[ \|x\|^2 \ge \langle x, x \rangle \]", None),
        (r"\begin{lemma} Let $z$ be a complex number. \end{lemma} \[ z^2 \ge 0 \]", None),
    ],
)
def test_notation_that_the_text_changes_is_a_condition(read, text, condition):
    (claim,) = read(text)[0].claims.values()
    assert [condition in guess.text for guess in claim.link.guesses] == [True] * bool(condition)


@pytest.mark.parametrize(
    ("start", "is_offered"),
    [
        (r"\begin{lemma} Now \[ a < 7. \] \end{lemma} \begin{proof}", True),
        (r"\begin{theorem} Again, \[ a b < 1 \] \end{theorem} \begin{proof}", False),
        (r"\section{Proof of Theorem 1}", False),
    ],
)
def test_a_proof_does_not_rest_on_another_copy_of_its_claim(read, start, is_offered):
    text = r"\begin{theorem} Now \[ a b < 1. \] \end{theorem} \section{Later} " + start
    assert ("a*b < 1" in offered(read(text + r" We have \[ a b < 2. \]")[-1])) == is_offered


def test_smoothness_may_be_supposed_by_its_formula(read):
    text = r"Assume $\|\nabla g(x) - \nabla g(y)\| \le L \|x - y\|$. Then \[ g(u) \le \|\nabla g(u)\| + L. \]"
    assert "smooth(g, L)" in offered(read(text)[-1])


def test_a_formula_for_a_symbol_is_borrowed_in_a_later_section(read):
    text = r"\section{A} Take $a, b, c$. Here we have \[ c = a + b. \] \section{B} Now \[ c^2 \ge a b. \]"
    (claim,) = read(text)[-1].claims.values()
    assert [(plain(each.formula), each.is_borrowed) for each in claim.levels()[-1]] == [("c = a + b", True)]


def test_what_a_case_supposed_is_not_borrowed(read):
    assert not offered(read(r"\section{A} Suppose that $X_i = t$. \section{B} Now \[ X_i \le t^2. \]")[-1])


def test_an_old_value_is_not_borrowed_for_a_symbol_that_is_chosen_anew(read):
    text = r"\section{A} Let $c = 2 a b$. \section{B} Choose $c \ge 4 a b$. Then \[ c + a \le b. \]"
    assert offered(read(text)[-1]) == ["c >= 4*a*b"]


def test_no_reading_takes_the_chance_out_of_a_probability(read):
    (claim,) = read(r"By Hoeffding, \[ P(|\hat\mu - \mu| \ge c) \le 2 e^{-2c^2}. \]")[-1].claims.values()
    assert claim.question(True).readings[-1].narrow is None


def test_no_condition_says_where_an_index_of_the_link_runs(read):
    text = r"For all $j > l$, we have \[ h_j < 0. \] By feasibility, \[ \sum_{j=1}^l h_j \le 0. \]"
    assert offered(read(text)[-1]) == ["all((j > l) implies (h[j] < 0) for j in 1..l)"]
