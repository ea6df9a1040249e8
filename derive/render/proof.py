"""A proof as prose between aligned chains."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from derive.render import evidence
from derive.render.catalogue import Place, place
from derive.render.document import Inline, Nested, Paragraph, Reference, Step
from derive.render.english import English
from derive.render.layout import Flow
from derive.render.reasons import Citations, Facts, beside_a_line, in_a_sentence
from derive.render.statement import write_definitions
from derive.report import LineReport
from derive.syntax import proofs as script
from derive.syntax.binding import free_names, ungrouped
from derive.syntax.formulas import Binary, Clause, Comparison, Formula, Name, Node, Number, Range
from derive.syntax.printing.boxes import relation, row
from derive.syntax.printing.linear import RELATIONS, Level
from derive.syntax.walk import descendants

_CONNECTIVES = ("We have", "Moreover,", "Next,", "Also,")


@dataclass
class ProofWriter:
    english: English
    citations: Citations
    lines: dict[Place, LineReport]
    proved: bool  # whether every line holds, those without a report of their own too
    equation_numbers: Iterator[int]
    cited: frozenset[str] = frozenset()  # the local facts that need a number
    lower_ends: dict[str, Formula] = field(default_factory=dict)  # of the enclosing fact's variables

    def write(self, result: script.Result, facts: Facts, flow: Flow) -> None:
        optimised = [node.fact for node in descendants(result) if isinstance(node, script.Optimize)]
        self.cited = frozenset(optimised).union(*(line.reasons for line in self.lines.values()))
        goal = self.report(result.claim) if result.claim else None
        self.block(result.proof or (), facts, flow, goal, "the claim")

    def report(self, *nodes: Node) -> LineReport | None:
        return next((self.lines[place(node)] for node in nodes if place(node) in self.lines), None)

    def block(
        self, items: Sequence[script.ProofItem], outer: Facts, flow: Flow, goal: LineReport | None, name: str
    ) -> None:
        facts = dict(outer)
        last: script.ProofItem | None = None
        for position, item in enumerate(items):
            if isinstance(item, script.Hidden) and self.may_hide(item.step, items[position + 1 :]):
                if isinstance(item.step, script.Have | script.Obtain) and item.step.name:
                    facts[item.step.name] = ()
                continue
            item = item.step if isinstance(item, script.Hidden) else item
            if isinstance(item, script.Conclude):
                self.conclude(self.report(item) or goal, item.reasons, facts, flow, name)
            else:
                self.item(item, facts, flow)
            last = item if isinstance(item, script.Step) else last
        open_goal = goal is not None and goal.verdict != "proved"
        if isinstance(last, script.Conclude | script.Todo):
            return
        if open_goal or not isinstance(last, script.Cases | script.Induction) and (goal or last is None):
            ends_in_goal = isinstance(last, script.Chain) and not self.citations.telling(goal, (), facts)
            if open_goal or not ends_in_goal:
                self.conclude(goal, (), facts, flow, name)

    def may_hide(self, step: script.Step, later: Sequence[script.ProofItem]) -> bool:
        """What is not proved is shown whatever its author asked, and so is the choice of a name in use."""
        if isinstance(step, script.Obtain):
            in_use = free_names(item for item in later if not isinstance(item, script.Hidden))
            if any(variable.name in in_use for variable in step.variables):
                return False
        reports = [self.report(node) for node in descendants(step)]
        unfinished = any(isinstance(node, script.Todo) for node in descendants(step))
        return not unfinished and all(report.verdict == "proved" for report in reports if report)

    def item(self, item: script.ProofItem, facts: dict[str, Inline], flow: Flow) -> None:
        match item:
            case script.Text():
                flow.prose(self.english.prose(item))
            case script.Define():
                write_definitions("Define", [item], self.english, flow)
            case script.Chain():
                self.lead_in(flow)
                self.chain(item, facts, flow, Step(()))
            case script.Have():
                self.have(item, facts, flow)
            case script.Obtain():
                flow.say(("Choose ", *self.english.variables(item.variables, None), " such that"))
                step = self.step(self.report(item), item.reasons, facts)
                self.formula(item.formula, self.numbered(item.name, step, facts), flow)
            case script.Optimize():
                self.optimize(item, facts, flow)
            case script.Cases(cases):
                if not flow.after_prose:
                    flow.say(("We distinguish cases.",))
                for case in cases:
                    heading = (
                        ("Case ", *self.english.math(case.condition), ".")
                        if case.condition
                        else ("Otherwise.",)
                    )
                    self.nested(heading, case.proof, facts, flow, self.report(case), "this")
            case script.Induction():
                self.induction(item, facts, flow)
            case script.Todo():
                flow.blocks.append(Paragraph(("The rest of this argument is missing.",), "To do"))

    def lead_in(self, flow: Flow) -> None:
        """A word before a display that no prose leads up to."""
        if not flow.after_prose:
            position = len(flow.blocks) // 2
            flow.say((_CONNECTIVES[position and 1 + (position - 1) % (len(_CONNECTIVES) - 1)],))

    def step(self, line: LineReport | None, written: Sequence[script.Reason], facts: Facts) -> Step:
        reasons = self.citations.printed(line, written, facts)
        method = (line.method,) if line and line.method and line.verdict == "proved" else ()
        return Step(
            lines=(),
            reason=beside_a_line(reasons) or method,
            mark="" if line is None and self.proved else evidence.mark_of(line),
            details=evidence.details(line, self.citations.every(line, facts), self.english),
            fault=evidence.fault(line, self.english),
        )

    def numbered(self, name: str | None, step: Step, facts: dict[str, Inline]) -> Step:
        if name is None or name not in self.cited:
            return step
        number = next(self.equation_numbers)
        step = replace(step, tag=f"({number})", anchor=f"equation-{number}")
        facts[name] = (Reference(step.tag, step.anchor),)
        return step

    def formula(self, formula: Formula, step: Step, flow: Flow) -> None:
        setter, formula = self.english.display, ungrouped(formula)
        if isinstance(formula, Comparison) and len(formula.relations) == 1:
            symbol, (left, right) = relation(RELATIONS[formula.relations[0]]), formula.operands
            flow.chain(setter.box(left, Level.SUM), [(row(symbol, setter.box(right, Level.SUM)), step)])
        else:
            flow.show([(self.english.fact(formula, setter), step)])

    def chain(self, chain: script.Chain, facts: Facts, flow: Flow, whole: Step) -> None:
        """`whole` has the tag and any mark of the fact that the chain states; they go on its last line."""
        setter = self.english.display
        sides = [chain.first, *(link.right for link in chain.links)]
        first, *rest = (setter.box(side, Level.SUM) for side in sides)
        steps = [self.step(self.report(link), link.reasons, facts) for link in chain.links]
        if whole.mark and not any(step.mark for step in steps):
            steps[-1] = replace(steps[-1], mark=whole.mark, fault=whole.fault)
        steps[-1] = replace(steps[-1], tag=whole.tag, anchor=whole.anchor)
        symbols = [relation(RELATIONS[link.relation]) for link in chain.links]
        flow.chain(first, [(row(*pair), step) for *pair, step in zip(symbols, rest, steps, strict=True)])

    def have(self, have: script.Have, facts: dict[str, Inline], flow: Flow) -> None:
        before, line = dict(facts), self.report(have)
        if have.variables:
            range_: Inline = ("all ", *self.english.variables(have.variables, have.condition), ",")
            opening: Inline = ("We show that for ", *range_) if have.proof else ("For ", *range_)
        elif have.condition:
            condition = self.english.math(have.condition)
            opening = ("We show that if " if have.proof else "If ", *condition, ", then")
        else:
            opening = ("We show that",) if have.proof else ()
        flow.say(opening) if opening else self.lead_in(flow)
        if have.chain:
            whole = Step((), mark=evidence.mark_of(line), fault=evidence.fault(line, self.english))
            self.chain(have.chain, before, flow, self.numbered(have.name, whole if line else Step(()), facts))
        elif have.formula and have.proof:
            mark = Step((), mark=evidence.mark_of(line) if line else "")
            self.formula(have.formula, self.numbered(have.name, mark, facts), flow)
            inner = replace(self, lower_ends=_lower_ends(have))
            inner.nested(("Proof.",), have.proof, before, flow, line, "this")
        elif have.formula:
            step = self.step(line, have.reasons, before)
            self.formula(have.formula, self.numbered(have.name, step, facts), flow)

    def nested(
        self,
        heading: Inline,
        items: Sequence[script.ProofItem],
        facts: Facts,
        flow: Flow,
        goal: LineReport | None,
        name: str,
        opening: Inline = (),
    ) -> None:
        inner = Flow(flow.depth + 1, [Paragraph(opening)] if opening else [])
        self.block(items, facts, inner, goal, name)
        flow.blocks.append(Nested(heading, tuple(inner.blocks)))

    def induction(self, induction: script.Induction, facts: Facts, flow: Flow) -> None:
        name = Name(induction.variable)
        variable, before = self.english.math(name), self.english.math(Binary("-", name, Number("1")))
        flow.say(("We use induction on ", *variable, "."))
        base, step = (self.report(Node(span=span)) for span in (induction.base_span, induction.step_span))
        if least := self.lower_ends.get(induction.variable):
            start, above = (self.english.math(Comparison((name, least), (sign,))) for sign in "=>")
        else:
            start, above = ("the least ", *variable), (*variable, " be above its least value")
        self.nested(("Base case: ", *start, "."), induction.base, facts, flow, base, "this")
        assumption = ("Let ", *above, ", and assume the statement for ", *before, ".")
        inside = {**facts, "previous": ("the induction hypothesis",)}
        self.nested(("Inductive step.",), induction.step, inside, flow, step, "the step", assumption)
        if (line := self.report(induction)) and line.verdict != "proved":
            self.conclude(line, (), facts, flow, "the induction")

    def optimize(self, optimize: script.Optimize, facts: Facts, flow: Flow) -> None:
        line, setter = self.report(optimize), self.english.display
        step = self.step(line, (), facts)
        bound = facts.get(optimize.fact) or ("the bound",)
        choice = optimize.choice or (self.english.parsed(line.choice) if line and line.choice else None)
        if choice is None:
            flow.say(("In ", *bound, ", choose the best"))
            flow.show([(setter.name(optimize.variable), replace(step, reason=()))])
            return
        is_limit = bool(line and line.choice_is_limit)
        flow.say(("In ", *bound, ", let" if is_limit else ", choose"))
        value = row(relation("→" if is_limit else "="), setter.box(choice, Level.SUM))
        reason = ("the optimal choice",) if line and line.choice_is_optimal else ()
        flow.chain(setter.name(optimize.variable), [(value, replace(step, reason=reason))])

    def conclude(
        self, goal: LineReport | None, written: Sequence[script.Reason], facts: Facts, flow: Flow, name: str
    ) -> None:
        subject = name.capitalize()
        if goal is None and not self.proved:
            return  # nothing is known of it, and the result has its own mark
        if goal and goal.verdict != "proved":
            mark = evidence.mark_of(goal)
            flow.blocks.append(Paragraph((f"{subject} is not established ({mark}).",), "Warning"))
            flow.blocks += evidence.fault(goal, self.english)
        elif reasons := self.citations.printed(goal, written, facts):
            flow.say((f"{subject} follows from ", *in_a_sentence(reasons), "."))
        elif any(not isinstance(block, Paragraph) for block in flow.blocks):
            flow.say((f"{subject} follows.",))
        else:
            flow.say(
                (
                    f"{subject} follows by {goal.method}."
                    if goal and goal.method
                    else f"{subject} is immediate.",
                )
            )


def _lower_ends(have: script.Have) -> dict[str, Formula]:
    ends: dict[str, Formula] = {}
    for variable in () if have.condition else have.variables:
        match variable:
            case Clause(name, Range(low), condition=None):
                ends[name] = low
            case Clause(name, Name("nat"), condition=None) | script.Declaration(name, script.Kind("nat")):
                ends[name] = Number("0")
    return ends
