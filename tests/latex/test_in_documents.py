"""The displays of a document are read with the sorts that their use shows."""

from pathlib import Path

import pytest
from test_latex_reading import ungrouped

from derive.checking.project.loading import standard_notions
from derive.language.defining import spellings_of
from derive.language.elaboration.elaborate import step_statement
from derive.language.latex.context import Context
from derive.language.latex.tokens import tokenize
from derive.language.printing import plain

TEXT = (Path(__file__).parent / "in_documents.txt").read_text("utf-8")
RECORDS = [record.splitlines() for record in TEXT.strip().split("\n\n")[1:]]


def readings(latex):
    passages = [tokenize(text) for text in latex.split("§")]
    context = Context(passages, spellings=spellings_of(standard_notions()))
    found = []
    for link in context.read(passages[-1]):
        if link.role != "claim":
            found.append(link.role)
            continue
        reading = context.reading([], link)
        step_statement(*reading.general, standard_notions())
        found.append(" if: ".join([plain(ungrouped(reading.general.claim)), *reading.conditions]))
    return found


@pytest.mark.parametrize("record", RECORDS, ids=[record[0] for record in RECORDS])
def test_a_display(record):
    assert readings(record[0]) == record[1:]


@pytest.mark.parametrize(
    ("given", "claim", "read"),
    [
        ("f(x) = x^3", "f''(x) = f'(0)", "diff(diff(x^3, x), x) = (x -> x^3)'(0)"),
        ("f(x) = 0", "f'(x) = 0", "fprime(x) = 0"),
        ("f(x) = x", "f'(x) = 1", "fprime(x) = 1"),
    ],
)
def test_a_prime_is_the_derivative_only_of_a_function_that_has_a_formula(given, claim, read):
    passages = [tokenize(given), tokenize(claim)]
    context = Context(passages)
    reading = context.reading(context.read(passages[0]), context.read(passages[1])[0])
    assert plain(ungrouped(reading.general.claim)) == read
    assert bool(reading.conditions) == ("diff" in read)


def test_a_hypothesis_on_another_mean_is_not_taken_for_one_on_this():
    passages = [tokenize(r"\mathbb{E}_X[XY] = 0"), tokenize(r"\mathbb{E}_Y[XY] = 0")]
    context = Context(passages)
    reading = context.reading(context.read(passages[0]), context.read(passages[1])[0])
    assert reading.general.claim not in reading.general.givens


@pytest.mark.parametrize(
    "latex", [r"(\int f(x) \, d\mu(x))^2 \le \int f(x)^2 \, d\mu(x)", r"\arg\min_x c f(x) = \arg\min_x f(x)"]
)
def test_a_reading_that_is_more_general_than_what_is_usually_meant_raises_no_alarm(latex):
    tokens = tokenize(latex)
    context = Context([tokens])
    assert context.reading([], context.read(tokens)[0]).excuses
