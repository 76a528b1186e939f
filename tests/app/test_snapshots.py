"""Each step as text. After a deliberate change: UPDATE_SNAPSHOTS=1 pytest tests/app, and look."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from dstui.app.state.jobs import BUILD
from dstui.app.widgets import progress
from dstui.progress import ModelProgress, Progress
from tests.app.driver import in_loop, using

FOLDER = Path(__file__).with_name("snapshots")
MID_BUILD = Progress(
    "Fit the models",
    13,
    20,
    seconds_left=4,
    models=(
        ModelProgress("Gini tree", 7, 10, 0.4, 0.74, None),
        ModelProgress("k-NN", 0, 10, 0, None, "no good"),
        ModelProgress("logistic", 6, 10, 1.2, 0.86, None),
    ),
)


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["80x24", "160x48"])
@in_loop
async def test_each_step_looks_as_it_did(size, monkeypatch):
    shown = {}
    Path("new.csv").write_text("across,up,noise\n10,90,5\n45,45,5\n80,70,\n")
    async with using("figure1 --pool figure1.toml", size) as user:
        shown["1-data"] = user.screen
        await user.press("enter")
        shown["2-learners"] = user.screen

        with monkeypatch.context() as patch:  # a build that stands still, on a fixed clock
            patch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: 7))
            user.app.jobs.start(BUILD, lambda m: (m.report(MID_BUILD), m.stop.wait()))
            user.app.jobs.started[BUILD] = 0
            await user.until(lambda: user.app.jobs.progress)
            await user.pilot.press("3")
            await user.pilot.pause()
            shown["3-building"] = user.screen
            user.app.jobs.cancel(BUILD)

        await user.press("enter")
        shown["3-findings"] = user.screen
        await user.press("enter", "down")
        shown["4-explore"] = user.screen
        await user.press("5", "enter", "+", "+")
        shown["5-compare"] = user.screen
        await user.press("6", "o")
        await user.answer("new.csv")
        shown["6-predict"] = user.screen
    for name, screen in shown.items():
        path = FOLDER / f"{name}-{size[0]}x{size[1]}.txt"
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(screen, encoding="utf-8")
        assert screen == path.read_text(encoding="utf-8"), name
