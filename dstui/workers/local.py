"""Worker processes on this machine, and whatever processes their learners start."""

import os
import pickle
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, Any

import cloudpickle

from dstui.errors import Cancelled
from dstui.progress import Monitor
from dstui.workers.base import ATTEMPTS, LOST, POLL_SECONDS, Failure, always
from dstui.workers.parcel import Parcel

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_WARM_IMPORT = "dstui.selection.build.fitting"
_LAST_WORDS_BYTES = 8000


class Worker:
    def __init__(self) -> None:
        self._errors = _scratch_file()
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-X", "faulthandler", "-m", "dstui.workers.serve", _WARM_IMPORT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env={**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl+C is the parent's to handle, and the group ends as one
        )
        self._job: bytes | None = None
        self._stopped = False
        self.batch: object = None

    def call(self, job: bytes, task: Any) -> bytes | None:
        """The pickled result, or None if the process died."""
        new_job = None if job is self._job else (sys.path, job)
        self._job = job
        try:
            pickle.dump((new_job, cloudpickle.dumps(task)), self._process.stdin)
            self._process.stdin.flush()
            reply: bytes = pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            return None
        with suppress(OSError, ValueError):
            self._errors.truncate(0)
        return reply

    def forget_job(self) -> None:
        if self._job is not None:
            self._job = None
            with suppress(OSError, ValueError):
                pickle.dump((None, None), self._process.stdin)
                self._process.stdin.flush()

    def stop_if_dead(self) -> None:
        """A forked child of a dead worker can hold its pipe open, and so keep `call` waiting."""
        if self._process.poll() is not None:
            self._stop()

    def death(self) -> Failure:
        """Why the process died, with the last that it wrote."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)  # its pipe may close a moment before it ends
        self._stop()
        words = ""
        with suppress(OSError, ValueError):
            self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES))
            words = self._errors.read().decode(errors="replace")
        code = self._process.returncode
        if code >= 0:
            reason = f"it kept ending its worker process, with exit code {code}"
        elif code == -signal.SIGKILL:
            reason = LOST.reason
        else:
            reason = f"it kept crashing its worker process ({signal.strsignal(-code)})"
        return Failure(reason, f"The worker's exit status was {code}.\n{words}")

    def close(self) -> None:
        self._stop()
        for file in (self._process.stdin, self._process.stdout, self._errors):
            with suppress(OSError):
                file.close()

    def _stop(self) -> None:
        if not self._stopped:  # only once: the number may later be another process's
            self._stopped = True
            if sys.platform != "win32":
                with suppress(OSError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
        self._process.wait()


def _scratch_file() -> IO[bytes]:
    try:
        return TemporaryFile("a+b", buffering=0)
    except OSError:
        return open(os.devnull, "r+b")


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
