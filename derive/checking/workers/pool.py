"""A pool of warm worker processes that can be killed.

Workers are fresh interpreters, not `multiprocessing` children, so a caller needs no `__main__` guard.
"""

from __future__ import annotations

import atexit
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from itertools import count
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any

GRACE_SECONDS = 0.5  # a job should stop itself on time; this much later it is killed
START_SECONDS = 120.0
_POLL_SECONDS = 0.05
_START = (
    "import sys; sys.path[:] = sys.argv[4:]; "
    "from derive.checking.workers.process import serve; serve(*map(int, sys.argv[1:4]))"
)


@dataclass(frozen=True)
class Job:
    """Calls `function`, written "module:name" so that the parent need not import it.

    It is given a Clock, the Engines for those lemmas, and the arguments. Without `prover`, it is given
    the pickled lemmas in place of the Engines, and nothing of the prover is imported for it.
    """

    function: str
    lemmas: tuple[bytes, ...]
    arguments: tuple[Any, ...]
    seconds: float
    prover: bool = True
    megabytes: int = 150  # terms are never freed, so a worker that has grown by more is replaced
    is_answered: bool = True


Stop = Callable[[], str]  # a text says why all jobs must end now


@dataclass(frozen=True)
class Outcome:
    """If the job did not finish, `failure` says why and `value` is the last that it announced."""

    value: Any
    failure: str | None
    seconds: float


class _Worker:
    def __init__(self, prover: bool = True) -> None:
        self._known: dict[bytes, int] = {}  # the lemmas that it has been sent, by their places
        self.connection, theirs = Pipe()
        watched, self._lifeline = os.pipe()
        shared = (theirs.fileno(), watched)
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, (*shared, int(prover))), *map(str, sys.path)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=None if os.environ.get("DERIVE_DEBUG") else subprocess.DEVNULL,
            pass_fds=shared,
            start_new_session=True,
            env=os.environ | {"PYTHONHASHSEED": "0"},
        )
        theirs.close()
        os.close(watched)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def is_new(self) -> bool:
        return not self._known

    def send(self, job: Job) -> None:
        new = [lemma for lemma in dict.fromkeys(job.lemmas) if lemma not in self._known]
        self._known |= {lemma: place for place, lemma in enumerate(new, len(self._known))}
        self.connection.send((replace(job, lemmas=()), new, [self._known[lemma] for lemma in job.lemmas]))

    def interrupt(self) -> None:
        self._process.send_signal(signal.SIGUSR1)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self.connection.close()
        os.close(self._lifeline)


_idle: list[_Worker] = []
_lock = threading.Lock()
os.register_at_fork(after_in_child=_idle.clear)


def warm_up(workers: int = 1, prover: bool = True) -> None:
    """Starts workers now, so that they load their libraries while the caller reads its input."""
    with _lock:
        while len(_idle) < workers:
            _idle.insert(0, _Worker(prover))


def rehearse(job: Job) -> None:
    """Gives the job to the worker that is next in turn, if that is new, so that it loads what others need."""
    with _lock, suppress(OSError):
        if _idle and _idle[-1].is_new:
            _idle[-1].send(replace(job, is_answered=False))


@atexit.register
def shut_down() -> None:
    with _lock:
        while _idle:
            _idle.pop().kill()


def _take_worker(prover: bool) -> _Worker:
    with _lock:
        while _idle:
            if (worker := _idle.pop()).alive:
                return worker
            worker.kill()
    return _Worker(prover)


@dataclass
class _Running:
    worker: _Worker
    tag: Any
    job: Job
    since: float
    allowed: float = START_SECONDS
    announced: Any = None
    started: bool = False
    interrupted: bool = False


class Pool:
    """Runs jobs, `size` at a time. More may be submitted while the outcomes are being read."""

    def __init__(self, size: int, stop: Stop = str, listen: Callable[[Any, Any], None] | None = None) -> None:
        """`listen` is given a job's tag and each thing that the job tells while it runs."""
        self._size = size
        self._stop, self.stopped = stop, ""
        self._listen = listen
        self._waiting: list[tuple[tuple[int, int], int, Any, Job]] = []
        self._arrivals = count()
        self._running: dict[Connection, _Running] = {}

    def submit(self, tag: Any, job: Job, size: int = 0, rank: int = 0) -> None:
        """Low ranks start first, and among them large jobs, so that no core is left waiting for the last."""
        heappush(self._waiting, ((rank, -size), next(self._arrivals), tag, job))

    @property
    def running(self) -> list[Any]:
        return [running.tag for running in self._running.values()]

    def outcomes(self) -> Iterator[tuple[Any, Outcome]]:
        while self._waiting or self._running:
            self.stopped = self.stopped or self._stop()
            if self.stopped and self._waiting:
                yield heappop(self._waiting)[2], Outcome(None, self.stopped, 0.0)
                continue
            self._dispatch()
            self._interrupt()
            nearest = min(running.since + running.allowed for running in self._running.values())
            ready = wait(list(self._running), min(_POLL_SECONDS, max(0.0, nearest - time.monotonic())))
            for connection, running in list(self._running.items()):
                if outcome := self._advance(running, connection in ready):
                    yield running.tag, outcome

    def ready(self) -> Iterator[tuple[Any, Outcome]]:
        """The outcomes that need no waiting. It also gives idle workers their next jobs."""
        for connection, running in list(self._running.items()):
            while connection in self._running and connection.poll():
                if outcome := self._advance(running, True):
                    yield running.tag, outcome
                    break
        self.stopped = self.stopped or self._stop()
        if not self.stopped:
            self._dispatch()

    def close(self) -> None:
        while self._running:
            self._running.popitem()[1].worker.kill()

    def _dispatch(self) -> None:
        if self._waiting:
            warm_up(min(len(self._waiting), self._size - len(self._running)), self._waiting[0][3].prover)
        while self._waiting and len(self._running) < self._size:
            *_, tag, job = heappop(self._waiting)
            worker = _take_worker(job.prover)
            self._running[worker.connection] = _Running(worker, tag, job, time.monotonic())
            with suppress(OSError):  # a dead worker shows when its answer is read
                worker.send(job)

    def _interrupt(self) -> None:
        """A job that heeds this leaves its worker warm."""
        for running in self._running.values():
            if self.stopped and running.started and not running.interrupted:
                running.worker.interrupt()
                running.interrupted = True
                running.allowed = time.monotonic() - running.since + GRACE_SECONDS

    def _advance(self, running: _Running, readable: bool) -> Outcome | None:
        elapsed = time.monotonic() - running.since
        if not readable and not running.worker.connection.poll():
            if elapsed < running.allowed:
                return None
            return self._abandon(running, f"stopped at the time limit of {running.job.seconds:g} s")
        try:
            kind, value = running.worker.connection.recv()
        except (EOFError, OSError):
            return self._abandon(running, "a solver crashed or ran out of memory")
        if kind == "started":
            running.since, running.allowed = time.monotonic(), running.job.seconds + GRACE_SECONDS
            running.started = True
        elif kind == "told":
            if self._listen:
                self._listen(running.tag, value)
        elif kind == "announced":
            running.announced = value
        elif kind == "failed":
            return self._abandon(running, value)
        else:
            del self._running[running.worker.connection]
            answer, seconds, worn = value
            if worn:
                running.worker.kill()
            else:
                with _lock:
                    _idle.append(running.worker)
            return Outcome(answer, self.stopped if running.interrupted else None, seconds)
        return None

    def _abandon(self, running: _Running, failure: str) -> Outcome:
        del self._running[running.worker.connection]
        running.worker.kill()
        return Outcome(running.announced, self.stopped or failure, time.monotonic() - running.since)


@contextmanager
def pool(size: int, stop: Stop = str, listen: Callable[[Any, Any], None] | None = None) -> Iterator[Pool]:
    """Leaving early, by an exception or Ctrl-C, kills the jobs that are still running."""
    opened = Pool(size, stop, listen)
    try:
        yield opened
    finally:
        opened.close()


def run(job: Job) -> Outcome:
    with pool(1) as single:
        single.submit(None, job)
        return next(single.outcomes())[1]
