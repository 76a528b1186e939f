"""The figure that a build with no flags shows, beside the same model's on new rows.

python benchmarks/defaults.py [--oversample TABLE] [--copy TABLE] [--repeat TABLE]
    [--leak TABLE:COLUMN] [--drift] [--honest TABLE...] [--cost TABLE] [--seeds N] [--pool NAME]

A table is FILE, or FILE@CLASS. Each trap is set in half of its rows, and the others are the new
ones. "Before" switches the look off.
"""

# Short form: --copy IRIS --honest IRIS --cost IRIS --rows 200 --seeds 1

import argparse
import os
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss

from dstui import build_run, read_table
from dstui.look.looking import look
from dstui.plan import Plan
from dstui.tables.read import table_of_frame
from dstui.tables.settings import ReadSettings
from dstui.tables.table import Table

CLASS, MOST_ROWS = "class", 2_500
Case = tuple[pd.DataFrame, pd.DataFrame]


def table_of(given: str) -> Table:
    path, _, target = given.partition("@")
    return read_table(path, target=target or "auto")


def frame_of(given: str) -> pd.DataFrame:
    table = table_of(given)
    return table.X.assign(**{CLASS: table.y})


def halves(frame: pd.DataFrame, rng: np.random.Generator) -> Case:
    frame, cut = frame.sample(frac=1, random_state=rng), min(len(frame) // 2, MOST_ROWS)
    return frame[:cut], frame[cut:][:MOST_ROWS]


def oversampled(frame: pd.DataFrame, rng: np.random.Generator) -> Case:
    old, new = halves(frame, rng)
    counts = old[CLASS].value_counts()
    rare = old[old[CLASS] == counts.idxmin()]
    extra = rare.sample(counts.max() - counts.min(), replace=True, random_state=rng)
    return pd.concat([old, extra]), new


def copied(frame: pd.DataFrame, rng: np.random.Generator) -> Case:
    old, new = halves(frame, rng)
    return old.iloc[np.repeat(np.arange(len(old)), rng.integers(1, 6, len(old)))], new


def repeated(frame: pd.DataFrame, rng: np.random.Generator) -> Case:
    """200 cases, five rows each, whose numbers move a little. The ID's name tells nothing."""
    old, new = halves(frame.assign(ref=[f"K{i:05}" for i in range(len(frame))]), rng)
    old = old.iloc[np.repeat(np.arange(min(200, len(old))), 5)].copy()
    for name in old.select_dtypes("number"):
        if old[name].nunique() > 20:
            old[name] += rng.normal(0, 0.02 * old[name].std(), len(old))
    return old, new


def leaking(frame: pd.DataFrame, column: str, rng: np.random.Generator) -> Case:
    old, new = halves(frame, rng)
    return old, new.assign(**{column: old[column].mode()[0]})


def drifting(rng: np.random.Generator, rows: int = 3_000) -> Case:
    """The rule turns slowly, and one column rises. The new rows are the next tenth."""
    age = np.arange(rows * 11 // 10) / rows
    frame = pd.DataFrame(rng.normal(size=(len(age), 4)).round(3)).add_prefix("x")
    signal = np.cos(2 * age) * frame["x0"] + np.sin(2 * age) * frame["x1"]
    frame["price"] = (age + rng.normal(0, 0.1, len(age))).round(3)
    frame["day"] = (np.datetime64("2022-01-01") + (age * 730).astype(int)).astype(str)
    frame[CLASS] = np.where(3 * signal + rng.logistic(size=len(age)) > 0, "yes", "no")
    return frame[:rows], frame[rows:]


def figures(old: pd.DataFrame, new: pd.DataFrame, pool: str, **options: object) -> list[float]:
    """The best model's accuracy as shown and on new rows, and DW's log loss there."""
    run = build_run(old, target=CLASS, learners=pool, **options)
    model, X = run.classifier, new.drop(columns=CLASS)
    shown = model.performance_.mean(axis=0) / model.n_repeats_
    real = (model.poll(X)[:, shown.argmax()] == new[CLASS]).mean()
    loss = log_loss(new[CLASS], model.predict_proba(X), labels=model.classes_)
    return [100 * shown.max(), 100 * real, loss]


def trap(make: Callable[[np.random.Generator], Case], args: argparse.Namespace) -> dict:
    found = []
    for seed in range(args.seeds):
        old, new = make(np.random.default_rng(seed))
        off = {"copies": "keep", "group": False, "time": False, "known": list(old)[:-1]}
        clean = old.drop_duplicates()
        now = figures(old, new, args.pool)
        without = figures(clean, new, args.pool)[2] if len(clean) < 0.6 * len(old) else np.nan
        before = figures(old, new, args.pool, **off) if seed < 3 else [np.nan] * 3
        found.append([*now, without, *before])
    names = ["Shown", "Real", "Log loss", "Without copies", "Shown before", "Real before", "Loss"]
    return pd.DataFrame(found, columns=names).mean().to_dict()


def honest(given: str, pool: str) -> dict:
    """What the look does to a table that has no trap, and if anything, how the figure moves."""
    table = table_of(given)
    looked = look(table, Plan(ReadSettings("")))
    found = {"Held out": looked.held_out, "Lost": len(table.X.columns) - len(looked.X.columns)}
    if looked.plan.build != Plan(ReadSettings("")).build:
        for title, copies in ("Shown", "auto"), ("Shown before", "keep"):
            model = build_run(table, learners=pool, n_repeats=1, copies=copies).classifier
            found[title] = 100 * model.performance_.mean(axis=0).max()
    return found | {"Asks": bool(looked.question)}


def cost(frame: pd.DataFrame, rows: int, pool: str) -> dict:
    """With a date, and a tenth of the rows copied, so that every part of the look has work."""
    rng = np.random.default_rng(0)
    frame = frame.sample(rows * 9 // 10, replace=True, random_state=rng)
    frame["noise"] = rng.normal(size=len(frame))
    frame["day"] = (np.datetime64("2022-01-01") + rng.integers(730, size=len(frame))).astype(str)
    table = table_of_frame(pd.concat([frame, frame[: rows // 10]]), CLASS)
    table.coded  # noqa: B018 - a build needs it anyway
    started = time.process_time()
    look(table, Plan(ReadSettings("")))
    looking = time.process_time() - started
    build_run(table, learners=pool)
    building = time.process_time() - started - looking
    return {"Look, s": looking, "Build, s": building, "Ratio": looking / building}


def show(rows: dict) -> None:
    if rows:
        print(pd.DataFrame.from_dict(rows, orient="index").round(3).to_string(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "oversample", "copy", "repeat", "leak", "cost":
        parser.add_argument(f"--{name}", metavar="TABLE")
    parser.add_argument("--drift", action="store_true")
    parser.add_argument("--honest", nargs="+", default=[], metavar="TABLE")
    parser.add_argument("--rows", nargs="+", type=int, default=[4_000, 200_000])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--pool", default="quick")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    cache = TemporaryDirectory()  # so that no build is spared by an earlier one
    os.environ["XDG_CACHE_HOME"] = cache.name
    setters = {"oversample": oversampled, "copy": copied, "repeat": repeated}
    traps = {
        name: partial(make, frame_of(given))
        for name, make in setters.items()
        if (given := getattr(args, name))
    }
    if args.leak:
        given, _, column = args.leak.rpartition(":")
        traps["leak"] = partial(leaking, frame_of(given), column)
    if args.drift:
        traps["drift"] = drifting
    show({name: trap(make, args) for name, make in traps.items()})
    show({Path(given).name: honest(given, args.pool) for given in args.honest})
    show({n: cost(frame_of(args.cost), n, args.pool) for n in args.rows if args.cost})


if __name__ == "__main__":
    main()
