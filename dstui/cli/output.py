"""Results on standard output; progress and messages on standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TextIO, cast

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dstui.cli.streams import plain
from dstui.progress import Monitor, Progress
from dstui.reports.colours import DARK
from dstui.reports.column_widths import fit
from dstui.reports.html import Block
from dstui.reports.plot import Plot, draw
from dstui.reports.sheet import Column, Sheet, duration
from dstui.safe_text import needs_ascii
from dstui.words import parts_of

_PLOT_SIZE = 78, 18
_LOG_EVERY_SECONDS = 10
_TONES = {"strong": "bold", "good": "green", "bad": "red", "faint": "dim", "accent": "cyan"}
_ASCII_HEAD = box.Box(str(box.SIMPLE_HEAD).replace("─", "-"), ascii=True)


@dataclass(frozen=True)
class Result:
    """What a command found, for programs and for people. `blocks` may be lazy."""

    document: dict[str, Any]
    blocks: Iterable[Block]
    warnings: list[str] = field(default_factory=list)
    exit_code: int = 0


class _Console(Console):
    @property
    def encoding(self) -> str:
        return "ascii" if needs_ascii(cast(TextIO, self.file)) else super().encoding

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def show(result: Result, *, as_json: bool) -> None:
    if as_json:
        document = {**result.document, "warnings": result.warnings}
        print(json.dumps(document, allow_nan=False, default=lambda number: number.item()))
        return
    console = _Console(highlight=False)
    for block in result.blocks:
        if isinstance(block, str):
            console.print(_text(block))
            continue
        console.print("", _text(block.title, "bold"), sep="\n")
        if isinstance(block, Sheet):
            for table in _tables(block, console.width):
                console.print(table, "", sep="")
        else:
            _print_plot(console, block)
    for warning in result.warnings:
        say(f"Warning: {warning}")


def say(message: str) -> None:
    print(plain(message, sys.stderr), file=sys.stderr, flush=True)


@contextmanager
def watching() -> Iterator[Monitor]:
    """A bar on a terminal. In a log, a line for each stage and a few more if it is long."""
    console = _Console(stderr=True)
    if not console.is_terminal:
        yield Monitor(_Log())
        return
    from rich import progress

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


def _text(text: str, style: str = "") -> Text:
    parts = ((plain(words, sys.stdout), _TONES.get(tone, "")) for words, tone in parts_of(text))
    return Text.assemble(*parts, style=style)


def _tables(sheet: Sheet, width: int) -> Iterator[Table]:
    """A sheet that would scroll in the app comes in several parts, each with its first columns."""
    layout = fit(sheet, width)
    for page in layout.pages(width) if sheet.frozen else [range(len(layout.columns))]:
        table = Table(
            box=_ASCII_HEAD if needs_ascii(sys.stdout) else box.SIMPLE_HEAD,
            show_header=any(column.title.strip() or any(column.ends) for column in sheet.columns),
            show_edge=False,
            padding=0,
        )
        shown = [(layout.columns[i], layout.widths[i]) for i in page]
        for column, room in shown:
            justify: Any = "right" if column.right else "left"
            heading = _text(column.heading(brief=layout.brief, width=room))
            table.add_column(heading, justify=justify, overflow="fold", no_wrap=bool(column.bar))
        for row in range(sheet.n_rows):
            table.add_row(*(_cell(column, row, layout.brief, room) for column, room in shown))
        yield table


def _cell(column: Column, row: int, brief: bool, width: int) -> Text:
    goodness = column.shade(row) if column.shade else None
    style = "" if goodness is None else f"{DARK.ink} on {DARK.shade(goodness)}"
    return _text(column.text(row, brief=brief, width=width), style)


def _print_plot(console: Console, plot: Plot) -> None:
    width, height = min(console.width, _PLOT_SIZE[0]), _PLOT_SIZE[1]
    for line in draw(plot, width, height, ascii=needs_ascii(sys.stdout)):
        console.print(_text("".join(character for character, _ in line).rstrip()), soft_wrap=True)
    console.print()
