"""Are the accuracies shown with --time closer to the next months' than those from random folds?

    python benchmarks/time_folds.py TABLE --target COLUMN --time COLUMN [--drop A,B]

For each cut-off, a run is built both ways on the rows before it, and every model is then scored on
the rows that follow. A generated table, in which the class drifts, is measured too.
"""
# Short form: --pool quick --cuts 1 --rows 300

import argparse
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from dstui import build_run, read_table

DAY = pd.Timedelta(days=1)


def drifting(seed: int, rows: int = 6_000) -> pd.DataFrame:
    """Over two years, the columns that decide the class turn by a right angle and a half."""
    rng = np.random.default_rng(seed)
    age = rng.random(rows)
    X = rng.normal(size=(rows, 6))
    angle = age * 3 * np.pi / 4
    odds = 3 * (X[:, 0] * np.cos(angle) + X[:, 1] * np.sin(angle)) + X[:, 2]
    frame = pd.DataFrame(X, columns=list("abcdef"))
    frame["price"] = 100 + 30 * age + rng.normal(0, 5, rows)
    frame["when"] = pd.Timestamp("2023-01-01") + (age * 730).astype(int) * DAY
    return frame.assign(y=np.where(rng.logistic(size=rows) < odds, "yes", "no"))


def real(args: argparse.Namespace) -> pd.DataFrame:
    table = read_table(args.table, target=args.target, drop=args.drop)
    return table.X.assign(when=pd.to_datetime(table.cells[args.time]), y=table.y)


def gaps(frame: pd.DataFrame, args: argparse.Namespace) -> Iterator[dict[str, object]]:
    """Cut-offs are the first days of months, spread over the middle of the table's time."""
    start, end = frame["when"].quantile([0.35, 0.9])
    months = pd.date_range(start, end, freq="MS")
    for cut in months[np.unique(np.linspace(0, len(months) - 1, args.cuts).round().astype(int))]:
        past = frame[frame["when"] < cut]
        past = past.sample(min(len(past), args.rows), random_state=0)  # and so not in order
        coming = frame[frame["when"].between(cut, cut + args.days * DAY, inclusive="left")]
        found: dict[str, object] = {"cut-off": cut.date(), "next rows": len(coming)}
        for name, time in ("random", None), ("--time", "when"):
            table = past if time else past.drop(columns="when")
            run = build_run(table, target="y", time=time, learners=args.pool, n_repeats=1)
            then = (run.classifier.poll(coming) == coming[["y"]].to_numpy()).mean(axis=0)
            found["then"] = 100 * then.mean()
            found[f"shown, {name}"] = 100 * run.history.accuracy.mean()
            found[f"gap, {name}"] = 100 * np.abs(run.history.accuracy - then).mean()
        yield found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?")
    parser.add_argument("--target")
    parser.add_argument("--time")
    parser.add_argument("--drop", type=lambda names: names.split(","), default=[])
    parser.add_argument("--pool", default="default")
    parser.add_argument("--cuts", type=int, default=6)
    parser.add_argument("--rows", type=int, default=4_000, help="the most to learn from")
    parser.add_argument("--days", type=int, default=91, help="how far ahead to score")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    frames = {args.table: real(args)} if args.table else {}
    for name, frame in (frames | {"drifting": drifting(0)}).items():
        found = pd.DataFrame(gaps(frame, args)).set_index("cut-off")
        found.loc["mean"] = found.mean()
        print(f"\n{name}: accuracy in %, averaged over the models\n{found.round(1).to_string()}")


if __name__ == "__main__":
    main()
