"""The log file, which holds the details that a one-line message leaves out."""

import os
import time
import traceback
from pathlib import Path

from platformdirs import user_log_path

_MAX_BYTES = 1024**2


def log_path() -> Path:
    return user_log_path("dstui") / "dstui.log"


def record(heading: str, details: BaseException | str) -> str:
    """Log an error, and return the sentence that says where: empty if it could not be written."""
    text = details if isinstance(details, str) else traceback_of(details)
    entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')} [{os.getpid()}] {heading}\n{text.rstrip()}\n\n"
    try:
        path = log_path()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # errors may quote users' rows
        if path.exists() and path.stat().st_size > _MAX_BYTES:
            path.replace(path.with_suffix(".old"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(entry)
    except (OSError, RuntimeError):  # the second is a user with no home folder
        return ""
    return f"The details are in {path}."


def traceback_of(error: BaseException) -> str:
    return "".join(traceback.format_exception(error))
