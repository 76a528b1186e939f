"""Which workers a user's options ask for."""

import math
import os
import sys
from contextlib import suppress
from numbers import Integral
from pathlib import Path, PurePosixPath

from dstui.errors import DstuiError
from dstui.workers.base import InProcess, Workers
from dstui.workers.cluster import ClusterWorkers
from dstui.workers.local import LocalWorkers

_GROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIPS = Path("/proc/self/cgroup")


def usable_cores() -> int:
    """A container sees all its host's cores, but may be allowed the time of only a few."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    quotas = filter(None, map(_quota, _own_groups()))
    return min([cores, *map(math.ceil, quotas)])


def _own_groups() -> set[Path]:
    """The folders of this process's control groups and of those above: any may set a quota."""
    folders = {_GROUPS, _GROUPS / "cpu"}
    with suppress(OSError):
        for line in _MEMBERSHIPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                root = _GROUPS / "cpu" if controllers else _GROUPS
                own = PurePosixPath(path.lstrip("/"))
                folders |= {root / group for group in (own, *own.parents)}
    return folders


def _quota(folder: Path) -> float | None:
    """In cores. Version 2 of control groups keeps it in one file, and version 1 in two."""
    for names in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:
        with suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = map(int, " ".join((folder / n).read_text() for n in names).split())
            if quota > 0:
                return quota / period
    return None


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
