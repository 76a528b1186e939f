"""95% intervals for an accuracy."""

from typing import Any

import numpy as np
from scipy.special import betaincinv

from dstui.arrays import Floats

_Z = 1.959964


def wilson(share: Any, rows: Any) -> tuple[Floats, Floats]:
    pull = _Z**2 / rows
    centre = (share + pull / 2) / (1 + pull)
    half = _Z * np.sqrt(share * (1 - share) / rows + pull / (4 * rows)) / (1 + pull)
    return _holding(share, centre - half, centre + half)


def beta(share: Any, weight: Any) -> tuple[Floats, Floats]:
    """The middle of a Beta distribution with this mean, worth `weight` rows."""
    right, wrong = share * weight, (1 - share) * weight
    return _holding(share, betaincinv(right, wrong, 0.025), betaincinv(right, wrong, 0.975))


def _holding(share: Any, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    # Rounding, or a very skewed Beta, can leave the estimate just outside.
    return np.fmin(low, share).clip(0, 1), np.fmax(high, share).clip(0, 1)
