"""Promises and labelling, beside MAPIE's risk control, random rows and BARGAIN.

    python benchmarks/labels.py TABLE.csv... [--seeds 20] [--parts promise ship equal finish]
    [--embed]

A table's class is its last column, and a model is a column with a NAME_confidence beside it. MAPIE
and BARGAIN (pip install mapie bargain) get the best model, and are left out if they are missing.
"""

# Short form: VENDORS --seeds 1

import argparse
import contextlib
import io
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from dstui import build_run, label_rows
from dstui.labelling.contest import _STAKES

LIMIT = 0.05


class Case:
    def __init__(self, path: str, embed: bool) -> None:
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        self.name, self.target, self.embed = Path(path).stem, table.columns[-1], embed
        self.models = [name for name in table if f"{name}_confidence" in table]
        read = {"text", self.target, *self.models, *(f"{m}_confidence" for m in self.models)}
        self.table = table[[name for name in table if name in read]]
        right = self.table[self.models].eq(self.table[self.target], axis=0).mean()
        self.ranked = right.sort_values(ascending=False).index.tolist()

    def labelled(self, rows: pd.DataFrame, seed: int, **settings):
        truth, hidden = rows[self.target], rows.drop(columns=self.target)
        return label_rows(hidden, lambda asked: truth[asked.index], random_state=seed, **settings)


def promise(case: Case, seed: int) -> dict[str, float]:
    """5% on new rows, from 2,000 labels, or from two thirds of a smaller table."""
    rows = case.table.sample(frac=1, random_state=seed)
    old, new = rows[: (n := min(2_000, 2 * len(rows) // 3))], rows[n:]
    settings = {
        "predictions": case.models,
        "max_errors": LIMIT,
        "random_state": seed,
        "copies": "keep",
    }
    routed = build_run(old, target=case.target, **settings).classifier.route(new)
    errors = ((routed["prediction"] != new[case.target]) & ~routed["to_person"]).mean()
    luck = 1.645 * np.sqrt(LIMIT * (1 - LIMIT) / len(new))
    found = {
        "over the limit": errors > LIMIT,
        "clearly over": errors > LIMIT + luck,
        "of the errors allowed": errors / LIMIT,
        "automated": 1 - routed["to_person"].mean(),
    }
    with contextlib.suppress(ImportError):
        found |= by_mapie(case, old, new)
    return {name: 100 * share for name, share in found.items()}


def by_mapie(case: Case, old: pd.DataFrame, new: pd.DataFrame) -> dict[str, float]:
    from mapie.risk_control import BinaryClassificationController, BinaryRisk

    best = case.ranked[0]
    sure = [part[f"{best}_confidence"].astype(float).to_numpy() for part in (old, new)]
    wrong = [(part[best] != part[case.target]).to_numpy() for part in (old, new)]
    ranks = [np.searchsorted(np.sort(sure[0]), own, "right") / (len(old) + 1) for own in sure]
    risk = BinaryRisk(
        lambda y, kept: (y == 1) & (kept == 1), lambda y, kept: np.ones(len(y), bool), False
    )
    automated = BinaryRisk(lambda y, kept: kept == 1, lambda y, kept: np.ones(len(y), bool), True)
    controller = BinaryClassificationController(
        lambda X: np.c_[1 - X, X], risk, LIMIT, 0.95, automated
    )
    controller.calibrate(ranks[0], wrong[0].astype(int))
    kept = (
        np.zeros(len(new), bool)
        if controller.best_predict_param is None
        else controller.predict(ranks[1]) == 1
    )
    return {
        "MAPIE, of the errors allowed": (kept & wrong[1]).mean() / LIMIT,
        "MAPIE, automated": kept.mean(),
    }


def ship(case: Case, seed: int) -> dict[str, float]:
    """Labels to part the two best models, and those that random rows take under the same test."""
    if len(pair := case.ranked[:2]) < 2:
        return {}
    done = case.labelled(case.table, seed, predictions=pair)
    right = case.table[pair].eq(case.table[case.target], axis=0).sample(frac=1, random_state=seed)
    leads = right[pair[0]].to_numpy(float) - right[pair[1]].to_numpy(float)
    wealth = np.exp(np.log1p(leads[:, None] * _STAKES).cumsum(axis=0).clip(max=50)).mean(axis=1)
    at_random = (wealth >= 20).argmax() + 1 if (wealth >= 20).any() else len(leads)
    return {
        "labels": done.asked.sum(),
        "at random": at_random,
        "wrong winner": 100 * (done.winner == pair[1]),
    }


def equal(case: Case, seed: int) -> dict[str, float]:
    """The two best models, with their answers swapped at random, and labels to the very end."""
    if len(pair := case.ranked[:2]) < 2:
        return {}
    answers = np.random.default_rng(seed).permuted(case.table[pair].to_numpy(), axis=1)
    rows = pd.DataFrame(answers, columns=["a", "b"]).assign(
        **{case.target: case.table[case.target]}
    )
    return {"winners": 100 * (case.labelled(rows, seed, predictions=["a", "b"]).winner is not None)}


def finish(case: Case, seed: int) -> dict[str, float]:
    """Percent of up to 4,000 rows asked about, to label all with at most 5% wrong."""
    rows, models = case.table.sample(frac=1, random_state=seed)[:4_000], case.models
    if "gpt-4o-mini" in models:  # it stands in for gpt-4o
        models = ["gpt-4o-mini"]
        rows = rows[[*models, "gpt-4o-mini_confidence"]].assign(**{case.target: rows["gpt-4o"]})
    embed = case.embed and "text" in rows
    done = case.labelled(rows, seed, predictions=models, max_errors=LIMIT, embed=embed)
    errors = (done.labels != rows[case.target]).mean()
    found = {"asked": done.asked.mean(), "wrong": errors, "over the limit": errors > LIMIT}
    with contextlib.suppress(ImportError, StopIteration):
        found["BARGAIN, asked"] = by_bargain(
            rows, next(m for m in case.ranked if m in models), case.target, seed
        )
    return {name: 100 * share for name, share in found.items()}


def by_bargain(rows: pd.DataFrame, model: str, target: str, seed: int) -> float:
    from BARGAIN import BARGAIN_A, Oracle, Proxy

    said, truth, asked = rows[model].tolist(), rows[target].tolist(), set()
    sure = rows[f"{model}_confidence"].astype(float).tolist()

    class Cheap(Proxy):
        def proxy_func(self, row):
            return said[row], sure[row]

    class Dear(Oracle):
        def oracle_func(self, row, answer):
            asked.add(row)
            return answer == truth[row], truth[row]

    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        BARGAIN_A(Cheap(), Dear(), target=1 - LIMIT, delta=0.05, seed=seed).process(
            list(range(len(rows)))
        )
    return len(asked) / len(rows)


PARTS = {part.__name__: part for part in (promise, ship, equal, finish)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--embed", action="store_true")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    cases = [Case(path, args.embed) for path in args.tables]
    seeds = range(args.first, args.first + args.seeds)
    for part in map(PARTS.get, args.parts):
        means = {
            case.name: pd.DataFrame([part(case, seed) for seed in seeds]).mean() for case in cases
        }
        print(part.__doc__, pd.DataFrame(means).round(1).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
