import json
import re
from pathlib import Path

import pandas as pd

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
        assert "[Regions]" in user.screen
        assert "stale" not in user.screen
        await user.press("6", "o")
        await user.answer("new.csv")
        await user.press("e")
        await user.answer("after.csv")
        await user.press("enter")
        assert "Training rows behind line 2" in user.screen
        await user.press("escape", "c")
        await user.answer("5")
        await user.press("e")
        await user.answer("five.csv")
        await user.press("enter")
        assert f"Training rows behind line {rows_of('five.csv')[0]['line']}" in user.screen
    assert main(["predict", "t.dstui", "new.csv", "-o", "command.csv", "--json"]) == 0
    assert rows_of("before.csv") == rows_of("after.csv") == rows_of("command.csv")
    assert {row["to_person"] for row in rows_of("after.csv")} == {"yes", "no"}
    new = read_table("new.csv", target=None).X
    for run in open_run("t.dstui"), build_run("t.csv", learners="quick", n_repeats=1):
        confidence = run.classifier.explain(new)["confidence"].tolist()
        assert confidence == [float(row["confidence"]) for row in rows_of("after.csv")]
    assert len(json.loads(capsys.readouterr().out)["predictions"]) == 25
    assert main(["predict", "t.dstui", "new.csv", "-o", "top.csv", "--top", "5"]) == 0
    listed = ["rank", "line", "reasons", "reasons_text", "prediction", "to_person"]
    assert pd.read_csv("top.csv")[listed].equals(pd.read_csv("five.csv")[listed])


@in_loop
async def test_a_rare_class_gets_a_call_list_of_the_tables_own_rows():
    frame = parts(400).assign(serial=lambda f: f.index.map("part {:03}x".format))
    frame[(frame["result"] == "pass") | (frame.index < 60)].to_csv("t.csv", index=False)
    build_run("t.csv", target="result", id="serial", learners="quick", n_repeats=1).save("t.dstui")
    async with using("t.dstui") as user:
        await user.press("6", "e")
        assert "nothing to export yet" in user.words
        await user.press("enter")
        assert all(word in user.words for word in ("held-out", "serial", "Chance of fail ▼"))
        assert re.search(r"The top \d+ rows \(\d+%\) hold 7\d% of the \d+ with", user.words)
        await user.press("c")
        await user.answer("2.5")
        assert "whole number of rows" in user.words
        await user.press("escape", "c")
        await user.answer("12")
        assert re.search(
            r"Capacity 12: expect [\d.]+ \(\d+ to \d+\) with result = fail", user.words
        )
        assert "Chances are held out. Reasons come from the final models" in user.words
        on_screen = re.findall(r"(\d+) .*(part \d+x)", user.screen)
        await user.press("e")
        await user.answer("twelve")
        await user.press("c")
        await user.answer("")
        await user.press("e")
        await user.answer("calls")
        await user.press("c")
        await user.answer("12")
        await user.press("B", "m")
        await user.answer("LOGISTIC")
        assert "by logistic" in user.words
        assert "Capacity 12" in user.words
        await user.press("c", "backspace", "down", "backspace", "enter")
        assert "Capacity 12" not in user.words
        assert "▼" not in user.screen
        await user.press("escape")
        assert "Open a file…" in user.screen
    calls = pd.read_csv("calls.csv")
    assert calls["held_out_probability_fail"].is_monotonic_decreasing
    assert (calls["serial"].to_numpy() == pd.read_csv("t.csv")["serial"][calls["line"] - 2]).all()
    twelve = rows_of("twelve.csv")
    assert [row["serial"] for row in twelve] == calls["serial"][:12].tolist()
    assert [(row["rank"], row["serial"]) for row in twelve[: len(on_screen)]] == on_screen != []
    assert all(row["final_models_reasons_text"] for row in twelve)
    fails = calls["result"] == "fail"
    assert fails.head(len(calls) // 3).sum() > 0.6 * fails.sum()


@in_loop
async def test_every_file_is_checked_even_if_it_cannot_be_scored():
    build_run(parts(200), target="result", learners="quick", n_repeats=1).save("t.dstui")
    new = parts(80, seed=1)
    new.assign(size=new["size"] * 100).to_csv("large.csv", index=False)
    new.assign(size="big").to_csv("words.csv", index=False)
    async with using("t.dstui") as user:
        await user.press("6", "o")
        await user.answer("large.csv")
        assert "! 'size' changed by enough to matter" in user.words
        await user.press("tab")
        assert "Not OK. 'size' is about 100 times larger" in user.words
        await user.press("tab", "tab")
        assert "Accuracy on 80 rows" in user.screen
        await user.press("o")
        await user.answer("words.csv")
        assert "Not OK. 'size' cannot be read" in user.words
        assert "Answers" not in user.screen
        await user.press("c", "r", "enter", "t")
        await user.answer("11")
        assert "Line 1: result =" in user.words
