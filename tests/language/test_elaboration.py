import random
import re

import pytest
from small_sheets import faults_of, module_of

from derive.checking.project.loading import standard_notions
from derive.kernel.meaning import defined, total
from derive.language.elaboration.builtins import BUILTINS
from derive.language.elaboration.elaborate import Setting, step_statement
from derive.language.elaboration.values import unguarded
from derive.language.plain.formula_parser import parse_declarations, parse_formula
from derive.language.reify import show
from derive.models.finder import find_counterexample
from derive.prover.engine.library import Library
from derive.prover.statements import prove_statement
from derive.source import InputError

SETTING = (
    "n, m: nat, X, Y: random, A: event, W[1..n]: random, a[1..n]: real, u, v: vector, S: set, F: finite set, "
    "Z: space, g: S -> real, h: F -> real, f: real -> real, mu: law on Z, nu[1..n]: law on Z, z, y: Z^n, "
    "w: Z, G: Z^n -> real, l: Z -> real"
)


def statement(claim, setting=SETTING):
    return step_statement(
        parse_declarations(setting) if setting else (), [], parse_formula(claim), standard_notions()
    )


def term(claim):
    return statement(claim).claim


@pytest.mark.parametrize(
    ("short", "spelled_out"),
    [
        ("0.1*x >= e^x", "exp(x) <= 1/10*x"),
        ("(x*t)*x = 0", "x*t*x = 0"),
        ("0 < x < 1", "0 < x and x < 1"),
        ("indicator(x > 0) = 1", "(if x > 0 then 1 else 0) = 1"),
        ("X > 0 or A", "almost_surely(X > 0 or A)"),
        ("t > 0 and X > t", "t > 0 and almost_surely(X > t)"),
        ("any(W[i] > 0 for i in 1..n)", "almost_surely(any(W[i] > 0 for i in 1..n))"),
        ("any(X = k for k in int)", "almost_surely(any(X = k for k in int))"),
        ("any(X = h(s) for s in F)", "almost_surely(any(X = h(s) for s in F))"),
        ("any(X = t for t in real)", "any(almost_surely(X = t) for t in real)"),
        ("all(X != g(s) for s in S)", "all(almost_surely(X != g(s)) for s in S)"),
        ("A implies all(X != t for t in real)", "all(almost_surely(A implies X != t) for t in real)"),
        ("bounded(X)", "any(almost_surely(abs(X) <= c) for c in real)"),
        ("all(t^2 > 0 for t in real if t > 0)", "all(t > 0 implies t^2 > 0 for t in real)"),
        ("sup(g(s) for s in S if g(s) < 1) = 0", "sup(g(s) for s in {r in S if g(r) < 1}) = 0"),
        ("sum(1/k^2 for k in 1..oo if k > 2) = 0", "sum(if k > 2 then 1/k^2 else 0 for k in 1..oo) = 0"),
        ("card(F) = 1", "sum(1 for s in F) = 1"),
        ("norm(u) = 1", "sqrt(dot(u, u)) = 1"),
        ("diff(f(x), x) = 0", "f'(x) = 0"),
        ("E[G(z) for z ~ mu^n] = 0", "E[G(y) for y ~ prod(mu for i in 1..n)] = 0"),
        ("Var[X | Y] >= 0", "E[(X - E[X | Y])^2 | Y] >= 0"),
        ("convex(exp)", "convex(t -> exp(t))"),
    ],
)
def test_forms_that_mean_the_same(short, spelled_out):
    assert term(short) is term(spelled_out)


@pytest.mark.parametrize(
    "claim",
    [
        "x - 2*t/(3*x) <= -x^2",
        "P(X >= t) <= E[X^2]/t + Var[Y]",
        "E[X | Y] = E[X | W[1..m]] + E[Y | X, Y]",
        "dot(u - t*v, u) <= norm(u + v)^2",
        "u + v = 2*v",
        "G(z[m := w]) = G(splice(z, y, m))",
        "E[G(x) for x ~ prod(nu[i] for i in 1..n)] = P(l(r) > 0 for r ~ tilt(mu, r -> exp(l(r))))",
        "all(W[i] >= a[i] for i in 1..n if i != 2)",
        "inf(g(s) for s in S if g(s) > 0) < card(F)",
        "sum(1/i^2 for i in 1..oo) = integral(exp(-t) for t in 0..oo)",
        "limit(f(t), t, 0, right) = f'(1) + diff(x^2, x)",
        "independent(X, Y) and subgaussian(X + Y, 2) and not normal(X, 0, 1)",
        "surely(X >= 0) implies almost_surely(l(r) >= 0 for r ~ mu)",
        "any(X = t for t in real)",
        "almost_surely(any(X = t for t in real))",
        "x in {1, 2} iff m in 1..n",
    ],
)
def test_a_shown_term_reads_back_the_same(claim):
    written = statement(claim)
    assert unguarded(term(show(written.claim, written.variables))) is unguarded(written.claim)


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("expp(x) > 0", "did you mean `exp`?"),
        ("x(t + 1) > 0", "a product needs `*`"),
        ("a > 0", "pick a member with an index"),
        ("A + 1 > 0", "indicator(A)"),
        ("x + 1", "a statement or event is needed"),
        ("u*v = 1", "dot(u, v)"),
        ("u + 1 = v", "a vector is needed"),
        ("g(w) > 0", "an element of Z, but an element of S is needed"),
        ("f = f", "cannot compare"),
        ("mu = mu", "cannot compare"),
        ("card(Z^n) > 0", "set of tuples"),
        ("sum(G(x) for x in Z^n) > 0", "set of tuples"),
        ("sum(1/2^abs(k) for k in int) > 0", "infinite range"),
        ("exp(x, 2) > 0", "takes 1 argument, not 2"),
        ("x < oo", "not a number"),
        ("not any(X = t for t in real)", "almost_surely(...)"),
        ("E[X | A, X] > 0", "cannot both be given"),
        ("(x -> E[x])(X) = X", "two readings"),
        ("limit(a[k], k, oo) = 0", "for k in 1..oo"),
        ("convex(a)", "defined everywhere"),
        ("all(pi > 0 for pi in real)", "fixed meaning"),
        ("9^9^9 > 0", "digits"),
        ("factorial(10^9) > 0", "digits"),
        ("x^(10^9) > 0", "past the limit"),
        ("(f -> f(f))(f -> f(f)) > 0", "past the limit"),
    ],
)
def test_faults_are_told_in_the_users_words(claim, words):
    with pytest.raises(InputError) as caught:
        statement(claim)
    assert words in caught.value.message + caught.value.advice


@pytest.mark.parametrize(
    ("declaration", "implied"),
    [
        ("k: nat", ["integer(k)", "k >= 0"]),
        ("k[1..3]: int", ["all(integer(k[i]) for i in 1..3)"]),
        ("S: finite set", ["nonempty(S)", "finite(S)"]),
        ("S: index set", ["finite(S)"]),
        ("S: space, s: S, mu: law on S", []),
        ("S: set, mu: law on S", ["nonempty(S)", "almost_surely(w in S for w ~ mu)"]),
        ("S: set, A: subset of S", ["nonempty(S)", "all(s in S for s in A)"]),
        ("S: set, X: random in S", ["nonempty(S)", "X in S"]),
        ("u: vector", ["integer(dimension)", "dimension >= 1"]),
    ],
)
def test_what_a_declaration_implies(declaration, implied):
    declared = statement("true", declaration)
    assert [show(hypothesis.formula, declared.variables) for hypothesis in declared.hypotheses] == implied
    assert all(hypothesis.implicit for hypothesis in declared.hypotheses)


@pytest.mark.parametrize(
    "claim",
    [
        "F(j -> 1/j)",
        "F((j -> log(j))[1 := 0])",
        "F(splice(a, j -> sqrt(j), 0))",
        "H(j -> if j < 3 then w else k(1/j))",
    ],
)
def test_a_tuple_need_be_defined_only_at_its_coordinates(claim):
    setting = "n: nat, Z: space, w: Z, k: real -> Z, a: real^n, F: real^n -> real, H: Z^n -> real"
    step = statement(f"defined({claim})", setting)
    assert prove_statement(step, Library([])).theorem
    assert find_counterexample(step) is None


def test_a_tuple_must_be_defined_at_its_coordinates():
    step = statement("defined(F(j -> 1/(j - 2)))", "n: nat, F: real^n -> real")
    assert not prove_statement(step, Library([])).theorem
    assert find_counterexample(step).values == {"n": "2"}


def test_a_step_declares_each_free_variable_once():
    step = statement("E[W[k]] <= t*dot(u, u)", "W[1..n]: random, n: nat, u: vector")
    assert {variable.term for variable in step.variables} == step.claim.free
    assert len(step.variables) == len(step.claim.free)


def claims(*formulas):
    parts = "".join(f"part p{at}\n  claim {formula}\nproof\nqed\n" for at, formula in enumerate(formulas))
    text = f"""
define URad(n, S, u) = E[sup(sum(eps[i]*u(s, i) for i in 1..n) for s in S) for eps ~ uniform({{-1, 1}})^n]
exercise shared
  let Z: space
  let F: set
  let n: nat
  let x: real
  let mu: law on Z
  let l: F, Z -> real
  let fh: Z^n -> F
  let z ~ mu^n
  define R(f) = E[l(f, w) for w ~ mu]
  define Rad = E[l(fh(z), z[1])]
  define first = z[1]
  define zero(t) = 0
  define square = x^2
{parts}"""
    assert [fault.message for fault in faults_of(text)] == []
    return [outline.statement.claim for outline in module_of(text).outlines]


@pytest.mark.parametrize(
    ("short", "spelled_out"),
    [
        (
            "R(fh(z)) <= Rad",
            "almost_surely(E[l(fh(y), w) for w ~ mu] <= E[l(fh(v), v[1]) for v ~ mu^n] for y ~ mu^n)",
        ),
        ("E[R(fh(z)) + l(fh(z), first)] = 0", "E[R(fh(w)) + l(fh(w), w[1]) for w ~ mu^n] = 0"),
        (
            "URad(2, 1..n, (s, i) -> s*i + x) = 0",
            "E[sup(sum(e[j]*(k*j + x) for j in 1..2) for k in 1..n) for e ~ uniform({-1, 1})^2] = 0",
        ),
        (
            "all(URad(1, real, (s, j) -> i) = 0 for i in nat)",
            "all(URad(1, real, (s, j) -> k) = 0 for k in nat)",
        ),
        ("diff(square, x) = 0", "diff(x^2, x) = 0"),
    ],
)
def test_definitions_capture_nothing(short, spelled_out):
    assert len(set(claims(short, spelled_out))) == 1


def test_an_argument_that_is_dropped_must_still_be_defined():
    (claim,) = claims("zero(1/x) = 0")
    assert claim.args[0].op == "within"
    assert show(claim.args[0].args[0]) == "defined(1/x)"


def test_definitions_that_double_are_refused():
    doubling = "".join(f"define a{k + 1} = a{k} + a{k}\n" for k in range(60))
    (fault,) = faults_of(f"define a0 = 1\n{doubling}axiom large\n  claim a60 > 0")
    assert "past the limit" in fault.message


FORMS = (
    "(#)(#) ; (#)[#] ; (#)[1 := #] ; (#)'(#) ; (#)[1..#] ; (i -> #) ; (-#) ; (not #) ; {#, x} ; "
    "(if A then # else z) ; E[#] ; E[# | #] ; E[# @] ; Var[# | #] ; Var[# @] ; "
    "$(#) ; $(#) ; $(#, #) ; $(#, #, #) ; $(# @) ; $(# @) ; $(# @ if #) ; $(# @ @)"
).split(" ; ") + [f"(# {operator} #)" for operator in "+ + - * * / ^ = = < in and or implies iff ..".split()]


def random_formula(chance, depth):
    """Well formed, and as often as not of the wrong sort."""
    if depth <= 0 or chance.random() < 0.2:
        return chance.choice([*"nmXYAWauvgfzywGlijsx012", *DOMAINS, "oo", "true", "exp"])

    def filled(hole):
        if hole[0] == "@":
            return f"for {chance.choice('ijsw')} {chance.choice(['in', 'in', '~'])} {chance.choice(DOMAINS)}"
        return chance.choice(list(BUILTINS)) if hole[0] == "$" else random_formula(chance, depth - 1)

    return re.sub("[#@$]", filled, chance.choice(FORMS))


DOMAINS = ["S", "F", "Z", "(1..n)", "(0..oo)", "real", "vector", "Z^n", "mu", "mu^n", "signs", "nu"]


@pytest.mark.parametrize("seed", range(2))
def test_any_formula_gets_a_meaning_or_a_message(seed):
    chance, understood = random.Random(seed), 0
    setting = Setting.over({})
    for declaration in parse_declarations(f"x, i, j, s: real, {SETTING}"):
        setting.declare(declaration)
    for _ in range(1500):
        try:
            value = setting.scope.value(parse_formula(random_formula(chance, chance.randint(1, 3))))
        except InputError:
            continue
        assert value.term.sort is value.shape.sort
        assert not any("!b" in variable.data for variable in value.term.free)
        assert show(value.term) and show(defined(value.term)) and show(total(value.term))
        understood += 1
    assert understood > 250  # about a fifth have a meaning
