"""The real model, which blends boosted trees, a logistic regression and the class shares: teaching
it some examples, and marking its answers on other rows.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats, Integers
from dstui.evidence import Estimate
from dstui.learners.lightgbm_trees import Trees
from dstui.learners.logistic_fit import fit_logistic
from dstui.learners.prepare import Inputs, Preparation
from dstui.pbe.cells import Columns
from dstui.pbe.study import Split, Study, ratio_of
from dstui.progress import Monitor

_MANY_EXAMPLES, _MANY_COLUMNS, _QUICK_STEPS = 1_000, 300, 15
MOST_BOOSTED_CLASSES = 8  # boosting slows with each class, and a forest does not


class RealModel:
    """Fits any columns to any of a study's rows. Only the `seen` rows shape the features."""

    def __init__(self, study: Study, seen: Integers) -> None:
        table, self.y, self.classes = study.rows.table, study.rows.y, study.classes
        preparation = Preparation(table.rows(seen))
        inputs = Inputs(table, preparation)
        self.width = len(table.schema.names)
        # Each form comes with the table's column that each of its own is made from.
        self.wide, self.wide_sources = inputs.wide, preparation.features.sources(self.width)
        self.numbers, self.sources = inputs.prepared, self.wide_sources[preparation.sources()]
        self._seed = study.seed % 2**31

    def answers(self, columns: Columns, taught: Integers, asked: Integers, quick: bool) -> Floats:
        """Members × asked rows × classes. The members are the trees, the line and the shares."""
        present, y = _renumbered(self.y[taught])
        chances = np.zeros((3, len(asked), self.classes))
        chances[:, :, present] = np.bincount(y) / len(y)
        used = self._made_from(columns, self.sources)
        if len(present) < 2 or not len(used):
            return chances
        numbers = self.numbers[:, used]
        known, new = numbers.take(taught, axis=0), numbers.take(asked, axis=0)
        if len(present) > MOST_BOOSTED_CLASSES:
            trees = self._forest(known, y, quick).predict_proba(new)
        else:
            used = self._made_from(columns, self.wide_sources)
            scores = self._trees(used, taught, y, quick).scores(
                self.wide.values[np.ix_(asked, used)]
            )
            trees = softmax(scores, axis=1)
        slopes, offsets, _ = fit_logistic(
            known, y, len(present), 1.0, _QUICK_STEPS if quick else 100
        )
        chances[0][:, present] = trees
        chances[1][:, present] = softmax(new @ slopes.T + offsets, axis=1)
        return chances

    def importances(self, columns: Columns, taught: Integers) -> Floats:
        """What each of the table's columns gains the trees, when they have these to split on."""
        present, y = _renumbered(self.y[taught])
        used = self._made_from(columns, self.sources)
        if len(present) < 2 or not len(used):
            return np.zeros(self.width)
        if len(present) > MOST_BOOSTED_CLASSES:
            forest = self._forest(self.numbers[np.ix_(taught, used)], y, quick=True)
            return self.by_column(self.sources[used], forest.feature_importances_)
        used = self._made_from(columns, self.wide_sources)
        gains: Any = self._trees(used, taught, y, quick=True).gains
        return self.by_column(self.wide_sources[used], gains)

    def by_column(self, sources: Integers, amounts: Floats) -> Floats:
        """The sum for each of the table's columns."""
        return np.asarray(np.bincount(sources, amounts, self.width), dtype=float)

    def _made_from(self, columns: Columns, sources: Integers) -> Integers:
        wanted = np.zeros(self.width, dtype=bool)
        wanted[list(columns)] = True
        return np.flatnonzero(wanted[sources])

    def _trees(self, used: Integers, taught: Integers, y: Integers, quick: bool) -> Trees:
        classes, many = int(y.max()) + 1, len(y) >= _MANY_EXAMPLES
        rounds = 10 if quick else 40 if many else 25
        least_rows = int(np.clip(len(y) // (20 * classes), 3, 20))
        return Trees.grown(
            self.wide.values[np.ix_(taught, used)],
            y,
            classes,
            np.flatnonzero(self.wide.schema.nominal[used]).tolist(),
            rounds,
            learning_rate=(6 if many and not quick else 4.5) / rounds,
            num_leaves=10 if many else 8,
            min_data_in_leaf=least_rows,
            min_data_per_group=least_rows,
            min_data_in_bin=1,
            max_bin=16 if len(used) > _MANY_COLUMNS else 63,
            lambda_l2=1.0,
        )

    def _forest(self, numbers: Floats, y: Integers, quick: bool) -> Any:
        from sklearn.ensemble import ExtraTreesClassifier  # slow, and few tables need it

        trees = 10 if quick else 30
        forest = ExtraTreesClassifier(
            trees, min_samples_leaf=2, max_features=0.5, random_state=self._seed
        )
        return forest.fit(numbers, y)


def _renumbered(y: Integers) -> tuple[Integers, Integers]:
    """The classes that are present, and each row's place among them."""
    is_present = np.bincount(y) > 0
    return np.flatnonzero(is_present), (is_present.cumsum() - 1)[y]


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
