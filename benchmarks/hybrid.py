"""The hybrid tree beside trees of each of its three parts alone, and beside their usual peers.

.venv/bin/python benchmarks/hybrid.py TABLE...
"""

# Short form: IRIS --folds 2 --repeats 1

import argparse
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from dstui import read_table
from dstui.learners.hybrid import PARTS, HybridTreeClassifier
from dstui.selection.build.training import Training

CONTESTANTS = {
    "hybrid": HybridTreeClassifier(),
    **{kind: HybridTreeClassifier(tests=kind) for kind in PARTS},
    "LDA": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01),
    "entropy tree": DecisionTreeClassifier(criterion="entropy", random_state=0),
    "5-NN": KNeighborsClassifier(weights="distance", p=1),
}


def trials(source: str, folds: int, repeats: int, seed: int) -> Iterator[dict[str, object]]:
    table = read_table(source)
    whole = Training.of(table)
    splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    for train, test in splitter.split(whole.y, whole.y):
        inputs = whole.inputs(train)
        new = whole.inputs(test, inputs.preparation).prepared
        X, y = inputs.prepared, whole.y[train]
        for name, model in CONTESTANTS.items():
            start = time.process_time()
            right = 100 * model.fit(X, y).score(new, whole.y[test])
            seconds = time.process_time() - start
            yield {"table": table.name, "model": name, "right": right, "seconds": seconds}
            if name == "hybrid":
                kinds = set(model.kinds_) - {"leaf"}
                yield {"table": table.name, "root": model.kinds_[0], "mixed": len(kinds) > 1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", metavar="TABLE")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    results = pd.DataFrame(
        row for source in args.tables for row in trials(source, args.folds, args.repeats, args.seed)
    )
    right = results.pivot_table("right", "table", "model", sort=False)[list(CONTESTANTS)]
    right["best part, with hindsight"] = right[list(PARTS)].max(axis=1)
    right.loc["mean"] = right.mean()
    right.loc["CPU-seconds a fit"] = results.groupby("model")["seconds"].mean()
    print(right.round(2).to_string(na_rep=""))
    print(pd.crosstab(results["table"], results["root"]).to_string())
    print(f"Trees with more than one kind of test: {np.mean(results['mixed'].dropna()):.0%}")


if __name__ == "__main__":
    main()
