"""What every place that runs tasks offers, and the plainest one: this process."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from dstui.log import traceback_of
from dstui.progress import Monitor

ATTEMPTS = 3
"""A task is given up once it has been running in this many workers as they died."""

POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Failure:
    """What a task gives in place of a result. `reason` is for a message, `details` for the log."""

    reason: str
    details: str = ""

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        reason = str(error).strip().partition("\n")[0][:300] or type(error).__name__
        if isinstance(error, SystemExit) and isinstance(error.code, int | None):
            reason = f"it called sys.exit({error.code or 0})"
        elif isinstance(error, MemoryError):
            reason = "it ran out of memory"
        return cls(reason, traceback_of(error))


LOST = Failure("it kept killing its worker process, perhaps by running out of memory")


def always(task: Any) -> bool:
    return True


class Workers(Protocol):
    def run(
        self,
        job: Callable[[Any], Any],
        tasks: Sequence[Any],
        monitor: Monitor,
        wanted: Callable[[Any], bool] = always,
    ) -> Iterator[tuple[Any, Any]]:
        """Yield each task with `job(task)` as it ends, starting them roughly in order.

        `job` carries the table and reaches each worker once. Tasks with the same `batch`
        attribute share work, and are best run by the same worker. A task that is no longer
        `wanted` may be skipped.
        """

    def close(self) -> None:
        """Stop all work now."""


class InProcess:
    def run(
        self,
        job: Callable[[Any], Any],
        tasks: Sequence[Any],
        monitor: Monitor,
        wanted: Callable[[Any], bool] = always,
    ) -> Iterator[tuple[Any, Any]]:
        for task in filter(wanted, tasks):
            monitor.check()
            yield task, job(task)

    def close(self) -> None:
        """Nothing runs between calls."""
