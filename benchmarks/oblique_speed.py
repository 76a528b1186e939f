"""How many times as long an oblique tree takes to fit as scikit-learn's axis-parallel one.

python benchmarks/oblique_speed.py data/glass.csv
"""

# Short form: IRIS --rows 100 --samples 3

import argparse
import sys
from time import process_time

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from dstui.arrays import Floats, Integers
from dstui.errors import DstuiError
from dstui.learners.oblique import CRITERIA, ObliqueTreeClassifier, compile_kernels
from dstui.tables.coding import code
from dstui.tables.read import read_table

MAX_RATIO = 20
# Each tree is fitted several times running, so that neither is timed with cold caches.
FITS_PER_TURN = 5


def seconds_per_fit(X: Floats, y: Integers, criterion: str, n_rows: int, n_samples: int) -> Floats:
    """Mean CPU time of the oblique tree and of scikit-learn's, taking turns on the same samples."""
    seconds = np.zeros((n_samples + 1, 2))
    for seed in range(n_samples + 1):
        rows = np.random.default_rng(seed).permutation(len(y))[:n_rows]
        sample = X[rows], y[rows]
        trees = (
            ObliqueTreeClassifier(criterion=criterion, n_restarts=20, n_jumps=5, random_state=seed),
            DecisionTreeClassifier(random_state=seed),
        )
        for position, tree in enumerate(trees):
            start = process_time()
            for _ in range(FITS_PER_TURN):
                tree.fit(*sample)
            seconds[seed, position] = (process_time() - start) / FITS_PER_TURN
    return seconds[1:].mean(axis=0)  # the first turn is a warm-up


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="a table of numbers, with no gaps")
    parser.add_argument("--criterion", choices=CRITERIA, default="gini")
    parser.add_argument("--rows", type=int, default=150)
    parser.add_argument("--samples", type=int, default=40)
    arguments = parser.parse_args()
    try:
        table = read_table(arguments.table)
    except DstuiError as error:
        parser.error(str(error))
    X, y = code(table.X).values, np.unique(np.asarray(table.y), return_inverse=True)[1]
    compile_kernels()
    ours, theirs = seconds_per_fit(X, y, arguments.criterion, arguments.rows, arguments.samples)
    print(f"{min(arguments.rows, len(y))} rows, {arguments.criterion}, 20 restarts, 5 jumps")
    print(f"ObliqueTreeClassifier   {ours * 1000:7.2f} ms")
    print(f"DecisionTreeClassifier  {theirs * 1000:7.2f} ms")
    print(f"ratio                   {ours / theirs:7.1f} (at most {MAX_RATIO})")
    return int(ours / theirs > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main())
