"""Starting the app, and leaving it."""

import os
import signal
import sys

from dstui.app.options import Launch
from dstui.app.shell import Shell


def launch(options: Launch) -> None:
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
