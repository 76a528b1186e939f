"""`dstui build -o` on 20,000 and on 200,000 generated rows of 20 columns: time, memory, accuracy.

.venv/bin/python benchmarks/scale.py
"""

# Short form: --rows 100 --pool quick

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier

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


def build(folder: Path, pool: str) -> tuple[float, int, dict]:
    """Wall seconds, the largest resident size of any one process, and the command's JSON."""
    command = [sys.executable, "-m", "dstui", "build", "t.csv", "-o", "t.dstui", "--json"]
    command += ["--pool", pool]
    started, peak = time.perf_counter(), 0
    with (folder / "out.json").open("w") as out:
        environment = {**os.environ, "XDG_CACHE_HOME": str(folder)}
        process = psutil.Popen(
            command, cwd=folder, env=environment, stdout=out, stderr=subprocess.DEVNULL
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, *(p.memory_info().rss for p in [process, *process.children()]))
            time.sleep(0.1)
    return time.perf_counter() - started, peak, json.loads((folder / "out.json").read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000, help="of the smaller table")
    parser.add_argument("--pool", default="default")
    args = parser.parse_args()
    everything = table(10 * args.rows + NEW_ROWS)
    new, seconds = everything[-NEW_ROWS:], []
    for rows in args.rows, 10 * args.rows:
        with tempfile.TemporaryDirectory() as folder:
            known = everything[:rows]
            known.to_csv(Path(folder, "t.csv"), index=False)
            taken, peak, built = build(Path(folder), args.pool)
            ours = open_run(Path(folder, "t.dstui")).classifier.score(new, new["label"])
        peer = HistGradientBoostingClassifier(random_state=0).fit(
            known.iloc[:, :-1], known["label"]
        )
        seconds.append(taken)
        print(
            f"{rows:,} rows: {taken:.0f} s, {peak / 1e9:.2f} GB, {len(built['models'])} models, "
            f"{len(built['regions']):,} regions; right on {ours:.2%} of new rows, boosting on "
            f"{peer.score(new.iloc[:, :-1], new['label']):.2%}",
            flush=True,
        )
    print(f"ten times the rows took {seconds[1] / seconds[0]:.1f} times as long")


if __name__ == "__main__":
    main()
