"""The curves of a comparison, from a rule's held-out chances."""

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.compare.results import Band, Cut, Referral
from dstui.decide.answers import Answers
from dstui.stakes import Stakes

_KEPT_SHARES = np.arange(20, 1, -1) / 20
_FLAGGED_SHARES = np.r_[0.002, 0.005, 0.01, np.arange(1, 51) / 50]
_MOST_BANDS, _FEWEST_BANDS, _ROWS_A_BAND = 10, 3, 30


def referrals(said: Answers, truth: Integers, stakes: Stakes) -> list[Referral]:
    """Rows that are equally sure stay together, so each share is one that a threshold can give."""
    confidence = said.confidence
    risk, right = stakes.expected_cost(said.chances, said.classes), said.classes == truth
    paid = ~right * stakes.weights(truth)
    if not stakes.has_costs:
        thresholds = np.unique(np.quantile(confidence, 1 - _KEPT_SHARES, method="lower"))
    else:
        thresholds = np.unique(np.quantile(risk, _KEPT_SHARES, method="higher"))[::-1]
    found = []
    for threshold in thresholds:
        kept = ~said.referred(stakes, threshold)
        figures = kept.mean(), confidence[kept].min(), right[kept].mean(), paid[kept].mean()
        found.append(Referral(*map(float, (*figures, risk[kept].max()))))
    return found


def catch_curve(chances: Floats, positive: Mask) -> list[Cut]:
    """What flagging the rows with the highest `chances` catches, from the fewest flagged up."""
    if not positive.any():
        return []
    thresholds = np.unique(np.quantile(chances, 1 - _FLAGGED_SHARES, method="lower"))[::-1]
    of_positives = chances[positive]
    return [
        Cut(float(t), float((chances >= t).mean()), float((of_positives >= t).mean()))
        for t in thresholds
    ]


def calibration(said: Answers, truth: Integers, positive: int | None, n_rows: int) -> list[Band]:
    """Bands of about equal rows, by the chance of `positive` or, without one, of the answer."""
    classes = said.classes if positive is None else np.full(len(truth), positive)
    chances = said.chances[np.arange(len(truth)), classes]
    n_bands = int(np.clip(n_rows // _ROWS_A_BAND, _FEWEST_BANDS, _MOST_BANDS))
    edges = np.unique(np.quantile(chances, np.arange(1, n_bands) / n_bands))
    band = np.searchsorted(edges, chances)
    if band.max() == 0:  # nearly all rows tie at the top
        band = (chances == chances.max()).astype(int)
    sizes, stated, real = (np.bincount(band, w) for w in (None, chances, truth == classes))
    return [
        Band(float(stated[b] / sizes[b]), float(real[b] / sizes[b]), float(sizes[b] / len(truth)))
        for b in np.flatnonzero(sizes)
    ]
