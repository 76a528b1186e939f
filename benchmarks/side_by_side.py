"""DW's log loss, accuracy, confidence and build time beside an earlier dstui and some peers.

python -m venv .venv-peers && .venv-peers/bin/pip install "autogluon.tabular[lightgbm,catboost]"
python benchmarks/side_by_side.py TABLE... --against 952c589 --peers .venv-peers/bin/python

A TABLE is PATH, PATH:CLASS or PATH:CLASS:DROPPED,COLUMNS.
"""

# Short form: --help

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from contestant import LABEL
from measuring import CHECKOUT, source_of
from sklearn.model_selection import train_test_split

from dstui import read_table


def write_splits(table: str, seeds: range, most: int, folder: Path) -> dict[Path, np.ndarray]:
    """Train on three quarters of the rows, or on `most`. Returns each split's new classes."""
    path, target, dropped = [*table.split(":"), "", ""][:3]
    read = read_table(path, target=target) if target else read_table(path)
    X = read.X.drop(columns=dropped.split(","), errors="ignore")
    y, truths = np.unique(read.y, return_inverse=True)[1], {}
    size = most if len(y) > 1.25 * most else 0.75
    for seed in seeds:
        split = folder / f"{Path(path).stem}-{seed}"
        train, new, labels, truths[split] = train_test_split(
            X, y, train_size=size, stratify=y, random_state=seed
        )
        for part, rows in {"train": train.assign(**{LABEL: labels}), "new": new}.items():
            if not Path(f"{split}.{part}.json").exists():
                rows.to_json(f"{split}.{part}.json", orient="split", index=False)
    return truths


def contest(python: str, method: str, name: str, splits: list[Path], source: Path | str) -> None:
    if missing := [split for split in splits if not Path(f"{split}.{name}.json").exists()]:
        script = Path(__file__).with_name("contestant.py")
        environment = {**os.environ, "PYTHONPATH": str(source), "OMP_NUM_THREADS": "1"}
        subprocess.run([python, script, method, name, *missing], env=environment, check=True)


def measures(split: Path, name: str, truth: np.ndarray) -> dict[str, object]:
    result = json.loads(Path(f"{split}.{name}.json").read_text())
    (shares,) = map(np.array, result["shares"].values())
    return {
        "table": split.name.rpartition("-")[0],
        "method": name,
        "log loss": -np.log(shares[np.arange(len(truth)), truth].clip(1e-6)).mean(),
        "accuracy": 100 * np.mean(shares.argmax(axis=1) == truth),
        "confidence": 100 * shares.max(axis=1).mean(),
        "CPU seconds": result["seconds"],
    }


def show(results: pd.DataFrame) -> None:
    for measure in "log loss", "accuracy", "confidence", "CPU seconds":
        table = results.pivot_table(measure, "table", "method", sort=False)
        table.loc["mean"], table.loc["geometric"] = table.mean(), np.exp(np.log(table).mean())
        print(measure, table.round(4 if measure == "log loss" else 2), sep="\n", end="\n\n")
    if "before" in set(results["method"]):
        now, before = (results[results["method"] == name] for name in ("now", "before"))
        gains = pd.Series(now["accuracy"].to_numpy() - before["accuracy"].to_numpy())
        print(f"Accuracy gained: {gains.mean():.2f}, with a standard error of {gains.sem():.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--splits", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0, help="of the first split")
    parser.add_argument("--rows", type=int, default=4_000, help="the most to learn from")
    parser.add_argument("--lightgbm", action="store_true", help="also LightGBM")
    parser.add_argument("--against", help="an earlier dstui: its folder, or a git revision")
    parser.add_argument("--peers", help="the Python of an environment with AutoGluon and CatBoost")
    parser.add_argument("--keep", type=Path, help="a folder of results, which are not made again")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, truths = args.keep or Path(scratch), {}
        folder.mkdir(exist_ok=True)
        seeds = range(args.seed, args.seed + args.splits)
        for table in args.tables:
            truths |= write_splits(table, seeds, args.rows, folder)
        methods = {"now": (sys.executable, "dstui", CHECKOUT)}
        if args.against:
            methods["before"] = (sys.executable, "dstui", source_of(args.against, Path(scratch)))
        if args.lightgbm:
            methods["lightgbm"] = (sys.executable, "lightgbm", "")
        if args.peers:
            methods |= {peer: (args.peers, peer, "") for peer in ("autogluon", "catboost")}
        for name, (python, method, source) in methods.items():
            contest(python, method, name, list(truths), source)
        show(pd.DataFrame([measures(s, name, t) for name in methods for s, t in truths.items()]))


if __name__ == "__main__":
    main()
