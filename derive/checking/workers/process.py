"""The inside of a worker process: its limits, its clock and its loop."""

from __future__ import annotations

import fcntl
import gc
import os
import resource
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any, NoReturn, TypeVar

from derive.checking.faults import cause_of
from derive.checking.options import WORKER_BYTES
from derive.collecting import collect_seldom

T = TypeVar("T")

RECURSION_DEPTH = 10_000
_RETRY_SECONDS = 0.05  # a finaliser can swallow the interruption, so it is repeated


class OutOfTime(BaseException):
    """Not an Exception, so that no search mistakes it for the failure of one attempt."""


class Clock:
    """Shares a job's time among its stages, and notes each stage that was cut short."""

    def __init__(
        self,
        seconds: float,
        announce: Callable[[Any], None] = lambda value: None,
        tell: Callable[[Any], None] = lambda value: None,
    ) -> None:
        self.tell = tell  # passes on at once what has been found so far
        self.announce = announce  # the answer to give if this process has to be killed
        self.seconds = seconds
        self.faults: list[str] = []
        self._end = time.monotonic() + seconds
        self._armed = False

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def stage(self, name: str, work: Callable[[], T], share: float = 1.0) -> T | None:
        """Does the work within that share of the time left. None if it was stopped or broke."""
        allowed = self.left * share
        if not allowed:
            self.faults.append(f"{name} ran out of time")
            return None
        end = time.monotonic() + allowed
        signal.signal(signal.SIGALRM, self._interrupt)
        try:
            try:
                self._armed = True
                signal.setitimer(signal.ITIMER_REAL, max(allowed, 1e-6), _RETRY_SECONDS)
                return work()
            finally:
                self._armed = False
        except (OutOfTime, Exception) as error:
            cause = "ran out of time" if time.monotonic() >= min(end, self._end) else cause_of(error)
            self.faults.append(f"{name} {cause}")
            return None
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def glance(self, work: Callable[[], T], seconds: float) -> T | None:
        """A stage that decides nothing by being cut short, so that this is not noted."""
        noted = list(self.faults)
        value = self.stage("", work, min(1.0, seconds / max(self.left, 1e-6)))
        self.faults = noted
        return value

    def run_out(self, *_: object) -> None:
        """Ends the stage in hand, and leaves no time for others."""
        self._end = time.monotonic()
        if self._armed:
            signal.setitimer(signal.ITIMER_REAL, 1e-6, _RETRY_SECONDS)

    def _interrupt(self, *_: object) -> None:
        if self._armed:
            raise OutOfTime


def _die_with_parent(lifeline: int) -> None:
    """When the parent's end of this pipe closes, SIGIO ends this process, even inside a solver."""
    signal.signal(signal.SIGIO, signal.SIG_DFL if sys.platform == "linux" else lambda *_: os._exit(1))
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
    with suppress(BlockingIOError):
        os.read(lifeline, 1)  # returns only if the parent is gone already
        os._exit(1)


def _cap_memory() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if soft == resource.RLIM_INFINITY or soft > WORKER_BYTES:
        with suppress(ValueError):  # macOS has no such cap
            resource.setrlimit(resource.RLIMIT_AS, (WORKER_BYTES, hard))


def _peak_bytes() -> int:
    """On Linux `getrusage` starts from the parent's peak, which grows with a long document."""
    with suppress(OSError, IndexError), open("/proc/self/status", "rb") as status:
        return int(status.read().split(b"VmHWM:")[1].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def serve(channel: int, lifeline: int, prover: int) -> NoReturn:
    _die_with_parent(lifeline)
    _cap_memory()
    sys.setrecursionlimit(RECURSION_DEPTH)
    collect_seldom()
    at_first = _peak_bytes()
    parent = Connection(channel)
    with suppress(Exception):  # a fault here recurs in the job, which reports it
        import_module("derive.checking.engines" if prover else "derive.kernel.algebra")
    gc.freeze()
    known: list[bytes] = []

    def say(kind: str, value: object) -> None:
        if is_answered:
            parent.send((kind, value))

    while True:
        is_answered = True
        try:
            job, new, places = parent.recv()
            is_answered = job.is_answered
            known += new
            lemmas = tuple([known[place] for place in places])
            function = resolve_name(job.function)
            engines = import_module("derive.checking.engines").Engines(lemmas) if job.prover else lemmas
            started = time.monotonic()
            clock = Clock(job.seconds, announce=partial(say, "announced"), tell=partial(say, "told"))
            signal.signal(signal.SIGUSR1, clock.run_out)
            say("started", None)
            value = function(clock, engines, *job.arguments)
            is_worn = _peak_bytes() - at_first > job.megabytes * 1024**2
            say("finished", (value, time.monotonic() - started, is_worn))
        except (EOFError, ConnectionError):
            os._exit(0)
        except Exception as error:
            say("failed", f"the check {cause_of(error)}")
