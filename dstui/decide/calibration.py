"""Making each model's probabilities true to the held-out rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, gammaln, softmax

from dstui.arrays import Floats, Integers
from dstui.decide.newton import likeliest
from dstui.decide.recipe import Recipe
from dstui.evidence import Evidence
from dstui.selection.history import History
from dstui.stored import stored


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
    def sampled(cls, history: History, recipe: Recipe) -> "Entries":
        """All of them or, if they are many, a random sample."""
        m, total = len(history.y), len(history.y) * history.n_repeats
        cells = len(history.names) * history.n_classes
        size = min(total, recipe.most_entries, recipe.most_entry_cells // cells)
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


@stored
class Calibration:
    """A power for each model and an offset for each of its classes, on the scale of log odds.

    It makes a tree's certainty and a forest's caution comparable. No power is negative: on labels
    that are noise, held-out answers lean to the wrong class, and reversing them would seem a gain.
    """

    floor: float
    powers: Floats
    offsets: Floats

    @classmethod
    def learn(cls, history: History, recipe: Recipe) -> "Calibration":
        entries, counts = Entries.sampled(history, recipe), np.bincount(history.y)
        rarest = counts[counts > 0].min() / len(history.y)
        floor = float(np.clip(rarest / 20, *recipe.floors))
        unchanged = np.r_[1.0, np.zeros(history.n_classes)]
        logs, pull = entries.logs(floor)[:, None], np.full(len(unchanged), recipe.calibration_pull)
        powers, offsets = likeliest(logs, entries.y, entries.worth, unchanged, pull)
        return cls(floor, powers.astype(np.float32), offsets.astype(np.float32))

    def apply(self, probabilities: Floats, models: Integers | slice = slice(None)) -> Floats:
        """The last two axes are the models, of which only these are wanted, and the classes."""
        logs = np.log(probabilities[..., models, :] + self.floor)
        return softmax(logs * self.powers[models] + self.offsets[models], axis=-1)


@stored
class GroupDoubt:
    """Mixes chances with the class shares, by the chance that the models have no skill. Ours.

    Thirty patients give thirty facts, however many rows each has. Among so few, chance patterns are
    strong, and no penalty on DW's parameters removes them all. The default has no doubt.
    """

    belief: float = 1.0
    shares: Floats | float = 0.0

    @classmethod
    def learn(cls, history: History, recipe: Recipe) -> "GroupDoubt":
        if (groups := history.stakes.groups) is None:
            return cls()
        evidence = Evidence(np.ones(len(history.y)), groups)
        truth = np.eye(history.n_classes)[history.y]
        skill = _odds_of_skill(history.probabilities.mean(axis=0), truth, groups)
        return cls(
            float(expit(skill - np.log(recipe.odds_against_skill))),
            _believed_shares(evidence.mean(truth), evidence.units, recipe),
        )

    def apply(self, chances: Floats) -> Floats:
        if self.belief == 1:
            return chances
        return self.belief * chances + (1 - self.belief) * self.shares


def _odds_of_skill(said: Floats, truth: Floats, groups: Integers) -> float:
    """In logs. Skill is probabilities that rise with the true class, from one group to the next."""
    agreement = np.einsum("ijc,ic->ij", said - said.mean(axis=0), truth - truth.mean(axis=0))
    by_group = np.zeros((groups.max() + 1, agreement.shape[1]))
    np.add.at(by_group, groups, agreement)
    by_group = by_group[np.unique(groups)]
    error = by_group.std(axis=0) * np.sqrt(len(by_group) / max(len(by_group) - 1, 1))
    t = (by_group.mean(axis=0) * np.sqrt(len(by_group)) / np.maximum(error, 1e-9)).max()
    # The likelihood ratio of Student's t, which few groups cannot make large by luck.
    return float(len(by_group) / 2 * np.log1p(max(t, 0) ** 2 / max(len(by_group) - 1, 1)))


def _believed_shares(shares: Floats, units: float, recipe: Recipe) -> Floats:
    """The observed shares, or equal ones as far as those explain the groups as well."""
    n, counts = len(shares), shares * units
    log_uneven = gammaln(n) + gammaln(counts + 1).sum() - gammaln(units + n)
    uneven = expit(log_uneven + units * np.log(n) - np.log(recipe.odds_against_uneven_classes))
    return np.asarray(uneven * (counts + 1) / (units + n) + (1 - uneven) / n)
