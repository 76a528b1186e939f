"""Reading and writing users' files, with errors that name the cure."""

import os
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

from dstui.errors import DstuiError
from dstui.examples import locate

_LARGEST_TOML = 4 * 1024**2
# A command sets this, and then the path - stands for it.
standard_output: ContextVar[BinaryIO | None] = ContextVar("standard_output", default=None)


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
            f"The {kind} file {source} is not valid TOML: {error}. Correct it."
        ) from error


def check_output(output: str | None, *inputs: str) -> None:
    """Before the work, not after it."""
    if not output or output == "-":
        return
    path = Path(os.path.realpath(os.path.expanduser(output)))
    try:
        if not path.parent.is_dir():
            raise DstuiError(
                f"Cannot write {output}: there is no folder {path.parent}. Make it first."
            )
        _refuse_unless_plain(path)
        with tempfile.TemporaryFile(dir=path.parent, buffering=0) as probe:
            probe.write(b"\n")
    except OSError as error:
        raise _unwritable(output, error) from error
    sources = [locate(name) for name in inputs]
    if path.exists() and any(os.path.exists(s) and path.samefile(s) for s in sources):
        raise DstuiError(f"{output} is one of the inputs. Give -o another name.")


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
        _refuse_unless_plain(target)
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _refuse_unless_plain(target: Path) -> None:
    if target.exists() and not target.is_file():
        raise OSError(0, "it is not a plain file")


def _unwritable(path: str | Path, error: OSError) -> DstuiError:
    cause = error.strerror or error
    return DstuiError(f"Cannot write {path}: {cause}. Choose another place; nothing was changed.")
