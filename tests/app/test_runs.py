import sys
from pathlib import Path

from dstui import build_run, open_run
from tests.app.driver import TO_EXPLORE, in_loop, using
from tests.made import pool_file


@in_loop
async def test_a_failed_save_keeps_the_run_and_asks_again():
    async with using("iris --pool quick") as user:
        await user.press(*TO_EXPLORE, "ctrl+s")
        await user.answer("no/folder/run")
        assert "Cannot write" in user.words
        Path("taken.dstui").write_text("mine")
        await user.answer("taken")
        await user.press("escape")
        assert Path("taken.dstui").read_text() == "mine"
        await user.press("ctrl+s")
        await user.answer("run")
        assert len(open_run("run.dstui").history.y) == 150


@in_loop
async def test_an_untrusted_run_is_never_fitted(here, monkeypatch):
    Path("theirs.py").write_text("from sklearn.naive_bayes import GaussianNB as Own")
    monkeypatch.syspath_prepend(here)
    build_run("iris", learners=pool_file(Path("p.toml"), "theirs.Own")).save("run.dstui")
    del sys.modules["theirs"]
    async with using("run.dstui") as user:
        for keys in ("3", "b"), ("5", "t"), ("6", "t", "enter"):
            await user.press(*keys)
            assert "--trust" in user.words
            await user.press("escape")
    assert "theirs" not in sys.modules
