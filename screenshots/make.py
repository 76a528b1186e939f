"""Drives the real app by its keys, and saves a picture of each step in this folder.

PNG needs the Fira Code font (Debian: fonts-firacode).
"""

import asyncio
import os
import tempfile
from pathlib import Path

import resvg_py

from dstui.app.options import Launch
from dstui.app.shell import Shell

HERE = Path(__file__).resolve().parent
FONTS = Path("/usr/share/fonts")

# The picture's name, then the keys that lead to it from the one before.
WALK = [
    ("1-data", []),
    ("2-learners", ["enter"]),
    ("3-findings", ["enter"]),
    ("4-explore", ["enter"]),
    ("4-segments", ["s"]),
    ("4-columns", ["s", "tab", "tab"]),
    ("5-compare", ["5"]),
    ("6-predict", ["6", "WAIT", "a"]),
]
WIDE = {"4-explore"}


async def walk() -> None:
    app = Shell(Launch())
    async with app.run_test(size=(80, 24)) as pilot:

        async def until(condition) -> None:
            await pilot.pause(0.3)
            while not condition():
                await pilot.pause(0.1)
            await pilot.pause(0.5)

        def idle() -> bool:
            return not app.jobs.running

        for name, keys in WALK:
            for key in keys:
                await (until(idle) if key == "WAIT" else pilot.press(key))
            await until(idle)
            save(app, name)
            if name in WIDE:
                await pilot.resize_terminal(160, 48)
                await until(idle)
                save(app, f"{name}-wide")
                await pilot.resize_terminal(80, 24)


def save(app: Shell, name: str) -> None:
    picture = resvg_py.svg_to_bytes(svg_string=app.export_screenshot(), font_dirs=[str(FONTS)])
    (HERE / f"{name}.png").write_bytes(bytes(picture))


if __name__ == "__main__":
    if not any(FONTS.rglob("FiraCode*")):  # without it, the pictures come out with no text
        raise SystemExit(f"Fira Code is not in {FONTS}. On Debian: apt install fonts-firacode")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CACHE_HOME=home, XDG_CONFIG_HOME=home)
        os.chdir(home)
        asyncio.run(walk())
