"""dstui check over random splits: false alarms, the forecast's error, and faults that it names.

    python benchmarks/check.py TABLE[:CLASS[:COLUMN,TO,DROP]]...

Each split builds one run, and draws many batches from the rows that are left. The models are said
to rely on a column if shuffling it raises their Brier score on those rows by 2% or more.
Other batches have other shares of the classes, or are one segment of a column, or both. With
--own, the run audits a logistic regression's held-out answers, also reversed and shuffled.

    python benchmarks/check.py --memory

gives the peak memory of dstui check on 2,000 rows, with 10 and with 100 imported models.
"""
# Short form: IRIS --pool quick --splits 1 --batches 1

import argparse
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from common import preparation
from measuring import CHECKOUT, cost_of
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

from dstui import build_run, read_table
from dstui.check.batch import read_batch
from dstui.check.checking import Check, check
from dstui.runs.predictions.files import NewAnswers
from dstui.runs.run import Run
from dstui.tables.formats.typed import grid_of_frame

SIZES = 50, 200, 1_000
FAULTY_ROWS = 500
RELIED_ON, IDLE = 0.02, 0.002


def checked(run: Run, rows: pd.DataFrame) -> Check:
    return check(
        run, read_batch(grid_of_frame(rows), run.dataset, NewAnswers(run.predictor().intake))
    )


def reliance(run: Run, rows: pd.DataFrame) -> dict[str, float]:
    truth = rows[[run.dataset.target]].to_numpy() == run.classifier.classes_

    def brier(frame: pd.DataFrame) -> float:
        return float(((run.classifier.predict_proba(frame) - truth) ** 2).sum(axis=1).mean())

    usual, shuffled = brier(rows), rows.sample(frac=1, random_state=0).set_axis(rows.index)
    names = run.dataset.training.coded.schema.names
    return {name: brier(rows.assign(**{name: shuffled[name]})) / usual - 1 for name in names}


def faults(column: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    yield "emptied", column.mask(column.notna())
    if column.dtype == float:
        yield from (("times 100", column * 100), ("over 100", column / 100))
    else:
        yield "renamed", "code " + column


def rebalanced(
    rows: pd.DataFrame, target: str, size: int, rng: np.random.Generator
) -> pd.DataFrame:
    """The rarest class's odds are a quarter to six times what they were. No row comes twice."""
    rare = rows[target] == rows[target].value_counts().idxmin()
    weight = rare.mean() * rng.choice([0.25, 2, 3, 6])
    wanted = rng.binomial(size, weight / (weight + 1 - rare.mean()))
    cut = min(1, rare.sum() / max(wanted, 1), (~rare).sum() / max(size - wanted, 1))
    parts = (rows[rare], wanted), (rows[~rare], size - wanted)
    return pd.concat([part.sample(int(n * cut), random_state=rng) for part, n in parts])


def segment(run: Run, rows: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """One value of a column, or a third of its range, that has 5% to 70% of the rows."""
    for name in rng.permutation(run.dataset.training.coded.schema.names):
        column = rows[name]
        if column.dtype == float:
            column = pd.qcut(column, 3, labels=False, duplicates="drop")
        shares = column.value_counts(normalize=True)
        if len(values := shares.index[shares.between(0.05, 0.7)]):
            return rows[column == rng.choice(values)]
    return rows


def mixes(
    run: Run, rest: pd.DataFrame, batches: int, seed: int, found: dict[str, list[float]]
) -> None:
    rng, target = np.random.default_rng(seed), run.dataset.target
    for size in SIZES * batches:
        part = segment(run, rest, rng)
        kinds = {
            "shares": rebalanced(rest, target, size, rng),
            "segment": part.sample(min(size, len(part)), random_state=rng),
            "both": rebalanced(part, target, size, rng),
        }
        for kind, rows in kinds.items():
            result = checked(run, rows) if len(rows) else None
            found[f"{kind}: forecast given"].append(bool(result and result.forecast))
            if result and result.forecast and result.outcome:
                forecast, real = result.forecast, result.outcome.own.accuracy
                low, high = forecast.interval
                found[f"{kind}: interval holds"].append(low <= real <= high)
                found[f"{kind}: shares said to move"].append(forecast.shares.moved)
                found[f"{kind}: a model said to be wrong"].append(
                    any("correlation" in column.reason for column in result.columns)
                )
                if size == SIZES[-1]:
                    usual = run.classifier.predict_proba(rows).max(axis=1).mean()
                    found[f"{kind}: error, large"].append(abs(forecast.accuracy - real))
                    found[f"{kind}: error of confidence, large"].append(abs(usual - real))
                    found[f"{kind}: half the interval (error), large"].append((high - low) / 2)


def with_scores(frame: pd.DataFrame, target: str, known: int) -> pd.DataFrame:
    X, y = frame.drop(columns=target), frame[target]
    model = make_pipeline(preparation(), LogisticRegression(max_iter=500))
    held_out = cross_val_predict(model, X[:known], y[:known], cv=3, method="predict_proba")
    shares = np.r_[held_out, model.fit(X[:known], y[:known]).predict_proba(X[known:])]
    return frame.assign(**{f"ours_{c}": shares[:, i] for i, c in enumerate(model.classes_)})


def spoiled(run: Run, rest: pd.DataFrame, found: dict[str, list[float]]) -> None:
    columns = list(run.dataset.training.imported[0].columns)
    for size in SIZES:
        rows = rest.head(size).drop(columns=run.dataset.target)
        shares = rows[columns].to_numpy()
        for fault, values in ("reversed", shares[:, ::-1]), ("shuffled", shares[::-1]):
            result = checked(run, rows.assign(**dict(zip(columns, values.T, strict=True))))
            found[f"named, {fault}"].append("ours" in [column.name for column in result.columns])


def memory() -> None:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        for n_models in 10, 100:
            x = rng.normal(size=(4_000, 5))
            frame = pd.DataFrame(x, columns=[*"abcde"])
            models = {
                f"m{j}_1": expit(2 * x[:, 0] + rng.normal(size=4_000)) for j in range(n_models)
            }
            y = pd.Series(rng.random(4_000) < expit(2 * x[:, 0]), name="y").astype(int)
            frame = pd.concat([frame, pd.DataFrame(models).round(4), y], axis=1)
            names = [name.removesuffix("_1") for name in models]
            build_run(frame[:2_000], target="y", predictions=names).save(
                run := f"{scratch}/r.dstui"
            )
            frame[2_000:].to_csv(new := f"{scratch}/new.csv", index=False)
            print(f"{n_models} models: {cost_of(CHECKOUT, 'check', run, new)}")


def measure(run: Run, rest: pd.DataFrame, batches: int, found: dict[str, list[float]]) -> None:
    for seed in range(batches):
        for size in SIZES:
            result = checked(run, rest.sample(min(size, len(rest)), random_state=seed))
            found["false alarms, no labels"].append(not replace(result, outcome=None).ok)
            found["false alarms, labels"].append(not result.ok)
            if result.forecast and result.outcome:
                real, (low, high) = result.outcome.own.accuracy, result.forecast.interval
                found[f"forecast error, {size:,} rows"].append(abs(result.forecast.accuracy - real))
                found["forecast's interval holds"].append(low <= real <= high)
                found["false alarms, shares moved"].append(result.forecast.shares.moved)


def broken(run: Run, rest: pd.DataFrame, found: dict[str, list[float]]) -> None:
    rows = rest.head(FAULTY_ROWS).drop(columns=run.dataset.target)
    needs = reliance(run, rest.head(2_000))
    idle = [name for name, need in needs.items() if need < IDLE][:3]
    for name in [name for name, need in needs.items() if need >= RELIED_ON] + idle:
        for fault, values in faults(rows[name]):
            if name in idle and fault not in ("emptied", "renamed"):
                continue  # a hundredfold value misleads the models in any column
            named = [column.name for column in checked(run, rows.assign(**{name: values})).columns]
            found["idle column named" if name in idle else f"named, {fault}"].append(name in named)
            found["another column named"].append(bool(set(named) - {name}))
            if name not in named and name not in idle:
                print(f"Missed in {run.dataset.target}: {name} {fault}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--own", action="store_true", help="audit a model in place of a pool")
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--no-faults", action="store_true", help="break no input column")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pool", default="default")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--batches", type=int, default=8, help="of each size, for each split")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    if args.memory:
        memory()
        return
    by_table = {}
    for given in args.tables:
        path, target, drop = [*given.split(":"), "", ""][:3]
        table = read_table(path, target=target or "auto", drop=drop.split(",") if drop else ())
        by_table[table.name] = found = defaultdict(list)
        for seed in range(args.seed, args.seed + args.splits):
            frame = pd.concat([table.X, table.y], axis=1).sample(frac=1, random_state=seed)
            known = min(4_000, len(frame) * 4 // 5)
            target, options = str(table.y.name), {"learners": args.pool}
            if args.own:
                frame, options = with_scores(frame, target, known), {"predictions": "ours"}
            run, rest = build_run(frame.head(known), target=target, **options), frame.iloc[known:]
            measure(run, rest, args.batches, found)
            mixes(run, rest, args.batches, seed, found)
            if args.own:
                spoiled(run, rest, found)
            if not args.no_faults:
                broken(run, rest, found)
    every = defaultdict(list)
    for found in by_table.values():
        for name, values in found.items():
            every[name] += values
    shown = {
        table: {
            name: f"{100 * np.mean(v):.1f}" if "error" in name else f"{sum(v)}/{len(v)}"
            for name, v in found.items()
        }
        for table, found in (by_table | {"all": every}).items()
    }
    print(pd.DataFrame(shown).sort_index().fillna("").to_string())


if __name__ == "__main__":
    main()
