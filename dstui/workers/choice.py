"""Which workers a user's options ask for."""

from numbers import Integral

from dstui.errors import DstuiError
from dstui.workers.base import InProcess, Workers
from dstui.workers.cluster import ClusterWorkers
from dstui.workers.cores import usable_cores
from dstui.workers.local import LocalWorkers

_MAX_JOBS = 256
_DEFAULT_MOST = 8


def start_workers(n_jobs: int | None, scheduler: str | None = None) -> Workers:
    """None runs in this process."""
    if scheduler:
        return ClusterWorkers(scheduler)
    if n_jobs is None:
        return InProcess()
    return LocalWorkers(job_count(n_jobs))


def job_count(n_jobs: int | None) -> int:
    """None is the cores, short of taking over a shared server. -1 is all cores, -2 all but one."""
    cores = usable_cores()
    if n_jobs is None:
        return min(cores, _DEFAULT_MOST)
    if not isinstance(n_jobs, Integral) or n_jobs == 0 or n_jobs > _MAX_JOBS:
        raise DstuiError(
            f"There cannot be {n_jobs} jobs. Give a number from 1 to {_MAX_JOBS}, or -1 for "
            "every core."
        )
    return n_jobs if n_jobs > 0 else max(1, cores + 1 + n_jobs)
