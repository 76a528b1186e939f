import os
import socket
import sys
import time
import warnings
from contextlib import closing
from threading import Thread

import cloudpickle
import pytest
import sklearn
from distributed import Client, Future, get_worker

from dstui import DstuiError, build_run
from dstui.progress import Monitor
from dstui.workers import remote
from dstui.workers.checkpoints import Checkpoints
from dstui.workers.cluster import ClusterWorkers
from dstui.workers.threads import fitting_alone
from tests.made import pool_file, write_parts
from tests.workers.odd import local_cluster

IN_THREADS = {"processes": False, "protocol": "tcp"}


def test_an_unreachable_scheduler_gets_a_clear_error(monkeypatch):
    monkeypatch.setattr("dstui.workers.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:  # bound, so that nobody else answers; not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(DstuiError, match=f"No Dask scheduler answers at {address}"):
            build_run("iris", scheduler=address)


def test_only_the_task_that_kills_workers_is_given_up():
    def job(task):
        return os._exit(1) if task == "deadly" else task

    with local_cluster() as cluster, closing(ClusterWorkers(cluster.scheduler_address)) as workers:
        ends = dict(workers.run(job, ["a", "deadly", "b", "c"], Monitor()))
    assert "killing its worker" in ends.pop("deadly").reason
    assert ends == {"a": "a", "b": "b", "c": "c"}


def test_a_finished_task_whose_result_does_not_arrive_is_run_again(monkeypatch):
    fetch, waits = Future.result, []

    def late_at_first(future, timeout):
        waits.append(timeout)
        if len(waits) == 1:
            raise TimeoutError
        return fetch(future, timeout)

    monkeypatch.setattr(Future, "result", late_at_first)
    with (
        local_cluster(**IN_THREADS) as cluster,
        closing(ClusterWorkers(cluster.scheduler_address)) as workers,
    ):
        assert list(workers.run(str.upper, ["a"], Monitor())) == [("a", "A")]
    assert waits[1] == 2 * waits[0]


def test_workers_that_join_late_are_all_kept_busy():
    def job(_):
        started = time.time()
        time.sleep(0.3)
        return started, get_worker().address, sklearn.get_config()["working_memory"]

    with (
        local_cluster(n_workers=0, threads_per_worker=3, **IN_THREADS) as cluster,
        closing(ClusterWorkers(cluster.scheduler_address)) as workers,
        sklearn.config_context(working_memory=77),
    ):
        joining = Thread(target=lambda: time.sleep(0.3) or cluster.scale(2))
        joining.start()
        ends = [end for _, end in workers.run(job, range(1, 37), Monitor())]
        joining.join()
    starts, addresses, settings = zip(*ends, strict=True)
    assert max(sum(start <= other < start + 0.3 for other in starts) for start in starts) > 3
    assert (len(set(addresses)), set(settings)) == (2, {77})


def test_a_worker_with_other_versions_is_refused_and_nothing_is_cached(tmp_path):
    def pretend(version):
        import sklearn

        sklearn.__version__ = version

    def edit_dstui():
        from dstui.workers import software

        software.source_digest = lambda *_: "0123456789"

    def remove_dstui():
        sys.modules["dstui.workers.software"] = None

    table, pool = write_parts(tmp_path / "t.csv"), pool_file(tmp_path / "p.toml", "lda")
    with local_cluster(n_workers=1) as cluster, Client(cluster, set_as_default=False) as client:
        [address] = client.nthreads()
        for change, words in [
            (lambda: pretend("1.0.1"), rf"scikit-learn 1.0.1 \(here it is {sklearn.__version__}"),
            (edit_dstui, "dstui source 01234567"),
            (remove_dstui, "another version of dstui, or none"),
        ]:
            client.run(change)
            with pytest.raises(DstuiError, match=f"worker at {address} has {words}"):
                build_run(table, learners=pool, scheduler=cluster.scheduler_address)
    assert list(Checkpoints().folder.iterdir()) == []


def test_no_bytecode_is_loaded_by_a_cluster_on_another_python(monkeypatch):
    """Unpickling a function calls `_make_function`, here and on a worker in this process."""

    def _make_function(*arguments):
        loaded.append(arguments[0].co_name)
        return make(*arguments)

    loaded, make = [], cloudpickle.cloudpickle._make_function
    _make_function.__module__, _make_function.__qualname__ = make.__module__, make.__qualname__
    with (
        local_cluster(n_workers=1, **IN_THREADS) as cluster,
        closing(ClusterWorkers(cluster.scheduler_address)) as workers,
    ):
        monkeypatch.setattr(cloudpickle.cloudpickle, "_make_function", _make_function)
        theirs = remote.python()
        with monkeypatch.context() as other:
            other.setattr(remote, "python", lambda: "3.99")
            with pytest.raises(DstuiError, match=rf"has Python {theirs} \(here it is 3.99\)"):
                list(workers.run(lambda task: task, [1], Monitor()))
        assert loaded == []
        assert list(workers.run(lambda task: task, [1], Monitor())) == [(1, 1)]
        assert loaded == ["<lambda>"]


def test_threads_keep_their_own_warnings():
    def job(task):
        with fitting_alone() as warned:
            time.sleep(0.01 * (task % 5))
            if task % 2:
                warnings.warn("odd", FutureWarning, stacklevel=1)
            time.sleep(0.01 * (task % 3))
        return warned.count(FutureWarning)

    with (
        local_cluster(n_workers=1, threads_per_worker=4, **IN_THREADS) as cluster,
        closing(ClusterWorkers(cluster.scheduler_address)) as workers,
    ):
        before = warnings.showwarning, list(warnings.filters)
        assert dict(workers.run(job, range(40), Monitor())) == {n: n % 2 for n in range(40)}
        assert (warnings.showwarning, warnings.filters) == before
