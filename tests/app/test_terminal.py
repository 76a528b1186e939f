"""The installed command in a real pty, with real worker processes."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pexpect
import psutil
import pyte
import pytest

from dstui import build_run
from dstui.examples import FIRST_EXAMPLE
from dstui.reports.run_page import run_document
from tests.made import pool_file, write_parts

ROOT = Path(__file__).parents[2]
BUILD = ["t.csv", "--pool", "slow.toml", "--jobs", "2"]


class Terminal:
    def __init__(self, *words, under=()):
        program, *words = *under, sys.executable, "-m", "dstui", *words
        self.display = pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self.display)
        self.child = pexpect.spawn(
            program,
            words,
            dimensions=(24, 80),
            # A test run in the background inherits an ignored SIGINT; a user's shell does not.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def read(self, seconds=0.05):
        received, end = b"", time.monotonic() + seconds
        while time.monotonic() < end:
            with suppress(pexpect.TIMEOUT, pexpect.EOF):
                received += self.child.read_nonblocking(65536, 0.02)
        self._stream.feed(received)
        return received

    def until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "\n".join(self.display.display)
            self.read()

    def see(self, text, then=""):
        self.until(lambda: text in "\n".join(self.display.display))
        self.child.send(then)

    def family(self):
        app = psutil.Process(self.child.pid)
        return [app, *app.children(recursive=True)]


@pytest.fixture
def terminal(here, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("PYTHONUTF8", "1")
    monkeypatch.setenv("SLOW_LOG", str(here / "fits.log"))
    for name in "COLUMNS", "LINES":
        monkeypatch.delenv(name, raising=False)
    write_parts("t.csv")
    pool_file(Path("slow.toml"), "gini_tree", ("tests.made.Slow", "params = { seconds = 0.5 }"))
    opened = []
    yield lambda *words, **options: opened.append(Terminal(*words, **options)) or opened[-1]
    for each in opened:
        each.child.close(force=True)


def fits_started():
    return Path("fits.log").read_text().split() if Path("fits.log").exists() else []


def in_mid_build(terminal):
    app = terminal(*BUILD)
    app.see("90 rows", then="\r")
    app.see("Pools", then="\r")
    app.until(lambda: len(fits_started()) >= 5)
    return app


def assert_all_end(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 30
    while any(map(alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(processes) >= 3
    assert not any(map(alive, processes))


def assert_resumes_to_the_same_regions(monkeypatch):
    command = [sys.executable, "-m", "dstui", "build", *BUILD, "--json"]
    resumed = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Resumed" in resumed.stderr
    monkeypatch.setenv("XDG_CACHE_HOME", os.path.abspath("another cache"))
    whole = run_document(build_run("t.csv", learners="slow.toml"), "held-out")
    assert json.loads(resumed.stdout)["regions"] == json.loads(json.dumps(whole["regions"]))


def test_enter_alone_reaches_the_regions_and_an_idle_app_is_silent(terminal):
    app = terminal()
    app.see(FIRST_EXAMPLE, then="\r")
    app.see("Pools", then="\r")
    app.see("Findings", then="\r")
    app.see("[Regions]")
    app.see("A real model ")  # the measuring has ended
    app.until(lambda: not app.read(2))
    assert app.read(2) == b""
    family = app.family()
    app.child.send("q")
    app.see("is not saved", then="y")
    app.until(lambda: not app.child.isalive())
    assert app.child.exitstatus == 0
    assert_all_end(family)


def test_enters_typed_before_the_app_starts_are_not_lost(terminal):
    app = terminal("t.csv", "--pool", "quick", "--repeats", "1", "--jobs", "1")
    app.child.send("\r\r")
    app.see("[3 Build]")


@pytest.mark.parametrize("ending", ["hang up", "kill"])
def test_a_lost_app_leaves_no_process_and_its_build_resumes(terminal, monkeypatch, ending):
    app = in_mid_build(terminal)
    family = app.family()
    if ending == "kill":
        family[0].kill()
    else:  # closing our side is what a dropped connection does
        app.child.ptyproc.fileobj.close()
    assert_all_end(family)
    assert_resumes_to_the_same_regions(monkeypatch)


# As make does when it is the terminal's own command: it takes the hang-up, and waits.
DEAF_PARENT = (
    "import signal, subprocess, sys; signal.signal(signal.SIGHUP, lambda *_: None); "
    "subprocess.run(sys.argv[1:])"
)


def test_the_app_ends_with_its_terminal_though_no_signal_comes(terminal):
    app = terminal(*BUILD, under=[sys.executable, "-c", DEAF_PARENT])
    app.see("90 rows")
    app.until(lambda: len(app.family()) >= 4)
    family = app.family()
    app.child.ptyproc.fileobj.close()
    assert_all_end(family)


def test_the_c_locale_gets_the_ascii_look(terminal, monkeypatch):
    monkeypatch.setenv("LANG", "C")
    for name in "PYTHONUTF8", "LC_ALL", "LC_CTYPE":
        monkeypatch.delenv(name, raising=False)
    app = terminal("--jobs", "1")
    app.see("Tables")
    assert "".join(app.display.display).isascii()


def test_a_killed_worker_is_replaced(terminal, monkeypatch):
    app = in_mid_build(terminal)
    [worker] = [p for p in app.family() if p.pid == int(fits_started()[-1])]
    worker.kill()
    app.see("Findings")
    assert "dropped" not in "\n".join(app.display.display)
    family = app.family()
    family[0].terminate()
    app.read(0.5)
    assert_all_end([worker, *family])
    assert_resumes_to_the_same_regions(monkeypatch)


def test_ctrl_c_ends_a_command_with_130(terminal):
    command = terminal("build", *BUILD)
    command.until(fits_started)
    family = command.family()
    command.child.kill(signal.SIGINT)
    command.see("Cancelled")
    command.until(lambda: not command.child.isalive())
    assert command.child.exitstatus == 130
    assert_all_end(family)


def test_a_kill_between_two_keys_loses_no_label(terminal):
    for labels in "1 label", "2 labels":
        app = terminal("tickets", "--jobs", "1")
        app.see("Enter asks you", then="\r")
        app.see("What should your labels settle?", then="\r")
        app.see("which label?")
        row = app.display.display[1]
        app.child.send("2")
        app.until(lambda app=app, row=row: app.display.display[1] != row)
        app.child.kill(signal.SIGKILL)
        app.see(f"after {labels}")
    assert Path("tickets.labels.csv").read_text().count(",delivery,") == 2
