"""The part of a task that runs on a Dask worker."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

from dstui.workers.software import software


def checked_call() -> Callable[[BytesIO, bytes], tuple[str, list[str], Any]]:
    """A function that gives the worker's address, how its software differs, and the task's result.

    Being nested, it is sent whole and not by name, so it runs even where dstui is missing.
    """
    ours = software()

    def call(job: BytesIO, task: bytes) -> tuple[str, list[str], Any]:
        from distributed import get_worker

        address = get_worker().address
        try:
            from dstui.workers.parcel import run_pickled
            from dstui.workers.software import software

            theirs = software()
        except ImportError:
            return address, ["another version of dstui, or none"], None
        differences = [
            f"{name} {theirs.get(name)} (here it is {version})"
            for name, version in ours.items()
            if theirs.get(name) != version
        ]
        return address, differences, None if differences else run_pickled(job, task)

    return call
