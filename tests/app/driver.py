"""Drives the real app by its keys."""

import asyncio
import csv
import os
import re
import shlex
import time
from contextlib import asynccontextmanager
from functools import wraps
from pathlib import Path

from dstui.app.options import Launch
from dstui.app.shell import Shell
from dstui.cli.parser import app_parser, plan_from

FIGURE1 = "figure1 --pool figure1.toml"
TO_EXPLORE = "enter", "enter", "enter"
SNAPSHOTS = Path(__file__).with_name("snapshots")


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


def layout(screen):
    """Each line's panes and words, without the figures, bars and curves that a fit decides."""
    lines = []
    for line in screen.splitlines():
        corners = [at for at, cell in enumerate(line) if cell in "╔╗╚╝┌┐└┘"]
        # A plot's axis starts where its ticks' labels end, so its corner moves with the figures.
        edges = [at for at in corners if not re.match("└[─┬]*┬", line[at:])]
        lines.append((edges, re.findall(r"[^\W\d]+", line)))
    return lines


def in_loop(test):
    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.session = pilot, pilot.app, pilot.app.session

    @property
    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text.rstrip() for strip in strips) + "\n"

    @property
    def words(self):
        """The screen without borders or line breaks, for finding a sentence."""
        return " ".join(self.screen.translate(str.maketrans("║│", "  ")).split())

    async def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, self.screen
            assert self.app._exception is None
            await asyncio.sleep(0.02)

    async def wait(self):
        """Until no job runs, and none has been started by the end of another."""
        while True:
            await self.until(lambda: not self.app.jobs.running)
            await self.pilot.pause()
            await self.pilot.pause()
            if not self.app.jobs.running:
                return

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.wait()

    async def answer(self, text):
        """Replace what the focused field holds, and accept."""
        self.app.focused.value = text
        await self.press("enter")

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.wait()

    async def compare_with_snapshots(self, name, *, busy=False):
        """After a deliberate change, run the test with UPDATE_SNAPSHOTS=1, and look."""
        for width, height in (160, 48), (80, 24):
            await self.pilot.resize_terminal(width, height)
            await (self.pilot.pause(0.5) if busy else self.wait())
            path = SNAPSHOTS / f"{name}-{width}x{height}.txt"
            if os.environ.get("UPDATE_SNAPSHOTS"):
                path.write_text(self.screen, encoding="utf-8")
            assert layout(self.screen) == layout(path.read_text(encoding="utf-8"))


@asynccontextmanager
async def using(line="", size=(80, 24)):
    args = app_parser().parse_args(shlex.split(line))
    app = Shell(Launch(plan_from(args), args.view, args.trust, 2, None, args.ascii))
    async with app.run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await pilot.pause()
        await user.wait()
        yield user
