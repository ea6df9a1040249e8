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
