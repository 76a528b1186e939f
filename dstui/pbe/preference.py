"""Time preferences: the paper's discount and single prediction, and our fixed horizon."""

import math
from dataclasses import dataclass

import numpy as np

from dstui.arrays import Floats
from dstui.pbe.settings import RankSettings


@dataclass(frozen=True)
class Preference:
    """T(t): a spike at `predict_at`, or flat for `horizon` predictions, or else γ^t."""

    gamma: float = 1.0
    horizon: int | None = None
    predict_at: int | None = None

    @classmethod
    def of(cls, settings: RankSettings) -> "Preference":
        return cls(settings.discount, settings.horizon, settings.predict_at)

    def weights(self, rows: int) -> Floats:
        """T(t) after t = 0 … rows − 1 examples, summing to 1. The rows cap the wait."""
        t = np.arange(rows)
        if self.predict_at is not None:
            weights = 1.0 * (t == min(self.predict_at, rows - 1))
        elif self.horizon is not None:
            weights = 1.0 * (t < self.horizon)
        else:
            weights = np.exp(np.maximum(t * math.log(self.gamma), -200))  # denormals are slow
        return weights / weights.sum()

    def mean_examples(self, rows: int) -> float:
        """H, the examples seen before the average prediction that matters."""
        return float(self.weights(rows) @ np.arange(rows))

    def log_share_after(self, needs: Floats) -> Floats:
        """The log of the share of T's integral, from t = 1 on, that lies past `needs`."""
        if self.predict_at is not None:
            return np.where(needs <= self.predict_at, 0.0, -np.inf)
        if self.horizon is not None:
            with np.errstate(divide="ignore"):
                return np.log(np.clip((self.horizon + 1 - needs) / self.horizon, 0, 1))
        return (needs - 1) * math.log(self.gamma)
