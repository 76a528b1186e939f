from pathlib import Path

from tests.app.driver import FIGURE1, TO_EXPLORE, in_loop, rows_of, using
from tests.made import pool_file


@in_loop
async def test_it_looks_as_it_did():
    async with using(FIGURE1) as user:
        await user.press(*TO_EXPLORE, "down")
        await user.compare_with_snapshots("4-explore")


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
async def test_many_models_fall_back_to_counts_rather_than_clip():
    pool = pool_file(Path("p.toml"), *["gini_tree"] * 24)
    async with using(f"glass --pool {pool} --repeats 1 --sam-member", (40, 24)) as user:
        await user.press(*TO_EXPLORE)
        assert ":25" in user.screen
        assert "·…" not in user.screen
        await user.resize(160, 48)
        assert "·" * 25 in user.screen
