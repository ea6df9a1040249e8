"""Letters that may vary unseen: with a bound variable, or with the outcome."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derive.language.binding import binds, free_names
from derive.language.formulas import Call, Comparison, Formula, Index, Moment, Name, Node, Range
from derive.language.latex.grammar.scope import mentions
from derive.language.latex.guesses import Guess
from derive.language.latex.sorts.chance import layers_of
from derive.language.latex.sorts.doubts.step import Step, called, name_of, terms
from derive.language.latex.sorts.symbols import FUNCTION_LETTERS, Look
from derive.language.latex.typography.vocabulary import GREEK
from derive.language.walk import children, descendants

_DEPENDENT = FUNCTION_LETTERS | set("uvwyz")
_OPERATORS = frozenset({"sum", "prod", "max", "min", "sup", "inf", "integral", "limit", "diff"})
_NOISES = frozenset({"eta", "delta"})
_ITERATES = frozenset({"x", "w", "theta"})
_PROCESSES = frozenset("abpqs")


def binders_in(nodes: Iterable[Node]) -> Iterator[tuple[str, str, Formula]]:
    """Each operator, with its variable and its body."""
    for node in nodes:
        match node:
            case Call(Name("diff" | "limit" as operator), (body, Name(name), *_)):
                yield operator, name, body
            case Call(Name(operator), (body,), clauses) if operator in _OPERATORS:
                yield from ((operator, clause.name, body) for clause in clauses)
            case Moment(_, body, _, clauses):
                yield from (("E", clause.name, body) for clause in clauses)


def _hidden(step: Step) -> Iterator[Guess]:
    """In `\\frac{d}{dx} y` and `\\int_0^1 f\\,dx`, the letter may stand for a function of `x`."""
    for operator, variable, body in binders_in(step.nodes):
        inside = [node.name for node in descendants(body) if isinstance(node, Name)]
        for name in sorted(set(free_names([body])) - {variable} - _visibly_varying(body, variable)):
            entry = step.scope.entry(Name(name))
            look = entry.symbol.look if entry else Look(name)
            suggestive = look.stem in _DEPENDENT or (len(look.stem) > 1 and look.stem not in GREEK)
            alone = step.counts[name] == inside.count(name)
            may_vary = (
                (operator == "diff" and suggestive)
                or ((alone or operator in ("E", "limit")) and not mentions(body, variable))
                or (alone and operator in ("diff", "integral", "limit") and look.stem in FUNCTION_LETTERS)
                or (operator, variable, name) == ("E", "x", "y")  # the label of an example
            )
            is_open = entry is not None and entry.shape not in ("set", "law")
            if (is_open and may_vary) or any(_defines(given, name, variable) for given in step.givens):
                yield Guess("condition", f"`{name}` does not vary with `{variable}`")


def _visibly_varying(body: Formula, variable: str) -> set[str]:
    applications = (
        node for node in descendants(body) if isinstance(node, Call | Index) and mentions(node, variable)
    )
    return {name for node in applications for name in free_names([next(children(node))])[:1]}


def _defines(given: Formula, name: str, variable: str) -> bool:
    match given:
        case Comparison((Name(left), right), ("=",)):
            return left == name and mentions(right, variable)
    return False


def _bound_under_means(step: Step) -> Iterator[Guess]:
    """`\\inf_Y E[(X - Y)^2]` and `\\sup_f E[f]` may run over random variables."""
    for call in step.calls:
        for clause in call.clauses:
            entry = step.scope.entry(Name(clause.name))
            if entry is None or isinstance(clause.domain, Range):
                continue
            look = entry.symbol.look
            if look.is_capital or "hat" in look.marks or look.stem in FUNCTION_LETTERS | {"tau", "xi"}:
                means = (
                    part for part in descendants(call) if isinstance(part, Moment) or called(part) == "P"
                )
                if any(_stands_bare(mean, clause.name) for mean in means):
                    yield Guess("condition", f"`{clause.name}` runs over values that are not random")


def _stands_bare(mean: Node, name: str) -> bool:
    """Not just as the last argument of a function, which is how a bound function is applied."""
    nodes = list(descendants(mean))
    applied = sum(
        isinstance(n, Call) and len(n.arguments) > 1 and n.arguments[-1] == Name(name) for n in nodes
    )
    return nodes.count(Name(name)) > applied


def _constant_by_its_letter(step: Step) -> Iterator[Guess]:
    """The `\\eta` of `X + \\eta` may be noise, and `a_t` an action, unless it also stands outside means."""
    suspects, iterates = set(), set()
    for mean in step.means:
        for part in descendants(mean.body):
            if isinstance(part, Index) and step.stem(part) in _PROCESSES and mentions(part, "t"):
                suspects.add(name_of(part))
            elif isinstance(part, Index) and not mean.conditions and _is_an_iterate(step, part):
                iterates.add(name_of(part))
        for total in (
            part for part in descendants(mean.body) if part in step.sums and isinstance(part, Formula)
        ):
            suspects |= {name_of(term) for term in terms(total) if step.stem(term) in _NOISES}
    formulas = (*step.givens, step.claim) if suspects else ()
    outside = {name for formula in formulas for name in layers_of(formula, step.scope).outside.names}
    for name in sorted((suspects - outside | iterates) & step.entries.keys()):
        if step.sorts.chance(step.entries[name].symbol) == "constant":
            yield Guess("condition", f"`{name}` is not random")


def _is_an_iterate(step: Step, member: Index) -> bool:
    """To take `x_t` out of a mean is a usual slip, so its standing outside shows nothing."""
    entry = step.scope.entry(member)
    return bool(entry and entry.symbol.look.stem in _ITERATES and free_names(member.indices) == ["t"])


def _outside_means(step: Step) -> Iterator[Guess]:
    layers = layers_of(step.claim, step.scope)
    for symbol in layers.outside.values if layers.averaged and not layers.conditional else ():
        if step.sorts.chance(symbol) == "random":
            yield Guess(
                "doubt", f"`E` may be meant given `{symbol.look.identifier}`, which stands outside it"
            )


def _quantified_again(step: Step) -> Iterator[Guess]:
    for name in binds(step.claim):
        if any(mentions(given, name) for given in step.givens):
            yield Guess(
                "doubt", f"the hypotheses on `{name}` may be meant for the `{name}` that is quantified"
            )


RULES = (_hidden, _bound_under_means, _constant_by_its_letter, _outside_means, _quantified_again)
