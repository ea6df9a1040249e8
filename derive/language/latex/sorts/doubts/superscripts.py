"""Superscripts that may be no power, or a power of something else."""

from __future__ import annotations

from collections.abc import Iterator

from derive.language.binding import free_names, ungrouped
from derive.language.formulas import Binary, Call, Formula, Group, Moment, Name, Number, Unary
from derive.language.latex.guesses import Guess
from derive.language.latex.sorts.doubts.step import Step, called, name_of, terms
from derive.language.walk import descendants

_MARKS = {"t": "a transpose", "H": "a transpose", "c": "a complement"}


def _indices(step: Step) -> Iterator[Guess]:
    """`x^0`, `V^\\pi`, the iterate `x^{k+1} = x^k - g` and the sample in `E[Y | X^n]`."""
    raised = [power for power in step.powers if step.number(power.left)]
    if not raised:
        return
    conditions = [part for mean in step.means for part in mean.conditions]
    passed = [part for call in step.calls if not step.is_built_in(call) for part in call.arguments]
    defined = [c.operands[0] for c in step.comparisons if c.relations == ("=",)]
    lettered = [name_of(power.left) for power in raised if free_names([power.right])]
    for power in raised:
        name, exponent = name_of(power.left), power.right
        is_a_power = f"the superscript of `{name}` is a power"
        if exponent in (Number("0"), Number("1"), Name("pi")):
            yield Guess("condition", is_a_power)
        elif free_names([exponent]):
            is_never_bare = lettered.count(name) == step.counts[name]
            if power in conditions or (is_never_bare and power in defined and _is_next(exponent)):
                yield Guess("condition", is_a_power)
            elif is_never_bare and (power in passed or f"{name}star" in step.entries):
                yield Guess("excuse", f"the superscript of `{name}` may be an index")
            else:
                yield Guess("gap", f"the superscript of `{name}` may be an index")


def _is_next(exponent: Formula) -> bool:
    match exponent:
        case Binary("+", Name(), Number("1")):
            return True
    return False


def _bracketed(step: Step) -> Iterator[Guess]:
    """`a^{[2]}` and `(fg)^{(2)}`."""
    for power in step.powers if step.entries else ():
        if isinstance(power.right, Group) and isinstance(power.right.inner, Name | Number):
            if not step.entries.keys().isdisjoint(free_names([power.left])):
                yield Guess("condition", "a superscript in brackets is a power")


def _marks(step: Step) -> Iterator[Guess]:
    """A letter that stands nowhere but above other letters."""
    for letter in sorted(_MARKS.keys() & step.entries.keys()):
        bases = [power.left for power in step.powers if power.right == Name(letter)]
        has_numerals = any(isinstance(part, Number) for base in bases for part in descendants(base))
        if len(bases) == step.counts[letter] and not has_numerals:
            yield Guess("excuse", f"`^{letter}` may be {_MARKS[letter]}")


def _reach(step: Step) -> Iterator[Guess]:
    """The power in `\\operatorname{tr}(A + B)^2`, `E[X + Y]^2` and `\\partial f^2` may be taken first."""
    for power in step.powers:
        base = power.left
        entry = step.scope.entry(base)
        if entry and "partial" in entry.symbol.look.marks:
            yield Guess("condition", "the power after a derivative is a power of the derivative")
        elif isinstance(base, Call) and called(base) == "trace" and isinstance(base.arguments[0], Binary):
            is_open = len(list(terms(base.arguments[0]))) > 1 or isinstance(ungrouped(power.right), Unary)
            yield Guess(
                "condition" if is_open else "excuse", "the power after a trace is a power of the trace"
            )
        elif isinstance(base, Moment) and base.operator == "E" and step.entries:
            if len(list(terms(base.body))) > 1 or called(base.body) == "sum":
                yield Guess("doubt", "the power after `E[...]` may be under the mean")


RULES = (_indices, _bracketed, _marks, _reach)
