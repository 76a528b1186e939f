"""Teaching the real model some examples, and marking its answers on other rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.evidence import Estimate
from dstui.pbe.cells import Columns
from dstui.pbe.held_out import ratio_of
from dstui.pbe.measure.model import RealModel
from dstui.pbe.study import Split, Study
from dstui.progress import Monitor

FEW_EXAMPLES = 400  # below this, which examples are drawn matters, so they are drawn twice
SHARES_ALONE = np.array([0.0, 0.0, 1.0])
# Every way to share ten tenths among the three members, those nearest the shares alone first.
BLENDS = np.array([(a, b, 10 - a - b) for a in range(11) for b in range(11 - a)]) / 10
# The blends open to each kind of model: both members together, the trees alone, the line alone.
KINDS = np.array([np.full(len(BLENDS), True), BLENDS[:, 1] == 0, BLENDS[:, 0] == 0])
BOTH, TREES, LINE = range(3)


@dataclass(frozen=True, eq=False)
class BestBlends:
    """Each kind's best blend and its skill; and the first one's error on each row and class."""

    blends: Floats
    skills: Floats
    errors: Floats


class Validation:
    """Each split's held-out rows are asked after a draw of `examples` from its other rows.

    When mistakes have costs, each row counts by its class's cost, and the chances are tilted by
    the costs to match. The decision of least expected cost is then the likeliest class.
    """

    def __init__(
        self,
        study: Study,
        model: RealModel,
        splits: Sequence[Split],
        examples: int,
        monitor: Monitor,
        *,
        quick: bool,
    ) -> None:
        self._model, self._monitor, self._quick = model, monitor, quick
        self._costs, y = study.rows.stakes.costs, study.rows.y
        random = study.random("examples")
        spare = all(len(seen) > 1.25 * examples for seen, _ in splits)
        draws = 2 if spare and examples < FEW_EXAMPLES else 1
        self._lessons = [
            [(drawn(seen, y, examples, random), asked) for seen, asked in splits]
            for _ in range(draws)
        ]
        self.examples = [len(taught) for taught, _ in self._lessons[0]]
        self.asked = np.concatenate([asked for _, asked in splits])
        self.weights = study.sample.row_weights[self.asked]
        self._truth = np.eye(study.classes)[y[self.asked]]
        self._trials: dict[Columns, BestBlends] = {}

    def trial(self, columns: Columns) -> BestBlends:
        """For choosing only: the blend is fitted to the very rows that score it."""
        if columns not in self._trials:
            errors = self._errors(columns)
            flat = (errors * np.sqrt(self.weights)[:, None]).reshape(len(errors), -1)
            losses = np.einsum("bi,ij,bj->b", BLENDS, flat @ flat.T, BLENDS)
            best = np.where(KINDS, losses.round(9), np.inf).argmin(axis=1)
            skills = 1 - losses[best] / max(losses[0], 1e-12)
            mean_errors = np.tensordot(BLENDS[best[BOTH]], errors, 1).mean(axis=0)
            self._trials[columns] = BestBlends(BLENDS[best], skills, mean_errors)
        return self._trials[columns]

    def losses(self, columns: Columns, blend: Floats) -> Floats:
        """Draws × asked rows of Brier scores, for a blend or for each of several."""
        errors = np.tensordot(blend, self._errors(columns), 1)
        return np.asarray(np.einsum("...c,...c->...", errors, errors) * self.weights)

    def _errors(self, columns: Columns) -> Floats:
        """Members × draws × asked rows × classes."""
        by_draw = []
        for lessons in self._lessons:
            answers = []
            for taught, asked in lessons:
                self._monitor.check()
                answers.append(self._model.answers(columns, taught, asked, self._quick))
            by_draw.append(np.concatenate(answers, axis=1))
        chances = np.stack(by_draw, axis=1)
        if self._costs is not None:
            chances *= self._costs
            chances /= chances.sum(axis=-1, keepdims=True)
        return np.asarray(self._truth - chances)


def drawn(rows: Integers, y: Integers, count: int, random: np.random.Generator) -> Integers:
    """At most `count` of the rows, with the classes in their proportions."""
    if len(rows) <= count:
        return rows
    by_class = rows[np.lexsort((random.random(len(rows)), y[rows]))]
    return np.sort(by_class[((np.arange(count) + random.random()) * len(rows) / count).astype(int)])


def gain(
    ours: Sequence[Floats], theirs: Sequence[Floats], shares: Sequence[Floats], units: Integers
) -> Estimate:
    """How much more skill one model has than another, from each validation's `losses`."""
    saved = [other - own for own, other in zip(ours, theirs, strict=True)]
    scale = np.concatenate([losses.mean(axis=0) for losses in shares])
    from_draws = sum(s.sum(axis=1).var(ddof=1) / len(s) for s in saved if len(s) > 1)
    luck = math.sqrt(from_draws) / max(float(scale.sum()), 1e-12)
    return ratio_of(np.concatenate([s.mean(axis=0) for s in saved]), scale, units, luck)
