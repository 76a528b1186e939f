"""Making each model's probabilities true to the held-out rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats, Integers
from dstui.selection.history import History
from dstui.selection.newton import likeliest

FLOOR = 0.001
"""Added before a logarithm, so that a model's "never" can be softened. Less if a class is rare."""

PULL = 2.0
_LEAST_FLOOR = 1e-4
_MAX_ENTRIES = 30_000
_MAX_CELLS = 4_000_000


@dataclass(frozen=True)
class Entries:
    """What the models said of held-out rows, one entry for a row in a repeat.

    Each entry counts as `worth` rows, since repeats and the rows of one group are no new evidence.
    """

    answers: Integers
    probabilities: Floats
    y: Integers
    worth: float

    @classmethod
    def of(cls, history: History) -> "Entries":
        n = len(history.names)
        return cls(
            history.answers.reshape(-1, n),
            history.probabilities.reshape(-1, n, history.n_classes),
            np.tile(history.y, history.n_repeats),
            history.row_worth / history.n_repeats,
        )

    @classmethod
    def sampled(cls, history: History) -> "Entries":
        """All of them or, if they are many, a random sample."""
        m, total = len(history.y), len(history.y) * history.n_repeats
        size = min(total, _MAX_ENTRIES, _MAX_CELLS // (len(history.names) * history.n_classes))
        kept = np.sort(np.random.default_rng(0).choice(total, size, replace=False))
        at = np.divmod(kept, m)
        worth = min(1, m / size) * history.row_worth
        return cls(history.answers[at], history.probabilities[at], history.y[at[1]], worth)

    @property
    def rows(self) -> float:
        """What they are worth together."""
        return self.worth * len(self.y)

    def logs(self, floor: float) -> Floats:
        """The log probabilities as models × classes × entries, the order that sums fastest."""
        turned = np.ascontiguousarray(self.probabilities.transpose(1, 2, 0), dtype=np.float32)
        return np.log(turned + floor)


class Calibration:
    """A power for each model and an offset for each of its classes, on the scale of log odds.

    It makes a tree's certainty and a forest's caution comparable. No power is negative: on labels
    that are noise, held-out answers lean to the wrong class, and reversing them would seem a gain.
    """

    def __init__(self, history: History) -> None:
        entries, counts = Entries.sampled(history), np.bincount(history.y)
        rarest = counts[counts > 0].min() / len(history.y)
        self.floor = float(np.clip(rarest / 20, _LEAST_FLOOR, FLOOR))
        unchanged = np.r_[1.0, np.zeros(history.n_classes)]
        logs, pull = entries.logs(self.floor)[:, None], np.full(len(unchanged), PULL)
        powers, offsets = likeliest(logs, entries.y, entries.worth, unchanged, pull)
        self._powers, self._offsets = powers.astype(np.float32), offsets.astype(np.float32)

    def apply(self, probabilities: Floats) -> Floats:
        return softmax(np.log(probabilities + self.floor) * self._powers + self._offsets, axis=-1)
