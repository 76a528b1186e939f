"""The long form is RANDOM_KEY_SEEDS=10 pytest -n 3 tests/app/test_random_keys.py."""

import asyncio
import os
import random
from collections import Counter

import pandas as pd
import pytest
from textual.widgets import Input

from dstui.app.dialogs import files
from dstui.app.keys import STEPS
from dstui.app.messages import Build, Open
from dstui.app.state import jobs
from dstui.app.steps.guides import GUIDES
from dstui.tables.settings import ReadSettings
from tests.app.driver import in_loop, using
from tests.made import HOSTILE, parts

NAMES = sorted({name for guide in GUIDES for key in guide.keys for name in key.keys.split(",")})
SIZES = [(80, 24), (160, 48), (60, 20), (20, 6), (100, 30), (3, 2)]
TYPED = ["t.csv", "t.dstui", "", "0", "2", "5", "0.5", "-1", "nan", "size", "size > 11", "[/]"]
SEEDS = int(os.environ.get("RANDOM_KEY_SEEDS", "0"))
PRESSES = 1_200 if SEEDS else 400


def write_table(labels):
    """With a date and a model's answers, so that every column key has something to work on."""
    frame = parts(rows=45, labels=labels)
    frame.insert(0, "made", pd.date_range("2024-01-01", periods=len(frame)))
    frame.insert(0, "old_model", frame["result"].mask(frame.index % 4 == 0, labels[0]))
    frame.to_csv("t.csv", index=False)


async def way_to(user, step):
    """Whether chance reaches a step depends on when the jobs end, so here they are waited for."""
    await user.wait()
    if len(user.app.screen_stack) > 1:
        return "escape"
    if not user.session.finished_run:
        user.app.receive(Open(ReadSettings("t.dstui")))
    return str(STEPS.index(step) + 1)


@pytest.mark.parametrize("seed", range(SEEDS or 1))
@in_loop
async def test_random_keys_never_crash(seed, monkeypatch):
    faults, explain = [], jobs._explained
    monkeypatch.setattr(jobs, "_explained", lambda job, e: faults.append(e) or explain(job, e))
    rng, visited = random.Random(seed), Counter()
    # No key may lead outside this test's folder, or to a pool that takes long.
    typed_path = files._typed_path
    monkeypatch.setattr(files, "_typed_path", lambda text: typed_path(os.path.basename(text)))
    keys = NAMES + ["enter", "escape"] * 6
    write_table(HOSTILE[:2] if seed % 2 else HOSTILE)
    async with using("t.csv --pool quick --repeats 1") as user:
        app, quick = user.app, user.session.plan.learners
        monkeypatch.setattr(app, "exit", lambda *_, **__: None)
        await user.press("enter", "enter")
        user.session.run.save("t.dstui")
        user.session.change_build(seed=1)  # a cached build could end before the first key
        app.receive(Build())
        for press in range(PRESSES):
            visited[app.step.guide.name] += 1
            visited["during a build"] += jobs.BUILD in app.jobs.running
            if len(user.session.plan.learners) > 5:
                user.session.change(pool="quick", learners=quick)
            key = rng.choice(keys)
            if press >= PRESSES // 2 and (missed := [s for s in STEPS if not visited[s]]):
                key = await way_to(user, missed[0])
            elif isinstance(app.focused, Input) and rng.random() < 0.3:
                app.focused.value, key = rng.choice(TYPED), "enter"
            elif len(app.screen_stack) > 1 and rng.random() < 0.3:
                key = "escape"
            app.simulate_key(key)
            await asyncio.sleep(0.003)
            if press % 4 == 0:
                await user.pilot.pause(0)
            if rng.random() < 0.02:
                await user.pilot.resize_terminal(*rng.choice(SIZES))
        await user.until(lambda: not (app.message_queue_size and app.is_running))
        await user.pilot.pause()
        assert app.is_running
    for fault in faults:
        if not isinstance(fault, jobs.DstuiError):
            raise fault
    assert [where for where in [*STEPS, "during a build"] if not visited[where]] == []
