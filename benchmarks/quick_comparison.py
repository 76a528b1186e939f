"""The quick comparison: its time, its agreement with the thorough one, and its false gains.

python benchmarks/quick_comparison.py TABLE... [--thorough] [--shuffles N]
"""

# Short form: IRIS --pool quick --shuffles 1

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from dstui import engine, read_table
from dstui.compare.results import Comparison
from dstui.learners.pools import POOLS
from dstui.plan import Plan
from dstui.runs.run import Run
from dstui.selection.build.building import BuildContext
from dstui.settings import RULES, BuildSettings
from dstui.tables.read import table_of_frame
from dstui.tables.settings import ReadSettings

COMBINERS = RULES[:3]
MOST_ROWS = 4_000


def built(frame: pd.DataFrame, pool: str, seed: int = 0) -> Run:
    """In this process, and without the cache of fits."""
    plan = Plan(ReadSettings(""), pool, POOLS[pool].learners, BuildSettings(seed=seed))
    dataset = engine.dataset_of(table_of_frame(frame, target=frame.columns[-1]), plan.build)
    return engine.build(dataset, plan, BuildContext())


def timed(frame: pd.DataFrame, pool: str) -> tuple[Run, Comparison, dict]:
    started = time.process_time()
    run = built(frame, pool)
    build = time.process_time() - started
    quick = run.compared().comparison
    seconds = time.process_time() - started - build
    return run, quick, {"Build, s": build, "Quick, s": seconds, "Ratio": seconds / build}


def agreement(run: Run, quick: Comparison) -> dict:
    """Each combiner's points over CVM in both, and how many lie in the thorough interval."""
    thorough = engine.compare(run.dataset, run.plan, BuildContext())
    found = {"Inside": 0}
    for rule in COMBINERS:
        ours, theirs = quick.methods[rule], thorough.methods[rule]
        found[f"{rule} quick"] = 100 * ours.difference
        found[f"{rule} thorough"] = 100 * theirs.difference
        found[f"{rule} ±"] = 100 * (theirs.interval[1] - theirs.interval[0]) / 2
        found["Inside"] += theirs.interval[0] <= ours.difference <= theirs.interval[1]
    return found


def on_noise(frame: pd.DataFrame, pool: str, shuffles: int) -> dict:
    """With the classes shuffled: how often any gain is found, and DW's points over the rest."""
    found = []
    for seed in range(shuffles):
        shuffled = frame.copy()
        shuffled.iloc[:, -1] = np.random.default_rng(seed).permutation(frame.iloc[:, -1])
        found.append(built(shuffled, pool, seed).compared().comparison)
    return {
        "False verdicts": sum(c.beats_guessing or c.has_skill for c in found),
        "False intervals": sum(c.methods[r].interval[0] > 0 for c in found for r in COMBINERS),
        "Over CVM": 100 * np.mean([c.methods["dw"].difference for c in found]),
        "Over guessing": 100 * np.mean([c.methods["dw"].accuracy - c.guessing for c in found]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", metavar="TABLE")
    parser.add_argument("--thorough", action="store_true", help="ten more builds for each table")
    parser.add_argument("--shuffles", type=int, default=0, help="one more build each")
    parser.add_argument("--pool", default="default", choices=POOLS)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = {}
    for path in args.tables:
        table = read_table(path)
        frame = table.X.join(table.y)
        if len(frame) > MOST_ROWS:
            frame = frame.sample(MOST_ROWS, random_state=0)
        if not rows:  # so that no timing includes an import
            timed(frame.sample(min(60, len(frame)), random_state=0), args.pool)
        run, quick, row = timed(frame, args.pool)
        if args.thorough:
            row |= agreement(run, quick)
        if args.shuffles:
            row |= on_noise(frame, args.pool, args.shuffles)
        rows[Path(path).stem] = row
    found = pd.DataFrame(rows).T
    found.loc["mean"] = found.mean()
    print(found.to_string(float_format="{:.2f}".format))


if __name__ == "__main__":
    main()
