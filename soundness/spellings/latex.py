"""Spells a formula in LaTeX as some author might, sloppy habits included."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from soundness.spellings import laws, matrices
from soundness.spellings.trees import Tree

SUM, TERM, FACTOR, ATOM = range(4)


class Text(NamedTuple):
    """`level` is how tightly it holds together. An `open` one would take in a factor that follows it."""

    latex: str
    level: int = ATOM
    open: bool = False


class Speller:
    def __init__(self, random: Random) -> None:
        self.random = random

    def pick(self, *options: str) -> str:
        return self.random.choice(options)

    def sometimes(self, chance: float = 0.5) -> bool:
        return self.random.random() < chance

    def around(self, latex: str, left: str, right: str) -> str:
        sizes = [("", "")] * 3 + [
            (r"\left", r"\right"),
            (r"\bigl", r"\bigr"),
            (r"\Big", r"\Big"),
            (r"\mleft", r"\mright"),
        ]
        before, after = self.random.choice(sizes)
        return f"{before}{left} {latex} {after}{right} "

    def bracketed(self, latex: str) -> str:
        return self.around(latex, *self.random.choice([("(", ")")] * 5 + [("[", "]"), (r"\{", r"\}")]))

    def at_least(self, formula: Tree, level: int, closed: bool = False) -> Text:
        text = self.spell(formula)
        return Text(self.bracketed(text.latex)) if text.level < level or (closed and text.open) else text

    def script(self, latex: str) -> str:
        return latex + " " if len(latex) == 1 and self.sometimes() else f"{{{latex}}}"

    def spell(self, formula: Tree) -> Text:
        method = {"+": "add", "-": "add", "*": "times", "/": "divide", "^": "power"}.get(formula.operator)
        if formula.operator in ("exp", "log", "sin", "cos"):
            method = "function"
        if formula.operator in ("sum", "prod", "maximum"):
            method = "operator"
        if formula.operator in matrices.FUNCTIONS:
            method = "linear"
        if formula.operator in laws.FUNCTIONS:
            method = "law"
        if method:
            return getattr(self, method)(formula.operator, *formula.parts)  # type: ignore[no-any-return]
        return (
            self.chance(formula)
            if formula.operator in ("E", "Var", "P", "indicator")
            else self.other(formula)
        )

    def add(self, sign: str, left: Tree, right: Tree) -> Text:
        first, second = self.spell(left), self.at_least(right, TERM)
        return Text(f"{first.latex} {sign} {second.latex}", SUM, second.open)

    def times(self, _: str, left: Tree, right: Tree) -> Text:
        first, second = self.at_least(left, TERM, closed=True), self.at_least(right, FACTOR)
        joins = ["", "", " ", r"\, ", r" \cdot ", r" \times "]
        if (
            second.latex[0].isdigit()
            or "/" in first.latex
            or (first.latex[0].isdigit() and "frac" in second.latex[:6])
        ):
            joins = joins[-2:]
        join = self.pick(*joins)
        apart = " " * (not join and first.latex[-1].isalpha() and "\\" in first.latex[-8:])
        return Text(first.latex + apart + join + second.latex, TERM, second.open)

    def divide(self, _: str, upper: Tree, lower: Tree) -> Text:
        if self.sometimes(0.3):
            sloppy = (
                lower.operator == "*"
                and lower.parts[0].operator == "number"
                and lower.parts[1].operator == "name"
            )
            divisor = lower.parts[0].parts[0] + self.spell(lower.parts[1]).latex if sloppy else ""
            divisor = divisor or self.at_least(lower, FACTOR, closed=True).latex
            return Text(f"{self.at_least(upper, TERM, closed=True).latex}/{divisor}", TERM, sloppy)
        top, bottom = self.spell(upper).latex, self.spell(lower).latex
        if self.sometimes(0.1):
            return Text(rf"{{{top} \over {bottom}}}", FACTOR)
        command = self.pick(r"\frac", r"\frac", r"\dfrac", r"\tfrac")
        return Text(f"{command} {self.script(top)}{self.script(bottom)}", FACTOR)

    def power(self, _: str, base: Tree, exponent: Tree) -> Text:
        raised = "^" + self.script(self.spell(exponent).latex.strip())
        if base.operator in ("sin", "cos", "log") and self.sometimes():
            return Text(
                f"\\{base.operator}{raised}{self.around(self.spell(base.parts[0]).latex, '(', ')')}", FACTOR
            )
        if base.operator == "member" and not base.parts[1] and self.sometimes():
            return Text(f"a{raised}_{base.parts[0]} ", FACTOR)
        return Text(self.at_least(base, ATOM, closed=True).latex + raised, FACTOR)

    def function(self, name: str, argument: Tree) -> Text:
        inner = self.spell(argument)
        if name == "exp" and self.sometimes():
            return Text(self.pick("e", r"\mathrm{e}", r"{\rm e}") + "^" + self.script(inner.latex), FACTOR)
        word = self.pick("\\" + name, "\\" + name, rf"\operatorname{{{name}}}", rf"\mathrm{{{name}}}")
        monomial = argument.operator == "*" and [part.operator for part in argument.parts] == [
            "number",
            "name",
        ]
        if monomial and self.sometimes():
            return Text(
                f"{word} {argument.parts[0].parts[0]}{self.spell(argument.parts[1]).latex}", FACTOR, True
            )
        if (
            inner.level >= FACTOR
            and inner.latex[0] not in "([{"
            and not inner.latex.startswith(_SIZED)
            and self.sometimes()
        ):
            return Text(f"{word} {inner.latex}", FACTOR, True)
        enclosed = self.bracketed(inner.latex)
        return Text(word + (f"{{{enclosed}}}" if self.sometimes(0.15) else enclosed), FACTOR)

    def operator(self, name: str, index: str, body: Tree) -> Text:
        ranges = [
            rf"_{{{index}=1}}^n ",
            rf"^{{n}}_{{{index} = 1}}",
            rf"_{{1 \le {index} \leq n}}",
            rf"_{{{index} \in [n]}}",
        ]
        ranges += [
            rf"_{{{index} \in \{{1, \dots, n\}}}}",
            rf"_{{{index}=1,\ldots,n}}",
            rf"_{{0 < {index} < n + 1}}",
        ]
        sign = {"sum": self.pick(r"\sum", r"\sum\limits"), "prod": r"\prod", "maximum": r"\max"}[name]
        # A body that is a sum is sometimes left without brackets, if its last term shows the index.
        last = body.parts[-1]
        sloppy = (
            body.operator == "+"
            and last.operator == "member"
            and last.parts[0] == index
            and self.sometimes(0.3)
        )
        inner = self.spell(body) if sloppy else self.at_least(body, TERM)
        return Text(f"{sign}{self.pick(*ranges)} {inner.latex}", SUM if sloppy else FACTOR, True)

    def word(self, *names: str) -> str:
        return self.pick(r"\operatorname", r"\mathrm", r"\text", r"\mathsf") + f"{{{self.pick(*names)}}}"

    def transposed(self, formula: Tree) -> str:
        return self.at_least(formula, ATOM).latex + self.pick(
            r"^\top ", "^T ", r"^{\mathsf T}", r"^{\intercal}"
        )

    def linear(self, operator: str, *parts: Tree) -> Text:
        match operator, parts:
            case "identity", ():
                return Text(self.pick("I", r"\mathbf{I}", "I_d "))
            case "transpose", (matrix,):
                return Text(self.transposed(matrix), FACTOR)
            case "inverse" | "square", (matrix,):
                power = "^{-1}" if operator == "inverse" else "^2 "
                return Text(self.at_least(matrix, ATOM).latex + power, FACTOR)
            case "matrix plus" | "matrix minus", (left, right):
                return self.add("+" if operator == "matrix plus" else "-", left, right)
            case "matrix product" | "scaled matrix" | "applied", (left, right):
                join = self.pick("", "", " ", r"\,", r" \cdot ")
                return Text(self.at_least(left, TERM).latex + join + self.at_least(right, FACTOR).latex, TERM)
            case "outer", (left, right):
                return Text(self.spell(left).latex + self.transposed(right), TERM)
            case "form", (left, matrix, right):
                column = self.linear("applied", matrix, right).latex
                if self.sometimes(0.3):
                    return Text(self.around(f"{self.spell(left).latex}, {column}", r"\langle", r"\rangle"))
                return Text(self.transposed(left) + column, TERM)
            case "trace" | "det", (matrix,):
                word = self.word("tr", "Tr", "trace") if operator == "trace" else r"\det"
                if matrix.operator == "matrix" and self.sometimes():
                    return Text(f"{word} {self.spell(matrix).latex}", FACTOR, True)
                return Text(word + self.bracketed(self.spell(matrix).latex), FACTOR)
        return Text(self.bars(self.spell(parts[0]).latex) + "_" + self.pick(*_NORMS[operator]))

    def bars(self, inner: str) -> str:
        return self.pick(
            rf"\|{inner}\|",
            rf"\lVert {inner}\rVert ",
            rf"\left\Vert {inner}\right\Vert ",
            rf"\norm{{{inner}}}",
        )

    def law(self, operator: str, *parts: Tree) -> Text:
        first, *others = written = [self.spell(part).latex for part in parts]
        match operator:
            case "moment":
                word = self.pick(r"\mathbb{E}", r"\E", r"\mathbf{E}")
                return Text(rf"{word}_{{z \sim {first}}}" + self.around(f"z^{others[0]}", "[", "]"), FACTOR)
            case "KL":
                word = self.pick(self.word("KL"), "D_{KL}", r"D_{\mathrm{KL}}", "KL", "D")
                between = self.pick(r" \| ", r"\,\|\,", " || ", r" \parallel ", *[", "] * (word != "D"))
                return Text(word + self.around(between.join(written), "(", ")"), FACTOR)
            case "TV":
                word = self.pick(self.word("TV"), "d_{TV}", r"d_{\mathrm{TV}}")
                return Text(word + self.around(", ".join(written), "(", ")"), FACTOR)
            case "entropy":
                return Text(self.pick("H", r"\mathrm{H}") + self.around(first, "(", ")"), FACTOR)
            case "die":
                members = self.pick(r"\{1, \dots, n\}", r"(\{1, \ldots, n\})", "([n])")
                return Text(self.word(*_LAWS["uniform"]) + members)
        word = self.pick(self.word(*_LAWS[operator]), *[r"\mathcal{N}", "N"] * (operator == "Normal"))
        brackets = self.pick("()", *["[]"] * (operator == "uniform"))
        return Text(word + self.around(", ".join(written), *brackets))

    def event(self, formula: Tree) -> str:
        relation, left, right = formula.parts
        sign = {"<=": self.pick(r"\le", r"\leq", r"\leqslant", "≤"), ">=": self.pick(r"\ge", r"\geq", "≥")}
        return f"{self.spell(left).latex} {sign.get(relation, relation)} {self.spell(right).latex}"

    def chance(self, formula: Tree) -> Text:
        (body,) = formula.parts
        if formula.operator == "P":
            word = self.pick(
                r"\Pr", r"\mathbb{P}", r"\mathbb P", "P", r"\P", r"\mathbf{P}", r"\operatorname{Pr}"
            )
            return Text(word + self.bracketed(self.event(body)), FACTOR)
        if formula.operator == "indicator":
            word, event = (
                self.pick(r"\mathbf{1}", r"\mathbb{I}", r"\mathbbm{1}", r"\textbf{1}"),
                self.event(body),
            )
            return Text(word + self.pick(rf"_{{{event}}}\cdot 1", rf"\{{{event}\}}", f"[{event}]"), TERM)
        inner = self.spell(body)
        if formula.operator == "Var":
            word = self.pick(r"\operatorname{Var}", r"\mathrm{Var}", r"\text{Var}", r"\Var", r"\mathbb{V}")
            return Text(word + self.bracketed(inner.latex), FACTOR)
        word = self.pick(
            r"\mathbb{E}", r"\mathbb E", r"\E", r"\mathbf{E}", r"\mathop{{}\mathbb{E}}", r"\mathsf{E}"
        )
        if (
            inner.latex.startswith("X")
            and inner.level >= TERM
            and not any(s in inner.latex for s in _ENDS_A_MEAN)
        ):
            return Text(f"{word} {inner.latex}", FACTOR, True)
        if self.sometimes(0.25):
            return Text(word + self.around(inner.latex, "(", ")"), FACTOR, True)
        return Text(self.pick(word, word, "E") + self.around(inner.latex, "[", "]"))

    def other(self, formula: Tree) -> Text:
        parts = [self.spell(part).latex if isinstance(part, Tree) else part for part in formula.parts]
        match formula.operator, parts:
            case "number", [text]:
                return Text(self.pick(text, text, text.replace(".", "{,}")))
            case "name" | "random" | "vector" | "matrix", [name]:
                return Text(self.pick(r"\lambda ", r"\lambda ", "λ") if name == "lambda" else name)
            case "member", [index, shift]:
                return Text("a_" + self.script(index + (f"{shift:+}" if shift else "")))
            case "negative", _:
                inner = self.at_least(formula.parts[0], TERM)
                return Text("-" + inner.latex, SUM, inner.open)
            case "sqrt", [inner]:
                return Text(rf"\sqrt {self.script(inner)}", FACTOR)
            case "cube root", [inner]:
                return Text(rf"\sqrt[3]{{{inner}}}", FACTOR)
            case "abs", [inner]:
                bare = "|" not in inner and "vert" not in inner.lower() and self.sometimes()
                return Text(
                    f"|{inner}|"
                    if bare
                    else self.pick(rf"\left|{inner}\right|", rf"\lvert {inner}\rvert ", rf"\abs{{{inner}}}")
                )
            case "floor", [inner]:
                return Text(self.around(inner, r"\lfloor", r"\rfloor"))
            case "max" | "min" as name, [left, right]:
                return Text(f"\\{name}{self.bracketed(f'{left}, {right}')}", FACTOR)
            case "f", [inner]:
                return Text("f" + self.around(inner, "(", ")"))
            case "factorial", _:
                return Text("(n+1)!", FACTOR)
            case "binomial", _:
                return Text(self.pick(r"\binom{2n}{n}", r"{2n \choose n}", r"\dbinom{2n}n "), FACTOR)
            case "integral", [low, high, power, constant]:
                d = self.pick(r"\,dt", " dt", r"\,\mathrm{d}t", r"\dd t")
                body = self.pick(f"(t^{power} + {constant})", f"t^{power} + {constant}")
                return Text(rf"\int_{self.script(low)}^{self.script(high)} {body}{d} ", FACTOR, True)
            case "scaled", [number, vector]:
                return Text(f"{number} {vector}", TERM)
            case "vector sum", [sign, left, right]:
                return Text(f"{left} {sign} {right}", SUM)
            case "norm", [inner]:
                return Text(self.bars(inner) + self.pick("", "_2 "))
            case "Cov", [left, right]:
                return Text(self.word("Cov", "cov") + self.bracketed(f"{left}, {right}"), FACTOR)
        if self.sometimes():
            return Text(self.around(f"{parts[0]}, {parts[1]}", r"\langle", r"\rangle"))
        return Text(self.transposed(formula.parts[0]) + self.at_least(formula.parts[1], ATOM).latex, TERM)


_SIZED = (r"\left", r"\big", r"\Big", r"\mleft", r"\{")
_ENDS_A_MEAN = ("E", "P", "V", "/", r"\cdot", r"\times")
_NORMS = {
    "frobenius_norm": ("F ", r"{\mathrm{F}}", r"{\text{Fro}}"),
    "operator_norm": ("{op}", r"{\mathrm{op}}", "2 "),
    "norm 1": ("1 ", r"{\ell_1}"),
    "norm oo": (r"\infty ", r"{\infty}"),
}
_LAWS = {
    "Bernoulli": ("Ber", "Bern", "Bernoulli"),
    "Binomial": ("Bin", "Binom", "Binomial"),
    "Poisson": ("Poi", "Pois", "Poisson"),
    "Geometric": ("Geom", "Geo"),
    "Normal": ("Normal", "N"),
    "Exponential": ("Exp", "Exponential"),
    "uniform": ("Unif", "Uniform", "U"),
}
