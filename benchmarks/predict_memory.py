"""The peak memory of dstui predict with ten imported models, and with many more. Linux only.

python benchmarks/predict_memory.py [--models N] [--classes N] [--files]
"""
# Short form: --models 11 --rows 50 --history 100

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import softmax

from dstui import build_run

# A child's ru_maxrss starts at its parent's, so the child reads its own peak.
MEASURED = """
import re, sys
from dstui.cli.main import main
assert main(sys.argv[1:]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def table(n_rows: int, n_models: int, n_classes: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=n_rows)
    columns = {"id": [f"r{i}" for i in range(n_rows)], "y": [f"c{c}" for c in y]}
    columns |= {f"x{i}": rng.normal(size=n_rows).round(3) for i in range(5)}
    shared = 2 * np.eye(n_classes)[y] + rng.normal(size=(n_rows, n_classes))
    for j in range(n_models):
        chances = softmax(shared + rng.normal(size=shared.shape), axis=1).round(5)
        columns |= {f"m{j}_c{c}": chances[:, c] for c in range(n_classes)}
    return pd.DataFrame(columns)


def peak(n_models: int, args: argparse.Namespace, folder: Path) -> float:
    names = [f"m{j}" for j in range(n_models)]
    old = table(args.history, n_models, args.classes, 0)
    build_run(old, target="y", id="id", predictions=names, learners=[], n_jobs=1).save(
        folder / "run.dstui"
    )
    new, words = table(args.rows, n_models, args.classes, 1), []
    for name in names if args.files else ():
        own = [column for column in new if column.startswith(f"{name}_")]
        new[["id", *own]].to_csv(folder / f"{name}.csv", index=False)
        new = new.drop(columns=own)
        words += ["--predictions", f"{name}.csv"]
    new.to_csv(folder / "new.csv", index=False)
    command = [sys.executable, "-c", MEASURED, "predict", "run.dstui", "new.csv", "-o", "out.csv"]
    said = subprocess.run(command + words, cwd=folder, capture_output=True, text=True, check=True)
    return int(said.stdout.split()[-1]) / 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default in {"models": 100, "classes": 2, "rows": 10_000, "history": 2_000}.items():
        parser.add_argument(f"--{flag}", type=int, default=default)
    parser.add_argument("--files", action="store_true", help="a file for each model")
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        few, many = (peak(n, args, Path(folder)) for n in (10, args.models))
    print(f"10 models: {few:.0f} MB; {args.models}: {many:.0f} MB, or {many / few:.2f} times")
