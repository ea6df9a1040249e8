"""Each rule of the kernel: an inference that it makes, and one that it must refuse."""

import copy
import pickle
import re
from pathlib import Path

import pytest

import derive
from derive.kernel import theorem as kernel
from derive.kernel.statements import certify, cite, closure, digest
from derive.kernel.theorem import KernelError, Theorem, assume
from derive.terms.build import (
    ONE,
    ZERO,
    add,
    bind,
    conj,
    div,
    eq,
    everything,
    exists,
    forall,
    implies,
    le,
    lt,
    ne,
    sub,
)
from derive.terms.sorts import BOOL, REAL, SortError, function, sort_variable
from derive.terms.statement import Hypothesis, Statement
from derive.terms.term import apply, lam, op, substitute, var

x, y, n = var("x"), var("y"), var("n")
p, q = var("p", BOOL), var("q", BOOL)
f, g = var("f", function(REAL, REAL)), var("g", function(REAL, REAL))
REALS = everything(REAL)


def refused(rule, *arguments):
    with pytest.raises((KernelError, SortError)):
        rule(*arguments)


def test_only_rules_make_theorems():
    refused(Theorem)
    refused(setattr, assume(p), "hypotheses", frozenset())
    refused(pickle.dumps, assume(p))
    refused(copy.copy, assume(p))


def test_nothing_outside_the_kernel_uses_its_constructor():
    package = Path(derive.__file__).parent
    users = {path for path in package.rglob("*.py") if re.search(r"\b_infer\b", path.read_text("utf-8"))}
    assert users
    assert all(package / "kernel" in path.parents for path in users)


def test_assume():
    assert assume(p).hypotheses == {p}
    refused(assume, x)
    refused(assume, lam(x, lt(x, y)).args[0])


def test_discharge_removes_only_its_own_hypothesis():
    theorem = kernel.discharge(p, kernel.collect(conj(p, q), assume(p), assume(q)))
    assert (theorem.conclusion, theorem.hypotheses) == (implies(p, conj(p, q)), {q})
    assert kernel.discharge(op("or", p, q), assume(p)).hypotheses == {p}


def test_modus_ponens():
    assert kernel.modus_ponens(assume(implies(p, q)), assume(p)).conclusion is q
    refused(kernel.modus_ponens, assume(implies(p, q)), assume(q))


def test_collect():
    assert kernel.collect(q, assume(conj(p, q))).conclusion is q
    refused(kernel.collect, q, assume(op("or", p, q)))


def test_equality():
    assert kernel.reflexivity(x).conclusion is eq(x, x)
    assert kernel.symmetry(assume(eq(x, y))).conclusion is eq(y, x)
    assert kernel.transitivity(assume(eq(x, y)), assume(eq(y, n))).conclusion is eq(x, n)
    assert kernel.transport(assume(eq(p, q)), assume(p)).conclusion is q
    refused(kernel.reflexivity, lam(x, add(x, y)).args[0])
    refused(kernel.symmetry, assume(le(x, y)))
    refused(kernel.transitivity, assume(eq(x, y)), assume(eq(n, y)))
    refused(kernel.transport, assume(eq(p, q)), assume(q))


def test_congruence():
    assert kernel.congruence(op("exp", x), assume(eq(x, y))).conclusion is eq(op("exp", x), op("exp", y))
    refused(kernel.congruence, op("exp", x), assume(le(x, y)))
    refused(kernel.congruence, lam(y, x), assume(eq(x, y)))


def test_extensionality_needs_an_arbitrary_point():
    pointwise = kernel.specialize(assume(forall(x, eq(apply(f, x), apply(g, x)))), y)
    assert kernel.extensionality(f, g, y, pointwise).conclusion is eq(f, g)
    refused(kernel.extensionality, f, g, y, assume(pointwise.conclusion))
    refused(kernel.extensionality, lam(x, y), lam(x, x), y, kernel.reflexivity(y))


def test_generalize_needs_an_arbitrary_variable():
    positive = op("above", ZERO)
    assert not kernel.generalize(x, positive, assume(lt(ZERO, x))).hypotheses
    refused(kernel.generalize, x, REALS, assume(lt(ZERO, x)))
    refused(kernel.generalize, x, op("above", sub(x, ONE)), kernel.reflexivity(x))
    refused(kernel.generalize, ONE, REALS, kernel.reflexivity(ONE))


def test_specialize_keeps_the_domain():
    theorem = kernel.specialize(assume(bind("all", op("above", ZERO), x, ne(x, ZERO))), y)
    assert theorem.conclusion is implies(lt(ZERO, y), ne(y, ZERO))
    refused(kernel.specialize, assume(exists(x, eq(x, y))), y)
    refused(kernel.specialize, assume(forall(x, eq(x, y))), p)


def test_instantiate_leaves_what_the_hypotheses_fix():
    sort = sort_variable("a")
    a, b = var("a", sort), var("b", sort)
    assert kernel.instantiate(kernel.reflexivity(a), {sort: REAL}, {var("a"): ONE}).conclusion is eq(ONE, ONE)
    refused(kernel.instantiate, assume(lt(ZERO, x)), {}, {x: ZERO})
    refused(kernel.instantiate, assume(forall(a, forall(b, eq(a, b)))), {sort: REAL}, {})
    refused(kernel.instantiate, kernel.reflexivity(x), {}, {x: p})


def test_substitution_does_not_capture():
    total = bind("sum", op("range", ONE, n), x, op("mul", x, y))
    assert substitute(total, {y: x}) is bind("sum", op("range", ONE, n), y, op("mul", y, x))
    assert substitute(add(x, y), {x: y, y: x}) is add(y, x)


def test_witness():
    some = bind("any", op("above", ZERO), x, eq(x, y))
    assert kernel.witness(some, y, assume(conj(lt(ZERO, y), eq(y, y)))).conclusion is some
    refused(kernel.witness, some, y, kernel.reflexivity(y))
    refused(kernel.witness, forall(x, eq(x, y)), y, kernel.reflexivity(y))


def test_a_witness_cannot_escape():
    some = assume(exists(x, conj(lt(ZERO, x), p)))
    assert kernel.choose(some, y, assume(p)).hypotheses == some.hypotheses
    refused(kernel.choose, some, y, assume(lt(ZERO, y)))
    refused(kernel.choose, some, y, kernel.modus_ponens(assume(implies(lt(ZERO, y), q)), assume(lt(ZERO, y))))
    refused(kernel.choose, assume(exists(x, lt(y, x))), y, assume(p))


def test_induction():
    premise, conclusion = kernel.induction(n, x, le(x, n)).conclusion.args
    assert conclusion is bind("all", op("from", x), n, le(x, n))
    assert premise.args[:2] == (op("integer", x), le(x, x))
    refused(kernel.induction, n, n, le(x, n))


def test_a_citation_is_recorded_and_includes_definedness():
    statement = Statement((), (Hypothesis(lt(ZERO, x)),), eq(div(x, x), ONE))
    cited = cite("name", statement)
    assert kernel.discharge(p, cited).cites == {("name", digest(statement))}
    assert closure(statement).args[1] is conj(ne(x, ZERO), statement.claim)
    assert digest(statement) != digest(Statement((), (Hypothesis(le(ZERO, x)),), statement.claim))


def test_certify():
    statement = Statement((), (Hypothesis(p),), p)
    certify(statement, kernel.discharge(p, assume(p)))
    refused(certify, statement, assume(closure(statement)))
    refused(certify, statement, kernel.discharge(q, assume(q)))
    refused(certify, Statement((), (), eq(div(x, x), div(x, x))), kernel.reflexivity(div(x, x)))
