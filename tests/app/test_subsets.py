from threading import Event

from dstui.app.state.jobs import MEASURE
from dstui.app.state.runs import Reranker
from dstui.app.state.session import Results
from dstui.pbe.measure.measuring import Measuring
from dstui.pbe.results import Ranking
from dstui.reports.measured import measured_drop
from dstui.runs.run import open_run
from tests.app.driver import TO_EXPLORE, in_loop, using
from tests.made import write_parts


@in_loop
async def test_subsets_rerank_and_rebuild(monkeypatch):
    monkeypatch.setattr(Reranker, "measure", lambda self: None)
    async with using(f"{write_parts('t.csv')} --pool quick --examples 100") as user:
        await user.press(*TO_EXPLORE)
        before = user.session.run.ranking.leaders[0].value
        await user.press("-", "-")
        assert "Subsets: 20 rows" in user.screen
        assert user.session.run.ranking.leaders[0].value < before
        await user.press("t")
        await user.answer("5,000")
        assert user.session.run.ranking.settings.gamma == 1 - 1 / 5000
        await user.press("shift+tab", "m")
        await user.answer("HEAT")
        assert all("heat" in s.attributes for s in user.session.run.ranking.leaders)
        await user.press("b")
        assert "Using only" in user.words
        assert user.session.run.ranking.settings.gamma == 1 - 1 / 5000
        await user.press("4", "a")
        assert "subset 1 tree" in user.session.run.history.names


@in_loop
async def test_a_real_model_fills_in_behind_a_ranking_for_the_tables_own_size(monkeypatch):
    go_on, measured = Event(), Measuring.measured
    monkeypatch.setattr(Measuring, "measured", lambda self: go_on.wait(60) and measured(self))
    async with using(f"{write_parts('t.csv')} --pool quick") as user:
        with monkeypatch.context() as paused:
            paused.setattr(Reranker, "measure", lambda self: None)
            await user.press(*TO_EXPLORE, "shift+tab", "shift+tab")
        run = user.session.run
        assert f"Subsets: {len(run.dataset.lines)} rows" in user.screen
        assert "all columns" not in user.screen
        await user.pilot.press("M")
        assert MEASURE in user.app.jobs.running
        await user.pilot.press("ctrl+c")
        go_on.set()
        await user.press()
        assert run.ranking.measured is None
        assert "Not measured" in user.words
        await user.press("+")
        assert "a blend of trees and regression removes" in user.words
        assert "all columns" in user.screen
        assert "For a simple learner. A real model " in user.screen
        run = user.session.run
        assert measured_drop(run.ranking.measured) in [
            found.text for found in user.session.results.findings
        ]
        run.save("t.dstui")
        assert open_run("t.dstui").ranking.measured == run.ranking.measured
        await user.press("enter")
        assert "Skill against columns" in user.screen


@in_loop
async def test_the_ranking_is_shown_before_its_replay(monkeypatch):
    monkeypatch.setattr(Reranker, "measure", lambda self: None)
    shown, take = [], Results.take

    def noted(results, plan, ranking):
        shown.append(ranking.is_replayed)
        take(results, plan, ranking)

    monkeypatch.setattr(Results, "take", noted)
    async with using(f"{write_parts('t.csv')} --pool quick") as user:
        with monkeypatch.context() as paused:
            paused.setattr(Reranker, "rank", lambda self, wanted: None)
            await user.press(*TO_EXPLORE, "shift+tab")
        assert "no held-out rows have checked that" in user.words
        shown.clear()
        await user.press("-")
        assert shown == [False, True, True]
        assert "on held-out rows, against" in user.words


@in_loop
async def test_knowledge_alone_ranks_the_stated_subsets():
    async with using("--knowledge desjardins.toml") as user:
        assert "does best with location." in user.words
        await user.press("+", "+", "+", "+")
        assert "does best with location + shape." in user.words


@in_loop
async def test_a_search_that_stopped_early_says_so_in_full_at_80_columns(monkeypatch):
    monkeypatch.setattr(Reranker, "measure", lambda self: None)
    async with using(f"{write_parts('t.csv')} --pool quick") as user:
        await user.press(*TO_EXPLORE)
        monkeypatch.setattr(Ranking, "exact", property(lambda _: False), raising=False)
        monkeypatch.setattr(Ranking, "exact_up_to", property(lambda _: 5), raising=False)
        await user.press("3", "4")
        assert "exact up to 5 ─" in user.screen
