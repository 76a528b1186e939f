"""Worker processes on this machine.

A standard process pool breaks whole when one worker dies, cannot say which task killed it, and
re-runs the user's script in every worker. Here each worker holds one task at a time instead.
"""

import pickle
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Lock
from typing import Any

import cloudpickle

from dstui.errors import Cancelled
from dstui.progress import Monitor
from dstui.workers.base import ATTEMPTS, POLL_SECONDS, always
from dstui.workers.parcel import Parcel
from dstui.workers.process import Worker


class LocalWorkers:
    """Processes that start at once, so that they are warm when the first task comes."""

    def __init__(self, size: int) -> None:
        self._workers = [Worker() for _ in range(size)]
        self._one_run = Lock()
        self._membership = Lock()
        self._closed = False

    def run(
        self,
        job: Callable[[Any], Any],
        tasks: Sequence[Any],
        monitor: Monitor,
        wanted: Callable[[Any], bool] = always,
    ) -> Iterator[tuple[Any, Any]]:
        pickled = cloudpickle.dumps(Parcel(job))
        pending, deaths = list(tasks), Counter[Any]()
        running: dict[Future[bytes | None], tuple[int, Any]] = {}

        def start_more() -> None:
            idle = set(range(len(self._workers))) - {slot for slot, _ in running.values()}
            for slot in sorted(idle):
                if (task := self._next(slot, pending, wanted)) is not None:
                    running[threads.submit(self._workers[slot].call, pickled, task)] = slot, task

        with self._one_run, ThreadPoolExecutor(len(self._workers)) as threads:
            try:
                start_more()
                while running:
                    monitor.check()
                    for slot, _ in running.values():
                        self._workers[slot].stop_if_dead()
                    ended = []
                    for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                        slot, task = running.pop(future)
                        if (reply := future.result()) is not None:
                            ended.append((task, reply))
                            continue
                        death = self._workers[slot].death()
                        self._replace(slot)
                        deaths[task] += 1
                        if deaths[task] < ATTEMPTS:
                            pending.insert(0, task)
                        else:
                            yield task, death
                    start_more()  # before the caller takes its time over the results
                    for task, reply in ended:
                        yield task, pickle.loads(reply)
            finally:
                for slot, _ in running.values():
                    with suppress(Cancelled):
                        self._replace(slot)
                for worker in self._workers:
                    worker.forget_job()

    def close(self) -> None:
        with self._membership:
            self._closed = True
            for worker in self._workers:
                worker.close()

    def _replace(self, slot: int) -> None:
        with self._membership:
            if self._closed:
                raise Cancelled
            self._workers[slot].close()
            self._workers[slot] = Worker()

    def _next(self, slot: int, pending: list[Any], wanted: Callable[[Any], bool]) -> Any:
        """Stay with the same batch, else open an untouched one, else help with the first."""
        worker = self._workers[slot]
        others = {other.batch for other in self._workers if other is not worker} - {worker.batch}
        while pending:
            untouched = (i for i, t in enumerate(pending) if _batch(t) not in others)
            task = pending.pop(next(untouched, 0))
            if wanted(task):
                worker.batch = _batch(task)
                return task
        return None


def _batch(task: Any) -> object:
    return getattr(task, "batch", task)
