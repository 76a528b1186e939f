from pathlib import Path

import numpy as np
import pandas as pd

from tests.app.driver import FIGURE1, in_loop, using
from tests.made import parts, write_parts


@in_loop
async def test_it_looks_as_it_did():
    async with using(FIGURE1) as user:
        await user.compare_with_snapshots("1-data")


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


async def at(user, column, *keys):
    """Put the cursor on a column, and press these keys."""
    user.app.step.enter_pane("columns")
    user.app.step._select(column)
    await user.press(*keys)


def kind_shown(user, column):
    sheet = user.app.step.query_one("#columns").sheet
    names, kinds, *_ = sheet.columns
    return kinds.text([names.cell(row) for row in range(sheet.n_rows)].index(column))


@in_loop
async def test_a_date_becomes_the_time_or_an_input_and_text_an_input():
    frame, rng = parts().drop(columns="metal"), np.random.default_rng(0)
    frame.insert(0, "made", pd.date_range("2024-01-01", periods=len(frame)))
    words = ["the", "part", "was", "bent", "scratched", "fine", "late", "heavy", "and", "rough"]
    frame.insert(1, "remark", [" ".join(rng.choice(words, 9)) for _ in frame.index])
    frame.to_csv("t.csv", index=False)
    async with using("t.csv --pool quick") as user:
        assert "m makes made the time" in user.words
        await user.press("m")
        assert "m time  d input" in user.screen
        await user.press("d")
        assert kind_shown(user, "made") == "date"
        await user.press("m")
        assert (kind_shown(user, "made"), user.session.plan.reading.date) == ("time", ())
        await at(user, "remark", "m")
        assert "no readable date" in user.words
        await user.press("escape", "x")
        assert (kind_shown(user, "made"), kind_shown(user, "remark")) == ("time", "text")
        await at(user, "result", "space")
        assert "result is the class" in user.words
        await user.press("escape", "C")
        assert "--text remark --pool quick --time made" in user.app.clipboard


@in_loop
async def test_answers_are_pointed_out_and_audited_with_nothing_fitted():
    frame = parts().drop(columns="metal")
    frame.insert(0, "old_model", frame["result"].mask(frame.index % 4 == 0, frame["result"][0]))
    frame.to_csv("t.csv", index=False)
    async with using("t.csv") as user:
        assert "answers may be in old_model" in user.words
        await user.press("a")
        assert "must be held-out ones" in user.words
        await user.press("a", "a")
        assert (user.session.plan.pool, user.session.plan.build.predictions) == ("default", ())
        await at(user, "heat", "a")
        assert "That did not work" in user.screen
        await user.press("escape")
        assert (user.session.plan.pool, user.session.plan.build.predictions) == ("default", ())
        await at(user, "old_model", "a")
        assert kind_shown(user, "old_model") == "answers"
        await user.press("enter")
        assert "Nothing is fitted" in user.words
        await user.press("down", "C")
        assert "--pool default --predictions old_model" in user.app.clipboard
        await user.press("escape", "up", "enter", "C")
        assert list(user.session.run.history.names) == ["old_model"]
        assert "--pool" not in user.app.clipboard
        await user.press("escape", "1", "shift+tab", "down")
        assert user.session.plan.pool == "default"


@in_loop
async def test_read_options_overrule_the_guesses_and_keep_the_other_choices():
    frame = parts()
    frame.loc[:4, "size"] = -999
    frame.to_csv("t.csv", index=False, sep="|")
    async with using("t.csv --drop metal") as user:
        await user.press("r", "down", "down", "down")
        await user.answer("|")
        await user.press("r", *["up"] * 4)
        await user.answer("some")
        assert "Give lines, as in 1-3,124" in user.words
        await user.answer("2-3")
        await user.press("r", *["up"] * 3)
        await user.answer("-999; none")
        table = user.session.loaded.table
        assert (len(table.X), table.X["size"].isna().sum()) == (len(frame) - 2, 3)
        await user.press("r", "up")
        await user.answer(".")
        await user.press("C")
        flags = "--separator '|' --skip 2-3 --missing=-999 --missing none --decimal ."
        assert "--drop metal" in user.app.clipboard
        assert flags in user.app.clipboard


@in_loop
async def test_enter_accepts_the_likelier_class_and_each_choice_can_be_overruled():
    frame = parts().rename(columns={"result": "is_canceled"})
    frame["status"] = frame["is_canceled"].map({"fail": "shut", "pass": "open"})
    pd.concat([frame] * 2).to_csv("t.csv", index=False)
    async with using("t.csv") as user:
        assert "Which column is the class?" in user.words
        await user.press("enter")
        assert "Enter predict is_canceled n predict status" in user.words
        await user.press("enter", "C")
        assert user.session.step == "learners"
        assert "--target is_canceled --drop status --copies once" in user.app.clipboard
        await user.press("escape", "1")
        assert "90 copies of rows are left out. c changes that." in user.words
        await at(user, "status", "space", "c", "C")
        assert "--target is_canceled --copies together --known status" in user.app.clipboard


@in_loop
async def test_a_file_of_answers_is_added_priced_and_taken_away():
    frame = parts().assign(serial=[f"S{i}" for i in range(90)])
    frame.to_csv("t.csv", index=False)
    said = frame["result"].mask(frame.index % 4 == 0, "pass")
    frame[["serial"]].assign(label=said)[::-1].to_csv("mine.csv", index=False)
    async with using("t.csv") as user:
        await user.press("f")
        await user.answer("mine.csv")
        assert (kind_shown(user, "serial"), kind_shown(user, "mine_label")) == ("ID", "answers")
        assert "mine will be audited" in user.words
        for column, price in ("mine_label", "0.5"), ("heat", "2"):
            await at(user, column, "p")
            await user.answer(price)
        assert user.session.plan.rank.costs == {"heat": 2, "mine": 0.5}
        assert "Price" in user.screen
        await at(user, "mine_label", "a")
        plan = user.session.plan
        assert (plan.build.predictions, plan.rank.costs, plan.pool) == ((), {"heat": 2}, "default")
