"""Every example in the manual and the docstrings runs, and prints what its page quotes."""

import asyncio
import doctest
import json
import re
import runpy
import shlex
import subprocess
import sys
import tomllib
from importlib import import_module
from io import BytesIO
from pathlib import Path

import pytest

from dstui import build_run
from dstui.app.state import jobs
from dstui.cli.main import main
from dstui.cli.parser import COMMANDS
from dstui.examples import locate
from dstui.experiments.domains import tickets
from dstui.pbe.knowledge import read_knowledge
from dstui.runs.run import open_run
from dstui.tables.read import read_table
from dstui.workers import choice
from dstui.workers.base import InProcess
from tests.app.driver import using
from tests.made import VENDOR_PRICES, vendors

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / name for name in ("README.md", "CHANGELOG.md", "data/README.md")]
PAGES += sorted(ROOT.glob("docs/**/*.md"))
SHORT_FORMS = {
    script: line[1]
    for script in sorted(ROOT.glob("benchmarks/*.py"))
    if (line := re.search(r"^# Short form:(.*)", script.read_text("utf-8"), re.M))
}
SHORTER = {"merz": ["--runs", "1", "--table", "2"], "desjardins": ["--runs", "1"]}


def name_of(path):
    return str(path.relative_to(ROOT))


def blocks(page):
    """Each is a language and a text."""
    return re.findall(r"```(sh|python|toml|text)\n(.*?)```", page.read_text("utf-8"), re.S)


def words_of(text):
    """Without the figures, which may move a little with the libraries' versions."""
    return " ".join(re.findall(r"[A-Za-z_]+", text))


@pytest.fixture(autouse=True)
def _no_worker_processes(monkeypatch):
    monkeypatch.setattr(choice, "LocalWorkers", lambda size: InProcess())
    monkeypatch.setattr(jobs, "start_workers", lambda *_: InProcess())


async def open_app(words):
    async with using(shlex.join(words)) as user:
        assert "[1 Data]" in user.screen


def run_line(line):
    program, *words = shlex.split(line, comments=True)
    if program == "dstui" and words[0] in COMMANDS:
        shorter = SHORTER[words[1]] if words[0] == "reproduce" else []
        assert main(words + shorter) == (1 if line.endswith("# exits with 1") else 0)
    elif program == "dstui":
        asyncio.run(open_app(words))
    elif program == "make":  # make test would run this very test
        subprocess.run(["make", "--dry-run", "-C", ROOT, *words], check=True)
    elif program == "pip":
        assert words == ["install", "."]
        options = ["--no-deps", "--no-build-isolation", "--target", "site"]
        subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)
    else:  # a benchmark, whose tables are not in the project
        assert ROOT / words[0] in SHORT_FORMS, "it needs a line '# Short form: ARGS'"
        source = (ROOT / words[0]).read_text("utf-8")
        assert [word for word in words if word.startswith("--") and word[2:] not in source] == []


def read_example_file(text):
    Path("example.toml").write_text(text)
    if "[[learner]]" in text:
        run = build_run("penguins", learners="example.toml", n_repeats=1)
        assert len(run.history.names) == text.count("[[learner]]")
    elif "[[subsets]]" in text:
        assert read_knowledge("example.toml")
    else:
        assert tomllib.loads(text) == tomllib.loads(locate("clinic.toml").read_text())


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=name_of)
def test_a_page_can_be_followed_from_top_to_bottom(page, here, capsys):
    for language, text in blocks(page):
        if language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                run_line(line)
        elif language == "python":
            exec(text, {})
        elif language == "toml":
            read_example_file(text)
        else:
            printed = words_of(capsys.readouterr().out)
            assert [line for line in text.splitlines() if words_of(line) not in printed] == []


def test_the_service_answers_a_row_as_its_run_does(here):
    (_, commands), (_, service) = blocks(ROOT / "docs/export.md")
    for line in commands.splitlines():
        run_line(line)
    exec(service, names := {})
    rows = read_table("election").X.head(1)
    body, statuses = rows.iloc[0].to_json().encode(), []
    request = {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
    [reply] = names["app"](request, lambda status, _: statuses.append(status))
    theirs = open_run("election.dstui").classifier.set_params(rule="logistic").explain(rows).iloc[0]
    assert statuses == ["200 OK"]
    assert json.loads(reply) == {
        "prediction": theirs["prediction"],
        "confidence": pytest.approx(theirs["confidence"]),
    }


@pytest.mark.parametrize("script", SHORT_FORMS, ids=name_of)
def test_a_benchmark_runs_in_its_short_form(script, here, monkeypatch, capfd):
    vendors(600).to_csv("vendors.csv", index=False)
    Path("vendors.toml").write_text("".join(f"{n} = {p}\n" for n, p in VENDOR_PRICES.items()))
    tickets(300)[["text", "old", "label"]].to_csv("texts.csv", index=False)
    tables = {"IRIS": str(locate("iris")), "VENDORS": "vendors.csv", "TEXTS": "texts.csv"}
    words = [tables.get(word, word) for word in shlex.split(SHORT_FORMS[script])]
    monkeypatch.setattr(sys, "argv", [str(script), *words])
    monkeypatch.syspath_prepend(script.parent)
    try:
        runpy.run_path(str(script), run_name="__main__")
    except SystemExit as end:
        if end.code:
            raise
    assert capfd.readouterr().out


def modules_with_examples():
    sources = sorted((ROOT / "dstui").rglob("*.py"))
    found = [path.relative_to(ROOT) for path in sources if ">>> " in path.read_text("utf-8")]
    return [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in found]


@pytest.mark.parametrize("module", modules_with_examples())
def test_docstring_examples(module, here):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.testmod(import_module(module), optionflags=flags, verbose=False)
    assert attempted
    assert not failed


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_in_the_manual(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help-all" if COMMANDS[command].usual else "--help"])
    flags = set(re.findall(r"(?<![\w-])--[a-z][\w-]*", capsys.readouterr().out))
    manual = " ".join(page.read_text("utf-8") for page in ROOT.glob("docs/**/*.md"))
    assert flags - set(re.findall(r"--[\w-]+", manual)) == set()


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
    return anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", page.read_text("utf-8"))
    assert [link for link in links if not leads_somewhere(page, link)] == []
