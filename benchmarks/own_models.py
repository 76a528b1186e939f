"""An audit of two models from their held-out probabilities, timed against a default build.

    python benchmarks/own_models.py TABLE [--target COLUMN]

Both are timed twice: in the app, from the key that starts the build until Explore is drawn, and as
the command `dstui build`, which also pays for starting Python. Times are CPU seconds with workers.
"""
# Short form: --help

import argparse
import asyncio
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import psutil
from common import preparation
from lightgbm import LGBMClassifier
from measuring import CHECKOUT, cost_of
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from textual.events import Key

from dstui import build_run, read_table
from dstui.app.options import Launch
from dstui.app.shell import Shell
from dstui.cli.flags.building import plan
from dstui.cli.parser import app_parser

MODELS = {
    "lightgbm": LGBMClassifier(verbose=-1, n_jobs=1),
    "logistic": LogisticRegression(max_iter=1000),
}


def with_answers(path: str, target: str) -> pd.DataFrame:
    table, folds = read_table(path, target=target), StratifiedKFold(5, shuffle=True, random_state=0)
    frame = pd.concat([table.X, table.y], axis=1)
    for name, model in MODELS.items():
        pipeline = make_pipeline(preparation(), model)
        shares = cross_val_predict(pipeline, table.X, table.y, cv=folds, method="predict_proba")
        frame[[f"{name}_{label}" for label in sorted(table.y.unique())]] = shares
    return frame


def cpu_seconds() -> float:
    workers = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(worker.cpu_times()[:2]) for worker in workers)


async def seconds_in_app(words: list[str]) -> float:
    app = Shell(Launch(plan(app_parser().parse_args(words))))
    async with app.run_test(size=(80, 24)) as pilot:

        async def enter_until(done: Callable[[], bool]) -> None:
            # The pilot's own keys wait for an idle process, which would time the column ranking.
            app.post_message(Key("enter", "\r"))
            while not done():
                await asyncio.sleep(0.05)

        await pilot.pause(1)
        while app.jobs.running:
            await asyncio.sleep(0.1)
        started, session = cpu_seconds(), app.session
        await enter_until(lambda: session.step == "learners")
        await enter_until(lambda: session.finished_run is not None)
        await enter_until(lambda: session.step == "explore" and "Rows" in app.export_screenshot())
        return cpu_seconds() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--target", default="auto")
    args = parser.parse_args()
    frame, target = with_answers(args.table, args.target), ["--target", args.target]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = os.environ["XDG_CONFIG_HOME"] = scratch
        frame.to_csv(scored := Path(scratch, "scored.csv"), index=False)
        lines = [str(scored), *target, "--predictions", ",".join(MODELS)], [args.table, *target]
        times = {
            "in the app": [asyncio.run(seconds_in_app(words)) for words in lines],
            "dstui build": [cost_of(CHECKOUT, "build", *words).seconds for words in lines],
        }
        run = build_run(scored, target=args.target, predictions=list(MODELS))
    for how, (own, default) in times.items():
        print(f"{how}: {own:.1f} s against {default:.1f} s, a ratio of {own / default:.2f}")
    print(dict(zip(run.history.names, run.history.accuracy.round(3).tolist(), strict=True)))
    found = run.classifier.segments()[["kind", "model", "where", "rows", "local_accuracy"]]
    found["local_accuracy"] = [[round(a, 3) for a in each] for each in found["local_accuracy"]]
    print(found.to_string())


if __name__ == "__main__":
    main()
