"""Keys that come before the paint, crashes, and preferences that make no sense."""

import json
import re
import sys
from pathlib import Path

import pytest
from textual.events import Key

from dstui import open_run
from dstui.app.keys import ANY_TABLE
from dstui.app.launch import crash_report
from dstui.app.messages import Complain
from dstui.app.state import preferences
from dstui.app.state.jobs import Job
from dstui.app.state.preferences import Preferences
from dstui.learners.pools import POOLS
from dstui.log import log_path
from dstui.reports.sheet import Sheet, figure
from tests.app.driver import in_loop, using


def numbers(n_columns, n_rows):
    return Sheet("", n_rows, [figure(f"c{i}", range(n_rows)) for i in range(n_columns)])


@in_loop
async def test_no_table_key_trusts_the_last_paint():
    async with using("iris") as user:
        table = user.app.step.query_one("#columns")
        for hidden in False, True:
            for key in (key for key in ANY_TABLE.keys if key.action not in ("filter", "export")):
                for smaller in numbers(2, 3), numbers(1, 0), numbers(0, 0):
                    table.show(numbers(9, 50))
                    table.select(49)
                    table.lay_out(60, 10)
                    table.display = not hidden
                    with pytest.MonkeyPatch.context() as patch:
                        patch.setattr(table, "redraw", lambda: None)
                        patch.setattr(user.app.main, "show", lambda: None)
                        table.show(smaller)
                        for _ in range(12):
                            table.action_column(1)
                        await table.run_action(key.action)
                    assert table.row in (None, *range(smaller.n_rows))
                    if key.action.startswith("sort") and smaller.columns:
                        assert table.arrangement.column == smaller.columns[-1].title


@in_loop
async def test_keys_typed_ahead_take_effect_in_order():
    async with using("iris --pool quick") as user:
        await user.press("enter")
        for key in "g", "j", "j", "s", "5", "enter":  # all at once, as over a slow connection
            user.app.post_message(Key(key, key if len(key) == 1 else None))
        await user.until(lambda: user.session.plan.build.folds == 5)
        assert (user.session.plan.pool, user.session.step) == (list(POOLS)[2], "learners")


@in_loop
async def test_a_dialog_that_ends_under_another_leaves_that_one_open():
    async with using("iris") as user:
        await user.press("enter", "s")
        form = user.app.screen
        user.app.receive(Complain("From a job"))
        form.on_input_submitted()
        form.on_input_submitted()
        await user.wait()
        assert "From a job" in user.screen
        await user.press("escape")
        assert user.app.screen is user.app.main


@in_loop
async def test_a_crash_saves_the_unsaved_run_and_says_where(monkeypatch):
    with pytest.raises(ZeroDivisionError):  # noqa: PT012 - the pilot raises it on leaving
        async with using("iris --pool quick --repeats 1") as user:
            await user.press("enter", "enter")
            monkeypatch.setattr(user.app, "action_zoom", lambda: 1 / 0)
            await user.pilot.press("z")
    fault, rescue = crash_report(user.app.crash, user.session)
    assert "ZeroDivisionError" in fault
    assert str(log_path()) in fault
    assert "in <lambda>" in log_path().read_text()
    path = re.search(r"saved as (.*\.dstui)", rescue)[1]
    assert len(open_run(path).history.y) == 150
    assert Preferences.load().recent == [path]

    monkeypatch.setattr(type(user.session.run), "save", lambda *_: 1 / 0)
    assert "could not be saved" in crash_report(user.app.crash, user.session)[1]
    user.session.results.unsaved = False
    assert len(crash_report(user.app.crash, user.session)) == 1


@in_loop
async def test_an_error_in_a_job_is_logged_and_the_message_names_the_log():
    faults = {
        "KeyError: 'lost'": lambda _: {}["lost"],
        "no licence": lambda _: sys.exit("no licence"),
    }
    async with using("iris") as user:
        for words, work in faults.items():
            user.app.jobs.start(Job("doomed"), work)
            await user.wait()
            [said] = user.app.screen.paragraphs
            assert words in said
            assert str(log_path()) in said
            assert words in log_path().read_text()
            await user.press("escape")


def store(saved):
    preferences._path().parent.mkdir(parents=True, exist_ok=True)
    preferences._path().write_bytes(
        saved if isinstance(saved, bytes) else json.dumps(saved).encode()
    )


@pytest.mark.parametrize(
    "saved",
    [b"", b"\xff\x00", b"[" * 100_000, None, 3, ["theme"], {"theme": ["dark"], "recent": "a"}],
    ids=range(7),
)
def test_unreadable_preferences_are_the_defaults(saved):
    store(saved)
    assert Preferences.load() == Preferences()


def test_one_bad_preference_leaves_the_others():
    Path("t.csv").touch()
    store({"theme": "gone", "ascii": True, "recent": [1, None, "a\0", "x" * 9999, "t.csv"]})
    assert Preferences.load() == Preferences("dark", True, ["t.csv"])


@in_loop
async def test_a_theme_that_textual_lacks_does_not_stop_the_app(monkeypatch):
    monkeypatch.setitem(preferences.THEMES, "terminal", "not in this version")
    store({"theme": "terminal"})
    async with using() as user:
        assert user.app.theme == "dstui-dark"
        await user.press("T", "T", "T")
        assert "Tables" in user.screen
