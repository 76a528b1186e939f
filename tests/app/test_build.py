from pathlib import Path
from types import SimpleNamespace

from dstui.app.state.jobs import BUILD
from dstui.app.widgets import pane as progress
from dstui.progress import ModelProgress, Progress
from tests.app.driver import FIGURE1, in_loop, using
from tests.made import pool_file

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


@in_loop
async def test_it_looks_as_it_did(monkeypatch):
    async with using(FIGURE1) as user:
        with monkeypatch.context() as patch:  # a build that stands still, on a fixed clock
            patch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: 7))
            user.app.jobs.start(BUILD, lambda m: (m.report(MID_BUILD), m.stop.wait()))
            user.app.jobs.started[BUILD] = 0
            await user.until(lambda: user.app.jobs.progress)
            await user.pilot.press("3")
            await user.compare_with_snapshots("3-building", busy=True)
            user.app.jobs.cancel(BUILD)
        await user.press("enter")
        await user.compare_with_snapshots("3-findings")


@in_loop
async def test_keys_answer_during_a_build_and_cancel_keeps_the_run_before():
    pool = pool_file(Path("slow.toml"), ("tests.made.Slow", "params = { seconds = 0.4 }"), "lda")
    async with using("iris --pool quick") as user:
        await user.press("enter", "enter", "2", "o")
        await user.answer(pool)
        earlier = user.session.run
        await user.pilot.press("enter", "?")
        assert "Help: progress" in user.screen
        await user.pilot.press("escape", "enter")
        await user.until(lambda: "still building" in user.screen)
        assert user.session.run.history.n_repeats < 3
        await user.press("ctrl+c")
        assert user.session.run is earlier
        await user.press("3", "enter")
        assert "Resumed" in user.words
