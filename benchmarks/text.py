"""Text, beside a logistic regression on TF-IDF and one on a sentence encoder.

    python benchmarks/text.py TABLE.csv... [--seeds 3] [--parts accuracy local growth] [--embed]
    [--teacher COLUMN]

A table has a column `text`, and its class is `label` or else `type`. `local` takes the answers in
the --teacher column as the labels. `growth` makes more texts by pairing those of one class.
"""

# Short form: TEXTS --seeds 1 --parts accuracy local --teacher label

import argparse
import resource
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from dstui import build_run


def halves(table: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = table.drop_duplicates("text").sample(frac=1, random_state=200 + seed)
    return rows[: 2 * len(rows) // 3], rows[2 * len(rows) // 3 :]


def accuracy(table: pd.DataFrame, seed: int, args: argparse.Namespace) -> dict[str, float]:
    """Percent right on a third of the rows, and the CPU seconds of the default build."""
    old, new = halves(table[["text", "label"]], seed)
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    said = {}
    for name, terms in ("TF-IDF, words", words), ("TF-IDF, and runs", make_union(words, runs)):
        peer = make_pipeline(terms, LogisticRegression(C=20, max_iter=200))
        said[name] = peer.fit(old["text"], old["label"]).predict(new["text"])
    start = time.process_time()
    run = build_run(old, target="label", random_state=seed)
    seconds, said["dstui"] = time.process_time() - start, run.classifier.predict(new)
    if args.embed:
        run = build_run(old, target="label", random_state=seed, embed=True)
        encode = run.dataset.training.encoder.encode
        peer = LogisticRegression(C=20, max_iter=500).fit(
            encode(old["text"].tolist()), old["label"]
        )
        said["encoder"] = peer.predict(encode(new["text"].tolist()))
        said["dstui --embed"] = run.classifier.predict(new)
    return {name: 100 * np.mean(own == new["label"]) for name, own in said.items()} | {
        "seconds": seconds
    }


def local(table: pd.DataFrame, seed: int, args: argparse.Namespace) -> dict[str, float]:
    """Percent of new rows answered locally, and unlike the teacher, with --max-errors 0.1."""
    if args.teacher not in table:
        return {}
    (old, new), found = halves(table[["text", args.teacher]].dropna(), seed), {}
    for embed in dict.fromkeys([False, args.embed]):
        run = build_run(old, target=args.teacher, max_errors=0.1, embed=embed, random_state=seed)
        answers, how = run.classifier.route(new[["text"]]), ", --embed" * embed
        wrong = (answers["prediction"] != new[args.teacher]) & ~answers["to_person"]
        found[f"local{how}"] = 100 * (1 - answers["to_person"].mean())
        found[f"unlike{how}"] = 100 * wrong.mean()
    return found


def growth(table: pd.DataFrame, seed: int, args: argparse.Namespace) -> dict[str, float]:
    """CPU seconds for 10,000 and 100,000 texts, and the most memory so far."""
    found, rng = {}, np.random.default_rng(seed)
    for size in 10_000, 100_000:
        rows = (
            table[["text", "label"]]
            .sample(size, replace=True, random_state=seed)
            .reset_index(drop=True)
        )
        rows["text"] += " " + rows.groupby("label")["text"].transform(rng.permutation)
        start = time.process_time()
        build_run(rows, target="label", copies="keep", random_state=seed)
        found[f"{size:,}"] = time.process_time() - start
    return found | {"GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20}


PARTS = {part.__name__: part for part in (accuracy, local, growth)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["accuracy"])
    parser.add_argument("--embed", action="store_true")
    parser.add_argument("--teacher")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    tables = {Path(path).stem: pd.read_csv(path) for path in args.tables}
    tables = {
        n: t if "label" in t else t.rename(columns={"type": "label"}) for n, t in tables.items()
    }
    for part in map(PARTS.get, args.parts):
        means = {
            name: pd.DataFrame([part(table, seed, args) for seed in range(args.seeds)]).mean()
            for name, table in tables.items()
        }
        print(part.__doc__, pd.DataFrame(means).round(1).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
