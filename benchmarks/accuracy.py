"""Accuracy and honesty of dstui against its peers, on the same pool and 75/25 splits.

.venv/bin/pip install --no-deps deslib
.venv/bin/python benchmarks/accuracy.py TABLE... --deslib
"""

# Short form: IRIS --splits 1 --jobs 1 --pool quick

import argparse
import warnings

import numpy as np
import pandas as pd
from common import plain_pool, preparation
from deslib_peers import deslib_answers
from sklearn.ensemble import RandomForestClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.utils.parallel import Parallel, delayed
from soft_svc import SoftSVC

from dstui import DynamicSelectionClassifier, read_table


def peers(
    X: np.ndarray, y: np.ndarray, new: np.ndarray, seed: int, args: argparse.Namespace
) -> dict:
    pool = plain_pool(args.pool, len(y), seed)
    stack = StackingClassifier(pool, LogisticRegression(max_iter=1000)).fit(X, y)
    soft = [(name, SoftSVC(**e.get_params()) if name == "SVM" else e) for name, e in pool]
    voting = VotingClassifier(soft, voting="soft").fit(X, y)
    answers = {
        "stacking": stack.predict(new),
        "soft voting": voting.predict(new),
        "forest": RandomForestClassifier(random_state=seed).fit(X, y).predict(new),
    }
    if args.deslib:
        answers |= deslib_answers(voting.estimators_, X, y, new, seed)
    return answers


def one_split(path: str, seed: int, args: argparse.Namespace) -> tuple[dict, pd.DataFrame]:
    """Each method's accuracy, and claims beside outcomes on the disputed new rows."""
    warnings.simplefilter("ignore")
    table = read_table(path)
    labels = np.unique(table.y, return_inverse=True)[1]
    stratify = labels if np.bincount(labels).min() > 1 else None
    X, new, y, truth = train_test_split(table.X, labels, stratify=stratify, random_state=seed)
    ours = DynamicSelectionClassifier(args.pool, random_state=seed).fit(X, y)
    poll, paper = ours._asked(new), ours._pool.decider.policy("ds").view
    answers = {rule.upper(): given for rule, given in ours.predict_by_rule(new).items()}
    columns = preparation().fit(X)
    answers |= peers(columns.transform(X), y, columns.transform(new), seed, args)
    accuracies = {name: np.mean(np.asarray(given) == truth) for name, given in answers.items()}

    right = ours.classes_[poll.answers] == truth[:, None]
    views = {
        "held-out view": ours.local_accuracy(new),
        "paper view": paper.local_accuracy(paper.locate(poll.answers, poll.leaves)),
    }
    claims = {}
    for name, local in views.items():
        claims[name, "claimed"] = local.max(axis=1)
        claims[name, "real"] = right[np.arange(len(truth)), local.argmax(axis=1)]
    explained = ours.explain(new)
    claims["DW confidence", "claimed"] = explained["confidence"].to_numpy()
    claims["DW confidence", "real"] = explained["prediction"].to_numpy() == truth
    disputed = (poll.answers != poll.answers[:, :1]).any(axis=1)
    return {"table": table.name, **accuracies}, pd.DataFrame(claims)[disputed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--deslib", action="store_true", help="also KNORA-U and META-DES")
    parser.add_argument("--pool", default="default", choices=["default", "quick"])
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    results = Parallel(args.jobs, verbose=1)(
        delayed(one_split)(path, seed, args) for seed in range(args.splits) for path in args.tables
    )
    scores = pd.DataFrame([scores for scores, _ in results]).set_index("table") * 100
    by_table = scores.groupby("table", sort=False).mean()
    lead = scores.rsub(scores["DW"], axis=0)
    by_table.loc["mean"] = scores.mean()
    by_table.loc["DW's lead"] = lead.mean()
    # The tables are fixed, so only the splits within each one vary.
    by_table.loc["paired s.e."] = lead.groupby("table").sem().pow(2).sum() ** 0.5 / len(args.tables)
    print(by_table.round(2).to_string())
    disputed = pd.concat([claims for _, claims in results])
    honesty = disputed.mean().unstack() * 100
    honesty["too high by"] = honesty["claimed"] - honesty["real"]
    print(f"\nOn {len(disputed):,} disputed new rows:\n{honesty.round(1)}")


if __name__ == "__main__":
    main()
