"""One method on some splits, in whichever environment has it. side_by_side.py starts this.

python contestant.py METHOD NAME SPLIT...

It reads SPLIT.train.json and SPLIT.new.json, and writes SPLIT.NAME.json.
"""

import json
import os
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

LABEL = "__class__"


def autogluon(X, y, new):
    from autogluon.tabular import TabularPredictor

    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor(LABEL, eval_metric="log_loss", path=folder, verbosity=0)
        predictor.fit(
            X.assign(**{LABEL: y}),
            num_bag_folds=5,
            num_cpus=1,
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        )
        return {"AutoGluon": predictor.predict_proba(new).to_numpy()}


def catboost(X, y, new):
    from catboost import CatBoostClassifier

    gaps = dict.fromkeys(X.select_dtypes(exclude="number"), "?")
    model = CatBoostClassifier(
        cat_features=list(gaps), thread_count=1, verbose=False, allow_writing_files=False
    )
    return {"CatBoost": model.fit(X.fillna(gaps), y).predict_proba(new.fillna(gaps))}


def lightgbm(X, y, new):
    """255 leaves, stopping early on a tenth of the rows, and otherwise as it comes."""
    import lightgbm as lgb

    nominal = dict.fromkeys(X.select_dtypes(exclude="number"), "category")
    X, new = X.astype(nominal), new.astype(nominal)
    classes, y = np.unique(y, return_inverse=True)
    aside = np.random.default_rng(0).random(len(y)) < 0.1
    settings = {"objective": "multiclass", "num_class": len(classes), "num_leaves": 255}
    started = cpu_seconds()
    model = lgb.train(
        settings | {"num_threads": 1, "verbosity": -1},
        lgb.Dataset(X[~aside], y[~aside]),
        5_000,
        [lgb.Dataset(X[aside], y[aside])],
        callbacks=[lgb.early_stopping(20, verbose=False)],
    )
    return {"seconds": cpu_seconds() - started, "LightGBM": model.predict(new, num_threads=1)}


def dstui(X, y, new):
    from dstui import DynamicSelectionClassifier

    started = cpu_seconds()
    model = DynamicSelectionClassifier(random_state=0).fit(X, y)
    return {"seconds": cpu_seconds() - started, "DW": model.predict_proba(new)}


def cpu_seconds():
    return sum(os.times()[:4])


def read(path):
    return pd.read_json(path, orient="split", convert_dates=False)


def main():
    warnings.simplefilter("ignore")
    method, name, *splits = sys.argv[1:]
    if method == "dstui":  # so that no build pays for the imports
        dstui(pd.DataFrame({"x": range(20)}), [0, 1] * 10, pd.DataFrame({"x": [0]}))
    for split in splits:
        X, new = read(f"{split}.train.json"), read(f"{split}.new.json")
        started = cpu_seconds()
        shares = globals()[method](X.drop(columns=LABEL), X[LABEL], new)
        seconds = shares.pop("seconds", cpu_seconds() - started)
        reply = {"seconds": seconds, "shares": {k: v.tolist() for k, v in shares.items()}}
        Path(f"{split}.{name}.json").write_text(json.dumps(reply))


if __name__ == "__main__":
    main()
