"""Drives the real app by its keys, and saves the manual's pictures in this folder.

PNG needs the Fira Code font (Debian: fonts-firacode).
"""

import asyncio
import os
import tempfile
from pathlib import Path

import resvg_py

from dstui.app.options import Launch
from dstui.app.shell import Shell
from dstui.cli.parser import app_parser, plan_from

HERE = Path(__file__).resolve().parent
FONTS = Path("/usr/share/fonts")

# For each example: a picture's name, then the keys that lead to it from the one before.
WALKS = {
    "election": {"3-findings": ["enter", "enter"], "4-explore": ["enter"]},
    "tickets": {"2-label": ["enter", "enter", *"2231321211"]},
    "penguins": {"4-columns": ["enter", "enter", "enter", "tab", "tab"]},
    "clinic": {"5-route": ["enter", "enter", "5"]},
}


async def walk(example: str, pictures: dict[str, list[str]]) -> None:
    app = Shell(Launch(plan_from(app_parser().parse_args([example]))))
    async with app.run_test(size=(80, 24)) as pilot:

        async def until_idle() -> None:
            await pilot.pause(0.5)
            while app.jobs.running:
                await pilot.pause(0.5)
            await pilot.pause(0.5)

        await until_idle()
        for name, keys in pictures.items():
            for key in keys:
                await pilot.press(key)
                await until_idle()
            save(app, name)


def save(app: Shell, name: str) -> None:
    picture = resvg_py.svg_to_bytes(svg_string=app.export_screenshot(), font_dirs=[str(FONTS)])
    (HERE / f"{name}.png").write_bytes(bytes(picture))


if __name__ == "__main__":
    if not any(FONTS.rglob("FiraCode*")):  # without it, the pictures come out with no text
        raise SystemExit(f"Fira Code is not in {FONTS}. On Debian: apt install fonts-firacode")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CACHE_HOME=home, XDG_CONFIG_HOME=home)
        os.chdir(home)
        for example, pictures in WALKS.items():
            asyncio.run(walk(example, pictures))
