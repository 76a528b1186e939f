"""What each of DW's three parts is worth: the log loss on new rows without it, over that with all.

python benchmarks/dw_parts.py TABLE[:CLASS]...
"""

# Short form: IRIS --pool quick --splits 1

import argparse
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from dstui import DynamicSelectionClassifier, read_table
from dstui.decide.calibration import Entries
from dstui.decide.dw.local_weights import LocalBlend, LocalPool
from dstui.decide.dw.weighting import Weighting, _pool_prior
from dstui.decide.lessons import Lessons
from dstui.decide.newton import likeliest
from dstui.decide.recipe import RECIPE


def pool_of(lessons: Lessons, entries: Entries) -> LocalPool:
    """Also where DW gives it no share."""
    floor, calibrated = lessons.calibration.floor, lessons.calibration.apply(entries.probabilities)
    prior = _pool_prior(entries, calibrated, RECIPE)
    (weights,), (offsets,) = likeliest(entries.logs(floor)[None], entries.y, entries.worth, *prior)
    return LocalPool.learn(entries, floor, weights, offsets, RECIPE)


def variants(lessons: Lessons) -> dict[str, Weighting]:
    whole, history = lessons.weighting, lessons.history
    entries = Entries.sampled(history, RECIPE)
    blend = LocalBlend.learn(entries, lessons.calibration.apply(entries.probabilities), RECIPE)
    only_pool = replace(whole, local_blend=None, pool_share=1.0)
    return {
        "all": whole,
        "no product": replace(whole, local_pool=None, local_blend=blend, pool_share=0.0),
        "no mean": replace(only_pool, local_pool=pool_of(lessons, entries)),
        "no correction": replace(whole, correction=None),
    }


def losses(X: pd.DataFrame, y: np.ndarray, pool: str, rows: int, seed: int) -> dict[str, float]:
    order = np.random.default_rng(seed).permutation(len(y))
    seen, new = np.split(order, [min(rows, len(y) * 2 // 3)])
    model = DynamicSelectionClassifier(pool, random_state=seed).fit(X.iloc[seen], y[seen])
    new = new[np.isin(y[new], model.classes_)][:3_000]
    poll, truth = model._answer(X.iloc[new], "dw")[1], np.searchsorted(model.classes_, y[new])
    found = {}
    for name, weighting in variants(model._pool.decider.lessons).items():
        chances = weighting.blend(poll.own_answers, poll.probabilities)[0]
        found[name] = -np.log(chances[np.arange(len(new)), truth].clip(1e-6)).mean()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--pool", default="default")
    parser.add_argument("--splits", type=int, default=2)
    parser.add_argument("--rows", type=int, default=3_000)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    ratios = {}
    for named in args.tables:
        source, _, target = named.partition(":")
        table = read_table(source, target=target or "auto")
        y = table.y.to_numpy(dtype=str)
        runs = [losses(table.X, y, args.pool, args.rows, seed) for seed in range(args.splits)]
        mean = pd.DataFrame(runs).mean()
        ratios[table.name] = (mean / mean["all"]).drop("all")
        print(table.name, ratios[table.name].round(3).to_dict(), flush=True)
    print("geometric mean", np.exp(np.log(pd.DataFrame(ratios)).mean(axis=1)).round(3).to_dict())


if __name__ == "__main__":
    main()
