"""How long one row takes, beside scikit-learn's one-hot, scaler and logistic regression.

    python benchmarks/one_row.py TABLE [--costs FILE.toml] [--rows 200]

With prices the run is a route. Each figure is the median over the rows, as a ratio to the
pipeline's.
"""

# Short form: clinic --costs clinic.toml --rows 3 --most 150

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from dstui import build_run, read_table


def median_time(answer, rows) -> float:
    answer(rows[0])
    times = []
    for row in rows:
        started = time.perf_counter()
        answer(row)
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table")
    parser.add_argument("--costs")
    parser.add_argument("--predictions")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--most", type=int, default=10_000, help="rows to learn from")
    args = parser.parse_args()
    table = read_table(args.table)
    X, y = table.X.head(args.most), table.y.head(args.most)
    numeric = list(X.select_dtypes("number"))
    scaler = StandardScaler()
    columns = make_column_transformer(
        (
            make_pipeline(SimpleImputer(), scaler) if X[numeric].isna().any(axis=None) else scaler,
            numeric,
        ),
        (OneHotEncoder(handle_unknown="ignore"), [name for name in X if name not in numeric]),
    )
    pipeline = make_pipeline(columns, LogisticRegression(max_iter=500)).fit(X, y)
    options = {"costs": args.costs, "spend": "auto", "learners": None} if args.costs else {}
    run = build_run(X.assign(**{y.name: y}), target=y.name, predictions=args.predictions, **options)
    answerers = {run.rule: run.classifier.predict}
    if args.costs:
        answerers["route, as a frame"] = run.classifier.route
    else:
        answerers["logistic"] = run.answering_by("logistic").classifier.predict
    frames = [X.iloc[[i]] for i in range(args.rows)]
    records = X.head(args.rows).to_dict("records")
    for name, answer in answerers.items():
        theirs = median_time(pipeline.predict, frames)
        ours = [median_time(answer, rows) / theirs for rows in (frames, records)]
        started = time.perf_counter()
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(answer, records))
        threaded = (time.perf_counter() - started) / len(records) / theirs
        print(
            f"{name}: {ours[0]:.2f} for a frame, {ours[1]:.2f} for a dict and {threaded:.2f} from "
            f"four threads. The pipeline takes {1000 * theirs:.1f} ms."
        )


if __name__ == "__main__":
    main()
