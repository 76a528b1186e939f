import asyncio
import os
import random
from collections import Counter

import pytest

from dstui.app.dialogs import files
from dstui.app.keys import STEPS
from dstui.app.state import jobs
from dstui.app.steps.guides import GUIDES
from tests.app.driver import in_loop, using
from tests.made import HOSTILE, write_parts

NAMES = sorted({name for guide in GUIDES for key in guide.keys for name in key.keys.split(",")})
SIZES = [(80, 24), (160, 48), (60, 20), (20, 6), (100, 30), (3, 2)]
PRESSES = 1_200


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_KEY_SEEDS", "2"))))
@in_loop
async def test_random_keys_never_crash(seed, monkeypatch):
    faults, explain = [], jobs._explained
    monkeypatch.setattr(jobs, "_explained", lambda job, e: faults.append(e) or explain(job, e))
    rng, visited = random.Random(seed), Counter()
    # No key may lead outside this test's folder, or to a pool that takes long.
    typed_path = files._typed_path
    monkeypatch.setattr(files, "_typed_path", lambda text: typed_path(os.path.basename(text)))
    keys = NAMES + ["enter", "escape"] * 6
    async with using(
        f"{write_parts('t.csv', rows=45, labels=HOSTILE)} --pool quick --repeats 1"
    ) as user:
        app, quick = user.app, user.session.plan.learners
        monkeypatch.setattr(app, "exit", lambda *_, **__: None)
        await user.press("enter", "enter")
        for press in range(PRESSES):
            if len(user.session.plan.learners) > 5:
                user.session.change(pool="quick", learners=quick)
            key = rng.choice(keys)
            if len(app.screen_stack) > 1 and rng.random() < 0.3:
                key = "escape"
            app.simulate_key(key)
            await asyncio.sleep(0.003)
            if press % 4 == 0:
                await user.pilot.pause(0)
            if rng.random() < 0.02:
                await user.pilot.resize_terminal(*rng.choice(SIZES))
            visited[app.step.guide.name] += 1
            visited["during a build"] += jobs.BUILD in app.jobs.running
        await user.until(lambda: not (app.message_queue_size and app.is_running))
        await user.pilot.pause()
        assert app.is_running
    assert [repr(fault) for fault in faults if not isinstance(fault, jobs.DstuiError)] == []
    assert all(visited[where] for where in [*STEPS, "during a build"])
