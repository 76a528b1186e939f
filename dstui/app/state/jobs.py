"""Work that must not hold up the keys: its threads, its worker processes and its results."""

import gc
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any

from dstui.errors import Cancelled, DstuiError
from dstui.log import record
from dstui.progress import Monitor, Progress
from dstui.workers.base import Workers
from dstui.workers.choice import start_workers

if TYPE_CHECKING:
    from dstui.selection.build.building import BuildContext

READER = "dstui.runs.roles"
ENGINE = "dstui.app.steps.with_results"


@dataclass(frozen=True)
class Job:
    """A kind of work. It starts once the module that it `needs` is imported.

    Ctrl+C stops a `cancellable` one, and the footer says so for a `long` one. One that is
    `of_results` stops when they are replaced. The top bar shows the `status` of one that runs.
    """

    name: str
    cancellable: bool = False
    long: bool = False
    of_results: bool = False
    status: str = ""
    needs: str = ENGINE


BUILD = Job("build", cancellable=True, long=True, status="building")
RANK = Job("rank", cancellable=True, of_results=True)
MEASURE = Job("measure", cancellable=True, long=True, of_results=True)
READ = Job("read", needs=READER)
COSTS = Job("costs", of_results=True, status="working")
OPEN = Job("open", cancellable=True, status="working")

_importing = Lock()
_imported: set[str] = set()


class Jobs:
    """One job of each kind runs. A newer one cancels the older, whose result is dropped."""

    def __init__(
        self,
        deliver: Callable[[Callable[[], object]], object],
        ended: Callable[[str | None], None],
        n_jobs: int,
        scheduler: str | None,
    ) -> None:
        """`deliver` runs a call on the app's loop. `ended` gets any unhandled failure."""
        self.n_jobs = n_jobs
        self.progress: dict[Job, Progress] = {}
        self.started: dict[Job, float] = {}
        self._deliver, self._ended, self._scheduler = deliver, ended, scheduler
        self._monitors: dict[Job, Monitor] = {}
        self._threads: list[Thread] = []
        self._workers: Workers | None = None
        self._starting = Lock()
        self._closed = False

    @property
    def running(self) -> set[Job]:
        return set(self._monitors)

    @property
    def has_threads(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    def start(
        self,
        job: Job,
        work: Callable[[Monitor], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """`work` runs in a thread; the others run on the app's loop."""
        self.cancel(job)
        self.started[job] = time.monotonic()

        def listen(progress: Progress) -> None:
            self.progress[job] = progress  # the app looks at it on its own clock

        monitor = self._monitors[job] = Monitor(listen)

        def finish(callback: Callable[[Any], object] | None, value: Any) -> None:
            def on_loop() -> None:
                if self._monitors.get(job) is monitor:
                    del self._monitors[job]
                    if callback:
                        callback(value)
                    self._ended(None)

            self._deliver(on_loop)

        def run() -> None:
            try:
                import_alone(job.needs)
                monitor.check()
                finish(done, work(monitor))
            except Cancelled:
                pass
            except (Exception, SystemExit) as error:  # a user's learner may call sys.exit
                finish(failed or self._ended, _explained(job, error))

        thread = Thread(target=run, name=job.name, daemon=True)
        self._threads = [*(t for t in self._threads if t.is_alive()), thread]
        thread.start()

    def meanwhile(self, monitor: Monitor, callback: Callable[[], object]) -> None:
        """From a job's thread: run this on the app's loop, unless the job is cancelled by then."""
        self._deliver(lambda: monitor.stop.is_set() or callback())

    def cancel(self, job: Job) -> bool:
        self.progress.pop(job, None)
        if monitor := self._monitors.pop(job, None):
            monitor.stop.set()
        return monitor is not None

    def cancel_all(self, wanted: Callable[[Job], bool]) -> bool:
        found = [job for job in self.running if wanted(job)]
        for job in found:
            self.cancel(job)
        return bool(found)

    def workers(self) -> Workers:
        """Called from a job, since reaching a cluster takes time."""
        with self._starting:
            if self._workers is None and not self._closed:
                self._workers = start_workers(self.n_jobs, self._scheduler)
            if self._closed or self._workers is None:
                raise Cancelled
            return self._workers

    def context(self, monitor: Monitor) -> "BuildContext":
        """What the engine needs to fit models. Called from a job."""
        from dstui.selection.build.building import BuildContext
        from dstui.workers.checkpoints import Checkpoints

        return BuildContext(self.workers(), monitor, Checkpoints())

    def close(self) -> None:
        self._closed = True
        self.cancel_all(lambda _: True)
        with self._starting, suppress(OSError):
            if self._workers:
                self._workers.close()


def import_alone(module: str) -> None:
    """Two threads that import pandas or scikit-learn at once can each see it half made."""
    if module not in _imported:
        with _importing:
            import_module(module)
            _imported.add(module)
            gc.freeze()  # else each full collection goes through the libraries, and holds up a key


def _explained(job: Job, error: BaseException) -> str:
    if isinstance(error, DstuiError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Use fewer rows, columns or --jobs."
    where = record(f"The job '{job.name}' failed", error)
    if isinstance(error, SystemExit):
        return f"Code that dstui ran asked to exit: {error}. {where}".strip()
    fault = f"{type(error).__name__}: {error}".rstrip(".")
    return f"This is a fault in dstui, not in your file: {fault}. {where}".strip()
