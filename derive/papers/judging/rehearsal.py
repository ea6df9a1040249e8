"""What a new worker does while the document is still being read."""

from __future__ import annotations

from functools import partial
from importlib import import_module

from derive.checking.engines import Engines
from derive.checking.workers.process import Clock
from derive.terms.build import le
from derive.terms.statement import Statement, Variable
from derive.terms.term import op, var

_EFFORT = 0.05


def rehearse(clock: Clock, engines: Engines, module: str) -> None:
    """Imports the module of later jobs. Any short search has the prover index the lemmas that most use."""
    import_module(module)
    x = var("x")
    statement = Statement((Variable(x, "real"),), (), le(x, op("exp", x)))
    clock.stage("the prover", partial(engines.prove, statement, _EFFORT))
