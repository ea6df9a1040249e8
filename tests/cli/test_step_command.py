import json
import re
import shlex
from pathlib import Path

import pytest

MARKOV = ("P(X >= t) <= E[X]/t", "--let", "X: random", "--given", "t > 0")


def answers(run):
    return [json.loads(line) for line in run.output.splitlines()]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["x^2 + 1 >= 2*x"], 0, "proved: x^2 + 1 >= 2*x"),
        (["-x^2<=0"], 0, "proved"),
        (["x^2 > 0", "--given", "-x>0"], 0, "proved"),
        ([r"\frac{x}{2} \le x", "--given", r"x \geq 0", "--latex"], 0, "proved: x/2 <= x"),
        ([*MARKOV, "--given", "X >= 0"], 0, "taken to be finite"),
        (["x/x = 1"], 1, "undefined"),
        (["x/x = 1", "--no-counterexamples"], 3, "needs `x != 0`"),
        (["x = 5", "--given", "x > 1", "--given", "x < 1"], 2, "contradict"),
        (["x = 5", "--given", "x > 1", "--given", "x < 1", "--no-counterexamples"], 2, "contradict"),
        (["x +* 2 > 0"], 2, "claim:1:4"),
        (["x > 0", "--let", "x: rael"], 2, "let 1:1:4"),
        (["9^9^9 > 0"], 2, "digits"),
        (["factorial(10^9) > 0"], 2, "digits"),
        (["(" * 10_000 + "x" + ")" * 10_000 + " > 0"], 2, "error"),
        (["x^2 >= 0", "--timeout", "1e-6"], 3, "ran out of time"),
        (["x^2 >= 0", "--timeout", "nan"], 2, "timeout"),
        ([], 2, "give one claim"),
    ],
)
def test_verdicts_and_exit_codes(command, arguments, code, said):
    run = command("step", *arguments)
    assert said in run.output and run.code == code


@pytest.mark.parametrize(
    ("arguments", "hypothesis"),
    [
        (MARKOV, "X >= 0"),
        (["x/x = 1"], "x != 0"),
        (["E[X*Y] = E[X]*E[Y]", "--let", "X, Y: random"], "independent(X, Y)"),
        (["Var[X] = E[X^2]", "--let", "X: random"], "E[X] = 0"),
        (["x > 1", "--given", "x < 0"], None),
    ],
)
def test_the_missing_hypothesis_is_named(command, arguments, hypothesis):
    (answer,) = answers(command("step", *arguments, "--json"))
    assert answer["verdict"] == "refuted" and answer["counterexample"]
    assert answer.get("missing_hypothesis") == hypothesis


def test_a_batch_answers_in_order_and_goes_on_after_faults(command, write):
    lines = [
        '\ufeff{"id": "a", "claim": "x^2 ≥ 0", "truth": true}',
        "not json",
        "",
        '{"id":\xa0"b", "given": "x > 0", "claim": "x − 1 > 0"}\t',
        '{"id": 7, "claim": "x +"}',
        '{"id": "c", "let": [1], "claim": "1 = 1"}',
        "[" * 100_000,
        r'{"notation": "latex", "let": ["n: nat"], "claim": "n \\ge 0"}',
    ]
    write("my steps.jsonl", "").write_bytes("\r\n".join(lines).encode())
    run = command("step", "--batch", "my steps.jsonl", "--json")
    assert [(answer["id"], answer["verdict"]) for answer in answers(run)] == [
        ("a", "proved"),
        (2, "error"),
        ("b", "refuted"),
        (7, "error"),
        ("c", "error"),
        (7, "error"),
        (8, "proved"),
    ]
    assert run.code == 2 and all("seconds" in answer for answer in answers(run))


def test_a_plot_is_drawn_for_one_variable_only(command, tmp_path):
    assert command("step", "x^2 >= x", "--plot", tmp_path / "one.svg").code == 1
    assert "<svg" in (tmp_path / "one.svg").read_text()
    assert "nothing to plot" in command("step", "x^2 >= x*y", "--plot", tmp_path / "two.svg").output


def test_optimize(command):
    given = ["--given", "t > 0", "--given", "a > 0"]
    (answer,) = answers(command("optimize", "a^2/t + t", "--over", "t", *given, "--json"))
    assert (answer["verdict"], answer["choice"], answer["value"]) == ("proved", "a", "2*a")
    assert command("optimize", "a^2/t + t", "--over", "s", *given).code == 2
    assert command("optimize", "t", "--over", "t").code == 3


MANUAL = (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "line", re.findall(r"^    derive ((?:step|optimize|lemmas) (?!--markdown).*)$", MANUAL, re.M)
)
def test_the_documented_commands_reach_a_verdict(command, write, line):
    assert command(*shlex.split(line)).code in (0, 1)


def test_a_variable_that_was_surely_meant_to_be_random_is_pointed_out(command):
    run = command("step", "E[X*Y] = E[X]*E[Y]", "--let", "X: random")
    assert run.code == 0 and "`Y: random`" in run.output
    assert "warning" not in command("step", "E[C*X] = C*E[X]", "--let", "X: random").output


def test_a_json_array_is_refused_as_a_whole(command, write):
    run = command("step", "--batch", write("steps.jsonl", '[\n  {"claim": "x = x"}\n]\n'))
    assert run.code == 2 and "one step on each line" in run.output and "proved" not in run.output
