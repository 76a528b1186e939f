"""Asking for a path."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from dstui.app.dialogs.form import Field, Form
from dstui.app.messages import Ask, Send, Tell, Write
from dstui.app.state.jobs import Job, Jobs
from dstui.errors import DstuiError
from dstui.examples import EXAMPLES
from dstui.files import made_from, stamp_of


def open_form(title: str, help: str, open_it: Callable[[str], object]) -> Form:
    def accept(values: list[str]) -> Callable[[], object]:
        name = _typed_path(values[0])
        if os.path.isdir(name):
            raise DstuiError(f"{name} is a folder. Go on to a file in it; Tab completes.")
        if not os.path.exists(name) and name not in EXAMPLES:
            raise DstuiError(f"There is no file {name}. Check the path; Tab completes it.")
        return lambda: open_it(name)

    return Form(title, [Field("File", help=help, path=True)], accept)


def write_form(wanted: Write, jobs: Jobs, send: Send, sources: Sequence[str | None]) -> Form:
    """Writes in a job, and asks again if that fails."""
    suffix = Path(wanted.suggested).suffix

    def start(name: str) -> None:
        def write(_: object) -> None:
            with made_from(*sources):
                wanted.write(Path(name))

        def written(_: object) -> None:
            send(Tell(f"Wrote {os.path.abspath(name)}"))
            if wanted.done:
                wanted.done(name)

        def failed(message: str) -> None:
            send(replace(wanted, suggested=name, problem="! " + message))

        job = Job(f"write {name}", status="working")
        jobs.start(job, write, written, failed)

    def accept(values: list[str]) -> Callable[[], object]:
        name = _typed_path(values[0])
        if not name.lower().endswith(suffix):
            name += suffix
        if (name, stamp_of(name)) == wanted.own or not os.path.exists(name):
            return lambda: start(name)
        answers = {"y": ("replace it", lambda: start(name))}
        was_ours = wanted.own and name == wanted.own[0]
        state = "has changed on disk since this run was in it" if was_ours else "exists already"
        return lambda: send(Ask(wanted.title, f"{name} {state}.", answers))

    help = wanted.problem or f"A {suffix} file, in {os.getcwd()} unless you name a folder."
    return Form(wanted.title, [Field("File", wanted.suggested, help, path=True)], accept)


def _typed_path(text: str) -> str:
    """Terminals put quotes around a file that is dropped on them."""
    if not (name := text.strip().strip("'\"")):
        raise DstuiError("There is no name yet. Type one, or press Esc.")
    return os.path.expanduser(name)
