import json
from pathlib import Path

from dstui import build_run, open_run, read_table
from dstui.cli.main import main
from tests.app.driver import FIGURE1, TO_EXPLORE, in_loop, rows_of, using
from tests.made import parts, write_parts


@in_loop
async def test_it_looks_as_it_did():
    async with using(FIGURE1) as user:
        Path("new.csv").write_text("across,up,noise\n10,90,5\n45,45,5\n80,70,\n")
        await user.press("enter", "enter", "6", "o")
        await user.answer("new.csv")
        await user.compare_with_snapshots("6-predict")


@in_loop
async def test_build_save_reopen_and_predict_agrees_with_the_command_and_python(capsys):
    parts(25, seed=3).drop(columns="result").to_csv("new.csv", index=False)
    async with using(f"{write_parts('t.csv')} --pool quick --repeats 1") as user:
        await user.press(*TO_EXPLORE, "5", "shift+tab", *"+++++")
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
