"""Reading and writing users' files, with errors that name the cure."""

import os
import signal
import stat
import tempfile
import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

from dstui.errors import DstuiError
from dstui.examples import locate

ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_LARGEST_TOML = 4 * 1024**2
# A command sets this, and then the path - stands for it.
standard_output: ContextVar[BinaryIO | None] = ContextVar("standard_output", default=None)


_sources: ContextVar[tuple[Path, ...]] = ContextVar("sources", default=())
_drafts: set[Path] = set()


def read_toml(source: str | Path, kind: str) -> dict[str, Any]:
    """A pool, knowledge or costs file of the user's, or a bundled one."""
    path = locate(source)
    try:
        if path.stat().st_size > _LARGEST_TOML:
            raise DstuiError(f"{source} is too large to be a {kind} file. Check the path.")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise DstuiError(f"Cannot read {source}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise DstuiError(f"{source} is not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DstuiError(
            f"The {kind} file {source} is not valid TOML: {error}. Correct it. A name with more "
            'than letters, digits, _ and - needs quotes around it, as in "llama3:8b" = 1.'
        ) from error


@contextmanager
def made_from(*names: str | Path | None) -> Iterator[None]:
    """What is written meanwhile never replaces these files, and is no more readable than they are.

    Only a saved run may give way to its newer self.
    """
    paths = (Path(os.path.expanduser(name)) for name in names if name)
    token = _sources.set((*_sources.get(), *filter(os.path.exists, paths)))
    try:
        yield
    finally:
        _sources.reset(token)


def discard_drafts() -> None:
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()


def end_without_drafts(number: int, _: object = None) -> None:
    """A signal's handler. The process ends as it would have, but leaves no half-written file."""
    discard_drafts()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def stamp_of(path: str) -> tuple[int, int, int] | None:
    """Changes when the file does."""
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


def check_output(output: str | None) -> None:
    """Before the work, not after it."""
    if not output or output == "-":
        return
    path = Path(os.path.realpath(os.path.expanduser(output)))
    try:
        if not path.parent.is_dir():
            raise DstuiError(
                f"Cannot write {output}: there is no folder {path.parent}. Make it first."
            )
        _refuse_to_replace(path)
        with tempfile.TemporaryFile(dir=path.parent, buffering=0) as probe:
            probe.write(b"\n")
    except OSError as error:
        raise _unwritable(output, error) from error


def spoken_path(path: str) -> str:
    return "standard output" if path == "-" else path


@contextmanager
def replacing(path: str | Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole, so a failure harms no earlier one."""
    if path == "-" and (stream := standard_output.get()):
        try:
            yield stream
            stream.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise DstuiError(
                f"Cannot write to standard output: {error.strerror}. Send it elsewhere."
            ) from error
        return
    target = Path(os.path.realpath(os.path.expanduser(path)))
    draft = target.parent / f".dstui-{uuid4().hex}.part"
    try:
        _refuse_to_replace(target)
        with _guarded(draft):
            with draft.open("xb") as file:
                draft.chmod(_mode_for(target, draft))
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from error


@contextmanager
def _guarded(draft: Path) -> Iterator[None]:
    """The draft is removed however the writing ends. A program's own handlers are left alone."""
    in_main = threading.current_thread() is threading.main_thread()
    unhandled = [n for n in ENDING_SIGNALS if in_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in unhandled:
        signal.signal(number, end_without_drafts)
    _drafts.add(draft)
    try:
        yield
    finally:
        with suppress(OSError):
            draft.unlink()
        _drafts.discard(draft)
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


def _mode_for(target: Path, draft: Path) -> int:
    """That of the file that is replaced, or a new one's, less what any source keeps from others."""
    wanted = (target if target.exists() else draft).stat()
    with suppress(OSError, AttributeError):
        os.chown(draft, -1, wanted.st_gid)
    mode, group = wanted.st_mode, draft.stat().st_gid
    if group != wanted.st_gid:
        mode &= ~stat.S_IRWXG
    inside = (part for source in _sources.get() if source.is_dir() for part in source.rglob("*"))
    for source in map(os.stat, filter(os.path.exists, [*_sources.get(), *inside])):
        if not source.st_mode & stat.S_IROTH:
            shared = source.st_mode & stat.S_IRGRP and source.st_gid == group
            mode &= stat.S_IRWXU | (stat.S_IRWXG if shared else 0)
    return stat.S_IMODE(mode)


def _refuse_to_replace(target: Path) -> None:
    if not target.exists():
        return
    if not target.is_file():
        raise OSError(0, "it is not a plain file")
    inputs = (source for source in _sources.get() if source.suffix != ".dstui" and source.exists())
    if any(map(target.samefile, inputs)):
        raise DstuiError(f"{target.name} is one of the inputs. Give the output another name.")


def _unwritable(path: str | Path, error: OSError) -> DstuiError:
    cause = error.strerror or error
    return DstuiError(f"Cannot write {path}: {cause}. Choose another place; nothing was changed.")
