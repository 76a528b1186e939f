"""DS by pattern, by leaf and by either; and how often the held-out view's intervals hold.

.venv/bin/python benchmarks/regions.py TABLE...
"""

# Short form: IRIS --splits 1 --seeds 1 --jobs 1 --pool quick

import argparse
import warnings

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.utils.parallel import Parallel, delayed

from dstui import DynamicSelectionClassifier, read_table
from dstui.decide.decider import Decider
from dstui.examples import EXAMPLE_POOL
from dstui.experiments.domains import figure1, figure3
from dstui.settings import GRANULARITIES

NEW_ROWS = 20_000


def generated(name: str, rows: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    if name == "clusters":
        X, y = make_classification(rows, 12, n_informative=6, flip_y=0.08, random_state=seed)
        return pd.DataFrame(X), y
    frame = {"figure1": figure1, "figure3": figure3}[name](rows, seed)
    return frame.iloc[:, :-1], frame["class"].to_numpy()


def by_granularity(source: str, pool: str, seed: int) -> dict[str, object]:
    warnings.simplefilter("ignore")
    if source == "figure3":
        X, y = generated(source, 600 + NEW_ROWS, seed)
        train, test = np.split(np.arange(len(y)), [600])
    else:
        table = read_table(source)
        X, y = table.X, table.y.to_numpy()
        train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) * 3 // 4])
    model = DynamicSelectionClassifier(pool, rule="ds", regions="auto", random_state=seed)
    poll = model.fit(X.iloc[train], y[train])._asked(X.iloc[test])
    scores: dict[str, object] = {"on": "figure3" if source == "figure3" else "the tables"}
    for granularity in GRANULARITIES:
        classes = Decider.of(model._pool.decider.history, granularity).decide(poll, "ds").classes
        scores[granularity] = 100 * np.mean(model.classes_[classes] == y[test])
    return scores


def coverage(name: str, pool: str, seed: int) -> list[bool]:
    """For each region that 200 new rows fall in: is their accuracy inside the range shown?"""
    warnings.simplefilter("ignore")
    rows = (300, 800)[seed % 2]
    X, y = generated(name, rows + NEW_ROWS, seed)
    model = DynamicSelectionClassifier(pool, rule="ds", random_state=seed).fit(X[:rows], y[:rows])
    regions, answers = model._pool.insight.regions("held-out"), model._asked(X[rows:]).answers
    held = []
    for i, (low, high) in enumerate(np.round(regions.interval, 2).T):
        inside = (answers == regions.patterns[i]).all(axis=1)
        if inside.sum() >= 200:
            real = np.mean(y[rows:][inside] == model.classes_[regions.choice[i]])
            held.append(low <= round(real, 2) <= high)
    return held


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--seeds", type=int, default=30, help="for generated tables")
    parser.add_argument("--pool", default="default")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    run = Parallel(args.jobs)
    cases = [("figure3", EXAMPLE_POOL, seed) for seed in range(args.seeds)]
    cases += [(table, args.pool, seed) for table in args.tables for seed in range(args.splits)]
    scores = pd.DataFrame(run(delayed(by_granularity)(*case) for case in cases))
    scores["leaves - patterns"] = scores["leaves"] - scores["patterns"]
    print(scores.groupby("on").agg(["mean", "sem"]).round(2).T)
    for pool, seeds in ("quick", args.seeds), (args.pool, 1 + args.seeds // 10):
        names = "figure1", "figure3", "clusters"
        found = run(delayed(coverage)(name, pool, seed) for name in names for seed in range(seeds))
        held = np.concatenate(found)
        print(f"{pool} pool: the range held in {held.mean():.1%} of {len(held)} regions")


if __name__ == "__main__":
    main()
