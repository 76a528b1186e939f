"""What users wait for: each job as a command, in Python and in the app.

    python benchmarks/waiting.py TABLE... [--against REVISION] [--fronts command python app]

Figures are seconds on the clock, with two workers and a new cache. A table's last input gets a
price for the route. Python and the app have done their imports. An earlier dstui is a folder or a
git revision.
"""

# Short form: IRIS --fronts python --pool quick

import argparse
import asyncio
import os
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from measuring import CHECKOUT, cost_of, source_of

import dstui
from dstui.app.options import Launch
from dstui.app.shell import Shell
from dstui.cli.parser import app_parser, plan_from

Waits = Iterator[tuple[str, float]]


def by_command(table: Path, pool: str, source: Path = CHECKOUT) -> Waits:
    lines = {
        "read": f"inspect {table}",
        "build": f"build {table} --pool {pool} --jobs 2 -o r.dstui",
        "report": "report r.dstui -o r.html",
        "score every row": f"predict r.dstui {table} -o scored.csv",
        "call list": f"predict r.dstui {table} --top 100 -o scored.csv",
        "check": f"check r.dstui {table}",
        "compare": f"compare {table} --pool {pool} --jobs 2",
        "measure columns": f"rank {table} --measure",
        "route": f"route {table} --costs costs.toml --jobs 2",
    }
    if source == CHECKOUT:
        lines["export"] = "export r.dstui --model logistic -o e.dstui"
        lines["first rows to label"] = "label bare.csv --max-errors 0.05 --labels l.csv"
    for job, line in lines.items():
        start = time.monotonic()
        cost_of(source, *line.split())
        yield job, time.monotonic() - start


def timed(work) -> float:
    start = time.monotonic()
    work()
    return time.monotonic() - start


def by_python(table: Path, pool: str) -> Waits:
    yield "read", timed(lambda: dstui.read_table(table))
    read = dstui.read_table(table)
    yield "build", timed(lambda: dstui.build_run(table, learners=pool, n_jobs=2).save("r.dstui"))
    yield "score every row", timed(lambda: dstui.open_run("r.dstui").classifier.predict(read.X))
    yield (
        "export",
        timed(lambda: dstui.open_run("r.dstui").answering_by("logistic").export("e.dstui")),
    )
    yield "measure columns", timed(lambda: dstui.BiasSelector(measure=True).fit(read.X, read.y))
    yield "route", timed(lambda: dstui.build_run(table, costs="costs.toml", spend="auto", n_jobs=2))
    yield (
        "first rows to label",
        timed(lambda: dstui.label_rows("bare.csv", list, max_errors=0.05, max_labels=0)),
    )


async def _in_the_app(line: str, walk: dict[str, str]) -> dict[str, float]:
    app, found = Shell(Launch(plan_from(app_parser().parse_args(line.split())), jobs=2)), {}
    async with app.run_test() as pilot:
        for job, keys in walk.items():
            start = time.monotonic()
            for key in keys.split():
                await pilot.press(key)
            await pilot.pause(0.05)
            # The columns are measured behind the findings, and that is a job of its own here.
            while any(job not in ("build", "route") or j.name == "build" for j in app.jobs.running):
                await pilot.pause(0.02)
            found[job] = time.monotonic() - start
    return found


def by_app(table: Path, pool: str) -> Waits:
    walks = {
        f"{table} --pool {pool}": {
            **{"read": "", "build": "2 enter", "measure columns": "", "report": "E enter"},
            **{"call list": "6 c 1 0 0 enter", "compare": "5 t"},
        },
        f"{table} --costs costs.toml --pool quick": {"": "", "route": "2 enter"},
        "bare.csv --max-errors 0.05": {"": "", "first rows to label": "L enter"},
    }
    for line, walk in walks.items():
        yield from (pair for pair in asyncio.run(_in_the_app(line, walk)).items() if pair[0])


FRONTS = {"command": by_command, "python": by_python, "app": by_app}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--against")
    parser.add_argument("--fronts", nargs="+", choices=FRONTS, default=list(FRONTS))
    parser.add_argument("--pool", default="default")
    args, home = parser.parse_args(), Path.cwd()
    warnings.simplefilter("ignore")
    for table in args.tables:
        found, read = {}, dstui.read_table(table)
        for front in [*args.fronts, *["before"] * bool(args.against)]:
            with tempfile.TemporaryDirectory() as folder:
                earlier = front == "before" and source_of(args.against, Path(folder))
                os.environ.update(XDG_CACHE_HOME=folder, XDG_CONFIG_HOME=folder)
                os.chdir(folder)
                Path("costs.toml").write_text(f'"{read.X.columns[-1]}" = 1')
                read.X.assign(label="").to_csv("bare.csv", index=False)
                found[front] = dict(
                    by_command(table, args.pool, earlier)
                    if earlier
                    else FRONTS[front](table, args.pool)
                )
                os.chdir(home)
        print(f"{table.name}: {read.X.shape}", pd.DataFrame(found).round(1), sep="\n", flush=True)


if __name__ == "__main__":
    main()
