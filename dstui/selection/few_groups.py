"""Doubt about whether the models know anything, when rows come in groups. Ours.

Thirty patients give thirty facts, however many rows each has. Among so few, chance patterns are
strong, and no penalty on DW's parameters removes them all.
"""

import numpy as np
from scipy.special import expit, gammaln

from dstui.arrays import Floats
from dstui.evidence import Evidence
from dstui.selection.history import History

ODDS_AGAINST_SKILL = 40
"""The clearest of many models is tested, so luck must be ruled out firmly."""

ODDS_AGAINST_UNEVEN_CLASSES = 3


class GroupDoubt:
    """Mixes probabilities with the class shares, by the chance that the models have no skill."""

    def __init__(self, history: History) -> None:
        evidence = Evidence(np.ones(len(history.y)), history.groups)
        truth = np.eye(history.n_classes)[history.y]
        self._shares = _believed_shares(evidence.mean(truth), evidence.units)
        self.belief = _belief_in_skill(history, evidence, truth)

    def apply(self, probabilities: Floats) -> Floats:
        return self.belief * probabilities + (1 - self.belief) * self._shares


def _belief_in_skill(history: History, evidence: Evidence, truth: Floats) -> float:
    """Skill is probabilities that rise with the true class, from one group to the next."""
    said = history.probabilities.mean(axis=0)
    agreement = np.einsum("ijc,ic->ij", said - said.mean(axis=0), truth - truth.mean(axis=0))
    assert history.groups is not None
    by_group = np.zeros((history.groups.max() + 1, agreement.shape[1]))
    np.add.at(by_group, history.groups, agreement)
    by_group = by_group[np.unique(history.groups)]
    error = by_group.std(axis=0) * np.sqrt(len(by_group) / max(len(by_group) - 1, 1))
    t = (by_group.mean(axis=0) * np.sqrt(len(by_group)) / np.maximum(error, 1e-9)).max()
    # The likelihood ratio of Student's t, which few groups cannot make large by luck.
    log_ratio = len(by_group) / 2 * np.log1p(max(t, 0) ** 2 / max(len(by_group) - 1, 1))
    return float(expit(log_ratio - np.log(ODDS_AGAINST_SKILL)))


def _believed_shares(shares: Floats, units: float) -> Floats:
    """The observed shares, or equal ones as far as those explain the groups as well."""
    n, counts = len(shares), shares * units
    log_uneven = gammaln(n) + gammaln(counts + 1).sum() - gammaln(units + n)
    uneven = expit(log_uneven + units * np.log(n) - np.log(ODDS_AGAINST_UNEVEN_CLASSES))
    return np.asarray(uneven * (counts + 1) / (units + n) + (1 - uneven) / n)
