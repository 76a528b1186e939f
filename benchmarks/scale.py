"""`dstui build -o` on generated rows of 20 columns, then on ten times as many.

.venv/bin/python benchmarks/scale.py
"""

# Short form: --help

import argparse
import tempfile
from pathlib import Path

import pandas as pd
from measuring import CHECKOUT, cost_of
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from dstui import open_run

NEW_ROWS = 20_000


def table(rows: int) -> pd.DataFrame:
    """Three classes; sixteen numeric columns and four nominal ones."""
    X, y = make_classification(
        rows, 20, n_informative=12, n_classes=3, n_clusters_per_class=4, flip_y=0.05, random_state=0
    )
    frame = pd.DataFrame(X.round(4)).add_prefix("x")
    for name in frame.columns[:4]:
        frame[name] = pd.qcut(frame[name], 6, labels=[*"abcdef"])
    return frame.assign(label=[f"class {label}" for label in y])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="of the smaller table")
    parser.add_argument("--pool", default="default")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    everything = table(10 * args.rows + NEW_ROWS)
    new, seconds = everything[-NEW_ROWS:], []
    for rows in args.rows, 10 * args.rows:
        known = everything[:rows]
        with tempfile.TemporaryDirectory() as folder:
            path, run = Path(folder, "t.csv"), Path(folder, "t.dstui")
            known.to_csv(path, index=False)
            options = "--pool", args.pool, "--jobs", args.jobs
            cost = cost_of(CHECKOUT, "build", path, "-o", run, *options)
            size, ours = run.stat().st_size, open_run(run).classifier.score(new, new["label"])
        peer = HistGradientBoostingClassifier(random_state=0)
        with threadpool_limits(1):  # on a busy machine, its threads mostly wait for each other
            peer.fit(known.iloc[:, :-1], known["label"])
        seconds.append(cost.seconds)
        print(
            f"{rows:,} rows: {cost.seconds:.0f} CPU s, {cost.memory / 1e9:.2f} GB in all "
            f"processes, a run of {size / 1e6:.0f} MB; right on {ours:.2%} of new rows, boosting "
            f"on {peer.score(new.iloc[:, :-1], new['label']):.2%}",
            flush=True,
        )
    print(f"ten times the rows took {seconds[1] / seconds[0]:.1f} times as long")


if __name__ == "__main__":
    main()
