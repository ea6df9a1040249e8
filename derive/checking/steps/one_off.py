"""One-off steps: reading them, having workers decide them, and linking what they cite."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from derive.checking.faults import diagnostic_of
from derive.checking.options import STEP_SECONDS, Options
from derive.checking.project.checker import Checker
from derive.checking.project.loading import Loader, standard_notions
from derive.checking.steps.readings import weigh_reading
from derive.checking.steps.step_report import StepReport
from derive.checking.store import cache
from derive.checking.store.versions import checker_version, digest_of
from derive.checking.workers.pool import Job, Outcome, pool, run
from derive.kernel.linker import Unit
from derive.kernel.statements import digest
from derive.language.defining import spellings_of
from derive.language.elaboration.elaborate import step_statement
from derive.language.elaboration.scope import Notions
from derive.language.formulas import Comparison, Formula, Name
from derive.language.plain.formula_parser import parse_declarations, parse_formula
from derive.language.printing import plain
from derive.language.proofs import Declaration
from derive.report import Diagnostic, LineReport
from derive.source import InputError, Span
from derive.terms.sorts import REAL
from derive.terms.statement import AMBIENT_LAW, Statement
from derive.terms.term import subterms

if TYPE_CHECKING:
    from derive.language.latex.context import Reading


class ReadStep(NamedTuple):
    declarations: tuple[Declaration, ...]
    givens: tuple[Formula, ...]
    claim: Formula
    notions: Mapping[str, Notions]

    def statement(self) -> Statement:
        return step_statement(*self)


@dataclass(frozen=True)
class Step:
    """As it was typed."""

    claim: str
    let: Sequence[str] = ()
    given: Sequence[str] = ()
    latex: bool = False
    id: object = None

    @property
    def texts(self) -> dict[str, str]:
        """Each piece, by the name that stands for a file's in positions."""
        lets = {f"let {place}": text for place, text in enumerate(self.let, 1)}
        givens = {f"given {place}": text for place, text in enumerate(self.given, 1)}
        return {**lets, **givens, "claim": self.claim}

    def read(self, notions: Mapping[str, Notions] | None = None) -> ReadStep:
        """With those notions, or else the library's."""
        return self.readings(standard_notions() if notions is None else notions)[0]

    def readings(self, notions: Mapping[str, Notions]) -> tuple[ReadStep, Reading | None]:
        """The most general reading, and for LaTeX also what was guessed on the way to it."""
        pieces = list(self.texts.items())
        declarations = tuple(
            declaration
            for path, text in pieces[: len(self.let)]
            for declaration in parse_declarations(text, path)
        )
        if self.latex:
            from derive.language.latex.context import read_step

            declared = {declaration.name: declaration for declaration in declarations}
            reading = read_step(dict(pieces[len(self.let) :]), declared, spellings_of(notions))
            if len(declared) < len(declarations):  # elaboration names the one that is declared twice
                step_statement(declarations, (), Name("true"), notions)
            return ReadStep(*reading.general, notions), reading
        formulas = [parse_formula(text, path) for path, text in pieces[len(self.let) :]]
        return ReadStep(declarations, tuple(formulas[:-1]), formulas[-1], notions), None


class StepChecker:
    """Decides steps against the standard library."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._checker = Checker(options)
        self.library = Loader(options.cache, skim=True).importing(options.imports)
        self._lemmas = self.library.lemmas()

    def _job(self, function: str, *arguments: object) -> Job:
        seconds = self._options.timeout or STEP_SECONDS * max(self._options.effort, 1)
        return Job(function, self._lemmas, arguments, seconds)

    def check(self, step: Step, plot: bool = False) -> StepReport:
        (report,) = self.check_all([step], plot)
        return report

    def check_all(self, steps: Iterable[Step | StepReport], plot: bool = False) -> Iterator[StepReport]:
        """Answers come in the order asked. A report stands for a step that could not be read."""
        finished: dict[int, StepReport] = {}
        given = 0
        with pool(self._options.workers) as workers:
            for place, step in enumerate(steps):
                report, statement, reading = (
                    _read(step, self.library.notions) if isinstance(step, Step) else (step, None, None)
                )
                if statement:
                    job = self._decision(statement, plot)
                    workers.submit((place, report, reading, job), job)
                else:
                    finished[place] = report
            outcomes = workers.outcomes()
            while True:
                while given in finished:
                    yield finished.pop(given)
                    given += 1
                if (answer := next(outcomes, None)) is None:
                    return
                (place, read, reading, job), outcome = answer
                report = self._linked(_without_the_prover(job, outcome))
                if reading:
                    report = weigh_reading(reading, report, self.library.notions, self.decide)
                report.seconds += read.seconds
                report.diagnostics += read.diagnostics
                finished[place] = replace(report, id=read.id, claim=read.claim, given=read.given)

    def check_line(self, statement: Statement, span: Span) -> LineReport:
        return self.decide(statement).as_line(span)

    def decide(self, statement: Statement) -> StepReport:
        """Once proved or refuted it is stored, as most lines of a document outlast an edit."""
        names = [variable.term.data for variable in statement.variables]
        setting = checker_version(), self.library.key, self._options.counterexamples
        key = digest_of("line", *setting, digest(statement), names)
        outcome: Outcome | None = cache.load(key) if self._options.cache else None
        if outcome is None:
            job = self._decision(statement, plot=False)
            outcome = _without_the_prover(job, run(job))
            if self._options.cache and outcome.value and outcome.value.verdict in ("proved", "refuted"):
                cache.store(key, outcome)
        return self._linked(outcome)

    def optimize(self, step: Step, over: str) -> StepReport:
        """The step's claim is the expression to minimise."""
        try:
            (declarations, givens, expression, notions), reading = step.readings(self.library.notions)
            trivial = Comparison((expression, expression), ("<=",), span=expression.span)
            statement = step_statement(declarations, givens, trivial, notions)
            name = parse_formula(over.lstrip("\\"))
            free = {
                Name(variable.data): variable for variable in statement.claim.free if variable.sort is REAL
            }
            if statement.claim.op != "le":
                raise InputError("what is minimised must be a number that is not random", expression.span)
            if not isinstance(name, Name) or name not in free:
                raise InputError(f"`{over}` is not a number that the expression depends on", expression.span)
        except InputError as error:
            return StepReport("error", diagnostics=[diagnostic_of(error)])
        arguments = statement, statement.claim.args[0], free[name], self._options.counterexamples
        report = self._linked(run(self._job("derive.checking.steps.minimising:find_minimum", *arguments)))
        if reading:
            report = weigh_reading(replace(reading, narrow=None, unlimited=()), report, notions, self.decide)
        return replace(report, over=name.name)

    def fitting(self, step: Step) -> list[str]:
        """The names of the lemmas whose claims fit the step's, best first."""
        outcome = run(
            self._job("derive.checking.suggesting:lemmas_for", step.read(self.library.notions).statement())
        )
        if outcome.failure:
            raise InputError(outcome.failure)
        return list(outcome.value)

    def _decision(self, statement: Statement, plot: bool) -> Job:
        return self._job("derive.checking.steps.deciding:decide", statement, self._options, plot)

    def _linked(self, outcome: Outcome) -> StepReport:
        report: StepReport = outcome.value or StepReport("unknown")
        report.seconds = outcome.seconds
        if outcome.failure and report.verdict in ("unknown", "tested"):
            report.diagnostics.append(Diagnostic("warning", outcome.failure))
        if report.cites:
            unit = Unit("theorem", "", report.verdict, report.cites, tuple(report.oracles))
            linked = self._checker.link_step(self.library, unit)
            report.verdict, report.oracles = linked.verdict, sorted(linked.oracles)
            report.rests_on = sorted(linked.rests_on - {""})
            if linked.fault:
                report.counterexample = None
                report.diagnostics.append(Diagnostic("warning", linked.fault))
        return report


def _without_the_prover(job: Job, outcome: Outcome) -> Outcome:
    """A solver that crashes takes its worker along. The time left still goes to counterexamples."""
    if outcome.value or outcome.seconds >= job.seconds:
        return outcome
    again = run(replace(job, arguments=(*job.arguments, False), seconds=job.seconds - outcome.seconds))
    return Outcome(again.value, outcome.failure, outcome.seconds + again.seconds)


def _forgotten_declarations(read: ReadStep, statement: Statement) -> list[Diagnostic]:
    """`E[X*Y] = E[X]*E[Y]` is true of numbers, and hardly what was meant."""
    declared = {declaration.name for declaration in read.declarations}
    random = {variable.term for variable in statement.variables if variable.random}
    undeclared = [variable.term for variable in statement.variables if variable.term.data not in declared]
    suspects = {
        variable.data
        for part in subterms(statement.claim)
        if part.op in ("E", "P", "Var") and part.args[0] is AMBIENT_LAW and random.isdisjoint(part.free)
        for variable in undeclared
        if variable in part.free and variable.sort is REAL and variable.data[0].isupper()
    }
    return [
        Diagnostic(
            "warning", f"`{name}` is taken for a number", advice=f"did you mean to declare `{name}: random`?"
        )
        for name in sorted(suspects)
    ]


def _read(step: Step, notions: Mapping[str, Notions]) -> tuple[StepReport, Statement | None, Reading | None]:
    started, report, statement, reading = time.monotonic(), StepReport("error", step.id), None, None
    try:
        read, reading = step.readings(notions)
        report.claim, report.given = plain(read.claim), [plain(given) for given in read.givens]
        statement = read.statement()
        report.diagnostics += _forgotten_declarations(read, statement)
    except Exception as error:
        report.diagnostics.append(diagnostic_of(error))
    report.seconds = time.monotonic() - started
    return report, statement, reading
