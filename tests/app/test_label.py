"""Labelling at the keyboard."""

from pathlib import Path

import pandas as pd

from dstui.app.steps.label.choosing import Chooser
from dstui.experiments.domains import tickets
from tests.app.driver import in_loop, rows_of, using

TRUTH = tickets()["label"]


def desk(user):
    return user.app.step._desk


async def label_all(user, truth=TRUTH, most=400):
    """As fast as keys come, without waiting for the judge."""
    for _ in range(most):
        if desk(user).row is None:
            await user.wait()
        if (row := desk(user).row) is None:
            return
        await user.pilot.press(str(desk(user).loop.classes.index(truth[row]) + 1))


@in_loop
async def test_enter_alone_leads_from_no_labels_to_a_verdict():
    async with using("tickets") as user:
        await user.press("enter", "enter")
        await user.compare_with_snapshots("label")
        assert "[3 Label]" in user.screen
        assert " said " not in user.screen
        await label_all(user, most=1)
        await user.wait()
        assert "old said" in user.words
        await label_all(user)
        assert "new is clearly best" in user.words
        await user.press("enter")
        assert "Ship new. It clearly beats old" in user.words
        assert not user.session.stale
        await user.press("enter")
        assert "the two disagree" in user.screen


@in_loop
async def test_labels_can_be_passed_undone_and_added_and_a_new_start_resumes():
    async with using("tickets") as user:
        await user.press("enter", "enter")
        first = user.screen
        await user.press("2", "backspace")
        assert user.screen == first
        await user.press("space", "+", *"praise", "enter", "7")
        assert "4 praise" in user.screen
        before = user.screen
    saved = [(row["label"], row["note"]) for row in rows_of("tickets.labels.csv")]
    assert saved == [("delivery", ""), ("", "undone"), ("?", ""), ("praise", "new class")]
    async with using("tickets") as user:
        await user.press("enter", "enter")
        assert user.screen == before


@in_loop
async def test_a_table_of_text_alone_is_finished_with_typed_classes():
    whole = tickets(250)
    whole[["text"]].to_csv("t.csv", index=False)
    async with using("t.csv") as user:
        await user.press("enter", "down", "down")
        await user.answer("billing, delivery, returns")
        await label_all(user, whole["label"])
        assert "Finished, with" in user.words
        await user.press("enter", "enter")
    out = pd.read_csv("t.labelled.csv")
    assert (out["label"] != whole["label"]).mean() <= 0.05
    assert set(out["labelled_by"]) == {"given", "model"}
    assert Path("t.csv").read_text().startswith("text\n")


@in_loop
async def test_among_many_classes_typing_finds_one_and_erasing_undoes_no_label():
    names = [f"card {word}" for word in "abcdefghij"] + ["quick loan", "[b]fee"]
    answers = {"old": names * 10, "new": names[::-1] * 10, "label": ""}
    pd.DataFrame({"n": range(120), **answers}).to_csv("t.csv", index=False)
    async with using("t.csv --predictions old,new") as user:
        await user.press("enter", "enter")
        assert "[b]fee" in user.screen
        await user.press(*"q", "enter", *"card", "3", *"xy", *["backspace"] * 4)
        assert list(desk(user).loop.given.values()) == ["quick loan", "card c"]


def test_digits_are_their_own_keys():
    assert Chooser(list("0123456789")).keys["0"] == "0"
    assert Chooser([f"intent{n}" for n in range(20)], "intent1").entered == "intent1"
    assert not Chooser([f"intent{n}" for n in range(20)], "int").keys
