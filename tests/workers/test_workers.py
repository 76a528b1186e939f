import ctypes
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from threading import Thread

import psutil
import pytest
import sklearn

from dstui import build_run
from dstui.errors import Cancelled
from dstui.log import log_path
from dstui.progress import Monitor
from dstui.reports.run_page import run_document
from dstui.workers import local
from dstui.workers.base import ATTEMPTS, LOST
from dstui.workers.local import LocalWorkers
from tests.made import pool_file, write_parts
from tests.workers.odd import local_cluster


@pytest.fixture
def light(monkeypatch):
    """Workers that start at once, without scikit-learn, and are given up at their first death."""
    monkeypatch.setattr(local, "_WARM_IMPORT", "os")
    monkeypatch.setattr(local, "Parcel", lambda job: job)
    monkeypatch.setattr(local, "ATTEMPTS", 1)


def regions(table, tmp_path, monkeypatch, **options):
    """Built from nothing: each call has its own cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / str(time.monotonic_ns())))
    run = build_run(table, random_state=3, **options)
    assert not run.reused
    return (
        run_document(run, "held-out"),
        run_document(run, "paper"),
        run.history.probabilities.tolist(),
    )


def kill_a_worker_in_mid_fit(log):
    def wait_and_kill():
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and not (
            log.exists() and len(log.read_text().split()) > 3
        ):
            time.sleep(0.02)
        os.kill(int(log.read_text().split()[-1]), signal.SIGKILL)

    killer = Thread(target=wait_and_kill)
    killer.start()
    return killer


def test_this_process_two_jobs_and_dask_agree_even_if_a_worker_is_lost(tmp_path, monkeypatch):
    table, log = write_parts(tmp_path / "t.csv"), tmp_path / "fits.log"
    kinds = "gini_tree", "neural_network", ("extra_trees", "params = { n_estimators = 9 }")
    slow = "tests.made.Slow", "params = { seconds = 0.15 }"
    pool = pool_file(tmp_path / "p.toml", *kinds, "boosting", slow)

    def built(**options):
        return regions(table, tmp_path, monkeypatch, learners=pool, **options)

    expected = built()
    monkeypatch.setenv("SLOW_LOG", str(log))
    killer = kill_a_worker_in_mid_fit(log)
    assert built(n_jobs=2) == expected
    killer.join()
    assert len(log.read_text().split()) > 10  # ten fits, and the one that was lost
    log.unlink()
    with local_cluster() as cluster:
        killer = kill_a_worker_in_mid_fit(log)
        assert built(scheduler=cluster.scheduler_address) == expected
        killer.join()
    assert len(log.read_text().split()) > 10


def test_learners_that_fail_or_end_workers_are_dropped_by_name_and_logged(tmp_path):
    kinds = "tests.made.Broken", "tests.workers.odd.Unlicensed", "logistic"
    pool, table = pool_file(tmp_path / "p.toml", *kinds), write_parts(tmp_path / "t.csv")
    for n_jobs in None, 1:
        run = build_run(table, learners=pool, n_jobs=n_jobs)
        assert run.history.names == ("logistic",)
        assert not any("no good" in note or "/" in note for note in run.lasting_warnings)
        assert run.details == [
            "Broken was dropped: no good.",
            "Unlicensed was dropped: licence key missing.",
            f"The details are in {log_path()}.",
        ]
        assert 'sys.exit("licence key missing")' in log_path().read_text()
        log_path().unlink()


def test_a_worker_that_dies_says_how(light):
    def die(how):
        print("last words", file=sys.stderr, flush=True)
        os._exit(3) if how == "exit" else os.kill(os.getpid(), how)

    with closing(LocalWorkers(1)) as workers:
        ends = dict(workers.run(die, ["exit", signal.SIGKILL, signal.SIGSEGV], Monitor()))
    assert [end.reason for end in ends.values()] == [
        "it kept ending its worker process, with exit code 3",
        "it kept killing its worker process, perhaps by running out of memory",
        "it kept crashing its worker process (Segmentation fault)",
    ]
    assert all("last words" in end.details for end in ends.values())
    assert "in die" in ends[signal.SIGSEGV].details


def test_a_task_that_keeps_killing_workers_is_tried_three_times(light, tmp_path, monkeypatch):
    def job(task):
        with open(tmp_path / "tries", "a") as file:
            file.write(task)
        return os.kill(os.getpid(), signal.SIGKILL) if task == "x" else task

    monkeypatch.setattr(local, "ATTEMPTS", ATTEMPTS)
    with closing(LocalWorkers(1)) as workers:
        ends = dict(workers.run(job, ["x", "a"], Monitor()))
    assert ((tmp_path / "tries").read_text(), ends["x"].reason) == ("xxxa", LOST.reason)
    assert ends["a"] == "a"


def test_a_worker_lets_go_of_a_large_job_when_its_run_ends(light):
    table = bytes(range(256)) * 200_000
    with closing(LocalWorkers(1)) as workers:
        results = workers.run(lambda _: len(table) and os.getpid(), [0], Monitor())
        worker = psutil.Process(next(results)[1])
        working = worker.memory_info().rss
        assert len(table) < working < 2 * len(table)
        assert list(results) == []
        deadline = time.monotonic() + 20
        while worker.memory_info().rss > working - len(table) / 2:
            assert time.monotonic() < deadline
            time.sleep(0.02)


def has_ended(pid):
    deadline = time.monotonic() + 20
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                os.kill(pid, signal.SIGKILL)
                return False
            time.sleep(0.02)
    return True


def test_a_learners_children_end_with_the_workers(light):
    with closing(LocalWorkers(1)) as workers:
        [(_, child)] = workers.run(lambda _: subprocess.Popen(["sleep", "99"]).pid, [0], Monitor())
        assert psutil.pid_exists(child)
    assert has_ended(child)


def test_a_learners_children_end_when_dstui_is_killed():
    script = """if True:
        import os, subprocess
        from dstui.progress import Monitor
        from dstui.workers.local import LocalWorkers
        from dstui.workers import local
        local._WARM_IMPORT = "os"
        workers = LocalWorkers(1)
        [(_, child)] = workers.run(lambda _: subprocess.Popen(["sleep", "99"]).pid, [0], Monitor())
        print(child, flush=True)
        os.kill(os.getpid(), 9)
    """
    assert has_ended(int(subprocess.run([sys.executable, "-c", script], stdout=-1).stdout))


@pytest.mark.parametrize("forked_by", ["Python", "C"])
def test_a_forked_child_of_a_dead_worker_hangs_nothing(forked_by, tmp_path, light):
    def fork_and_die(_):
        if child := os.fork() if forked_by == "Python" else ctypes.PyDLL(None).fork():
            (tmp_path / "child").write_text(str(child))
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(60)
        os._exit(0)

    started = time.monotonic()
    with closing(LocalWorkers(1)) as workers:
        [(_, end)] = workers.run(fork_and_die, [0], Monitor())
        assert has_ended(int((tmp_path / "child").read_text()))
    assert "killing its worker" in end.reason
    assert time.monotonic() - started < 60


def test_workers_take_scikit_learns_settings_from_each_run():
    def memory(_):
        return sklearn.get_config()["working_memory"]

    with closing(LocalWorkers(1)) as workers:
        with sklearn.config_context(working_memory=77):
            assert list(workers.run(memory, [0], Monitor())) == [(0, 77)]
        assert list(workers.run(memory, [0], Monitor())) == [(0, memory(0))]


def test_cancel_ends_a_running_task_and_close_leaves_no_process(light):
    before, monitor = set(psutil.Process().children()), Monitor()
    with closing(LocalWorkers(1)) as workers:
        [busy] = set(psutil.Process().children()) - before
        results = workers.run(time.sleep, [0, 600], monitor)
        assert next(results) == (0, None)
        monitor.stop.set()
        with pytest.raises(Cancelled):
            next(results)
        assert not busy.is_running()
        assert list(workers.run(abs, [-2], Monitor())) == [(-2, 2)]
    assert set(psutil.Process().children()) <= before
