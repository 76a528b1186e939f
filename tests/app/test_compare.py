import json

import pytest

from dstui import open_run
from dstui.cli.main import main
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
async def test_the_threshold_is_the_costs_and_predicting_follows_it(capsys):
    frame = parts(150)
    frame[(frame.result == "pass") | (frame.index % 3 == 0)].to_csv("t.csv", index=False)
    parts(40, seed=3).drop(columns="result").to_csv("new.csv", index=False)
    async with using("t.csv --pool quick --repeats 1") as user:
        await user.press(*TO_EXPLORE, "5")
        assert "Quick comparison by accuracy" in user.words
        caught = user.session.run.comparison.confusion[0][0]
        await user.pilot.press(*"+++++")  # faster than the results come
        await user.press("-")
        assert user.session.run.plan.build.miss_costs == {"fail": 4}
        assert "a chance above 20%, which is best if a miss costs 4" in user.words
        assert user.session.run.comparison.confusion[0][0] > caught
        user.session.run.save("t.dstui")
        await user.press("enter")
        assert user.session.step == "predict"
    assert open_run("t.dstui").comparison.costs == [4, 1]
    main(["predict", "t.dstui", "new.csv", "--json"])
    scored = json.loads(capsys.readouterr().out)["predictions"]
    chances = open_run("t.dstui").classifier.predict_proba(parts(40, seed=3).iloc[:, :3])[:, 0]
    assert [row["prediction"] == "fail" for row in scored] == (chances > 0.2).tolist()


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
