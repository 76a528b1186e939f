"""Standard input and output, as scripts use them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from dstui import open_run
from dstui.cli.main import main
from dstui.workers import choice
from dstui.workers.base import InProcess
from tests.made import write_parts

pytestmark = pytest.mark.usefixtures("here")
LOUD = """
import os
from sklearn.naive_bayes import GaussianNB

class Loud(GaussianNB):
    def fit(self, X, y):
        print("from Python")
        os.write(1, b"from C")
        return super().fit(X, y)
"""


@pytest.fixture(autouse=True)
def _no_workers(monkeypatch):
    monkeypatch.setattr(choice, "LocalWorkers", lambda size: InProcess())


def dstui(*words, env=None, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    env = {**os.environ, **(env or {})}
    return subprocess.run([sys.executable, "-m", "dstui", *words], env=env, **streams)


def test_a_dash_is_standard_input_or_output(capsysbinary):
    write_parts("t.csv")
    assert main(["build", "t.csv", "--pool", "quick", "--repeats", "1", "-o", "-"]) == 0
    Path("run.dstui").write_bytes(capsysbinary.readouterr().out)
    assert open_run("run.dstui").dataset.name == "t"
    assert main(["report", "run.dstui", "-o", "-"]) == 0
    assert capsysbinary.readouterr().out.endswith(b"</html>")
    assert main(["predict", "run.dstui", "t.csv", "-o", "-", "--json"]) == 2
    assert main(["predict", "run.dstui", "t.csv", "-o", "scored.csv"]) == 0
    piped = dstui("predict", "run.dstui", "-", "-o", "-", input=Path("t.csv").read_bytes())
    assert piped.stdout == Path("scored.csv").read_bytes()
    assert not Path("-").exists()


def test_an_unwritable_output_is_noticed_before_the_table_is_read(capsys):
    Path("taken.dstui").mkdir()
    for output, cause in ("taken", "not a plain file"), ("x" * 300, "too long"):
        assert main(["build", "absent.csv", "-o", output]) == 2
        assert cause in capsys.readouterr().err


def test_a_learner_that_prints_leaves_the_json_whole(capfd, monkeypatch):
    Path("loud.py").write_text(LOUD)
    Path("pool.toml").write_text('[[learner]]\nname = "loud"\nkind = "loud.Loud"\n')
    monkeypatch.syspath_prepend(".")
    words = ["build", write_parts("t.csv"), "--pool", "pool.toml", "--repeats", "1"]
    assert main([*words, "--json"]) == 0
    out, err = capfd.readouterr()
    assert json.loads(out)["models"][0]["name"] == "loud"
    assert "from Python" in err
    assert "from C" in err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_a_message():
    with open("/dev/full", "w") as full:
        done = dstui("inspect", "iris", stdout=full)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"standard output: No space left" in done.stderr


def test_the_c_locale_gets_ascii():
    printed = dstui("inspect", "iris", env={"LANG": "C", "LC_ALL": "C"}).stdout
    assert printed.isascii()
    assert b"-----" in printed
