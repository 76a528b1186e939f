"""`dstui build -o` on generated rows of 20 columns, beside LightGBM with 255 leaves.

.venv/bin/python benchmarks/scale.py --kind rules --rows 100000 --against 1209ebe
"""

# Short form: --help

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from contestant import lightgbm
from measuring import CHECKOUT, cost_of, source_of
from sklearn.datasets import make_classification

from dstui import open_run

NEW_ROWS = 20_000
NOMINAL, VALUES = 4, [*"abcdef"]


def clouds(rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Four clouds for each class, with one label in twenty drawn at random."""
    shape = {"n_informative": 12, "n_classes": 3, "n_clusters_per_class": 4}
    X, y = make_classification(rows, 20, flip_y=0.05, random_state=seed, **shape)
    for j in range(NOMINAL):
        X[:, j] = pd.qcut(X[:, j].round(4), len(VALUES), labels=False)
    return X, y


def rules(rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """300 rules of two to five conditions, each of which moves one class's log odds."""
    rng = np.random.default_rng(seed)
    X, scores = rng.random((rows, 20)), np.zeros((rows, 3))
    X[:, :NOMINAL] = np.floor(X[:, :NOMINAL] * len(VALUES))
    for _ in range(300):
        conditions = [
            np.isin(X[:, j], rng.choice(len(VALUES), 3, replace=False))
            if j < NOMINAL
            else (X[:, j] < rng.uniform(0.25, 0.75)) == rng.integers(2)
            for j in rng.choice(20, rng.integers(2, 6), replace=False)
        ]
        scores[np.all(conditions, axis=0), rng.integers(3)] += rng.normal(0, 2)
    return X, (scores - scores.mean(axis=0) + rng.gumbel(size=scores.shape)).argmax(axis=1)


def table(rows: int, kind: str = "clouds", seed: int = 0) -> pd.DataFrame:
    """Three classes; sixteen numeric columns and four nominal ones."""
    X, y = globals()[kind](rows, seed)
    frame = pd.DataFrame(X.round(4)).add_prefix("x")
    for name in frame.columns[:NOMINAL]:
        frame[name] = pd.Categorical.from_codes(frame[name].astype(int), VALUES)
    return frame.assign(label=[f"class {label}" for label in y])


def figures(shares: np.ndarray, truth: np.ndarray, seconds: float) -> str:
    loss = -np.log(shares[np.arange(len(truth)), truth].clip(1e-6)).mean()
    right = np.mean(shares.argmax(axis=1) == truth)
    return f"log loss {loss:.4f}, right on {right:.2%}, {seconds:.0f} CPU s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--kind", choices=["clouds", "rules"], default="clouds")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--against", help="an earlier dstui: its folder, or a git revision")
    parser.add_argument("--keep", type=Path, help="a folder for the tables and the runs")
    args = parser.parse_args()
    everything = table(max(args.rows) + NEW_ROWS, args.kind, args.seed)
    truth = pd.factorize(everything["label"], sort=True)[0][-NEW_ROWS:]
    new = everything[-NEW_ROWS:].drop(columns="label")
    with tempfile.TemporaryDirectory() as scratch:
        folder, sources = args.keep or Path(scratch), {"now": CHECKOUT}
        folder.mkdir(exist_ok=True)
        if args.against:
            sources["before"] = source_of(args.against, Path(scratch))
        for rows in args.rows:
            known, path = everything[:rows], folder / f"{args.kind}-{rows}.csv"
            known.to_csv(path, index=False)
            for name, source in sources.items():
                run = path.with_suffix(f".{name}.dstui")
                cost = cost_of(source, "build", path, "-o", run, "--jobs", args.jobs)
                shares = open_run(run).classifier.predict_proba(new)
                print(
                    f"{rows:,} rows, {name}: {figures(shares, truth, cost.seconds)}, "
                    f"{cost.memory / 1e9:.2f} GB in all processes, "
                    f"a run of {run.stat().st_size / 1e6:.0f} MB",
                    flush=True,
                )
            peer = lightgbm(known.drop(columns="label"), known["label"], new)
            said = figures(peer["LightGBM"], truth, peer["seconds"])
            print(f"{rows:,} rows, LightGBM: {said}", flush=True)


if __name__ == "__main__":
    main()
