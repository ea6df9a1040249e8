"""Follows docs/tutorial.md from top to bottom, as its reader would."""

import re
import shlex
from pathlib import Path

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text(encoding="utf-8")
# A fenced block with its language, or an indented run of commands.
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$|((?:^    derive [^\n]*\n)+)", re.MULTILINE | re.DOTALL)


def test_the_tutorial_leads_to_a_pdf_with_the_output_that_it_shows(command, write):
    runs, codes = [], []
    for language, body, commands in BLOCK.findall(TUTORIAL):
        if commands:
            runs = [command(*shlex.split(line)[1:]) for line in commands.splitlines()]
            codes += [run.code for run in runs]
        elif language == "proof":
            write("proofs/week1.proof", body)
        else:
            assert runs
            for run in runs:
                assert body in run.output
    assert [code for code in codes if code != 0] == [1], "only the first draft fails, and it is refuted"
    for name in ("week1", "week1-handout"):
        assert Path(f"build/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "The largest of many" in Path(f"build/{name}.tex").read_text(encoding="utf-8")
