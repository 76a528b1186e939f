"""The app's costs: keys in 100,000 exact patterns against 1,000, and bytes sent to the terminal.

.venv/bin/python benchmarks/terminal.py
"""

import argparse
import asyncio
import os
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pexpect
import psutil

from dstui import build_run
from dstui.app.options import Launch
from dstui.app.shell import Shell
from dstui.app.state.session import Results
from dstui.decide.decider import Decider
from dstui.insight.insight import Insight
from dstui.runs.run import Run
from dstui.selection.history import History

# Short form: --regions 200 --pool quick --only keys

ROUNDS = 5
KEYS = {"move": ["down", "pagedown", "G", "g"], "sort": ["l", "]", "[", "h"], "filter": [*"ddoo"]}


def with_regions(run: Run, count: int) -> Run:
    """Glass's rows over and over, under made-up answers that give each its own region."""
    rng, n = np.random.default_rng(0), len(run.history.names)
    rows = rng.integers(len(run.history.y), size=count)
    dataset = replace(run.dataset, training=run.dataset.training.rows(rows), lines=rows)
    answers = np.array(np.unravel_index(rng.choice(6**n, count, replace=False), [6] * n)).T
    shares = np.eye(6, dtype=np.float32)[answers[None]]
    history = History(
        run.history.names, dataset.training.y, answers[None], shares, answers, answers
    )
    return Run(
        dataset, run.plan, Insight(dataset.training, Decider.of(history)), run.ranking, run.models
    )


async def key_costs(run: Run) -> dict[str, float]:
    """CPU milliseconds for a key, with all that it sets going."""
    app = Shell(Launch(jobs=1))
    async with app.run_test(size=(80, 24)) as pilot:

        async def settle() -> None:
            await pilot.pause()
            while app.jobs.running:
                await asyncio.sleep(0.02)
            await pilot.pause()

        await pilot.pause(1)
        await settle()
        app.session.results = Results(run, app.session.loaded)
        await pilot.press("4")
        await settle()
        await pilot.press("v")  # the paper's view lists every exact pattern
        await settle()
        assert app.step.pane.sheet.n_rows == len(run.history.y)
        costs = {}
        for name, keys in KEYS.items():
            started = time.process_time()
            for key in keys * ROUNDS:
                await pilot.press(key)
                await settle()
            costs[name] = (time.process_time() - started) * 1000 / (ROUNDS * len(keys))
        return costs


def traffic(columns: int, lines: int, *flags: str) -> None:
    child = pexpect.spawn(
        sys.executable, ["-m", "dstui", "glass", *flags], dimensions=(lines, columns)
    )

    def read_for(seconds: float) -> bytes:
        received, end = b"", time.monotonic() + seconds
        while time.monotonic() < end:
            with suppress(pexpect.TIMEOUT):
                received += child.read_nonblocking(1 << 20, 0.05)
        return received

    child.expect("214 rows", timeout=120)
    read_for(8)
    child.send("\r")
    read_for(1)
    child.send("\r")
    switching, each_second = read_for(1), []
    while b"Findings" not in (received := read_for(1)):
        each_second.append(len(received) / 1000)
    process = psutil.Process(child.pid)
    process.cpu_percent()
    while read_for(2) or process.cpu_percent() > 5:  # the columns are still being measured
        pass
    print(
        f"{columns}×{lines} {' '.join(flags)}: {len(switching) / 1000:.0f} kB to change step, then "
        f"{np.mean(each_second):.1f} kB/s (at most {max(each_second):.1f}) for {len(each_second)} "
        f"s of building, then {len(read_for(3))} bytes in 3 idle seconds"
    )
    child.terminate(force=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regions", type=int, default=100_000)
    parser.add_argument("--pool", default="default")
    parser.add_argument("--only", choices=["keys", "traffic"])
    args = parser.parse_args()
    if args.only != "traffic":
        glass = build_run("glass", learners=args.pool, n_repeats=1)
        counts = args.regions // 100, args.regions
        few, many = (asyncio.run(key_costs(with_regions(glass, count))) for count in counts)
        for name in KEYS:
            print(f"{name}: {few[name]:.0f} ms, {many[name]:.0f} ms, {many[name] / few[name]:.2f}×")
    if args.only != "keys":
        traffic(80, 24, "--repeats", "10", "--seed", "1")
        traffic(160, 48, "--repeats", "10", "--seed", "2")
        traffic(160, 48, "--pool", "merz")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CACHE_HOME=home, XDG_CONFIG_HOME=home)
        os.environ.update(TERM="xterm-256color", COLORTERM="truecolor")
        main()
