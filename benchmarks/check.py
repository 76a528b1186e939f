"""dstui check over random splits: false alarms, the forecast's error, and faults that it names.

    python benchmarks/check.py TABLE[:CLASS[:COLUMN,TO,DROP]]...

Each split builds one run, and draws many batches from the rows that are left. The models are said
to rely on a column if shuffling it raises their Brier score on those rows by 2% or more.
"""
# Short form: IRIS --pool quick --splits 1 --batches 1

import argparse
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from dstui import build_run, read_table
from dstui.check.batch import read_batch
from dstui.check.checking import Check, check
from dstui.runs.run import Run
from dstui.tables.formats.typed import grid_of_frame

SIZES = 50, 200, 1_000
FAULTY_ROWS = 500
RELIED_ON, IDLE = 0.02, 0.002


def checked(run: Run, rows: pd.DataFrame) -> Check:
    return check(run, read_batch(grid_of_frame(rows), run.dataset))


def reliance(run: Run, rows: pd.DataFrame) -> dict[str, float]:
    truth = rows[[run.dataset.target]].to_numpy() == run.classifier.classes_

    def brier(frame: pd.DataFrame) -> float:
        return float(((run.classifier.predict_proba(frame) - truth) ** 2).sum(axis=1).mean())

    usual, shuffled = brier(rows), rows.sample(frac=1, random_state=0).set_axis(rows.index)
    names = run.dataset.training.coded.schema.names
    return {name: brier(rows.assign(**{name: shuffled[name]})) / usual - 1 for name in names}


def faults(column: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    yield "emptied", column.mask(column.notna())
    if column.dtype == float:
        yield from (("times 100", column * 100), ("over 100", column / 100))
    else:
        yield "renamed", "code " + column


def measure(run: Run, rest: pd.DataFrame, batches: int, found: dict[str, list[float]]) -> None:
    for seed in range(batches):
        for size in SIZES:
            result = checked(run, rest.sample(min(size, len(rest)), random_state=seed))
            found["false alarms, no labels"].append(not replace(result, outcome=None).ok)
            found["false alarms, labels"].append(not result.ok)
            if result.forecast and result.outcome:
                real, (low, high) = result.outcome.own.accuracy, result.forecast.interval
                found[f"forecast error, {size:,} rows"].append(abs(result.forecast.accuracy - real))
                found["forecast's interval holds"].append(low <= real <= high)
    rows = rest.head(FAULTY_ROWS).drop(columns=run.dataset.target)
    needs = reliance(run, rest.head(2_000))
    idle = [name for name, need in needs.items() if need < IDLE][:3]
    for name in [name for name, need in needs.items() if need >= RELIED_ON] + idle:
        for fault, values in faults(rows[name]):
            if name in idle and fault not in ("emptied", "renamed"):
                continue  # a hundredfold value misleads the models in any column
            named = [column.name for column in checked(run, rows.assign(**{name: values})).columns]
            found["idle column named" if name in idle else f"named, {fault}"].append(name in named)
            found["another column named"].append(bool(set(named) - {name}))
            if name not in named and name not in idle:
                print(f"Missed in {run.dataset.target}: {name} {fault}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--pool", default="default")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--batches", type=int, default=8, help="of each size, for each split")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    by_table = {}
    for given in args.tables:
        path, target, drop = [*given.split(":"), "", ""][:3]
        table = read_table(path, target=target or "auto", drop=drop.split(",") if drop else ())
        by_table[table.name] = found = defaultdict(list)
        for seed in range(args.splits):
            frame = pd.concat([table.X, table.y], axis=1).sample(frac=1, random_state=seed)
            known = min(4_000, len(frame) * 4 // 5)
            run = build_run(frame.head(known), target=str(table.y.name), learners=args.pool)
            measure(run, frame.iloc[known:], args.batches, found)
    every = defaultdict(list)
    for found in by_table.values():
        for name, values in found.items():
            every[name] += values
    shown = {
        table: {
            name: f"{100 * np.mean(v):.1f}" if "error" in name else f"{sum(v)}/{len(v)}"
            for name, v in found.items()
        }
        for table, found in (by_table | {"all": every}).items()
    }
    print(pd.DataFrame(shown).sort_index().fillna("").to_string())


if __name__ == "__main__":
    main()
