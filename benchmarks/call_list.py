"""Call lists where the class has planted causes: true reasons, their time, and honest catches.

    python benchmarks/call_list.py [--pool NAME] [--seeds N] [KIND]...

Each kind of table is built on 3,000 rows, and lists the top 300 of 30,000 new ones. A first reason
is true if it is the column that adds most to the row's odds (sum) or is part of a cause that the
row has (the others). Times are CPU-seconds; scoring leaves out the reading of the file.
"""
# Short form: either --pool quick --rows 300 --new 600 --top 20

import argparse
import time

import numpy as np
import pandas as pd
from scipy.special import expit

from dstui import build_run
from dstui.progress import Monitor
from dstui.runs.calls import choose_calls
from dstui.runs.listing import new_listing
from dstui.runs.reasons import find_reasons
from dstui.runs.scoring import Scorer
from dstui.tables.new_rows import conform

KINDS = "either", "sum", "together", "mixed", "wide", "imported"
FILLER = "the order came on time and we asked about a new plan for our team"


def planted(kind: str, n: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table with its class, and for each cell of a cause whether it is a true first reason."""
    width = 100 if kind == "wide" else 10
    X = pd.DataFrame(rng.normal(size=(n, width)).round(3)).add_prefix("x")
    X["plan"] = rng.choice(list("abcde"), n, p=[0.4, 0.25, 0.2, 0.1, 0.05])
    true = {"x3": X.x3 > 1.6, "x7": X.x7 < -1.6, "plan": X.plan == "e"}
    if kind == "together":
        both, odd = (X.x1 > 0.8) & (X.x2 > 0.8), X.x4.abs() > 2
        true = {"x1": both, "x2": both, "x4": odd}
    if kind == "mixed":
        X["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(700, size=n), "D")
        X["x0"] = X.x0.mask(rng.random(n) < 0.05)
        angry = rng.random(n) < 0.05
        said = rng.choice(FILLER.split(), (n, 9))
        X["note"] = [" ".join(w) + " refund" * a for w, a in zip(said, angry.tolist(), strict=True)]
        true = {"day": X.day > "2025-10-25", "x0": X.x0.isna(), "note": angry}
    causes = pd.DataFrame(true)
    chance = np.where(causes.any(axis=1), 0.8, 0.02)
    if kind == "sum":
        adds = pd.DataFrame({"x1": 1.5 * X.x1, "x2": -1.2 * X.x2, "x3": X.x3})
        adds["plan"] = 3 * ((X.plan == "e") - 0.05)
        chance, causes = expit(adds.sum(axis=1) - 3), adds.eq(adds.max(axis=1), axis=0)
    if kind == "imported":
        X["mine"] = expit(np.log(chance / (1 - chance)) + rng.normal(0, 0.5, n))
    return X.assign(y=np.where(rng.random(n) < chance, "yes", "no")), causes


def measure(kind: str, seed: int, args: argparse.Namespace) -> None:
    rng = np.random.default_rng(seed)
    (old, _), (new, causes) = planted(kind, args.rows, rng), planted(kind, args.new, rng)
    models = {"predictions": ["mine"], "positive": "yes", "learners": []}
    options = models if kind == "imported" else {"learners": args.pool}
    run = build_run(old, target="y", n_repeats=1, n_folds=3, n_jobs=1, **options)
    rule, sought = run.plan.build.rule, run.dataset.labels.index("yes")
    rows = conform(new[list(run.predictor().intake.schema.names)], run.predictor().intake.schema)
    calls = choose_calls(run, new_listing(run, rows, rule), rows, sought, args.top, Monitor())
    start = time.process_time()
    Scorer(run).score(rows)
    scored = time.process_time()
    find_reasons(run, rule, sought, run.predictor().intake.of_table(calls.rows).coded, Monitor())
    explained, top = time.process_time(), calls.listing.lines - 1
    right = [
        bool(names) and causes.iloc[row].get(names[0], False)
        for row, names in zip(top, calls.reasons.columns, strict=True)
    ]
    print(
        f"{kind:9} seed {seed}: first reason true in {np.mean(right):.1%}; "
        f"reasons {explained - scored:.2f} s, scoring {scored - start:.2f} s; "
        f"expected {calls.expected:.0f} {calls.interval}, caught {(new.y[top] == 'yes').sum()}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS)
    parser.add_argument("--pool", default="default")
    for flag, default in {
        "seeds": 1,
        "first-seed": 0,
        "rows": 3_000,
        "new": 30_000,
        "top": 300,
    }.items():
        parser.add_argument(f"--{flag}", type=int, default=default)
    args = parser.parse_args()
    for kind in args.kinds:
        for seed in range(args.first_seed, args.first_seed + args.seeds):
            measure(kind, seed, args)
