"""The part of a task that runs on a Dask worker.

It travels as source text, which any Python can run, with or without dstui. Bytecode can crash
another Python, so the job stays as bytes until the versions are known to agree.
"""

import sys
from io import BytesIO
from typing import Any


def python() -> str:
    """As much of the version as decides the bytecode."""
    return f"{sys.version_info[0]}.{sys.version_info[1]}"


def checked_call(ours: dict[str, str], job: BytesIO, task: bytes) -> tuple[str, list[str], Any]:
    """The worker's address, how its software differs from ours, and the task's result."""
    from distributed import get_worker

    address = get_worker().address
    if python() != ours["Python"]:
        return address, [f"Python {python()} (here it is {ours['Python']})"], None
    try:
        from dstui.workers.parcel import run_pickled
        from dstui.workers.software import software

        theirs = {"Python": python(), **software()}
    except ImportError:
        return address, ["another version of dstui, or none"], None
    differences = [
        f"{name} {theirs.get(name)} (here it is {version})"
        for name, version in ours.items()
        if theirs.get(name) != version
    ]
    return address, differences, None if differences else run_pickled(job, task)
