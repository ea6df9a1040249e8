"""What is said of a step that is not proved, and what has no say in its verdict."""

import json
from pathlib import Path

import pytest

import derive
from derive.checking.engines import Engines
from derive.checking.project.loading import Loader
from derive.checking.steps.examining import open_needs
from derive.checking.steps.one_off import Step
from derive.checking.steps.readings import weigh_reading
from derive.checking.steps.step_report import StepReport
from derive.checking.suggesting import suggestions_for
from derive.checking.workers.process import Clock
from derive.language.latex.context import Reading, Version
from derive.language.plain.formula_parser import parse_formula
from derive.report import Counterexample
from derive.terms.build import ZERO, le
from derive.terms.term import var

UNRELATED = json.loads((Path(__file__).parents[2] / "benchmarks/steps/unrelated.json").read_text("utf-8"))
MARKOV = "P(X >= t) <= E[X]/t"


@pytest.fixture(scope="module")
def suggested():
    engines = Engines(Loader(skim=True).library().lemmas())
    return lambda claim, *given: suggestions_for(
        engines, Step(claim, ["X, Y: random"], given).read().statement()
    )


def test_a_lemma_that_closes_the_line_comes_as_text_to_paste(suggested):
    assert suggested(MARKOV, "t > 0", "X >= 0") == ["`by markov` closes it"]


def test_a_lemma_that_needs_one_more_fact_names_it(suggested):
    (advice, *_) = suggested(MARKOV, "t > 0", "all(P(X <= -1/k) = 0 for k in 1..oo)")
    assert advice == "`by markov` closes it, after `have X >= 0`"


@pytest.mark.parametrize("step", [[MARKOV, "t > 0"], ["E[X*Y] <= E[X^2]"]])
def test_no_lemma_is_suggested_that_would_need_something_false(step, suggested):
    assert suggested(*step) == []


def test_a_need_is_dropped_if_it_is_false_or_in_names_of_the_prover():
    statement = Step("x*y >= 0", (), ["x > 0"]).read().statement()
    needs = [le(ZERO, var(name)) for name in ("x", "y", "i!0")]
    assert open_needs(Clock(10), statement, needs, models=True) == ["x >= 0"]


@pytest.mark.parametrize(("claim", "verdict"), [("log(x) <= x - 1", "proved"), ("log(x) < x - 1", "refuted")])
def test_unrelated_hypotheses_change_no_verdict(claim, verdict):
    let, given = ([text for group in UNRELATED for text in group[key]] for key in ("let", "given"))
    result = derive.step(claim, ["x > 0", *given], let, timeout=60)
    assert result.verdict == verdict and result.has_model is not False


def test_unrelated_hypotheses_that_contradict_each_other_are_an_error():
    assert derive.step("x > 0", ["y > 1", "y < 0"]).verdict == "error"


def test_a_trace_is_in_the_authors_names():
    assert any("width" in line for line in derive.step("width^2 + 1 >= 2*width", trace=True).trace)


def report(verdict, undefined=None):
    found = Counterexample({}, undefined=undefined) if verdict == "refuted" else None
    return StepReport(verdict, counterexample=found)


@pytest.mark.parametrize(
    ("guesses", "general", "narrow", "verdict"),
    [
        ({}, report("proved"), None, "proved"),
        ({"conditions": ("f is a number",)}, report("proved"), None, "conditional"),
        ({"narrowing": ("n is whole",)}, report("refuted"), report("proved"), "conditional"),
        ({"narrowing": ("n is whole",)}, report("refuted"), report("unknown"), "unknown"),
        ({"narrowing": ("n is whole",)}, report("refuted"), report("error"), "refuted"),
        ({"doubts": ("T may be a transpose",)}, report("refuted"), None, "unknown"),
        ({"gaps": ("the root is odd",)}, report("refuted"), None, "refuted"),
        ({"gaps": ("the root is odd",)}, report("refuted", "x^(1/3)"), None, "unknown"),
    ],
)
def test_a_guess_neither_proves_nor_refutes(guesses, general, narrow, verdict):
    version = Version((), (), parse_formula("x > 0"))
    reading = Reading(version, narrow and version, **guesses)
    assert weigh_reading(reading, general, {}, lambda _: narrow).verdict == verdict
