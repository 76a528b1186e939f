"""How far below the best subset does each chooser land, on rows that it never saw?

    python benchmarks/pbe_regret.py TABLE... [--tuned TABLE...] [--halvings 5]

Each chooser picks columns on a random half of the rows. The other half, binned by the first
half's cuts, is replayed in random orders through a learner that predicts its cell's majority so
far, else the overall majority. Regret is points of discounted accuracy below the best replay
among all the choosers' subsets and those of two beam searches on the replayed half itself.
"""

# Short form: --help

import argparse
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numba
import numpy as np
import pandas as pd
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

from dstui.arrays import Floats, Integers
from dstui.pbe.cells import BinnedRows, Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.discretise import discretise
from dstui.pbe.ranker import Ranker
from dstui.pbe.search import SubsetSearch
from dstui.pbe.settings import RankSettings
from dstui.pbe.valuer import Valuer
from dstui.progress import Monitor
from dstui.tables.coding import Coded, code
from dstui.tables.read import read_table

GAMMAS = (0.9, 0.99, 0.999)
SEARCH_STEPS = 20_000  # predictions in each replay that guides a search
FINAL_STEPS = 400_000  # and in each replay that is reported
BEAM_WIDTH = 8
FINALISTS = 20
LARGEST_K = 20


@numba.njit
def _replayed(
    cell: Integers, y: Integers, classes: int, orders: Integers, weights: Floats
) -> float:
    total = 0.0
    counts = np.zeros((cell.max() + 1, classes), dtype=np.int64)
    for order in orders:
        overall = np.zeros(classes, dtype=np.int64)
        for t, row in enumerate(order):
            here = counts[cell[row]]
            own = here[y[row]] * len(y) + overall[y[row]]
            tied = 0
            for j in range(classes):
                votes = here[j] * len(y) + overall[j]
                if votes > own:
                    tied = 0
                    break
                tied += votes == own
            if tied:
                total += weights[t] / tied
            here[y[row]] += 1
            overall[y[row]] += 1
        for row in order:
            counts[cell[row]] = 0
    return total / len(orders)


def replayer(
    sample: BinnedRows, gamma: float, steps: int, random: np.random.Generator
) -> Callable[[Columns], float]:
    """Discounted accuracy over fixed random orders, cut off where γ^t falls below 1/10,000."""
    weights = gamma ** np.arange(len(sample))
    weights = weights[weights > 1e-4]
    count = max(steps // len(weights), 8)
    orders = np.array([random.choice(len(sample), len(weights), False) for _ in range(count)])
    weights /= weights.sum()
    return lambda s: _replayed(sample.cells(s), sample.y, sample.classes, orders, weights)


def beam_by_replay(columns: int, replay: Callable[[Columns], float]) -> list[Columns]:
    scores: dict[Columns, float] = {(): replay(())}
    beam: list[Columns] = [()]
    stalled = 0
    while beam and stalled < 2:
        best = max(scores.values())
        level = {tuple(sorted({*s, i})) for s in beam for i in range(columns) if i not in s}
        scores.update({subset: replay(subset) for subset in level})
        beam = sorted(level, key=scores.__getitem__, reverse=True)[:BEAM_WIDTH]
        stalled = 0 if max(scores.values()) > best + 1e-4 else stalled + 1
    return sorted(scores, key=scores.__getitem__, reverse=True)[:FINALISTS]


def beam_by_value(
    sample: BinnedRows, names: tuple[str, ...], settings: RankSettings
) -> list[Columns]:
    search = SubsetSearch(
        Valuer(sample, settings, 1.0, Monitor()), Constraints(names, settings), 10
    )
    search.beam()
    return search.leaders()


def by_mutual_information(sample: BinnedRows, replay: Callable[[Columns], float]) -> Columns:
    """The top k columns, for the k that replays best on the choosing half."""
    order = np.argsort([-mutual_info_score(sample.y, column) for column in sample.codes]).tolist()
    return max((tuple(order[: k + 1]) for k in range(min(len(order), LARGEST_K))), key=replay)


def by_forward_selection(table: Coded, y: Integers) -> Columns:
    """A tree and three folds, adding columns while they gain a tenth of a point."""
    selector = SequentialFeatureSelector(DecisionTreeClassifier(random_state=0), tol=0.001, cv=3)
    return tuple(selector.fit(table.values, y).get_support(indices=True).tolist())


def halving(table: Coded, y: Integers, seed: int) -> Iterable[dict[str, float]]:
    random = np.random.default_rng(seed)
    choosing, replayed = np.array_split(random.permutation(len(y)), 2)
    binned = BinnedRows(discretise(table, y, choosing, Monitor()), y, int(y.max()) + 1)
    seen, unseen, names = binned.rows(choosing), binned.rows(replayed), table.schema.names
    started = time.process_time()
    forward = by_forward_selection(table.rows(choosing), y[choosing])
    forward_seconds = time.process_time() - started
    for gamma in GAMMAS:
        settings = RankSettings(gamma=gamma)
        started = time.process_time()
        ranker = Ranker(table.rows(choosing), y[choosing])
        ranker.rank(settings, depth="beam")
        seconds = time.process_time() - started
        chosen = {
            "pbe": tuple(map(names.index, ranker.rank(settings).leaders[0].attributes)),
            "information": by_mutual_information(seen, replayer(seen, gamma, FINAL_STEPS, random)),
            "forward": forward,
            "all": tuple(range(len(names))),
        }
        final = replayer(unseen, gamma, FINAL_STEPS, random)
        scores = {name: final(subset) for name, subset in chosen.items()}
        by_value = max(*scores.values(), final(beam_by_value(unseen, names, settings)[0]))
        finalists = beam_by_replay(len(names), replayer(unseen, gamma, SEARCH_STEPS, random))
        best = max(by_value, *map(final, finalists))
        yield {
            "gamma": gamma,
            **{name: 100 * (best - score) for name, score in scores.items()},
            "pbe, value beam only": 100 * (by_value - scores["pbe"]),
            "lead over information": 100 * (scores["pbe"] - scores["information"]),
            "pbe seconds": seconds,
            "forward seconds": forward_seconds,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", type=Path)
    parser.add_argument("--tuned", nargs="+", type=Path, default=[], help="tables reported apart")
    parser.add_argument("--halvings", type=int, default=5)
    options = parser.parse_args()
    if not options.tables + options.tuned or options.halvings < 1:
        parser.error("give at least one table and one halving")
    records = []
    for group, paths in ("tuned", options.tuned), ("other", options.tables):
        for path in paths:
            read = read_table(path)
            if read.y is None:
                parser.error(f"{path} has no class column")
            table, y = code(read.X), np.unique(read.y, return_inverse=True)[1]
            for seed in range(options.halvings):
                labels = {"group": group, "table": path.stem, "halving": seed}
                records += [labels | record for record in halving(table, y, seed)]
    report(pd.DataFrame(records))


def report(results: pd.DataFrame) -> None:
    regrets = [
        "pbe",
        "information",
        "forward",
        "all",
        "pbe, value beam only",
        "lead over information",
    ]
    seconds = results.groupby("table", sort=False)[["pbe seconds", "forward seconds"]].mean()
    seconds.loc["total"] = seconds.sum()
    seconds["ratio"] = seconds["forward seconds"] / seconds["pbe seconds"]
    by_halving = results.groupby(["group", "halving"])[regrets].mean()
    sections = {
        "Regret by table": results.groupby(["group", "table"])[regrets].mean(),
        "Regret by discount": results.groupby(["group", "gamma"])[regrets].mean(),
        "Mean regret": by_halving.groupby("group").mean(),
        "Its standard error over halvings": by_halving.groupby("group").sem(),
        "CPU time to the first ranking": seconds,
    }
    for title, section in sections.items():
        print(f"{title}\n{section.round(2).to_string()}\n")


if __name__ == "__main__":
    main()
