"""Every example in the README, the docs and the docstrings runs, shortened where it is long."""

import asyncio
import doctest
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from dstui import build_run
from dstui.app.state import jobs
from dstui.cli.main import main
from dstui.cli.parser import COMMANDS
from dstui.examples import locate
from dstui.pbe.knowledge import read_costs, read_knowledge
from dstui.workers import choice
from dstui.workers.base import InProcess
from tests.app.driver import using

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]
IRIS = str(locate("iris"))
QUICK = ["--pool", "quick", "--repeats", "1"]
SHORT_COMMANDS = {"build": QUICK, "compare": QUICK, "reproduce": ["--runs", "1"]}


def blocks(language):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
        )
    ]


def short_form(script):
    """A benchmark's `# Short form:` line, in which IRIS stands for that table."""
    line = re.search(r"^# Short form:(.*)", script.read_text(), re.M)
    assert line, f"{script.name} needs a line '# Short form: ARGS'"
    return [IRIS if word == "IRIS" else word for word in shlex.split(line[1])]


async def open_app(words):
    async with using(shlex.join(words)) as user:
        assert "[1 Data]" in user.screen


def pip_install(words, here):
    """Into a folder, from this checkout, and without the dependencies that are here already."""
    source = f"git+file://{ROOT}" if words[-1].startswith("git+") else ROOT
    if not (ROOT / ".git").exists():
        source = ROOT
    options = ["--no-deps", "--no-build-isolation", "--upgrade", "--target", here / "site"]
    return [sys.executable, "-m", "pip", "install", *options, source]


@pytest.mark.parametrize("block", blocks("sh"))
def test_shell_examples(block, here, monkeypatch):
    monkeypatch.setattr(choice, "LocalWorkers", lambda size: InProcess())
    monkeypatch.setattr(jobs, "start_workers", lambda *_: InProcess())
    for line in block.replace("\\\n", " ").splitlines():
        program, *words = shlex.split(line, comments=True)
        program = Path(program).name
        if program == "dstui" and words and words[0] in COMMANDS:
            short = SHORT_COMMANDS.get(words[0], []) + ["--table", "2"] * ("merz" in words[:2])
            assert main(words + short) == 0
            continue
        if program == "dstui":
            asyncio.run(open_app(words))
            continue
        if program == "make":  # make test would run this very test
            command = ["make", "--dry-run", "-C", ROOT, *words]
        elif program == "pip":
            command = pip_install(words, here)
        elif words[:2] == ["-m", "venv"]:
            command = [sys.executable, *words, "--without-pip"]
        else:
            command = [sys.executable, ROOT / words[0], *short_form(ROOT / words[0])]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("block", blocks("python"))
def test_python_examples(block, here, capsys):
    exec(block, {})
    assert capsys.readouterr().out


def modules_with_examples():
    sources = sorted((ROOT / "dstui").rglob("*.py"))
    found = [path.relative_to(ROOT) for path in sources if ">>> " in path.read_text()]
    return [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in found]


@pytest.mark.parametrize("module", modules_with_examples())
def test_docstring_examples(module, here):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.testmod(import_module(module), optionflags=flags, verbose=False)
    assert attempted
    assert not failed


@pytest.mark.parametrize("block", blocks("toml"))
def test_file_examples(block, here):
    Path("example.toml").write_text(block)
    if "[[learner]]" in block:
        run = build_run("penguins", learners="example.toml", n_repeats=1)
        assert len(run.history.names) == block.count("[[learner]]")
    else:
        assert (read_knowledge if "[[subsets]]" in block else read_costs)("example.toml")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
