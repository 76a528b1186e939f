"""Imports point one way, start-up stays light, and a wheel carries all that it needs."""

import ast
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import dstui

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"__init__", "__main__"},
    {"cli", "label_api"},
    {"api"},
    {"app"},
    {"engine"},
    {"reports"},
    {"check", "labelling"},
    {"runs"},
    {"store"},
    {"experiments"},
    {"classifier"},
    {"look"},
    {"compare", "plan"},
    {"insight", "predictor"},
    {"decide"},
    {"selection", "pbe"},
    {"learners"},
    {"tables", "workers"},
    {"stakes"},
    {"folds", "evidence"},
    {"settings"},
    {"prices", "declaring"},
    {"progress", "files", "miss_costs"},
    {"arguments", "names", "log"},
    {"errors"},
    {"safe_text"},
    {"words", "limits", "examples", "arrays", "compiling", "stored"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
HEAVY = {"sklearn", "pandas", "scipy", "numba", "numpy"}


def imports():
    for path in (ROOT / "dstui").rglob("*.py"):
        part = path.relative_to(ROOT / "dstui").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((part, (start + alias.name).split(".")) for alias in node.names)


def test_imports_point_one_way():
    edges = {(part, name[1]) for part, name in imports() if name[0] == "dstui" and name[1] != part}
    assert len(edges) > 40
    assert [edge for edge in edges if DEPTH[edge[0]] >= DEPTH[edge[1]]] == []


def test_only_the_front_ends_draw():
    assert {part for part, name in imports() if name[0] == "textual"} == {"app"}
    assert {part for part, name in imports() if name[0] == "rich"} == {"app", "cli"}


def test_every_public_name_resolves():
    assert [getattr(dstui, name).__name__ for name in dstui.__all__] == dstui.__all__
    assert issubclass(dstui.DstuiError, ValueError)


FIRST_PAINT = """
import asyncio
from dstui.app.launch import Launch
from dstui.app.shell import Shell
import dstui.cli.main, dstui.plan
Shell._start = lambda self: None  # what follows the first paint
async def paint():
    async with Shell(Launch()).run_test() as pilot:
        await pilot.pause()
        assert "election" in pilot.app.export_screenshot()
asyncio.run(paint())
"""
HELP = "from dstui.cli.parser import app_parser; import dstui.cli.main; app_parser().format_help()"
NO_TREE = "import dstui; dstui.build_run('iris', learners='quick', n_repeats=1)"


@pytest.mark.parametrize(
    ("script", "absent"),
    [(FIRST_PAINT, HEAVY), (HELP, HEAVY | {"textual"}), (NO_TREE, {"numba", "textual", "skops"})],
    ids=["first paint", "help", "a build"],
)
def test_nothing_heavy_loads_before_it_is_needed(script, absent):
    listing = script + "\nimport sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert "dstui" in loaded
    assert absent & set(loaded) == set()


def test_a_wheel_finds_its_examples_and_its_style(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path)
    script = (
        "from dstui.examples import *; print(*map(locate, [*EXAMPLES, EXAMPLE_POOL]), sep='\\n')"
    )
    found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    for path in [*map(Path, found.splitlines()), tmp_path / "dstui/app/style.tcss"]:
        assert path.is_file()
        assert path.is_relative_to(tmp_path)
