"""No guess gives `proved` or `refuted` where the author may have meant the opposite."""

import re
from pathlib import Path

import pytest
from test_latex_reading import declared

import derive
from derive.language.latex.context import Around, Context, read_step
from derive.language.latex.formula import parse_latex
from derive.language.latex.tokens import tokenize
from derive.language.printing import plain
from derive.source import InputError

LINES = (Path(__file__).parent / "other_meanings.txt").read_text("utf-8").splitlines()
CASES = [
    [part.strip() for part in re.split(r"(?<= )\|(?= )", line, maxsplit=3)]
    for line in LINES
    if line and line[0] != "#"
]


def listed(text):
    return [part.strip() for part in text.split(";;") if part.strip()]


@pytest.mark.parametrize(("wrong", "lets", "givens", "claim"), CASES, ids=[" ".join(case) for case in CASES])
def test_a_step(wrong, lets, givens, claim):
    try:
        pieces = {f"piece {place}": text for place, text in enumerate([*listed(givens), claim])}
        reading = read_step(pieces, declared(";".join(listed(lets))))
    except InputError:
        return
    if not (reading.conditions if wrong == "proved" else reading.doubts):  # else the prover need not run
        answer = derive.step(
            claim, listed(givens), listed(lets), latex=True, timeout=2, counterexamples=wrong == "refuted"
        )
        assert answer.verdict != wrong


def links(latex, *around):
    passages = [tokenize(text) for text in (latex, *around)]
    context = Context(passages)
    return context, context.read(passages[0])


@pytest.mark.parametrize(
    ("latex", "roles"),
    [
        (r"a \le b \oops c \le d = e + 1", ["unread", "unread", "claim"]),
        (r"a := b \le c \approx d", ["definition", "claim", "approximation"]),
        (r"x^2 \le 2x \le O(n)", ["claim", "approximation"]),
        (r"y \ge 0, \quad \text{where } y = x^2", ["claim", "condition"]),
        (r"|x| = x \quad \text{(since $x \ge 0$)}", ["claim", "condition"]),
        (r"1 < 2 \text{ by Lemma 1 and } 3 < 2", ["claim", "unread"]),
        (r"X \le 1 \quad \text{w.h.p.}", ["unread"]),
        (r"f \colon \mathbb{R}^d \to \mathbb{R}", ["declaration"]),
        (r"\min_x \quad f(x)", ["expression"]),
    ],
)
def test_the_links_of_a_display(latex, roles):
    assert [link.role for link in links(latex)[1]] == roles


@pytest.mark.parametrize(
    ("latex", "meant"),
    [
        (r"e^{-t^2/2\sigma^2} \le 1", "exp(-t^2/(2*sigma^2)) <= 1"),
        (r"\mathbb{E}(X - \mu)^2 \ge 0", "E[(X - mu)^2] >= 0"),
        (r"\sum_{i=1}^n a_i + b_i \ge 0", "sum(a[i] + b[i] for i in 1..n) >= 0"),
        (r"\log(1 + x) \le x, \quad x > -1", "x > -1 implies log(1 + x) <= x"),
        (r"\max_{0 \le m \le 1} m(1 - m) = 0", "max(m*(1 - m) for m in real if 0 <= m <= 1) = 0"),
    ],
)
def test_a_document_names_the_reading_that_it_chose(latex, meant):
    context, (link,) = links(latex)
    assert plain(link.formula) == meant
    assert context.reading([], link).conditions


def test_words_that_narrow_a_line_are_a_condition_of_what_rests_on_it():
    context, (link,) = links(r"x \le 1 \quad \text{for small } t")
    assert not context.reading([], link).conditions
    assert context.reading([], link).doubts
    assert context.reading([link], link).conditions


def test_a_letter_may_change_its_role():
    vector, number, open_ = (tokenize(text) for text in (r"x^\top x \le 1", "0 < x < 1", "x + y = z"))
    whole = Context([vector, number, open_])
    for near, sort in ((vector, "y: vector"), (number, "y: real")):
        context = Context([near, open_], outer=Around(whole.surveys, whole.names.sorts))
        assert sort in context.reading([], context.read(open_)[0]).inferred


def test_a_proof_file_keeps_fonts_and_variants_apart():
    names, written = declared("R, phi: real; u: vector"), {}
    assert plain(parse_latex(r"\mathcal{R} > 0", names)) == "Rcal > 0"
    for first, second in ((r"\phi", r"\varphi"), (r"\mathbf{u}", "u")):
        parse_latex(f"{first} = 0", names, written=written)
        with pytest.raises(InputError, match="both be read as"):
            parse_latex(f"{second} = 0", names, written=written)


def test_a_letter_that_counts_elsewhere_is_whole_only_in_the_narrow_reading():
    context, (link,) = links(r"t^2 \ge t", r"\sum_{s=1}^t s \ge 0")
    reading = context.reading([], link)
    assert (reading.inferred, reading.narrowing) == (("t: real",), ("`t` is whole and at least 1",))


@pytest.mark.parametrize(
    ("given", "claim"),
    [
        (r"\mathbb{E}[X^2] < \infty", r"\mathrm{Var}(2X) = 2\mathrm{Var}(X)"),
        (r"\bar x = \frac{1}{2}(x_1 + x_2)", r"\bar x = x_1 + x_2"),
    ],
)
def test_what_a_hypothesis_settles_leaves_no_doubt(given, claim):
    assert derive.step(claim, [given], latex=True).verdict == "refuted"
