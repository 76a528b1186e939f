"""One method on one split, in whichever environment has it. log_loss.py starts this.

python contestant.py METHOD TRAIN.json NEW.json RESULT.json
"""

import json
import os
import sys
import tempfile
import warnings
from pathlib import Path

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


def cpu_seconds():
    return sum(os.times()[:4])


def main():
    warnings.simplefilter("ignore")
    method, train, new, result = sys.argv[1:]
    X, new = (pd.read_json(path, orient="split", convert_dates=False) for path in (train, new))
    started = cpu_seconds()
    shares = globals()[method](X.drop(columns=LABEL), X[LABEL], new)
    reply = {name: values.tolist() for name, values in shares.items()}
    Path(result).write_text(json.dumps({"seconds": cpu_seconds() - started, "shares": reply}))


if __name__ == "__main__":
    main()
