"""Do the compiled trees that measure columns pay, beside LightGBM's in their place?

    python benchmarks/column_trees.py TABLE[:CLASS]... [--rows 4000]

LightGBM gets the same bins, rounds, leaves and rate, through its plain `train`, on one thread.
The skill is that of the trees alone with all columns, on held-out rows.
"""
# Short form: IRIS --rows 30

import argparse
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from dstui import read_table
from dstui.arrays import Floats, Integers
from dstui.pbe.measure.boosting import RIDGE, Booster, effort
from dstui.pbe.ranker import Ranker
from dstui.pbe.settings import RankSettings
from dstui.tables.coding import code


def by_lightgbm(
    booster: Booster, used: Integers, taught: Integers, y: Integers, asked: Integers, quick: bool
) -> tuple[Floats, Floats]:
    import lightgbm

    classes = int(y.max()) + 1
    rounds, rate, leaves, least_rows = effort(y, quick)
    params = {"objective": "multiclass", "num_class": classes} if classes > 2 else {}
    params = {
        "objective": "binary",
        "learning_rate": rate,
        "num_leaves": leaves,
        "min_data_in_leaf": least_rows,
        "min_data_per_group": least_rows,
        "min_data_in_bin": 1,
        "lambda_l2": RIDGE,
        "force_col_wise": True,
        "num_threads": 1,
        "verbose": -1,
    } | params
    codes = booster.codes[used].T.astype(np.float32)
    nominal = np.flatnonzero(booster.nominal[used]).tolist()
    rows = lightgbm.Dataset(codes[taught], y, categorical_feature=nominal)
    model = lightgbm.train(params, rows, rounds, keep_training_booster=True)
    chances = model.predict(codes[asked], num_threads=1) if len(asked) else np.empty(0)
    return np.reshape(chances, (-1, classes if classes > 2 else 1)), model.feature_importance(
        "gain"
    )


FITS = {"ours": Booster.fitted, "LightGBM": by_lightgbm}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="+", metavar="TABLE[:CLASS]")
    parser.add_argument("--rows", type=int, default=4_000, help="at most so many of each table")
    options, records = parser.parse_args(), {}
    rows = np.arange(8)
    for name, fit in FITS.items():
        started = time.process_time()
        fit(
            Booster(code(pd.DataFrame({"x": rows / 3})), rows), rows[:1], rows, rows % 2, rows, True
        )
        print(f"Loading or compiling {name}: {time.process_time() - started:.1f} CPU-seconds")
    for given in options.tables:
        path, _, target = given.partition(":")
        table = read_table(path, target=target or "auto")
        rows = np.random.default_rng(0).permutation(len(table.y))[: options.rows]
        ranker = Ranker(table.coded.rows(rows), pd.factorize(table.y, sort=True)[0][rows])
        ranking, record = ranker.rank(RankSettings()), {"rows": len(rows)}
        for name, fit in FITS.items():
            started = time.process_time()
            with patch.object(Booster, "fitted", fit):
                measured = ranker.measure(ranking).measured
            record[f"{name} CPU"] = time.process_time() - started
            record[f"{name} skill"] = 100 * measured.all_columns.trees_skill
        records[Path(path).stem] = record
    results = pd.DataFrame(records).T
    print(results.round(1).to_string())
    ratio = results["LightGBM CPU"].sum() / results["ours CPU"].sum()
    lead = (results["ours skill"] - results["LightGBM skill"]).mean()
    print(
        f"With LightGBM, measuring takes {ratio:.1f} times the CPU. Our skill less its: {lead:+.1f}"
    )


if __name__ == "__main__":
    main()
