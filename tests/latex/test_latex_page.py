"""The examples of docs/latex.md."""

import re
from pathlib import Path

import pytest
from test_in_documents import readings
from test_latex_reading import declared, ungrouped

from derive.language.latex.context import read_step
from derive.language.latex.formula import parse_latex
from derive.language.plain.formula_parser import parse_formula
from derive.source import InputError

PAGE = (Path(__file__).parents[2] / "docs/latex.md").read_text("utf-8")
NAMES = declared(";".join(re.findall("`(.*?)`", re.search("The examples declare.*", PAGE)[0])))


def table(heading):
    rows = PAGE.partition(f"| {heading} |")[2].partition("\n\n")[0]
    return re.findall(r"^\| `(.*?)` \| `(.*?)`", rows, re.MULTILINE) or [None]


@pytest.mark.parametrize(("latex", "plain"), table("LaTeX"))
def test_readings(latex, plain):
    assert ungrouped(parse_latex(latex, NAMES)) == ungrouped(parse_formula(plain))


@pytest.mark.parametrize(("refused", "instead"), table("Refused"))
def test_refusals(refused, instead):
    parse_latex(instead, NAMES)
    with pytest.raises(InputError, match="two readings"):
        parse_latex(refused, NAMES)


@pytest.mark.parametrize(
    ("latex", "sorts"), re.findall(r"^\| `(.*?)` \| (`\w+: .*`) \|$", PAGE, re.MULTILINE)
)
def test_inferred_sorts(latex, sorts):
    assert set(read_step({"claim": latex}, {}).inferred) == set(re.findall("`(.*?)`", sorts))


@pytest.mark.parametrize(
    ("latex", "meant", "condition"),
    re.findall(r"^\| `(.*?)` \| `(.*?)` \|(.*)\|$", PAGE.partition("| Typed |")[2], re.MULTILINE) or [None],
)
def test_what_authors_leave_out(latex, meant, condition):
    ((read, *conditions),) = (link.split(" if: ") for link in readings(latex))
    assert (read, bool(conditions)) == (meant.replace(r"\|", "|"), bool(condition.strip()))
