"""What a new worker does while the document is still being read."""

from __future__ import annotations

from importlib import import_module

from derive.checking.engines import Engines
from derive.checking.workers.process import Clock
from derive.prover.engine.marks import NEVER
from derive.prover.marks import VOCABULARY


def rehearse(clock: Clock, engines: Engines, module: str) -> None:
    """Imports the module of later jobs, and indexes the library for them."""
    import_module(module)
    for mark in VOCABULARY.values():
        if mark is not NEVER:
            engines.library.marked(mark)
