"""A formula that a link may rest on, and what can be seen of its form."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from derive.language.binding import free_names, ungrouped
from derive.language.formulas import (
    Binary,
    Call,
    Clause,
    Comparison,
    Formula,
    Group,
    Index,
    Name,
    Node,
    Number,
    Unary,
)
from derive.language.latex.context import Link
from derive.language.latex.operators.ranges import conjoined
from derive.language.latex.typography.vocabulary import MATRIX_PROPERTIES, OF_FUNCTIONS, READ_BY_SORT
from derive.language.walk import in_form
from derive.papers.judging.roles import defined_symbol
from derive.papers.text.facts import Fact

OPERATORS = frozenset(
    """
    all any sum prod max min sup inf exp log sqrt abs norm dot P indicator integral gradient real vector
    int nat pi e oo transpose convex concave smooth lipschitz strongly_convex independent iid integrable
    subgaussian normal increasing rademacher almost_surely interval law dimension argmin argmax matrix
    """.split()
).union(READ_BY_SORT, MATRIX_PROPERTIES, OF_FUNCTIONS)


@dataclass(eq=False)
class Premise:
    fact: Fact
    places: tuple[int, ...]  # of the links that it is made from, in its display
    link: Link
    formula: Formula
    is_borrowed: bool = False  # it was said out of reach, so it is a condition here
    is_cited: bool = False
    is_remote: bool = False  # it was claimed long before, and is not cited
    is_of_its_chain: bool = False  # it serves only at other indices, where a recurrence is unrolled
    is_tuned: bool = False  # the link's sentence chooses a best value, so its terms may vary with that
    is_a_lemma: bool = False  # of another theorem, so it holds at any point
    repeats: bool = False  # it says just what the link says, so it counts only if it was proved itself
    proviso: str = ""
    running: frozenset[str] = frozenset()  # of a comment: the letters that sums near it run over

    @cached_property
    def bare(self) -> Formula:
        return without_brackets(self.formula)

    @cached_property
    def names(self) -> frozenset[str]:
        return names_of(self.formula)

    @cached_property
    def said(self) -> Formula:
        return conclusion(self.bare)

    @property
    def is_claimed(self) -> bool:
        return self.fact.is_claimed

    @property
    def is_a_condition(self) -> bool:
        return self.is_borrowed or bool(self.proviso or self.fact.proviso)

    @cached_property
    def defined(self) -> Formula | None:
        """The left side, if that is a symbol which it sets equal to something."""
        return (
            self.said.operands[0] if isinstance(self.said, Comparison) and defined_symbol(self.said) else None
        )


def names_of(formula: Formula) -> frozenset[str]:
    """A gradient or a derivative names its function too."""
    names = frozenset(free_names([formula])) - OPERATORS
    return names.union(name.removeprefix("grad_").replace("prime", "") for name in names)


def without_brackets(formula: Formula) -> Formula:
    bare: Formula = in_form(formula, _unbracketed)
    return bare


def _unbracketed(node: Node) -> Node:
    return node.inner if isinstance(node, Group) else node


def opened(formula: Formula) -> tuple[tuple[Clause, ...], list[Formula], Formula]:
    """Its quantifiers, its conditions, and what it says under them."""
    match ungrouped(formula):
        case Call(Name("all"), (body,), clauses):
            inner, conditions, said = opened(body)
            return (*clauses, *inner), conditions, said
        case Binary("implies", antecedent, body):
            clauses, conditions, said = opened(body)
            return clauses, [*_conjuncts(antecedent), *conditions], said
        case other:
            return (), [], other


def _conjuncts(formula: Formula) -> list[Formula]:
    match ungrouped(formula):
        case Binary("and", left, right):
            return [*_conjuncts(left), *_conjuncts(right)]
        case other:
            return [other]


def conclusion(formula: Formula) -> Formula:
    return opened(formula)[2]


def under(conditions: Sequence[Formula], formula: Formula) -> Formula:
    if not conditions:
        return formula
    return Binary("implies", conjoined([Group(each) for each in dict.fromkeys(conditions)]), Group(formula))


def is_an_equation(formula: Formula) -> bool:
    said = conclusion(formula)
    return isinstance(said, Comparison) and said.relations == ("=",)


def is_a_bound(formula: Formula) -> bool:
    """Whether it only says where a symbol lies, as `t > 0`, `a[i] <= X[i]` and `x in C` do."""
    match conclusion(formula):
        case Comparison(operands, relations):
            return "=" not in relations and all(map(_is_simple, operands))
        case Binary("in", member, domain):
            return _is_simple(member) and not (isinstance(domain, Call) and domain.clauses)
    return False


def _is_simple(formula: Formula) -> bool:
    match ungrouped(formula):
        case Unary("-", inner) | Binary("+" | "-" | "/", inner, Number()):
            return _is_simple(inner)
        case other:
            return isinstance(other, Name | Index | Number)


def property_in(formula: Formula) -> str:
    """The name of the property that it asserts, such as `convex`."""
    said = conclusion(formula)
    return said.function.name if isinstance(said, Call) and isinstance(said.function, Name) else ""


def restates(premise: Formula, claim: Formula) -> bool:
    said, claimed = (conclusion(without_brackets(formula)) for formula in (premise, claim))
    if isinstance(said, Comparison) and isinstance(claimed, Comparison):
        return set(said.operands) == set(claimed.operands)
    return said == claimed
