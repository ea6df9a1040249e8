"""What is printed reads back as the same formula, and different formulas never print alike."""

from random import Random

import pytest
from random_formulas import DECLARATIONS, truth, without_groups

from derive.syntax import printing
from derive.syntax.latex.formula import parse_latex
from derive.syntax.plain import parse_formula
from derive.syntax.source import InputError
from derive.terms.elaborate import step_statement

FORMULAS = [truth(Random(seed), 2 + seed % 3) for seed in range(300)]


def test_plain_reads_back_as_the_same_tree():
    for formula in FORMULAS:
        text = printing.plain(formula)
        assert without_groups(parse_formula(text)) == formula, text
        assert printing.plain(parse_formula(text)) == text


def test_latex_reads_back_as_the_same_term():
    declared, compared = {declaration.name: declaration for declaration in DECLARATIONS}, 0
    for formula in FORMULAS:
        try:
            meant = step_statement(DECLARATIONS, [], formula)
        except InputError:  # such as a power that is past the limits
            continue
        text = printing.latex(formula)
        assert step_statement(DECLARATIONS, [], parse_latex(text, declared)).claim == meant.claim, text
        compared += 1
    assert compared > 0.9 * len(FORMULAS)


@pytest.mark.parametrize("notation", [printing.plain, printing.latex, printing.typst, printing.mathml])
def test_small_formulas_never_print_alike(notation):
    seen = {}
    for seed in range(700):
        formula = truth(Random(seed), 2)
        assert seen.setdefault(notation(formula), formula) == formula
