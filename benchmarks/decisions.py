"""How often the findings are right on tables whose truth is known, and the figures by group.

python benchmarks/decisions.py [--seeds N] [--by TABLE:CLASS:COLUMN]

--by needs fairlearn, whose MetricFrame is the peer.
"""

# Short form: --seeds 1 --rows 400

import argparse
from functools import partial

import numpy as np
import pandas as pd
from sklearn import metrics

from dstui import build_run, read_table
from dstui.reports.run_page import run_document


def noise(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    frame = pd.DataFrame(rng.normal(size=(rows, 8))).add_prefix("x")
    return frame.assign(c=rng.choice([*"abcd"], rows), d=rng.choice([*"uvw"], rows))


def audit(frame: pd.DataFrame, ill: np.ndarray, **models: np.ndarray) -> dict:
    table = frame.assign(**models, state=np.where(ill, "ill", "well"))
    positive = "ill" if "mine" in models else None
    run = build_run(table, predictions=[*models], positive=positive, require=[*frame])
    return run_document(run.compared(), "held-out")


def mostly(frame: pd.DataFrame, where: str, planted: pd.Series) -> bool:
    for name in "cd":
        for value in "abcduvw":
            where = where.replace(f"{name} = {value}", f"{name} == '{value}'")
            where = where.replace(f"{name} != {value}", f"{name} != '{value}'")
    found = frame.eval(where) if " in " not in where else planted & False
    return (found & planted).sum() > (found | planted).sum() / 2


def shipping(seed: int, rows: int) -> dict[str, bool]:
    rng = np.random.default_rng([seed, 1])
    frame, ill = noise(rng, rows), rng.random(rows) < 0.5

    def erring(rate: object) -> np.ndarray:
        return np.where(ill ^ (rng.random(rows) < rate), "ill", "well")

    equal = audit(frame, ill, old=erring(0.2), new=erring(0.2))
    found = {
        "equal models: a winner": not equal["findings"][0].startswith("Cannot tell"),
        "equal models: a harm": any(one["worse_where"] for one in equal["against_baseline"]),
    }
    tenths = {"one column": frame.x0 > 1.28, "two": (frame.x0 > 0.478) & (frame.x1 < -0.478)}
    for name, tenth in tenths.items():
        better = audit(frame, ill, old=erring(0.2), new=erring(np.where(tenth, 0.35, 0.13)))
        harms = better["against_baseline"][0]["worse_where"]
        named = any(mostly(frame, where, tenth) for where in harms)
        found[f"advised, with its harm in {name}"] = named and better["advised"] != "old"
    return found


def overconfidence(seed: int, rows: int) -> dict[str, bool]:
    rng = np.random.default_rng([seed, 2])
    frame = noise(rng, rows)
    stated = 1 / (1 + np.exp(-np.where(frame.x1 > 0.5, 0.5, 2.5) * frame.x0))
    found = {}
    for name, blind in ("true chances", frame.x2 > 99), ("blind in a sixth", frame.x2 > 0.967):
        ill = rng.random(rows) < np.where(blind, 0.5, stated)
        segments = audit(frame, ill, mine=stated)["segments"]
        found[f"{name}: overconfident"] = any(segment["overconfident"] for segment in segments)
    return found


def headline(seed: int) -> dict[str, float]:
    rng = np.random.default_rng([seed, 3])
    X = pd.DataFrame(rng.normal(size=(3_060, 6))).add_prefix("x")
    y = np.where(X.x0 + X.x1 * X.x2 / 2 + rng.logistic(size=len(X)) > 0, "ill", "well")
    rows = 50 + seed % 11
    run = build_run(X.assign(state=y).head(rows), require=[*X])
    shown = run_document(run, "held-out")["headline"]
    real = run.classifier.set_params(rule=shown["model"]).score(X[60:], y[60:])
    best = run.history.accuracy.max()
    return {"the best model's own figure": best, "headline": shown["accuracy"], "real": real}


def against_fairlearn(source: str, target: str, column: str) -> float:
    """The largest difference from MetricFrame, over every model, value, measure and class."""
    from fairlearn.metrics import MetricFrame

    table = read_table(source, target=target)
    run = build_run(table, learners="quick", n_repeats=1, by=column, copies="keep")
    history, ours, gaps = run.history, run_document(run, "held-out")["by"], []
    each = {"average": None, "labels": range(history.n_classes), "zero_division": np.nan}
    measures = {
        "accuracy": metrics.accuracy_score,
        "recall": partial(metrics.recall_score, **each),
        "precision": partial(metrics.precision_score, **each),
    }
    values = table.X[column].astype(object).fillna("(missing)").to_numpy()
    for j in range(len(history.names)):
        given = {"y_true": history.y, "y_pred": history.answers[0, :, j]}
        theirs = MetricFrame(metrics=measures, sensitive_features=values, **given).by_group
        for entry in ours:
            for name in measures:
                pair = np.array(entry[name][j], dtype=float), theirs[name][entry["value"]]
                assert (np.isnan(pair[0]) == np.isnan(pair[1])).all()
                gaps.append(np.nanmax(np.abs(pair[0] - pair[1])))
    return max(gaps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--rows", type=int, default=4_000)
    parser.add_argument("--by", action="append", default=[], metavar="TABLE:CLASS:COLUMN")
    args = parser.parse_args()
    for asked in args.by:
        print(f"{asked}: at most {against_fairlearn(*asked.split(':')):.1e} from fairlearn")
    for trial in (
        partial(shipping, rows=args.rows),
        partial(overconfidence, rows=args.rows),
        headline,
    ):
        for name, share in pd.DataFrame(map(trial, range(args.seeds))).mean().items():
            print(f"{name:40}{share:7.1%}", flush=True)


if __name__ == "__main__":
    main()
