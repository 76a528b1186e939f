import csv
import json
import sys
from pathlib import Path

import pytest

from dstui import build_run, open_run, read_table
from dstui.app.keys import ANY_TABLE, ANYWHERE
from dstui.app.keys_page import refreshed
from dstui.app.steps.guides import GUIDES
from dstui.app.widgets.pane import Pane
from dstui.cli.main import main
from dstui.learners.pools import find_pool
from tests.app.driver import in_loop, using
from tests.made import HOSTILE, parts, pool_file, write_parts

TO_EXPLORE = "enter", "enter", "enter"


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


@in_loop
async def test_build_save_reopen_and_predict_agrees_with_the_command_and_python(capsys):
    parts(25, seed=3).drop(columns="result").to_csv("new.csv", index=False)
    async with using(f"{write_parts('t.csv')} --pool quick --repeats 1") as user:
        await user.press(*TO_EXPLORE, "5", "enter", "+", "+")
        assert "Send rows with confidence under" in user.words
        await user.press("6", "o")
        await user.answer("new.csv")
        await user.press("e")
        await user.answer("before")
        await user.press("q")
        assert "is not saved" in user.words
        await user.pilot.press("s", "enter")
        await user.until(lambda: user.app._exit)
    async with using("t.dstui") as user:
        assert "Regions, held-out view" in user.screen
        assert "stale" not in user.screen
        await user.press("6", "o")
        await user.answer("new.csv")
        await user.press("e")
        await user.answer("after.csv")
        await user.press("enter")
        assert "Training rows behind line 2" in user.screen
    assert main(["predict", "t.dstui", "new.csv", "-o", "command.csv", "--json"]) == 0
    assert rows_of("before.csv") == rows_of("after.csv") == rows_of("command.csv")
    assert {row["to_person"] for row in rows_of("after.csv")} == {"yes", "no"}
    new = read_table("new.csv", target=None).X
    for run in open_run("t.dstui"), build_run("t.csv", learners="quick", n_repeats=1):
        confidence = run.classifier.explain(new)["confidence"].tolist()
        assert confidence == [float(row["confidence"]) for row in rows_of("after.csv")]
    assert len(json.loads(capsys.readouterr().out)["predictions"]) == 25


@in_loop
async def test_bad_files_get_their_cause_and_the_app_stays_open():
    Path("empty.csv").touch()
    Path("broken.dstui").write_text("PK")
    write_parts("one.csv", labels=["same"])
    parts().assign(result=lambda frame: frame["size"] * 1.37).to_csv("amounts.csv", index=False)
    causes = {"one.csv": "one class", "empty.csv": "is empty", "amounts.csv": "continuous"}
    async with using("absent.csv") as user:
        assert "There is no file" in user.words
        for name, cause in causes.items():
            await user.press("o")
            await user.answer(name)
            assert cause in user.words
        await user.press("enter")
        assert "That did not work" in user.screen
        await user.press("escape", "tab", "down", "down", "t")
        assert user.session.loaded.table.y.name == "metal"
        await user.press("o")
        await user.answer("broken.dstui")
        assert "damaged" in user.words


@in_loop
async def test_columns_can_be_dropped_retyped_and_grouped():
    parts().assign(lot=lambda frame: frame.index % 9).iloc[:, [4, 0, 1, 2, 3]].to_csv(
        "t.csv", index=False
    )
    async with using("t.csv --pool quick") as user:
        await user.press("tab", "down", "n")
        assert user.session.loaded.table.X["lot"].dtype != float
        await user.press("u", "down", "space")
        await user.press("enter", "enter")
        assert user.session.run.dataset.training.coded.schema.names == ("heat", "metal")
        await user.press("C")
        assert "--drop size --nominal lot --pool quick --group lot" in user.app.clipboard
        await user.press("escape", "1", "space", "4")
        assert "(stale)" in user.screen


@in_loop
async def test_a_learner_is_added_twice_checked_and_saved():
    async with using("iris --pool quick") as user:
        await user.press("enter", "tab", "space", "down", "a", "down")
        await user.answer("0")
        assert "n_neighbors cannot be '0'" in user.words
        await user.answer("1")
        await user.press("f")
        await user.answer("mine")
        learners = user.session.plan.learners
        assert [spec.name for spec in learners] == ["k-NN", "k-NN 2", "naive Bayes", "logistic"]
        assert find_pool("mine.toml").learners == learners
        await user.press("enter")
        assert user.session.run.history.names[1] == "k-NN 2"


@in_loop
async def test_explore_sorts_filters_and_follows_the_cursor():
    async with using("figure1 --pool figure1.toml") as user:
        await user.press(*TO_EXPLORE, "o")
        regions, table = user.session.run.regions("held-out"), user.app.step.pane
        assert regions.overruled[table.row]
        assert f"Models in region {table.row + 1}" in user.screen
        assert "most models say X, but trust" in user.words
        await user.press("enter", "e")
        await user.answer("rows.csv")
        assert len(rows_of("rows.csv")) == regions.sizes[table.row]
        await user.press("escape", "escape", "l", "l", "l", "l", "[")
        assert table.row == regions.accuracy.argmin()
        await user.press("/")
        await user.answer("disputed O")
        assert f"{((regions.dissent > 0) & (regions.choice == 0)).sum()} match" in user.screen
        await user.press("v", "r")
        assert "paper view: optimistic" in user.screen
        assert "by leaves" in user.screen


@in_loop
async def test_subsets_rerank_and_rebuild():
    async with using(f"{write_parts('t.csv')} --pool quick") as user:
        await user.press(*TO_EXPLORE)
        before = user.session.run.ranking.leaders[0].value
        await user.press("-", "-")
        assert "Subsets: 20 examples" in user.screen
        assert user.session.run.ranking.leaders[0].value < before
        await user.press("t")
        await user.answer("5,000")
        assert user.session.run.ranking.settings.gamma == 1 - 1 / 5000
        await user.press("m")
        await user.answer("HEAT")
        assert all("heat" in s.attributes for s in user.session.run.ranking.leaders)
        await user.press("shift+tab", "b")
        assert "Using only" in user.words
        await user.press("4", "a")
        assert "subset 1 tree" in user.session.run.history.names


@in_loop
async def test_knowledge_alone_ranks_the_stated_subsets():
    async with using("--knowledge desjardins.toml") as user:
        assert "Use location." in user.words
        await user.press("+", "+", "+", "+")
        assert "Use location + shape." in user.words


@in_loop
async def test_keys_answer_during_a_build_and_cancel_keeps_the_run_before():
    pool = pool_file(Path("slow.toml"), ("tests.made.Slow", "params = { seconds = 0.4 }"), "lda")
    async with using("iris --pool quick") as user:
        await user.press("enter", "enter", "2", "o")
        await user.answer(pool)
        earlier = user.session.run
        await user.pilot.press("enter", "?")
        assert "Help: progress" in user.screen
        await user.pilot.press("escape", "enter")
        await user.until(lambda: "still building" in user.screen)
        assert user.session.run.history.n_repeats < 3
        await user.press("ctrl+c")
        assert user.session.run is earlier
        await user.press("3", "enter")
        assert "Resumed" in user.words


@in_loop
async def test_users_text_stays_text():
    frame = parts(labels=HOSTILE).rename(
        columns={"size": "w [kg]", "heat": "[@click=app.quit]\x1b[2J"}
    )
    frame.to_csv("[b].csv", index=False)
    async with using("[b].csv --pool quick --repeats 1", (160, 48)) as user:
        for keys in (), TO_EXPLORE, ("x", "escape", "5", "enter"):
            await user.press(*keys)
            assert all(label in user.screen for label in HOSTILE)
            assert "\x1b" not in user.screen
        await user.press("6", "t")
        assert "w [kg]" in user.screen
        await user.answer("[/]")
        assert "'[/]' is no number" in user.words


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
        for keys in ("3", "b"), ("5", "enter"), ("6", "t", "enter"):
            await user.press(*keys)
            assert "--trust" in user.words
            await user.press("escape")
    assert "theirs" not in sys.modules


@in_loop
async def test_the_tour_teaches_the_four_ideas():
    async with using() as user:
        await user.press("up", "enter")
        told = ""
        for _ in range(6):
            told += user.words
            await user.press("enter")
        for idea in "A region is", "Local accuracy is", "Uniformity is", "γ is your patience":
            assert idea in told
        assert "Tour" not in user.screen
        assert user.session.run.ranking.settings.gamma == 0.99


@in_loop
async def test_the_look_and_recent_files_are_remembered():
    async with using(write_parts("mine.csv")) as user:
        await user.press("T", "A")
    async with using() as user:
        assert user.app.theme == "dstui-light"
        assert user.screen.isascii()
        assert "mine.csv" in user.screen
        await user.press("o", *"mi", "tab")
        assert user.app.focused.value == "mine.csv"


@in_loop
async def test_a_narrow_screen_shows_one_pane_and_keeps_the_selection():
    async with using("iris --pool quick") as user:
        await user.press(*TO_EXPLORE, "down")
        await user.resize(50, 20)
        assert ("Regions" in user.screen, "Subsets" in user.screen) == (True, False)
        await user.press("tab")
        assert "Models in region 2" in user.screen
        await user.resize(80, 24)
        await user.pilot.click("#regions", offset=(5, 4))
        await user.wait()
        assert "Models in region 3" in user.screen


@in_loop
async def test_every_key_has_an_action_and_a_palette_entry_and_every_pane_its_help():
    async with using("iris --pool quick") as user:
        await user.press(*TO_EXPLORE)
        parts = [part for step in user.app.main.steps.values() for part in step.all_parts]
        owners = {"app": user.app, "table": user.app.step.pane}
        owners |= {part.guide.name: part for part in parts}
        for guide in GUIDES:
            for key in guide.keys:
                assert hasattr(owners[guide.name], "action_" + key.action.partition("(")[0])
        explained = {pane for part in parts for pane in part.guide.help}
        assert {pane.id for pane in user.app.query(Pane)} == explained
        await user.press("ctrl+p", *"zzz", "pagedown", "enter", "escape", "1", "ctrl+p")
        assert user.app.screen._list.sheet.n_rows == sum(len(guide.keys) for guide in GUIDES)
        await user.press(*"wrong", "enter")
        assert "Rows that every model gets wrong" in user.screen


@pytest.mark.parametrize("guide", GUIDES[2:], ids=lambda guide: guide.name)
def test_no_step_hides_a_shared_key(guide):
    def names(*guides):
        return {name for guide in guides for key in guide.keys for name in key.keys.split(",")}

    assert names(guide) & names(ANYWHERE, ANY_TABLE) == set()


def test_the_keys_page_is_up_to_date():
    page = (Path(__file__).parents[2] / "docs/keys.md").read_text("utf-8")
    assert page == refreshed(page), "run: python -m dstui.app.keys_page docs/keys.md"


@in_loop
async def test_many_models_fall_back_to_counts_rather_than_clip():
    pool = pool_file(Path("p.toml"), *["gini_tree"] * 24)
    async with using(f"glass --pool {pool} --repeats 1 --sam-member", (40, 24)) as user:
        await user.press(*TO_EXPLORE)
        assert ":25" in user.screen
        assert "·…" not in user.screen
        await user.resize(160, 48)
        assert "·" * 25 in user.screen


@in_loop
async def test_no_color_sends_none_in_any_theme_and_keeps_the_cursor(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with using() as user:
        for _ in range(3):
            await user.press("T")
            strips = user.app.screen._compositor.render_strips()
            segments = [s for strip in strips for s in strip if s.style]
            colours = [colour for s in segments for colour in (s.style.color, s.style.bgcolor)]
            assert all(colour is None or colour.is_default for colour in colours)
            assert any(s.style.reverse and ">glass" in s.text for s in segments)
