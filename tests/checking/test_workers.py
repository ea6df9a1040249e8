"""The jobs are this module's own functions, which the workers import."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from derive.checking.steps.one_off import _without_the_prover
from derive.checking.workers.pool import Job, pool, rehearse, run, shut_down

HERE = str(Path(__file__).parent)


def process_id(clock, engines):
    return os.getpid()


def mark_and_fail(clock, engines):
    os.environ["REHEARSED"] = str(os.getpid())
    raise ValueError


def read_the_mark(clock, engines):
    return int(os.environ.pop("REHEARSED"))


def hoard(clock, engines):
    return len(b"x" * 60 * 1024**2) and os.getpid()


def spin(clock, engines):
    clock.announce(os.getpid())
    return 9 ** (9 ** int(clock.seconds + 12))


def overrun_a_stage(clock, engines):
    def swallow_faults():
        while True:
            try:
                time.sleep(1)
            except Exception:
                continue

    return clock.stage("first", swallow_faults, 0.001), clock.stage("second", lambda: 2), clock.faults


def glance_in_vain(clock, engines):
    return clock.glance(lambda: time.sleep(600), 0.01), clock.faults


def exhaust_memory(clock, engines):
    return clock.stage("hoarding", lambda: bytes(8 * 1024**3)), clock.faults


def sign_in_and_block(clock, engines, path):
    Path(path + ".part").write_text(str(os.getpid()))
    os.rename(path + ".part", path)
    time.sleep(600)


def job(function, seconds=60):
    return Job(f"test_workers:{function.__name__}", (), (), seconds)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.startswith("Z")


def eventually(condition):
    return any(condition() or time.sleep(0.05) for _ in range(1200))


def test_a_worker_is_another_process_and_is_used_again():
    # A worker that earlier tests made grow could be replaced between the two jobs.
    shut_down()
    assert run(job(process_id)).value == run(job(process_id)).value != os.getpid()


def test_a_rehearsal_is_done_first_and_its_end_is_taken_for_no_answer():
    shut_down()
    worker = run(job(process_id)).value
    rehearse(job(mark_and_fail))
    assert run(job(read_the_mark)).value == worker


def test_a_worker_that_has_grown_is_replaced_however_large_its_parent_was():
    shut_down()
    ballast = b"x" * 300 * 1024**2
    worker = run(replace(job(hoard), prover=False, megabytes=30)).value
    assert ballast and not is_running(worker)


def test_a_stage_that_overruns_leaves_time_for_the_next():
    assert run(job(overrun_a_stage)).value == (None, 2, ["first ran out of time"])


def test_a_glance_that_is_cut_short_is_no_fault():
    assert run(job(glance_in_vain)).value == (None, [])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the address space")
def test_memory_is_capped():
    assert run(job(exhaust_memory)).value == (None, ["hoarding ran out of memory"])


def test_a_job_that_does_not_stop_is_killed_and_its_last_word_is_kept():
    outcome = run(job(spin, 0.1))
    assert "time limit" in outcome.failure
    assert not is_running(outcome.value)
    assert run(job(process_id)).failure is None


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_a_script_without_a_main_guard(tmp_path, ending):
    mark, script = tmp_path / "pid", tmp_path / "script.py"
    script.write_text(
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"import sys; sys.path.append({HERE!r})\n"
        "from derive.checking.workers.pool import Job, pool, run\n"
        f"run(Job('test_workers:sign_in_and_block', (), ({str(mark)!r},), 600))\n"
    )
    with subprocess.Popen([sys.executable, script], stderr=subprocess.DEVNULL) as parent:
        started = eventually(mark.exists)
        parent.send_signal(ending)
    assert started
    assert eventually(lambda: not is_running(int(mark.read_text())))


def crash_in_the_prover(clock, engines, prover=True):
    if prover:
        os.kill(os.getpid(), signal.SIGKILL)
    return "searched"


def test_after_a_crash_the_search_for_counterexamples_still_runs():
    outcome = _without_the_prover(crashing := job(crash_in_the_prover), run(crashing))
    assert outcome.value == "searched" and "crashed" in outcome.failure


def tell_and_wait(clock, engines):
    clock.tell(os.getpid())
    return clock.stage("waiting", lambda: time.sleep(600)), clock.stage("more", lambda: 1)


def test_stopping_ends_running_and_waiting_jobs_and_keeps_the_worker():
    told = []
    with pool(1, lambda: "enough" if told else "", lambda tag, value: told.append(value)) as workers:
        workers.submit("running", job(tell_and_wait))
        workers.submit("waiting", job(tell_and_wait))
        outcomes = {tag: (outcome.value, outcome.failure) for tag, outcome in workers.outcomes()}
    assert outcomes == {"running": ((None, None), "enough"), "waiting": (None, "enough")}
    assert [run(job(process_id)).value] == told
