from pathlib import Path

import numpy as np
import pandas as pd

from dstui import engine
from dstui.app.messages import SetCosts
from tests.app.driver import in_loop, using
from tests.made import pool_file


def write_rare(name="ill.csv", rows=200):
    rng = np.random.default_rng(0)
    ill = np.arange(rows) % 10 == 0
    columns = {"age": rng.normal(50 + 12 * ill, 10).round(), "salt": rng.normal(size=rows).round(2)}
    pd.DataFrame({**columns, "class": np.where(ill, "ill", "well")}).to_csv(name, index=False)
    return name


@in_loop
async def test_costs_change_the_answers_from_any_step_and_refit_nothing(monkeypatch):
    async with using(f"{write_rare()} --pool quick --repeats 1") as user:
        assert "B balance costs" in user.screen
        await user.press("enter", "enter", "4")
        before = user.session.run
        monkeypatch.setattr(engine, "build", None)
        await user.press("B")
        after = user.session.run
        assert after.models is before.models
        assert after.history.stakes.costs.tolist() == [9, 1]
        assert (after.history.answers == 0).sum() > 2 * (before.history.answers == 0).sum()
        assert user.screen.splitlines()[0].endswith("balanced costs")

        await user.press("1", "dollar_sign")
        for bad, cure in ("-1", "above 0"), ("nan", "above 0"), ("lots", "Give a number"):
            await user.answer(bad)
            assert cure in user.words
        await user.answer("20")
        await user.press("4", "C")
        assert user.session.run.history.stakes.costs.tolist() == [20, 1]
        assert "--miss-cost ill=20" in user.app.clipboard
        await user.press("escape")
        assert user.screen.splitlines()[0].endswith("ill, cost 20:1")

        for cost in range(2, 9):
            user.app.receive(SetCosts({"ill": cost}))
        await user.wait()
        assert user.session.run.history.stakes.costs.tolist() == [8, 1]
        assert user.session.results.unsaved
        await user.press("B", "B")
        assert (user.session.run.history.answers == before.history.answers).all()


@in_loop
async def test_costs_given_during_a_build_reach_its_run_but_not_another_table():
    pool = pool_file(Path("slow.toml"), ("tests.made.Slow", "params = { seconds = 0.3 }"), "lda")
    async with using(f"{write_rare()} --pool {pool} --repeats 1") as user:
        await user.press("enter")
        await user.pilot.press("enter")
        assert user.session.finished_run is None
        await user.press("B")
        assert user.session.run.plan.build.miss_costs == "balanced"
        await user.press("1", "down")
        assert user.session.plan.build.miss_costs is None
        await user.press("4", "B")
        assert user.session.run.plan.build.miss_costs is None
        await user.press("B")
        assert user.session.plan.build.miss_costs is None


@in_loop
async def test_a_bad_cost_from_the_command_line_is_refused_and_can_be_mended():
    async with using(f"{write_rare()} --pool quick --miss-cost ill=0 --miss-cost sick=2") as user:
        await user.press("enter", "enter")
        assert "The classes are 'ill' and 'well'" in user.words
        await user.press("escape", "dollar_sign", "enter")
        assert user.session.plan.build.miss_costs is None
