"""Standard output carries the result and nothing else."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TextIO

from dstui.errors import DstuiError
from dstui.files import standard_output
from dstui.safe_text import ASCII_GLYPHS, ascii_words, needs_ascii, printable


def plain(text: str, stream: TextIO) -> str:
    """One line that is safe to print, in the characters that the stream's reader has."""
    if not needs_ascii(stream):
        return printable(text)
    text = ascii_words(printable(text)).translate(ASCII_GLYPHS)
    return text.encode("ascii", "backslashreplace").decode()


@contextmanager
def prints_diverted() -> Iterator[None]:
    """What learners print goes to standard error, even from compiled code or a worker."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    own = open(kept, "wb", closefd=False) if sys.stdout is sys.__stdout__ else None  # noqa: SIM115
    token = standard_output.set(own or getattr(sys.stdout, "buffer", None))
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        standard_output.reset(token)
        sys.stdout.flush()
        with suppress(OSError, TypeError):
            ctypes.CDLL(None).fflush(None)
        if own:
            with suppress(OSError):  # a failed write has been reported
                own.close()
        os.dup2(kept, 1)
        os.close(kept)


@contextmanager
def printing() -> Iterator[None]:
    """Flushes what is printed. A reader that has gone has what it wanted; a full disk is news."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        # Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error.__context__, SystemExit):  # after --help
            raise error.__context__ from None
        if not isinstance(error, BrokenPipeError):
            raise DstuiError(
                f"Cannot write to standard output: {error.strerror}. Send it elsewhere."
            ) from error
