"""Two ratios to a peer in the same run: building a history, and predicting 100,000 rows.

.venv/bin/python benchmarks/speed.py TABLE
"""

# Short form: IRIS --rounds 1 --rows 1000 --pool quick

import argparse
import time
import warnings
from collections.abc import Callable

import numpy as np
from common import plain_pool, preparation
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from dstui import DynamicSelectionClassifier, read_table
from dstui.folds import deal_folds
from dstui.learners.learner import Learner
from dstui.learners.pools import POOLS
from dstui.selection.build.building import BuildContext, build_history
from dstui.selection.build.training import Training
from dstui.settings import BuildSettings
from dstui.tables.table import Table
from dstui.workers.threads import one_thread

FOLDS = REPEATS = 3


def medians(rounds: int, **contenders: Callable[[], object]) -> dict[str, float]:
    """CPU seconds, taking turns, after a round to warm up."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, run in contenders.items():
            started = time.process_time()
            run()
            seconds[name].append(time.process_time() - started)
    return {name: float(np.median(taken[1:])) for name, taken in seconds.items()}


def history(table: Table, args: argparse.Namespace) -> None:
    training = Training.of(table)
    X, y = table.X, training.y
    learners = [Learner.made(spec, len(y)) for spec in POOLS[args.pool].learners]
    pipelines = [
        make_pipeline(preparation(), model) for _, model in plain_pool(args.pool, len(y), 0)
    ]

    def cross_validate() -> None:
        for folds in deal_folds(y, FOLDS, REPEATS, seed=0).of_row:
            for pipeline in pipelines:
                cross_val_predict(pipeline, X, y, cv=PredefinedSplit(folds))

    settings = BuildSettings(FOLDS, REPEATS)
    took = medians(
        args.rounds,
        ours=lambda: build_history(training, learners, settings, BuildContext()),
        peer=cross_validate,
    )
    print(
        f"history with its final fits {took['ours']:.2f} s; cross_val_predict without them "
        f"{took['peer']:.2f} s ({took['peer'] / took['ours']:.2f} times as long)"
    )


def prediction(table: Table, args: argparse.Namespace) -> None:
    model = DynamicSelectionClassifier(args.pool, random_state=0).fit(table.X, table.y)
    # Columns drawn apart from each other give many patterns, which is DW's hard case.
    rng = np.random.default_rng(0)
    new = table.X.apply(lambda column: rng.choice(column.to_numpy(), args.rows))
    took = medians(
        args.rounds,
        poll=lambda: model.poll(new),
        predict=lambda: model.predict(new),
        explain=lambda: model.explain(new),
    )
    ratios = (f"{name} {took[name] / took['poll']:.2f} times" for name in ("predict", "explain"))
    print(f"{args.rows:,} rows: poll {took['poll']:.2f} s;", ", ".join(ratios))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--pool", default="default", choices=["default", "quick"])
    parser.add_argument("--only", choices=["history", "prediction"])
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for measure in history, prediction:
        if args.only in (None, measure.__name__):
            with one_thread():
                measure(read_table(args.table), args)
