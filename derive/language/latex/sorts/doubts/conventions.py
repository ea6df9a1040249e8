"""Where authors differ: the letters of constants, the base of a logarithm, and what a word takes in."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.language.binding import free_names, ungrouped
from derive.language.formulas import Binary, Call, Comparison, Formula, Name, Number, Range
from derive.language.latex.grammar.scope import mentions
from derive.language.latex.guesses import Guess
from derive.language.latex.sorts.doubts.step import Step, called, factors, terms
from derive.language.latex.sorts.symbols import BASELESS_LOG, Look, Symbol
from derive.language.walk import descendants

_INFORMATION = ("entropy", "mutual_information", "conditional_information", "KL")
_E = (Name("e"), Call(Name("exp"), (Number("2"),)))
# The text of a set of numbers that are not real, or of a function that only they need.
_NOT_REAL = re.compile(r"(?:[CFK]<blackboard>|Z<blackboard> (?:_ (?:\{ )?\w|/)|(?:Re|Im)<)")


def _constants(step: Step) -> Iterator[Guess]:
    """`e` may be an error, and `\\pi` a law."""
    if not step.entries:
        return
    logs = {id(call.arguments[0]) for call in step.calls if called(call) == "log"}
    added = (list(terms(total)) for total in step.sums if id(total) not in logs) if step.counts["e"] else ()
    averaged = (factor for mean in step.means for term in terms(mean.body) for factor in factors(term))
    if "e" not in step.scope.declared and (
        any(_E[0] in parts and any(map(step.number, parts)) for parts in added)
        or any(factor in _E for factor in averaged)
    ):
        yield Guess("condition", "`e` is Euler's number")
    for sides in (
        c.operands for c in step.comparisons if step.counts["pi"] and "pi" not in step.scope.declared
    ):
        if Name("pi") in sides and any(Name("pi") in factors(side) != [side] for side in sides):
            yield Guess("condition", "`pi` is the number")


def _imaginary(step: Step) -> Iterator[Guess]:
    sorts = step.sorts
    turned = (factors(call.arguments[0]) for call in step.calls if called(call) == "exp")
    for name in ("i", "j"):
        entry = step.entries.get(name)
        if entry and not sorts.has("whole", entry.symbol) and not sorts.has("variable", entry.symbol):
            if name == "i" or any(Name("j") in product for product in turned):
                yield Guess("condition", f"`{name}` is a real number, not the imaginary unit")
    looks = (entry.symbol.look for entry in step.entries.values())
    if any(
        _NOT_REAL.match(look.label if look.stem == "_" else f"{look.stem}<{look.font}>") for look in looks
    ):
        yield Guess("condition", "all numbers here are real")
    elif (
        step.number(Name("z")) and step.counts["z"] and sorts.has("written", Symbol(Look("C", "blackboard")))
    ):
        yield Guess("condition", "`z` is real")


def _some_constant(step: Step) -> Iterator[Guess]:
    """`C` may be large enough, and change from side to side."""
    claim = step.claim
    if (
        "C" in step.entries
        and isinstance(claim, Comparison)
        and "A" not in step.entries
        and not step.is_an_equation
    ):
        if all(mentions(side, "C") for side in claim.operands):
            yield Guess("excuse", "`C` may stand for another constant on each side")
        elif not any(mentions(given, "C") for given in step.givens):
            yield Guess("doubt", "`C` may stand for a constant that is large enough")


def _bits(step: Step) -> Iterator[Guess]:
    if any(called(node) in _INFORMATION for node in step.claimed):
        sides = [side for node in step.claimed if isinstance(node, Comparison) for side in node.operands]
        if any(not free_names([side]) and side != Number("0") for side in sides):
            yield Guess("condition", "information is measured in nats, not bits")
        elif Call(Name("log"), (Number("2"),)) in step.claimed:
            yield Guess("doubt", "information may be meant in bits")


def _densities(step: Step) -> Iterator[Guess]:
    for law in (call.arguments[0] for call in step.calls if called(call) == "entropy" and step.entries):
        if isinstance(law, Call) and called(law) == "law" and isinstance(law.arguments[0], Binary):
            yield Guess("doubt", "the entropy may be that of a density")


def _logarithms(step: Step) -> Iterator[Guess]:
    """`2^{\\log n} = n` and `\\log 2n = 1 + \\log n` hold in another base, and `0 \\log 0` may be 0."""
    is_open = step.sorts.has("spelled", BASELESS_LOG)
    for node in step.claimed if step.counts["log"] else ():
        match node:
            case Binary("^", Number("2" | "10"), exponent) if is_open and mentions(exponent, "log"):
                yield Guess("excuse", "`log` may be meant to another base")
            case Comparison(sides) if is_open and _counts_digits([t for side in sides for t in terms(side)]):
                yield Guess("excuse", "`log` may be meant to another base")
            case Binary("*", left, right) if _weighs_log(left, right) or _weighs_log(right, left):
                yield Guess("gap", "`0 log 0` may be meant to be 0")


def _counts_digits(parts: list[Formula]) -> bool:
    """Whether a logarithm with a round number in it is compared with what has no logarithm."""
    rounded = [part for part in parts if isinstance(part, Call) and called(part) in ("floor", "ceil")]
    logs = [part for part in parts if isinstance(part, Call) and called(part) == "log"]
    others = [part for part in parts if part not in logs and part not in rounded]
    if all(isinstance(part, Number) for part in others):
        return bool(others) and (
            any(mentions(p, "log") for p in rounded) or any(map(_has_round_factor, logs))
        )
    return len(parts) == 2 and any(_is_round(log.arguments[0]) for log in logs)


def _has_round_factor(formula: Formula) -> bool:
    match ungrouped(formula):
        case Call(Name("log"), (inner,)):
            return _has_round_factor(inner)
        case Binary("*" | "/", left, right):
            return _has_round_factor(left) or _has_round_factor(right)
    return _is_round(formula)


def _is_round(formula: Formula) -> bool:
    """A power of 2 or of 10."""
    match ungrouped(formula):
        case Binary("^", base):
            return _is_round(base)
        case Number(text) if text.isdigit() and text != "1":
            return text.rstrip("0") == "1" or int(text).bit_count() == 1
    return False


def _weighs_log(weight: Formula, other: Formula) -> bool:
    """Whether the weight may be 0 where a logarithm in the other factor has no value."""
    logs = [node for node in descendants(other) if isinstance(node, Call) and node.function == Name("log")]
    inside = set(free_names(argument for log in logs for argument in log.arguments))
    return bool(logs) and (weight == Number("0") or not inside.isdisjoint(free_names([weight])))


def _fractions_that_count(step: Step) -> Iterator[Guess]:
    """Who sums up to `n/2` may take `n` to be even."""
    for call in step.calls:
        ranges = (clause.domain for clause in call.clauses if called(call) in ("sum", "prod"))
        ends = [end for span in ranges if isinstance(span, Range) for end in (span.low, span.high)]
        for end in (term for whole in ends for term in terms(whole)):
            is_broken = getattr(end, "operator", "") == "/" or called(end) in ("log", "sqrt")
            if is_broken and not step.entries.keys().isdisjoint(free_names([end])):
                yield Guess("excuse", "the end of a range may be meant to be whole")
        if called(call) == "factorial" and getattr(call.arguments[0], "operator", "") == "/":
            yield Guess("gap", "the factorial of a fraction may be meant")


def _stronger_words(step: Step) -> Iterator[Guess]:
    """For some, `increasing` is strict, and `a \\ne b \\ne c` speaks of all three."""
    claims_strictly = isinstance(step.claim, Comparison) and not {"<", ">", "!="}.isdisjoint(
        step.claim.relations
    )
    for given in step.givens if step.entries else ():
        match given:
            case Call(Name("increasing")) if claims_strictly:
                yield Guess("doubt", "`increasing` may be meant strictly")
            case Comparison(_, ("!=", "!=", *_)):
                yield Guess("doubt", "a chain of `!=` may be meant of each pair")
            case Binary("and", Call(Name("independent"), (_, last)), Call(Name("independent"), (first, _))):
                if last == first:
                    yield Guess("doubt", "a chain of independent variables may be meant of them all")


RULES = (
    _constants,
    _imaginary,
    _some_constant,
    _bits,
    _densities,
    _logarithms,
    _fractions_that_count,
    _stronger_words,
)
