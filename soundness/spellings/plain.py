"""Spells a formula in the plain notation, with the symbols that pasting from a PDF brings along."""

from __future__ import annotations

from random import Random

from soundness.spellings.trees import Tree

_LEVELS = {"+": 0, "-": 0, "vector sum": 0, "negative": 0, "*": 1, "/": 1, "scaled": 1, "^": 2}
# The arguments fill the holes, in brackets if they need them.
_TEMPLATES = {
    "identity": "identity(dimension)",
    "square": "({}^2)",
    **dict.fromkeys(("matrix product", "scaled matrix", "applied"), "({}*{})"),
    "matrix plus": "({} + {})",
    "matrix minus": "({} - {})",
    "form": "dot({}, {}*{})",
    "norm 1": "norm({}, 1)",
    "norm oo": "norm({}, oo)",
    "die": "uniform(1..{})",
    "moment": "E[z^{1} for z ~ {0}]",
}
_SIGNS = {
    "-": ("-", "−", "–"),
    "*": ("*", "·", "×", "⋅"),
    "/": ("/", "÷"),
    "^": ("^", "**"),
    "<=": ("<=", "≤"),
    ">=": (">=", "≥"),
    "lambda": ("lambda", "λ"),
    "in": ("in", "∈"),
    "log": ("log", "ln"),
    "0.25": ("0.25", ".25", "25e-2"),
}


def spell(formula: Tree, random: Random) -> str:
    def sign(text: str) -> str:
        return random.choice(_SIGNS.get(text, (text,)))

    def at_least(part: Tree, level: int) -> str:
        text = spell(part, random)
        return f"({text})" if _LEVELS.get(part.operator, 3) < level or random.random() < 0.05 else text

    operator, parts = formula.operator, formula.parts
    space = random.choice(("", " "))
    if template := _TEMPLATES.get(operator):
        return template.format(*(at_least(part, 3) for part in parts))
    match operator, parts:
        case "number" | "name" | "random" | "vector" | "matrix", (text,):
            return sign(text)
        case "member", (index, shift):
            return f"a[{index}{shift:+}]" if shift else f"a[{index}]"
        case "negative", (inner,):
            return sign("-") + at_least(inner, 1)
        case "^", (base, Tree("number", (digit,))) if random.random() < 0.3:
            return at_least(base, 3) + "²³"[int(digit) - 2]
        case "+" | "-" | "*" | "/" | "^", (left, right):
            level = _LEVELS[operator]
            return (
                at_least(left, level + (operator == "^"))
                + space
                + sign(operator)
                + space
                + at_least(right, level + 1)
            )
        case "scaled", (left, right):
            return at_least(left, 1) + sign("*") + at_least(right, 2)
        case "vector sum" | "event", (between, left, right):
            return f"{at_least(left, 0)} {sign(between)} {at_least(right, 0)}"
        case "cube root", (inner,):
            text = at_least(inner, 1)
            return f"(if {text} < 0 then -(-{text})^(1/3) else ({text})^(1/3))"
        case "factorial" | "binomial", ():
            return "factorial(n + 1)" if operator == "factorial" else "binomial(2*n, n)"
        case "integral", (low, high, power, constant):
            ends = f"{at_least(low, 3)} .. {at_least(high, 3)}"
            return f"integral(t^{power} + {at_least(constant, 1)} for t in {ends})"
        case "sum" | "prod" | "maximum", (index, body):
            return f"{operator.removesuffix('imum')}({at_least(body, 0)} for {index} {sign('in')} 1..n)"
        case "E" | "Var", (body,):
            return f"{operator}[{at_least(body, 0)}]"
    return f"{sign(operator)}({', '.join(spell(part, random) for part in parts)})"
