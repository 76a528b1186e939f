"""What reading costs: starting up, a large table beside pyarrow, and scoring ten times the rows.

python benchmarks/reading.py TABLE.csv [--rows 60000] [--large 1000000] [--against REVISION]
"""

# Short form: --help

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from measuring import CHECKOUT, cost_of, source_of

ROUNDS = 9
MEGABYTE = 1e6
READ_TABLE = "import sys, dstui; dstui.read_table(sys.argv[1])"
READ_CSV = "import sys, pyarrow.csv; pyarrow.csv.read_csv(sys.argv[1]).to_pandas()"
# Linux's own peak: getrusage would count the process that made the table too.
COST = """
import re, time
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())
print(time.process_time(), 1024 * int(peak[1]))
"""


def python_seconds(*words: str) -> float:
    environment = {**os.environ, "PYTHONPATH": str(CHECKOUT)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed dstui is compiled
    before = sum(os.times()[2:4])
    subprocess.run([sys.executable, "-P", *words], env=environment, capture_output=True, check=True)
    return sum(os.times()[2:4]) - before


def start_up() -> None:
    commands = ("-m", "dstui", "inspect", "glass"), ("-c", "import pandas")
    rounds = [[python_seconds(*words) for words in commands] for _ in range(ROUNDS)]
    inspect, pandas = (median(seconds) for seconds in zip(*rounds, strict=True))
    print(
        f"inspect glass {inspect:.2f} s, import pandas {pandas:.2f} s: {inspect / pandas:.2f} times"
    )


def large_table(rows: int, sources: dict[str, Path], scratch: Path) -> None:
    """15 numeric and 5 nominal columns of random values, and a class."""
    from pyarrow import csv, table

    rng = np.random.default_rng(0)
    columns = {f"x{i}": rng.normal(size=rows).round(4) for i in range(15)}
    columns |= {name: rng.choice(["red", "green", "blue"], rows) for name in [*"abcde", "label"]}
    csv.write_csv(table(columns), scratch / "large.csv", csv.WriteOptions(quoting_style="none"))
    readers = {name: (source, READ_TABLE) for name, source in sources.items()}
    for name, (source, script) in (readers | {"pyarrow": (CHECKOUT, READ_CSV)}).items():
        words = [sys.executable, "-P", "-c", script + COST, scratch / "large.csv"]
        printed = subprocess.check_output(words, env={**os.environ, "PYTHONPATH": str(source)})
        seconds, memory = map(float, printed.split())
        print(f"{name}: read {rows:,} rows {seconds:.1f} s, {memory / MEGABYTE:.0f} MB")


def scoring(path: Path, rows: int, pool: str, scratch: Path) -> None:
    run, new = scratch / "run.dstui", scratch / "new.csv"
    cost_of(CHECKOUT, "build", path, "--pool", pool, "-o", run)
    cells, peaks = pd.read_csv(path, dtype=str, keep_default_na=False), []
    for size in rows, 10 * rows:
        cells.sample(size, replace=True, random_state=0).to_csv(new, index=False)
        cost = cost_of(CHECKOUT, "predict", run, new, "-o", scratch / "scored.csv")
        peaks.append(cost.memory)
        print(f"predict {size:,} rows {cost.seconds:.1f} s, {cost.memory / MEGABYTE:.0f} MB")
    print(f"ten times the rows: {peaks[1] / peaks[0]:.2f} times the memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, nargs="?", help="to build on, and to draw rows from")
    parser.add_argument("--rows", type=int, default=60_000, help="to score")
    parser.add_argument("--pool", default="default")
    parser.add_argument("--large", type=int, default=1_000_000, help="rows to read; 0 for none")
    parser.add_argument("--against", help="a revision or folder that also reads the large table")
    args = parser.parse_args()
    start_up()
    with tempfile.TemporaryDirectory() as folder:
        scratch, sources = Path(folder), {"this version": CHECKOUT}
        if args.against:
            sources[args.against] = source_of(args.against, scratch)
        if args.large:
            large_table(args.large, sources, scratch)
        if args.table:
            scoring(args.table.resolve(), args.rows, args.pool, scratch)


if __name__ == "__main__":
    main()
