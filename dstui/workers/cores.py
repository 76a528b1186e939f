"""How many cores this process may use. joblib knows too, but loads NumPy before the first paint."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path, PurePosixPath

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
