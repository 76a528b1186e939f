"""Drives the real app by its keys, and saves a picture of each step in this folder.

PNG needs the Fira Code font (Debian: fonts-firacode).
"""

import asyncio
import os
import tempfile
from pathlib import Path

import resvg_py

from dstui import read_table
from dstui.app.options import Launch
from dstui.app.shell import Shell
from dstui.app.state.jobs import BUILD

HERE = Path(__file__).resolve().parent

# The picture's name, then the keys that lead to it from the one before.
WALK = [
    ("1-data", []),
    ("2-learners", ["enter"]),
    ("3-building", ["enter"]),
    ("3-findings", []),
    ("4-explore", ["enter", "d"]),
    ("4-scatter", ["s"]),
    ("4-help", ["escape", "?"]),
    ("4-learning-curve", ["escape", "tab", "tab", "enter"]),
    ("4-value-plot", ["escape", "p"]),
    ("5-compare", ["escape", "5", "WAIT"]),
    ("6-predict", ["6", "o", *"new.csv", "enter"]),
    ("tour", ["1", "i", "y", "WAIT", "enter", "enter"]),
]
WIDE = {"4-explore", "5-compare"}


async def walk() -> None:
    app = Shell(Launch())
    async with app.run_test(size=(80, 24)) as pilot:

        async def until(condition) -> None:
            await pilot.pause(0.3)
            while not condition():
                await pilot.pause(0.1)
            await pilot.pause(0.5)

        def half_built() -> bool:
            progress = app.jobs.progress.get(BUILD)
            return bool(progress and progress.models and progress.done > progress.total / 2)

        def idle() -> bool:
            return not app.jobs.running

        for name, keys in WALK:
            for key in keys:
                await (until(idle) if key == "WAIT" else pilot.press(key))
            await until(half_built if name == "3-building" else idle)
            save(app, name)
            if name in WIDE:
                await pilot.resize_terminal(160, 48)
                await until(idle)
                save(app, f"{name}-wide")
                await pilot.resize_terminal(80, 24)


def save(app: Shell, name: str) -> None:
    picture = resvg_py.svg_to_bytes(
        svg_string=app.export_screenshot(), font_dirs=["/usr/share/fonts"]
    )
    (HERE / f"{name}.png").write_bytes(bytes(picture))


def write_new_rows() -> None:
    """Made-up fragments: each is halfway between two neighbouring rows of Glass."""
    rows = read_table("glass").X
    ((rows + rows.shift()) / 2).iloc[1::12].round(5).to_csv("new.csv", index=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CACHE_HOME=home, XDG_CONFIG_HOME=home)
        os.chdir(home)
        write_new_rows()
        asyncio.run(walk())
