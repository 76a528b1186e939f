"""Starting the app, and leaving it."""

import os
import signal
import sys
from dataclasses import dataclass

from dstui.plan import Plan
from dstui.tables.settings import ReadSettings


@dataclass(frozen=True)
class Launch:
    """What the command line asked for."""

    plan: Plan = Plan(ReadSettings(""))  # noqa: RUF009 - frozen
    view: str = "held-out"
    trust: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    ascii: bool = False


def launch(options: Launch) -> None:
    from dstui.app.shell import Shell

    if hasattr(signal, "SIGHUP"):
        # Die at a hang-up: a tidy exit would block on the dead terminal. Workers end with their
        # pipes, and finished fits are on disk already.
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
    app = Shell(options)
    app.run()
    if app.jobs.has_threads:
        # A thread deep in a read or an import cannot be told to stop, and nothing waits on it.
        sys.stdout.flush()
        os._exit(app.return_code or 0)
    if app.return_code:
        sys.exit(app.return_code)
