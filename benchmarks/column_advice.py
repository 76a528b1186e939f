"""Are the measured sets of columns better than the usual choosers', on new rows?

    python benchmarks/column_advice.py TABLE[:CLASS]... [--splits 3] [--examples N] [--cache FOLDER]

Each chooser sees two thirds of the rows, and 4,000 at most. A logistic regression and a random
forest then learn the chosen columns from those rows, or from N of them, and are scored by Brier
skill on the rest. Forward selection is slow, so it runs on the first --forward-splits only.
"""

# Short form: IRIS --splits 1 --forward-splits 0

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import column_peers as peers
import numpy as np
import pandas as pd
from common import preparation
from joblib import Memory
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from dstui import read_table
from dstui.arrays import Floats, Integers
from dstui.pbe.cells import Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.measure.growing import Grower
from dstui.pbe.measure.model import BOTH, SHARES_ALONE, Validation
from dstui.pbe.ranker import Ranker
from dstui.pbe.settings import RankSettings, gamma_for
from dstui.pbe.study import LabelledRows, Study
from dstui.progress import Monitor
from dstui.tables.coding import Coded

SIZES = (3, 5)
MOST_ROWS = 4_000
DRAWS = 4
LEAKS = ("reservation_status", "reservation_status_date")  # in the hotel bookings
FILTERS = {"information": peers.by_information, "mRMR": peers.by_mrmr, "forest": peers.by_forest}


def skill(chances: Floats, y: Integers, taught: Integers) -> float:
    truth = np.eye(chances.shape[1])[y]
    shares = np.bincount(taught, minlength=chances.shape[1]) / len(taught)
    return float(100 * (1 - ((chances - truth) ** 2).sum() / ((shares - truth) ** 2).sum()))


def judged(table: Coded, y: Integers, lessons: list[Integers], new: Integers) -> Floats:
    """The skill of a forest, and that of a logistic regression."""
    frame, skills = table.frame(), []
    for rows in lessons:
        prepare = preparation().fit(frame.iloc[rows])
        taught, asked = prepare.transform(frame.iloc[rows]), prepare.transform(frame.iloc[new])
        leaf = int(np.clip(len(rows) // 200, 2, 10))
        forest = RandomForestClassifier(60, min_samples_leaf=leaf, random_state=0)
        for judge in forest, LogisticRegression(max_iter=500):
            chances = np.zeros((len(new), y.max() + 1))
            chances[:, np.unique(y[rows])] = judge.fit(taught, y[rows]).predict_proba(asked)
            skills.append(skill(chances, y[new], y[rows]))
    return np.reshape(skills, (-1, 2)).mean(axis=0)


def own_skill(
    table: Coded, y: Integers, seen: Integers, new: Integers, columns: Columns, examples: int
) -> float:
    """What the measuring's own model really gets on the new rows."""
    both, monitor = np.concatenate([seen, new]), Monitor()
    study = Study(LabelledRows(table, y).take(both), 0, monitor)
    seen, new = np.split(np.arange(len(both)), [len(seen)])
    constraints = Constraints(table.schema.names, RankSettings())
    grower = Grower(study, seen, constraints, [], examples, monitor)
    validation = Validation(study, grower.model, [(seen, new)], examples, monitor, quick=False)
    losses = (
        validation.losses(columns, grower.blends(columns)[BOTH]),
        validation.losses((), SHARES_ALONE),
    )
    return float(100 * (1 - losses[0].sum() / losses[1].sum()))


def peer_sets(table: Coded, y: Integers, name: str) -> tuple[list[list[int]], float]:
    """A set of each size, and the CPU time that the largest took."""
    started = time.process_time()
    chosen = FILTERS.get(name, peers.by_forward_selection)(table, y)
    seconds = time.process_time() - started
    if name in FILTERS:
        return [chosen[:size] for size in SIZES], seconds
    # Forward selection does not tell its order, but takes the same first steps among its five.
    first = peers.by_forward_selection(table.columns(chosen), y, SIZES[0])
    return [[chosen[i] for i in first], chosen], seconds


def one_split(
    table: Coded, y: Integers, seed: int, options: argparse.Namespace, cached: Callable[..., Any]
) -> dict[str, float]:
    sizes = {"train_size": min(len(y) * 2 // 3, MOST_ROWS)}
    sizes["test_size"] = min(len(y) - sizes["train_size"], MOST_ROWS)
    seen, new = train_test_split(np.arange(len(y)), **sizes, stratify=y, random_state=seed)
    examples, lessons = min(options.examples or len(seen), len(seen)), [seen]
    if examples < len(seen):
        lessons = [
            train_test_split(seen, train_size=examples, stratify=y[seen], random_state=draw)[0]
            for draw in range(DRAWS)
        ]
    record: dict[str, float] = {}

    def note(name: str, columns: Sequence[int]) -> None:
        chosen = table.columns(sorted(columns))
        skills = cached(judged)(chosen, y, lessons, new) if len(columns) else np.zeros(2)
        record[name], record[f"{name}, forest"] = skills.mean(), skills[0]

    with_forward = seed - options.seed < options.forward_splits
    for name in [*FILTERS, "forward"] if with_forward else FILTERS:
        sets, record[f"{name} seconds"] = cached(peer_sets)(table.rows(seen), y[seen], name)
        for size, columns in zip(SIZES, sets, strict=True):
            note(f"{name} {size}", columns)
    note("all", range(len(table.schema.names)))
    started = time.process_time()
    ranker = Ranker(table.rows(seen), y[seen])
    ranking = ranker.rank(RankSettings(gamma=gamma_for(examples)))
    record["ranking seconds"] = time.process_time() - started
    measured = ranker.measure(ranking).measured
    record["ours seconds"] = time.process_time() - started
    assert measured is not None
    for size in SIZES:
        attributes = measured.by_size[:size][-1].attributes
        note(f"ours {size}", list(map(table.schema.position, attributes)))
    advised = list(map(table.schema.position, measured.advised.attributes))
    note("advised", advised)
    record["advised, own"] = own_skill(table, y, seen, new, tuple(advised), examples)
    record["shown, trees"] = 100 * measured.advised.trees_skill
    record["shown, linear"] = 100 * measured.advised.linear_skill
    record["shown"] = 100 * measured.advised.skill
    record["share kept"] = len(advised) / table.values.shape[1]
    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="+", metavar="TABLE[:CLASS]")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0, help="of the first split")
    parser.add_argument("--forward-splits", type=int, default=1)
    parser.add_argument("--examples", type=int, help="how many rows the judges learn from (all)")
    parser.add_argument("--cache", type=Path, help="keeps the peers' sets and times, and verdicts")
    options = parser.parse_args()
    cached, tables, records = Memory(options.cache, verbose=0).cache, {}, []
    for given in options.tables:
        path, _, target = given.partition(":")
        read = read_table(path, target=target or "auto")
        kept = [i for i, name in enumerate(read.schema.names) if name not in LEAKS]
        tables[Path(path).stem] = read.coded.columns(kept), pd.factorize(read.y, sort=True)[0]
    for seed in range(options.seed, options.seed + options.splits):
        for name, (table, y) in tables.items():
            records.append({"table": name} | one_split(table, y, seed, options, cached))
        print(f"\nAfter the split of seed {seed}")
        report(pd.DataFrame(records))
        sys.stdout.flush()


def report(results: pd.DataFrame) -> None:
    def mean_and_error(differences: pd.Series) -> str:
        by_table = differences.groupby(results["table"]).mean()
        return f"{by_table.mean():+.2f} ± {by_table.sem():.2f}"

    shown = ["ours 3", "ours 5", "all", "advised", "shown", "share kept", "ours seconds"]
    print(results.groupby("table", sort=False)[shown].mean().round(2).to_string(), "\n")
    print("Points of skill, ± the standard error over tables: both judges; the forest alone")
    rivals = [name for name in [*FILTERS, "forward"] if f"{name} 3" in results]
    pairs = [(f"ours {size}", f"{name} {size}") for name in rivals for size in SIZES]
    for one, other in [*pairs, ("advised", "all")]:
        leads = (results[one + judge] - results[other + judge] for judge in ("", ", forest"))
        print(f"{one} - {other}:", "; ".join(map(mean_and_error, leads)))
    reals = "advised", "advised, forest", "advised, own"
    errors = [results["shown"] - results[real] for real in reals]
    print("shown - real, and third for our own model:", "; ".join(map(mean_and_error, errors)))
    print("its size in one split:", "; ".join(mean_and_error(error.abs()) for error in errors))
    regression = 2 * results["advised"] - results["advised, forest"]
    alone = (
        results["shown, trees"] - results["advised, forest"],
        results["shown, linear"] - regression,
    )
    print("Trees - the forest; Linear - the regression:", "; ".join(map(mean_and_error, alone)))
    print(f"share of columns advised: {results['share kept'].mean():.2f}")
    if "forward" in rivals:
        seconds = results.dropna()[["ours seconds", "ranking seconds", "forward seconds"]].sum()
        ours, ranking, forward = seconds
        print(
            f"CPU: ours {ours:.0f} s ({ranking:.0f} s to rank), forward selection {forward:.0f} s"
        )
        print(f"ratio: {ours / forward:.2f}")


if __name__ == "__main__":
    main()
