"""Z3's `unsat` on quantifier-free formulas with equality and polynomial arithmetic.

Every operator that is not translated below is uninterpreted, which can only lose proofs. A function
written out is an uninterpreted function of the terms that it mentions, so equals can be put for
equals under a binder. Division is never sent: 1/x is a q with q*x = 1, or 0 at 0 as in `polynomials`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import cache, cached_property
from typing import Literal

import z3
from flint import fmpz

from derive.kernel.oracles.integers import integer_facts
from derive.terms.build import mul
from derive.terms.sorts import BOOL, REAL, Sort
from derive.terms.term import Term

# linear: products are uninterpreted. mixed: they are not. polynomial: no functions, decided by nlsat.
Mode = Literal["linear", "mixed", "polynomial"]

MAX_DEGREE = 24
_STEPS = 20_000  # Z3's resource units for each unit of effort
_BACKSTOP = 400  # milliseconds; Z3 does not count its work on very long numbers
# Inside the general solver nlsat ignores the resource limit, so it runs only on its own.
_OPTIONS = "(set-option :produce-unsat-cores true)(set-option :smt.arith.nl.nra false)"
_DIRECT = {
    **{"true": "true", "false": "false", "not": "not", "and": "and", "or": "or", "implies": "=>"},
    **{"le": "<=", "lt": "<", "add": "+"},
}


def _numeral(value: Fraction) -> str:
    # Python refuses to print an integer of thousands of digits.
    size = f"(/ {fmpz(abs(value.numerator))}.0 {fmpz(value.denominator)}.0)"
    return f"(- {size})" if value < 0 else size


@cache
def _shape(term: Term) -> tuple[Hashable, tuple[Term, ...]]:
    """Splits a function into its skeleton and the closed terms that fill it."""
    fillers: list[Term] = []

    def skeleton(node: Term) -> Hashable:
        if node.loose or node is term:
            return node.op, node.sort, node.data, *map(skeleton, node.args)
        fillers.append(node)
        return node.sort

    return skeleton(term), tuple(fillers)


class Session:
    """One Z3 context, in which each term is defined once."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        vars(self).pop("context", None)
        self.symbols: dict[Hashable, str] = {}
        # the name of a term, and the facts that define the names in it
        self.translated: dict[tuple[Term, Mode], tuple[str, tuple[str, ...]]] = {}
        self.found_model = False
        self.pending = [_OPTIONS]

    @cached_property
    def context(self) -> z3.Context:
        return z3.Context()

    def run(self, commands: str) -> str:
        text, self.pending = "".join(self.pending) + commands, []
        return str(z3.Z3_eval_smtlib2_string(self.context.ref(), text))

    def declare(self, key: Hashable, command: str) -> str:
        if key not in self.symbols:
            self.symbols[key] = f"s{len(self.symbols)}"
            self.pending.append(command.format(self.symbols[key]))
        return self.symbols[key]

    def sort(self, sort: Sort) -> str:
        return (
            "Real" if sort is REAL else "Bool" if sort is BOOL else self.declare(sort, "(declare-sort {} 0)")
        )

    def translate(self, term: Term, mode: Mode) -> tuple[str, tuple[str, ...]]:
        if (term, mode) not in self.translated:
            facts: dict[str, None] = {}
            text = self.define(term, mode, facts)
            if term.args and text.startswith("("):
                text = self.declare((term, mode), f"(define-fun {{}} () {self.sort(term.sort)} {text})")
            self.translated[term, mode] = text, tuple(facts)
        return self.translated[term, mode]

    def define(self, term: Term, mode: Mode, facts: dict[str, None]) -> str:
        def name(part: Term) -> str:
            text, needed = self.translate(part, mode)
            facts.update(dict.fromkeys(needed))
            return text

        def opaque() -> str:
            head, parts = _shape(term) if term.op == "lam" else ((term.op, term.data), term.args)
            if mode == "polynomial" or not parts:
                return self.declare(term, f"(declare-const {{}} {self.sort(term.sort)})")
            signature = f"({' '.join(self.sort(part.sort) for part in parts)}) {self.sort(term.sort)}"
            symbol = self.declare((head, signature), f"(declare-fun {{}} {signature})")
            return f"({symbol} {' '.join(map(name, parts))})"

        match term.op, term.args:
            case "num", _:
                return _numeral(term.data)
            case head, args if head in _DIRECT:
                return f"({_DIRECT[head]} {' '.join(map(name, args))})" if args else head
            case "eq" | "ite", args if mode != "polynomial" or args[-1].sort in (REAL, BOOL):
                return f"({'=' if term.op == 'eq' else 'ite'} {' '.join(map(name, args))})"
            case "abs", (x,):
                return f"(ite (< {name(x)} 0.0) (- {name(x)}) {name(x)})"
            case "max2" | "min2", (x, y):
                return f"(ite ({'<' if term.op == 'min2' else '>'} {name(x)} {name(y)}) {name(x)} {name(y)})"
            case "mul", args if mode != "linear" or sum(arg.op != "num" for arg in args) < 2:
                return f"(* {' '.join(map(name, args))})"
            case "mul", (first, *others) if first.op == "num":
                return f"(* {name(first)} {name(mul(*others))})"
            case "pow", (x, k) if mode != "linear" and k.op == "num" and k.data in range(1, MAX_DEGREE + 1):
                return f"(* 1.0{f' {name(x)}' * int(k.data)})"
            case "inv", (x,) if x.op == "num" and x.data:
                return _numeral(1 / x.data)
            case "inv", (x,):
                q, d = opaque(), name(x)
                facts[f"(and (= (> {d} 0.0) (> {q} 0.0)) (= (< {d} 0.0) (< {q} 0.0)))"] = None
                if mode != "linear":
                    facts[f"(or (= {d} 0.0) (= (* {q} {d}) 1.0))"] = None
                return q
        return opaque()

    def assertions(self, goal: Term, premises: Sequence[Term], mode: Mode, mentioned: Sequence[Term]) -> str:
        """The premises, named p0, p1, ..., and the goal's negation. `pending` declares their symbols."""
        formulas = *premises, *mentioned, goal
        translated = [self.translate(formula, mode) for formula in formulas]
        whole = [self.translate(fact, mode) for fact in integer_facts(formulas)]
        facts = dict.fromkeys(fact for _, needed in translated + whole for fact in needed)
        facts.update(dict.fromkeys(text for text, _ in whole))
        return "".join(
            [
                *(f"(assert {fact})" for fact in facts),
                *(f"(assert (! {translated[i][0]} :named p{i}))" for i in range(len(premises))),
                f"(assert (not {translated[-1][0]}))",
            ]
        )


_current = ContextVar[Session]("the session of the proof attempt in hand")


def _session() -> Session:
    if _current.get(None) is None:
        _current.set(Session())
    return _current.get()


def restart() -> None:
    """Begins a proof attempt, so that what its queries cost does not depend on earlier ones."""
    _session().forget()


@contextmanager
def using(session: Session) -> Iterator[None]:
    """Queries inside go to that session, and leave the attempt around them as it was."""
    token = _current.set(session)
    try:
        yield
    finally:
        _current.reset(token)


def found_model() -> bool:
    """Whether the last query was satisfiable, not just too hard. It only steers the search."""
    return _session().found_model


def _check(mode: Mode, effort: int) -> str:
    steps, command = effort * _STEPS, "(check-sat)"
    if mode == "polynomial":
        # nlsat can corrupt its heap when the resource limit stops it, so it is limited by conflicts first.
        steps, command = (
            12 * steps,
            f"(check-sat-using (using-params qfnra-nlsat :max_conflicts {20 + 10 * effort}))",
        )
    timeout = 0 if mode == "linear" else _BACKSTOP + 10 * effort
    return f"(set-option :rlimit {steps})(set-option :timeout {timeout}){command}(set-option :rlimit 0)"


def unsatisfiable_core(
    goal: Term, premises: Sequence[Term], mode: Mode, effort: int, mentioned: Sequence[Term] = ()
) -> list[int] | None:
    """The positions of premises that contradict the goal's negation, if Z3 finds such."""
    session = _session()
    try:
        answer = session.run(
            f"(push){session.assertions(goal, premises, mode, mentioned)}{_check(mode, effort)}"
        )
        session.found_model = answer == "sat\n"
        core = session.run("(get-unsat-core)") if answer == "unsat\n" else None
        session.pending.append("(pop)")
    except z3.Z3Exception:
        session.forget()
        return None
    except BaseException:
        session.forget()  # an interrupted query must not leave its assertions behind
        raise
    return None if core is None else sorted(int(label[1:]) for label in core.strip("()\n").split())
