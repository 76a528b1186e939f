"""Whatever a command can stop on can be answered in the app."""

import numpy as np
import pandas as pd
import pytest

from dstui.app.dialogs.form import Form
from dstui.app.messages import Complain
from dstui.errors import SettingError
from dstui.experiments.domains import tickets
from dstui.plan import SETTINGS
from dstui.words import flag
from tests.app.driver import in_loop, rows_of, using
from tests.made import VENDOR_PRICES, parts, vendors


@in_loop
async def test_every_setting_has_a_dialog_and_is_found_by_its_flag():
    async with using("iris") as user:
        for setting in SETTINGS.values():
            user.app.receive(Complain(str(SettingError("Use {}.", flag(setting.flag)))))
            await user.pilot.pause()
            await user.pilot.press("enter")
            await user.until(lambda: isinstance(user.app.screen, Form))
            assert [field.label for field in user.app.screen._fields] == [setting.noun]
            await user.pilot.press("escape")
        await user.press("ctrl+p")
        for setting in SETTINGS.values():
            user.app.screen._find(setting.flag.replace("-", " "))
            assert any(setting.name in key.settings for _, key in user.app.screen._found)


@in_loop
async def test_a_setting_without_a_key_is_set_from_the_palette():
    vendors(200).to_csv("t.csv", index=False)
    async with using("t.csv --predictions small,large") as user:
        await user.press("enter", "enter", "ctrl+p", *"baseline", "enter")
        await user.answer("small")
        assert "Ship" in user.words
        assert user.session.run.plan.build.baseline == "small"


@in_loop
async def test_a_file_of_scores_asks_which_class_they_are_for():
    table = parts(200).assign(id=[f"p{i}" for i in range(200)])
    table.to_csv("t.csv", index=False)
    luck = np.random.default_rng(0).uniform(0, 0.7, 200)
    scores = 0.3 * (table["result"] == "fail") + luck
    pd.DataFrame({"id": table["id"], "score": scores}).to_csv("old.csv", index=False)
    async with using("t.csv --target result") as user:
        await user.press("f")
        await user.answer("old.csv")
        await user.press("enter")
        await user.answer("fail")
        assert user.session.plan.build.positive == "fail"
        await user.press("enter", "enter")
        assert user.session.run.history.names == ("old",)


@in_loop
async def test_a_bundle_is_priced_and_priced_answers_become_models():
    vendors(400).assign(a=np.arange(400) % 7, b=np.arange(400) % 5).to_csv("t.csv", index=False)
    async with using("t.csv") as user:
        await user.press("tab")
        for name, price in {**VENDOR_PRICES, "a": 2}.items():
            user.app.step._select(name)
            await user.press("p", *str(price), "down", *"b" * (name == "a"), "enter")
        assert user.session.plan.rank.costs["a+b"] == {"columns": ["a", "b"], "cost": 2}
        await user.press("enter", "enter")
        assert sorted(user.session.run.history.names) == sorted(VENDOR_PRICES)
        assert not user.session.stale
        await user.press("5", "p")
        await user.answer("10%")
        assert "at most 10% end wrong" in user.words
        assert not user.session.stale


@in_loop
async def test_the_call_list_keeps_the_tables_id():
    parts(200).assign(id=[f"p{i}" for i in range(200)]).to_csv("t.csv", index=False)
    async with using("t.csv --target result --pool quick") as user:
        await user.press("enter", "enter", "6", "c", "5", "enter")
        assert " id " in user.screen
        await user.press("e")
        await user.answer("calls.csv")
    assert all(row["id"] == f"p{int(row['line']) - 2}" for row in rows_of("calls.csv"))


@pytest.mark.parametrize("columns", [["text", "label"], ["text", "channel", "label"]])
@in_loop
async def test_the_encoder_is_offered_with_its_size(columns):
    tickets(150)[columns].to_csv("t.csv", index=False)
    async with using("t.csv --copies keep --repeats 1") as user:
        assert ("x learns from the words of text" in user.words) == (len(columns) == 3)
        await user.press("enter")
        assert "23 MB" in user.words
        await user.press("x", "enter")
        assert "encoder logistic" in user.session.run.history.names
        assert not user.session.stale


@in_loop
async def test_a_log_with_its_own_costs_and_few_labels_leads_to_a_route():
    log = vendors(1_200).rename(columns={"label": "animal"})
    log.loc[log.index % 3 > 0, "animal"] = None
    pd.DataFrame({f"{n}_cost": [p] * 1_200 for n, p in VENDOR_PRICES.items()}).join(log).to_csv(
        "t.csv", index=False
    )
    async with using("t.csv") as user:
        await user.press("enter", "enter")
        assert user.session.run.dataset.target == "animal"
        assert "This route gets" in user.words
        assert not user.session.stale
