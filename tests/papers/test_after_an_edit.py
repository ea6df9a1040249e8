"""What is remembered of a document gives the answers that a fresh reading gives, and spares most of it."""

import pkgutil
from dataclasses import asdict

import pytest

from derive.checking.options import Options
from derive.checking.project.loading import Loader
from derive.checking.steps.step_report import StepReport
from derive.checking.store.versions import digest_of
from derive.papers import paper
from derive.papers.judging.answering import Answering
from derive.papers.judging.questions import Answer
from derive.papers.memory.fingerprints import Lines
from derive.papers.memory.moving import Position, moved

MAIN = r"""\documentclass{article}
\newcommand{\gap}{a - b}
\newtheorem{lemma}{Lemma}
\begin{document}
Let $f$ be convex, and define $m = \frac{a + b}{2}$.
\begin{lemma}\label{first}
Let $a, b > 0$. Then
\[ m^2 \ge a b. \]
\end{lemma}
\begin{proof}
For all $t > 0$ we have
\begin{align}
  t m^2 - t a b &= t (\gap)^2 / 4 \label{square} \\
    &\ge 0 + ) .
\end{align}
\end{proof}
\input{part}
\begin{lemma}
Suppose that $z > 1$. Then \[ z^3 + w \ge z + w. \]
\end{lemma}
\begin{lemma}
By Lemma \ref{first} and \eqref{square}, \[ f(m) + m^2 \ge a b + f(m). \]
\end{lemma}
\end{document}
"""
PART = r"""\begin{lemma}
Let $u > 0$. Then \[ u + m^2 \ge u + a b. \]
\end{lemma}
"""


class Arbitrary(Answering):
    """Answers that change with any change to the question, at no cost."""

    asked = 0

    def expect_questions(self):
        pass

    def ask(self, question, urgency=0):
        self.asked += 1
        key = digest_of(question)
        verdict = "proved" if int(key, 16) % 4 else "unknown"
        report = StepReport(verdict, conditions=[key[:6]])
        self._answers[key] = Answer(report, len(question.readings) - 1, list(range(question.sizes[-1])))
        return key


@pytest.fixture
def check(tmp_path, monkeypatch):
    made, loader = [], Loader(skim=True)
    monkeypatch.setattr("derive.papers.judging.answering.Loader", lambda *_, **__: loader)
    monkeypatch.setattr(paper, "Answering", lambda *given: made.append(Arbitrary(*given)) or made[-1])

    def run(old="", new="", remembers=True):
        assert old in MAIN + PART
        (tmp_path / "main.tex").write_text(MAIN.replace(old, new))
        (tmp_path / "part.tex").write_text(PART.replace(old, new))
        with monkeypatch.context() as patch:
            if not remembers:
                patch.setattr(paper, "digest_of", lambda *_: "")
            results = paper.check_paper(tmp_path / "main.tex", Options()).results
        return list(map(asdict, results)), made[-1].asked

    return run


def test_every_kind_of_edit_gives_the_answers_of_a_fresh_reading(check):
    before, _ = check()
    edits = {
        "a display": (r"m^2 \ge a b.", r"m^2 \ge 2 a b."),
        "a macro": ("{a - b}", "{a + b}"),
        "a sentence": ("Let $a, b > 0$", "Let $a > b$"),
        "a word": ("be convex", "be concave"),
        "a definition": (r"\frac{a + b}{2}", r"\frac{a - b}{2}"),
        "an included file": ("$u > 0$", "$u > 2$"),
        "a label": (r"\label{first}", r"\label{other}"),
        "a sort that shows elsewhere": (r"\input{part}", r"\input{part} Note $w^\top w$, $\mathbb{E}[w]$."),
        "a comment": (r"\input{part}", "\\input{part}\n% derive: given z > 5\n"),
        "a line above all": (r"\begin{document}", "\\begin{document}\n\n"),
        "a line between": (r"\begin{proof}", "\n\\begin{proof}"),
        "a line inside": (r"&\ge 0", "\n&\\ge 0"),
    }
    for name, edit in edits.items():
        assert check()[0] == before
        fresh, _ = check(*edit, remembers=False)
        assert check(*edit)[0] == fresh != before, name


def test_only_what_an_edit_bears_on_is_asked_again(check):
    assert check()[1] >= 5
    assert check()[1] == 0
    assert check("z^3", "z^5")[1] == 1
    for start in (r"\begin{proof}", r"Let $f$"):
        assert check(start, "\n" + start)[1] == 0


@pytest.mark.parametrize("broken", ["language.latex.surveys.statements_in", "papers.judging.batches.select"])
def test_a_fault_of_our_own_does_not_lose_the_document(check, monkeypatch, broken):
    sound = pkgutil.resolve_name("derive." + broken)

    def work(first, *others):
        return 1 / 0 if "'z'" in repr(first) else sound(first, *others)

    monkeypatch.setattr("derive." + broken, work)
    results, _ = check()
    hit = [result["name"] for result in results if "ZeroDivisionError" in repr(result)]
    assert len(results) == 5 and hit == ["main.tex:19"]


def test_a_place_in_an_inherited_condition_moves_and_nothing_else_may_change():
    old = Position([Lines("my paper.tex", 9, 9)], ["x > 0, as at my paper.tex:3"])
    new = Position([Lines("my paper.tex", 11, 11)], ["x > 0, as at my paper.tex:4"])
    assert moved(["my paper.tex:9", *old.inherited], old, new) == ["my paper.tex:11", *new.inherited]
    assert moved(["my paper.tex:9"], old, new._replace(inherited=["x > 1, as at my paper.tex:4"])) is None
