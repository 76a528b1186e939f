"""How long work reports its progress and learns that it should stop."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event

from dstui.errors import Cancelled

_SECONDS_BETWEEN_LINES = 2.0


@dataclass(frozen=True)
class ModelProgress:
    """One learner's share of a build. `accuracy` is on the rows held out so far."""

    name: str
    done: int
    total: int
    seconds: float
    accuracy: float | None
    failure: str | None


@dataclass(frozen=True)
class Progress:
    """Finished work in one stage."""

    stage: str
    done: int
    total: int
    note: str = ""
    seconds_left: float | None = None
    models: tuple[ModelProgress, ...] = ()


@dataclass(frozen=True)
class Monitor:
    """Passed to all long work. The default listens to nothing and never cancels."""

    listener: Callable[[Progress], None] | None = None
    stop: Event = field(default_factory=Event)

    def check(self) -> None:
        if self.stop.is_set():
            raise Cancelled

    def report(self, progress: Progress) -> None:
        self.check()
        if self.listener:
            self.listener(progress)


def on_standard_error() -> Monitor:
    """For a script: a line every few seconds, once the work has taken that long."""
    due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def listen(progress: Progress) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            print(f"{progress.stage}: {progress.done:,} of {progress.total:,}", file=sys.stderr)

    return Monitor(listen)
