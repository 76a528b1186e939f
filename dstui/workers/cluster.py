"""The same tasks on a Dask cluster."""

import inspect
import logging
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from queue import Empty, SimpleQueue
from typing import Any

import cloudpickle

from dstui.errors import DstuiError, listed
from dstui.log import record
from dstui.progress import Monitor
from dstui.workers import remote
from dstui.workers.base import LOST, POLL_SECONDS, always
from dstui.workers.parcel import Parcel
from dstui.workers.software import software

_CONNECT_SECONDS = 3
_COUNT_SECONDS = 0.5
_NO_WORKER_SECONDS = 30
_FETCH_SECONDS = 10
_UNFETCHED = object()
_CALL = "exec(source, names := {}) or names['checked_call'](ours, job, task)"


class ClusterWorkers:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise DstuiError(
                '--scheduler needs Dask. In the dstui checkout, run: pip install ".[dask]"'
            ) from error
        # Dask logs tracebacks for what the errors below say in a line.
        logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
        self._address = address
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise DstuiError(
                f"No Dask scheduler answers at {address}. Check that it is running and that the "
                "address is like tcp://host:8786, or leave out --scheduler."
            ) from error
        self._threads, self._fetch_seconds = 0, _FETCH_SECONDS
        self._counted = self._last_staffed = 0.0

    def run(
        self,
        job: Callable[[Any], Any],
        tasks: Sequence[Any],
        monitor: Monitor,
        wanted: Callable[[Any], bool] = always,
    ) -> Iterator[tuple[Any, Any]]:
        ended: SimpleQueue[Any] = SimpleQueue()
        pending, suspects, on_trial = deque(tasks), deque[Any](), None
        running: dict[Any, Any] = {}
        ours = {"Python": remote.python(), **software()}
        check = {"source": inspect.getsource(remote), "ours": ours}
        self._last_staffed = time.monotonic()

        def start(task: Any) -> None:
            if wanted(task):
                given = {**check, "job": shared, "task": cloudpickle.dumps(task)}
                future = self._client.submit(eval, _CALL, given, pure=False)
                running[future] = task
                future.add_done_callback(ended.put)

        try:
            # Unlike scattered data, a task's result is made again if its worker is lost.
            shared = self._client.submit(BytesIO, cloudpickle.dumps(Parcel(job)), pure=False)
            while pending or suspects or running:
                monitor.check()
                at_once = 2 * max(1, self._count_threads())
                # Dask blames every task on a dying worker, so a suspect is tried again alone.
                if suspects and not running:
                    start(on_trial := suspects.popleft())
                room = 0 if suspects or on_trial in running.values() else at_once
                while pending and len(running) < room:
                    start(pending.popleft())
                try:
                    future = ended.get(timeout=POLL_SECONDS)
                except Empty:
                    continue
                task, result = running.pop(future), self._result(future)
                if result is LOST and task != on_trial:
                    suspects.append(task)
                elif result is _UNFETCHED:
                    pending.appendleft(task)
                else:
                    yield task, result
        except OSError as error:
            raise self._broken("went away") from error
        finally:
            if running and self._client.status == "running":
                self._client.cancel(list(running))

    def close(self) -> None:
        self._client.close()

    def _count_threads(self) -> int:
        """Counted again and again, since workers may join at any time."""
        if self._client.status != "running":
            raise self._broken("went away")
        now = time.monotonic()
        if now - self._counted > _COUNT_SECONDS:
            self._threads, self._counted = sum(self._client.nthreads().values()), now
        if self._threads:
            self._last_staffed = now
        elif now - self._last_staffed > _NO_WORKER_SECONDS:
            raise self._broken("has no workers")
        return self._threads

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            worker, differences, result = future.result(timeout=self._fetch_seconds)
        except KilledWorker:
            return LOST
        except TimeoutError:  # lost with its worker, or too large for a slow link
            self._fetch_seconds *= 2
            return _UNFETCHED
        except Exception as error:
            where = record(f"The Dask cluster at {self._address} failed", error)
            raise self._broken(f"failed ({type(error).__name__}: {error})", where) from error
        if differences:
            raise DstuiError(
                f"The Dask worker at {worker} has {listed(differences)}, so its fits would not "
                "match ours. Install the same versions on every worker and restart them, or leave "
                "out --scheduler."
            )
        return result

    def _broken(self, what: str, where: str = "") -> DstuiError:
        return DstuiError(
            f"The Dask cluster at {self._address} {what}. Check that its workers are up and have "
            f"this version of dstui, then build again: finished fits are kept. {where}".rstrip()
        )
