"""The classes' chances, given one set of sources and whatever is free."""

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.decide.newton import likeliest
from dstui.decide.route.line import ColumnTerms, ModelTerms, RowTerms
from dstui.decide.sources import Held
from dstui.learners.lightgbm_trees import Trees
from dstui.stored import stored

PULL = 2.0
_MOST_BLENDED_CELLS = 30_000


@stored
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


@stored
class Judge:
    """A blend of a regression's weights `line` and of LightGBM's `trees`. Either may be absent."""

    held: Held
    columns: tuple[ColumnTerms, ...]
    models: tuple[ModelTerms, ...]
    line: Floats | None
    trees: Trees | None
    blend: Blend

    def chances(self, reading: RowTerms, rows: Integers) -> Floats:
        n, n_classes, scores = len(rows), len(self.blend.offsets), []
        if self.line is not None:
            scores.append(
                reading.design(self.columns, self.models, rows, n_classes).scores(self.line)
            )
        if self.trees is not None:
            values = reading.inputs.values[rows][:, [terms.column for terms in self.columns]]
            scores.append(self.trees.scores(values))
        return self.blend.chances(np.reshape(scores, (len(scores), n, n_classes)))
