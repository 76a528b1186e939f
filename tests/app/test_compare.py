import json

import pytest

from dstui import open_run
from dstui.cli.main import main
from dstui.progress import Monitor
from dstui.runs.listing import own_listing
from tests.app.driver import FIGURE1, TO_EXPLORE, in_loop, using
from tests.made import parts, write_parts


@in_loop
async def test_it_looks_as_it_did():
    async with using(FIGURE1) as user:
        await user.press("enter", "enter", "5")
        await user.compare_with_snapshots("5-compare")
        await user.press("+", "+")
        await user.compare_with_snapshots("5-threshold")


@in_loop
async def test_the_threshold_moves_and_the_costs_stay_the_users(capsys):
    frame = parts(150)
    frame[(frame.result == "pass") | (frame.index % 3 == 0)].to_csv("t.csv", index=False)
    parts(40, seed=3).drop(columns="result").to_csv("new.csv", index=False)
    async with using("t.csv --pool quick --repeats 1 --miss-cost fail=4") as user:
        await user.press(*TO_EXPLORE, "5", *"-" * 16, "+")
        run = user.session.run
        assert run.plan.build.miss_costs == {"fail": 4}
        own = own_listing(run, "dw", Monitor())
        missed, alarms = (((own.actual == c) & (own.answers.classes != c)).sum() for c in (0, 1))
        real = (4 * missed + alarms) / len(own)
        assert real > run.comparison.methods["dw"].cost
        assert f"that costs {real:.3f} a row" in user.words
        run.save("t.dstui")
        await user.press("enter")
        assert user.session.step == "predict"
    main(["predict", "t.dstui", "new.csv", "--json"])
    scored = [row["prediction"] for row in json.loads(capsys.readouterr().out)["predictions"]]
    model, new = open_run("t.dstui").classifier, parts(40, seed=3).iloc[:, :3]
    assert scored == model.predict(new).tolist()
    assert (model.predict(new) == "fail").tolist() == (
        model.predict_proba(new)[:, 0] >= run.cutoff.chance
    ).tolist()


@in_loop
async def test_every_page_is_reached_and_the_thorough_comparison_is_one_key_away():
    table = write_parts("t.csv", labels=("poor", "fair", "good"))
    async with using(f"{table} --pool quick --repeats 1 --folds 2") as user:
        await user.press(*TO_EXPLORE, "5", "tab")
        assert "DW on each class" in user.words
        assert "said good" in user.words
        await user.press("m", "tab", "tab")
        assert "Do DS's chances come true?" in user.words
        await user.press("+", "+")
        assert "Send rows with confidence under" in user.words
        await user.press("tab", "t")
        assert "Thorough comparison by accuracy" in user.words
        run = user.session.run
        assert run.threshold in [referral.confidence for referral in run.comparison.referrals]
        await user.press("B")
        assert not user.session.run.comparison.quick
        assert user.session.run.comparison.methods["dw"].accuracy == pytest.approx(
            run.comparison.methods["dw"].accuracy
        )
        assert user.session.run.kept == pytest.approx(run.kept, abs=0.05)
        assert user.session.run.threshold is not None
