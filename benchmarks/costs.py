"""The cost of dstui's mistakes against thresholded peers, when missing the rarer class costs more.

python benchmarks/costs.py TABLE...
"""

# Short form: --help

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from common import preparation
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from dstui import DynamicSelectionClassifier, read_table

MOST_ROWS = 4_000
PEERS = {
    "Logistic": lambda seed: LogisticRegression(max_iter=1000),
    "Boosting": lambda seed: HistGradientBoostingClassifier(random_state=seed),
    "Stopped early": lambda seed: HistGradientBoostingClassifier(
        early_stopping=True, random_state=seed
    ),
}


def one_split(X: pd.DataFrame, y: np.ndarray, seed: int, args: argparse.Namespace) -> dict:
    """`y` is true for the rarer class."""
    size = min(MOST_ROWS, int(0.8 * len(y)))
    X, new, y, truth = train_test_split(X, y, train_size=size, stratify=y, random_state=seed)
    ours = DynamicSelectionClassifier(args.pool, miss_costs={True: args.cost}, random_state=seed)
    flags = {"dstui": ours.fit(X, y).predict(new)}
    for name, make in PEERS.items():
        peer = make_pipeline(preparation(), make(seed)).fit(X, y)
        flags[name] = peer.predict_proba(new)[:, 1] > 1 / (1 + args.cost)
    at_stake = np.where(truth, args.cost, 1)
    return {
        **{name: np.mean(at_stake * (flagged != truth)) for name, flagged in flags.items()},
        "Caught": flags["dstui"][truth].mean(),
        "Mean chance": ours.predict_proba(new)[:, 1].mean(),
        "Real rate": truth.mean(),
    }


def summary(splits: pd.DataFrame) -> pd.Series:
    """The means, and dstui's excess over the peer that is best on average."""
    means = splits.mean()
    excess = splits["dstui"] - splits[means[list(PEERS)].idxmin()]
    return pd.concat([means, pd.Series({"Excess": excess.mean(), "Its error": excess.sem()})])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", metavar="TABLE", help="with two classes")
    parser.add_argument("--cost", type=float, default=10)
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--pool", default="default")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = {}
    for path in args.tables:
        table = read_table(path)
        y = (table.y == table.y.value_counts().idxmin()).to_numpy(dtype=bool)
        seeds = range(args.first_seed, args.first_seed + args.splits)
        splits = pd.DataFrame([one_split(table.X, y, seed, args) for seed in seeds])
        rows[Path(path).stem] = summary(splits)
    found = pd.DataFrame(rows).T
    found.loc["mean"] = found.mean()
    found.loc["mean", "Its error"] /= np.sqrt(len(rows))
    print(found.to_string(float_format="{:.4f}".format))


if __name__ == "__main__":
    main()
