import os
import signal
import socket
import time
from contextlib import closing
from threading import Thread

import dask
import psutil
import pytest
from distributed import LocalCluster

from dstui import DstuiError, build_run
from dstui.errors import Cancelled
from dstui.progress import Monitor
from dstui.reports.run_page import run_document
from dstui.workers.local import LocalWorkers
from tests.made import pool_file, write_parts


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


def local_cluster():
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with dask.config.set({"distributed.scheduler.allowed-failures": 1}):
        return LocalCluster(n_workers=2, threads_per_worker=1, **addresses)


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


def test_one_job_two_jobs_and_dask_agree_even_if_a_worker_is_lost(tmp_path, monkeypatch):
    table, log = write_parts(tmp_path / "t.csv"), tmp_path / "fits.log"
    kinds = "gini_tree", "neural_network", ("extra_trees", "params = { n_estimators = 9 }")
    pool = pool_file(tmp_path / "p.toml", *kinds, "boosting", "tests.made.Slow")

    def built(**options):
        return regions(table, tmp_path, monkeypatch, learners=pool, **options)

    expected = built()
    assert built(n_jobs=1) == expected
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


def test_learners_that_fail_or_kill_workers_are_dropped_by_name(tmp_path):
    pool = pool_file(tmp_path / "p.toml", "tests.made.Deadly", "tests.made.Broken", "logistic")
    run = build_run(write_parts(tmp_path / "t.csv"), learners=pool, n_jobs=1)
    assert run.history.names == ("logistic",)
    assert run.build_warnings[0].startswith("Deadly was dropped: it kept killing its worker")
    assert run.build_warnings[1] == "Broken was dropped: no good."


def test_cancel_ends_a_running_task_and_close_leaves_no_process():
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


def test_an_unreachable_scheduler_gets_a_clear_error():
    with socket.socket() as ours:  # bound, so that nobody else answers; not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(DstuiError, match=f"No Dask scheduler answers at {address}"):
            build_run("iris", scheduler=address)


def test_on_dask_only_the_learner_that_kills_workers_is_dropped(tmp_path):
    pool = pool_file(tmp_path / "p.toml", "logistic", "tests.made.Deadly", "lda")
    with local_cluster() as cluster:
        options = {"learners": pool, "n_repeats": 1, "scheduler": cluster.scheduler_address}
        run = build_run(write_parts(tmp_path / "t.csv"), **options)
    assert run.history.names == ("logistic", "LDA")
