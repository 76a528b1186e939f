"""The CPU time of using a saved run, beside another checkout of dstui with a run of its own.

python benchmarks/saved_runs.py TABLE [--against FOLDER]
"""

# Short form: IRIS --pool quick --times 1

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import dstui
from dstui.learners.prepare import Inputs
from dstui.tables.new_rows import conform


def command_seconds(checkout: Path, folder: str, *words: str) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, environment = used(), os.environ | {"PYTHONPATH": str(checkout)}
    command = [sys.executable, "-m", "dstui", *words]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return used() - before


def least_seconds(work: Callable[[], object], times: int) -> float:
    found = []
    for _ in range(times):
        start = time.process_time()
        work()
        found.append(time.process_time() - start)
    return min(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--against", type=Path)
    parser.add_argument("--pool", default="default")
    parser.add_argument("--times", type=int, default=3)
    args = parser.parse_args()
    checkouts = {"now": Path(dstui.__file__).parents[1]}
    checkouts |= {"other": args.against} if args.against else {}
    X, source = dstui.read_table(args.table).X, os.path.abspath(args.table)
    with tempfile.TemporaryDirectory() as folder:
        X.head(1).to_csv(Path(folder, "one.csv"), index=False)
        for name, checkout in checkouts.items():
            run = partial(command_seconds, checkout, folder)
            built = run("build", source, "--pool", args.pool, "--jobs", "1", "-o", name)
            uses = {
                "report": ["report", f"{name}.dstui"],
                "page": ["report", f"{name}.dstui", "-o", "page.html"],
                "one row": ["predict", f"{name}.dstui", "one.csv"],
            }
            each = {use: min(run(*words) for _ in range(args.times)) for use, words in uses.items()}
            print(name, {use: round(s, 2) for use, s in ({"build": built} | each).items()})
        model = dstui.open_run(Path(folder, "now.dstui")).classifier
    pool = model._pool

    def alone(j: int) -> object:
        inputs = Inputs(conform(X, pool.schema).coded, pool.preparation)
        return pool.models[j].ask(inputs, len(model.classes_))

    for j, name in enumerate(model.learner_names_):
        ours = least_seconds(partial(model.set_params(rule=name).predict_proba, X), args.times)
        print(f"{name}: predict_proba {ours:.3f} s, the model with its reading", end=" ")
        print(f"{least_seconds(partial(alone, j), args.times):.3f} s")


if __name__ == "__main__":
    main()
