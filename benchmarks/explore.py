"""Broad regions and segments, scored on new rows; on even errors and a planted box; and their time.

python benchmarks/explore.py TABLE[:CLASS[:COLUMN,TO,DROP]]...
"""

# Short form: IRIS --pool quick --splits 1 --generated 1 --large 200

import argparse
import time
import warnings

import numpy as np
import pandas as pd
from scale import table as generated_table

from dstui import DynamicSelectionClassifier, build_run, read_table
from dstui.insight.conditions import rows_where
from dstui.insight.insight import Insight
from dstui.insight.segments import Segment

MOST_ROWS, MOST_NEW_ROWS = 4_000, 10_000


def fitted(X: pd.DataFrame, y: np.ndarray, pool: str, seed: int) -> tuple:
    """The classifier, and the time of both searches as a share of its build's."""
    start = time.process_time()
    model = DynamicSelectionClassifier(pool, rule="cvm", random_state=seed).fit(X, y)
    built = time.process_time()
    model.broad_regions(), model.segments()
    return model, (time.process_time() - built) / (built - start)


def of_regions(insight: Insight, answers: np.ndarray, right: np.ndarray) -> dict[str, float]:
    """On the disputed new rows."""
    regions, history = insight.broad.regions, insight.history
    disputed = (answers != answers[:, :1]).any(axis=1)
    answers, right = answers[disputed], right[disputed]
    at = insight.broad.locate(answers)
    claims = np.array([region.standing.accuracy for region in regions])[at]
    known = np.concatenate([region.rows for region in regions if region.disputed])
    one_region = (history.answers[0, known] == history.y[known, None]).mean(axis=0)
    one, exact, broad = (
        np.mean((claim - right) ** 2)
        for claim in (one_region, insight.decider.held_out.local_accuracy(answers), claims)
    )
    held = [
        (ends[:, 0] <= real) & (real <= ends[:, 1])
        for number, region in enumerate(regions)
        if (at == number).sum() >= 100
        for ends, real in [(region.standing.intervals, right[at == number].mean(axis=0))]
    ]
    return {
        "disputed regions": sum(region.disputed for region in regions),
        "smallest": min(len(region.rows) for region in regions if region.disputed),
        "gain kept": 100 * (one - broad) / (one - exact),
        "best claimed": 100 * claims.max(axis=1).mean(),
        "best real": 100 * right[np.arange(len(at)), claims.argmax(axis=1)].mean(),
        "ranges held": 100 * np.mean(held) if held else np.nan,
    }


def of_segment(segment: Segment, best: int, inside: np.ndarray, right: np.ndarray) -> dict:
    """It holds if, on new rows, the difference that defines its kind has the same sign."""
    here, elsewhere, j = right[inside].mean(axis=0), right[~inside].mean(axis=0), segment.model
    holds = {
        "weak": here[j] < elsewhere[j],
        "blind_spot": here[best] - here[j] > max(0, elsewhere[best] - elsewhere[j]),
        "specialist": here[j] > here[best],
    }[segment.kind]
    off = 100 * (segment.here.accuracy[j] - here[j])
    return {"kind": segment.kind, "holds": 100 * holds, "too high": off, "off by": abs(off)}


def on_real_table(source: str, pool: str, seed: int) -> tuple[dict, list[dict]]:
    path, target, drop = (*source.split(":"), "", "")[:3]
    table = read_table(path, target=target or "auto", drop=[*filter(None, drop.split(","))])
    order, y = np.random.default_rng(seed).permutation(len(table.X)), table.y.to_numpy()
    train, new, _ = np.split(order, np.cumsum([min(MOST_ROWS, len(y) * 4 // 5), MOST_NEW_ROWS]))
    model, share = fitted(table.X.iloc[train], y[train], pool, seed)
    rows, poll = model._read_and_asked(table.X.iloc[new])
    insight, right = model._insight, model.classes_[poll.answers] == y[new, None]
    regions = {"table": table.name, **of_regions(insight, poll.answers, right), "time": 100 * share}
    return regions, [
        of_segment(segment, insight.best, inside, right)
        for segment in insight.segments
        if (inside := rows_where(segment.where, rows.coded)).any()
    ]


def with_planted_box(rows: int, boxed_errors: float, seed: int) -> tuple[bool, bool]:
    """Whether any weak segment is reported, and whether one shares half its union with the box."""
    rng = np.random.default_rng([seed, rows])
    frame = pd.DataFrame(rng.random((rows, 8)).round(3)).add_prefix("x")
    frame = frame.assign(c=rng.choice([*"abcd"], rows), d=rng.choice([*"uvw"], rows))
    box = ((frame["x0"] > 1 - 0.1**0.5) & (frame["x1"] < 0.1**0.5)).to_numpy()
    y, wrong = rng.random(rows) < 0.5, rng.random(rows) < np.where(box, boxed_errors, 0.15)
    frame = frame.assign(said=np.where(y ^ wrong, "yes", "no"), label=np.where(y, "yes", "no"))
    run = build_run(frame, target="label", predictions="said", require=[*frame.columns[:10]])
    weak = [segment.rows for segment in run.insight.segments if segment.kind == "weak"]
    return bool(weak), any(3 * box[found].sum() >= len(found) + box.sum() for found in weak)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--generated", type=int, default=100, help="tables of each kind")
    parser.add_argument("--large", type=int, default=200_000, help="rows of the table to time")
    parser.add_argument("--pool", default="default")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    found = [on_real_table(t, args.pool, seed) for t in args.tables for seed in range(args.splits)]
    if found:
        regions = pd.DataFrame([regions for regions, _ in found])
        means = regions.groupby("table", sort=False).mean()
        print(pd.concat([means, means.mean().to_frame("mean").T]).round(1).to_string())
        print(regions[["disputed regions", "smallest", "time"]].agg(["min", "max"]).round(1))
    if len(segments := pd.DataFrame([one for _, of_run in found for one in of_run])):
        both = pd.concat([segments, segments.assign(kind="all")]).groupby("kind")
        print(both.mean().assign(count=both.size()).round(1).to_string(), flush=True)
    for rows in (1_000, 4_000) if args.generated else ():
        even, boxed = (
            np.mean(
                [with_planted_box(rows, errors, seed) for seed in range(args.generated)], axis=0
            )
            for errors in (0.15, 0.4)
        )
        print(f"{rows:,} rows: even errors give {even[0]:.0%}; the box is found in {boxed[1]:.0%}")
    if args.large:
        frame = generated_table(args.large)
        share = fitted(frame.iloc[:, :-1], frame["label"].to_numpy(), args.pool, 0)[1]
        print(f"At {args.large:,} rows, both searches take {share:.1%} of the build's CPU time")


if __name__ == "__main__":
    main()
