"""Work that must not hold up the keys: its threads, its worker processes and its results."""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from threading import Lock, Thread
from typing import Any

from dstui.errors import Cancelled, DstuiError
from dstui.progress import Monitor, Progress
from dstui.workers.base import Workers
from dstui.workers.choice import start_workers

READER = "dstui.tables.from_settings"
ENGINE = "dstui.app.steps.late"

_importing = Lock()
_imported: set[str] = set()


class Jobs:
    """One job runs under each name. A newer one cancels the older, whose result is dropped."""

    def __init__(
        self,
        deliver: Callable[[Callable[[], object]], object],
        complain: Callable[[str], None],
        n_jobs: int,
        scheduler: str | None,
    ) -> None:
        self.n_jobs = n_jobs
        self.progress: dict[str, Progress] = {}
        self._deliver, self._complain, self._scheduler = deliver, complain, scheduler
        self._monitors: dict[str, Monitor] = {}
        self._threads: list[Thread] = []
        self._workers: Workers | None = None
        self._starting = Lock()
        self._closed = False

    @property
    def running(self) -> set[str]:
        return set(self._monitors)

    @property
    def has_threads(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    def start(
        self,
        name: str,
        work: Callable[[Monitor], Any],
        done: Callable[[Any], object] | None = None,
        failed: Callable[[str], object] | None = None,
        *,
        needs: str = ENGINE,
    ) -> None:
        """`work` runs in a thread, once `needs` is imported; the others run on the app's loop."""
        self.cancel(name)

        def listen(progress: Progress) -> None:
            self.progress[name] = progress  # the app looks at it on its own clock

        monitor = self._monitors[name] = Monitor(listen)

        def finish(callback: Callable[[Any], object] | None, value: Any) -> None:
            def on_loop() -> None:
                if self._monitors.get(name) is monitor:
                    del self._monitors[name]
                    if callback:
                        callback(value)

            self._deliver(on_loop)

        def run() -> None:
            try:
                _import(needs)
                monitor.check()
                finish(done, work(monitor))
            except Cancelled:
                pass
            except Exception as error:
                finish(failed or self._complain, _explained(error))

        thread = Thread(target=run, name=name, daemon=True)
        self._threads = [*(t for t in self._threads if t.is_alive()), thread]
        thread.start()

    def meanwhile(self, monitor: Monitor, callback: Callable[[], object]) -> None:
        """From a job's thread: run this on the app's loop, unless the job is cancelled by then."""
        self._deliver(lambda: monitor.stop.is_set() or callback())

    def cancel(self, name: str) -> bool:
        self.progress.pop(name, None)
        if monitor := self._monitors.pop(name, None):
            monitor.stop.set()
        return monitor is not None

    def workers(self) -> Workers:
        """Called from a job, since reaching a cluster takes time."""
        with self._starting:
            if self._workers is None and not self._closed:
                self._workers = start_workers(self.n_jobs, self._scheduler)
            if self._closed or self._workers is None:
                raise Cancelled
            return self._workers

    def close(self) -> None:
        self._closed = True
        for name in self.running:
            self.cancel(name)
        with self._starting, suppress(OSError):
            if self._workers:
                self._workers.close()


def _import(module: str) -> None:
    # Two threads that import pandas or scikit-learn at once can each see it half made.
    if module not in _imported:
        with _importing:
            import_module(module)
            _imported.add(module)


def _explained(error: Exception) -> str:
    if isinstance(error, DstuiError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Use fewer rows, columns or --jobs."
    return f"This is a fault in dstui, not in your file: {type(error).__name__}: {error}"
