"""Drives the real app by its keys."""

import asyncio
import shlex
import time
from contextlib import asynccontextmanager
from functools import wraps

from dstui.app.options import Launch
from dstui.app.shell import Shell
from dstui.cli.flags.building import plan
from dstui.cli.parser import app_parser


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


@asynccontextmanager
async def using(line="", size=(80, 24)):
    args = app_parser().parse_args(shlex.split(line))
    app = Shell(Launch(plan(args), args.view, args.trust, 2, None, args.ascii))
    async with app.run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await pilot.pause()
        await user.wait()
        yield user
