"""Results on standard output; progress and messages on standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dstui.progress import Monitor, Progress
from dstui.reports.column_widths import fit
from dstui.reports.html import Block
from dstui.reports.plot import Plot, draw
from dstui.reports.safe_text import ASCII_GLYPHS, ascii_words, printable
from dstui.reports.sheet import Sheet, duration

_PLOT_SIZE = 78, 18
_LOG_EVERY_SECONDS = 10


@dataclass(frozen=True)
class Result:
    """What a command found, for programs and for people. `blocks` may be lazy."""

    document: dict[str, Any]
    blocks: Iterable[Block]
    warnings: list[str] = field(default_factory=list)
    exit_code: int = 0


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def show(result: Result, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps({**result.document, "warnings": result.warnings}, allow_nan=False))
        return
    console = _Console(highlight=False)
    for block in result.blocks:
        if isinstance(block, str):
            console.print(_text(block))
            continue
        console.print("", _text(block.title, "bold"), sep="\n")
        if isinstance(block, Sheet):
            console.print(_table(block, console.width), "", sep="")
        else:
            _print_plot(console, block)
    for warning in result.warnings:
        say(f"Warning: {warning}")


def say(message: str) -> None:
    print(_plain(message, sys.stderr), file=sys.stderr, flush=True)


@contextmanager
def watching() -> Iterator[Monitor]:
    """A bar on a terminal. In a log, a line for each stage and a few more if it is long."""
    console = _Console(stderr=True)
    if not console.is_terminal:
        yield Monitor(_Log())
        return
    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(20),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[detail]}", markup=False),
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    )
    task = bars.add_task("Starting", total=1, detail="")

    def listen(now: Progress) -> None:
        bars.update(task, description=now.stage, completed=now.done, total=now.total)
        bars.update(task, detail=_detail(now))

    with bars:
        yield Monitor(listen)


class _Log:
    def __init__(self) -> None:
        self._stage, self._at = "", 0.0

    def __call__(self, now: Progress) -> None:
        if now.stage != self._stage or time.monotonic() - self._at > _LOG_EVERY_SECONDS:
            self._stage, self._at = now.stage, time.monotonic()
            say(f"{now.stage}: {now.done / max(1, now.total):.0%} {_detail(now)}".rstrip())


def _detail(now: Progress) -> str:
    left = "" if now.seconds_left is None else f"about {duration(now.seconds_left)} left"
    return ", ".join(filter(None, [now.note, left]))


def _plain(text: str, stream: Any) -> str:
    if "utf" in (stream.encoding or "").lower():
        return printable(text)
    text = ascii_words(printable(text)).translate(ASCII_GLYPHS)
    return text.encode("ascii", "backslashreplace").decode()


def _text(text: str, style: str = "") -> Text:
    return Text(_plain(text, sys.stdout), style)


def _table(sheet: Sheet, width: int) -> Table:
    layout = fit(sheet, width)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for column in layout.columns:
        justify: Any = "right" if column.right else "left"
        table.add_column(_text(column.title), justify=justify, overflow="fold")
    for row in range(sheet.n_rows):
        table.add_row(*(_text(column.text(row, brief=layout.brief)) for column in layout.columns))
    return table


def _print_plot(console: Console, plot: Plot) -> None:
    for line in draw(plot, min(console.width, _PLOT_SIZE[0]), _PLOT_SIZE[1]):
        console.print(_text("".join(character for character, _ in line).rstrip()), soft_wrap=True)
    console.print()
