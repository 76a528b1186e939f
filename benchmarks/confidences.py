"""DW on labels with confidences, against logistic stacking of the same columns.

    python benchmarks/confidences.py faces.csv reviews.csv digits.csv [--shuffles 5] [--bare]

Each table has columns NAME and NAME_confidence, and its class last. Both learn from the first half
of the rows and are judged on the second; --shuffles adds the mean over other halves. The plain
stack gets each label's indicators and each confidence, the crossed one also their products, and
both choose their penalty by cross-validation. With --bare, nobody gets the confidences.
"""
# Short form: --help

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegressionCV

from dstui import build_run


def stacked(frame: pd.DataFrame, models: list[str], half: int, crossed: bool) -> np.ndarray:
    blocks = []
    for name in models:
        blocks.append(labels := pd.get_dummies(frame[name]).to_numpy(float))
        if f"{name}_confidence" in frame:
            sure = frame[[f"{name}_confidence"]].to_numpy(float)
            sure = (sure - sure[:half].mean()) / sure[:half].std()
            blocks += [sure, *[labels * sure] * crossed]
    X, y = np.hstack(blocks), frame.iloc[:, -1]
    stack = LogisticRegressionCV(Cs=[0.1, 1, 10], cv=3, scoring="neg_log_loss", max_iter=300)
    return stack.fit(X[:half], y[:half]).predict_proba(X[half:])


def judged(frame: pd.DataFrame, bare: bool) -> pd.DataFrame:
    models = [name for name in frame if f"{name}_confidence" in frame]
    half, target = len(frame) // 2, frame.columns[-1]
    frame = frame[[*models, target]] if bare else frame
    # A bare label that mostly declines must be asked for in full.
    named = [f"{name}: label={name}" for name in models] if bare else models
    run = build_run(frame[:half], target=target, predictions=named)
    chances = {
        "DW": run.classifier.predict_proba(frame[half:].drop(columns=target)),
        "plain stack": stacked(frame, models, half, crossed=False),
        "crossed stack": stacked(frame, models, half, crossed=True),
    }
    y = pd.Index(run.classifier.classes_).get_indexer(frame[target][half:])
    figures = {
        name: {
            "accuracy": 100 * (shares.argmax(axis=1) == y).mean(),
            "confidence": 100 * shares.max(axis=1).mean(),
            "log loss": -np.log(shares[np.arange(len(y)), y].clip(1e-6)).mean(),
        }
        for name, shares in chances.items()
    }
    return pd.DataFrame(figures).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--shuffles", type=int, default=0)
    parser.add_argument("--bare", action="store_true")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for path in args.tables:
        frame = pd.read_csv(path, dtype=str)
        print(f"{path.stem}, in its own order\n{judged(frame, args.bare).round(3)}")
        if args.shuffles:
            others = (frame.sample(frac=1, random_state=seed) for seed in range(args.shuffles))
            mean = (
                sum(judged(other.reset_index(drop=True), args.bare) for other in others)
                / args.shuffles
            )
            print(f"{path.stem}, mean of {args.shuffles} other halves\n{mean.round(3)}")


if __name__ == "__main__":
    main()
