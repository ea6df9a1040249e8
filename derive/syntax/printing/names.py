"""How names look. Two names of one scope never look alike."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace

from derive.syntax import formulas as tree
from derive.syntax.printing.boxes import (
    Accent,
    Box,
    Digits,
    Glyph,
    Letter,
    Script,
    Word,
    attach,
    joined,
    nucleus,
)

_SMALL_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau"
_SMALL_GREEK += " upsilon phi chi psi omega"
_CAPITAL_GREEK = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"  # the others look Latin


def _greek(name: str) -> str:
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


LETTERS = {name: _greek(name) for name in f"{_SMALL_GREEK} {_CAPITAL_GREEK}".split()} | {
    "phi": "\N{GREEK PHI SYMBOL}",
    "ell": "\N{SCRIPT SMALL L}",
}
CONSTANTS: dict[str, Box] = {
    "oo": Glyph("∞"),
    "real": Letter("R", "blackboard"),
    "int": Letter("Z", "blackboard"),
    "nat": Letter("N", "blackboard"),
}
PRIME = Glyph("\N{PRIME}")
STAR = Glyph("\N{ASTERISK OPERATOR}")


@dataclass(frozen=True)
class Scope:
    """What is known of the names around a formula. A document has one; a lone formula has none."""

    looks: Mapping[str, Box] = field(default_factory=dict)
    functions: frozenset[str] = frozenset()  # the user's names that can stand before arguments


def spelled(name: str) -> Box:
    """The look of a name that has no other: different names are spelled differently."""
    if name in CONSTANTS:
        return CONSTANTS[name]
    if name in LETTERS or (len(name) == 1 and name.isascii() and name.isalpha()):
        return Letter(LETTERS.get(name, name))
    return Word(name)


def look_of(look: tree.Formula) -> Box | None:
    """The box for the right side of `notation`, or None if it is not a decorated name."""
    match look:
        case tree.Name(name) if name not in CONSTANTS and name != "pi":
            return spelled(name)
        case tree.Prime(inner):
            return look_of(tree.Call(tree.Name("prime"), (inner,)))
        case tree.Call(tree.Name(mark), (inner,), ()) if base := look_of(inner):
            return _decorated(mark, base)
        case tree.Index(inner, indices) if (base := look_of(inner)) and not _has_subscript(base):
            marks = [Digits(i.text) if isinstance(i, tree.Number) else look_of(i) for i in indices]
            return attach(base, below=joined(filter(None, marks))) if all(marks) else None
    return None


def _decorated(mark: str, base: Box) -> Box | None:
    match mark, base:
        case (("hat" | "bar" | "tilde" | "cal" | "bold"), Script(inner)):
            decorated = _decorated(mark, inner)
            return replace(base, base=decorated) if decorated and isinstance(base, Script) else None
        case (("hat" | "bar" | "tilde") as accent, _):
            return Accent(accent, base)
        case "prime", Script(above=Glyph(primes)) if primes.strip(PRIME.character) == "":
            return replace(base, above=Glyph(primes + PRIME.character))
        case (("star" | "prime"), _):
            return attach(base, above=STAR if mark == "star" else PRIME)
        case "cal", Letter(character, "italic") if "A" <= character <= "Z":
            return Letter(character, "cal")
        case "bold", Letter(character, "italic"):
            return Letter(character, "bold")
    return None


def _has_subscript(box: Box) -> bool:
    return isinstance(box, Script) and box.below is not None


def _customary(name: str) -> Box | None:
    """`x1` and `x_1` as a subscript, and `eps` as the letter."""
    if name == "eps":
        return spelled("epsilon")
    parts = re.fullmatch(r"([A-Za-z]+)(?:_?([0-9]+)|_([A-Za-z]+))", name)
    if parts is None or not isinstance(base := spelled(parts[1]), Letter):
        return None
    return attach(base, below=joined([Digits(parts[2]) if parts[2] else spelled(parts[3])]))


def nodes(node: object) -> Iterator[tree.Node]:
    """All the syntax nodes in a node or a tuple, outermost first."""
    waiting = [node]
    while waiting:
        item = waiting.pop()
        if isinstance(item, tuple):
            waiting.extend(reversed(item))
        elif isinstance(item, tree.Node):
            yield item
            waiting.extend(getattr(item, part.name) for part in reversed(fields(item)) if part.compare)


def names_in(node: object) -> list[str]:
    """The names that formulas mention or bind, in order of first appearance."""
    names: list[str] = []
    for item in nodes(node):
        if isinstance(item, tree.Name | tree.Clause):
            names.append(item.name)
        elif isinstance(item, tree.Function):
            names.extend(item.parameters)
    return list(dict.fromkeys(names))


def choose_looks(
    formulas: tuple[tree.Formula, ...], names: Iterable[str], notations: Mapping[str, tree.Formula]
) -> dict[str, Box]:
    """A look for each name. One that could be taken for another name, or for `x[i]` or `f'`, is spelled."""
    wishes = {
        name: look_of(notations[name]) if name in notations else _customary(name)
        for name in [*names, *names_in(formulas)]
    }
    looks = {name: wish or spelled(name) for name, wish in wishes.items()}
    everything = list(nodes(formulas))
    indexed = names_in(tuple(n.base for n in everything if isinstance(n, tree.Index)))
    derived = names_in(tuple(n.function for n in everything if isinstance(n, tree.Prime)))
    while True:
        uses = Counter(looks.values())
        families = [looks[name] for name in indexed]
        differentiated = [nucleus(looks[name]) for name in derived]
        confusing = [
            name
            for name, look in looks.items()
            if look != spelled(name)
            and (
                uses[look] > 1
                or (_has_subscript(look) and _without_subscript(look) in families)
                or (_is_primed(look) and nucleus(look) in differentiated)
            )
        ]
        if not confusing:
            return looks
        looks |= {name: spelled(name) for name in confusing}


def _without_subscript(box: Box) -> Box:
    if not isinstance(box, Script):
        return box
    return replace(box, below=None) if box.above else box.base


def _is_primed(box: Box) -> bool:
    return isinstance(box, Script) and isinstance(box.above, Glyph) and PRIME.character in box.above.character
