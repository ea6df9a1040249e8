"""What the command prints and writes for a document."""

import json
import queue
import re
import subprocess
import sys
import threading
from pathlib import Path

from derive.papers.reports.readings import formula_markup

PAPER = r"""
    % derive: let X: random
    \[ \mathbb{E}[X^2] \ge 0 \]
    \[ \frac{y^2}{y} = y \]
    \[ (a + b)^2 = a^2 + 3ab + b^2 \]
    % derive: skip
    Define <script>a</script> as \[ m = \text{</math><img src=x onerror=alert(1)>} \href{javascript:x}{y} \]
"""


def test_the_terminal_shows_the_worst_first(write, command):
    run = command("check", write("paper.tex", PAPER), "--jobs", 1)
    places = [run.output.index(text) for text in ("refuted:", "conditional:", "taken to be finite", "links:")]
    assert places == sorted(places) and run.code == 1


def test_every_output_says_what_is_assumed(write, command):
    arguments = "--json", "--html", "page.html", "--sarif", "found.sarif", "--jobs", 1
    run = command("check", write("paper.tex", PAPER), *arguments)
    records = [json.loads(line) for line in run.output.splitlines()]
    assert [record["verdict"] for record in records] == ["proved", "conditional", "refuted", "skipped"]
    assert records[0]["lines"][0]["assumed"] and records[1]["lines"][0]["conditions"] == ["y != 0"]
    findings = json.loads(Path("found.sarif").read_text())["runs"][0]["results"]
    assert [(found["ruleId"], found["level"]) for found in findings][1:] == [
        ("conditional", "warning"),
        ("refuted", "error"),
    ]
    assert "taken to be finite" in findings[0]["message"]["text"]
    assert findings[2]["locations"][0]["physicalLocation"]["region"]["startLine"] == 4
    page = Path("page.html").read_text()
    assert "taken to be finite" in page and page.count("<section") == 4
    assert not any(markup in page for markup in ("<script", "<img", 'href="javascript'))


def test_a_report_never_replaces_a_source(write, command):
    path = write("paper.tex", r"\[ 1 < 2 \]")
    assert command("check", path, "--html", path).code == 2 and path.read_text() == r"\[ 1 < 2 \]"


def test_watch_follows_every_file_that_was_read(write):
    write("paper/main.tex", r"\usepackage{../styles/own} \[ \k < 2 \] \input{later/part}")
    write("styles/own.sty", r"\def\k{1}")
    lines = queue.Queue()
    arguments = [sys.executable, "-m", "derive", "watch", "paper/main.tex", "--jobs", "1"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as watching:
        reader = threading.Thread(target=lambda: [lines.put(line) for line in watching.stdout])
        reader.start()

        def next_round():
            return "".join(iter(lambda: lines.get(timeout=120), "waiting for a save; Ctrl-C stops\n"))

        try:
            assert "1 proved, 1 error" in next_round()
            write("styles/.saving", r"\def\k{3}").replace("styles/own.sty")
            assert "1 refuted" in next_round()
            write("elsewhere/part.tex", r"\[ 2 < 3 \]").parent.replace("paper/later")
            assert "1 proved, 1 refuted" in next_round()
        finally:
            watching.terminate()
            reader.join()


def test_a_reading_is_typeset_with_the_authors_symbols():
    shown = re.sub("<[^>]*>", "", formula_markup("gradient(f, xstar) + x_[1] + x"))
    assert shown == "∇f(x\N{ASTERISK OPERATOR})+x1+x"
    assert "psi__" in formula_markup("psi_(x) + psi__(x)")  # two functions must not look like one
    assert formula_markup("<b>") == "<code>&lt;b&gt;</code>"


def test_a_strangers_text_stays_text_in_every_report(write, command):
    bait = "<b id=x>\x1b[2J\N{RIGHT-TO-LEFT OVERRIDE}[see](https:x)"
    text = rf"""\newtheorem{{{bait}}}{{Lemma}} \begin{{{bait}}} Suppose {bait} $a = \text{{{bait}}}$. Then
        \[ \operatorname{{{bait}}} \style{{{bait}}}{{a}} \color{{"{bait}}} ) \]
        \[ \text{{{bait}}} = \{bait} \]
        \end{{{bait}}} \input{{{bait}}}
        % derive: {bait}
    """
    run = command("check", write("<b id=y>.tex", text), "-v", "--html", "page.html", "--sarif", "found.sarif")
    assert "<b id=x>" in run.output and not {"\x1b", "\N{RIGHT-TO-LEFT OVERRIDE}"} & set(run.output)
    page = Path("page.html").read_text()
    assert "&lt;b id=x&gt;" in page and "<b " not in page and "\N{RIGHT-TO-LEFT OVERRIDE}" not in page
    findings = json.loads(Path("found.sarif").read_text())["runs"][0]["results"]
    messages = " ".join(found["message"]["text"] for found in findings)
    assert r"\[see\]" in messages and "[see](" not in messages


def test_a_definition_inside_a_hypothesis_is_printed(write, command):
    run = command("check", write("paper.tex", r"Suppose \[ a > 1 \implies c := d \]"), "-v")
    assert "c := d" in run.output and run.code == 0


def test_a_definition_inside_a_claim_is_an_equation(write, command):
    assert command("check", write("paper.tex", r"\[ x := 3 \implies x \ge 3 \]"), "--jobs", 1).code == 0
