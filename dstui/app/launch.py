"""Starting the app, and leaving it however it ends."""

import os
import signal
import sys
import time
from pathlib import Path
from threading import Thread

from dstui.app.options import Launch
from dstui.app.shell import Shell
from dstui.app.state.session import Session
from dstui.files import discard_drafts, end_without_drafts
from dstui.log import log_path, record
from dstui.safe_text import printable
from dstui.settings import RUN_SUFFIX

_HUNG_UP = 129
_WATCH_SECONDS = 0.5


def launch(options: Launch) -> None:
    # Die with the terminal: a tidy exit would block on it. Workers end with their pipes, and
    # finished fits are on disk already.
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, end_without_drafts)
    Thread(target=_end_with_the_terminal, name="terminal watch", daemon=True).start()
    app = Shell(options)
    app.run()
    if app.crash:
        for line in crash_report(app.crash, app.session):
            print(printable(line), file=sys.stderr, flush=True)
    if app.jobs.has_threads:
        # A thread deep in a read or an import cannot be told to stop, and nothing waits on it.
        sys.stdout.flush()
        discard_drafts()
        os._exit(app.return_code or 0)
    if app.return_code:
        sys.exit(app.return_code)


def crash_report(error: Exception, session: Session) -> list[str]:
    """Logs the fault and saves the run that would be lost, and says where both are."""
    where = record("The app stopped", error)
    fault = f"{type(error).__name__}: {error}".rstrip(".")
    lines = [f"dstui stopped on a fault of its own: {fault}. {where}".strip()]
    if (results := session.unsaved) and results.run:
        name = f"{Path(results.run.dataset.name).name}-{time.strftime('%Y%m%d-%H%M%S')}{RUN_SUFFIX}"
        for folder in Path, lambda: log_path().parent:
            try:
                path = folder().absolute() / name
                results.run.save(path)
            except Exception as failure:  # the run itself may be what is broken
                record("The run could not be saved", failure)
            else:
                session.preferences.remember(path)
                return [*lines, f"Your run is saved as {path}, and is listed in step 1."]
        lines.append("The run could not be saved. Its fits are cached, so building again is quick.")
    return lines


def _end_with_the_terminal() -> None:
    """No signal comes if a parent such as make takes the hang-up, and Textual then spins."""
    while os.isatty(0):
        time.sleep(_WATCH_SECONDS)
    discard_drafts()
    os._exit(_HUNG_UP)
