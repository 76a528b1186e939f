from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dstui.app.widgets.pane import Pane, shares
from dstui.reports.explore.follow import region_lines
from dstui.reports.explore.patterns import patterns_sheet
from tests.app.driver import FIGURE1, TO_EXPLORE, in_loop, rows_of, using
from tests.made import parts, pool_file


@in_loop
async def test_it_looks_as_it_did():
    async with using(FIGURE1) as user:
        await user.press(*TO_EXPLORE)
        await user.compare_with_snapshots("4-explore")
        await user.resize(80, 24)
        await user.press("s")
        await user.compare_with_snapshots("4-segments")


@in_loop
async def test_enter_leads_from_a_broad_region_to_its_patterns_and_their_rows():
    frame = parts(200)
    frame.insert(0, "serial", [f"P-{i}" for i in range(200)])
    frame.to_csv("t.csv", index=False)
    async with using("t.csv --id serial --pool quick --repeats 1") as user:
        await user.press(*TO_EXPLORE)
        run, table = user.session.run, user.app.step.pane
        region = run.insight.broad[number := table.row]
        assert "[Regions]" in user.screen
        assert region.disputed
        assert f"When {run.insight.region_names[number]}," in user.words
        await user.press("enter", "e")
        await user.answer("patterns.csv")
        patterns = rows_of("patterns.csv")
        assert sum(int(pattern["rows"]) for pattern in patterns) == len(region.rows)
        await user.press("enter", "e")
        await user.answer("rows.csv")
        rows = rows_of("rows.csv")
        assert len(rows) == int(patterns[0]["rows"])
        assert {row["serial"] for row in rows} <= {f"P-{i}" for i in region.rows}
        await user.press("escape", "escape")
        assert ("[Regions]" in user.screen, table.row) == (True, number)


@in_loop
async def test_weak_dissent_shares_a_line_and_a_zoom_or_an_export_has_every_region():
    async with using("election --repeats 1") as user:
        await user.press(*TO_EXPLORE, "g")
        run, table = user.session.run, user.app.step.pane
        assert [pane.id for pane in user.app.step.query(Pane) if pane.display] == [
            *("regions", "models", "subsets")
        ]
        lines = region_lines(run)
        assert sorted(sum(lines, ())) == list(range(len(run.insight.broad)))
        for row, numbers in enumerate(lines):
            assert table.sheet.columns[0].cell(row) == (numbers[0] if len(numbers) == 1 else None)
        await user.press("e")
        await user.answer("regions.csv")
        assert {int(row["broad_region"]): int(row["rows"]) for row in rows_of("regions.csv")} == {
            number: len(region.rows) for number, region in enumerate(run.insight.broad.regions)
        }
        await user.press("G", "z")
        assert table.row == lines[-1][0]
        await user.resize(160, 48)
        assert all(
            word in user.words.split() for name in run.history.names for word in name.split()
        )
        said = patterns_sheet(run, regions := run.regions("held-out")).columns[1]
        for brief in True, False:
            assert len({said.text(row, brief=brief) for row in range(len(regions))}) == len(regions)


@given(st.lists(st.integers(3, 60), min_size=1, max_size=3), st.integers(12, 50))
def test_no_pane_has_lines_to_spare_while_another_hides_rows(needs, total):
    spare = np.subtract(shares(needs, total), needs)
    assert spare.sum() == total - sum(needs)
    assert (spare >= 0).all() or (spare <= 0).all()


@in_loop
async def test_exact_patterns_sort_and_filter_and_the_papers_view_is_one_key_away():
    async with using("figure1 --pool figure1.toml") as user:
        await user.press(*TO_EXPLORE, "o")
        regions, table = user.session.run.regions("held-out"), user.app.step.pane
        assert regions.overruled[table.row]
        assert f"of pattern {table.row}" in user.screen
        await user.press("/")
        await user.answer("disputed O")
        assert f"{((regions.dissent > 0) & (regions.choice == 0)).sum()} match" in user.screen
        await user.press("escape", "escape", "v")
        assert "The paper's view: optimistic" in user.screen
        await user.press("r")
        assert "by leaves" in user.screen


@in_loop
async def test_a_typed_condition_is_completed_checked_and_answered():
    async with using("penguins --pool quick --repeats 1") as user:
        await user.press(*TO_EXPLORE, "a", *"isl", "tab", "=", "space", "d", "tab")
        assert user.app.focused.value == "island = Dream"
        await user.answer("island = Dreem")
        assert "Did you mean 'Dream'?" in user.words
        await user.answer("island = dream")
        assert "You asked: island = Dream" in user.words
        assert "On these 124 rows" in user.screen
        assert "Lead" in user.screen
        await user.press("m")
        assert {"Caught", "Precise", "Alarms"} <= set(user.words.split())
        await user.press("escape", "B")
        assert "You asked: island = Dream" in user.words
        assert "by cost" in user.words


@in_loop
async def test_b_gives_each_models_figures_by_group_and_the_palette_writes_them_in_a_report():
    async with using("penguins --pool quick --repeats 1") as user:
        await user.press(*TO_EXPLORE)
        run = user.session.run
        assert "b by group" in user.screen
        await user.press("b", "enter")
        assert "There is no column yet" in user.words
        await user.answer("islnd")
        assert "island" in user.words.partition("!")[2]
        await user.answer("ISL")
        assert f"{run.history.names[run.insight.best]} by island" in user.screen
        assert "Dream 124" in user.words
        shown = set()
        for _ in run.history.names:
            await user.press("m")
            shown.add(user.app.focused.sheet.title)
        assert shown == {f"{name} by island" for name in run.history.names}
        assert user.session.run.by == ["island"]
        await user.press("b")
        assert user.app.focused.value == "island"
        await user.press("escape", "ctrl+p", *"report", "enter", "enter")
        assert "by island" in Path("penguins.html").read_text()


@in_loop
async def test_time_is_a_third_tab():
    days = pd.date_range("2024-01-01", periods=200).strftime("%Y-%m-%d")
    parts(200).assign(day=days).to_csv("t.csv", index=False)
    async with using("t.csv --target result --time day --pool quick") as user:
        await user.press(*TO_EXPLORE, "s", "s")
        assert "[Over time]" in user.screen
        assert "2024-04-30 to" in user.words
        await user.press("p")
        assert "Accuracy over time" in user.screen
        run = user.session.run
        assert f"{run.history.names[run.insight.best]} at its lowest" in user.screen


@in_loop
async def test_the_tour_teaches_the_four_ideas():
    async with using() as user:
        await user.press("up", "enter")
        told = ""
        for _ in range(5):
            told += user.words
            await user.press("enter")
        for idea in "A region is", "Local accuracy is", "A segment says", "Uniformity is":
            assert idea in told
        assert "V (vertical) is best" in told
        assert "Tour" not in user.screen


@pytest.mark.parametrize(("models", "classes"), [(24, 2), (3, 26)])
@in_loop
async def test_nothing_is_cut_short_with_many_models_or_classes(models, classes):
    rng = np.random.default_rng(0)
    y = np.arange(260) % classes
    columns = {f"x{i}": (y + rng.normal(0, 0.8, 260)).round(2) for i in range(3)}
    pd.DataFrame({**columns, "class": [f"kind {c}" for c in y]}).to_csv("t.csv", index=False)
    trees = [("gini_tree", f"params = {{ min_samples_leaf = {n + 1} }}") for n in range(models)]
    async with using(f"t.csv --pool {pool_file(Path('p.toml'), *trees)} --repeats 1") as user:
        await user.press(*TO_EXPLORE)
        for size in (80, 24), (160, 48):
            await user.resize(*size)
            for key in "G", "enter", "escape", "s", "s":
                await user.press(key)
                left = [line[: user.app.step.pane.size.width] for line in user.screen.split("\n")]
                assert "…" not in "".join(left[2:]).replace(", …", "")
                assert "(w for all)" not in user.screen
