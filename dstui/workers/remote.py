"""The part of a task that runs on a Dask worker."""

import pickle
from collections.abc import Callable
from io import BytesIO
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

from dstui.workers.base import Failure
from dstui.workers.software import software

_jobs: WeakKeyDictionary[BytesIO, Any] = WeakKeyDictionary()
_opening = Lock()


def checked_call() -> Callable[[BytesIO, bytes], tuple[str, list[str], Any]]:
    """A function that gives the worker's address, how its software differs, and the task's result.

    Being nested, it is sent whole and not by name, so it runs even where dstui is missing.
    """
    ours = software()

    def call(job: BytesIO, task: bytes) -> tuple[str, list[str], Any]:
        from distributed import get_worker

        address = get_worker().address
        try:
            from dstui.workers import remote

            theirs = remote.software()
        except ImportError:
            return address, ["another version of dstui, or none"], None
        differences = [
            f"{name} {theirs.get(name)} (here it is {version})"
            for name, version in ours.items()
            if theirs.get(name) != version
        ]
        return address, differences, None if differences else remote.run(job, task)

    return call


def run(job: BytesIO, task: bytes) -> Any:
    """A job is unpickled once a worker, and kept for as long as Dask keeps its bytes."""
    with _opening:
        if job not in _jobs:
            try:
                _jobs[job] = pickle.loads(job.getvalue())
            except SystemExit as error:  # from a learner's module, as it was imported
                return Failure.of(error)
    return _jobs[job](pickle.loads(task))
