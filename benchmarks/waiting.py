"""What users wait for: a build, a report and scoring one row, with the size of the saved run.

.venv/bin/python benchmarks/waiting.py TABLE... --classes 100 --against REVISION
"""

# Short form: --help

import argparse
import tempfile
from pathlib import Path

import pandas as pd
from measuring import CHECKOUT, cost_of, source_of
from sklearn.datasets import make_blobs

from dstui import read_table

ROWS_A_CLASS = 20


def many_classes(classes: int, path: Path) -> Path:
    """Overlapping clouds in 20 columns."""
    X, y = make_blobs(ROWS_A_CLASS * classes, 20, centers=classes, cluster_std=6, random_state=0)
    frame = pd.DataFrame(X.round(3)).add_prefix("x")
    frame.assign(label=[f"class {label}" for label in y]).to_csv(path, index=False)
    return path


def measured(source: Path, table: Path, scratch: Path, args: argparse.Namespace) -> pd.Series:
    run, row = scratch / "run.dstui", scratch / "row.csv"
    read_table(table).cells[:1].to_csv(row, index=False)
    build = cost_of(source, "build", table, "-o", run, "--pool", args.pool, "--jobs", args.jobs)

    def least(*words: object) -> float:
        return min(cost_of(source, *words).seconds for _ in range(args.rounds))

    return pd.Series(
        {
            "build, CPU s": build.seconds,
            "run, MB": run.stat().st_size / 1e6,
            "report, CPU s": least("report", run),
            "one row, CPU s": least("predict", run, row),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--classes", type=int, help="also a generated table with so many classes")
    parser.add_argument("--against", help="an earlier dstui: its folder, or a git revision")
    parser.add_argument("--pool", default="default")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3, help="of the short commands")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch, sources = Path(folder), {"now": CHECKOUT}
        if args.against:
            sources["before"] = source_of(args.against, scratch)
        if args.classes:
            args.tables.append(many_classes(args.classes, scratch / f"{args.classes}-classes.csv"))
        for table in args.tables:
            costs = pd.DataFrame(
                {name: measured(source, table, scratch, args) for name, source in sources.items()}
            )
            if args.against:
                costs["ratio"] = costs["now"] / costs["before"]
            print(table.name, costs.round(2), sep="\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
