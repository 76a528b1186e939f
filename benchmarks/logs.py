"""Routes and accuracies from logs as they really are, beside those from the whole table.

    python benchmarks/logs.py TABLE.csv... [--splits 5]
        [--parts partial cascade labels down few timed]

Each table has its prices in a .toml beside it, and its class in the last column. A split learns
from half of the rows, and is judged on the others. Figures are in points.
"""

# Short form: VENDORS --splits 1 --seeds 2 --parts partial cascade labels down

import argparse
import time
import tomllib
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from dstui import build_run
from dstui.reports.run_page import run_document

LLAMAS = ["llama3.1-8b", "llama3.1-70b", "llama3.1-405b"]


class Case:
    def __init__(self, path: str) -> None:
        self.table = pd.read_csv(path, dtype=str, keep_default_na=False)
        self.prices = tomllib.loads(Path(path).with_suffix(".toml").read_text())
        self.name, self.target = Path(path).stem, self.table.columns[-1]
        self.right = self.table[list(self.prices)].eq(self.table[self.target], axis=0)
        self.best = self.right.mean().idxmax()

    def halves(self, seed: int, first: int | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
        rows = self.table.sample(frac=1, random_state=seed)
        return rows[: first or len(rows) // 2], rows[first or len(rows) // 2 :]

    def route(self, log: pd.DataFrame, models: list[str] | None = None, spend="auto"):
        prices = {name: self.prices[name] for name in models or self.prices}
        kept = [name for name in log if name.rsplit("_", 1)[0] in prices or name == self.target]
        return build_run(log[kept], target=self.target, costs=prices, spend=spend, n_jobs=1)

    def real(self, run, rows: pd.DataFrame) -> tuple[float, float, float]:
        """The accuracy, the spend and the mean confidence."""
        routed = run.classifier.route(rows)
        right = (routed["prediction"] == rows[self.target]).mean()
        return 100 * right, routed["spent"].mean(), 100 * routed["confidence"].mean()

    def without(self, rows: pd.DataFrame, model: str, lacking, text: str = "") -> pd.DataFrame:
        rows = rows.copy()
        rows.loc[lacking, [name for name in rows if name.rsplit("_", 1)[0] == model]] = ""
        rows.loc[lacking, model] = text
        return rows


def partial(case: Case, seed: int) -> dict[str, float]:
    """The best model is asked about a random 30% of the rows."""
    old, new = case.halves(seed)
    whole = case.route(old)
    lacking = np.random.default_rng(seed).random(len(old)) > 0.3
    run = case.route(case.without(old, case.best, lacking))
    right, spend, _ = case.real(run, new)
    estimate = 100 * run.history.accuracy[run.history.names.index(case.best)]
    cheapest = whole.policy.routes.frontier[0].spend
    return {
        "its accuracy, off by": abs(estimate - 100 * case.right[case.best][old.index].mean()),
        "the route loses": case.real(whole.spending(max(cheapest, 1.02 * spend)), new)[0] - right,
        "shown less real": 100 * run.policy.route.accuracy - right,
    }


def cascade(case: Case, seed: int) -> dict[str, float]:
    """The best model is asked only where the cheapest is among its least sure 30%."""
    old, new = case.halves(seed)
    sure = old[f"{min(case.prices, key=case.prices.get)}_confidence"].astype(float)
    run = case.route(
        case.without(
            old, case.best, sure.rank(method="dense") > sure.rank(method="dense").quantile(0.3)
        )
    )
    return {"shown less real": 100 * run.policy.route.accuracy - case.real(run, new)[0]}


def labels(case: Case, seed: int) -> dict[str, float]:
    """60% of the disputed rows have a label, and 10% of the others."""
    models, rng = list(case.prices), np.random.default_rng(seed)
    disputed = case.table[models].nunique(axis=1) > 1
    kept = rng.random(len(disputed)) < np.where(disputed, 0.6, 0.1)
    log = case.table.assign(**{case.target: case.table[case.target].where(kept, "")})
    found = run_document(build_run(log, target=case.target, predictions=models), "held-out")[
        "models"
    ]
    pairs = list(zip(found, case.right.mean(), strict=True))
    return {
        "off by": 100 * np.mean([abs(own["accuracy"] - real) for own, real in pairs]),
        "off by, at most": 100 * max(abs(own["accuracy"] - real) for own, real in pairs),
        "intervals that hold": 100
        * np.mean([m["interval"][0] <= r <= m["interval"][1] for m, r in pairs]),
    }


def down(case: Case, seed: int) -> dict[str, float]:
    """Each source in turn is down. The rival is the advised route that was learned without it."""
    old, new = case.halves(seed)
    run, losses, errors = case.route(old), [], []
    for model in case.prices:
        rival = case.route(old, [name for name in case.prices if name != model])
        theirs, spend, _ = case.real(rival, new)
        ours = run.spending(max(spend, run.policy.routes.frontier[0].spend))
        for own in run, ours:
            right, _, sure = case.real(own, case.without(new, model, new.index, "failed"))
            losses.append(theirs - right)
            errors.append(sure - right)
    return {
        "loses, at worst": max(losses[::2]),
        "at the rival's spend": max(losses[1::2]),
        "confidence off by, at worst": max(map(abs, errors)),
    }


def few(case: Case, seed: int) -> dict[str, float]:
    """From 285 labels: the lead of nine models over three Llamas. Seed 0 is as published."""
    if not set(LLAMAS) <= set(case.prices):
        return {}
    old, new = case.halves(seed, 285) if seed else (case.table[:285], case.table[285:])
    runs, found = [case.route(old, models) for models in (None, LLAMAS)], {}
    for spend in 0.1, 0.2, 0.3, 0.4, 0.6:
        nine, three = (case.real(run.spending(spend), new)[0] for run in runs)
        found[f"lead at {spend}"] = nine - three
        if not seed:
            print(f"On the published split, at {spend}: {nine:.1f} by nine, {three:.1f} by three")
    return found


def timed(case: Case, seed: int) -> dict[str, float]:
    """100,000 rows with 2,000 labels, against those 2,000 alone. Both times include the reading."""
    log = case.table.sample(100_000, replace=True, random_state=seed, ignore_index=True)
    log.loc[2_000:, case.target] = ""
    seconds = []
    for rows in log[:2_000], log:
        started = time.process_time()
        case.route(rows)
        seconds.append(time.process_time() - started)
    return {"times as long": seconds[1] / seconds[0]}


PARTS = {part.__name__: part for part in (partial, cascade, labels, down, few, timed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--seeds", type=int, default=50, help="for the labels")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in args.parts:
        seeds = args.first + np.arange(args.seeds if part == "labels" else args.splits)
        means = {
            case.name: pd.DataFrame([PARTS[part](case, int(seed)) for seed in seeds]).mean()
            for case in map(Case, args.tables)
        }
        print(PARTS[part].__doc__, pd.DataFrame(means).round(1).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
