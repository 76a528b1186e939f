"""How DW weighs the models.

A blend averages the models' calibrated probabilities, and is the safer with few rows. A pool adds
their log probabilities, and is the sharper with many. The history decides between them. On a
small table, or where the models give only labels, a correction that knows each model's confusions
joins them.
"""

import numpy as np
from scipy.special import expit, log_softmax, softmax, xlogy

from dstui.arrays import Floats, Integers
from dstui.decide.calibration import Calibration, Entries
from dstui.decide.dw.local_weights import LocalBlend, LocalPool, errors_of, least_error_weights
from dstui.decide.newton import likeliest
from dstui.decide.recipe import Recipe
from dstui.learners.logistic_fit import fit_logistic
from dstui.selection.history import DECLINED, History
from dstui.stored import stored

_MOST_STEPS = 300


@stored
class Correction:
    """One logistic regression on the square roots of all the models' probabilities.

    The blend and the pool weigh a model alike for every class, though it may confuse only two.
    """

    centre: Floats
    slopes: Floats
    offsets: Floats

    @classmethod
    def learn(cls, entries: Entries, recipe: Recipe) -> "Correction":
        roots, n_classes = roots_of(entries.probabilities), entries.probabilities.shape[-1]
        centre = roots.mean(axis=0)  # centred columns take the solver far fewer steps
        worth = entries.worth / recipe.correction_pull
        fit = fit_logistic(roots - centre, entries.y, n_classes, worth, _MOST_STEPS)
        return cls(centre, *fit[:2])

    def apply(self, probabilities: Floats) -> Floats:
        scores = (roots_of(probabilities) - self.centre) @ self.slopes.T + self.offsets
        return np.asarray(softmax(scores, axis=1))


@stored
class Weighting:
    """A part is None where it has no share."""

    calibration: Calibration
    local_pool: LocalPool | None
    local_blend: LocalBlend | None
    correction: Correction | None
    pool_share: float
    correction_share: float

    @classmethod
    def learn(cls, history: History, calibration: Calibration, recipe: Recipe) -> "Weighting":
        entries, floor = Entries.sampled(history, recipe), calibration.floor
        calibrated = calibration.apply(entries.probabilities)
        logs, prior = entries.logs(floor), _pool_prior(entries, calibrated, recipe)
        (weights,), (offsets,) = likeliest(logs[None], entries.y, entries.worth, *prior)
        pooled = log_softmax(np.tensordot(weights, logs, 1) + offsets[:, None], axis=0)
        blended = _blend_likelihood(calibrated, entries.y, recipe)
        lead = pooled[entries.y, np.arange(len(entries.y))].sum() - blended
        pool_share = _pool_share(entries, lead, recipe)
        correction_share = _correction_share(entries, blended, recipe)
        return cls(
            calibration,
            LocalPool.learn(entries, floor, weights, offsets, recipe) if pool_share > 0 else None,
            LocalBlend.learn(entries, calibrated, recipe) if pool_share < 1 else None,
            Correction.learn(entries, recipe) if correction_share else None,
            pool_share,
            correction_share,
        )

    def blend(self, answers: Integers, probabilities: Floats) -> tuple[Floats, Floats]:
        """Class probabilities (rows × classes), and each model's say (rows × models)."""
        rows, n, n_classes = probabilities.shape
        shares, say = np.zeros((rows, n_classes)), np.zeros((rows, n))
        parts = []
        if self.local_pool:
            parts.append((self.pool_share, *self.local_pool.blend(answers, probabilities)))
        if self.local_blend:
            calibrated = self.calibration.apply(probabilities)
            parts.append((1 - self.pool_share, *self.local_blend.blend(answers, calibrated)))
        for part, its_shares, its_say in parts:
            shares += part * its_shares
            say += part * its_say
        if self.correction:
            shares += self.correction_share * (self.correction.apply(probabilities) - shares)
        return shares, say


def roots_of(probabilities: Floats) -> Floats:
    rows, n, n_classes = probabilities.shape
    return np.sqrt(probabilities.reshape(rows, n * n_classes), dtype=float)


def _pool_prior(entries: Entries, calibrated: Floats, recipe: Recipe) -> tuple[Floats, Floats]:
    """Where the weights and offsets are pulled, and how hard.

    Many rows show which model is best, and the pool should then need evidence to depart from it.
    """
    rows, n, n_classes = calibrated.shape
    weights, pull = np.full(n, 1 / n), recipe.pool_pull
    if entries.rows > recipe.small_rows:
        likelihoods = np.log(calibrated[np.arange(rows), :, entries.y].clip(1e-12)).sum(axis=0)
        # Copies of one model must stay alike, whichever comes first.
        leading = np.isclose(likelihoods, likelihoods.max(), rtol=1e-9)
        weights, pull = leading / leading.sum(), recipe.leader_pull
    return np.r_[weights, np.zeros(n_classes)], np.full(n + n_classes, pull)


def _pool_share(entries: Entries, lead: float, recipe: Recipe) -> float:
    """Rounded, so that a part with next to no say need not be learned or kept."""
    handicap = recipe.handicap - entries.rows / recipe.rows_per_point
    earned = float(expit(entries.worth * lead - handicap))
    most = max(entries.rows / recipe.small_rows, entries.worth * lead / recipe.sure_lead)
    return round(min(earned, float(most)), 1)


def _correction_share(entries: Entries, blend_likelihood: float, recipe: Recipe) -> float:
    counts = np.bincount(entries.y)
    signal = entries.worth * (blend_likelihood - xlogy(counts, counts / counts.sum()).sum())
    if signal < recipe.least_signal:
        return 0.0
    rows_a_class = entries.rows / entries.probabilities.shape[-1]
    bare = (entries.probabilities.max(axis=-1) == 1) | (entries.answers == DECLINED)
    if recipe.bare_label_rows and bare.all():
        rise, most = recipe.bare_label_rows, 0.5
    elif entries.rows <= recipe.small_rows:
        rise, most = recipe.correction_rows, recipe.correction_share
    else:
        return 0.0
    return round(float(np.interp(rows_a_class, rise, (0, most))), 1)


def _blend_likelihood(calibrated: Floats, y: Integers, recipe: Recipe) -> float:
    """The log likelihood of the one blend that is best for all entries."""
    errors = errors_of(calibrated, y).transpose(1, 0, 2).reshape(calibrated.shape[1], -1)
    (weights,) = least_error_weights((errors @ errors.T)[None].astype(float), recipe.ridge)
    return float(np.log((calibrated[np.arange(len(y)), :, y] @ weights).clip(1e-12)).sum())
