"""Prints a formula as it was written: one walk makes boxes, and a table for each notation spells them."""

from __future__ import annotations

from derive.language.formulas import Formula
from derive.language.printing.linear import Printer
from derive.language.printing.names import Scope
from derive.language.printing.notations import LATEX, MATHML, PLAIN, TYPST
from derive.language.printing.typeset import Typesetter


def plain(formula: Formula) -> str:
    """Text that the parser of the plain notation reads back."""
    return PLAIN.spell(Printer().box(formula))


def latex(formula: Formula) -> str:
    """What stands between dollar signs; it needs amsmath and amssymb."""
    return LATEX.spell(Typesetter().box(formula))


def typst(formula: Formula) -> str:
    """What stands between dollar signs."""
    return TYPST.spell(Typesetter().box(formula))


def mathml(formula: Formula, scope: Scope | None = None) -> str:
    """A whole `math` element."""
    return f'<math displaystyle="true">{MATHML.spell(Typesetter(scope or Scope()).box(formula))}</math>'
