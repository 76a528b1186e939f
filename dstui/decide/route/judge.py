"""The classes' chances, given one set of sources and whatever is free."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.newton import likeliest
from dstui.decide.route.line import ColumnTerms, Design, ModelTerms
from dstui.decide.route.sources import Held, RouteInputs
from dstui.stored import storable

TREES = 100
"""For all the classes together, since each class takes a tree of its own in a round."""
ROUNDS = (12, 50)
PULL = 2.0
_MOST_BLENDED_CELLS = 30_000


@storable
@dataclass(frozen=True, eq=False)
class Blend:
    """A weight for each member's scores, and an offset for each class."""

    weights: Floats
    offsets: Floats

    @classmethod
    def of(cls, scores: Floats, y: Integers) -> "Blend":
        """From held-out scores, members × rows × classes. Useless ones leave the class shares."""
        n_members, n, n_classes = scores.shape
        shares = np.log(np.bincount(y, minlength=n_classes) + 0.5)
        shares -= shares.mean()
        if not n_members:
            return cls(np.empty(0), shares)
        every = -(-n * n_classes // _MOST_BLENDED_CELLS)
        kept = np.argsort(y, kind="stable")[::every]
        logs = np.ascontiguousarray((scores[:, kept] - shares).transpose(0, 2, 1), np.float32)
        prior = np.r_[np.full(n_members, 1 / n_members), shares]
        weights, offsets = likeliest(logs[None], y[kept], 1.0, prior, np.full(len(prior), PULL))
        return cls(weights[0], offsets[0] - weights.sum() * shares)

    def chances(self, scores: Floats) -> Floats:
        summed = np.tensordot(self.weights, scores, 1) + self.offsets
        odds = np.exp(summed.clip(-300, 300))
        return np.asarray(odds / (odds @ np.ones(len(self.offsets)))[:, None])


@storable
@dataclass(frozen=True, eq=False)
class Judge:
    """A blend of a regression's weights `line` and of LightGBM's `trees`. Either may be absent."""

    held: Held
    columns: tuple[ColumnTerms, ...]
    models: tuple[ModelTerms, ...]
    line: Floats | None
    trees: str | None
    blend: Blend

    def chances(self, inputs: RouteInputs) -> Floats:
        n, n_classes, scores = len(inputs), len(self.blend.offsets), []
        if self.line is not None:
            numbers = [terms.numbers(inputs) for terms in self.columns]
            said = [terms.numbers(inputs) for terms in self.models]
            scores.append(Design(numbers, said, n, n_classes).scores(self.line))
        if self.trees is not None:
            from lightgbm import Booster  # slow, and only columns need it

            values = inputs.values[:, [terms.column for terms in self.columns]]
            scores.append(tree_scores(Booster(model_str=self.trees), values))
        return self.blend.chances(np.reshape(scores, (len(scores), n, n_classes)))


def grown_trees(values: Floats, nominal: Mask, y: Integers, n_classes: int) -> Any:
    from lightgbm import Booster, Dataset

    rounds = int(np.clip(TREES // (2 if n_classes == 2 else n_classes), *ROUNDS))
    settings = {
        "objective": "binary" if n_classes == 2 else "multiclass",
        "num_class": 1 if n_classes == 2 else n_classes,
        "learning_rate": min(0.4, 7 / rounds),
        "num_leaves": 8,
        "min_data_in_leaf": int(np.clip(len(y) // 40, 3, 10)),
        "lambda_l2": 3.0,
        "max_delta_step": 4.0,
        "max_bin": 255,
        "min_data_per_group": 20,
        "num_threads": 1,
        "force_col_wise": True,
        "deterministic": True,
        "verbosity": -1,
    }
    categorical = np.flatnonzero(nominal).tolist()
    trees = Booster(settings, Dataset(values, y, categorical_feature=categorical, params=settings))
    for _ in range(rounds):
        trees.update()
    return trees


def tree_scores(trees: Any, values: Floats) -> Floats:
    scores = trees.predict(values, raw_score=True, num_threads=1)
    return np.asarray(np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores)
