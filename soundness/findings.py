"""What a run counted and found, and how its batches are run."""

from __future__ import annotations

import gc
from collections import Counter
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context

_RARELY = 200_000  # allocations between collections of garbage


@dataclass
class Findings:
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)  # each fails the run
    notes: list[str] = field(default_factory=list)  # for a person to read

    def add(self, other: Findings) -> None:
        self.counts.update(other.counts)
        self.faults += other.faults
        self.notes += other.notes


Batch = Callable[[], Findings]


def in_a_child(batch: Batch) -> Findings:
    """Terms are never freed, and a batch may break the kernel on purpose: neither must outlive it."""
    with ProcessPoolExecutor(1, get_context("fork"), gc.set_threshold, (_RARELY,)) as child:
        try:
            return child.submit(batch).result()
        except BrokenProcessPool:
            return Findings(faults=["a batch crashed, and none of it is counted"])
