"""The two small optimisations behind DW, each solved for a whole batch of problems at once."""

import numpy as np

from dstui.arrays import Floats, Integers

_MAX_STEPS = 50
_SETTLED = 1e-3
"""A gain in log likelihood that is not worth another step."""

_BOLD_ROUNDS = 8


def least_quadratic(curvature: Floats, target: Floats, bounded: int) -> Floats:
    """For each positive definite H and t, the x that minimises x'Hx/2 − t'x.

    The first `bounded` entries of x may not be negative. This is block principal pivoting.
    """
    size = target.shape[1]
    best, free = np.zeros(target.shape), np.ones(target.shape, dtype=bool)
    unsolved = np.arange(len(target))
    for round_ in range(_BOLD_ROUNDS + 20 * size):
        H, t, used = curvature[unsolved], target[unsolved], free[unsolved]
        system = np.where(used[:, :, None] & used[:, None, :], H, np.eye(size))
        x = np.linalg.solve(system, (t * used)[..., None])
        best[unsolved] = x[..., 0]
        wrong = np.where(used, x[..., 0], (H @ x)[..., 0] - t) < -1e-10
        wrong[:, bounded:] = False
        if round_ >= _BOLD_ROUNDS:  # Swapping one at a time is slower, but cannot go in circles.
            wrong &= wrong.cumsum(axis=1) == 1
        free[unsolved] ^= wrong
        unsolved = unsolved[wrong.any(axis=1)]
        if not len(unsolved):
            break
    best[:, :bounded] = best[:, :bounded].clip(0)
    return best


def likeliest(
    logs: Floats, y: Integers, worth: float, prior: Floats, pull: Floats
) -> tuple[Floats, Floats]:
    """The weights ≥ 0 and class offsets for which softmax(weights · logs + offsets) best fits y.

    `logs` is problems × models × classes × entries, and each entry counts as `worth` rows. `prior`
    and `pull`, for the weights and then the offsets, are a Gaussian's mean and precision.
    """
    n_problems, n, n_classes, _ = logs.shape
    truth = (np.arange(n_classes)[:, None] == y).astype(logs.dtype)

    def judged(fit: Floats) -> tuple[Floats, Floats]:
        narrow = fit.astype(logs.dtype)
        scores = np.einsum("pa,paci->pci", narrow[:, :n], logs) + narrow[:, n:, None]
        scores -= scores.max(axis=1, keepdims=True)
        shares = np.exp(scores)
        totals = shares.sum(axis=1, keepdims=True)
        losses = np.log(totals[:, 0]) - scores[:, y, np.arange(len(y))]
        penalty = (fit - prior) ** 2 @ pull / 2
        return worth * losses.sum(axis=1, dtype=float) + penalty, shares / totals

    # Newton's method overshoots from an overconfident start, so it starts modest.
    fit = np.tile(prior / 2, (n_problems, 1))
    loss, shares = judged(fit)
    for _ in range(_MAX_STEPS):
        slope, curvature = _derivatives(logs, shares, truth)
        slope, curvature = worth * slope + pull * (fit - prior), worth * curvature + np.diag(pull)
        step = least_quadratic(curvature, (curvature @ fit[..., None])[..., 0] - slope, n) - fit
        unsettled = -(slope * step).sum(axis=1) > _SETTLED
        if not unsettled.any():
            fit += step
            break
        for _ in range(20):
            new_loss, shares = judged(fit + step)
            overshot = unsettled & (new_loss > loss + _SETTLED)
            if not overshot.any():
                break
            step[overshot] /= 2
        fit, loss = fit + step, new_loss
    return fit[:, :n], fit[:, n:]


def _derivatives(logs: Floats, shares: Floats, truth: Floats) -> tuple[Floats, Floats]:
    """The gradient and Hessian of the summed log loss, by the weights and then the offsets."""
    n_problems, n, n_classes, _ = logs.shape
    centred = logs - np.einsum("paci,pci->pai", logs, shares)[:, :, None]
    weighted = centred * shares[:, None]
    flat = (n_problems, n, -1)
    by_weights = weighted.reshape(flat) @ centred.reshape(flat).transpose(0, 2, 1)
    across, expected = weighted.sum(axis=3), shares.sum(axis=2)
    by_offsets = expected[:, None] * np.eye(n_classes) - shares @ shares.transpose(0, 2, 1)
    slope = np.c_[-centred.reshape(flat) @ truth.ravel(), expected - truth.sum(axis=1)]
    return slope, np.block([[by_weights, across], [across.transpose(0, 2, 1), by_offsets]])
